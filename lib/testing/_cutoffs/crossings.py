"""The set of statistics on which the Bayes factor is at most a threshold k.

m0(t) − k m1(t) is the integral of p_θ(t) against the signed measure Π0 − k Π1. For the models with
a sufficient statistic it changes sign no more often than that measure does along the θ axis, and
in the same order (Karlin's variation diminishing property). So the search knows how many cutoffs
to look for, and when it has them all. For other families it scans a dense grid.
"""

import math

import numpy as np
from scipy import special

from lib.checks import AccuracyError, Floats, Integers, Numbers
from lib.models.sufficient import SufficientModel
from lib.numerics.roots import closer_look, switch_points
from lib.regions import EMPTY, REALS, Interval, Region
from lib.testing.hypotheses import Hypotheses, runs

_TINY = math.ulp(0.0)  # puts an exact tie on the positive side
_FARTHEST = 1e18  # standard deviations; no cutoff is looked for beyond
_MAX_CENTRES = 200  # bounds the cost of a prior with many atoms
_MAX_ZOOMS = 40  # each at least halves a cell, so this reaches 1e-12 of it
_HUGE = 1e30  # stands for an infinite log ratio where a solver needs a finite one
_NEARLY_ZERO = 1e-6  # from this share of the margin at its ends, one more step is exact
_RESOLVED = 1e-14  # the share of a cell, or of the margin across it, that is mostly rounding
_PROMISED = 1e-8  # the relative accuracy of a cutoff
_BOUND_TO_ERROR = 16  # the bound on the error of log B01 is at least this much too large
_FEW_COUNTS = 80  # so many closed forms cost less together than a second look
_LAST_SCORE = 6  # a normal score beyond which a law holds 1e-9, too little to tell points apart
_LEAST_MOVE = 0.5  # in normal scores: nearer points are not worth an integral each
_EDGE_ZOOMS = 6  # eight parts at a time, these come within 4e-6 of a cell of the grid's end
_ANY_TURN, _NEAR_TURN = 1e-9, 1 / 8  # falls, as shares of the margin: above rounding; may cross 0
_PROBE = 1e-4  # a step, relative to the cutoff: the root of the promised accuracy, for a slope


def _both_ways(*steps: float) -> Floats:
    half = np.hstack(steps)
    return np.unique([-half, half])


# In standard deviations. Few where each point costs an integral, and many for closed forms.
_FEW_STEPS = _both_ways(0, 3)
_MANY_STEPS = _both_ways(0, 1, 2, 3, 4, 6)
_FAR_STEPS = _both_ways(6, 7, 10, 20, 50, 1e2, 1e3, 1e4, 1e6)


def where_b01_at_most(
    problem: Hypotheses, log_k: float, *, ties: bool = True, slack: float = 0, strict: bool = False
) -> Region:
    """The statistics with B01 < k, and with B01 = k if ``ties``; log k is known to ``slack``.

    If ``strict``, it refuses a cutoff that rounding in log B01 leaves uncertain.
    """
    model = problem.model
    if math.isinf(log_k) and isinstance(model, SufficientModel):
        if ties == (log_k > 0):
            return REALS if ties else EMPTY
        # One error is free, so all that counts is where the other hypothesis is impossible.
        possible = model._numerics.support(problem._priors[log_k > 0].carrier)
        return ~possible if ties else possible
    return _Search(problem, log_k, ties, slack).region(strict)


class _Search:
    """A sorted grid of statistics, grown until it separates the cutoffs."""

    def __init__(self, problem: Hypotheses, log_k: float, ties: bool, slack: float) -> None:
        self.model, self.priors = problem.model, problem._priors
        self.numerics = self.model._numerics
        self.log_k, self.ties, self.slack = log_k, ties, slack
        self.sufficient = isinstance(self.model, SufficientModel)
        self.closed_form = all(map(self.numerics.has_closed_form, self.priors))
        self.runs = runs(self.priors[0].carrier & problem.h0, self.priors[1].carrier & problem.h1)
        # A monotone ratio alone is enough to bound the count for one-sided hypotheses.
        self.counted = self.sufficient or (
            len(self.runs) == 2 and not self.closed_form and self.model.has_monotone_ratio
        )
        self.centres = self._centres()
        self.jumps = self.numerics.jumps(np.concatenate([prior.atoms for prior in self.priors]))
        self.t, self.margin, self.tied = np.empty(0), np.empty(0), set[float]()
        self.largest_error = 0.0

    def _centres(self) -> Floats:
        """The parameters about which the cutoffs are likely to gather, as a column."""
        if self.sufficient:
            ends = [run.hi for run in self.runs[:-1]] + [run.lo for run in self.runs[1:]]
            centres = np.array(sorted(set(ends)))
        else:
            centres = np.unique(np.concatenate([prior.typical() for prior in self.priors]))
        centres = centres[self.model.space.contains(centres)]
        return centres[:: math.ceil(centres.size / _MAX_CENTRES), None]

    def _gap(self, t: Floats) -> tuple[Numbers, Numbers]:
        """log k − log B01, which is NaN for impossible data, and the size of a tie."""
        log_b01, error = self.numerics.log_b01(t if self.sufficient else t[:, None], *self.priors)
        if math.isinf(self.log_k):  # only an infinite log B01 can tie; the rest is all one side
            gap = np.where(log_b01 == self.log_k, 0.0, math.copysign(1, self.log_k))
            return np.where(np.isnan(log_b01), np.nan, gap), np.zeros_like(gap)
        return self.log_k - log_b01, error + self.slack

    def _margins(self, gap: Floats, tie: Floats) -> Floats:
        """Positive just where the statistic belongs to the set."""
        return np.where(np.isnan(gap), 0.0, gap) + (tie + _TINY if self.ties else -tie)

    def _margin_at(self, t: Floats) -> Floats:
        return self._margins(*self._gap(t))

    def _add(self, t: Floats, *, remote: bool = False) -> bool:
        """Put new points in the grid, and say whether there were any."""
        t = np.unique(np.round(t) if self.model.discrete else t)
        t = t[self.model.outcomes.contains(t)]
        t = t[~np.isin(t, self.t)] if self.t.size else t
        if not t.size:
            return False
        gap, tie = self._gap(t)
        self.tied.update(t[np.abs(gap) <= tie].tolist())
        # Far out, a tie only means that rounding has swamped the difference.
        kept = np.abs(gap) > tie if remote else ~np.isnan(gap)
        self.largest_error = tie[kept].max(initial=self.largest_error)
        t = np.concatenate([self.t, t[kept]])
        margin = np.concatenate([self.margin, self._margins(gap, tie)[kept]])
        order = t.argsort()
        self.t, self.margin = t[order], margin[order]
        return True

    def _complete(self) -> bool:
        return self.counted and self._switches().size >= len(self.runs) - 1

    def _switches(self) -> Integers:
        return np.flatnonzero(np.diff(self.margin > 0))

    def _scan(self) -> None:
        steps = _MANY_STEPS if self.closed_form else _FEW_STEPS
        if not self.sufficient:
            # No theorem counts the cutoffs, so scan evenly: by tenths, or by ones for integrals.
            steps = np.linspace(-5, 5, 101 if self.closed_form else 11)
        beside = np.empty(0)
        if self.jumps.size:
            beside = np.nextafter(self.jumps, [[-math.inf], [math.inf]]).ravel()
        near = self.numerics.stats_near(self.centres, steps).ravel()
        if not (self.sufficient or self.closed_form):
            near = self._thinned(near)
        if self.closed_form and self.model.discrete and np.ptp(near) < _FEW_COUNTS:
            near = np.arange(near.min(), near.max() + 1)
        self._add(np.concatenate([near, self.jumps, beside]))
        if not self.sufficient:
            ends = self.centres if self.closed_form else self.centres[[0, -1]]
            self._add(self.numerics.stats_near(ends, _FAR_STEPS), remote=True)

    def _thinned(self, t: Numbers) -> Floats:
        """The points, without those that no centre's law tells apart from their neighbours."""
        t = np.unique(t)
        with np.errstate(all="ignore"):
            log_cdfs = [self.numerics.tails(at).log_cdf(t) for at in self.centres.ravel()]
        scores = special.ndtri_exp(np.fmin(log_cdfs, 0)).clip(-_LAST_SCORE, _LAST_SCORE)
        travelled = np.append(0, np.abs(np.diff(scores)).max(axis=0).cumsum())
        return t[np.unique(travelled // _LEAST_MOVE, return_index=True)[1]]

    def _extend(self, side: int) -> None:
        """Step outwards until the sign, and the trend, are those that must prevail in the end."""
        end = 0 if side < 0 else -1
        outermost = 0 if side * self.model.direction < 0 else -1
        wanted = 1 if self.runs[outermost].is_h1 else -1
        reach = 3.0  # as far as every first scan goes
        while reach < _FARTHEST and not self._complete():
            if self.t.size > 1 and (self.margin[end] > 0) == (wanted > 0):
                rising = wanted * self.margin[end] >= wanted * self.margin[end - side]
                if rising or len(self.runs) == 2:
                    return
            # Ever longer strides reach _FARTHEST in a dozen steps; the cap keeps brackets solvable.
            reach *= min(max(3, math.sqrt(reach)), 1e3)
            farther = self.numerics.stats_near(self.centres[outermost], np.array([side * reach]))
            self._add(farther, remote=not self.model.discrete)

    def _look_closer(self) -> None:
        """Look closer wherever the grid comes near a cutoff without passing one."""
        # Three cutoffs or more may hide a pair in one cell with no turn, so all cells are split.
        if len(self.runs) > 3 and self.sufficient and not self._complete():
            self._add(np.linspace(self.t[:-1], self.t[1:], 9))
        for zoom in range(_MAX_ZOOMS):
            if self._complete() or (self.sufficient and len(self.runs) == 2):
                return
            t, margin = self.t, self.margin.clip(-_HUGE, _HUGE)
            if self.sufficient and zoom < _EDGE_ZOOMS:  # a turn may also hide in an end cell
                t = np.pad(t, 1, "reflect", reflect_type="odd")
                margin = np.pad(margin, 1, "reflect")
            # While cutoffs are known to be possible, any turn at all is worth two looks.
            fall = _ANY_TURN if self.sufficient and zoom < 2 else _NEAR_TURN
            closer = closer_look(t, margin, parts=8 if self.closed_form else 2, least_fall=fall)
            closer = closer.clip(self.t[0], self.t[-1])
            if not self._add(closer, remote=not self.sufficient):
                return

    def _last_before_switches(self) -> list[float]:
        at = self._switches()
        if not self.model.discrete and at.size:
            ties = [self.tied.intersection(self.t[index : index + 2].tolist()) for index in at]
            if not self.numerics.has_flat_ratios and all(len(ends) == 1 for ends in ties):
                return [ends.pop() for ends in ties]
            if self.closed_form:
                return switch_points(self._margin_at, self.t[np.unique([at, at + 1])])[0].tolist()
        return [self._solve(*self.t[index : index + 2].tolist()) for index in at]

    def _solve(self, lo: float, hi: float) -> float:
        """The switch in one cell, from as few Bayes factors as possible.

        log B01 is nearly quadratic, so Muller's parabolas take half as many steps as Brent's
        method. A step that fails to halve the margin is followed by a bisection, to ensure an end.
        """
        whole = self.model.discrete
        known = dict(zip(self.t.tolist(), self.margin.tolist(), strict=True))
        small, large = sorted(min(abs(known[end]), 1) for end in (lo, hi))
        near = 0 if whole else max(_NEARLY_ZERO * small, _RESOLVED * large)
        # Beyond 2^53 floats skip whole numbers, and a few floats apart is as near as they get.
        enough = max(1 if whole else _RESOLVED * (hi - lo), 2 * math.ulp(max(-lo, hi)))
        wanted = math.inf
        while hi - lo > enough:
            best = min(lo, hi, key=lambda t: abs(known[t]))
            three = sorted(known, key=lambda t: abs(t - best))[:3]
            guess = _zero_of_parabola(three, [known[t] for t in three], lo, hi)
            if guess is not None and abs(known[best]) < near:
                return guess
            if guess is None or not abs(known[best]) < wanted:
                guess, wanted = (lo + hi) / 2, math.inf
            else:
                wanted = abs(known[best]) / 2
            steps = (-1, 0, 1, 2) if self.closed_form else (0, 1)
            around = [math.floor(guess) + step for step in steps] if whole else [guess]
            if new := [float(t) for t in around if lo < t < hi]:
                known.update(zip(new, self._margin_at(np.array(new)).tolist(), strict=True))
                hi = next((t for t in new if (known[t] > 0) != (known[lo] > 0)), hi)
                lo = max(t for t in (lo, *new) if t < hi)
        return lo

    def _cutoff(self, last: float, leaving: bool, strict: bool) -> tuple[float, bool]:
        """The cutoff at a switch, and whether it belongs to the set."""
        if self.model.discrete:
            return (last if leaving else last + 1), True
        if self.jumps.size:
            jump = self.jumps[np.abs(self.jumps - last).argmin()]
            if abs(jump - last) <= 4 * math.ulp(jump):  # the solver stops a few floats short
                return jump, bool(self._margin_at(np.array([jump]))[0] > 0)
        # A short decimal at which the two sides tie is the cutoff itself: 0.5, not 0.49999….
        # It has five digits within the cell, so one within 1e-9 of the cell is rarely chance.
        above = min(max(int(np.searchsorted(self.t, last, side="right")), 1), self.t.size - 1)
        width = self.t[above] - self.t[above - 1]
        short = round(last, 5 - math.floor(math.log10(width))) + 0.0
        if 0 < abs(short - last) < 1e-9 * width and short in self.model.outcomes:
            gap, tie = self._gap(np.array([short]))
            last = short if abs(gap[0]) <= tie[0] else last
        # error / margin is about the share of the cell in doubt; a tenth of the promise is safe.
        least = np.abs(self.margin[above - 1 : above + 1]).min()
        if strict and self.largest_error > _PROMISED / 10 * least and last not in self.tied:
            last = self._checked(last)
        return last, self.ties

    def _checked(self, cutoff: float) -> float:
        """The cutoff, freed of the allowance for ties, which matters where log B01 is flat."""
        spread = np.ptp(self.numerics.stats_near(self.centres[0], np.array([-1.0, 1.0])))
        scale = max(abs(cutoff), spread)
        t = cutoff + np.array([0, -_PROBE, _PROBE]) * scale
        t = t[self.model.outcomes.contains(t)]
        gap, tie = self._gap(t)
        slopes = np.nan_to_num((gap[1:] - gap[0]) / (t[1:] - t[0]))
        slope = slopes[np.abs(slopes).argmax()]
        if tie[0] / _BOUND_TO_ERROR > _PROMISED * scale * abs(slope):
            raise AccuracyError(
                f"The Bayes factor is so flat near the cutoff {cutoff:.4g} that rounding leaves it "
                "fewer than 8 digits; choose a threshold farther from the factor's value there."
            )
        # At a jump, or where a stretch of ties ends, the cutoff is already in its place.
        # The solver stopped at a gap of one tie; twice that allows for its own rounding.
        crosses = abs(gap[0]) < 2 * tie[0] and (np.abs(gap[1:]) > tie[1:]).all()
        return cutoff - float(gap[0] / slope) if crosses else cutoff

    def region(self, strict: bool) -> Region:
        """Search, and assemble the set."""
        if self.counted and not self.sufficient:
            edge = self.centres[np.abs(self.centres - self.runs[0].hi).argmin()]
            self._add(self.numerics.stats_near(edge, _FEW_STEPS).ravel())
        if self.sufficient or not self._complete():
            self._scan()
        if self.sufficient:
            self._extend(-1)
            self._extend(1)
        self._look_closer()
        inside, start, closed, parts = bool(self.margin[0] > 0), -math.inf, False, []
        for last in self._last_before_switches():
            cutoff, belongs = self._cutoff(last, leaving=inside, strict=strict)
            if inside:
                parts.append(Interval(start, cutoff, closed, belongs))
            inside, start, closed = not inside, cutoff, belongs
        return Region([*parts, Interval(start, math.inf, closed, False)] if inside else parts)


def _zero_of_parabola(x: list[float], y: list[float], lo: float, hi: float) -> float | None:
    """The zero from ``lo`` to ``hi`` of the parabola through three points, if it has one."""
    if len(x) < 3:
        return None
    near, far = (y[1] - y[0]) / (x[1] - x[0]), (y[2] - y[0]) / (x[2] - x[0])
    bend = (far - near) / (x[2] - x[1])
    slope = near - bend * (x[1] - x[0])
    if not (square := slope * slope - 4 * bend * y[0]) > 0:
        return None
    divisors = slope + math.sqrt(square), slope - math.sqrt(square)
    zeros = (x[0] - 2 * y[0] / divisor for divisor in divisors if divisor)
    return next((zero for zero in zeros if lo <= zero <= hi), None)
