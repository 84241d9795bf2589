"""Marginal likelihoods of a sufficient statistic t, held as multiples of a likelihood.

At n = 1e9 a log likelihood can be 1e9 while the log Bayes factor is 1e-11, so subtracting one plain
log m(t) from another would leave no digit. Instead each part of the prior gives

    m(t) = p_θ(t) × factor

at a reference value of θ near the posterior's peak, and two parts are compared through the
likelihood ratio of their reference values.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lib.checks import AccuracyError, Floats, Numbers
from lib.laws import Family, Piece, as_law
from lib.models._stable.numerics import LogMarginal, LogRatio, Numerics, NumericsFromLaw
from lib.models.conjugate import Kernel, Update
from lib.models.priors import ConditionalPrior
from lib.numerics.logspace import log1mexp
from lib.regions import REALS, Region

_ROUNDING = 8 * math.ulp(1.0)  # the relative error of a formula of a few steps
_QUADRATURE = 1e-11  # the relative error of an integral
_PROMISED = 1e-8  # a closed form whose error may pass this gives way to an integral
_SMALL = 1e-3  # below this, the error of an integral would pass 1e-8 of its logarithm
_FAR_FROM_ZERO = 1e-4  # a θ that agrees so nearly with the prior's centre has lost 4 digits
# In standard errors. Beyond 9 a normal likelihood is below the rounding of its peak.
_FLANKS, _POWER_STEPS = np.linspace(-9, 9, 7), np.linspace(-10, 10, 41)
_Updates: TypeAlias = dict[Family, Update] | None


class Factored(NamedTuple):
    """The number p_reference(t) exp(log_factor + log_mass), with the error of its logarithm.

    ``log_mass`` holds weights and tail probabilities. It is kept apart because two hypotheses cut
    from one prior have the same ``log_factor``, which then cancels exactly.
    """

    reference: Numbers
    log_factor: Numbers
    log_mass: Numbers
    error: Numbers


@dataclass(eq=False)
class RelativeMarginal(LogMarginal):
    """log m(t) under one prior, for a number or an array ``t``."""

    numerics: SufficientNumerics
    t: Numbers
    prior: ConditionalPrior
    m: Factored

    def __float__(self) -> float:
        m = self.m
        return float(self.numerics.log_density(m.reference, self.t) + m.log_factor + m.log_mass)

    def log_update(self, theta: Floats) -> Floats:
        m, kernel = self.m, self.numerics.model.kernel(self.t)
        return kernel.log_ratio(theta, m.reference) - m.log_factor - m.log_mass

    def __sub__(self, other: RelativeMarginal) -> LogRatio:
        numerics, kernel = self.numerics, self.numerics.model.kernel
        ratio = _log_ratio(kernel(self.t), self.m, other.m)
        # With data far on the wrong side of a one-sided prior, the closed form is a huge factor
        # times a tiny tail, and their digits cancel. The integral starts from the edge instead.
        lost = self.m.error + other.m.error > _PROMISED * np.maximum(abs(ratio.value), 1)
        if not lost.any():
            return ratio
        value, error, t = np.array(ratio.value), np.array(ratio.error), np.asarray(self.t)[lost]
        m0, m1 = (_marginal(numerics, t, m.prior, None) for m in (self, other))
        value[lost], error[lost] = _log_ratio(kernel(t), m0, m1)
        return LogRatio(value[()], error[()])


def _log_ratio(kernel: Kernel, m0: Factored, m1: Factored) -> LogRatio:
    """log(m0 / m1)."""
    with np.errstate(all="ignore"):
        fit, factors = kernel.log_ratio(m0.reference, m1.reference), m0.log_factor - m1.log_factor
        # Decimal inputs are rounded too: 0.3 and 0.7 are not quite symmetric about 1/2.
        drift = kernel.elasticity(m0.reference) + kernel.elasticity(m1.reference)
        sizes = abs(fit) + abs(m0.log_factor) + abs(m1.log_factor) + drift
        error = _ROUNDING * (sizes * (m0.reference != m1.reference) + abs(factors))
        error = error + m0.error + m1.error
        value = fit + factors + (m0.log_mass - m1.log_mass)
    return LogRatio(value, np.where(np.isfinite(error), error, 0.0))


def _marginal(
    numerics: SufficientNumerics, t: Numbers, prior: ConditionalPrior, updates: _Updates
) -> Factored:
    """m(t) = ∫ p_θ(t) dΠ(θ), for a number or an array ``t``.

    ``updates`` keeps each family's closed form at this ``t``, for two hypotheses to share. If it
    is None, a family that is cut to a region is integrated instead.
    """
    if not prior.pieces and prior.atoms.size == 1:
        return Factored(prior.atoms[0], 0.0, 0.0, 0.0)
    with np.errstate(all="ignore"):
        parts = [_piece_marginal(numerics, t, *piece, updates) for piece in prior.pieces]
        if len(parts) == 1 and not prior.atoms.size:
            return parts[0]
        table = np.zeros((4, prior.atoms.size + len(parts), np.size(t)))
        table[0, len(parts) :] = prior.atoms[:, None]
        for row, part in enumerate(parts):
            for field, values in enumerate(part):
                table[field, row] = np.ravel(values)
        log_weights = np.append([p.log_weight + own for p, own in prior.pieces], prior.log_probs)
        mixed = _mix(numerics, np.ravel(t), Factored(*table), log_weights[:, None])
    return Factored(*(field.reshape(np.shape(t))[()] for field in mixed))


def _mix(numerics: SufficientNumerics, t: Floats, parts: Factored, log_weights: Floats) -> Factored:
    """The weighted sum of the rows of ``parts``, measured from where its largest term is."""
    height = numerics.log_density(parts.reference, t) + parts.log_factor + parts.log_mass
    best = np.fmax(height + log_weights, -np.inf).argmax(axis=0), np.arange(t.size)
    reference, log_factor = parts.reference[best], parts.log_factor[best]
    fits = numerics.model.kernel(t).log_ratio(parts.reference, reference)
    logs = np.fmax(fits + (parts.log_factor - log_factor), -np.inf) + parts.log_mass
    log_mass = np.logaddexp.reduce(logs + log_weights)
    spread = np.abs(logs).max(axis=0)
    near_zero = np.log1p((np.exp(log_weights) * np.expm1(logs)).sum(axis=0))
    error = np.nansum(parts.error * np.exp(logs + log_weights - log_mass), axis=0)
    error += _ROUNDING * (np.minimum(spread, 1) + np.abs(log_mass))
    return Factored(reference, log_factor, np.where(spread < 0.5, near_zero, log_mass), error)


def _piece_marginal(
    numerics: SufficientNumerics, t: Numbers, piece: Any, log_prior_mass: float, updates: _Updates
) -> Factored:
    """The marginal likelihood under the piece's family, conditioned on the piece's region."""
    kernel, family = numerics.model.kernel(t), piece.family
    first = piece.region.intervals[0]
    covers = first.lo <= family.lo and family.hi <= first.hi
    if not kernel.is_conjugate(family) or (updates is None and not covers):
        law = Piece(-log_prior_mass, piece.family, piece.region)
        values, where = np.unique(t, return_inverse=True)
        table = np.array([_integrated(numerics, value, law) for value in values.tolist()])
        return Factored(*(column[where].reshape(np.shape(t))[()] for column in table.T))
    updates = {} if updates is None else updates
    update = updates[family] = updates.get(family) or kernel.update(family)
    if covers:
        return Factored(update.reference, update.log_factor, 0.0, 0.0)
    ends = [
        (lo if lo > family.lo else -math.inf, hi if hi < family.hi else math.inf)
        for lo, hi, _, _ in piece.region.intervals
    ]
    log_mass = reduce(np.logaddexp, (update.posterior.log_between(*pair) for pair in ends))
    error = 16 * _ROUNDING * (1 + abs(log_mass) + abs(log_prior_mass))
    error = np.where(error < np.inf, error, 0.0)  # a mass of 0 is exact
    return Factored(update.reference, update.log_factor, log_mass - log_prior_mass, error)


def _integrated(numerics: SufficientNumerics, t: float, law: Any) -> Factored:
    reference, origin = numerics.rough_mode(t, law.family, law.region), law.family.loc
    crowded = abs(reference - origin) < _FAR_FROM_ZERO * abs(origin)
    if crowded and numerics.is_location and not law.family.discrete:
        # Only differences matter, and floats are finest near 0, so everything moves there.
        moved = Piece(law.log_weight, law.family.seen_from(origin), law.region.shifted(-origin))
        m = _relative_to(numerics, t - origin, reference - origin, moved)
        return m._replace(reference=reference)
    return _relative_to(numerics, t, reference, law)


def _relative_to(numerics: SufficientNumerics, t: float, reference: float, law: Piece) -> Factored:
    log_factor = numerics.log_mean_ratio(t, reference, law)
    if abs(log_factor) > _SMALL or not numerics.keeps_small_ratios:
        return Factored(reference, log_factor, 0.0, _QUADRATURE + _ROUNDING * abs(log_factor))

    # The mean ratio is near 1, so its excess over 1 is integrated instead, a sign at a time.
    def excess(sign: int) -> float:
        """E max(± (ratio - 1), 0)."""

        def log_excess(theta: Floats) -> Floats:
            logs = numerics.model.kernel(t).log_ratio(theta, reference)
            log_size = np.maximum(logs, 0) + log1mexp(-np.abs(logs))
            return np.where(sign * logs > 0, log_size, -np.inf)

        hints = np.append(numerics.breakpoints(t), reference)
        return math.exp(law.log_expect(log_excess, REALS, hints))

    try:
        gain, loss = excess(1), excess(-1)
    except AccuracyError:  # the prior spans so few floats that no more digits are to be had
        return Factored(reference, log_factor, 0.0, _QUADRATURE)
    return Factored(reference, math.log1p(gain - loss), 0.0, 0.01 * _QUADRATURE * (gain + loss))


class SufficientNumerics(Numerics):
    """The computations for a model with a sufficient statistic t."""

    #: Whether the kernel's ``log_ratio`` keeps its leading digits as two parameters come together.
    keeps_small_ratios = True
    #: Whether the likelihood depends on t − θ alone.
    is_location = False

    @abstractmethod
    def log_h(self, x: Floats, t: float) -> float:
        """log h(x): the factor of the sample's density that is free of θ."""

    def log_density(self, theta: Numbers, t: Numbers) -> Numbers:
        """log p_θ(t)."""
        with np.errstate(all="ignore"):
            return self.tails(theta).log_density(t)

    def support(self, thetas: Region) -> Region:
        """The statistics that are possible under some θ in ``thetas``, within ``outcomes``."""
        return REALS

    def log_marginals(self, data: Numbers, *priors: ConditionalPrior) -> list[RelativeMarginal]:
        updates: dict[Family, Update] = {}
        return [RelativeMarginal(self, data, p, _marginal(self, data, p, updates)) for p in priors]

    def has_closed_form(self, prior: ConditionalPrior) -> bool:
        return all(self.model.kernel(1.0).is_conjugate(piece.family) for piece, _ in prior.pieces)

    def breakpoints(self, data: Numbers) -> Floats:
        return self.model.kernel(data).thetas_near(_FLANKS)

    def power_grid(self, cutoff: float) -> Floats:
        outcomes = self.model.outcomes
        least = outcomes.lo + 1e-250 * (not self.model.discrete)  # room for n / t to be a float
        return self.model.kernel(min(max(cutoff, least), outcomes.hi)).thetas_near(_POWER_STEPS)

    def log_mean_ratio(self, t: float, reference: float, prior: Piece) -> float:
        """log ∫ p_θ(t) / p_reference(t) dΠ(θ), by quadrature."""
        log_ratio = self.model.kernel(t).log_ratio
        return prior.log_expect(lambda at: log_ratio(at, reference), REALS, self.breakpoints(t))

    def rough_mode(self, t: float, family: Family, region: Region) -> float:
        """A value of θ near the peak of likelihood × prior."""
        near = self.breakpoints(t)
        guesses = np.concatenate([near, [family.ppf(0.5)], region.ends]).clip(family.lo, family.hi)
        guesses = guesses[region.contains(guesses) & self.model.space.contains(guesses)]
        log_prior = np.nan_to_num(family.log_density(guesses), nan=0, posinf=0, neginf=0)
        height = self.log_density(guesses, t) + log_prior
        return float(guesses[height.argmax()] if (height > -np.inf).any() else np.median(near))


class DefaultNumerics(NumericsFromLaw, SufficientNumerics):
    """For a model that gives only its laws and its kernel."""

    def log_density(self, theta: Numbers, t: Numbers) -> Numbers:
        with np.errstate(all="ignore"):
            law = self.model.law(theta)
            return law.logpmf(t) if self.model.discrete else law.logpdf(t)

    def log_h(self, x: Floats, t: float) -> float:
        theta = float(np.median(self.breakpoints(t)))  # any would do; here both terms are moderate
        law = as_law(self.model.observation(theta))
        log_sample = np.sum(law.logpmf(x) if law.has_atoms else law.logpdf(x))
        return float(log_sample - self.log_density(theta, t))
