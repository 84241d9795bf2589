"""Any family as a model: whole parameters, moving supports and long samples."""

import math

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, special, stats
from tolerances import close

from lib import (
    IID,
    AccuracyError,
    ExponentialRate,
    NormalMean,
    PoissonRate,
    Problem,
    UniformBound,
    log_marginal,
    mixture,
    point,
    restrict,
    stat,
    theta,
)

TRIALS = IID(lambda t: stats.binom(t, 0.5))
VAGUE = stats.gamma(0.001, scale=1000)


def test_acceptance_sampling_against_a_table():
    model = IID(lambda t: stats.hypergeom(50, t, 10))
    phi = Problem(model, theta <= 5, prior=stats.binom(50, 0.1)).bayes_test()
    faulty, seen = np.arange(51), np.arange(11)[:, None]
    joint = stats.hypergeom.pmf(seen, 50, faulty, 10) * stats.binom.pmf(faulty, 50, 0.1)
    assert model.space == theta.between(0, 50)
    assert phi.bayes_risk == close(np.minimum(joint[:, :6].sum(1), joint[:, 6:].sum(1)).sum())


def test_a_size_is_the_greatest_over_whole_parameters():
    phi = Problem(TRIALS, theta <= 20).test(stat == 6)
    assert phi.size == close(stats.binom.pmf(6, np.arange(21), 0.5).max())


def test_an_open_end_stops_at_the_last_whole_parameter():
    assert Problem(TRIALS, theta < 20).ump(0.05).power(19) == close(0.05)
    neighbours = Problem(TRIALS, theta == 20, theta == 21).minimax_test()
    assert Problem(TRIALS, theta <= 20).minimax_test().max_risk == close(neighbours.max_risk)


def test_a_whole_parameter_refuses_a_density():
    with pytest.raises(ValueError, match="needs a whole θ"):
        log_marginal(TRIALS, stats.expon(), [1])


@pytest.mark.parametrize("factor", [3, 1.5, 7])
def test_a_prior_may_fill_a_space_whose_end_is_no_short_decimal(factor):
    model = IID(lambda t: stats.bernoulli(factor * t))
    assert log_marginal(model, stats.uniform(0, 1 / factor), [1]) == close(-math.log(2))


def test_a_likelihood_that_is_infinite_where_the_support_meets_the_data():
    def integrand(u):  # θ = 1 − u²
        return 2 * mp.npdf(1 - u * u) * mp.exp(-2 * u * u - 1) / mp.pi / mp.sqrt(1 + u * u)

    log_m = log_marginal(IID(lambda t: stats.gamma(0.5, loc=t)), stats.norm(), [1, 2])
    assert log_m == close(mp.log(mp.quad(integrand, [0, 1, 2, 6])))


def test_a_family_that_changes_theta_before_passing_it_on():
    direct, rescaled = IID(lambda t: stats.norm(0, t)), IID(lambda t: stats.norm(0, scale=2 * t))
    assert rescaled.log_likelihood([1, 2], [0.3]) == pytest.approx(
        stats.norm.logpdf(0.3, 0, [2, 4])
    )
    assert direct.log_likelihood([1, 2], [0.3]) == pytest.approx(stats.norm.logpdf(0.3, 0, [1, 2]))


@pytest.mark.parametrize(
    ("h0", "prior"),
    [
        (theta <= 0, stats.cauchy()),
        (theta <= -3, stats.cauchy()),
        (theta <= -40, stats.norm(-50, 0.01)),
        (theta <= 0, stats.laplace(0, 1e-5)),
        (theta == 0, mixture([(0.5, point(0)), (0.5, stats.norm())])),
    ],
)
def test_a_long_normal_sample_agrees_with_its_mean(h0, prior):
    x = np.random.default_rng(5).normal(0.01, 1, 30_000)
    general, reduced = (
        Problem(model, h0, prior=prior).log_b01(x)
        for model in (IID(stats.norm), NormalMean(x.size))
    )
    assert general == pytest.approx(reduced, rel=1e-11, abs=1e-9)


@pytest.mark.parametrize(
    ("family", "reduced", "at"),
    [
        (lambda t: stats.expon(scale=1 / t), ExponentialRate(5000), 2),
        (lambda t: stats.uniform(0, t), UniformBound(5000), 2),
        (lambda t: stats.poisson(t), PoissonRate(5000), 1e6),
    ],
)
def test_other_long_samples_agree_with_their_statistics(family, reduced, at):
    x = reduced.sample(at, rng=1)
    assert log_marginal(IID(family), VAGUE, x) == close(log_marginal(reduced, VAGUE, x), 1e-9)


def test_a_long_sample_in_two_distant_clusters():
    x = np.random.default_rng(1).normal(np.repeat([-400, 400], 1250))
    log_m0, log_m1 = (
        special.logsumexp(-np.log1p((x - grid[:, None]) ** 2).sum(axis=1) - np.log1p(grid**2))
        for grid in np.add.outer([-400, 400], np.arange(-2, 2, 0.005))
    )
    problem = Problem(IID(stats.cauchy), theta <= 0, prior=stats.cauchy())
    assert problem.log_b01(x) == close(log_m0 - log_m1)


def test_a_sample_too_long_to_simulate_can_still_be_decided():
    problem = Problem(IID(stats.cauchy, n=20_000), theta == 0, theta == 1)
    phi = problem.likelihood_ratio_test(1)
    assert phi(np.ones(20_000)) == 1
    with pytest.raises(ValueError, match="fewer draws"):
        phi.power(1)


def test_simulated_rates_with_a_moving_support():
    simulated, exact = (
        Problem(model, theta <= 2, prior=stats.pareto(3)).bayes_test(rng=0, draws=1000)
        for model in (IID(lambda t: stats.uniform(0, t), n=3), UniformBound(3))
    )
    power = simulated.power(2.2)
    assert abs(power - exact.power(2.2)) < 4 * power.error


def test_a_long_laplace_sample_has_a_kink_at_every_observation():
    x = np.sort(np.random.default_rng(2).laplace(0.1, 1, 20_000))
    # Between neighbouring observations the log likelihood is a line, which is easy to integrate.
    slopes = x.size - 2.0 * np.arange(1, x.size)
    at_x = (x.size - 2 * np.arange(1, x.size + 1)) * x + 2 * x.cumsum() - x.sum()
    near = np.abs(x[:-1]) < 0.5
    areas = np.diff(x)[near] * special.exprel((slopes * np.diff(x))[near])
    expected = special.logsumexp(at_x[:-1][near], b=areas) - x.size * math.log(2) - math.log(20)
    log_m = log_marginal(IID(stats.laplace), stats.uniform(-10, 20), x)
    assert log_m == pytest.approx(expected, abs=1e-9)


def test_large_counts_keep_their_digits():
    x, prior = [1e9, 1e9 + 5e4], stats.expon(scale=1e9)
    expected = log_marginal(PoissonRate(2), prior, x)
    assert log_marginal(IID(stats.poisson), prior, x) == close(expected, 1e-11)
    trials = IID(lambda t: stats.binom(p=t, n=10**9))
    assert log_marginal(trials, stats.uniform(), [3]) == close(-math.log(1e9 + 1), 1e-11)


def test_a_small_cluster_between_two_large_ones_is_not_overlooked():
    x = np.random.default_rng(3).normal(np.repeat([-1000, 20, 1000], [1480, 20, 1500]))
    grid = np.arange(-50, 50, 0.05) + 0.025
    log_fits = -np.log1p((x - grid[:, None]) ** 2).sum(axis=1) - x.size * math.log(math.pi)
    expected = special.logsumexp(log_fits) - math.log(grid.size)
    log_m = log_marginal(IID(stats.cauchy), stats.uniform(-50, 100), x)
    assert log_m == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("size", [4, 20_000])
@pytest.mark.parametrize("share", [1, 0.7])
def test_an_angle_may_be_given_on_any_turn_of_the_circle(size, share):
    def family(t):
        peaked = stats.vonmises(2, loc=t)
        flat = stats.uniform(-np.pi, 2 * np.pi)
        return peaked if share == 1 else mixture([(share, peaked), (1 - share, flat)])

    angles = np.linspace(0.1, 6.2, size)
    density = (share * np.exp(2 * np.cos(angles - 0.3)) / np.i0(2) + 1 - share) / (2 * np.pi)
    assert IID(family).log_likelihood(0.3, angles) == pytest.approx(np.log(density).sum())


def test_a_density_that_is_noise_far_out_is_refused_with_a_remedy_that_works():
    x, slab = np.array([0, 1, 9, 2, 12, 3, 0, 7]), stats.pareto(1.5)
    model = IID(lambda t: stats.betabinom(20, 0.2 * t, 0.8 * t))
    with pytest.raises(AccuracyError, match=r"at \S+e\+\d\d.*restrict"):
        log_marginal(model, slab, x)
    area = integrate.quad(
        lambda t: stats.betabinom.pmf(x, 20, 0.2 * t, 0.8 * t).prod() * slab.pdf(t),
        1,
        1e3,
        epsabs=0,
    )
    found = log_marginal(model, restrict(slab, theta < 1e3), x)
    assert found == pytest.approx(math.log(area[0] / slab.cdf(1e3)), abs=1e-8)
