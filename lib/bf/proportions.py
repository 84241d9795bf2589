"""Bayes factors for counts of successes: one rate against a given value, or two rates.

Under a Beta(a, b) prior, a sequence of k successes in n trials has marginal likelihood

    m(k, n) = B(a + k, b + n − k) / B(a, b).

One rate:   B10 = m(k, n) / (p0^k (1 − p0)^(n − k)); a one-sided test multiplies this by the
posterior mass on its side of p0, over the prior mass there.

Two rates:  B10 = m(k1, n1) m(k2, n2) / m(k1 + k2, n1 + n2): how well the prior predicts one group,
over how well the posterior from the other group predicts it.

With large counts these logarithms cancel, and ``lib.models.dirichlet`` keeps the digits.
"""

from __future__ import annotations

from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, expit, logit

from lib.bf import inputs
from lib.bf.log_odds import estimate_of_log_odds_ratio
from lib.bf.prior_sensitivity import Request, Sensitivity, around, varied_by
from lib.checks import Numbers
from lib.laws import named_law, restrict
from lib.models.dirichlet import PLAIN_UP_TO, log_occam
from lib.numerics.piecewise import piecewise
from lib.numerics.special.beta import FAR_TAIL, log_likelihood_drop, log_tail_ratio, lower_tail
from lib.testing.bayes_factor import BayesFactor
from lib.testing.effects import Effect


def log_b10_of_rate(
    s: Numbers, f: Numbers, a: Numbers, b: Numbers, p0: Numbers, q0: Numbers
) -> Numbers:
    """log B10 for s successes and f failures, where q0 = 1 − p0.

    With a = b = 1 and p0 = 1/2 this is the coin of chapter 4: B01 = (n + 1) C(n, s) 2^−n.

    >>> round(float(np.exp(-log_b10_of_rate(61, 39, 1, 1, 0.5, 0.5))), 3)
    0.718
    """
    log_m1 = betaln(a + s, b + f) - betaln(a, b)  # ∫ θ^s (1 − θ)^f dΠ1(θ)
    log_m0 = s * np.log(p0) + f * np.log(q0)
    return log_m1 - log_m0


def _vary_beta(request: Request) -> Sensitivity:
    """Vary the Beta prior's size a + b, and its mean a / (a + b)."""
    chosen = request.chosen()
    a, b = (float(request.options.get(name, 1)) for name in "ab")
    kind, k, n, *rest = chosen.basis
    k, n, p0 = (k, n, *rest) if kind == "binomial" else (k + rest[0], n + rest[1], a / (a + b))
    ends = logit([a / (a + b), p0, (k + 0.5) / (n + 1)])
    centres = request.centres_or(np.unique(expit(np.linspace(ends.min(), ends.max(), 9))))
    inputs.require((centres > 0) & (centres < 1), centres, "centres", "give rates between 0 and 1")
    sizes = request.scales_or(around(a + b, up=2))

    def at(mean: Numbers, complement: Numbers) -> BayesFactor:
        a, b = (np.maximum(share * sizes, 1e-12) for share in (mean, complement))  # their limit
        return request.run(a=a, b=b)

    return Sensitivity(
        *(sizes, at(a / (a + b), b / (a + b)), a + b, chosen, "size a + b of the Beta prior"),
        *(centres, at(centres[:, None], 1 - centres[:, None]), "its mean"),
    )


@varied_by(_vary_beta)
@inputs.labelled_summaries
def binomial(
    k: ArrayLike,
    n: ArrayLike,
    *,
    p0: ArrayLike = 0.5,
    a: ArrayLike = 1,
    b: ArrayLike = 1,
    alternative: inputs.Alternative = "two-sided",
) -> BayesFactor:
    """The Bayes factor for a success rate of ``p0``, against a Beta prior. Arrays broadcast.

    Parameters
    ----------
    k, n : int or array_like
        The numbers of successes and of trials.
    p0 : float or array_like
        The rate under H0, strictly between 0 and 1.
    a, b : float or array_like
        The Beta(a, b) prior on the rate under H1; uniform by default.
    alternative : {"two-sided", "greater", "less"}
        Where H1 puts the rate. The prior is cut at ``p0`` and renormalised.

    Returns
    -------
    BayesFactor
        Its ``estimate`` is the rate.

    Examples
    --------
    >>> binomial(52_263_471, 104_490_000)
    B01 = 11.9, B10 = 0.08406: the data favour H0 over H1.
      H0: rate = 0.5
      H1: rate ≠ 0.5, with a Beta(1, 1) prior
    """
    side = inputs.as_side(alternative)
    k, n = inputs.as_successes(k, n, "k", "n")
    p0 = inputs.as_summary(p0, "p0")
    inputs.require((p0 >= 1e-290) & (p0 < 1), p0, "p0", "give a rate below 1, from 10^-290")
    a, b, prior = _as_beta_prior(a, b)
    inputs.common_shape(k=k, n=n, p0=p0, a=a, b=b)
    null = inputs.in_words(p0, "p0")
    return BayesFactor(
        -log_b10_of_count(k, n, p0, a, b, side),
        f"rate = {null}",
        inputs.alternative_in_words("rate", side, null, prior),
        basis=("binomial", k, n, p0),
        estimator=partial(_estimate_of_rate, k, n, p0, a, b, side),
    )


@varied_by(_vary_beta)
@inputs.labelled_summaries
def two_proportions(
    k1: ArrayLike,
    n1: ArrayLike,
    k2: ArrayLike,
    n2: ArrayLike,
    *,
    a: ArrayLike = 1,
    b: ArrayLike = 1,
) -> BayesFactor:
    """The Bayes factor for one common success rate, against two. Arrays broadcast.

    Parameters
    ----------
    k1, n1, k2, n2 : int or array_like
        The numbers of successes and of trials in each group.
    a, b : float or array_like
        The Beta(a, b) prior of the common rate under H0, and of each rate under H1. For a
        direction, or for rare events, see :func:`ab_test`.

    Returns
    -------
    BayesFactor
        Its ``estimate`` is the log odds ratio of the first group to the second.

    Examples
    --------
    >>> two_proportions(18, 40, 9, 60)
    B01 = 0.02165, B10 = 46.2: the data favour H1 over H0.
      H0: one common rate, with a Beta(1, 1) prior
      H1: two independent rates, each with a Beta(1, 1) prior
    """
    k1, n1 = inputs.as_successes(k1, n1, "k1", "n1")
    k2, n2 = inputs.as_successes(k2, n2, "k2", "n2")
    a, b, prior = _as_beta_prior(a, b)
    inputs.common_shape(k1=k1, n1=n1, k2=k2, n2=n2, a=a, b=b)
    # Predict the smaller group from the larger, which keeps both terms small.
    k, n = np.where(n1 < n2, k1, k2)[()], np.minimum(n1, n2)
    other_k, other_n = k1 + k2 - k, n1 + n2 - n
    posterior = a + other_k, b + (other_n - other_k)
    log_b10 = log_occam((k, n - k), (a, b)) - log_occam((k, n - k), posterior)
    return BayesFactor(
        -log_b10,
        f"one common rate, with {prior}",
        f"two independent rates, each with {prior}",
        basis=("two proportions", k1, n1, k2, n2, a, b),
        estimator=partial(_estimate_of_two_rates, k1, n1, k2, n2, a, b),
    )


def log_b10_of_count(
    k: Numbers, n: Numbers, p0: Numbers, a: Numbers, b: Numbers, side: int = 0
) -> Numbers:
    """log B10 of the binomial test, for checked input."""
    if side > 0:  # a greater rate of success is a lesser rate of failure
        return _log_b10_below(n - k, k, b, a, 1 - p0, p0)
    return (_log_b10_below if side else _log_b10_two_sided)(k, n - k, a, b, p0, 1 - p0)


def _log_b10_two_sided(
    s: Numbers, f: Numbers, a: Numbers, b: Numbers, p0: Numbers, q0: Numbers
) -> Numbers:
    small = s + f + a + b <= PLAIN_UP_TO
    return piecewise(small, log_b10_of_rate, _from_occam_factor, s, f, a, b, p0, q0)


def _from_occam_factor(
    s: Numbers, f: Numbers, a: Numbers, b: Numbers, p0: Numbers, q0: Numbers
) -> Numbers:
    return log_likelihood_drop(s, f, p0, q0) + log_occam((s, f), (a, b))


def _log_b10_below(
    successes: Numbers, failures: Numbers, a: Numbers, b: Numbers, p0: Numbers, q0: Numbers
) -> Numbers:
    prior_mass = lower_tail(a, b, p0, q0)
    posterior_mass = lower_tail(a + successes, b + failures, p0, q0)
    far = (prior_mass < FAR_TAIL) | (posterior_mass < FAR_TAIL)
    arguments = posterior_mass, prior_mass, successes, failures, a, b, p0, q0
    return piecewise(far, _from_tail_ratios, _from_masses, *arguments)


def _from_masses(posterior_mass: Numbers, prior_mass: Numbers, *test: Numbers) -> Numbers:
    return _log_b10_two_sided(*test) + np.log(posterior_mass / prior_mass)


def _from_tail_ratios(
    posterior_mass: Numbers,
    prior_mass: Numbers,
    successes: Numbers,
    failures: Numbers,
    a: Numbers,
    b: Numbers,
    *null: Numbers,
) -> Numbers:
    # Far on the wrong side, a huge two-sided factor and a tiny mass cancel on paper.
    posterior = log_tail_ratio(posterior_mass, a + successes, b + failures, *null)
    return posterior - log_tail_ratio(prior_mass, a, b, *null)


def _as_beta_prior(a: Numbers, b: Numbers) -> tuple[Numbers, Numbers, str]:
    a = inputs.as_prior_parameter(a, "a", (-12, 12), flat=0)
    b = inputs.as_prior_parameter(b, "b", (-12, 12), flat=0)
    return a, b, f"a Beta({inputs.in_words(a, 'a')}, {inputs.in_words(b, 'b')}) prior"


def _estimate_of_rate(k: float, n: float, p0: float, a: float, b: float, side: int) -> Effect:
    posterior, prior = named_law("beta", a + k, b + (n - k)), named_law("beta", a, b)
    if side:
        posterior, prior = (restrict(law, inputs.beyond(p0, side)) for law in (posterior, prior))
    return Effect("the rate", posterior, prior, p0)


def _estimate_of_two_rates(
    k1: float, n1: float, k2: float, n2: float, a: float, b: float
) -> Effect:
    name = "the log odds ratio of the first group to the second"
    return estimate_of_log_odds_ratio(name, [k1, n1 - k1, k2, n2 - k2], [a, b, a, b])
