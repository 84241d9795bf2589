"""Two laws side by side, against one dominating measure.

The measure is length, plus a unit mass at each atom of either law. It falls into strata that do
not interact: the densities; each lattice of atoms that a law such as the Poisson lives on; and the
remaining atoms, finite in number. A distance is a sum over strata, and asks two things of each:

- the masses that P and Q give to {log(p/q) > level} and to the rest;
- the integral of a function of p and q.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from lib.checks import AccuracyError, Floats
from lib.distances._engine.grids import grid_through
from lib.laws import Family, Law
from lib.numerics.integration.integrate import log_integral, log_terms
from lib.numerics.integration.sums import log_sum
from lib.numerics.roots import switch_points
from lib.regions import Region

# Maps log p and log q, as arrays, to the logarithm of an integrand.
Integrand: TypeAlias = Callable[[Floats, Floats], Floats]

FAR_TAIL = -600.0  # a log overlap below this may depend on densities too small for a float
_TIE = 4e-15  # log densities that agree to this relative error are equal
_MAX_ATOMS = 10**7  # 80 MB of floats


@dataclass(frozen=True, eq=False)
class Stratum:
    """The parts of P and Q that lie on a finite set of atoms; other strata extend this one."""

    p: Law
    q: Law

    @cached_property
    def landmarks(self) -> Floats:
        """The landmarks of both laws."""
        return np.union1d(self.p.landmarks, self.q.landmarks)

    @cached_property
    def grid(self) -> Floats:
        """Points that show the shape of both laws."""
        return self.landmarks

    @cached_property
    def families(self) -> list[Family]:
        """The families of both laws, tables of atoms aside."""
        return [x.family for x in self.p.pieces + self.q.pieces if isinstance(x.family, Family)]

    @property
    def exact_tails(self) -> bool:
        """Whether the formulas hold however far out; some of scipy's overflow into nonsense."""
        return all(family.formulas.exact_tails for family in self.families)

    def log_densities(self, x: Floats) -> tuple[Floats, Floats]:
        """log p and log q."""
        return self.p.logpmf(x), self.q.logpmf(x)

    def excess(self, x: Floats, level: float) -> Floats:
        """Positive where log(p/q) exceeds ``level`` by more than rounding.

        It is NaN where nothing can be told: if p = q = 0, or for a tie beyond all the landmarks,
        where rounding ends up hiding any difference.
        """
        log_p, log_q = self.log_densities(x)
        beyond = (x < self.landmarks[0]) | (x > self.landmarks[-1])
        with np.errstate(invalid="ignore"):
            gap, rounding = log_p - log_q - level, _TIE * np.abs(np.maximum(log_p, log_q))
            return np.where(beyond & (np.abs(gap) <= rounding), np.nan, gap - rounding)

    def switches(self, level: float) -> tuple[Floats, bool]:
        """The points after which log(p/q) > ``level`` switches, and whether it holds at first."""
        above = self.excess(self.grid, level) > 0
        return self.grid[:-1][above[1:] != above[:-1]], bool(above[0])

    def masses(self) -> Floats:
        """The masses of P (row 0) and Q (row 1) on {p > q} and on the rest."""
        return np.exp(self._log_masses_between(*self.switches(0.0), relative=False))

    def _log_masses_between(self, points: Floats, first: bool, *, relative: bool) -> Floats:
        ends = np.concatenate([[-np.inf], points, [np.inf]])
        masses = np.full((2, 2), -np.inf)
        for row, law in enumerate((self.p, self.q)):
            for piece in law.pieces:
                cells = piece.log_between(ends[:-1], ends[1:], relative=relative)
                whole = piece.log_between(-np.inf, np.inf, relative=False)
                if not abs(np.exp(cells).sum() - np.exp(whole)) < 1e-9:
                    raise AccuracyError(f"scipy's cdf of {piece.family} is not accurate enough.")
                sides = [np.logaddexp.reduce(cells[start::2]) for start in (1 - first, int(first))]
                masses[row] = np.logaddexp(masses[row], sides)
        return masses

    def _log_function(self, integrand: Integrand) -> Callable[[Floats], Floats]:
        def log_f(x: Floats) -> Floats:
            log_p, log_q = self.log_densities(x)
            with np.errstate(all="ignore"):
                values = integrand(log_p, log_q)
            return np.where(np.maximum(log_p, log_q) == -np.inf, -np.inf, values)

        return log_f

    def log_integral(self, integrand: Integrand, **options: Any) -> float:
        """log ∫ exp(integrand) over the stratum; ``options`` go to the integrator."""
        return float(np.logaddexp.reduce(self.log_terms(integrand)[1]))

    def log_terms(self, integrand: Integrand, finer: int = 0) -> tuple[Floats, Floats]:
        """Points, and the logarithm of what each adds to the integral."""
        return self.grid, self._log_function(integrand)(self.grid)

    def next_atom(self, x: float) -> float:
        """The first point of a discrete stratum beyond ``x``."""
        return float(self.grid[np.searchsorted(self.grid, x, side="right")])

    def log_overlap(self, level: float) -> float:
        """log ∫ min(p, exp(level) q), accurate however small."""
        points, first = self.switches(level)
        try:
            (_, p_below), (q_above, _) = self._log_masses_between(points, first, relative=True)
        except AccuracyError:  # a cell that floats cannot resolve may yet be negligible
            return self.log_integral(lambda log_p, log_q: np.minimum(log_p, level + log_q))
        return float(np.logaddexp(p_below, level + q_above))

    def check_tails(self) -> None:
        """Refuse to go on, far out in the tails, with a density that underflows there."""
        shared = self.grid[(self.p.carrier & self.q.carrier).contains(self.grid)]
        for family in self.families:
            if family.underflows_at(shared):
                raise AccuracyError(f"The laws meet where scipy's density of {family} underflows.")

    @cached_property
    def carrier(self) -> Region:
        """A region outside which neither law has mass."""
        return self.p.carrier | self.q.carrier


@dataclass(frozen=True, eq=False)
class Lattice(Stratum):
    """The parts of P and Q on the points ``offset`` + a whole number."""

    offset: float

    @cached_property
    def grid(self) -> Floats:
        """Points that show the shape of both laws."""
        marks = np.round(self.landmarks - self.offset)
        near = np.add.outer(marks, [-1, 0, 1])
        far = grid_through(marks, (), 1e15 if self.exact_tails else 1e4)
        return np.union1d(near, np.round(far)) + self.offset

    def switches(self, level: float) -> tuple[Floats, bool]:
        """The points after which log(p/q) > ``level`` switches, and whether it holds at first."""
        grid = np.round(self.grid - self.offset)
        points, first = switch_points(
            lambda k: self.excess(k + self.offset, level), grid, whole=True
        )
        return points + self.offset, first

    def next_atom(self, x: float) -> float:
        """The first point of a discrete stratum beyond ``x``."""
        return x + 1

    def log_integral(self, integrand: Integrand, **options: Any) -> float:
        """log ∫ exp(integrand) over the stratum; ``options`` go to the integrator."""
        log_f, offset = self._log_function(integrand), self.offset
        lo, hi = np.round([self.carrier.lo - offset, self.carrier.hi - offset])
        return log_sum(lambda k: log_f(k + offset), lo, hi, self.landmarks - offset, **options)

    def log_terms(self, integrand: Integrand, finer: int = 0) -> tuple[Floats, Floats]:
        """Points, and the logarithm of what each adds to the integral."""
        atoms = np.round(np.append(self.p.atoms(), self.q.atoms()) - self.offset)
        if np.ptp(atoms) > _MAX_ATOMS:
            raise AccuracyError(f"The laws spread over more than {_MAX_ATOMS:,} atoms: too many.")
        x = np.arange(atoms.min(), atoms.max() + 1) + self.offset
        return x, self._log_function(integrand)(x)


class Densities(Stratum):
    """The continuous parts of P and Q."""

    @cached_property
    def edges(self) -> Floats:
        """The ends of every piece, where a density may jump or be infinite."""
        return np.unique([end for x in self.p.pieces + self.q.pieces for end in x.carrier.ends])

    @cached_property
    def grid(self) -> Floats:
        """Points that show the shape of both laws."""
        return grid_through(self.landmarks, self.edges, np.inf if self.exact_tails else 1e30)

    def log_densities(self, x: Floats) -> tuple[Floats, Floats]:
        """log p and log q."""
        return self.p.logpdf(x), self.q.logpdf(x)

    def switches(self, level: float) -> tuple[Floats, bool]:
        """The points after which log(p/q) > ``level`` switches, and whether it holds at first."""
        self._check_ends(level)
        return switch_points(lambda x: self.excess(x, level), self.grid, jumps=self.edges)

    def _check_ends(self, level: float) -> None:
        """Refuse if the densities may cross where the grid cannot go: at an edge, or far out."""
        after, last = np.searchsorted(self.grid, self.edges), self.grid.size - 1
        outer = np.concatenate([after, after - 1, [0, last]])
        inner = np.concatenate([after + 3, after - 4, [3, last - 3]])
        origins = np.concatenate([self.edges, self.edges, [0, 0]])
        x = self.grid[np.clip([outer, inner], 0, last)]
        log_p, log_q = self.log_densities(x)
        with np.errstate(all="ignore"):
            log_hidden = np.minimum(log_p, log_q + level) + np.log(np.abs(x - origins))
            near, far = np.abs(log_p - log_q - level)
            hidden = (log_hidden[0] > min(level, 0) - 23) & (near < far - 1e-9) & (far < np.inf)
        if hidden.any():
            place = np.append(origins[:-2], [-np.inf, np.inf])[hidden][0]
            raise AccuracyError(
                f"The densities cross nearer to {place:g} than floats can resolve, with much mass "
                "there; compare the laws on a log scale."
            )

    def log_integral(self, integrand: Integrand, **options: Any) -> float:
        """log ∫ exp(integrand) over the stratum; ``options`` go to the integrator."""
        log_f, span = self._log_function(integrand), (self.carrier.lo, self.carrier.hi)
        return log_integral(log_f, *span, self.landmarks, edges=self.edges, **options)

    def log_terms(self, integrand: Integrand, finer: int = 0) -> tuple[Floats, Floats]:
        """Points, and the logarithm of what each adds to the integral."""
        log_f, span = self._log_function(integrand), (self.carrier.lo, self.carrier.hi)
        return log_terms(log_f, *span, self.landmarks, edges=self.edges, finer=finer)
