"""The marginal likelihood of a long sample, in a few passes over the data.

An adaptive integral tries some 700 values of θ, nearly all of them hopeless. So the search is made
on a sketch of the sample, in which each block of neighbouring observations stands at its mean.
On the short stretches of θ that survive, the true log likelihood is nearly a parabola, and a
polynomial through a few of its values matches it to rounding. That match is checked. Where it
fails, as for Laplace's law, the observations inside the stretch are treated apart from the rest.
"""

import math
from itertools import pairwise

import numpy as np
from numpy.polynomial import Chebyshev
from scipy import special

from lib.checks import EPSILON, AccuracyError, Floats, Integers
from lib.laws import Piece
from lib.models._stable.members import Members
from lib.numerics.integration.quadrature import LogFunction
from lib.numerics.logspace import log_add
from lib.regions import Interval, Region

_BLOCKS = 384  # enough for the sketch to rule out all θ but those near a peak
_DEGREE = 16  # of the polynomial, whose last four terms serve as the check
_FEW = 256  # rows that are summed directly
_NEGLIGIBLE = 60.0  # a stretch with under exp(-60) of the mass is dropped
_ROUNDING = 2 * EPSILON  # the relative error of a sum of log densities


class Sketch:
    """Sorted distinct values with their counts, in blocks that shrink towards both tails."""

    def __init__(self, members: Members, values: Floats, counts: Integers) -> None:
        self.members, self.values, self.counts = members, values, counts
        logits = np.linspace(-1, 1, _BLOCKS) * math.log(values.size)
        starts = np.unique(((values.size - 1) * special.expit(logits)).astype(int))
        # No block may straddle a wide gap, where a cluster of observations could hide in it.
        bounds = np.append(starts, values.size - 1)
        spans = np.repeat(np.diff(values[bounds]), np.diff(bounds))
        gaps = np.flatnonzero(np.diff(values) > spans / 4)
        starts = np.setdiff1d(np.concatenate([starts, gaps, gaps + 1]), values.size - 1)
        self.sizes = np.add.reduceat(counts, starts)
        self.edges = np.append(values[starts], values[-1])
        means = np.add.reduceat(values * counts, starts) / self.sizes
        means = means if (values % 1).any() else means.round()  # counts have no density between
        self.means = means.clip(self.edges[:-1], self.edges[1:])
        self.shares = (self.means - self.edges[:-1]) / np.diff(self.edges)

    def log_integral(self, prior: Piece, part: Region, hints: Floats) -> float:
        """log ∫ p_θ(x) dΠ(θ) over an interval; AccuracyError if the likelihood is too rough."""
        return log_add(
            self._log_area(prior, lo, hi, np.arange(self.values.size), np.zeros_like)
            for lo, hi, _, _ in self._windows(prior, part, hints).intervals
        )

    def _estimate(self, thetas: Floats) -> Floats:
        """Three rows: the log likelihood of the sketch, and bounds below and above the true one.

        Where log f is convex or concave across a block, its average lies between its value at the
        block's mean and the chord through the block's edges.
        """
        at_means = self.members.evaluate("log_density", thetas, self.means)
        at_edges = self.members.evaluate("log_density", thetas, self.edges)
        chords = at_edges[:, :-1] + self.shares * np.diff(at_edges)
        # The edges are observations and can rule θ out; a mean is not, and cannot.
        fits = np.where(np.isfinite(at_means).all(axis=1), at_means @ self.sizes, np.nan)
        fits[(at_edges == -np.inf).any(axis=1)] = -np.inf
        bounds = (pick(chords, at_means) @ self.sizes for pick in (np.minimum, np.maximum))
        return np.array([fits, *bounds])

    def _windows(self, prior: Piece, part: Region, hints: Floats) -> Region:
        """The stretches of θ that may hold a noticeable share of the integral."""
        seen = []

        def log_fit(thetas: Floats) -> Floats:
            seen.append(np.array([thetas, *self._estimate(thetas)]))
            return seen[-1][1]

        prior.log_expect(log_fit, part, hints)
        table = np.hstack(seen)
        table = table[:, np.unique(table[0], return_index=True)[1]]
        thetas = table[0]
        with np.errstate(all="ignore"):
            heights, lows, highs = table[1:] + prior.log_density(thetas)
            log_widths = np.log(np.gradient(thetas))
            floor = np.fmax(lows + log_widths, -np.inf).max() - _NEGLIGIBLE
            # Where nodes crowd each holds little mass, so all that stand as high are kept too.
            level = np.min(highs, where=highs + log_widths > floor, initial=np.inf)
            matters = np.flatnonzero((heights > -np.inf) & ~(highs < level))
        ends = np.concatenate([[part.lo], thetas, [part.hi]])
        return Region(map(Interval, ends[matters], ends[matters + 2]))

    def _log_area(
        self, prior: Piece, lo: float, hi: float, rows: Integers, rest: LogFunction
    ) -> float:
        """The integral over a stretch, given the log likelihood ``rest`` of all but some rows."""
        stretch, values = Region.interval(lo, hi), self.values[rows]
        if rows.size <= _FEW:
            return prior.log_expect(lambda t: rest(t) + self._exact(rows, t), stretch, values)
        if (whole := self._polynomial(lo, hi, rows, rest)) is not None:
            return prior.log_expect(whole, stretch)
        inside = stretch.contains(values)  # each may put a kink at θ = x
        if (smooth := self._polynomial(lo, hi, rows[~inside], rest)) is None or hi - lo == math.inf:
            raise AccuracyError("The log likelihood is not smooth enough to interpolate.")
        halves = pairwise([lo, (lo + hi) / 2, hi])
        return log_add(self._log_area(prior, *half, rows[inside], smooth) for half in halves)

    def _exact(self, rows: Integers, thetas: Floats) -> Floats:
        """The log likelihood of some rows of the sample."""
        return self.members.log_likelihoods(thetas, self.values[rows], self.counts[rows])

    def _polynomial(
        self, lo: float, hi: float, rows: Integers, rest: LogFunction
    ) -> Chebyshev | None:
        """The log likelihood of the rows and the rest, if a polynomial holds it to rounding."""

        def log_fit(thetas: Floats) -> Floats:
            return rest(thetas) + self._exact(rows, thetas)

        with np.errstate(all="ignore"):
            centre = log_fit(np.array([(lo + hi) / 2]))[0]  # taken out, or it would blur the fit
            series = Chebyshev.interpolate(lambda t: log_fit(t) - centre, _DEGREE, (lo, hi))
        settled = np.abs(series.coef[-4:]).max() < _ROUNDING * (abs(centre) + self.sizes.sum())
        return series + centre if settled else None
