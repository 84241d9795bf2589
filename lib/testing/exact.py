"""A test and its exact error rates.

    power        β(θ) = E_θ φ
    size         the supremum of β on Θ0
    risk         R(θ, φ) = a0 β(θ) on Θ0, and a1 (1 − β(θ)) on Θ1
    average risk r(Π, φ) = ∫ R(θ, φ) dΠ(θ)

The type II error is computed from the acceptance region, never as 1 − β, so it keeps its digits.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Numbers
from lib.models._stable.numerics import LOG_DOUBTFUL
from lib.models.sufficient import SufficientModel
from lib.numerics.logspace import log_add
from lib.regions import Region, as_region
from lib.results import format_log, plain
from lib.testing._cutoffs.maximum import argmax
from lib.testing.loss import Loss
from lib.testing.rule import Rule, Weighted, log_mean_weight, weight_at

_FAR = 1e120  # stands for an infinite θ, and its reciprocal for an excluded θ = 0
_FAR_IN_SCIPY = 1e18  # the same, for laws whose tails come from scipy


@dataclass(frozen=True, repr=False, eq=False)
class Test(Rule):
    """A test φ. Call it on data to decide; ask it for its size, power and risk.

    Tests are made by the methods of :class:`Problem`. Every rate takes a number or an array of θ,
    and has a ``log_`` form for values that underflow.

    Examples
    --------
    >>> from lib import Problem, Proportion, theta
    >>> phi = Problem(Proportion(n=20), h0=theta <= 0.5).ump(0.05)
    >>> phi
    UMP test of H0: 0 ≤ θ ≤ 0.5 against H1: 0.5 < θ ≤ 1, in Proportion(n=20).
      Reject H0 if count > 14, and with probability 0.7928 if count = 14.
      Size 0.05.
    >>> phi(stat=16), phi.power([0.5, 0.7]).round(4).tolist()
    (1.0, [0.05, 0.5683])
    """

    __test__ = False  # the name is statistics, not a suite for pytest to collect

    def _log_probability(self, zones: Weighted, theta: ArrayLike) -> Numbers:
        model = self.problem.model
        return plain(np.minimum(log_mean_weight(model, zones, model._as_thetas(theta)), 0.0))

    def log_power(self, theta: ArrayLike) -> Numbers:
        """The logarithm of :meth:`power`."""
        return self._log_probability(self._zones.rejections, theta)

    def power(self, theta: ArrayLike) -> Numbers:
        """β(θ) = E_θ φ: the probability of rejecting H0.

        Parameters
        ----------
        theta : float or array_like
            The true parameter.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from lib import NormalMean, Problem, theta
        >>> phi = Problem(NormalMean(n=25), h0=theta <= 0).ump(0.05)
        >>> phi.power([0, 0.5]).round(4).tolist()  # Φ(√n θ − z_α)
        [0.05, 0.8038]
        """
        return plain(np.exp(self.log_power(theta)))

    def log_type2(self, theta: ArrayLike) -> Numbers:
        """The logarithm of :meth:`type2`."""
        return self._log_probability(self._zones.acceptances, theta)

    def type2(self, theta: ArrayLike) -> Numbers:
        """The probability of accepting H0, which is an error when θ is in H1.

        Parameters
        ----------
        theta : float or array_like
            The true parameter.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from lib import NormalMean, Problem, theta
        >>> phi = Problem(NormalMean(n=25), h0=theta <= 0).ump(0.05)
        >>> round(phi.type2(0.5), 4)
        0.1962
        """
        return plain(np.exp(self.log_type2(theta)))

    def log_risk(self, theta: ArrayLike, loss: Loss | None = None) -> Numbers:
        """The logarithm of :meth:`risk`."""
        thetas, loss = self.problem.model._as_thetas(theta), self._loss_or_own(loss)
        values = np.full(thetas.shape, -np.inf)
        for is_h1, hypothesis in ((False, self.problem.h0), (True, self.problem.h1)):
            inside = np.asarray(hypothesis.contains(thetas))
            costs = self._zones.costs(is_h1, loss)
            values[inside] = log_mean_weight(self.problem.model, costs, thetas[inside])
        return plain(values)

    def risk(self, theta: ArrayLike, loss: Loss | None = None) -> Numbers:
        """R(θ, φ): the expected loss, a0 β(θ) on Θ0 and a1 (1 − β(θ)) on Θ1.

        Parameters
        ----------
        theta : float or array_like
            The true parameter.
        loss : Loss, optional
            The costs. By default, the test's own ``loss``.

        Returns
        -------
        float or ndarray
            It is 0 in a gap between the hypotheses.

        Examples
        --------
        >>> from lib import NormalMean, Problem, theta
        >>> phi = Problem(NormalMean(n=25), h0=theta <= 0).ump(0.05)
        >>> phi.risk([0, 0.5], Loss(a0=4, a1=1)).round(4).tolist()
        [0.2, 0.1962]
        """
        return plain(np.exp(self.log_risk(theta, loss)))

    @cached_property
    def log_size(self) -> float:
        """The logarithm of ``size``."""
        return min(self._log_supremum(self._zones.rejections, self.problem.h0), 0.0)

    @property
    def size(self) -> float:
        """The supremum of the power on H0, wherever it lies, and even if it is only a limit."""
        return math.exp(self.log_size)

    def max_power(self, region: Region | None = None) -> float:
        """The supremum of the power on a set of parameters.

        Parameters
        ----------
        region : Region, optional
            By default, H1.

        Returns
        -------
        float

        Examples
        --------
        >>> from lib import NormalMean, Problem, theta
        >>> phi = Problem(NormalMean(n=25), h0=theta <= 0).ump(0.05)
        >>> round(phi.max_power(theta <= 0.5), 4)
        0.8038
        """
        given = self.problem.h1 if region is None else as_region(region, "region", "theta")
        if (within := given & self.problem.model.space).is_empty:
            raise ValueError(f"region is '{given}'; give a part of {self.problem.model.space}.")
        return min(math.exp(self._log_supremum(self._zones.rejections, within)), 1.0)

    @cached_property
    def log_max_risk(self) -> float:
        """The logarithm of ``max_risk``."""
        sides = ((False, self.problem.h0), (True, self.problem.h1))
        return max(
            self._log_supremum(self._zones.costs(is_h1, self.loss), region)
            for is_h1, region in sides
        )

    @property
    def max_risk(self) -> float:
        """The supremum of the risk."""
        return math.exp(self.log_max_risk)

    @cached_property
    def log_bayes_risk(self) -> float:
        """The logarithm of ``bayes_risk``."""
        log_risk = self._log_average_risk(rough=True)
        if log_risk < LOG_DOUBTFUL and not self.problem.model._numerics.has_exact_tails:
            return self._log_average_risk(rough=False)
        return log_risk

    @property
    def bayes_risk(self) -> float:
        """r(Π, φ): the risk averaged over the problem's prior."""
        return math.exp(self.log_bayes_risk)

    def _log_average_risk(self, *, rough: bool) -> float:
        problem = self.problem
        sides = zip((False, True), (problem.log_w0, problem.log_w1), problem._priors, strict=True)
        return log_add(
            log_weight
            + math.log(cost)
            + problem.model._numerics.log_predictive(zone, prior, rough=rough)
            for is_h1, log_weight, prior in sides
            for zone, cost in self._zones.costs(is_h1, self.loss)
            if cost > 0 and not zone.is_empty
        )

    def _log_supremum(self, zones: Weighted, region: Region) -> float:
        """log sup of Σ weight × P_θ(zone) over θ in ``region``."""
        model, best = self.problem.model, []

        rough = partial(log_mean_weight, model, zones, rough=True)

        for part in (region.with_whole_ends() if model.whole_theta else region).intervals:
            lo, hi = self._reachable(part.lo, part.hi), self._reachable(part.hi, part.lo)
            best += [lo, hi]
            # With a monotone likelihood ratio, one cutoff gives a monotone power function.
            monotone = isinstance(model, SufficientModel) and self._is_monotone(zones)
            if lo < hi and not monotone:
                best.append(argmax(rough, self._theta_grid(lo, hi), whole=model.whole_theta))
        thetas = np.unique(best)
        if not model._numerics.has_exact_tails:
            thetas = thetas[[rough(thetas).argmax()]]
        return float(log_mean_weight(model, zones, thetas).max())

    def _is_monotone(self, zones: Weighted) -> bool:
        ends = np.array(self.cutoffs)
        points = np.sort([*ends, *np.nextafter(ends, -np.inf), *np.nextafter(ends, np.inf)])
        steps = np.diff(weight_at(zones, points))
        return bool((steps >= 0).all() or (steps <= 0).all())

    def _reachable(self, end: float, towards: float) -> float:
        """A parameter at which the power equals its limit at ``end``."""
        if end in self.problem.model.space:
            return end
        far = _FAR if self.problem.model._numerics.has_exact_tails else _FAR_IN_SCIPY
        if math.isinf(end):  # so far beyond every cutoff that the power has settled
            return math.copysign(max([far, *(1e10 * abs(c) for c in self.cutoffs)]), end)
        return math.nextafter(end, towards) if end else math.copysign(1 / far, towards)

    def _theta_grid(self, lo: float, hi: float) -> Floats:
        grids = [self.problem.model._numerics.power_grid(end) for end in self.cutoffs]
        grid = np.unique(np.concatenate([[lo, hi], *grids]).clip(lo, hi))
        return np.unique(np.linspace(grid[:-1], grid[1:], 5))

    def __str__(self) -> str:
        lines, problem = self._in_words(), self.problem
        h1 = problem.h1
        power = f", power {format_log(self.log_power(h1.lo))}" if h1.is_point else ""
        lines.append(f"  Size {format_log(self.log_size)}{power}.")
        if problem.prior is not None:
            risk = format_log(self.log_bayes_risk)
            kind = "Bayes" if self.name == "Bayes test" else "Average"
            lines.append(f"  {kind} risk {risk}, {self._costs_in_words()}.")
        if self.least_favourable is not None:
            risk = format_log(self.log_max_risk)
            lines.append(f"  Greatest risk {risk}, {self._costs_in_words()}.")
            lines.append(f"  Least favourable prior: {self.least_favourable}.")
        return "\n".join(lines)
