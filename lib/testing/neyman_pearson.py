"""Tests of two simple hypotheses that reject for a large likelihood ratio p1/p0.

As the threshold falls, the size grows and the type II error shrinks. Randomising where the ratio
equals the threshold fills in the jumps, so any balance between the two errors can be met exactly
(Neyman and Pearson, 1933).
"""

import math
from collections.abc import Callable

import numpy as np

from lib.checks import Numbers
from lib.numerics.roots import first_root
from lib.regions import EMPTY, REALS, Region
from lib.testing._cutoffs.crossings import where_b01_at_most
from lib.testing.hypotheses import Hypotheses
from lib.testing.rule import Zones

Imbalance = Callable[[Numbers, Numbers], Numbers]

_LOG_KS = np.append(0, 4.0 ** np.arange(10))  # beyond these, an observation rules a hypothesis out
_LOG_NO_JUMP = math.log(1e-6)  # ties with a smaller share of the size are not an atom
_RESOLUTION = 1e-9  # log ratios this close count as equal


def balanced_zones(problem: Hypotheses, imbalance: Imbalance) -> tuple[Zones, float]:
    """The likelihood-ratio test at which ``imbalance(size, type II error)`` is 0, and its log B01.

    ``imbalance`` is linear, rising with the size and falling with the type II error.
    """
    model, theta0, theta1 = problem.model, problem.h0.lo, problem.h1.lo

    def excess(region: Region) -> float:
        size = math.exp(Zones(region).log_power(model, theta0))
        return imbalance(size, math.exp(Zones(~region).log_power(model, theta1)))

    def excess_at(log_k: float) -> float:
        return excess(where_b01_at_most(problem, log_k))

    side = -1 if excess_at(0.0) > 0 else 1
    log_k = first_root(excess_at, side * _LOG_KS, 1e-12)
    if log_k is None:  # the balance lies among the data that one hypothesis rules out
        log_k, last = side * math.inf, where_b01_at_most(problem, side * _LOG_KS[-1])
        inner, outer = (last, REALS) if side > 0 else (EMPTY, last)
    else:
        step = _RESOLUTION * (1 + abs(log_k))
        inner, outer = (where_b01_at_most(problem, log_k + shift) for shift in (-step, step))
    tied = (outer - inner).with_whole_ends() if model.discrete else outer - inner
    log_tied, log_size = (Zones(region).log_power(model, theta0) for region in (tied, outer))
    if math.isfinite(log_k) and log_tied <= log_size + _LOG_NO_JUMP:
        return Zones(where_b01_at_most(problem, log_k)), log_k
    below, above = excess(inner), excess(outer)
    return Zones(inner, ((tied, below / (below - above)),)), log_k
