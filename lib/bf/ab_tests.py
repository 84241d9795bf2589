"""The A/B test: do two rates differ, which is the greater, and by how much?

The log odds of success are β + ψ/2 in arm A, the first, and β − ψ/2 in arm B. Both hypotheses
have β ~ N(0, 1). The log odds ratio ψ is 0 under H0 and N(0, scale²) under H1. So

    L(ψ) = ∫ p(k1 | β + ψ/2) p(k2 | β − ψ/2) φ(β) dβ,   B10 = E L(ψ) / L(0).

A one-sided test cuts the prior of ψ to its side.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit

from lib.bf import inputs
from lib.bf.prior_sensitivity import scale_rule, varied_by
from lib.checks import Floats, Numbers
from lib.laws import named_law, restrict
from lib.numerics.integration.window import window
from lib.numerics.logspace import log1mexp
from lib.regions import theta
from lib.results import format_log
from lib.testing.bayes_factor import BayesFactor
from lib.testing.effects import AROUND_PEAK, Effect, Transformed, Updated

_FARTHEST_LOG_ODDS = 40.0  # 10^12 trials can show no more than 28
_NEGLIGIBLE = 38.0  # exp(−38) is below the rounding of a sum
_SCALE_POWERS = (-6, 2)
_SCAN = np.linspace(0, 1, 13)


class Arms(NamedTuple):
    """The successes and trials of arm A, and of arm B."""

    k1: Numbers
    n1: Numbers
    k2: Numbers
    n2: Numbers

    def log_joint(self, first: Floats, second: Floats) -> Floats:
        """log of the likelihood times φ(β), up to a constant, at the two arms' log odds."""
        fit = _log_binomial(self.k1, self.n1, first) + _log_binomial(self.k2, self.n2, second)
        return fit - (first + second) ** 2 / 8

    def log_likelihood(self, psi: Floats, *, times_gap: bool = False) -> Floats:
        """log L(ψ), up to a constant; ``times_gap`` puts |p1 − p2| into the integral."""
        half = psi[..., None] / 2

        def log_f(beta: Floats) -> Floats:
            log_joint = self.log_joint(beta + half, beta - half)
            if times_gap:
                gap = log_expit(abs(half) + beta) + log_expit(abs(half) - beta)
                return log_joint + gap + log1mexp(-2 * abs(half))
            return log_joint

        return _log_integrals(log_f, abs(half) + _FARTHEST_LOG_ODDS, nodes=65)

    def log_density_of_ratio(self, log_ratio: Floats, *, scale: float) -> Floats:
        """The posterior density of log(p2 / p1), up to a constant."""
        shift, b_is_greater = -abs(log_ratio[:, None]), log_ratio[:, None] > 0

        def log_f(greater: Floats) -> Floats:  # over the log odds of the greater rate
            lesser = shift - np.logaddexp(-greater, log1mexp(shift))
            first, second = np.where(b_is_greater, [lesser, greater], [greater, lesser])
            jacobian = -log_expit(-lesser)
            return self.log_joint(first, second) - ((first - second) / scale) ** 2 / 2 + jacobian

        return _log_integrals(log_f, 2 * _FARTHEST_LOG_ODDS - shift, nodes=161)

    def posterior(self, scale: float, side: int = 0, *, times_gap: bool = False) -> Updated:
        """The law of ψ under H1."""
        cells = np.array([self.k1, self.n1 - self.k1, self.k2, self.n2 - self.k2]) + 0.5
        observed, variance = np.log(cells) @ [1, -1, -1, 1], np.sum(1 / cells)
        trust = scale**2 / (scale**2 + variance)
        hints = trust * observed + math.sqrt(trust * variance) * AROUND_PEAK
        region = inputs.beyond(0, side) & (abs(theta) < 2 * _FARTHEST_LOG_ODDS + 9 * scale)
        log_f = partial(self.log_likelihood, times_gap=times_gap)
        return Updated(log_f, hints, region, named_law("norm", 0, scale))


def _log_binomial(k: Numbers, n: Numbers, log_odds: Floats) -> Floats:
    """k log p + (n − k) log(1 − p), less its value near the peak, which would swamp its digits."""
    sign, rarer = np.where(2 * k > n, -1, 1), np.minimum(k, n - k)
    rate = (rarer + 0.5) / (n + 1)
    x = np.minimum(sign * log_odds - np.log(rate / (1 - rate)), 700)  # exp(x) stays a float
    return rarer * x - n * np.log1p(rate * np.expm1(x))


def _log_integrals(log_f: Callable[[Floats], Floats], reach: Floats, nodes: int) -> Floats:
    """log ∫ exp(log_f) along the last axis, for functions with one peak each, within ± reach.

    Coarse scans close in on the stretch that matters, where the trapezoid rule is then exact to
    rounding, since the functions are analytic.
    """
    low, high, _, _ = window(log_f, -reach, reach, _SCAN, _NEGLIGIBLE)
    heights = log_f(low + (high - low) * np.linspace(0, 1, nodes))
    top = heights.max(axis=-1, keepdims=True)
    area = np.exp(heights - top).sum(axis=-1, keepdims=True) * (high - low) / (nodes - 1)
    return (top + np.log(area))[..., 0]


class Choice(NamedTuple):
    """The ``arm`` to keep, "A" or "B", and the rate that it is expected to give up."""

    arm: str
    expected_loss: float


@dataclass(frozen=True, repr=False, eq=False)
class ABTest(BayesFactor):
    """The :class:`BayesFactor` of :func:`ab_test`, with what is needed to choose an arm.

    ``estimate`` is the log odds ratio of A to B. ``decision(loss)`` and ``expected_loss(loss)``
    concern H0, as for any factor; ``choice`` concerns the arms.

    Examples
    --------
    >>> result = ab_test(200, 10_000, 260, 10_000)
    >>> round(result.chance_b_better, 3), round(result.lift.median, 2), result.choice.arm
    (0.998, 0.29, 'B')
    """

    def _case(self) -> tuple[Arms, float, int]:
        if np.ndim(self.log_b01):
            raise ValueError("This is an array of A/B tests; pick one first, as in result[0].")
        *counts, scale, side = self.estimator.args  # type: ignore[union-attr]
        return Arms(*counts), scale, side

    @cached_property
    def chance_b_better(self) -> float:
        """P(p2 > p1 | data), given that the rates differ, under the two-sided prior."""
        arms, scale, _ = self._case()
        return arms.posterior(scale).cdf(0.0)

    @cached_property
    def lift(self) -> Effect:
        """The posterior under H1 of p2 / p1 − 1, so 0.1 means that B succeeds 10% more often."""
        arms, scale, side = self._case()

        def law(arms: Arms) -> Transformed:
            psi = arms.posterior(scale, side)
            failing = 1 - (arms.k1 + arms.k2 + 0.5) / (arms.n1 + arms.n2 + 1)
            hints = -failing * np.asarray(psi.hints)  # since d log p = (1 − p) d logit p
            region = inputs.beyond(0, -side) & (abs(theta) < 2 * _FARTHEST_LOG_ODDS + 9 * scale)
            ratio = Updated(partial(arms.log_density_of_ratio, scale=scale), hints, region)
            return Transformed(ratio, np.expm1, np.log1p, np.exp, (-1, math.inf))

        return Effect("the lift of B over A", law(arms), law(Arms(0, 0, 0, 0)))

    @cached_property
    def choice(self) -> Choice:
        """The Bayes decision when keeping an arm costs the rate by which the other beats it.

        Its posterior risk is given that the rates differ, under the two-sided prior.
        """
        arms, scale, _ = self._case()
        gaps, log_m = arms.posterior(scale, times_gap=True), arms.posterior(scale).log_total
        risks = {"A": gaps.log_mass(theta < 0), "B": gaps.log_mass(theta > 0)}
        arm = "B" if risks["B"] < risks["A"] - 1e-9 else "A"  # a tie keeps the control
        return Choice(arm, math.exp(risks[arm] - log_m))

    def _estimate_in_words(self) -> str:
        (arm, risk), chance = self.choice, f"{self.chance_b_better:.3f}"
        chance = {"1.000": "over 0.999", "0.000": "under 0.001"}.get(chance, chance)
        return (
            f"{self.estimate} {self.lift} If the rates differ, in either direction, B is the "
            f"better with probability {chance}, and the arm to keep is {arm}, which is expected "
            f"to give up {format_log(math.log(risk), 2) if risk else 0} in the rate of success."
        )


@varied_by(scale_rule("scale", 1.0, "scale of the normal prior", _SCALE_POWERS))
@inputs.labelled_summaries
def ab_test(
    k1: ArrayLike,
    n1: ArrayLike,
    k2: ArrayLike,
    n2: ArrayLike,
    *,
    scale: ArrayLike = 1,
    alternative: inputs.Alternative = "two-sided",
) -> ABTest:
    """The Bayes factor for equal rates in two arms, against a normal log odds ratio.

    Parameters
    ----------
    k1, n1, k2, n2 : int or array_like
        The numbers of successes and of trials in arm A, and in arm B. Arrays broadcast.
    scale : float or array_like
        The prior standard deviation of the log odds ratio under H1, from 10^-6 to 100.
    alternative : {"two-sided", "greater", "less"}
        "greater" means that the first rate is greater, so "less" that B is better.

    Returns
    -------
    ABTest
        A Bayes factor that also has ``chance_b_better``, ``lift`` and ``choice``.

    Examples
    --------
    >>> ab_test(200, 10_000, 260, 10_000, alternative="less")
    B01 = 0.1023, B10 = 9.772: the data favour H1 over H0.
      H0: ψ = 0, where ψ is the log odds ratio of A (the first arm) to B
      H1: ψ < 0, with a N(0, 1²) prior cut to that side
    """
    side = inputs.as_side(alternative)
    k1, n1 = inputs.as_successes(k1, n1, "k1", "n1")
    k2, n2 = inputs.as_successes(k2, n2, "k2", "n2")
    scale = inputs.as_prior_parameter(scale, "scale", _SCALE_POWERS, flat=math.inf)
    inputs.common_shape(k1=k1, n1=n1, k2=k2, n2=n2, scale=scale)
    prior = f"a N(0, {inputs.in_words(scale, 'scale')}²) prior"
    return ABTest(
        inputs.case_by_case(_log_b01, k1, n1, k2, n2, scale, side),
        "ψ = 0, where ψ is the log odds ratio of A (the first arm) to B",
        inputs.alternative_in_words("ψ", side, "0", prior),
        basis=("A/B", k1, n1, k2, n2),
        estimator=partial(_estimate, k1, n1, k2, n2, scale, side),
    )


def _log_b01(k1: float, n1: float, k2: float, n2: float, scale: float, side: int) -> float:
    arms = Arms(k1, n1, k2, n2)
    log_m1 = arms.posterior(scale, side).log_total + (math.log(2) if side else 0)
    return inputs.log_ratio(float(arms.log_likelihood(np.zeros(()))), log_m1, 1e-8)


def _estimate(k1: float, n1: float, k2: float, n2: float, scale: float, side: int) -> Effect:
    prior = restrict(named_law("norm", 0, scale), inputs.beyond(0, side))
    return Effect("the log odds ratio", Arms(k1, n1, k2, n2).posterior(scale, side), prior)
