"""Least squares for all 2^p subsets of p terms, at a few dozen operations each.

A node of the tree holds the triangular factor of the undecided columns and y, after regression
on those already included. Including the next column deletes the factor's first row and column.
Leaving it out deletes the column, and plane rotations restore the triangle. Rotations keep the
accuracy of QR, and many nodes of a level are rotated at once.

Subset number i includes the j-th term that is open to choice if bit j of i is set. A stack of
factors has shape (m, m, nodes), so that each step runs over contiguous memory.
"""

from collections.abc import Callable

import numpy as np

from lib.checks import Floats, Integers
from lib.models.linear.least_squares import triangular_factor
from lib.selection.model_space import ModelSpace

_LARGEST_STACK = 2**17  # numbers; a larger stack is finished in halves, inside the cache
#: For each term, its number of columns and its bit in a subset's number; 0 if it is always kept.
_Levels = list[tuple[int, int]]


def residual_squares(factor: Floats, space: ModelSpace, advance: Callable[[int], object]) -> Floats:
    """The residual sum of squares of each subset; ``advance`` hears how many are finished."""
    squares = np.empty(2 ** len(space.free))

    def walk(stack: Floats, numbers: Integers, levels: _Levels) -> None:
        if not levels:
            squares[numbers] = stack[0, 0] ** 2
            advance(len(numbers))
            return
        children, child_numbers = _children(stack, numbers, *levels[0])
        for part in _parts(children):
            walk(children[:, :, part], child_numbers[part], levels[1:])

    root, levels, _ = _root(factor, space)
    walk(root, np.zeros(1, np.intp), levels)
    return squares


def weighted_coefficients(factor: Floats, space: ModelSpace, weights: Floats) -> Floats:
    """The weighted sum over subsets of the least-squares coefficients, 0 where left out."""

    def sums(stack: Floats, numbers: Integers, levels: _Levels) -> Floats:
        """For each node, the weighted sum of the vectors (β, −1) over the subsets below it."""
        if not levels:
            return -weights[numbers][None]
        children, child_numbers = _children(stack, numbers, *levels[0])
        below = np.hstack(
            [sums(children[:, :, at], child_numbers[at], levels[1:]) for at in _parts(children)]
        )
        width, bit = levels[0]
        total = np.empty((len(stack), len(numbers)))
        total[width:] = below[:, -len(numbers) :]
        for i in reversed(range(width)):  # back-substitution is linear, so it works on sums
            total[i] = -np.einsum("ij,ij->j", stack[i, i + 1 :], total[i + 1 :]) / stack[i, i]
        if bit:
            total[width:] += below[:, : len(numbers)]
        return total

    root, levels, columns = _root(factor, space)
    return sums(root, np.zeros(1, np.intp), levels)[np.argsort(columns), 0]


def _root(factor: Floats, space: ModelSpace) -> tuple[Floats, _Levels, Integers]:
    """The first stack, the levels and the order of the columns.

    Kept terms come first and then the widest, so that the many deep nodes are small.
    """
    bits = np.zeros(len(space.names), dtype=int)
    bits[space.free] = 2 ** np.arange(len(space.free))
    order = np.lexsort([-space.widths, ~space.always])
    columns = np.argsort(np.repeat(np.argsort(order), space.widths), kind="stable")
    if (np.diff(columns) < 0).any():
        factor = triangular_factor(factor[:, np.append(columns, -1)])
    levels = list(zip(space.widths[order].tolist(), bits[order].tolist(), strict=True))
    return factor[:, :, None], levels, columns


def _parts(stack: Floats) -> list[slice]:
    half = stack.shape[2] // 2
    whole = stack.size <= _LARGEST_STACK or not half
    return [slice(None)] if whole else [slice(half), slice(half, None)]


def _children(stack: Floats, numbers: Integers, width: int, bit: int) -> tuple[Floats, Integers]:
    """Decide the next term: the nodes without it, and then those with it."""
    if not bit:
        return stack[width:, width:], numbers
    size, nodes = len(stack) - width, len(numbers)
    children = np.empty((size, size, 2 * nodes))  # below the diagonal nothing is ever read
    for i in range(size):
        children[i, i:, nodes:] = stack[width + i, width + i :]
    if width > nodes:  # a few large nodes are factored afresh
        rest = np.triu(stack.transpose(2, 0, 1))[:, :, width:]
        children[:, :, :nodes] = np.transpose(np.linalg.qr(rest, mode="r"), (1, 2, 0))
    else:
        for _ in range(width - 1):
            stack = _without_first_column(stack, np.empty_like(stack[1:, 1:]))
        _without_first_column(stack, children[:, :, :nodes])
    return children, np.concatenate([numbers, numbers + bit])


def _without_first_column(stack: Floats, out: Floats) -> Floats:
    carried = stack[0, 1:]
    for i in range(len(out)):
        row = stack[i + 1, i + 1 :]
        length = out[i, i] = np.sqrt(carried[0] ** 2 + row[0] ** 2)
        if i + 1 < len(out):
            cos, sin = carried[0] / length, row[0] / length
            out[i, i + 1 :] = cos * carried[1:] + sin * row[1:]
            carried = cos * row[1:] - sin * carried[1:]
    return out
