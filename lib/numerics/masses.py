"""The log probability of an interval, from the tails of a law whose parameters may be arrays."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lib.checks import Numbers
from lib.numerics.logspace import log_sub

_OfPoint = Callable[[Numbers], Numbers]
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
#: A mass below this share of its tail loses 4 digits when one tail is taken from the other.
LOG_THIN = math.log(1e-4)


def from_tails(log_cdfs: Numbers, log_sfs: Numbers) -> tuple[Numbers, Numbers]:
    """log P(a < X ≤ b) from both tails at (a, b), and the log of the tail that it is cut from.

    It is F(b) − F(a) or S(a) − S(b), whichever has the smaller terms.
    """
    tail = np.minimum(log_cdfs[1], log_sfs[0])
    return log_sub(tail, np.where(log_cdfs[1] < log_sfs[0], log_cdfs[0], log_sfs[1])), tail


class Tails(NamedTuple):
    """A law given by three functions of one number; ``log_sf`` is log P(X > x)."""

    log_density: _OfPoint
    log_cdf: _OfPoint
    log_sf: _OfPoint

    @classmethod
    def paired(cls, log_density: Callable, log_tails: Callable, *shapes: Numbers) -> "Tails":
        """The law whose ``log_tails`` gives the log cdf and the log sf together."""
        cdf, sf = (lambda x: log_tails(x, *shapes)[0]), (lambda x: log_tails(x, *shapes)[1])
        return cls(lambda x: log_density(x, *shapes), cdf, sf)

    def log_between(self, lo: float, hi: float, *, whole: bool = False) -> Numbers:
        """log P(lo < X ≤ hi); ``whole`` says that X and the finite ends are whole numbers."""
        if lo >= hi:
            return -math.inf
        if lo == -math.inf:
            return 0.0 if hi == math.inf else self.log_cdf(hi)
        if hi == math.inf:
            return self.log_sf(lo)
        if whole and hi - lo <= _NODES.size:
            terms = [self.log_density(k + 1.0) for k in range(int(lo), int(hi))]
            return np.logaddexp.reduce(terms, initial=-np.inf)
        below, above = (self.log_cdf(lo), self.log_cdf(hi)), (self.log_sf(lo), self.log_sf(hi))
        mass, tail = from_tails(below, above)
        # Two nearly equal tails lose their digits; the density is then nearly flat between them.
        if not whole and np.any(thin := mass < tail + LOG_THIN):
            radius = (hi - lo) / 2
            terms = [
                self.log_density(lo + radius * (1 + node)) + math.log(radius * weight)
                for node, weight in zip(_NODES, _WEIGHTS, strict=True)
            ]
            flat = np.max(terms, axis=0) < np.min(terms, axis=0) + 3
            mass = np.where(thin & flat, np.logaddexp.reduce(terms), mass)
        return mass
