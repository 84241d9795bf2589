"""Where and when the running total of Bernoulli or normal observations leaves a corridor.

The corridor is low[n] < S_n − n × centre < high[n], for n = 0, 1, ..., and S_n is the total. With
f_n the density of the total on the paths that are still inside,

    f_n(s) = Σ f_(n−1)(t) p_θ(s − t), summed (or integrated) over the t inside the corridor.

An *ending* maps θ to four numbers: the chances of leaving below, of leaving above and of staying
inside to the end, and the expected number of observations.
"""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from lib.checks import AccuracyError, Floats, Numbers, as_number, as_probability, as_sample
from lib.models import NormalMean, Proportion
from lib.models.sufficient import LARGEST_N
from lib.testing.sequential.panels import Panels, bell
from lib.testing.sequential.strides import Strides

Ending: TypeAlias = Callable[[float], Floats]

#: Chances that add up to 1 only this closely are not reported.
TOLERANCE = 1e-9
#: A recursion ends when this much probability is left inside.
_NEGLIGIBLE = 1e-13
#: About ten seconds of work.
_MOST_TERMS = 2e9
#: Counts inside an endless corridor. Its strides then take 500 MB to list.
_MOST_COUNTS = 600
#: Quadrature nodes. The matrix of their transitions then takes 32 MB.
_MOST_NODES = 2000
#: In standard deviations. Beyond this width, panels cost less than one full matrix.
_WIDE = 100
#: What a step over panels costs, counted in entries of such a matrix.
_TERMS_AT_EDGES, _TERMS_PER_SD = 40_000, 20
#: How much less it costs to multiply by a matrix than to fill it.
_REUSE_GAIN = 10


@dataclass(frozen=True)
class BernoulliWalk:
    """The number of successes so far."""

    def parameter(self, value: float, name: str, *, ends: bool = False) -> float:
        """A possible θ."""
        return as_probability(value, name, ends=ends)

    def centred_totals(self, x: ArrayLike, centre: float) -> Floats:
        """S_n − n × centre, from n = 1."""
        sample = as_sample(x)
        if (other := sample[(sample != 0) & (sample != 1)]).size:
            raise ValueError(
                f"x holds {other[0]:g}; give each outcome in order, "
                "1 (or True) for a success and 0 (or False) for a failure."
            )
        return np.cumsum(sample) - centre * np.arange(1, sample.size + 1)

    def totals(self, centred: Floats, centre: float) -> Floats:
        """S_n, from S_n − n × centre at n = 0, 1, ..."""
        return np.rint(centred + centre * np.arange(centred.size)) + 0.0  # no negative zero

    def log_ratio_line(self, theta0: float, theta1: float) -> tuple[float, float]:
        """The slope and centre for which log B10 = slope × (S_n − n × centre)."""
        success = math.log1p((theta1 - theta0) / theta0)
        failure = math.log1p((theta0 - theta1) / (1 - theta0))
        return success - failure, failure / (failure - success)

    def attainable(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Bounds on the total, moved outwards to whole counts."""
        return np.floor(low), np.maximum(np.ceil(high), np.floor(low) + 1)

    def ending(self, low: Floats, high: Floats, centre: float) -> Ending:
        """The ending of a corridor. One recursion, at θ = centre, serves every θ."""
        drift = centre * np.arange(low.size)
        low, high = self.attainable(low + drift, high + drift)
        require_feasible(np.minimum(high - low, np.arange(low.size)).sum())
        return partial(_reweighted, _exits(low, high, centre), centre, low, high)

    def endless_ending(self, low: float, high: float, centre: float) -> Ending:
        """The same, for constant bounds and no last observation."""
        # A walk without drift stays inside with a chance near exp(−n π² variance / (2 width²)).
        decay = math.pi**2 * centre * (1 - centre) / (2 * (high - low + 2) ** 2)
        require_feasible(high - low, _MOST_COUNTS)
        require_feasible(steps := -math.log(_NEGLIGIBLE) / decay, LARGEST_N)
        return Strides(low, high, centre, steps)


def _exits(low: Floats, high: Floats, theta: float) -> Floats:
    """Rows of n, the total, the side (0 below, 1 above, 2 inside) and the chance of ending so."""
    exits, step = array("d"), np.array([1 - theta, theta])
    mass, first, last_n = np.ones(1), 0, low.size - 1  # mass[i] is f_n(first + i)
    for n, (below, above) in enumerate(zip(low.data, high.data, strict=True)):
        start = min(max(int(below) + 1 - first, 0), mass.size)
        stop = min(max(int(above) - first, 0), mass.size)
        for i in range(start):
            exits.extend((n, first + i, 0, mass[i]))
        for i in range(stop, mass.size):
            exits.extend((n, first + i, 1, mass[i]))
        if n == last_n:
            for i in range(start, stop):
                exits.extend((n, first + i, 2, mass[i]))
        if start == stop or (n % 256 == 0 and mass.sum() < _NEGLIGIBLE):  # summing is the slow part
            break
        mass, first = np.convolve(mass[start:stop], step), first + start
    return np.reshape(exits, (-1, 4)).T.copy()


def _reweighted(exits: Floats, centre: float, low: Floats, high: Floats, theta: float) -> Floats:
    """All paths to one exit have the same likelihood ratio, which turns its chance into θ's."""
    n, s, side, chance = exits
    log_ratio = special.xlogy(s, theta / centre) + special.xlogy(n - s, (1 - theta) / (1 - centre))
    with np.errstate(divide="ignore"):
        chance = np.exp(np.log(chance) + log_ratio)
    if abs(chance.sum() - 1) > TOLERANCE / 10:  # θ's usual paths underflowed at the centre
        n, s, side, chance = _exits(low, high, theta)
    return np.append(np.bincount(side.astype(int), chance, minlength=3), n @ chance)


@dataclass(frozen=True)
class NormalWalk:
    """The total so far of N(θ, σ²) observations."""

    sigma: float

    def parameter(self, value: float, name: str, *, ends: bool = False) -> float:
        """A possible θ."""
        return as_number(value, name)

    def centred_totals(self, x: ArrayLike, centre: float) -> Floats:
        """S_n − n × centre, from n = 1."""
        return np.cumsum(as_sample(x) - centre)

    def totals(self, centred: Floats, centre: float) -> Floats:
        """S_n, from S_n − n × centre at n = 0, 1, ..."""
        return centred + centre * np.arange(centred.size)

    def log_ratio_line(self, theta0: float, theta1: float) -> tuple[float, float]:
        """The slope and centre for which log B10 = slope × (S_n − n × centre)."""
        return (theta1 - theta0) / self.sigma / self.sigma, (theta0 + theta1) / 2

    def attainable(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Bounds on the total, which can take any value."""
        return low, high

    def ending(self, low: Floats, high: Floats, centre: float) -> Ending:
        """The ending of a corridor."""
        low, high = low / self.sigma, high / self.sigma
        constant = np.unique(high - low).size <= 2  # but for the last step
        if constant or np.max(high - low) <= _WIDE:
            require_feasible(np.sum(node_count(high - low) ** 2) / (_REUSE_GAIN if constant else 1))
            return partial(self._step_by_step, low, high, centre)
        require_feasible(np.sum(_TERMS_AT_EDGES + _TERMS_PER_SD * (high - low)))
        return partial(self._by_panels, low, high, centre)

    def endless_ending(self, low: float, high: float, centre: float) -> Ending:
        """The same, for constant bounds and no last observation."""
        return partial(self._all_at_once, low / self.sigma, high / self.sigma, centre)

    def _step_by_step(self, low: Floats, high: Floats, centre: float, theta: float) -> Floats:
        if not low[0] < 0 < high[0]:
            return np.array([low[0] >= 0, low[0] < 0, 0, 0], dtype=float)
        drift, ending = (theta - centre) / self.sigma, np.zeros(4)

        @lru_cache(maxsize=1)  # a corridor of constant width repeats one step
        def step(
            before: tuple[float, float] | None, after: tuple[float, float]
        ) -> tuple[Floats, Floats]:
            means = drift + (quadrature(*before)[0] if before else np.zeros(1))
            nodes, weights = quadrature(*after)
            return _one_step(means, *after), bell(nodes - means[:, None]) * weights

        mass = np.ones(1)
        for before, after in pairwise([None, *zip(low[1:], high[1:], strict=True)]):
            share, moves = step(before, after)
            ending += mass @ share
            mass = mass @ moves
            if mass.sum() < _NEGLIGIBLE * ending[:2].min():
                break
        ending[2] = mass.sum()
        return ending

    def _by_panels(self, low: Floats, high: Floats, centre: float, theta: float) -> Floats:
        """The same for a wide corridor, seen from a frame that moves with the drift."""
        if not low[0] < 0 < high[0]:
            return self._step_by_step(low, high, centre, theta)
        moved, ending = (theta - centre) / self.sigma * np.arange(low.size), np.zeros(4)
        panels, mass = Panels.at_zero()
        for below, above in zip((low - moved)[1:], (high - moved)[1:], strict=True):
            ending += [*panels.leaving(mass, below, above), 0, mass.sum()]
            panels, mass = panels.step(mass, below, above)
            if mass.sum() <= _NEGLIGIBLE * ending[:2].min():
                break
        ending[2] = mass.sum()
        return ending

    def _all_at_once(self, low: float, high: float, centre: float, theta: float) -> Floats:
        """From a total t, the ending is u(t) = one step's share + ∫ u(s) p_θ(s − t) ds."""
        drift, (nodes, weights) = (theta - centre) / self.sigma, quadrature(low, high)
        means = np.append(nodes, 0) + drift
        moves, share = bell(nodes - means[:, None]) * weights, _one_step(means, low, high)
        # These are all 1 but for the quadrature's rounding, which would build up over E N steps.
        ones = moves.sum(axis=1) + share[:, :2].sum(axis=1)
        from_nodes = np.linalg.solve(np.diag(ones[:-1]) - moves[:-1], share[:-1])
        return share[-1] + moves[-1] @ from_nodes


def _one_step(means: Floats, low: float, high: float) -> Floats:
    """What one observation adds to the ending, for each mean of the next total."""
    below, above = special.ndtr(low - means), special.ndtr(means - high)
    return np.column_stack([below, above, np.zeros_like(means), np.ones_like(means)])


def node_count(width: Numbers) -> Numbers:
    """A little over two nodes to a standard deviation integrate a bell curve to rounding."""
    return 8 * np.ceil(width / 3.5) + 16


def quadrature(low: float, high: float) -> tuple[Floats, Floats]:
    """Gauss–Legendre nodes and weights, between ends given in standard deviations of a step."""
    require_feasible(count := node_count(high - low), _MOST_NODES)
    nodes, weights = _legendre(int(count))
    half = (high - low) / 2
    return low + half * (nodes + 1), half * weights


_legendre = cache(special.roots_legendre)


def require_feasible(work: float, most: float = _MOST_TERMS) -> None:
    """Refuse, before it starts, a recursion that is too long."""
    if not work <= most:
        raise AccuracyError(
            f"The exact recursion for this test is {work / most:.3g} times the largest allowed; "
            "give a smaller max_n, or hypotheses (or a prior) that make the test end sooner."
        )


Walk: TypeAlias = BernoulliWalk | NormalWalk


def walk_of(model: object) -> Walk:
    """The walk that a model of one observation makes."""
    remedy = "give the model of one observation, Proportion(1) or NormalMean(1, sigma)."
    if not isinstance(model, Proportion | NormalMean):
        raise TypeError(f"model is {model!r}; {remedy}")
    if model.n != 1:
        raise ValueError(f"model has n = {model.n}, but the test chooses its own n; {remedy}")
    return NormalWalk(model.sigma) if isinstance(model, NormalMean) else BernoulliWalk()
