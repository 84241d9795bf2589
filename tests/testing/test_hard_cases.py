"""Problems that defeat plain floating point or plain quadrature, against mpmath and algebra."""

import math

import mpmath as mp
import numpy as np
import pytest
from scipy import optimize, special, stats
from tolerances import close

from lib import (
    IID,
    ExponentialRate,
    Loss,
    NormalMean,
    PoissonRate,
    Problem,
    Proportion,
    UniformBound,
    mixture,
    point,
    restrict,
    stat,
    theta,
)


@pytest.fixture(autouse=True)
def many_digits():
    with mp.workdps(60):
        yield


def point_null(model, theta0, law, h1=None):
    return Problem(model, theta == theta0, h1, mixture([(0.5, point(theta0)), (0.5, law)]))


@pytest.mark.parametrize(
    ("n", "s", "a"),
    [
        (100, 61, 1e12),
        (100, 61, 1e9),
        (10**6, 500_900, 1e9),
        (10**9, 0, 1e-3),
        (10**9, 10**9, 1e-9),
    ],
)
def test_beta_priors_from_vague_to_narrow(n, s, a):
    a_ = mp.mpf(a)
    expected = -n * mp.log(2) - mp.log(mp.beta(a_ + s, a_ + n - s) / mp.beta(a_, a_))
    assert point_null(Proportion(n), 0.5, stats.beta(a, a)).log_b01(stat=s) == close(expected)


@pytest.mark.parametrize(
    ("n", "s", "a"),
    [(20, 31, 2.0**40), (10**9, 10**9 + 70_000, 1 / 1024), (10**6, 999_000, 2.0**23)],
)
def test_gamma_priors_from_vague_to_narrow(n, s, a):
    a_, prior = mp.mpf(a), stats.gamma(a, scale=1 / a)
    expected = -n - mp.log(mp.rf(a_, s) * a_**a_) + (a_ + s) * mp.log(a_ + n)
    assert point_null(PoissonRate(n), 1, prior).log_b01(stat=s) == close(expected)
    assert point_null(ExponentialRate(s), 1, prior).log_b01(stat=n) == close(expected)


@pytest.mark.parametrize("tau", [1e-10, 1e200])
def test_a_mixture_of_extreme_normal_priors(tau):
    n, mean = 10**9, mp.mpf(1e-4)
    ks = [n * mp.mpf(scale) ** 2 for scale in (tau, 2 * tau)]
    b10 = sum(mp.exp(n * mean**2 * k / (2 * (1 + k))) / mp.sqrt(1 + k) for k in ks) / 2
    law = mixture([(0.5, stats.norm(0, tau)), (0.5, stats.norm(0, 2 * tau))])
    assert point_null(NormalMean(n), 0, law).log_b01(stat=1e-4) == close(-mp.log(b10))


def test_a_narrow_prior_that_is_not_conjugate():
    width, slope = mp.mpf(1e-9), 10**5
    b10 = mp.quad(lambda u: mp.exp(slope * u - 10**9 * u**2 / 2), [-width, width]) / (2 * width)
    problem = point_null(NormalMean(10**9), 0, stats.uniform(-1e-9, 2e-9))
    assert problem.log_b01(stat=1e-4) == close(-mp.log(b10), rel=1e-8)


@pytest.mark.parametrize("mean", [-10, -0.01, -1e-4, 0.01])
def test_data_on_the_wrong_side_of_a_one_sided_prior(mean):
    n = mp.mpf(10**9)
    z = n * mean / mp.sqrt(n + 1)
    b10 = 2 * mp.ncdf(z) * mp.exp(z * z / 2) / mp.sqrt(n + 1)
    problem = point_null(NormalMean(10**9), 0, stats.halfnorm(), theta > 0)
    assert problem.log_b01(stat=mean) == close(-mp.log(b10))


def test_a_cutoff_far_on_the_wrong_side():
    problem = point_null(NormalMean(10), 0, stats.halfnorm(), theta > 0)
    assert problem.bayes_test(Loss(1, 1e6)).cutoff == close(-1e5 * math.sqrt(2 / math.pi), 1e-8)


@pytest.mark.parametrize("law", [stats.norm(), stats.cauchy()])
def test_a_shrinking_interval_null_becomes_the_point_null(law):
    interval = Problem(NormalMean(10), abs(theta) <= 1e-12, prior=law)
    assert interval.log_b01(stat=0.3) == close(point_null(NormalMean(10), 0, law).log_b01(stat=0.3))


def test_an_isolated_point_without_mass_changes_nothing():
    model, prior = NormalMean(10), stats.norm()
    spotted = Problem(model, (theta <= 0) | (theta == 1), prior=prior)
    plain = Problem(model, theta <= 0, prior=prior)
    assert spotted.log_b01(stat=0.3) == close(plain.log_b01(stat=0.3))


@pytest.mark.parametrize("n", [10**5, 10**9, 10**12])
def test_a_likelihood_with_a_jump_at_large_n(n):
    top = mp.mpf(2 - 1 / n)
    below = mp.quad(lambda u: mp.exp(-u) * (top / u) ** n, [top, 2])
    above = mp.quad(lambda u: mp.exp(-u) * (top / u) ** n, mp.linspace(2, 2 + 100 / n, 5))
    posterior = Problem(UniformBound(n), theta <= 2, prior=stats.expon()).posterior(stat=2 - 1 / n)
    assert posterior.p0 == close(below / (below + above))


def test_far_tails_of_a_test():
    phi = Problem(PoissonRate(1000), theta <= 1).test(stat > 1100)
    assert phi.log_type2(5) == close(mp.log(mp.gammainc(1101, 5000, regularized=True)))
    assert phi.log_power(0.01) == close(mp.log(mp.gammainc(1101, 0, 10, regularized=True)))
    assert Problem(ExponentialRate(1), theta <= 1).ump(1e-200).cutoff == close(1e-200)
    log_p = Problem(NormalMean(10**6), theta == 0).log_p_value(stat=1)
    assert log_p == close(mp.log(2 * mp.ncdf(-1000)))


@pytest.mark.parametrize("kind", [Proportion, PoissonRate, ExponentialRate])
def test_error_rates_at_a_billion_observations(kind):
    problem = Problem(kind(10**9), theta <= 0.5, prior=stats.uniform())
    phi = problem.bayes_test()
    assert (np.diff(phi.log_power(np.linspace(0.499, 0.5, 500))) > 0).all()
    # To first order in 1/√n, the risk is the prior density × standard error × 2/√(2π).
    spread = math.sqrt((0.5 if kind is PoissonRate else 0.25) / 10**9)
    assert phi.bayes_risk == close(spread * math.sqrt(2 / math.pi), rel=1e-6)


def test_round_cutoffs_come_out_round():
    assert Problem(NormalMean(25), theta <= 0).ump(0.5).cutoff == 0
    assert Problem(NormalMean(25), theta <= 0.3, prior=stats.cauchy(0.3)).bayes_test().cutoff == 0.3


def test_sizes_away_from_the_boundary():
    problem = Problem(NormalMean(1), theta <= 0)
    assert problem.test(stat.between(-7, -5)).size == close(mp.erf(1 / mp.sqrt(2)))
    assert problem.test(stat < -50).size == 1
    assert Problem(NormalMean(1), theta >= 0).test(stat > 1e200).size == 1
    assert Problem(Proportion(10), theta <= 0.5).test(stat == 2).size == close(45 * 0.04 * 0.8**8)


def test_a_cost_of_zero_looks_only_at_what_is_possible():
    prior = restrict(stats.lognorm(1), theta <= 3)
    problem = Problem(UniformBound(4), theta >= 1, prior=prior)
    assert problem.bayes_test(Loss(0, 1), tie="accept").region == (stat <= 1)
    sure = point_null(Proportion(10), 1, stats.uniform()).bayes_test(Loss(1, 0))
    assert sure(stat=[9, 10]).tolist() == [1, 0]


def test_the_two_sided_ump_test_of_a_uniform_bound():
    phi = Problem(UniformBound(4), theta == 1).ump(0.05)
    for other in (0.3, 0.9, 1.2):
        best = Problem(UniformBound(4), theta == 1, theta == other).neyman_pearson(0.05)
        assert phi.power(other) == close(best.power(other))
    assert phi.size == close(0.05)


def test_the_undecided_zone():
    prior = mixture([(0.5, point(0)), (0.5, point(1))])
    phi = Problem(NormalMean(4), theta == 0, theta == 1, prior).bayes_test(Loss(undecided=0.1))
    lo, hi = 0.5 - math.log(9) / 4, 0.5 + math.log(9) / 4
    assert phi.cutoffs == pytest.approx((lo, hi))
    assert phi.decide(stat=[-1, 0.5, 2]).tolist() == ["accept", "undecided", "reject"]
    law = stats.norm(0, 0.5)
    assert phi.bayes_risk == close(law.sf(hi) + 0.1 * (law.cdf(hi) - law.cdf(lo)))


def test_p_values_by_kind_of_hypothesis():
    model, tail = NormalMean(1), stats.norm.sf
    assert Problem(model, abs(theta) <= 1).p_value(stat=-2.5) == close(tail(1.5) + tail(3.5))
    assert Problem(model, abs(theta) >= 3).p_value(stat=1) == close(tail(2))
    assert Problem(Proportion(12), theta <= 0.5).p_value(stat=9) == close(299 / 4096)
    assert Problem(Proportion(12), theta == 0.5).p_value(stat=[6, 3]) == pytest.approx(
        [1, 598 / 4096]
    )
    cauchy = Problem(IID(stats.cauchy), theta == 0, theta == 2)
    assert cauchy.p_value(3) == close(
        (mp.atan(3) - mp.atan(2)) / mp.pi
    )  # the ratio is 5 at 2 and 3


def test_neyman_pearson_randomises_where_the_ratio_has_an_atom():
    phi = Problem(IID(lambda t: stats.uniform(-t, 2 * t)), theta == 1, theta == 2).ump(0.05)
    assert (phi.size, phi.power(2), phi(0.3), phi(1.5)) == pytest.approx((0.05, 0.525, 0.05, 1))


def test_the_minimax_test_without_a_monotone_ratio():
    problem = Problem(IID(stats.cauchy), theta == 0, theta == 2)
    phi = problem.minimax_test(Loss(2, 1))
    worst = Problem(problem.model, problem.h0, problem.h1, phi.least_favourable)
    assert phi.risk([0, 2]) == pytest.approx(
        [worst.bayes_test(Loss(2, 1)).bayes_risk] * 2, rel=1e-8
    )


@pytest.mark.parametrize(
    ("family", "model"), [(stats.norm, NormalMean), (stats.poisson, PoissonRate)]
)
def test_one_observation_of_any_family_gives_exact_tests(family, model):
    general, closed = (
        Problem(m, theta <= 3, prior=stats.gamma(2)).bayes_test(Loss(2, 1))
        for m in (IID(family), model(1))
    )
    expected = (closed.cutoff, closed.size, closed.bayes_risk)
    assert (general.cutoff, general.size, general.bayes_risk) == pytest.approx(expected, rel=1e-8)


def test_the_posterior_law():
    posterior = Problem(Proportion(10), theta <= 0.5, prior=stats.beta(2, 3)).posterior(stat=7)
    exact, grid = stats.beta(9, 6), np.array([-1, 0.2, 0.6])
    assert posterior.pdf(grid) == pytest.approx(exact.pdf(grid), rel=1e-10)
    assert posterior.cdf(grid) == pytest.approx(exact.cdf(grid), rel=1e-10)
    assert posterior.mean() == close(0.6)
    spiked = point_null(IID(stats.norm), 0, stats.norm()).posterior([0.5, 1.5])
    assert spiked.pmf([0, 1]) == pytest.approx([spiked.p0, 0])
    assert spiked.mean() == close(spiked.p1 * 2 / 3)
    assert spiked.risks(Loss(3, 1)) == {"reject": 3 * spiked.p0, "accept": spiked.p1}


def test_a_level_that_is_met_only_among_the_data_that_h1_rules_out():
    problem = Problem(IID(lambda t: stats.uniform(-t, 2 * t)), theta == 2, theta == 1)
    phi = problem.neyman_pearson(0.7)  # half of H0's mass lies in |x| < 1
    assert phi(stat=[0, 1.5]) == pytest.approx([1, 0.4])
    assert (phi.size, phi.power(1)) == pytest.approx((0.7, 1))


def test_a_minimax_test_in_words():
    phi = Problem(Proportion(1), theta == 0.2, theta == 0.8).minimax_test(Loss(2, 2))
    assert "Greatest risk 0.4, at the costs a0 = 2, a1 = 2." in str(phi)
    assert "Size 0.2, power 0.8." in str(phi)


@pytest.mark.parametrize("n", [1, 10, 1000])
def test_a_cutoff_without_a_closed_form_has_eight_digits(n):
    prior = mixture([(0.5, point(0)), (0.5, stats.cauchy())])
    cutoff = Problem(NormalMean(n), theta == 0, prior=prior).bayes_test().cutoffs[1]

    def log_b01(mean):
        return stats.norm.logpdf(mean, 0, n**-0.5) - np.log(special.voigt_profile(mean, n**-0.5, 1))

    assert cutoff == pytest.approx(optimize.brentq(log_b01, 0, 9, xtol=1e-14), rel=1e-8)


def test_the_p_value_of_an_interval_null_is_the_greater_size_at_its_two_ends():
    slow, fast = stats.gamma(3), stats.gamma(3, scale=1 / 1.2)
    lower = fast.ppf(tail := slow.sf(6))
    size = tail + max(slow.cdf(lower), fast.sf(6))
    assert Problem(ExponentialRate(3), theta.between(1, 1.2)).p_value(stat=6) == pytest.approx(size)


def test_one_observation_from_a_family_is_decided_as_a_sample_or_a_statistic():
    problem = Problem(IID(lambda t: stats.cauchy(t)), theta == 0, theta == 1)
    phi = problem.likelihood_ratio_test(2)  # (1 + x²) / (1 + (x − 1)²) ≥ 2 just for 1 ≤ x ≤ 3
    assert [phi.decide([x]) for x in (0.9, 2, 3.1)] == ["accept", "reject", "accept"]
    assert phi(stat=[0.9, 2]).tolist() == [0, 1]
    assert problem.p_value([3]) == close((math.atan(3) - math.atan(1)) / math.pi)


def test_a_free_error_leaves_only_what_the_other_hypothesis_cannot_produce():
    prior = mixture([(0.5, point(0)), (0.5, point(1))])
    problem = Problem(IID(lambda t: stats.uniform(t, 2)), theta == 0, theta == 1, prior)
    phi = problem.bayes_test(Loss(a0=1, a1=0))
    assert phi.size == 0 and phi.power(1) == close(0.5)
    with pytest.raises(ValueError, match="impossible under both"):
        problem.p_value([7])


def test_least_n_for_a_power_is_the_first_n_that_has_it():
    def power(n):
        cutoff = stats.gamma.ppf(0.05, n)  # of the total, under the rate 1
        return stats.gamma.cdf(cutoff, n, scale=1 / 1.5)

    n = Problem(ExponentialRate(1), theta <= 1).least_n(alpha=0.05, power=0.8, at=1.5)
    assert power(n - 1) < 0.8 <= power(n)
