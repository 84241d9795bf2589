"""Exact leave-one-out prediction for conjugate models, and stacking.

Each observation is scored by its log predictive density given all the others:

    elpd = Σ log m(x_i | x_−i),   where m(x_i | x_−i) = ∫ p_θ(x_i) dΠ(θ | x_−i).

Nothing is refitted. A one-parameter model takes x_i out of its sufficient statistic. In a linear
model with residual e_i and leverage h_i, the forecast of y_i misses by e_i / (1 − h_i), and has the
variance σ² / (1 − h_i). Stacking finds the weights v that maximise Σ log Σ_k v_k m_k(x_i | x_−i).
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.optimize import nnls
from scipy.special import logsumexp

from lib.checks import EPSILON, AccuracyError, Floats, as_sample
from lib.labelled import align
from lib.laws import Law, LawLike
from lib.models import ExponentialRate, NormalMean, PoissonRate, Proportion, UniformBound
from lib.models.linear.left_out import linear_scores
from lib.models.linear.model import Linear, LinearPosterior, LinearPrior, refuse_unpaired
from lib.models.linear.table import Predictors
from lib.models.sufficient import SufficientModel
from lib.numerics.special.gamma import log_gamma_pdf, log_poisson_pmf
from lib.results import Result, named_mapping, read_only
from lib.selection.comparison import Comparison, with_probabilities

if TYPE_CHECKING:
    import pandas as pd

    from lib.labelled.series import NamedMapping

_CONJUGATE: dict[type, str] = {
    NormalMean: "norm",
    Proportion: "beta",
    PoissonRate: "gamma",
    ExponentialRate: "gamma",
    UniformBound: "pareto",
}
_GAP = 1e-10  # how far the stacked score may lie below its maximum, for each observation
_MOST_STEPS = 200  # Newton's method takes about ten


@dataclass(frozen=True, repr=False, eq=False)
class LeaveOneOut(Result):
    """The scores that :func:`leave_one_out` returns.

    Attributes
    ----------
    pointwise : ndarray or pandas.Series
        log m(x_i | x_−i), in the order of the data and with their row labels, if any.

    Examples
    --------
    >>> leave_one_out(Proportion(4), stats.beta(1, 1), [1, 1, 0, 1])
    Leave-one-out elpd = -3.14 (standard error 1.1), from 4 observations
    """

    pointwise: Floats | pd.Series

    @property
    def elpd(self) -> float:
        """The total score, which estimates the expected log predictive density of n new cases."""
        return float(self.pointwise.sum())

    @property
    def standard_error(self) -> float:
        """√n times the scores' standard deviation: a rough guide to the sampling error of elpd."""
        return _standard_error(np.asarray(self.pointwise))

    def __str__(self) -> str:
        return (
            f"Leave-one-out elpd = {self.elpd:.2f} (standard error {self.standard_error:.1f}), "
            f"from {len(self.pointwise)} observations"
        )


def leave_one_out(
    model: SufficientModel | Linear, prior: LawLike | LinearPrior, x: ArrayLike
) -> LeaveOneOut:
    """Score each observation by its exact log predictive density, given all the others.

    Parameters
    ----------
    model : Linear, NormalMean, Proportion, PoissonRate, ExponentialRate or UniformBound
        The sampling model.
    prior : law, or a prior of the linear model
        For a one-parameter model, a ``point`` or the conjugate prior: normal, beta, gamma, gamma
        and Pareto, in the order above. A :class:`GPrior` keeps the X'X of all n rows, since only
        the response is left out.
    x : array_like
        The sample, of two or more values; for a linear model, the response.

    Returns
    -------
    LeaveOneOut

    References
    ----------
    Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
    cross-validation and WAIC. Statistics and Computing 27, 1413–1432.

    Examples
    --------
    >>> np.exp(leave_one_out(Proportion(4), stats.beta(1, 1), [1, 1, 0, 1]).pointwise)
    array([0.6, 0.6, 0.2, 0.6])
    """
    if isinstance(model, Linear):
        _refuse_single(model.n)
        scores = linear_scores(model, prior, x)
    elif type(model) in _CONJUGATE:
        _refuse_single(model.n)
        model.statistic(x)  # refuses a sample that the model cannot produce
        scores = _one_parameter_scores(model, prior, as_sample(x, "x"))
    else:
        raise TypeError(
            f"model is a {type(model).__name__}, which has no exact leave-one-out here; give a "
            f"Linear, {', '.join(kind.__name__ for kind in _CONJUGATE)}, or pass posterior draws "
            "to ArviZ."
        )
    if not (finite := np.isfinite(scores)).all():
        raise ValueError(
            f"The value at position {finite.argmin()} of x has predictive density 0 under this "
            "model and prior; check the value, or widen the prior."
        )
    if hasattr(x, "iloc"):
        import pandas as pd

        return LeaveOneOut(pd.Series(scores, index=getattr(x, "index", None), name="log score"))
    return LeaveOneOut(read_only(scores))


def _one_parameter_scores(model: Any, law: object, x: Floats) -> Floats:
    """The predictive density at each x_i, from the prior updated by the other n − 1 values."""
    prior = model._as_prior(law)
    family, rest = prior.pieces[0].family, len(x) - 1
    if (ends := prior.support())[0] == ends[1]:
        known = model.observation(ends[0])
        return known.logpmf(x) if model.discrete else known.logpdf(x)
    uncut = len(prior.pieces) == len(prior.carrier.intervals) == 1
    flat = isinstance(model, Proportion) and family.name == "uniform" and ends == (0, 1)
    conjugate = flat or model.kernel(1).is_conjugate(family)
    if not (conjugate and uncut and ends == (family.lo, family.hi)):
        raise ValueError(
            f"prior is {prior}, which is not conjugate to {model}; give a point or a "
            f"stats.{_CONJUGATE[type(model)]} law, or pass posterior draws to ArviZ."
        )
    if isinstance(model, NormalMean):
        worth = (model.sigma / family.scale) ** 2  # the prior counts as this many observations
        mean = (worth * (family.loc - x.mean()) + _others(x - x.mean())) / (worth + rest)
        return stats.norm.logpdf(x - x.mean(), mean, model.sigma * (1 + 1 / (worth + rest)) ** 0.5)
    if isinstance(model, Proportion):
        a, b = family.shapes or (1, 1)
        return np.log(np.where(x, a + _others(x), b + _others(1 - x)) / (a + b + rest))
    if isinstance(model, PoissonRate):
        # Negative binomial, as likelihood × prior / posterior: no large terms cancel in that form.
        a, b = family.shapes[0] + _others(x), 1 / family.scale + rest
        theta = (a + x) / (b + 1)
        densities = log_gamma_pdf(theta * b, a) - log_gamma_pdf(a + x, a + x)
        return log_poisson_pmf(x, theta) + densities - math.log1p(1 / b)
    a = family.shapes[0] + rest
    if isinstance(model, ExponentialRate):
        b = 1 / family.scale + _others(x)
        return np.log(a / b) - (a + 1) * np.log1p(x / b)
    b = np.maximum(family.scale, _others(x, np.maximum))
    return np.log(a / (a + 1) / b) - (a + 1) * np.log1p(np.maximum(x - b, 0) / b)


def _others(x: Floats, combine: np.ufunc = np.add) -> Floats:
    """For each i, the total of the other values. Subtracting a huge x_i would lose them."""
    before = combine.accumulate(np.append(0, x[:-1]))
    after = combine.accumulate(np.append(0, x[:0:-1]))[::-1]
    return combine(before, after)


def _refuse_single(n: int) -> None:
    if n < 2:
        raise ValueError("Leaving one out needs two or more observations; give the whole sample.")


def _standard_error(scores: Floats) -> float:
    return float(math.sqrt(len(scores)) * scores.std(ddof=1))


@dataclass(frozen=True, repr=False, eq=False)
class Stacking(Result):
    """The leave-one-out comparison and the weights that :func:`stacking` returns.

    Its tables are pandas Series that also read as dicts, keyed by the models' names.

    Examples
    --------
    >>> stacking({"wet": np.log([0.8, 0.8, 0.2]), "dry": np.log([0.2, 0.2, 0.8])}).weights
    wet  0.7778
    dry  0.2222
    """

    _posteriors: dict[Hashable, LinearPosterior | None]
    _scores: Floats  # a row for each model
    _weights: Floats

    @property
    def weights(self) -> NamedMapping:
        """The stacking weights. Where several sets give the same forecasts, this is one of them."""
        return named_mapping(self._posteriors, self._weights, "weight")

    @property
    def elpd(self) -> NamedMapping:
        """Each model's total leave-one-out score."""
        return named_mapping(self._posteriors, self._scores.sum(axis=1), "elpd")

    @property
    def best(self) -> Hashable:
        """The name of the model with the highest elpd."""
        return list(self._posteriors)[self._scores.sum(axis=1).argmax()]

    @property
    def difference(self) -> NamedMapping:
        """Each model's elpd minus that of the best."""
        return named_mapping(self._posteriors, self._behind.sum(axis=1), "difference")

    @property
    def standard_error(self) -> NamedMapping:
        """The standard error of each difference, from the scores paired by observation."""
        errors = [_standard_error(row) for row in self._behind]
        return named_mapping(self._posteriors, errors, "standard error")

    @property
    def stacked_elpd(self) -> float:
        """The mixture's score. It is a little optimistic, since the weights were fitted to it."""
        return float(logsumexp(self._scores, axis=0, b=self._weights[:, None]).sum())

    def predict(self, new: Predictors) -> float | Floats:
        """The stacked mean of linear models' regression functions.

        Parameters
        ----------
        new : data frame, dict of columns or array_like
            New inputs. If the models have different predictors, it must name them.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from lib import NormalPrior
        >>> line = Linear([0, 1, 2], sigma=1), NormalPrior(sd=2)
        >>> round(stacking({"line": line}, [1, 4, 5]).predict(3), 2)
        8.0
        """
        return self._mixture.predict(new)

    def predictive(self, new: Predictors) -> Law:
        """The stacked law of the response at one new input, for linear models.

        Parameters
        ----------
        new : number, dict or one row
            The input.

        Returns
        -------
        Law

        Examples
        --------
        >>> from lib import NormalPrior
        >>> line = Linear([0, 1, 2], sigma=1), NormalPrior(sd=2)
        >>> round(float(stacking({"line": line}, [1, 4, 5]).predictive(3).cdf(8)), 2)
        0.5
        """
        return self._mixture.predictive(new)

    @property
    def _mixture(self) -> Comparison:
        return with_probabilities(self._posteriors, self._weights)

    @property
    def _behind(self) -> Floats:
        return self._scores - self._scores[self._scores.sum(axis=1).argmax()]

    def __str__(self) -> str:
        width = max(len(str(name)) for name in ("model", *self._posteriors))
        columns = self._posteriors, self._scores, self._behind, self._weights
        return "\n".join(
            [
                f"The best leave-one-out score is that of {self.best!r}; "
                f"the stack scores {self.stacked_elpd:.1f}.",
                f"  {'model':<{width}}  {'elpd':>9}  difference   s.e.  weight",
                *(
                    f"  {name!s:<{width}}  {scores.sum():9.1f}  {behind.sum():10.1f}  "
                    f"{_standard_error(behind):5.1f}  {weight:6.2f}"
                    for name, scores, behind, weight in zip(*columns, strict=True)
                ),
            ]
        )


def stacking(models: Mapping[Any, Any], x: ArrayLike | None = None) -> Stacking:
    """Compare models by leave-one-out, and find the mixture of their forecasts that scores best.

    Parameters
    ----------
    models : dict
        ``{name: (model, prior)}``, as :func:`leave_one_out` takes them. An entry may also be a
        :class:`LeaveOneOut`, or a log score for each observation, such as ArviZ's ``elpd_i``; it
        is then for you to see that it scores the same data.
    x : array_like, optional
        The sample; for linear models, the response. Scores alone need none.

    Returns
    -------
    Stacking

    References
    ----------
    Yao, Vehtari, Simpson and Gelman (2018). Using stacking to average Bayesian predictive
    distributions. Bayesian Analysis 13, 917–1007.

    Examples
    --------
    >>> from lib import point
    >>> stacking({p: (Proportion(4), point(p)) for p in (0.4, 0.9)}, [1, 1, 0, 1])
    The best leave-one-out score is that of 0.9; the stack scores -2.2.
      model       elpd  difference   s.e.  weight
      0.4         -3.3        -0.6    2.6    0.30
      0.9         -2.6         0.0    0.0    0.70
    """
    if not isinstance(models, Mapping) or not models:
        raise ValueError("models must be a dict with entries, as in {name: (model, prior)}.")
    scores, fitted = {}, []
    posteriors: dict[Hashable, LinearPosterior | None] = dict.fromkeys(models)
    for name, entry in models.items():
        try:
            if isinstance(entry, tuple | list) and len(entry) == 2 and not np.isscalar(entry[0]):
                if x is None:
                    raise ValueError("x is missing; give the sample that the models predict.")
                model, prior = entry
                entry = leave_one_out(model, prior, x)
                fitted.append(model)
                if isinstance(model, Linear):
                    posteriors[name] = model.posterior(prior, x)
        except (TypeError, ValueError, AccuracyError) as error:
            error.add_note(f"This concerns the model named {name!r}.")
            raise
        scores[f"models[{name!r}]"] = entry.pointwise if isinstance(entry, LeaveOneOut) else entry
    refuse_unpaired([model for model in fitted if isinstance(model, Linear)], x)
    if len({getattr(model, "discrete", False) for model in fitted}) > 1:
        raise ValueError(
            "Some models give probabilities and others densities, which cannot be compared; "
            "make all the models discrete, or all continuous."
        )
    rows = [as_sample(row, name) for name, row in zip(scores, align(**scores), strict=True)]
    if len(lengths := {len(row) for row in rows}) > 1:
        raise ValueError(
            f"The models score {sorted(lengths)} observations; give each one score for every "
            "observation of the same sample."
        )
    _refuse_single(len(rows[0]))
    table = np.array(rows)
    return Stacking(posteriors, table, _best_weights(np.exp(table - table.max(axis=0)).T))


def _best_weights(densities: Floats) -> Floats:
    """The probabilities v that maximise Σ log (densities @ v), by Newton's method.

    With r_ik = m_ik / Σ_j v_j m_ij, the mean score is within max_k mean(r_k) − 1 of its maximum.
    Its quadratic approximation at weights u is a constant minus half the mean of ((r − 2) u)².
    """
    n, count = densities.shape
    v = np.full(count, 1 / count)
    for _ in range(_MOST_STEPS):
        r = densities / (densities @ v)[:, None]
        if r.mean(axis=0).max() - 1 < _GAP:
            return v
        # The row of ones fixes only the scale of the solution, so normalising it is exact.
        factor = np.asarray(np.linalg.qr(r - 2, mode="r"))
        system = np.vstack([factor / math.sqrt(n), np.ones(count)])
        u = nnls(system, np.eye(len(system))[-1], maxiter=30 * count)[0]
        direction = u / u.sum() - v
        change = r @ direction
        step = 0.9 / max(0.9, -change.min())  # no forecast's density falls more than tenfold
        while np.log1p(step * change).mean() < step * change.mean() / 3 - 8 * EPSILON:
            step /= 2
        v = v + step * direction
    raise AccuracyError("The stacking weights did not converge; drop models that are near copies.")
