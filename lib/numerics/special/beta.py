"""The Beta function and its tails, without the cancellation that large arguments bring.

At a = b = 10^9, log B(a, b) is near −10^9, so a difference of two such logarithms keeps only
seven decimals. Here the large part is taken out by hand, as in Stirling's formula:

    B(a, b) = x^a (1 − x)^b × exp(log_width(a, b)),   x = a / (a + b),

and what is left of the powers is a sum of small non-negative terms, ``log_likelihood_drop``.
A rate always comes with its complement, since only the smaller of the two is known exactly.
"""

import numpy as np
from scipy.special import betainc, betaincc

from lib.checks import EPSILON, Numbers
from lib.numerics.piecewise import piecewise
from lib.numerics.special.gamma import deviance, stirling_rest

#: Tails below this are far enough out for ``log_far_tail_ratio``.
FAR_TAIL = 1e-30
_TAIL_NODES, _TAIL_WEIGHTS = np.polynomial.laguerre.laggauss(10)
_SPAN_NODES, _SPAN_WEIGHTS = np.polynomial.legendre.leggauss(48)
_BLOCK = 2**14  # densities computed at once, which bounds the memory


def log_likelihood_drop(
    successes: Numbers, failures: Numbers, rate: Numbers, complement: Numbers
) -> Numbers:
    """How far the binomial log likelihood at ``rate`` lies below its maximum."""
    total = successes + failures
    return deviance(successes, total * rate) + deviance(failures, total * complement)


def log_width(a: Numbers, b: Numbers) -> Numbers:
    """log B(a, b), less the logarithm of the peak of x^a (1 − x)^b."""
    return stirling_rest(a) + stirling_rest(b) - stirling_rest(a + b) + np.log(1 / a + 1 / b)


def lower_tail(a: Numbers, b: Numbers, x: Numbers, complement: Numbers) -> Numbers:
    """The mass of Beta(a, b) below x: to 10 digits if above ``FAR_TAIL``."""
    nearly_normal = (a > 1e5) & (b > 1e5)  # where some versions of scipy keep only 5 digits
    return piecewise(nearly_normal, _tail_by_quadrature, _tail_by_scipy, a, b, x, complement)


def _tail_by_scipy(a: Numbers, b: Numbers, x: Numbers, complement: Numbers) -> Numbers:
    # For a whole number below 40, scipy raises a rounded 1 − x to a power that may be 10^9.
    a, b = (shape * (1 + EPSILON * (shape < 40)) for shape in (a, b))
    return piecewise(
        x <= complement,
        lambda a, b, x, _: betainc(a, b, x),
        lambda a, b, _, complement: betaincc(b, a, complement),
        *(a, b, x, complement),
    )


def _tail_by_quadrature(a: Numbers, b: Numbers, x: Numbers, complement: Numbers) -> Numbers:
    """Integrate over the log odds, from x away from the mean, for 9 standard deviations."""
    above_mean = b * x > a * complement
    reach = 9 * np.sqrt(1 / a + 1 / b)
    radius, log_scale = np.where(above_mean, reach, -reach) / 2, log_width(a, b)

    def weighted_density(nodes: slice) -> Numbers:
        tilted = x * np.exp(np.multiply.outer(_SPAN_NODES[nodes] + 1, radius))
        total = tilted + complement
        drop = log_likelihood_drop(a, b, tilted / total, complement / total)
        return np.exp(-drop - log_scale).T.dot(_SPAN_WEIGHTS[nodes]).T

    step = max(_BLOCK // max(np.size(radius), 1), 1)  # fewer nodes at once for a long array
    blocks = (slice(at, at + step) for at in range(0, _SPAN_NODES.size, step))
    outer = sum(map(weighted_density, blocks)) * reach / 2
    return np.where(above_mean, 1 - outer, outer)[()]


def log_tail_ratio(
    tail: Numbers, a: Numbers, b: Numbers, x: Numbers, complement: Numbers
) -> Numbers:
    """log of ∫_0^x p^(a−1) (1−p)^(b−1) dp over x^a (1−x)^b, given ``lower_tail``, even if 0."""
    return piecewise(
        tail < FAR_TAIL,
        lambda _, a, b, x, complement: log_far_tail_ratio(a, b, x / complement),
        _log_near_tail_ratio,
        *(tail, a, b, x, complement),
    )


def _log_near_tail_ratio(
    tail: Numbers, a: Numbers, b: Numbers, x: Numbers, complement: Numbers
) -> Numbers:
    return np.log(tail) + log_width(a, b) + log_likelihood_drop(a, b, x, complement)


def log_far_tail_ratio(a: Numbers, b: Numbers, odds: Numbers) -> Numbers:
    """``log_tail_ratio`` for a tail below ``FAR_TAIL``, from the odds x / (1 − x).

    With p = x exp(−y) the integrand is nearly exponential in y, which suits Gauss-Laguerre.
    """
    rate = a - (b - 1) * odds
    y = np.divide.outer(_TAIL_NODES, rate)
    log_rest = (b - 1) * (np.log1p(-odds * np.expm1(-y)) - odds * y)
    return np.log(np.exp(log_rest).T.dot(_TAIL_WEIGHTS).T / rate) + np.log1p(odds)
