"""Mixtures of multivariate t laws: the proposals for importance and bridge sampling.

Component k is mean_k + F_k z / √(χ²_ν / ν), for a standard normal vector z, a frame F_k, and
ν degrees of freedom of its own.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import gammaincinv, gammaln, ndtri, softmax

from lib.checks import AccuracyError, Floats, Integers
from lib.selection._sampler.peaks import Peak, invert

_DEGREES = np.array([0.5, 1, 2, 4, 8, 16, 40, 200])
_BLOCK = 2048  # points whose distances from a hundred components stay in the processor's cache


@dataclass(frozen=True, eq=False)
class TMixture:
    """K weights, means (K, d), frames (K, d, d) and degrees of freedom."""

    weights: Floats
    means: Floats
    frames: Floats
    degrees: Floats

    @classmethod
    def around(cls, peaks: list[Peak], degrees: float, evenness: float = 0.1) -> "TMixture":
        """A component on each peak, weighted by its mass but for a share that is spread evenly."""
        masses = softmax([peak.log_mass for peak in peaks])
        return cls(
            (1 - evenness) * masses + evenness / len(peaks),
            np.array([peak.point for peak in peaks]),
            np.array([peak.frame for peak in peaks]),
            np.full(len(peaks), float(degrees)),
        )

    @classmethod
    def fitted_to(cls, points: Floats) -> "TMixture":
        """The one t law that fits a sample."""
        low, centre, high = np.quantile(points, [0.16, 0.5, 0.84], axis=0)
        widths = np.maximum((high - low) / 2, 1e-6 * np.ptp(points, axis=0))
        if not widths.all():
            raise AccuracyError("The chains did not move; declare the parameters' bounds.")
        return cls.around([Peak(centre, 0.0, np.diag(widths))], 8).refitted(points, iterations=8)

    @property
    def dimension(self) -> int:
        """The number of parameters."""
        return self.means.shape[1]

    def __len__(self) -> int:
        return len(self.weights)

    def blended(self, other: "TMixture", share: float) -> "TMixture":
        """The mixture that gives ``share`` of its weight to another."""
        return TMixture(
            np.append((1 - share) * self.weights, share * other.weights),
            np.vstack([self.means, other.means]),
            np.vstack([self.frames, other.frames]),
            np.append(self.degrees, other.degrees),
        )

    def with_degrees(self, degrees: float) -> "TMixture":
        """The same components, with tails at least as heavy as these degrees of freedom give."""
        return replace(self, degrees=np.minimum(self.degrees, degrees))

    @cached_property
    def _inverses(self) -> tuple[Floats, Floats]:
        return invert(self.frames)

    def whitened(self, k: int, points: Floats) -> Floats:
        """The points in the frame of component k."""
        return (points - self.means[k]) @ self._inverses[0][k].T

    def squared_distances(self, points: Floats) -> Floats:
        """From each component (rows) to each point (columns)."""
        columns, squares = points.T.copy(), np.empty((len(self), len(points)))
        for inverse, mean, row in zip(self._inverses[0], self.means, squares, strict=True):
            whitened = inverse @ (columns - mean[:, None])
            np.einsum("in,in->n", whitened, whitened, out=row)
        return squares

    def split_density(self, squares: Floats) -> tuple[Floats, Floats]:
        """The log density at points with these squared distances, and each component's share."""
        log_scales = np.log(self.weights) - self._inverses[1]
        terms = log_scales[:, None] + _log_t(squares, self.degrees[:, None], self.dimension)
        top = terms.max(axis=0)
        shares = np.exp(np.maximum(terms - top, -700))  # underflow is slow
        total = shares.sum(axis=0)
        return top + np.log(total), shares / total

    def logpdf(self, points: Floats) -> Floats:
        """The log density."""
        blocks = np.split(points, range(_BLOCK, len(points), _BLOCK))
        return np.hstack([self.split_density(self.squared_distances(x))[0] for x in blocks])

    def place(self, labels: Integers, whitened: Floats) -> Floats:
        """The points with these coordinates in the frames of these components."""
        points = np.empty_like(whitened)
        for k in np.flatnonzero(np.bincount(labels)):
            own = np.flatnonzero(labels == k)
            points[own] = self.means[k] + whitened.take(own, axis=0) @ self.frames[k].T
        return points

    def from_uniforms(self, uniforms: Floats, *, paired: bool = False) -> Floats:
        """Draws from rows of d + 2 uniform numbers: the component, the scale and z.

        If ``paired``, they are followed by their mirror images in their components' means.
        """
        labels = np.searchsorted(np.cumsum(self.weights)[:-1], uniforms[:, 0])
        half = self.degrees[labels] / 2
        scales = np.sqrt(half / gammaincinv(half, uniforms[:, 1]))
        points = self.place(labels, scales[:, None] * ndtri(uniforms[:, 2:]))
        return np.vstack([points, 2 * self.means[labels] - points]) if paired else points

    def draw(self, size: int, rng: np.random.Generator) -> Floats:
        """Independent draws."""
        return self.from_uniforms(rng.random((size, self.dimension + 2)))

    def refitted(
        self, points: Floats, iterations: int, weights: Floats | None = None
    ) -> "TMixture":
        """Steps of the EM algorithm, for points whose weights, equal by default, sum to 1."""
        weights = np.full(len(points), 1 / len(points)) if weights is None else weights
        mixture, size = self, 1 / float(weights @ weights)
        for _ in range(iterations):
            squares = mixture.squared_distances(points)
            shares = mixture.split_density(squares)[1] * weights
            totals = shares.sum(axis=1)
            kept = np.flatnonzero(totals >= min(totals.max(), (self.dimension + 2) / size))
            parts = [mixture._renewed(int(k), points, shares[k], squares[k], size) for k in kept]
            mixture = TMixture(
                totals[kept] / totals[kept].sum(), *map(np.array, zip(*parts, strict=True))
            )
        return mixture

    def _renewed(
        self, k: int, points: Floats, shares: Floats, squares: Floats, size: float
    ) -> tuple[Floats, Floats, float]:
        """The mean, frame and degrees of freedom of component k after one step."""
        d, count = self.dimension, size * shares.sum()
        own = shares > 1e-4 * shares.mean()
        shares, squares, whitened = shares[own], squares[own], self.whitened(k, points[own])
        degrees = _DEGREES[(_log_t(squares, _DEGREES[:, None], d) @ shares).argmax()]
        pull = shares / (degrees + squares)  # a t law discounts far points
        pull /= pull.sum()
        centre = pull @ whitened
        whitened -= centre
        spreads, axes = np.linalg.eigh((whitened.T * pull) @ whitened)
        # Keep a little of the old shape, so that few points cannot flatten the component.
        spreads = np.maximum(spreads, 1e-12 * spreads[-1] + 1e-100)
        spreads += d / count * np.exp(np.log(spreads).mean()) / 4
        frame = self.frames[k]
        return self.means[k] + frame @ centre, frame @ axes * np.sqrt(spreads), degrees

    def divided(self, points: Floats, most: int) -> "TMixture":
        """Split the heaviest components, each along its skew, to make at most ``most``."""
        squares = self.squared_distances(points)
        pulls = self.split_density(squares)[1] * np.log1p(squares) / np.sqrt(1 + squares)
        chosen = np.argsort(-self.weights)[: max(most - len(self), 0)]
        shifts = np.zeros_like(self.means)
        for k in chosen:
            skew = pulls[k] @ self.whitened(k, points)
            shifts[k] = 0.7 * self.frames[k] @ (skew / np.linalg.norm(skew))
        weights = self.weights.copy()
        weights[chosen] /= 2
        order = np.append(np.arange(len(self)), chosen)
        means = np.vstack([self.means + shifts, (self.means - shifts)[chosen]])
        return TMixture(weights[order], means, self.frames[order], self.degrees[order])


def _log_t(squares: Floats, degrees: Floats, d: int) -> Floats:
    """The log density of the standard t law in d dimensions, at these squared distances."""
    constant = gammaln((degrees + d) / 2) - gammaln(degrees / 2) - d / 2 * np.log(degrees * math.pi)
    return constant - (degrees + d) / 2 * np.log1p(squares / degrees)
