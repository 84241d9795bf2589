"""Answers to the exercises on prediction and checking."""

import math

import numpy as np
from scipy import stats
from scipy.special import betaln, ndtr

from lib import GPrior, Linear, datasets, leave_one_out
from lib.display import Answer, Answers, require

check = Answers()


@check.add("ex-coin-forecasts", n=range(22, 61), s=range(11, 50))
def _coin_forecasts(n: int = 32, s: int = 21) -> Answer:
    f = n - s
    require(f > 10 and s != f)
    log_m = float(betaln(s + 1, f + 1))
    loo = s * math.log(s / (n + 1)) + f * math.log(f / (n + 1))
    reused = s * math.log((s + 1) / (n + 2)) + f * math.log((f + 1) / (n + 2))
    slips = {
        "Each toss was predicted from a posterior that includes it.": (log_m, reused),
        "That is the evidence of the count; use the ordered tosses.": (-math.log(n + 1), loo),
    }
    return Answer((log_m, loo), slips)


@check.add(
    "ex-leverage", sigma=(12, 15, 20, 25), e=range(11, 31), h=(0.2, 0.25, 0.4, 0.6, 0.75, 0.8)
)
def _leverage(sigma: int = 15, e: int = 18, h: float = 0.4) -> Answer:
    miss, sd = e / (1 - h), sigma / math.sqrt(1 - h)
    score, reused = stats.norm.logpdf([miss, e], scale=[sd, sigma * math.sqrt(1 + h)])
    require(miss < 3 * sd)
    slips = {
        "The variance of the forecast grows too.": (miss, stats.norm.logpdf(miss, 0, sigma)),
        "That score comes from the posterior that includes the point.": (miss, reused),
    }
    return Answer((miss, score), slips, values={"sd": sd, "reused": float(reused)})


@check.add(
    "ex-four-draws",
    a=(0.04, 0.06, 0.08, 0.12),
    b=(0.15, 0.18, 0.22, 0.25),
    c=(0.28, 0.32, 0.36),
    d=(0.42, 0.45, 0.48, 0.55),
)
def _four_draws(a: float = 0.08, b: float = 0.25, c: float = 0.32, d: float = 0.45) -> Answer:
    p = np.array([a, b, c, d])
    loo, fit, penalty = math.log(stats.hmean(p)), math.log(p.mean()), np.log(p).var(ddof=1)
    slips = {
        "Leave-one-out takes the harmonic mean of the likelihoods.": (fit, fit - penalty),
        "Divide the sum of squares by one less than the number of draws.": (
            loo,
            fit - np.log(p).var(),
        ),
    }
    values = {"fit": fit, "penalty": float(penalty), "share": float(1 / a / sum(1 / p))}
    return Answer((loo, fit - penalty), slips, values=values)


@check.add(
    "ex-two-verdicts", n=range(300, 5001, 100), z=(1.7, 1.8, 1.9, 2.1, 2.2, 2.3, 2.4, 2.5, 2.6)
)
def _two_verdicts(n: int = 900, z: float = 2.2) -> Answer:
    log_b10, gain = (z**2 * n / (n + 1) - math.log(n + 1)) / 2, z**2 / 2 - 1
    require(log_b10 < -0.3)
    slips = {
        "That is log B01; put the larger model on top.": (-log_b10, gain),
        "That is the gain in best fit, with no allowance for overfitting.": (log_b10, gain + 1),
    }
    return Answer((log_b10, gain), slips)


@check.add(
    "ex-stack-rain", a=(0.7, 0.8, 0.9), b=(0.1, 0.2, 0.3), n=(40, 50, 60, 80), s=range(11, 65)
)
def _stack_rain(a: float = 0.8, b: float = 0.3, n: int = 40, s: int = 26) -> Answer:
    v = (s / n - b) / (a - b)
    log_b = s * math.log(a / b) + (n - s) * math.log((1 - a) / (1 - b))
    require(0.2 < v < 0.8 and abs(log_b) > 4)
    slips = {
        "That is the weight of the second model.": (1 - v, log_b),
        "That is the mixture's chance of rain; find the weight that gives it.": (s / n, log_b),
    }
    return Answer((v, log_b), slips)


@check.add(
    "ex-mean-check",
    n=(12, 16, 20, 25, 36, 50),
    tau=(0.6, 0.75, 0.8, 1.2, 1.5),
    mean=(1.6, 1.8, 2.2, 2.4, 2.6, 2.8, 3.2, 3.5, 4.2),
)
def _mean_check(n: int = 16, tau: float = 0.75, mean: float = 2.4) -> Answer:
    k, z = n * tau**2, math.sqrt(n) * mean
    before, after = ndtr(-z / math.sqrt(1 + k)), ndtr(-z / math.sqrt((1 + k) * (1 + 2 * k)))
    require(0.0005 < before < 0.02 and after > 0.15)
    slips = {
        "That is the prior predictive p-value.": before,
        "The replicate's variance includes the posterior variance of θ.": ndtr(-z / (1 + k)),
    }
    return Answer(after, slips, values={"before": float(before)})


@check.add("ex-log-waits")
def _log_waits() -> Answer:
    geyser = datasets.old_faithful()
    model = Linear({"t": geyser["eruptions"] - 3, "long": 1.0 * (geyser["eruptions"] > 3)})
    waits, logs = geyser["waiting"], np.log(geyser["waiting"])
    gain = leave_one_out(model, GPrior(), logs).elpd - leave_one_out(model, GPrior(), waits).elpd
    slips = {
        "One score is a density of the logarithms; turn it into one of the waits.": gain,
        "Subtract the score of the plain model from that of the log model.": logs.sum() - gain,
    }
    return Answer(gain - logs.sum(), slips)
