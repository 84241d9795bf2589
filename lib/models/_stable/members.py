"""A user's family θ ↦ law, called on whole arrays of θ where it allows that.

Freezing one scipy law costs as much as ten thousand density evaluations, and most families, such
as ``lambda t: stats.cauchy(t)``, take an array as readily as a number.
"""

import math
import warnings
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import special, stats
from scipy.stats.distributions import rv_frozen

from lib.checks import Floats, Mask, Numbers
from lib.laws import Law, LawLike, as_law
from lib.laws.adapt import Classic, shapes_and_arguments
from lib.laws.formulas import OWN_FORMULAS
from lib.numerics.roots import least_float, switch_points
from lib.regions import REALS, Region

# Parameter spaces most often end at 0 or 1, so those are probed from both sides.
_POSITIVE = np.array([1e-300, 0.01, 0.3, 0.5, 1 - 2**-53, 1, 1 + 2**-52, 2, 3, 10, 100])
_PROBES = np.concatenate([-_POSITIVE[::-1], [0], _POSITIVE])
_REMOTE = np.outer([1, -1], 10.0 ** np.arange(3, 16)).ravel()
_LAST_SCORE = 7.0  # the normal score beyond which quantiles are not trusted
_SCORES = np.concatenate([[-1e3, -100, -20], np.linspace(-7, 7, 29), [20, 100, 1e3]])
_WHOLE_PROBES = np.union1d(np.arange(-10.0, 11), np.outer([1, -1], 10.0 ** np.arange(2, 16)))
_LONG = 20_000  # values of x beyond which scipy's checks cost more than a law for each θ
# From this count on, differences of log-gamma values cost these families 3 digits or more.
_COUNTING, _LARGE_COUNT = ("poisson", "binom", "nbinom"), 300
_BLOCK = 2**18  # densities computed at once, which bounds the memory
_NEWER_NAMES = {"logsf": "logccdf", "ppf": "icdf"}


class Members:
    """The laws of a one-parameter family."""

    def __init__(self, family: Callable[[Numbers], LawLike]) -> None:
        self.family = family

    def law(self, theta: float) -> Law:
        """The member at one parameter value."""
        return as_law(self.family(float(theta)), f"family({theta:g})")

    def _try(self, theta: float) -> Law | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                return self.law(theta)
        except (ValueError, ArithmeticError):
            return None

    @cached_property
    def _example(self) -> tuple[float, Law]:
        for theta in (0.3, 3.0, *_PROBES[::-1].tolist(), *_REMOTE.tolist()):
            if (law := self._try(theta)) is not None:
                return theta, law
        raise ValueError(
            "family gives no valid law at any of the parameter values tried; "
            "give a function such as lambda t: stats.cauchy(t)."
        )

    @property
    def measure(self) -> str:
        """What the members have a density against."""
        law = self._example[1]
        if law.has_atoms and law.has_density:
            return "Lebesgue and counting"
        return "counting" if law.has_atoms else "Lebesgue"

    @cached_property
    def whole(self) -> bool:
        """Whether observations are whole numbers."""
        law = self._example[1]
        return not law.has_density and bool((law.landmarks % 1 == 0).all())

    @cached_property
    def takes_arrays(self) -> bool:
        """Whether an array of parameters gives the same densities as its entries do singly."""
        theta, law = self._example
        x = law.landmarks[law.landmarks.size // 2]
        try:
            with warnings.catch_warnings(action="ignore"):
                frozen = self.family(np.array([[theta * 1.25 + 0.125], [theta]]))
                together = _method(frozen, "log_density")(x)
        except (TypeError, ValueError, AttributeError):
            return False
        alone = _method(law, "log_density")(x)
        return np.shape(together) == (2, 1) and bool(np.isclose(together[1, 0], alone))

    @cached_property
    def whole_theta(self) -> bool:
        """Whether θ must be a whole number, as the number of trials of a binomial law must."""
        theta = self._example[0]
        return theta.is_integer() and all(self._try(theta + step) is None for step in (-1e-3, 1e-3))

    @cached_property
    def _template(self) -> tuple[Classic, dict[str, float | None]] | None:
        """scipy's family and its arguments, with None for θ, if θ is just handed on to it."""
        marker = np.full(2, self._example[0])
        frozen: rv_frozen = self.family(marker)
        if not isinstance(dist := getattr(frozen, "dist", None), Classic):
            return None
        shapes, given = shapes_and_arguments(dist, frozen.args, frozen.kwds)
        given = {key: None if given[key] is marker else given[key] for key in [*shapes, *given]}
        return (dist, given) if all(np.ndim(value) == 0 for value in given.values()) else None

    def _together(self, name: str, thetas: Floats) -> Callable[..., Numbers]:
        """A method of the members at an array of θ; without freezing a law, where that can be."""
        if self._template is None:
            return _method(self.family(thetas), name)
        dist, given = self._template
        arguments = {key: thetas if value is None else value for key, value in given.items()}
        if name == "log_density":
            largest_constant = max(filter(None, given.values()), default=0)
            return partial(_log_density, dist, arguments, largest_constant)
        return partial(getattr(dist, name), **arguments)

    def evaluate(self, name: str, thetas: Floats, x: Numbers) -> Floats:
        """A method of every member at ``x``, with θ on a new first axis; NaN where θ is invalid."""
        shape = (thetas.size, *np.shape(x))
        with np.errstate(all="ignore"):
            if self.takes_arrays and np.size(x) < _LONG:
                method = self._together(name, thetas.reshape(-1, *(1,) * np.ndim(x)))
                return np.broadcast_to(method(x), shape)
            laws = map(self._try, thetas.tolist())
            rows = [np.full(shape[1:], np.nan) if m is None else _method(m, name)(x) for m in laws]
            return np.reshape(rows, shape)

    def log_likelihoods(self, thetas: Floats, samples: Floats, counts: Numbers = 1) -> Floats:
        """log p_θ(x), with θ on the first axis; the last axis of ``samples`` is one sample.

        ``counts`` says how many times each of its values was seen.
        """
        result = np.empty((thetas.size, *samples.shape[:-1]))
        step = max(_BLOCK // samples.size, 1)
        with np.errstate(invalid="ignore", over="ignore"):
            for start in range(0, thetas.size, step):
                logs = self.evaluate("log_density", thetas[start : start + step], samples)
                result[start : start + step] = (logs * counts).sum(axis=-1)
        return result

    def quantiles(self, thetas: Floats, levels: Floats) -> Floats:
        """Quantiles of a family that takes arrays; ``levels`` has a column for each θ."""
        return self._together("ppf", thetas)(levels)

    def supports(self, thetas: Floats) -> Floats:
        """The lower and the upper ends of the members' supports; NaN where θ is invalid."""
        with np.errstate(all="ignore"):
            if self.takes_arrays:
                lo, hi = self._together("support", thetas)()
                return np.array(np.broadcast_arrays(lo, hi, thetas)[:2], dtype=float)
            laws = map(self._try, thetas.tolist())
            ends = [(math.nan, math.nan) if law is None else law.support() for law in laws]
            return np.reshape(ends, (-1, 2)).T

    @cached_property
    def _probed(self) -> Floats:
        return self.supports(_PROBES)

    @property
    def probes(self) -> Floats:
        """A few valid parameter values, of ordinary sizes."""
        valid = _PROBES[~np.isnan(self._probed[0]) & (np.round(_PROBES, 2) == _PROBES)]
        return valid if valid.size > 1 else self._example[0] * np.array([1.0, 2.0])

    @property
    def support_moves(self) -> bool:
        """Whether the support depends on θ."""
        ends = self._probed[:, ~np.isnan(self._probed[0])]
        return ends.shape[1] < 2 or bool((ends != ends[:, :1]).any())

    def values_near(self, theta: Numbers, steps: Floats) -> Floats:
        """For each θ, a row of observations at these normal scores, or extrapolated to them."""
        rows = []
        scores = np.clip(steps, -_LAST_SCORE, _LAST_SCORE)
        beyond = np.abs(steps - scores)
        for value in np.ravel(theta):
            law = self.law(value)
            x = law.ppf(special.ndtr(scores))
            end = np.where(steps < 0, *law.support())
            spread = np.ptp(law.ppf([0.16, 0.84])) + self.whole
            with np.errstate(all="ignore"):
                outward = x + np.sign(steps) * beyond * spread
                rows.append(np.where(np.isinf(end), outward, end + (x - end) / (1 + beyond) ** 3))
        return np.round(rows) if self.whole else np.array(rows)

    @cached_property
    def direction(self) -> int:
        """1 if the quantiles all rise with θ, -1 if they all fall, and otherwise 0."""
        quantiles = self.values_near(self.probes, np.linspace(-4, 4, 17))
        moves = np.diff(quantiles, axis=0)
        return int((moves >= 0).all()) - int((moves <= 0).all())

    @cached_property
    def has_monotone_ratio(self) -> bool:
        """Whether likelihood ratios are monotone in x, as far as a grid of θ and x shows."""
        if not self.direction:
            return False
        probes = self.probes
        x = np.unique(self.values_near(probes, _SCORES))
        logs = self.evaluate("log_density", probes, x[np.isfinite(x)])
        with np.errstate(invalid="ignore"):
            for lower, upper in zip(logs[:-1], logs[1:], strict=True):
                known = ~np.isnan(ratio := self.direction * (upper - lower))
                noise = 1e-12 * (1 + np.abs(np.maximum(lower, upper)[known][1:]))
                if (np.diff(ratio[known]) < -noise).any():
                    return False
        return True

    @cached_property
    def space(self) -> Region:
        """The interval of valid θ. Unless θ is whole, bounds are looked for within ±100 only."""
        probes = _WHOLE_PROBES if self.whole_theta else _PROBES
        valid = np.flatnonzero(self._is_valid(probes))
        if not valid.size:
            return REALS.named("theta")
        lo, hi = (-math.inf, False), (math.inf, False)
        if valid[0] > 0:
            lo = self._bound(probes[valid[0]], probes[valid[0] - 1])
        if valid[-1] < probes.size - 1:
            hi = self._bound(probes[valid[-1]], probes[valid[-1] + 1])
        return Region.interval(lo[0], hi[0], lo[1], hi[1], "theta")

    def _is_valid(self, thetas: Floats) -> np.ndarray:
        return ~np.isnan((self._probed if thetas is _PROBES else self.supports(thetas))[0])

    def _bound(self, good: float, bad: float) -> tuple[float, bool]:
        """The end of the space between a valid and an invalid θ, and whether it is closed."""
        if abs(good - bad) < 1e-15:
            return (good, True) if good in (-1, 0, 1) else (bad, False)
        if self.whole_theta:
            grid = np.sort([good, bad])
            last = switch_points(lambda thetas: self._is_valid(thetas) - 0.5, grid, whole=True)[0]
            return float(last[0] + (bad < good)), True
        side = math.copysign(1, good - bad)

        def holds(turned: Floats) -> Mask:
            return self._is_valid(side * turned.clip(side * bad, side * good))

        end = side * float(least_float(holds, (1,))[0])
        short = float(f"{end:.12g}")  # 0.3, rather than the valid float beside it
        end = short if abs(short - end) <= 4 * math.ulp(end) else end
        return end, bool(self._is_valid(np.array([end]))[0])


def _log_density(
    dist: Classic, arguments: dict[str, Numbers], largest_constant: float, x: Numbers
) -> Numbers:
    """scipy's log density, or this library's where large counts would cost scipy's its digits."""
    discrete = isinstance(dist, stats.rv_discrete)
    plain = (dist.logpmf if discrete else dist.logpdf)(x, **arguments)
    if dist.name not in _COUNTING or max(largest_constant, np.max(x, initial=0)) < _LARGE_COUNT:
        return plain
    shapes = [value for key, value in arguments.items() if key != "loc"]
    exact = OWN_FORMULAS[dist.name]["log_density"](x - arguments.get("loc", 0), *shapes)
    return np.where(np.isfinite(plain), exact, plain)


def _log_density_of_angle(law: Law, x: Numbers) -> Numbers:
    """Each piece that covers a turn of the circle repeats, as scipy's von Mises density does."""
    terms = []
    for piece in (piece for piece in law.pieces if not piece.family.discrete):
        lo, turn = piece.family.lo, piece.family.hi - piece.family.lo
        repeats = piece.family.is_circular or math.isclose(turn, math.tau)
        terms.append(piece.log_density(lo + (x - lo) % turn if repeats else x))
    return np.logaddexp.reduce(terms)


def _method(law: Any, name: str) -> Callable[..., Numbers]:
    """A method by one name, for scipy's frozen laws, its newer objects and this library's laws."""
    if name != "log_density":
        return getattr(law, name if hasattr(law, name) else _NEWER_NAMES[name])
    if hasattr(law, "dist"):
        return law.logpmf if isinstance(law.dist, stats.rv_discrete) else law.logpdf
    density = law.logpdf
    if isinstance(law, Law) and any(piece.family.name == "vonmises" for piece in law.pieces):
        density = partial(_log_density_of_angle, law)
    elif isinstance(law, Law) and len(law.pieces) == 1:
        return law.pieces[0].log_density
    if not hasattr(law, "logpmf"):
        return density
    return lambda x: np.where((atom := law.logpmf(x)) > -np.inf, atom, density(x))
