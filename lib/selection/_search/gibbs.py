"""Block Gibbs sampling of subsets, in many chains at once.

A step weighs all 64 subsets of a block of six terms, given the rest of the model, and draws one.
Correlated terms share a block, so one can take another's place, or two can enter together, without
passing through an improbable model. Each sweep chooses new blocks.
"""

from __future__ import annotations

import numpy as np

from lib.checks import AccuracyError, Floats, Integers, Mask
from lib.models.linear.priors import GPrior
from lib.selection._enumeration.lookup import Lookup
from lib.selection._search.blocks import BLOCK, Blocks
from lib.selection._search.regressions import block_given, every_subset, window_given
from lib.selection._search.tally import Forecast, Tally, Visit
from lib.selection.model_space import ModelSpace

MOST_SLOPES = 500  # in one model: a sweep's time grows as the cube of this
LEAST_UNEXPLAINED = 1e-11  # correlations, unlike QR, cannot resolve a smaller 1 − R²
_DRIFT = 1e-3  # in log B10, on average, between two solutions for the same model
# After so many sweeps of a tally, and among more than so many terms, some that hardly matter rest.
FULL_SWEEPS, _ALL_VISITED = 8, 100
_RIVALS = 6  # for each term; each costs the error one degree of freedom
_KEPT = 200  # best models remembered
_MEMBERS = (np.arange(2**BLOCK)[:, None] >> np.arange(BLOCK) & 1).astype(float)


class Chains:
    """The chains, one for each row of ``held``, which says which terms are in its model."""

    def __init__(
        self,
        correlations: Floats,
        n: int,
        space: ModelSpace,
        prior: GPrior,
        held: Mask,
        rng: np.random.Generator,
    ) -> None:
        self._G, self._n, self.space, self._rng, self.held = correlations, n, space, rng, held
        self.prior, p = prior, len(space.names)
        self._most = min(n - 2, int(space.widths.sum()), MOST_SLOPES)
        self._lookup = Lookup(prior, n, self._most, rough=True)
        self._log_prior = np.pad(space.log_weights, (space.always.sum(), 0))
        self._margins = np.array(space.margins, dtype=np.intp).reshape(-1, 2).T
        self._blocks = Blocks(correlations, space)
        self._columns = np.split(np.arange(space.widths.sum()), np.cumsum(space.widths)[:-1])
        self._term_of = np.repeat(np.arange(p), space.widths)
        self._sway = np.ones(p)  # how much each term's coming and going moves the fit
        #: Sets of terms to try flipping together.
        self.jumps: list[Mask] = []
        self.best: dict[bytes, float] = {}
        self._threshold = -np.inf
        self.work = 0.0  # columns redrawn; beside 150 slopes, each counts twice
        self._leeway = 1.0  # for rounding: it gains _DRIFT at each step, and loses the drift seen
        self._unexplained, self.log_posterior = self._solved(held)

    def learn(self, tally: Tally) -> Tally:
        """Suit the blocks, and a new tally's control variates, to what a short run has seen."""
        widths, m = self.space.widths, tally.shares.mean(axis=1)
        s = self._lookup(self._unexplained, self.held @ widths, part=1)
        precision = float(np.mean(self._n * s / (1 - s + s * self._unexplained)))
        squares = np.bincount(self._term_of, tally.slopes**2)
        z2 = precision * squares / np.maximum(m, 1e-9) ** 2
        # Roughly the variance of its part of the fit, with a little doubt left at either end.
        self._sway = (m * (1.01 - m) + 0.001) * (1 + np.minimum(z2, 30))
        forecast = Forecast(self._G, m[self._term_of], precision, len(self.held))
        rivals = self._blocks.rivals(self._sway, min(_RIVALS, len(self.held) // 10))
        return Tally(len(self.held), self.space, forecast, rivals)

    def sweep(self, tally: Tally) -> None:
        """Redraw the terms in each chain."""
        rates = np.sqrt(self._sway) + _ALL_VISITED / len(self._sway)
        due = tally.visits < FULL_SWEEPS + rates * max(tally.sweeps + 1 - FULL_SWEEPS, 0)
        for blocks in self._blocks.draw(self._sway, due, self._rng):
            columns = np.concatenate([self._columns[term] for block in blocks for term in block])
            given = self.held[:, self._term_of]
            given[:, columns] = False
            windows = window_given(self._G, columns, given if given.any() else given[:1])
            self.work += len(given) * len(columns) * (1 + (given.sum(axis=1).mean() / 150) ** 2)
            start = 0
            for terms in blocks:
                places = np.arange(start, start := start + self.space.widths[terms].sum())
                given = self.held[:, self._term_of[columns]]
                given[:, places] = False
                try:
                    matrices = block_given(windows, places, given)
                except np.linalg.LinAlgError:
                    raise _too_collinear() from None
                tally.add(self._redraw(terms, columns[places], matrices))
                self._remember()
        tally.models.append(self.held.copy())
        if self.jumps:
            self._jump()

    def _redraw(self, terms: Integers, columns: Integers, matrices: Floats) -> Visit:
        held, widths, chains = self.held, self.space.widths, np.arange(len(self.held))
        members = _MEMBERS[: 2 ** len(terms), : len(terms)]
        slopes, unexplained = every_subset(matrices, widths[terms].tolist())
        unexplained = np.maximum(unexplained, LEAST_UNEXPLAINED)
        self._watch_rounding(unexplained[held[:, terms] @ 2 ** np.arange(len(terms)), chains])

        held[:, terms] = False
        counts = members.sum(axis=1).astype(np.intp)[:, None] + held.sum(axis=1)
        sizes = (members @ widths[terms]).astype(np.intp)[:, None] + held @ widths
        if self._most == MOST_SLOPES and sizes.max() > MOST_SLOPES:
            raise AccuracyError(
                f"The search reached models with {MOST_SLOPES} slopes, the most that it takes; "
                "give a model_prior that expects fewer, such as 0.01."
            )
        barred = np.isnan(unexplained) | (sizes > self._most) | self._barred(terms)
        if some_barred := barred.any():
            unexplained[barred], sizes[barred], slopes[:, barred] = 1, 0, 0
        logs = self._lookup(unexplained, sizes) + self._log_prior.take(counts)
        if some_barred:
            logs[barred] = -np.inf
        probs = np.exp(logs - logs.max(axis=0))
        totals = probs.cumsum(axis=0)
        probs /= totals[-1]
        drawn = (totals <= totals[-1] * self._rng.random(len(chains))).sum(axis=0)

        held[:, terms] = members[drawn]
        self._unexplained, self.log_posterior = unexplained[drawn, chains], logs[drawn, chains]
        return Visit(terms, columns, members, probs, slopes, drawn)

    def _watch_rounding(self, again: Floats) -> None:
        """Compare 1 − R² with a second solution. A rare visit to a near-exact fit does no harm."""
        drift = np.minimum(np.abs(again / self._unexplained - 1) * self._n / 2, 1)
        drift[again == LEAST_UNEXPLAINED] = 1
        self._leeway += _DRIFT - drift.mean()
        if not self._leeway > 0:
            raise _too_collinear()

    def _barred(self, terms: Integers) -> Mask | bool:
        """The subsets of a block that lack a margin or a kept term; ``held`` omits the block."""
        if not (self.space.margins or self.space.always[terms].any()):
            return False
        bits = np.zeros(len(self._sway), np.intp)  # as in the number of a subset of the block
        bits[terms] = 2 ** np.arange(len(terms))
        term, margin = self._margins[:, bits[self._margins].any(axis=0)]
        required = np.bitwise_or.reduce(self.held[:, term] * bits[margin], axis=1)
        required |= self.space.always @ bits
        lacking = ~self.held[:, margin] & (bits[margin] == 0)
        forbidden = np.bitwise_or.reduce(lacking * bits[term], axis=1)
        subsets = np.arange(2 ** len(terms))[:, None]
        within = ((bits[term] & subsets) * (bits[margin] & ~subsets)).any(axis=1, keepdims=True)
        return within | ((required & ~subsets) + (forbidden & subsets) > 0)

    def _remember(self) -> None:
        for chain in np.flatnonzero(self.log_posterior > self._threshold):
            self.best[self.held[chain].tobytes()] = self.log_posterior[chain]
        if len(self.best) > 2 * _KEPT:
            self.best = dict(sorted(self.best.items(), key=lambda item: -item[1])[:_KEPT])
            self._threshold = min(self.best.values())

    def _solved(self, held: Mask) -> tuple[Floats, Floats]:
        """1 − R² and the log posterior of whole subsets; −inf for one that is no model."""
        unexplained = window_given(self._G, np.arange(0), held[:, self._term_of])[:, 0, 0]
        sizes = held @ self.space.widths
        barred = np.isnan(unexplained) | (sizes > self._most)
        barred |= (held[:, self._margins[0]] & ~held[:, self._margins[1]]).any(axis=1)
        unexplained[barred], sizes[barred] = 1, 0
        unexplained = np.maximum(unexplained, LEAST_UNEXPLAINED)
        logs = self._lookup(unexplained, sizes) + self._log_prior[held.sum(axis=1)]
        return unexplained, np.where(barred, -np.inf, logs)

    def _jump(self) -> None:
        """A Metropolis step that flips a whole set of terms, between modes that no block joins."""
        proposed = self.held ^ self._rng.choice(self.jumps, len(self.held))
        unexplained, logs = self._solved(proposed)
        taken = self._rng.exponential(size=len(logs)) > self.log_posterior - logs
        self.held[taken] = proposed[taken]
        self._unexplained[taken], self.log_posterior[taken] = unexplained[taken], logs[taken]


def _too_collinear() -> AccuracyError:
    return AccuracyError(
        "Some models fit y, or one of their own columns, so nearly exactly that rounding would "
        "steer the search. Check that y is not among the predictors, centre inputs before taking "
        "powers, or, with more predictors than rows, give a model_prior that expects few."
    )
