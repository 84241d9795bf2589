"""Fit a proposal q to a density p, sample from it, and check that q covers p.

Where Laplace's approximations nearly fit, weighted draws refit them (Cappé and others, 2008).
Elsewhere that is not enough, since importance sampling fails silently where q neglects part of p:
no draw lands there, so nothing in the sample shows the loss. Markov chains then run beside the
draws, and q grows until the chains find no such place.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from lib.checks import AccuracyError, Floats
from lib.numerics.logspace import log_mean
from lib.selection._sampler.log_density import LogDensity
from lib.selection._sampler.mode_search import MANY_MODES
from lib.selection._sampler.normal_scores import NormalScores
from lib.selection._sampler.particles import Particles, temper
from lib.selection._sampler.peaks import Peak, axis_frames
from lib.selection._sampler.sobol_sample import Sample, doubling_samples
from lib.selection._sampler.t_mixture import TMixture
from lib.selection._sampler.tails import heavy_tails

LARGEST_ERROR = 0.03
_UNREACHED = 0.002  # mass that thin, curved tails can hide from both chains and draws
_NEARLY_NORMAL, _HEAVY = 40, 3  # degrees of freedom: to fit the bulk, and to bound the weights
_REGULAR = 0.7  # efficiency of Laplace's approximation, for a posterior that is all but normal
_PARTICLES = 4096
_MOVES = 20
# For each round, the cost 1 + χ²(p, q) below which to sample, and above which to give up. A round
# of fitting is cheaper than a large sample, so early rounds ask for much; the last is lenient.
_AFFORDABLE = (1e-9, 1.2, 1.45, 1.8, 2.25, 2.8, 3.45, 125)
_HOPELESS = (math.inf, math.inf, math.inf, 250, 200, 170, 140, 125)
_ROUNDS = len(_AFFORDABLE)
_LEVELS_UP, _LEVELS_DOWN = 18, 8  # each holds a quarter of the mass of the one before

Checked = tuple[Sample, float]  # with the standard error of its log m


def checked_sample(
    density: LogDensity,
    peaks: list[Peak],
    start: Floats,
    target_error: float,
    rng: np.random.Generator,
) -> Checked:
    """An importance sample of the density, from a proposal that starts on the peaks."""
    modes = [peak for peak in peaks if peak.converged]
    many = len(modes) >= MANY_MODES
    probed = modes[:1] if many else modes
    tails = [tail for mode in probed for tail in heavy_tails(density, mode, rng)]
    found = None
    if many or (len(modes) == len(peaks) and not tails):
        found = _from_laplace(density, peaks, tails, target_error, rng)
    if found is None:
        height = density(start[None])
        at_start = Peak(start, float(height[0]), axis_frames(density, start[None], height)[0])
        found = _from_chains(density, [*peaks, *tails, at_start], len(modes), target_error, rng)
    return found


def _from_laplace(
    density: LogDensity,
    peaks: list[Peak],
    tails: list[Peak],
    target_error: float,
    rng: np.random.Generator,
) -> Checked | None:
    """Laplace's approximations, refitted to weighted draws. None if the weights stay uneven."""
    many = len(peaks) >= MANY_MODES
    for_each_mode, least = (2**10, 2**12) if density.dimension <= 5 else (2**11, 2**14)
    size = min(for_each_mode * 2 ** math.ceil(math.log2(len(peaks))), 2**15)
    proposal = fitted = TMixture.around(peaks, degrees=16)
    # A defensive mixture bounds the weights wherever the fit is too thin.
    defence, share = fitted.with_degrees(_HEAVY), 1 / 16
    if many:  # then mass lies between the modes too, and on modes too slight to be found
        evenly = TMixture.around(peaks, degrees=16, evenness=1).draw(_PARTICLES, rng)
        spread = TMixture.fitted_to(evenly).with_degrees(_HEAVY)
        defence, share = _chained([defence, spread, TMixture.around(tails or peaks, 2)], 0.5), 1 / 4
        proposal, least = fitted.blended(defence, share), 2**16
    for _ in range(2 if many else 1):
        pilot = next(doubling_samples(density, proposal, size, rng, paired=True))
        if pilot.efficiency < (0.02 if many else 0.15):
            return None
        fitted = fitted.refitted(pilot.points, 2, pilot.shares)
        if not many and pilot.efficiency > _REGULAR:  # then thinner tails halve the draws needed
            share, least = share / 2, max(least // 2, 2**12)
        else:
            fitted = fitted.with_degrees(_NEARLY_NORMAL)
        proposal = fitted.blended(defence, share)
    for sample in doubling_samples(density.with_gaps, proposal, max(least, size), rng, paired=True):
        # With many modes, chains add little: it is enough that no single draw moves the estimate.
        even = sample.efficiency > 0.4 and sample.shares.max() * len(sample.points) < 40
        if not (sample.efficiency > 0.05 if many else even):
            break
        if sample.suffices(target_error) and (even or sample.shares.max() < _UNREACHED):
            return sample, math.hypot(sample.error, 0 if even else _UNREACHED)
        if sample.suffices(0):
            break
    return None


def _from_chains(
    density: LogDensity,
    seeds: list[Peak],
    modes: int,
    target_error: float,
    rng: np.random.Generator,
) -> Checked:
    """A mixture fitted to chains that start round the seeds; ``modes`` of these are true maxima."""
    guide = TMixture.around(seeds, degrees=_HEAVY, evenness=0.5)
    particles = temper(density, guide, _PARTICLES, rng)
    bulk = TMixture.fitted_to(particles.points)
    if not modes:  # then no one has yet looked for tails that never fall
        best = particles[particles.heights.argmax()]
        heavy_tails(density, Peak(best.points, float(best.heights), bulk.frames[0]), rng)

    # Chains enter the ends of a funnel too slowly to weigh them, so nested levels lead the way.
    d, top = density.dimension, max(seed.height for seed in seeds)
    up: list[_Level] = []
    down: list[_Level] = []
    level = first = _Level(particles, bulk, -math.inf)
    while level.particles.heights.max() < top - 3 - d / 8 and len(up) < _LEVELS_UP:
        up.append(level := _next_level(density, level, rng, upwards=True))
    level = first
    while particles.heights.var() > d + 1 and len(down) < _LEVELS_DOWN:  # a normal law's is d / 2
        down.append(level := _next_level(density, level, rng, upwards=False))
    ladders = [_chained([step.guide for step in end], 0.75) for end in (up, down) if end]
    defence, share = _chained([*ladders, guide], 0.5), 0.03 + 0.12 * len(ladders)

    found, particles = _refine(
        density.with_gaps, particles, guide, defence, share, target_error, rng
    )
    if found is None and modes <= 1 and not up:
        found = _refine_in_normal_scores(density, particles, target_error, rng)
    elif found is not None and len(up) == _LEVELS_UP:
        sample, error = found  # the funnel goes on beyond the last level, which must be near empty
        beyond = float(sample.shares[sample.heights > up[-1].floor].sum())
        found = (sample, math.hypot(error, 2 * beyond)) if beyond < _UNREACHED else None
    if found is None:
        raise AccuracyError(
            "The estimate did not converge: no proposal covered the posterior. Check that it is "
            "proper, declare any bounds, and straighten funnels (write a group effect as "
            "scale × standard normal). If the function loses its digits far out, bound it there."
        )
    return found


class _Level(NamedTuple):
    """Chains that are held above or below some height, and a t law fitted to them."""

    particles: Particles
    guide: TMixture
    floor: float


def _next_level(
    density: LogDensity, level: _Level, rng: np.random.Generator, *, upwards: bool
) -> _Level:
    """Subset simulation (Au and Beck, 2001): copy the highest or lowest quarter; keep it there."""
    particles, guide, _ = level
    low, high = np.quantile(particles.heights, [0.25, 0.75])
    floor, ceiling = (high, np.inf) if upwards else (-np.inf, low)
    beyond = np.flatnonzero((floor <= particles.heights) & (particles.heights <= ceiling))
    particles = particles[rng.choice(beyond, _PARTICLES // 2)]
    for _ in range(2):
        guide = guide.refitted(particles.points, iterations=3).with_degrees(8)
        points = guide.draw(2 * _PARTICLES, rng)
        drawn = Particles(points, density(points))
        drawn = drawn[(floor <= drawn.heights) & (drawn.heights <= ceiling)]
        particles = particles.refreshed(drawn, guide, rng)
        particles = particles.moved(density, guide, _MOVES // 4, rng, band=(floor, ceiling))
    return _Level(particles, guide, floor)


def _chained(mixtures: list[TMixture], ratio: float) -> TMixture:
    """One mixture, in which each of these leaves the share ``ratio`` to those that follow it."""
    return reduce(lambda rest, first: first.blended(rest, ratio), mixtures[::-1])


def _refine(
    log_p: Callable[[Floats], Floats],
    particles: Particles,
    fitted: TMixture,
    defence: TMixture,
    share: float,
    target_error: float,
    rng: np.random.Generator,
) -> tuple[Checked | None, Particles]:
    """Fit ever larger mixtures to the chains, and move the chains by them, until the two agree."""
    most = min(16, _PARTICLES // (25 * fitted.dimension))  # 25 chains a component and dimension
    for number in range(1, _ROUNDS + 1):
        if number > 1:
            fitted = fitted.divided(particles.points, most)
        fitted = fitted.refitted(particles.points, iterations=8)
        proposal = fitted.with_degrees(_NEARLY_NORMAL).blended(fitted.with_degrees(2), 0.1)
        proposal = proposal.blended(defence, share)
        samples = doubling_samples(log_p, proposal, 2**14, rng)
        pilot = next(samples)
        particles = particles.refreshed(Particles(pilot.points, pilot.heights), proposal, rng)
        particles = particles.moved(log_p, proposal, _MOVES, rng)
        # The mean weight under the posterior is 1 + χ²(p, q), the cost of one effective draw.
        log_cost = log_mean(particles.log_weights(proposal)) - pilot.log_m
        if log_cost > math.log(_HOPELESS[number - 1]):
            break
        if log_cost < math.log(_AFFORDABLE[number - 1]):
            sample = next(sample for sample in samples if sample.suffices(target_error))
            particles = particles.moved(log_p, proposal, _MOVES, rng)
            unseen = _unseen_share(particles, proposal, sample)
            error = math.hypot(sample.error, unseen, _UNREACHED * (fitted.dimension > 1))
            covered = unseen <= (1.5 * _UNREACHED if number < _ROUNDS else LARGEST_ERROR)
            if covered and error <= max(target_error, LARGEST_ERROR):
                return (sample, error), particles
    return None, particles


def _unseen_share(particles: Particles, proposal: TMixture, sample: Sample) -> float:
    """Twice the mass, by chains or by draws, under weights too rare to be averaged.

    Those are the ten largest, if over 20 times the mean. Where such weights hold mass, still rarer
    ones that neither chains nor draws have met hold about as much again.
    """
    cutoff = max(np.partition(sample.log_weights, -10)[-10], sample.log_m + math.log(20))
    by_chains = np.mean(particles.log_weights(proposal) >= cutoff)
    return 2 * float(max(by_chains, sample.shares[sample.log_weights >= cutoff].sum()))


def _refine_in_normal_scores(
    density: LogDensity, particles: Particles, target_error: float, rng: np.random.Generator
) -> Checked | None:
    """Try again after making each margin normal, which suits many separately skewed parameters."""
    margins = NormalScores(particles.points)

    def log_p(scores: Floats) -> Floats:
        points, log_jacobian = margins.points(scores)
        return density.with_gaps(points) + log_jacobian

    scores = margins.scores(particles.points)
    fitted, particles = TMixture.fitted_to(scores), Particles(scores, log_p(scores))
    defence = fitted.with_degrees(_HEAVY)
    found, _ = _refine(log_p, particles, fitted, defence, 0.03, target_error, rng)
    if found is None:
        return None
    sample, error = found
    return replace(sample, points=margins.points(sample.points)[0]), error
