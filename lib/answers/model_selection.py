"""Answers to the exercises on model selection."""

import math
from collections.abc import Sequence
from itertools import permutations

import numpy as np
from scipy import stats
from scipy.special import softmax

from lib import (
    Linear,
    NormalPrior,
    Proportion,
    aic,
    bf,
    bic,
    compare,
    datasets,
    kl,
    log_marginal,
    point,
)
from lib.display import Answer, Answers, require
from lib.laws import named_law

check = Answers()

_UPSIDE_DOWN = (
    "That is the Bayes factor the other way up; see which model the question puts on top."
)


def _line() -> tuple[Linear, NormalPrior]:
    """The chapter's straight line for the cars."""
    t = (datasets.cars()["speed"] - 15) / 10
    return Linear.polynomial(t, 1, sigma=15), NormalPrior(sd=50)


@check.add(
    "ex-three-models",
    below=permutations([0.1, 0.4, 0.8, 1.3, 1.7, 2.2, 2.9], 3),
    weights=[*permutations([0.6, 0.3, 0.1]), *permutations([0.5, 0.3, 0.2])],
)
def _three_models(
    below: Sequence[float] = (2.3, 0.1, 1.0), weights: Sequence[float] = (0.6, 0.3, 0.1)
) -> Answer:
    log_m = np.round(-1010 - np.array(below), 1)
    slips = {
        "You left out the prior weights.": float(softmax(log_m)[1]),
        "You weighted the logarithms; the weights multiply the evidences themselves.": (
            float(weights[1] * log_m[1] / (log_m @ weights))
        ),
        "You dropped the minus signs; the least negative log evidence is the best.": (
            float(softmax(np.log(weights) - log_m)[1])
        ),
    }
    values = {"log_m": log_m.tolist()}
    return Answer(float(softmax(log_m + np.log(weights))[1]), slips, values=values)


@check.add("ex-coin", heads=range(2, 13), tails=range(2, 13))
def _coin(heads: int = 7, tails: int = 3) -> Answer:
    n = heads + tails
    require(heads != tails and n <= 16)
    coin = Proportion(n)
    result = compare({0: (coin, point(0.5)), 1: (coin, named_law("beta", 1, 1))}, stat=heads)
    b01 = result.bayes_factor(0, 1).b01
    fair, best = stats.binom.pmf(heads, n, [0.5, heads / n])
    slips = {
        _UPSIDE_DOWN: 1 / b01,
        "You maximised the likelihood of the second model; the evidence averages it.": fair / best,
        "One evidence is for the count and the other for the sequence.": b01 / math.comb(n, heads),
    }
    return Answer(b01, slips, values={"n": n, "fits": float(best / fair)})


@check.add(
    "ex-criteria",
    n=[50, 80, 100, 150, 200, 300, 500],
    d=range(2, 6),
    extra=range(2, 5),
    gain=np.arange(22, 100) / 10,
)
def _criteria(n: int = 200, d: int = 3, extra: int = 3, gain: float = 4.3) -> Answer:
    small, large = -310.4, -310.4 + gain
    by_aic = aic(large, d + extra) - aic(small, d)
    by_bic = bic(large, d + extra, n) - bic(small, d, n)
    require(by_aic < -0.5 and by_bic > 1, "the criteria disagree")
    slips = {
        "The logarithm in BIC is the natural one.": (by_aic, extra * math.log10(n) - 2 * gain),
        "The log likelihood is multiplied by 2.": (by_aic + gain, by_bic + gain),
    }
    return Answer((by_aic, by_bic), slips)


@check.add(
    "ex-third-predictor",
    n=range(20, 70, 10),
    r2=np.arange(30, 75, 5) / 100,
    rise=[0.02, 0.03, 0.04, 0.05, 0.06, 0.08, 0.1],
)
def _third_predictor(n: int = 20, r2: float = 0.5, rise: float = 0.05) -> Answer:
    def b10(share: float, d: int) -> float:
        return float(bf.regression_from_r2(share, n, d, g=n).b10)

    small, large = b10(r2, 2), b10(r2 + rise, 3)
    require(small / large > 0.05, "the third predictor is in doubt")
    slips = {
        _UPSIDE_DOWN: large / small,
        "That compares the smaller model with the intercept alone.": small,
        "The formula has 1 − R² where you put R².": b10(1 - r2, 2) / b10(1 - r2 - rise, 3),
    }
    return Answer(small / large, slips)


@check.add("ex-braking", mean=range(5, 16), sd=[3, 4, 5, 6, 8, 10, 12, 15])
def _braking(mean: int = 10, sd: int = 10) -> Answer:
    cars = datasets.cars()
    u, prior = cars["speed"] / 10, NormalPrior(sd=sd, mean=mean)

    def against_line(model: Linear, prior: NormalPrior) -> float:
        result = compare({"physics": (model, prior), "line": _line()}, cars["dist"])
        return result.bayes_factor("physics", "line").b01

    physics = Linear({"u": u, "u²": u**2}, sigma=15)
    right, y = against_line(physics, prior), cars["dist"]
    fits = math.exp(physics.max_log_likelihood(y) - _line()[0].max_log_likelihood(y))
    require(right / fits > 2 * fits, "the Occam factors matter more than the fits")
    slips = {
        _UPSIDE_DOWN: 1 / right,
        "That is the logarithm of the Bayes factor.": math.log(right),
        "Your prior is centred at zero.": against_line(physics, NormalPrior(sd=sd)),
        "NormalPrior takes a standard deviation, not a variance.": (
            against_line(physics, NormalPrior(sd=sd**2, mean=mean))
        ),
        "The physical model has no intercept.": (
            against_line(Linear.polynomial(u, 2, sigma=15), prior)
        ),
    }
    return Answer(right, slips, values={"fits": fits})


@check.add(
    "ex-log-scale",
    sigma=[0.35, 0.4, 0.45, 0.5],
    level=[3, 3.25, 3.5, 3.75, 4, 4.5],
    power=[1, 1.25, 1.5, 1.75, 2],
)
def _log_scale(sigma: float = 0.4, level: float = 4, power: float = 1.5) -> Answer:
    cars = datasets.cars()
    logs = np.log(cars["dist"])
    power_law = Linear.polynomial(np.log(cars["speed"] / 15), 1, sigma=sigma)
    of_logs = log_marginal(power_law, NormalPrior(sd=1, mean=[level, power]), logs)
    naive, jacobian = of_logs - log_marginal(*_line(), cars["dist"]), float(logs.sum())
    require(naive - jacobian > 2, "the power law wins")
    slips = {
        "You compared a density of log y with a density of y.": naive,
        "The Jacobian divides the density; you multiplied by it.": naive + jacobian,
    }
    return Answer(naive - jacobian, slips, values={"naive": naive})


@check.add("ex-price", n=[10, 20, 25, 50, 100, 200], tau=[0.5, 1, 2], mean=np.arange(1, 13) / 10)
def _price(n: int = 100, tau: float = 1, mean: float = 0.3) -> Answer:
    kappa = n * tau**2
    prior = named_law("norm", 0, tau)
    posterior = named_law("norm", kappa * mean / (1 + kappa), tau / math.sqrt(1 + kappa))
    divergence = kl(posterior, prior)
    slips = {
        "The divergence is half of that expression.": 2 * divergence,
        "You swapped the two distributions; the posterior comes first.": kl(prior, posterior),
        "That is the gap from the best fit; the question asks for the gap from the average fit.": (
            math.log(1 + kappa) / 2 + n * mean**2 / (2 * (1 + kappa))
        ),
    }
    return Answer(divergence, slips)


@check.add(
    "ex-two-variances",
    prob=[0.6, 0.7, 0.75, 0.8, 0.9],
    mean=range(110, 160, 10),
    sd1=range(6, 18, 2),
    sd2=range(10, 32, 2),
)
def _two_variances(prob: float = 0.7, mean: int = 130, sd1: int = 12, sd2: int = 24) -> Answer:
    probs, means, sds = np.array([[prob, 1 - prob], [100, mean], [sd1, sd2]])
    within, between = float(probs @ sds**2), float(probs @ (means - probs @ means) ** 2)
    slips = {
        "That is the variance; take its square root.": within + between,
        "You left out the disagreement between the two means.": math.sqrt(within),
        "Standard deviations do not average; work with variances.": float(probs @ sds),
    }
    values = {"centre": float(probs @ means), "within": within, "between": between}
    return Answer(math.sqrt(within + between), slips, values=values)


@check.add("ex-copies", r=range(3, 8), against=[2, 3, 4, 5, 6, 8, 10, 12, 15, 20])
def _copies(r: int = 5, against: int = 3) -> Answer:
    b10 = 1 / against
    total = 1 + (2**r - 1) * b10
    slips = {
        "That is the answer for one copy; count the models.": b10 / (1 + b10),
        "That is the inclusion probability of a single copy.": 2 ** (r - 1) * b10 / total,
        "You counted only the models with exactly one copy.": 1 - 1 / (1 + r * b10),
    }
    return Answer(1 - 1 / total, slips)
