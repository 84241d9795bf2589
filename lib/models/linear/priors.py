"""Conjugate priors for the linear model y = Xβ + ε, ε ~ N(0, σ²I), and their posteriors.

Write the prior as β | σ ~ N(μ, σ²S²), with S diagonal. Bayes' rule is then ridge regression:
with A = I + SX'XS and Q the least value of |y − Xβ|² + |S⁻¹(β − μ)|²,

    m(y | σ) = (2πσ²)^(−n/2) det(A)^(−1/2) exp(−Q / 2σ²),

and β | σ, y is normal about the minimiser, with covariance σ² S A⁻¹ S. If 1/σ² ~ Gamma(a, b),

    m(y) = (2π)^(−n/2) det(A)^(−1/2) b^a Γ(a + n/2) / (Γ(a) (b + Q/2)^(a + n/2)).

Zellner's g-prior gives the slopes of the centred predictors the law N(0, gσ²(X'X)⁻¹), and the
intercept and log σ flat priors. It shrinks the least-squares slopes by g / (1 + g).
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular
from scipy.special import betaln, gammaln

from lib.checks import AccuracyError, Floats, Numbers, as_number, as_positive, as_sample
from lib.labelled import by_name
from lib.models.linear.least_squares import (
    CentredRegression,
    centred_regression,
    refuse_exact_fit,
    triangular_factor,
)
from lib.models.linear.table import Table
from lib.numerics.g_mixture import log_b10_given_g, posterior_of_g, zellner_siow

#: One number for all coefficients, one for each in order, or one for each by name.
PerCoefficient = float | Sequence[float] | Floats | Mapping[str, float]
# Past this condition number the triangular factor no longer gives log m to nine digits.
_WORST_CONDITION = 1e11


class Marginals(NamedTuple):
    """Each coefficient's posterior, a mixture of t laws: a row of each table for each weight."""

    weights: Floats
    centres: Floats
    scales: Floats
    df: float


class Update(NamedTuple):
    """log m, and the posterior β = mean + sigma × root @ T, for a standard multivariate t vector T.

    ``df`` is infinite when σ is known. A posterior of no such form has a ``mixture``, no ``root``.
    """

    log_m: float
    mean: Floats
    root: Floats | None
    sigma: float
    df: float
    mixture: Marginals | None = None

    @property
    def marginals(self) -> Marginals:
        """The posterior of each coefficient alone."""
        if self.root is None:
            assert self.mixture is not None
            return self.mixture
        scales = self.sigma * np.hypot.reduce(self.root, axis=1, initial=0)
        return Marginals(np.ones(1), self.mean[None], scales[None], self.df)

    def among(self, positions: list[int], count: int) -> Update:
        """The same posterior at these positions among more coefficients, the others being 0."""
        if len(positions) == count:
            return self
        place, mixture = np.eye(count)[positions], self.mixture
        if mixture is not None:
            mixture = mixture._replace(
                centres=mixture.centres @ place, scales=mixture.scales @ place
            )
        root = None if self.root is None else place.T @ self.root
        return self._replace(mean=self.mean @ place, root=root, mixture=mixture)


@dataclass(frozen=True)
class NormalPrior:
    """Independent coefficients N(mean, sd), for a linear model with known σ.

    Parameters
    ----------
    sd, mean : float, sequence or dict
        One value for all coefficients, or one for each, in order or by name.

    Examples
    --------
    >>> print(NormalPrior(sd=2))
    coefficients N(0, sd 2)
    """

    sd: PerCoefficient = 1.0
    mean: PerCoefficient = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "sd", _one_or_each(self.sd, "sd", as_positive))
        object.__setattr__(self, "mean", _one_or_each(self.mean, "mean", as_number))

    def __str__(self) -> str:
        return f"coefficients N({_words(self.mean)}, sd {_words(self.sd)})"

    def _update(self, X: Floats, names: Sequence[str], y: Floats, sigma: float) -> Update:
        n, S = len(y), _for_each(self.sd, "sd", names) / sigma
        log_det_A, root_Q, mean, root = _ridge(X, y, S, _for_each(self.mean, "mean", names))
        z = root_Q / sigma  # Q itself may overflow where Q / σ² does not
        log_m = -n * math.log(math.sqrt(2 * math.pi) * sigma) - log_det_A / 2 - z * z / 2
        return Update(log_m, mean, root, sigma, math.inf)


@dataclass(frozen=True)
class NormalGammaPrior:
    """1/σ² ~ Gamma(shape, rate) and, given σ, independent coefficients N(mean, σ × scale).

    Parameters
    ----------
    shape, rate : float
        Of the gamma law of the precision 1/σ².
    scale, mean : float, sequence or dict
        One value for all coefficients, or one for each, in order or by name.

    Examples
    --------
    >>> print(NormalGammaPrior(2, 3, scale=0.5))
    1/σ² ~ Gamma(2, rate 3), coefficients N(0, sd σ × 0.5)
    """

    shape: float
    rate: float
    scale: PerCoefficient = 1.0
    mean: PerCoefficient = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", as_positive(self.shape, "shape"))
        object.__setattr__(self, "rate", as_positive(self.rate, "rate"))
        object.__setattr__(self, "scale", _one_or_each(self.scale, "scale", as_positive))
        object.__setattr__(self, "mean", _one_or_each(self.mean, "mean", as_number))

    def __str__(self) -> str:
        return (
            f"1/σ² ~ Gamma({self.shape:g}, rate {self.rate:g}), "
            f"coefficients N({_words(self.mean)}, sd σ × {_words(self.scale)})"
        )

    def _update(self, X: Floats, names: Sequence[str], y: Floats) -> Update:
        n, a, b, S = len(y), self.shape, self.rate, _for_each(self.scale, "scale", names)
        log_det_A, root_Q, mean, root = _ridge(X, y, S, _for_each(self.mean, "mean", names))
        Q = root_Q * root_Q
        # The formula's ratios are taken whole, which saves 9 digits at a = 1e9.
        log_gamma_ratio = gammaln(n / 2) - betaln(a, n / 2)  # Γ(a + n/2) / Γ(a)
        log_powers = -a * math.log1p(Q / 2 / b) - n / 2 * math.log(b + Q / 2)
        log_m = -n / 2 * math.log(2 * math.pi) - log_det_A / 2 + log_gamma_ratio + log_powers
        return Update(float(log_m), mean, root, math.sqrt((b + Q / 2) / (a + n / 2)), 2 * a + n)


@dataclass(frozen=True)
class GPrior:
    """Zellner's g-prior on the slopes, with flat priors on an intercept and on log σ.

    The flat part is improper. Its density is taken as 1/σ, an arbitrary constant that cancels
    only between models that all have a g-prior.

    Parameters
    ----------
    g : float, optional
        The prior variance of the slopes, in units of their sampling variance. The default is
        Zellner and Siow's prior, g ~ InverseGamma(1/2, n scale²/2).
    scale : float
        The scale of the Cauchy prior that this puts on the standardised slopes. R's BayesFactor
        calls it ``rscaleCont``, and takes √2/4 by default.

    References
    ----------
    Liang, Paulo, Molina, Clyde and Berger (2008). Mixtures of g priors for Bayesian variable
    selection. Journal of the American Statistical Association 103, 410–423.

    Examples
    --------
    >>> print(GPrior(47), GPrior(), GPrior(scale=0.5), sep="; ")
    g-prior, g = 47; Zellner-Siow prior; Zellner-Siow prior of scale 0.5
    """

    g: float | None = None
    scale: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "scale", as_positive(self.scale, "scale"))
        if not 1e-100 <= self.scale <= 1e100:
            raise ValueError(f"scale is {self.scale:g}; give a number from 10^-100 to 10^100.")
        if self.g is not None:
            object.__setattr__(self, "g", as_positive(self.g, "g"))
            if self.scale != 1:
                raise ValueError(G_AND_SCALE)

    def __str__(self) -> str:
        if self.g is not None:
            return f"g-prior, g = {self.g:g}"
        return "Zellner-Siow prior" + (f" of scale {self.scale:g}" if self.scale != 1 else "")

    def _update(self, predictors: Table, y: ArrayLike) -> Update:
        fit = checked_regression(predictors, y, self.g)
        n, p = fit.table.values.shape
        log_b10, _ = against_intercept(self, fit.unexplained, n, p)
        df, length = n - 1, float(fit.lengths[-1])
        log_m0 = gammaln(df / 2) - df * math.log(math.sqrt(math.pi) * length) - math.log(4 * n) / 2
        return posterior_under_g(fit, self.g, self.scale)._replace(log_m=float(log_m0 + log_b10))


G_AND_SCALE = "g fixes the prior's width, and scale is that of the prior on g; give one of them."


def checked_regression(predictors: Table, y: ArrayLike, g: object) -> CentredRegression:
    """The least-squares fit, checked to have a finite Bayes factor if g is averaged over."""
    fit = centred_regression(predictors, y)
    if g is None:
        refuse_exact_fit(fit.unexplained, "the Zellner-Siow Bayes factor is infinite", fit.rounding)
    return fit


def against_intercept(
    prior: GPrior, unexplained: Numbers, n: int, p: Numbers
) -> tuple[Numbers, Numbers]:
    """log B10 against the intercept alone, and the posterior mean of g / (1 + g), from 1 − R²."""
    if prior.g is None:
        return zellner_siow(unexplained, n, p, prior.scale)
    log_b10 = log_b10_given_g(unexplained, n, p, prior.g)
    return log_b10, np.broadcast_to(prior.g / (1 + prior.g), np.shape(log_b10))


def law_of_g(
    g: float | None, scale: float, unexplained: float, n: float, p: float
) -> tuple[Floats, Floats]:
    """The values of g and their posterior weights; a fixed g has all the weight."""
    if g is None:
        return posterior_of_g(n * scale**2, unexplained, n, p)
    return np.array([g]), np.ones(1)


def posterior_under_g(fit: CentredRegression, g: float | None, scale: float) -> Update:
    """The posterior of the intercept and slopes; its ``log_m`` is left to the caller.

    Given g, with s = g / (1 + g), the slopes are t with n − 1 degrees of freedom about s times
    their least-squares values, with scale matrix s σ² (X'X)⁻¹ for σ² = TSS (1 − s R²) / (n − 1).
    """
    n, p = fit.table.values.shape
    gs, weights = law_of_g(g, scale, fit.unexplained, n, p)
    s = (gs / (1 + gs))[:, None]
    sigma = fit.lengths[-1] * np.sqrt((1 + gs * fit.unexplained) / (1 + gs) / (n - 1))
    inverse = fit.inverse
    # From the slopes of the standardised columns to the coefficients, the intercept first.
    root = np.vstack([-fit.means[:p], np.eye(p)]) / fit.lengths[:p] @ inverse
    level = np.eye(p + 1, 1)
    centres = fit.means[-1] * level.T + s * (root @ fit.factor[:p, p] * fit.lengths[-1])
    if g is not None:
        root = np.hstack([level / math.sqrt(n), np.sqrt(s) * root])
        return Update(math.nan, centres[0], root, float(sigma[0]), n - 1)
    lengths = np.hypot.reduce(root, axis=1, initial=0)
    scales = sigma[:, None] * np.hypot(level.T / math.sqrt(n), np.sqrt(s) * lengths)
    mixture = Marginals(weights, centres, scales, n - 1)
    return Update(math.nan, weights @ centres, None, float(weights @ sigma), n - 1, mixture)


def _ridge(X: Floats, y: Floats, S: Floats, mu: Floats) -> tuple[float, float, Floats, Floats]:
    """log det A, √Q, the minimiser, and a root with root @ root.T = S A⁻¹ S.

    It is least squares with the prior as p further observations, β_j / s_j ≈ μ_j / s_j.
    """
    p = X.shape[1]
    factor = triangular_factor(np.block([[X, y[:, None]], [np.diag(1 / S), (mu / S)[:, None]]]))
    diagonal = np.abs(np.diag(factor))
    root = solve_triangular(factor[:p, :p], np.eye(p))
    lengths = np.abs(factor[:p, :p]).max(axis=0, initial=0)
    if not np.abs(root * lengths[:, None]).max(initial=0) < _WORST_CONDITION:
        raise AccuracyError(
            "The columns are so nearly collinear, for so wide a prior, that rounding would decide "
            "the answer; centre and scale the inputs, drop columns, or narrow the prior."
        )
    minimiser = solve_triangular(factor[:p, :p], factor[:p, p])
    return 2 * float(np.log(diagonal[:p] * S).sum()), float(diagonal[p]), minimiser, root


def _one_or_each(value: Any, name: str, check: Callable[[object, str], float]) -> PerCoefficient:
    if hasattr(value, "keys") and list(value.keys()) != list(range(len(value))):
        return {str(label): check(item, name) for label, item in value.items()}
    if np.ndim(value) == 0:
        return check(value, name)
    return tuple(check(item, name) for item in as_sample(value, name))


def _for_each(value: PerCoefficient, name: str, names: Sequence[str]) -> Floats:
    values = by_name(value, names, f"The prior's {name}")
    if np.ndim(values) and len(values) != len(names):
        raise ValueError(
            f"The prior's {name} has {len(values)} values but the model has {len(names)} "
            "coefficients; give one value for all, or one for each."
        )
    return np.full(len(names), values)


def _words(value: PerCoefficient) -> str:
    if isinstance(value, Mapping):
        return f"({', '.join(f'{name}: {item:g}' for name, item in value.items())})"
    return f"({', '.join(map(_words, value))})" if isinstance(value, tuple) else f"{value:g}"
