"""Inclusion probabilities from the chains, with control variates and standard errors.

Each visit to a block gives its terms' probabilities π given the rest of the model, whose mean is
the estimate. They vary because the other blocks' slopes do. The *surprise* in a block's slopes,
what was drawn less what was expected, has mean 0. So has any forecast of π that is linear in the
surprises, and subtracting a good one removes most of the noise. A poor one does no harm, since its
weight is fitted. The surprises in the model's size, and in the inclusion of a term's closest
rivals, serve in the same way. The chains are independent, so their spread gives the standard error.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from lib.checks import Floats, Integers, Mask
from lib.selection.model_space import ModelSpace

_INDISPENSABLE = 0.995  # a mean π so high that the chain is not about to let the term go
_MOST_FORECAST = 600  # columns, the most probable: the rest hardly move the others
_LARGEST = 1e6  # among near copies a forecast can feed on itself; it is then useless, but finite
_UNBALANCED = 3  # standard errors from 0: the forecast has yet to meet rare draws that balance it
_FEWEST_FLIPS = 20
_UNSEEN = 1  # visit: a part of the posterior that would hold so few may not have been seen


class Visit(NamedTuple):
    """What the chains found in one block. The last axis runs over the chains."""

    terms: Integers
    columns: Integers
    members: Floats  # (subset, term): 1 if it holds the term
    probs: Floats  # (subset, chain)
    slopes: Floats  # (column, subset, chain)
    drawn: Integers


class Forecast:
    """How the latest surprises in the other blocks should move a block's π.

    A shift δ in the slopes of block C changes the cross-products of block B with the residuals by
    about h = P_BB⁻¹ P_BC P_CC⁻¹ δ. Here P is the inverse of G + diag((1 − m) / m), for inclusion
    probabilities m: a ridge regression, in which a column counts as far as it is included. That
    tilts the block's law by exp(τ h·slopes), for the errors' precision τ. So any mean in the block
    moves by τ h times its covariance with the slopes.
    """

    def __init__(self, G: Floats, inclusion: Floats, precision: float, chains: int) -> None:
        chosen = np.argsort(-inclusion)[:_MOST_FORECAST]
        m = inclusion[chosen].clip(1e-4, 1 - 1e-4)
        self._P = np.linalg.inv(G[np.ix_(chosen, chosen)] + np.diag((1 - m) / m))
        self._places, self._precision = np.full(len(inclusion), -1), precision
        self._places[chosen] = np.arange(len(chosen))
        self._latest = np.zeros((len(chosen), chains))  # P_CC⁻¹ δ

    def __call__(self, columns: Integers, covariances: Floats, surprises: Floats) -> Floats:
        """The forecast for a block, whose own shift then replaces its earlier one."""
        places = self._places[columns]
        known = places >= 0
        places, covariances, surprises = places[known], covariances[known], surprises[known]
        rows = self._P[places]
        inverse = np.linalg.inv(rows[:, places])
        self._latest[places] = 0
        tilts = self._precision / (surprises.shape[1] - 1) * inverse @ (rows @ self._latest)
        # A chain's own covariances depend on its tilt, so it takes those of the other chains.
        moved = surprises @ surprises.T @ tilts - surprises * (surprises * tilts).sum(axis=0)
        self._latest[places] = (inverse @ (surprises + moved)).clip(-_LARGEST, _LARGEST)
        others = covariances.sum(axis=2, keepdims=True) - covariances
        return np.einsum("ctk,ck->tk", others, tilts)


class Tally:
    """Sums over the visits of a run."""

    def __init__(
        self,
        chains: int,
        space: ModelSpace,
        forecast: Forecast | None = None,
        rivals: Integers | None = None,
    ) -> None:
        p = len(space.names)
        self.visits, self.forecast = np.zeros(p), forecast
        self.rivals = np.empty((p, 0), np.intp) if rivals is None else rivals
        self._widths, self._chains = space.widths, chains
        self._conditionals, self._forecasts, self._surprises = np.zeros((3, p, chains))
        self.models: list[Mask] = []  # (chain, term), after each sweep
        self._slopes = np.zeros(space.widths.sum())

    def add(self, visit: Visit) -> None:
        """Count one visit to a block."""
        terms, columns, members, probs, slopes, drawn = visit
        conditionals, weighted = members.T @ probs, slopes * probs
        expected = weighted.sum(axis=1)
        self.visits[terms] += 1
        self._conditionals[terms] += conditionals
        self._surprises[terms] += members[drawn].T - conditionals
        self._slopes[columns] += expected.sum(axis=1)
        if self.forecast:
            surprises = slopes[:, drawn, np.arange(len(drawn))] - expected
            covariances = members.T @ weighted - expected[:, None] * conditionals
            self._forecasts[terms] += self.forecast(columns, covariances, surprises)

    @property
    def sweeps(self) -> int:
        """How many each chain has made."""
        return len(self.models)

    @property
    def shares(self) -> Floats:
        """Each chain's own estimates (term, chain)."""
        return self._conditionals / self.visits[:, None]

    @property
    def slopes(self) -> Floats:
        """The means of the standardised least-squares slopes; rough, for tuning."""
        return self._slopes / (np.repeat(self.visits, self._widths) * self._chains)

    def inclusion(self) -> tuple[Floats, Floats]:
        """The estimates and their standard errors."""
        in_size, in_rivals = self._surprises.sum(axis=0), self._surprises[self.rivals.T]
        size = np.linalg.norm(self._forecasts, axis=1, keepdims=True) + 1e-12
        forecasts = self._forecasts / size
        balanced = np.abs(forecasts.sum(axis=1, keepdims=True)) < _UNBALANCED
        forecasts *= balanced * np.linalg.norm(in_size)  # it rests on all the terms' flips
        variates = np.stack(np.broadcast_arrays(forecasts, in_size, *in_rivals), axis=2)
        estimates, errors = _controlled_mean(self.shares, variates)
        return estimates.clip(0, 1), np.hypot(errors, _UNSEEN / (self._chains * self.visits))

    def disagreements(self) -> list[Mask]:
        """Sets of terms that some chain has found indispensable throughout, and another not."""
        shares = self.shares.T
        highest = shares.max(axis=0) * (shares.min(axis=0) < 0.5)
        if not highest.max() > _INDISPENSABLE:
            return []
        held = shares > 0.5
        against = held ^ (held.mean(axis=0) > 0.5)
        # A mode may also need terms that it lets go now and then.
        sets = [against & (highest > level) for level in (_INDISPENSABLE, 0.9)]
        patterns = np.unique(np.vstack(sets), axis=0)
        return [pattern for pattern in patterns if pattern.any()]


def _controlled_mean(values: Floats, variates: Floats) -> tuple[Floats, Floats]:
    """For each term, where a regression of the chains' values on the variates meets variates of 0.

    The variates (term, chain, variate) are first turned into uncorrelated ones. The sum of
    squares of each counts the flips behind it. One with few is too skewed to use.
    """
    _, chains, count = variates.shape
    centre, mean = variates.mean(axis=1, keepdims=True), values.mean(axis=1, keepdims=True)
    basis, lengths, turn = np.linalg.svd(variates - centre, full_matrices=False)
    offsets = (centre @ turn.mT)[:, 0] / np.maximum(lengths, 1)
    used = lengths**2 > _FEWEST_FLIPS
    slopes = np.einsum("tcv,tc->tv", basis, values - mean) * used
    residuals, df = values - mean - np.einsum("tcv,tv->tc", basis, slopes), chains - 1 - count
    variance = (residuals**2).sum(axis=1) / df * (1 / chains + (used * offsets**2).sum(axis=1))
    # Widened by Student's t, so that a miss of four errors is as rare as for a known error.
    return mean[:, 0] - (slopes * offsets).sum(axis=1), np.sqrt(variance) * stdtrit(df, ndtr(4)) / 4
