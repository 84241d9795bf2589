"""log B10 for millions of models, from a table of polynomials that is filled in as it is used."""

import math

import numpy as np
from numpy.typing import NDArray

from lib.checks import Floats, Integers
from lib.models.linear.priors import GPrior, against_intercept

_LEAST_UNEXPLAINED = 1e-30  # a smaller 1 − R² has been refused as an exact fit


class Lookup:
    """log B10 (``part`` 0) or the mean shrinkage (1), for up to ``most`` slopes.

    Both are smooth in u = log(1 + n R² / (1 − R²)), so ten Chebyshev nodes on each half unit give
    10 digits. A ``rough`` table has parabolas, which are faster and good to about 1e-5: the third
    derivative is below about n / 20.
    """

    def __init__(self, prior: GPrior, n: int, most: int, *, rough: bool = False) -> None:
        self._prior, self._n, self._sizes = prior, n, most + 1
        nodes, self._step = (3, min((0.03 / n) ** (1 / 3), 0.1)) if rough else (10, 0.5)
        if n * prior.scale**2 < 1 + most / 10:  # g's posterior then leaps from near 0 as R² grows
            self._step = min(self._step, 0.03)
        self._nodes = np.polynomial.chebyshev.chebpts1(nodes) / 2
        cells = (int(math.log(n / _LEAST_UNEXPLAINED) / self._step) + 2) * self._sizes
        self._table, self._filled = np.zeros((2, nodes, cells)), np.zeros(cells, dtype=bool)

    def __call__(self, unexplained: Floats, sizes: NDArray[np.integer], part: int = 0) -> Floats:
        offset = np.log(self._n / unexplained - (self._n - 1)) / self._step
        panels = offset.astype(np.intp)
        offset -= panels + 0.5
        cells = panels * self._sizes + sizes
        if not (filled := self._filled.take(cells)).all():
            self._fill(np.unique(cells[~filled]))
        values = self._table[part, 0].take(cells)
        for coefficients in self._table[part, 1:]:  # Horner's rule
            values *= offset
            values += coefficients.take(cells)
        return values

    def _fill(self, cells: Integers) -> None:
        # A call costs as much as 300 nodes, so those for nearby sizes are filled too.
        if len(cells) * len(self._nodes) < 300:
            cells = np.unique((cells[:, None] + np.arange(-3, 4)).clip(0, len(self._filled) - 1))
            cells = cells[~self._filled[cells]]
        panels, sizes = np.divmod(cells, self._sizes)
        u = self._step * (panels + 0.5 + self._nodes[:, None])
        values = against_intercept(self._prior, self._n / (self._n + np.expm1(u)), self._n, sizes)
        self._table[..., cells] = np.linalg.solve(np.vander(self._nodes), values)
        self._filled[cells] = True
