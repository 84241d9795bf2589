"""Log-gamma differences and log densities that keep their digits when the counts are huge.

At n = 1e9, log Γ(n) is 2e10 and carries a rounding error of 4e-6. Stirling's formula,

    log Γ(k + 1) = k log k - k + rest(k),

lets the large terms cancel on paper. What remains is the small ``rest`` and the deviance
k log(k/μ) + μ - k, as in Loader, "Fast and accurate computation of binomial probabilities" (2000).
"""

import numpy as np
from scipy import special

from lib.checks import Numbers
from lib.numerics.piecewise import piecewise

_STIRLING_SERIES = (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_STIRLING_FROM = 15.0  # from here on, five terms of the series reach rounding
_ATANH_SERIES = tuple(1 / odd for odd in range(17, 1, -2))


def _polynomial(coefficients: tuple[float, ...], x: Numbers) -> Numbers:
    """Horner's rule, ten times faster than numpy's on a single number."""
    value = coefficients[0]
    for coefficient in coefficients[1:]:
        value = value * x + coefficient
    return value


def stirling_rest(k: Numbers) -> Numbers:
    """log Γ(k + 1) - k log k + k, for k ≥ 0."""
    return piecewise(k < _STIRLING_FROM, _rest_from_log_gamma, _rest_from_series, k)


def _rest_from_log_gamma(k: Numbers) -> Numbers:
    return special.gammaln(k + 1) - special.xlogy(k, k) + k


def _rest_from_series(k: Numbers) -> Numbers:
    return np.log(2 * np.pi * k) / 2 + _stirling_series(k)


def _stirling_series(k: Numbers) -> Numbers:
    inverse = 1 / k
    return _polynomial(_STIRLING_SERIES, inverse * inverse) * inverse


def deviance(k: Numbers, mu: Numbers) -> Numbers:
    """k log(k/μ) + μ - k, with full relative accuracy even where k is close to μ."""
    return piecewise(abs(k - mu) < 0.1 * (k + mu), _deviance_from_series, _plain_deviance, k, mu)


def _deviance_from_series(k: Numbers, mu: Numbers) -> Numbers:
    v = (k - mu) / (k + mu)
    return v * (k - mu + 2 * k * v * v * _polynomial(_ATANH_SERIES, v * v))


def _plain_deviance(k: Numbers, mu: Numbers) -> Numbers:
    return special.rel_entr(k, mu) + mu - k


def log_poisson_pmf(k: Numbers, mu: Numbers) -> Numbers:
    """log(μ^k exp(-μ) / Γ(k + 1)), for real k ≥ 0; -inf for k < 0.

    >>> round(float(log_poisson_pmf(1e9, 1e9)), 10)
    -11.2805714518
    """
    k, mu = np.asarray(k, dtype=float)[()], np.asarray(mu, dtype=float)[()]
    with np.errstate(all="ignore"):
        outside = (k < 0) | (k == np.inf) | (mu == np.inf)
        return np.where(outside, -np.inf, -stirling_rest(k) - deviance(k, mu))[()]


def _log_split(k: Numbers, m: Numbers, p: Numbers) -> Numbers:
    """log P(k successes and m failures): two Poisson counts, given their total."""
    n = np.add(k, m, dtype=float)
    with np.errstate(all="ignore"):
        return log_poisson_pmf(k, n * p) + log_poisson_pmf(m, n * (1 - p)) + stirling_rest(n)


def log_binomial_pmf(k: Numbers, n: Numbers, p: Numbers) -> Numbers:
    """log(C(n, k) p^k (1 - p)^(n - k)), for real k and n; -inf unless 0 ≤ k ≤ n."""
    k, p = np.asarray(k, dtype=float)[()], np.asarray(p, dtype=float)[()]
    # The ends have exact forms, which keep a logarithm near 0 accurate.
    inner = np.where(k == n, special.xlogy(n, p), _log_split(k, n - k, p))
    return np.where(k == 0, special.xlog1py(n, -p), inner)[()]


def log_negative_binomial_pmf(k: Numbers, r: Numbers, p: Numbers) -> Numbers:
    """log P(k failures before the rth success)."""
    return np.where(k < 0, -np.inf, log_binomial_pmf(r, k + r, p) - np.log1p(k / r))


def log_gamma_pdf(x: Numbers, a: Numbers) -> Numbers:
    """The log density of Gamma(a, rate 1) at x."""
    x = np.asarray(x, dtype=float)[()]
    with np.errstate(all="ignore"):
        if np.all(a <= _STIRLING_FROM):
            value = special.xlogy(a - 1, x) - x - special.gammaln(a)
        else:
            value = np.where(
                a >= 1, log_poisson_pmf(a - 1, x), log_poisson_pmf(a, x) + np.log(a) - np.log(x)
            )
        return np.where((x < 0) | (x == np.inf), -np.inf, value)[()]


def log_beta_pdf(x: Numbers, a: Numbers, b: Numbers) -> Numbers:
    """The log density of Beta(a, b) at x."""
    x = np.asarray(x, dtype=float)[()]
    with np.errstate(all="ignore"):
        value = special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - log_beta(a, b)
        if np.any(large := np.minimum(a, b) > _STIRLING_FROM):
            value = np.where(large, np.log(a + b - 1.0) + _log_split(a - 1, b - 1, x), value)
        return np.where((x < 0) | (x > 1), -np.inf, value)[()]


def log_gamma_ratio(a: Numbers, d: Numbers) -> Numbers:
    """log Γ(a + d) - log Γ(a), for a > 0 and a + d > 0.

    >>> round(float(log_gamma_ratio(1e15, 0.5)), 10)
    17.2693881975
    """
    a = np.asarray(a, dtype=float)[()]
    b = a + d
    plain = special.gammaln(b) - special.gammaln(a)
    if not (large := np.minimum(a, b) >= _STIRLING_FROM).any():
        return plain
    with np.errstate(all="ignore"):
        series = _stirling_series(b) - _stirling_series(a)
        stirling = (a - 0.5) * np.log1p(d / a) + d * (np.log(b) - 1) + series
    return np.where(large, stirling, plain)[()]


def log_beta(a: Numbers, b: Numbers) -> Numbers:
    """log B(a, b), accurate even when one argument dwarfs the other."""
    small, large = np.minimum(a, b), np.maximum(a, b)
    return special.gammaln(small) - log_gamma_ratio(large, small)
