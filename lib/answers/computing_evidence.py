"""Answers to the exercises on computing the evidence."""

import math
from functools import cache

import numpy as np
from scipy import stats
from scipy.special import log_expit

from lib import Linear, NormalPrior, datasets, laplace, log_marginal
from lib.checks import Floats
from lib.display import Answer, Answers, require

check = Answers()

_STEP = 0.5  # of the grids: under one posterior standard deviation, and 0 is a grid point
_SIGMAS = np.arange(8, 30, _STEP)


@check.add(
    "ex-laplace-by-hand",
    height=np.arange(-2504, -1100, 37) / 10,
    a=range(20, 110, 10),
    b=range(10, 55, 5),
    c=range(12, 42, 2),
)
def _laplace_by_hand(height: float = -120.4, a: int = 50, b: int = 30, c: int = 26) -> Answer:
    require(0.4 < b**2 / (a * c) < 0.9, "the parameters must be clearly correlated")
    det, log_2pi = a * c - b**2, math.log(2 * math.pi)
    log_det, diagonal = math.log(det), height + log_2pi - math.log(a * c) / 2
    slips = {
        "A sharper peak has less volume: divide by the root of the determinant.": (
            height + log_2pi + log_det / 2
        ),
        "You need the square root of the determinant.": height + log_2pi - log_det,
        "Each of the two parameters brings a factor √(2π).": height + log_2pi / 2 - log_det / 2,
        "The determinant involves the entries off the diagonal too.": diagonal,
    }
    values = {"det": det, "diagonal": diagonal}
    return Answer(height + log_2pi - log_det / 2, slips, digits=4, values=values)


@check.add(
    "ex-more-draws",
    draws=[500, 1000, 2000, 4000, 5000],
    first=[0.03, 0.04, 0.05, 0.06, 0.08, 0.09],
    second=[0.04, 0.05, 0.08, 0.1, 0.12, 0.15],
    target=[0.01, 0.02, 0.025],
)
def _more_draws(
    draws: int = 2000, first: float = 0.06, second: float = 0.08, target: float = 0.02
) -> Answer:
    require(first < second < 3 * first, "both errors must matter")
    errors = first, second
    error = math.hypot(*errors)
    slips = {
        "The error falls like the square root of the number of draws.": draws * error / target,
        "Independent errors add in squares.": draws * (sum(errors) / target) ** 2,
        "Both models contribute to the error.": draws * (max(errors) / target) ** 2,
    }
    return Answer(draws * (error / target) ** 2, slips, values={"error": error})


@cache
def _geyser_likelihood() -> tuple[list[Floats], Floats]:
    """The axes of a grid over the three coefficients, and the likelihood on it."""
    geyser = datasets.old_faithful()
    signs = np.where(geyser["eruptions"] > 3, 1, -1)
    cases = np.array([(geyser["waiting"] - 70) / 10, signs])
    (t, sign), counts = np.unique(cases, axis=1, return_counts=True)
    axes = [np.arange(*ends, _STEP) for ends in [(-2, 11), (0, 26), (-9, 12)]]
    theta = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    return axes, np.exp(log_expit(sign * (theta @ [t**0, t, t**2])) @ counts)


@check.add("ex-bend", sd=[3, 4, 5, 6, 7, 8], bend_sd=[3, 4, 5, 6, 8, 10, 12, 15, 20, 25])
def _bend(sd: int = 5, bend_sd: int = 5) -> Answer:
    (intercepts, slopes, bends), likelihood = _geyser_likelihood()
    of_intercept, of_slope = stats.norm.pdf(intercepts, 0, sd), stats.norm.pdf(slopes, 0, sd)
    given_bend = np.einsum("i,j,ijk->k", of_intercept, of_slope, likelihood)
    averaged = given_bend @ stats.norm.pdf(bends, 0, bend_sd) * _STEP
    log_b01 = math.log(given_bend[bends == 0].item() / averaged)
    constant = math.log(bend_sd * math.sqrt(2 * math.pi))
    require(0.3 < log_b01 < constant, "dropping the constant must reverse the conclusion")
    slips = {
        "That is the Bayes factor; give its logarithm.": math.exp(log_b01),
        "You dropped the constant of the prior density, which does not cancel.": log_b01 - constant,
    }
    return Answer(log_b01, slips, tolerance=0.06, values={"constant": constant})


@cache
def _cars_given_sigma(sd: int) -> Floats:
    """The evidence for the straight line at each of ``_SIGMAS``."""
    cars = datasets.cars()
    t, y = (cars["speed"].to_numpy() - 15) / 10, cars["dist"].to_numpy()
    lines = [Linear.polynomial(t, 1, sigma=sigma) for sigma in _SIGMAS]
    return np.exp([log_marginal(line, NormalPrior(sd=sd), y) for line in lines])


@check.add(
    "ex-unknown-sigma", sd=[25, 30, 40, 50, 75, 100, 150, 200], mean=[5, 10, 15, 20, 30, 40, 50]
)
def _unknown_sigma(sd: int = 50, mean: int = 20) -> Answer:
    masses = _cars_given_sigma(sd) * stats.expon.pdf(_SIGMAS, scale=mean) * _STEP
    slips = {
        "You integrated over log σ without the Jacobian.": math.log((masses / _SIGMAS).sum()),
        "You dropped the constant of the exponential density.": math.log(mean * masses.sum()),
    }
    return Answer(math.log(masses.sum()), slips, digits=4, tolerance=0.06)


@check.add("ex-two-scales")
def _two_scales() -> Answer:
    count = 2
    exact = math.factorial(count) / 2 ** (count + 1)

    def ratio(power: int, on_logs: bool) -> float:
        def log_joint(point: Floats) -> Floats:
            log_rate = point[:, 0] if on_logs else np.log(point[:, 0])
            return power * log_rate - 2 * np.exp(log_rate)

        bounds = None if on_logs else [(0, None)]
        return math.exp(laplace(log_joint, [1], bounds=bounds).log_m) / exact

    plain = ratio(count, on_logs=False)
    slips = {
        "On the log scale the integrand needs the Jacobian.": (plain, ratio(count, on_logs=True)),
        "Divide the approximation by the exact value, not the other way round.": (
            1 / plain,
            1 / ratio(count + 1, on_logs=True),
        ),
    }
    return Answer((plain, ratio(count + 1, on_logs=True)), slips)


@check.add(
    "ex-dimension",
    scale=[1.2, 1.25, 1.3, 1.4, 1.5, 1.6, 1.75, 1.8, 2],
    dimension=[10, 15, 20, 25, 30, 40, 50, 60, 80, 100],
    draws=[100_000, 200_000, 500_000, 1_000_000],
)
def _dimension(scale: float = 1.5, dimension: int = 50, draws: int = 1_000_000) -> Answer:
    def second_moment(variance: float) -> float:
        return variance / math.sqrt(2 * variance - 1)

    each = second_moment(scale**2)
    require(10 < draws / each**dimension < draws / 100, "few of the draws must count")
    slips = {
        "That is the answer for one parameter.": draws / each,
        "The question gives the standard deviation, not the variance.": (
            draws / second_moment(scale) ** dimension
        ),
        "Over independent coordinates the second moments multiply.": (
            draws / (1 + dimension * (each - 1))
        ),
    }
    return Answer(draws / each**dimension, slips, values={"each": each})


@check.add("ex-zero-likelihood", x=range(2, 31), top=[5, 8, 10, 16, 20, 25, 40, 50])
def _zero_likelihood(x: int = 4, top: int = 10) -> Answer:
    require(0.15 <= x / top <= 0.8, "the observation must rule out a fair share of the prior")
    m, possible = math.log(top / x) / top, (top - x) / top
    slips = {
        "That is the evidence itself, which the harmonic mean misses here.": m,
        "That is the limit of the mean reciprocal; invert it.": possible / m,
        "Divide by the prior probability, where you multiplied.": m * possible,
    }
    return Answer(m / possible, slips, values={"m": m, "possible": possible})
