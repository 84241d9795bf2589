"""Variable selection: the posterior over all 2^p subsets of p predictors.

Under Zellner's g-prior a subset γ with k slopes has, against the intercept alone,

    B_γ = (1 + g)^((n − 1 − k)/2) (1 + g (1 − R²_γ))^(−(n − 1)/2),

which is :func:`lib.numerics.g_mixture.log_b10_given_g`; Zellner and Siow average it over g. Then
P(γ | y) ∝ w_γ B_γ, for the prior weights of :mod:`lib.selection.model_space`. A predictor's
inclusion probability is the total over the subsets that hold it.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, logsumexp

from lib.checks import Floats, as_choice, as_count
from lib.labelled import NanPolicy, left_out
from lib.models.linear.formula import read_regression
from lib.models.linear.generalised import FAMILIES, Dispersion
from lib.models.linear.model import one_or_many
from lib.models.linear.priors import GPrior, checked_regression
from lib.models.linear.table import Predictors, Table
from lib.numerics.replicates import standard_error
from lib.results import Plottable, Result, format_log, named_array, read_only
from lib.selection._enumeration.generalised import GeneralisedFits
from lib.selection._enumeration.normal import NormalFits
from lib.selection.estimates import EstimatedBayesFactor
from lib.selection.model_space import ModelPrior, ModelSpace, Names, model_space
from lib.testing.bayes_factor import BayesFactor

if TYPE_CHECKING:
    from lib.labelled.series import NamedArray

#: Terms to choose from: one more would pass 2 GB or, for the other families, a minute or two.
MOST_TERMS, MOST_GENERALISED = 25, 16
#: From so many terms up the work takes a second or more, and shows its progress.
_SLOW, _SLOW_GENERALISED = 23, 11


@dataclass(frozen=True, repr=False)
class Subset(Result):
    """One model of a variable selection.

    Attributes
    ----------
    names : tuple of str
        Its terms.
    log_prob : float or None
        Its log posterior probability. A search does not know the total, so it gives None.
    log_b10, error : float
        Against the intercept alone, and the standard error of that; 0 for a normal response.
    r2 : float or None
        R², for a normal response.

    Examples
    --------
    >>> all_subsets({"t": [1, 2, 3, 4, 5]}, [1, 4, 5, 7, 10], g=5).model("t")
    t: probability 0.921, B10 = 11.7, R² = 0.976
    """

    names: tuple[str, ...]
    log_prob: float | None
    log_b10: float
    r2: float | None
    error: float = 0.0

    @property
    def prob(self) -> float | None:
        """The posterior probability; ``log_prob`` holds it where this underflows."""
        return None if self.log_prob is None else math.exp(self.log_prob)

    def __str__(self) -> str:
        facts = [] if self.log_prob is None else [f"probability {format_log(self.log_prob, 3)}"]
        facts.append(f"B10 = {format_log(self.log_b10, 3)}")
        if self.error:
            facts[-1] += f" (log B10 ± {self.error:.1g})"
        if self.r2 is not None:
            facts.append(f"R² = {self.r2:.3f}")
        return f"{' + '.join(self.names) or 'intercept alone'}: {', '.join(facts)}"


class Selection(Plottable):
    """What :class:`AllSubsets` and :class:`SubsetSearch` share."""

    _space: ModelSpace
    _table: Table
    _omitted: int  # rows with missing values
    _inclusion: Floats
    _errors: Floats
    _coefficients: tuple[float, Floats]

    @property
    def names(self) -> tuple[str, ...]:
        """The terms, in column order."""
        return self._space.names

    @property
    def n(self) -> int:
        """The number of observations."""
        return len(self._table.values)

    @property
    def model_prior(self) -> str:
        """The prior on subsets, in words."""
        return self._space.words

    @property
    def inclusion(self) -> NamedArray:
        """The posterior probability that each term is in the model, by position or name."""
        return named_array(self.names, self._inclusion, "inclusion")

    @property
    def error(self) -> NamedArray:
        """The standard error of each inclusion probability; 0 where nothing is simulated."""
        return named_array(self.names, self._errors, "error")

    @property
    def median_model(self) -> tuple[str, ...]:
        """The terms whose inclusion probability is at least 1/2."""
        return self._space.names_in(self._inclusion >= 0.5)

    @property
    def coefficients(self) -> NamedArray:
        """The posterior mean of each slope, averaged over models; it is 0 where left out.

        A factor has one for each level after the first, which it is measured from.
        """
        return named_array(self._table.names, self._coefficients[1], "coefficient")

    @property
    def intercept(self) -> float:
        """The posterior mean of the intercept, averaged over models."""
        return self._coefficients[0]

    def predict(self, new: Predictors) -> float | Floats:
        """The posterior mean of y at new rows, averaged over models.

        Parameters
        ----------
        new : like X
            Columns are matched by name, where both have names.

        Returns
        -------
        float or ndarray
            For a logistic model, the probability of a 1.

        Examples
        --------
        >>> all_subsets({"t": [1, 2, 3, 4, 5]}, [1, 4, 5, 7, 10], g=5).predict({"t": [3, 6]})
        array([ 5.4       , 10.23...])
        """
        return one_or_many(self._mean_response(self._table.rows_like(new)), new)

    def _mean_response(self, rows: Floats) -> Floats:
        return self.intercept + rows @ self._coefficients[1]

    def _heading(self, work: str, priors: object) -> str:
        return f"{work}, n = {self.n:,}{left_out(self._omitted)}: {priors}; {self.model_prior}."

    def _rows(self, shown: list[int]) -> list[str]:
        """The table of these terms, as lines of text."""
        slopes = np.split(self._coefficients[1], np.cumsum(self._space.widths))
        simulated = self._errors.any()
        width = max(len(name) for name in ("predictor", *(self.names[j] for j in shown)))
        lines = [
            f"  {'predictor':<{width}}  inclusion{'   error' * int(simulated)}  averaged slope"
        ]
        for j in shown:
            error = f"  {self._errors[j]:6.4f}" if simulated else ""
            slope = f"{slopes[j][0]:14.4g}" if len(slopes[j]) == 1 else f"({len(slopes[j])} slopes)"
            lines.append(
                f"  {self.names[j]:<{width}}  {self._inclusion[j]:9.3f}{error}  {slope:>14}"
            )
        return lines


class AllSubsets(Selection):
    """The posterior over subsets that :func:`all_subsets` returns.

    Attributes
    ----------
    prior : GPrior
        The prior on the slopes.
    log_probs : ndarray
        The log posterior probability of each subset. Number i holds the j-th of the terms to
        choose from if bit j is set. It is −inf where an interaction lacks a margin.

    Examples
    --------
    >>> from lib import datasets
    >>> result = all_subsets("y ~ x1 + x2 + x3 + x4", datasets.hald_cement(), g=13)
    >>> result.median_model
    ('x1', 'x2', 'x4')
    """

    def __init__(
        self, prior: GPrior, space: ModelSpace, fits: NormalFits | GeneralisedFits, omitted: int
    ) -> None:
        self._omitted = omitted
        self.prior, self._space, self._fits, self._table = prior, space, fits, fits.table
        log_probs = fits.log_b10()  # P(γ | y) = w_γ B_γ / Σ w B, in logarithms and in place
        log_probs += space.log_prior()
        log_probs -= log_probs.max()
        log_probs -= math.log(np.exp(log_probs).sum())
        self.log_probs = read_only(log_probs)

    @cached_property
    def _inclusion(self) -> Floats:  # type: ignore[override]
        return self._totals(np.exp(self.log_probs))

    @cached_property
    def _errors(self) -> Floats:  # type: ignore[override]
        if self._fits.deviations is None:
            return np.zeros(len(self.names))
        probs = np.exp(self.log_probs)
        replicates = [self._totals(probs * np.exp(own)) for own in self._fits.deviations.T]
        return standard_error(np.transpose(replicates))

    @cached_property
    def _coefficients(self) -> tuple[float, Floats]:  # type: ignore[override]
        return self._fits.coefficients(np.exp(self.log_probs))

    def _totals(self, weights: Floats) -> Floats:
        """For each term, the share of the weight that is on the subsets that hold it."""
        shares = np.ones(len(self.names))
        for term in self._space.free[::-1]:
            without, within = weights.reshape(2, -1)
            included, excluded = within.sum(), without.sum()
            shares[term] = included / (included + excluded)
            weights = without + within
        return shares

    @property
    def prior_inclusion(self) -> float | NamedArray:
        """The prior probability that a term is in the model.

        It is one number, unless interactions or ``always`` make it differ from term to term.
        """
        shares = self._totals(np.exp(self._space.log_prior()))
        if self._space.margins or self._space.always.any():
            return named_array(self.names, shares, "prior inclusion")
        return float(shares[0])

    @property
    def size_probs(self) -> Floats:
        """The posterior probabilities of 0, 1, ..., p terms."""
        sizes = np.bincount(self._space.term_counts(), np.exp(self.log_probs))
        return np.append(np.zeros(self._space.always.sum()), sizes)

    def _mean_response(self, rows: Floats) -> Floats:
        if isinstance(self._fits, GeneralisedFits):
            return self._fits.predict(rows, self.log_probs)
        return super()._mean_response(rows)

    def best(self, k: int = 5) -> list[Subset]:
        """The most probable models, the best first.

        Parameters
        ----------
        k : int
            How many.

        Returns
        -------
        list of Subset

        Examples
        --------
        >>> result = all_subsets({"t": [1, 2, 3, 4, 5]}, [1, 4, 5, 7, 10])
        >>> [model.names for model in result.best(2)]
        [('t',), ()]
        """
        k = min(as_count(k, "k", least=1), self._count())
        numbers = np.sort(np.argpartition(self.log_probs, -k)[-k:])
        order = np.argsort(-self.log_probs[numbers], kind="stable")
        return [self._subset(i) for i in numbers[order].tolist()]

    def model(self, names: Names) -> Subset:
        """The model with exactly these terms, beside those that are always kept.

        Parameters
        ----------
        names : str or iterable of str

        Returns
        -------
        Subset

        Examples
        --------
        >>> all_subsets({"t": [1, 2, 3, 4, 5]}, [1, 4, 5, 7, 10], g=5).model([]).log_b10
        0.0
        """
        held = self._space.subset(names)[self._space.free]
        return self._subset(int(held @ 2 ** np.arange(len(held))))

    def inclusion_bayes_factor(self, name: str) -> BayesFactor:
        """The Bayes factor of the models without a term (H0) against those with it.

        Parameters
        ----------
        name : str
            The term.

        Returns
        -------
        BayesFactor
            The posterior odds over the prior odds; its ``p1()`` is the inclusion probability.

        Examples
        --------
        >>> result = all_subsets({"t": [1, 2, 3, 4, 5]}, [1, 4, 5, 7, 10], g=5)
        >>> round(result.inclusion_bayes_factor("t").b10, 1)
        11.7
        """
        bits = np.flatnonzero(self._space.named(name)[self._space.free])
        if not bits.size:
            raise ValueError(f"{name!r} is in every model; take it out of always to test it.")

        def log_odds(logs: Floats) -> float:
            halves = logs.reshape(-1, 2, 2 ** bits[0])
            return float(logsumexp(halves[:, 0]) - logsumexp(halves[:, 1]))

        prior_odds = log_odds(self._space.log_prior())
        log_b01, w0 = log_odds(self.log_probs) - prior_odds, float(expit(prior_odds))
        h0, h1 = (f"the models {word} {name} ({self._fits})" for word in ("without", "with"))
        if self._fits.deviations is None:
            return BayesFactor(log_b01, h0, h1, w0=w0)
        replicates = np.array([log_odds(self.log_probs + own) for own in self._fits.deviations.T])
        return EstimatedBayesFactor(log_b01, h0, h1, float(standard_error(replicates)), w0=w0)

    def _count(self) -> int:
        return int(np.count_nonzero(self.log_probs > -np.inf))

    def _subset(self, number: int) -> Subset:
        held = self._space.members(np.array([number]))[0]
        facts = self._fits.describe(number, int(self._space.widths[held].sum()))
        return Subset(self._space.names_in(held), float(self.log_probs[number]), *facts)

    def __str__(self) -> str:
        return "\n".join(
            [
                self._heading(f"All {self._count():,} subsets", self._fits),
                *self._rows(list(range(len(self.names)))),
                "The most probable models, with B10 against the intercept alone:",
                *(f"  {subset}" for subset in self.best(3)),
            ]
        )


def all_subsets(
    X: Predictors | str,
    y: Predictors,
    g: float | None = None,
    *,
    scale: float = 1,
    model_prior: ModelPrior = "uniform",
    always: Names = (),
    family: str = "normal",
    dispersion: Dispersion = None,
    nan_policy: NanPolicy = "raise",
    progress: bool | None = None,
) -> AllSubsets:
    """Weigh every subset of the predictors in a regression with an intercept.

    Parameters
    ----------
    X : data frame, dict of columns, matrix or formula
        The predictors, in any units; unnamed columns are called x1, x2, ... A categorical or text
        column is a factor, which enters or leaves whole. An interaction, written in a formula
        (``"y ~ a * b"``) or as a column named "a:b", enters only together with a and b.
    y : array_like, or a formula's data
        The response. If it and X have row labels, they are paired by them.
    g : float, optional
        Zellner's g. The default is the Zellner-Siow prior for a normal response, and otherwise
        g = n scale², the prior with the information of one observation.
    scale : float
        The width of the default prior. R's BayesFactor calls it ``rscaleCont``, and takes √2/4.
    model_prior : "uniform", "beta-binomial", (a, b) or float
        All subsets equally likely; all sizes equally likely; each term included with a common
        probability that is Beta(a, b); or with this probability.
    always : name or iterable of names
        Terms that every model holds. They have the same prior on their slopes as the rest.
    family : "normal", "logistic" (or "binomial") or "poisson"
        The law of y. A logistic response is 0 and 1, truth values, or two categories of which the
        second counts as 1. These two families are computed by quasi-random importance sampling,
        the same on every run, and give their standard errors as ``error``.
    dispersion : float or "estimate", optional
        For counts, their variance over their mean. The Poisson law takes it to be 1, and finds
        effects in the noise if it is larger, so by default counts that clearly vary more about
        the full model are refused. "estimate" takes it from that model, and divides the log
        likelihood by it (quasi-Poisson). A number is used as it is; 1 insists on the Poisson law.
    nan_policy : {"raise", "omit"}
        Whether to refuse rows with a missing value or leave them out, of every model alike.
    progress : bool, optional
        Show a progress bar. The default shows one where the work takes a second or more.

    Returns
    -------
    AllSubsets

    See Also
    --------
    search_subsets : For more than 25 terms to choose from. (The other families take 16.)

    Notes
    -----
    The intercept has a flat prior. With a model's columns X centred, its slopes have the prior
    N(0, g c (X'X)⁻¹), where c is σ² for a normal response (and log σ is flat), 4 for a logistic
    one and 1 for counts. So at g = n a predictor's standard deviation is expected to move the log
    odds by about 2, or the log rate by about 1; ``scale`` multiplies these.

    References
    ----------
    Liang, Paulo, Molina, Clyde and Berger (2008). Mixtures of g priors for Bayesian variable
    selection. Journal of the American Statistical Association 103, 410–423.

    Examples
    --------
    >>> from lib import datasets
    >>> cement = datasets.hald_cement()
    >>> result = all_subsets(cement.drop(columns="y"), cement["y"], g=13)
    >>> round(result.inclusion["x1"], 3), result.best(1)[0].names
    (0.9, ('x1', 'x2'))
    >>> births = datasets.birth_weight()
    >>> result = all_subsets("low ~ lwt + C(race) + smoke + ht", births, family="logistic")
    >>> result.median_model
    ('lwt', 'smoke', 'ht')
    """
    from tqdm import tqdm  # here, because it slows every import of the library

    normal = as_choice(family, "family", ("normal", *FAMILIES)) == "normal"
    if dispersion is not None and family != "poisson":
        raise ValueError('dispersion is for counts; drop it, or give family="poisson".')
    prior, (table, response, omitted) = GPrior(g, scale), read_regression(X, y, nan_policy)
    space = model_space(table.terms, always, model_prior)
    p, most = len(space.free), MOST_TERMS if normal else MOST_GENERALISED
    if not 1 <= p <= most:
        remedy = "or use search_subsets" if normal else "or name some in always"
        raise ValueError(
            f"X has {p} predictors to choose from; give from 1 to {most}, since each one doubles "
            f"the number of models, {remedy}."
        )
    shown = p >= (_SLOW if normal else _SLOW_GENERALISED) if progress is None else progress
    with tqdm(total=2**p, unit=" models", unit_scale=True, disable=not shown) as bar:
        if normal:
            fit = checked_regression(table, response, g)
            return AllSubsets(prior, space, NormalFits(fit, space, prior, bar.update), omitted)
        fixed = prior.g or len(table.values) * prior.scale**2
        fits = GeneralisedFits(
            table, response, space, FAMILIES[family], fixed, dispersion, bar.update
        )
        return AllSubsets(GPrior(fixed), space, fits, omitted)
