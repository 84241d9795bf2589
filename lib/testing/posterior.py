"""The posterior: Π(dθ | x) = p_θ(x) Π(dθ) / m(x), and posterior odds = B01 × prior odds."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import AccuracyError, Floats, Numbers, as_floats
from lib.laws import Law, point, restrict
from lib.laws.law import as_meant
from lib.models._stable.numerics import LogMarginal
from lib.models.base import Model
from lib.models.priors import ConditionalPrior
from lib.models.sufficient import SufficientModel
from lib.regions import Region, as_region, theta
from lib.results import Plottable, Result, format_log, format_logs, plain
from lib.testing.effects import Effect, NumericalLaw
from lib.testing.hypotheses import Hypotheses
from lib.testing.loss import ZERO_ONE, Loss, as_loss

_TIE = 1e-11  # a cdf that misses a level by this share of its tail, the error of a sum, meets it
_LINEAR = 1e-4  # over this share of θ, the cdf is taken to be a straight line


@dataclass(frozen=True, repr=False, eq=False)
class PosteriorLaw(Result):
    """The law of θ given the data, for any prior: atoms, a density or both.

    :meth:`Posterior.given` makes one, and a :class:`Posterior` is one.
    """

    model: Model
    data: Numbers
    prior: Law

    @property
    def _one_data_set(self) -> Numbers:
        if np.ndim(self.data) > (not isinstance(self.model, SufficientModel)):
            raise ValueError("stat is an array, but the law of θ is for one data set; give one.")
        return self.data

    @property
    def _breakpoints(self) -> Floats:
        return self.model._numerics.breakpoints(self._one_data_set)

    @cached_property
    def _log_m(self) -> LogMarginal:
        return self._log_marginal(ConditionalPrior(self.prior))

    def _log_marginal(self, prior: ConditionalPrior) -> LogMarginal:
        return self.model._numerics.log_marginals(self._one_data_set, prior)[0]

    def _updated(self, log_prior: Callable[[Floats], Floats], theta: ArrayLike) -> Numbers:
        """Bayes' formula: log prior + log(p_θ(x) / m(x))."""
        thetas, log_m = as_floats(theta, "theta"), self._log_m
        values = np.array(log_prior(thetas.ravel()), dtype=float)
        values[(values > -np.inf) & ~self.model.space.contains(thetas.ravel())] = -np.inf
        inside = values > -np.inf
        with np.errstate(all="ignore"):
            log_update = log_m.log_update(thetas.ravel()[inside])
            values[inside] = np.fmax(values[inside] + log_update, -np.inf)
        return plain(values.reshape(thetas.shape))

    def logpdf(self, theta: ArrayLike) -> Numbers:
        """The logarithm of :meth:`pdf`."""
        return self._updated(self.prior.logpdf, theta)

    def logpmf(self, theta: ArrayLike) -> Numbers:
        """The logarithm of :meth:`pmf`."""
        thetas = as_floats(theta, "theta")
        meant, missed = thetas.copy(), np.isfinite(thetas) & (self.prior.logpmf(thetas) == -np.inf)
        meant[missed] = [as_meant(Region.interval(x, x), self.prior).lo for x in thetas[missed]]
        return self._updated(self.prior.logpmf, meant)

    def pdf(self, theta: ArrayLike) -> Numbers:
        """The density of the continuous part, whose area is 1 less the mass of the atoms.

        Parameters
        ----------
        theta : array_like
            Any number of values of θ.

        Returns
        -------
        float or ndarray
            In the shape of ``theta``.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import Problem, Proportion, mixture, point, theta
        >>> prior = mixture([(0.5, point(0.5)), (0.5, stats.uniform())])
        >>> posterior = Problem(Proportion(n=1), h0=theta == 0.5, prior=prior).posterior(stat=1)
        >>> round(posterior.pdf(0.8), 4)
        0.8
        """
        return plain(np.exp(self.logpdf(theta)))

    def pmf(self, theta: ArrayLike) -> Numbers:
        """The posterior probability of single values of θ.

        Parameters
        ----------
        theta : array_like
            Any number of values of θ.

        Returns
        -------
        float or ndarray
            In the shape of ``theta``.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import Problem, Proportion, mixture, point, theta
        >>> prior = mixture([(0.5, point(0.5)), (0.5, stats.uniform())])
        >>> posterior = Problem(Proportion(n=1), h0=theta == 0.5, prior=prior).posterior(stat=1)
        >>> round(posterior.pmf(0.5), 4)
        0.5
        """
        return plain(np.exp(self.logpmf(theta)))

    def log_prob(self, region: Region) -> float:
        """The logarithm of :meth:`prob`."""
        return self._log_prob(self._as_region(region))

    def _as_region(self, region: Region) -> Region:
        return as_meant(as_region(region, "region", "theta"), self.prior)

    def _log_prob(self, region: Region) -> float:
        log_m, part = self._log_m, ConditionalPrior(self.prior, region)
        if part.log_mass == -math.inf:
            return -math.inf
        return min(float(part.log_mass + (self._log_marginal(part) - log_m).value), 0.0)

    def prob(self, region: Region) -> float:
        """Π(region | x).

        Parameters
        ----------
        region : Region
            Any set of parameters.

        Returns
        -------
        float

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import Problem, Proportion, theta
        >>> problem = Problem(Proportion(n=1), h0=theta <= 0.5, prior=stats.uniform())
        >>> posterior = problem.posterior(stat=1)  # with density 2θ
        >>> round(posterior.prob(theta > 0.9), 6)
        0.19
        """
        return math.exp(self.log_prob(region))

    def cdf(self, theta: ArrayLike) -> Numbers:
        """Π(θ ≤ theta | x).

        Parameters
        ----------
        theta : array_like
            Any number of values of θ.

        Returns
        -------
        float or ndarray
            In the shape of ``theta``.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import Problem, Proportion, mixture, point, theta
        >>> prior = mixture([(0.5, point(0.5)), (0.5, stats.uniform())])
        >>> posterior = Problem(Proportion(n=1), h0=theta == 0.5, prior=prior).posterior(stat=1)
        >>> round(posterior.cdf(0.5), 4)
        0.625
        """
        thetas = as_floats(theta, "theta")
        values = [self.prob(Region.interval(-math.inf, end)) for end in thetas.flat]
        return plain(np.reshape(values, thetas.shape))

    def mean(self) -> float:
        """The posterior mean of θ.

        Returns
        -------
        float
            Averaged over both hypotheses; for one of them, use :meth:`given` first.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import Problem, Proportion, mixture, point, theta
        >>> prior = mixture([(0.5, point(0.5)), (0.5, stats.uniform())])
        >>> posterior = Problem(Proportion(n=1), h0=theta == 0.5, prior=prior).posterior(stat=1)
        >>> round(posterior.mean(), 4)
        0.5833
        """
        log_m, hints = self._log_m, self._breakpoints

        def log_f(theta: Floats) -> Floats:
            return log_m.log_update(theta) + np.log(np.abs(theta))

        with np.errstate(all="ignore"):
            above, below = (
                self.prior.log_expect(log_f, half, hints) for half in (theta > 0, theta < 0)
            )
        return math.exp(above) - math.exp(below)

    @property
    def median(self) -> float:
        """The posterior median of θ."""
        return self._summary.median

    def quantile(self, q: ArrayLike) -> Numbers:
        """The least θ at which the posterior cdf reaches ``q``; it may be an atom.

        Parameters
        ----------
        q : float or array_like
            Levels strictly between 0 and 1.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import Problem, Proportion, theta
        >>> problem = Problem(Proportion(n=1), h0=theta <= 0.5, prior=stats.uniform())
        >>> posterior = problem.posterior(stat=1)  # with density 2θ
        >>> posterior.quantile([0.25, 0.81]).round(6).tolist()
        [0.5, 0.9]
        """
        return self._summary.quantile(q)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The credible interval with equal tails.

        Parameters
        ----------
        level : float
            Its posterior probability, ends included. An atom on an end makes it more.

        Returns
        -------
        (float, float)

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import Problem, Proportion, theta
        >>> problem = Problem(Proportion(n=1), h0=theta <= 0.5, prior=stats.uniform())
        >>> posterior = problem.posterior(stat=1)  # with density 2θ
        >>> [round(end, 4) for end in posterior.interval(0.98)]
        [0.1, 0.995]
        """
        return self._summary.interval(level)

    def given(self, region: Region) -> PosteriorLaw:
        """The posterior within a hypothesis, or within any other set.

        Parameters
        ----------
        region : Region
            A set of positive posterior probability, such as ``problem.h1``.

        Returns
        -------
        PosteriorLaw
            It has ``median``, ``interval``, ``mean``, ``pdf`` and the rest.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import Problem, Proportion, theta
        >>> problem = Problem(Proportion(n=1), h0=theta <= 0.5, prior=stats.uniform())
        >>> posterior = problem.posterior(stat=1)  # with density 2θ
        >>> round(posterior.given(problem.h0).median, 4)
        0.3536
        """
        if self.log_prob(region) == -math.inf:
            raise ValueError(f"region ({region}) has posterior probability 0; give one with more.")
        return PosteriorLaw(self.model, self.data, restrict(self.prior, self._as_region(region)))

    @cached_property
    def _summary(self) -> Effect:
        return Effect("θ", _Quantiles(self))

    def __str__(self) -> str:
        return f"With the prior {self.prior}, {self._summary._in_words()}."


@dataclass(frozen=True, eq=False)
class _Quantiles(NumericalLaw):
    """The search for the quantiles of a posterior."""

    law: PosteriorLaw

    @cached_property
    def landmarks(self) -> Floats:
        marks = np.append(self.law.prior.landmarks, self.law._breakpoints)
        return np.append(marks[np.isfinite(marks)], marks[0] - 1)  # the first may be an atom

    def pdf(self, x: ArrayLike) -> Numbers:
        return self.law.pdf(x)

    def _cdf(self, x: float) -> float:
        below = math.exp(self.law._log_prob(theta <= x))
        return below if below < 0.99 else -math.expm1(self.law._log_prob(theta > x))

    def _atom(self, x: float) -> float:
        return math.exp(self.law._log_prob(theta == x))

    def _quantile(self, q: float) -> float:
        prior = self.law.prior
        if prior.has_atoms or len(prior.carrier.intervals) > 1:  # the cdf may be flat at q
            q -= _TIE * min(q, 1 - q)
        x = super()._quantile(q)
        for family in (piece.family for piece in prior.pieces if piece.family.discrete):
            atom = family.loc + round(x - family.loc)  # a lattice's atoms are not all landmarks
            if 0 <= self.cdf(atom) - q < self._atom(atom):
                return float(atom)
        # One step of Newton's method gives full precision where the mass is packed against 0.
        miss, density = self.cdf(x) - q, 0.0 if prior.pmf(x) else self.pdf(x)
        return x - miss / density if abs(miss) < _LINEAR * density * abs(x) else x


@dataclass(frozen=True, repr=False, eq=False)
class Posterior(PosteriorLaw, Plottable):
    """What the data leave of the prior; made by :meth:`Problem.posterior`.

    For an array of statistics, the probabilities of the hypotheses are arrays.

    Examples
    --------
    >>> from scipy import stats
    >>> from lib import NormalMean, Problem, theta
    >>> problem = Problem(NormalMean(n=3), h0=theta <= 0, prior=stats.norm(0, 1))
    >>> posterior = problem.posterior(stat=1.0)
    >>> posterior
    P(H0 | x) = 0.06681 and P(H1 | x) = 0.9332.
      H0: θ ≤ 0, with prior probability 0.5
      H1: θ > 0, with prior probability 0.5
    >>> round(posterior.mean(), 6), round(posterior.prob(theta > 0.75), 6)
    (0.75, 0.5)
    >>> round(posterior.median, 4), [round(end, 2) for end in posterior.interval(0.95)]
    (0.75, [-0.23, 1.73])
    """

    problem: Hypotheses
    log_b01: Numbers

    @property
    def log_odds(self) -> Numbers:
        """log(p0 / p1): the posterior odds are B01 times the prior odds."""
        return self.log_b01 + self.problem.log_prior_odds

    @property
    def log_p0(self) -> Numbers:
        """The logarithm of ``p0``."""
        return plain(0.0 - np.logaddexp(0, -self.log_odds))

    @property
    def log_p1(self) -> Numbers:
        """The logarithm of ``p1``."""
        return plain(0.0 - np.logaddexp(0, self.log_odds))

    @property
    def p0(self) -> Numbers:
        """The posterior probability of H0; below 1e-308 only ``log_p0`` shows it."""
        return plain(np.exp(self.log_p0))

    @property
    def p1(self) -> Numbers:
        """The posterior probability of H1; below 1e-308 only ``log_p1`` shows it."""
        return plain(np.exp(self.log_p1))

    def risks(self, loss: Loss = ZERO_ONE) -> dict[str, Numbers]:
        """The posterior risk of each decision: a0 p0 to reject H0, and a1 p1 to accept it.

        Parameters
        ----------
        loss : Loss
            The costs.

        Returns
        -------
        dict
            By decision, with "undecided" if the loss allows it.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import Problem, Proportion, theta
        >>> problem = Problem(Proportion(n=1), h0=theta <= 0.5, prior=stats.uniform())
        >>> posterior = problem.posterior(stat=1)  # with density 2θ
        >>> round(posterior.risks(Loss(a0=2, a1=1))["reject"], 6)
        0.5
        """
        risks = {"reject": as_loss(loss).a0 * self.p0, "accept": loss.a1 * self.p1}
        return risks if loss.undecided is None else risks | {"undecided": loss.undecided}

    def __str__(self) -> str:
        problem = self.problem
        return (
            f"P(H0 | x) = {format_logs(self.log_p0)} and P(H1 | x) = {format_logs(self.log_p1)}.\n"
            f"  H0: {problem.h0}, with prior probability {format_log(problem.log_w0)}\n"
            f"  H1: {problem.h1}, with prior probability {format_log(problem.log_w1)}"
        )


def estimate_under_h1(t: Numbers = None, *, problem: Hypotheses, sample: Numbers = None) -> Effect:
    """The posterior of θ under H1, from the statistic ``t`` or else from a checked sample."""
    h0, h1 = problem.h0, problem.h1
    prior = point(h1.lo) if h1.is_point else restrict(problem._require_prior(), h1)
    data = problem.model._observe(None, t) if sample is None else sample
    law = PosteriorLaw(problem.model, data, prior)
    if float(law._log_m) == -math.inf:
        raise AccuracyError("The data are impossible under H1, so θ has no posterior under it.")
    return Effect("θ", _Quantiles(law), prior, h0.lo if h0.is_point else None)
