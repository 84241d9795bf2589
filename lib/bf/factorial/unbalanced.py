"""The average of B(g) over g in any design, by importance sampling on fixed Sobol points.

Each log g is first warped, so that a slice of the posterior through its mode becomes standard
normal. One normal proposal then usually gives four decimals from a few thousand points. But an
effect may also be explained by a random slope or by a correlated term, which gives the posterior an
arm or a second peak; a further normal component is then added where the weights are largest.

Independent scramblings of the points measure the error. Their seeds are fixed, so every run gives
the same number.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy import optimize, special
from scipy.interpolate import PchipInterpolator
from scipy.stats import qmc

from lib.bf.factorial.model import Model
from lib.checks import AccuracyError, Floats
from lib.numerics.replicates import error_of_sum

LogDensity = Callable[[Floats], Floats]

COPIES = 8
_FEWEST_POINTS, _MOST_POINTS = 2**8, 2**17  # in each copy, from the first component
_WANTED = 1.7e-4  # two models' errors together then stay under a quarter of the promised 1e-3
_MOST_COMPONENTS = 12
_HEAVY = 2.5  # a weight this many times the mean shows mass that the proposal lacks
_STEP = 1e-3  # for derivatives in log g
_SLICE = np.linspace(-3.4, 3.4, 69)  # 2 sinh of these are standard deviations, out to 30


class Sample(NamedTuple):
    """Weighted values of log g, with log B against the mean alone and its standard error."""

    log_b: float
    error: float
    log_g: Floats
    weights: Floats


class _Peak(NamedTuple):
    height: float
    mode: Floats
    precision: Floats

    def parabola(self, log_g: Floats) -> Floats:
        gap = log_g - self.mode
        return self.height - (gap @ self.precision * gap).sum(axis=-1) / 2


class _Normal(NamedTuple):
    """A component of the proposal."""

    share: float
    mean: Floats
    root: Floats  # the Cholesky factor of its covariance

    def density(self, z: Floats) -> Floats:
        standard = (z - self.mean) @ np.linalg.inv(self.root).T
        height = self.share / (np.diag(self.root) * math.tau**0.5).prod()
        return height * np.exp(-np.einsum("ij,ij->i", standard, standard) / 2)


def sample_g(model: Model, wanted: float = _WANTED) -> Sample:
    """Sample round each peak until the standard error of log B is below ``wanted``."""
    first = np.log(model.r**2)
    starts = [first, *(first + 8 * (np.arange(first.size) == k) for k in model.crossed)]
    peaks: list[_Peak] = []
    for peak in sorted((_climb(model, start) for start in starts), key=lambda x: -x.height):
        # Keep a peak that stands a deviation apart from the others, and may hold 1e-6 of the mass.
        apart = all(other.parabola(peak.mode) < other.height - 0.5 for other in peaks)
        if not peaks or (apart and peak.height > peaks[0].height - 14):
            peaks.append(peak)

    def part(k: int, log_g: Floats) -> Floats:
        """The posterior, shared out smoothly among the peaks."""
        return model.log_posterior(log_g) + (
            special.log_softmax([x.parabola(log_g) for x in peaks], axis=0)[k] if peaks[1:] else 0
        )

    parts = [
        _sample(partial(part, k), peak, wanted * math.exp((peaks[0].height - peak.height) / 2))
        for k, peak in enumerate(peaks)
    ]
    log_b = float(np.logaddexp.reduce([x.log_b for x in parts]))
    shares = [math.exp(x.log_b - log_b) for x in parts]
    return Sample(
        log_b,
        math.hypot(*(share * x.error for share, x in zip(shares, parts, strict=True))),
        np.concatenate([x.log_g for x in parts]),
        np.concatenate([share * x.weights for share, x in zip(shares, parts, strict=True)]),
    )


def _sample(log_p: LogDensity, peak: _Peak, wanted: float) -> Sample:
    warp, origin = _Warp(log_p, peak), np.zeros(peak.mode.size)
    # The second component is wide and slight: it looks for mass that the first misses.
    mixture = [_Normal(1, origin, warp.root), _Normal(0.003, origin, 1.8 * warp.root)]
    batches, places, drawn = [], [], np.zeros(_MOST_COMPONENTS, dtype=int)
    count = _FEWEST_POINTS
    while count <= _MOST_POINTS:
        for k, component in enumerate(mixture):
            normal = _normal_points(origin.size, count)[drawn[k] : count // (4 if k else 1)]
            if drawn[k] < (drawn_now := drawn[k] + len(normal)):
                z = component.mean + normal.reshape(-1, origin.size) @ component.root.T
                log_g, jacobian = warp(z)
                p = np.exp(log_p(log_g) - peak.height) * jacobian
                batches.append((z, log_g, p, np.full(p.size, k)))
                places.append(np.arange(drawn[k], drawn_now).repeat(COPIES))
                drawn[k] = drawn_now
        z, log_g, p, source = map(np.concatenate, zip(*batches, strict=True))
        ratio = p / sum(component.density(z) for component in mixture)
        volume = np.array([x.share for x in mixture])[source] / (COPIES * drawn[source])
        total = ratio @ volume
        weights = ratio * volume / total
        # Half the points give 2.8 times the error at most, so a smaller spread is luck.
        early = np.concatenate(places) < drawn[source] // 2
        error = max(error_of_sum(weights, COPIES), error_of_sum(2 * weights * early, COPIES) / 2.8)
        lacking = np.maximum(ratio / total - _HEAVY, 0) * volume
        if lacking.max() > wanted / 4 and len(mixture) < _MOST_COMPONENTS:
            mixture.append(_covering(z, lacking))
        elif error > wanted:
            count *= 2
        else:
            return Sample(peak.height + math.log(total), error, log_g, weights)
    raise AccuracyError(
        "The average over the priors did not settle to three decimals; drop a term that the data "
        "can hardly tell from the others."
    )


def _covering(z: Floats, lacking: Floats) -> _Normal:
    """A component over the mass that is lacking near the point where most is."""
    dimension = z.shape[1]
    near = lacking * np.exp(-((z - z[lacking.argmax()]) ** 2).sum(axis=1) / (8 * dimension))
    weights = near / near.sum()
    mean, known, assumed = weights @ z, 1 / (weights @ weights), dimension + 2
    scatter = (z - mean).T * weights @ (z - mean)
    covariance = (known * 1.5 * scatter + assumed * np.eye(dimension)) / (known + assumed)
    return _Normal(3 * near.sum(), mean, np.linalg.cholesky(covariance))


@lru_cache(maxsize=64)
def _normal_points(dimension: int, count: int) -> Floats:
    """Normal quantiles of the first Sobol points, with shape (count, copies, dimension)."""
    seeds = np.random.default_rng(0).spawn(COPIES)
    copies = [qmc.Sobol(dimension, rng=seed).random(count) for seed in seeds]
    return special.ndtri(np.stack(copies, axis=1) + 2.0**-31)


def _climb(model: Model, start: Floats) -> _Peak:
    steps = _STEP * np.eye(start.size)

    def fall(x: Floats) -> tuple[float, Floats]:
        values = -model.log_posterior(np.vstack([x, x + steps, x - steps]))
        return values[0], np.subtract(*values[1:].reshape(2, -1)) / (2 * _STEP)

    bounds = [(x - 30, x + 60) for x in start]  # keeps the first strides within the floats
    best = optimize.minimize(fall, start, jac=True, bounds=bounds, options={"ftol": 1e-10})
    rows, columns = np.triu_indices(start.size)
    moves = 5 * (steps[rows] + steps[columns])
    sides = model.log_posterior(best.x + np.vstack([moves, -moves])).reshape(2, -1)
    along = np.zeros((start.size, start.size))  # the curvature along each e_i + e_j
    along[rows, columns] = along[columns, rows] = -(sides.sum(0) + 2 * best.fun) / (5 * _STEP) ** 2
    own = np.diag(along) / 4
    values, vectors = np.linalg.eigh((along - own - own[:, None]) / 2)
    return _Peak(-best.fun, best.x, vectors * np.maximum(values, 0.05) @ vectors.T)


class _Warp:
    """A smooth map from z to log g, one coordinate at a time."""

    def __init__(self, log_p: LogDensity, peak: _Peak) -> None:
        _, mode, precision = peak
        covariance = np.linalg.inv(precision)
        sd = np.sqrt(np.diag(covariance))
        self.root = np.linalg.cholesky(covariance / np.outer(sd, sd))
        offsets = np.multiply.outer(sd, 2 * np.sinh(_SLICE))
        points = mode + offsets[:, :, None] * np.eye(sd.size)[:, None]
        slices = log_p(points.reshape(-1, sd.size)).reshape(offsets.shape)
        # A slice is narrower than its margin, so it is flattened by the ratio of their variances.
        slices = (slices - slices.max(axis=1)[:, None]) / (np.diag(precision) * sd**2)[:, None]
        density = (np.exp(slices) + 1e-12) * np.cosh(_SLICE)
        cells = density / density.sum(axis=1, keepdims=True)
        below, above = (
            cells.cumsum(axis=1) - cells / 2,
            cells[:, ::-1].cumsum(axis=1)[:, ::-1] - cells / 2,
        )
        z = np.sign(below - above) * -special.ndtri(np.minimum(below, above))
        self.maps = [
            PchipInterpolator(*pair) for pair in zip(z, mode[:, None] + offsets, strict=True)
        ]

    def __call__(self, z: Floats) -> tuple[Floats, Floats]:
        """log g, and the Jacobian, which is 0 beyond the slices."""
        log_g, jacobian = np.empty_like(z), np.ones(len(z))
        for k, to_log_g in enumerate(self.maps):
            inside = np.clip(z[:, k], *to_log_g.x[[1, -2]])
            log_g[:, k] = to_log_g(inside)
            jacobian *= to_log_g(inside, nu=1) * (inside == z[:, k])
        return log_g, jacobian
