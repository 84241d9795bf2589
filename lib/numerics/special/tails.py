"""Logarithms of tail probabilities, accurate where the probability itself underflows.

Near the centre the incomplete beta and gamma functions are used. Far out, a tail is the density
times a ratio that does not underflow. The smaller tail gives the larger at no cost, so each
``tails`` function returns both: log P(X ≤ x) and log P(X > x).
"""

import numpy as np
from scipy import special

from lib.checks import Floats, Mask, Numbers
from lib.numerics.logspace import log1mexp, log_exp_remainder
from lib.numerics.special.beta import log_far_tail_ratio, lower_tail
from lib.numerics.special.gamma import log_beta, log_beta_pdf, log_poisson_pmf

_UNDERFLOW = 1e-250  # a safe distance above the floats that have lost digits
# These give a gamma tail to 1e-13 from 3.6 standard deviations outwards.
_NODES, _WEIGHTS = np.polynomial.laguerre.laggauss(16)


def _logs(tail: Numbers, other: Numbers) -> tuple[Floats, Floats]:
    """The logarithms of two opposite tails, that of the larger taken from the smaller."""
    with np.errstate(divide="ignore"):
        return (
            np.where(tail > 0.5, np.log1p(-other), np.log(tail)),
            np.where(other > 0.5, np.log1p(-tail), np.log(other)),
        )


def _chosen(mask: Mask, *arrays: Numbers) -> list[Floats]:
    return [np.broadcast_to(array, np.shape(mask))[mask].astype(float) for array in arrays]


def log_beta_tails(x: Numbers, a: Numbers, b: Numbers) -> tuple[Numbers, Numbers]:
    """Both tails of Beta(a, b).

    >>> round(float(log_beta_tails(0.5, 2000, 1)[0]), 4)
    -1386.2944
    """
    x = np.minimum(np.maximum(x, 0.0), 1.0)
    # Above the mean, the outer tail is the lower tail of 1 − X.
    above = b * x > a * (1 - x)
    pairs = (b, a), (a, b), (1 - x, x), (x, 1 - x)
    mirrored = [np.where(above, high, low)[()] for high, low in pairs]
    outer = np.where((a == b) & (x == 0.5), 0.5, lower_tail(*mirrored))  # so that a tie is exact
    inner = np.array(1 - outer)
    if (skewed := inner < 0.01).any():
        first, second, rate, complement = _chosen(skewed, *mirrored)
        inner[skewed] = lower_tail(second, first, complement, rate)
    outer, inner = _logs(outer, inner)
    if (far := (outer < np.log(_UNDERFLOW)) & (x > 0) & (x < 1)).any():
        x, a, b, first, second, rate, complement = _chosen(far, x, a, b, *mirrored)
        ratio = log_far_tail_ratio(first, second, rate / complement)
        outer[far] = log_beta_pdf(x, a, b) + np.log(x) + np.log1p(-x) + ratio
    return np.where(above, inner, outer)[()], np.where(above, outer, inner)[()]


def log_gamma_tails(x: Numbers, a: Numbers) -> tuple[Numbers, Numbers]:
    """Both tails of Gamma(a, rate 1)."""
    x = np.maximum(x, 0.0)
    below, above = special.gammainc(a, x), special.gammaincc(a, x)
    log_below, log_above = _logs(below, above)
    # For a large shape scipy cuts its series short beyond 4.5 standard deviations.
    doubtful = np.minimum(below, above) < np.where(np.greater(a, 1e4), 1e-4, _UNDERFLOW)
    if (far := doubtful & (x > 0) & (x < np.inf)).any():
        # With t = x exp(y) the integrand is nearly exponential in y, which suits Gauss-Laguerre.
        x, a = _chosen(far, x, a)
        rest = np.exp(-x * np.exp(log_exp_remainder(np.divide.outer(_NODES, x - a))))
        outer = log_poisson_pmf(a, x) + np.log(a) + np.log(_WEIGHTS @ rest / abs(x - a))
        pair = np.array([outer, log1mexp(outer)])
        log_below[far], log_above[far] = np.where(x < a, pair, pair[::-1])
    return log_below[()], log_above[()]


def _of_count(k: Numbers, most: Numbers, log_sf: Numbers, log_cdf: Numbers) -> Floats:
    """The tails of a count, from values that hold only for 0 ≤ k < ``most``."""
    log_cdf = np.where(k < 0, -np.inf, np.where(k >= most, 0.0, log_cdf))
    return np.array([log_cdf, np.where(k < 0, 0.0, np.where(k >= most, -np.inf, log_sf))])


def log_binomial_tails(k: Numbers, n: Numbers, p: Numbers) -> Floats:
    """Both tails of Binomial(n, p): more than k succeed if the (k + 1)th least draw is below p."""
    k = np.floor(k)
    inner = np.minimum(np.maximum(k, 0), np.subtract(n, 1))
    return _of_count(k, n, *log_beta_tails(p, inner + 1, n - inner))


def log_negative_binomial_tails(k: Numbers, r: Numbers, p: Numbers) -> Floats:
    """Both tails of the number of failures before the rth success."""
    return _of_count(k, np.inf, *log_beta_tails(p, r, np.clip(k, 0, 1e100) + 1)[::-1])


def log_poisson_tails(k: Numbers, mu: Numbers) -> Floats:
    """Both tails of Poisson(mu): there are more than k events if the (k + 1)th comes before mu."""
    k = np.floor(k)
    return _of_count(k, np.inf, *log_gamma_tails(mu, np.clip(k, 0, 1e100) + 1))


def log_t_pdf(t: Numbers, df: Numbers) -> Numbers:
    """The log density of Student's law at t."""
    with np.errstate(divide="ignore", invalid="ignore"):
        log_base = np.logaddexp(0, 2 * np.log(np.abs(t) / np.sqrt(df)))  # t² may overflow
    return -(df + 1) / 2 * log_base - np.log(df) / 2 - log_beta(df / 2, 0.5)


def log_t_sf(t: Numbers, df: Numbers) -> Numbers:
    """log P(T > t) for Student's law."""
    t = np.asarray(t, dtype=float)
    tail = special.stdtr(df, -t)
    result = _logs(tail, special.stdtr(df, t))[0]
    if (far := ((tail < _UNDERFLOW) | (t > 1e100)) & (t < np.inf)).any():
        t, df = _chosen(far, t, df)
        ratio = log_far_tail_ratio(df / 2, 0.5, df / t / t)
        result[far] = log_t_pdf(t, df) + np.log(t / 2) + ratio
    return result[()]
