"""One model of the default analysis of variance, and its Bayes factor for given g.

The data are y = μ + Σ X_k θ_k + ε with ε ~ N(0, σ² I), and μ and log σ are flat. The effects of
term k are θ_k ~ N(0, g_k σ² I), with g_k ~ InverseGamma(1/2, r_k²/2). Given g, y is normal with
covariance σ² V, where V = I + Σ g_k X_k X_kᵀ. Integrating out μ and σ leaves the factor against
the mean alone,

    B(g) = (|V| 1ᵀV⁻¹1 / n)^(−1/2) (Q / Q0)^(−(n − 1)/2),

where Q is the least value of (y − μ)ᵀ V⁻¹ (y − μ), and Q0 the same with V = I.

V is never formed. Subjects are independent given the other effects, so each is removed by a small
elimination of its own, and the work grows linearly with their number.

This is the model of Rouder, Morey, Speckman and Province (2012).
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lib.checks import Floats, Integers

_BLOCK = 2**18  # numbers held at once for a batch of g, to stay in the processor's cache
_JITTER = 1e-13  # outweighs rounding, so that the equations can be factorised at extreme g


class Subjects(NamedTuple):
    """The subjects' shares of the data. Z is one subject's design for its q own effects."""

    root: Floats  # (subjects, q, q): the square root of ZᵀZ
    scores: Floats  # (subjects, q, columns): the columns, on an orthonormal basis of Z
    copies: Floats  # how many real subjects each one stands for


@dataclass(frozen=True, eq=False)
class Model:
    """The columns [1, X, y] of one model, reduced to what the likelihood needs."""

    n: int
    within: Floats  # a triangular factor of the columns, with the subjects' own effects taken out
    subjects: Subjects
    g_of_effect: Integers  # which g each of a subject's q effects has
    g_of_column: Integers  # which g each column of X has
    r: Floats  # the prior scale of each g
    crossed: Integers  # the g of the random terms, if they have more than one factor

    def log_posterior(self, log_g: Floats) -> Floats:
        """log of B(g) times the prior density of log g, for each row of ``log_g``."""
        log_b = np.concatenate([*map(self._log_b, self.batches(log_g))])
        return log_b + log_prior(log_g, self.r).sum(axis=1)

    def batches(self, log_g: Floats) -> list[Floats]:
        """The rows of ``log_g``, in parts small enough to factorise at once."""
        size = self.subjects.scores.size + self.within.size
        return np.array_split(log_g, min(len(log_g), 1 + len(log_g) * size // _BLOCK))

    def _log_b(self, log_g: Floats) -> Floats:
        factor, log_det_subjects = self.factorise(log_g)
        log_pivots = 2 * np.log(np.diagonal(factor, axis1=1, axis2=2))
        log_det = log_det_subjects + log_g[:, self.g_of_column].sum(1) + log_pivots[:, :-1].sum(1)
        log_q = log_pivots[:, -1]  # y is scaled so that Q0 = 1
        return -(log_det - math.log(self.n)) / 2 - (self.n - 1) / 2 * log_q

    def factorise(self, log_g: Floats) -> tuple[Floats, Floats]:
        """The Cholesky factor of the penalised normal equations, and the subjects' part of log|V|.

        Its last column belongs to the residual of ``first_fit``, so that a close fit keeps its
        digits.
        """
        within, scores = self._about_first_fit
        gram, log_det = _without_subjects(
            self.subjects._replace(scores=scores), np.exp(log_g[:, self.g_of_effect])
        )
        gram += within.T @ within
        penalty, fit = np.exp(-log_g[:, self.g_of_column]), self.first_fit[1:]
        at = np.arange(1, fit.size + 1)
        gram[:, at, at] += penalty
        gram[:, -1, 1:-1] -= penalty * fit
        gram[:, -1, -1] += penalty @ fit**2
        gram *= 1 + _JITTER * np.eye(len(within.T))
        return np.linalg.cholesky(gram).astype(float, copy=False), log_det

    @cached_property
    def first_fit(self) -> Floats:
        """Least-squares coefficients, fitted within subjects as far as the design allows."""
        between = self.subjects.scores.reshape(-1, self.within.shape[1])
        rows = np.vstack([self.within, 1e-4 * between])
        return np.linalg.lstsq(rows[:, :-1], rows[:, -1], rcond=1e-10)[0]

    @cached_property
    def _about_first_fit(self) -> list[Floats]:
        change = np.eye(self.within.shape[1])
        change[:-1, -1] = -self.first_fit
        return [self.within @ change, self.subjects.scores @ change]


def triangular(columns: Floats) -> Floats:
    """R of the QR factorisation: as few rows as will keep the columns' inner products."""
    return np.asarray(np.linalg.qr(columns, mode="r"))


def log_prior(log_g: Floats, r: Floats | float) -> Floats:
    """The log density of log g, for g ~ InverseGamma(1/2, r²/2)."""
    return np.log(r / math.sqrt(2 * math.pi)) - log_g / 2 - r**2 / 2 * np.exp(-log_g)


def _without_subjects(subjects: Subjects, g: Floats) -> tuple[Floats, Floats]:
    """Σ Sᵀ K⁻¹ S and Σ log|K| over subjects, where K = I + R diag(g) R, for each row of ``g``.

    The elimination is written out, as LAPACK is ten times slower on so many tiny matrices.
    """
    root, scores, copies = subjects
    q, columns = scores.shape[1:]
    k = np.einsum("sae,seb->abes", root, root)
    k = np.matmul(g, k) + np.eye(q)[:, :, None, None]  # (q, q, g, subjects)
    rows = np.repeat(scores.transpose(1, 2, 0)[:, :, None], len(g), axis=2)
    log_det = np.zeros(len(g))
    for a in range(q):
        pivot = np.maximum(k[a, a], 1)  # at least 1, but for rounding
        multiples = k[a + 1 :, a, None] / pivot
        k[a + 1 :, a + 1 :] -= multiples * k[a, a + 1 :]
        rows[a + 1 :] -= multiples * rows[a]
        rows[a] /= np.sqrt(pivot)
        log_det += np.log(pivot) @ copies
    rows = rows.transpose(2, 1, 0, 3).reshape(len(g), columns, -1)
    return rows @ rows.transpose(0, 2, 1), log_det
