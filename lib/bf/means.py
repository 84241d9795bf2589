"""The t tests: is a mean, or a difference of means, zero?

The data are normal with an unknown σ, whose prior 1/σ is shared by both hypotheses. The effect size
δ = μ/σ is 0 under H0 and Cauchy(0, τ) under H1. The data enter only through t.

Under the prior δ ~ N(0, k/n), the factor of one sample of size n is

    b_k(t) = (1 + k)^(−1/2) [(n − 1 + t²) / (n − 1 + t²/(1 + k))]^(n/2).

A Cauchy law is a normal law of random variance, k = n τ² / U² with U standard normal. So

    B10 = E b_k(t).

For two groups, n is n1 n2 / (n1 + n2) in k, and n1 + n2 − 1 in b_k. Under any other prior, and for
an interval null, the density of t is averaged over each hypothesis (``lib.models.t_marginal``).
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from lib.bf import inputs
from lib.bf.prior_sensitivity import Request, Sensitivity, around, scale_rule, varied_by
from lib.bf.t_statistic import Statistic, as_samples, effective_size
from lib.checks import Numbers, as_floats
from lib.labelled import NanPolicy
from lib.laws import Atoms, Law, LawLike, Piece, as_law, named_law, restrict
from lib.models.t_marginal import likely_effects, log_density_of_t, log_marginal_of_t
from lib.numerics.g_mixture import CAUCHY_SLOPES, log_b10_over_g
from lib.regions import REALS, Interval, Region, theta
from lib.testing.bayes_factor import BayesFactor
from lib.testing.effects import Effect, Updated

DEFAULT_SCALE = 2**-0.5
_LARGEST_T = 1e150  # t² still fits in a float
_POINT_NULL = theta == 0
_SIDES = {0: ~_POINT_NULL, 1: theta > 0, -1: theta < 0}
# The trapezoid rule for an expectation over a standard normal U. Its steps are even in log |U|, and
# widen below exp(−5), where little changes (a double exponential rule).
_STEP = 0.14
_X = np.arange(-7.7, 2.4, _STEP)
_U = np.exp(_X - np.exp(-5 - _X))
_WEIGHTS = _STEP * _U * (1 + np.exp(-5 - _X)) * np.exp(-(_U**2) / 2) * math.sqrt(2 / math.pi)


def b_k(t: float, n: float, k: Numbers) -> Numbers:
    """B10 under the normal prior δ ~ N(0, k/n)."""
    return ((n - 1 + t**2) / (n - 1 + t**2 / (1 + k))) ** (n / 2) / np.sqrt(1 + k)


def log_b10_of_t(t: Numbers, size: Numbers, df: Numbers, scale: Numbers, side: int) -> Numbers:
    """log B10 = log E b_k(t) under the Cauchy prior, for checked input."""
    spread = size * scale**2
    if isinstance(t + df + spread, float) and abs(t) < 30 and df < 2000 and spread > 0.01:
        k = spread / _U**2
        terms = b_k(t, df + 1, k)
        if side:  # times the posterior probability of that side, given k, over its prior one
            terms *= 2 * stdtr(df + 1, side * t * np.sqrt((df + 1) * k / (df * (1 + k) + t * t)))
        return math.log(_WEIGHTS @ terms)
    # Beyond those limits b_k overflows, its power loses a digit for each digit of n, or the rule
    # ends too soon. The same average, in logarithms, is that of a regression with one slope.
    total = df + t * t
    sign = side * t if side else None
    return log_b10_over_g(CAUCHY_SLOPES, spread, t * t / total, df / total, df + 2, 1, sign)


def _vary_prior(request: Request) -> Sensitivity:
    """Vary the Cauchy scale; or stretch a prior of the user's, and move its median towards 0."""
    if request.options.get("prior") is None:
        return scale_rule("scale", DEFAULT_SCALE, "scale of the Cauchy prior")(request)
    prior, chosen = as_law(request.options["prior"], "prior"), request.chosen()
    median = prior.median()
    centres = request.centres_or(np.unique(median * np.array([1 / 3, 2 / 3, 1])))
    multiples = request.scales_or(around(1, per_decade=8))

    def at(centre: float) -> list[float]:
        return [request.run(prior=_moved(prior, centre - median * s, s)).log_b01 for s in multiples]

    words = chosen.h0, f"{prior}, moved and stretched"
    by_spread = multiples, BayesFactor(at(median), *words), 1.0, chosen
    by_median = centres, BayesFactor([*map(at, centres)], *words), "its median"
    return Sensitivity(*by_spread, "multiple of the prior's spread", *by_median)


@varied_by(_vary_prior)
def ttest(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    by: ArrayLike | None = None,
    paired: bool = False,
    equal_var: bool = True,
    mu: float = 0,
    scale: ArrayLike = DEFAULT_SCALE,
    prior: LawLike | None = None,
    alternative: inputs.Alternative = "two-sided",
    null_interval: tuple[float, float] | None = None,
    nan_policy: NanPolicy = "raise",
) -> BayesFactor:
    """The Bayes factor of a one-sample, paired or two-sample t test.

    Parameters
    ----------
    x, y : array_like
        The sample, or two samples. The effect is that of x minus y.
    by : array_like, optional
        The group of each value of x, in place of y. The effect is that of the first level minus
        the second: in their declared order if ``by`` is categorical, and otherwise sorted.
    paired : bool
        Whether x and y measure the same units: by label if they have labels, or else in order.
    equal_var : bool
        Whether two groups share their variance. If not, δ is in units of √((σ1² + σ2²)/2), and
        the factor is that of Welch's t, taken to be noncentral t on Satterthwaite's degrees of
        freedom. That law is an approximation, as it is in Welch's own test.
    mu : float
        The mean, or the difference of means, under H0.
    scale : float or array_like
        The scale of the Cauchy prior on the effect size δ: half its mass is within ± ``scale``.
    prior : law, optional
        Any law for δ in place of the Cauchy prior, such as ``stats.norm(0.4, 0.2)``.
    alternative : {"two-sided", "greater", "less"}
        Where H1 puts δ. The prior is cut to that side.
    null_interval : (float, float), optional
        Take as H0 that δ lies in this interval, and as H1 that it lies outside (above it for
        "greater", below it for "less"). Each hypothesis gets its part of the prior.
    nan_policy : {"raise", "omit"}
        Whether to refuse missing values or leave them out (with their pairs).

    Returns
    -------
    BayesFactor
        Its ``estimate`` is the effect size δ.

    References
    ----------
    Rouder, J. N., Speckman, P. L., Sun, D., Morey, R. D. and Iverson, G. (2009). Bayesian t tests
    for accepting and rejecting the null hypothesis. *Psychonomic Bulletin & Review* 16, 225-237.

    Examples
    --------
    >>> before = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    >>> after = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    >>> ttest(after, before, paired=True)
    B01 = 0.05794, B10 = 17.26: the data favour H1 over H0.
      H0: δ = 0, where δ is the mean of x − y, in standard deviations
      H1: δ ≠ 0, with a Cauchy(0, 0.707107) prior
    """
    samples = as_samples(x, y, by, paired, equal_var, mu, nan_policy)
    options = scale, prior, alternative, null_interval
    return factor_of_t(samples.effect, samples.statistic(), *options, samples.data)


@varied_by(_vary_prior)
@inputs.labelled_summaries
def ttest_from_t(
    t: ArrayLike,
    n1: ArrayLike,
    n2: ArrayLike | None = None,
    *,
    scale: ArrayLike = DEFAULT_SCALE,
    prior: LawLike | None = None,
    alternative: inputs.Alternative = "two-sided",
    null_interval: tuple[float, float] | None = None,
) -> BayesFactor:
    """The Bayes factor of a t test, from its statistic. Arrays broadcast.

    Parameters
    ----------
    t : float or array_like
        Student's statistic, with the pooled variance if there are two samples.
    n1, n2 : int or array_like
        The sample sizes. Leave ``n2`` out for one sample or for pairs.
    scale, prior, alternative, null_interval
        As in :func:`ttest`.

    Returns
    -------
    BayesFactor

    Examples
    --------
    >>> round(ttest_from_t(0.5, 20, alternative="greater").b10, 6)
    0.353509
    >>> ttest_from_t([0, 3, 1000], 100, 100).log_b10.round(2)
    array([ -1.87,   2.28, 836.05])
    """
    t = inputs.as_summary(t, "t")
    n1 = inputs.as_counts(n1, "n1", least=2 if n2 is None else 1)
    n2 = None if n2 is None else inputs.as_counts(n2, "n2", least=1)
    inputs.common_shape(t=t, n1=n1, n2=n2)
    size, df = effective_size(n1, n2)
    inputs.require(df >= 1, df + 2, "n1 + n2", "give at least 3 observations in all")
    statistic = Statistic(t, size, df)
    return factor_of_t("effect size", statistic, scale, prior, alternative, null_interval)


def factor_of_t(
    effect: str,
    statistic: Statistic,
    scale: Numbers,
    prior: LawLike | None,
    alternative: str,
    null_interval: ArrayLike | None,
    data: str = "",
) -> BayesFactor:
    """Compare the hypotheses about the ``effect`` named."""
    t, size, df = statistic
    side, scale = inputs.as_side(alternative), inputs.as_scale(scale)
    inputs.require(abs(t) <= _LARGEST_T, t, "t", "give a number between -10^150 and 10^150")
    if isinstance(scale, np.ndarray):
        inputs.common_shape(t=t, n=size, scale=scale)
    if prior is not None and np.any(scale != DEFAULT_SCALE):
        raise ValueError("scale belongs to the Cauchy prior; give either scale or prior.")
    law = None if prior is None else as_law(prior, "prior")
    words = f"the prior {law}" if law else f"a Cauchy(0, {inputs.in_words(scale, 'scale')}) prior"

    null_prior: tuple[object, ...] = ()
    if null_interval is None:
        h0, h1 = _POINT_NULL, _SIDES[side]
        hypotheses = "δ = 0", inputs.alternative_in_words("δ", side, "0", words)
    else:
        h0, h1 = _interval_hypotheses(null_interval, side)
        null_prior = (h0, law.pieces if law else scale)
        hypotheses = h0.describe("δ"), f"{h1.describe('δ')}, with {words} cut to each hypothesis"
    if prior is None and null_interval is None:
        log_b01 = -log_b10_of_t(t, size, df, scale, side)
    else:
        log_b01 = inputs.case_by_case(partial(_log_b01, law, h0, h1), t, size, df, scale)
    return BayesFactor(
        log_b01,
        f"{hypotheses[0]}, where δ is the {effect}",
        hypotheses[1],
        basis=("t", t, size, df, *null_prior),
        estimator=partial(_estimate, law, h1, t, size, df, scale),
        data=data,
    )


def _interval_hypotheses(null_interval: ArrayLike, side: int) -> tuple[Region, Region]:
    ends = as_floats(null_interval, "null_interval")
    if ends.shape != (2,) or not ends[0] < ends[1]:
        raise ValueError(
            f"null_interval is {null_interval!r}; give two effect sizes in increasing order, "
            "such as (-0.1, 0.1)."
        )
    h0 = theta.between(*ends)
    h1 = ~h0 if not side else theta > ends[1] if side > 0 else theta < ends[0]
    if h1.is_empty:
        raise ValueError(
            f"null_interval is {null_interval!r}, which leaves nothing for H1; "
            "give a finite end on the side of the alternative."
        )
    return h0, h1


def _log_b01(
    prior: Law | None, h0: Region, h1: Region, t: float, size: float, df: float, scale: float
) -> float:
    law = prior or named_law("cauchy", scale=scale)

    def log_marginal(hypothesis: Region) -> float:
        if hypothesis is _POINT_NULL:
            return float(log_density_of_t(t, df, size, np.zeros(())))
        if (log_mass := law.log_mass(hypothesis)) == -math.inf:
            raise ValueError(
                f"prior is {law}, which has no mass on {hypothesis.describe('δ')}; give a prior "
                "that reaches each hypothesis, or change the hypotheses."
            )
        return log_marginal_of_t(t, df, size, law, hypothesis) - log_mass

    return inputs.log_ratio(log_marginal(h0), log_marginal(h1), 1e-9)


def _estimate(
    prior: Law | None, h1: Region, t: float, size: float, df: float, scale: float
) -> Effect:
    law = prior or named_law("cauchy", scale=scale)
    log_likelihood = partial(log_density_of_t, t, df, size)
    posterior = Updated(log_likelihood, likely_effects(t, df, size), h1, law)
    return Effect("the effect size δ", posterior, restrict(law, h1))


def _moved(law: Law, shift: float, stretch: float) -> Law:
    """The law of shift + stretch × δ."""

    def moved(piece: Piece) -> Piece:
        log_weight, family, region = piece
        if isinstance(family, Atoms):
            family = replace(family, values=shift + stretch * family.values)
        else:
            family = replace(family, loc=shift + stretch * family.loc, scale=stretch * family.scale)
        ends = (
            Interval(stretch * lo, stretch * hi, *closed) for lo, hi, *closed in region.intervals
        )
        return Piece(log_weight, family, REALS if region is REALS else Region(ends).shifted(shift))

    return Law(tuple(map(moved, law.pieces)), law.label)
