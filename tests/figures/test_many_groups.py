"""The read-outs of the explorers on many groups agree with direct calculations."""

import numpy as np
import pytest
from chapter_modules import numbers
from scipy import integrate, optimize, stats

from lib import datasets
from lib.figures import many_groups as figures

COINS = datasets.coin_flips()
N = COINS["flips"].to_numpy()
Y, S = 100 * COINS["same"].to_numpy() / N - 50, 50 / np.sqrt(N)


@pytest.mark.parametrize("tau", [0.25, 1.5, 5])
def test_shrinkage_is_the_posterior_mean_by_quadrature(tau):
    _, mu, largest, shrunk = numbers(figures.shrinkage().readout(tau=tau))
    best = optimize.minimize_scalar(lambda m: -stats.norm.logpdf(Y, m, np.hypot(S, tau)).sum()).x
    grid, j = np.linspace(-5, 20, 5001), Y.argmax()
    joint = stats.norm.pdf(grid, best, tau) * stats.norm.pdf(Y[j], grid, S[j])
    assert mu == pytest.approx(best, abs=0.005)
    assert [largest, shrunk] == pytest.approx([Y[j], np.average(grid, weights=joint)], abs=0.05)


@pytest.mark.parametrize(("omega", "workers"), [(0, 6), (0.1, 20), (1, 6)])
def test_the_chance_of_being_misled_matches_simulated_workers(omega, workers):
    _, *shown = numbers(figures.random_slopes().readout(omega=omega, workers=workers))
    rng, shape = np.random.default_rng(0), (40_000, workers, 2)
    means = (rng.normal(0, omega, shape) + rng.normal(0, 1000**-0.5, shape)).mean(axis=1)
    gap = means[:, 0] - means[:, 1]
    for percent, assumed in zip(shown, (0, omega), strict=True):
        se, chance = np.sqrt(2 * (assumed**2 + 1 / 1000) / workers), percent / 100
        log_b10 = stats.norm.logpdf(gap, 0, np.hypot(1, se)) - stats.norm.logpdf(gap, 0, se)
        slack = 4 * np.sqrt(chance * (1 - chance) / gap.size) + 1e-4
        assert np.mean(log_b10 >= np.log(10)) == pytest.approx(chance, abs=slack)


@pytest.mark.parametrize(("a0", "tau"), [(3, 2), (1, 5), (19, 1)])
def test_discoveries_integrate_over_the_share_of_nulls(a0, tau):
    readout = figures.discoveries().readout(a0=a0, tau=tau, outcome="same side")
    b10 = stats.norm.pdf(Y, 0, np.hypot(S, tau)) / stats.norm.pdf(Y, 0, S)

    def joint(w0):
        both = w0 + (1 - w0) * b10
        return both.prod() * np.append(w0 / both, 1)

    *null, total = integrate.quad_vec(joint, 0, 1)[0]
    found = [rate for rate in np.divide(null, total) if rate <= 1 / (1 + a0)]
    assert numbers(readout) == pytest.approx([1 / (1 + a0), len(found), sum(found)], abs=0.006)


def test_eight_flippers_survive_the_highest_cost_at_every_width():
    explorer = figures.discoveries()
    readouts = [explorer.readout(a0=19, tau=tau, outcome="same side") for tau in (1, 2, 3, 5)]
    assert min(numbers(readout)[1] for readout in readouts) == 8
