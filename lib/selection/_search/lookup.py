"""log B10 for millions of models, from a table of parabolas that is filled in as it is used."""

import math

import numpy as np

from lib.checks import Floats, Integers
from lib.models.linear.priors import GPrior, against_intercept

#: Correlations, unlike QR, cannot resolve a smaller 1 − R².
LEAST_UNEXPLAINED = 1e-11
_NODES = (1 + np.polynomial.chebyshev.chebpts1(3)) / 2


class Lookup:
    """log B10 (``part`` 0), to about 1e-5, or the mean shrinkage (1), for up to ``most`` slopes.

    Both are smooth in u = log(1 + n R² / (1 − R²)), with a third derivative below about n / 20.
    """

    def __init__(self, prior: GPrior, n: int, most: int) -> None:
        self._prior, self._n, self._sizes = prior, n, most + 1
        self._step = min((0.03 / n) ** (1 / 3), 0.1)
        cells = (int(math.log(n / LEAST_UNEXPLAINED) / self._step) + 2) * self._sizes
        self._table, self._filled = np.zeros((2, 3, cells)), np.zeros(cells, dtype=bool)

    def __call__(self, unexplained: Floats, sizes: Integers, part: int = 0) -> Floats:
        offset = np.log(self._n / unexplained - (self._n - 1)) / self._step
        panels = offset.astype(np.intp)
        offset -= panels
        cells = panels * self._sizes + sizes
        if not (filled := self._filled.take(cells)).all():
            self._fill(np.unique(cells[~filled]))
        a, b, c = (coefficients.take(cells) for coefficients in self._table[part])
        return (a * offset + b) * offset + c

    def _fill(self, cells: Integers) -> None:
        # A call costs as much as a hundred cells, so those for nearby sizes are filled too.
        cells = np.unique((cells[:, None] + np.arange(-3, 4)).clip(0, len(self._filled) - 1))
        cells = cells[~self._filled[cells]]
        panels, sizes = np.divmod(cells, self._sizes)
        unexplained = self._n / (self._n + np.expm1(self._step * (panels + _NODES[:, None])))
        values = against_intercept(self._prior, unexplained, self._n, sizes)
        self._table[..., cells] = np.linalg.solve(np.vander(_NODES), values)
        self._filled[cells] = True
