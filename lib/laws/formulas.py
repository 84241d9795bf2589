"""The formulas of a law in standard form (location 0, scale 1), under one set of names.

scipy supplies them for every family. For the families of the course they are replaced by ones
that hold in far tails and at huge shapes, and that skip scipy's costly argument handling.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from lib.checks import Floats, Numbers
from lib.numerics.logspace import log1mexp
from lib.numerics.special import gamma, tails

Formula = Callable[..., Numbers]

_LOG_2, _LOG_ROOT_2PI = math.log(2), math.log(2 * math.pi) / 2


class Formulas(NamedTuple):
    """Functions of a point (or probability) followed by the family's shapes."""

    log_density: Formula
    logcdf: Formula
    logsf: Formula
    ppf: Formula
    isf: Formula
    support: Formula  # of the shapes alone; NaN if they are invalid
    rvs: Formula  # of the shapes, size= and random_state=
    stats: Formula  # mean and variance, of the shapes alone
    exact_tails: bool = False  # whether logcdf and logsf keep their digits however far out
    has_cdf: bool = True  # False if scipy would only integrate the density, to 8 digits at best
    has_ppf: bool = True  # False if scipy would only search the cdf, slowly
    has_log_density: bool = True  # False if scipy takes the log of a density that may underflow
    recipe: tuple[Any, ...] = ()  # the function that made these formulas, and its arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self.recipe  # lambdas cannot be pickled


def mirrored(f: Formulas) -> Formulas:
    """The formulas of -Z, for a continuous Z."""
    return f._replace(
        log_density=lambda z, *shapes: f.log_density(-z, *shapes),
        logcdf=lambda z, *shapes: f.logsf(-z, *shapes),
        logsf=lambda z, *shapes: f.logcdf(-z, *shapes),
        ppf=lambda q, *shapes: -f.isf(q, *shapes),
        isf=lambda q, *shapes: -f.ppf(q, *shapes),
        support=lambda *shapes: np.negative(f.support(*shapes))[::-1],
        rvs=lambda *shapes, **options: -f.rvs(*shapes, **options),
        stats=lambda *shapes: np.multiply(f.stats(*shapes), [-1, 1]),
        recipe=(mirrored, (f,)),
    )


def _support(lo: float, hi: float) -> Formula:
    """The support of a family whose shapes may be any positive numbers."""
    return lambda *shapes: (lo, hi) if all(s > 0 for s in shapes) else (math.nan, math.nan)


def _paired(log_density: Formula, log_tails: Formula, **others: Formula) -> dict[str, Formula]:
    cdf, sf = (lambda *args: log_tails(*args)[0]), (lambda *args: log_tails(*args)[1])
    return dict(log_density=log_density, logcdf=cdf, logsf=sf, **others)


def _symmetric(log_density: Formula, logcdf: Formula, ppf: Formula) -> dict[str, Formula]:
    return {
        "log_density": log_density,
        "logcdf": logcdf,
        "logsf": lambda z, *shapes: logcdf(-z, *shapes),
        "ppf": ppf,
        "isf": lambda q, *shapes: -ppf(q, *shapes),
        "support": _support(-math.inf, math.inf),
    }


def _laplace_logcdf(z: Numbers) -> Numbers:
    return np.where(z < 0, z - _LOG_2, np.log1p(-np.exp(-np.abs(z)) / 2))


def _cauchy_logcdf(z: Numbers) -> Numbers:
    tail = np.arctan2(1, np.abs(z)) / np.pi
    return np.where(z < 0, np.log(tail), np.log1p(-tail))


def _pareto_logsf(z: Numbers, b: float) -> Numbers:
    return -b * np.log(np.maximum(z, 1))


def _above(lo: float, log_density: Formula) -> Formula:
    return lambda z, *shapes: np.where((z > lo) & (z < np.inf), log_density(z, *shapes), -np.inf)


def _burr(z: Floats, c: float, d: float = 1.0) -> Floats:
    u = c * np.log(z)
    return np.log(c * d / z) + special.log_expit(-u) + d * special.log_expit(u)


def _levy(z: Floats) -> Floats:
    return -0.5 / z - 1.5 * np.log(z) - _LOG_ROOT_2PI


def _skellam(k: Floats, mu1: float, mu2: float) -> Floats:
    order, z = np.abs(k), 2 * math.sqrt(mu1 * mu2)
    scaled = special.ive(order, z)  # I(z) exp(-z); where it underflows, use its power series
    series = np.log(special.hyp0f1(order + 1, mu1 * mu2)) - special.gammaln(order + 1)
    far = np.where(series < np.inf, series + order * math.log(z / 2) - z, -np.inf)
    gap = (math.sqrt(mu1) - math.sqrt(mu2)) ** 2
    return np.where(scaled > 1e-290, np.log(scaled), far) + k * math.log(mu1 / mu2) / 2 - gap


def _binomial_support(n: float, p: float) -> tuple[float, float]:
    if not (n >= 0 and n.is_integer() and 0 <= p <= 1):
        return math.nan, math.nan
    return n if p == 1 else 0, 0 if p == 0 else n


def _poisson_support(mu: float) -> tuple[float, float]:
    return (0, math.inf if mu else 0) if mu >= 0 else (math.nan, math.nan)


OWN_FORMULAS: dict[str, dict[str, Formula]] = {
    "norm": _symmetric(lambda z: -z * z / 2 - _LOG_ROOT_2PI, special.log_ndtr, special.ndtri),
    "t": _symmetric(
        tails.log_t_pdf, lambda z, df: tails.log_t_sf(-z, df), lambda q, df: special.stdtrit(df, q)
    ),
    "cauchy": _symmetric(
        lambda z: -2 * np.log(np.hypot(1, z)) - math.log(math.pi),
        _cauchy_logcdf,
        lambda q: np.sign(q - 0.5) / np.tan(np.pi * np.minimum(q, 1 - q)),
    ),
    "laplace": _symmetric(
        lambda z: -np.abs(z) - _LOG_2,
        _laplace_logcdf,
        lambda q: np.where(q < 0.5, np.log(2 * q), -np.log(2 * (1 - q))),
    ),
    "logistic": _symmetric(
        lambda z: special.log_expit(z) + special.log_expit(-z), special.log_expit, special.logit
    ),
    "gamma": _paired(
        gamma.log_gamma_pdf,
        tails.log_gamma_tails,
        ppf=lambda q, a: special.gammaincinv(a, q),
        isf=lambda q, a: special.gammainccinv(a, q),
        support=_support(0, math.inf),
    ),
    "invgamma": _paired(
        _above(0, lambda z, a: gamma.log_gamma_pdf(1 / z, a) - 2 * np.log(z)),
        lambda z, a: tails.log_gamma_tails(1 / np.maximum(z, 0), a)[::-1],
    ),
    "beta": _paired(
        gamma.log_beta_pdf,
        tails.log_beta_tails,
        ppf=lambda q, a, b: special.betaincinv(a, b, q),
        isf=lambda q, a, b: special.betainccinv(a, b, q),
        support=_support(0, 1),
    ),
    "pareto": {
        "log_density": lambda z, b: np.where(z < 1, -np.inf, np.log(b) + _pareto_logsf(z, b + 1)),
        "logcdf": lambda z, b: log1mexp(_pareto_logsf(z, b)),
        "logsf": _pareto_logsf,
    },
    "binom": _paired(gamma.log_binomial_pmf, tails.log_binomial_tails, support=_binomial_support),
    "nbinom": _paired(gamma.log_negative_binomial_pmf, tails.log_negative_binomial_tails),
    "poisson": _paired(gamma.log_poisson_pmf, tails.log_poisson_tails, support=_poisson_support),
}
#: Where scipy's density underflows, though KL or a marginal likelihood may need its logarithm.
LOG_DENSITIES: dict[str, Formula] = {
    "burr": _above(0, _burr),
    "dlaplace": lambda k, a: math.log(math.tanh(a / 2)) - a * np.abs(k),
    "fisk": _above(0, _burr),
    "invweibull": _above(0, lambda z, c: math.log(c) - (c + 1) * np.log(z) - z**-c),
    "levy": _above(0, _levy),
    "logser": _above(0, lambda k, p: k * math.log(p) - np.log(-k * math.log1p(-p))),
    "moyal": _above(-np.inf, lambda z: -(z + np.exp(-z)) / 2 - _LOG_ROOT_2PI),
    "planck": _above(-1, lambda k, rate: math.log(-math.expm1(-rate)) - rate * k),
    "rice": _above(0, lambda z, b: np.log(z) + np.log(special.i0e(z * b)) - (z - b) ** 2 / 2),
    "skellam": _skellam,
}
