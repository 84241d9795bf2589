"""Likelihood kernels, and the conjugate priors for which m(t) has a closed form.

    kernel of the likelihood    prior           posterior
    θ^s (1 − θ)^f               Beta(a, b)      Beta(a + s, b + f)
    θ^s exp(−θ e)               Gamma(a, b)     Gamma(a + s, b + e)
    θ^−n for θ ≥ t              Pareto(a, b)    Pareto(a + n, max(b, t))

The normal kernel is in :mod:`lib.models.normal`. Bayes' formula, read backwards, holds at any θ:

    m(t) = p_θ(t) × prior density(θ) / posterior density(θ).

At the posterior mean all three factors are of moderate size. A prior much narrower than the
likelihood is expanded about its own mean instead, so that a logarithm near 0 keeps its digits.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from lib.checks import Floats, Numbers
from lib.laws import Family
from lib.models.dirichlet import log_marginal_at_mean
from lib.numerics.logspace import log1mexp, log1p_minus, log_quotient, log_rise
from lib.numerics.masses import Tails
from lib.numerics.special.gamma import log_beta_pdf, log_gamma_pdf
from lib.numerics.special.tails import log_beta_tails, log_gamma_tails

# A prior is expanded about its mean if its shapes exceed 1e6 and the counts are below 10 √shape.
# The counts are then under 1% of the shapes, which is the range of the series.
_NARROW = 1e6
_BELOW_ONE = math.nextafter(1, 0)


class Update(NamedTuple):
    """m(t) = p_θ(t) exp(log_factor) at θ = ``reference``, and the posterior law of θ."""

    reference: Numbers
    log_factor: Numbers
    posterior: Tails


class Kernel(ABC):
    """A likelihood as a function of θ, up to a constant factor. Its fields may be arrays."""

    @abstractmethod
    def log_ratio(self, theta: Numbers, other: Numbers) -> Numbers:
        """log(p_theta(t) / p_other(t)), without forming either density."""

    @abstractmethod
    def elasticity(self, theta: Numbers) -> Numbers:
        """|d log p_θ(t) / d log θ|: how much the rounding of θ matters."""

    @abstractmethod
    def thetas_near(self, steps: Floats) -> Floats:
        """The parameters about ``steps`` standard errors from the estimate."""

    def is_conjugate(self, prior: Family) -> bool:
        """Whether :meth:`update` takes this prior."""
        return False

    def update(self, prior: Family) -> Update:
        """The marginal likelihood and the posterior, for a conjugate prior."""
        raise NotImplementedError


@dataclass
class BetaKernel(Kernel):
    """The likelihood θ^successes (1 − θ)^failures, to which beta priors are conjugate."""

    successes: Numbers
    failures: Numbers

    def log_ratio(self, theta: Numbers, other: Numbers) -> Numbers:
        success = log_quotient(theta, other)
        failure = log_quotient(1 - theta, 1 - other, other - theta)
        return _times(self.successes, success) + _times(self.failures, failure)

    def elasticity(self, theta: Numbers) -> Numbers:
        return abs(self.successes - (self.successes + self.failures) * theta) / (1 - theta)

    def thetas_near(self, steps: Floats) -> Floats:
        s, f = self.successes + 0.5, self.failures + 0.5
        odds = s / f * multiplier(steps * np.sqrt(1 / s + 1 / f))
        return odds / (1 + odds)

    def is_conjugate(self, prior: Family) -> bool:
        return (prior.name, prior.loc, prior.scale) == ("beta", 0, 1)

    def update(self, prior: Family) -> Update:
        (a, b), s, f = prior.shapes, self.successes, self.failures
        # The two sides of a one-sided test ask for the tails at one point, which is done once.
        log_tails = cache(partial(log_beta_tails, a=a + s, b=b + f))
        posterior = Tails.paired(partial(log_beta_pdf, a=a + s, b=b + f), log_tails)
        theta = np.minimum((a + s) / ((a + s) + (b + f)), _BELOW_ONE)
        log_factor = log_marginal_at_mean((s, f), (a, b))
        if min(a, b) > _NARROW:
            narrow = (s + f) ** 2 < 100 * min(a, b)
            about_mean = log_rise(a, s) + log_rise(b, f) - log_rise(a + b, s + f)
            theta = np.where(narrow, a / (a + b), theta)
            log_factor = np.where(narrow, about_mean, log_factor)
        return Update(theta, log_factor, posterior)


@dataclass
class GammaKernel(Kernel):
    """The likelihood θ^events exp(−θ exposure), to which gamma priors are conjugate."""

    events: Numbers
    exposure: Numbers

    def log_ratio(self, theta: Numbers, other: Numbers) -> Numbers:
        return _times(self.events, log_quotient(theta, other)) - self.exposure * (theta - other)

    def elasticity(self, theta: Numbers) -> Numbers:
        return abs(self.events - theta * self.exposure)

    def thetas_near(self, steps: Floats) -> Floats:
        events = self.events + 0.5
        return events / self.exposure * multiplier(steps / np.sqrt(events))

    def is_conjugate(self, prior: Family) -> bool:
        return (prior.name, prior.loc) == ("gamma", 0)

    def update(self, prior: Family) -> Update:
        a, b, s = prior.shapes[0], 1 / prior.scale, self.events
        posterior = gamma_tails(a + s, b + self.exposure)
        theta = np.divide(a + s, b + self.exposure)
        log_factor = gamma_tails(a, b).log_density(theta) - posterior.log_density(theta)
        if a > _NARROW:
            growth = self.exposure / b
            narrow = np.maximum(s, a * growth) ** 2 < 100 * a
            about_mean = log_rise(a, s) - a * log1p_minus(growth) - s * np.log1p(growth)
            theta = np.where(narrow, a / b, theta)
            log_factor = np.where(narrow, about_mean, log_factor)
        return Update(theta, log_factor, posterior)


@dataclass
class ParetoKernel(Kernel):
    """The likelihood θ^−n for θ ≥ maximum, to which Pareto priors are conjugate."""

    n: int
    maximum: Numbers

    def log_ratio(self, theta: Numbers, other: Numbers) -> Numbers:
        ratio = np.where(theta < self.maximum, -np.inf, self.n * log_quotient(other, theta))
        return ratio + np.where(other < self.maximum, np.inf, 0.0)

    def elasticity(self, theta: Numbers) -> Numbers:
        return self.n / 8  # it is n, but θ is rounded once here, where others allow for 8 times

    def thetas_near(self, steps: Floats) -> Floats:
        return self.maximum * multiplier(steps / self.n)

    def is_conjugate(self, prior: Family) -> bool:
        return (prior.name, prior.loc) == ("pareto", 0)

    def update(self, prior: Family) -> Update:
        a, b = prior.shapes[0], prior.scale
        power, start = a + self.n, np.maximum(b, self.maximum)

        def log_sf(x: float) -> Numbers:
            return -power * np.maximum(log_quotient(max(x, 0.0), start), 0)

        posterior = Tails(
            lambda x: np.where(x < start, -np.inf, log_sf(x) + np.log(power / x)),
            lambda x: log1mexp(log_sf(x)),
            log_sf,
        )
        return Update(start, -math.log1p(self.n / a) - a * log_quotient(start, b), posterior)


def gamma_tails(shape: Numbers, rate: Numbers) -> Tails:
    """Gamma(shape, rate)."""
    return Tails.paired(
        lambda x: log_gamma_pdf(x * rate, shape) + np.log(rate),
        lambda x: log_gamma_tails(x * rate, shape),
    )


def multiplier(steps: Numbers) -> Numbers:
    """A positive factor close to 1 + steps, with reciprocal factors for opposite steps."""
    return (1 + np.abs(steps)) ** np.sign(steps)


def _times(count: Numbers, log_value: Numbers) -> Numbers:
    """count × log_value, with 0 × ∞ = 0."""
    return np.where(count == 0, 0.0, count * log_value)
