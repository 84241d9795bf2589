"""Answers to the exercises on analysing your data."""

import math
from functools import cache, partial
from typing import Any

import pandas as pd
from scipy import integrate, special, stats

from lib import NormalEffect, Problem, all_subsets, bf, datasets, theta
from lib.bf.means import DEFAULT_SCALE
from lib.display import Answer, Answers, require
from lib.numerics.roots import least_integer

check = Answers()

_GAVE_B10 = "That is B10; the question asks for B01, with the null on top."
_GAVE_B01 = "That is B01; the question asks for B10, with the alternative on top."
_ONE_SIDED = "That is the one-sided test; the default alternative allows both signs."


def _sleep_gains() -> pd.Series:
    sleep = datasets.sleep()
    return sleep["drug2"] - sleep["drug1"]


def _relative_risk(a: float) -> Any:
    """The posterior of aspirin's R = θ / (1 − θ), from a Beta(a, a) prior on θ."""
    return stats.betaprime(*(a + datasets.aspirin()["heart_attacks"]))


@cache
def _crime_models(b: int | None) -> Any:
    """All subsets of the crime data, with a Beta(1, b) chance of inclusion or equal weights."""
    crime = datasets.uscrime(logs=True)
    weights = "uniform" if b is None else (1, b)
    return all_subsets(crime.drop(columns="y"), crime["y"], model_prior=weights)


def _least_n(
    effect: float, chance: float, threshold: int, two_samples: bool = False, **options: Any
) -> int:
    """The factor must reach the threshold at the t that is exceeded with this chance.

    This neglects compelling evidence with the wrong sign, and is far quicker than a design.
    """
    groups = 1 + two_samples

    def enough(n: int) -> bool:
        t = special.nctdtrit(groups * (n - 1), effect * math.sqrt(n / groups), 1 - chance)
        factor = bf.ttest_from_t(float(t), n, n if two_samples else None, **options)
        return bool(t > 0 and factor.b10 >= threshold)

    return least_integer(enough, 2)


@check.add("ex-reported-t", t=[i / 10 for i in range(21, 30)], n1=range(12, 31), n2=range(15, 41))
def _reported_t(t: float = 2.1, n1: int = 18, n2: int = 22) -> Answer:
    factor, p = bf.ttest_from_t(t, n1, n2), 2 * stats.t.sf(t, n1 + n2 - 2)
    require(p < 0.049 and 0.1 < factor.b01 < 1, "significant, with weak or moderate evidence")
    slips = {
        _GAVE_B10: factor.b10,
        "You treated the two groups as one sample; give both sizes.": (
            bf.ttest_from_t(t, n1 + n2).b01
        ),
        _ONE_SIDED: bf.ttest_from_t(t, n1, n2, alternative="greater").b01,
    }
    return Answer(factor.b01, slips, values={"p": p})


@check.add("ex-maize-t", scale=[i / 50 for i in range(10, 71)])
def _maize(scale: float = 0.707) -> Answer:
    maize = datasets.darwin_maize()
    x, y = maize["cross"], maize["self"]
    factor = bf.ttest(x, y, paired=True, scale=scale)
    require(factor.b10 > 1, "the data favour a difference")
    slips = {
        _GAVE_B01: factor.b01,
        "The plants were grown in pairs; pass paired=True.": bf.ttest(x, y, scale=scale).b10,
        _ONE_SIDED: bf.ttest(x, y, paired=True, scale=scale, alternative="greater").b10,
    }
    return Answer(factor.b10, slips)


@check.add("ex-break-even", a=range(20, 160, 10), harm=range(2, 11))
def _break_even(a: int = 50, harm: int = 6) -> Answer:
    mean = float(_relative_risk(a).mean())
    treated, untreated = datasets.aspirin()["heart_attacks"]
    slips = {
        "You divided by the relative risk; the share prevented is 1 − R.": harm / mean,
        "You kept the prior of the text; use the doctor's.": harm / (1 - _relative_risk(10).mean()),
        "You used the mean of θ; the relative risk is θ / (1 − θ).": (
            harm / (1 - (a + treated) / (2 * a + treated + untreated))
        ),
        "You used the raw counts; add the prior to them.": harm / (1 - treated / untreated),
        "That is a probability; give the risk per thousand.": harm / (1 - mean) / 1000,
    }
    return Answer(harm / (1 - mean), slips, values={"counts": (treated, untreated)})


@check.add(
    "ex-inclusion-factor", name=["Prob", "M", "Ed", "NW", "U2", "Po1", "Time"], b=range(2, 10)
)
def _inclusion_factor(name: str = "Prob", b: int = 4) -> Answer:
    factor = _crime_models(b).inclusion_bayes_factor(name)
    included = _crime_models(b).inclusion[name]
    equal = _crime_models(None).inclusion_bayes_factor(name).b10
    slips = {
        "That is the factor for leaving it out.": factor.b01,
        "That is the inclusion probability; compare odds.": included,
        "Those are the posterior odds; divide by the prior odds.": included / (1 - included),
        "You kept equal weights on the models.": equal,
    }
    return Answer(factor.b10, slips, values={"included": included, "equal": equal})


@check.add(
    "ex-two-groups-plan",
    effect=[0.4, 0.5, 0.6, 0.7, 0.8],
    chance=[0.7, 0.8, 0.9],
    K=[3, 6, 10, 20],
    r=[0.6, 0.7, 0.8],
)
def _two_groups_plan(
    effect: float = 0.5, chance: float = 0.8, K: int = 10, r: float = 0.8
) -> Answer:
    least = partial(_least_n, chance=chance, threshold=K)
    each, pairs = least(effect, two_samples=True), least(effect / math.sqrt(2 * (1 - r)))
    slips = {
        "That is the total; give the size of each group.": 2 * each,
        "That answers part 2; give the size of each group in part 1.": pairs,
        "That is the plan for one sample; pass two_samples=True.": least(effect),
        _ONE_SIDED: least(effect, two_samples=True, alternative="greater"),
    }
    return Answer(each, slips, values={"pairs": pairs})


@check.add("ex-wild-value", n=range(6, 81))
def _wild_value(n: int = 10) -> Answer:
    factor = bf.ttest_from_t(1, n)
    slips = {
        _GAVE_B10: factor.b10,
        "t does not tend to zero: the mean grows as fast as its standard error.": (
            bf.ttest_from_t(0, n).b01
        ),
    }
    return Answer(factor.b01, slips)


@check.add("ex-best-case", K=range(4, 46))
def _best_case(K: int = 10) -> Answer:
    def least(scale: float) -> int:
        return least_integer(lambda n: bf.ttest_from_t(0, n, scale=scale).b01 >= K, 2)

    slips = {
        "That is the approximation; the exact factor is a little larger.": (
            math.ceil(2 * K**2 / (math.pi * DEFAULT_SCALE**2))
        ),
        "You used a scale of 1; keep the default.": least(1),
    }
    return Answer(least(DEFAULT_SCALE), slips)


@check.add("ex-replication")
def _replication() -> Answer:
    gains, t, n = _sleep_gains(), 2.1, 20
    first = Problem(NormalEffect(gains.size), h0=theta <= 0, prior=stats.cauchy(0, DEFAULT_SCALE))
    posterior, second = first.posterior(gains), NormalEffect(n)

    def weighted_ratio(effect: float) -> float:
        log_ratio = second.log_likelihood(effect, stat=t) - second.log_likelihood(0, stat=t)
        return math.exp(log_ratio + posterior.logpdf(effect))

    right, _ = integrate.quad(weighted_ratio, -2, 4)
    alone = bf.ttest_from_t(t, n).b10
    slips = {
        _GAVE_B01: 1 / right,
        "That is the default test of the second study; use the posterior as its prior.": alone,
        "That is the evidence of both studies together.": right * bf.ttest(gains).b10,
    }
    return Answer(right, slips)


@check.add("ex-perfect-information")
def _perfect_information() -> Answer:
    risk, harm, posterior = 10, 4, _relative_risk(10)
    informed = posterior.expect(lambda r: risk * (1 - r) - harm, ub=1 - harm / risk)
    now = risk * (1 - posterior.mean()) - harm
    slips = {
        "That is the gain with the information; subtract the gain without it.": informed,
        "That is the probability that the decision is wrong; weigh it by the loss.": (
            posterior.sf(1 - harm / risk)
        ),
    }
    return Answer(float(informed - now), slips)
