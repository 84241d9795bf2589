"""Tests on several observations from a family without a sufficient statistic.

The statistic is log B10 of the sample. Decisions are exact, but the law of that statistic is not
known, so error rates are averages over simulated samples and come with standard errors.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from lib.checks import AccuracyError, Floats, Numbers, as_floats
from lib.laws import restrict
from lib.models import IID
from lib.models.base import Data
from lib.models.priors import ConditionalPrior
from lib.regions import stat
from lib.testing.estimate import Estimate, Estimates
from lib.testing.hypotheses import Hypotheses
from lib.testing.loss import Loss
from lib.testing.neyman_pearson import Imbalance
from lib.testing.rule import Rule, Weighted, Zones, snapped, weight_at

CERTAIN = 1e300  # stands for an infinite log Bayes factor
_MAX_VALUES = 2 * 10**8  # simulated observations per estimate, which take some 20 seconds
_BLOCK = 2**20  # observations held in memory at once
_NODES = (64, 512, 4096)  # prior quantiles in each of three ever finer sums
_RESOLVED = 4  # a cutoff is set only by error rates that are this many standard errors from 0


def _mean(zones: Weighted, draws: Floats) -> Estimate:
    """The mean weight of the zones in which the draws fall.

    One made-up draw at each extreme enters the error, so that an event which was never seen is
    not reported as impossible.
    """
    values = weight_at(zones, snapped(draws, _ends(zones), _error))
    spread = np.append(values, [0, max(weight for _, weight in zones)]).std()
    return Estimate(values.mean(), spread / math.sqrt(values.size))


def _ends(zones: Weighted) -> tuple[float, ...]:
    return tuple(end for region, _ in zones for end in region.ends)


def _error(log_b10: Numbers) -> Numbers:
    """A bound on the numerical error of the statistic."""
    return 1e-10 * (1 + np.abs(log_b10))


def _or_bound(
    log_m: Floats, error: Floats, log_other: Floats, error_other: Floats
) -> tuple[Floats, Floats]:
    """A sum and its error, with a bound in place of a sum whose every node missed the support.

    What hides between two nodes is about one node's worth, which is the other sum's error.
    """
    # Taken only once the other sum is good to 1%, and with an error that keeps near cases in doubt.
    missed = (log_m == -np.inf) & (error_other < 0.01)
    return np.where(missed, log_other + math.log(0.01), log_m), np.where(missed, 0.3, error)


@dataclass(frozen=True)
class Simulator:
    """Draws of log B10. The same seed is used for every θ, so that curves come out smooth."""

    problem: Hypotheses
    draws: int
    seed: int

    @property
    def model(self) -> IID:
        """The model, which has no sufficient statistic."""
        return cast(IID, self.problem.model)

    def _blocks(self) -> list[slice]:
        """The draws, in batches that fit in memory."""
        if self.draws * (n := self.model.n or 1) > _MAX_VALUES:
            raise ValueError(
                f"draws is {self.draws} and n is {n}, which is more than "
                f"{_MAX_VALUES:.0e} observations to simulate; give fewer draws."
            )
        step = max(_BLOCK // n, 1)
        return [slice(at, min(at + step, self.draws)) for at in range(0, self.draws, step)]

    def under(self, theta: float, cutoffs: tuple[float, ...] = (), stream: int = 0) -> Floats:
        """Draws under θ, accurate enough to fall on the right side of each of the ``cutoffs``."""
        rng = np.random.default_rng([self.seed, stream])
        samples = (self.model.sample(theta, b.stop - b.start, rng) for b in self._blocks())
        return np.concatenate([self._log_b10(block, cutoffs) for block in samples])

    def under_prior(self, is_h1: bool, cutoffs: tuple[float, ...]) -> Floats:
        """Draws with θ itself drawn from the prior on one hypothesis."""
        problem, rng = self.problem, np.random.default_rng([self.seed, 2 + is_h1])
        hypothesis = problem.h1 if is_h1 else problem.h0
        if hypothesis.is_point:
            return self.under(hypothesis.lo, cutoffs, stream=2 + is_h1)
        thetas = restrict(problem._require_prior(), hypothesis).rvs(self.draws, rng)
        samples = (self.model._numerics.sample_each(thetas[b], rng) for b in self._blocks())
        return np.concatenate([self._log_b10(block, cutoffs) for block in samples])

    def _log_b10(self, samples: Floats, cutoffs: tuple[float, ...]) -> Floats:
        """log B10 by coarse sums, then by finer ones and integrals where those leave doubt."""
        values, doubtful = np.empty(len(samples)), np.ones(len(samples), dtype=bool)
        priors = self.problem._priors
        for count in _NODES if any(prior.pieces for prior in priors) else ():
            (m0, e0), (m1, e1) = (
                self._coarse_marginal(samples[doubtful], p, count) for p in priors
            )
            with np.errstate(invalid="ignore"):
                if count > _NODES[0]:
                    (m0, e0), (m1, e1) = _or_bound(m0, e0, m1, e1), _or_bound(m1, e1, m0, e0)
                values[doubtful] = m1 - m0
                distance = np.abs(np.subtract.outer(m1 - m0, cutoffs)).min(axis=1, initial=np.inf)
                # Three times the sums' own disagreement, and half a node, is on the safe side.
                doubtful[doubtful] = ~(distance > 3 * (e0 + e1) + 0.5 / count)
            if not doubtful.any():
                break
        if doubtful.any():
            values[doubtful] = -self.model._numerics.log_b01(samples[doubtful], *priors).value
        return np.clip(np.where(np.isnan(values), CERTAIN, values), -CERTAIN, CERTAIN)

    def _coarse_marginal(
        self, samples: Floats, prior: ConditionalPrior, count: int
    ) -> tuple[Floats, Floats]:
        """log m by a sum over prior quantiles, and how far its odd and even terms disagree."""
        thetas, log_weights = prior.nodes(count)
        terms = self.model._members.log_likelihoods(thetas, samples) + log_weights[:, None]
        atoms = np.logaddexp.reduce(terms[: prior.atoms.size], initial=-np.inf)
        spread = terms[prior.atoms.size :]
        with np.errstate(invalid="ignore"):
            odd, even = (
                np.logaddexp.reduce(spread[start::2] + math.log(2), initial=-np.inf)
                for start in (0, 1)
            )
            odd, even = np.logaddexp(atoms, odd), np.logaddexp(atoms, even)
            total = np.logaddexp(odd, even) - math.log(2)
            # If one node carries the sum, a peak may lie between the nodes or beyond them.
            heaviest = np.exp(spread.max(axis=0, initial=-np.inf) - total)
            return total, np.abs(odd - even) + heaviest**2

    @cached_property
    def _pooled(self) -> Floats:
        """Draws under two simple hypotheses, as two rows."""
        thetas = self.problem.h0.lo, self.problem.h1.lo
        return np.array([self.under(theta, stream=4 + at) for at, theta in enumerate(thetas)])

    def pooled_mean(self, zones: Weighted, is_h1: bool) -> Estimate:
        """The mean weight of the zones under a simple hypothesis, from the draws under both.

        This is importance sampling from (p0 + p1) / 2: a draw counts p_i / (p0 + p1) times. So the
        far tail of one hypothesis is seen through the draws of the other.
        """
        sign, ends = (1 if is_h1 else -1), _ends(zones)
        values = weight_at(zones, snapped(self._pooled, ends, _error))
        weights = expit(sign * self._pooled)
        mean = np.average(values, weights=weights)
        variance = self.draws * (weights * (values - mean)).var(axis=1).sum()
        # One made-up draw at the cutoff keeps an error on an event that was never seen.
        unseen = expit(sign * np.array(ends)).max(initial=0) * max(weight for _, weight in zones)
        return Estimate(mean, math.hypot(math.sqrt(variance), unseen) / weights.sum())

    def balanced(self, imbalance: Imbalance) -> tuple[Zones, tuple[Zones, ...]]:
        """The simulated counterpart of :func:`lib.testing.neyman_pearson.balanced_zones`.

        Returns the test, and the two that would result if the simulated imbalance were out by two
        standard errors either way.
        """
        seen = np.sort(self._pooled, axis=None)
        sizes = np.append(expit(-seen)[::-1].cumsum()[::-1], 0)
        misses = np.append(0, expit(seen).cumsum())
        excess = imbalance(sizes / sizes[0], misses / misses[-1])  # if seen[i:] are rejected

        def zones_at(level: float) -> Zones:
            cutoff = float(seen[np.argmax(excess[1:] <= level)])
            first = np.searchsorted(seen, cutoff - _error(cutoff))
            after = np.searchsorted(seen, cutoff + _error(cutoff), side="right")
            gamma = float((level - excess[after]) / (excess[first] - excess[after]))
            return Zones(stat > cutoff, ((stat == cutoff, gamma),) if after > first + 1 else ())

        zones = zones_at(0.0)
        size = self.pooled_mean(zones.rejections, is_h1=False)
        miss = self.pooled_mean(zones.acceptances, is_h1=True)
        error = imbalance(size.error, -miss.error) - imbalance(0, 0)
        room = min(imbalance(float(size), -float(miss)) - imbalance(0, 0), excess[0], -excess[-1])
        if not _RESOLVED * error < room:
            raise AccuracyError(
                f"draws is {self.draws}, too few to find the cutoff: hardly any simulated samples "
                "fall on one side of it. Give more draws, aim at a larger error rate, or fix the "
                "threshold with likelihood_ratio_test."
            )
        return zones, (zones_at(-2 * error), zones_at(2 * error))


@dataclass(frozen=True, repr=False, eq=False)
class SimulatedTest(Rule):
    """A test whose statistic is log B10, and whose error rates are :class:`Estimate` objects.

    It has the methods of :class:`Test`, except for ``max_power`` and the logarithms of rates. If
    the cutoff was simulated too, as for ``ump`` and ``minimax_test``, every error includes its
    noise, so that the rates estimate those of the ideal test.

    Examples
    --------
    >>> from scipy import stats
    >>> from lib import IID, Problem, theta
    >>> problem = Problem(IID(stats.norm, n=4), h0=theta == 0, h1=theta == 1)
    >>> size = problem.likelihood_ratio_test(1, rng=0).size
    >>> bool(abs(size - stats.norm.sf(1)) < 4 * size.error)
    True
    """

    _simulator: Simulator = field(kw_only=True)
    #: For a simulated cutoff, the tests that lie two standard errors to either side.
    _variants: tuple[Zones, ...] = ()

    @property
    def _symbol(self) -> str:
        return "log B10"

    def _statistic(self, x: Data, stat: Data) -> Floats:
        if x is None and stat is not None:
            if np.isnan(values := as_floats(stat, "stat")).any():
                raise ValueError("stat is nan; give log B10, or the sample as x.")
        else:
            values = -self.problem._log_ratio(self.problem.model._observe(x, stat)).value
        return snapped(np.clip(values, -CERTAIN, CERTAIN), self._zones.ends, _error)

    def _with_cutoff_noise(self, quantity: Callable[[Zones], float]) -> Estimate:
        value = quantity(self._zones)
        shifts = [abs(float(quantity(zones)) - float(value)) / 2 for zones in self._variants]
        return Estimate(value, math.hypot(getattr(value, "error", 0), max(shifts, default=0)))

    @property
    def cutoffs(self) -> tuple[float, ...]:
        """The values of log B10 at which the action changes; an Estimate if simulated."""
        if not self._variants:
            return self._zones.ends
        return (self._with_cutoff_noise(lambda zones: zones.ends[0]),)

    @property
    def gamma(self) -> float:
        """The probability of rejecting on the boundary."""
        if not self._zones.ties:
            return 0.0
        at = np.array(self._zones.ends)
        return self._with_cutoff_noise(
            lambda zones: weight_at(zones.rejections, snapped(at, zones.ends, _error))[0]
        )

    @property
    def least_favourable_w0(self) -> float:
        """The weight that the least favourable prior puts on H0."""
        w0 = super().least_favourable_w0  # its log odds move one for one with the cutoff
        return Estimate(w0, w0 * (1 - w0) * getattr(self.cutoff, "error", 0))

    def _at(self, weighted: Callable[[Zones], Weighted], theta: float) -> Estimate:
        problem, simulator = self.problem, self._simulator
        if self._variants and theta in problem.h0 | problem.h1:
            mean = partial(simulator.pooled_mean, is_h1=theta in problem.h1)
        else:
            mean = partial(_mean, draws=simulator.under(theta, self._zones.ends))
        return self._with_cutoff_noise(lambda zones: mean(weighted(zones)))

    def _each(self, estimate: Callable[[float], Estimate], theta: ArrayLike) -> Numbers:
        thetas = self.problem.model._as_thetas(theta)
        found = [estimate(value) for value in thetas.ravel().tolist()]
        errors = np.reshape([one.error for one in found], thetas.shape)
        return Estimates(np.reshape(found, thetas.shape), errors) if thetas.ndim else found[0]

    def power(self, theta: ArrayLike) -> Numbers:
        """The probability of rejecting H0, as in :meth:`Test.power`, with its ``error``."""
        return self._each(partial(self._at, lambda zones: zones.rejections), theta)

    def type2(self, theta: ArrayLike) -> Numbers:
        """The probability of accepting H0, as in :meth:`Test.type2`."""
        return self._each(partial(self._at, lambda zones: zones.acceptances), theta)

    def risk(self, theta: ArrayLike, loss: Loss | None = None) -> Numbers:
        """The expected loss, as in :meth:`Test.risk`; by default at the test's own costs."""
        costs, problem = self._loss_or_own(loss), self.problem

        def at(value: float) -> Estimate:
            if value not in problem.h0 | problem.h1:
                return Estimate(0.0)
            return self._at(lambda zones: zones.costs(value in problem.h1, costs), value)

        return self._each(at, theta)

    def _greatest(self, weighted: Callable[[Zones], Weighted], is_h1: bool) -> Estimate:
        thetas = self.problem._priors[is_h1].typical()
        thetas = np.union1d(thetas, (self.problem.h1 if is_h1 else self.problem.h0).ends)
        thetas = thetas[self.problem.model.space.contains(thetas)]
        return max(self._at(weighted, at) for at in thetas)

    @cached_property
    def size(self) -> Estimate:
        """The greatest power at the ends of H0 and at some quantiles of the prior on it."""
        return self._greatest(lambda zones: zones.rejections, is_h1=False)

    @cached_property
    def max_risk(self) -> Estimate:
        """The greatest risk at the ends of the hypotheses and at some quantiles of the prior."""
        return max(
            self._greatest(partial(Zones.costs, is_h1=is_h1, loss=self.loss), is_h1)
            for is_h1 in (False, True)
        )

    @cached_property
    def bayes_risk(self) -> Estimate:
        """The risk averaged over the problem's prior."""
        problem, (w0, w1) = self.problem, (self.problem.w0, self.problem.w1)

        def given(is_h1: bool) -> Estimate:
            draws = self._simulator.under_prior(is_h1, self.cutoffs)
            return _mean(self._zones.costs(is_h1, self.loss), draws)

        if problem.is_simple:
            return np.add(w0 * self.risk(problem.h0.lo), w1 * self.risk(problem.h1.lo))
        null, other = given(False), given(True)
        return Estimate(w0 * null + w1 * other, math.hypot(w0 * null.error, w1 * other.error))

    def __str__(self) -> str:
        lines = self._in_words()
        if self._variants:
            chance = f", and the probability there {self.gamma!r}" * bool(self._zones.ties)
            lines.append(f"  The cutoff is {self.cutoff!r}{chance}.")
        if self.problem.is_simple:
            lines.append(f"  Size {self.size!r}, power {self.power(self.problem.h1.lo)!r}.")
        else:
            lines.append("  Its size, power and risk are simulated when asked for.")
        return "\n".join(lines).replace(f"{CERTAIN:g}", "∞")
