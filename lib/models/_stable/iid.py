"""Likelihoods and their integrals for independent observations from any family."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from lib.checks import AccuracyError, Floats, Numbers
from lib.laws import Piece
from lib.models._stable.long_samples import Sketch
from lib.models._stable.members import Members
from lib.models._stable.numerics import LogMarginal, LogRatio, NumericsFromLaw
from lib.models.priors import ConditionalPrior, stretches
from lib.numerics.logspace import log_add
from lib.numerics.roots import switch_points

_MAGNITUDES = 10.0 ** np.arange(-18, 18.1, 0.25)  # the unit of θ is not known
_SCALES = np.concatenate([-_MAGNITUDES[::-1], [0], _MAGNITUDES])
_MAX_HINTS = 12  # each observation used as a breakpoint costs a panel of the integral
_MAX_ATOMS = 4096  # a law with more is scanned like a density
_SKETCH_FROM = 1000  # the count of distinct values from which a sketch saves time
_ROUNDING = 4e-15  # the relative error of one of scipy's log densities
_QUADRATURE = 1e-11  # the relative error of an integral


@dataclass(eq=False)
class SampleMarginal(LogMarginal):
    """log m(x) under one prior, for each sample along the last axis."""

    members: Members
    samples: Floats
    prior: ConditionalPrior
    value: Numbers

    def __float__(self) -> float:
        return float(self.value)

    def log_update(self, theta: Floats) -> Floats:
        return np.fmax(self.members.log_likelihoods(theta, self.samples), -np.inf) - self.value

    def __sub__(self, other: SampleMarginal) -> LogRatio:
        error = _ROUNDING * (abs(self.value) + abs(other.value) + self.samples.shape[-1])
        error = error + _QUADRATURE * bool(self.prior.pieces or other.prior.pieces)
        with np.errstate(invalid="ignore"):
            return LogRatio(self.value - other.value, np.where(np.isfinite(error), error, 0.0))


class IIDNumerics(NumericsFromLaw):
    """The computations for :class:`IID`."""

    has_flat_ratios = True

    @cached_property
    def members(self) -> Members:
        return self.model._members

    def checked_log_likelihoods(self, thetas: Floats, samples: Floats) -> Floats:
        """log p_θ(x), refusing a θ at which the family is not defined."""
        values = self.members.log_likelihoods(thetas, samples)
        if (undefined := np.isnan(values).reshape(thetas.size, -1).any(axis=1)).any():
            raise ValueError(
                f"family({thetas[undefined][0]:g}) is not a valid law; keep the hypotheses and "
                "the prior to valid parameters, or say which these are with IID(..., space=)."
            )
        return values

    def log_marginals(self, data: Floats, *priors: ConditionalPrior) -> list[SampleMarginal]:
        return [SampleMarginal(self.members, data, p, self._log_marginal(data, p)) for p in priors]

    def _log_marginal(self, samples: Floats, prior: ConditionalPrior) -> Numbers:
        total = np.full(samples.shape[:-1], -np.inf)
        if prior.atoms.size:
            fits = self.checked_log_likelihoods(prior.atoms, samples)
            total = np.logaddexp.reduce(fits.T + prior.log_probs, axis=-1).T
        if not prior.pieces:
            return total
        rows = samples.reshape(-1, samples.shape[-1])
        integrals = [self._log_integral(row, prior) for row in rows]
        return np.logaddexp(total, np.reshape(integrals, samples.shape[:-1]))

    def _log_integral(self, sample: Floats, prior: ConditionalPrior) -> float:
        values, counts = np.unique(sample, return_counts=True)
        edges = self._support_edges(values)
        hints = np.append(_some_of(values), edges)
        log_likelihood = partial(self.members.log_likelihoods, samples=values, counts=counts)
        poles = edges[log_likelihood(edges) == np.inf]
        sketch = Sketch(self.members, values, counts) if values.size > _SKETCH_FROM else None

        def over(piece: Piece) -> float:
            if piece.family.discrete:
                return piece.log_expect(log_likelihood, hints=hints)
            if sketch:
                with suppress(AccuracyError):
                    parts = stretches(piece.carrier, edges)
                    return log_add(sketch.log_integral(piece, part, hints) for part in parts)
            parts = stretches(piece.carrier, poles)  # a pole must be a limit of an integral
            return log_add(piece.log_expect(log_likelihood, part, hints) for part in parts)

        return log_add(over(piece) for piece, _ in prior.pieces)

    def breakpoints(self, data: Floats) -> Floats:
        """Some observations, in case θ is a location, and the θ at which the support meets them."""
        values = np.unique(data)
        return np.append(_some_of(values), self._support_edges(values))

    def _support_edges(self, values: Floats) -> Floats:
        """The θ at which an end of the support meets sorted data: the likelihood may jump there."""
        if not self.members.support_moves:
            return np.empty(0)

        def meeting(end: int, x: float) -> Floats:
            found = self._solve(lambda thetas: self.members.supports(thetas)[end] - x)
            return np.where(np.abs(found - x) < 1e-13 * abs(x), x, found)  # θ is the end itself

        return np.union1d(meeting(0, values[0]), meeting(1, values[-1]))

    @cached_property
    def _all_scales(self) -> Floats:
        """Valid parameters of every size, crowding towards the ends of the space."""
        grid = np.unique(np.add.outer([0.0, *self.model.space.ends], _SCALES))
        grid = np.unique(grid.round()) if self.model.whole_theta else grid
        return grid[self.model.space.contains(grid)]

    def _solve(self, f: Callable[[Floats], Floats]) -> Floats:
        """The parameters at which ``f`` changes sign."""
        grid, whole = self._all_scales, self.model.whole_theta
        return switch_points(lambda thetas: np.fmax(f(thetas), -np.inf), grid, whole=whole)[0]

    def power_grid(self, cutoff: float) -> Floats:
        def excess(log_level: float, thetas: Floats) -> Floats:
            return self.members.evaluate("logcdf", thetas, cutoff) - log_level

        found = [self._solve(partial(excess, math.log(level))) for level in (0.01, 0.5, 0.99)]
        return np.concatenate([self._all_scales, *found])

    def jumps(self, thetas: Floats) -> Floats:
        points = [self.members.supports(thetas).ravel()]
        if self.members.measure != "Lebesgue":
            atoms = [self.members.law(theta).atoms() for theta in thetas]
            points += [listed for listed in atoms if listed.size < _MAX_ATOMS]
        found = np.unique(np.concatenate(points))
        return found[np.isfinite(found)]

    def sample_each(self, thetas: Floats, rng: np.random.Generator) -> Floats:
        """One sample for each parameter, as rows."""
        if not self.members.takes_arrays:
            return np.array([self.model.sample(theta, rng=rng) for theta in thetas.tolist()])
        levels = rng.random((self.model.n or 1, thetas.size))
        return self.members.quantiles(thetas, levels).T


def _some_of(values: Floats) -> Floats:
    """A few sorted values, evenly spread; fewer from a long sample, where each costs more."""
    count = min(values.size, _MAX_HINTS if values.size <= _SKETCH_FROM else 3)
    return values[np.linspace(0, values.size - 1, count).round().astype(int)]
