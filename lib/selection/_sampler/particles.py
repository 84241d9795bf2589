"""A population of Markov chains that explores a density p, with a t mixture q as its guide.

A move keeps part of a point's position in its component of q and redraws the rest, which leaves q
unchanged. Accepting it with probability (w'/w)^β, for w = p/q, leaves q^(1−β) p^β unchanged. The
chains therefore gather wherever q gives too little weight, which independent draws cannot show.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from lib.checks import AccuracyError, Floats, Integers, Mask
from lib.selection._sampler.peaks import Surface
from lib.selection._sampler.t_mixture import TMixture

_MOST_STAGES = 60
_MOVES_PER_STAGE = 5


@dataclass(frozen=True, eq=False)
class Particles:
    """Points, with log p at each."""

    points: Floats
    heights: Floats

    def log_weights(self, guide: TMixture) -> Floats:
        """log p − log q at each point."""
        return self.heights - guide.logpdf(self.points)

    def __getitem__(self, chosen: Integers | Mask | np.intp) -> "Particles":
        return Particles(self.points[chosen], self.heights[chosen])

    def refreshed(
        self, drawn: "Particles", guide: TMixture, rng: np.random.Generator
    ) -> "Particles":
        """Replace up to half of the particles by draws from the guide, chosen by their weights.

        Weights move mass between regions at once, where chains would have to walk.
        """
        drawn = drawn[np.isfinite(drawn.heights)]
        if not len(drawn.heights):
            return self
        weights = softmax(drawn.log_weights(guide))
        count = min(len(self.heights) // 2, round(10 * effective_size(weights)))
        new = drawn[rng.choice(len(weights), count, p=weights)]
        kept = self[rng.permutation(len(self.heights))[count:]]
        return Particles(np.vstack([new.points, kept.points]), np.append(new.heights, kept.heights))

    def moved(
        self,
        surface: Surface,
        guide: TMixture,
        moves: int,
        rng: np.random.Generator,
        power: float = 1.0,
        band: tuple[float, float] = (-np.inf, np.inf),
    ) -> "Particles":
        """The particles after some Metropolis moves at the power β, keeping log p in a band."""
        points, heights = self.points.copy(), self.heights.copy()
        count, d = points.shape
        squares = guide.squared_distances(points)
        log_q, shares = guide.split_density(squares)
        for _ in range(moves):
            labels, left = np.zeros(count, np.intp), rng.random(count)
            for share in shares[:-1]:  # many times as fast as cumsum down the columns
                left -= share
                labels += left > 0
            degrees = guide.degrees[labels]
            spread = (degrees + squares[labels, np.arange(count)]) / rng.chisquare(degrees + d)
            fresh = np.minimum(10 ** rng.uniform(-1.3, 0.5, (count, 1)), 1)  # small to complete
            noise = np.sqrt(spread)[:, None] * rng.standard_normal((count, d))
            trials = guide.place(labels, fresh * noise)
            trials += np.sqrt(1 - fresh**2) * (points - guide.means[labels])
            new_heights, new_squares = surface(trials), guide.squared_distances(trials)
            new_log_q, new_shares = guide.split_density(new_squares)
            gain = power * ((new_heights - new_log_q) - (heights - log_q))
            taken = gain > -rng.exponential(size=count)
            taken &= (band[0] <= new_heights) & (new_heights <= band[1])
            points[taken] = trials[taken]
            for old, new in (
                (heights, new_heights),
                (log_q, new_log_q),
                (squares, new_squares),
                (shares, new_shares),
            ):
                np.copyto(old, new, where=taken)
        return Particles(points, heights)


def temper(surface: Surface, guide: TMixture, count: int, rng: np.random.Generator) -> Particles:
    """Carry draws from q to p by raising β from 0 to 1, resampling and moving at each stage."""
    points = guide.draw(count, rng)
    particles, remaining = Particles(points, surface(points)), 1.0
    for _ in range(_MOST_STAGES):
        log_weights = particles.log_weights(guide)
        alive = np.isfinite(log_weights).sum()
        if not alive:
            break
        rise = remaining
        while effective_size(softmax(rise * log_weights)) < 0.4 * alive and rise > 1e-300:
            rise /= 2
        chosen = rng.choice(count, count, p=softmax(rise * log_weights))
        remaining -= rise
        particles = particles[chosen].moved(surface, guide, _MOVES_PER_STAGE, rng, 1 - remaining)
        if remaining <= 0:
            return particles
    raise AccuracyError(
        "The posterior's mass could not be located. Check that the posterior is proper, "
        "declare any bounds, and start nearer to the bulk of it."
    )


def effective_size(weights: Floats) -> float:
    """How many equally weighted draws these weights, which sum to 1, are worth."""
    return float(1 / (weights @ weights))
