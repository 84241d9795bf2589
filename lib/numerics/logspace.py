"""Sums and differences of numbers held as logarithms, and logarithms near 0 in full precision."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.special import logsumexp

from lib.checks import Floats, Numbers


def log_add(logs: Iterable[float]) -> float:
    """log Σ exp(term) for a few terms; an empty sum gives -inf.

    >>> round(log_add([-1000.0, -1000.0]), 4)
    -999.3069
    """
    *rest, top = sorted(logs) or [-math.inf]
    if not math.isfinite(top):
        return float(top)
    return float(top) + math.log1p(math.fsum(math.exp(term - top) for term in rest))


def log_mean(logs: Floats) -> float:
    """The logarithm of the mean of exp(logs).

    >>> round(log_mean(np.log([1, 3]) - 1000) + 1000, 4)
    0.6931
    """
    return float(logsumexp(logs)) - math.log(np.size(logs))


def log1mexp(x: Numbers) -> Numbers:
    """log(1 - exp(x)) for x ≤ 0, accurate at both ends; rounding above 0 counts as 0."""
    x = np.minimum(x, 0.0)
    with np.errstate(divide="ignore"):
        return np.where(x > -math.log(2), np.log(-np.expm1(x)), np.log1p(-np.exp(x)))[()]


def log_sub(a: Numbers, b: Numbers) -> Numbers:
    """log(exp(a) - exp(b)), or -inf where b ≥ a."""
    with np.errstate(invalid="ignore"):
        return np.where(b < a, a + log1mexp(np.subtract(b, a)), -np.inf)[()]


def log_exp_remainder(x: Numbers) -> Numbers:
    """log(exp(x) - 1 - x), without cancellation near 0 or overflow far from it."""
    with np.errstate(all="ignore"):
        series = np.polyval([1 / math.factorial(k) for k in range(9, 1, -1)], x)
        far = np.where(x > 50, x, np.log(np.expm1(x) - x))
        return np.where(np.abs(x) < 0.05, np.log(series) + 2 * np.log(np.abs(x)), far)[()]


def log_quotient(a: Numbers, b: Numbers, difference: Numbers = None) -> Numbers:
    """log(a / b), by way of their ``difference`` where they are close."""
    change = np.divide(a - b if difference is None else difference, b)
    return np.where(abs(change) < 0.5, np.log1p(change), np.log(a) - np.log(b))


def log1p_minus(x: Numbers) -> Numbers:
    """log(1 + x) − x, for x below 0.01."""
    return -x * x * np.polynomial.polynomial.polyval(-x, 1 / np.arange(2, 10))


def log_rise(a: float, k: Numbers) -> Numbers:
    """log(a (a + 1) ⋯ (a + k − 1) / a^k) by Stirling's series, for a large and k below a / 100."""
    x = k / a
    return (a + k) * log1p_minus(x) + k * x - np.log1p(x) / 2 - x / (12 * (a + k))
