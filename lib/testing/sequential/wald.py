"""Wald's sequential probability ratio test of θ0 against θ1.

It samples while K0 < B10 < K1, where B10 is the likelihood ratio of the data so far. For error
probabilities near α0 and α1, Wald takes

    K0 = α1 / (1 − α0),   K1 = (1 − α1) / α0.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from lib.checks import Floats, Numbers, as_probability
from lib.models import NormalMean, Proportion
from lib.results import format_log, read_only
from lib.testing.loss import TIE_TOLERANCE
from lib.testing.sequential.rule import SequentialTest, as_max_n
from lib.testing.sequential.walks import Walk, walk_of


def sprt(
    model: Proportion | NormalMean,
    theta0: float,
    theta1: float,
    *,
    alpha0: float = 0.05,
    alpha1: float = 0.05,
    max_n: int | None = None,
) -> LikelihoodRatioTest:
    """Wald's sequential probability ratio test.

    Parameters
    ----------
    model : Proportion(1) or NormalMean(1, sigma)
        The model of one observation.
    theta0, theta1 : float
        The values of θ under H0 and H1, in either order.
    alpha0, alpha1 : float
        The type I and type II error probabilities aimed at. ``errors`` gives those attained.
    max_n : int, optional
        Where a test that is still going ends, and rejects if B10 ≥ 1. This changes the errors.

    Returns
    -------
    LikelihoodRatioTest

    References
    ----------
    Wald, A. (1945). Sequential tests of statistical hypotheses. *The Annals of Mathematical
    Statistics* 16, 117–186.

    Examples
    --------
    >>> test = sprt(Proportion(1), 0.5, 0.6)
    >>> test
    Sequential test of θ = 0.5 against θ = 0.6.
    Accept when B10 ≤ 0.05263, and reject when B10 ≥ 19.
    >>> round(test.expected_n(0.5), 1)
    135.1
    """
    walk, theta0, theta1 = two_points(model, theta0, theta1)
    alpha0, alpha1 = as_probability(alpha0, "alpha0"), as_probability(alpha1, "alpha1")
    lower, upper = math.log(alpha1 / (1 - alpha0)), math.log((1 - alpha1) / alpha0)
    if min(-lower, upper) <= TIE_TOLERANCE:
        raise ValueError(
            f"alpha0 + alpha1 is {alpha0 + alpha1:g}, which needs no data; give two error "
            "probabilities that add up to less than 1 (alpha1 is 1 minus the power)."
        )
    log_thresholds = np.array([[lower, upper]])
    if max_n is not None:
        max_n = as_max_n(max_n)
        log_thresholds = np.vstack([np.repeat(log_thresholds, max_n, axis=0), [0, 0]])
    slope, centre = walk.log_ratio_line(theta0, theta1)
    return LikelihoodRatioTest(
        walk, centre, theta0, max_n, slope, theta1, read_only(log_thresholds)
    )


def two_points(model: object, theta0: float, theta1: float) -> tuple[Walk, float, float]:
    """A model's walk, and two different values of its parameter."""
    walk = walk_of(model)
    theta0, theta1 = walk.parameter(theta0, "theta0"), walk.parameter(theta1, "theta1")
    if theta0 == theta1:
        raise ValueError(f"theta0 and theta1 are both {theta0:g}; give two different values.")
    return walk, theta0, theta1


@dataclass(frozen=True, repr=False, eq=False)
class LikelihoodRatioTest(SequentialTest):
    """A :class:`SequentialTest` of two points, which stops when B10 reaches a threshold.

    Attributes
    ----------
    theta1 : float
        The value of θ under H1.
    log_thresholds : ndarray
        A row (log K0, log K1) for each n from 0 to ``max_n``; one row if there is no ``max_n``.

    Examples
    --------
    >>> np.exp(sprt(Proportion(1), 0.5, 0.6, alpha0=0.1, alpha1=0.1).log_thresholds).round(3)
    array([[0.111, 9.   ]])
    """

    _slope: float
    theta1: float
    log_thresholds: Floats

    @property
    def errors(self) -> tuple[float, float]:
        """The type I and type II error probabilities that the test attains."""
        accepting_side = self._rejects.index(False)  # 1 − power would round a tiny error to 0
        return self.size, float(self._endings(self.theta1)[accepting_side])

    def _corridor(self, n: Numbers) -> tuple[Floats, Floats]:
        rows = self.log_thresholds[np.minimum(n, self.max_n or 0)]
        reject = rows[..., 1] - TIE_TOLERANCE  # to meet a threshold is to reach it
        accept = np.minimum(rows[..., 0] + TIE_TOLERANCE, reject)
        low, high = (accept, reject) if self._slope > 0 else (reject, accept)
        return low / self._slope, high / self._slope

    @property
    def _rejects(self) -> tuple[bool, bool]:
        return self._slope < 0, self._slope > 0

    def __str__(self) -> str:
        limit = f", ending by n = {self.max_n:,}" if self.max_n else ""
        return (
            f"Sequential test of θ = {self.theta0:.10g} against θ = {self.theta1:.10g}{limit}.\n"
            f"{'At first, accept' if self.max_n else 'Accept'} when "
            "B10 ≤ {}, and reject when B10 ≥ {}.".format(*map(format_log, self.log_thresholds[0]))
        )
