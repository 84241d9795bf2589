"""The overlap of two n-fold products that have no known sufficient statistic.

Let S = log(u0/u1) + Σ log(p/q)(X_i). For any s in [0, 1], drawing the X_i from the tilted law
p^s q^(1-s) / M(s),

    ∫ min(u0 p^n, u1 q^n) = u0^s u1^(1-s) M(s)^n · E min(exp((1-s) S), exp(-s S)).

The first factor is Chernoff's bound. At the s that makes it least, S is centred on 0, so the mean
is of modest size and can be computed accurately however small the overlap.

If S takes few values they are listed. Otherwise the tent-shaped function of S is written as
Σ c_k exp(-i t_k S) on a window that holds S. Its mean is then Σ c_k φ(t_k)^n, where φ is the
characteristic function of one term, at a cost that does not depend on n.
"""

import math

import numpy as np
from scipy import fft

from lib.checks import AccuracyError, Floats
from lib.distances._engine.integrals import best_tilt, tilted
from lib.distances._engine.strata import Densities, Stratum

_WANTED, _PROMISED = 1e-8, 1e-6  # the series aims at the first, and must reach the second
_FEWEST_TERMS, _MOST_TERMS = 2**11, 2**18  # the last takes transforms of a million points
_TAYLOR_TERMS = 9  # enough for (π/4)^k / k! to fall below the promise
_MAX_LISTED = 2_000_000  # beyond this many sums the series is faster


def log_product_overlap(parts: list[Stratum], log_u0: float, log_u1: float, n: int) -> float:
    """log ∫ min(u0 p^n, u1 q^n), with error below 1e-6 · max(1, its size)."""
    shift = log_u0 - log_u1
    s, log_m = best_tilt(parts, shift / n)
    if log_m == -math.inf:
        return -math.inf
    log_bound = log_u1 + s * shift + n * log_m
    ratios = _log_ratios(parts, s, finer=1)
    if not isinstance(parts[0], Densities) and (mean := _mean_by_listing(*ratios, n, shift, s)):
        return log_bound + min(math.log(mean), 0.0)
    # Enough frequencies to notice if S lives on a lattice.
    terms = int(
        np.clip(2 ** math.ceil(math.log2(64 * math.sqrt(n))), _FEWEST_TERMS, _MOST_TERMS / 4)
    )
    mean = _mean_by_series(*ratios, n, shift, s, terms)
    ratios, change = _log_ratios(parts, s, finer=2), math.inf
    while change > _WANTED and terms < _MOST_TERMS:
        terms = min(4 * terms, _MOST_TERMS)
        mean, previous = _mean_by_series(*ratios, n, shift, s, terms), mean
        change = abs(mean / previous - 1)
    if not (mean > 0 and change < _PROMISED * max(1, log_u1 - log_bound)):
        raise AccuracyError(
            f"The overlap of {n} observations did not settle to 6 digits; bound it with "
            "bhattacharyya(p, q, n), or pass the laws of a sufficient statistic."
        )
    return log_bound + min(math.log(mean), 0.0)


def _log_ratios(parts: list[Stratum], s: float, finer: int) -> tuple[Floats, Floats]:
    """The law of log(p/q)(X) under the tilted law, as values and their probabilities."""
    values, logs = [], []
    for part in parts:
        x, terms = part.log_terms(tilted(s), finer)
        if isinstance(part, Densities) and terms[[0, -1]].max() > np.logaddexp.reduce(terms) - 11:
            raise AccuracyError("Too much mass lies nearer to an end than floats can resolve.")
        log_p, log_q = part.log_densities(x)
        kept = np.isfinite(log_p) & np.isfinite(log_q) & (terms > -np.inf)
        values.append(log_p[kept] - log_q[kept])
        logs.append(terms[kept])
    probs = np.exp(np.concatenate(logs) - np.concatenate(logs).max())
    return np.concatenate(values)[probs > 1e-30], probs[probs > 1e-30] / probs.sum()


def _mean_by_series(
    values: Floats, probs: Floats, n: int, shift: float, s: float, terms: int
) -> float:
    """E min(exp((1 - s) S), exp(-s S)), where S is ``shift`` plus n draws from ``values``.

    The series is cut at ``terms`` frequencies; raise that until the answer settles.
    """
    mean = probs @ values
    centred, centre = values - mean, shift + n * mean
    largest = np.abs(centred[n * probs > 1e-13]).max()
    reach = min(1.25 * n * largest, 12 * math.sqrt(n * (probs @ centred**2)) + 3 * largest) + 1e-13
    if abs(centre) > reach:  # S keeps one sign, so the tent is one exponential
        rate = -s if centre > 0 else 1 - s
        return math.exp(rate * centre + n * math.log1p(probs @ np.expm1(rate * centred)))
    half = reach + abs(centre)
    t = np.pi / half * np.arange(terms)
    sides = _mean_exponential((s - 1j * t) * half) + _mean_exponential((1 - s + 1j * t) * half)
    phi = _characteristic(centred / (2 * half), probs, terms)
    with np.errstate(divide="ignore"):
        log_size = n * np.minimum(np.log(np.abs(phi)), 0)
    series = (sides.conj() * np.exp(log_size + 1j * (n * np.angle(phi) + t * centre))).real
    series[0] = sides[0].real / 2
    # An atom of S on the tent's peak leaves an error ∝ 1/terms, which the two tapers cancel.
    share = np.arange(terms) / terms
    return float(series @ (2 * _taper(share) - _taper(2 * share)))


def _mean_by_listing(values: Floats, probs: Floats, n: int, shift: float, s: float) -> float | None:
    """The same mean exactly, from the values of each half of the sum; None if they are too many."""
    if n * n > _MAX_LISTED:
        return None
    first: tuple[Floats, np.ndarray] = np.zeros(1), np.ones(1)
    second = first
    unit, listed = 1e-12 * np.abs(values).max() or 1.0, 0
    for _ in range((n + 1) // 2):
        if (listed := listed + second[0].size * values.size) > _MAX_LISTED:
            return None
        sums, masses = np.add.outer(second[0], values), np.outer(second[1], probs)
        sums, masses = sums[masses > 1e-17], masses[masses > 1e-17]
        _, at, group = np.unique(np.round(sums / unit), return_index=True, return_inverse=True)
        first, second = second, (sums[at], np.bincount(group, masses))
    (x, x_probs), (y, y_probs) = first if n % 2 else second, second
    # For each x, the y below -x - shift meet the rising side of the tent; the others, the falling.
    x, log_y = x + shift, np.log(y_probs)
    rising = np.logaddexp.accumulate(np.append(-np.inf, log_y + (1 - s) * y))
    falling = np.logaddexp.accumulate(np.append(log_y - s * y, -np.inf)[::-1])[::-1]
    turn = np.searchsorted(y, -x)
    return float(x_probs @ (np.exp((1 - s) * x + rising[turn]) + np.exp(falling[turn] - s * x)))


def _mean_exponential(z: np.ndarray) -> np.ndarray:
    """The mean of exp(-z u) over 0 < u < 1."""
    return np.divide(-np.expm1(-z), z, out=np.ones_like(z), where=z != 0)


def _taper(share: Floats) -> Floats:
    return np.exp(-30 * share**8)


def _characteristic(turns: Floats, probs: Floats, terms: int) -> np.ndarray:
    """Σ probs exp(2πi k turns) for k below ``terms``: an FFT on a grid, corrected by Taylor."""
    size = 4 * terms
    nearest = np.round(turns * size)
    cells, rest = np.mod(nearest, size).astype(np.intp), turns * size - nearest
    step = 2j * np.pi * np.arange(terms) / size
    phi, factor = np.zeros(terms, dtype=complex), np.ones(terms, dtype=complex)
    for order in range(1, _TAYLOR_TERMS + 1):
        phi += factor * fft.rfft(np.bincount(cells, probs, size))[:terms].conj()
        probs, factor = probs * rest, factor * step / order
    return phi / phi[0].real
