"""What a regression estimates under the prior of its test: slopes, or the variance explained."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import stats
from scipy.special import gammainc, softmax, stdtr
from scipy.stats import nbinom

from lib.checks import AccuracyError, Floats, Numbers
from lib.models.linear.least_squares import CentredRegression
from lib.models.linear.priors import Marginals, law_of_g, posterior_under_g
from lib.results import plain
from lib.testing.effects import AROUND_PEAK, Effect, Effects, NumericalLaw, Transformed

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


@dataclass(frozen=True, eq=False)
class PriorGivenSigma(StudentMixture):
    """A coefficient's prior in the data's units. The test sets it in units of σ, whose own prior
    is improper, so it is taken at ``sigma``, the posterior's estimate of σ.
    """

    sigma: float


def prior_given(sigma: float, scale: float, df: float = 1) -> PriorGivenSigma:
    """A Cauchy law of ``scale`` times σ about 0; a normal one if ``df`` is infinite."""
    return PriorGivenSigma(np.ones(1), np.zeros(1), np.array([sigma * scale]), df, sigma)


def coefficient_effects(names: Sequence[str], marginals: Marginals) -> Effects:
    """An estimate for each coefficient, other than those of reference levels, which are 0."""
    weights, centres, scales, df = marginals
    effects: dict[Hashable, Effect] = {
        name: Effect(f"the coefficient of {name}", StudentMixture(weights, centre, scale, df))
        for name, centre, scale in zip(names, centres.T, scales.T, strict=True)
        if scale.any()
    }
    return Effects(effects)


def slopes(g: float | None, scale: float, *, fit: CentredRegression) -> Effects:
    """The slopes' posteriors under H1, in the units of the data, beside their priors."""
    n, p = fit.table.values.shape
    names, posterior = fit.table.names, posterior_under_g(fit, g, scale)
    effects = coefficient_effects(["intercept", *names], posterior.marginals)
    spread, tails = (math.sqrt(n) * scale, 1) if g is None else (math.sqrt(g), math.inf)
    widths = spread * np.linalg.norm(fit.inverse, axis=1) / fit.lengths[:p]
    priors = {x: prior_given(posterior.sigma, w, tails) for x, w in zip(names, widths, strict=True)}
    return Effects({name: replace(effects[name], prior=priors[name]) for name in names})


@dataclass(frozen=True, eq=False)
class GammaMixture(NumericalLaw):
    """A mixture of gamma laws."""

    weights: Floats
    shapes: Floats
    scales: Floats

    @property
    def landmarks(self) -> Floats:
        return self.weights @ (self.shapes * self.scales) * np.arange(3)

    def pdf(self, x: Numbers) -> Numbers:
        parts = (stats.gamma.pdf(point, self.shapes, scale=self.scales) for point in np.ravel(x))
        return plain(np.reshape([self.weights @ part for part in parts], np.shape(x)))

    def _cdf(self, x: float) -> float:
        return float(self.weights @ gammainc(self.shapes, x / self.scales))


def _share(odds: Numbers) -> Numbers:
    return odds / (1 + odds)


def _odds(share: Numbers) -> Numbers:
    return share / (1 - share)


def _slope_of_share(odds: Numbers) -> Numbers:
    return (1 + odds) ** -2


def share_explained(g: float | None, scale: float, r2: float, n: float, p: float) -> Effect:
    """The posterior of the true R², φ / (1 + φ) for φ = |Xβ|² / nσ², which needs no slopes.

    Given g and σ, nφ / s is noncentral χ² with p degrees of freedom, for s = g / (1 + g). Over σ
    it becomes χ² with p + 2J, where J is negative binomial of size (n − 1)/2 and rate sR².
    Under the prior, nφ / g is χ² with p degrees of freedom.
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
    prior = (
        stats.betaprime(p / 2, 1 / 2, scale=scale**2)
        if g is None
        else stats.gamma(p / 2, scale=2 * g / n)
    )
    posterior = GammaMixture(*np.hstack(parts))
    share = partial(Transformed, f=_share, inverse=_odds, slope=_slope_of_share, ends=(0, 1))
    return Effect("the share of variance explained", share(posterior), share(prior))
