"""Design analysis for the t tests.

B10 increases with t (with |t|, if two-sided), so each threshold is a critical value of t. At a
fixed n the chance of passing it comes from the noncentral t law. Sequential stopping has no such
law, so studies are simulated against the same critical values.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.optimize.elementwise import find_root

from lib.bf.design.analysis import Design, plan
from lib.bf.inputs import Alternative, as_side, require
from lib.bf.means import DEFAULT_SCALE, log_b10_of_t, ttest_from_t
from lib.bf.t_statistic import effective_size
from lib.checks import Floats, Integers, Numbers, Seed, as_number
from lib.numerics.special.noncentral_t import log_noncentral_t_sf

_LARGEST_EFFECT = 100
_OUT_OF_REACH = math.asinh(1e15)  # only a study of n = 2 or 3 could need so large a t


def design_ttest(
    effect: float,
    *,
    two_samples: bool = False,
    threshold: float = 10,
    scale: float = DEFAULT_SCALE,
    alternative: Alternative = "two-sided",
) -> Design:
    """Plan a study that :func:`ttest` will analyse.

    Parameters
    ----------
    effect : float
        The assumed effect size δ, in standard deviations; 0 assumes H0.
    two_samples : bool
        Whether there are two groups, each of size n, rather than one sample or pairs.
    threshold : float
        The Bayes factor, either way, that counts as evidence.
    scale, alternative
        As in :func:`ttest`.

    Returns
    -------
    Design

    References
    ----------
    Schönbrodt, F. D. and Wagenmakers, E.-J. (2018). Bayes factor design analysis: planning for
    compelling evidence. *Psychonomic Bulletin & Review* 25, 128-142.

    Examples
    --------
    >>> study = design_ttest(0.5, two_samples=True)
    >>> round(study.fixed(100).compelling, 3), study.least_n(0.8).n
    (0.7, 120)
    """
    effect, side = as_number(effect, "effect"), as_side(alternative)
    require(abs(effect) <= _LARGEST_EFFECT, effect, "effect", "give it in standard deviations")
    test = ttest_from_t(0, 2, scale=scale, alternative=alternative)
    assumption = f"δ = {effect:g}{' and two groups of n' if two_samples else ''}"
    study = plan(assumption, test, effect, side, threshold)
    mirrored = side * effect if side else abs(effect)
    groups = 2 if two_samples else 1
    return _TTestDesign(*study, mirrored, groups, as_number(scale, "scale"), one_sided=bool(side))


@dataclass(frozen=True, repr=False)
class _TTestDesign(Design):
    effect: float  # mirrored, so that H1 lies above 0
    groups: int
    scale: float
    one_sided: bool

    smallest_n: ClassVar[int] = 2
    largest_n: ClassVar[int] = 10**9

    def _size_and_df(self, n: Numbers) -> tuple[Numbers, Numbers]:
        return effective_size(*[n] * self.groups)

    def _critical_values(self, n: Floats) -> Floats:
        """The t at which B01 (first row) and B10 reach the threshold; an end if they never do."""

        def excess(asinh_t: Floats, n: Floats, level: Floats) -> Floats:
            t, side = np.sinh(asinh_t), int(self.one_sided)
            return log_b10_of_t(t, *self._size_and_df(n), self.scale, side) - level

        lowest = -_OUT_OF_REACH if self.one_sided else 0.0
        levels = math.log(self.threshold) * np.array([[-1.0], [1.0]])
        found = find_root(
            excess, (lowest, _OUT_OF_REACH), args=(n, levels), tolerances={"fatol": 1e-12}
        )
        end = np.where(found.f_bracket[0] > 0, lowest, _OUT_OF_REACH)
        return np.sinh(np.where(found.success, found.x, end))

    def _chances(self, n: Floats) -> Floats:
        size, df = self._size_and_df(n)
        shifts = np.outer(self.effect * np.sqrt(size), [1] if self.one_sided else [1, -1])
        cases = zip(self._critical_values(n).T[..., None], df, shifts, strict=True)
        beyond = np.array([np.exp(log_noncentral_t_sf(*case)).sum(axis=1) for case in cases]).T
        return np.array([1 - beyond[0], beyond[1]])

    def _stops(self, looks: Integers, draws: int, rng: Seed) -> tuple[Floats, float]:
        generator = np.random.default_rng(rng)
        stops = np.zeros((2, looks.size))
        means, squares, seen = np.zeros((self.groups, draws)), np.zeros(draws), 0
        for look, (low, high) in enumerate(self._critical_values(looks.astype(float)).T):
            # Draw the mean and the sum of squares of the new batch of noise, and merge them in.
            n = int(looks[look])
            batch = n - seen
            jump = generator.standard_normal(means.shape) / math.sqrt(batch) - means
            means += jump * (batch / n)
            squares += (jump**2).sum(axis=0) * (batch * seen / n)
            if batch > 1:
                squares += generator.chisquare(self.groups * (batch - 1), squares.size)
            size, df = self._size_and_df(n)
            t = (self.effect + means[0] - means[1:].sum(axis=0)) * np.sqrt(size * df / squares)
            t = t if self.one_sided else np.abs(t)
            stops[:, look] = np.count_nonzero(t < low), np.count_nonzero(t > high)
            going_on = (low <= t) & (t <= high)
            means, squares, seen = means[:, going_on], squares[going_on], n
        return stops / draws, 0.5 / math.sqrt(draws)
