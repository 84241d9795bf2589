"""Points from which to climb in search of other modes. A look costs far less than a climb.

Most come from the prior, or what the bounds and the start suggest in its place. The rest look
round a known peak. A mode s times as wide as that peak shows above its tail only in a cone of
half-angle arcsin(s), which about s^(d-1) of all directions meet. So random directions are joined
by the lines along which a model's structure tends to put modes.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtr

from lib.checks import Floats
from lib.selection._sampler.log_density import Box, LogDensity
from lib.selection._sampler.peaks import Peak

SCORES = np.linspace(-6, 6, 121)
_LONGEST_GAP = 1000  # standard deviations: a longer gap between modes is taken to be empty
_FARTHEST = 1e7  # standard deviations from a known peak
_FARTHEST_LOG = 20  # how far a look strays in the log or logit of a bounded parameter
_SHELLS = 48
_DOUBLINGS = 10  # of the distance along a line
_MOST_LINES = 8  # through starts


@dataclass(frozen=True, eq=False)
class Quantiles:
    """A law of independent coordinates, by their quantiles (columns) at the normal ``SCORES``."""

    table: Floats

    @classmethod
    def around(cls, start: Floats, box: Box) -> "Quantiles":
        """In place of a prior: uniform between two bounds, and else on every scale round start."""
        scores = SCORES[:, None]
        free = np.maximum(np.abs(start), 1) * np.sinh(1.5 * scores)
        near = start + np.where(box.bounded, 2 * scores, free)
        return cls(np.where(box.two_sided, log_ndtr(scores) - log_ndtr(-scores), near))

    @classmethod
    def between(cls, modes: list[Peak]) -> tuple["Quantiles", float]:
        """The law that is uniform in units of the modes' local width, and its longest side in them.

        Like Jeffreys' prior, it looks closely where modes are narrow: for a period, it is uniform
        in the frequency.
        """
        points = np.array([mode.point for mode in modes])
        widths = np.array([np.linalg.norm(mode.frame, axis=1) for mode in modes])
        columns, lengths = [], []
        for z, width in zip(points.T, widths.T, strict=True):
            z, width = np.sort(z), width[np.argsort(z)]
            gaps = np.minimum(np.diff(z) / np.maximum(width[1:], width[:-1]), _LONGEST_GAP)
            margin = 3 + gaps.sum() / 4  # beyond the outermost modes
            z = np.hstack([z[0] - margin * width[0], z, z[-1] + margin * width[-1]])
            along = np.cumsum([0, margin, *gaps, margin])
            columns.append(np.interp(ndtr(SCORES) * along[-1], along, z))
            lengths.append(along[-1])
        return cls(np.column_stack(columns)), max(lengths)

    def at(self, scores: Floats) -> Floats:
        """The points with these normal scores. Standard normal scores give draws from the law."""
        pairs = zip(scores.T, self.table.T, strict=True)
        return np.column_stack([np.interp(score, SCORES, column) for score, column in pairs])


def with_one_redrawn(peaks: list[Peak], draws: Floats, rng: np.random.Generator) -> Floats:
    """Copies of the peaks, each with one coordinate from a draw: one part may be right already."""
    count, d = draws.shape
    copies = rng.choice([peak.point for peak in peaks], count)
    return np.where(np.arange(d) == rng.integers(d, size=(count, 1)), draws, copies)


def on_spheres(density: LogDensity, home: Peak, size: int, rng: np.random.Generator) -> Floats:
    """Points in random directions from ``home``, at every scale of distance."""
    d = density.dimension
    pairs = int(np.clip(size // (2 * _SHELLS), 4, 32)) if d > 1 else 1
    spheres = _SHELLS * max(1, size // (64 * _SHELLS))
    nearest = math.sqrt(d) + 2
    outwards = ((np.arange(spheres) + rng.random()) / spheres) ** 2.5  # 2/3 within 150 × nearest
    radii = nearest * (_FARTHEST / nearest) ** outwards
    ways = directions((spheres, pairs, d), rng) @ home.frame.T
    return _moved(density, home, radii[:, None, None] * np.hstack([ways, -ways])).reshape(-1, d)


def standing_out(home: Peak, points: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """In each shell round ``home``, the point that is highest for its distance; and the outliers.

    An outlier rises alone from a shell where the density is nearly normal. So it lies on the skirt
    of another mode, even if no valley parts it from ``home``.
    """
    distances, alike = home.distance(points), min(len(points) // _SHELLS, 64)
    falls = np.minimum(home.height - heights, 1e200) / (1 + distances**2 / 2)  # 1, if normal
    order = np.argsort(distances)[: len(points) - len(points) % (_SHELLS * alike)]
    groups, shells = falls[order].reshape(-1, alike), order.reshape(_SHELLS, -1)
    scores = groups / (1e-100 + np.abs(np.median(groups, axis=1, keepdims=True)))
    best = points[shells[np.arange(_SHELLS), scores.reshape(shells.shape).argmin(axis=1)]]
    least, low, usual = np.quantile(falls[shells], [0, 0.02, 0.5], axis=1)
    return best, best[(np.abs(usual - 1) < 0.5) & (usual - least > 10 * (usual - low) + 1e-3)]


def on_lines(
    density: LogDensity, home: Peak, starts: Floats, size: int, rng: np.random.Generator
) -> Floats:
    """The points to which the density rises again, along lines out from ``home``.

    The lines follow each axis and the diagonal, or pass through the origin or the user's starts.
    """
    d = density.dimension
    sds = np.linalg.norm(home.frame, axis=1)
    aligned = np.vstack([np.diag(sds), sds, np.full(d, sds.min())])
    aligned *= 3 / home.length(aligned)[:, None]
    through = (np.vstack([np.zeros(d), starts[:_MOST_LINES]]) - home.point) / 8
    lines = np.vstack([aligned, through, -aligned, -through])
    per_doubling = int(np.clip(size // 128, 4, 64))
    multiples = 2 ** ((np.arange(_DOUBLINGS * per_doubling) + rng.random()) / per_doubling)
    points = _moved(density, home, multiples[:, None, None] * lines)
    heights = density(points)
    with np.errstate(invalid="ignore"):
        rose = np.diff(heights, axis=0, prepend=np.inf) > 1e-6 * (1 + np.abs(heights))
        return points[rose & (np.diff(heights, axis=0, append=np.inf) <= 0)]


def symmetric_to(home: Peak, rng: np.random.Generator) -> Floats:
    """Where changes of sign or of labels lead."""
    copies = np.tile(home.point, (4, 1))
    signs = rng.choice([-1, 1], copies.shape)
    return np.vstack([-home.point, signs * copies, rng.permuted(copies, axis=1)])


def directions(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Random unit vectors, along the last axis."""
    normal = rng.standard_normal(shape)
    return normal / np.linalg.norm(normal, axis=-1, keepdims=True)


def _moved(density: LogDensity, home: Peak, offsets: Floats) -> Floats:
    """``home`` plus the offsets, shortened where they would multiply a parameter beyond sense."""
    logs = np.abs(offsets[..., density.box.bounded])
    return home.point + offsets * (
        _FARTHEST_LOG / logs.max(axis=-1, initial=_FARTHEST_LOG, keepdims=True)
    )
