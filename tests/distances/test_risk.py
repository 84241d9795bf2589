import itertools
import math

import numpy as np
import pytest
from scipy import stats
from scipy.stats import expon, laplace, norm, poisson, uniform

from lib import Loss, least_n, mixture, overlap, point, tv


def disguised(law):
    """The same law, in a form for which no sufficient statistic is recognised."""
    return mixture([(0.5, law), (0.5, law)])


def test_reference_risks():
    assert overlap(norm(), norm(1, 2)).risk == pytest.approx(0.304967169939472169, rel=1e-10)
    weighted = overlap(norm(), norm(1), w0=0.8, a0=3, n=10)
    assert weighted.risk == pytest.approx(0.0641647195507061948, rel=1e-10)
    many = overlap(poisson(1), poisson(2), n=10_000)
    assert many.log_risk == pytest.approx(-865.351191854976371, abs=1e-9)
    assert "1.523 × 10^-376" in str(many)
    assert least_n(poisson(1), poisson(2), 0.01) == 32


@pytest.mark.parametrize(
    ("p", "q", "n", "truth"),
    [
        (uniform(0, 10**9), uniform(0, 10**9 + 1), 10**9, 0.632120558644617958),
        (norm(), norm(1e-5), 10**9, 0.125632938837108175),
        (laplace(), laplace(1), 5, 0.678634023942177471),
        (laplace(), laplace(1), 2, 1 - 1.5 / math.e),
        (expon(), expon(0.1), 7, -math.expm1(-0.7)),
        (stats.cauchy(), stats.cauchy(1e-4), 10**9, math.erf(1e-4 * 10**4.5 / 4)),
        (norm(), poisson(1), 3, 1),
        (stats.t(2), stats.t(2), 7, 0),
    ],
)
def test_total_variation_of_products(p, q, n, truth):
    assert tv(p, q, n) == pytest.approx(truth, rel=1e-8)


@pytest.mark.parametrize("n", [2, 7, 300])
@pytest.mark.parametrize(
    ("p", "q"),
    [
        (norm(1, 2), norm(2, 2)),
        (norm(1, 1), norm(1, 1.5)),
        (laplace(0, 1), laplace(0, 2)),
        (stats.gamma(0.5), stats.gamma(0.5, scale=2)),
        (uniform(0, 1), uniform(0.1, 1.2)),
        (poisson(1), poisson(2)),
        (stats.binom(3, 0.3), stats.binom(3, 0.7)),
        (stats.geom(0.5), stats.geom(0.3)),
    ],
)
def test_the_general_route_agrees_with_sufficient_statistics(p, q, n):
    exact = overlap(p, q, w0=0.7, a1=2, n=n).log_risk
    general = overlap(disguised(p), q, w0=0.7, a1=2, n=n).log_risk
    assert general == pytest.approx(exact, rel=1e-7, abs=1e-7)


@pytest.mark.parametrize(
    "probs", [([0.2, 0.8], [0.6, 0.4]), ([0.1, 0.2, 0.3, 0.4], [0.5, 0.3, 0.2, 0])]
)
def test_products_against_listing_every_sample(probs):
    p, q = (stats.rv_discrete(values=(range(len(row)), row)) for row in probs)
    joint = [np.prod(list(itertools.product(row, repeat=5)), axis=1) for row in probs]
    truth = np.minimum(0.9 * joint[0], 0.7 * joint[1]).sum()
    assert overlap(p, q, w0=0.3, a0=3, n=5).risk == pytest.approx(truth, rel=1e-10)


@pytest.mark.parametrize("n", [2, 30])
def test_normal_products_against_the_noncentral_chi_square_law(n):
    # For N(0, 1) against N(1, 2), the ratio depends on the sum of (x + 1/3)².
    squares = stats.ncx2(n, n / 9), stats.ncx2(n, 4 * n / 9, scale=4)
    assert overlap(norm(), norm(1, 2), n=n).risk == pytest.approx(overlap(*squares).risk, rel=1e-7)


def test_a_billion_waiting_times_follow_the_normal_limit():
    shift = 1e-5 * math.sqrt(8 * 10**9)  # the Fisher information at 1/2 is 8
    found = tv(stats.geom(0.5 - 5e-6), stats.geom(0.5 + 5e-6), 10**9)
    assert found == pytest.approx(math.erf(shift / 8**0.5), rel=1e-6)


def test_a_crossing_beside_an_end_does_not_spoil_a_small_overlap():
    p, q = stats.triang(0.7, -0.19, 0.36), stats.weibull_min(10, scale=2.9)
    assert overlap(p, q).risk == pytest.approx(q.cdf(0.17) / 2, rel=1e-9, abs=0)


def test_products_of_laws_with_an_atom_and_a_density():
    p, q = (mixture([(w, point(0)), (1 - w, expon())]) for w in (0.3, 0.5))
    zeros = tv(stats.binom(9, 0.3), stats.binom(9, 0.5))  # only their number is informative
    assert tv(p, q, 9) == pytest.approx(zeros, rel=1e-7)


def test_an_error_that_costs_nothing_leaves_no_risk():
    assert overlap(norm(), norm(1), a0=0).risk == 0
    assert overlap(norm(), norm(1), w0=1).risk == 0


def test_least_n_at_its_extremes():
    assert least_n(norm(), norm(1), 0.5) == 0
    assert least_n(norm(), norm(1), 0.2, w0=0.9) == 0  # always accepting risks only 0.1
    assert least_n(uniform(), uniform(0, 2), 1 / 16) == 3  # met exactly
    assert least_n(norm(), norm(1e-3), 0.05) == math.ceil((2e3 * norm.isf(0.05)) ** 2)
    with pytest.raises(ValueError, match="same law"):
        least_n(norm(), norm(), 0.1)


@pytest.mark.parametrize("options", [{"a0": -1}, {"a0": 0, "a1": 0}, {"w0": 1.5}, {"n": 0}])
def test_bad_input_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        overlap(norm(), norm(1), **options)


def test_costs_may_come_as_a_loss():
    laws, loss = (stats.bernoulli(0.2), stats.bernoulli(0.6)), Loss(2, 5)
    assert overlap(*laws, loss=loss).risk == pytest.approx(0.2 + 0.8)
    assert least_n(*laws, 0.1, loss=loss) == least_n(*laws, 0.1, a0=2, a1=5) > least_n(*laws, 0.1)
    with pytest.raises(ValueError, match="only once"):
        overlap(*laws, a0=3, loss=loss)
