"""The marginal likelihood of counts under a Dirichlet prior; with two categories, a Beta prior.

    m(y) = D(α + y) / D(α),   D(α) = Π Γ(αi) / Γ(Σ αi).

At n = 10^9 the logarithms of D are near 10^10, and their difference keeps only five decimals. So
m is split into the maximised likelihood and an Occam factor. The huge likelihoods then cancel on
paper in any Bayes factor, and terms of modest size remain, even at n = 10^12.

``log_occam`` takes a few categories, each a number or an array of cases. ``log_occams`` takes
many categories of one case.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from lib.checks import Floats, Numbers
from lib.numerics.special.gamma import deviance, stirling_rest

#: Up to this total of counts and shapes, plain differences of log Γ are right to 1e-10.
PLAIN_UP_TO = 10_000


def log_occam(counts: Sequence[Numbers], shapes: Sequence[Numbers]) -> Numbers:
    """log of the marginal likelihood over the maximised likelihood.

    >>> round(float(np.exp(log_occam((1, 1), (1, 1)))), 6)  # (1/6) / (1/4)
    0.666667
    """
    n, total = sum(counts), sum(counts) + sum(shapes)
    misfit = sum(deviance(y, n * ((a + y) / total)) for y, a in zip(counts, shapes, strict=True))
    return log_marginal_at_mean(counts, shapes) - misfit


def log_marginal_at_mean(counts: Sequence[Numbers], shapes: Sequence[Numbers]) -> Numbers:
    """log of the marginal likelihood over the likelihood at the posterior mean."""
    size, total = sum(shapes), sum(shapes) + sum(counts)
    return sum(
        _narrowing(a, a + y) - deviance(a, size * ((a + y) / total))
        for y, a in zip(counts, shapes, strict=True)
    ) - _narrowing(size, total)


def log_occams(*samples: tuple[Floats, Floats]) -> Floats:
    """:func:`log_occam` of each pair of counts and shapes, with all the categories in one pass."""
    cells, lengths = np.concatenate(samples, axis=1), [len(y) for y, _ in samples]
    starts = [0, *accumulate(lengths[:-1])]
    sums = np.add.reduceat(cells, starts, axis=1)
    counts, before = np.concatenate([cells, sums], axis=1)  # the categories, and then the totals
    after, width = before + counts, sum(lengths)
    narrowing = _narrowing(before, after)
    means = after[:width] / after[width:].repeat(lengths)
    misfit = deviance(cells, sums.repeat(lengths, axis=1) * means).sum(axis=0)
    return np.add.reduceat(narrowing[:width] - misfit, starts) - narrowing[width:]


def _narrowing(before: Numbers, after: Numbers) -> Numbers:
    """log Γ(after) − log Γ(before), less the large terms of Stirling's formula."""
    return stirling_rest(after) - stirling_rest(before) - np.log(after / before)
