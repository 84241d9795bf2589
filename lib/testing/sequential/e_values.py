"""Tests and intervals that stay valid whenever sampling stops.

Fix a prior, with marginal likelihood m. When θ is true, W_n(θ) = m(x) / p_θ(x) is an e-value at
any stopping time, and by Ville's inequality it ever reaches 1/α with a chance of at most α. So

    rejecting θ0 as soon as W_n(θ0) ≥ 1/α     has size at most α, and
    C_n = {θ : W_n(θ) < 1/α}                  covers θ at every n, with chance at least 1 − α.

For a normal mean and the prior N(μ, τ²), with k = n τ² / σ², C_n is

    x̄ ± (σ / √n) √(log((1 + k) / α²) + n (x̄ − μ)² / (σ² (1 + k))).
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from lib.checks import AccuracyError, Floats, Integers, Numbers, as_probability
from lib.laws import LawLike, as_law
from lib.models import NormalMean, Proportion
from lib.models.dirichlet import log_occam
from lib.numerics.roots import run_below
from lib.numerics.special.beta import log_likelihood_drop
from lib.regions import REALS
from lib.results import Plottable, read_only
from lib.testing.loss import TIE_TOLERANCE
from lib.testing.sequential.rule import SequentialTest, as_max_n
from lib.testing.sequential.walks import NormalWalk, Walk, walk_of

#: Newton's method doubles its digits, so after a step this small only rounding is left.
_LAST_STEP, _MOST_STEPS = 1e-8, 100


def e_test(
    model: Proportion | NormalMean,
    theta0: float,
    *,
    prior: LawLike,
    max_n: int,
    alpha: float = 0.05,
) -> SequentialTest:
    """The test that rejects θ = θ0 as soon as the Bayes factor B10, an e-value, reaches 1/α.

    Its size is at most α, however large ``max_n`` is and even if you give up sooner.

    Parameters
    ----------
    model : Proportion(1) or NormalMean(1, sigma)
        The model of one observation.
    theta0 : float
        The value of θ under H0.
    prior : scipy.stats.beta(a, b) or scipy.stats.norm(mu, tau)
        The conjugate prior under H1, chosen before the data are seen.
    max_n : int
        Where the test ends and accepts, which means only that it has not rejected.
    alpha : float
        The level.

    Returns
    -------
    SequentialTest

    References
    ----------
    Robbins, H. (1970). Statistical methods related to the law of the iterated logarithm. *The
    Annals of Mathematical Statistics* 41, 1397–1409.

    Examples
    --------
    >>> from scipy import stats
    >>> test = e_test(Proportion(1), 0.5, prior=stats.beta(1, 1), max_n=1000)
    >>> test.run([1] * 10)
    Reject H0 at n = 8, with a total of 8.
    >>> round(test.size, 3)
    0.036
    """
    walk, alpha = walk_of(model), as_probability(alpha, "alpha")
    theta0, shape = walk.parameter(theta0, "theta0"), _conjugate(walk, prior)
    return _ETest(walk, theta0, theta0, as_max_n(max_n), shape, alpha)


@dataclass(frozen=True, repr=False, eq=False)
class _ETest(SequentialTest):
    prior: tuple[float, ...]
    alpha: float

    def _corridor(self, n: Numbers) -> tuple[Floats, Floats]:
        if isinstance(self._walk, NormalWalk):
            # With y = (S_n − n θ0) / σ, the test goes on while t² y² + 2 δ y < room.
            sigma = self._walk.sigma
            delta, t = (self.prior[0] - self.theta0) / sigma, self.prior[1] / sigma
            k = n * t**2
            room = n * delta**2 + (1 + k) * (np.log1p(k) - 2 * math.log(self.alpha))
            far = delta + np.copysign(np.sqrt(delta**2 + t**2 * room), delta)
            roots = -sigma * far / t**2, sigma * room / far  # neither form cancels
            return np.minimum(*roots), np.maximum(*roots)

        def log_e(s: Numbers) -> Floats:
            s = np.clip(s, 0, trials)
            misfit = log_likelihood_drop(s, trials - s, self.theta0, 1 - self.theta0)
            return log_occam((s, trials - s), self.prior) + misfit

        trials = np.maximum(np.ravel(n), 1).astype(float)
        level = -math.log(self.alpha) - TIE_TOLERANCE
        ((start, stop),) = run_below(log_e, [level], 0 * trials, trials)
        start, stop = np.where(np.ravel(n) > 0, [start, stop], [[0], [1]]).reshape(2, *np.shape(n))
        return start - 0.5 - n * self.theta0, stop - 0.5 - n * self.theta0

    @property
    def _rejects(self) -> tuple[bool, bool]:
        return True, True

    def __str__(self) -> str:
        return (
            f"Sequential test of θ = {self.theta0:.10g}, ending by n = {self.max_n:,}.\n"
            f"Reject when the e-value B10 ≥ {1 / self.alpha:.4g}."
        )


def confidence_sequence(
    model: Proportion | NormalMean, x: ArrayLike, *, prior: LawLike, level: float = 0.95
) -> ConfidenceSequence:
    """An interval for θ after each observation, such that all of them cover it at once.

    Parameters
    ----------
    model : Proportion(1) or NormalMean(1, sigma)
        The model of one observation.
    x : array_like
        The observations in the order of their arrival; for a proportion, 1 or 0.
    prior : scipy.stats.beta(a, b) or scipy.stats.norm(mu, tau)
        Chosen before the data are seen. It affects the widths, and never the guarantee.
    level : float
        The least chance, whatever θ is, that every interval covers it.

    Returns
    -------
    ConfidenceSequence

    References
    ----------
    Robbins, H. (1970), as for :func:`e_test`.

    Examples
    --------
    >>> from scipy import stats
    >>> confidence_sequence(Proportion(1), [1, 1, 0, 1] * 50, prior=stats.beta(1, 1))
    At n = 200 the 95% confidence sequence for θ is from 0.6399 to 0.8418.
    """
    walk, level = walk_of(model), as_probability(level, "level")
    shape, log_threshold = _conjugate(walk, prior), -math.log1p(-level)
    if isinstance(walk, NormalWalk):
        (mu, tau), sigma = shape, walk.sigma
        totals = walk.centred_totals(x, mu)
        n = np.arange(1, totals.size + 1)
        mean, k = mu + totals / n, n * (tau / sigma) ** 2
        z_squared = np.log1p(k) + 2 * log_threshold + (totals / sigma) ** 2 / (n * (1 + k))
        low, high = mean + np.outer([-1, 1], sigma * np.sqrt(z_squared / n))
    else:
        s = walk.centred_totals(x, 0)
        n = np.arange(1, s.size + 1)
        mean, drop = s / n, log_threshold - log_occam((s, n - s), shape)
        low, high = special.expit([-_upper_log_odds(n - s, n, drop), _upper_log_odds(s, n, drop)])
    return ConfidenceSequence(read_only(n), read_only(mean), read_only(low), read_only(high), level)


def _upper_log_odds(s: Floats, n: Integers, drop: Numbers) -> Floats:
    """The log odds above the best fit at which the log likelihood has fallen by ``drop``.

    The fall is convex in the log odds, so Newton's method converges from any start on that side.
    """
    ends, bounded = np.full(s.size, np.inf), s < n
    s, n, drop = s[bounded], n[bounded], drop[bounded]
    best = special.xlogy(s, s / n) + special.xlog1py(n - s, -s / n)
    rate = np.maximum(s, 0.5) / n
    z = special.logit(rate) + np.sqrt(2 * drop / (n * rate * (1 - rate)))
    for _ in range(_MOST_STEPS):
        fall = best - s * special.log_expit(z) - (n - s) * special.log_expit(-z)
        step = (fall - drop) / (n * special.expit(z) - s)
        z -= step
        if np.all(abs(step) < _LAST_STEP * np.maximum(abs(z), 1)):
            ends[bounded] = z
            return ends
    raise AccuracyError("The ends of the intervals were not found; give a less extreme prior.")


@dataclass(frozen=True, repr=False, eq=False)
class ConfidenceSequence(Plottable):
    """Intervals that cover θ at every sample size at once.

    Attributes
    ----------
    n, mean, low, high : ndarray
        The sample sizes 1, 2, ..., and at each the sample mean and the ends of the interval.
    level : float
        The least chance that all the intervals cover θ.

    Examples
    --------
    >>> from scipy import stats
    >>> confidence_sequence(NormalMean(1), [0, 0, 0], prior=stats.norm(0, 1)).high.round(2)
    array([2.59, 1.88, 1.57])
    """

    n: NDArray[np.int64]
    mean: Floats
    low: Floats
    high: Floats
    level: float

    def __str__(self) -> str:
        low, high = self.low[-1], self.high[-1]
        # Enough digits to show the width, however far the interval is from 0.
        digits = 4 + int(math.log10(max(abs(self.mean[-1]) / (high - low or 1) / 10, 1)))
        return (
            f"At n = {self.n[-1]:,} the {100 * self.level:g}% confidence sequence for θ is "
            f"from {low:.{digits}g} to {high:.{digits}g}."
        )


def _conjugate(walk: Walk, prior: LawLike) -> tuple[float, ...]:
    """The two parameters of a normal prior for a mean, or of a beta prior for a proportion."""
    (_, family, region), *others = as_law(prior, "prior").pieces
    whole, normal = not others and region == REALS, isinstance(walk, NormalWalk)
    if whole and normal and family.name == "norm":
        return family.loc, family.scale
    if whole and not normal and (family.name, family.loc, family.scale) == ("beta", 0, 1):
        return family.shapes
    wanted = "norm(mu, tau)" if normal else "beta(a, b)"
    raise TypeError(f"prior is not conjugate to the model; give scipy.stats.{wanted}.")
