"""Sequential tests, against closed forms, enumeration of paths, quadrature and simulation."""

import itertools
import math
import pickle
from fractions import Fraction
from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import integrate, special, stats

from lib import (
    AccuracyError,
    Loss,
    NormalMean,
    PoissonRate,
    Proportion,
    bayes_sequential_test,
    bf,
    confidence_sequence,
    e_test,
    sprt,
)

COIN, NORMAL = Proportion(1), NormalMean(1)
FLAT = stats.beta(1, 1)


@pytest.mark.parametrize("theta1, lead", [(2 / 3, 3), (0.4, 7), (0.52, 20), (0.9, 25)])
def test_a_symmetric_test_is_the_gamblers_ruin(theta1, lead):
    alpha = 1 / (1 + (max(theta1, 1 - theta1) / min(theta1, 1 - theta1)) ** lead)
    test = sprt(COIN, 1 - theta1, theta1, alpha0=alpha, alpha1=alpha)
    assert test.errors == approx((alpha, alpha), rel=1e-9, abs=0)
    theta = np.array([0.01, 0.3, 0.49, 0.8])
    up = 1 / (1 + ((1 - theta) / theta) ** lead)
    assert test.power(theta) == approx(up if theta1 > 0.5 else 1 - up, abs=1e-10)
    assert test.expected_n(theta) == approx(lead * (2 * up - 1) / (2 * theta - 1), rel=1e-9)
    assert test.expected_n([0, 0.5, 1]) == approx([lead, lead**2, lead], rel=1e-9)


@pytest.mark.parametrize("thetas", [(0.3, 0.45), (0.9, 0.75), (0.5, 0.98), (0.02, 0.3)])
def test_an_endless_test_agrees_with_a_long_one_taken_trial_by_trial(thetas):
    endless, long = (sprt(COIN, *thetas, alpha0=1e-4, alpha1=0.3, max_n=n) for n in (None, 9000))
    rates = [0, *thetas, np.mean(thetas), 1]
    assert endless.power(rates) == approx(long.power(rates), abs=1e-11)
    assert endless.expected_n(rates) == approx(long.expected_n(rates), rel=1e-10)


def test_rare_events_are_a_poisson_process_whatever_the_rate():
    rare, rarer = (sprt(COIN, rate, 2 * rate) for rate in (1e-9, 1e-12))
    assert rare.errors == approx(rarer.errors, rel=1e-7)
    assert 1000 * rare.expected_n(1e-9) == approx(rarer.expected_n(1e-12), rel=1e-7)
    # Acceptance has no overshoot, so its chances under the two rates are in the ratio K0.
    assert rarer.errors[1] / (1 - rarer.errors[0]) == approx(1 / 19, rel=1e-10)


def by_definition(log_b10, lower, upper, x, last):
    """The decision and sample size of a test that watches log B10 and ends with ``last``."""
    for n in range(1, len(x) + 1):
        if not lower < (value := log_b10(sum(x[:n]), n)) < upper:
            return value >= upper, n
    return last(value), n


@cache
def log_ratio(s, n):
    return s * math.log(0.2 / 0.55) + (n - s) * math.log(0.8 / 0.45)


@cache
def log_mixture(s, n):
    log_m = special.betaln(2 + s, 0.5 + n - s) - special.betaln(2, 0.5)
    return log_m - s * math.log(0.4) - (n - s) * math.log(0.6)


@pytest.mark.parametrize(
    "test, rule",
    [
        (
            sprt(COIN, 0.55, 0.2, alpha0=0.1, alpha1=0.2, max_n=9),
            (log_ratio, math.log(0.2 / 0.9), math.log(8), lambda value: value >= 0),
        ),
        (
            e_test(COIN, 0.4, prior=stats.beta(2, b=0.5), alpha=0.3, max_n=9),
            (log_mixture, -math.inf, -math.log(0.3), lambda value: False),
        ),
    ],
)
def test_every_path_of_a_short_test(test, rule):
    paths = list(itertools.product([0, 1], repeat=9))
    truth = np.array([by_definition(*rule[:3], x, rule[3]) for x in paths])
    runs = [test.run(x) for x in paths[::7]]
    assert [[run.decision == "reject", run.n] for run in runs] == truth[::7].tolist()
    for run in runs:
        low, high = test.boundaries(np.arange(run.n + 1))
        inside = (low < run.totals) & (run.totals < high)
        assert inside[:-1].all() and (run.n == 9 or not inside[-1])
    s = np.sum(paths, axis=1)
    for theta in 0, 0.2, 0.7:
        expected = theta**s * (1 - theta) ** (9 - s) @ truth
        assert (test.power(theta), test.expected_n(theta)) == approx(expected, abs=1e-13)


def test_a_rate_far_from_the_hypotheses_does_not_underflow():
    test = sprt(COIN, 0.02, 0.0202, max_n=400)
    assert test.expected_n(1) == approx(math.ceil(math.log(19) / math.log(1.01)))


def test_two_normal_observations_by_quadrature():
    test = sprt(NormalMean(1, 2), 1, 4, alpha0=0.1, alpha1=0.2, max_n=2)
    step = stats.norm(0.75 * (2 - 2.5), 1.5)  # of log B10, when θ = 2
    lower, upper = math.log(0.2 / 0.9), math.log(8)
    second = integrate.quad(lambda z: step.pdf(z) * step.sf(-z), lower, upper)[0]
    assert test.power(2) == approx(step.sf(upper) + second, abs=1e-9)
    assert test.expected_n(2) == approx(1 + step.cdf(upper) - step.cdf(lower), abs=1e-9)


def test_close_normal_means_follow_the_corrected_diffusion():
    # The mean overshoot of a normal walk without drift is −ζ(1/2) / √(2π) steps.
    gap, overshoot = 0.01, 1.4603545088095868 / math.sqrt(2 * math.pi)
    test, reach = sprt(NORMAL, 0, gap), math.log(19) + overshoot * gap
    assert test.size == approx(1 / (1 + math.exp(reach)), rel=1e-6)
    assert test.expected_n(gap / 2) == approx((reach / gap) ** 2 + 0.25, rel=1e-8)


def test_a_distant_end_changes_nothing_and_nor_do_the_units():
    endless = sprt(NORMAL, 0, 1, alpha0=1e-8, alpha1=0.2)
    long = sprt(NormalMean(1, 0.25), 1e9, 1e9 - 0.25, alpha0=1e-8, alpha1=0.2, max_n=2200)
    assert long.errors == approx(endless.errors, rel=1e-9, abs=0)
    assert long.expected_n(1e9 - 0.125) == approx(endless.expected_n(0.5), rel=1e-9)


def test_panels_agree_with_one_full_matrix(monkeypatch):
    def rates():
        test = e_test(NORMAL, 0, prior=stats.norm(0.3, 0.1), max_n=30)
        return [*test.power([0, 0.3, -1, 40]), *test.expected_n([0, 0.3, -1, 40])]

    whole = rates()
    monkeypatch.setattr("lib.testing.sequential.walks._WIDE", 0)
    assert rates() == approx(whole, rel=1e-10)


@pytest.mark.parametrize("mu", [1, 2.5, -1])
def test_the_normal_e_test_by_densities_and_simulation(mu):
    test = e_test(NormalMean(1, 2), 1, prior=stats.norm(mu, 1.5), max_n=30, alpha=0.1)
    n = np.arange(1, 31)

    def log_e(totals):
        h1 = stats.norm.logpdf(totals / n, mu, np.sqrt(1.5**2 + 4 / n))
        return h1 - stats.norm.logpdf(totals / n, 1, np.sqrt(4 / n))

    assert log_e(np.array(test.boundaries(n))) == approx(math.log(10))
    totals = np.random.default_rng(1).normal(1.8, 2, (20_000, 30)).cumsum(axis=1)
    crossed = np.maximum.accumulate(log_e(totals) >= math.log(10), axis=1)
    assert test.power(1.8) == approx(crossed[:, -1].mean(), abs=0.014)
    assert test.expected_n(1.8) == approx(1 + (~crossed[:, :-1]).sum(axis=1).mean(), abs=0.3)
    assert 0 < test.size < 0.1


@pytest.mark.parametrize("thetas", [("1/3", "2/3"), ("7/10", "2/5"), ("1/20", "3/10")])
@pytest.mark.parametrize("w0, cost", [("1/2", 1), ("1/5", 1), ("999/1000", 1), ("1/2", 70)])
def test_backward_induction_in_fractions(thetas, w0, cost):
    (theta0, theta1), w0 = map(Fraction, thetas), Fraction(w0)

    @cache
    def value(w, left):
        stop = min(100 * w, 60 * (1 - w))
        if not left:
            return stop
        joint = [(w * theta0, (1 - w) * theta1), (w * (1 - theta0), (1 - w) * (1 - theta1))]
        return min(stop, cost + sum((p + q) * value(p / (p + q), left - 1) for p, q in joint))

    test = bayes_sequential_test(
        COIN, theta0, theta1, cost=cost, max_n=12, loss=Loss(100, 60), w0=w0
    )
    assert test.risk == approx(float(value(w0, 12)), rel=1e-12)
    assert risk_of(test, float(w0), 100, 60, cost) == approx(test.risk, rel=1e-12)


def risk_of(test, w0, a0, a1, cost):
    losses = np.multiply((a0, a1), test.errors) + cost * test.expected_n([test.theta0, test.theta1])
    return losses @ [w0, 1 - w0]


@pytest.mark.parametrize("max_n", [1, 5, 400])
@pytest.mark.parametrize("w0, cost", [(0.3, 1), (0.999, 1), (0.5, 30)])
def test_the_normal_bayes_test_attains_its_risk_and_no_sprt_does_better(max_n, w0, cost):
    problem = NormalMean(1, 2), 1, -0.5
    test = bayes_sequential_test(*problem, cost=cost, max_n=max_n, loss=Loss(100, 60), w0=w0)
    assert risk_of(test, w0, 100, 60, cost) == approx(test.risk, rel=1e-9)
    for alphas in (0.1, 0.1), (0.2, 0.05):
        rival = sprt(*problem, alpha0=alphas[0], alpha1=alphas[1], max_n=max_n)
        assert risk_of(rival, w0, 100, 60, cost) > test.risk


def test_far_from_the_end_the_bayes_test_is_the_best_sprt():
    test = bayes_sequential_test(NORMAL, 0, 1, cost=1, max_n=10**5, loss=Loss(100, 60))

    def risk(shift):
        k0, k1 = np.exp(test.log_thresholds[0] + shift)
        alpha0 = (1 - k0) / (k1 - k0)
        return risk_of(sprt(NORMAL, 0, 1, alpha0=alpha0, alpha1=1 - k1 * alpha0), 0.5, 100, 60, 1)

    assert risk(0) == approx(test.risk, rel=1e-9)
    assert min(map(risk, [(0.002, 0), (-0.002, 0), (0, 0.002), (0, -0.002)])) > risk(0)


@pytest.mark.parametrize("rate, a, b", [(0.3, 1, 1), (0.002, 0.5, 40), (1, 2, 2), (0.9, 300, 300)])
def test_a_proportions_interval_ends_where_the_bayes_factor_is_the_threshold(rate, a, b):
    x = np.random.default_rng(2).random(5000) < rate
    sequence = confidence_sequence(COIN, x, prior=stats.beta(a, b), level=0.9)
    s, n = x.cumsum(), sequence.n
    assert np.all(sequence.low[s == 0] == 0) and np.all(sequence.high[s == n] == 1)
    assert np.all((sequence.low <= s / n) & (s / n <= sequence.high))
    for end, inner in (sequence.low, s > 0), (sequence.high, sequence.high < 1 - 1e-6):
        factors = bf.binomial(s[inner], n[inner], p0=end[inner], a=a, b=b)
        assert factors.log_b10 == approx(math.log(10), abs=1e-8)


def test_a_means_interval_ends_where_the_posterior_is_a_twentieth_of_the_prior():
    x, prior = np.random.default_rng(3).normal(5, 2, 50), stats.norm(loc=3, scale=1.5)
    sequence = confidence_sequence(NormalMean(1, 2), x, prior=prior)
    precision = 1 / 1.5**2 + sequence.n / 4
    posterior = stats.norm((3 / 1.5**2 + x.cumsum() / 4) / precision, precision**-0.5)
    ends = np.array([sequence.low, sequence.high])
    assert posterior.pdf(ends) / prior.pdf(ends) == approx(0.05)


def test_results_take_any_column_and_pickle_and_plot():
    test = sprt(COIN, 0.2, 0.8)
    run = test.run(pd.Series([True, False, True, True, True, False], index=list("uvwxyz")))
    assert (run.decision, run.n, run.totals.tolist()) == ("reject", 5, [0, 1, 1, 2, 3, 4])
    assert test.size == pickle.loads(pickle.dumps(test)).size
    low, high, path = run.plot(Figure().subplots()).lines
    assert low.get_ydata()[5] < high.get_ydata()[5] == path.get_ydata()[-1] == 3
    sequence = confidence_sequence(COIN, [1, 0], prior=FLAT)
    assert sequence.plot(Figure().subplots()).lines[0].get_ydata().tolist() == [1, 0.5]


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda: sprt(PoissonRate(1), 1, 2), TypeError, "one observation"),
        (lambda: sprt(Proportion(20), 0.1, 0.2), ValueError, "n = 20"),
        (lambda: sprt(COIN, 0.5, 0.5), ValueError, "different"),
        (lambda: sprt(COIN, 0.5, 60), ValueError, "theta1 is 60"),
        (lambda: sprt(COIN, 0.5, 0.6, alpha1=0.95), ValueError, "1 minus the power"),
        (lambda: sprt(COIN, 0.5, 0.6, max_n=10**9), ValueError, "at most"),
        (lambda: sprt(COIN, 0.5, 0.6).run([1, 2]), ValueError, "x holds 2"),
        (lambda: sprt(NORMAL, 0, 1).run([1, None]), ValueError, "missing"),
        (lambda: sprt(COIN, 0.5, 0.6).power(1.5), ValueError, "theta is 1.5"),
        (lambda: sprt(COIN, 0.5, 0.6, max_n=9).boundaries(10), ValueError, "0 to 9"),
        (lambda: sprt(COIN, 0.5, 0.5001).size, AccuracyError, "largest allowed"),
        (lambda: sprt(NORMAL, 0, 1e-4).size, AccuracyError, "largest allowed"),
        (lambda: bayes_sequential_test(COIN, 0.1, 0.2, cost=0, max_n=9), ValueError, "cost is 0"),
        (
            lambda: bayes_sequential_test(COIN, 0.1, 0.2, cost=1, max_n=9, loss=Loss(0, 1)),
            ValueError,
            "above 0",
        ),
        (lambda: e_test(NORMAL, 0, prior=FLAT, max_n=9), TypeError, "stats.norm"),
        (lambda: confidence_sequence(COIN, [1], prior=stats.beta(1, 1, 0, 2)), TypeError, "beta"),
    ],
)
def test_refusals_name_the_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize(
    ("model", "prior", "same"),
    [
        (COIN, stats.uniform(), stats.beta(1, 1)),
        (COIN, stats.arcsine(), stats.beta(0.5, 0.5)),
        (NormalMean(1), stats.Normal(mu=1, sigma=2), stats.norm(1, 2)),
    ],
)
def test_a_conjugate_prior_may_go_by_any_of_its_names(model, prior, same):
    ends = [confidence_sequence(model, [1, 0, 1], prior=law).high for law in (prior, same)]
    assert ends[0].tolist() == ends[1].tolist()
