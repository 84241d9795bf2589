import copy
import math
import pickle

import numpy as np
import pytest
from scipy import special, stats

from lib import as_law, mixture, point, restrict, theta
from lib.checks import AccuracyError
from lib.numerics.special.gamma import log_beta, log_binomial_pmf

SPIKE_AND_SLAB = mixture([(0.5, point(0)), (0.5, stats.norm())])


@pytest.mark.parametrize(
    ("law", "region", "log_truth"),
    [
        (stats.norm(-50, 0.1), theta > 0, -125007.133550631586865),
        (stats.norm(), theta.between(40, 41), special.log_ndtr(-40)),
        (stats.norm(-1e3, 1e3), theta.between(0, 1e-20), stats.norm.logpdf(1) + math.log(1e-23)),
        (stats.beta(0.5, 0.5, -1, 2), abs(theta) < 1e-12, math.log(2e-12 / math.pi)),
        (stats.laplace(), theta > 2000, -2000 - math.log(2)),
        (stats.lognorm(0.1), theta > 1e9, special.log_ndtr(-math.log(1e9) / 0.1)),
        (stats.weibull_min(2), theta > 1e3, -1e6),
        (stats.geom(0.5), theta > 5000, -5000 * math.log(2)),
        (stats.poisson(3, loc=0.1), theta.between(1.1, 2.1), math.log(7.5) - 3),
        (stats.binom(4, 0.5), (theta > 1) & (theta < 3), math.log(6 / 16)),
        (SPIKE_AND_SLAB, theta <= 0, math.log(0.75)),
        (SPIKE_AND_SLAB, theta < 0, math.log(0.25)),
        (SPIKE_AND_SLAB, theta == 1, -math.inf),
        (restrict(SPIKE_AND_SLAB, theta >= 0), theta == 0, math.log(2 / 3)),
        (restrict(stats.expon(), theta > 1e4), theta > 1e4 + 2, -2),
    ],
)
def test_masses(law, region, log_truth):
    assert as_law(law).log_mass(region) == pytest.approx(log_truth, rel=1e-14, abs=1e-10)


def cauchy_likelihood(t):
    x = np.array([-40.3, -39.6, -38.9, 41.2, 41.7, 42.1])
    return stats.cauchy.logpdf(x[:, None] - t).sum(axis=0)


@pytest.mark.parametrize(
    ("law", "log_f", "log_truth"),
    [
        (stats.cauchy(), cauchy_likelihood, -41.3187571267861161),
        (stats.gamma(0.001, scale=1000), lambda t: -3 * t, 0.001 * math.log(0.001 / 3.001)),
        (stats.arcsine(), lambda t: 1e9 * np.log(t), log_beta(1e9 + 0.5, 0.5) - math.log(math.pi)),
        (
            stats.beta(0.5, 0.5),
            lambda t: log_binomial_pmf(500_050_000, 1e9, t),
            log_binomial_pmf(500_050_000, 1e9, 0.5) - 5.5874242630345996,
        ),
        (
            stats.norm(-50, 0.1),
            lambda t: stats.norm.logpdf(0.3, t, 1e-3),
            stats.norm.logpdf(0.3, -50, math.hypot(0.1, 1e-3)),
        ),
        (stats.norm(5, 1e-12), lambda t: -t, -5),
        (stats.beta(0.1, 0.1, 2, 3), np.log, math.log(3.5)),
        (stats.poisson(1e9), lambda k: -1e-4 * k, 1e9 * math.expm1(-1e-4)),
        (stats.zipf(2.5), np.log, math.log(special.zeta(1.5) / special.zeta(2.5))),
        (SPIKE_AND_SLAB, lambda t: t, math.log((1 + math.exp(0.5)) / 2)),
    ],
)
def test_expectations(law, log_f, log_truth):
    assert as_law(law).log_expect(log_f) == pytest.approx(log_truth, rel=1e-14, abs=1e-10)


def test_an_underflowing_density_gives_an_error_not_a_number():
    law = as_law(stats.hypsecant())
    with pytest.raises(AccuracyError, match="underflows"):
        law.log_mass(theta > 2000)
    with pytest.raises(AccuracyError, match="underflows"):
        law.log_expect(lambda t: -((t - 2000) ** 2))


@pytest.mark.parametrize(("lo", "hi"), [(-1, 2), (30, 31)])
def test_a_restricted_normal_law_is_scipys_truncated_one(lo, hi):
    ours, theirs = restrict(stats.norm(), theta.between(lo, hi)), stats.truncnorm(lo, hi)
    x, levels = np.linspace(lo - 1, hi + 1, 14), [0, 0.1, 0.5, 0.99, 1]
    for method, at in [("pdf", x), ("cdf", x), ("sf", x), ("ppf", levels), ("isf", levels)]:
        assert getattr(ours, method)(at) == pytest.approx(getattr(theirs, method)(at), rel=1e-9)
    assert (ours.mean(), ours.std()) == pytest.approx((theirs.mean(), theirs.std()), rel=1e-6)
    assert stats.kstest(ours.rvs(2000, rng=1), theirs.cdf).pvalue > 0.001


def test_a_law_with_an_atom_and_a_density():
    law = mixture([(0.3, point(0)), (0.7, stats.expon())])
    assert (law.mean(), law.var()) == pytest.approx((0.7, 1.4 - 0.49))
    assert law.ppf([0.1, 0.3, 0.65]) == pytest.approx([0, 0, math.log(2)], abs=1e-12)
    assert (law.pmf(0), law.pmf(1), law.pdf(1)) == pytest.approx((0.3, 0, 0.7 / math.e))
    assert (law.rvs(20_000, rng=0) == 0).mean() == pytest.approx(0.3, abs=0.015)
    assert type(law.rvs(rng=0)) is float
    assert law.rvs((2, 3), rng=0).shape == (2, 3)


def test_a_missing_mean_is_infinite():
    assert restrict(stats.cauchy(), theta > 0).mean() == math.inf


@pytest.mark.parametrize(
    ("attempt", "error", "words"),
    [
        (lambda: mixture([(0.5, point(0)), (0.6, point(1))]), ValueError, "sum to 1.1"),
        (lambda: mixture([(-1, point(0)), (2, point(1))]), ValueError, "from 0 to 1"),
        (lambda: mixture([point(0), point(1)]), TypeError, "pairs"),
        (lambda: mixture([]), ValueError, "sum to 0"),
        (lambda: restrict(stats.norm(), theta == 0), ValueError, "use point"),
        (lambda: restrict(stats.norm(), (0, 1)), TypeError, "give a set"),
        (lambda: point(math.inf), ValueError, "finite"),
        (lambda: point(0).ppf(2), ValueError, "from 0 to 1"),
    ],
)
def test_bad_input(attempt, error, words):
    with pytest.raises(error, match=words):
        attempt()


def test_a_function_that_is_zero_hides_a_density_that_is_undefined():
    assert as_law(stats.levy()).log_expect(lambda x: np.full_like(x, -np.inf)) == -np.inf


def test_a_beta_law_seen_from_its_upper_end_is_only_shifted():
    (piece,) = as_law(stats.beta(2, 5, 1, 3)).pieces
    moved, truth = piece.family.seen_from(4), stats.beta(2, 5, -3, 3)
    assert moved.log_density(-1.0) == pytest.approx(truth.logpdf(-1))
    assert moved.log_mass(theta <= -2) == pytest.approx(truth.logcdf(-2))
    assert moved.moments() == pytest.approx(truth.stats())
    assert stats.kstest(moved.rvs(2000, np.random.default_rng(0)), truth.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    "law",
    [stats.norm(), stats.cauchy(), stats.fisk(3), stats.poisson(3), stats.Normal()],
    ids=["norm", "cauchy", "fisk", "poisson", "object"],
)
def test_laws_can_be_pickled_and_copied(law):
    prior = mixture([(0.3, point(0)), (0.3, law), (0.4, restrict(law, theta > 1))])
    for twin in (pickle.loads(pickle.dumps(prior)), copy.deepcopy(prior)):
        assert twin.mass(theta > 2) == prior.mass(theta > 2)
        assert twin.pieces[1].region is prior.pieces[1].region


def test_an_atom_that_misses_an_end_by_rounding_counts_as_on_it():
    grid = mixture([(1 / 11, point(x)) for x in np.linspace(0, 1, 11)])
    assert grid.mass(theta <= 0.3) == pytest.approx(4 / 11)
    assert restrict(grid, theta <= 0.3).mean() == pytest.approx(0.15)


def test_the_cdf_of_a_restricted_count_keeps_just_the_closed_ends():
    law = restrict(stats.randint(0, 10), (theta >= 2) & (theta < 6))
    assert law.cdf([1, 2, 5, 6]) == pytest.approx([0, 0.25, 1, 1])
    assert law.sf(4) == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("law", "tail"),
    [
        (stats.lomax(3), lambda x: (1 + x) ** -3.0),
        (stats.fisk(3), lambda x: 1 / (1 + x**3)),
        (stats.mielke(2, 3), lambda x: -np.expm1(-2 / 3 * np.log1p(x**-3.0))),
    ],
)
def test_far_tails_on_an_array_whether_or_not_scipy_keeps_their_digits(law, tail):
    x = np.array([1e3, 1e4, 1e5, 1e6])
    assert as_law(law).logsf(x) == pytest.approx(np.log(tail(x)), rel=1e-9)


def test_an_interval_leaves_equal_tails():
    assert SPIKE_AND_SLAB.interval(0.9) == pytest.approx(stats.norm.interval(0.8))


@pytest.mark.parametrize("slab", [stats.norm(), stats.uniform(), stats.uniform(3, 1)])
def test_quantiles_of_a_slab_with_atoms_in_and_round_it(slab):
    law = mixture([(0.1, point(2)), (0.4, slab), (0.2, point(-1)), (0.3, point(0.5))])
    q = np.arange(1, 40) / 40

    def cdf(x):
        return 0.1 * (x >= 2) + 0.4 * slab.cdf(x) + 0.2 * (x >= -1) + 0.3 * (x >= 0.5)

    assert (cdf(law.ppf(q)) > q - 1e-12).all() and (cdf(law.ppf(q) - 1e-6) < q - 1e-12).all()
