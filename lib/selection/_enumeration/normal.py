"""Every subset's Bayes factor, and the averages over subsets, for a normal response."""

from collections.abc import Callable

import numpy as np

from lib.checks import Floats
from lib.models.linear.least_squares import CentredRegression
from lib.models.linear.priors import GPrior, against_intercept
from lib.selection._enumeration.lookup import Lookup
from lib.selection._enumeration.subset_tree import residual_squares, weighted_coefficients
from lib.selection.model_space import ModelSpace

_BLOCK = 2**14  # values worked on at once, inside the cache


class NormalFits:
    """Least squares for every subset. Nothing is simulated, so there are no ``deviations``."""

    deviations = None

    def __init__(
        self,
        fit: CentredRegression,
        space: ModelSpace,
        prior: GPrior,
        advance: Callable[[int], object],
    ) -> None:
        self.table, self._fit, self._space, self._prior = fit.table, fit, space, prior
        self._lookup = Lookup(prior, *fit.table.values.shape)
        self._unexplained = residual_squares(fit.factor, space, advance)
        np.minimum(self._unexplained, 1, out=self._unexplained)
        if not space.always.any():
            self._unexplained[0] = 1

    def __str__(self) -> str:
        return str(self._prior)

    def log_b10(self) -> Floats:
        """Of every subset, against the intercept alone."""
        return self._for_all(part=0)

    def describe(self, number: int, slopes: int) -> tuple[float, float | None, float]:
        """One subset's log B10, its R², and the standard error of the first."""
        unexplained = float(self._unexplained[number])
        log_b10, _ = against_intercept(self._prior, unexplained, len(self.table.values), slopes)
        return float(log_b10), 1 - unexplained, 0.0

    def coefficients(self, probs: Floats) -> tuple[float, Floats]:
        """The posterior means of the intercept and slopes."""
        weights = self._for_all(part=1)
        weights *= probs
        return self._fit.in_units(weighted_coefficients(self._fit.factor, self._space, weights))

    def _for_all(self, part: int) -> Floats:
        """log B10 (part 0) or the mean shrinkage (part 1) of every subset."""
        n, sizes = len(self.table.values), self._space.slope_counts()
        values = np.empty(len(sizes))
        for at in range(0, len(sizes), _BLOCK):
            block = slice(at, at + _BLOCK)
            unexplained, slopes = self._unexplained[block], sizes[block]
            if self._prior.g is None:
                values[block] = self._lookup(unexplained, slopes, part)
            else:
                values[block] = against_intercept(self._prior, unexplained, n, 1.0 * slopes)[part]
        return values
