"""The Bayes factor for a correlation ρ of zero between two normal variables.

H1 gives (1 + ρ)/2 a Beta(α, α) prior, with α = 1/scale; it is uniform at α = 1. Averaging the exact
density of the sample correlation r over it gives

    B10 = B(α + (n − 1)/2, ½) / B(α, ½) × (1 − r²)^(α + 1 − n/2) 2F1(α + ½, α + ½; α + n/2; r²).

The same number is the factor of a regression with one slope and R² = r², averaged over
g / (1 + g) ~ Beta((n − 1)/2, α): expand both in powers of r and compare. That holds on each side
separately, and its terms are all positive, so it serves one-sided tests and r near ±1.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.special import hyp2f1

from lib.bf import inputs
from lib.bf.prior_sensitivity import scale_rule, varied_by
from lib.checks import Floats, Numbers
from lib.labelled import NanPolicy, as_factor, is_categorical, left_out
from lib.laws import restrict
from lib.models.linear.least_squares import centred_regression
from lib.models.linear.table import as_table
from lib.numerics.g_mixture import beta_correlation, log_b10_over_g
from lib.numerics.piecewise import piecewise
from lib.numerics.special.gamma import log_beta
from lib.testing.bayes_factor import BayesFactor
from lib.testing.effects import AROUND_PEAK, Effect, Transformed, Updated

_SERIES_UP_TO = 0.85  # beyond r² = 0.9 scipy leaves the series, and fails for large n
_SERIES_ALPHA = 10  # under a narrower prior the series' terms grow before they fall
_FEW_PAIRS = 40  # from here 30 terms of the series in the density of r reach rounding
_SCALE_POWERS = (-4, 2)
_RULE = scale_rule("scale", 1.0, "scale of the stretched Beta prior", _SCALE_POWERS)


@varied_by(_RULE)
def correlation(
    x: ArrayLike,
    y: ArrayLike,
    *,
    scale: ArrayLike = 1,
    alternative: inputs.Alternative = "two-sided",
    nan_policy: NanPolicy = "raise",
) -> BayesFactor:
    """The Bayes factor for no correlation between x and y.

    Parameters
    ----------
    x, y : array_like
        At least three pairs of measurements.
    scale : float or array_like
        The width of the prior, Beta(1/scale, 1/scale) stretched over (−1, 1), from 10^-4 to 100.
        It is uniform by default; R's BayesFactor takes 1/3.
    alternative : {"two-sided", "greater", "less"}
        Whether H1 allows any correlation, a positive one or a negative one.
    nan_policy : {"raise", "omit"}
        Whether to refuse incomplete pairs or leave them out.

    Returns
    -------
    BayesFactor
        Its ``estimate`` is the correlation ρ.

    Examples
    --------
    >>> correlation([1, 2, 3, 4, 5, 6], [2, 1, 4, 3, 7, 8], alternative="greater").favours
    'H1'
    """
    side = inputs.as_side(alternative)
    for name, column in ("x", x), ("y", y):
        if is_categorical(column) and len(as_factor(column, name).levels) > 2:
            raise ValueError(
                f"{name} holds categories, which have no correlation; compare them with bf.anova, "
                "or convert them to numbers if their spacing means something."
            )
    rounding, names, given = inputs.rounding(x, y), inputs.named(x=x, y=y), np.asarray(x).size
    x, y = inputs.as_pairs(x, y, nan_policy)
    if x.size < 3:
        raise ValueError(f"x and y have {x.size} complete pairs; give at least 3.")
    for name, sample in ("x", x), ("y", y):
        if sample.max() / 2 - sample.min() / 2 <= 2 * rounding * np.abs(sample).max():
            raise ValueError(f"{name} has zero variance, so r is undefined; give data that vary.")
    fit = centred_regression(as_table(x), y)  # keeps the digits of 1 − r², even near r = ±1
    r = float(fit.factor[0, 0] * fit.factor[0, 1])
    offsets = math.sqrt(x.size) * np.abs(fit.means) / fit.lengths  # in standard deviations
    if math.sqrt(fit.unexplained) <= rounding * (1 + offsets.sum()):
        raise ValueError(
            f"x and y lie exactly on a line (r = {r:.0f}), which the normal model rules out; "
            "check that one was not computed from the other."
        )
    data = f"{x.size:,} pairs of {names}{left_out(given - x.size)}"
    return replace(_factor(r, fit.unexplained, float(x.size), scale, side), data=data)


@varied_by(_RULE)
@inputs.labelled_summaries
def correlation_from_r(
    r: ArrayLike,
    n: ArrayLike,
    *,
    scale: ArrayLike = 1,
    alternative: inputs.Alternative = "two-sided",
) -> BayesFactor:
    """The Bayes factor for no correlation, from Pearson's r. Arrays broadcast.

    Parameters
    ----------
    r : float or array_like
        The sample correlation, strictly between -1 and 1.
    n : int or array_like
        The number of pairs, at least 3.
    scale : float or array_like
        The width of the prior, Beta(1/scale, 1/scale) stretched over (−1, 1), from 10^-4 to 100.
        It is uniform by default; R's BayesFactor takes 1/3.
    alternative : {"two-sided", "greater", "less"}
        Whether H1 allows any correlation, a positive one or a negative one.

    Returns
    -------
    BayesFactor
        Its ``estimate`` is the correlation ρ.

    Examples
    --------
    >>> correlation_from_r(-0.856, 64, alternative="greater")
    B01 = 53.85, B10 = 0.01857: the data favour H0 over H1.
      H0: correlation ρ = 0
      H1: correlation ρ > 0, with a uniform prior
    """
    side = inputs.as_side(alternative)
    r, n = inputs.as_summary(r, "r"), inputs.as_counts(n, "n", least=3)
    inputs.require(abs(r) < 1, r, "r", "give a correlation strictly between -1 and 1")
    return _factor(r, (1 - r) * (1 + r), n, scale, side)


def _factor(r: Numbers, unexplained: Numbers, n: Numbers, scale: Numbers, side: int) -> BayesFactor:
    scale = inputs.as_prior_parameter(scale, "scale", _SCALE_POWERS, flat=math.inf)
    inputs.common_shape(r=r, n=n, scale=scale)
    summaries = r, unexplained, n, 1 / scale, side
    varied = isinstance(scale, np.ndarray)
    log_b10 = inputs.case_by_case(_log_b10, *summaries) if varied else _log_b10(*summaries)
    alpha = inputs.in_words(1 / scale, "1/scale")
    prior = "uniform" if alpha == "1" else f"stretched Beta({alpha}, {alpha})"
    return BayesFactor(
        -log_b10,
        "correlation ρ = 0",
        f"correlation ρ {inputs.RELATIONS[side]} 0, with a {prior} prior",
        basis=("correlation", r, n),
        estimator=partial(_estimate, *summaries),
    )


def _log_b10(r: Numbers, unexplained: Numbers, n: Numbers, alpha: float, side: int) -> Numbers:
    def closed_form(r2: Numbers, _: Numbers, n: Numbers) -> Numbers:
        constant = (
            log_beta(alpha + (n - 1) / 2, 0.5) - math.lgamma(alpha) + math.lgamma(alpha + 0.5)
        )
        series = hyp2f1(alpha + 0.5, alpha + 0.5, alpha + n / 2, r2) / math.sqrt(math.pi)
        return constant + (alpha + 1 - n / 2) * np.log1p(-r2) + np.log(series)

    def over_g(r2: Numbers, unexplained: Numbers, n: Numbers, sign: Numbers = None) -> Numbers:
        return log_b10_over_g(beta_correlation(alpha), n - 1, r2, unexplained, n, 1, sign)

    if side or alpha > _SERIES_ALPHA:
        return over_g(r * r, unexplained, n, side * r if side else None)
    return piecewise(r * r <= _SERIES_UP_TO, closed_form, over_g, r * r, unexplained, n)


def _estimate(r: float, unexplained: float, n: float, alpha: float, side: int) -> Effect:
    observed = math.asinh(r / math.sqrt(unexplained))  # atanh r, even where r rounds to 1
    hints = (observed * n + math.sqrt(n + 2 * alpha) * AROUND_PEAK) / (n + 2 * alpha)
    of_z = Updated(partial(_log_posterior, r, observed, n, alpha), hints, inputs.beyond(0, side))
    prior = restrict(stats.beta(alpha, alpha, -1, 2), inputs.beyond(0, side))
    posterior = Transformed(of_z, np.tanh, np.arctanh, _tanh_slope, (-1, 1))
    return Effect("the correlation ρ", posterior, prior)


def _log_posterior(r: float, observed: float, n: float, alpha: float, z: Floats) -> Floats:
    """The density of r times the prior, as a function of Fisher's z = atanh ρ."""
    x = (1 + r * np.tanh(z)) / 2
    if n < _FEW_PAIRS:
        series = hyp2f1(0.5, 0.5, n - 0.5, x)
    else:
        j = np.arange(30)
        series = 1 + np.cumprod(np.outer(x, (j + 0.5) ** 2 / (j + n - 0.5) / (j + 1)), 1).sum(1)
    return np.log(series) - (2 * alpha + 0.5) * _log_cosh(z) - (n - 1.5) * _log_cosh(z - observed)


def _log_cosh(x: Floats) -> Floats:
    near = np.minimum(abs(x), 20)  # beyond this it is a straight line
    return np.log1p(2 * np.sinh(near / 2) ** 2) + (abs(x) - near)


def _tanh_slope(z: Floats) -> Floats:
    return np.cosh(z) ** -2
