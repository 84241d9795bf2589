"""Design analysis for the A/B test.

With n trials in each arm, the counts enter through their sum K and their difference D, and

    L(ψ) = exp(D ψ / 2) × L(ψ) at D = 0.

So for each K, B10 rises with D (with |D|, if two-sided), and each threshold is a critical value of
D. That value is a smooth function of K, so it is found for a few K and interpolated.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.polynomial import chebyshev

from lib.bf.ab_tests import Arms, ab_test
from lib.bf.design.analysis import Design, log_bound, plan
from lib.bf.design.counts import CountDesign
from lib.bf.design.lattice import likely_counts, likely_pmf
from lib.bf.inputs import Alternative, as_side
from lib.checks import AccuracyError, Floats, Integers, Mask, Numbers, as_number, as_probability

_GAUSS_NODES, _GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(12)
_DEGREE = 14  # of the interpolating polynomials
_TOLERANCE = 1e-6  # in D, which is a whole number


def design_ab_test(
    rate1: float,
    rate2: float,
    *,
    threshold: float = 10,
    scale: float = 1,
    alternative: Alternative = "two-sided",
) -> Design:
    """Plan a study, with n trials in each arm, that :func:`ab_test` will analyse.

    Parameters
    ----------
    rate1, rate2 : float
        The assumed success rates of A and B; equal rates assume H0.
    threshold : float
        The Bayes factor, either way, that counts as evidence.
    scale, alternative
        As in :func:`ab_test`.

    Returns
    -------
    Design

    Examples
    --------
    >>> study = design_ab_test(0.020, 0.023, alternative="less")
    >>> round(study.fixed(100_000).compelling, 3)
    0.924
    """
    rates = as_probability(rate1, "rate1"), as_probability(rate2, "rate2")
    side, scale = as_side(alternative), as_number(scale, "scale")
    test = ab_test(0, 1, 0, 1, scale=scale, alternative=alternative)
    assumption = f"rates of {rates[0]:g} and {rates[1]:g} in two arms of n"
    study = plan(assumption, test, rates[0] - rates[1], side, threshold)
    first, second = rates[::-1] if side < 0 else rates
    rarer = (first, second) if first + second <= 1 else (1 - second, 1 - first)
    return _ABDesign(*study, rarer, scale, one_sided=bool(side))


@dataclass(frozen=True, repr=False)
class _ABDesign(CountDesign):
    scale: float
    one_sided: bool  # the arms are then in the order that puts H1 at D > 0

    most_looks: ClassVar[int] = 1000

    def _verdicts(self, n: int, *counts: Integers) -> tuple[Mask, Mask]:
        total, gap = counts[0] + counts[1], counts[0] - counts[1]
        low, high = self._critical_values(n, total.min(), total.max())[:, total - total.min()]
        gap = gap if self.one_sided else abs(gap)
        return gap < low, gap >= high

    def _chances(self, n: Floats) -> Floats:
        def at(size: int) -> list[float]:
            critical = self._critical_values(size, *self._totals(size))
            return [self._chance(size, critical[row], row) for row in (0, 1)]

        return np.transpose([at(int(size)) for size in n])

    def _compelling_at_most(self, n: Integers, chance: float) -> Floats:
        row, bounds = int(self.truth == "H1"), np.ones(n.size)

        def critical(size: int, least: int, most: int) -> Floats:
            return _interpolated(lambda totals: self._solve(size, totals)[row], least, most)

        # The critical values are costly, and drift slowly with n. Those at the ends bound the rest.
        least, most = self._totals(n[0])[0], self._totals(n[-1])[1]
        if n.size > 2 and most <= 2 * n[0]:
            easiest = np.sort([critical(size, least, most) for size in n[[0, -1]]], axis=0)[1 - row]
            bounds[:] = [self._chance(x, easiest[self._totals(x)[0] - least :], row) for x in n]
        near = bounds >= chance
        bounds[near] = [self._chance(x, critical(x, *self._totals(x)), row) for x in n[near]]
        return bounds

    def _totals(self, n: int) -> list[int]:
        """The least and the greatest likely K."""
        return np.sum([likely_counts(n, rate) for rate in self.rates], axis=0).tolist()

    def _chance(self, n: int, critical: Floats, hypothesis: int) -> float:
        """The chance of evidence for H0 or H1, from its critical values for the likely totals."""
        first, second = (likely_pmf(n, rate) for rate in self.rates)
        if self.one_sided:
            reached = _chance_of_lead(*first, *second, critical)
        else:
            reached = _chance_of_lead(*first, *second, np.maximum(critical, 0))
            reached += _chance_of_lead(*second, *first, np.maximum(critical, 1))
        return reached if hypothesis else 1 - reached

    def _tooth(self, n: Integers, chance: float) -> Numbers:
        # Where the critical value passes several whole numbers over the likely totals, their
        # teeth average out, as exp(−π² drift² / 2) for a straight boundary. This allows far more.
        size = int(n[0])
        mean, sd = size * sum(self.rates), math.sqrt(size * sum(p * (1 - p) for p in self.rates))
        if sd < 20:  # the boundary is then far from straight
            return super()._tooth(n, chance)
        ends = self._solve(size, mean + sd * np.array([-1, 1]))[int(self.truth == "H1")]
        drift = np.ptp(ends) / 2
        return super()._tooth(n, chance) * (math.exp(-2 * drift**2) + 0.02)

    def _critical_values(self, n: int, least: int, most: int) -> Floats:
        """For each K from least to most, the D at which B01 (first row) and B10 reach the bound."""
        return _interpolated(lambda totals: self._solve(n, totals), int(least), int(most))

    def _solve(self, n: int, totals: Floats) -> Floats:
        psi, log_weights = self._nodes(n, totals)
        half = totals[:, None, None] / 2
        log_l = Arms(half, n, half, n).log_likelihood(np.append(0, psi) * np.ones((len(half), 1)))
        log_terms = log_l[:, 1:] - log_l[:, :1] + log_weights
        if not self.one_sided:
            psi, log_terms = np.append(psi, -psi), np.tile(log_terms, 2) - math.log(2)
        levels = log_bound(self.threshold) * np.array([[-1], [1]])
        lowest = -n - 1.0 if self.one_sided else -1.0  # stands for "no D is so low"

        def excess_and_slope(gap: Floats) -> tuple[Floats, Floats]:
            logs = log_terms + gap[..., None] * psi / 2
            top = logs.max(axis=-1)
            terms = np.exp(logs - top[..., None])
            total = terms.sum(axis=-1)
            return top + np.log(total) - levels, terms @ psi / (2 * total)

        # log B10 is convex in D, so Newton's method closes in on the root from above.
        gap = np.full((2, totals.size), lowest if self.one_sided else 0.0)
        no_root = excess_and_slope(gap)[0] > 0
        gap[:] = 4 * math.sqrt(totals.max() + 1)
        for _ in range(200):
            excess, slope = excess_and_slope(gap)
            step = np.where(no_root, 0, excess / slope)
            gap -= step
            if np.all(abs(step) < 1e-8 * (1 + abs(gap))):
                return np.where(no_root, lowest, gap)
        raise AccuracyError("The A/B test's critical values did not settle; change the threshold.")

    def _nodes(self, n: int, totals: Floats) -> tuple[Floats, Floats]:
        """Gauss's rule for the prior on ψ > 0, wherever a posterior near a threshold has mass."""
        information = (totals + 0.5) * (2 * n - totals + 0.5) / (2 * n + 1) / 4
        width = 1 / math.sqrt(information.max() + self.scale**-2)
        widths = 8 + math.sqrt(2 * math.log(self.threshold * self.scale / width))
        error = widths / math.sqrt(information.min())
        reach = min(widths * self.scale, error + error**2 / 2)  # with few events, a long tail
        # Far on the wrong side, the posterior is packed against 0.
        start = min(4 * self.scale / self.threshold, 4 * width) if self.one_sided else 4 * width
        near = start * 4.0 ** np.arange(math.ceil(math.log(4 * width / start, 4)))
        cuts = np.concatenate([[0], near, np.arange(4 * width, reach + 4 * width, 4 * width)])
        radius = np.diff(cuts)[:, None] / 2
        psi = (cuts[:-1, None] + radius * (1 + _GAUSS_NODES)).ravel()
        weights = (radius * _GAUSS_WEIGHTS).ravel() * math.sqrt(2 / math.pi) / self.scale
        return psi, np.log(weights) - (psi / self.scale) ** 2 / 2


def _interpolated(f: Callable[[Floats], Floats], least: int, most: int) -> np.ndarray:
    """f at each whole number in a range, from polynomials on the parts where they fit."""
    if most - least <= _DEGREE + 6:
        return f(np.arange(least, most + 1, dtype=float))
    # In log(K + 2) the critical values are smooth down to the smallest totals.
    logs = np.log(np.arange(least, most + 1) + 2)
    nodes, half = chebyshev.chebpts2(_DEGREE + 1), (logs[-1] - logs[0]) / 2
    totals = np.clip(np.exp(logs[0] + half * (nodes + 1)) - 2, least, most)
    series = chebyshev.chebfit(nodes, f(totals).T, _DEGREE)
    if abs(series[-2:]).max() < _TOLERANCE:
        return chebyshev.chebval((logs - logs[0]) / half - 1, series)
    middle = math.isqrt((least + 2) * (most + 2)) - 2
    return np.hstack([_interpolated(f, least, middle), _interpolated(f, middle + 1, most)])


def _chance_of_lead(
    k1: Integers, pmf1: Floats, k2: Integers, pmf2: Floats, critical: Floats
) -> float:
    """P(k1 − k2 ≥ critical), where critical has an entry for each total from the least."""
    leads = np.ceil(np.clip(critical, k1[0] - k2[-1], k1[-1] - k2[0] + 1)).astype(int)
    rows = np.arange(k1.size)
    # A lead of leads.max() is always enough. Each smaller one is a diagonal of the lattice.
    below = np.append(0, np.cumsum(pmf2))
    chance = pmf1 @ below[np.clip(k1 - leads.max() - k2[0] + 1, 0, k2.size)]
    lead = np.arange(leads.min(), leads.max())[:, None]
    columns = np.clip(k1 - lead - k2[0], 0, k2.size - 1)
    enough = (k1 - k2[columns] == lead) & (lead >= leads[rows + columns])
    return chance + np.sum((pmf2[columns] * enough) @ pmf1)
