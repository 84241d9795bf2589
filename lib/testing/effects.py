"""How large is the effect, if there is one? Its posterior under H1, beside its prior.

A Bayes factor asks whether an effect exists. Given that it does, Bayes' formula

    g(θ | x) = g(θ) p_θ(x) / m1(x)

gives its size: the posterior median, and a credible interval with equal tails.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import dct
from scipy.special import ndtri

from lib.checks import AccuracyError, Floats, Numbers, as_floats, as_probability
from lib.laws import Law
from lib.numerics.integration.integrate import TOLERANCE, log_integral
from lib.numerics.logspace import log_add
from lib.numerics.roots import root
from lib.regions import REALS, Region, theta
from lib.results import Plottable, named_mapping, plain

#: Around a peak, in its standard deviations: where a quantile or an integral should look first.
AROUND_PEAK = np.array([-8, -3, 0, 3, 8.0])
_ANGLES = np.pi * (np.arange(256) + 0.5) / 256  # of the Chebyshev points
_TAIL = 5e-4  # beyond this level, an absolute error of 5e-10 in F is no longer small
_CLOSE_SCORE = 1e-8  # F is not known more finely, so the search for a quantile may end here


class Distribution(Protocol):
    """What an estimate needs of a law. Those of scipy.stats and of ``lib`` have it."""

    def pdf(self, x: Numbers, /) -> Numbers: ...
    def cdf(self, x: Numbers, /) -> Numbers: ...
    def ppf(self, q: Numbers, /) -> Numbers: ...


class NumericalLaw(ABC):
    """A law whose quantiles are found by solving F(x) = q, starting from its ``landmarks``."""

    @property
    @abstractmethod
    def landmarks(self) -> Floats:
        """Points that show where the mass lies; two or more."""

    @abstractmethod
    def pdf(self, x: Numbers) -> Numbers:
        """The density, on an array."""

    @abstractmethod
    def _cdf(self, x: float) -> float: ...

    @cached_property
    def _known(self) -> dict[float, float]:
        return {-math.inf: 0.0, math.inf: 1.0}

    def cdf(self, x: Numbers) -> Numbers:
        """P(X ≤ x)."""
        points = np.ravel(x).tolist()
        self._known.update({point: self._cdf(point) for point in set(points) - set(self._known)})
        return plain(np.clip([self._known[point] for point in points], 0, 1).reshape(np.shape(x)))

    def ppf(self, q: Numbers) -> Numbers:
        """The least x with P(X ≤ x) ≥ q, for 0 < q < 1."""
        return plain(np.reshape([self._quantile(level) for level in np.ravel(q)], np.shape(q)))

    def _quantile(self, q: float) -> float:
        marks = np.unique(self.landmarks).tolist()
        cdf = self._rough_cdf if _TAIL < q < 1 - _TAIL else self.cdf
        while not (at := bisect_left(marks, q, key=cdf)) % len(marks):
            reach = 4 * (marks[-1] - marks[0])
            if not 0 < reach < math.inf:
                raise AccuracyError(f"The quantile of level {q:g} is beyond what floats resolve.")
            marks = [*marks, marks[-1] + reach] if at else [marks[0] - reach, *marks]
        low, high = marks[at - 1 : at + 1]
        if self._atom(high) > cdf(high) - q:
            return high

        def excess(x: float) -> float:  # as normal scores, which are nearly linear in x
            gap = ndtri(min(max(cdf(x), 1e-300), 1 - 1e-16)) - ndtri(q)
            return gap if abs(gap) > _CLOSE_SCORE else 0.0

        return root(excess, low, high)

    def _rough_cdf(self, x: float) -> float:
        """F(x) to an absolute error, where that is faster."""
        return self.cdf(x)

    def _atom(self, x: float) -> float:
        return 0.0


@dataclass(frozen=True, eq=False)
class Updated(NumericalLaw):
    """The law proportional to exp(log_f) times a ``prior``, or to exp(log_f) alone on a region.

    ``log_f`` maps an array to an array; to be pickled, it is a module's function or a partial of
    one. ``hints`` are a few points around its peak.

    >>> law = Updated(lambda x: -(x**2) / 2, [-1, 1], theta > 0)
    >>> round(law.ppf(0.95), 6)
    1.959964
    """

    log_f: Callable[[Floats], Floats]
    hints: ArrayLike
    region: Region = REALS
    prior: Law | None = None

    def log_mass(self, region: Region) -> float:
        """The logarithm of the integral over a region, before it is normalised."""
        region &= self.region
        if self.prior is not None:
            return self.prior.log_expect(self.log_f, region, self.hints)
        return log_add(
            log_integral(self.log_f, lo, hi, self.hints) for lo, hi, *_ in region.intervals
        )

    @cached_property
    def log_total(self) -> float:
        """The logarithm of the normalising constant."""
        return self.log_mass(REALS)

    @property
    def landmarks(self) -> Floats:
        of_prior = () if self.prior is None else self.prior.landmarks
        marks = np.concatenate([np.ravel(self.hints), self.region.ends, of_prior])
        return marks[np.isfinite(marks)]

    def pdf(self, x: Numbers) -> Numbers:
        points = np.atleast_1d(as_floats(x, "x"))
        inside = self.region.contains(points)
        log_density = np.full(points.shape, -np.inf)
        log_density[inside] = self.log_f(points[inside]) - self.log_total
        if self.prior is not None:
            log_density += self.prior.logpdf(points)
        return plain(np.exp(log_density).reshape(np.shape(x)))

    @cached_property
    def _polynomial_cdf(self) -> Callable[[float], float] | None:
        """F from a Chebyshev series of the density round its peak, if that holds all the mass."""
        first, last = np.min(self.hints), np.max(self.hints)
        low = max(first - (last - first) / 4, self.region.lo)
        high = min(last + (last - first) / 4, self.region.hi)
        if not -math.inf < low < high < math.inf:
            return None
        with np.errstate(all="ignore"):  # a NaN fails the checks below
            areas = self.pdf(low + (high - low) * (1 + np.cos(_ANGLES)) / 2) * (high - low) / 2
            series = dct(areas) / _ANGLES.size
            orders = np.arange(1, _ANGLES.size - 1)
            integral = (series[:-2] - series[2:]) / (2 * orders)

        def cdf(x: float) -> float:
            angle = math.acos(min(max(2 * (x - low) / (high - low) - 1, -1), 1))
            return integral @ (np.cos(orders * angle) - (-1.0) ** orders)

        converged = abs(series[-16:]).max() < TOLERANCE
        return cdf if converged and abs(cdf(high) - 1) < 5 * TOLERANCE else None

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_polynomial_cdf"}

    def _rough_cdf(self, x: float) -> float:
        return self._polynomial_cdf(x) if self._polynomial_cdf else self.cdf(x)

    def _cdf(self, x: float) -> float:
        return math.exp(self.log_mass(theta <= x) - self.log_total)

    def _atom(self, x: float) -> float:
        if self.prior is None or not self.prior.has_atoms:
            return 0.0
        return math.exp(self.log_mass(theta == x) - self.log_total)


@dataclass(frozen=True, eq=False)
class Transformed:
    """The law of f(X), for a rising function f with the given inverse, slope and range."""

    law: Distribution
    f: Callable[[Numbers], Numbers]
    inverse: Callable[[Numbers], Numbers]
    slope: Callable[[Numbers], Numbers]
    ends: tuple[float, float]

    def pdf(self, y: Numbers) -> Numbers:
        inside = np.greater(y, self.ends[0]) & np.less(y, self.ends[1])
        x = self.inverse(np.where(inside, y, self.f(1.0)))  # any point inside will do
        return plain(inside * self.law.pdf(x) / self.slope(x))

    def cdf(self, y: Numbers) -> Numbers:
        with np.errstate(divide="ignore"):
            return self.law.cdf(self.inverse(np.clip(y, *self.ends)))

    def ppf(self, q: Numbers) -> Numbers:
        return self.f(self.law.ppf(q))


@dataclass(frozen=True, repr=False, eq=False)
class Effect(Plottable):
    """The posterior of an effect under H1, as ``factor.estimate`` gives it.

    ``plot()`` draws the prior, the posterior and the 95% credible interval.

    Attributes
    ----------
    name : str
        The effect, in words.
    posterior, prior : law
        Each has ``pdf``, ``cdf`` and ``ppf``. The prior is None if it is improper.
    null : float or None
        The effect under H0.
    error : float
        The largest standard error of the median and the 95% interval's ends; 0 unless simulated.

    Examples
    --------
    >>> from lib import bf
    >>> bf.binomial(61, 100).estimate
    Under H1, the rate has posterior median 0.609 and 95% credible interval 0.512 to 0.700.
    """

    name: str
    posterior: Distribution
    prior: Distribution | None = None
    null: float | None = 0.0
    error: float = 0.0

    @cached_property
    def median(self) -> float:
        """The posterior median."""
        return float(self.quantile(0.5))

    def quantile(self, q: ArrayLike) -> Numbers:
        """Quantiles of the posterior.

        Parameters
        ----------
        q : float or array_like
            Levels strictly between 0 and 1.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from lib import bf
        >>> bf.binomial(1, 1).estimate.quantile([0.25, 0.81]).round(6)
        array([0.5, 0.9])
        """
        levels = as_floats(q, "q")
        for level in levels.flat:
            as_probability(level, "q")
        return plain(self.posterior.ppf(levels))

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The credible interval with equal tails.

        Parameters
        ----------
        level : float
            The posterior probability inside it, strictly between 0 and 1.

        Returns
        -------
        (float, float)

        Examples
        --------
        >>> from lib import bf
        >>> [round(end, 3) for end in bf.binomial(61, 100).estimate.interval(0.95)]
        [0.512, 0.7]
        """
        tail = (1 - as_probability(level, "level")) / 2
        low, high = self.quantile([tail, 1 - tail]).tolist()
        return low, high

    def _rounded(self) -> list[str]:
        """The median and the ends of the 95% interval, as text."""
        low, high = self.interval()
        width = high - low or abs(high) or 1.0
        decimals = max(2 - math.floor(math.log10(width)), 0)  # three digits of the width
        digits = 3 + math.floor(math.log10(max(abs(low), abs(high), width) / width))
        return [
            f"{x:z.{decimals}f}" if decimals < 10 and abs(x) < 1e10 else f"{x:.{digits}g}"
            for x in (self.median, low, high)
        ]

    def _in_words(self) -> str:
        median, start, end = self._rounded()
        simulated = f" (simulated, standard error {self.error:.1g})" if self.error else ""
        return (
            f"{self.name} has posterior median {median} and 95% credible interval "
            f"{start} to {end}{simulated}"
        )

    def __str__(self) -> str:
        return f"Under H1, {self._in_words()}."


@dataclass(frozen=True, repr=False, eq=False)
class Effects(Plottable, Mapping[Hashable, Effect]):
    """Several estimates: a regression's slopes by name, or those of an array of factors.

    ``effects[name]`` is one :class:`Effect`. ``median``, ``quantile`` and ``interval`` give the
    values of all, by name or in the shape of the array. ``plot()`` draws their intervals.

    Examples
    --------
    >>> from lib import bf
    >>> bf.binomial([1, 9], 10).estimate.median.round(3)
    array([0.148, 0.852])
    """

    parts: Mapping[Hashable, Effect]
    _arrange: Callable[[list[float]], Numbers] | None = field(default=None)

    def _gather(self, values: list[float], title: str) -> Numbers:
        return self._arrange(values) if self._arrange else named_mapping(self, values, title)

    @property
    def median(self) -> Numbers:
        """The posterior median of each effect."""
        return self._gather([part.median for part in self.values()], "median")

    def quantile(self, q: float) -> Numbers:
        """Each effect's posterior quantile of level ``q``.

        Parameters
        ----------
        q : float
            A probability, strictly between 0 and 1.

        Returns
        -------
        Series or ndarray
            By name, or in the shape of the array of factors.

        Examples
        --------
        >>> from lib import bf
        >>> bf.binomial([0, 1], 1).estimate.quantile(0.25).round(3)
        array([0.134, 0.5  ])
        """
        return self._gather([part.quantile(as_probability(q, "q")) for part in self.values()], "q")

    def interval(self, level: float = 0.95) -> tuple[Numbers, Numbers]:
        """The lower ends of the credible intervals, and the upper ends.

        Parameters
        ----------
        level : float
            The posterior probability of each interval, whose tails are equal.

        Returns
        -------
        tuple
            Two results of :meth:`quantile`.

        Examples
        --------
        >>> from lib import bf
        >>> low, high = bf.binomial([0, 1], 1).estimate.interval(0.5)
        >>> high.round(3)
        array([0.5  , 0.866])
        """
        tail = (1 - as_probability(level, "level")) / 2
        return self.quantile(tail), self.quantile(1 - tail)

    def __getitem__(self, name: Hashable) -> Effect:
        return self.parts[name]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.parts)

    def __len__(self) -> int:
        return len(self.parts)

    def __str__(self) -> str:
        if self._arrange:
            return "\n".join(f"{case}: {part}" for case, part in self.items())
        return f"Under H1, {'; '.join(part._in_words() for part in self.values())}."
