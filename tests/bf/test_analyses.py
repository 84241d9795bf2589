"""Informed and Welch t tests, correlation's scale, A/B tests and tables, with their estimates."""

import json
import math
import pickle
import re
from pathlib import Path

import bf_truth
import mpmath as mp
import numpy as np
import pandas as pd
import polars as pl
import pytest
from bf_truth import SIDES, promised
from scipy import integrate, special, stats

from lib import AccuracyError, Loss, bf, datasets, mixture, point

CASES = json.loads(Path(__file__).with_name("analyses.json").read_text())


def cases(kind):
    return pytest.mark.parametrize("case", [case for case in CASES if case["kind"] == kind])


@cases("ttest")
def test_informed_t_tests_and_their_estimates(case):
    prior = getattr(stats, case["prior"][0])(*case["prior"][1:])
    result = bf.ttest_from_t(case["t"], case["n1"], case["n2"], prior=prior)
    assert result.log_b10 == pytest.approx(case["log_b10"], abs=1e-8)
    estimate = [result.estimate.median, *result.estimate.interval()]
    assert estimate == pytest.approx([case["median"], *case["interval"]], abs=1e-5)


@pytest.mark.parametrize(
    ("t", "n", "sd"), [(0, 2, 1), (-300, 10**6, 0.1), (4, 10**9, 1e-5), (1e6, 5, 50)]
)
def test_a_centred_normal_prior_gives_the_closed_form(t, n, sd):
    with mp.workdps(40):
        k, t2 = n * mp.mpf(sd) ** 2, mp.mpf(t) ** 2
        expected = n * mp.log((n - 1 + t2) / (n - 1 + t2 / (1 + k))) / 2 - mp.log1p(k) / 2
    assert bf.ttest_from_t(t, n, prior=stats.norm(0, sd)).log_b10 == promised(float(expected))


@pytest.mark.parametrize(("t", "n", "sd"), [(2.5, 80, 0.2), (2.5, 80, 1e-3), (14, 900, 0.01)])
def test_a_normal_prior_of_any_width_keeps_its_tails(t, n, sd):
    k = math.sqrt(1 + n * sd**2)  # t / k is then noncentral t
    truth = stats.nct.logpdf(t / k, n - 1, 0.05 * n**0.5 / k) - stats.t.logpdf(t, n - 1)
    found = bf.ttest_from_t(t, n, prior=stats.norm(0.05, sd)).log_b10
    assert found == pytest.approx(truth - math.log(k), abs=2e-10)


@pytest.mark.parametrize("alternative", SIDES)
def test_the_cauchy_law_as_a_prior_is_the_default_test(alternative):
    t, n = np.array([[-14.9], [0.5], [1000]]), [3, 100]
    informed = bf.ttest_from_t(t, n, prior=stats.cauchy(0, 2), alternative=alternative)
    assert informed.log_b10 == promised(
        bf.ttest_from_t(t, n, scale=2, alternative=alternative).log_b10
    )


@pytest.mark.parametrize("alternative", SIDES)
def test_the_plain_average_of_b_k_agrees_with_the_one_in_logarithms(alternative):
    def log_b10(t, n, scale):
        return bf.ttest_from_t(t, n, scale=scale, alternative=alternative).log_b10

    cases = np.meshgrid([0, 3, 29.9], [2, 9, 2000], [0.0023, 0.071, 1, 1e50])
    singly = [log_b10(*case) for case in np.broadcast(*cases)]
    assert singly == pytest.approx(log_b10(*cases).ravel(), abs=1e-11)


def test_a_prior_whose_mass_lies_far_from_the_likelihood():
    # At t = 0 the likelihood ratio is exp(−n δ² / 2).
    prior = mixture([(1e-22, stats.norm()), (1, stats.uniform(1.15, 1))])
    truth = 1e-22 / 9 + math.sqrt(2 * math.pi / 80) * stats.norm.sf(1.15 * 80**0.5)
    assert bf.ttest_from_t(0, 80, prior=prior).log_b10 == promised(math.log(truth))


def test_a_prior_with_atoms():
    result = bf.ttest_from_t(2, 16, prior=mixture([(0.5, point(0.2)), (0.5, point(0.5))]))
    assert result.b10 == pytest.approx(stats.nct.pdf(2, 15, [0.8, 2]).mean() / stats.t.pdf(2, 15))
    assert (result.estimate.median, result.estimate.interval()) == (0.5, (0.2, 0.5))


def test_the_sleep_trial_is_reported_with_its_estimate():
    sleep = datasets.sleep()
    result = pickle.loads(pickle.dumps(bf.ttest(sleep.drug2, sleep.drug1, paired=True)))
    assert "median 1.08 and 95% credible interval 0.28 to 1.98" in result.report()
    assert result.estimate.interval() == pytest.approx((0.28273, 1.97510), abs=1e-5)


def test_a_one_sided_estimate_is_the_two_sided_one_cut():
    both, greater = (bf.ttest_from_t(-1, 20, alternative=a).estimate for a in list(SIDES)[:2])
    assert both.posterior.cdf(greater.median) == pytest.approx((1 + both.posterior.cdf(0)) / 2)


def test_unequal_variances_use_welchs_statistic():
    x, y = np.random.default_rng(0).normal([[1], [0]], [[3], [1]], (2, 50))
    welch, variance = (
        stats.ttest_ind(x[:10], y, equal_var=False),
        [x[:10].var(ddof=1), y.var(ddof=1)],
    )
    root_size = math.sqrt(np.mean(variance) / np.dot(variance, [1 / 10, 1 / 50]))
    density = stats.nct.pdf(welch.statistic, welch.df, 0.5 * root_size)
    result = bf.ttest(x[:10], y, equal_var=False, prior=point(0.5))
    assert result.b10 == pytest.approx(density / stats.t.pdf(welch.statistic, welch.df))
    path = bf.sequential_ttest(x[:10], y, equal_var=False)
    assert path.factors.log_b10[-1] == promised(bf.ttest(x[:10], y, equal_var=False).log_b10)


def test_unequal_variances_seldom_give_false_evidence():
    rng = np.random.default_rng(1)
    studies = [(rng.normal(0, 3, 10), rng.normal(0, 1, 50)) for _ in range(1500)]
    pooled, welch = (
        np.mean([bf.ttest(x, y, equal_var=equal).b10 >= 10 for x, y in studies])
        for equal in (True, False)
    )
    assert pooled > 0.1 and welch < 0.02


@pytest.mark.parametrize(
    ("r", "n", "scale", "alternative"),
    [
        (0.3, 40, 1 / 3, "two-sided"),
        (0.92, 10**6, 0.1, "two-sided"),
        (-0.856, 64, 1 / 3, "greater"),
        (0.999999, 3, 1e-4, "two-sided"),
        (0.001, 10**7, 1e-3, "greater"),
        (-0.5, 8, 1.4, "less"),
    ],
)
def test_correlation_under_a_stretched_beta_prior(r, n, scale, alternative):
    result = bf.correlation_from_r(r, n, scale=scale, alternative=alternative)
    assert result.log_b10 == promised(bf_truth.correlation(r, n, alternative, 1 / scale))


@pytest.mark.parametrize(("r", "n"), [(0.6, 5), (-0.95, 45)])
def test_the_estimate_of_a_correlation(r, n):
    def density(rho):
        power = (1 - rho**2) ** ((n - 1) / 2 + 2) * (1 - rho * r) ** (1.5 - n)
        return power * special.hyp2f1(0.5, 0.5, n - 0.5, (1 + rho * r) / 2)

    result = bf.correlation_from_r(r, n, scale=1 / 3)
    ends = [*result.estimate.interval(0.9), 1]
    *below, total = (integrate.quad(density, -1, end, epsabs=0)[0] for end in ends)
    assert np.divide(below, total) == pytest.approx([0.05, 0.95])
    assert result.estimate.posterior.pdf(0) / result.estimate.prior.pdf(0) == pytest.approx(
        result.b01
    )


@cases("ab_test")
def test_ab_tests(case):
    counts = [case[name] for name in ("k1", "n1", "k2", "n2")]
    for alternative, expected in case["log_b10"].items():
        result = bf.ab_test(*counts, alternative=alternative)
        assert result.log_b10 == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("counts", "scale", "expected"), bf_truth.AB_TESTS)
def test_extreme_ab_tests(counts, scale, expected):
    results = [bf.ab_test(*counts, scale=scale, alternative=a).log_b10 for a in ("greater", "less")]
    assert results == promised(expected)


def test_an_ab_factor_that_rounding_would_spoil_is_refused():
    with pytest.raises(AccuracyError, match="too far from both"):
        bf.ab_test(0, 10**12, 10**12, 10**12, scale=1e-6, alternative="greater")


@pytest.mark.slow
@pytest.mark.parametrize(("counts", "scale", "expected"), bf_truth.AB_TESTS)
def test_the_stored_ab_values_are_those_of_mpmath(counts, scale, expected):
    assert bf_truth.ab_test(*counts, scale) == pytest.approx(expected, rel=1e-11, abs=1e-11)


def test_what_an_ab_test_says_of_the_arms_by_importance_sampling():
    beta, psi = np.random.default_rng(0).normal(0, [[1], [0.7]], (2, 10**6))
    p1, p2 = special.expit([beta + psi / 2, beta - psi / 2])
    weights = p1**3 * (1 - p1) ** 9 * p2**9 * (1 - p2) ** 11
    weights /= weights.sum()
    result = pickle.loads(pickle.dumps(bf.ab_test(3, 12, 9, 20, scale=0.7)))
    assert result.chance_b_better == pytest.approx(weights @ (p2 > p1), abs=3e-3)
    assert weights @ (psi <= result.estimate.median) == pytest.approx(0.5, abs=3e-3)
    for level, end in zip([0.025, 0.975], result.lift.interval(), strict=True):
        assert weights @ (p2 / p1 - 1 <= end) == pytest.approx(level, abs=1e-3)
    assert result.choice == ("B", pytest.approx(weights @ np.maximum(p1 - p2, 0), rel=0.02))
    report = result.report(Loss(a0=3))
    assert "arm to keep is B" in report and f"expected loss of {result.p1():.3g}" in report
    one_sided = bf.ab_test(3, 12, 9, 20, scale=0.7, alternative="greater")
    assert one_sided.lift.quantile(0.999) < 0
    assert (one_sided.chance_b_better, one_sided.choice) == (result.chance_b_better, result.choice)


@cases("table")
def test_tables(case):
    for fixed, expected in case["log_b10"].items():
        result = bf.table(case["counts"], fixed=fixed, a=case["a"])
        assert result.log_b10 == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("a", [0.8, 1, 1e9])
@pytest.mark.parametrize("unit", [1, 400, 10**10])
def test_tables_and_fits_of_any_size(unit, a):
    y = unit * np.outer([1, 2, 0], [1, 2, 4]) + np.array([[3, 0, 1], [0, 5, 0], [0, 0, 1]])
    for fixed in "rows", "columns", "total", "nothing":
        assert bf.table(y, fixed=fixed, a=a).log_b10 == promised(bf_truth.table(y, a, fixed))
    with mp.workdps(40):
        expected = bf_truth.log_dirichlet_marginal(y[0], [a] * 3) - sum(
            int(k) * mp.log(mp.mpf(share) / 7) for k, share in zip(y[0], [1, 2, 4], strict=True)
        )
    assert bf.goodness_of_fit(y[0], [1 / 7, 2 / 7, 4 / 7], a=a).log_b10 == promised(float(expected))


def test_hair_and_eye_colour_are_associated():
    data = datasets.hair_eye()
    counts = data.pivot_table(data.columns[2], data.columns[0], data.columns[1], observed=True)
    result = bf.table(counts, fixed="total")
    assert result.log_b10 == pytest.approx(57.5077770, abs=1e-7)
    observed = stats.contingency.association(counts.to_numpy(int))
    assert result.estimate.median == pytest.approx(observed, abs=0.01)
    assert 0 < result.estimate.error < 1e-3 and "simulated, standard error" in result.report()
    with pytest.raises(ValueError, match="pandas.crosstab"):
        bf.table(data)


def test_a_column_may_label_the_rows_of_counts():
    counts = pl.DataFrame({"arm": ["old", "new"], "cured": [3, 14], "ill": [5, 6]})
    for table in counts, pd.DataFrame(counts.to_dict(as_series=False)):
        assert bf.table(table).log_b10 == bf.table([[3, 5], [14, 6]]).log_b10
    by_name = bf.goodness_of_fit(counts.drop("ill"), {"new": 0.8, "old": 0.2})
    assert by_name.log_b10 == bf.goodness_of_fit([3, 14], [0.2, 0.8]).log_b10
    for codes in (
        {"am": [0, 1], "yes": [3, 14], "no": [5, 6]},
        {"cyl": [4, 6], "0": [3, 4], "1": [5, 6]},
    ):
        with pytest.raises(ValueError, match="looks like the rows' labels"):
            bf.table(pl.DataFrame(codes))


def test_coded_observations_and_long_tables_are_not_taken_for_counts():
    births = datasets.birth_weight()[["race", "smoke"]].apply(lambda x: pd.factorize(x)[0])
    with pytest.raises(ValueError, match="looks like observations"):
        bf.table(births)
    with pytest.raises(ValueError, match="looks like a long table"):
        bf.table(births.groupby(["race", "smoke"], as_index=False).size())
    with pytest.raises(ValueError, match="column 'race' of labels"):
        bf.table({"race": ["a", "a"], "cases": [3, 4]})
    for column in births.race, pl.Series("race", births.race.to_numpy()):
        with pytest.raises(ValueError, match="value_counts"):
            bf.goodness_of_fit(column)
    coins = datasets.coin_flips().eval("other = flips - same")[["same", "other", "flips"]]
    assert bf.table(coins).log_b10 == bf.table(coins.to_numpy()).log_b10


def test_probabilities_are_not_paired_with_categories_in_order_of_frequency():
    rolls = [1] * 5 + [2] * 30 + [3] * 15
    expected = bf.goodness_of_fit([5, 30, 15], [0.1, 0.6, 0.3]).log_b10
    for counts in pd.Series(rolls).value_counts(), pl.Series(rolls).value_counts(sort=True):
        assert bf.goodness_of_fit(counts, {1: 0.1, 2: 0.6, 3: 0.3}).log_b10 == promised(expected)
        with pytest.raises(ValueError, match=r"order \[2, 3, 1\].*dict"):
            bf.goodness_of_fit(counts, [0.1, 0.6, 0.3])
    in_order = pd.Series(rolls).value_counts().sort_index()
    assert bf.goodness_of_fit(in_order, [0.1, 0.6, 0.3]).log_b10 == expected


def test_missing_values_that_polars_counted_are_no_category():
    data = pl.DataFrame({"arm": ["a", "b", None, "a"], "end": ["x", "y", "x", "y"]})
    for rows, columns in ("arm", "end"), ("end", "arm"):
        counts = data.with_columns(n=1).pivot(columns, index=rows, aggregate_function="sum")
        with pytest.raises(ValueError, match="drop_nulls"):
            bf.table(counts)
    with pytest.raises(ValueError, match="drop_nulls"):
        bf.goodness_of_fit(data["arm"].value_counts())
    with pytest.raises(ValueError, match="has no names"):
        bf.goodness_of_fit(data.group_by("end").len().sort("end", descending=True), [0.2, 0.8])


def test_the_log_odds_ratio_of_a_table_names_its_direction():
    counts = pd.DataFrame({"cured": [18, 9], "ill": [22, 51]}, pd.Index(["new", "old"], name="arm"))
    estimate = bf.table(counts).estimate
    assert estimate.name.endswith("of cured (arm = new against arm = old)") and estimate.median > 0


def test_a_report_says_when_a_narrower_prior_reverses_a_table():
    coins = datasets.coin_flips()
    report = bf.table(np.column_stack([coins.same, coins.flips - coins.same])).report()
    assert "evidence for H0. But this depends on the prior" in report
    alike = bf.table([[50, 52], [49, 50], [51, 48]]).report()
    assert "depends" not in alike and "an interval above 0 is in itself no evidence" in alike


def test_a_report_counts_the_rows_used_and_left_out():
    data = datasets.tooth_growth()
    data.loc[[0, 1], "len"], data.loc[[1, 40], "dose"] = np.nan, np.nan
    omit, whole = {"nan_policy": "omit"}, data.dropna()
    for factor, words in [
        (
            bf.ttest(data.len, by=data.supp, **omit),
            "30 and 28 values of len (x), after leaving out 2",
        ),
        (
            bf.ttest(data.len, data.dose, **omit),
            "58 and 58 values of len (x) and dose (y), after leaving out 4",
        ),
        (
            bf.ttest(data.len, data.dose, paired=True, **omit),
            "57 pairs of len (x) and dose (y), after leaving out 3",
        ),
        (
            bf.correlation(data.len, data.dose, **omit),
            "57 pairs of len (x) and dose (y), after leaving out 3",
        ),
    ]:
        assert factor.report().startswith(f"We analysed {words} with")
    for arguments in [
        ("len ~ supp + dose", data.assign(unused=np.nan)),
        (data[["supp", "dose"]], data.len[::-1]),
        (pl.DataFrame(data[["supp", "dose"]].to_dict("list")), data.len.tolist()),
    ]:
        factor = bf.regression(*arguments, **omit)
        assert factor.log_b10 == promised(bf.regression("len ~ supp + dose", whole).log_b10)
        assert re.search("57 observations( of len)?, after leaving out 3", factor.report())


def test_cramers_v_with_fixed_rows_by_drawing_each_row():
    y, rng = np.array([[30, 5, 5], [1, 2, 1]]), np.random.default_rng(1)
    rows = np.stack([rng.dirichlet(row + 1, 10**5) for row in y], axis=1)
    shares = y.sum(axis=1) / y.sum()
    pooled = shares @ rows
    v = np.sqrt(((rows - pooled[:, None]) ** 2 / pooled[:, None]).sum(axis=2) @ shares)
    for estimate in bf.table(y).estimate, bf.table(y.T, fixed="columns").estimate:
        assert estimate.interval() == pytest.approx(np.quantile(v, [0.025, 0.975]), abs=4e-3)


def test_the_misfit_of_two_categories_is_a_beta_variable():
    estimate = bf.goodness_of_fit([90, 10]).estimate
    assert estimate.median == pytest.approx(
        2 * stats.beta(91, 11).median() - 1, abs=4 * estimate.error
    )


@pytest.mark.parametrize(("counts", "a"), [((18, 40, 9, 60), 1), ((0, 5, 3 * 10**9, 10**10), 0.5)])
def test_the_log_odds_ratio_of_two_proportions(counts, a):
    k1, n1, k2, n2 = counts
    estimate = bf.two_proportions(*counts, a=a, b=a).estimate
    first, second = stats.beta(k1 + a, n1 - k1 + a), stats.beta(k2 + a, n2 - k2 + a)
    log_odds = special.logit(second.ppf((np.arange(4000) + 0.5) / 4000))
    below = [first.cdf(special.expit(log_odds + end)).mean() for end in estimate.interval()]
    assert below == pytest.approx([0.025, 0.975], abs=2e-5)


def test_a_two_by_two_table_with_fixed_rows_is_two_proportions():
    table, rates = bf.table([[18, 22], [9, 51]]), bf.two_proportions(18, 40, 9, 60)
    assert (table.log_b10, table.estimate.median) == promised(
        (rates.log_b10, rates.estimate.median)
    )


def test_sensitivity_for_rare_events_moves_the_centre_of_the_prior():
    for curve in (
        bf.sensitivity(bf.two_proportions, 200, 10_000, 260, 10_000),
        bf.sensitivity(bf.table, [[200, 9800], [260, 9740]]),
    ):
        assert "depends on the prior" in str(curve) and curve.by_centre.b10.max() > 6.7
    chosen = bf.sensitivity(
        bf.two_proportions, 200, 10_000, 260, 10_000, scales=[100], centres=[0.02]
    )
    assert chosen.by_centre.log_b10[0, 0] == promised(
        bf_truth.two_proportions(200, 10**4, 260, 10**4, 2, 98)
    )


@pytest.mark.parametrize(
    ("test", "data", "keyword"),
    [
        (bf.correlation, ([1, 2, 3, 5], [2, 1, 4, 4]), "scale"),
        (bf.correlation_from_r, (0.4, 30), "scale"),
        (bf.ab_test, (6, 30, 15, 37), "scale"),
        (bf.table, ([[3, 5, 5], [14, 6, 7]],), "a"),
        (bf.goodness_of_fit, ([3, 5, 9],), "a"),
    ],
)
def test_sensitivity_repeats_each_test(test, data, keyword):
    expected = [test(*data, **{keyword: scale}).log_b10 for scale in (0.8, 3)]
    assert bf.sensitivity(test, *data, scales=[0.8, 3]).factors.log_b10 == promised(expected)


def test_sensitivity_stretches_and_moves_an_informed_prior():
    prior = stats.truncnorm(-2, 2, 0.4, 0.2)
    curve = bf.sensitivity(bf.ttest_from_t, 2, 50, prior=prior, scales=[3], centres=[0.1])
    moved = bf.ttest_from_t(2, 50, prior=stats.truncnorm(-2, 2, 0.1, 0.6))
    assert curve.by_centre.log_b10[0, 0] == promised(moved.log_b10)


def test_a_sensitivity_analysis_keeps_to_the_scales_that_its_test_takes():
    assert 90 < bf.sensitivity(bf.correlation_from_r, 0.3, 40, scale=50).scales.max() <= 100
    assert 90 < bf.sensitivity(bf.ab_test, 3, 10, 5, 10, scale=20).scales.max() <= 100


def test_the_density_of_the_share_explained_fills_its_interval():
    share = bf.regression_from_r2(0.4, 30, 2).estimate
    assert integrate.quad(share.posterior.pdf, *share.interval(0.9))[0] == pytest.approx(0.9)
