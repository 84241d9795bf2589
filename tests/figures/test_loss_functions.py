"""The read-outs of the explorers on losses agree with the chapter's closed forms."""

import math

import numpy as np
import pytest
from chapter_modules import numbers
from scipy import optimize, stats

from lib.figures import loss_functions as figures

Phi = stats.norm.cdf


@pytest.mark.parametrize(
    ("a0", "a1", "p0", "decision"),
    [(1, 4, 0.7, "reject"), (3, 1, 0.3, "accept"), (3, 2, 0.4, "a tie, so reject")],
)
def test_posterior_risks(a0, a1, p0, decision):
    text = figures.posterior_risks().readout(a0=a0, a1=a1, p0=p0)
    assert numbers(text) == pytest.approx([a1 / (a0 + a1), p0, a0 * p0, a1 * (1 - p0)], abs=5e-4)
    assert text.endswith(f": {decision} H₀.")


@pytest.mark.parametrize(
    ("n", "w0", "a0"), [(2, 0.9, 4), (2, 0.1, 0.25), (9, 0.25, 3), (25, 0.1, 0.5)]
)
def test_two_points(n, w0, a0):
    cutoff = 0.5 + math.log(a0 * w0 / (1 - w0)) / n
    e0, e1 = Phi(-(n**0.5) * cutoff), Phi(-(n**0.5) * (1 - cutoff))
    shown, *errors = numbers(figures.two_points().readout(n=n, w0=w0, a0=a0))
    assert shown == pytest.approx(cutoff, abs=5e-4)
    assert errors == [float(f"{value:.2g}") for value in (e0, e1, a0 * w0 * e0 + (1 - w0) * e1)]


def test_the_weighted_densities_cross_at_the_cutoff():
    (ax,) = figures.two_points().figure(n=2, w0=0.25, a0=4).axes
    null, other, cutoff = (line.get_data() for line in ax.lines[-3:])
    assert np.interp(cutoff[0], *null) == pytest.approx(np.interp(cutoff[0], *other))


@pytest.mark.parametrize(
    ("mu", "n", "a0", "mean"), [(-1, 1, 9, 0.5), (0, 64, 3, 0.25), (1, 4, 0.5, -0.25)]
)
def test_one_sided(mu, n, a0, mean):
    threshold = 1 / (a0 + 1)
    p0 = Phi(-(mu + n * mean) / (n + 1) ** 0.5)
    cutoff = (stats.norm.isf(threshold) * (n + 1) ** 0.5 - mu) / n
    text = figures.one_sided().readout(mu=mu, n=n, a0=a0, mean=mean)
    expected = [p0, threshold, cutoff, Phi(-(n**0.5) * cutoff)]
    assert numbers(text) == pytest.approx(expected, abs=5e-4)
    assert ("reject" in text) == (mean >= cutoff)


@pytest.mark.parametrize(
    ("a0", "a1", "cost", "ends"),
    [(4, 2, 0.4, [0.1, 0.8]), (1, 4, 0.6, [0.6, 0.85]), (2, 3, 1.2, [0.6]), (1, 1, 0.8, [0.5])],
)
def test_undecided_zone(a0, a1, cost, ends):
    text = figures.undecided_zone().readout(a0=a0, a1=a1, cost=cost)
    assert numbers(text) == pytest.approx(ends, abs=5e-4)


@pytest.mark.parametrize(("n", "w0", "a0"), [(1, 0.8, 2), (4, 0.2, 0.5)])
def test_risk_set_of_normal_means(n, w0, a0):
    def errors(cutoff):
        return Phi(-(n**0.5) * cutoff), Phi(-(n**0.5) * (1 - cutoff))

    k = a0 * w0 / (1 - w0)
    equalising = optimize.brentq(lambda c: a0 * errors(c)[0] - errors(c)[1], -5, 5)
    expected = [-k, *errors(0.5 + math.log(k) / n), *errors(equalising)]
    text = figures.risk_set().readout(n=n, w0=w0, a0=a0)
    assert numbers(text) == pytest.approx(expected, abs=5e-4)


def test_risk_set_of_counts():
    # Of two tosses, the Bayes test needs two heads; the minimax test tosses a fair coin at one.
    text = figures.risk_set().readout(family="binomial", n=2, w0=0.8, a0=1)
    assert numbers(text) == pytest.approx([-4, 0.09, 0.51, 0.3, 0.3])
