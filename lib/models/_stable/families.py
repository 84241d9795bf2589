"""The laws of the built-in statistics, with tails that keep their digits where scipy's are 0."""

import math

import numpy as np
from scipy.special import log_ndtr

from lib.checks import Floats, Numbers
from lib.laws import Piece
from lib.models._stable.sufficient import SufficientNumerics
from lib.models.conjugate import gamma_tails, multiplier
from lib.models.t_marginal import log_marginal_of_t
from lib.numerics.masses import Tails
from lib.numerics.special.gamma import log_beta, log_binomial_pmf, log_poisson_pmf
from lib.numerics.special.noncentral_t import log_noncentral_t_pdf, log_noncentral_t_sf
from lib.numerics.special.tails import log_binomial_tails, log_poisson_tails
from lib.regions import REALS, Region, stat

_SUM_ERROR = 1e-15  # the relative rounding of a sum of observations


def normal_tails(mean: Numbers, sd: Numbers, shift: Numbers = 0.0) -> Tails:
    """N(mean + shift, sd²), where the shift may be too small to add to the mean."""

    def z(x: float) -> Numbers:
        return ((x - mean) - shift) / sd

    return Tails(
        lambda x: -(z(x) ** 2) / 2 - np.log(sd * math.sqrt(2 * math.pi)),
        lambda x: log_ndtr(z(x)),
        lambda x: log_ndtr(-z(x)),
    )


class NormalMeanNumerics(SufficientNumerics):
    """The mean of a normal sample."""

    is_location = True

    def tails(self, theta: Numbers) -> Tails:
        return normal_tails(theta, self.model.standard_error)

    def stats_near(self, theta: Numbers, steps: Floats) -> Floats:
        return theta + self.model.standard_error * steps

    def log_h(self, x: Floats, t: float) -> float:
        squares = float(np.sum(((x - t) / self.model.sigma) ** 2))
        log_scale = math.log(self.model.sigma * math.sqrt(2 * math.pi))
        return -(self.n - 1) * log_scale - (squares + math.log(self.n)) / 2

    def statistic_error(self, t: float) -> float:
        return _SUM_ERROR * (abs(t) + self.model.sigma)


class NormalEffectNumerics(SufficientNumerics):
    """The t statistic."""

    keeps_small_ratios = False

    def tails(self, theta: Numbers) -> Tails:
        df, shift = self.n - 1, math.sqrt(self.n) * theta
        return Tails(
            lambda t: log_noncentral_t_pdf(t, df, shift),
            lambda t: log_noncentral_t_sf(-t, df, -shift),
            lambda t: log_noncentral_t_sf(t, df, shift),
        )

    def stats_near(self, theta: Numbers, steps: Floats) -> Floats:
        return math.sqrt(self.n) * theta + steps * np.hypot(1, theta / math.sqrt(2))

    def log_h(self, x: Floats, t: float) -> float:
        return 0.0

    def statistic_error(self, t: float) -> float:
        return 10 * _SUM_ERROR * (1 + abs(t))

    def log_mean_ratio(self, t: float, reference: float, prior: Piece) -> float:
        # The integrator must see how large the log density is, to know how much of it is rounding.
        log_m = log_marginal_of_t(t, self.n - 1, self.n, prior)
        return log_m - float(self.log_density(reference, t))


class ProportionNumerics(SufficientNumerics):
    """A binomial count."""

    def tails(self, theta: Numbers) -> Tails:
        return Tails.paired(log_binomial_pmf, log_binomial_tails, self.n, theta)

    def stats_near(self, theta: Numbers, steps: Floats) -> Floats:
        spread = np.sqrt(self.n * theta * (1 - theta) + 1)
        return np.clip(np.round(self.n * theta + spread * steps), 0, self.n)

    def log_h(self, x: Floats, t: float) -> float:
        return math.log(self.n + 1) + float(log_beta(t + 1, self.n - t + 1))

    def support(self, thetas: Region) -> Region:
        if not set(thetas.ends) <= {0, 1} or len(thetas.points) < len(thetas.intervals):
            return REALS
        none, every = stat <= 0, stat >= self.n
        return none if thetas.hi == 0 else every if thetas.lo == 1 else none | every


class PoissonNumerics(SufficientNumerics):
    """A Poisson total."""

    def tails(self, theta: Numbers) -> Tails:
        return Tails.paired(log_poisson_pmf, log_poisson_tails, self.n * theta)

    def stats_near(self, theta: Numbers, steps: Floats) -> Floats:
        return np.maximum(np.round(self.n * theta + np.sqrt(self.n * theta + 1) * steps), 0)

    def log_h(self, x: Floats, t: float) -> float:
        return float(log_poisson_pmf(x, t / self.n).sum() - log_poisson_pmf(t, t))

    def support(self, thetas: Region) -> Region:
        return REALS if thetas.hi > 0 else stat <= 0


class ExponentialNumerics(SufficientNumerics):
    """A total of exponential waiting times."""

    def tails(self, theta: Numbers) -> Tails:
        return gamma_tails(self.n, theta)

    def stats_near(self, theta: Numbers, steps: Floats) -> Floats:
        return self.n / theta * multiplier(steps / math.sqrt(self.n))

    def log_h(self, x: Floats, t: float) -> float:
        return math.lgamma(self.n) - (self.n - 1) * math.log(t)

    def statistic_error(self, t: float) -> float:
        return _SUM_ERROR * t
