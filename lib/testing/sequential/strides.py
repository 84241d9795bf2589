"""The ending of a Bernoulli walk between two parallel lines, in a few dozen matrix products.

Between one move of a boundary and the next, the count gains a binomial number of successes. That
*stride* is a matrix on the counts inside the corridor, and the walk is the product of its strides.
They are of few kinds and come in a nearly periodic order. So the commonest neighbouring pair is
multiplied once and treated as a new kind, again and again, until few factors are left.
"""

import math
from collections import Counter

import numpy as np
from scipy.linalg import toeplitz

from lib.checks import Floats
from lib.numerics.special.gamma import log_binomial_pmf
from lib.numerics.special.tails import log_binomial_tails

_SAMPLE = 200  # pairs looked at, to choose the commonest
_TINY = 1e-290  # smaller chances are dropped, since arithmetic near underflow is slow


class Strides:
    """The first ``steps`` trials in the corridor low < S_n − n × centre < high, as a product."""

    def __init__(self, low: float, high: float, centre: float, steps: float) -> None:
        self.mirrored = centre > 0.5  # counting the rarer outcome makes the strides long
        if self.mirrored:
            low, high, centre = -high, -low, 1 - centre
        self.start, self.size = -math.floor(low) - 1, math.ceil(high - low) + 2

        # After these trials, a count opens at the top of the corridor or closes at the bottom.
        k = np.arange(math.ceil(steps * centre) + 1)
        opens = np.floor((k + math.ceil(high) - high) / centre)
        closes = np.ceil((k + math.floor(low) + 1 - low) / centre)
        moves = np.sort(np.append(2 * opens, 2 * closes + 1).astype(np.int64), kind="stable")
        closing, trials = moves % 2, np.diff(moves // 2, prepend=0)
        widths = self.start + math.ceil(high) + np.append(0, np.cumsum(1 - 2 * closing[:-1]))
        codes = (trials * self.size + widths) * 2 + closing
        kinds = np.unique(codes)
        self.kinds = [(*divmod(kind // 2, self.size), kind % 2) for kind in kinds.tolist()]

        # With a letter for each kind, str.replace does the pairing.
        self.word = kinds.searchsorted(codes).astype(np.uint8).tobytes().decode("latin-1")
        self.pairs: list[tuple[str, str]] = []
        while len(self.word) > self.size:  # from here on, a vector times each factor is cheaper
            step = len(self.word) // _SAMPLE + 1
            sample = Counter(zip(self.word[::step], self.word[1::step], strict=False))
            self.pairs.append(pair := max(sample, key=sample.__getitem__))
            self.word = self.word.replace("".join(pair), chr(kinds.size + len(self.pairs) - 1))

    def __call__(self, theta: float) -> Floats:
        """The chances of leaving below, of leaving above and of staying, and the mean length."""
        rate = 1 - theta if self.mirrored else theta
        matrices = [self._stride(rate, *kind) for kind in self.kinds]
        for first, second in self.pairs:
            product = matrices[ord(first)] @ matrices[ord(second)]
            matrices.append(product * (product > _TINY))
        state = np.eye(self.size + 3)[self.start]
        for letter in self.word:
            state = state @ matrices[ord(letter)]
        below, above, length = state[-3:]
        sides = (above, below) if self.mirrored else (below, above)
        return np.array([*sides, state[:-3].sum(), length])

    def _stride(self, rate: float, trials: int, width: int, closing: int) -> Floats:
        """A matrix on the counts from the bottom up, then "below", "above" and the trials taken."""
        matrix, gains = np.diag([0.0] * self.size + [1.0] * 3), np.arange(self.size)
        with np.errstate(all="ignore"):
            exactly = np.exp(log_binomial_pmf(gains, trials, rate))
            more = np.exp(log_binomial_tails(gains, trials, rate)[1])
        moved = np.triu(toeplitz(exactly))[:width, :width]
        matrix[:width, : max(width - closing, 0)] = moved[:, closing:]
        matrix[:width, -3] = moved[:, :closing].sum(axis=1)
        matrix[:width, -2] = more[:width][::-1]
        # By Wald's identity, the mean number of trials is the mean gain over the rate.
        matrix[:width, -1] = np.cumsum(more[:width])[::-1] / rate if rate else trials
        matrix[:width, :-1] /= matrix[:width, :-1].sum(axis=1, keepdims=True)  # 1 but for rounding
        return matrix
