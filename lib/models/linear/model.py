"""The linear model y = Xβ + ε, with independent errors ε ~ N(0, σ²).

Least squares maximises the likelihood. With RSS the residual sum of squares, the maximum is

    −(n/2) log(2πσ²) − RSS / 2σ²,

where an unknown σ² takes the value RSS / n. The priors are in :mod:`lib.models.linear.priors`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.linalg import solve_triangular
from scipy.stats.distributions import rv_frozen

from lib.checks import AccuracyError, Floats, as_count, as_positive, as_sample, quoted
from lib.labelled import has_columns, named_columns
from lib.labelled.rows import Labels, reorderings, row_labels
from lib.models.linear.least_squares import refuse_collinear, refuse_exact_fit, triangular_factor
from lib.models.linear.priors import GPrior, NormalGammaPrior, NormalPrior, Update
from lib.models.linear.table import (
    Predictors,
    Table,
    as_table,
    column_name,
    factor_levels,
    pick_columns,
)
from lib.results import Result, named_array

if TYPE_CHECKING:
    from lib.labelled.series import NamedArray

LinearPrior = NormalPrior | NormalGammaPrior | GPrior
_HIGHEST_DEGREE = 100  # far past the degree at which rounding refuses every fit
_MOST_COLUMNS = 2000  # a fit takes seconds here, and a wider matrix is usually transposed


class Linear:
    """The linear model y = Xβ + ε, with independent errors N(0, σ).

    Parameters
    ----------
    X : data frame, dict of columns, matrix or one column
        The predictors, a row for each observation. It may have no columns. A categorical or text
        column is a factor, with a coefficient for each level. Least squares and the g-prior
        measure the levels from the first, and leave its coefficient at 0.
    sigma : float, optional
        The standard deviation of the errors; unknown by default.
    intercept : bool
        Put a column of ones in front. (A :class:`GPrior` always has an intercept.)
    features : callable, optional
        Turns ``X``, and later the new inputs of a prediction, into the model's columns.

    Examples
    --------
    >>> line = Linear.polynomial([0, 1, 2, 3], degree=1, sigma=0.5)
    >>> posterior = line.posterior(NormalPrior(sd=2), [0.1, 0.9, 2.2, 2.8])
    >>> round(posterior.log_m, 3), round(posterior.predict(4), 3)
    (-5.476, 3.824)
    """

    def __init__(
        self,
        X: Predictors,
        sigma: float | None = None,
        *,
        intercept: bool = False,
        features: Callable[[Any], Any] | None = None,
    ) -> None:
        self._sigma = None if sigma is None else as_positive(sigma, "sigma")
        self._features = features
        self._table = as_table(X if features is None else features(X))
        self._intercept = bool(intercept)
        self._inputs = _Inputs.of(X)
        if features is not None and all(own is None for own in self._table.rows.values()):
            same_rows = len(self._inputs.values) == self.n  # then they keep their labels
            self._table = replace(self._table, rows=row_labels(X=X) if same_rows else {})
        if len(self.names) > _MOST_COLUMNS:
            raise ValueError(
                f"X has {len(self.names):,} columns; give at most {_MOST_COLUMNS:,}, with a row "
                "for each observation."
            )

    @classmethod
    def polynomial(cls, t: ArrayLike, degree: int, sigma: float | None = None) -> Linear:
        """The model with columns 1, t, ..., t^degree. Its predictions take new values of t.

        Parameters
        ----------
        t : array_like
            The input of each observation.
        degree : int
            The highest power.
        sigma : float, optional
            The standard deviation of the errors; unknown by default.

        Returns
        -------
        Linear

        Examples
        --------
        >>> Linear.polynomial([0, 1, 2, 3], degree=2)
        linear model on '1', 't', 't^2', unknown σ
        """
        degree = as_count(degree, "degree")
        if degree > _HIGHEST_DEGREE:
            raise ValueError(f"degree is {degree}; give at most {_HIGHEST_DEGREE}.")
        return cls(t, sigma, features=partial(_powers, degree=degree))

    @property
    def sigma(self) -> float | None:
        """The standard deviation of the errors, or None if it is unknown."""
        return self._sigma

    @property
    def n(self) -> int:
        """The number of observations."""
        return len(self._table.values)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the coefficients."""
        intercept = "(intercept)" if "intercept" in self._table.names else "intercept"
        return (intercept,) * self._intercept + self._table.names

    @property
    def dimension(self) -> int:
        """The number of free parameters, an unknown σ included."""
        return len(self._free()) + (self.sigma is None)

    def design(self, new: Predictors | None = None) -> Floats:
        """The model's columns at the observed inputs, or at new ones.

        Parameters
        ----------
        new : like X, optional
            New inputs. Columns are matched by name, where they and X have names.

        Returns
        -------
        ndarray
            A row for each input, and a column for each of ``names``.

        Examples
        --------
        >>> Linear({"soil": ["clay", "sand"]}, intercept=True).design({"soil": ["sand"]})
        array([[1., 0., 1.]])
        """
        rows = self._table.values
        if new is not None:
            if self._features is not None:
                new = self._features(self._inputs.arranged(new))
            rows = self._table.rows_like(new)
        return np.column_stack([np.ones((len(rows), int(self._intercept))), rows])

    def least_squares(self, y: ArrayLike) -> NamedArray:
        """The coefficients that maximise the likelihood.

        Parameters
        ----------
        y : array_like
            The response.

        Returns
        -------
        pandas.Series
            By name or position.

        Examples
        --------
        >>> Linear([0, 1, 2], intercept=True).least_squares([1, 3, 5])
        intercept  1
        x1         2
        """
        factor, coefficients = self._factor(y), np.zeros(len(self.names))
        coefficients[self._free()] = solve_triangular(factor[:-1, :-1], factor[:-1, -1])
        return named_array(self.names, coefficients, "least squares")

    def max_log_likelihood(self, y: ArrayLike) -> float:
        """The log likelihood at its maximum over β, and over σ if that is unknown.

        Parameters
        ----------
        y : array_like
            The response.

        Returns
        -------
        float
            What :func:`aic` and :func:`bic` take, with ``dimension`` and ``n``.

        Examples
        --------
        >>> round(Linear([0, 1, 2], intercept=True).max_log_likelihood([1, 4, 5]), 3)
        -2.001
        """
        response = self._factor(y)[:, -1]
        residual, sigma = abs(float(response[-1])), self.sigma  # √RSS
        if sigma is None:
            unexplained = (residual / math.hypot(*response)) ** 2 if residual else 0.0
            refuse_exact_fit(unexplained, "the likelihood has no maximum")
            sigma = residual / math.sqrt(self.n)
        return -self.n * math.log(math.sqrt(2 * math.pi) * sigma) - (residual / sigma) ** 2 / 2

    def log_marginal(self, prior: LinearPrior, y: ArrayLike) -> float:
        """The log marginal likelihood of y, given the predictors.

        Parameters
        ----------
        prior, y
            As for :meth:`posterior`.

        Returns
        -------
        float

        Examples
        --------
        >>> round(Linear([0, 1, 2], sigma=1).log_marginal(NormalPrior(sd=2), [1, 4, 5]), 3)
        -6.612
        """
        return self.posterior(prior, y).log_m

    def posterior(self, prior: LinearPrior, y: ArrayLike) -> LinearPosterior:
        """The posterior of the coefficients, with the marginal likelihood and predictions.

        Parameters
        ----------
        prior : NormalPrior, NormalGammaPrior or GPrior
            The first is for a known σ, and the others for an unknown one.
        y : array_like
            The response. If it and X have row labels, they are paired by them.

        Returns
        -------
        LinearPosterior

        Examples
        --------
        >>> Linear([0, 1, 2], sigma=1).posterior(NormalPrior(sd=2), [1, 4, 5]).mean
        x1  2.667
        """
        response = self._table.response(y)
        if not isinstance(prior, LinearPrior):
            raise TypeError(
                f"prior is a {type(prior).__name__}; a linear model takes a NormalPrior, "
                "a NormalGammaPrior or a GPrior."
            )
        if isinstance(prior, NormalPrior):
            if self.sigma is None:
                raise ValueError(
                    "A NormalPrior needs a known sigma; give the model one, "
                    "or use a NormalGammaPrior or a GPrior."
                )
            update = prior._update(self.design(), self.names, response, self.sigma)
            return LinearPosterior(self, prior, update)
        if self.sigma is not None:
            raise ValueError(
                f"sigma is {self.sigma:g}, but a {type(prior).__name__} treats it as unknown; "
                "leave sigma out, or use a NormalPrior."
            )
        if isinstance(prior, NormalGammaPrior):
            return LinearPosterior(self, prior, prior._update(self.design(), self.names, response))
        model, slopes = copy(self), self._slopes()
        model._intercept |= slopes is self._table
        return LinearPosterior(
            model, prior, prior._update(slopes, y).among(model._free(), len(model.names))
        )

    def _slopes(self) -> Table:
        """The columns that a g-prior covers: all but a first column of ones."""
        table = self._table
        if self._intercept or not table.terms or (table.values[:, 0] != 1).any():
            return table
        return replace(table, values=table.values[:, 1:], terms=table.terms[1:])

    def _free(self) -> list[int]:
        """The columns other than the factors' reference levels, which the constant stands for."""
        references = [j + self._intercept for j in self._table.references()]
        if references and not (self._intercept or (np.ptp(self._table.values, axis=0) == 0).any()):
            del references[0]  # with no constant, the first factor's levels take its place
        return [j for j in range(len(self.names)) if j not in references]

    def _factor(self, y: ArrayLike) -> Floats:
        free = self._free()
        columns = np.column_stack([self.design()[:, free], self._table.response(y)])
        if self.n < len(free):
            raise ValueError(
                f"X has {self.n} rows, too few for least squares with {len(free)} "
                "coefficients; give more rows or fewer columns."
            )
        factor = triangular_factor(columns)
        refuse_collinear(factor, [self.names[j] for j in free])
        return factor

    def __repr__(self) -> str:
        noise = "unknown σ" if self.sigma is None else f"σ = {self.sigma:g}"
        return f"linear model on {quoted(self.names) or 'no columns'}, {noise}"


@dataclass(frozen=True, repr=False, eq=False)
class LinearPosterior(Result):
    """The posterior of a linear model: normal if σ is known, and otherwise Student's t.

    Under the Zellner-Siow prior it is a mixture of t laws, with no ``cov`` or ``predictive``.

    Examples
    --------
    >>> level = Linear.polynomial([1, 2, 3, 4], degree=0)
    >>> posterior = level.posterior(NormalGammaPrior(2, 3), [1.9, -0.4, 2.7, 0.8])
    >>> [round(float(end), 2) for end in posterior.predictive(5).interval(0.95)]
    [-2.18, 4.18]
    """

    model: Linear
    prior: LinearPrior
    _update: Update

    def __post_init__(self) -> None:
        if not math.isfinite(self.log_m):
            raise AccuracyError("log m is beyond the range of a float; rescale X and y.")

    @property
    def log_m(self) -> float:
        """The log marginal likelihood."""
        return self._update.log_m

    @property
    def mean(self) -> NamedArray:
        """The posterior mean of the coefficients, by name or in the order of ``model.names``."""
        return named_array(self.model.names, self._update.mean, "mean")

    @cached_property
    def estimate(self) -> Any:
        """Each coefficient's median, quantiles and credible interval, as :class:`Effects`.

        Examples
        --------
        >>> posterior = Linear({"t": [0, 1, 2, 3, 4]}).posterior(GPrior(), [1, 4, 5, 7, 10])
        >>> [round(end, 2) for end in posterior.estimate["t"].interval(0.95)]
        [1.1, 2.69]
        """
        # Bound late, since estimates belong to the tests, which stand on the models.
        effects = import_module("lib.bf.regression_estimates").coefficient_effects
        return effects(self.model.names, self._update.marginals)

    @property
    def cov(self) -> Floats:
        """The posterior covariance of the coefficients."""
        root, df = self._update.sigma * self._root(), self._update.df
        if df <= 2:
            raise ValueError(f"A t law with {df:g} degrees of freedom has no variance; add data.")
        return root @ root.T / (1 - 2 / df)

    def predict(self, new: Predictors) -> float | Floats:
        """The posterior mean of the regression function at new inputs.

        Parameters
        ----------
        new : like the model's X
            Columns are matched by name, where both have names.

        Returns
        -------
        float or ndarray
            A float if ``new`` is one number, and otherwise a value for each row.

        Examples
        --------
        >>> Linear([0, 1, 2], sigma=1).posterior(NormalPrior(sd=2), [1, 4, 5]).predict([3, 6])
        array([ 8., 16.])
        """
        return one_or_many(self.model.design(new) @ self._update.mean, new)

    def predictive(self, new: Predictors, noise: bool = True) -> rv_frozen:
        """The law of a new response.

        Parameters
        ----------
        new : like the model's X
            The inputs.
        noise : bool
            If False, the law is that of the regression function, without the new error.

        Returns
        -------
        scipy.stats distribution
            Normal or t, with a location and scale for each row.

        Examples
        --------
        >>> posterior = Linear([0, 1, 2], sigma=1).posterior(NormalPrior(sd=2), [1, 4, 5])
        >>> round(float(posterior.predictive(3).std()), 3)
        1.648
        """
        spread = np.linalg.norm(self.model.design(new) @ self._root(), axis=1)
        scale = one_or_many(self._update.sigma * np.hypot(spread, bool(noise)), new)
        if math.isinf(self._update.df):
            return stats.norm(self.predict(new), scale)
        return stats.t(self._update.df, self.predict(new), scale)

    def _root(self) -> Floats:
        if self._update.root is None:
            raise ValueError(
                "Under the Zellner-Siow prior there are means and, in .estimate, intervals; "
                "fix g, as in GPrior(g=n), for covariances and predictive laws."
            )
        return self._update.root

    def __str__(self) -> str:
        width = max(map(len, self.model.names), default=0)
        means = zip(self.model.names, self._update.mean, strict=True)
        return "\n".join(
            [
                f"Posterior of the {self.model}",
                f"  prior: {self.prior}",
                f"  log m = {self.log_m:.4f}; posterior means:",
                *(f"  {name:<{width}}  {mean:10.4g}" for name, mean in means),
            ]
        )


@dataclass(frozen=True, eq=False)
class _Inputs:
    """What a model was given as X: the names, if any, and the values as one array."""

    names: tuple[str, ...]
    values: np.ndarray
    one_column: bool

    @classmethod
    def of(cls, X: Predictors) -> _Inputs:
        if has_columns(X):
            columns = named_columns(X, "X")
            values = np.array([np.ravel(column) for column in columns.values()]).T
            return cls(tuple(columns), values, False)
        name = column_name(X)
        return cls((name,) if name else (), np.array(X, ndmin=1), True)

    def arranged(self, new: Any) -> Any:
        """New inputs for ``features``, which may read the columns by position."""
        if self.names and self.one_column:
            return (pick_columns(new, list(self.names)) or [new])[0]
        if self.names and has_columns(new) and set(named_columns(new, "new")) >= set(self.names):
            labels = {str(label): label for label in getattr(new, "columns", new)}
            order = [labels[name] for name in self.names]
            return {label: new[label] for label in order} if isinstance(new, dict) else new[order]
        return new


def refuse_unpaired(models: Iterable[Linear], y: object) -> None:
    """Refuse a response without labels for models whose rows come in different orders."""
    labels: Labels = {}
    for number, model in enumerate(models, 1):
        own = {name: rows for name, rows in model._table.rows.items() if rows is not None}
        labels |= {f"model {number}'s {name}": rows for name, rows in own.items()}
    reorderings(labels | row_labels(y=y))


def refuse_ambiguous(models: Iterable[Linear], new: Predictors) -> None:
    """Refuse new inputs that several models would read, by position, as different predictors."""
    named = has_columns(new) or column_name(new) is not None
    inputs = [model._inputs for model in models if model._table.terms]
    by_position = [own for own in inputs if not (named and own.names)]
    for one, other in zip(by_position, by_position[1:], strict=False):
        if one.names and other.names:
            alike = one.names == other.names
        else:
            alike = np.array_equal(one.values.ravel(), other.values.ravel())
        if not alike:
            raise ValueError(
                "The models have different predictors, and nothing says which of them new holds; "
                "give each model named columns, and new as a data frame or dict with all of them."
            )


def one_or_many(predictions: Floats, new: object) -> float | Floats:
    """A float for a single new input given as a number, and otherwise the array."""
    return float(predictions[0]) if np.isscalar(new) else predictions


def _powers(t: ArrayLike, degree: int) -> dict[str, Floats]:
    if factor_levels(t, "t"):
        raise ValueError("t holds categories, which have no powers; use Linear(t) for a factor.")
    t = as_sample(t, "t")
    return {("1", "t")[k] if k < 2 else f"t^{k}": t**k for k in range(degree + 1)}
