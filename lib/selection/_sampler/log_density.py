"""A log density, moved from a box to the whole space.

A parameter with one bound becomes the logarithm of its distance from it, and one with two bounds
becomes a logit. The density gains the Jacobian, so its integral stays the same.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit

from lib.checks import AccuracyError, Floats, Mask, as_floats
from lib.selection._sampler.user_function import RowFunction, UserFunction, on_rows

Bound: TypeAlias = tuple[float | None, float | None] | None
Bounds: TypeAlias = Sequence[Bound] | Floats | None
MOST_PARAMETERS = 50
_LARGEST_LOST_SHARE = 1e-4  # of the posterior, beyond what floats resolve: far below any error
_CHUNK = 4096  # evaluations between reports of progress


class Box:
    """Bounds on parameters x, and the map from unconstrained coordinates z."""

    def __init__(self, bounds: Bounds, dimension: int) -> None:
        if dimension > MOST_PARAMETERS:
            raise ValueError(
                f"The model has {dimension} parameters; give at most {MOST_PARAMETERS}, "
                "by integrating some out."
            )
        self.lower, self.upper = _as_bounds(bounds, dimension)
        has_lower, has_upper = np.isfinite(self.lower), np.isfinite(self.upper)
        self.bounded = has_lower | has_upper
        self.two_sided, self._one = has_lower & has_upper, has_lower ^ has_upper
        self._low, self._high = self.lower[self.two_sided], self.upper[self.two_sided]
        self._origin = np.where(has_lower, self.lower, self.upper)[self._one]
        self._side = np.where(has_lower, 1.0, -1.0)[self._one]

    def contains(self, x: Floats) -> Mask:
        """Whether each row lies strictly inside the bounds."""
        return np.asarray(((self.lower < x) & (x < self.upper)).all(axis=1))

    def constrain(self, z: Floats) -> Floats:
        """The parameters that belong to the rows of z."""
        if not self.bounded.any():
            return z
        x, logits = z.copy(), z[:, self.two_sided]
        with np.errstate(over="ignore"):
            x[:, self._one] = self._origin + self._side * np.exp(z[:, self._one])
        gap = (self._high - self._low) * expit(-np.abs(logits))
        x[:, self.two_sided] = np.where(logits < 0, self._low + gap, self._high - gap)
        return x

    def unconstrain(self, x: Floats) -> Floats:
        """The coordinates z of the rows of x."""
        z, between = x.copy(), x[:, self.two_sided]
        z[:, self._one] = np.log(self._side * (x[:, self._one] - self._origin))
        z[:, self.two_sided] = np.log(between - self._low) - np.log(self._high - between)
        return z

    def log_jacobian(self, z: Floats) -> Floats:
        """log |dx/dz| at each row."""
        logits = z[:, self.two_sided]
        slopes = np.log(self._high - self._low) + 2 * log_expit(logits) - logits
        return z[:, self._one].sum(axis=1) + slopes.sum(axis=1)

    def checked(self, x: Floats, name: str) -> Floats:
        """The rows, if none is on or beyond a bound."""
        if not (inside := self.contains(x)).all():
            raise ValueError(
                f"{name} holds {point_words(x[inside.argmin()])}, which is not strictly inside "
                "the bounds; move it inside, or correct the bounds."
            )
        return x

    def refuse_mass_at_the_limits(self, z: Floats, shares: Floats) -> None:
        """Refuse a posterior that continues within a thousand floats of a bound."""
        x = np.clip(self.constrain(z)[:, self.bounded], -1e308, 1e308)
        gap = np.minimum(x - self.lower[self.bounded], self.upper[self.bounded] - x)
        close = (gap < 1e3 * np.spacing(np.abs(x))) | (gap < 1e-290) | (np.abs(x) > 1e290)
        if shares[close.any(axis=1)].sum() > _LARGEST_LOST_SHARE:
            raise AccuracyError(
                "Part of the posterior lies closer to a bound than floats resolve. Check that the "
                "function is not a negative log likelihood, or else write the model in the "
                "logarithm or logit of that parameter."
            )


class LogDensity:
    """log(likelihood × prior) on unconstrained coordinates z; 0 density where it is undefined."""

    def __init__(self, log_joint: RowFunction, box: Box) -> None:
        self._log_joint, self.box, self.dimension = log_joint, box, len(box.lower)
        self.evaluations = 0
        self.fence: Floats | None = None  # the least and greatest z at which it is trusted
        self.report: Callable[[int], object] = lambda _: None

    def __call__(self, z: Floats) -> Floats:
        """The log density of z, over the last axis."""
        values = self.with_gaps(z.reshape(-1, self.dimension))
        return np.where(np.isnan(values), -np.inf, values).reshape(z.shape[:-1])

    def with_gaps(self, z: Floats) -> Floats:
        """The log density of the rows of z, with NaN where ``log_joint`` gave NaN or +inf."""
        values = self.on_own_scale(self.box.constrain(z))
        if self.fence is not None:
            values[((z < self.fence[0]) | (z > self.fence[1])).any(axis=1)] = -np.inf
        with np.errstate(invalid="ignore", over="ignore"):
            return values + self.box.log_jacobian(z) if self.box.bounded.any() else values

    def on_own_scale(self, x: Floats) -> Floats:
        """``log_joint`` at the rows of x. It is never called on or beyond a bound."""
        inside = np.flatnonzero(self.box.contains(x))
        values = np.full(len(x), -np.inf)
        for at in range(0, len(inside), _CHUNK):
            rows = inside[at : at + _CHUNK]
            values[rows] = self._log_joint(x[rows])
            self.report(len(rows))
        self.evaluations += len(inside)
        return np.where(values == np.inf, np.nan, values)

    def is_noise(self, z: Floats) -> Mask:
        """Whether rounding swamps the value at each row, as far out in a difference of gammaln.

        A jump also bends the values, but only once among seven close points.
        """
        values = self(z * (1 + 1e-12 * np.arange(-3, 4))[:, None, None])
        with np.errstate(invalid="ignore"):
            steps = np.abs(np.diff(values, 2, axis=0))
        return np.asarray((np.isfinite(steps) & (steps > 0.1)).sum(axis=0) > 2)

    def refuse_zeros(self, z: Floats, name: str) -> Floats:
        """The log density at the rows of z, which must be finite."""
        heights = self(z)
        if not (finite := np.isfinite(heights)).all():
            raise ValueError(
                f"log_joint is not finite at {self.words(z[finite.argmin()])}, in {name}; "
                "give points where likelihood and prior are positive."
            )
        return heights

    def words(self, z: Floats) -> str:
        """The parameters at one point z, for a message."""
        return point_words(self.box.constrain(z[None])[0])


def from_starts(
    log_joint: UserFunction, start: ArrayLike | None, bounds: Bounds
) -> tuple[LogDensity, Floats]:
    """The density of a user's ``log_joint``, and the coordinates z of the starting points."""
    x = as_starts(start)
    d = x.shape[1]
    box = Box(bounds, d)
    z = box.unconstrain(box.checked(x, "start"))
    nudges = 0.01 * np.sin(np.arange((d + 2) * d)).reshape(d + 2, d)
    nudges[0] = 0
    trial = box.constrain(z[0] + nudges * np.where(z[0] == 0, 1, z[0]))
    density = LogDensity(on_rows(log_joint, "log_joint", trial), box)
    density.refuse_zeros(z, "start")
    return density, z


def as_starts(start: ArrayLike | None) -> Floats:
    """One finite point, or several as rows, as a new (m, d) array."""
    x = np.array(as_floats(start, "start"), ndmin=2)
    if x.ndim > 2 or not x.size:
        raise ValueError(f"start has shape {x.shape}; give one number for each parameter.")
    if not np.isfinite(x).all():
        raise ValueError("start has a missing or infinite value; give finite numbers.")
    return x


def point_words(x: Floats) -> str:
    """A point, for a message."""
    return "(" + ", ".join(f"{value:.4g}" for value in x) + ")"


def _as_bounds(bounds: Bounds, dimension: int) -> tuple[Floats, Floats]:
    if bounds is None:
        bounds = [None] * dimension
    if isinstance(bounds, list | tuple) and len(bounds) == dimension:
        bounds = [(None, None) if pair is None else pair for pair in bounds]
    pairs = np.atleast_2d(as_floats(bounds, "bounds"))  # None becomes NaN
    if pairs.shape != (dimension, 2):
        raise ValueError(
            f"bounds has shape {pairs.shape}; give a (lower, upper) pair for each of the "
            f"{dimension} parameters, with None for no bound."
        )
    lower, upper = np.where(np.isnan(pairs), [-math.inf, math.inf], pairs).T
    if (empty := lower >= upper).any():
        raise ValueError(
            f"bounds holds {point_words(pairs[empty.argmax()])}; put each lower bound first, "
            "below its upper bound."
        )
    return lower, upper
