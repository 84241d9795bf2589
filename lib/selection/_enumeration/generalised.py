"""Every subset's Bayes factor, and the averages over subsets, for a logistic or Poisson model.

Each model gets a small importance sample, and those that matter get larger ones.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from lib.checks import AccuracyError, Floats, Integers
from lib.models.linear.generalised import (
    REPLICATES,
    Dispersion,
    Family,
    Posteriors,
    Sample,
    dispersion_of,
)
from lib.models.linear.least_squares import centred_regression
from lib.models.linear.table import Table
from lib.numerics.replicates import standard_error
from lib.selection.model_space import ModelSpace

_FIRST_WORK = 2e7  # terms of log likelihoods in the first pass, if that is above the least sample
_MOST_PAIRS = 4096  # in each replicate: 131,072 draws for one model
_WANTED = 1e-3  # for the standard error of log B10 times the root of the model's probability
_WORST = 0.01  # the same, for a result to be given at all
_BATCH = 2**17  # numbers held at once, inside the cache
_PREDICTING = 2048  # pairs in each replicate, shared among the models by their probabilities


class GeneralisedFits:
    """Importance samples for every subset that is a model.

    ``deviations`` has a row for each subset: each replicate's error in its log B10.
    """

    def __init__(
        self,
        table: Table,
        y: ArrayLike,
        space: ModelSpace,
        family: Family,
        g: float,
        dispersion: Dispersion,
        advance: Callable[[int], object],
    ) -> None:
        self._y, self._words = family.response(table, y)
        fit = centred_regression(table, self._y)  # refuses constant and collinear columns
        self.table, self._space, self._family, self._g = table, space, family, g
        self._means, self._lengths = fit.means[:-1], fit.lengths[:-1]
        self._basis, self._factor = np.linalg.qr(self._standardised(table.values)[:, 1:])
        self._phi = 1.0
        if family.name == "Poisson":
            design = np.vstack([np.ones(len(self._y)), math.sqrt(len(self._y)) * self._basis.T])
            self._phi = dispersion_of(self._y, design, dispersion)
            self._y = self._y / self._phi
            self._words += f" with dispersion {self._phi:.3g}" * (self._phi != 1)

        log_prior = space.log_prior()
        numbers = np.flatnonzero(log_prior > -np.inf)
        advance(len(log_prior) - len(numbers))
        self._log_b10 = np.zeros(len(log_prior))
        self.deviations = np.zeros((len(log_prior), REPLICATES))
        self._averages = np.zeros((len(log_prior), len(self._means) + 1))
        affordable = _FIRST_WORK / (2 * REPLICATES * len(numbers) * len(self._y))
        pairs = 2 ** int(np.clip(math.log2(affordable), 0, 8))
        self._estimate(numbers, pairs, advance)
        while True:
            errors = standard_error(self.deviations)
            # A model is given the benefit of its doubt, so that a low estimate cannot hide it.
            doubts = errors * np.sqrt(softmax(log_prior + self._log_b10 + 2 * errors))
            if doubts.max() <= _WANTED or pairs >= _MOST_PAIRS:
                break
            pairs = min(4 * pairs, _MOST_PAIRS)
            self._estimate(np.flatnonzero(doubts > _WANTED), pairs, lambda _: None)
        if not doubts.max() <= _WORST:
            raise AccuracyError(
                "The predictors (nearly) separate the responses, and under so wide a prior the "
                "marginal likelihoods cannot be computed accurately; give a smaller g or scale."
            )

    def __str__(self) -> str:
        return f"{self._words}, g-prior, g = {self._g:g}"

    def log_b10(self) -> Floats:
        """Of every subset, against the intercept alone."""
        return self._log_b10.copy()

    def describe(self, number: int, slopes: int) -> tuple[float, float | None, float]:
        """One subset's log B10, no R², and the standard error of the first."""
        return float(self._log_b10[number]), None, float(standard_error(self.deviations[number]))

    def coefficients(self, probs: Floats) -> tuple[float, Floats]:
        """The posterior means of the intercept and slopes, on the scale of the link."""
        means = probs @ self._averages
        slopes = means[1:] / self._lengths
        return float(means[0] - self._means @ slopes) + math.log(self._phi), slopes

    def predict(self, rows: Floats, log_probs: Floats) -> Floats:
        """The posterior mean of the response, which is not its value at the mean slopes."""
        # Systematic resampling: each model gets its share of the draws, to within one.
        marks = (np.arange(_PREDICTING) + 0.5) / _PREDICTING
        chosen = np.searchsorted(np.cumsum(np.exp(log_probs)), marks)
        numbers, counts = np.unique(chosen, return_counts=True)
        sizes = 2 ** np.ceil(np.log2(counts)).astype(int)
        rows, predictions = self._standardised(rows), np.zeros(len(rows))
        for pairs in np.unique(sizes).tolist():
            for batch, sample in self._samples(numbers[sizes == pairs], pairs):
                weights = sample.weights * counts[np.searchsorted(numbers, batch), None]
                kept = weights > 1e-100  # the rest may overflow
                draws, weights = sample.draws[kept], weights[kept] / _PREDICTING
                for part in np.array_split(
                    np.arange(len(rows)), 1 + len(rows) * len(draws) // _BATCH
                ):
                    predictions[part] += self._family.mean(rows[part] @ draws.T) @ weights
        return self._phi * predictions

    def _standardised(self, rows: Floats) -> Floats:
        return np.column_stack([np.ones(len(rows)), (rows - self._means) / self._lengths])

    def _estimate(self, numbers: Integers, pairs: int, advance: Callable[[int], object]) -> None:
        log_m0 = self._family.log_m0(self._y)
        for batch, sample in self._samples(numbers, pairs):
            self._log_b10[batch] = sample.log_m - log_m0
            self.deviations[batch] = sample.deviations
            self._averages[batch] = (sample.weights[:, None] @ sample.draws)[:, 0]
            advance(len(batch))
        if not self._space.always.any():  # the intercept alone
            self._log_b10[0] = self.deviations[0] = 0

    def _samples(self, numbers: Integers, pairs: int) -> Iterator[tuple[Integers, Sample]]:
        """Batches of models of one size, with draws of all the standardised coefficients."""
        n, p = self._basis.shape
        held = np.repeat(self._space.members(numbers), self._space.widths, axis=1)
        sizes = held.sum(axis=1)
        for size in np.unique(sizes).tolist():
            alike = np.flatnonzero(sizes == size)
            load = len(alike) * (size + 1) * max(n, 2 * pairs * REPLICATES)
            for batch in np.array_split(alike, min(1 + load // _BATCH, len(alike))):
                columns = np.nonzero(held[batch])[1].reshape(len(batch), size)
                turn, shape = np.linalg.qr(self._factor.T[columns].swapaxes(1, 2))
                signs = np.sign(np.diagonal(shape, axis1=1, axis2=2))  # QR's depend on row order
                turn, shape = turn * signs[:, None], shape * signs[..., None]
                designs = np.ones((len(batch), size + 1, n))
                designs[:, 1:] = math.sqrt(n) * turn.swapaxes(1, 2) @ self._basis.T
                sample = Posteriors(self._family, designs, self._y, self._g).sample(pairs)
                back = np.zeros((len(batch), p + 1, size + 1))
                back[:, 0, 0] = 1
                models = np.arange(len(batch))[:, None]
                back[models, columns + 1, 1:] = math.sqrt(n) * np.linalg.inv(shape)
                yield numbers[batch], sample._replace(draws=sample.draws @ back.swapaxes(1, 2))
