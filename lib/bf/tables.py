"""Bayes factors for tables of counts: are rows and columns independent, and do counts fit?

Under a Dirichlet(α) prior on the cells' probabilities, counts y have the marginal likelihood

    m(y; α) = D(α + y) / D(α),   D(α) = Π Γ(αi) / Γ(Σ αi).

Goodness of fit:  B10 = m(y; α) / Π p0^y.

Independence:     B10 = m(cells) / (m(row totals) m(column totals)).

A margin's shapes are the sums of its cells'. For a margin that the design left free, each sum is
reduced by one less than the number of cells in it, so that uniform cells give a uniform margin.
If not even the total was fixed, the cells are Poisson, and the total's own factor joins in.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.special import gammaln

from lib.bf import inputs
from lib.bf.log_odds import estimate_of_log_odds_ratio
from lib.bf.prior_sensitivity import Request, Sensitivity, varied_by
from lib.checks import Floats, Numbers, as_choice, as_floats
from lib.labelled import (
    align_cells,
    by_category,
    by_name,
    require_names,
    require_observations,
    with_row_labels,
)
from lib.models.dirichlet import PLAIN_UP_TO, log_occams
from lib.numerics.special.gamma import deviance, log_gamma_ratio
from lib.results import format_log
from lib.testing.bayes_factor import BayesFactor
from lib.testing.effects import Effect

if TYPE_CHECKING:
    from pandas import Index

_PLANS = {
    "rows": "the row totals fixed",
    "columns": "the column totals fixed",
    "total": "the total fixed",
    "nothing": "no total fixed",
}
_TOTALS = {"all", "total", "totals", "grand total", "sum"}
_BATCHES = 20  # of simulated tables; the spread of their quantiles gives the error
_CELLS_IN_A_BATCH = 200_000


def log_marginal(y: Floats, alpha: Floats) -> float:
    """log m(y; α)."""

    def log_d(shapes: Floats) -> float:
        return gammaln(shapes).sum() - math.lgamma(shapes.sum())

    return log_d(alpha + y) - log_d(alpha)


@dataclass(frozen=True, repr=False, eq=False)
class _CountsFactor(BayesFactor):
    """A factor that can be worked out again under other Dirichlet priors."""

    _: KW_ONLY
    alpha: Floats
    log_b10_under: Callable[[Floats], float]
    fit: Callable[[], Floats]  # the cells' probabilities, as H0 fits them

    def narrowed(self, sizes: Floats, pull: float) -> list[float]:
        """log B01 as prior observations raise the mean shape to each size.

        They are spread as the prior is (``pull`` = 0), or as H0 fits the counts (1).
        """
        alpha, mean = self.alpha, self.alpha.mean()
        added = (1 - pull) * alpha / mean + pull * self.fit() * alpha.size
        priors = (min(size / mean, 1) * alpha + max(size - mean, 0) * added for size in sizes)
        return [-self.log_b10_under(prior) for prior in priors]

    def _evidence_in_words(self) -> str:
        words = super()._evidence_in_words()
        sizes = self.alpha.mean() * 10.0 ** np.arange(0.5, 4.1, 0.5)
        log_b10 = -np.array(self.narrowed(sizes, 1))
        if self.favours != "H0" or log_b10.max() < math.log(10):
            return words
        return (
            f"{words} But this depends on the prior: one that expects small differences (a mean a "
            f"of {sizes[log_b10.argmax()]:,.0f}, centred on the fit of H0) gives B10 = "
            f"{format_log(log_b10.max(), 3)}, so see bf.sensitivity before concluding."
        )


def _vary_dirichlet(request: Request) -> Sensitivity:
    centres = request.centres_or(np.linspace(0, 1, 5))
    inputs.require((centres >= 0) & (centres <= 1), centres, "centres", "give shares from 0 to 1")
    chosen: _CountsFactor = request.chosen()
    mean = float(chosen.alpha.mean())
    sizes = request.scales_or(mean * np.logspace(0, 2, 41))
    words = chosen.h0, "Dirichlet priors of various sizes"
    by_size = BayesFactor(chosen.narrowed(sizes, 0), *words)
    by_centre = BayesFactor([chosen.narrowed(sizes, centre) for centre in centres], *words)
    return Sensitivity(
        *(sizes, by_size, mean, chosen, "prior's concentration a"),
        *(centres, by_centre, "its pull towards the fit of H0"),
    )


@varied_by(_vary_dirichlet)
def table(
    counts: ArrayLike,
    *,
    fixed: Literal["rows", "columns", "total", "nothing"] = "rows",
    a: ArrayLike = 1,
) -> BayesFactor:
    """The Bayes factor for independence of the rows and columns of an r × c table.

    Parameters
    ----------
    counts : array_like or data frame
        The table, without totals, as from ``pandas.crosstab``. A first column of text labels
        the rows.
    fixed : {"rows", "columns", "total", "nothing"}
        Which totals the design fixed: those of the rows (each is a group of a chosen size), those
        of the columns, the grand total alone, or none.
    a : float or array_like
        The concentration of the Dirichlet prior, for every cell or for each; uniform by default.

    Returns
    -------
    BayesFactor
        Its ``estimate`` is the log odds ratio of a 2 × 2 table. For a larger table it is Cramér's
        V, simulated with a fixed seed; V cannot be negative, so its interval never holds 0.

    Warnings
    --------
    With many rows the default prior can reverse the answer. It expects rows that differ widely, and
    pays for that in each row, so small real differences give strong evidence for independence. Set
    ``a`` from the differences that you expect: with c columns, a row's shares have the prior
    standard deviation √((c − 1) / (c a + 1)) / c. A larger ``a`` also narrows the prior of H0
    about equal shares, so for unequal ones give an ``a`` for each cell. Report a range, from
    ``sensitivity(table, counts)``. ``report()`` says so if a narrower prior reverses the answer.

    References
    ----------
    Gunel, E. and Dickey, J. (1974). Bayes factors for independence in contingency tables.
    *Biometrika* 61, 545-557.

    Examples
    --------
    >>> table([[3, 5, 5], [14, 6, 7]], fixed="total")
    B01 = 0.7156, B10 = 1.397: the data favour H1 over H0.
      H0: rows and columns are independent, with the total fixed
      H1: they are associated, with a Dirichlet(1) prior on the cells
    """
    plan = as_choice(fixed, "fixed", _PLANS)
    counts = with_row_labels(counts, "counts")
    if not np.isscalar(a):
        counts, a = align_cells(counts=counts, a=a)
    axes = getattr(counts, "axes", None)
    y = _as_table(counts.to_numpy() if axes else counts, axes or ())
    alpha, prior = _as_dirichlet(a, y.shape)
    return _CountsFactor(
        -_log_b10_of_table(y, alpha, plan),
        f"rows and columns are independent, with {_PLANS[plan]}",
        f"they are associated, with {prior} on the cells",
        basis=("table", plan, y.shape, y.tobytes(), alpha.tobytes()),
        estimator=partial(_estimate_of_association, axes, y=y, alpha=alpha, fixed=plan),
        data=f"{y.sum():,.0f} observations in {len(y)} rows and {y.shape[1]} columns",
        alpha=alpha,
        log_b10_under=partial(_log_b10_of_table, y, fixed=plan),
        fit=partial(_independent, (y + 0.5) / (y.sum() + y.size / 2)),
    )


@varied_by(_vary_dirichlet)
def goodness_of_fit(
    counts: ArrayLike, p0: ArrayLike | None = None, *, a: ArrayLike = 1
) -> BayesFactor:
    """The Bayes factor for given probabilities of some categories, against a Dirichlet prior.

    Parameters
    ----------
    counts : array_like, dict or Series
        The count in each category, as from ``value_counts()``. Include those that are 0.
    p0 : array_like, dict or Series, optional
        The probabilities under H0, matched to named counts by name. By default they are equal.
        Beside ``value_counts()``, which sorts by frequency, they must have names.
    a : float, array_like, dict or Series
        The concentration of the Dirichlet prior, for every category or for each.

    Returns
    -------
    BayesFactor
        Its ``estimate`` is Cohen's w = √Σ (p − p0)² / p0, simulated with a fixed seed.

    Examples
    --------
    >>> goodness_of_fit([315, 108, 101, 32], [9 / 16, 3 / 16, 3 / 16, 1 / 16]).favours
    'H0'
    """
    counts, names = by_category(counts, "counts"), []
    require_names(counts, p0=p0, a=a)
    if hasattr(counts, "keys"):
        names = list(counts.keys())
        given = {"counts": counts, "p0": p0, "a": a}
        counts, p0, a = (by_name(values, names, name) for name, values in given.items())
    else:
        p0, a = align_cells(p0=p0, a=a)
    y = np.asarray(inputs.as_counts(counts, "counts"))
    require_observations(None, {"counts": y})
    if y.size > 2 and 2 * y.max() == y.sum() and _TOTALS & {str(name).lower() for name in names}:
        raise ValueError(f"The count of {names[y.argmax()]!r} is the total; leave it out.")
    if y.ndim != 1 or y.size < 2 or not y.any():
        raise ValueError(
            f"counts has shape {y.shape} and total {y.sum():g}; give one count for each of two or "
            "more categories, not all 0. For rows and columns use bf.table."
        )
    null = np.full(y.size, 1 / y.size) if p0 is None else as_floats(p0, "p0")
    if null.shape != y.shape:
        raise ValueError(
            f"p0 has shape {null.shape}; give a probability for each of {y.size} counts."
        )
    inputs.require(null >= 1e-290, null, "p0", "give probabilities above 0")
    total = float(null.sum())
    inputs.require(abs(total - 1) <= 1e-6, total, "The sum of p0", "divide p0 by it")
    null = null / total
    alpha, prior = _as_dirichlet(a, y.shape)
    return _CountsFactor(
        -_log_b10_of_fit(y, alpha, null),
        f"the {y.size} probabilities are {'equal' if p0 is None else _listed(null)}",
        f"they are unknown, with {prior}",
        basis=("fit", y.tobytes(), null.tobytes()),
        estimator=partial(_estimate_of_misfit, y=y, alpha=alpha, null=null),
        data=f"{y.sum():,.0f} observations in {y.size} categories",
        alpha=alpha,
        log_b10_under=partial(_log_b10_of_fit, y, p0=null),
        fit=null.copy,
    )


def _log_b10_of_fit(y: Floats, alpha: Floats, p0: Floats) -> float:
    n = y.sum()
    if n + alpha.sum() <= PLAIN_UP_TO:
        return log_marginal(y, alpha) - float(y @ np.log(p0))
    return deviance(y, n * p0).sum() + log_occams((y, alpha))[0]


def _log_b10_of_table(y: Floats, alpha: Floats, fixed: str) -> float:
    (r, c), n, size = y.shape, float(y.sum()), float(alpha.sum())
    rows = y.sum(axis=1), alpha.sum(axis=1) - (c - 1) * (fixed != "rows")
    columns = y.sum(axis=0), alpha.sum(axis=0) - (r - 1) * (fixed != "columns")
    if min(rows[1].tolist() + columns[1].tolist()) <= 0:
        least = max((c - 1) / c * (fixed != "rows"), (r - 1) / r * (fixed != "columns"))
        raise ValueError(
            f"a is too small for a {r} × {c} table: it leaves a margin with an improper prior "
            f"under H0. Give an a above {least:.4g}."
        )
    if n + size <= PLAIN_UP_TO:
        log_b10 = log_marginal(y, alpha) - log_marginal(*rows) - log_marginal(*columns)
    else:
        of_cells, of_rows, of_columns = log_occams((y.ravel(), alpha.ravel()), rows, columns)
        log_b10 = (
            deviance(y, rows[0][:, None] * (columns[0] / n)).sum() + of_cells - of_rows - of_columns
        )
    if fixed == "nothing":
        # The total's mean is Gamma(size) under H1 and Gamma(size − df) under H0, at rate size / n.
        df = (r - 1) * (c - 1)
        shapes = log_gamma_ratio(n + size - df, df) - log_gamma_ratio(size - df, df)
        log_b10 += shapes - df * math.log1p(n / size)
    return log_b10


def _independent(y: Floats) -> Floats:
    """The table, or each of a stack, with the same margins and no association."""
    rows, columns = y.sum(axis=-1, keepdims=True), y.sum(axis=-2, keepdims=True)
    return rows * (columns / rows.sum(axis=-2, keepdims=True))


def _as_table(counts: ArrayLike, axes: Sequence[Index]) -> Floats:
    y = np.asarray(inputs.as_counts(counts, "counts"))
    if y.ndim != 2 or min(y.shape) < 2 or not y.any():
        raise ValueError(
            f"counts has shape {y.shape} and total {y.sum():g}; give two or more rows and columns, "
            "not all 0. For one row of counts use bf.goodness_of_fit."
        )
    summed = [len(t) > 2 and (2 * t[-1]).tolist() == t.sum(0).tolist() for t in (y, y.T)]
    if all(summed) or (any(summed) and _TOTALS & {str(axis[-1]).lower() for axis in axes}):
        raise ValueError("The last row or column of counts holds the totals; leave the totals out.")
    return y


def _as_dirichlet(a: ArrayLike, shape: tuple[int, ...]) -> tuple[Floats, str]:
    alpha = inputs.as_prior_parameter(a, "a", (-12, 12), flat=0)
    if np.shape(alpha) not in ((), shape):
        raise ValueError(f"a has shape {np.shape(alpha)}; give one number, or one for each count.")
    return np.full(shape, alpha), f"a Dirichlet({_listed(np.ravel(alpha))}) prior"


def _listed(values: Floats) -> str:
    return ", ".join([*(f"{value:.6g}" for value in values[:12]), *["..."] * (values.size > 12)])


@dataclass(frozen=True, eq=False)
class _Draws:
    """The law of some simulated values, in batches along the first axis."""

    values: Floats

    def pdf(self, x: Numbers) -> Numbers:
        return stats.gaussian_kde(self.values.ravel()[:20_000])(x) * (np.asarray(x) >= 0)

    def cdf(self, x: Numbers) -> Numbers:
        return np.searchsorted(np.sort(self.values, axis=None), x, "right") / self.values.size

    def ppf(self, q: Numbers) -> Numbers:
        return np.quantile(self.values, q)


class _Distance(Effect):
    """An effect that measures how far the cells lie from H0."""

    def __str__(self) -> str:
        return (
            f"{super().__str__()} It is a distance, which noise alone raises, so an interval above "
            "0 is in itself no evidence against H0."
        )


def _simulated(name: str, y: Floats, alpha: Floats, effect: Callable[[Floats], Floats]) -> Effect:
    """The law of ``effect(cells)``, for Dirichlet cells before and after the counts."""
    rng, size = np.random.default_rng(0), int(np.clip(_CELLS_IN_A_BATCH // y.size, 50, 5000))

    def draws(shapes: Floats) -> Floats:
        batches = (rng.dirichlet(shapes.ravel(), size) for _ in range(_BATCHES))
        return np.array([effect(cells.reshape(size, *y.shape)) for cells in batches])

    posterior = draws(alpha + y)
    spread = np.quantile(posterior, [0.025, 0.5, 0.975], axis=1).std(axis=1, ddof=1).max()
    error = spread / math.sqrt(_BATCHES)
    return _Distance(name, _Draws(posterior), _Draws(draws(alpha)), 0.0, error)


def _names(axis: Index) -> list[str]:
    return [f"{axis.name} = {label}" if axis.name else str(label) for label in axis]


def _estimate_of_misfit(y: Floats, alpha: Floats, null: Floats) -> Effect:
    return _simulated("Cohen's w", y, alpha, lambda p: np.sqrt((p - null) ** 2 @ (1 / null)))


def _estimate_of_association(
    axes: Sequence[Index] | None, y: Floats, alpha: Floats, fixed: str
) -> Effect:
    if y.shape == (2, 2):
        rows, columns = [["row 1", "row 2"], ["column 1"]] if axes is None else map(_names, axes)
        name = f"the log odds ratio of {columns[0]} ({rows[0]} against {rows[1]})"
        return estimate_of_log_odds_ratio(name, y, alpha)

    def cramers_v(p: Floats) -> Floats:
        if axis := {"rows": -1, "columns": -2}.get(fixed):  # a fixed margin is known
            p = p / p.sum(axis, keepdims=True) * (y.sum(axis, keepdims=True) / y.sum())
        fit = np.maximum(_independent(p), np.finfo(float).tiny)  # an empty fixed row adds nothing
        return np.sqrt(((p - fit) ** 2 / fit).sum(axis=(1, 2)) / (min(y.shape) - 1))

    return _simulated("Cramér's V", y, alpha, cramers_v)
