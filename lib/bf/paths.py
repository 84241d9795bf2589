"""The path of a Bayes factor as the observations arrive.

Each point is the ordinary Bayes factor of the data so far. Stopping on it does not change what it
means, though it does change how often it misleads: see ``lib.bf.design``.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lib.bf import inputs
from lib.bf.design.analysis import as_threshold, verdicts
from lib.bf.means import DEFAULT_SCALE, factor_of_t
from lib.bf.proportions import binomial, two_proportions
from lib.bf.t_statistic import as_samples
from lib.checks import Floats, as_number
from lib.labelled import NanPolicy, require_same_order
from lib.laws import LawLike
from lib.results import Plottable, read_only
from lib.testing.bayes_factor import BayesFactor


@dataclass(frozen=True, repr=False, eq=False)
class EvidencePath(Plottable):
    """The Bayes factor after each observation.

    Attributes
    ----------
    n : ndarray
        The number of observations so far; with two groups, the number in the larger.
    factors : BayesFactor
        One factor for each n. The last is that of all the data.

    Examples
    --------
    >>> sequential_binomial([1] * 7).first_crossing(10)
    7
    """

    n: NDArray[np.int64]
    factors: BayesFactor

    def first_crossing(self, threshold: float = 10) -> int | None:
        """The first n at which B10 or B01 reaches the threshold.

        Parameters
        ----------
        threshold : float
            A Bayes factor above 1.

        Returns
        -------
        int or None
            None if neither ever does.

        Examples
        --------
        >>> sequential_binomial([1] * 10).first_crossing(10)
        7
        """
        for_h0, for_h1 = verdicts(self.factors.log_b10, as_threshold(threshold))
        crossings = self.n[for_h0 | for_h1]
        return int(crossings[0]) if crossings.size else None

    def __str__(self) -> str:
        n = self.first_crossing(10)
        if n is None:
            crossing = "The evidence never reached 10 to 1 either way."
        else:
            favoured = self.factors[n - self.n[0]].favours
            crossing = f"The evidence first reached 10 to 1 at n = {n:,}, for {favoured}."
        return f"At n = {self.n[-1]:,}, {self.factors[-1]}\n{crossing}"


def sequential_ttest(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    by: ArrayLike | None = None,
    paired: bool = False,
    equal_var: bool = True,
    mu: float = 0,
    scale: float = DEFAULT_SCALE,
    prior: LawLike | None = None,
    alternative: inputs.Alternative = "two-sided",
    null_interval: tuple[float, float] | None = None,
    nan_policy: NanPolicy = "raise",
) -> EvidencePath:
    """The path of :func:`ttest`, from the first n at which the data vary.

    Parameters
    ----------
    x, y : array_like
        The observations in order. Two groups grow together, until the shorter runs out.
    by, paired, equal_var, mu, scale, prior, alternative, null_interval, nan_policy
        As in :func:`ttest`.

    Returns
    -------
    EvidencePath

    Examples
    --------
    >>> path = sequential_ttest([1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4])
    >>> path.first_crossing(10), round(path.factors[-1].b10, 2)
    (7, 17.26)
    """
    require_same_order(x=x, y=y if paired else None, by=by)
    samples = as_samples(x, y, by, paired, equal_var, mu, nan_policy)
    n, statistic = samples.running_statistic()
    scale = as_number(inputs.as_scale(scale), "scale")
    factors = factor_of_t(samples.effect, statistic, scale, prior, alternative, null_interval)
    return EvidencePath(read_only(n), factors)


def sequential_binomial(
    outcomes: ArrayLike,
    *,
    p0: float = 0.5,
    a: float = 1,
    b: float = 1,
    alternative: inputs.Alternative = "two-sided",
    nan_policy: NanPolicy = "raise",
) -> EvidencePath:
    """The path of :func:`binomial`.

    Parameters
    ----------
    outcomes : array_like
        In order, 1 for a success and 0 for a failure.
    p0, a, b, alternative
        As in :func:`binomial`.
    nan_policy : {"raise", "omit"}
        Whether to refuse missing outcomes or leave them out.

    Returns
    -------
    EvidencePath

    Examples
    --------
    >>> sequential_binomial([1, 1, 1, 0]).factors.b10.round(3)
    array([1.   , 1.333, 2.   , 0.8  ])
    """
    k = _running_successes(outcomes, "outcomes", nan_policy)
    n = np.arange(1, k.size + 1)
    p0, a, b = as_number(p0, "p0"), as_number(a, "a"), as_number(b, "b")
    return EvidencePath(read_only(n), binomial(k, n, p0=p0, a=a, b=b, alternative=alternative))


def sequential_two_proportions(
    x: ArrayLike,
    y: ArrayLike,
    *,
    a: float = 1,
    b: float = 1,
    nan_policy: NanPolicy = "raise",
) -> EvidencePath:
    """The path of :func:`two_proportions`.

    Parameters
    ----------
    x, y : array_like
        Each group's outcomes in order, 1 or 0. They grow together, until the shorter runs out.
    a, b
        As in :func:`two_proportions`.
    nan_policy : {"raise", "omit"}
        Whether to refuse missing outcomes or leave them out.

    Returns
    -------
    EvidencePath

    Examples
    --------
    >>> sequential_two_proportions([1, 1, 1, 1], [0, 0, 0, 0]).first_crossing(10)
    4
    """
    k1, k2 = _running_successes(x, "x", nan_policy), _running_successes(y, "y", nan_policy)
    looks = np.arange(1, max(k1.size, k2.size) + 1)
    n1, n2 = np.minimum(looks, k1.size), np.minimum(looks, k2.size)
    a, b = as_number(a, "a"), as_number(b, "b")
    return EvidencePath(read_only(looks), two_proportions(k1[n1 - 1], n1, k2[n2 - 1], n2, a=a, b=b))


def _running_successes(outcomes: ArrayLike, name: str, nan_policy: str) -> Floats:
    sample = inputs.as_observations(outcomes, name, nan_policy)
    remedy = "give 1 (or True) for a success and 0 (or False) for a failure"
    inputs.require((sample == 0) | (sample == 1), sample, name, remedy)
    return np.cumsum(sample)
