"""What every sequential test here does: it goes on while the total is between two boundaries."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import AccuracyError, Floats, Numbers, as_count, as_floats
from lib.results import Plottable, Result, plain, read_only
from lib.testing.sequential.walks import TOLERANCE, Ending, Walk

#: The boundaries are stored for each n up to ``max_n``.
_LONGEST = 1_000_000


def as_max_n(max_n: int) -> int:
    """The number of observations at which a test must end."""
    if (count := as_count(max_n, "max_n", least=1)) > _LONGEST:
        raise ValueError(f"max_n is {count:,}; give at most {_LONGEST:,}.")
    return count


@dataclass(frozen=True, repr=False, eq=False)
class SequentialTest(Result, ABC):
    """A rule for when to stop sampling, and what to decide then.

    Make one with :func:`sprt`, :func:`bayes_sequential_test` or :func:`e_test`.

    Attributes
    ----------
    theta0 : float
        The value of θ under H0.
    max_n : int or None
        The number of observations at which the test must end, if any.

    Examples
    --------
    >>> from lib import Proportion, sprt
    >>> round(sprt(Proportion(1), 0.5, 0.6).size, 4)
    0.0463
    """

    _walk: Walk
    _centre: float
    theta0: float
    max_n: int | None

    @abstractmethod
    def _corridor(self, n: Numbers) -> tuple[Floats, Floats]:
        """The test goes on while S_n − n × centre is strictly between these."""

    @property
    @abstractmethod
    def _rejects(self) -> tuple[bool, bool]:
        """Whether it rejects on leaving below, and above. Inside at ``max_n`` it accepts."""

    def boundaries(self, n: ArrayLike) -> tuple[Numbers, Numbers]:
        """The totals at which the test stops after n observations.

        Parameters
        ----------
        n : int or array_like
            Numbers of observations, up to ``max_n``.

        Returns
        -------
        low, high : float or ndarray
            It stops if the sum of the observations is at most ``low`` or at least ``high``.
            For successes they are whole numbers, and may be out of reach at a small n.

        Examples
        --------
        >>> from lib import Proportion, sprt
        >>> sprt(Proportion(1), 0.5, 0.6).boundaries(100)
        (47.0, 63.0)
        """
        sizes, most = as_floats(n, "n"), self.max_n or 10**9
        if not np.all((sizes >= 0) & (sizes <= most) & (sizes == np.floor(sizes))):
            raise ValueError(f"n is {sizes}; give whole numbers from 0 to {most:,}.")
        low, high = self._corridor(sizes.astype(np.int64))
        low, high = self._walk.attainable(low + sizes * self._centre, high + sizes * self._centre)
        return plain(low), plain(high)

    def power(self, theta: ArrayLike) -> Numbers:
        """The chance of rejecting H0, by recursion and so with the overshoot counted.

        Parameters
        ----------
        theta : float or array_like
            The true value, which need not be one of the hypotheses.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from lib import NormalMean, sprt
        >>> sprt(NormalMean(1), 0, 1).power([0, 0.5, 1]).round(4)
        array([0.0286, 0.5   , 0.9714])
        """
        return plain(np.clip(self._endings(theta)[..., :2] @ self._rejects, 0, 1))

    def expected_n(self, theta: ArrayLike) -> Numbers:
        """The expected number of observations, by the same recursion.

        Parameters
        ----------
        theta : float or array_like
            The true value.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from lib import NormalMean, sprt
        >>> sprt(NormalMean(1), 0, 1).expected_n([0, 0.5]).round(2)
        array([ 6.92, 12.69])
        """
        return plain(self._endings(theta)[..., 3])

    @property
    def size(self) -> float:
        """The chance of rejecting H0 when it is true."""
        return self.power(self.theta0)

    def run(self, x: ArrayLike) -> SequentialRun:
        """Apply the test to data. Observations after the one at which it stops are not used.

        Parameters
        ----------
        x : array_like
            The observations in the order of their arrival; for a proportion, 1 or 0.

        Returns
        -------
        SequentialRun

        Examples
        --------
        >>> from lib import Proportion, sprt
        >>> sprt(Proportion(1), 0.2, 0.8).run([1, 0, 1, 1, 1, 0])
        Reject H0 at n = 5, with a total of 4.
        """
        path = np.append(0, self._walk.centred_totals(x, self._centre)[: self.max_n])
        low, high = self._corridor(np.arange(path.size))
        outside = np.flatnonzero((path <= low) | (path >= high))
        if outside.size:
            n = int(outside[0])
            decision = "reject" if self._rejects[int(path[n] > low[n])] else "accept"
        else:
            n = path.size - 1
            decision = "accept" if n == self.max_n else "continue"
        totals = self._walk.totals(path[: n + 1], self._centre)
        return SequentialRun(self, decision, n, read_only(totals))

    @cached_property
    def _ending(self) -> Ending:
        if self.max_n is None:
            low, high = self._corridor(0)
            return self._walk.endless_ending(float(low), float(high), self._centre)
        return self._walk.ending(*self._corridor(np.arange(self.max_n + 1)), self._centre)

    def _endings(self, theta: ArrayLike) -> Floats:
        thetas = as_floats(theta, "theta")
        checked = [self._walk.parameter(value, "theta", ends=True) for value in thetas.flat]
        endings = np.reshape([self._ending(value) for value in checked], (*thetas.shape, 4))
        ended = endings[..., : 3 if self.max_n else 2].sum(axis=-1)
        if not np.all(abs(ended - 1) <= TOLERANCE):
            raise AccuracyError(
                f"The chances of this test's outcomes do not add up to 1 within {TOLERANCE:g}; "
                "give a smaller max_n, or hypotheses that are further apart."
            )
        return endings


@dataclass(frozen=True, repr=False, eq=False)
class SequentialRun(Plottable):
    """What a sequential test did with some data.

    Attributes
    ----------
    test : SequentialTest
        The rule that was followed.
    decision : {"reject", "accept", "continue"}
        "continue" means that the data ran out first.
    n : int
        The number of observations used.
    totals : ndarray
        The sum of the first 0, 1, ..., n observations.

    Examples
    --------
    >>> from lib import Proportion, sprt
    >>> sprt(Proportion(1), 0.2, 0.8).run([1, 0, 1]).decision
    'continue'
    """

    test: SequentialTest
    decision: str
    n: int
    totals: Floats

    def __str__(self) -> str:
        verdict = "No decision" if self.decision == "continue" else f"{self.decision.title()} H0"
        return f"{verdict} at n = {self.n:,}, with a total of {self.totals[-1]:,.7g}."
