"""The minimax test: the one whose greatest risk is least.

Lowering the level of the most powerful test lowers one risk and raises the other. The minimax test
is where they meet: a0 × size = a1 × the worst type II error. It is the Bayes test for a prior on
the parameters where its risk is greatest, and that prior is least favourable (Wald, 1950).
"""

import math

import numpy as np
from scipy import optimize, special

from lib.checks import Floats
from lib.laws import Law, mixture, point
from lib.models import Model
from lib.numerics.roots import first_root
from lib.regions import EMPTY, REALS
from lib.testing.hypotheses import Hypotheses, Run, runs
from lib.testing.loss import Loss
from lib.testing.neyman_pearson import balanced_zones
from lib.testing.rule import Zones
from lib.testing.ump import best_zones

_DEEPER = 3.0 ** np.arange(37)  # to 1e17, past the log of any error rate for n up to 1e15


def minimax_zones(problem: Hypotheses, loss: Loss) -> tuple[Zones, Law | None]:
    """The minimax test and its least favourable prior, which hypotheses that touch do not have."""
    model, order = problem.model, runs(problem.h0, problem.h1)
    if not (loss.a0 and loss.a1):
        return Zones(REALS if loss.a1 else EMPTY), None
    if problem.is_simple and not model.has_monotone_ratio:
        zones, log_k = balanced_zones(problem, lambda size, miss: loss.a0 * size - loss.a1 * miss)
        return zones, two_point_prior(problem, loss.log_threshold - log_k)
    if len(order) > 3 or not model.has_monotone_ratio:
        raise ValueError(
            f"No minimax test is known for h0 ({problem.h0}) against h1 ({problem.h1}) in {model}. "
            "It needs two simple hypotheses, or else a monotone likelihood ratio and one "
            "hypothesis that the other does not interrupt. Use bayes_test instead."
        )
    inner = order.pop(1 if len(order) == 3 else [run.is_h1 for run in order].index(True))
    costs = (loss.a0, loss.a1) if inner.is_h1 else (loss.a1, loss.a0)
    nearest = [
        (run.hi, inner.lo) if (run.lo, run.hi) < (inner.lo, inner.hi) else (run.lo, inner.hi)
        for run in order
    ]
    zones = _equalise(model, order, inner, [end for _, end in nearest], costs)
    prior = None
    if all(outside != inside for outside, inside in nearest):
        prior = _least_favourable(model, zones, nearest, costs)
    return zones if inner.is_h1 else zones.reversed(), prior


def two_point_prior(problem: Hypotheses, log_odds: float) -> Law:
    """The prior on two simple hypotheses with these log odds on H0."""
    return _prior_on([problem.h0.lo, problem.h1.lo], -np.logaddexp(0, [-log_odds, log_odds]))


def _prior_on(thetas: list[float], log_weights: Floats) -> Law:
    weights = special.softmax(log_weights).tolist()
    return mixture([(w, point(theta)) for theta, w in sorted(zip(thetas, weights, strict=True))])


def _equalise(
    model: Model, outer: list[Run], inner: Run, ends: list[float], costs: tuple[float, float]
) -> Zones:
    """The most powerful test at the level where the two greatest risks are equal."""
    log_ratio = math.log(costs[0]) - math.log(costs[1])

    def excess(log_alpha: float) -> float:
        zones = best_zones(model, outer, inner, log_alpha)
        log_miss = max(zones.reversed().log_power(model, end) for end in ends)
        return min(log_ratio + log_alpha - log_miss, 1e30)

    toss = -float(np.logaddexp(0, log_ratio))  # the level at which a coin has equal risks
    stops = np.append(toss, (toss - 1) * _DEEPER)
    # There is no root if the data are of no use, or if they tell the hypotheses apart surely.
    log_alpha = toss if excess(toss) < 1e-12 else first_root(excess, stops, 1e-13) or stops[-1]
    return best_zones(model, outer, inner, log_alpha)


def _least_favourable(
    model: Model, zones: Zones, nearest: list[tuple[float, float]], costs: tuple[float, float]
) -> Law | None:
    """The weights that tie the two posterior risks at every cutoff."""
    outer = [outside for outside, _ in nearest]
    worst = max(
        (inside for _, inside in nearest), key=lambda end: zones.reversed().log_power(model, end)
    )
    fits = np.array([model.log_likelihood([*outer, worst], stat=c) for c in zones.ends])
    # Where the inner parameter cannot reach a cutoff, those that can must have weight 0.
    reached = fits[:, -1] > -np.inf
    used = ~(fits[~reached, :-1] > -np.inf).any(axis=0)
    log_ratios = fits[reached, :-1][:, used] - fits[reached, -1:]
    if not log_ratios.size or not np.isfinite(scale := log_ratios.max(axis=0)).all():
        return None
    shares = optimize.nnls(np.exp(log_ratios - scale), np.ones(len(log_ratios)))[0]
    with np.errstate(divide="ignore"):
        log_weights = np.append(np.log(shares) - scale - math.log(costs[0]), -math.log(costs[1]))
    return _prior_on([*np.array(outer)[used].tolist(), worst], log_weights)
