"""The read-outs of the explorers on model selection agree with direct calculations."""

import itertools
import math

import numpy as np
import pytest
from chapter_modules import numbers
from scipy import integrate, optimize, stats
from scipy.special import softmax

from lib import NormalMean, datasets, log_marginal, point
from lib.figures import model_selection as figures

SPEED, DISTANCE = datasets.cars()[["speed", "dist"]].to_numpy(float).T


def polynomial(degree, tau, new, rows=slice(None)):
    """log m, and the mean and sd for a new car, from the joint normal law of all the distances."""
    powers = np.vander((np.append(SPEED[rows], new) - 15) / 10, degree + 1, increasing=True)
    scaled = powers * ([50] + [tau] * degree)
    cov = scaled @ scaled.T + 15**2 * np.eye(len(powers))
    seen, cross, y = cov[:-1, :-1], cov[-1, :-1], DISTANCE[rows]
    gain = np.linalg.solve(seen, cross)
    log_m = stats.multivariate_normal(cov=seen).logpdf(y)
    return log_m, gain @ y, math.sqrt(cov[-1, -1] - gain @ cross)


@pytest.mark.parametrize(
    ("x", "tau", "winner"), [(0.5, 3, "narrow"), (4, 6, "broad"), (4, 50, "middling")]
)
def test_probabilities_follow_the_heights_of_the_predictions(x, tau, winner):
    readout = figures.three_predictions().readout(x=x, tau=tau)
    priors = point(0), stats.norm(0, 2), stats.norm(0, tau)
    heights = np.exp([log_marginal(NormalMean(1), prior, [x]) for prior in priors])
    assert f"the {winner} model wins" in readout
    assert numbers(readout, "narrow #, middling #, broad #") == pytest.approx(
        heights / heights.sum(), abs=0.005
    )


@pytest.mark.parametrize(("tau", "degree"), [(5, 1), (20, 3), (1000, 6)])
def test_evidence_and_curve_come_from_the_joint_normal_law(tau, degree):
    readout = figures.fit_and_evidence().readout(tau=tau, degree=degree)
    log_m, mean, _ = np.transpose([polynomial(k, tau, 20) for k in range(7)])
    assert numbers(readout, "peaks at degree #.*evidence #,.* at # feet") == pytest.approx(
        [log_m.argmax(), log_m[degree], mean[degree]], abs=0.05
    )


@pytest.mark.parametrize(("speed", "n"), [(15, 50), (28, 20), (30, 10)])
def test_the_averaged_interval_is_that_of_the_mixture(speed, n):
    readout = figures.choose_or_average().readout(speed=speed, n=n)
    rows = np.linspace(0, 49, n).round().astype(int)
    log_m, mean, sd = np.transpose([polynomial(k, 50, speed, rows) for k in range(7)])
    probs, best = softmax(log_m), log_m.argmax()

    def quantile(level):
        return optimize.brentq(lambda y: probs @ stats.norm.cdf(y, mean, sd) - level, -1e4, 1e4)

    assert numbers(readout, "Degree # is chosen, with probability #") == pytest.approx(
        [best, probs[best]], abs=0.005
    )
    assert numbers(readout, "is # to # feet; the average gives # to #") == pytest.approx(
        [*stats.norm.interval(0.95, mean[best], sd[best]), quantile(0.025), quantile(0.975)],
        abs=0.5,
    )


def zellner_siow(columns):
    n, d = columns.shape
    design = np.column_stack([np.ones(n), columns])
    unexplained = np.var(DISTANCE - design @ np.linalg.lstsq(design, DISTANCE)[0]) / DISTANCE.var()

    def integrand(z):  # g = n / z², for a standard normal z
        g = n / z**2
        log_b10 = ((n - 1 - d) * math.log1p(g) - (n - 1) * math.log1p(g * unexplained)) / 2
        return math.exp(log_b10 - z**2 / 2) * math.sqrt(2 / math.pi)

    return integrate.quad(integrand, 0, 20)[0]


@pytest.mark.parametrize("prior", ["equal on models", "equal on sizes"])
@pytest.mark.parametrize("useless", [1, 4])
def test_the_search_agrees_with_fitting_every_subset(useless, prior):
    readout = figures.useless_predictors().readout(useless=useless, prior=prior)
    noise = np.random.default_rng(5).normal(size=(50, 14))
    columns = np.column_stack([SPEED, noise[:, :useless]])
    subsets = np.array(list(itertools.product([False, True], repeat=useless + 1)))
    probs = np.array([zellner_siow(columns[:, subset]) for subset in subsets])
    if prior == "equal on sizes":
        probs /= [math.comb(useless + 1, size) for size in subsets.sum(axis=1)]
    probs /= probs.sum()
    speed_alone = 2**useless
    assert numbers(readout, "has probability #.* is #") == pytest.approx(
        [probs[speed_alone], probs @ subsets[:, 1:].sum(axis=1)], abs=0.005
    )
