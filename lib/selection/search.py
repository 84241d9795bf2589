"""Variable selection where there are too many subsets to weigh them all.

The posterior is that of :mod:`lib.selection.subsets`. Markov chains visit the subsets in
proportion to it, and run until the inclusion probabilities have the standard error asked for.
"""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse.linalg import lsqr

from lib.checks import AccuracyError, Floats, Mask, Seed, as_count, as_probability
from lib.labelled import NanPolicy
from lib.models.linear.formula import read_regression
from lib.models.linear.least_squares import (
    CentredRegression,
    Correlations,
    correlations,
    triangular_factor,
)
from lib.models.linear.priors import GPrior, against_intercept, checked_regression
from lib.models.linear.table import Predictors
from lib.numerics.replicates import standard_error
from lib.results import read_only
from lib.selection._search.gibbs import FULL_SWEEPS, LEAST_UNEXPLAINED, MOST_SLOPES, Chains
from lib.selection._search.regressions import LEAST_PIVOT
from lib.selection._search.tally import Tally
from lib.selection.model_space import ModelPrior, ModelSpace, Names, model_space
from lib.selection.subsets import Selection, Subset

if TYPE_CHECKING:
    from tqdm import tqdm

_MOST_COLUMNS = 5000  # their correlations take 200 MB
_MOST_WORK = 1.2e7  # columns redrawn, which is about a minute
_MOST_JUMPS = 32
_AVERAGED = 8192  # models behind the coefficients, at most
_DAMPING = 3  # a term that under about 3² of them hold, or lack, hardly moves their weights
_SHOWN = 20  # terms in the printout


class SubsetSearch(Selection):
    """The estimates that :func:`search_subsets` returns.

    Attributes
    ----------
    prior : GPrior
        The prior on the slopes.
    sweeps : int
        The passes through the terms that are behind the estimates, in all chains together.
    size_probs : ndarray
        The posterior probabilities of 0, 1, ..., p terms.

    Examples
    --------
    >>> from lib import datasets
    >>> search_subsets("y ~ .", datasets.hald_cement(), g=13, tolerance=0.01, rng=0).median_model
    ('x1', 'x2', 'x4')
    """

    def __init__(self, data: Correlations, chains: Chains, tally: Tally, omitted: int) -> None:
        self.prior, self._space = chains.prior, (space := chains.space)
        self._data, self._table, self._omitted = data, data.table, omitted
        models = np.concatenate(tally.models)
        self.sweeps, sizes = len(models), models.sum(axis=1)
        self.size_probs = read_only(np.bincount(sizes, minlength=len(space.names) + 1) / len(sizes))
        self._models = models[:: 1 + len(models) // _AVERAGED].copy()
        self._inclusion, self._errors = tally.inclusion()
        self._inclusion[space.always], self._errors[space.always] = 1, 0
        ranked = sorted(chains.best.items(), key=lambda item: -item[1])
        self._best = [np.frombuffer(held, dtype=bool) for held, _ in ranked]

    @cached_property
    def _coefficients(self) -> tuple[float, Floats]:  # type: ignore[override]
        """An average of whole models, so that errors in correlated slopes cancel in predictions.

        Their weights are moved as little as will match the more accurate inclusion probabilities.
        """
        G, shares = self._data.matrix, self._models.mean(axis=0)
        moves = lsqr((self._models - shares).T, self._inclusion - shares, damp=_DAMPING)[0]
        models, which = np.unique(np.packbits(self._models, axis=1), axis=0, return_inverse=True)
        held = np.unpackbits(models, axis=1, count=len(shares)).repeat(self._space.widths, axis=1)
        fits = np.zeros(held.shape)
        for fit, columns in zip(fits, map(np.flatnonzero, held), strict=True):
            fit[columns] = np.linalg.solve(G[columns[:, None], columns], G[columns, -2])
        unexplained = np.clip(1 - fits @ G[:-2, -2], LEAST_UNEXPLAINED, 1)
        _, shrinkage = against_intercept(
            self.prior, unexplained, self.n, held.sum(axis=1, dtype=float)
        )
        weights = np.bincount(which.ravel(), 1 / len(moves) + moves) * shrinkage
        return self._data.in_units(weights @ fits)

    def best(self, k: int = 5) -> list[Subset]:
        """The most probable models that the chains visited, the best first.

        Parameters
        ----------
        k : int
            How many; at least 200 are remembered, if so many were visited.

        Returns
        -------
        list of Subset
            With Bayes factors, but no probabilities.

        Examples
        --------
        >>> search_subsets({"t": [1, 2, 3, 4, 5]}, [1, 4, 5, 7, 10], g=5, rng=0).best(1)
        [t: B10 = 11.7, R² = 0.976]
        """
        return [self._subset(held) for held in self._best[: as_count(k, "k", least=1)]]

    def _subset(self, held: Mask) -> Subset:
        columns = np.append(np.repeat(held, self._space.widths), True)
        unexplained = triangular_factor(self._data.columns[:, columns])[-1, -1] ** 2
        log_b10, _ = against_intercept(self.prior, min(unexplained, 1), self.n, columns.sum() - 1)
        return Subset(self._space.names_in(held), None, float(log_b10), float(1 - unexplained))

    def _leading(self) -> list[int]:
        return sorted(np.argsort(-self._inclusion, kind="stable")[:_SHOWN].tolist())

    def __str__(self) -> str:
        rest = np.sort(self._inclusion)[:-_SHOWN]
        work = f"A search of {self.sweeps:,} sweeps among {len(self.names):,} predictors"
        return "\n".join(
            [
                self._heading(work, self.prior),
                *self._rows(self._leading()),
                *([f"  and {len(rest):,} more, none above {rest[-1]:.3f}"] if len(rest) else []),
                f"The largest standard error is {self._errors.max():.1g}.",
            ]
        )


def search_subsets(
    X: Predictors | str,
    y: Predictors,
    g: float | None = None,
    *,
    scale: float = 1,
    model_prior: ModelPrior = "uniform",
    always: Names = (),
    nan_policy: NanPolicy = "raise",
    tolerance: float | None = None,
    rng: Seed = None,
    progress: bool | None = None,
) -> SubsetSearch:
    """Estimate the inclusion probabilities in a linear regression with many predictors.

    Parameters
    ----------
    X, y, g, scale, model_prior, always, nan_policy
        As for :func:`all_subsets`, with up to 5,000 columns. There may be more columns than rows;
        models with over n − 2 slopes, or with collinear ones, then have no weight.
    tolerance : float, optional
        The search stops when every standard error is below this, or after about a minute's work.
        The default is 0.0006 up to 40 predictors, and rises to 0.0035 from 400.
    rng : int or Generator, optional
        A seed repeats the result.
    progress : bool, optional
        Show a progress bar. By default one appears after two seconds.

    Returns
    -------
    SubsetSearch
        With ``inclusion`` and its standard ``error``.

    Raises
    ------
    AccuracyError
        If the chains cannot be brought to agree, or rounding would decide the answer.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 30))
    >>> y = X[:, 0] - X[:, 5] + np.random.default_rng(1).normal(size=100)
    >>> search_subsets(X, y, model_prior=0.05, tolerance=0.01, rng=0).median_model
    ('x1', 'x6')
    """
    from tqdm import tqdm  # here, because it slows every import of the library

    prior, (table, response, omitted) = GPrior(g, scale), read_regression(X, y, nan_policy)
    n, columns = table.values.shape
    if not 1 <= columns <= _MOST_COLUMNS:
        raise ValueError(f"X has {columns:,} columns; give from 1 to {_MOST_COLUMNS:,}.")
    space = model_space(table.terms, always, model_prior)
    if tolerance is None:
        tolerance = float(np.interp(len(space.free), [40, 400], [0.0006, 0.0035]))
    tolerance = as_probability(tolerance, "tolerance")
    if space.widths[space.always].sum() + space.widths[space.free].min() > min(n - 2, MOST_SLOPES):
        raise ValueError(f"X has {n} rows, and no room for another term; keep fewer in always.")
    data = correlations(table, response)
    full = checked_regression(table, response, g) if n >= columns + 2 else None

    generator = np.random.default_rng(rng)
    chains = Chains(data.matrix, n, space, prior, _starts(full, space, generator), generator)
    hidden, delay = progress is False, 0 if progress else 2
    with tqdm(unit=" sweeps", unit_scale=True, disable=hidden, delay=delay) as bar:
        tally = _sample(chains, space, tolerance, bar)
    return SubsetSearch(data, chains, tally, omitted)


def _starts(full: CentredRegression | None, space: ModelSpace, rng: np.random.Generator) -> Mask:
    """Half the chains start empty, and half from what stands out in the full regression.

    That finds predictors that explain y only together, which no single step would reveal.
    """
    p = space.widths.sum()
    count = int(np.clip(24_000 // p, 32, 192))  # enough for an error, and to keep numpy busy
    held = np.tile(space.always, (count, 1))
    if full is not None:
        inverse = full.inverse
        inflation = (inverse**2).sum(axis=1)  # of each slope's variance, by the other columns
        if inflation.max() * LEAST_PIVOT > 0.5:  # the chains would bar some models as collinear
            raise AccuracyError(
                f"X's column {full.table.names[inflation.argmax()]!r} is so nearly collinear with "
                "the others that rounding would steer the search; centre numbers before taking "
                "their powers or interactions, drop that column, or use all_subsets."
            )
        variance = max(full.unexplained, 1e-15) / (len(full.table.values) - p - 1)
        t = np.abs(inverse @ full.factor[:p, p]) / np.sqrt(variance * inflation)
        largest = np.maximum.reduceat(t, np.cumsum(space.widths) - space.widths)
        held[::2] |= largest > rng.uniform(2, 3.5, (len(held[::2]), 1))
        for term, margin in space.margins:
            held[:, margin] |= held[:, term]
        held[held @ space.widths >= MOST_SLOPES] = space.always
    return held


def _sample(chains: Chains, space: ModelSpace, tolerance: float, bar: tqdm) -> Tally:
    """Run the chains in, and then on until they agree to within the tolerance."""
    count, trace = len(chains.held), []

    def run(sweeps: int, tally: Tally) -> Tally:
        for _ in range(sweeps):
            if chains.work > _MOST_WORK and tally.sweeps >= FULL_SWEEPS:
                break
            chains.sweep(tally)
            trace.append([chains.held.sum(axis=1), chains.log_posterior.copy()])
            bar.update(count)
        return tally

    def drifting() -> bool:
        change = np.subtract(trace[-1], trace[(len(trace) - 1) // 2])
        return bool((np.abs(change.mean(axis=1)) > 2.5 * standard_error(change) + 1e-3).any())

    def settled(tally: Tally, sweeps: int) -> Tally:
        """An empty tally, after sweeps that are tuned by the last one and then thrown away."""
        while True:
            tally = run(sweeps, chains.learn(tally))
            if not drifting() or chains.work > _MOST_WORK / 2:
                return Tally(count, space, tally.forecast, tally.rivals)
            sweeps = len(trace) // 4

    run(2, Tally(count, space))
    tally, more = settled(run(1, Tally(count, space)), 1), FULL_SWEEPS
    while True:
        run(more, tally)
        stuck, known = tally.disagreements(), {jump.tobytes() for jump in chains.jumps}
        error, spent = tally.inclusion()[1].max(), chains.work > _MOST_WORK
        if not stuck and (error <= tolerance or spent):
            return tally
        if spent:
            raise AccuracyError(
                f"The chains disagree on {', '.join(space.names_in(stuck[0]))}: the posterior has "
                "far-apart modes. Drop or combine predictors that nearly repeat one another or, "
                "with more predictors than rows, give a model_prior that expects few."
            )
        if stuck:
            new = [jump for jump in stuck if jump.tobytes() not in known]
            chains.jumps = (chains.jumps + new)[-_MOST_JUMPS:]
            more = math.ceil(1.5 * tally.sweeps)
            tally = settled(tally, more)
        else:  # the error falls as the root of the sweeps, but its estimate is noisy
            more = math.ceil(tally.sweeps * np.clip((error / tolerance) ** 2 * 0.7 - 1, 0.1, 1))
