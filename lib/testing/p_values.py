"""p-values: how often, at worst under H0, the statistic is as extreme as the one observed.

    H1 on one side        the tail towards H1, at the nearest end of Θ0
    point null            twice the smaller tail, and at most 1
    interval null         the same two-tailed test, at its size over the interval
    H1 inside a gap       the larger of the two one-sided p-values
    two simple hypotheses P0(likelihood ratio at least as large)

Each satisfies P_θ(p ≤ u) ≤ u for every θ in Θ0.
"""

import math
from functools import cache, partial

import numpy as np

from lib.checks import Numbers
from lib.models import Model
from lib.models.sufficient import SufficientModel
from lib.testing._cutoffs.crossings import where_b01_at_most
from lib.testing.hypotheses import Hypotheses, runs
from lib.testing.ump import tail_of_mass


def log_p_value(problem: Hypotheses, t: Numbers) -> Numbers:
    """The log p-value for each statistic in ``t``."""
    model, order = problem.model, runs(problem.h0, problem.h1)
    if problem.is_simple and not model.has_monotone_ratio:
        return np.vectorize(cache(partial(_by_likelihood_ratio, problem)))(t)
    if len(order) > 3 or not model.direction:
        raise ValueError(
            f"No p-value is defined for h0 ({problem.h0}) against h1 ({problem.h1}) in {model}: "
            "no direction of the statistic counts as extreme. Use test(region) or bayes_factor."
        )
    up = model.direction
    if len(order) == 3 and order[0].is_h1:
        low, high = (order[1].lo, order[1].hi)[::up]
        smaller = np.minimum(_log_tail(model, low, t, -1), _log_tail(model, high, t, 1))
        if low == high:
            return np.minimum(math.log(2) + smaller, 0.0)
        return np.vectorize(cache(partial(_interval_null, model, low, high)))(smaller)
    one_sided = []
    if not order[0].is_h1:
        one_sided.append(_log_tail(model, order[0].hi, t, up))
    if not order[-1].is_h1:
        one_sided.append(_log_tail(model, order[-1].lo, t, -up))
    return np.max(one_sided, axis=0)


def _log_tail(model: Model, theta: float, t: Numbers, side: int) -> Numbers:
    """log P_θ(T ≥ t) for side 1, and log P_θ(T ≤ t) for side −1."""
    with np.errstate(all="ignore"):
        tails = model._numerics.tails(np.float64(theta))
        if side < 0:
            return tails.log_cdf(t)
        if isinstance(model, SufficientModel):
            return tails.log_sf(t - model.discrete)
        return tails.log_sf(np.nextafter(t, -np.inf))


def _interval_null(model: Model, low: float, high: float, log_tail: float) -> float:
    """The size of the test with two tails as light as the observed one, each at its own end."""
    if log_tail == -math.inf:
        return log_tail
    lower, upper = tail_of_mass(model, low, log_tail, -1), tail_of_mass(model, high, log_tail, 1)
    log_other = max(lower.zones.log_power(model, high), upper.zones.log_power(model, low))
    return min(float(np.logaddexp(log_tail, log_other)), 0.0)


def _by_likelihood_ratio(problem: Hypotheses, x: float) -> float:
    log_b01, error = problem._log_ratio(np.array([x]))
    region = where_b01_at_most(problem, float(log_b01), slack=float(error))
    return float(problem.model._numerics.log_probability(np.array(problem.h0.lo), region))
