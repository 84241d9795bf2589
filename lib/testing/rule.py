"""What a test decides: it splits the range of the statistic into zones, one for each action."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lib.checks import Floats, Numbers
from lib.laws import Law
from lib.models.base import Data, Model
from lib.regions import EMPTY, Region
from lib.results import Plottable, plain
from lib.testing.hypotheses import Hypotheses
from lib.testing.loss import ZERO_ONE, Loss, as_loss

_SAME_GAMMA = 1e-12  # the two ends of a symmetric test differ only by rounding
#: Disjoint zones of the statistic, each with a probability or a cost.
Weighted: TypeAlias = list[tuple[Region, float]]


class Zones(NamedTuple):
    """Where a test rejects, where it rejects with some probability, and where it abstains.

    A cutoff may fall between neighbouring floats. ``float_gaps`` then holds that gap, with the
    share of it that rejects: it counts in error rates, but no statistic lies in it.
    """

    reject: Region
    ties: tuple[tuple[Region, float], ...] = ()
    undecided: Region = EMPTY
    float_gaps: tuple[tuple[Region, float], ...] = ()

    @property
    def accept(self) -> Region:
        """Where it surely accepts."""
        taken = [self.undecided, *(region for region, _ in self.rejections)]
        return ~Region(part for region in taken for part in region.intervals)

    @property
    def rejections(self) -> Weighted:
        """The zones in which it may reject, each with the probability that it does."""
        return [(self.reject, 1.0), *self.ties, *self.float_gaps]

    @property
    def acceptances(self) -> Weighted:
        """The zones in which it may accept, each with the probability that it does."""
        return [(self.accept, 1.0), *_opposite(self.ties + self.float_gaps)]

    @property
    def ends(self) -> tuple[float, ...]:
        """Every point at which the action changes."""
        regions = (self.reject, self.undecided, *(region for region, _ in self.ties))
        return tuple(sorted({end for region in regions for end in region.ends}))

    def costs(self, is_h1: bool, loss: Loss) -> Weighted:
        """The zones that cost something when one hypothesis is true, with their mean costs."""
        cost, wrong = (loss.a1, self.acceptances) if is_h1 else (loss.a0, self.rejections)
        costs = [(region, cost * chance) for region, chance in wrong]
        if self.undecided.is_empty:
            return costs
        if loss.undecided is None:
            raise ValueError(
                "loss has no cost for staying undecided, which this test may do; "
                "give Loss(..., undecided=cost)."
            )
        return [*costs, (self.undecided, loss.undecided)]

    def log_power(self, model: Model, theta: float) -> float:
        """The log probability of rejecting under θ."""
        return float(log_mean_weight(model, self.rejections, np.array(theta)))

    def reversed(self) -> Zones:
        """The test 1 − φ."""
        return Zones(self.accept, _opposite(self.ties), float_gaps=_opposite(self.float_gaps))


def _opposite(zones: tuple[tuple[Region, float], ...]) -> tuple[tuple[Region, float], ...]:
    return tuple((region, 1 - gamma) for region, gamma in zones)


@dataclass(frozen=True, repr=False, eq=False)
class Rule(Plottable):
    """The decisions of a test, apart from how often they are wrong.

    Attributes
    ----------
    problem : Problem
        The model and the hypotheses.
    name : str
        The kind of test, in words.
    loss : Loss
        The costs behind its risks: those it was built for, or else the 0-1 loss.
    least_favourable : law or None
        For a minimax test, the prior for which it is the Bayes test, if there is one.
    """

    problem: Hypotheses
    name: str
    _find_zones: Zones | Callable[[], Zones]
    loss: Loss = ZERO_ONE
    least_favourable: Law | None = None
    #: The same test as a rule on log B10, which decides for a sample of any length.
    _on_samples: Rule | None = None

    @cached_property
    def _zones(self) -> Zones:
        """The zones of the statistic, by action."""
        return self._find_zones() if callable(self._find_zones) else self._find_zones

    @property
    def _symbol(self) -> str:
        """The name of the statistic."""
        return self.problem.model.symbol

    @property
    def region(self) -> Region:
        """The statistics at which the test surely rejects."""
        return self._zones.reject.named("stat")

    @property
    def undecided(self) -> Region:
        """The statistics at which it makes no decision."""
        return self._zones.undecided.named("stat")

    @property
    def gamma(self) -> float | tuple[float, ...]:
        """The probability of rejecting on the boundary; a tuple if it differs between the ends."""
        gammas = tuple(gamma for _, gamma in self._zones.ties) or (0.0,)
        return gammas[0] if max(gammas) - min(gammas) < _SAME_GAMMA else gammas

    @property
    def cutoffs(self) -> tuple[float, ...]:
        """The statistics at which the action changes, in order."""
        return self._zones.ends

    @property
    def cutoff(self) -> float:
        """The statistic at which the action changes, for a test with just one."""
        if len(self.cutoffs) != 1:
            raise ValueError(
                f"This test has {len(self.cutoffs)} cutoffs, not one; read .cutoffs or .region."
            )
        return self.cutoffs[0]

    @property
    def least_favourable_w0(self) -> float:
        """The weight that the least favourable prior puts on H0."""
        if self.least_favourable is None:
            raise ValueError(
                "This test has no least favourable prior; one belongs to the minimax test of "
                "hypotheses that are separated by a gap."
            )
        return self.least_favourable.mass(self.problem.h0.closure())

    def with_loss(self, loss: Loss) -> Self:
        """The same decisions, with risks reckoned at other costs.

        Parameters
        ----------
        loss : Loss
            The new costs.

        Returns
        -------
        Test or SimulatedTest

        Examples
        --------
        >>> from lib import NormalMean, Problem, theta
        >>> phi = Problem(NormalMean(n=9), h0=theta <= 0).ump(0.05)
        >>> round(phi.with_loss(Loss(a0=4, a1=1)).risk(0), 6)
        0.2
        """
        return replace(self, loss=as_loss(loss))

    def _statistic(self, x: Data, stat: Data) -> Floats:
        t = self.problem._statistic(x, stat)
        return snapped(t, self._zones.ends, self.problem.model._numerics.statistic_error)

    def _decider(self, x: Data) -> Rule:
        return self if x is None or self._on_samples is None else self._on_samples

    def __call__(self, x: Data = None, *, stat: Data = None) -> Numbers:
        """φ(x): the probability of rejecting H0, for a sample or for any number of statistics."""
        rule = self._decider(x)
        return plain(weight_at(rule._zones.rejections, rule._statistic(x, stat)))

    def decide(self, x: Data = None, *, stat: Data = None) -> str | NDArray[np.str_]:
        """What the test does with these data.

        Parameters
        ----------
        x, stat : array_like
            The sample, or else any number of values of its statistic.

        Returns
        -------
        str or ndarray of str
            "reject", "accept", "undecided" or "randomise".

        Examples
        --------
        >>> from lib import Problem, Proportion, theta
        >>> Problem(Proportion(n=20), h0=theta <= 0.5).ump(0.05).decide(stat=[13, 14, 15]).tolist()
        ['accept', 'randomise', 'reject']
        """
        rule = self._decider(x)
        t, zones = rule._statistic(x, stat), rule._zones
        cases = [zones.reject.contains(t), zones.accept.contains(t), zones.undecided.contains(t)]
        words = np.select(cases, ["reject", "accept", "undecided"], "randomise")
        return words if words.ndim else str(words)

    def _loss_or_own(self, loss: Loss | None) -> Loss:
        return self.loss if loss is None else as_loss(loss)

    def _in_words(self) -> list[str]:
        problem, zones = self.problem, self._zones
        action = f"Reject H0 if {zones.reject.describe(self._symbol)}"
        if zones.reject.is_empty:
            action = "Reject H0" if zones.ties else "Never reject H0"
        elif (~zones.reject).is_empty:
            action = "Always reject H0"
        chances = " and".join(
            f" with probability {gamma:.4g}"
            + ("" if (~region).is_empty else f" if {region.describe(self._symbol)}")
            for region, gamma in zones.ties
        )
        joint = ", and" if chances and not zones.reject.is_empty else ""
        model = f"{problem.model}{' with one observation' * (self._symbol == 'x')}"
        lines = [
            f"{self.name} of H0: {problem.h0} against H1: {problem.h1}, in {model}.",
            f"  {action}{joint}{chances}.",
        ]
        if not zones.undecided.is_empty:
            lines.append(f"  Stay undecided if {zones.undecided.describe(self._symbol)}.")
        return lines

    def _costs_in_words(self) -> str:
        abstain = "" if self.loss.undecided is None else f", undecided = {self.loss.undecided:g}"
        return f"at the costs a0 = {self.loss.a0:g}, a1 = {self.loss.a1:g}{abstain}"


def weight_at(zones: Weighted, t: Floats) -> Floats:
    """The weight of the zone in which each statistic lies, and 0 outside them all."""
    return np.sum([weight * region.contains(t) for region, weight in zones], axis=0)


def log_mean_weight(model: Model, zones: Weighted, theta: Floats, *, rough: bool = False) -> Floats:
    """log Σ weight × P_θ(zone)."""
    total = np.full(np.shape(theta), -np.inf)
    for region, weight in zones:
        if weight > 0:
            log_probability = model._numerics.log_probability(theta, region, rough=rough)
            total = np.logaddexp(total, math.log(weight) + log_probability)
    return total


def snapped(t: Floats, cutoffs: tuple[float, ...], error: Callable[[float], float]) -> Floats:
    """The statistics, each moved onto any cutoff that it misses only by its numerical error."""
    for cutoff in cutoffs:
        t = np.where(np.abs(t - cutoff) <= error(cutoff), cutoff, t)
    return t
