"""Logistic and Poisson regression under a g-prior, for many design matrices at once.

With the linear predictor η = α + Xβ, the log likelihood is Σ y η − b(η), where b(η) is
log(1 + e^η) or e^η. The intercept α is flat, and the slopes of the centred predictors are
N(0, g c (X'X)⁻¹), with c = 1 / b''(0): 4 for the logistic model and 1 for Poisson's (Sabanés Bové
and Held, 2011). For g = n this gives η a prior spread of √c for each predictor, whatever its units.

The posterior is log-concave, so Newton's method finds its one mode. Laplace's approximation to
the marginal likelihood is then corrected by importance sampling from a t law at that mode.

Counts whose variance is φ times their mean have their log likelihood divided by φ. That is the
Poisson log likelihood of y / φ, with log φ taken from the intercept.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, chdtrc, gammaincinv, gammaln, logit, ndtri
from scipy.stats import qmc

from lib.checks import AccuracyError, Floats, Numbers, as_choice, as_positive, quoted, snap_to_whole
from lib.labelled import as_factor, is_categorical
from lib.models.linear.table import Table, factor_levels

#: Independent scramblings of the Sobol sequence, whose spread gives the standard error.
REPLICATES = 16
_DF = 6  # of the proposal: its tails must cover a posterior that separation has skewed
_VAGUE = 100  # g / n for a fit that is all but maximum likelihood, and always exists
_MOST_STEPS = 200  # Newton's method takes about 6, and 30 under separation
# A dispersion is refused if it is above this, and Poisson counts would reach it so seldom.
_HARMLESS_DISPERSION, _SELDOM = 1.2, 1e-4

Dispersion: TypeAlias = float | Literal["estimate"] | None


def _softplus(eta: Floats) -> Floats:
    size = np.abs(eta)  # twice as fast as logaddexp(0, eta)
    return (eta + size) / 2 + np.log(1 + np.exp(-size))


def _logistic(eta: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(eta, -700)))  # up to three times as fast as expit


def _bernoulli_variance(mean: Numbers) -> Numbers:
    return mean * (1 - mean)


class Family(NamedTuple):
    """The function b, its derivative (the mean), that one's inverse, and the variance b''."""

    name: str
    b: Callable[[Numbers], Numbers]
    mean: Callable[[Numbers], Numbers]
    link: Callable[[Numbers], Numbers]
    variance: Callable[[Numbers], Numbers]

    def response(self, table: Table, y: ArrayLike) -> tuple[Floats, str]:
        """The checked response, and the model in words."""
        words = f"{self.name} regression"
        if self.name == "logistic" and is_categorical(y) and (levels := factor_levels(y, "y")):
            if len(levels) != 2:
                raise ValueError(f"y has the categories {quoted(levels)}; give two.")
            codes = as_factor(table.paired(y), "y").codes
            y, words = np.where(codes < 0, np.nan, codes), f"{words} for y = {levels[1]!r}"
        values = snap_to_whole(table.response(y))
        most = 1 if self.name == "logistic" else math.inf
        if (wrong := values[(values < 0) | (values > most) | (values % 1 != 0)]).size:
            remedy = "0 and 1, truth values or two categories" if most == 1 else "counts"
            raise ValueError(f"y holds {wrong[0]:g}; for {words} give {remedy}.")
        return values, words

    def log_m0(self, y: Floats) -> float:
        """The log marginal likelihood of the intercept alone, less the terms in y alone."""
        total, n = float(y.sum()), len(y)
        if self.name == "logistic":
            return float(betaln(total, n - total))
        return float(gammaln(total)) - total * math.log(n)


LOGISTIC = Family("logistic", _softplus, _logistic, logit, _bernoulli_variance)
FAMILIES = {
    "logistic": LOGISTIC,
    "binomial": LOGISTIC,
    "poisson": Family("Poisson", np.exp, np.exp, np.log, np.positive),
}


def dispersion_of(y: Floats, design: Floats, given: Dispersion) -> float:
    """The φ to use for counts, whose full model has this design; see :class:`Posteriors`."""
    if isinstance(given, str):
        as_choice(given, "dispersion", ("estimate",))
    elif given is not None:
        return as_positive(given, "dispersion")
    mode, _ = Posteriors(FAMILIES["poisson"], design[None], y, _VAGUE * len(y)).modes()
    mean, df = np.exp(mode[0, 0] @ design).clip(1e-300), len(y) - len(design)
    # Pearson's statistic, less a term of mean 0 that would swamp it where counts are rare.
    phi = float(((y - mean) * (y - mean - 1) / mean).sum()) / df
    if given:
        return max(phi, 1)
    if phi > _HARMLESS_DISPERSION and chdtrc(df, df * phi) < _SELDOM:
        raise ValueError(
            f"y is overdispersed: even about the full model it varies {phi:,.1f} times as much as "
            'Poisson counts do, so noise would pass for effects. Give dispersion="estimate" to '
            "allow for that, or dispersion=1 to assume the Poisson law all the same."
        )
    return 1


@dataclass(frozen=True, eq=False)
class Posteriors:
    """The posteriors of θ = (α, β) in several models of one size.

    ``designs`` has shape (models, size, n). Its rows are orthogonal, of length √n, and the first
    is constant, so the slopes are independent under the prior.
    """

    family: Family
    designs: Floats
    y: Floats
    g: float

    @property
    def _precisions(self) -> Floats:
        _, size, n = self.designs.shape
        return (np.arange(size) > 0) * n * self.family.variance(self.family.mean(0.0)) / self.g

    def log_joint(self, theta: Floats) -> Floats:
        """log(likelihood × prior), for θ of shape (models, points, size)."""
        precisions = self._precisions
        log_prior = (np.log(precisions[1:] / (2 * math.pi)).sum() - theta**2 @ precisions) / 2
        eta = theta @ self.designs
        with np.errstate(over="ignore"):
            return eta @ self.y - self.family.b(eta).sum(axis=-1) + log_prior

    def modes(self) -> tuple[Floats, Floats]:
        """Each mode, of shape (models, 1, size), and minus the Hessian there."""
        theta = np.zeros((len(self.designs), 1, self.designs.shape[1]))
        theta[..., 0] = self.family.link(self.y.mean())
        height, transposed = self.log_joint(theta), self.designs.swapaxes(1, 2)
        for _ in range(_MOST_STEPS):
            mean = self.family.mean(theta @ self.designs)
            gradient = (self.y - mean) @ transposed - self._precisions * theta
            information = self.designs * self.family.variance(mean) @ transposed
            information += np.diag(self._precisions)
            step = np.linalg.solve(information, gradient.swapaxes(1, 2)).swapaxes(1, 2)
            if (gradient * step).sum(axis=-1).max() < 1e-8:  # within 1e-4 standard deviations
                return theta, information
            floor = height - 1e-12 * np.abs(height)
            while (fell := (height := self.log_joint(theta + step)) < floor).any():
                step[fell] /= 2
            theta += step
        raise AccuracyError("A model's posterior mode was not found; give a smaller g.")

    def sample(self, pairs: int) -> Sample:
        """Weighted draws: in each replicate, ``pairs`` of them on opposite sides of the mode."""
        mode, information = self.modes()
        size, root = mode.shape[-1], np.linalg.cholesky(information)
        height = self.log_joint(mode)
        log_det = 2 * np.log(np.diagonal(root, axis1=1, axis2=2)).sum(axis=1)
        log_laplace = height[:, 0] + size / 2 * math.log(2 * math.pi) - log_det / 2

        t = _standard_t(size, pairs)
        squares = (t**2).sum(axis=-1)
        log_proposal = -(_DF + size) / 2 * np.log1p(squares / _DF)
        theta = mode[:, None] + t @ np.linalg.inv(root)[:, None]
        pieces = max(1, theta.size // size * len(self.y) >> 17)  # that fit in the cache
        points = theta.reshape(len(theta), -1, size)
        parts = np.array_split(points, min(pieces, points.shape[1]), axis=1)
        falls = np.hstack([self.log_joint(part) for part in parts]) - height
        weights = np.exp(falls.reshape(theta.shape[:-1]) - log_proposal)
        # The same draws weighted for Laplace's normal curve cancel most of the noise.
        ours, normal = weights.sum(axis=-1), np.exp(-squares / 2 - log_proposal).sum(axis=-1)
        totals = ours.mean(axis=1, keepdims=True)
        log_m = log_laplace + np.log(totals[:, 0] / normal.mean())
        weights = (weights / (REPLICATES * totals[..., None])).reshape(len(theta), -1)
        return Sample(log_m, ours / totals - normal / normal.mean(), points, weights)


class Sample(NamedTuple):
    """For each model log m, each replicate's relative deviation from it, and weighted draws."""

    log_m: Floats
    deviations: Floats
    draws: Floats
    weights: Floats


@lru_cache(maxsize=32)
def _standard_t(size: int, pairs: int) -> Floats:
    """Multivariate t points of shape (replicates, 2 pairs, size), the same on every run."""
    uniform = np.array(
        [qmc.Sobol(size + 1, rng=seed).random(pairs) for seed in range(REPLICATES)]
    ).clip(1e-12)
    t = ndtri(uniform[..., 1:]) / np.sqrt(gammaincinv(_DF / 2, uniform[..., :1]) / (_DF / 2))
    return np.concatenate([t, -t], axis=1)
