"""Least squares on a few columns, given those that each of many chains holds.

Let G be the correlations of [X y]. Regressing columns B and y on the columns S leaves residuals
with the cross-products G_BB − G_BS (G_SS)⁻¹ G_SB: a smaller problem of the same form. So a chain
pays for its large model once for a *window* of many blocks, and little for each block within it.

Every matrix here ends in y and then a border of zeros, at which unused places point.
"""

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrf

from lib.checks import Floats, Integers, Mask

#: A column with a smaller share of its variance to itself is collinear with the model's others.
LEAST_PIVOT = 1e-10


def window_given(G: Floats, columns: Integers, given: Mask) -> Floats:
    """For each row of ``given``, what those columns leave of these and y; NaN if collinear."""
    kept = np.append(columns, [len(G) - 2, len(G) - 1])
    across = G[kept].T.copy()
    left = np.tile(across[kept], (len(given), 1, 1))
    for chain in np.flatnonzero(given.any(axis=1)):
        S = given[chain].nonzero()[0]
        root, failed = dpotrf(G.take(S[:, None] * len(G) + S).T, lower=1, clean=0, overwrite_a=1)
        explained = dtrsm(1.0, root, across[S].T, side=1, lower=1, trans_a=1, overwrite_b=1)
        collinear = failed or root.diagonal().min() ** 2 < LEAST_PIVOT
        left[chain] -= np.nan if collinear else explained @ explained.T
    return left


def block_given(windows: Floats, columns: Integers, given: Mask) -> Floats:
    """The same within windows (one for each chain, or one for all), without the border."""
    size, k = windows.shape[1], given.sum(axis=1).max()
    order = np.empty((len(given), k + len(columns) + 1), np.intp)
    order[:, :k] = np.sort(np.where(given, np.arange(size - 2), size - 1))[:, :k]
    order[:, k:-1], order[:, -1] = columns, size - 2
    rows = (order + size * np.arange(len(windows))[:, None]) * size
    matrices = windows.take(rows[:, :, None] + order[:, None])
    left = matrices[:, k:, k:].copy()
    # A larger diagonal keeps the factor from failing, and changes nothing that is read below.
    np.einsum("cii->ci", matrices)[...] += (order == size - 1) | (np.arange(order.shape[1]) >= k)
    explained = np.linalg.cholesky(matrices)[:, k:, :k]
    return left - explained @ explained.mT


def every_subset(blocks: Floats, widths: list[int]) -> tuple[Floats, Floats]:
    """The slopes (column, subset, chain) and 1 − R² (subset, chain), by Gauss-Jordan elimination.

    Subset i holds term j if bit j of i is set. A collinear one gets NaN.
    """
    stack, start = np.ascontiguousarray(blocks.T)[:, :, None], 0  # row, column, subset, chain
    for width in widths:
        rows, columns, subsets, chains = stack.shape
        children = np.empty((rows, columns - width, 2, subsets, chains))
        children[:, :, 0] = stack[:, width:]
        children[start : start + width, :, 0] = 0
        for row in range(start, start := start + width):
            pivot = stack[row, 0]
            lead = stack[row, 1:] / np.where(pivot > LEAST_PIVOT, pivot, np.nan)
            out = children[:, :, 1] if row == start - 1 else None
            stack = np.subtract(stack[:, 1:], stack[:, :1] * lead, out=out)
            stack[row] = lead
        stack = children.reshape(rows, -1, 2 * subsets, chains)
    return stack[:-1, 0], stack[-1, 0]
