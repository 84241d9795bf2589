"""A grid that sees every scale at once, for finding where a function changes sign."""

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats

_NEAR_END = np.geomspace(1e-7, 0.04, 12)  # shares of a cell, since a crossing may hug a mark
_SHARES = np.concatenate([[0], _NEAR_END, np.arange(1, 12) / 12, 1 - _NEAR_END])
_OUTWARD = 10.0 ** np.concatenate(
    [np.arange(-7, 3, 0.25), np.arange(3, 40), np.arange(40, 300, 20)]
)
_INWARD = 10.0 ** -np.concatenate([np.arange(1, 20), np.arange(20, 300, 10)])
_FARTHEST = 1e290  # leaves room below overflow for a density's own arithmetic


def grid_through(marks: Floats, edges: ArrayLike, reach: float) -> Floats:
    """Sorted points through and beyond the sorted ``marks``, closing in on each of ``edges``.

    The grid extends ``reach`` times the span of the marks beyond them. The edges themselves are
    left out, with the few floats beside them that rounding may misplace.
    """
    edges = np.asarray(edges, dtype=float)
    span = marks[-1] - marks[0] or 1.0
    outward = _OUTWARD[: np.searchsorted(_OUTWARD, reach, side="right")]
    with np.errstate(over="ignore"):
        parts = [
            marks[:-1, None] + np.diff(marks)[:, None] * _SHARES,
            marks[-1:],
            marks[0] - span * outward,
            marks[-1] + span * outward,
        ]
    margin = np.maximum(4 * np.abs(np.spacing(edges)), 1 / _FARTHEST)[:, None]
    steps = np.maximum(span * _INWARD, 2 * margin)
    parts += [edges[:, None] - steps, edges[:, None] + steps]
    grid = np.unique(np.concatenate(parts, axis=None))
    # A point lies in a margin if more margins open before it than close.
    opened, closed = (np.searchsorted(edges + side * margin[:, 0], grid) for side in (-1, 1))
    return grid[(opened == closed) & (np.abs(grid) < _FARTHEST)]
