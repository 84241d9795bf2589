"""Exact sums over binomial counts that touch only the counts that matter."""

from collections.abc import Sequence

import numpy as np

from lib.checks import Floats, Integers, Numbers
from lib.numerics.special.gamma import log_binomial_pmf

_NEGLIGIBLE = 1e-17  # of the largest mass, so below the rounding of a sum


def likely_counts(n: Numbers, rate: float) -> tuple[Numbers, Numbers]:
    """The ends of a run with all but 1e-15 of Binomial(n, rate), by Bernstein's inequality."""
    reach = 8.5 * np.sqrt(n * rate * (1 - rate)) + 25
    low, high = np.maximum(n * rate - reach, 0), np.minimum(n * rate + reach + 1, n)
    return low.astype(np.int64), high.astype(np.int64)


def likely_pmf(n: int, rate: float) -> tuple[Integers, Floats]:
    """Those counts, and their probabilities."""
    low, high = likely_counts(n, rate)
    counts = np.arange(low, high + 1, dtype=np.intp)
    return counts, np.exp(log_binomial_pmf(counts, n, rate))


def step_forward(mass: Floats, rates: Sequence[float]) -> Floats:
    """The joint law of some counts, one on each axis, after one more trial of each."""
    for axis, rate in enumerate(rates):
        before = mass.swapaxes(0, axis)
        after = np.zeros_like(before, shape=(len(before) + 1, *before.shape[1:]))
        after[:-1] = before * (1 - rate)
        after[1:] += before * rate
        mass = after.swapaxes(0, axis)
    return mass


def trimmed(mass: Floats, origin: Integers) -> tuple[Floats, Integers]:
    """The least box that holds all the mass that matters, and the counts at its corner."""
    matters, axes = mass > _NEGLIGIBLE * mass.max(), range(mass.ndim)
    kept = [np.flatnonzero(matters.any(axis=tuple(set(axes) - {axis}))) for axis in axes]
    return mass[tuple(slice(k[0], k[-1] + 1) for k in kept)], origin + [k[0] for k in kept]
