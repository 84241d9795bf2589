"""What a regression estimates under the prior of its test: slopes, or the variance explained."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.special import gammainc, softmax, stdtr
from scipy.stats import nbinom

from lib.checks import AccuracyError, Floats, Numbers
from lib.models.linear.least_squares import CentredRegression
from lib.models.linear.priors import Marginals, law_of_g, posterior_under_g
from lib.results import plain
from lib.testing.effects import AROUND_PEAK, Effect, Effects, NumericalLaw

_NEGLIGIBLE = 1e-12  # the share of a mixture that may be left out
_MOST_PARTS = 10**6  # a quantile of a larger mixture takes seconds


@dataclass(frozen=True, eq=False)
class StudentMixture(NumericalLaw):
    """A mixture of t laws that share their degrees of freedom, which may be infinite."""

    weights: Floats
    centres: Floats
    scales: Floats
    df: float

    @property
    def landmarks(self) -> Floats:
        return self.weights @ self.centres + self.weights @ self.scales * AROUND_PEAK

    def pdf(self, x: Numbers) -> Numbers:
        parts = stats.t.pdf(np.asarray(x)[..., None], self.df, self.centres, self.scales)
        return plain(parts @ self.weights)

    def below(self, x: float) -> Floats:
        """Each part's probability below ``x``."""
        return stdtr(self.df, (x - self.centres) / self.scales)

    def _cdf(self, x: float) -> float:
        return float(self.weights @ self.below(x))


def coefficient_effects(names: Sequence[str], marginals: Marginals, words: str) -> Effects:
    """An estimate for each coefficient, other than those of reference levels, which are 0."""
    weights, centres, scales, df = marginals
    return Effects(
        {
            name: Effect(f"{words} {name}", StudentMixture(weights, centre, scale, df))
            for name, centre, scale in zip(names, centres.T, scales.T, strict=True)
            if scale.any()
        }
    )


def slopes(g: float | None, scale: float, *, fit: CentredRegression) -> Effects:
    """The slopes' posteriors under H1, in the units of the data."""
    weights, centres, scales, df = posterior_under_g(fit, g, scale).marginals
    without_intercept = Marginals(weights, centres[:, 1:], scales[:, 1:], df)
    return coefficient_effects(fit.table.names, without_intercept, "the coefficient of")


@dataclass(frozen=True, eq=False)
class ShareExplained(NumericalLaw):
    """The law of φ / (1 + φ), where φ follows a mixture of gamma laws."""

    weights: Floats
    shapes: Floats
    scales: Floats

    @property
    def landmarks(self) -> Floats:
        mean = self.weights @ (self.shapes * self.scales)
        return np.array([0, mean / (1 + mean), 1])

    def pdf(self, x: Numbers) -> Numbers:
        def density(share: float) -> float:
            parts = stats.gamma.pdf(share / (1 - share), self.shapes, scale=self.scales)
            return self.weights @ parts / (1 - share) ** 2

        values = [density(share) if 0 < share < 1 else 0.0 for share in np.ravel(x)]
        return plain(np.reshape(values, np.shape(x)))

    def _cdf(self, x: float) -> float:
        if not 0 < x < 1:
            return float(x >= 1)
        return float(self.weights @ gammainc(self.shapes, x / (1 - x) / self.scales))


def share_explained(g: float | None, scale: float, r2: float, n: float, p: float) -> Effect:
    """The posterior of the true R², φ / (1 + φ) for φ = |Xβ|² / nσ², which needs no slopes.

    Given g and σ, nφ / s is noncentral χ² with p degrees of freedom, for s = g / (1 + g). Over σ
    it becomes χ² with p + 2J, where J is negative binomial of size (n − 1)/2 and rate sR².
    """
    parts, count = [], 0
    for own, weight in zip(*law_of_g(g, scale, 1 - r2, n, p), strict=True):
        s = own / (1 + own)
        law = (n - 1) / 2, (1 + own * (1 - r2)) / (1 + own)
        low, high = nbinom.ppf(_NEGLIGIBLE, *law), nbinom.isf(_NEGLIGIBLE, *law)
        step = max(math.sqrt(low) // 2, 1)  # the terms vary smoothly, over √J or more
        count += (high - low) / step
        if not count < _MOST_PARTS:
            raise AccuracyError(f"R² is {r2:.15g}, too near 1 to estimate from; give the data.")
        J = np.arange(low, high + step, step)
        parts.append(
            [weight * softmax(nbinom.logpmf(J, *law)), p / 2 + J, np.full(len(J), 2 * s / n)]
        )
    return Effect("the share of variance explained", ShareExplained(*np.hstack(parts)))
