"""Design analysis: what evidence will a study bring, if the effect is as assumed?

Fix a threshold K. The study ends with evidence for H1 if B10 ≥ K, for H0 if B01 ≥ K, and with
none otherwise. Evidence is compelling if it is for the hypothesis that holds under the assumed
effect, and misleading if it is for the other. The chances of the three come from the sampling law
of the test's statistic, at a fixed n or when sampling stops at the first crossing.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lib.bf import inputs
from lib.checks import (
    AccuracyError,
    Floats,
    Integers,
    Mask,
    Numbers,
    Seed,
    as_count,
    as_number,
    as_probability,
    draws_also_named,
)
from lib.numerics.roots import least_integer
from lib.results import Plottable, Result, read_only
from lib.testing.bayes_factor import BayesFactor
from lib.testing.loss import TIE_TOLERANCE

_MOST_DRAWS = 1_000_000


def as_threshold(threshold: float) -> float:
    """A Bayes factor that counts as evidence."""
    threshold = as_number(threshold, "threshold")
    inputs.require(threshold > 1, threshold, "threshold", "give a factor above 1, such as 10")
    return threshold


def plan(
    assumption: str, test: BayesFactor, effect: float, side: int, threshold: float
) -> tuple[str, str, str, str, float]:
    """The fields of a :class:`Design`, if the parameter exceeds its null value by ``effect``."""
    truth = "H1" if (side * effect if side else abs(effect)) > 0 else "H0"
    return assumption, test.h0, test.h1, truth, as_threshold(threshold)


def log_bound(threshold: float) -> float:
    """The least size of log B that reaches the threshold, whatever the rounding."""
    return max(math.log(threshold) - TIE_TOLERANCE, TIE_TOLERANCE)


def verdicts(log_b10: Floats, threshold: float) -> tuple[Mask, Mask]:
    """Where the evidence reaches the threshold for H0, and where for H1."""
    return log_b10 <= -log_bound(threshold), log_b10 >= log_bound(threshold)


@dataclass(frozen=True, repr=False)
class Design(Result, ABC):
    """A planned study: a test, an assumed effect and a threshold.

    Make one with :func:`design_ttest`, :func:`design_binomial`, :func:`design_two_proportions` or
    :func:`design_ab_test`. With two groups, n is the size of each.

    Attributes
    ----------
    assumption, h0, h1 : str
        The assumed effect and the hypotheses, in words.
    truth : {"H0", "H1"}
        The hypothesis that holds. An effect on the wrong side of a one-sided H1 counts as H0.
    threshold : float
        The Bayes factor, either way, that counts as evidence.

    Examples
    --------
    >>> from lib import bf
    >>> bf.design_binomial(0.7).truth
    'H1'
    """

    assumption: str
    h0: str
    h1: str
    truth: str
    threshold: float

    smallest_n: ClassVar[int] = 1
    largest_n: ClassVar[int] = 10**6
    longest_study: ClassVar[int] = 10_000
    most_looks: ClassVar[int] = 10_000

    def fixed(self, n: ArrayLike) -> Chances:
        """The exact chances for a sample size fixed in advance, or for each of several.

        Parameters
        ----------
        n : int or list of int
            The sample size, per group.

        Returns
        -------
        Chances

        Examples
        --------
        >>> from lib import bf
        >>> bf.design_ttest(0.5, two_samples=True).fixed([100, 120]).compelling.round(1)
        array([0.7, 0.8])
        """
        sizes = inputs.as_counts(n, "n", least=self.smallest_n)
        inputs.require(sizes <= self.largest_n, sizes, "n", f"give at most {self.largest_n:,}")
        if np.ndim(sizes) > 1 or not np.size(sizes):
            raise ValueError(f"n has shape {np.shape(sizes)}; give one size or a list of sizes.")
        chances = np.clip(self._chances(np.atleast_1d(sizes)), 0, 1)
        if np.ndim(sizes):
            return Chances(self, read_only(sizes.astype(np.int64)), *read_only(chances))
        return Chances(self, int(sizes), *chances[:, 0].tolist())

    def least_n(self, chance: float = 0.8) -> Chances:
        """The least fixed n that gives compelling evidence with at least this chance.

        For counts the chance rises in a sawtooth, so a slightly larger n may fall just short.

        Parameters
        ----------
        chance : float
            The chance wanted.

        Returns
        -------
        Chances
            Those at the least n, which is their ``n``.

        Examples
        --------
        >>> from lib import bf
        >>> bf.design_ttest(0.5, two_samples=True).least_n(0.8).n
        120
        """
        chance = as_probability(chance, "chance")
        inputs.require(chance <= 1 - 1e-9, chance, "chance", "give at most 1 - 10^-9")

        def reaches(n: int) -> bool:
            return bool(self._compelling_at_most(np.array([n]), chance)[0] >= chance)

        try:
            least = least_integer(reaches, self.smallest_n, self.largest_n)
        except AccuracyError:
            raise ValueError(
                f"Even n = {self.largest_n:,} gives compelling evidence with a chance of only "
                f"{self.fixed(self.largest_n).compelling:.3f}; lower the chance or the threshold."
            ) from None
        # Look back for an earlier tooth, until the chance is a whole tooth short.
        found = end = least
        while end > self.smallest_n:
            sizes = np.arange(max(end - 1 - (found - end), self.smallest_n), end)
            chances = self._compelling_at_most(sizes, chance)
            least = int(sizes[chances >= chance].min(initial=least))
            if np.any(chances + self._tooth(sizes, chance) < chance):
                break
            end = int(sizes[0])
        return self.fixed(least)

    @draws_also_named("runs")
    def sequential(
        self,
        max_n: int,
        *,
        min_n: int | None = None,
        every: int = 1,
        draws: int = 10_000,
        rng: Seed = None,
    ) -> Stopping:
        """The chances when sampling stops as soon as the threshold is reached.

        Parameters
        ----------
        max_n : int
            Where the study ends, whatever the evidence: at most 10,000, or 100,000 for two rates.
        min_n : int, optional
            The first look at the data. By default, as early as the test allows.
        every : int
            The number of observations (per group) between looks. The last look is at ``max_n``.
            An A/B test can have up to 1,000 looks.
        draws, rng
            The number of simulated studies and their seed. A t test is simulated. Counts are exact,
            except that two groups are simulated from about 2,000 trials each onwards.

        Returns
        -------
        Stopping

        Examples
        --------
        >>> from lib import bf
        >>> round(bf.design_binomial(0.5).sequential(1000).expected_n, 1)
        242.7
        """
        least = self.smallest_n
        first = least if min_n is None else as_count(min_n, "min_n", least=least)
        last, draws = as_count(max_n, "max_n", least=first), as_count(draws, "draws", least=100)
        longest, least_gap = self.longest_study, math.ceil((last - first) / self.most_looks)
        inputs.require(last <= longest, last, "max_n", f"give at most {longest:,}")
        inputs.require(draws <= _MOST_DRAWS, draws, "draws", f"give at most {_MOST_DRAWS:,}")
        every = as_count(every, "every", least=1)
        remedy = f"that makes over {self.most_looks:,} looks. Give every={least_gap} or more"
        inputs.require(every >= least_gap, every, "every", remedy)
        looks = np.array([*range(first, last, every), last])
        stops, error = self._stops(looks, draws, rng)
        stopped_by = read_only(np.clip(np.cumsum(stops, axis=1), 0, 1))
        return _stopping(Chances(self, read_only(looks), *stopped_by, error=error), draws)

    @abstractmethod
    def _chances(self, n: Floats) -> Floats:
        """The chances of evidence for H0 (first row) and for H1, at each fixed n."""

    @abstractmethod
    def _stops(self, looks: Integers, draws: int, rng: Seed) -> tuple[Floats, float]:
        """The chances of stopping for H0 and for H1 at each look, and their standard error."""

    def _compelling_at_most(self, n: Integers, chance: float) -> Floats:
        """An upper bound on the chance at each of a run of n, exact if it reaches ``chance``."""
        return self.fixed(n).compelling

    def _tooth(self, n: Integers, chance: float) -> Numbers:
        """How far the discreteness of the data may move a chance near the one given."""
        return 0.0

    def __str__(self) -> str:
        return (
            f"Assuming {self.assumption}, with a threshold of {self.threshold:g} either way.\n"
            f"  H0: {self.h0}\n  H1: {self.h1}"
        )


@dataclass(frozen=True, repr=False, eq=False)
class Chances(Plottable):
    """The chances of each outcome of a study: numbers, or arrays with one entry for each n.

    Attributes
    ----------
    design : Design
        The study.
    n : int or ndarray
        The sample size (per group).
    for_h0, for_h1 : float or ndarray
        The chances of reaching the threshold for H0, and for H1.
    error : float
        A bound on the standard error of each chance; 0 where they are exact.

    Examples
    --------
    >>> from lib import bf
    >>> round(bf.design_ttest(0.5, two_samples=True).fixed(100).inconclusive, 1)
    0.3
    """

    design: Design
    n: Numbers
    for_h0: Numbers
    for_h1: Numbers
    error: float = field(default=0.0, kw_only=True)

    @property
    def compelling(self) -> Numbers:
        """The chance of evidence for the hypothesis that holds."""
        return self.for_h0 if self.design.truth == "H0" else self.for_h1

    @property
    def misleading(self) -> Numbers:
        """The chance of evidence for the other hypothesis."""
        return self.for_h1 if self.design.truth == "H0" else self.for_h0

    @property
    def inconclusive(self) -> Numbers:
        """The chance of reaching the threshold for neither."""
        return abs(1 - self.for_h0 - self.for_h1)  # rounding may leave -1e-16

    def __str__(self) -> str:
        method = f"\nThese are {self._method()}." if self.error else ""
        return f"{self.design}\n{self._table()}{method}"

    def _method(self) -> str:
        return f"simulated, standard error at most {self.error:.2g}" if self.error else "exact"

    def _table(self) -> str:
        columns = np.atleast_1d(self.n, self.compelling, self.misleading, self.inconclusive)
        rows = [
            f"n = {n:,}: compelling {right:.3f}, misleading {wrong:.3f}, inconclusive {none:.3f}"
            for n, right, wrong, none in zip(*columns, strict=True)
        ]
        return "\n".join(rows if len(rows) <= 10 else [*rows[:3], "...", *rows[-3:]])


@dataclass(frozen=True, repr=False, eq=False)
class Stopping(Chances):
    """The chances of each outcome when sampling stops at the threshold, or else at n.

    Attributes
    ----------
    by_look : Chances
        The chances of having stopped with each outcome, by each look.
    draws : int
        The number of studies asked for, if any were simulated.
    plausible_n : (int, int or None), optional
        After a simulated ``least_n``, the least n for chances two standard errors higher and lower.

    Examples
    --------
    >>> from lib import bf
    >>> bf.design_ttest(0.5).sequential(100, rng=1).error
    0.005
    """

    by_look: Chances
    draws: int
    plausible_n: tuple[int, int | None] | None = None

    @property
    def expected_n(self) -> float:
        """The mean sample size (per group) at which the study ends."""
        return float(self._law_of_n @ self.by_look.n)

    @property
    def expected_n_error(self) -> float:
        """A bound on the standard error of ``expected_n``; 0 if it is exact."""
        variance = self._law_of_n @ (self.by_look.n - self.expected_n) ** 2
        return math.sqrt(max(variance, 0) / self.draws) if self.error else 0.0

    @property
    def _law_of_n(self) -> Floats:
        return -np.diff(self.by_look.inconclusive[:-1], prepend=1, append=0)

    def least_n(self, chance: float = 0.8) -> Stopping:
        """The same study, ended at the first look by which it is compelling with this chance.

        Parameters
        ----------
        chance : float
            The wanted chance of compelling evidence.

        Returns
        -------
        Stopping
            If it is simulated, ``plausible_n`` gives the range of n that the error allows.

        Examples
        --------
        >>> from lib import bf
        >>> shorter = bf.design_binomial(0.8).sequential(100).least_n(0.8)
        >>> shorter.n < 100, shorter.compelling >= 0.8
        (True, True)
        """
        chance, looks = as_probability(chance, "chance"), self.by_look.n.tolist()
        levels = chance + 2 * self.error * np.array([-1, 0, 1])
        early, found, late = np.searchsorted(self.by_look.compelling, levels)
        if found == len(looks):
            raise ValueError(
                f"By n = {self.n:,} the chance of compelling evidence is only "
                f"{self.compelling:.3f} ({self._method()}); raise max_n, or lower the chance."
            )
        plausible = (looks[early], [*looks, None][late]) if self.error else None
        return replace(_stopping(self.by_look, self.draws, found + 1), plausible_n=plausible)

    def __str__(self) -> str:
        ending = " (exact)."
        if self.error:
            ending = f" ± {self.expected_n_error:,.2f}. The chances are {self._method()}."
        if self.plausible_n:
            early, late = self.plausible_n
            upper = f"to {late:,}" if late else "to beyond max_n"
            ending += f"\nWithin two standard errors, the least n is from {early:,} {upper}."
        return (
            f"{self.design}\nStopping at the threshold, from n = {self.by_look.n[0]:,} up to\n"
            f"{self._table()}\nThe mean n is {self.expected_n:,.1f}{ending}"
        )


def _stopping(by_look: Chances, draws: int, looks: int | None = None) -> Stopping:
    """The study that ends after this many looks, or after all."""
    n, for_h0, for_h1 = by_look.n[:looks], by_look.for_h0[:looks], by_look.for_h1[:looks]
    so_far = replace(by_look, n=n, for_h0=for_h0, for_h1=for_h1)
    last = int(n[-1]), float(for_h0[-1]), float(for_h1[-1])
    return Stopping(so_far.design, *last, so_far, draws, error=so_far.error)
