"""Bridge sampling, importance sampling and the Savage-Dickey ratio."""

import math
import pickle
from types import SimpleNamespace

import known_integrals as known
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pytest import approx
from scipy import signal, stats

from lib import (
    EstimatedBayesFactor,
    Loss,
    bridge_sampling,
    importance_sampling,
    mixture,
    point,
    savage_dickey,
)
from lib.checks import AccuracyError
from lib.selection._sampler.chains import r_hat, variance_of_mean

GAMMAS = known.gammas(3, 2)
TWO_MODES = known.normal_mixture([0.5, 0.5], [[0, 0], [30, 30]], [1, 1])


def chain(law, shape, seed, memory=0.9):
    """A stationary Markov chain with the given margins, running along the first axis."""
    noise = np.random.default_rng(seed).normal(size=(shape[0] + 200, *shape[1:]))
    scores = signal.lfilter([math.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)[200:]
    return law.ppf(stats.norm.cdf(scores))


def assert_calibrated(scores):
    assert np.mean(np.abs(scores) < 2) >= 0.88
    assert 0.7 < np.sqrt(np.mean(np.square(scores))) < 1.25


def test_the_variance_of_an_autoregressions_mean():
    series = chain(stats.norm(), (50_000, 4), 0).T
    assert variance_of_mean(series) == approx(19 / series.size, rel=0.1)


def test_bridge_errors_allow_for_autocorrelation():
    scores = []
    for seed in range(24):
        draws = chain(stats.gamma(2), (600, 4, 3), seed, memory=0.8).swapaxes(0, 1)
        result = bridge_sampling(GAMMAS.log_joint, draws, seed, bounds=GAMMAS.bounds)
        scores.append((result.log_m - GAMMAS.log_m) / result.error)
    assert_calibrated(scores)


def test_bridge_on_a_funnel_and_on_two_modes():
    rng = np.random.default_rng(0)
    v = rng.normal(0, 3, (4000, 1))
    for case, draws in [
        (known.funnel(3), np.hstack([v, np.exp(v / 2) * rng.normal(size=(4000, 2))])),
        (TWO_MODES, rng.normal(size=(4000, 2)) + 30 * rng.integers(2, size=(4000, 1))),
    ]:
        result = bridge_sampling(case.log_joint, draws, 0)
        assert abs(result.log_m) < 4 * result.error < 0.15


def test_bridge_refuses_draws_stuck_in_one_mode():
    with pytest.raises(AccuracyError, match="never visit"):
        bridge_sampling(TWO_MODES.log_joint, chain(stats.norm(), (4000, 2), 0), 0)


def test_bridge_refuses_chains_that_weigh_the_modes_wrongly():
    draws = chain(stats.norm(), (1000, 4, 2), 0, memory=0).swapaxes(0, 1)
    draws[0] += 30
    with pytest.raises(AccuracyError, match="chains"):
        bridge_sampling(TWO_MODES.log_joint, draws, 0)


def test_bridge_refuses_a_forgotten_jacobian():
    logs = np.log(chain(stats.gamma(2), (4000, 3), 0, memory=0.5))
    with pytest.raises(AccuracyError, match="do not follow"):
        bridge_sampling(lambda z: GAMMAS.log_joint(np.exp(z)), logs, 0)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda draws: draws[:60], "at least 100 draws"),
        (lambda draws: draws * [1, np.nan, 1], "missing"),
        (lambda draws: draws - 1, "not strictly inside"),
        (lambda draws: draws[:, [0, 1, 1]], "follows from others"),
    ],
)
def test_bad_draws(spoil, message):
    draws = spoil(chain(stats.gamma(2), (500, 3), 0))
    with pytest.raises(ValueError, match=message):
        bridge_sampling(GAMMAS.log_joint, draws, 0, bounds=GAMMAS.bounds)


def test_importance_errors_are_calibrated():
    case, proposal = known.normal([1, 2]), stats.multivariate_t(shape=np.diag([2, 5]), df=4)
    results = [importance_sampling(case.log_joint, proposal, 2000, seed) for seed in range(100)]
    assert_calibrated([(result.log_m - case.log_m) / result.error for result in results])
    assert all(result.reliable for result in results)
    assert results[0].running[-1] == approx(results[0].log_m)


def test_a_narrow_proposal_is_flagged_and_cannot_enter_a_bayes_factor():
    log_joint = known.normal([1]).log_joint
    narrow = importance_sampling(log_joint, stats.norm(0, 0.3), rng=0)
    exact = importance_sampling(log_joint, stats.norm(), rng=0)
    assert (exact.log_m, exact.effective_size) == approx((0, 10_000))
    assert "trust neither" in str(narrow)
    with pytest.raises(AccuracyError, match="not converged"):
        exact.bayes_factor(narrow)


def test_savage_dickey_equals_the_ratio_of_marginals():
    n, mean = 25, 12.0
    factor = savage_dickey(stats.norm(), stats.norm(n * mean / (n + 1), (n + 1) ** -0.5))
    assert factor.log_b01 == approx((math.log(n + 1) - (n * mean) ** 2 / (n + 1)) / 2)


@pytest.mark.parametrize("at", [0.5, 0.8])
def test_savage_dickey_from_draws(at):
    prior, posterior = stats.beta(2, 2), stats.beta(9, 4)
    truth = posterior.logpdf(at) - prior.logpdf(at)
    results = [savage_dickey(prior, chain(posterior, (6000,), s, 0.7), at) for s in range(50)]
    assert_calibrated([(result.log_b01 - truth) / result.error for result in results])


@pytest.mark.parametrize(
    ("prior", "posterior", "message"),
    [
        (stats.uniform(1, 2), stats.uniform(1, 2), "prior density is 0"),
        (stats.beta(0.5, 1), stats.beta(0.5, 3), "infinite"),
        (mixture([(0.5, point(0)), (0.5, stats.norm())]), stats.norm(), "has atoms"),
        (stats.norm(), chain(stats.norm(4), (4000,), 0), "Too few draws"),
        (stats.expon(), chain(stats.norm(6), (4000,), 0), "Too few draws"),
        (stats.norm(), np.arange(4)[:, None] + chain(stats.norm(), (500, 4), 0).T, "not mixed"),
    ],
)
def test_savage_dickey_refuses(prior, posterior, message):
    with pytest.raises((ValueError, AccuracyError), match=message):
        savage_dickey(prior, posterior)


@pytest.mark.parametrize(
    ("prior", "posterior"),
    [
        (stats.expon(), stats.expon(scale=0.3)),
        (stats.halfnorm(0, 3), stats.truncnorm(-1.5, np.inf, 1.5)),
        (stats.norm(0, 3), stats.norm(2.5)),
    ],
)
def test_savage_dickey_at_a_boundary_and_in_the_tail(prior, posterior):
    truth = posterior.logpdf(0) - prior.logpdf(0)
    results = [savage_dickey(prior, posterior.rvs((4, 1000), random_state=s)) for s in range(60)]
    assert_calibrated([(result.log_b01 - truth) / result.error for result in results])


def test_r_hat_sees_shifts_scales_and_drift():
    series = np.random.default_rng(0).normal(size=(4, 1000))
    assert r_hat(series) < 1.01
    assert r_hat(series + [[0], [0], [0], [2]]) > 1.1
    assert r_hat(series * [[1], [1], [1], [6]]) > 1.1
    assert r_hat(series + np.linspace(0, 3, 1000)) > 1.1


def test_bridge_takes_draws_as_samplers_hand_them_over():
    rng = np.random.default_rng(0)
    mu, tau = rng.normal(size=(4, 500)), rng.gamma(3, size=(4, 500))

    def by_name(tau, mu):
        return stats.norm.logpdf(mu) + stats.gamma.logpdf(tau, 3)

    def in_order(x):
        return by_name(x[:, 1], x[:, 0])

    dataset = xr.Dataset({"mu": (("chain", "draw"), mu), "tau": (("draw", "chain"), tau.T)})
    table = dataset.to_dataframe(["chain", "draw"])
    plain = bridge_sampling(in_order, np.stack([mu, tau], 2), 0, bounds=[None, (0, None)])
    assert abs(plain.log_m) < 4 * plain.error
    for log_joint, draws, names in [
        (in_order, SimpleNamespace(posterior=dataset.assign(sd=dataset.tau * 2)), ["mu", "tau"]),
        (in_order, xr.DataTree.from_dict({"posterior": dataset}), None),
        (by_name, table, None),
        (lambda p: by_name(p["tau"], p["mu"]), table.reset_index().assign(lp__=1.0), None),
        (by_name, {"mu": mu, "tau": tau}, None),
    ]:
        result = bridge_sampling(log_joint, draws, 0, bounds={"tau": (0, None)}, var_names=names)
        assert result.log_m == approx(plain.log_m)


def test_bridge_on_chains_of_one_parameter_rounded_onto_a_bound():
    draws = np.random.default_rng(0).exponential(size=(4, 1000)).round(2)
    assert (draws == 0).any()
    result = bridge_sampling(lambda t: -t[:, 0], draws, 0, bounds=[(0, None)])
    assert abs(result.log_m) < 4 * result.error < 0.05


def test_bridge_on_a_simplex():
    counts = np.array([3, 0.7, 6])
    draws = pd.DataFrame(np.random.default_rng(0).dirichlet(counts, 4000), columns=list("abc"))
    result = bridge_sampling(lambda p: np.log(p) @ (counts - 1), draws, 0)
    truth = sum(map(math.lgamma, counts)) - math.lgamma(counts.sum())
    assert abs(result.log_m - truth) < 4 * result.error < 0.05


def test_bridge_refuses_draws_that_avoid_the_neck_of_a_funnel():
    rng = np.random.default_rng(0)
    v = stats.truncnorm(-1.2, np.inf, 0, 3).rvs((2000, 1), random_state=rng)
    draws = np.hstack([v, np.exp(v / 2) * rng.normal(size=(2000, 5))])
    with pytest.raises(AccuracyError, match="chains"):
        bridge_sampling(known.funnel(6).log_joint, draws, 0)


def test_a_vague_factor_gives_its_error_and_no_verdict():
    vague = pickle.loads(pickle.dumps(EstimatedBayesFactor(2.0, error=5.0)))
    assert "2.0 ± 5.0" in vague.report(Loss())
    assert "moderate" not in vague.report()
    assert "best decision" not in vague.report(Loss())
    assert "favour neither" in str(vague)
    ends = pickle.loads(pickle.dumps(vague.p0())).interval
    assert ends == approx((1 / (1 + math.exp(8)), 1 / (1 + math.exp(-12))))
    with pytest.raises(AccuracyError, match="too large"):
        vague.decision()


def test_a_precise_factor_keeps_its_verdict_and_its_error_in_a_slice():
    factors = EstimatedBayesFactor([2.0, 2.0], error=[5, 0.01], w0=0.4)
    assert list(factors.favours) == ["neither", "H0"]
    assert (factors[1].error, factors[1].w0, factors[1].decision()) == (0.01, 0.4, "accept")
    assert "± 0.010" in factors[1].report()
    assert "moderate evidence" in factors[1].report()
