"""A testing problem: a model, two hypotheses and perhaps a prior, and all that follows from them.

Bayes factor   B01 = m0 / m1, where m_i is the likelihood averaged over the prior on Θ_i
posterior      odds of H0 = B01 × w0 / w1
Bayes test     reject H0 if B01 ≤ a1 w1 / (a0 w0)

For a normal mean and a point null, B01 is :func:`lib.models.normal.log_normal_factor`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, cast

import numpy as np

from lib.checks import Numbers, Seed, as_choice, as_count, as_positive, as_probability
from lib.models.base import Data
from lib.models.normal import NormalMean, log_normal_factor, z_test_sample_size
from lib.models.priors import ConditionalPrior
from lib.models.sufficient import LARGEST_N, SufficientModel
from lib.numerics.roots import least_integer
from lib.regions import EMPTY, REALS, Region, as_region, stat
from lib.results import plain
from lib.testing import p_values
from lib.testing._cutoffs.crossings import where_b01_at_most
from lib.testing.bayes_factor import BayesFactor
from lib.testing.exact import Test
from lib.testing.hypotheses import Hypotheses, runs
from lib.testing.loss import ZERO_ONE, Loss, as_loss
from lib.testing.minimax import minimax_zones, two_point_prior
from lib.testing.neyman_pearson import Imbalance, balanced_zones
from lib.testing.posterior import Posterior, estimate_under_h1
from lib.testing.rule import Zones
from lib.testing.simulated import CERTAIN, SimulatedTest, Simulator
from lib.testing.ump import ump_zones

_ROUNDING = 2e-15  # the relative error of a log threshold, made of costs and prior masses
_WIDEST = 1e150  # in standard errors; the square of more would overflow
_TARGET_SLACK = 1e-13  # a target that is met but for rounding is met
_DRAWS, _DRAWS_WITH_INTEGRALS = 20_000, 2_000  # for standard errors of at most 0.004 and 0.011


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class _ProblemFactor(BayesFactor):
    """A factor that also holds its prior odds, since w0 may be too near 0 or 1 for a float."""

    log_prior_odds: float

    def log_posterior_odds(self, w0: float | None = None) -> Numbers:
        return self.log_b01 + self.log_prior_odds if w0 is None else super().log_posterior_odds(w0)


class Problem(Hypotheses):
    """H0 against H1 in a model, with a prior if the analysis is Bayesian.

    Every method that takes a sample ``x`` takes its statistic instead, as ``stat=``; an array of
    statistics gives an array of answers. Methods with ``rng`` and ``draws`` use them only where
    error rates must be simulated: for an :class:`IID` model with n > 1.

    Parameters
    ----------
    model : Model
        The law of the data for each θ, such as ``NormalMean(n=100)``.
    h0 : Region
        The null hypothesis, such as ``theta <= 0``.
    h1 : Region, optional
        The alternative. By default, the rest of the parameter space.
    prior : law, optional
        The prior on θ. It must give both hypotheses some mass, and have none outside them.

    Examples
    --------
    >>> from scipy import stats
    >>> from lib import mixture, point, theta
    >>> prior = mixture([(0.5, point(0)), (0.5, stats.norm(0, 1))])
    >>> problem = Problem(NormalMean(n=100), h0=theta == 0, prior=prior)
    >>> round(problem.p_value(stat=0.2), 4), round(problem.posterior(stat=0.2).p0, 4)
    (0.0455, 0.5811)
    >>> problem.bayes_test(Loss(a0=3, a1=1)).region
    stat ≤ -0.262306 or stat ≥ 0.262306
    """

    def log_b01(self, x: Data = None, *, stat: Data = None) -> Numbers:
        """log B01 as a bare number or array; see :meth:`bayes_factor`."""
        return self._log_b01(self.model._observe(x, stat))

    def _log_b01(self, data: Numbers) -> Numbers:
        model, (prior0, prior1) = self.model, self._priors
        if isinstance(model, NormalMean) and (tau := self._centred_normal_sd(model)):
            z, k = (data - self.h0.lo) / model.standard_error, (tau / model.standard_error) ** 2
            return plain(log_normal_factor(z, k) + 0.0)
        # B01 = m0 / m1, where m_i = ∫ p_θ(x) dΠ_i(θ). Both logarithms may be huge and nearly equal,
        # so they are held in a form whose difference keeps its digits.
        log_m0, log_m1 = model._numerics.log_marginals(data, prior0, prior1)
        log_b01 = (log_m0 - log_m1).value
        self._require_possible(~np.isnan(log_b01))
        return plain(log_b01 + 0.0)

    def _centred_normal_sd(self, model: NormalMean) -> float | None:
        """τ, if H0 is a point θ0 and the prior under H1 is N(θ0, τ²)."""
        prior1 = self._priors[1]
        if not self.h0.is_point or prior1.atoms.size or len(prior1.pieces) != 1:
            return None
        (_, family, region), _ = prior1.pieces[0]
        centred = (family.name, family.loc, region) == ("norm", self.h0.lo, REALS)
        return family.scale if centred and family.scale < _WIDEST * model.standard_error else None

    def bayes_factor(self, x: Data = None, *, stat: Data = None) -> BayesFactor:
        """The Bayes factor B01 = m0 / m1, the ratio of the marginal likelihoods.

        Two simple hypotheses need no prior: the factor is their likelihood ratio.

        Parameters
        ----------
        x, stat : array_like
            The sample, or else any number of values of its statistic.

        Returns
        -------
        BayesFactor
            Its ``p0``, ``decision`` and ``report`` use this problem's prior weight, or 1/2 if
            there is no prior. Its ``estimate`` is the posterior of θ under H1.

        References
        ----------
        Kass, R. E. and Raftery, A. E. (1995). Bayes factors. *Journal of the American Statistical
        Association* 90, 773–795.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point, theta
        >>> prior = mixture([(0.9, point(0)), (0.1, stats.norm(0, 1))])
        >>> problem = Problem(NormalMean(n=100), h0=theta == 0, prior=prior)
        >>> factor = problem.bayes_factor(stat=0.3)
        >>> round(factor.b01, 4), round(factor.p0(), 4), round(factor.estimate.median, 4)
        (0.1167, 0.5123, 0.297)
        """
        data = np.array(self.model._observe(x, stat))[()]  # a copy, safe from later changes to x
        if isinstance(self.model, SufficientModel):
            estimator = partial(estimate_under_h1, data, problem=self)
        elif x is None:
            estimator = partial(estimate_under_h1, data[..., 0], problem=self)
        else:
            estimator = partial(estimate_under_h1, problem=self, sample=data)
        divisible = self.h0.is_point and estimator.args  # the statistic then fixes m0
        return _ProblemFactor(
            self._log_b01(data),
            *self._descriptions,
            w0=0.5 if self.prior is None else min(max(self.w0, math.ulp(0)), math.nextafter(1, 0)),
            log_prior_odds=0.0 if self.prior is None else self.log_prior_odds,
            basis=(self.model, self.h0, *estimator.args) if divisible else None,
            estimator=estimator,
        )

    @cached_property
    def _descriptions(self) -> list[str]:
        return list(map(_describe, (self.h0, self.h1), self._priors))

    def posterior(self, x: Data = None, *, stat: Data = None) -> Posterior:
        """The posterior probabilities of the hypotheses, and the posterior law of θ.

        Parameters
        ----------
        x, stat : array_like
            The sample, or else any number of values of its statistic.

        Returns
        -------
        Posterior

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point, theta
        >>> prior = mixture([(0.9, point(0)), (0.1, stats.norm(0, 1))])
        >>> problem = Problem(NormalMean(n=100), h0=theta == 0, prior=prior)
        >>> round(problem.posterior(stat=0.3).p0, 4)
        0.5123
        """
        prior = self._require_prior()
        data = np.array(self.model._observe(x, stat))[()]  # a copy, safe from later changes to x
        return Posterior(self.model, data, prior, self, self._log_b01(data))

    def log_p_value(self, x: Data = None, *, stat: Data = None) -> Numbers:
        """The logarithm of :meth:`p_value`."""
        self._require_statistic("An exact p-value")
        return plain(p_values.log_p_value(self, self._statistic(x, stat)))

    def p_value(
        self, x: Data = None, *, stat: Data = None, rng: Seed = None, draws: int | None = None
    ) -> Numbers:
        """The probability under H0, at worst, of a statistic at least as extreme towards H1.

        For a point null and a two-sided H1 it is twice the smaller tail. When H1 lies in a gap of
        H0 it is the larger of the two one-sided p-values.

        Parameters
        ----------
        x, stat : array_like
            The sample, or else any number of values of its statistic.
        rng, draws : optional
            The seed and the number of samples, if error rates must be simulated.

        Returns
        -------
        float or ndarray
            An :class:`Estimate` if it is simulated.

        Examples
        --------
        >>> from lib import theta
        >>> round(Problem(NormalMean(n=100), h0=theta <= 0).p_value(stat=0.2), 4)
        0.0228
        """
        if self.is_simulated and self.is_simple:
            as_extreme = _log_b10_beyond(float(self.log_b01(x, stat=stat)), ties=True)
            return self._simulator(rng, draws).pooled_mean([(as_extreme, 1.0)], is_h1=False)
        return plain(np.exp(self.log_p_value(x, stat=stat)))

    def test(self, region: Region, gamma: float = 0) -> Test:
        """The test that rejects when the statistic is in ``region``.

        On the ends that the region leaves out it rejects with probability ``gamma``: the test
        ``test(stat > 14, gamma=0.8)`` tosses a coin at 14.

        Parameters
        ----------
        region : Region
            A set of statistics, written with ``stat``.
        gamma : float
            From 0 to 1.

        Returns
        -------
        Test

        Examples
        --------
        >>> from lib import Proportion, stat, theta
        >>> round(Problem(Proportion(n=5), h0=theta <= 0.5).test(stat >= 4).size, 4)
        0.1875
        """
        self._require_statistic("A test on a region")
        region = as_region(region, "region", "stat").named("stat")
        gamma = as_probability(gamma, "gamma", ends=True)
        edge = region.closure() - region
        if self.model.discrete:
            edge = Region(part for part in edge.intervals if part.lo.is_integer())
        if gamma and edge.is_empty:
            raise ValueError(
                f"gamma is {gamma:g}, but region ({region}) leaves out no end at which to "
                "randomise; write it with < or > at a possible value, as in stat > 14."
            )
        return Test(self, "Test", Zones(region, ((edge, gamma),) if gamma else ()))

    def ump(
        self, alpha: float, *, rng: Seed = None, draws: int | None = None
    ) -> Test | SimulatedTest:
        """The uniformly most powerful test of level ``alpha``, randomised so that this is its size.

        There is one for two simple hypotheses, and, given a monotone likelihood ratio, when H1 is
        on one side of H0 or inside a gap of it. Otherwise this raises ValueError.

        Parameters
        ----------
        alpha : float
            The level, strictly between 0 and 1.
        rng, draws : optional
            The seed and the number of samples, if error rates must be simulated.

        Returns
        -------
        Test or SimulatedTest

        References
        ----------
        Karlin, S. and Rubin, H. (1956). The theory of decision procedures for distributions with
        monotone likelihood ratio. *The Annals of Mathematical Statistics* 27, 272–299.

        Examples
        --------
        >>> from lib import theta
        >>> Problem(NormalMean(n=100), h0=theta <= 0).ump(0.05).region
        stat > 0.164485
        """
        if self.is_simple:
            return self.neyman_pearson(alpha, rng=rng, draws=draws)
        return Test(self, "UMP test", ump_zones(self, as_probability(alpha, "alpha")))

    def neyman_pearson(
        self, alpha: float, *, rng: Seed = None, draws: int | None = None
    ) -> Test | SimulatedTest:
        """The most powerful test of size ``alpha`` between two simple hypotheses.

        Parameters
        ----------
        alpha : float
            The level, strictly between 0 and 1.
        rng, draws : optional
            The seed and the number of samples, if error rates must be simulated.

        Returns
        -------
        Test or SimulatedTest

        References
        ----------
        Neyman, J. and Pearson, E. S. (1933). On the problem of the most efficient tests of
        statistical hypotheses. *Philosophical Transactions of the Royal Society of London,
        Series A* 231, 289–337.

        Examples
        --------
        >>> from lib import theta
        >>> problem = Problem(NormalMean(n=4), h0=theta == 0, h1=theta == 1)
        >>> round(problem.neyman_pearson(0.05).power(1), 4)
        0.6388
        """
        alpha, name = as_probability(alpha, "alpha"), "Neyman-Pearson test"
        if not self.is_simple:
            raise ValueError(
                f"h0 is {self.h0} and h1 is {self.h1}, but the Neyman-Pearson test needs two "
                "points; give such hypotheses, or use ump."
            )
        if self.is_simulated:
            return self._balanced_by_simulation(name, lambda size, _: size - alpha, rng, draws)
        if self.model.has_monotone_ratio:
            return Test(self, name, ump_zones(self, alpha))
        return Test(self, name, balanced_zones(self, lambda size, _: size - alpha)[0])

    def likelihood_ratio_test(
        self, k: float, *, rng: Seed = None, draws: int | None = None
    ) -> Test | SimulatedTest:
        """The test that rejects when m1 / m0 ≥ k; for simple hypotheses, when p1 / p0 ≥ k.

        Parameters
        ----------
        k : float
            The threshold, above 0.
        rng, draws : optional
            The seed and the number of samples, if error rates must be simulated.

        Returns
        -------
        Test or SimulatedTest

        Examples
        --------
        >>> from lib import theta
        >>> problem = Problem(NormalMean(n=4), h0=theta == 0, h1=theta == 1)
        >>> problem.likelihood_ratio_test(1).region
        stat ≥ 0.5
        """
        log_k = -math.log(as_positive(k, "k"))
        return self._ratio_test("Likelihood-ratio test", (log_k, log_k), True, ZERO_ONE, rng, draws)

    def bayes_test(
        self,
        loss: Loss = ZERO_ONE,
        tie: Literal["reject", "accept"] = "reject",
        *,
        rng: Seed = None,
        draws: int | None = None,
    ) -> Test | SimulatedTest:
        """The test of least average risk: at each x, the decision of least posterior risk.

        It rejects when B01 ≤ a1 w1 / (a0 w0).

        Parameters
        ----------
        loss : Loss
            The costs of the two errors.
        tie : {"reject", "accept"}
            Which way to lean where two risks are equal, or differ only by rounding.
        rng, draws : optional
            The seed and the number of samples, if error rates must be simulated.

        Returns
        -------
        Test or SimulatedTest

        References
        ----------
        Berger, J. O. (1985). *Statistical Decision Theory and Bayesian Analysis*, second edition.
        Springer.

        Examples
        --------
        >>> from scipy import stats
        >>> from lib import mixture, point, theta
        >>> prior = mixture([(0.9, point(0)), (0.1, stats.norm(0, 1))])
        >>> problem = Problem(NormalMean(n=100), h0=theta == 0, prior=prior)
        >>> problem.bayes_test().region
        stat ≤ -0.301657 or stat ≥ 0.301657
        """
        leans_to_reject = as_choice(tie, "tie", ("reject", "accept")) == "reject"
        # Each is log(a1 w1 / (a0 w0)) = log(a1 / a0) − log(w0 / w1), unless it may stay undecided.
        reject, accept = (cutoff - self.log_prior_odds for cutoff in as_loss(loss).log_cutoffs)
        return self._ratio_test("Bayes test", (reject, accept), leans_to_reject, loss, rng, draws)

    def minimax_test(
        self, loss: Loss = ZERO_ONE, *, rng: Seed = None, draws: int | None = None
    ) -> Test | SimulatedTest:
        """The test whose greatest risk, ``max_risk``, is least; it has ``least_favourable`` too.

        Parameters
        ----------
        loss : Loss
            The costs of the two errors.
        rng, draws : optional
            The seed and the number of samples, if error rates must be simulated.

        Returns
        -------
        Test or SimulatedTest

        References
        ----------
        Wald, A. (1950). *Statistical Decision Functions*. Wiley.

        Examples
        --------
        >>> from lib import theta
        >>> problem = Problem(NormalMean(n=4), h0=theta == 0, h1=theta == 1)
        >>> phi = problem.minimax_test()
        >>> round(phi.max_risk, 4), round(phi.least_favourable_w0, 4)
        (0.1587, 0.5)
        """
        if as_loss(loss).undecided is not None:
            raise ValueError(
                "loss allows no decision, but a minimax test decides; drop undecided=."
            )
        name, a0, a1 = "Minimax test", loss.a0, loss.a1
        if self.is_simulated and self.is_simple and a0 and a1:
            phi = self._balanced_by_simulation(name, lambda e0, e1: a0 * e0 - a1 * e1, rng, draws)
            prior = two_point_prior(self, loss.log_threshold + float(phi.cutoff))
            return replace(phi, loss=loss, least_favourable=prior)
        zones, worst = minimax_zones(self, loss)
        if self.is_simulated:  # one error is free, so the test ignores the data
            return SimulatedTest(self, name, zones, loss, _simulator=self._simulator(rng, draws))
        return Test(self, name, zones, loss, worst)

    def least_n(
        self,
        *,
        alpha: float | None = None,
        power: float | None = None,
        at: float | None = None,
        bayes_risk: float | None = None,
        loss: Loss = ZERO_ONE,
    ) -> int:
        """The least sample size that meets a target; the model's own n plays no part.

        Give either ``alpha``, ``power`` and ``at``, for the UMP test of that level to have that
        power at θ = ``at``, or ``bayes_risk``, for the Bayes test to have at most that risk.

        Parameters
        ----------
        alpha, power, at : float, optional
            The level, and the power wanted at a θ in H1. A simple H1 needs no ``at``.
        bayes_risk : float, optional
            The greatest Bayes risk allowed.
        loss : Loss
            The costs behind that risk.

        Returns
        -------
        int

        Examples
        --------
        >>> from lib import theta
        >>> Problem(NormalMean(n=1), h0=theta <= 0).least_n(alpha=0.05, power=0.9, at=0.1)
        857
        """
        if not isinstance(self.model, SufficientModel):
            raise ValueError(
                f"least_n needs a model with a sufficient statistic, not {self.model}."
            )
        if bayes_risk is not None and (alpha, power, at) == (None, None, None):
            log_target = math.log(as_positive(bayes_risk, "bayes_risk"))

            def log_error(problem: Problem) -> float:
                return cast(Test, problem.bayes_test(loss)).log_bayes_risk

        elif bayes_risk is None and alpha is not None and power is not None:
            log_target = math.log1p(-as_probability(power, "power"))
            where = self.h1.lo if at is None and self.h1.is_point else at
            if where is None or self.model._as_theta(where) not in self.h1:
                raise ValueError(f"at is {at}; give the θ in h1 ({self.h1}) that needs the power.")

            if isinstance(self.model, NormalMean) and len(order := runs(self.h0, self.h1)) == 2:
                theta0 = order[1].lo if order[0].is_h1 else order[0].hi
                effect = abs(where - theta0) / self.model.sigma
                alpha = as_probability(alpha, "alpha")
                if effect and (n := z_test_sample_size(alpha, power, effect)) <= LARGEST_N:
                    return max(math.ceil(n * (1 - _TARGET_SLACK)), 1)

            def log_error(problem: Problem) -> float:
                return float(cast(Test, problem.ump(alpha)).log_type2(where))

        else:
            raise ValueError("Give either alpha, power and at, or else bayes_risk (with a loss).")

        def suffices(n: int) -> bool:
            resized = replace(self, model=self.model.with_n(n))
            return log_error(resized) <= log_target + _TARGET_SLACK

        return least_integer(suffices, self.model._least_n, LARGEST_N)

    def _require_statistic(self, what: str) -> None:
        if self.is_simulated:
            raise ValueError(
                f"{what} needs a statistic whose law is known, and {self.model} has none; "
                "use bayes_factor, bayes_test or likelihood_ratio_test."
            )

    def _simulator(self, rng: Seed, draws: int | None) -> Simulator:
        if draws is None:
            draws = _DRAWS_WITH_INTEGRALS if any(p.pieces for p in self._priors) else _DRAWS
        seed = int(np.random.default_rng(rng).integers(2**63))
        return Simulator(self, as_count(draws, "draws", least=100), seed)

    def _balanced_by_simulation(
        self, name: str, imbalance: Imbalance, rng: Seed, draws: int | None
    ) -> SimulatedTest:
        simulator = self._simulator(rng, draws)
        zones, variants = simulator.balanced(imbalance)
        return SimulatedTest(self, name, zones, _simulator=simulator, _variants=variants)

    def _ratio_test(
        self,
        name: str,
        log_ks: tuple[float, float],
        ties: bool,
        loss: Loss,
        rng: Seed,
        draws: int | None,
    ) -> Test | SimulatedTest:
        """Reject if log B01 is below the first of ``log_ks``, and accept if above the second."""
        exact = partial(_zones, partial(self._where_b01_at_most, ties=ties), *log_ks)
        if isinstance(self.model, SufficientModel):
            return Test(self, name, exact(), loss)
        zones = _zones(partial(_log_b10_beyond, ties=ties), *log_ks)
        on_samples = SimulatedTest(self, name, zones, loss, _simulator=self._simulator(rng, draws))
        if self.is_simulated:
            return on_samples
        return Test(self, name, exact, loss, _on_samples=on_samples)

    def _where_b01_at_most(self, log_k: float, ties: bool) -> Region:
        weights = sum(abs(prior.log_mass) for prior in self._priors)
        slack = _ROUNDING * (1 + abs(log_k) + weights)
        if math.isfinite(log_k) and abs(log_k) <= slack:  # the threshold is 1, but for rounding
            log_k = slack = 0.0
        return where_b01_at_most(self, log_k, ties=ties, slack=slack, strict=True)


def _log_b10_beyond(log_k: float, ties: bool) -> Region:
    """The values of log B10 at which B01 is below k."""
    cutoff = min(max(0.0 - log_k, -CERTAIN), CERTAIN)
    return stat >= cutoff if ties else stat > cutoff


def _zones(where: Callable[[float], Region], log_reject: float, log_accept: float) -> Zones:
    reject = where(log_reject)
    return Zones(reject, (), EMPTY if log_accept == log_reject else where(log_accept) - reject)


def _describe(hypothesis: Region, prior: ConditionalPrior) -> str:
    """A hypothesis in words, with the laws that the prior spreads over it."""
    if hypothesis.is_point:
        return str(hypothesis)
    laws = [str(piece.family) for piece, _ in prior.pieces]
    if prior.atoms.size:
        listed = ", ".join(f"{atom:g}" for atom in prior.atoms[:5]) + ", …" * (prior.atoms.size > 5)
        laws.append(f"mass at {listed}")
    cut = " cut to it" if any(log_cut < 0 for _, log_cut in prior.pieces) else ""
    return f"{hypothesis}, with the prior {' and '.join(laws)}{cut}"
