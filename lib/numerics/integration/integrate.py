"""One adaptive integrator, in log space: log ∫ exp(log_f(x)) dx.

The range is cut into panels (see ``quadrature``), and each round splits, all at once,

- the panels whose error matters to the total, which closes in on kinks and jumps;
- the panels round every sharp local maximum, however low it looks. A narrow peak is invisible in
  f but shows from afar as a peak of log f, so this finds peaks that no node has yet touched.

Infinite ranges grow until their tails are negligible. The last stretch at a finite end, where
floats run out, is left to ``endpoints``.
"""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import EPSILON, AccuracyError, Floats, Integers, Mask
from lib.numerics.integration.endpoints import DivergenceError, end_width, integrate_ends
from lib.numerics.integration.quadrature import DEGREE, LogFunction, Panels, measure

TOLERANCE = 1e-10  # a hundredth of the 1e-8 that results built on an integral promise

_FARTHEST = 1e290  # how far an infinite range is followed
_INWARD = np.exp([-250.0, -80, -32, -16, -8, -4, -2, -1, 0])  # first cuts, as shares of the reach
_OUTWARD = np.exp([1.0, 3, 8, 16, 32])  # the same, towards an infinite limit
_ROUND_FOCUS = np.array([-3, -1, 1, 3])  # the nodes beside a peak or kink at which to cut
_NEGLIGIBLE = 36.0  # exp(-36) is below the rounding of a sum
_MAX_ROUNDS, _MAX_PANELS, _MAX_PEAKS = 80, 40_000, 64  # so that noise is refused within a second
_SEARCH_ROUNDS = 40  # enough to resolve any true peak; peaks that outlast this are noise


def log_integral(
    log_f: LogFunction,
    lo: float,
    hi: float,
    hints: ArrayLike = (),
    *,
    edges: Iterable[float] = (),
    added_to: float = -math.inf,
    search: bool = True,
) -> float:
    """log ∫ exp(log_f(x)) dx from ``lo`` to ``hi``, with relative error 1e-10 in the integral.

    Parameters
    ----------
    log_f : callable
        Maps a one-dimensional array to the logarithms of the integrand; -inf stands for 0. So
        does NaN, provided that the integrand has died away where the NaNs begin.
    lo, hi : float
        The limits, which may be infinite.
    hints : array_like
        Known peaks, kinks and jumps. They save time, and are needed only for a feature that leaves
        no trace elsewhere in log_f, such as a narrow window outside which the integrand is 0,
        or a spike on top of a broad curve.
    edges : array_like
        Points where the integrand may be infinite. The limits and 0 always count as such.
    added_to : float
        The logarithm of an amount that the result will be added to; the error is relative to both.
    search : bool
        Whether to look for peaks that the hints do not show.

    Raises
    ------
    AccuracyError
        If the integral diverges, or cannot be found to that accuracy. (Where log_f is so large
        that its own rounding exceeds 1e-10, that rounding is the accuracy.)

    Examples
    --------
    >>> narrow_and_distant = lambda x: -(((x - 1e6) / 1e-3) ** 2) / 2
    >>> round(math.exp(log_integral(narrow_and_distant, -math.inf, math.inf)) * 1e3, 9)
    2.506628275
    """
    if not lo < hi:
        return -math.inf
    panels, _, log_ends = _integrate(log_f, lo, hi, hints, edges, added_to, search)
    return float(np.logaddexp.reduce(np.append(panels.log_area, log_ends)))


def log_terms(
    log_f: LogFunction,
    lo: float,
    hi: float,
    hints: ArrayLike = (),
    *,
    edges: Iterable[float] = (),
    finer: int = 0,
) -> tuple[Floats, Floats]:
    """The sorted nodes of ``log_integral``, and the logarithm of what each adds to the integral.

    Each step ``finer`` gives 16 times as many nodes, for averaging a rough function against f.
    """
    panels, ends, log_ends = _integrate(log_f, lo, hi, hints, edges, -math.inf, True)
    with np.errstate(all="ignore"):
        for _ in range(finer):
            matters = panels.log_area >= panels.log_area.max() - _NEGLIGIBLE
            panels = measure(log_f, *_between(panels.origin[matters], panels.x[matters]))
    x = np.clip(panels.x, *np.nextafter(panels.x[:, [0, -1]], panels.x[:, [-1, 0]]).T[..., None])
    x, terms = np.append(x, ends), np.append(panels.log_terms(), log_ends)
    order = np.argsort(x)
    return x[order], terms[order]


def _integrate(
    log_f: LogFunction,
    lo: float,
    hi: float,
    hints: ArrayLike,
    edges: Iterable[float],
    added_to: float,
    search: bool,
) -> tuple[Panels, Floats, Floats]:
    """The final panels; and the position and log integral of each end interval."""
    hints = np.asarray(hints, dtype=float).ravel()
    cuts = sorted({lo, hi, *(float(edge) for edge in (0.0, *edges) if lo < edge < hi)})
    with np.errstate(all="ignore"):
        origin, start, stop, end_widths = _first_panels(cuts, hints[np.isfinite(hints)])
        log_ends, log_ends_error = integrate_ends(log_f, *end_widths)
        log_rest = float(np.logaddexp.reduce(log_ends, initial=added_to))
        panels = _refine(log_f, measure(log_f, origin, start, stop), lo, hi, log_rest, search)
        log_total = float(np.logaddexp.reduce(panels.log_area, initial=log_rest))
        _check(panels, log_total, log_ends_error)
    return panels, end_widths.sum(axis=0), log_ends


def _first_panels(cuts: list[float], hints: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Origins, lower ends and upper ends of panels; and each end interval's origin and width."""
    origins, ends, end_widths = [], [], []
    for a, b in pairwise(cuts):
        if b - a < 2**21 * math.ulp(a):  # too few floats for end intervals: one plain panel
            ends.append(np.array([a, b]))
            origins.append(np.array([a - 1e12 * (b - a)]))
            continue
        for origin, other in ((a, b), (b, a)):
            if math.isinf(origin):
                continue
            side = math.copysign(1, other - origin)
            ahead = side * (hints - origin)
            if math.isinf(other):
                reach = max(ahead.max(initial=0), abs(origin)) or np.abs(hints).max(initial=0)
                reach = reach if reach > 1e-100 else 1.0
                far = origin + side * min(reach * _OUTWARD[-1], _FARTHEST)
            else:
                reach, far = (b - a) / 2, a / 2 + b / 2
            width = min(end_width(origin), reach / 4096)
            distances = reach * np.concatenate([_INWARD, _OUTWARD])
            x = np.concatenate([origin + side * distances, hints])
            x = x[(side * (x - origin) > 4 * width) & (side * (far - x) > 0)]
            x = np.unique([origin + side * width, *x, far])
            ends.append(x)
            origins.append(np.full(x.size - 1, origin))
            end_widths.append((origin, (origin + side * width) - origin))
    return (
        np.concatenate(origins),
        np.concatenate([x[:-1] for x in ends]),
        np.concatenate([x[1:] for x in ends]),
        np.reshape(end_widths, (-1, 2)).T,
    )


def _tolerance(log_total: float) -> float:
    return max(TOLERANCE, 16 * EPSILON * abs(log_total))


def _refine(
    log_f: LogFunction, panels: Panels, lo: float, hi: float, log_rest: float, search: bool
) -> Panels:
    """Split and add panels until none needs it."""
    for round_number in range(_MAX_ROUNDS):
        log_total = float(np.logaddexp.reduce(panels.log_area, initial=log_rest))
        if log_total == -np.inf:  # nothing found yet: look closer, twice
            split = np.full(panels.origin.size, round_number < 2)
            focus = np.full(split.size, DEGREE // 2)
        else:
            errors = np.exp(panels.log_error - log_total) / _tolerance(log_total)
            # Errors add in squares: each is pessimistic, and noise in log_f then averages out.
            split = (errors > 0.5 / math.sqrt((errors > 0.01).sum() + 1)) & (errors @ errors > 0.25)
            focus = panels.roughest.copy()
            if search and round_number < _SEARCH_ROUNDS:
                rows, columns = _unresolved_peaks(panels.height)
                split[rows], focus[rows] = True, columns
        split &= _divisible(panels)
        new = np.hstack([_parts(panels, split, focus), *_extensions(panels, lo, hi, log_total)])
        if not new.size:
            return panels
        if split.size + new.shape[1] > _MAX_PANELS:
            break
        panels = panels.replaced(split, measure(log_f, *new))
    raise AccuracyError(
        "The integral did not settle to 10 digits: the integrand is too noisy or too rough."
    )


def _divisible(panels: Panels) -> Mask:
    return np.nextafter(panels.x[:, 0], np.inf) < np.nextafter(panels.x[:, -1], -np.inf)


def _unresolved_peaks(height: Floats) -> tuple[Integers, Integers]:
    """Rows and columns of the highest local maxima that the nodes do not yet resolve."""
    rise = np.diff(height, axis=1)
    rise[np.isnan(rise)] = 0.0
    before = np.column_stack([np.append(-1.0, rise[:-1, -1]), rise])
    after = np.column_stack([rise, np.append(rise[1:, 0], 1.0)])
    peak = (before >= 0) & (after <= 0)
    before[:, 0] = after[:, -1] = 0.0  # a panel answers only for the drop inside it
    rows, columns = np.nonzero(peak & (np.maximum(before, -after) > 0.5 + 1e-9 * np.abs(height)))
    highest = np.argsort(height[rows, columns])[-_MAX_PEAKS:]
    return rows[highest], columns[highest]


def _parts(panels: Panels, split: Mask, focus: Integers) -> Floats:
    """Origins and ends of the parts of split panels: halves, cut again round the focus."""
    lo, hi = panels.x[split, :1], panels.x[split, -1:]
    roomy = hi - lo > 1024 * np.abs(np.spacing(lo))  # else a thin part would hold too few floats
    around = np.clip(focus[split, None] + _ROUND_FOCUS, 0, DEGREE) * roomy
    columns = np.sort(np.hstack([around, np.tile([0, DEGREE // 2, DEGREE], (len(around), 1))]))
    return _between(panels.origin[split], np.take_along_axis(panels.x[split], columns, axis=1))


def _between(origin: Floats, x: Floats) -> Floats:
    """Origins and ends of the panels between neighbours in each row of ``x``."""
    origin = np.broadcast_to(origin[:, None], x[:, 1:].shape)
    return np.array([origin, x[:, :-1], x[:, 1:]])[:, x[:, :-1] < x[:, 1:]]


def _extensions(panels: Panels, lo: float, hi: float, log_total: float) -> list[Floats]:
    """A further panel on each infinite side where the integrand still matters, or still rises."""
    added = []
    for limit, end, inner in ((lo, 0, 1), (hi, -1, -2)):
        height, x = panels.height[end], panels.x[end, end]
        matters = height[end] > log_total - _NEGLIGIBLE
        if math.isinf(limit) and (matters or height[end] > height[inner]):
            if abs(x) < _FARTHEST:
                farther = math.copysign(min(abs(x) * 1e20, _FARTHEST), x)
                added.append(np.array([panels.origin[end], *sorted([x, farther])])[:, None])
            elif height[end] > log_total + math.log(TOLERANCE) - 5:
                if height[end] > height[inner] - 1e-9:
                    raise DivergenceError("The integral diverges in a tail.")
                raise AccuracyError("The integrand's tail still matters at the largest floats.")
    return added


def _check(panels: Panels, log_total: float, log_ends_error: float) -> None:
    """Refuse a result that rests on what floats cannot resolve, or that borders on NaN."""
    log_allowed = log_total + math.log(_tolerance(log_total))
    if panels.undefined.any():
        undefined, height = panels.undefined, panels.height
        touching = height[1:, 0][undefined[:-1]], height[:-1, -1][undefined[1:]]
        highest = np.append(height[undefined], np.hstack(touching)).max()
        if highest >= log_allowed or log_total == -math.inf:
            raise AccuracyError(
                f"The integrand is NaN or infinite near {panels.x[panels.undefined][0, 0]:g}; "
                "keep the range (or the prior) to the values at which it is defined."
            )
    if not log_total < math.inf:
        raise AccuracyError("The integrand, or the range, is too large for floats.")
    if log_ends_error > log_allowed:
        raise AccuracyError("The integrand is too steep at an end for floats to resolve.")
    log_unresolved = np.where(_divisible(panels), -np.inf, panels.log_area)
    if log_unresolved.max() > log_allowed + math.log(100) and panels.origin.size > 1:
        place = panels.x[log_unresolved.argmax(), 0]
        raise AccuracyError(
            f"The integrand has a peak too narrow for floats to resolve at {place:g}. "
            "If the data lie there, centre them nearer 0. If not, the density has lost its digits; "
            "keep the prior far short of that point, with restrict()."
        )
