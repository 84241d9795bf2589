"""Design analysis for counts of successes at a fixed n and under sequential stopping.

log B10 falls and then rises in the count (it is convex, or monotone if one-sided). So at a fixed
n the counts that leave it below a level form a run, whose binomial probability is summed. Under
stopping, the law of the counts is carried forward one trial at a time, and at each look the mass
that has reached the threshold is taken off. With two groups that work grows as n², so past about
2,000 trials a group the studies that are still going on are simulated, from their exact law.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from lib.bf.design.analysis import Design, log_bound, plan, verdicts
from lib.bf.design.lattice import likely_counts, likely_pmf, step_forward, trimmed
from lib.bf.inputs import Alternative, as_side
from lib.bf.proportions import binomial, log_b10_of_count, two_proportions
from lib.checks import Floats, Integers, Mask, Numbers, Seed, as_number, as_probability
from lib.numerics.roots import run_below
from lib.numerics.special.gamma import log_gamma_ratio
from lib.numerics.special.tails import log_binomial_tails

_MOST_EXACT_CELLS = 10**8  # summed over the trials; about a second's work
_FEWEST_DRAWS = 100


def design_binomial(
    rate: float,
    *,
    threshold: float = 10,
    p0: float = 0.5,
    a: float = 1,
    b: float = 1,
    alternative: Alternative = "two-sided",
) -> Design:
    """Plan a study that :func:`binomial` will analyse.

    Parameters
    ----------
    rate : float
        The assumed success rate; ``p0`` assumes H0.
    threshold : float
        The Bayes factor, either way, that counts as evidence.
    p0, a, b, alternative
        As in :func:`binomial`.

    Returns
    -------
    Design

    Examples
    --------
    >>> design_binomial(0.5).sequential(1000)
    Assuming a rate of 0.5, with a threshold of 10 either way.
      H0: rate = 0.5
      H1: rate ≠ 0.5, with a Beta(1, 1) prior
    Stopping at the threshold, from n = 1 up to
    n = 1,000: compelling 0.911, misleading 0.071, inconclusive 0.018
    The mean n is 242.7 (exact).
    """
    rate, side = as_probability(rate, "rate"), as_side(alternative)
    p0, a, b = as_number(p0, "p0"), as_number(a, "a"), as_number(b, "b")
    test = binomial(0, 1, p0=p0, a=a, b=b, alternative=alternative)
    study = plan(f"a rate of {rate:g}", test, rate - p0, side, threshold)
    return _BinomialDesign(*study, (rate,), a, b, p0, side)


def design_two_proportions(
    rate1: float, rate2: float, *, threshold: float = 10, a: float = 1, b: float = 1
) -> Design:
    """Plan a study, with two groups of n, that :func:`two_proportions` will analyse.

    Parameters
    ----------
    rate1, rate2 : float
        The assumed success rates; equal rates assume H0.
    threshold : float
        The Bayes factor, either way, that counts as evidence.
    a, b : float
        As in :func:`two_proportions`.

    Returns
    -------
    Design

    Examples
    --------
    >>> design_two_proportions(0.3, 0.5).least_n(0.8).n
    170
    """
    rates = as_probability(rate1, "rate1"), as_probability(rate2, "rate2")
    a, b = as_number(a, "a"), as_number(b, "b")
    test = two_proportions(0, 1, 0, 1, a=a, b=b)
    assumption = f"rates of {rates[0]:g} and {rates[1]:g} in two groups of n"
    study = plan(assumption, test, rates[0] - rates[1], 0, threshold)
    return _TwoProportionsDesign(*study, rates, a, b)


@dataclass(frozen=True, repr=False)
class CountDesign(Design):
    """A study whose data are a count of successes in each of one or two groups."""

    rates: tuple[float, ...]

    longest_study: ClassVar[int] = 100_000
    most_looks: ClassVar[int] = 100_000

    @abstractmethod
    def _verdicts(self, n: int, *counts: Integers) -> tuple[Mask, Mask]:
        """Where the groups' counts, which broadcast, are evidence for H0, and where for H1."""

    def _stops(self, looks: Integers, draws: int, rng: Seed) -> tuple[Floats, float]:
        stops, seen, work = np.zeros((2, looks.size)), 0, 0
        mass, origin = np.ones([1] * len(self.rates)), np.zeros(len(self.rates), int)
        for look, n in enumerate(looks.tolist()):
            while seen < n:
                if (work := work + mass.size) > _MOST_EXACT_CELLS:
                    share = float(mass.sum())
                    draws = max(math.ceil(draws * share), _FEWEST_DRAWS)
                    later = self._simulate(mass / share, origin, seen, looks[look:], draws, rng)
                    stops[:, look:] = share * later / draws
                    return stops, share * 0.5 / math.sqrt(draws)
                (mass, origin), seen = trimmed(step_forward(mass, self.rates), origin), seen + 1
            for_h0, for_h1 = self._verdicts(n, *np.ix_(*map(range, origin, origin + mass.shape)))
            stops[:, look] = mass[for_h0].sum(), mass[for_h1].sum()
            mass[for_h0 | for_h1] = 0
            if mass.sum() < 1e-13:
                break
        return stops, 0.0

    def _simulate(
        self, law: Floats, origin: Integers, seen: int, looks: Integers, draws: int, rng: Seed
    ) -> Floats:
        """How many studies stop for H0 and for H1 at each look, from this law of their counts."""
        generator, stops = np.random.default_rng(rng), np.zeros((2, looks.size))
        cells = generator.choice(law.size, draws, p=law.ravel())
        counts = np.unravel_index(cells, law.shape) + origin[:, None]
        rates = np.c_[list(self.rates)]
        for look, (n, batch) in enumerate(zip(looks, np.diff(looks, prepend=seen), strict=True)):
            if batch == 1:  # five times as fast
                counts += generator.random(counts.shape) < rates
            else:
                counts += generator.binomial(batch, rates, counts.shape)
            for_h0, for_h1 = self._verdicts(n, *counts)
            if (over := for_h0 | for_h1).any():
                stops[:, look] = np.count_nonzero(for_h0), np.count_nonzero(for_h1)
                if not (counts := counts.compress(~over, axis=1)).size:
                    break
        return stops

    def _tooth(self, n: Integers, chance: float) -> Numbers:
        # Above the mass of the two counts at the critical values, by the normal approximation.
        return math.sqrt(1 - chance) / np.sqrt(n * sum(rate * (1 - rate) for rate in self.rates))


def _decisive(
    threshold: float, log_b10: Callable[..., Numbers], cdf: Callable[..., Numbers], *ends: Numbers
) -> Floats:
    """The chances of evidence for H0 and for H1, for one count between the ends."""
    bound = log_bound(threshold)
    for_h0, not_for_h1 = (
        cdf(stop - 1) - cdf(start - 1) for start, stop in run_below(log_b10, (-bound, bound), *ends)
    )
    return np.array([for_h0, 1 - not_for_h1])


@dataclass(frozen=True, repr=False)
class _BinomialDesign(CountDesign):
    a: float
    b: float
    p0: float
    side: int

    longest_study: ClassVar[int] = 10_000

    def _log_b10(self, k: Numbers, n: Numbers) -> Floats:
        return log_b10_of_count(k, n, self.p0, self.a, self.b, self.side)

    def _verdicts(self, n: int, *counts: Integers) -> tuple[Mask, Mask]:
        return verdicts(self._log_b10(counts[0], n), self.threshold)

    def _chances(self, n: Floats) -> Floats:
        (rate,) = self.rates
        return _decisive(
            self.threshold,
            lambda k: self._log_b10(k, n),
            lambda k: np.exp(log_binomial_tails(k, n, rate)[0]),
            *likely_counts(n, rate),
        )


@dataclass(frozen=True, repr=False)
class _TwoProportionsDesign(CountDesign):
    a: float
    b: float

    @cached_property
    def _log_rises(self) -> list[Floats]:
        """log Γ(α + j) − log Γ(α) for α = a, b and a + b, and every count j of a study."""
        counts = np.arange(2.0 * self.longest_study + 1)
        return [log_gamma_ratio(shape, counts) for shape in (self.a, self.b, self.a + self.b)]

    def _verdicts(self, n: int, *counts: Integers) -> tuple[Mask, Mask]:
        (k1, k2), (successes, failures, trials) = counts, self._log_rises

        def log_m(k: Integers, n: int) -> Floats:
            least, most = k.min(), k.max()
            of_k = successes[least : most + 1] + failures[n - most : n - least + 1][::-1]
            return (of_k - trials[n]).take(k - least)

        return verdicts(log_m(k1, n) + log_m(k2, n) - log_m(k1 + k2, 2 * n), self.threshold)

    def _chances(self, n: Floats) -> Floats:
        return np.transpose([self._chances_at(int(size)) for size in n])

    def _chances_at(self, n: int) -> Floats:
        """The chances given the first count, averaged over it.

        B10 is the product of the groups' binomial factors over that of the pooled count, against
        any one null rate.
        """
        (k1, pmf1), (k2, pmf2) = (likely_pmf(n, rate) for rate in self.rates)
        pooled = np.arange(k1[0] + k2[0], k1[-1] + k2[-1] + 1)
        first, second, both = (
            log_b10_of_count(k, trials, sum(self.rates) / 2, self.a, self.b)
            for k, trials in ((k1, n), (k2, n), (pooled, 2 * n))
        )
        rows, below = np.arange(k1.size), np.append(0, np.cumsum(pmf2))
        given_k1 = _decisive(
            self.threshold,
            lambda j: first + second[j] - both[rows + j],
            lambda j: below[j + 1],
            *(np.zeros_like(rows), k2.size - 1),
        )
        return given_k1 @ pmf1
