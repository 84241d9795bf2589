import math

import mpmath as mp
import numpy as np
import pytest
from scipy import special, stats
from scipy.stats import cauchy, expon, laplace, norm, poisson, uniform

from lib import as_law, log_affinity, maximal_coupling, mixture, point, restrict, theta, tv, tv_set
from lib.checks import AccuracyError

P = mixture([(0.3, point(0)), (0.7, expon())])
Q = mixture([(0.5, point(0)), (0.5, expon(scale=1 / 3))])

PAIRS = {
    "two normals": (norm(), norm(1, 2), 0.390065660121055661),
    "mixed": (P, Q, 0.318794023829854172),
    "mixed, Poisson": (P, poisson(2), 0.864664716763387308),
    "singular": (poisson(2), norm(2, 2**0.5), 1),
    "normal, Cauchy": (norm(), cauchy(), 0.251164554288851079),
    "normal, Laplace": (norm(), laplace(), 0.117473677257097809),
    "heights": (norm(170, 7), norm(165, 6), 0.3050140299),
    "spike": (norm(0, 1e-6), norm(), 0.9999956591),
    "large units": (expon(scale=1e6), expon(scale=2e6), 0.25),
    "poles": (stats.powerlaw(0.01), stats.powerlaw(0.02), 0.25),
    "nested": (uniform(), uniform(0, 4), 0.75),
    "folded": (norm(), restrict(norm(), theta > 0), 0.5),
    "two lattices": (poisson(2), poisson(2, loc=0.5), 1),
    "extra zeros": (
        mixture([(0.2, point(0)), (0.8, poisson(3))]),
        poisson(3),
        -0.2 * math.expm1(-3),
    ),
    "hidden spike": (mixture([(0.01, norm(2, 1e-13)), (0.99, norm())]), norm(), 0.01),
    "points": (point(0), point(1), 1),
    "equal": (stats.gamma(2), stats.gamma(2), 0),
}


@pytest.mark.parametrize("name", PAIRS)
def test_values(name):
    p, q, truth = PAIRS[name]
    assert tv(p, q) == pytest.approx(truth, rel=2e-10, abs=0)
    assert tv(q, p) == pytest.approx(truth, rel=2e-10, abs=0)
    assert math.exp(log_affinity(p, q)) == pytest.approx(1 - truth, abs=1e-10)


@pytest.mark.parametrize("name", sorted(PAIRS.keys() - {"hidden spike"}))
def test_the_set_attains_the_distance(name):
    p, q, truth = PAIRS[name]
    event = tv_set(p, q)
    assert as_law(p).mass(event) - as_law(q).mass(event) == pytest.approx(truth, abs=1e-10)


@pytest.mark.parametrize(
    ("p", "q", "truth"),
    [
        (norm(), norm(1e-12), 3.98942280401432678e-13),
        (norm(), norm(0, 1 + 2**-40), 2**-39 * norm.pdf(1)),
        (cauchy(), cauchy(1e-20), 1e-20 / math.pi),
        (poisson(1.5), poisson(1.5 + 2**-40), 2**-40 * poisson.pmf(1, 1.5)),
        (stats.bernoulli(1e-12), stats.bernoulli(3e-12), 2e-12),
        (norm(2**30, 2**-22), norm(2**30 + 2**-22, 2**-22), math.erf(8**-0.5)),
    ],
)
def test_laws_that_agree_to_many_digits(p, q, truth):
    assert tv(p, q) == pytest.approx(truth, rel=1e-9, abs=0)


def test_the_affinity_of_distant_laws():
    assert log_affinity(norm(), norm(1e5)) == pytest.approx(math.log(2) + special.log_ndtr(-5e4))
    assert log_affinity(laplace(), laplace(5000)) == pytest.approx(-2500, abs=1e-9)


def test_densities_that_cross_closer_to_an_end_than_the_next_float():
    assert tv(stats.beta(1, 0.01), stats.beta(1, 0.02)) == pytest.approx(0.25, rel=1e-10)


@pytest.mark.parametrize("a", [0.1, 0.007, 0.001, 1e-8])
def test_mass_beyond_the_range_of_floats(a):
    for family in (stats.pareto, stats.lomax, stats.powerlaw):  # exponential on a log scale
        assert tv(family(a), family(2 * a)) == pytest.approx(0.25, rel=1e-10)
    with mp.workdps(30):
        crossing = (mp.gamma(2 * a) / mp.gamma(a)) ** (1 / mp.mpf(a))
        first, second = (mp.gammainc(b, 0, crossing, regularized=True) for b in (a, 2 * a))
    for family in (stats.gamma, stats.invgamma, stats.dgamma):
        assert tv(family(a), family(2 * a)) == pytest.approx(float(first - second), rel=1e-10)


@pytest.mark.parametrize("family", [norm, laplace, stats.logistic, cauchy])
def test_rounding_far_out_adds_no_end_to_the_set(family):
    event = tv_set(family(54.5, 6), family(80, 6))
    assert event.lo == -math.inf
    assert event.ends == pytest.approx((67.25,), rel=1e-12)


def test_a_light_atom_between_heavy_ones_keeps_its_digits():
    p = stats.rv_discrete(values=([0, 2, 4], [0.5, 1e-30, 0.5]))
    q = stats.rv_discrete(values=([1, 2, 3], [0.3, 0.4, 0.3]))
    assert [log_affinity(p, q), log_affinity(q, p)] == pytest.approx([math.log(1e-30)] * 2)


def test_what_floats_cannot_resolve_is_refused():
    for distance in (tv, log_affinity):
        with pytest.raises(AccuracyError, match="cross nearer to 0"):
            distance(stats.weibull_min(0.002), stats.weibull_min(0.004))
        with pytest.raises(AccuracyError, match="beyond the range of floats"):
            distance(stats.weibull_min(1e-8), stats.weibull_min(2e-8))
    with pytest.raises(AccuracyError, match="cross nearer to inf"):
        tv_set(stats.pareto(0.001), stats.pareto(0.002))
    with pytest.raises(AccuracyError, match="underflows"):
        log_affinity(stats.hypsecant(), stats.hypsecant(5000))


@pytest.mark.parametrize("name", ["two normals", "mixed", "mixed, Poisson", "extra zeros", "equal"])
def test_a_maximal_coupling_keeps_both_laws_and_differs_with_probability_tv(name):
    p, q, distance = PAIRS[name]
    x, y = maximal_coupling(p, q, 40_000, rng=3)
    assert (x != y).mean() == pytest.approx(distance, abs=0.01)
    for draws, law in (x, p), (y, q):
        cuts = np.array([0, 0.5, 1, 3])
        assert (draws[:, None] <= cuts).mean(axis=0) == pytest.approx(law.cdf(cuts), abs=0.01)


def test_a_density_that_scipy_makes_infinite_at_its_ends():
    inside = 2 * stats.beta.cdf((1 + 1 / 1.2) / 2, 0.8, 0.8) - 1  # p > q on all of p's support
    assert tv(stats.rdist(1.6), stats.rdist(1.6, 0, 1.2)) == pytest.approx(1 - inside, rel=1e-9)


def test_bad_input_is_named():
    with pytest.raises(TypeError, match="q is"):
        tv(norm(), [0.5, 0.5])
    with pytest.raises(ValueError, match="n is 2.5"):
        tv(norm(), norm(1), n=2.5)
