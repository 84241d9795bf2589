"""Answers to the exercises on Bayes factors."""

import math
from typing import Any

from scipy import stats

from lib import BayesFactor, Loss, NormalMean, Problem, bf, mixture, point, theta
from lib.display import Answer, Answers, require
from lib.models.normal import log_normal_factor
from lib.numerics.roots import least_integer

check = Answers()

_TENTHS = [i / 10 for i in range(2, 21)]
_UPSIDE_DOWN = "That is B10; the question asks for B01, with the null on top."


def _point_null(n: int, slab: Any = None, sigma: float = 1) -> Problem:
    """θ = 0 against θ drawn from the slab, which is N(0, 1) unless given."""
    prior = mixture([(0.5, point(0)), (0.5, stats.norm() if slab is None else slab)])
    return Problem(NormalMean(n, sigma), h0=theta == 0, prior=prior)


@check.add("ex-sceptic", b10=range(3, 26), w0=[0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95])
def _sceptic(b10: int = 7, w0: float = 0.8) -> Answer:
    factor = BayesFactor(-math.log(b10))
    odds = factor.posterior_odds(w0)
    slips = {
        "The paper reports B10, and you used it as B01.": BayesFactor(math.log(b10)).p0(w0),
        "Those are the posterior odds; turn them into a probability.": odds,
        "That is the posterior probability of H1.": factor.p1(w0),
        "You started from even odds; use your own prior probability.": factor.p0(0.5),
        "That answers the second question; this check is for the first.": b10 / (b10 + 1),
    }
    return Answer(factor.p0(w0), slips, values={"odds": odds})


@check.add("ex-recall", w0=[0.7, 0.75, 0.8, 0.85, 0.9, 0.95], a1=range(2, 13), b10=range(2, 7))
def _recall(w0: float = 0.9, a1: int = 4, b10: int = 3) -> Answer:
    def threshold(loss: Loss, w0: float) -> float:
        return math.exp(loss.log_threshold) * (1 - w0) / w0

    loss, odds = Loss(a0=1, a1=a1), w0 / (1 - w0) / b10
    require(min(abs(odds - 1), abs(odds - a1)) > 0.05, "neither question ends in a tie")
    slips = {
        "The costs are swapped: a0 is the loss when H0 is true.": threshold(Loss(a1, 1), w0),
        "The weights are swapped: H0 is the common case.": threshold(loss, 1 - w0),
        "That is the threshold on B10; the question asks about B01.": 1 / threshold(loss, w0),
        "That is the threshold on the posterior odds; bring in the weights.": threshold(loss, 0.5),
        "That is the threshold on the posterior probability of H0.": loss.threshold,
    }
    return Answer(threshold(loss, w0), slips, values={"odds": odds})


@check.add("ex-coin", n=range(50, 210, 10), s=range(30, 125))
def _coin(n: int = 100, s: int = 61) -> Answer:
    require(0.55 < s / n < 0.7)
    factor, p = bf.binomial(s, n), 2 * stats.binom.sf(s - 1, n, 0.5)
    require(p < 0.049 and factor.b01 > 1 / 3, "the p-value is significant and the factor weak")
    fair, best = stats.binom.pmf(s, n, [0.5, s / n])
    slips = {
        _UPSIDE_DOWN: factor.b10,
        "You maximised the likelihood under H1; average it over the prior.": fair / best,
        "There are n + 1 possible counts, not n.": n * fair,
        "That is the posterior probability of H0 from even odds.": factor.p0(),
    }
    return Answer(factor.b01, slips, values={"p": p})


@check.add("ex-balance", n=range(20, 70, 10), mean=_TENTHS, sigma=[3, 4, 5], tau=[2, 3, 4])
def _balance(n: int = 40, mean: float = 1.1, sigma: int = 3, tau: int = 2) -> Answer:
    def b01(sigma: float, tau: float) -> float:
        return float(_point_null(n, stats.norm(0, tau), sigma).bayes_factor(stat=mean).b01)

    z = math.sqrt(n) * mean / sigma
    require(1 < z < 3.2)
    right = b01(sigma, tau)
    slips = {
        _UPSIDE_DOWN: 1 / right,
        "You used the prior's variance as its standard deviation.": b01(sigma, tau**2),
        "You used the errors' variance as their standard deviation.": b01(sigma**2, tau),
        "You used both variances as standard deviations.": b01(sigma**2, tau**2),
    }
    return Answer(right, slips, values={"z": z, "k": n * tau**2 / sigma**2})


@check.add("ex-batches", n=[5, 8, 10, 12, 15, 20], first=_TENTHS[:8], second=_TENTHS[:8])
def _batches(n: int = 10, first: float = 0.5, second: float = 0.7) -> Answer:
    require(first != second)
    pooled = _point_null(2 * n).bayes_factor(stat=(first + second) / 2)
    require(pooled.b01 > 0.01)
    one, other = _point_null(n).bayes_factor(stat=[first, second]).b01
    slips = {
        _UPSIDE_DOWN: pooled.b10,
        "You multiplied the separate factors without updating the prior.": one * other,
        "That is the second batch given the first; include the first.": pooled.b01 / one,
    }
    return Answer(pooled.b01, slips, values={"separate": (one, other)})


@check.add("ex-direction", n=range(10, 55, 5), mean=[i / 20 for i in range(4, 16)])
def _direction(n: int = 20, mean: float = 0.45) -> Answer:
    require(1 < math.sqrt(n) * mean < 2.5)
    upwards = _point_null(n, stats.halfnorm()).bayes_factor(stat=mean)
    either = _point_null(n).bayes_factor(stat=mean)
    slips = {
        "That has the null on top; the question asks for H+ against H0.": upwards.b01,
        "That is the factor for the two-sided alternative.": either.b10,
        "Doubling is the limit; include the posterior probability of θ > 0.": 2 * either.b10,
        "The conditioned prior must integrate to one: double its density.": upwards.b10 / 2,
    }
    values = {"b10": either.b10, "positive": upwards.b10 / (2 * either.b10)}
    return Answer(upwards.b10, slips, values=values)


@check.add("ex-turning-point", z=[i / 50 for i in range(100, 151)])
def _turning_point(z: float = 2.5) -> Answer:
    turn = least_integer(lambda n: bool(log_normal_factor(z, k=n) >= 0))
    slips = {
        "That is the approximation; keep the factor k / (1 + k).": round(math.exp(z**2)),
        "That is the last sample size at which the data favour H1.": turn - 1,
    }
    return Answer(turn, slips)


@check.add("ex-showing-absence", K=[*range(3, 11), 12, 15], chance=[0.6, 0.7, 0.75, 0.8, 0.85, 0.9])
def _showing_absence(K: int = 10, chance: float = 0.75) -> Answer:
    def least_n(chance: float) -> int:
        """B01 falls with |z|, so it must reach K at the quantile of |z| for this chance."""
        z = stats.halfnorm.ppf(chance)
        return least_integer(lambda n: bool(log_normal_factor(z, k=n) >= math.log(K)))

    right = least_n(chance)
    slips = {
        "That size makes the factor possible, but only at a mean of exactly zero.": K**2 - 1,
        "You used a one-sided quantile; the mean can stray either way.": least_n(2 * chance - 1),
        "The chance is still just short there; round up.": right - 1,
    }
    return Answer(right, slips, values={"quantile": stats.chi2.ppf(chance, 1)})


@check.add("ex-nuisance", x=[i / 10 for i in range(24, 41, 2)], variance=range(3, 10))
def _nuisance(x: float = 3, variance: int = 4) -> Answer:
    def marginal(variance: float) -> float:
        """The density at x when θ + λ has this prior variance."""
        return math.exp(NormalMean(1).log_marginal(stats.norm(0, math.sqrt(variance)), stat=x))

    m0, m1 = marginal(variance), marginal(2)
    heights = marginal(1) / m1
    require(heights < 1 < m0 / m1, "the two numbers fall on opposite sides of 1")
    slips = {
        _UPSIDE_DOWN: m1 / m0,
        "That is the Savage–Dickey ratio, whose condition fails here.": heights,
        "You used the variance of λ under H0 as its standard deviation.": (
            marginal(variance**2) / m1
        ),
    }
    return Answer(m0 / m1, slips, values={"heights": heights})
