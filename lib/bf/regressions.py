"""The Bayes factor of a linear regression against its intercept alone.

Zellner's g-prior gives the p slopes the law N(0, g σ² (XᵀX)⁻¹), for centred X. Then

    B10 = (1 + g)^((n − 1 − p)/2) (1 + g (1 − R²))^(−(n − 1)/2).

Zellner and Siow average this over g ~ InverseGamma(1/2, n r²/2), which gives the standardised
slopes a Cauchy prior of scale r.
"""

from __future__ import annotations

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lib.bf import inputs
from lib.bf.prior_sensitivity import Request, Sensitivity, scale_rule, varied_by
from lib.bf.regression_estimates import share_explained, slopes
from lib.checks import Numbers
from lib.labelled import NanPolicy, left_out
from lib.models.linear.formula import read_regression
from lib.models.linear.priors import G_AND_SCALE, checked_regression
from lib.models.linear.table import Predictors, column_name
from lib.numerics.g_mixture import CAUCHY_SLOPES, log_b10_given_g, log_b10_over_g
from lib.testing.bayes_factor import BayesFactor

_MOST_SLOPES = 1e6  # the average over g takes about √p nodes
_MOST_LISTED = 12  # terms that H1 names


def _vary_prior(request: Request) -> Sensitivity:
    """Vary g if it was given, and otherwise the scale of the prior on it."""
    if request.options.get("g") is None:
        return scale_rule("scale", 1, "scale of the prior on the slopes")(request)
    return scale_rule("g", 1, "Zellner's g")(request)


@varied_by(_vary_prior)
def regression(
    X: Predictors | str,
    y: Predictors,
    *,
    g: ArrayLike | None = None,
    scale: ArrayLike = 1,
    nan_policy: NanPolicy = "raise",
) -> BayesFactor:
    """The Bayes factor for no slopes in the regression of y on the columns of X.

    Parameters
    ----------
    X : data frame, dict of columns, array_like or formula
        The predictors, one row for each observation. The intercept is added. A categorical or
        text column is a factor, with a slope for each level after the first.
    y : array_like, or a formula's data
        The response. If it and X have row labels, they are paired by them.
    g : float or array_like, optional
        Zellner's g. By default g is averaged over, with the Zellner-Siow prior.
    scale : float or array_like
        That prior's scale. R's BayesFactor calls it ``rscaleCont``, and takes √2/4 by default.
    nan_policy : {"raise", "omit"}
        Whether to refuse rows with a missing value or leave them out.

    Returns
    -------
    BayesFactor
        Its ``estimate`` has each slope's median and credible interval under the same prior, and
        ``estimate[name].plot()`` draws that prior, at the estimate of σ, with the posterior.
        Factors of the same y can be divided, to compare their predictors.

    References
    ----------
    Liang, Paulo, Molina, Clyde and Berger (2008). Mixtures of g priors for Bayesian variable
    selection. Journal of the American Statistical Association 103, 410–423.

    Examples
    --------
    >>> factor = regression({"week": [1, 2, 3, 4, 5, 6]}, [2, 1, 4, 3, 7, 8])
    >>> factor.favours, round(factor.estimate["week"].median, 2)
    ('H1', 1.22)
    """
    table, response, omitted = read_regression(X, y, nan_policy)
    fit = checked_regression(table, response, g)
    n, p = fit.table.values.shape
    if not p:
        raise ValueError("X has no columns; give at least one predictor.")
    explained = fit.factor[:-1, -1]  # the part of y that lies among the predictors
    r2, prior = float(explained @ explained), _as_prior(g, scale)
    names = [term.name for term in table.terms]
    listed = f" ({' + '.join(names)})" if table.labelled and len(names) <= _MOST_LISTED else ""
    subject = f" of {name}" if (name := column_name(response)) else ""
    return BayesFactor(
        -_log_b10(r2, fit.unexplained, float(n), float(p), *prior),
        *_hypotheses(p, *prior, listed),
        basis=("regression", np.sort(table.response(response)).tobytes()),
        estimator=partial(slopes, *prior, fit=fit),
        data=f"{n:,} observations{subject}{left_out(omitted)}",
    )


@varied_by(_vary_prior)
@inputs.labelled_summaries
def regression_from_r2(
    r2: ArrayLike, n: ArrayLike, p: ArrayLike, *, g: ArrayLike | None = None, scale: ArrayLike = 1
) -> BayesFactor:
    """The Bayes factor for no slopes in a regression, from its R². Arrays broadcast.

    Parameters
    ----------
    r2 : float or array_like
        The (unadjusted) share of variance explained.
    n : int or array_like
        The number of observations, at least p + 2.
    p : int or array_like
        The number of slopes; the intercept is not counted.
    g, scale : float or array_like, optional
        As for :func:`regression`.

    Returns
    -------
    BayesFactor
        Its ``estimate`` is of the share of variance that the predictors truly explain. Divide two
        factors only if they are of the same response: beyond n, the summaries cannot show it.

    Examples
    --------
    >>> regression_from_r2(0.3, n=50, p=2)
    B01 = 0.01365, B10 = 73.27: the data favour H1 over H0.
      H0: the intercept alone
      H1: the intercept and 2 slopes, with the Zellner-Siow prior
    """
    r2 = inputs.as_summary(r2, "r2")
    inputs.require((r2 >= 0) & (r2 <= 1), r2, "r2", "give the unadjusted R², from 0 to 1")
    n, p = inputs.as_counts(n, "n", least=3), inputs.as_counts(p, "p", least=1)
    inputs.require(p <= _MOST_SLOPES, p, "p", "give at most 10^6 slopes")
    prior = _as_prior(g, scale)
    return BayesFactor(
        -_log_b10(r2, 1 - r2, n, p, *prior),
        *_hypotheses(p, *prior),
        basis=("regression from R²", n),
        estimator=partial(share_explained, *prior, r2, n, p),
    )


def _as_prior(g: ArrayLike | None, scale: ArrayLike) -> tuple[Numbers, Numbers]:
    r = inputs.as_scale(scale)
    if g is not None and (isinstance(r, np.ndarray) or r != 1):
        raise ValueError(G_AND_SCALE)
    return None if g is None else inputs.as_scale(g, "g"), r


def _log_b10(
    r2: Numbers, unexplained: Numbers, n: Numbers, p: Numbers, g: Numbers, r: Numbers
) -> Numbers:
    inputs.common_shape(r2=r2, n=n, p=p, g=g, scale=r)
    inputs.require(n >= p + 2, n, "n", "that is too few rows: give at least p + 2")
    if g is not None:
        return log_b10_given_g(unexplained, n, p, g, explained=r2)
    remedy = "a perfect fit makes the Zellner-Siow factor infinite. Give an R² below 1, or a g"
    inputs.require(unexplained > 0, r2, "r2", remedy)
    return log_b10_over_g(CAUCHY_SLOPES, n * r**2, r2, unexplained, n, p)


def _hypotheses(p: Numbers, g: Numbers, r: Numbers, terms: str = "") -> tuple[str, str]:
    if g is None:
        scale = inputs.in_words(r, "various")
        prior = "the Zellner-Siow prior" + ("" if scale == "1" else f" (scale {scale})")
    else:
        prior = f"Zellner's g-prior (g = {inputs.in_words(g, 'various')})"
    count = inputs.in_words(p, "p")
    words = "1 slope" if count == "1" else f"{count} slopes"
    return "the intercept alone", f"the intercept and {words}{terms}, with {prior}"
