"""The density of each response of a linear model given all the others, from one fit.

Let e_i be the residual from the posterior mean, and h_i σ² the posterior variance of the fitted
value given σ. If σ is known, y_i given the rest is normal: its mean misses y_i by e_i / (1 − h_i),
and its variance is σ² / (1 − h_i). Otherwise it is Student's t about the same centre. It has one
degree of freedom fewer than the posterior, and a sum of squares smaller by e_i² / (1 − h_i).
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from lib.checks import EPSILON, AccuracyError, Floats
from lib.labelled.rows import reorderings, row_labels
from lib.models.linear.least_squares import CentredRegression, centred_regression
from lib.models.linear.model import Linear, LinearPosterior
from lib.models.linear.priors import GPrior
from lib.numerics.g_mixture import log_b10_given_g, prior_of_g
from lib.numerics.special.gamma import log_beta

_TOLERANCE = 1e-7  # the most that rounding may move a score, by our estimate
_REFIT = 1e-10  # a row whose estimated rounding error is larger is refitted, if that can help


def log_left_out(e: Floats, slack: Floats, sigma: float, df: float) -> tuple[Floats, Floats]:
    """The log densities, where slack is 1 − h, and the factor by which each magnifies rounding."""
    slack = np.maximum(slack, EPSILON**2)
    z2 = (e / sigma) ** 2 / slack
    if math.isinf(df):
        return (np.log(slack / (2 * math.pi)) - z2) / 2 - math.log(sigma), 1 / slack
    lost = np.minimum(z2 / df, 1 - EPSILON)  # the share of the sum of squares that y_i takes away
    constant = -log_beta((df - 1) / 2, 0.5) - math.log(sigma * math.sqrt(df))
    return constant + (np.log(slack) + (df - 1) * np.log1p(-lost)) / 2, 1 / slack / (1 - lost)


def linear_scores(model: Linear, prior: Any, y: ArrayLike) -> Floats:
    """log m(y_i | y_−i) for each response, in the order of ``y``."""
    posterior = model.posterior(prior, y)  # refuses a prior that does not suit the model
    if isinstance(prior, GPrior):
        scores = _under_g_prior(
            centred_regression(model._slopes(), y), prior, model._table.response(y)
        )
    else:
        scores = _under_proper_prior(posterior, model._table.response(y))
    order = reorderings(model._table.rows | row_labels(y=y)).get("y")
    return scores if order is None else scores[np.argsort(order)]


def _under_proper_prior(posterior: LinearPosterior, y: Floats) -> Floats:
    X, fit = posterior.model.design(), posterior._update
    h, rounding = _leverages(X, posterior._root())
    scores, magnified = log_left_out(y - X @ fit.mean, 1 - h, fit.sigma, fit.df)
    # A row that alone fixes a coefficient, or σ, loses its digits. There can be only a few.
    prior: Any = posterior.prior
    sigma = [] if posterior.model.sigma is None else [posterior.model.sigma]
    for i in np.flatnonzero((magnified > 4) & (magnified * rounding > _REFIT)):
        rest = prior._update(np.delete(X, i, 0), posterior.model.names, np.delete(y, i), *sigma)
        scale = rest.sigma * math.hypot(1, *(X[i] @ rest.root))
        scores[i] = stats.t.logpdf(y[i], rest.df, X[i] @ rest.mean, scale)
    return scores


def _under_g_prior(fit: CentredRegression, prior: GPrior, y: Floats) -> Floats:
    """Given g the formula holds; 1 / m(y_i | y_−i) is its reciprocal's posterior mean over g."""
    (n, p), unit = fit.table.values.shape, fit.lengths[-1]
    if n < 3:
        raise ValueError("Leaving one out under a g-prior needs three or more rows; add data.")
    columns = (np.column_stack([fit.table.values, y]) - fit.means) / fit.lengths
    columns -= columns.mean(axis=0)  # what rounding left of a large mean
    X, root = columns[:, :p], fit.inverse
    h, rounding = _leverages(X, root)
    fitted = X @ (root @ fit.factor[:p, p])
    e = columns[:, p] - fitted
    slack, unexplained = np.maximum(1 - 1 / n - h, 0), float(e @ e)
    gs, log_w = prior_of_g(n * prior.scale**2, n, p) if prior.g is None else ([prior.g], [0.0])
    log_w = log_w + log_b10_given_g(unexplained, n, p, np.asarray(gs))
    log_inverse = log_error = np.full(n, -np.inf)
    for g, log_weight in zip(gs, log_w - np.logaddexp.reduce(log_w), strict=True):
        sigma = math.sqrt((1 + g * unexplained) / (1 + g) / (n - 1))
        scores, magnified = log_left_out(e + fitted / (1 + g), slack + h / (1 + g), sigma, n - 1)
        terms = log_weight - scores
        log_inverse = np.logaddexp(log_inverse, terms)
        log_error = np.maximum(log_error, terms + np.log(np.minimum(magnified * rounding, 1)))
    if (log_error - log_inverse).max() > math.log(_TOLERANCE):
        raise AccuracyError(
            "One row alone fixes a slope or σ, so rounding would decide its score under this "
            "g-prior; check the data for a wild value, or use a NormalGammaPrior."
        )
    return -log_inverse - math.log(unit)


def _leverages(X: Floats, root: Floats) -> tuple[Floats, Floats]:
    """Each h_i = |x_i' root|², and an estimate of its rounding error."""
    rounding = EPSILON * (1 + np.linalg.norm(np.abs(X) @ np.abs(root), axis=1))
    if rounding.max() > _TOLERANCE:
        raise AccuracyError(
            "The columns are so nearly collinear that rounding would decide the leverages; "
            "centre and scale the inputs, drop columns, or narrow the prior."
        )
    return ((X @ root) ** 2).sum(axis=1), rounding
