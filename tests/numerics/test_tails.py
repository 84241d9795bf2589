"""Log densities and log tails against mpmath, at sizes where scipy underflows or cancels."""

import mpmath as mp
import numpy as np
import pytest

from lib.numerics.logspace import log1mexp, log_exp_remainder
from lib.numerics.special import gamma, tails


@pytest.fixture(autouse=True)
def forty_digits():
    with mp.workdps(40):
        yield


def close(truth):
    return pytest.approx(float(truth), rel=1e-12, abs=1e-10)


def log_tail(log_pdf, start, step):
    """Integrate away from ``start``; the density falls about e-fold in each ``step``."""
    top = log_pdf(mp.mpf(start))
    steps = [0, 3, 10, 40]
    area = mp.quad(
        lambda u: mp.exp(log_pdf(start + u * step) - top), steps, method="gauss-legendre"
    )
    return top + mp.log(area * abs(step))


@pytest.mark.parametrize("a", [10_001, 1e5, 1e9])
@pytest.mark.parametrize("z", [-60, -5, -3.8, 2, 3.8, 60])
def test_gamma_and_beta_tails(a, z):
    x, log_norm = a + z * a**0.5, mp.loggamma(a)
    truth = log_tail(lambda t: (a - 1) * mp.log(t) - t - log_norm, x, a**0.5 / z)
    assert tails.log_gamma_tails(x, a)[z > 0] == close(truth)

    sd, log_norm = (3 / 64 / a) ** 0.5, mp.log(mp.beta(a, 3 * a))
    x = 0.25 + z * sd
    truth = log_tail(
        lambda t: (a - 1) * mp.log(t) + (3 * a - 1) * mp.log(1 - t) - log_norm, x, sd / z
    )
    assert tails.log_beta_tails(x, a, 3 * a)[z > 0] == close(truth)


@pytest.mark.parametrize(("t", "df"), [(2, 5), (1000, 198), (1e200, 1), (1e120, 0.5), (60, 2000)])
def test_t_tails(t, df):
    x = df / (df + mp.mpf(t) ** 2)
    truth = mp.log(mp.betainc(df / 2, 0.5, 0, x, regularized=True) / 2)
    assert tails.log_t_sf(t, df) == close(truth)


@pytest.mark.parametrize(("k", "n", "p"), [(3, 10, 0.25), (10, 2000, 0.5), (3, 10**9, 2**-20)])
def test_count_tails(k, n, p):
    terms = [mp.binomial(n, j) * mp.mpf(p) ** j * (1 - mp.mpf(p)) ** (n - j) for j in range(k + 1)]
    assert tails.log_binomial_tails(k, n, p)[0] == close(mp.log(sum(terms)))
    assert tails.log_binomial_tails(n - k - 1, n, 1 - p)[1] == close(mp.log(sum(terms)))
    mass = mp.exp(-n * p) * sum(mp.mpf(n * p) ** j / mp.factorial(j) for j in range(k + 1))
    assert tails.log_poisson_tails(k, n * p)[0] == close(mp.log(mass))
    assert tails.log_poisson_tails(k, n * p)[1] == close(mp.log1p(-mass))


@pytest.mark.parametrize(("k", "p"), [(2, 3e-9), (2, 4.7e-9), (19, 2.1e-8)])
def test_a_few_successes_in_a_billion_trials(k, p):
    n = 10**9
    mass = sum(
        mp.binomial(n, j) * mp.mpf(p) ** j * (1 - mp.mpf(p)) ** (n - j) for j in range(k + 1)
    )
    assert tails.log_binomial_tails(k, n, p)[0] == close(mp.log(mass))
    assert tails.log_binomial_tails(k, n, p)[1] == close(mp.log1p(-mass))


@pytest.mark.parametrize("copies", [1, 1000])
@pytest.mark.parametrize("z", [-12, -4, -0.1, -1e-4])
def test_beta_tails_at_huge_shapes(z, copies):
    a, sd = 5e11, 5e-7
    x = 0.5 + z * sd
    log_norm = mp.log(mp.beta(a, a))
    truth = log_tail(lambda t: (a - 1) * mp.log(t * (1 - t)) - log_norm, x, sd / (z - 2))
    assert tails.log_beta_tails(np.full(copies, x), a, a)[0] == pytest.approx(
        float(truth), abs=2e-9
    )


@pytest.mark.parametrize(("x", "a", "b"), [(1e-12, 1e-9, 1), (1e-7, 1e-6, 3), (0.3, 2, 1e-8)])
def test_the_tail_that_holds_the_mean_of_a_skewed_beta_law_may_be_the_small_one(x, a, b):
    truth = [mp.log(mp.betainc(a, b, *ends, regularized=True)) for ends in ((0, x), (x, 1))]
    assert tails.log_beta_tails(x, a, b) == pytest.approx(np.array(truth, float), rel=1e-12, abs=0)


def test_tails_outside_the_support():
    assert tails.log_binomial_tails([-1, 5, np.inf], 5, 0.3)[0].tolist() == [-np.inf, 0, 0]
    assert tails.log_beta_tails([-1, 0, 1], 1e6, 1e6)[0].tolist() == [-np.inf, -np.inf, 0]
    assert tails.log_poisson_tails([-1, np.inf], 2)[1].tolist() == [0, -np.inf]
    assert tails.log_gamma_tails([-1, 0, np.inf], 2)[0].tolist() == [-np.inf, -np.inf, 0]


@pytest.mark.parametrize(("k", "n", "p"), [(0, 5, 0.3), (7, 20, 0.3), (500_050_000, 10**9, 0.5)])
def test_log_densities(k, n, p):
    log_pmf = mp.log(mp.binomial(n, k)) + k * mp.log(p) + (n - k) * mp.log(1 - mp.mpf(p))
    assert gamma.log_binomial_pmf(k, n, p) == close(log_pmf)
    assert gamma.log_beta_pdf(p, k + 1, n - k + 1) == close(log_pmf + mp.log(n + 1))
    log_pmf = k * mp.log(n * p) - n * p - mp.loggamma(k + 1)
    assert gamma.log_poisson_pmf(k, n * p) == close(log_pmf)
    assert gamma.log_gamma_pdf(n * p, k + 1) == close(log_pmf)


@pytest.mark.parametrize(("a", "d"), [(0.001, 3), (14, 2), (15, 0.5), (1e9, 0.5), (1e15, 20)])
def test_log_gamma_differences(a, d):
    assert gamma.log_gamma_ratio(a, d) == close(mp.loggamma(mp.mpf(a) + d) - mp.loggamma(a))
    assert gamma.log_beta(a, d) == close(mp.log(mp.beta(a, d)))


@pytest.mark.parametrize("x", [1e-12, 0.049, 0.051, 3, 60])
def test_exponential_differences(x):
    assert log1mexp(-x) == pytest.approx(float(mp.log1p(-mp.exp(-x))), rel=1e-13, abs=0)
    for signed in (x, -x):
        assert log_exp_remainder(signed) == close(mp.log(mp.expm1(signed) - signed))
