"""Sets of real numbers, written as in the text: ``theta <= 0``, ``abs(stat) > 1.96``.

A region is a finite union of intervals and points. Open and closed ends are told apart,
because a law may have an atom on an end.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, Numbers, as_floats, as_number, as_sample

_SYMBOLS = {"theta": "θ", None: "x"}
_GRID_ROUNDING = 16 * math.ulp(1.0)  # what linspace or arange loses, relative to its largest value
_STANDS_APART = 1e3  # an atom is mistaken for a number only if all others are this much farther


class Interval(NamedTuple):
    """The numbers from ``lo`` to ``hi``; each end belongs to it if closed."""

    lo: float
    hi: float
    lo_closed: bool = True
    hi_closed: bool = True

    @property
    def is_point(self) -> bool:
        """Whether the two ends meet."""
        return self.lo == self.hi

    def whole_ends(self) -> tuple[float, float]:
        """The first and the last whole number in the interval; out of order if it holds none."""
        first = np.ceil(self.lo) if self.lo_closed else np.floor(self.lo) + 1
        last = np.floor(self.hi) if self.hi_closed else np.ceil(self.hi) - 1
        return float(first), float(last)

    def describe(self, symbol: str) -> str:
        """The interval as an inequality in ``symbol``."""
        lo, hi = _format_ends(self.lo, self.hi)
        below = f"{symbol} {'≤' if self.hi_closed else '<'} {hi}"
        if self.is_point:
            return f"{symbol} = {lo}"
        if self.lo == -math.inf:
            return f"any {symbol}" if self.hi == math.inf else below
        if self.hi == math.inf:
            return f"{symbol} {'≥' if self.lo_closed else '>'} {lo}"
        return f"{lo} {'≤' if self.lo_closed else '<'} {below}"


def _format_ends(lo: float, hi: float) -> tuple[str, str]:
    """Six digits, or as many as tell the ends apart; counts in full."""

    def text(end: float, digits: int) -> str:
        return str(int(end)) if end.is_integer() and abs(end) < 1e15 else f"{end:.{digits}g}"

    digits = next((d for d in range(6, 18) if text(lo, d) != text(hi, d)), 6)
    return text(lo, digits), text(hi, digits)


def _atom_meant(x: float, atoms: Floats) -> float:
    """The atom that differs from ``x`` only by rounding, or ``x`` itself if there is none."""
    distances = np.abs(atoms - x)
    atom = float(atoms[distances.argmin()])
    if atom == x or (distances < _STANDS_APART * abs(atom - x)).sum() > 1:
        return x
    with np.errstate(over="ignore"):
        single = np.float32(atom)  # a grid in single precision means the decimals that it prints
    rounded = abs(atom - x) <= _GRID_ROUNDING * max(-atoms[0], atoms[-1])
    return atom if rounded or (float(single) == atom and float(str(single)) == x) else x


def _merged(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    """The same set as sorted intervals, none empty and no two touching."""
    merged: list[Interval] = []
    for lo, hi, lo_closed, hi_closed in sorted(intervals, key=lambda i: (i.lo, not i.lo_closed)):
        if math.isnan(lo) or math.isnan(hi):
            raise ValueError(f"An interval runs from {lo} to {hi}; give two numbers.")
        lo_closed, hi_closed = bool(lo_closed and lo > -math.inf), bool(hi_closed and hi < math.inf)
        if lo > hi or (lo == hi and not (lo_closed and hi_closed)):
            continue
        if merged and (lo, not (lo_closed or merged[-1].hi_closed)) < (merged[-1].hi, True):
            last = merged.pop()
            lo, lo_closed = last.lo, last.lo_closed
            hi, hi_closed = max((hi, hi_closed), (last.hi, last.hi_closed))
        merged.append(Interval(float(lo), float(hi), lo_closed, hi_closed))
    return tuple(merged)


@dataclass(frozen=True, init=False, repr=False)
class Region:
    """A finite union of intervals and points; combine regions with ``|``, ``&``, ``~`` and ``-``.

    Parameters
    ----------
    intervals : iterable of Interval
        In any order; they may overlap.
    variable : str, optional
        What the set is about, such as ``"theta"``. Sets about different things do not combine.

    Examples
    --------
    >>> region = (theta < -1) | theta.between(0, 2)
    >>> ~region
    -1 ≤ θ < 0 or θ > 2
    >>> region.contains([-1, 0]).tolist()
    [False, True]
    """

    intervals: tuple[Interval, ...]
    variable: str | None = field(compare=False)

    def __init__(self, intervals: Iterable[Interval] = (), variable: str | None = None) -> None:
        object.__setattr__(self, "intervals", _merged(intervals))
        object.__setattr__(self, "variable", variable)

    @classmethod
    def interval(
        cls,
        lo: float,
        hi: float,
        lo_closed: bool = True,
        hi_closed: bool = True,
        variable: str | None = None,
    ) -> Region:
        """The region that is one interval, or one point.

        Parameters
        ----------
        lo, hi : float
            The ends, which may be infinite.
        lo_closed, hi_closed : bool
            Whether each end belongs to it.
        variable : {"theta", "stat"}, optional
            What it is a statement about.

        Returns
        -------
        Region
            Empty if ``lo`` is above ``hi``.

        Examples
        --------
        >>> Region.interval(0, 1, hi_closed=False)
        0 ≤ x < 1
        """
        return cls([Interval(lo, hi, lo_closed, hi_closed)], variable)

    @property
    def is_empty(self) -> bool:
        """Whether the region holds no number."""
        return not self.intervals

    @property
    def is_point(self) -> bool:
        """Whether the region holds exactly one number."""
        return len(self.intervals) == 1 and self.intervals[0].is_point

    @property
    def points(self) -> tuple[float, ...]:
        """The isolated points."""
        return tuple(part.lo for part in self.intervals if part.is_point)

    @property
    def ends(self) -> tuple[float, ...]:
        """The finite ends of the intervals, in order."""
        return tuple(sorted({e for part in self.intervals for e in part[:2] if math.isfinite(e)}))

    @property
    def lo(self) -> float:
        """The infimum (+inf for the empty set)."""
        return self.intervals[0].lo if self.intervals else math.inf

    @property
    def hi(self) -> float:
        """The supremum (-inf for the empty set)."""
        return self.intervals[-1].hi if self.intervals else -math.inf

    def contains(self, x: ArrayLike) -> Numbers:
        """Whether ``x`` lies in the region, for a number or for each entry of an array.

        Parameters
        ----------
        x : float or array_like

        Returns
        -------
        bool or ndarray of bool

        Examples
        --------
        >>> (theta < 1).contains([0, 1]).tolist()
        [True, False]
        """
        values = as_floats(x, "x")
        inside = self._switches.searchsorted(values, side="right") % 2 == 1
        return inside if inside.ndim else bool(inside)

    @cached_property
    def _switches(self) -> Floats:
        """The first float in each interval, and the first beyond it."""
        ends = (
            end for i in self.intervals for end in ((i.lo, not i.lo_closed), (i.hi, i.hi_closed))
        )
        return np.array([math.nextafter(end, math.inf) if step else end for end, step in ends])

    def closure(self) -> Region:
        """The region with its ends.

        Returns
        -------
        Region
            An infinite end stays open.

        Examples
        --------
        >>> (theta > 0).closure()
        θ ≥ 0
        """
        return Region((Interval(part.lo, part.hi) for part in self.intervals), self.variable)

    def issubset(self, other: Region) -> bool:
        """Whether all of the region lies in ``other``.

        Parameters
        ----------
        other : Region
            A set of the same variable.

        Returns
        -------
        bool
            True for equal sets too.

        Examples
        --------
        >>> (theta > 1).issubset(theta > 0)
        True
        """
        return (self - other).is_empty

    def named(self, variable: str | None) -> Region:
        """The same set, as a statement about another variable."""
        return Region(self.intervals, variable)

    def shifted(self, by: float) -> Region:
        """The region moved ``by`` to the right.

        Parameters
        ----------
        by : float
            The distance; a negative one moves it to the left.

        Returns
        -------
        Region
            With the same ends open and closed.

        Examples
        --------
        >>> (theta > 0).shifted(2)
        θ > 2
        """
        return self._moved(lambda end: end + by)

    def _moved(self, move: Callable[[float], float]) -> Region:
        moved = (part._replace(lo=move(part.lo), hi=move(part.hi)) for part in self.intervals)
        return Region(moved, self.variable)

    def with_whole_ends(self) -> Region:
        """The region with the same whole numbers in it, whose ends are whole and closed."""
        return Region((Interval(*part.whole_ends()) for part in self.intervals), self.variable)

    def aligned_with(self, atoms: Floats) -> Region:
        """The region as it was meant, where rounding has put an atom on the wrong side of an end.

        Parameters
        ----------
        atoms : ndarray
            Sorted, distinct values.

        Returns
        -------
        Region
            The same, with each such end moved onto its atom.

        Examples
        --------
        >>> grid = np.linspace(0, 1, 11)
        >>> grid[3] in (theta <= 0.3), grid[3] in (theta <= 0.3).aligned_with(grid)
        (False, True)
        """
        meant = {end: _atom_meant(end, atoms) for end in self.ends} if atoms.size else {}
        moves = {
            x: atom for x, atom in meant.items() if x != atom and (x in self) != (atom in self)
        }
        return self._moved(lambda end: moves.get(end, end)) if moves else self

    def describe(self, symbol: str) -> str:
        """The region as inequalities in ``symbol``.

        Parameters
        ----------
        symbol : str
            What to call the variable.

        Returns
        -------
        str
            Ends have six digits, or as many as tell them apart.

        Examples
        --------
        >>> (stat > 14).describe("count")
        'count > 14'
        """
        if (rest := ~self).is_point:
            return rest.describe(symbol).replace(f"{symbol} = ", f"{symbol} ≠ ")
        return " or ".join(part.describe(symbol) for part in self.intervals) or f"no {symbol}"

    def _shared_variable(self, other: Region) -> str | None:
        if not isinstance(other, Region):
            raise TypeError(
                f"A region combines only with a region, not with {other!r}; "
                "put each comparison in brackets, as in (theta < 0) | (theta > 1)."
            )
        if self.variable and other.variable and self.variable != other.variable:
            raise ValueError(
                f"'{self}' is about {self.variable} and '{other}' is about {other.variable}; "
                "write both with theta (a hypothesis) or both with stat (a rejection region)."
            )
        return self.variable or other.variable

    def __or__(self, other: Region) -> Region:
        variable = self._shared_variable(other)
        return Region(self.intervals + other.intervals, variable)

    def __and__(self, other: Region) -> Region:
        variable = self._shared_variable(other)
        return ~Region(self._gaps() + other._gaps(), variable)

    def __sub__(self, other: Region) -> Region:
        return ~(~self | other)

    def __invert__(self) -> Region:
        return Region(self._gaps(), self.variable)

    def _gaps(self) -> list[Interval]:
        gaps, start, closed = [], -math.inf, False
        for part in self.intervals:
            gaps.append(Interval(start, part.lo, closed, not part.lo_closed))
            start, closed = part.hi, not part.hi_closed
        return [*gaps, Interval(start, math.inf, closed, False)]

    def __contains__(self, x: float) -> bool:
        return bool(self.contains(x))

    def __reduce__(self) -> str | tuple[object, ...]:
        return "REALS" if self is REALS else (Region, (self.intervals, self.variable))

    def __bool__(self) -> bool:
        raise TypeError(
            f"'{self}' is a set, neither true nor false, so chained comparisons and the words "
            "and, or, not do not work. Write (theta > 0) & (theta < 1) or theta.between(0, 1), "
            "with | for 'or' and ~ for 'not'."
        )

    def __repr__(self) -> str:
        return self.describe(_SYMBOLS.get(self.variable, str(self.variable)))


@dataclass(frozen=True, eq=False, repr=False, unsafe_hash=True)
class Variable:
    """A symbol whose comparisons with numbers are regions: ``theta`` or ``stat``.

    Examples
    --------
    >>> theta != 0
    θ ≠ 0
    >>> abs(stat - 1) >= 2
    stat ≤ -1 or stat ≥ 3
    """

    name: str
    centre: float = 0.0
    folded: bool = False  # the symbol stands for |name - centre| rather than name - centre

    __array_ufunc__ = None  # makes numpy's numbers leave `number < theta` to this class

    def between(self, lo: float, hi: float) -> Region:
        """The closed interval from ``lo`` to ``hi``."""
        lo, hi = self._bound(lo), self._bound(hi)
        if lo > hi:
            raise ValueError(f"between({lo:g}, {hi:g}) is empty; give the lower end first.")
        return self._where(Interval(lo, hi))

    def isin(self, values: ArrayLike) -> Region:
        """The finite set of ``values``."""
        return self._where(*(Interval(value, value) for value in as_sample(values, "values")))

    def _bound(self, value: float) -> float:
        if isinstance(value, float) and math.isinf(value):
            return value
        return as_number(value, f"The bound on {self.name}")

    def _where(self, *parts: Interval) -> Region:
        """The values of the variable at which this expression lies in one of ``parts``."""
        if self.folded:
            parts = (Region(parts) & Region.interval(0, math.inf)).intervals
            parts += tuple(Interval(-p.hi, -p.lo, p.hi_closed, p.lo_closed) for p in parts)
        return Region(parts, self.name).shifted(self.centre)

    def __lt__(self, value: float) -> Region:
        return self._where(Interval(-math.inf, self._bound(value), hi_closed=False))

    def __le__(self, value: float) -> Region:
        return self.between(-math.inf, value)

    def __gt__(self, value: float) -> Region:
        return ~(self <= value)

    def __ge__(self, value: float) -> Region:
        return ~(self < value)

    def __eq__(self, value: float) -> Region:  # type: ignore[override]
        return self.between(value, value)

    def __ne__(self, value: float) -> Region:  # type: ignore[override]
        return ~(self == value)

    def __sub__(self, value: float) -> Variable:
        if self.folded:
            raise TypeError(f"Compare {self} with a number, as in abs({self.name} - 1) < 2.")
        return Variable(self.name, self.centre + as_number(value, f"The shift of {self.name}"))

    def __add__(self, value: float) -> Variable:
        return self - -as_number(value, f"The shift of {self.name}")

    def __abs__(self) -> Variable:
        return Variable(self.name, self.centre, folded=True)

    def __ror__(self, other: object) -> Region:
        # Python reads `theta < 0 | theta > 1` as `theta < (0 | theta) > 1`.
        raise TypeError(
            f"Put each comparison in brackets, as in ({self.name} < 0) | ({self.name} > 1)."
        )

    __rand__ = __ror__

    def __repr__(self) -> str:
        shifted = f"{self.name} - {self.centre:g}" if self.centre else self.name
        return f"abs({shifted})" if self.folded else shifted


def as_region(value: object, name: str, variable: str | None = None) -> Region:
    """Check that ``value`` is a region, and about ``variable`` if one is given."""
    symbol = variable or "theta"
    if not isinstance(value, Region):
        raise TypeError(f"{name} is {value!r}; give a set such as {symbol} <= 0 or {symbol} == 0.")
    if variable and value.variable not in (None, variable):
        raise ValueError(f"{name} is '{value}', about {value.variable}; write it with {variable}.")
    return value


theta = Variable("theta")
stat = Variable("stat")
EMPTY = Region()
REALS = ~EMPTY
