"""The read-outs of the explorers on total variation agree with closed forms."""

import math

import numpy as np
import pytest
from chapter_modules import numbers
from scipy import special, stats

from lib import overlap
from lib.figures import total_variation as figures

Phi = stats.norm.cdf


@pytest.mark.parametrize(
    ("lo", "hi", "mean", "sd"),
    [(-np.inf, 0.5, 1, 1), (-1.35, 1.35, 0, 2), (-1, np.inf, 2, 2), (-1.85, 1, 0, 1)],
)
def test_events(lo, hi, mean, sd):
    p, q = Phi(hi) - Phi(lo), Phi(hi, mean, sd) - Phi(lo, mean, sd)
    x = np.linspace(-20, 20, 40_001)
    distance = np.trapezoid(abs(stats.norm.pdf(x) - stats.norm.pdf(x, mean, sd)), x) / 2
    text = figures.events().readout(lo=lo, hi=hi, mean=mean, sd=sd)
    assert numbers(text) == pytest.approx([p, q, abs(p - q), distance], abs=5e-4)


@pytest.mark.parametrize(
    ("lo", "hi", "mean", "sd"),
    [
        (-np.inf, 0.5, 1, 1),
        (-np.inf, 1, 2, 1),
        (-1.35, 1.35, 0, 2),
        (-1.85, 1.2, 1, 2),
        (-2.55, 1.25, 2, 2),
    ],
)
def test_the_sliders_reach_a_best_event(lo, hi, mean, sd):
    text = figures.events().readout(lo=lo, hi=hi, mean=mean, sd=sd)
    *_, difference, distance = numbers(text)
    assert difference == distance


@pytest.mark.parametrize(("n", "gap"), [(1, 0.125), (16, 0.5), (64, 1)])
def test_sample_overlap(n, gap):
    risk = overlap(stats.norm(), stats.norm(gap), n=n).risk
    distance, *rest = numbers(figures.sample_overlap().readout(n=n, gap=gap))
    assert distance == pytest.approx(1 - 2 * risk, abs=5e-5)
    assert rest == pytest.approx([2 * risk, risk], rel=5e-3)


@pytest.mark.parametrize(("rate", "w0"), [(1.5, 0.01), (2, 0.9), (2.25, 0.5)])
def test_risk_decay(rate, w0):
    def log_risk(n):
        totals = np.arange(2000)
        null = math.log(w0) + stats.poisson.logpmf(totals, n)
        other = math.log(1 - w0) + stats.poisson.logpmf(totals, n * rate)
        return special.logsumexp(np.minimum(null, other))

    text = figures.risk_decay().readout(rate=rate, w0=w0)
    _, risk, _, _, slope = numbers(text)
    assert risk == pytest.approx(math.exp(log_risk(200)), rel=5e-3, abs=0)
    assert slope == pytest.approx((log_risk(100) - log_risk(200)) / 100, abs=5e-5)


@pytest.mark.parametrize("mean", [0.1, 1.5, 3])
def test_only_the_maximal_coupling_makes_draws_agree(mean):
    explorer, distance = figures.coupled_draws(), 2 * Phi(mean / 2) - 1
    apart, size, _, shown = numbers(explorer.readout(method="maximal", mean=mean))
    assert shown == pytest.approx(distance, abs=5e-3)
    assert stats.binomtest(int(apart), int(size), distance).pvalue > 0.001
    for method in "independent", "shifted":
        assert numbers(explorer.readout(method=method, mean=mean))[0] == size
