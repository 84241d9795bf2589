"""Comparing models by their marginal likelihoods m_k = ∫ p_θ(x) dΠ_k(θ).

With prior weights w_k, the posterior probability of model k is w_k m_k / Σ w_j m_j, and a
prediction averages over the models with these probabilities. The ratios mean something only if
every m_k is a density of the same data, under the same reference measure, from a proper prior.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from lib.checks import Floats, as_sample, quoted
from lib.labelled import by_name
from lib.laws import Law, LawLike, mixture
from lib.models.base import Model
from lib.models.linear.model import (
    Linear,
    LinearPosterior,
    LinearPrior,
    refuse_ambiguous,
    refuse_unpaired,
)
from lib.models.linear.priors import GPrior
from lib.models.linear.table import Predictors
from lib.results import Plottable, format_log, named_mapping
from lib.selection.estimates import Evidence, factor_of
from lib.testing.bayes_factor import BayesFactor

if TYPE_CHECKING:
    from lib.labelled.series import NamedMapping

_SAMPLE = "the ordered sample"


def log_marginal(
    model: Model | Linear,
    prior: LawLike | LinearPrior,
    x: ArrayLike | None = None,
    *,
    stat: float | None = None,
) -> float:
    """The log marginal likelihood of the ordered sample ``x``, or of the statistic ``stat``.

    Parameters
    ----------
    model : Model or Linear
        The sampling model.
    prior : law, or a prior of the linear model
        The prior on its parameters. (For the constant in a :class:`GPrior`, see there.)
    x : array_like
        The sample; for a linear model, the response.
    stat : float
        The sufficient statistic, in place of ``x``.

    Returns
    -------
    float

    Examples
    --------
    >>> from scipy import stats
    >>> from lib import Proportion
    >>> round(math.exp(log_marginal(Proportion(3), stats.beta(1, 1), [1, 0, 1])), 4)
    0.0833
    """
    return _score(model, prior, x, stat).log_m


class _Score(NamedTuple):
    """A marginal likelihood, with what it is a density of."""

    log_m: float
    data: str
    measure: str | None  # unknown for an estimate
    proper: bool = True
    error: float = 0.0
    posterior: LinearPosterior | None = None


def _score(model: object, prior: Any, x: ArrayLike | None, stat: float | None) -> _Score:
    if isinstance(model, Model):
        data, measure = model.describes(x, stat=stat)
        return _Score(model.log_marginal(prior, x, stat=stat), data, measure)
    if not isinstance(model, Linear):
        raise TypeError(
            f"model is a {type(model).__name__}; give a model such as NormalMean(n), "
            "IID(family) or Linear(X), and then its prior."
        )
    if x is None or stat is not None:
        raise ValueError("A linear model needs the whole response; give it as x, without stat.")
    posterior = model.posterior(prior, x)
    proper = not isinstance(prior, GPrior)
    return _Score(posterior.log_m, _SAMPLE, "Lebesgue", proper, posterior=posterior)


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Plottable):
    """The posterior over models that :func:`compare` returns.

    Its tables are pandas Series that also read as dicts, keyed by the models' names.

    Examples
    --------
    >>> from lib import NormalPrior
    >>> t, y = [0, 1, 2, 3], [0.1, 0.9, 2.2, 2.8]
    >>> models = {k: (Linear.polynomial(t, k, sigma=1), NormalPrior()) for k in (0, 1)}
    >>> compare(models, y).probs
    0  0.1569
    1  0.8431
    """

    _scores: dict[Hashable, _Score]
    _weights: Floats

    @property
    def _log_probs(self) -> Floats:
        """P(k | x) = w_k m_k / Σ w_j m_j, in logarithms."""
        log_m = np.array([score.log_m for score in self._scores.values()])
        with np.errstate(divide="ignore"):  # a weight may be 0
            return log_softmax(np.log(self._weights) + (log_m - log_m.max()))

    @property
    def weights(self) -> NamedMapping:
        """The prior probabilities."""
        return named_mapping(self._scores, self._weights, "prior")

    @property
    def log_m(self) -> NamedMapping:
        """The log marginal likelihoods."""
        return named_mapping(self._scores, [own.log_m for own in self._scores.values()], "log m")

    @property
    def log_probs(self) -> NamedMapping:
        """The log posterior probabilities."""
        return named_mapping(self._scores, self._log_probs, "log posterior")

    @property
    def probs(self) -> NamedMapping:
        """The posterior probabilities."""
        return named_mapping(self._scores, np.exp(self._log_probs), "posterior")

    @property
    def best(self) -> Hashable:
        """The name of the most probable model."""
        return list(self._scores)[self._log_probs.argmax()]

    def bayes_factor(self, h0: Hashable, h1: Hashable) -> BayesFactor:
        """The Bayes factor between two of the models.

        Parameters
        ----------
        h0, h1 : name
            The models on top and below.

        Returns
        -------
        BayesFactor
            Its ``w0`` is the first model's share of the two prior weights.

        Examples
        --------
        >>> from lib import Proportion, point
        >>> coins = {p: (Proportion(2), point(p)) for p in (0.5, 1)}
        >>> round(compare(coins, [1, 1]).bayes_factor(0.5, 1).b01, 2)
        0.25
        """
        for name in (h0, h1):
            if name not in self._scores:
                raise KeyError(f"No model is named {name!r}; give one of {quoted(self._scores)}.")
        null, other = self._scores[h0], self._scores[h1]
        log_b01, words = null.log_m - other.log_m, (f"model {h0!r}", f"model {h1!r}")
        w0, w1 = (self._weights[list(self._scores).index(name)] for name in (h0, h1))
        share = float(w0 / (w0 + w1)) if w0 else 0.0
        error = math.hypot(null.error, other.error)
        basis = None if error else ("model", words[0], null.log_m)
        return factor_of(-log_b01, error, *words, w0=share if 0 < share < 1 else 0.5, basis=basis)

    def predict(self, new: Predictors) -> float | Floats:
        """The posterior mean of the regression function, averaged over linear models.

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
        >>> t, y = [0, 1, 2, 3], [0.1, 0.9, 2.2, 2.8]
        >>> models = {k: (Linear.polynomial(t, k, sigma=1), NormalPrior()) for k in (0, 1)}
        >>> round(compare(models, y).predict(4), 2)
        3.17
        """
        return sum(prob * posterior.predict(new) for prob, posterior in self._posteriors(new))

    def predictive(self, new: Predictors, noise: bool = True) -> Law:
        """The law of the response at one new input, averaged over linear models.

        Parameters
        ----------
        new : number, dict or one row
            The input.
        noise : bool
            If False, the law is that of the regression function, without the new error.

        Returns
        -------
        Law

        Examples
        --------
        >>> from lib import NormalPrior
        >>> t, y = [0, 1, 2, 3], [0.1, 0.9, 2.2, 2.8]
        >>> models = {k: (Linear.polynomial(t, k, sigma=1), NormalPrior()) for k in (0, 1)}
        >>> round(float(compare(models, y).predictive(4).cdf(2)), 2)
        0.25
        """
        parts = []
        for prob, posterior in self._posteriors(new):
            law = posterior.predictive(new, noise)
            if np.size(law.args[-1]) != 1:
                raise ValueError(f"new has {np.size(law.args[-1])} rows; give one input.")
            parts.append((prob, law.dist(*(np.ravel(value)[0] for value in law.args))))
        return mixture(parts)

    def _posteriors(self, new: Predictors) -> list[tuple[float, LinearPosterior]]:
        pairs = []
        for (name, score), log_prob in zip(self._scores.items(), self._log_probs, strict=True):
            if score.posterior is None:
                raise TypeError(f"Model {name!r} is not Linear; only linear models predict.")
            pairs.append((math.exp(log_prob), score.posterior))
        refuse_ambiguous([posterior.model for _, posterior in pairs], new)
        return pairs

    def __str__(self) -> str:
        width = max(len(str(name)) for name in ("model", *self._scores))
        columns = zip(self._scores.items(), self._weights, self._log_probs, strict=True)
        return "\n".join(
            [
                f"The most probable of {len(self._scores)} models is {self.best!r}.",
                f"  {'model':<{width}}  {'prior':>6}  {'log m':>12}  posterior",
                *(
                    f"  {name!s:<{width}}  {weight:6.3g}  {score.log_m:12.3f}  "
                    + format_log(log_prob, 3)
                    + (f" (log m ± {score.error:.1g})" if score.error else "")
                    for (name, score), weight, log_prob in columns
                ),
            ]
        )


def compare(
    models: Mapping[Any, tuple[Model | Linear, LawLike | LinearPrior] | Evidence],
    x: ArrayLike | None = None,
    weights: ArrayLike | Mapping[Any, float] | None = None,
    *,
    stat: float | None = None,
) -> Comparison:
    """The posterior probabilities of several models for the same data.

    Parameters
    ----------
    models : dict
        ``{name: (model, prior)}``. An entry may also be an :class:`Evidence`; it is then for you
        to see that it describes the same data.
    x : array_like
        The sample; for linear models, the response.
    weights : sequence, dict or Series, optional
        Prior probabilities, or any multiple of them, in order or by name; equal by default.
    stat : float
        A sufficient statistic that all the models share, in place of ``x``.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from scipy import stats
    >>> from lib import Proportion, point
    >>> coin = Proportion(10)
    >>> compare({"fair": (coin, point(0.5)), "bent": (coin, stats.beta(1, 1))}, stat=9)
    The most probable of 2 models is 'bent'.
      model   prior         log m  posterior
      fair      0.5        -4.629  0.097
      bent      0.5        -2.398  0.903
    """
    if not isinstance(models, Mapping) or not models:
        raise ValueError("models must be a dict with entries, as in {name: (model, prior)}.")
    prior_probs = _as_weights(weights, list(models))
    scores = {name: _score_entry(name, entry, x, stat) for name, entry in models.items()}
    _refuse_unlike(scores)
    refuse_unpaired([own.posterior.model for own in scores.values() if own.posterior], x)
    if not (prior_probs * [score.log_m > -math.inf for score in scores.values()]).any():
        raise ValueError("The data are impossible under every model; check the data and models.")
    return Comparison(scores, prior_probs)


def with_probabilities(
    posteriors: Mapping[Hashable, LinearPosterior | None], probs: Floats
) -> Comparison:
    """Models whose probabilities are given, not computed, for averaging their predictions."""
    scores = {name: _Score(0.0, _SAMPLE, None, posterior=own) for name, own in posteriors.items()}
    return Comparison(scores, probs)


def _score_entry(name: Hashable, entry: object, x: ArrayLike | None, stat: float | None) -> _Score:
    if isinstance(entry, Evidence):
        return _Score(entry.checked_log_m(), _SAMPLE, None, error=entry.error)
    if not isinstance(entry, tuple | list) or len(entry) != 2:
        raise TypeError(
            f"models[{name!r}] is a {type(entry).__name__}; give a pair (model, prior), "
            "or an Evidence."
        )
    try:
        return _score(entry[0], entry[1], x, stat)
    except (TypeError, ValueError) as error:
        error.add_note(f"This concerns the model named {name!r}.")
        raise


def _refuse_unlike(scores: dict[Hashable, _Score]) -> None:
    first, one = min(scores.items(), key=lambda item: item[1].measure is None)
    for name, other in scores.items():
        if other.data != one.data:
            raise ValueError(
                f"Model {first!r} describes {one.data} but {name!r} describes {other.data}; "
                "marginal likelihoods compare only for the same data. Give models of the whole "
                "sample, and the sample as x."
            )
        if other.measure not in (one.measure, None):
            raise ValueError(
                f"Model {first!r} uses {one.measure} measure but {name!r} uses {other.measure} "
                "measure; a probability cannot be compared with a density. Make all the models "
                "discrete, or all continuous."
            )
        if other.proper != one.proper:
            flat, proper = (name, first) if one.proper else (first, name)
            raise ValueError(
                f"Model {flat!r} has a g-prior, whose improper part leaves an arbitrary constant "
                f"that {proper!r} does not share; give every model a GPrior, or none."
            )


def _as_weights(weights: object, names: list[Hashable]) -> Floats:
    if weights is None:
        return np.full(len(names), 1 / len(names))
    values = as_sample(by_name(weights, names, "weights"), "weights")
    if len(values) != len(names) or values.min() < 0 or not values.any():
        raise ValueError(
            f"weights is {values.tolist()}; give {len(names)} numbers, none negative and not all 0."
        )
    return values / values.sum()
