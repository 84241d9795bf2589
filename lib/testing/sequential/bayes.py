"""The Bayes test of θ0 against θ1 when each observation costs c, by backward induction.

Let w be the present probability of H0, and w' the probability after one more observation. With k
observations left, the least expected loss from now on is

    V_0(w) = min(a0 w, a1 (1 − w)),   V_k(w) = min(V_0(w), c + E V_(k−1)(w')).

The test goes on while the second term is the smaller, which is on an interval of w. The code keeps
w as z = log((1 − w) / w), to which each observation adds its log likelihood ratio.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from lib.checks import Floats, Numbers, as_positive, as_probability
from lib.models import NormalMean, Proportion
from lib.numerics.roots import root
from lib.results import read_only
from lib.testing.loss import ZERO_ONE, Loss, as_loss
from lib.testing.sequential.panels import bell
from lib.testing.sequential.rule import as_max_n
from lib.testing.sequential.wald import LikelihoodRatioTest, two_points
from lib.testing.sequential.walks import NormalWalk, node_count, quadrature, require_feasible

#: Thresholds that move by less than this in a step have reached their limit.
_SETTLED = 1e-13
#: Below this share of the larger loss, a cost is too near the rounding of the risks.
_LEAST_COST = 1e-10


def bayes_sequential_test(
    model: Proportion | NormalMean,
    theta0: float,
    theta1: float,
    *,
    cost: float,
    max_n: int,
    loss: Loss = ZERO_ONE,
    w0: float = 0.5,
) -> BayesSequentialTest:
    """The test with the least expected sum of the loss and the cost of its observations.

    Parameters
    ----------
    model : Proportion(1) or NormalMean(1, sigma)
        The model of one observation.
    theta0, theta1 : float
        The values of θ under H0 and H1, in either order.
    cost : float
        The cost of one observation, in the units of the loss.
    max_n : int
        The most observations that may be taken. Far from it, the thresholds are constant.
    loss : Loss
        The costs of the two errors.
    w0 : float
        The prior probability of H0.

    Returns
    -------
    BayesSequentialTest

    References
    ----------
    Arrow, K. J., Blackwell, D. and Girshick, M. A. (1949). Bayes and minimax solutions of
    sequential decision problems. *Econometrica* 17, 213–244.

    Examples
    --------
    >>> bayes_sequential_test(Proportion(1), 1 / 3, 2 / 3, cost=1, max_n=3, loss=Loss(27, 27)).risk
    9.4444444...
    """
    walk, theta0, theta1 = two_points(model, theta0, theta1)
    costs, max_n = _Costs.of(loss, cost), as_max_n(max_n)
    start = -float(special.logit(as_probability(w0, "w0")))
    slope, centre = walk.log_ratio_line(theta0, theta1)
    if costs.c >= costs.of_stopping(costs.indifference):  # no observation can be worth its cost
        ends, risk = np.full((max_n + 1, 2), costs.indifference), math.inf
    elif isinstance(walk, NormalWalk):
        ends, risk = _normal_induction(abs(slope) * walk.sigma, costs, start, max_n)
    else:
        ends, risk = _bernoulli_induction(theta0, theta1, slope, centre, costs, start, max_n)
    risk = float(min(risk, costs.of_stopping(start)))
    return BayesSequentialTest(
        walk, centre, theta0, max_n, slope, theta1, read_only(ends - start), risk
    )


@dataclass(frozen=True, repr=False, eq=False)
class BayesSequentialTest(LikelihoodRatioTest):
    """A :class:`LikelihoodRatioTest` whose thresholds come from costs.

    For a proportion B10 moves on a lattice, and the thresholds are the points of it at which the
    test first stops.

    Attributes
    ----------
    risk : float
        The Bayes risk: the expected loss plus the expected cost of the observations.

    Examples
    --------
    >>> round(bayes_sequential_test(NormalMean(1), 0, 1, cost=0.01, max_n=50).risk, 3)
    0.097
    """

    risk: float

    def __str__(self) -> str:
        return f"{super().__str__()}\nThe Bayes risk is {self.risk:,.6g}."


@dataclass(frozen=True)
class _Costs:
    a0: float
    a1: float
    c: float

    @classmethod
    def of(cls, loss: Loss, cost: float) -> _Costs:
        loss, cost = as_loss(loss), as_positive(cost, "cost")
        if loss.undecided is not None or not loss.a0 or not loss.a1:
            raise ValueError(f"loss is {loss}; give a0 and a1 above 0, and no cost of indecision.")
        if cost < (least := _LEAST_COST * max(loss.a0, loss.a1)):
            raise ValueError(f"cost is {cost:g}; with this loss, give at least {least:g}.")
        return cls(loss.a0, loss.a1, cost)

    @property
    def indifference(self) -> float:
        """The z at which rejecting and accepting are equally good."""
        return math.log(self.a0 / self.a1)

    @property
    def widest(self) -> tuple[float, float]:
        """The z beyond which stopping costs less than half an observation, so is surely best."""
        return -math.log(2 * self.a1 / self.c), math.log(2 * self.a0 / self.c)

    def of_stopping(self, z: Numbers) -> Numbers:
        """V_0."""
        return np.minimum(self.a0 * special.expit(-z), self.a1 * special.expit(z))


def _bernoulli_induction(
    theta0: float,
    theta1: float,
    slope: float,
    centre: float,
    costs: _Costs,
    start: float,
    last: int,
) -> tuple[Floats, float]:
    """The ends of the interval of z for each n, and the risk of going on at the start."""
    fewest, most = sorted((z - start) / slope for z in costs.widest)
    width = math.ceil(most - fewest) + 4  # a window of counts, with a spare one at each end
    require_feasible(4 * width * last)
    first = np.floor(fewest + centre * np.arange(last + 1)) - 1
    corner = start + slope * (first - centre * np.arange(last + 1))
    across = np.arange(width) * slope
    ends, value = np.full((last + 1, 2), costs.indifference), costs.of_stopping(corner[-1] + across)
    for n in reversed(range(last)):
        z = corner[n] + across
        ahead = value[:-1] if first[n + 1] > first[n] else value[1:]
        success = theta1 + (theta0 - theta1) * special.expit(-z[1:-1])
        going_on = costs.c + success * ahead[1:] + (1 - success) * ahead[:-1]
        value = costs.of_stopping(z)
        if (inside := np.flatnonzero(going_on < value[1:-1])).size:
            ends[n] = sorted((z[inside[0]], z[inside[-1] + 2]))
            value[1:-1] = np.minimum(value[1:-1], going_on)
    return ends, value[int(-first[0])] if 0 <= -first[0] < width else math.inf


def _normal_induction(gap: float, costs: _Costs, start: float, last: int) -> tuple[Floats, float]:
    """The same, when an observation adds N(∓gap²/2, gap²) to z under H0 and H1."""

    def risk_of_going_on(
        low: float, high: float, nodes: Floats, value: Floats, z: Numbers
    ) -> Numbers:
        """c + E V(w'), where V is V_0 outside (low, high), and ``value`` has V × weight inside."""
        mean0, mean1 = z / gap - gap / 2, z / gap + gap / 2
        inside0, inside1 = (bell(np.subtract.outer(mean, nodes)) @ value for mean in (mean0, mean1))
        under_h0 = costs.a0 * special.ndtr(mean0 - high / gap) + inside0
        under_h1 = costs.a1 * special.ndtr(low / gap - mean1) + inside1
        return costs.c + special.expit(-z) * under_h0 + special.expit(z) * under_h1

    def gain(z: float) -> float:
        return costs.of_stopping(z) - going_on(z)

    middle, work = costs.indifference, 0.0
    ends = np.full((last + 1, 2), middle)
    going_on = partial(risk_of_going_on, middle, middle, np.zeros(0), np.zeros(0))
    if gain(middle) <= 0:  # then V_1 = V_0, and so every V_k is
        return ends, math.inf
    for n in reversed(range(last)):
        ends[n] = low, high = [root(gain, z, middle, 1e-14) for z in costs.widest]
        if n == 0 or np.abs(ends[n] - ends[n + 1]).max() < _SETTLED:
            ends[:n] = ends[n]
            break
        require_feasible(work := work + 2 * node_count((high - low) / gap) ** 2)
        nodes, weights = quadrature(low / gap, high / gap)
        going_on = partial(risk_of_going_on, low, high, nodes, going_on(nodes * gap) * weights)
    return ends, going_on(start)
