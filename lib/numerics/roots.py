"""Roots, least integers, and the points at which a function changes sign."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import optimize

from lib.checks import AccuracyError, Floats, Integers, Mask, Numbers

_EVEN = np.linspace(0, 1, 17)
_CLOSE = np.concatenate([-(10.0 ** -np.arange(1, 16)), [0], 10.0 ** -np.arange(1, 16)])
_MAX_ZOOMS, _NOISE = 5, 1e-12  # 8^5 parts of a cell; a turn lower than this is rounding


def root(f: Callable[[float], float], lo: float, hi: float, xtol: float = 1e-300) -> float:
    """A zero of ``f`` between two finite points where its signs differ, by Brent's method.

    >>> round(root(lambda x: x * x - 2, 0, 2), 12)
    1.414213562373
    """
    return float(optimize.brentq(f, lo, hi, xtol=xtol, rtol=1e-15, maxiter=3000))


def first_root(f: Callable[[float], float], stops: Floats, xtol: float = 1e-300) -> float | None:
    """A zero of ``f`` before the first of the ``stops`` at which its sign has changed, if any.

    >>> first_root(lambda x: x + 5, -(2.0 ** np.arange(9))), first_root(np.exp, np.arange(9.0))
    (-5.0, None)
    """
    f = cache(f)
    for near, far in pairwise(stops.tolist()):
        if np.sign(f(near)) != np.sign(f(far)):
            return root(f, near, far, xtol)
    return None


def least_integer(holds: Callable[[int], bool], start: int = 1, limit: int = 2**62) -> int:
    """The least integer from ``start`` on at which ``holds``, once true always true, is true.

    >>> least_integer(lambda n: n * n >= 1000)
    32
    """
    failing, passing, step = start - 1, start, 1
    while not holds(passing):
        if passing >= limit:
            raise AccuracyError(f"No whole number up to {limit:.3g} meets the target; relax it.")
        failing, passing, step = passing, min(passing + step, limit), 2 * step
    return failing + 1 + bisect_left(range(failing + 1, passing), True, key=holds)


def _bisect(holds: Callable[[Integers], Mask], low: Numbers, high: Numbers) -> Integers:
    """For each entry, the first k from low to high at which ``holds`` turns true, or high + 1."""
    start, stop = low, high + 1
    while np.any(searching := start < stop):
        middle = np.minimum(start // 2 + stop // 2 + start % 2 * (stop % 2), high)  # no overflow
        found = holds(middle)
        start = np.where(searching & ~found, middle + 1, start)
        stop = np.where(searching & found, middle, stop)
    return start


def least_float(holds: Callable[[Floats], Mask], shape: tuple[int, ...]) -> Floats:
    """For each entry of an array, the least float at which a monotone statement ``holds``.

    Floats are ordered like their bit patterns, so 64 halvings find the very float, in any unit.
    """

    def to_float(rank: Integers) -> Floats:
        return np.copysign(np.abs(rank).view(np.float64), rank)

    largest = np.full(shape, np.finfo(float).max).view(np.int64)
    return to_float(_bisect(lambda rank: np.asarray(holds(to_float(rank))), -largest, largest))


def run_below(
    f: Callable[[Integers], Floats], levels: Sequence[float], low: Numbers, high: Numbers
) -> Iterator[tuple[Integers, Integers]]:
    """For each level, the run start ≤ k < stop, within low ≤ k ≤ high, on which f(k) ≤ level.

    ``f`` falls and then rises. ``low`` is an array, with one entry for each of many such problems.

    >>> [np.ravel(run).tolist() for run in run_below(np.square, [-1, 9], np.array([-8]), 8)]
    [[1, 1], [-3, 4]]
    """
    bottom = _bisect(lambda k: f(k + 1) > f(k), low, high - 1)

    def run(level: float) -> tuple[Integers, Integers]:
        start = _bisect(lambda k: f(k) <= level, low, bottom)
        return start, np.maximum(_bisect(lambda k: f(k) > level, bottom, high), start)

    return map(run, levels)


def switch_points(
    f: Callable[[Floats], Floats], grid: Floats, *, jumps: Iterable[float] = (), whole: bool = False
) -> tuple[Floats, bool]:
    """Where the statement f(x) > 0 switches, along a sorted grid that shows the shape of ``f``.

    Parameters
    ----------
    f : callable
        Maps an array to an array. It may jump; grid points where it is NaN are passed over.
    grid : array
        Two switches may share a cell, provided that the grid shows f turning there.
    jumps : array_like
        A switch in a cell that holds one of these points is put at that point.
    whole : bool
        Whether f is defined at whole numbers only.

    Returns
    -------
    points, first
        The last number before each switch, and whether the statement holds at the start.

    Examples
    --------
    >>> points, first = switch_points(np.cos, np.arange(6.0))
    >>> points.round(6).tolist(), first
    ([1.570796, 4.712389], True)
    """
    grid, values = _survey(f, np.asarray(grid, dtype=float), whole)
    at = np.flatnonzero((values[1:] > 0) != (values[:-1] > 0))
    lo, hi, f_lo, f_hi = grid[at], grid[at + 1], values[at], values[at + 1]
    for jump in jumps:
        spans = (lo <= jump) & (jump <= hi)
        lo[spans] = hi[spans] = jump
    # A cell on one side of 0 may span many decades, and its small end then sets the scale.
    size = np.where((lo > 0) | (hi < 0), np.abs([lo, hi, hi - lo]).min(axis=0), hi - lo)
    close_enough = 1.0 if whole else 1e-14 * size
    rows = np.arange(at.size)
    while (hi - lo > np.maximum(close_enough, np.abs(np.spacing(np.maximum(-lo, hi))))).any():
        # Points crowd round the secant's guess, for speed; even ones guarantee progress.
        with np.errstate(all="ignore"):
            guess = f_lo / (f_lo - f_hi)
        crowd = np.where(np.isfinite(guess), guess, 0.5)[:, None] + _CLOSE
        shares = np.sort(np.hstack([np.tile(_EVEN, (at.size, 1)), crowd.clip(0, 1)]))
        x = np.minimum(lo[:, None] + (hi - lo)[:, None] * shares, hi[:, None])
        x = np.round(x) if whole else x
        y = f(x.ravel()).reshape(x.shape).copy()
        x[:, -1], y[:, 0], y[:, -1] = hi, f_lo, f_hi
        after = ((y > 0) != (f_lo > 0)[:, None]).argmax(axis=1)
        lo, hi, f_lo, f_hi = x[rows, after - 1], x[rows, after], y[rows, after - 1], y[rows, after]
    return lo, bool(values.size and values[0] > 0)


def closer_look(
    grid: Floats, values: Floats, *, parts: int = 8, least_fall: float = 0.25, noise: float = 0.0
) -> Floats:
    """More points, wherever a function turns back so near 0 that it may cross between two points.

    The cells beside a turn are cut into ``parts`` if the function, falling through one at the rate
    seen in the other, would lose ``least_fall`` of its height. Heights below ``noise`` are left.

    >>> closer_look(np.array([0.0, 1, 2]), np.array([3.0, 1, 2]), parts=2).tolist()
    [0.5, 1.5]
    """
    with np.errstate(all="ignore"):
        left, right = values[:-2] / values[1:-1], values[2:] / values[1:-1]
        widening = np.diff(grid)[1:] / np.diff(grid)[:-1]
        fall = np.maximum((left - 1) * widening, (right - 1) / widening)
    turns = (left >= 1) & (right >= 1) & (fall > least_fall) & (np.abs(values[1:-1]) > noise)
    at = np.flatnonzero(turns) + 1
    return np.linspace(grid[[at - 1, at + 1]], grid[at], parts + 1)[1:-1].ravel()


def _survey(f: Callable[[Floats], Floats], grid: Floats, whole: bool) -> tuple[Floats, Floats]:
    """The grid and its values, made finer wherever f turns back so near 0 that it may cross."""
    values = f(grid)
    for _ in range(_MAX_ZOOMS):
        grid, values = grid[~np.isnan(values)], values[~np.isnan(values)]
        x = closer_look(grid, values, noise=_NOISE)
        if not x.size or not (x := np.setdiff1d(np.round(x) if whole else x, grid)).size:
            break
        grid, values = np.append(grid, x), np.append(values, f(x))
        order = np.argsort(grid)
        grid, values = grid[order], values[order]
    return grid[~np.isnan(values)], values[~np.isnan(values)]
