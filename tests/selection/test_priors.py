"""``evidence`` with ``prior=``, and the parts of its search."""

import math
import pickle

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import logsumexp

from benchmarks import evidence_families as families
from lib import AccuracyError, evidence, laplace
from lib.selection._sampler import user_function
from lib.selection._sampler.candidates import Quantiles
from lib.selection._sampler.log_density import Box
from lib.selection._sampler.peaks import Peak, climb
from lib.selection._sampler.t_mixture import TMixture

FAMILIES = [
    pytest.param(family, marks=[] if family is families.frequency else pytest.mark.slow)
    for family in families.FAMILIES
]


@pytest.mark.parametrize("family", FAMILIES)
def test_awkward_posteriors_in_both_forms(family):
    case = family(0)
    truth = case.true_log_m()
    for result in (
        evidence(case.log_likelihood, prior=case.prior, rng=0),
        evidence(**case.without_prior(), rng=0),
    ):
        assert abs(result.log_m - truth) < 4 * result.error < 0.05


@pytest.mark.slow
def test_a_mode_at_the_short_end_of_a_field_of_periods_is_found():
    case = families.faint_period(100)  # 3% of the mass lies at a period of 1.4
    result = evidence(**case.without_prior(), rng=100)
    assert abs(result.log_m - case.true_log_m()) < 4 * result.error < 0.02


def test_named_priors_one_of_them_discrete():
    def log_likelihood(count, rate):
        return stats.binom.logpmf(3, count, rate)

    prior = {"rate": stats.beta(2, 2), "count": stats.randint(3, 8)}
    result = pickle.loads(pickle.dumps(evidence(log_likelihood, prior=prior, rng=0)))
    truth = logsumexp(stats.betabinom.logpmf(3, np.arange(3, 8), 2, 2)) - math.log(5)
    assert abs(result.log_m - truth) < 4 * result.error < 0.02
    assert result.names == ("rate", "count")
    assert f"{result.search.draws:,} draws from the prior" in str(result)


def test_a_function_of_rows_may_raise_far_out_but_not_amid_the_posterior():
    def fit(x, limit):
        np.linalg.cholesky(limit - np.abs(x[:, :, None]))
        return stats.norm.logpdf(x[:, 0])

    result = evidence(lambda x: fit(x, 50), prior=[stats.norm()], rng=0)
    assert abs(result.log_m - stats.norm.logpdf(0, 0, 2**0.5)) < 4 * result.error < 0.01
    with pytest.raises(AccuracyError, match="amid the posterior"):
        evidence(lambda x: fit(x, 1.5), prior=[stats.norm()], rng=0, target_error=0.02)


def beta_binomial(successes):
    """Groups of 20 trials with one mean, 0.2. It is noise once the concentration passes 1e14."""
    return lambda x: stats.betabinom.logpmf(successes, 20, 0.2 * x, 0.8 * x).sum(axis=1)


@pytest.mark.parametrize("form", ["prior", "start"])
def test_a_likelihood_that_loses_its_digits_under_a_heavy_tail(form):
    fit, prior = beta_binomial([0, 1, 9, 2, 12, 3, 0, 7] * 3), stats.pareto(0.5)
    grid = np.linspace(0, 12, 4001)[:, None]
    terms = np.exp(fit(np.exp(grid)) + (prior.logpdf(np.exp(grid)) + grid)[:, 0])
    if form == "prior":
        result = evidence(fit, prior=[prior], rng=0)
    else:
        result = evidence(lambda x: fit(x) + prior.logpdf(x[:, 0]), [4], 0, bounds=[(1, None)])
    assert abs(result.log_m - math.log(np.trapezoid(terms, grid[:, 0]))) < 4 * result.error < 0.02


def test_a_posterior_that_reaches_the_noise_is_refused():
    with pytest.raises(AccuracyError, match="Rounding swamps"):
        evidence(beta_binomial([4, 3, 5, 4] * 5), prior=[stats.pareto(0.1)], rng=0)


def test_a_start_beside_priors_reveals_a_needle():
    def log_likelihood(x):
        needle = np.where(x[:, 1] == 4, stats.norm.logpdf(x[:, 0], 7.3, 1e-7), -np.inf)
        return np.logaddexp(stats.norm.logpdf(x[:, 0]), needle)

    prior = [stats.norm(0, 5), stats.randint(2, 6)]
    result = evidence(log_likelihood, [[0, 3], [7.3, 4]], 0, prior=prior, target_error=0.01)
    truth = math.log(stats.norm.pdf(0, 0, 26**0.5) + stats.norm.pdf(7.3, 0, 5) / 4)
    assert abs(result.log_m - truth) < 4 * result.error < 0.05


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize(
    "one_point",
    [
        lambda t: -(t[0] ** 2) - t[-1],  # gives d values for any number of rows
        lambda t: -np.sum(t**2),
        lambda t: -np.sum(t**2, axis=-1) - np.sum(t[0]),  # gives m values, the wrong ones
        lambda t: math.exp(t[0]),
    ],
)
def test_a_function_of_one_point_is_never_taken_for_one_of_rows(one_point, d):
    x = np.random.default_rng(0).normal(size=(d + 2, d))
    on_rows = user_function.on_rows(one_point, "f", x)
    assert on_rows(x[:d]) == approx([one_point(row) for row in x[:d]])


def test_a_function_of_one_point_in_each_form():
    def log_likelihood(t):
        return 7 * math.log(t[0]) + 3 * math.log(1 - t[0])

    truth = approx(-math.log(1320), abs=0.005)
    assert evidence(log_likelihood, prior=[stats.uniform()], rng=0).log_m == truth
    assert evidence(log_likelihood, [0.5], 0, bounds=[(0, 1)]).log_m == truth
    assert laplace(log_likelihood, [0.5]).mode == approx([0.7])


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda t: 5 * (t[:, 0] - 1) ** 2, {"prior": [stats.norm()]}, "negative log likelihood"),
        (lambda t: np.abs(t[:, 0] - 1), {"prior": [stats.norm()]}, "negative log likelihood"),
        (lambda t: t[:, 0] ** 2, {"start": [1]}, "negative log likelihood"),
        (np.sum, {"prior": [(0, 1)]}, r"prior\[0\] is \(0, 1\), not a law"),
        (np.sum, {"prior": []}, "empty"),
        (np.sum, {"prior": [stats.norm()], "bounds": [(0, 1)]}, "drop bounds"),
        (np.sum, {}, "prior="),
    ],
)
def test_bad_input(function, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        evidence(function, rng=0, **options)


def test_progress_appears_only_after_a_wait(monkeypatch, capsys):
    evidence(lambda t: -t[:, 0], prior=[stats.expon()], rng=0, progress=False)
    assert not capsys.readouterr().err
    monkeypatch.setattr(user_function, "_QUIET_SECONDS", 0)
    evidence(lambda t: -t[:, 0], prior=[stats.expon()], rng=0)
    assert "evaluations" in capsys.readouterr().err


def test_the_box_inverts_and_knows_its_jacobian():
    box, z = Box([(2, 5), (1, None), (None, 3), None], 4), np.array([[0.3, -1, 2, 4]])
    slopes = (box.constrain(z + 1e-6) - box.constrain(z - 1e-6)) / 2e-6
    assert box.unconstrain(box.constrain(z)) == approx(z)
    assert box.log_jacobian(z) == approx(np.log(np.abs(slopes)).sum())


def test_climbs_reach_the_mode_and_measure_its_covariance():
    law = stats.multivariate_normal([3, -2], [[4, 1.9], [1.9, 1]])
    starts = np.array([[0.0, 0], [50, 9], [3, -2]])
    for peak in climb(lambda x: law.logpdf(x).reshape(x.shape[:-1]), starts):
        assert peak.converged
        assert peak.log_mass == approx(0, abs=1e-6)
        assert peak.frame @ peak.frame.T == approx(law.cov)


def test_the_search_between_periods_is_uniform_in_frequency():
    periods = 1 / np.linspace(0.1, 1, 200)
    law, _ = Quantiles.between([Peak(p[None], 0, np.array([[1e-3 * p**2]])) for p in periods])
    assert 1 / law.at(np.zeros((1, 1))).item() == approx(0.55, abs=0.01)


def test_a_t_mixture_has_scipys_density_and_is_fitted_to_its_draws():
    frame, rng = np.array([[2.0, 0], [1, 1]]), np.random.default_rng(0)
    mixture = TMixture.around([Peak(np.ones(2), 0, frame)], degrees=4)
    points = mixture.draw(4000, rng)
    law = stats.multivariate_t(np.ones(2), frame @ frame.T, df=4)
    assert mixture.logpdf(points) == approx(law.logpdf(points))
    assert np.mean(law.logpdf(points) - TMixture.fitted_to(points).logpdf(points)) < 0.01
