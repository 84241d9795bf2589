"""The maximum of a uniform sample, whose likelihood jumps at θ = t and then falls steeply."""

import math
from typing import Any

import numpy as np

from lib.checks import Floats, Numbers
from lib.laws import Piece
from lib.models._stable.sufficient import SufficientNumerics
from lib.models.conjugate import multiplier
from lib.models.priors import ConditionalPrior, stretches
from lib.numerics.integration.integrate import log_integral
from lib.numerics.integration.quadrature import LogFunction
from lib.numerics.logspace import log1mexp, log_add, log_quotient
from lib.numerics.masses import Tails
from lib.regions import Region, stat

_STEEP_FROM = 10**6  # the n from which a uniform likelihood spans too few floats of θ


class UniformBoundNumerics(SufficientNumerics):
    """The maximum of n observations from Uniform(0, θ)."""

    has_flat_ratios = True

    def tails(self, theta: Numbers) -> Tails:
        def log_cdf(t: Numbers) -> Numbers:
            return self.n * np.minimum(log_quotient(np.maximum(t, 0.0), theta), 0)

        return Tails(
            lambda t: np.where((t > 0) & (t <= theta), log_cdf(t) - np.log(t / self.n), -np.inf),
            log_cdf,
            lambda t: log1mexp(log_cdf(t)),
        )

    def stats_near(self, theta: Numbers, steps: Floats) -> Floats:
        return theta * multiplier(steps / self.n)

    def log_h(self, x: Floats, t: float) -> float:
        return -math.log(self.n) - (self.n - 1) * math.log(t)

    def support(self, thetas: Region) -> Region:
        return stat <= thetas.hi

    def jumps(self, thetas: Floats) -> Floats:
        return thetas

    def log_mean_ratio(self, t: float, reference: float, prior: Piece) -> float:
        possible = prior.carrier & Region.interval(t, math.inf)
        if self.n < _STEEP_FROM or prior.family.discrete:
            return super().log_mean_ratio(t, reference, prior._replace(region=possible))

        return log_add(
            float(self.model.kernel(t).log_ratio(lo, reference))
            + self._log_integral(np.negative, prior, lo, hi)
            for lo, hi, _, _ in possible.intervals
            if lo < hi
        )

    def log_predictive(
        self, region: Region, prior: ConditionalPrior, *, rough: bool = False
    ) -> float:
        if self.n < _STEEP_FROM or any(piece.family.discrete for piece, _ in prior.pieces):
            return super().log_predictive(region, prior)
        terms = (prior.log_probs + self.log_probability(prior.atoms, region)).tolist()
        terms += [
            self._log_probability_between(region, piece, part.lo, part.hi)
            for piece, _ in prior.pieces
            for part in stretches(piece.carrier, region.ends)
        ]
        return log_add(terms)

    def _log_probability_between(self, region: Region, prior: Piece, lo: float, hi: float) -> float:
        """log ∫ P_θ(T ∈ region) dΠ(θ), over a stretch of θ that holds no end of the region.

        With probability exp(−u) the maximum is below ``lo``, and then has the law that it has under
        θ = lo. Otherwise it falls in the stretch, which is all inside the region or all outside.
        """
        terms = []
        if lo > 0 and (log_below := float(self.log_probability(np.array(lo), region))) > -math.inf:
            terms.append(log_below + self._log_integral(np.negative, prior, lo, hi))
        if Region.interval(lo, hi, False, False).issubset(region):
            sure = min(lo * (1 + 100 / self.n), hi)  # from here on, exp(−u) is lost in rounding
            terms.append(prior.log_mass(Region.interval(sure, hi)))
            if lo > 0:
                terms.append(self._log_integral(lambda u: log1mexp(-u), prior, lo, sure))
        return log_add(terms)

    def _log_integral(self, log_f: LogFunction, prior: Any, lo: float, hi: float) -> float:
        """log ∫ f(u) dΠ(θ) from ``lo`` to ``hi``, in u = n log(θ / lo), where floats are finer."""

        def log_integrand(u: Floats) -> Floats:
            return prior.family.log_density(lo * np.exp(u / self.n)) + u / self.n + log_f(u)

        with np.errstate(all="ignore"):
            marks = self.n * log_quotient(np.append(prior.family.landmarks, hi), lo)
        log_area = log_integral(log_integrand, 0, marks[-1], [1, 10, 40, *marks[:-1]])
        return prior.log_weight + math.log(lo / self.n) + log_area
