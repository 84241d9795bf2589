"""One member of a family of laws: its density, its masses and its expectations, as logarithms.

A mass comes from the tail formulas where they keep their digits, and from the integrator elsewhere.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import AccuracyError, Floats, Numbers
from lib.laws.formulas import Formulas, mirrored
from lib.numerics.integration.integrate import log_integral, log_terms
from lib.numerics.integration.quadrature import LogFunction
from lib.numerics.integration.sums import log_sum
from lib.numerics.logspace import log_add
from lib.numerics.masses import from_tails
from lib.regions import Interval, Region

_LANDMARK_LEVELS = np.array([1e-9, 1e-3, 0.16, 0.5, 0.84, 1 - 1e-3, 1 - 1e-9])
_LOG_EPSILON = math.log(2e-16)  # the rounding of a tail probability
_LOG_TOLERANCE = math.log(2e-11)  # a fifth of the promised 1e-10
_LOG_UNDERFLOW = -700.0  # just above the least float with full precision


@dataclass(frozen=True, repr=False)
class Family:
    """The law of ``loc + scale * Z``, where Z has a density or lives on the whole numbers."""

    name: str
    shapes: tuple[float, ...]
    loc: float
    scale: float
    discrete: bool
    formulas: Formulas = field(compare=False)
    standard_support: tuple[float, float] = field(compare=False)
    label: str = field(compare=False)
    kinks: tuple[float, ...] = field(default=(), compare=False)  # of Z's density, if known

    def __repr__(self) -> str:
        return self.label

    @property
    def lo(self) -> float:
        """The lower end of the support."""
        return self.loc + self.scale * self.standard_support[0]

    @property
    def hi(self) -> float:
        """The upper end of the support."""
        return self.loc + self.scale * self.standard_support[1]

    @property
    def is_circular(self) -> bool:
        """Whether the law is of an angle, so that its support is one turn of a circle."""
        return self.name in ("vonmises", "wrapcauchy")

    def _standardise(self, x: Numbers) -> Numbers:
        z = (np.asarray(x, dtype=float)[()] - self.loc) / self.scale
        if self.discrete and self.loc:  # 1.1 - 0.1 is not quite 1
            return np.where(np.round(z) + self.loc == x, np.round(z), z)
        return z

    def _standard_log_density(self, z: Numbers) -> Numbers:
        return self.formulas.log_density(z, *self.shapes)

    def log_density(self, x: Numbers) -> Numbers:
        """The log density at ``x``; for a discrete family, the log probability of ``x``."""
        with np.errstate(all="ignore"):
            z = self._standardise(x)
            if self.discrete:
                return np.where(z == np.floor(z), self._standard_log_density(z), -np.inf)[()]
            return self._standard_log_density(z) - math.log(self.scale)

    def ppf(self, q: Numbers) -> Numbers:
        """The quantile with probability ``q`` below it."""
        with np.errstate(all="ignore"):
            return self.loc + self.scale * self.formulas.ppf(q, *self.shapes)

    def isf(self, q: Numbers) -> Numbers:
        """The quantile with probability ``q`` above it."""
        with np.errstate(all="ignore"):
            return self.loc + self.scale * self.formulas.isf(q, *self.shapes)

    def rvs(self, size: int, rng: np.random.Generator) -> Numbers:
        """``size`` independent draws."""
        # numpy's samplers refuse a count that is held as a float.
        shapes = [int(s) if self.discrete and s.is_integer() else s for s in self.shapes]
        return self.loc + self.scale * self.formulas.rvs(*shapes, size=size, random_state=rng)

    def moments(self) -> tuple[float, float]:
        """The mean and the variance."""
        mean, variance = self.formulas.stats(*self.shapes)
        return float(self.loc + self.scale * mean), float(self.scale**2 * variance)

    @cached_property
    def _standard_landmarks(self) -> Floats:
        lo, hi = self.standard_support
        with np.errstate(all="ignore"):
            if self.formulas.has_ppf:
                z = self.formulas.ppf(_LANDMARK_LEVELS, *self.shapes)
            else:
                z = self._rough_quantiles()
        z = np.concatenate([z, self.kinks])
        return z[(z >= lo) & (z <= hi) & np.isfinite(z)]

    def _rough_quantiles(self) -> Floats:
        lo, hi = self.standard_support
        if self.discrete:
            mean, variance = self.formulas.stats(*self.shapes) if self.formulas.has_cdf else (0, 1)
            spread = np.round(mean + np.sqrt(variance) * np.array([-6, -3, -1, 0, 1, 3, 6]))
            return np.clip(np.append(spread[np.isfinite(spread)], 0), lo, hi)
        z, terms = log_terms(self._standard_log_density, lo, hi, self.kinks)
        below = np.cumsum(np.exp(terms))
        return z[np.searchsorted(below, _LANDMARK_LEVELS * below[-1])]

    @property
    def landmarks(self) -> Floats:
        """Points that show where the mass lies: quantiles from 1e-9 to 1 - 1e-9."""
        return self.loc + self.scale * self._standard_landmarks

    def log_between(self, a: Numbers, b: Numbers, log_slack: float = -math.inf) -> Numbers:
        """log P(a < X ≤ b), for numbers or arrays; an error of exp(``log_slack``) is let pass."""
        lo, hi = self.standard_support
        with np.errstate(all="ignore"):
            za, zb = self._standardise(a), self._standardise(b)
            if self.discrete:
                za, zb, lo = np.floor(za), np.floor(zb), lo - 1
            za, zb = np.maximum(za, lo), np.minimum(zb, hi)
            # Standardising may round the ends of a short interval together.
            empty = za >= zb if self.discrete else (za == hi) | (zb == lo) | (za > zb) | (a >= b)
            plain = empty | ((za == lo) & (zb == hi))
            result, size = self._from_tails(za, zb, lo, hi)
            result = np.where(plain, np.where(empty, -np.inf, 0.0), result)
            log_allowed = np.maximum(result + _LOG_TOLERANCE, log_slack)
            log_error = _LOG_EPSILON + (size if self.formulas.exact_tails else 0.0)
            doubtful = ~(plain | (log_error <= log_allowed))
            if doubtful.sum() > 2 and not self.formulas.exact_tails and self._has_direct_tails:
                doubtful &= ~(np.maximum(_LOG_EPSILON + size, _LOG_UNDERFLOW) <= log_allowed)
        if doubtful.any():
            ends = (np.broadcast_to(end, result.shape)[doubtful] for end in (a, b))
            result[doubtful] = [self._log_mass_directly(*pair) for pair in zip(*ends, strict=True)]
        return result[()]

    def _from_tails(self, a: Numbers, b: Numbers, lo: float, hi: float) -> tuple[Numbers, Numbers]:
        """log P(a < Z ≤ b) as a difference of the smaller tails, and the larger of the two."""
        formulas, shapes = self.formulas, self.shapes
        if not formulas.has_cdf:
            return np.nan, np.nan
        if (a == lo).all():
            return (formulas.logcdf(b, *shapes),) * 2
        if (b == hi).all():
            return (formulas.logsf(a, *shapes),) * 2
        ends = np.array(np.broadcast_arrays(a, b))
        below, above = formulas.logcdf(ends, *shapes), formulas.logsf(ends, *shapes)
        difference, size = from_tails(below, above)
        return np.where(np.isnan(below + above).any(axis=0), np.nan, difference), size

    @cached_property
    def _has_direct_tails(self) -> bool:
        """Whether scipy finds small tails directly, not as 1 less the rest: tried at 1e-9."""
        if not self.formulas.has_cdf:
            return False
        marks = self._standard_landmarks
        a, b = self.loc + self.scale * np.array([marks.min(), marks.max()])
        below = self.formulas.logcdf(self._standardise(a), *self.shapes)
        above = self.formulas.logsf(self._standardise(b), *self.shapes)
        summed = self._log_mass_directly(-math.inf, a), self._log_mass_directly(b, math.inf)
        return bool(np.allclose([below, above], summed, rtol=0, atol=1e-10))

    def _log_mass_directly(self, a: float, b: float) -> float:
        part = Interval(a, b, lo_closed=False)
        return min(self._integrate(np.zeros_like, part, ())[0], 0.0)

    def log_mass(self, region: Region) -> float:
        """log P(X ∈ region)."""
        result = log_add(self._log_mass_of(part) for part in region.intervals)
        if result > -math.inf:
            self._check_underflow(result)
        elif math.inf in (min(region.hi, self.hi), -max(region.lo, self.lo)):
            self._check_underflow(_LOG_UNDERFLOW)  # an endless tail cannot be empty
        return result

    def underflows_at(self, x: Floats) -> bool:
        """Whether, at some of ``x``, the density has no log form and is too small for a float."""
        if self.formulas.has_log_density:
            return False
        inside = x[(self.lo < x) & (x < self.hi)]
        return bool((self.log_density(inside) + math.log(self.scale) < _LOG_UNDERFLOW).any())

    def _check_underflow(self, log_value: float) -> None:
        """Refuse an answer set by the place where a density with no log form gives out."""
        if not self.formulas.has_log_density and _LOG_UNDERFLOW - 60 < log_value <= _LOG_UNDERFLOW:
            raise AccuracyError(
                f"The answer depends on {self} where scipy's density underflows; "
                "use a law that lies nearer the data, or a family with a log density."
            )

    def _log_mass_of(self, part: Interval) -> float:
        a, b = part.lo, part.hi
        if part.is_point:
            return float(self.log_density(a)) if self.discrete else -math.inf
        if self.discrete:
            first, last = self._whole_range(part)
            a, b = first - 0.5 + self.loc, last + 0.5 + self.loc
        if a <= self.lo and b >= self.hi:
            return 0.0
        return float(self.log_between(a, b))

    def _whole_range(self, part: Interval) -> tuple[float, float]:
        """The first and last whole values of Z that put X in ``part``."""
        a, b = self._standardise(part.lo), self._standardise(part.hi)
        first, last = part._replace(lo=a, hi=b).whole_ends()
        return max(first, self.standard_support[0]), min(last, self.standard_support[1])

    def log_expect(self, log_f: LogFunction, region: Region, hints: ArrayLike = ()) -> float:
        """log E[f(X); X ∈ region]."""
        parts = [self._integrate(log_f, part, hints) for part in region.intervals]
        self._check_underflow(max(parts, default=(0.0, 0.0))[1])
        return log_add(log_value for log_value, _ in parts)

    def _integrate(
        self, log_f: LogFunction, part: Interval, hints: ArrayLike
    ) -> tuple[float, float]:
        """log E[f(X); X ∈ part], and Z's log density at the peak of the integrand."""
        hints = np.asarray(hints, dtype=float).ravel()
        lo, hi = max(part.lo, self.lo), min(part.hi, self.hi)
        short = self.lo < lo and hi < self.hi and hi - lo < 1e-6 * self.scale
        standard = self.discrete or (bool(self.sharp_points) and not short)
        if standard:
            marks = np.append(self._standardise(hints), self._standard_landmarks)
            span = np.clip(self._standardise(part[:2]), *self.standard_support)
            lo, hi = self._whole_range(part) if self.discrete else span
        else:
            marks = np.append(hints, self.landmarks)
        peak = [-math.inf, 0.0]

        def log_integrand(u: Floats) -> Floats:
            x, z = (self.loc + self.scale * u, u) if standard else (u, self._standardise(u))
            density, factor = self._standard_log_density(z), log_f(x)
            values = np.where(np.fmin(density, factor) == -np.inf, -np.inf, density + factor)
            at = np.fmax(values, -np.inf).argmax()
            peak[:] = max(peak, [values[at], density[at]])
            return values

        total = (log_sum if self.discrete else log_integral)(log_integrand, lo, hi, marks)
        return total - (0.0 if standard else math.log(self.scale)), peak[1]

    @cached_property
    def sharp_points(self) -> tuple[float, ...]:
        """Where rounding x would blur the density, 0 aside: at poles, or on a very narrow peak."""
        if self.scale < 1e-6 * abs(self.loc):
            return (self.loc,)
        ends = {z for z in (0.0, *self.standard_support) if math.isfinite(z)}
        suspects = np.array([z for z in ends if self.loc + self.scale * z != 0])
        if not suspects.size:
            return ()
        with np.errstate(all="ignore"):
            offsets = np.multiply.outer([1e-14, 1e-12], [-1, 1])
            near, far = self._standard_log_density(np.add.outer(offsets, suspects))
        return tuple(self.loc + self.scale * suspects[(near > far + 0.01).any(axis=0)])

    def seen_from(self, origin: float) -> "Family":
        """The law of X - ``origin``, which floats resolve finely near 0."""
        if self.name != "beta" or origin != self.hi:
            return replace(self, loc=self.loc - origin)
        # 1 - Z is again a beta variable, so this end can be resolved as finely as the other.
        formulas = mirrored(self.formulas)
        return Family(
            "-beta", self.shapes[::-1], 0, self.scale, False, formulas, (-1, 0), self.label
        )
