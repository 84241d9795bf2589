"""Answers to the exercises on sequential tests."""

import math

import numpy as np
from scipy import stats

from lib import Loss, Proportion, bayes_sequential_test, datasets, sprt
from lib.display import Answer, Answers, require

check = Answers()

_ALPHAS = [0.005, 0.01, 0.02, 0.025, 0.04, 0.05]
_MISSES = [0.03, 0.06, 0.08, 0.1, 0.12, 0.15, 0.2, 0.25]


@check.add("ex-wald-thresholds", alpha0=_ALPHAS, alpha1=_MISSES)
def _wald_thresholds(alpha0: float = 0.02, alpha1: float = 0.15) -> Answer:
    lower, upper = alpha1 / (1 - alpha0), (1 - alpha1) / alpha0
    slips = {
        "Those are thresholds on B01; the question asks about B10.": (1 / upper, 1 / lower),
        "Those are their logarithms.": (math.log(lower), math.log(upper)),
        "Those are the cautious thresholds, which guarantee the errors; give Wald's.": (
            alpha1,
            1 / alpha0,
        ),
    }
    values = {"lower": lower, "upper": upper, "bound": 1 / upper}
    return Answer((lower, upper), slips, values=values)


@check.add(
    "ex-inspection",
    good=[0.01, 0.02, 0.03, 0.04],
    bad=[0.06, 0.07, 0.08, 0.09, 0.12, 0.15],
    odds=[20, 25, 30, 40, 50, 100],
)
def _inspection(good: float = 0.02, bad: float = 0.08, odds: int = 20) -> Answer:
    up, down = math.log(bad / good), math.log((1 - good) / (1 - bad))
    sound, faulty = math.log(odds) / down, math.log(odds) / up
    require(all(0.05 < count % 1 < 0.95 for count in (sound, faulty)), "rounding is clear")
    slips = {
        "Round up: the threshold must be reached.": (math.floor(sound), math.floor(faulty)),
        "Give the number for accepting first.": (math.ceil(faulty), math.ceil(sound)),
    }
    values = {"up": up, "down": down, "sound": sound, "faulty": faulty}
    return Answer((math.ceil(sound), math.ceil(faulty)), slips, values=values)


@check.add(
    "ex-wald-sample-size",
    shift=[1.2, 1.5, 1.8, 2.4, 2.5, 3.5],
    sigma=[12, 14, 15, 16, 18, 20],
    alpha=[0.01, 0.02, 0.025, 0.05],
)
def _wald_sample_size(shift: float = 2.5, sigma: int = 12, alpha: float = 0.05) -> Answer:
    kl, reach = shift**2 / (2 * sigma**2), math.log((1 - alpha) / alpha)
    mean, z = (1 - 2 * alpha) * reach / kl, stats.norm.isf(alpha)
    fixed = (2 * z * sigma / shift) ** 2
    slips = {
        "The divergence between two normal distributions has a 2 below the line.": mean / 2,
        "Some runs end at the other threshold; average over both.": reach / kl,
        "That is the fixed sample size.": fixed,
    }
    values = {"kl": kl, "reach": reach, "z": float(z), "fixed": math.ceil(fixed)}
    return Answer(mean, slips, values=values)


@check.add(
    "ex-one-more-look",
    w=[0.55, 0.6, 0.65, 0.7],
    rate=[0.75, 0.8, 0.85, 0.9],
    a=[100, 200, 300, 400, 500],
    c=[15, 25, 35, 45],
)
def _one_more_look(w: float = 0.6, rate: float = 0.8, a: int = 200, c: int = 25) -> Answer:
    stop, error = a * (1 - w), a * (1 - rate)
    require(abs(stop - error - c) > 1, "one choice is clearly better")
    test = bayes_sequential_test(
        Proportion(1), 1 - rate, rate, cost=c, max_n=1, loss=Loss(a, a), w0=w
    )
    slips = {
        "Add the cost of the observation.": error,
        "That is the worse of the two choices; the Bayes test takes the better.": (
            max(stop, error + c)
        ),
    }
    return Answer(test.risk, slips, values={"stop": stop, "error": error})


@check.add(
    "ex-sequence-width",
    n=[150, 200, 250, 300, 400, 600],
    sigma=[12, 15, 16, 18],
    tau=[3, 4, 6],
    mean=[1.2, 1.8, 2.2, 2.6, 3.4, 4.2],
)
def _sequence_width(n: int = 400, sigma: int = 15, tau: int = 3, mean: float = 1.8) -> Answer:
    k, se = n * tau**2 / sigma**2, sigma / math.sqrt(n)
    first, second = math.log((1 + k) / 0.05**2), (mean / se) ** 2 / (1 + k)
    half, usual = se * math.sqrt(first + second), stats.norm.isf(0.025) * se
    require(abs(mean / half - 1) > 0.03 and mean > 1.03 * usual, "the usual interval excludes 0")
    slips = {
        "That is the interval for a fixed sample size.": usual,
        "You left out the term for the distance from the prior mean.": se * math.sqrt(first),
        "That is the whole width; give half of it.": 2 * half,
    }
    return Answer(half, slips, values={"k": k, "se": se, "first": first, "second": second})


@check.add("ex-lead", rate=[0.54, 0.55, 0.56, 0.58, 0.6, 0.62, 0.65], lead=range(4, 13))
def _lead(rate: float = 0.55, lead: int = 12) -> Answer:
    alpha = 1 / (1 + (rate / (1 - rate)) ** lead)
    require(0.005 < alpha < 0.25, "the error probability is one that might be used")
    mean = lead * (1 - 2 * alpha) / (2 * rate - 1)
    slips = {
        "Wald's inequalities are equalities here; do not drop the factor 1 − α.": (
            alpha / (1 - alpha),
            mean,
        ),
        "Some runs end with the wrong arm ahead; average over both ends.": (
            alpha,
            lead / (2 * rate - 1),
        ),
    }
    return Answer((alpha, mean), slips, values={"alpha": alpha, "mean": mean})


@check.add("ex-day-one")
def _day_one() -> Answer:
    totals, rng = datasets.cookie_cats_totals(), np.random.default_rng(0)
    old, new = (rng.permutation(np.arange(n) < s) for n, s in totals[["players", "day1"]].values)
    differ = old != new[: old.size]
    n = sprt(Proportion(1), 0.5, 0.52).run(old[differ]).n
    pairs = int(differ.nonzero()[0][n - 1]) + 1
    return Answer(n, slips={"That counts every pair; count only those that differ.": pairs})
