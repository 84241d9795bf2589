"""Find the modes of a density by independent searches, which grow until they agree.

One search looks at many candidates and climbs from the highest. It skips any candidate with no
valley between it and a peak that it has (the hill-valley test of Maree and others, GECCO 2018), so
a posterior with one mode costs almost no climbs. It repeats, with the modes so far as its guide,
until it finds nothing that matters. The next search starts afresh, and must find the same mass.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from lib.checks import AccuracyError, Floats, Mask
from lib.selection._sampler import candidates
from lib.selection._sampler.candidates import Quantiles
from lib.selection._sampler.log_density import LogDensity
from lib.selection._sampler.peaks import ImproperError, Peak, axis_frames, climb, derivatives

MANY_MODES = 8  # enough to show how the modes' width varies
LARGEST_SEARCH = 2**19
_DENSE_SEARCH = 2**17
_LOOKS_PER_WIDTH = 4  # across a field of modes, for each standard deviation of its longest side
_NEGLIGIBLE = 16  # log units of mass below the greatest: a thousand such modes hold 1e-4
_MOST_NEW = 1e-3  # share of the mass that the last search may add: half of the usual error
_MOST_MISSED = 0.05  # share of the known mass that it may fail to find again
_MOST_ROUNDS = 6  # in one search
_MOST_SEARCHES = 8
_LONGEST_RIDGE = 64  # peaks strung along it
_MOST_MODES = 4096  # sampling from more would take minutes
_MOST_OUTLIERS = 4  # climbed from in one round
_MOST_UNCONVERGED = 16  # ends of failed climbs that are kept
_ALONG = np.array([0, 0.002, 0.02, 0.06, 0.15, 0.3, 0.5, 0.75, 1])  # of the way to a known peak


class Found(NamedTuple):
    """The peaks that hold any mass, heaviest first, and how they were searched for."""

    peaks: list[Peak]
    searches: int
    draws: int  # from the region itself
    late_share: float  # of the mass, which only the last search found

    @property
    def modes(self) -> Floats:
        """The smooth maxima, as rows."""
        points = np.array([peak.point for peak in self.peaks])
        return points[[peak.converged for peak in self.peaks]]


def find_modes(
    density: LogDensity, starts: Floats, region: Quantiles, rng: np.random.Generator, least: int = 0
) -> Found:
    """Search ``region``, at ``least`` points or more in a round, until two searches agree."""
    given = _distinct(_climb_from_starts(density, starts))
    searcher = _Searcher(density, starts, region, rng, given)
    d = density.dimension
    # Blind looks are cheap and thorough in a few dimensions, and in vain in many.
    size = max(least, 2 ** min(11 + d, 14, max(19 - d, 9)))
    searcher.search(given, size)
    for searches in range(2, _MOST_SEARCHES + 1):
        earlier, size = searcher.known, max(size, searcher.size_needed())
        found = searcher.search(given, size)
        if _agree(found, earlier):
            if 2 * size >= searcher.size_needed():
                new = _share_beyond(found, earlier)
                return Found(_weighty(searcher.known), searches, searcher.draws, new)
        elif size >= max(LARGEST_SEARCH, least):
            break
        elif searches > 2:  # the first search was too small for its disagreement to count
            size *= 2
    raise AccuracyError(
        f"Independent searches keep finding different modes ({len(_weighty(searcher.known)):,} so "
        "far), so some may have been missed. Narrow the priors, remove any symmetry (for example "
        "by ordering the parameters), or raise search=. If the modes lie along a ridge, check "
        "that the priors are proper."
    )


@dataclass
class _Searcher:
    density: LogDensity
    starts: Floats
    region: Quantiles
    rng: np.random.Generator
    known: list[Peak]  # from all searches, highest first
    draws: int = field(default=0, init=False)

    def search(self, given: list[Peak], size: int) -> list[Peak]:
        """The peaks that one search finds, knowing only those ``given``."""
        peaks, earlier = given, self.known
        for _ in range(_MOST_ROUNDS):
            leads = self._leads(peaks, size)
            if not len(leads):
                break
            ends = climb(self.density, leads)
            noise = self.density.is_noise(np.array([end.point for end in ends]))
            ends = [end for end, noisy in zip(ends, noise, strict=True) if not noisy]
            _refuse_endless_growth(ends)
            before, peaks = peaks, _distinct(peaks + ends)
            self.known = _distinct(self.known + peaks)
            _refuse_a_continuum(self.density, _weighty(self.known))
            # Among a few modes, finding the earlier searches' mass again is enough.
            settled = earlier if not self._highest_modes() and _agree(peaks, earlier) else before
            if _share_beyond(peaks, settled) < _MOST_NEW / 4:
                break
        return peaks

    def size_needed(self) -> int:
        """The size of search that the peaks so far call for."""
        d, size = self.density.dimension, 0.0
        if len(self.known) > 1:
            size = 2**14
        if modes := self._highest_modes():
            size = max(2 ** min(13 + d, 16), _LOOKS_PER_WIDTH * Quantiles.between(modes)[1])
        elif not _is_ordinary(self.density, _weighty(self.known)[0], self.rng):
            size = min(_DENSE_SEARCH, 2 ** (11 + 2 * d))
        return int(min(size, LARGEST_SEARCH))

    def _highest_modes(self) -> list[Peak]:
        """The modes, if there are many, but for those far below the median one."""
        modes = [peak for peak in self.known if peak.converged]
        if len(modes) < MANY_MODES:
            return []
        lowest = modes[max(len(modes) // 2, MANY_MODES - 1)].height - _NEGLIGIBLE
        return [mode for mode in modes if mode.height >= lowest]

    def _leads(self, peaks: list[Peak], size: int) -> Floats:
        """The candidates of one round that are worth a climb."""
        density, rng = self.density, self.rng
        scores = rng.standard_normal((size, density.dimension))
        quarter = scores[: size // 4]
        quarter *= rng.choice([1, 2], quarter.shape)  # into the tails, and close to the bounds
        draws, plain = self.region.at(scores), size - len(quarter)
        if modes := self._highest_modes():
            draws[size // 2 :] = Quantiles.between(modes)[0].at(scores[size // 2 :])
            plain = size // 2 - len(quarter)
        self.draws += plain

        weighty = _weighty(peaks)
        home = max(weighty, key=lambda peak: peak.log_mass - peak.height)  # its tails hide most
        spheres = candidates.on_spheres(density, home, size // 8 if modes else size, rng)
        highest, outliers = candidates.standing_out(home, spheres, density(spheres))
        heights = density(draws)
        if not modes:
            outliers = np.vstack([outliers, candidates.standing_out(home, draws, heights)[1]])
        nearby = [
            highest,
            candidates.on_lines(density, home, self.starts, size, rng),
            candidates.symmetric_to(home, rng),
        ]
        redrawn = candidates.with_one_redrawn(weighty[:4], draws[::4], rng)
        # A climb costs about 28 d² evaluations; spend as many on climbs as on looks.
        affordable = np.clip(size // max(256, 28 * density.dimension**2), 16, 256)
        climbs = int(max(affordable, min(2 * len(_weighty(self.known)), _MOST_MODES // 2)))
        return np.vstack(
            [
                _worth_climbing(density, draws, peaks, climbs, tested=3 * climbs, heights=heights),
                _worth_climbing(density, redrawn, peaks, climbs // 4, tested=climbs),
                _worth_climbing(density, np.vstack(nearby), peaks, 12, tested=96),
                outliers[:_MOST_OUTLIERS],
            ]
        )


def _worth_climbing(
    density: LogDensity,
    points: Floats,
    peaks: list[Peak],
    most: int,
    tested: int,
    heights: Floats | None = None,
) -> Floats:
    """The highest points outside every peak's bulk, and across a valley from the nearest."""
    heights = density(points) if heights is None else heights
    order = np.argsort(-heights)[: np.isfinite(heights).sum()]
    order = order[: max(16 * tested, 2**19 // len(peaks))]
    points, heights = points[order], heights[order]
    tops = np.array([peak.height for peak in peaks])
    distances = np.array([peak.distance(points) for peak in peaks])
    in_bulk = (distances < math.sqrt(density.dimension) + 1) & (heights < tops[:, None] + 0.5)
    outside = np.flatnonzero(~in_bulk.any(axis=0))[:tested]
    points, nearest = points[outside], distances[:, outside].argmin(axis=0)
    ends = np.array([peak.point for peak in peaks])[nearest]
    path = density(points + _ALONG[:, None, None] * (ends - points))
    falls = path < np.maximum.accumulate(path) - 0.01 - 1e-9 * np.abs(path[0])
    points = points[falls.any(axis=0)]
    return points[~density.is_noise(points)][:most]


def _is_ordinary(density: LogDensity, peak: Peak, rng: np.random.Generator) -> bool:
    """Whether the peak is like a regular model's: log-concave, yet not exactly normal.

    An exactly normal peak is often one term of a mixture, whose other terms leave no trace near it.
    """
    ways = candidates.directions((8, density.dimension), rng) @ peak.frame.T
    steps = np.arange(-3, 4)[:, None, None]
    centre, beside = (density.box.constrain(peak.point + np.atleast_2d(w)) for w in (0, ways))
    straight = (centre + steps * (beside - centre)).reshape(-1, density.dimension)
    with np.errstate(invalid="ignore"):
        concave = (np.diff(density(peak.point + 2 * steps * ways), 2, axis=0) < 0).all()
        cubic = np.diff(density.on_own_scale(straight).reshape(len(steps), -1), 3, axis=0)
    return bool(peak.converged and concave and not np.abs(cubic).max() < 1e-4)


def _climb_from_starts(density: LogDensity, starts: Floats) -> list[Peak]:
    """Climb from the starts. A climb that runs away shows an improper density."""
    peaks = climb(density, starts)
    _refuse_endless_growth(peaks)
    for peak, start in zip(peaks, starts[:, None], strict=True):
        # Its frame grew a billion times, though it hardly rose.
        if not peak.converged and peak.height - (height := density(start))[0] < 1e3:
            widths = np.diag(axis_frames(density, start, height)[0])
            if (np.abs(peak.frame).max(axis=1) > 1e9 * widths).any():
                raise ImproperError("along a ridge")
    return peaks


def _refuse_endless_growth(peaks: list[Peak]) -> None:
    if any(peak.height > 1e15 for peak in peaks):  # beyond this, floats lose a whole log unit
        raise ImproperError("but grows without limit")


def _refuse_a_continuum(density: LogDensity, peaks: list[Peak]) -> None:
    """Climbs onto a curved ridge stop anywhere, at false modes that are flat at a finer step."""
    if len(peaks) > _MOST_MODES:
        raise AccuracyError(
            f"The posterior has over {_MOST_MODES:,} modes that matter; remove any symmetry, for "
            "example by ordering the parameters, or narrow the priors."
        )
    if len(peaks) > _LONGEST_RIDGE:
        parts = zip(*((p.point, p.height, p.frame / 20) for p in peaks[:16]), strict=True)
        curvatures = 20**2 * derivatives(density, *map(np.array, parts))[1]  # I, at a true mode
        if np.median(np.linalg.eigvalsh(np.nan_to_num(curvatures, posinf=0, neginf=0))[:, 0]) < 0.2:
            raise AccuracyError(
                "The posterior is a long, curved ridge, so the data fix only a combination of the "
                "parameters. Make that a parameter, and check that the priors are proper."
            )


def _distinct(peaks: list[Peak]) -> list[Peak]:
    """Each mode once, highest first, then a few failed climbs that ended somewhere else."""
    modes = sorted((peak for peak in peaks if peak.converged), key=lambda peak: -peak.height)
    points = np.array([mode.point for mode in modes])
    close = np.array([mode.distance(points) < 1 for mode in modes], bool, ndmin=2)
    repeated = np.triu(close & close.T, 1).any(axis=0) if modes else []
    kept = [mode for mode, again in zip(modes, repeated, strict=True) if not again]
    others = sorted((peak for peak in peaks if not peak.converged), key=lambda peak: -peak.log_mass)
    others = [peak for peak, near in zip(others, _covered(others, kept), strict=True) if not near]
    for _ in range(_MOST_UNCONVERGED):
        if others:
            kept.append(others.pop(0))
            near = _covered(others, kept[-1:])
            others = [peak for peak, dropped in zip(others, near, strict=True) if not dropped]
    return kept


def _covered(peaks: list[Peak], by: list[Peak]) -> Mask:
    """Whether each peak lies under one of ``by``, made twice as wide, so that sampling meets it."""
    covered = np.zeros(len(peaks), bool)
    points, heights = np.array([p.point for p in peaks]), np.array([p.height for p in peaks])
    for cover in by if peaks else []:
        distances = cover.distance(points)
        near = distances < 2 * (math.sqrt(points.shape[1]) + 1)
        covered[near] |= heights[near] < cover.height + 1 - distances[near] ** 2 / 8
    return covered


def _agree(found: list[Peak], earlier: list[Peak]) -> bool:
    new, missed = _share_beyond(found, earlier), _share_beyond(earlier, found)
    return new < _MOST_NEW and missed < _MOST_MISSED


def _share_beyond(peaks: list[Peak], others: list[Peak]) -> float:
    """The share of the peaks' mass in modes that the others do not cover."""
    peaks = _weighty(peaks)
    beyond = ~_covered(peaks, _weighty(others)) & [peak.converged for peak in peaks]
    return float(softmax([peak.log_mass for peak in peaks])[beyond].sum())


def _weighty(peaks: list[Peak]) -> list[Peak]:
    """The peaks whose mass is not negligible, heaviest first."""
    peaks = sorted(peaks, key=lambda peak: -peak.log_mass)
    return [peak for peak in peaks if peak.log_mass >= peaks[0].log_mass - _NEGLIGIBLE]
