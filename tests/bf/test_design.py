"""Design analysis against enumeration, scipy's noncentral t and plain simulation."""

import itertools
import math

import numpy as np
import pytest
from bf_truth import SIDES
from scipy import optimize, stats

from lib import bf
from lib.bf.design import counts


def decisive(factors, threshold):
    bound = math.log(threshold) - 1e-12
    return np.array([factors.log_b01 >= bound, factors.log_b10 >= bound])


def first_verdicts(factors, threshold):
    """For paths along the last axis: which stop for H0, which for H1, and after how many looks."""
    verdicts = decisive(factors, threshold)
    stops = verdicts.any(axis=0)
    stops[:, -1] = True
    look = stops.argmax(axis=1)
    return *verdicts[:, np.arange(look.size), look], look


@pytest.mark.parametrize("alternative", SIDES)
@pytest.mark.parametrize(("rate", "n"), [(0.3, 1), (0.3, 40), (0.4, 300), (0.29, 20_000)])
def test_binomial_chances_by_enumeration(rate, n, alternative):
    test, k = {"p0": 0.3, "a": 2, "b": 0.5, "alternative": alternative}, np.arange(n + 1)
    expected = decisive(bf.binomial(k, n, **test), 6) @ stats.binom.pmf(k, n, rate)
    chances = bf.design_binomial(rate, threshold=6, **test).fixed(n)
    assert [chances.for_h0, chances.for_h1] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(("rates", "n"), [((0.5, 0.5), 3), ((0.1, 0.1), 400), ((0.9, 0.8), 250)])
def test_two_proportion_chances_by_enumeration(rates, n):
    k = np.arange(n + 1)
    verdicts = decisive(bf.two_proportions(k[:, None], n, k, n, a=0.5), 5)
    expected = verdicts @ stats.binom.pmf(k, n, rates[1]) @ stats.binom.pmf(k, n, rates[0])
    chances = bf.design_two_proportions(*rates, threshold=5, a=0.5).fixed(n)
    assert [chances.for_h0, chances.for_h1] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("alternative", SIDES)
@pytest.mark.parametrize("effect", [0, -0.3])
def test_t_chances_by_the_noncentral_t_law(effect, alternative):
    def critical(level):
        def excess(t):
            return bf.ttest_from_t(sign * t, 100, 100, alternative=alternative).log_b10 - level

        return optimize.brentq(excess, -9 if SIDES[alternative] else 0, 9)

    sign = SIDES[alternative] or 1
    law, low, high = stats.nct(198, sign * effect * 50**0.5), *map(critical, np.log([1 / 4, 4]))
    expected = np.array([law.cdf(low), law.sf(high)])
    if not SIDES[alternative]:
        expected += [-law.cdf(-low), law.cdf(-high)]
    study = bf.design_ttest(effect, two_samples=True, threshold=4, alternative=alternative)
    chances = study.fixed([2, 100])
    assert [chances.for_h0[1], chances.for_h1[1]] == pytest.approx(expected, abs=1e-9)
    assert chances.for_h0[0] == pytest.approx(0, abs=1e-9)  # two pairs cannot establish H0
    holds = effect and alternative != "greater"
    assert chances.compelling is (chances.for_h1 if holds else chances.for_h0)


@pytest.mark.parametrize("chance", [0.3, 0.8, pytest.param(0.97, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "study",
    [
        bf.design_ttest(0.6),
        bf.design_binomial(0.62),
        bf.design_binomial(0.5, threshold=3, alternative="less"),
        bf.design_binomial(0.02, p0=0.005, b=30, alternative="greater"),
        bf.design_two_proportions(0.05, 0.25),
        bf.design_two_proportions(0.5, 0.5, threshold=2),
    ],
    ids=lambda study: study.assumption,
)
def test_no_smaller_n_than_the_least_has_the_chance(study, chance):
    least = study.least_n(chance)
    smaller = study.fixed(np.arange(study.smallest_n, least.n))
    assert smaller.compelling.max() < chance <= least.compelling


@pytest.mark.parametrize(
    ("min_n", "every", "looks"), [(None, 1, range(1, 9)), (3, 2, [3, 5, 7, 8])]
)
def test_stopping_on_counts_by_enumeration(min_n, every, looks):
    n, outcomes = np.array(looks), np.array(list(itertools.product([0, 1], repeat=16)))
    k1, k2 = (part.cumsum(axis=1)[:, n - 1] for part in np.hsplit(outcomes, 2))
    rates = np.repeat([0.7, 0.4], 8)
    weights = np.where(outcomes, rates, 1 - rates).prod(axis=1)
    for study, factors in [
        (bf.design_binomial(0.7, threshold=2), bf.binomial(k1, n)),
        (bf.design_two_proportions(0.7, 0.4, threshold=2), bf.two_proportions(k1, n, k2, n)),
    ]:
        for_h0, for_h1, look = first_verdicts(factors, 2)
        result = study.sequential(8, min_n=min_n, every=every)
        expected = np.array([for_h0, for_h1, n[look]]) @ weights
        assert [result.for_h0, result.for_h1, result.expected_n] == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("rates", [(0.1, 0.13), (0.48, 0.53), (0.3, 0.3)])
def test_no_earlier_tooth_of_an_ab_design_has_the_chance(rates):
    study = bf.design_ab_test(*rates)
    least = study.least_n(0.7)
    assert study.fixed(least.n - np.arange(1, 120)).compelling.max() < 0.7 <= least.compelling


def test_the_least_n_under_stopping():
    study = bf.design_binomial(0.7)
    least = study.sequential(300).least_n(0.8)
    assert study.sequential(least.n - 1).compelling < 0.8 <= least.compelling
    assert least.expected_n == study.sequential(least.n).expected_n
    assert least.n < study.least_n(0.8).n
    with pytest.raises(ValueError, match="raise max_n"):
        study.sequential(20).least_n(0.8)


def test_stopping_under_a_simple_null_obeys_villes_bound():
    assert 0.02 < bf.design_binomial(0.5).sequential(2000).misleading <= 1 / 10


def test_stopping_that_is_certain_ends_early():
    result = bf.design_two_proportions(0.01, 0.99).sequential(10_000, min_n=50)
    assert (result.compelling, result.expected_n) == pytest.approx((1, 50))


@pytest.mark.parametrize(
    ("two_samples", "alternative", "every"), [(False, "less", 1), (True, "two-sided", 6)]
)
def test_stopping_on_t_by_plain_simulation(two_samples, alternative, every):
    runs, looks = 6000, np.arange(4, 41 if every > 1 else 9, every)
    x, y = np.random.default_rng(1).normal(size=(2, runs, 40))
    test = stats.ttest_ind if two_samples else lambda x, _, axis: stats.ttest_1samp(x, 0, axis)
    t = np.transpose([test(x[:, :n] - 0.3, y[:, :n], axis=1).statistic for n in looks])
    factors = bf.ttest_from_t(t, looks, looks if two_samples else None, alternative=alternative)
    for_h0, for_h1, look = first_verdicts(factors, 3)
    study = bf.design_ttest(-0.3, two_samples=two_samples, threshold=3, alternative=alternative)
    result = study.sequential(looks[-1], min_n=4, every=every, draws=100_000, rng=2)
    expected = [for_h0.mean(), for_h1.mean()]
    assert [result.for_h0, result.for_h1] == pytest.approx(expected, abs=2 / runs**0.5)
    assert result.expected_n == pytest.approx(
        looks[look].mean(), abs=4 * looks[look].std() / runs**0.5
    )


def test_a_single_look_is_the_fixed_design():
    study = bf.design_ttest(0.4)
    result = study.sequential(50, min_n=50, runs=200_000, rng=0)
    assert result.compelling == pytest.approx(study.fixed(50).compelling, abs=4 * result.error)


@pytest.mark.parametrize("alternative", SIDES)
def test_ab_chances_by_enumeration(alternative):
    k, test = np.arange(8), {"scale": 3, "alternative": alternative}
    verdicts = decisive(bf.ab_test(k[:, None], 7, k, 7, **test), 2)
    expected = verdicts @ stats.binom.pmf(k, 7, 0.8) @ stats.binom.pmf(k, 7, 0.3)
    study = bf.design_ab_test(0.3, 0.8, threshold=2, **test)
    for chances in study.fixed(7), study.sequential(7, min_n=7):
        assert [chances.for_h0, chances.for_h1] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(
    ("n", "totals", "alternative", "threshold"),
    [
        (10**5, (3500, 5000), "two-sided", 10),
        (10**5, (0, 300), "greater", 3),
        (900, (700, 1100), "greater", 100),
    ],
)
def test_ab_critical_values_are_where_the_test_turns(n, totals, alternative, threshold):
    study = bf.design_ab_test(0.5, 0.5, threshold=threshold, alternative=alternative)
    critical = study._critical_values(n, *totals)
    for total in totals[0] + np.array([37, 151, 298]):
        k1 = np.ceil((total + critical[:, total - totals[0], None]) / 2) + [-1, 0]
        result = bf.ab_test(k1, n, total - k1, n, alternative=alternative)
        for_h0, for_h1 = decisive(result, threshold)
        assert (for_h0[0].tolist(), for_h1[1].tolist()) == ([True, False], [False, True])


@pytest.mark.parametrize(
    ("rates", "options"), [((0.98, 0.6), {"alternative": "greater"}), ((0.1, 0.1), {"scale": 1})]
)
def test_the_bound_that_speeds_the_least_n_of_an_ab_design_holds(rates, options):
    study, n = bf.design_ab_test(*rates, threshold=6, **options), np.arange(44, 48)
    exact = study.fixed(n).compelling
    assert (study._compelling_at_most(n, 2.0) >= exact - 1e-12).all()
    assert study._compelling_at_most(n, 0.0) == pytest.approx(exact)


def test_a_large_ab_design_by_simulating_its_counts():
    study = bf.design_ab_test(0.02, 0.022)
    exact, simulated = study.fixed(10**5), study.sequential(10**5, min_n=10**5, rng=0)
    assert 0.1 < exact.for_h1 < 0.9 and simulated.error == pytest.approx(0.005, rel=0.01)
    assert simulated.for_h1 == pytest.approx(exact.for_h1, abs=4 * simulated.error)
    assert simulated.for_h0 == pytest.approx(exact.for_h0, abs=4 * simulated.error)


@pytest.mark.parametrize("every", [1, 7])
def test_a_long_study_of_two_groups_is_finished_by_simulation(monkeypatch, every):
    study = bf.design_two_proportions(0.3, 0.4)
    exact = study.sequential(300, every=every)
    monkeypatch.setattr(counts, "_MOST_EXACT_CELLS", 10**5)
    result = study.sequential(300, every=every, draws=40_000, rng=0)
    assert exact.error == 0 < result.error < 0.0025
    assert result.by_look.for_h1 == pytest.approx(exact.by_look.for_h1, abs=4 * result.error)
    assert result.expected_n == pytest.approx(exact.expected_n, abs=4 * result.expected_n_error)


def test_a_simulated_design_carries_its_errors():
    results = [bf.design_ttest(0.5).sequential(60, draws=400, rng=seed) for seed in range(25)]
    spread = np.std([result.expected_n for result in results], ddof=1)
    assert spread == pytest.approx(results[0].expected_n_error, rel=0.4)
    least = results[0].least_n(0.5)
    assert least.plausible_n[0] < least.n < least.plausible_n[1]
    for part in results[0], results[0].by_look, least, least.by_look:
        assert part.error == 0.025 and "standard error at most 0.025" in str(part)
