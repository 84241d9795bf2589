"""Distances that are integrals of p and q, and so pass simply to n observations.

With M(s) = ∫ p^s q^(1-s), taken where both densities are positive:

    Bhattacharyya   BC = M(1/2)                       n observations: BC^n
    Hellinger       H² = 1 - BC = ½ ∫ (√p - √q)²
    Chernoff        C  = -min log M(s), 0 ≤ s ≤ 1                     n C
    Kullback-Leibler  KL = ∫ p log(p/q)                               n KL

The integrals are sums over ``strata``: the densities, and the atoms. Each integrand is a function
of log p and log q.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from lib.checks import Floats, as_count
from lib.distances._engine.circular import as_pair
from lib.distances._engine.integrals import best_tilt, kl_integral, log_moment
from lib.distances._engine.nearby import with_small_values
from lib.distances._engine.splitting import strata
from lib.distances._engine.strata import Stratum
from lib.laws import LawLike
from lib.numerics.logspace import log_exp_remainder


def bhattacharyya(p: LawLike, q: LawLike, n: int = 1) -> float:
    """The Bhattacharyya coefficient BC = ∫ √(p q): 1 for equal laws, 0 for disjoint ones.

    Parameters
    ----------
    p, q : law
        Continuous, discrete or mixed.
    n : int
        The number of independent observations from each.

    Returns
    -------
    float
        BC, raised to the power n.

    Examples
    --------
    >>> from scipy import stats
    >>> round(bhattacharyya(stats.norm(0, 1), stats.norm(1, 2)), 6)
    0.850805
    """
    return math.exp(log_bhattacharyya(p, q, n))


def log_bhattacharyya(p: LawLike, q: LawLike, n: int = 1) -> float:
    """The logarithm of ``bhattacharyya``, which does not underflow.

    Parameters
    ----------
    p, q : law
        Continuous, discrete or mixed.
    n : int
        The number of independent observations from each.

    Returns
    -------
    float
        n log BC, which is -inf for disjoint laws.

    Examples
    --------
    >>> from scipy import stats
    >>> round(log_bhattacharyya(stats.norm(0, 1), stats.norm(1, 1), n=10**6), 3)
    -125000.0
    """
    return 0.0 - _additive(lambda parts: -log_moment(parts, s=0.5), p, q, n)  # n log ∫ √(p q)


def hellinger(p: LawLike, q: LawLike, n: int = 1) -> float:
    """The Hellinger distance H, between 0 and 1, with the convention H² = 1 - BC.

    Parameters
    ----------
    p, q : law
        Continuous, discrete or mixed.
    n : int
        The number of independent observations from each.

    Returns
    -------
    float
        H, for n observations.

    Examples
    --------
    >>> from scipy import stats
    >>> round(hellinger(stats.norm(0, 1), stats.norm(1, 2)), 6)
    0.386257
    """
    return math.sqrt(abs(math.expm1(log_bhattacharyya(p, q, n))))  # √(1 - BC)


def chernoff(p: LawLike, q: LawLike, n: int = 1) -> float:
    """The Chernoff information C: the Bayes risk falls like exp(-n C).

    Parameters
    ----------
    p, q : law
        Continuous, discrete or mixed.
    n : int
        The number of independent observations from each.

    Returns
    -------
    float
        n C, in nats.

    References
    ----------
    Chernoff, H. (1952). A measure of asymptotic efficiency for tests of a hypothesis based on the
    sum of observations. *The Annals of Mathematical Statistics* 23, 493–507.

    Examples
    --------
    >>> from scipy import stats
    >>> round(chernoff(stats.poisson(1), stats.poisson(2)), 6)
    0.086071
    """
    return _additive(lambda parts: 0.0 - best_tilt(parts, slope=0.0)[1], p, q, n)  # -min log M(s)


def kl(p: LawLike, q: LawLike, n: int = 1) -> float:
    """The Kullback-Leibler divergence KL(P ‖ Q) = ∫ p log(p/q), in nats; it may be infinite.

    Parameters
    ----------
    p, q : law
        Continuous, discrete or mixed.
    n : int
        The number of independent observations from each.

    Returns
    -------
    float
        n KL, in nats.

    References
    ----------
    Kullback, S. and Leibler, R. A. (1951). On information and sufficiency. *The Annals of
    Mathematical Statistics* 22, 79–86.

    Examples
    --------
    >>> from scipy import stats
    >>> round(kl(stats.norm(), stats.cauchy()), 6), kl(stats.cauchy(), stats.norm())
    (0.259245, inf)
    """
    return _additive(lambda parts: kl_integral(parts, _log_kl_term), p, q, n)


def _additive(of_one: Callable[[list[Stratum]], float], p: LawLike, q: LawLike, n: int) -> float:
    """A divergence for n observations, which is n times that for one."""
    n = as_count(n, "n", least=1)
    return n * with_small_values(lambda p, q: of_one(strata(p, q)), *as_pair(p, q), order=2)


def _log_kl_term(log_p: Floats, log_q: Floats) -> Floats:
    """log(p log(p/q) + q - p). The last two terms integrate to 0, and keep the sum positive."""
    x = log_q - log_p
    return np.where(x > 50, log_q, log_p + log_exp_remainder(x))  # p (exp(x) - 1 - x)
