"""The one kind of law that the library computes with: atoms plus a density.

A law is a weighted sum of pieces, each a simple law cut to a region:

    P(E) = Σ weight · Q(E ∩ region).

Mixing multiplies the weights; restricting shrinks the regions and divides the weights by the mass
that is left. Weights are logarithms, so a law may be restricted to a far tail.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Numbers, Seed, as_floats, as_probability
from lib.laws.atoms import Atoms
from lib.laws.family import Family
from lib.laws.piece import Piece
from lib.numerics.integration.endpoints import DivergenceError
from lib.numerics.integration.quadrature import LogFunction
from lib.numerics.logspace import log_add
from lib.numerics.roots import least_float
from lib.regions import REALS, Region, as_region
from lib.results import plain


@dataclass(frozen=True, repr=False, eq=False)
class Law:
    """A probability law on the line, made by ``point``, ``mixture``, ``restrict`` or ``as_law``.

    It has the usual methods of a scipy.stats law. Since it may have both atoms and a density,
    ``pmf`` describes the atoms alone and ``pdf`` the rest.

    Examples
    --------
    >>> from scipy import stats
    >>> from lib import mixture, point, theta
    >>> prior = mixture([(0.5, point(0)), (0.5, stats.norm(0, 1))])
    >>> prior.mass(theta <= 0), prior.pmf(0), round(prior.pdf(0), 4)
    (0.75, 0.5, 0.1995)
    """

    pieces: tuple[Piece, ...]
    label: str

    def __repr__(self) -> str:
        return self.label

    @property
    def has_atoms(self) -> bool:
        """Whether some point has positive probability."""
        return any(piece.family.discrete for piece in self.pieces)

    @property
    def has_density(self) -> bool:
        """Whether some of the mass is spread continuously."""
        return not all(piece.family.discrete for piece in self.pieces)

    @cached_property
    def carrier(self) -> Region:
        """A region outside which there is no mass; it spans the gaps of a law on whole numbers."""
        return Region(part for piece in self.pieces for part in piece.carrier.intervals)

    @cached_property
    def landmarks(self) -> Floats:
        """Sorted points that show where the mass lies: quantiles and ends of every piece."""
        marks = [(*piece.family.landmarks, *piece.carrier.ends) for piece in self.pieces]
        return np.unique(np.concatenate([[], *marks]))

    def support(self) -> tuple[float, float]:
        """The ends of the smallest interval that holds ``carrier``.

        Returns
        -------
        tuple of float
            Either may be infinite.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import as_law
        >>> as_law(stats.expon()).support()
        (0.0, inf)
        """
        return self.carrier.lo, self.carrier.hi

    def atoms(self) -> Floats:
        """The sorted atoms, leaving out endless tails that hold under 1e-16 of the mass.

        Returns
        -------
        ndarray
            Empty for a law with only a density.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point
        >>> law = mixture([(0.5, point(0)), (0.5, stats.uniform(0, 2))])
        >>> law.atoms()
        array([0.])
        """
        found = [piece.atoms() for piece in self.pieces if piece.family.discrete]
        return np.unique(np.concatenate([[], *found]))

    def log_mass(self, region: Region) -> float:
        """The logarithm of :meth:`mass`, accurate however small."""
        region = as_meant(as_region(region, "region"), self)
        return min(log_add(piece.log_mass(region) for piece in self.pieces), 0.0)

    def mass(self, region: Region) -> float:
        """P(region).

        Parameters
        ----------
        region : Region
            A set, such as ``theta <= 0``.

        Returns
        -------
        float
            Below 1e-308 only :meth:`log_mass` shows it.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point, theta
        >>> law = mixture([(0.5, point(0)), (0.5, stats.uniform(0, 2))])
        >>> round(law.mass(theta > 1), 4)
        0.25
        """
        return math.exp(self.log_mass(region))

    def log_expect(
        self, log_f: LogFunction, region: Region = REALS, hints: ArrayLike = ()
    ) -> float:
        """log ∫ f dP, for a function f ≥ 0.

        Parameters
        ----------
        log_f : callable
            The logarithm of f, on an array.
        region : Region
            Where to integrate; by default everywhere.
        hints : array_like
            Known peaks, kinks and jumps of f.

        Returns
        -------
        float
            The integral has a relative error of 1e-10.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import as_law
        >>> round(as_law(stats.norm()).log_expect(lambda x: x), 4)  # log E exp(X)
        0.5
        """
        return log_add(piece.log_expect(log_f, region, hints) for piece in self.pieces)

    def _log_density(self, x: ArrayLike, *, discrete: bool) -> Numbers:
        x = as_floats(x, "x")
        total = np.where(np.isnan(x), np.nan, -np.inf)
        with np.errstate(invalid="ignore"):
            for piece in self.pieces:
                if piece.family.discrete == discrete:
                    total = np.logaddexp(total, piece.log_density(x))
        return plain(total)

    def logpdf(self, x: ArrayLike) -> Numbers:
        """The logarithm of :meth:`pdf`."""
        return self._log_density(x, discrete=False)

    def logpmf(self, x: ArrayLike) -> Numbers:
        """The logarithm of :meth:`pmf`."""
        return self._log_density(x, discrete=True)

    def pdf(self, x: ArrayLike) -> Numbers:
        """The density of the continuous part, whose area is 1 less the mass of the atoms.

        Parameters
        ----------
        x : array_like
            Any number of points.

        Returns
        -------
        float or ndarray
            In the shape of ``x``.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point
        >>> law = mixture([(0.5, point(0)), (0.5, stats.uniform(0, 2))])
        >>> round(law.pdf(1), 4)
        0.25
        """
        return plain(np.exp(self.logpdf(x)))

    def pmf(self, x: ArrayLike) -> Numbers:
        """P(X = x).

        Parameters
        ----------
        x : array_like
            Any number of points.

        Returns
        -------
        float or ndarray
            In the shape of ``x``.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point
        >>> law = mixture([(0.5, point(0)), (0.5, stats.uniform(0, 2))])
        >>> round(law.pmf(0), 4)
        0.5
        """
        return plain(np.exp(self.logpmf(x)))

    def _log_tail(self, x: ArrayLike, *, upper: bool, relative: bool = True) -> Numbers:
        x = as_floats(x, "x")
        known = np.where(np.isnan(x), np.inf, x)
        ends = (known, math.inf) if upper else (-math.inf, known)
        total = np.logaddexp.reduce([p.log_between(*ends, relative=relative) for p in self.pieces])
        return plain(np.where(np.isnan(x), np.nan, np.minimum(total, 0.0)))

    def logcdf(self, x: ArrayLike) -> Numbers:
        """The logarithm of :meth:`cdf`, accurate however small."""
        return self._log_tail(x, upper=False)

    def logsf(self, x: ArrayLike) -> Numbers:
        """The logarithm of :meth:`sf`, accurate however small."""
        return self._log_tail(x, upper=True)

    def cdf(self, x: ArrayLike) -> Numbers:
        """P(X ≤ x).

        Parameters
        ----------
        x : array_like
            Any number of points.

        Returns
        -------
        float or ndarray
            In the shape of ``x``.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point
        >>> law = mixture([(0.5, point(0)), (0.5, stats.uniform(0, 2))])
        >>> round(law.cdf(1), 4)
        0.75
        """
        return plain(np.exp(self._log_tail(x, upper=False, relative=False)))

    def sf(self, x: ArrayLike) -> Numbers:
        """P(X > x).

        Parameters
        ----------
        x : array_like
            Any number of points.

        Returns
        -------
        float or ndarray
            In the shape of ``x``.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point
        >>> law = mixture([(0.5, point(0)), (0.5, stats.uniform(0, 2))])
        >>> round(law.sf(1), 4)
        0.25
        """
        return plain(np.exp(self._log_tail(x, upper=True, relative=False)))

    def _quantile(self, q: ArrayLike, *, upper: bool) -> Numbers:
        q = as_floats(q, "q")
        if not ((q >= 0) & (q <= 1)).all():
            raise ValueError(f"q is {q}; give probabilities from 0 to 1.")
        slack = 1e-14 * self.has_atoms  # a level that an atom meets exactly, but for rounding
        match [piece for piece in self.pieces if not isinstance(piece.family, Atoms)]:
            case [(_, Family() as family, region)] if region is REALS and len(self.pieces) == 1:
                x = family.isf(q) if upper else family.ppf(q)
            case [(log_weight, Family(discrete=False) as slab, region)] if (
                region is REALS and not upper
            ):  # the next atom, unless the slab reaches q before it
                atoms = self.atoms()
                at = np.searchsorted(self.cdf(atoms), q * (1 - slack))
                share = (q - np.append(0, self.pmf(atoms)).cumsum()[at]) / math.exp(log_weight)
                x = np.where(share > 1 + slack, np.inf, slab.ppf(share.clip(0, 1)))
                x = np.minimum(x, np.append(atoms, np.inf)[at])
            case _ if upper:
                x = least_float(lambda x: self.sf(x) <= q * (1 + slack), q.shape)
            case _:
                x = least_float(lambda x: self.cdf(x) >= q * (1 - slack), q.shape)
        lo, hi = self.support()
        return plain(np.where(q == upper, lo, np.where(q == (not upper), hi, np.clip(x, lo, hi))))

    def ppf(self, q: ArrayLike) -> Numbers:
        """The least x with P(X ≤ x) ≥ q.

        Parameters
        ----------
        q : array_like
            Probabilities, from 0 to 1.

        Returns
        -------
        float or ndarray
            In the shape of ``q``.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point
        >>> law = mixture([(0.5, point(0)), (0.5, stats.uniform(0, 2))])
        >>> round(law.ppf(0.75), 4)
        1.0
        """
        return self._quantile(q, upper=False)

    def isf(self, q: ArrayLike) -> Numbers:
        """The least x with P(X > x) ≤ q; see :meth:`ppf`."""
        return self._quantile(q, upper=True)

    def median(self) -> float:
        """The quantile, :meth:`ppf`, of level 1/2."""
        return float(self.ppf(0.5))

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The quantiles, :meth:`ppf`, that hold this much probability and leave equal tails."""
        tail = (1 - as_probability(level, "level")) / 2
        return float(self.ppf(tail)), float(self.isf(tail))

    def rvs(self, size: int | tuple[int, ...] | None = None, rng: Seed = None) -> Numbers:
        """Independent draws.

        Parameters
        ----------
        size : int or tuple of int, optional
            The shape of the sample.
        rng : int or Generator, optional
            A seed; None draws afresh.

        Returns
        -------
        float or ndarray
            One number if there is no ``size``.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import as_law
        >>> as_law(stats.norm()).rvs((2, 3), rng=1).shape
        (2, 3)
        """
        generator = np.random.default_rng(rng)
        shares = np.exp([piece.log_mass() for piece in self.pieces])
        source = np.asarray(generator.choice(shares.size, size, p=shares / shares.sum()))
        draws = np.empty(source.shape)
        for index, piece in enumerate(self.pieces):
            chosen = source == index
            draws[chosen] = _draw(piece, int(chosen.sum()), generator)
        return plain(draws)

    def mean(self) -> float:
        """The expectation.

        Returns
        -------
        float
            As in scipy, inf or NaN if a plain family has none.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point
        >>> law = mixture([(0.5, point(0)), (0.5, stats.uniform(0, 2))])
        >>> law.mean()
        0.5
        """
        return math.fsum(share * mean for share, mean, _ in map(_moments, self.pieces))

    def var(self) -> float:
        """The variance.

        Returns
        -------
        float
            It may be infinite.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point
        >>> law = mixture([(0.5, point(0)), (0.5, stats.uniform(0, 2))])
        >>> round(law.var(), 4)
        0.4167
        """
        parts = [_moments(piece) for piece in self.pieces]
        if any(variance == math.inf for _, _, variance in parts):
            return math.inf
        centre = sum(share * mean for share, mean, _ in parts)
        return sum(share * (variance + (mean - centre) ** 2) for share, mean, variance in parts)

    def std(self) -> float:
        """The standard deviation: the root of :meth:`var`."""
        return math.sqrt(self.var())


def mixed(weights: Iterable[float], laws: Iterable[Law]) -> Law:
    """Σ weight · law, for weights that sum to 1."""
    parts = [(weight, law) for weight, law in zip(weights, laws, strict=True) if weight > 0]
    pieces = tuple(
        piece._replace(log_weight=piece.log_weight + math.log(weight))
        for weight, law in parts
        for piece in law.pieces
    )
    return Law(pieces, " + ".join(f"{weight:.4g} × {_bracketed(law)}" for weight, law in parts))


def restricted(law: Law, region: Region, label: str | None = None) -> Law:
    """``law`` given ``region``."""
    masses = [piece.log_mass(region) for piece in law.pieces]
    log_total = log_add(masses)
    if log_total == -math.inf:
        raise ValueError(
            f"{law} gives no mass to {region}, so it cannot be restricted there; choose a region "
            "that it reaches, or use point(x) for all the mass at one value."
        )
    pieces = tuple(
        Piece(piece.log_weight - log_total, piece.family, piece.within(region.named(None)))
        for piece, log_mass in zip(law.pieces, masses, strict=True)
        if log_mass > -math.inf
    )
    return Law(pieces, label or f"{_bracketed(law)} given {region}")


def _bracketed(law: Law) -> str:
    return f"({law})" if " × " in law.label or " given " in law.label else law.label


def as_meant(region: Region, law: Law) -> Region:
    """The region, with any end that misses an atom of the law by rounding moved onto it."""
    atoms = [piece.family.values for piece in law.pieces if isinstance(piece.family, Atoms)]
    return region.aligned_with(np.unique(np.concatenate(atoms))) if atoms else region


def _normalised(piece: Piece) -> Law:
    return Law((piece._replace(log_weight=-piece.family.log_mass(piece.region)),), "")


def _draw(piece: Piece, size: int, rng: np.random.Generator) -> Floats:
    """Draws from one piece: by rejection if its region is likely, else by inverting its cdf."""
    share = math.exp(piece.family.log_mass(piece.region))
    if share < 0.01 and size:
        return _normalised(piece).ppf(rng.random(size))
    draws = np.empty(0)
    while draws.size < size:
        batch = piece.family.rvs(min(math.ceil((size - draws.size) / share), 10**6), rng)
        draws = np.append(draws, batch[piece.region.contains(batch)])
    return draws[:size]


def _moments(piece: Piece) -> tuple[float, float, float]:
    """The mass of a piece, and the mean and variance of a draw from it."""
    if piece.region is REALS:
        return math.exp(piece.log_weight), *piece.family.moments()
    law = _normalised(piece)

    def moment(power: int, centre: float, lo: float, hi: float) -> float:
        def log_f(x: Floats) -> Floats:
            return power * np.log(np.abs(x - centre))

        try:
            return math.exp(law.log_expect(log_f, Region.interval(lo, hi)))
        except DivergenceError:
            return math.inf

    median = law.median()
    mean = median + moment(1, median, median, math.inf) - moment(1, median, -math.inf, median)
    variance = moment(2, mean, -math.inf, math.inf) if math.isfinite(mean) else math.inf
    return math.exp(piece.log_mass()), mean, variance
