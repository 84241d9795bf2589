"""Follow rays outwards, for mass that a peak's curvature hides, endless tails and lost digits."""

import math

import numpy as np

from lib.checks import AccuracyError, Floats
from lib.selection._sampler.candidates import directions
from lib.selection._sampler.log_density import LogDensity
from lib.selection._sampler.peaks import ImproperError, Peak

_RADII = 2.0 ** np.arange(3, 60)  # in standard deviations
_SLIGHT = -9  # log share of mass, 1e-4, in a tail that needs no component of its own
_GONE = -500  # log share of mass at which a ray is given up
_MOST_TAILS = 8
_STRIDE = 4  # in the logarithm of a parameter, whose noisy stretch is about 10 long
_REACHES = range(4 * _STRIDE, 64, _STRIDE)  # nearer noise, such as chaos, may have mass behind it
_LARGEST_HEIGHT = 1e9  # a greater one is noisy by its size alone
_AT_THE_FENCE = 5e-4  # of the mass, in the last stride: then what lies beyond may matter


def fence_off_noise(density: LogDensity, centre: Floats) -> None:
    """Trust the density only until rounding swamps it, along each axis from ``centre``.

    A beta-binomial likelihood, for one, is noise once its shapes pass 1e14, and further out it is
    smooth again but wrong. Under a heavy-tailed prior, that nonsense would outweigh the posterior.
    """
    d = density.dimension
    rays, fence = np.vstack([-np.eye(d), np.eye(d)]), np.repeat([-np.inf, np.inf], d)
    alive, tops = np.arange(2 * d), np.full(2 * d, density(centre[None])[0])
    for reach in _REACHES:
        points = centre + reach * rays[alive]
        heights = density(points)
        noisy = density.is_noise(points) & (np.abs(heights) < _LARGEST_HEIGHT)
        fence[alive[noisy]] = (points - _STRIDE * rays[alive])[noisy, alive[noisy] % d]
        tops[alive] = np.maximum(tops[alive], heights)
        if not (alive := alive[~noisy & (heights > tops[alive] + _GONE)]).size:
            break
    density.fence = fence.reshape(2, d) if np.isfinite(fence).any() else None


def refuse_mass_at_the_fence(density: LogDensity, z: Floats, shares: Floats) -> None:
    """Refuse a posterior that has not died away where the function loses its digits."""
    if density.fence is not None:
        close = (np.abs(z - density.fence[:, None]) < _STRIDE).any(axis=(0, 2))
        if shares[close].sum() > _AT_THE_FENCE:
            raise AccuracyError(
                f"Rounding swamps the function beyond {density.words(z[(close * shares).argmax()])}"
                ", where the posterior still has mass. Give that parameter a proper prior with a "
                "lighter tail or a bound, or write the function so that it keeps its digits."
            )


def heavy_tails(density: LogDensity, peak: Peak, rng: np.random.Generator) -> list[Peak]:
    """Stretched copies of a peak, wherever its tails hold mass. Refuses tails that never fall.

    Along a ray, the mass for each doubling of the radius r goes as r × density if the ray stands
    for one direction, and as r^d × density if it stands for all.
    """
    d = density.dimension
    unit = np.linalg.norm(peak.frame, axis=1, keepdims=True)
    alone = np.diag(unit[:, 0]) / peak.length(np.diag(unit[:, 0]))[:, None]
    along = peak.frame / unit @ peak.frame.T  # one parameter moves and the others follow
    generic = directions((3, d), rng) @ peak.frame.T
    rays = np.vstack([generic, alone, along])
    powers = np.tile(np.append(np.full(3, d), np.ones(2 * d)), 2)
    rays = np.vstack([rays, -rays])
    masses = np.full((len(rays), len(_RADII)), -np.inf)  # log, relative to a normal peak's bulk
    alive = np.arange(len(rays))
    for j, radius in enumerate(_RADII):
        k = powers[alive]
        points = peak.point + (radius * np.sqrt(k))[:, None] * rays[alive]
        masses[alive, j] = density(points) - peak.height + k * (math.log(radius) + 0.5)
        high = masses[alive, j] > _SLIGHT
        masses[alive[high][density.is_noise(points[high])], j] = -np.inf
        alive = alive[masses[alive, j] > _GONE]
        if not alive.size:
            break

    stretched = []
    for ray, power, mass in zip(rays, powers, masses, strict=True):
        last = np.sum(np.isfinite(mass)) - 1
        rises = np.diff(mass[max(last - 3, 0) : last + 1])
        # A power of r rises steadily, which a field of low modes does not.
        if last >= 3 and rises.min() > -1e-3 and np.ptp(rises) < 0.1:
            raise ImproperError(f"towards {density.words(peak.point + _RADII[last] * ray)}")
        if mass.max() > _SLIGHT:
            radius = _RADII[mass.argmax()]
            if power == d:
                frame = radius * peak.frame
            else:
                unit_ray = np.linalg.solve(peak.frame / unit, ray / unit[:, 0])
                frame = peak.frame + (radius - 1) * np.outer(ray, unit_ray)
            height = peak.height + mass.max() - power * math.log(radius)
            stretched.append(Peak(peak.point, height, frame))
    return sorted(stretched, key=lambda tail: -tail.log_mass)[:_MOST_TAILS]
