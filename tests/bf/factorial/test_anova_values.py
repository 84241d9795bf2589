import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anova_truth import design, kernel, log_b, zellner
from scipy import stats

from lib import bf, datasets
from lib.bf.factorial.balanced import exact_log_b
from lib.bf.factorial.unbalanced import sample_g

# From a product rule in log g, right to 1e-7; BayesFactor agrees within its Monte Carlo error.
DESIGNS = json.loads(Path(__file__).with_name("designs.json").read_text())


def agrees(result, model, truth, slack=2e-5):
    assert result.error[model] < 5e-4
    assert result.log_b10[model] == pytest.approx(truth, abs=2 * result.error[model] + slack)


@pytest.mark.parametrize("case", DESIGNS, ids=lambda case: case["name"])
def test_reference_designs(case):
    *_, full = case["log_b10"]
    slopes = "a:id" in case["nuisance"]
    result = bf.anova(f"y ~ {full}", case["data"], random=case["random"], slopes=slopes)
    assert list(result.log_b10) == list(case["log_b10"])
    for model, truth in case["log_b10"].items():
        agrees(result, model, truth, slack=1e-7)
    assert any(result.error.values()) == ("unbalanced" in case["name"] or "missing" in case["name"])


def test_real_data():
    tooth = bf.anova("len ~ supp * dose", datasets.tooth_growth())
    truths = [0.1812850, 29.2371809, 33.2921423, 34.2950992]
    assert tooth.log_b10.values() == pytest.approx(truths, abs=1e-7)
    matched = np.logaddexp(truths[0], truths[2]) - np.logaddexp(0, truths[1])
    assert tooth.effects["supp"].log_b10 == pytest.approx(matched, abs=1e-6)
    assert tooth.effects["supp:dose"].log_b10 == pytest.approx(truths[3] - truths[2], abs=1e-6)
    for slopes, truth in (True, 3.98502), (False, 30.6556671):
        result = bf.anova("score ~ Machine", datasets.machines(), random="Worker", slopes=slopes)
        agrees(result, "Machine", truth, slack=1e-5)


@pytest.mark.parametrize("effect", [0, 1, 1e6])
@pytest.mark.parametrize("n", [2, 50_000])
def test_two_groups_are_a_t_test(effect, n):
    y = np.random.default_rng(n).normal(size=2 * n + 1) + np.repeat([0, effect], [n, n + 1])
    result = bf.anova("y ~ a", {"y": y, "a": np.repeat([0, 1], [n, n + 1])})
    truth = bf.ttest(y[:n], y[n:]).log_b10
    assert result.log_b10["a"] == pytest.approx(truth, abs=1e-7, rel=1e-9)


def test_covariates_share_one_zellner_prior():
    data = design(a=3, r=7, drop=0.1)
    result = bf.anova("y ~ a * x", data)
    r, x = 2**0.5 / 4, data.x - data.x.mean()
    slopes = [x * ((data.a == level) * 1.0 - (data.a == "a2")) for level in ("a0", "a1")]
    agrees(result, "x", log_b(data.y, [zellner(x)], [r]))
    agrees(result, "a + x", log_b(data.y, [kernel(data, "a"), zellner(x)], [0.5, r]))
    agrees(result, "a + x + a:x", log_b(data.y, [kernel(data, "a"), zellner(x, *slopes)], [0.5, r]))
    kept = bf.anova("y ~ a * x", data, always="x")
    assert kept.log_b10["a"] == pytest.approx(result.log_b10["a + x"] - result.log_b10["x"])


@pytest.mark.parametrize(
    ("data", "random", "slopes", "null"),
    [
        (design(a=2, id=5, r=3, drop=0.2, effect=4), ["id"], True, ["id", "a:id"]),
        (design(a=2, id=4, item=3, drop=0.1), ["id", "item"], False, ["id", "item"]),
        (design(a=2, id=4, item=3), ["id", "item"], False, ["id", "item"]),
    ],
    ids=["unequal trials", "crossed, rows missing", "crossed"],
)
def test_random_terms(data, random, slopes, null):
    nuisance = [kernel(data, term, random) for term in null]
    truth = log_b(data.y, [*nuisance, kernel(data, "a")], [1, 1, 0.5])
    truth -= log_b(data.y, nuisance, [1, 1])
    agrees(bf.anova("y ~ a", data, random=random, slopes=slopes), "a", truth)


def test_a_random_slope_on_a_covariate_is_per_standard_deviation():
    data = design(a=1, id=5, r=4)
    z = stats.zscore(data.x.to_numpy())
    nuisance = [kernel(data, "id", ["id"]) * weight for weight in (1, np.outer(z, z))]
    truth = log_b(data.y, [*nuisance, zellner(z)], [2, 2, 0.6]) - log_b(data.y, nuisance, [2, 2])
    result = bf.anova("y ~ x", data, random="id", random_scale=2, covariate_scale=0.6)
    agrees(result, "x", truth)
    assert result.error["x"] == np.hypot(*result._errors) > result._errors.max()


@pytest.mark.parametrize(
    ("formula", "data", "random"),
    [
        ("y ~ a * b * c", design(a=2, b=2, c=3, r=3), []),
        ("y ~ a * b", design(a=2, b=3), []),
        ("y ~ a * b", design(a=2, b=3, r=9, effect=1e5), []),
        ("y ~ a * b", design(a=2, b=2, id=500), ["id"]),
        ("y ~ a", design(a=2, id=5, item=5, effect=8), ["id", "item"]),
    ],
    ids=["three factors", "saturated", "huge effect", "many subjects", "two peaks"],
)
def test_the_two_integrators_agree(formula, data, random):
    study = bf.anova(formula, data, random=random)._study
    for terms in (study.terms, ())[: 1 + bool(random)]:
        model, _ = study.design.model(terms, study.scales)
        sample = sample_g(model)
        assert sample.log_b == pytest.approx(exact_log_b(model), abs=4 * sample.error)
        assert sample.error < 2e-4


def test_which_slopes_the_data_identify():
    def null(formula, data):
        return bf.anova(formula, data, random="id")["a"].h0

    assert null("y ~ a", design(a=3, id=4)) == "id"
    assert null("y ~ a * b", design(a=2, b=2, id=4)) == "id + a:id + b:id"
    assert null("y ~ a * b", design(a=2, b=2, id=4, r=2)) == "id + a:id + b:id + a:b:id"
    mixed = design(a=2, b=2, id=3, r=2)
    assert null("y ~ a * b", mixed.assign(id=mixed.id + mixed.b)) == "id + a:id"
    spelt = bf.anova("y ~ a + id + id:a", design(a=2, id=4, r=2), random="id", slopes=False)
    assert spelt["a"].h0 == "id + a:id"
    split_plot = bf.anova("y ~ a + b", design(a=2, b=2, id=4), random=["id", "id:a"])
    assert split_plot["a"].h0 == "id + b:id + a(id)"


def test_the_order_of_the_formula_does_not_choose_the_slopes():
    data = design(a=2, b=2, c=2, id=4).sort_index()
    halves = data[sum(pd.factorize(data[name])[0] for name in ("a", "b", "c", "id")) % 2 == 0]
    one, other = (bf.anova(f, halves, random="id") for f in ("y ~ a + b + c", "y ~ c + b + a"))
    assert one["a"].h0 == "id + a:id + b:id + c:id"
    assert one.log_b10["a"] == pytest.approx(other.log_b10["a"], abs=1e-3)


def test_pairs_are_t_tests_with_corrected_odds():
    data = datasets.plant_growth()
    pair = bf.anova("weight ~ group", data).pairwise()["trt1 - trt2"]
    x, y = (data.weight[data.group == level].to_numpy() for level in ("trt1", "trt2"))
    assert pair.log_b10 == pytest.approx(bf.ttest(x, y).log_b10, abs=1e-8)
    assert pair.w0**1.5 == pytest.approx(0.5)
    # The posterior of the difference d, from its Cauchy(0, σ/√2) prior on a grid in d and log σ.
    d, sigma = np.linspace(-4, 3, 7001)[:, None], np.geomspace(0.2, 3, 200)
    squares = 9 * (x.var(ddof=1) + y.var(ddof=1)) + 5 * (x.mean() - y.mean() - d) ** 2
    joint = sigma**-19 * np.exp(-squares / (2 * sigma**2)) * stats.cauchy.pdf(d, 0, sigma / 2**0.5)
    cdf = (np.cumsum(joint.sum(axis=1)) - joint.sum(axis=1) / 2) / joint.sum()
    found = [pair.estimate.median, *pair.estimate.interval()]
    truth = np.interp([0.5, 0.025, 0.975], cdf, d[:, 0])
    assert found == pytest.approx(truth, abs=1e-5)


def test_pairs_are_compared_beside_the_other_terms():
    data = design(a=3, b=2, r=3, drop=0.1)
    rows = data[data.a != "a1"]
    others = kernel(rows, "b")
    truth = log_b(rows.y, [others, kernel(rows, "a")], [0.5, 0.5]) - log_b(rows.y, [others], [0.5])
    pair = bf.anova("y ~ a * b", data).pairwise("a")["a0 - a2"]
    assert pair.log_b10 == pytest.approx(truth, abs=1e-4)


def test_estimates_recover_the_effects_of_a_large_study():
    data = design(a=2, id=2000, effect=3, drop=0.1)
    median = bf.anova("y ~ a + x", data, random="id", slopes=False).estimate.median
    truth = {"mean": 1.5 + 0.2 * 3, "a[a0]": 1.5, "a[a1]": -1.5, "x": 0.2}
    assert dict(median) == pytest.approx(truth, abs=0.05)


def test_the_memory_of_an_estimate_does_not_grow_with_the_subjects():
    result = bf.anova("y ~ a", design(a=2, id=300, r=12, drop=0.4), random="id")
    tracemalloc.start()
    result.report()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e7


def test_sensitivity_repeats_the_analysis():
    data, formula = datasets.tooth_growth(), "len ~ supp + I(dose)"
    varied = bf.sensitivity(bf.anova, formula, data, scales=[0.2, 2], covariate_scale=0.25)
    wide = bf.anova(formula, data, scale=2, covariate_scale=1)
    assert varied["supp"].factors.log_b10[1] == wide.effects["supp"].log_b10
    (curve, *_), bars = varied.plot().lines, wide.plot().containers[0]
    assert curve.get_ydata()[1] == pytest.approx(np.log10(wide.effects["supp"].b10))
    assert bars[1].get_height() == pytest.approx(np.log10(wide.effects["dose"].b10))
