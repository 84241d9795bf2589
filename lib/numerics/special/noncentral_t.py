"""The noncentral t law in log space: T = (Z + λ) / S, with Z normal and ν S² chi-squared.

Both its density and its tails are integrals of a positive, single-peaked function of log S. They
are summed by fixed rules laid over the peak, so that whole arrays are done at once.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import special

from lib.checks import Floats, Numbers
from lib.numerics.integration.window import window
from lib.numerics.logspace import log1mexp
from lib.numerics.special.gamma import log_poisson_pmf

_GAUSS_NODES, _GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(20)
_SCAN = np.linspace(0, 1, 25)
_NEGLIGIBLE = 40.0  # exp(-40) of the peak is below the rounding of its area
_BLOCK = 2048  # rows computed at once, which bounds the memory


def _in_blocks(
    kernel: Callable[[Floats, float, Floats], Floats], t: Numbers, df: float, shift: Numbers
) -> Numbers:
    """Apply a kernel of two columns to arrays of any shape, in bounded memory."""
    t, shift = np.broadcast_arrays(np.asarray(t, dtype=float), np.asarray(shift, dtype=float))
    result = np.empty(t.size)
    columns = t.reshape(-1, 1), shift.reshape(-1, 1)
    with np.errstate(all="ignore"):
        for start in range(0, t.size, _BLOCK):
            rows = slice(start, start + _BLOCK)
            result[rows] = kernel(columns[0][rows], df, columns[1][rows])
    return result.reshape(t.shape)[()]


@lru_cache(maxsize=64)
def _log_chi_constant(df: float) -> float:
    """The log density of log S at 0."""
    return float(np.log(df) + log_poisson_pmf(df / 2, df / 2))


def _log_width_of_tilted_chi(count: float, tilt: Floats) -> Floats:
    """log(area / height) of r^count exp(b r - r²/2) in log r; its peak is at √count e^tilt."""
    peak = np.sqrt(count) * np.exp(tilt)
    width = 1 / np.hypot(np.sqrt(count), peak)
    # The trapezoid rule, in widths of the peak; with few degrees the peak is skewed.
    first, step = (-40, 0.3) if count < 50 else (-12, 0.65)
    v = width * np.arange(first, 9.1, step)
    rise = np.expm1(v)
    heights = np.exp(-count * (rise - v) - (peak * rise) ** 2 / 2)
    return np.log(step * width * heights.sum(axis=-1, keepdims=True))


def _log_density(t: Floats, df: float, shift: Floats) -> Floats:
    count, length = df + 1, np.hypot(t, np.sqrt(df))
    tilt = np.arcsinh(shift * (t / length) / (2 * np.sqrt(count)))
    s = np.sqrt(count) * np.exp(tilt) / length  # the peak in S
    # t S - λ, from the peak's own equation where both terms are large
    gap = np.where((t * t > df) & (tilt > 0), (count - df * s * s) / (t * s), t * s - shift)
    height = count * np.log(s) - df * (s - 1) * (s + 1) / 2 - gap**2 / 2
    constant = _log_chi_constant(df) - np.log(2 * np.pi) / 2
    return np.fmax(height + _log_width_of_tilted_chi(count, tilt) + constant, -np.inf)[:, 0]


def log_noncentral_t_pdf(t: Numbers, df: float, shift: Numbers) -> Numbers:
    """The log density at t, for the noncentrality ``shift``.

    >>> round(float(np.exp(log_noncentral_t_pdf(2.0, 9, 1.5))), 6)
    0.311096
    """
    return _in_blocks(_log_density, t, df, shift)


def _log_small_upper_tail(t: Floats, df: float, shift: Floats) -> Floats:
    """log E Φ(λ - t S), by Gauss's rule on the window where the integrand matters."""
    half = df / 2

    def log_integrand(v: Floats) -> Floats:
        return special.log_ndtr(shift - t * np.exp(v)) - half * (np.expm1(2 * v) - 2 * v)

    lo, hi = np.full_like(t, -750.0), np.full_like(t, 350.0)
    lo, hi, v, height = window(log_integrand, lo, hi, _SCAN, _NEGLIGIBLE)
    peak = np.take_along_axis(v, height.argmax(axis=1)[:, None], axis=1)
    knee = np.log((shift + np.array([-8, -3, 0, 3, 8])) / t)  # where Φ turns
    cuts = np.hstack([peak + (lo - peak) * [1, 0.3, 0.1, 0], hi, np.where(knee > lo, knee, lo)])
    cuts = np.sort(np.minimum(cuts, hi))
    radius = np.diff(cuts)[..., None] / 2
    v = (cuts[:, :-1, None] + radius * (1 + _GAUSS_NODES)).reshape(len(t), -1)
    log_weights = np.log(radius * _GAUSS_WEIGHTS).reshape(v.shape)
    log_area = np.logaddexp.reduce(log_integrand(v) + log_weights, axis=1)
    return log_area + _log_chi_constant(df)


def _log_upper_tail(t: Floats, df: float, shift: Floats) -> Floats:
    side = np.where(t >= shift, 1.0, -1.0)
    small = _log_small_upper_tail(side * t, df, side * shift)
    return np.where(side[:, 0] > 0, small, log1mexp(small))


def log_noncentral_t_sf(t: Numbers, df: float, shift: Numbers) -> Numbers:
    """log P(T > t), for a finite t and the noncentrality ``shift``.

    >>> round(float(np.exp(log_noncentral_t_sf(2.0, 9, 1.5))), 8)
    0.34412409
    """
    return _in_blocks(_log_upper_tail, t, df, shift)
