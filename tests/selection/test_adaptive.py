import known_integrals as known
import numpy as np
import pytest
from known_integrals import Known, log_normal
from scipy import stats

from lib import evidence
from lib.checks import AccuracyError
from lib.selection._sampler.log_density import from_starts
from lib.selection._sampler.particles import Particles
from lib.selection._sampler.proposals import _refine_in_normal_scores

UNITS = np.geomspace(1e-9, 1e9, 7)
SOLVED = {
    "twenty correlated": known.normal(np.ones(20), 3, 0.9),
    "wild units": known.normal(UNITS, 50 * UNITS, 0.999),
    "a start far away": known.normal([1, 1e-3], [1e9, 5]),
    "two distant modes": known.normal_mixture([0.3, 0.7], [[3, 1], [200, -100]], [1, 1]),
    "a narrow second mode": known.normal_mixture([0.5, 0.5], [[0] * 5, [10] * 5], [1, 0.5]),
    "a spike on a slab": known.normal_mixture([0.5, 0.5], np.zeros((2, 4)), [1e-3, 1]),
    "swapped labels": known.swapped_labels(3),
    "skewed": known.gammas(6, 2),
    "undeclared bounds": known.gammas(2, 1, declared=False),
    "an undeclared pole": known.gammas(1, 0.5, declared=False),
    "NaN beyond the edge": known.betas(1, 8, 4)._replace(bounds=None),
    "a million deviations apart": known.normal_mixture([0.5, 0.5], [[0, 0], [1e6, 0]], [1, 1]),
    "poles at the bounds": known.betas(3, 0.5, 0.5),
    "an upper bound": Known(lambda x: x[:, 0] - 3, [0], 0, [(None, 3)]),
    "a start in a trough": known.normal_mixture([0.5, 0.5], [[-4], [4]], [1, 1])._replace(start=0),
    "Cauchy tails": known.student(3, 1),
    "a funnel": known.funnel(3),
    "a banana": known.banana(2, 3),
    "sixty-four modes": known.independent(stats.dgamma(30), 6),
    "a ring": known.ring(20),
    "group means": known.group_means(centred=False),
    "group means with no mode": known.group_means(centred=True),
}
IMPROPER = {
    "an unused parameter": Known(lambda x: -(x[:, 0] ** 2), [1, 1]),
    "only a sum is identified": Known(lambda x: -(x.sum(axis=1) ** 2), [1, 1]),
    "only a product is identified": Known(lambda x: -20 * (x.prod(axis=1) - 3) ** 2, [1, 1]),
    "a tail like 1/x": Known(lambda x: -np.log1p(x[:, 0] ** 2) / 2, [1]),
    "a tail like 1/r² in the plane": Known(lambda x: -np.log1p((x**2).sum(axis=1)), [1, 1]),
    "separated classes": Known(lambda x: -np.logaddexp(0, -x[:, 0]), [1]),
    "the wrong sign": Known(lambda x: x[:, 0] ** 2, [1]),
    "a low plateau": Known(
        lambda x: log_normal(6, 0, np.hypot(1, x[:, 0])) - np.log(x[:, 0]), [1], 0, [(0, None)]
    ),
}


def estimate(case, seed=0, **options):
    return evidence(case.log_joint, case.start, seed, bounds=case.bounds, **options)


@pytest.mark.parametrize("name", SOLVED)
def test_known_integrals(name):
    result = estimate(SOLVED[name], target_error=0.005)
    assert abs(result.log_m - SOLVED[name].log_m) < 4 * result.error < 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    "case", [known.independent(stats.cauchy(), 8), known.funnel(10), known.student(5, 1)]
)
def test_known_integrals_in_more_dimensions(case):
    result = estimate(case)
    assert abs(result.log_m) < 4 * result.error < 0.05


def test_normal_scores_fit_tails_that_are_heavy_separately():
    case, rng = known.independent(stats.cauchy(), 4), np.random.default_rng(0)
    density, _ = from_starts(case.log_joint, case.start, None)
    points = rng.standard_cauchy((4096, 4))
    sample, error = _refine_in_normal_scores(density, Particles(points, density(points)), 0.01, rng)
    assert abs(sample.log_m) < 4 * error < 0.02
    assert sample.shares @ (abs(sample.points[:, 0]) < 1) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("name", IMPROPER)
def test_improper_posteriors_are_refused(name):
    with pytest.raises(AccuracyError, match="proper"):
        estimate(IMPROPER[name])


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (known.funnel(3, sd=40), "did not converge"),
        (known.gammas(1, 0.001), "closer to a bound"),
        (Known(lambda x: np.where(x > 1, np.nan, -(x**2) / 2), [0]), "NaN"),
    ],
)
def test_what_cannot_be_done_is_refused(case, message):
    with pytest.raises(AccuracyError, match=message):
        estimate(case)


def test_two_standard_errors_cover_about_95_percent():
    cases = [known.gammas(4, 12), known.betas(1, 8, 4), known.betas(10, 30, 20)]
    results = [(case, estimate(case, seed)) for case in cases for seed in range(20)]
    scores = np.array([(result.log_m - case.log_m) / result.error for case, result in results])
    assert np.mean(np.abs(scores) < 2) > 0.9
    assert 0.7 < scores.std() < 1.15


def test_both_modes_are_reported_heaviest_first():
    modes = estimate(SOLVED["two distant modes"]).modes
    np.testing.assert_allclose(modes, [[200, -100], [3, 1]], atol=0.1)


@pytest.mark.parametrize(
    ("way", "width", "start"),
    [
        ([1], 0.03, 0),
        ([0.8, -1.3], 0.03, 0),
        ([0.8, -1.3], 0.03, 1),
        ([0.8, -1.3, 0.4], 0.2, 0.5),
        ([0.8, -1.3, 0.4, 0.9, -0.2], 0.3, 0),
        (np.sin(np.arange(10)), 0.6, 0),
        (np.ones(10), 0.02, 0),
        (np.eye(10)[3], 0.02, 0),
    ],
)
def test_a_narrow_distant_mode_is_found_from_either_mode_or_between(way, width, start):
    first, apart = 5 * np.cos(np.arange(len(way))), 25 * np.array(way)
    case = known.normal_mixture([0.3, 0.7], [first, first + apart], [1, width])
    result = estimate(case._replace(start=first + start * apart))
    assert len(result.modes) == 2
    assert abs(result.log_m) < 4 * result.error < 0.01


@pytest.mark.parametrize("seed", range(3))
def test_a_mode_is_found_from_a_look_at_its_skirt(seed):
    way = np.cos(np.arange(10) ** 2)
    case = known.normal_mixture([0.5, 0.5], [0 * way, 30 * way / np.linalg.norm(way)], [1, 0.5])
    assert abs(estimate(case, seed).log_m) < 0.01


def test_the_line_through_the_start_is_searched_whatever_the_modes_shape():
    first, apart = np.cos(np.arange(8)), 20 * np.sin(np.arange(8))
    law = stats.loggamma(30)

    def log_joint(x):
        narrow = law.logpdf(10 * (x - first - apart) + law.mean()) + np.log(10)
        return np.logaddexp(law.logpdf(x - first + law.mean()).sum(axis=1), narrow.sum(axis=1))

    assert evidence(log_joint, first + 0.4 * apart, 0).log_m == pytest.approx(np.log(2), abs=0.01)


def test_a_narrow_mode_is_found_in_a_heavy_tail():
    wide = stats.multivariate_t(np.zeros(6), df=5)
    narrow = stats.multivariate_t(15 * np.sin(np.arange(6)), 0.01, df=5)
    case = Known(lambda x: np.logaddexp(wide.logpdf(x), narrow.logpdf(x)), np.zeros(6))
    assert estimate(case, target_error=0.01).log_m == pytest.approx(np.log(2), abs=0.03)


def test_a_start_reveals_a_mode_that_no_search_would_find():
    needle = known.normal_mixture([0.5, 0.5], [[0, 0, 0], [7, -3, 2]], [1, 1e-6])
    assert abs(evidence(needle.log_joint, [[0, 0, 0], [7, -3, 2]], 0).log_m) < 0.01


def test_seed_and_target():
    case = known.betas(2, 8, 4)
    assert estimate(case, 5).log_m == estimate(case, np.random.default_rng(5)).log_m
    fine = estimate(case, target_error=1e-4)
    assert abs(fine.log_m - case.log_m) < 4 * fine.error <= 4e-4


def bell(x):
    return -(x**2).sum(axis=1)


@pytest.mark.parametrize(
    ("log_joint", "start", "options", "message"),
    [
        (3.0, [0], {}, "give a function"),
        (lambda x: x[5], [0, 0], {}, "one point as an array: IndexError"),
        (lambda x: -(x**2), [0, 0], {}, "one value for each row"),
        (lambda x: np.log(x[:, 0]), [-1], {}, "not finite at \\(-1\\)"),
        (bell, [], {}, "start has shape"),
        (bell, [np.nan], {}, "start has a missing"),
        (bell, np.zeros(51), {}, "at most 50"),
        (bell, [0], {"bounds": [(0, 1)]}, "not strictly inside"),
        (bell, [0], {"bounds": [(1, -1)]}, "lower bound first"),
        (bell, [0, 0, 0], {"bounds": [(-1, 1)]}, "each of the 3"),
        (bell, [0], {"target_error": 0}, "target_error is 0"),
    ],
)
def test_bad_input(log_joint, start, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        evidence(log_joint, start, 0, **options)
