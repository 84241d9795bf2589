"""The Bayes risk of testing P0 against P1 is an overlap.

With u0 = a0 w0 and u1 = a1 w1, the Bayes test rejects where u0 p0 ≤ u1 p1, so its risk is

    r* = ∫ min(u0 p0, u1 p1) = u0 P0(reject) + u1 P1(accept).
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from lib.checks import as_count, as_positive, as_probability
from lib.distances._engine.circular import as_pair
from lib.distances._engine.pairs import sufficient
from lib.distances._engine.products import log_product_overlap
from lib.distances._engine.splitting import strata
from lib.distances._engine.strata import FAR_TAIL
from lib.distances.divergences import log_bhattacharyya
from lib.laws import Law, LawLike
from lib.numerics.logspace import log_add
from lib.numerics.roots import least_integer
from lib.results import Plottable, format_log
from lib.testing.loss import Loss, as_loss


@dataclass(frozen=True, repr=False)
class Overlap(Plottable):
    """The least Bayes risk in a test of ``p0`` against ``p1``; see ``overlap``.

    Examples
    --------
    >>> from scipy import stats
    >>> round(overlap(stats.norm(0, 1), stats.norm(2, 1)).risk, 4)
    0.1587
    """

    p0: Law
    p1: Law
    w0: float
    a0: float
    a1: float
    n: int
    log_risk: float

    @property
    def risk(self) -> float:
        """The Bayes risk, ∫ min(u0 p0, u1 p1)."""
        return math.exp(self.log_risk)

    @property
    def u0(self) -> float:
        """The weight a0 w0 on p0: the risk of always rejecting."""
        return self.a0 * self.w0

    @property
    def u1(self) -> float:
        """The weight a1 w1 on p1: the risk of always accepting."""
        return self.a1 * (1 - self.w0)

    def __str__(self) -> str:
        sample = "1 observation" if self.n == 1 else f"{self.n:,} observations"
        return (
            f"H0: {self.p0} against H1: {self.p1}, from {sample}\n"
            f"Prior weight w0 = {self.w0:g}; costs a0 = {self.a0:g}, a1 = {self.a1:g}\n"
            f"Bayes risk ∫ min({self.u0:g} p0, {self.u1:g} p1) = {format_log(self.log_risk)} "
            f"(with no data: {min(self.u0, self.u1):.4g})"
        )


def overlap(
    p0: LawLike,
    p1: LawLike,
    w0: float = 0.5,
    a0: float = 1.0,
    a1: float = 1.0,
    n: int = 1,
    *,
    loss: Loss | None = None,
) -> Overlap:
    """The weighted overlap of two laws, which is the Bayes risk of testing one against the other.

    Parameters
    ----------
    p0, p1 : law
        The law of one observation under H0 and under H1.
    w0 : float
        The prior probability of H0.
    a0, a1 : float
        The costs of a type I and of a type II error.
    n : int
        The number of independent observations.
    loss : Loss, optional
        The two costs together, in place of ``a0`` and ``a1``.

    Returns
    -------
    Overlap
        With ``risk``, ``log_risk`` and ``plot()``.

    Examples
    --------
    >>> from scipy import stats
    >>> overlap(stats.norm(0, 1), stats.norm(1, 1), w0=0.8, a0=3, n=10)
    H0: norm(0, 1) against H1: norm(1, 1), from 10 observations
    Prior weight w0 = 0.8; costs a0 = 3, a1 = 1
    Bayes risk ∫ min(2.4 p0, 0.2 p1) = 0.06416 (with no data: 0.2)
    """
    (p0, p1), n = as_pair(p0, p1, ("p0", "p1")), as_count(n, "n", least=1)
    if loss is not None and (as_loss(loss).undecided is not None or (a0, a1) != (1, 1)):
        raise ValueError(f"loss is {loss}; give just the costs of the two errors, and only once.")
    w0, loss = as_probability(w0, "w0", ends=True), loss or Loss(a0, a1)
    a0, a1 = loss.a0, loss.a1
    u0, u1 = a0 * w0, a1 * (1 - w0)
    log_risk = log_overlap(p0, p1, math.log(u0), math.log(u1), n) if u0 and u1 else -math.inf
    return Overlap(p0, p1, w0, a0, a1, n, log_risk)


def log_overlap(p: Law, q: Law, log_u0: float, log_u1: float, n: int) -> float:
    """log ∫ min(u0 p, u1 q), for the laws of n observations."""
    if not (pair := sufficient(p, q, n)):
        return log_product_overlap(strata(p, q), log_u0, log_u1, n)
    parts = strata(*pair)
    level = log_u1 - log_u0
    log_area = log_add(part.log_overlap(level) for part in parts)
    if log_area < max(level, 0) + FAR_TAIL:
        for part in parts:
            part.check_tails()
    return min(log_u0 + log_area, log_u0, log_u1)


def least_n(
    p0: LawLike,
    p1: LawLike,
    risk: float,
    w0: float = 0.5,
    a0: float = 1.0,
    a1: float = 1.0,
    *,
    loss: Loss | None = None,
) -> int:
    """The least number of observations with which the Bayes risk is at most ``risk``.

    Parameters
    ----------
    p0, p1 : law
        The law of one observation under H0 and under H1.
    risk : float
        The Bayes risk to reach.
    w0, a0, a1, loss : optional
        The prior probability of H0 and the two costs, as in :func:`overlap`.

    Returns
    -------
    int
        The sample size, which is 0 if no data are needed.

    Examples
    --------
    >>> from scipy import stats
    >>> least_n(stats.poisson(1), stats.poisson(2), 0.01)
    32
    """
    one = overlap(p0, p1, w0, a0, a1, loss=loss)
    target = as_positive(risk, "risk") * (1 + 1e-12)  # a risk that is met exactly counts
    if min(one.u0, one.u1) <= target:
        return 0
    if log_bhattacharyya(one.p0, one.p1) == 0:
        raise ValueError(f"p0 and p1 are the same law, so no sample brings the risk to {risk:g}.")
    return least_integer(lambda n: overlap(one.p0, one.p1, w0, one.a0, one.a1, n).risk <= target)
