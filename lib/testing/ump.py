"""Uniformly most powerful tests, for models with a monotone likelihood ratio in T.

One-sided (Karlin-Rubin). Reject when T is beyond a cutoff on the side of H1, and with probability γ
at the cutoff, so that the power is α at the end of Θ0 nearest to Θ1.

Equivalence. When Θ1 lies in a gap (θ1, θ2) of Θ0, reject when T is between two cutoffs, chosen so
that the power is α at both θ1 and θ2.

When Θ1 lies on both sides of Θ0 the best tests against the two sides differ, so none is best
against both. The bound of a uniform law is the exception.

Sources: Karlin and Rubin (1956); Lehmann and Romano (2005), chapter 3.
"""

import math
from typing import NamedTuple

import numpy as np

from lib.checks import AccuracyError, Numbers
from lib.models import Model, NormalMean, UniformBound
from lib.models.normal import z_test_cutoff
from lib.numerics.logspace import log1mexp, log_sub
from lib.numerics.roots import first_root, switch_points
from lib.regions import EMPTY, REALS, Region, stat
from lib.testing.hypotheses import Hypotheses, Run, runs
from lib.testing.rule import Zones

# Where to look for a cutoff, in standard deviations: nearby first.
_NEAR = np.array([0.5, 1, 1.5, 2, 3, 4, 6, 9, 15, 40])
_FAR = 10.0 ** np.arange(2, 290, 4)
_LOG_UNNOTICED = math.log(1e-9)  # a size this close to α, relatively, keeps the promised 1e-8
_ROUNDING = 4e-15  # the relative error of a log tail, within which it counts as equal to log α
_LOG_NEARLY_ONE = -1e-16  # a tail of probability 1 would have no cutoff


class Tail(NamedTuple):
    """The statistics beyond ``cutoff`` on one ``side`` (1 is above), and a share of the cutoff."""

    cutoff: float
    gamma: float
    side: int

    @property
    def zones(self) -> Zones:
        """The test that rejects on this tail."""
        region = stat > self.cutoff if self.side > 0 else stat < self.cutoff
        return Zones(region, ((stat == self.cutoff, self.gamma),) if self.gamma else ())


def tail_of_mass(model: Model, theta: float, log_mass: float, side: int) -> Tail:
    """The c and γ with P_θ(T beyond c) + γ P_θ(T = c) = α, where log α is ``log_mass``."""
    if isinstance(model, NormalMean):
        return Tail(z_test_cutoff(theta, model.standard_error, log_mass, side), 0.0, side)
    tails, shift = model._numerics.tails(np.float64(theta)), model.discrete and side < 0

    def log_beyond(t: Numbers) -> Numbers:
        with np.errstate(all="ignore"):
            return tails.log_sf(t) if side > 0 else tails.log_cdf(t - shift)

    def too_heavy(t: Numbers) -> Numbers:
        return log_beyond(t) - log_mass * (1 - _ROUNDING)

    for steps in (_NEAR, np.append(_NEAR, _FAR[:4]), np.append(_NEAR, _FAR)):
        with np.errstate(over="ignore"):
            grid = np.unique(model._numerics.stats_near(theta, np.hstack([-steps, 0, steps])))
        grid = grid[np.isfinite(grid)]
        if model.discrete:
            grid = np.concatenate([[grid[0] - 1], grid, [grid[-1] + 1]])
        if (found := switch_points(too_heavy, grid, whole=model.discrete)[0]).size:
            break
    else:
        raise AccuracyError("The cutoff is beyond the range of floats; choose a larger alpha.")
    cutoff = float(found[0])
    if side > 0:
        cutoff = cutoff + 1 if model.discrete else math.nextafter(cutoff, math.inf)
    if not model.discrete:  # a median of 0 is reported as 0, not as 1e-16
        centre = float(np.ravel(model._numerics.stats_near(theta, np.zeros(1)))[0])
        cutoff = centre if abs(too_heavy(centre)) < 1e-14 * abs(log_mass) else cutoff
    log_atom = float(model._numerics.log_probability(np.array(theta), stat == cutoff))
    if log_atom == -math.inf:
        return Tail(cutoff, 0.0, side)
    # γ = (α − P(T beyond c)) / P(T = c)
    log_short = float(log_sub(log_mass * (1 + _ROUNDING), log_beyond(np.float64(cutoff))))
    return Tail(cutoff, math.exp(min(log_short - log_atom, 0.0)), side)


def _exact_tail(model: Model, theta: float, log_mass: float, side: int) -> Zones:
    """The test on that tail, made up to its size even where one float's width holds much mass."""
    tail = tail_of_mass(model, theta, log_mass, side)
    if model.discrete or tail.gamma:
        return tail.zones
    log_size = tail.zones.log_power(model, theta)
    if log_size - log_mass > math.exp(_LOG_UNNOTICED):  # the cutoff was rounded inwards
        tail = tail._replace(cutoff=math.nextafter(tail.cutoff, side * math.inf))
        log_size = tail.zones.log_power(model, theta)
    log_short = float(log_sub(log_mass, log_size))
    if log_short < log_mass + _LOG_UNNOTICED:
        return tail.zones
    lo, hi = sorted([tail.cutoff, math.nextafter(tail.cutoff, -side * math.inf)])
    gap = Region.interval(lo, hi, False, False)
    log_gamma = log_short - float(model._numerics.log_probability(np.array(theta), gap))
    return tail.zones._replace(float_gaps=((gap, math.exp(min(log_gamma, 0.0))),))


def best_zones(model: Model, outer: list[Run], inner: Run, log_alpha: float) -> Zones:
    """The test most powerful on ``inner`` whose power on the ``outer`` runs is at most α."""
    if len(outer) == 1:
        above = (inner.lo, inner.hi) > (outer[0].lo, outer[0].hi)
        edge, side = (outer[0].hi, 1) if above else (outer[0].lo, -1)
        return _exact_tail(model, edge, log_alpha, side * model.direction)
    low, high = (outer[0].hi, outer[1].lo)[:: model.direction]
    if low == high:  # the two laws agree, so the data are of no use
        return Zones(EMPTY, ((REALS, math.exp(log_alpha)),))
    return _between(model, low, high, log_alpha)


def _between(model: Model, low: float, high: float, log_alpha: float) -> Zones:
    """The interval of probability α under both parameters; ``low`` gives the smaller statistics."""

    def tails(excess: float) -> tuple[Tail, Tail]:
        """Its two sides, if under ``low`` the statistic overshoots with probability α × excess."""
        start = tail_of_mass(model, low, min(log_alpha + math.log1p(excess), _LOG_NEARLY_ONE), 1)
        log_before = start.zones.reversed().log_power(model, high)
        log_mass = min(float(np.logaddexp(log_alpha, log_before)), _LOG_NEARLY_ONE)
        return start, tail_of_mass(model, high, log_mass, -1)

    def surplus(excess: float) -> float:
        log_after = tails(excess)[1].zones.reversed().log_power(model, low)
        return math.exp(min(log_after - log_alpha, 700)) - excess

    stops = np.minimum([0, *8.0 ** np.arange(340)], math.expm1(min(-log_alpha, 700)))
    start, stop = tails((first_root(surplus, stops) or stops[-1]) if surplus(0) > 1e-17 else 0.0)
    if start.cutoff >= stop.cutoff and model.discrete:
        return Zones(EMPTY, ((stat == start.cutoff, start.gamma + stop.gamma - 1),))
    adjacent = model.discrete and stop.cutoff - start.cutoff == 1
    inside = EMPTY if adjacent else start.zones.reject & stop.zones.reject
    return Zones(inside, start.zones.ties + stop.zones.ties)


def ump_zones(problem: Hypotheses, alpha: float) -> Zones:
    """The UMP test at level α, or an error that says why there is none."""
    model, order = problem.model, runs(problem.h0, problem.h1)
    nulls = [run for run in order if not run.is_h1]
    others = [run for run in order if run.is_h1]
    if not model.has_monotone_ratio:
        raise ValueError(
            f"No UMP test is known for this problem: no monotone likelihood ratio was found in "
            f"{model}. Test against one point of H1, or use bayes_test."
        )
    if len(others) == 1:
        return best_zones(model, nulls, others[0], math.log(alpha))
    if len(nulls) == 1 and isinstance(model, UniformBound):
        lo, hi = nulls[0].lo, nulls[0].hi
        below, above = _exact_tail(model, lo, math.log(alpha), -1), Zones(stat > hi)
        if lo < hi:
            log_rest = math.log(alpha) + float(log1mexp(-model.n * math.log1p((hi - lo) / lo)))
            above = _exact_tail(model, hi, log_rest, 1)
        reject = below.reject.closure() | above.reject
        return Zones(reject, float_gaps=below.float_gaps + above.float_gaps)
    raise ValueError(
        f"No UMP test exists for h0 ({problem.h0}) against h1 ({problem.h1}): the best tests "
        "against the parts of h1 on either side differ. Give a one-sided h1, or use "
        "test(region) or bayes_test."
    )
