"""The read-outs of the explorers on Bayes factors agree with the library and with simulation."""

import numpy as np
import pytest
from chapter_modules import numbers
from scipy import optimize, stats

from lib import NormalMean, Problem, mixture, point, theta
from lib.figures import bayes_factors as figures


def b01(z, slab):
    prior = mixture([(0.5, point(0)), (0.5, slab)])
    return Problem(NormalMean(1), h0=theta == 0, prior=prior).bayes_factor(stat=z).b01


def normal_b01(z, k):
    return b01(z, stats.norm(0, np.sqrt(k)))


def to_three_digits(*values):
    return pytest.approx(values, rel=5e-3)


@pytest.mark.parametrize(("n", "mean"), [(1, 0.0), (5, 1.2), (50, 0.4), (100, 0.1)])
def test_the_bayes_factor_is_the_ratio_of_the_predicted_heights(n, mean):
    readout = figures.two_predictions().readout(n=n, mean=mean)
    m0, m1 = stats.norm.pdf(mean, scale=np.sqrt([1 / n, 1 + 1 / n]))
    assert numbers(readout, "is # under H₀ and # under H₁. So B₀₁ = #") == to_three_digits(
        m0, m1, normal_b01(np.sqrt(n) * mean, n)
    )
    assert readout.endswith("favour of H₀." if m0 > m1 else "favour of H₁.")


@pytest.mark.parametrize(("mean", "tau", "w0"), [(0.0, 8, 0.1), (1.0, 0.25, 0.9), (0.6, 2, 0.5)])
def test_the_heights_at_zero_give_the_bayes_factor(mean, tau, w0):
    readout = figures.two_heights().readout(mean=mean, tau=tau, w0=w0)
    before = stats.norm.pdf(0, scale=tau)
    after = before * normal_b01(np.sqrt(10) * mean, 10 * tau**2)
    assert numbers(readout, "from # to #, so B₀₁ = #") == to_three_digits(
        before, after, after / before
    )
    p0 = w0 * after / (w0 * after + (1 - w0) * before)
    assert numbers(readout, "of H₀ goes from # to #") == pytest.approx([w0, p0], abs=5e-4)


@pytest.mark.parametrize(("p", "n", "tau"), [(0.05, 10**4, 1), (0.001, 100, 0.3), (0.1, 10**6, 2)])
def test_the_bayes_factor_at_a_fixed_p_value(p, n, tau):
    readout = figures.lindley_paradox().readout(p=p, n=n, tau=tau)
    z = stats.norm.isf(p / 2)
    assert numbers(readout, "x̄ = #. Then B₀₁ = #") == to_three_digits(
        z / np.sqrt(n), normal_b01(z, n * tau**2)
    )


@pytest.mark.parametrize("p", [0.1, 0.05, 0.001])
def test_the_three_floors(p):
    readout = figures.evidence_floors().readout(p=p)
    z = stats.norm.isf(p / 2)
    uniform = optimize.minimize_scalar(
        lambda h: b01(z, stats.uniform(-h, 2 * h)), bounds=(0.1, 10), options={"xatol": 1e-2}
    )
    assert numbers(readout, "least # for centred .*, # for symmetric .* and # for any") == (
        to_three_digits(z * np.exp((1 - z**2) / 2), uniform.fun, b01(z, point(z)))
    )


@pytest.fixture(scope="module")
def stopping():
    return figures.optional_stopping()


@pytest.mark.parametrize(
    ("null", "truth", "threshold", "holds"),
    [
        ("θ = 0", 0, 5, True),
        ("θ = 0", 0.2, 100, False),
        ("θ ≤ 0", 0, 20, True),
        ("θ ≤ 0", -0.2, 10, True),
    ],
)
def test_the_shares_stopped_agree_with_another_simulation(stopping, null, truth, threshold, holds):
    n = np.arange(1, 1001)
    totals = np.random.default_rng(2).normal(truth, size=(4000, n.size)).cumsum(axis=1)
    z = totals / np.sqrt(n)
    if null == "θ = 0":
        by_factor = z**2 >= (1 + 1 / n) * np.log((1 + n) * threshold**2)
        by_p = abs(z) >= stats.norm.isf(0.5 / threshold)
    else:
        by_factor = totals / np.sqrt(n + 1) >= stats.norm.isf(1 / (1 + threshold))
        by_p = z >= stats.norm.isf(1 / threshold)

    readout = stopping.readout(null=null, truth=truth, threshold=threshold)
    assert readout.startswith("H₀ is true." if holds else "H₀ is false.")
    for shown, crossed in zip(numbers(readout, "#% .* and #%"), (by_factor, by_p), strict=True):
        share = crossed.any(axis=1).mean()
        error = np.sqrt(share * (1 - share) * (1 / 1000 + 1 / 4000))
        assert shown / 100 == pytest.approx(share, abs=4 * error + 0.002)
