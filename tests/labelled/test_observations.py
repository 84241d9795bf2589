"""A total, a mean or a repeated subject is named by every analysis, and honest data pass."""

import numpy as np
import pandas as pd
import pytest

from lib import NormalMean, Problem, all_subsets, bf, datasets, theta
from lib.labelled import require_observations

SLEEP = datasets.sleep().set_index("patient")


def groups(table):
    return pd.Series(np.resize(["u", "v"], len(table)), table.index)


ANALYSES = {
    "one sample": lambda t: bf.ttest(t.drug2 - t.drug1),
    "paired": lambda t: bf.ttest(t.drug2, t.drug1, paired=True),
    "two samples": lambda t: bf.ttest(t.drug2, t.drug1),
    "by group": lambda t: bf.ttest(t.drug2, by=groups(t)),
    "sequential": lambda t: bf.sequential_ttest(t.drug2),
    "correlation": lambda t: bf.correlation(t.drug1, t.drug2),
    "regression": lambda t: bf.regression(t.drug1, t.drug2),
    "formula": lambda t: all_subsets("drug2 ~ drug1", t),
    "anova": lambda t: bf.anova("drug2 ~ g", t.assign(g=groups(t))),
    "problem": lambda t: Problem(NormalMean(len(t)), h0=theta <= 0).ump(0.05).decide(t.drug2),
}


def with_row(label, values, table=SLEEP):
    return pd.concat([table, values.to_frame(label).T])


SPOILT = {
    "'Total'.*total or mean row": with_row("Total", SLEEP.sum()),
    "'MEAN:'.*total or mean row": with_row("MEAN:", SLEEP.mean().round(1)),
    "sum of the others": with_row(10, SLEEP.sum()).reset_index(drop=True),
    "label 4 .*repeated subject": SLEEP.iloc[[*range(10), 3]],
    "label 5 .*repeated subject": SLEEP.rename(index={6: 5}),
    "label 2 .*repeated subject": SLEEP.rename_axis(None).iloc[[1, *range(10)]],
}


@pytest.mark.parametrize("analysis", ANALYSES)
def test_each_analysis_names_the_row(analysis):
    ANALYSES[analysis](SLEEP)
    for message, table in SPOILT.items():
        with pytest.raises(ValueError, match=message):
            ANALYSES[analysis](table)


def test_summaries_without_labels_or_among_names():
    x, y = with_row(0, SLEEP.mean()).to_numpy().T
    with pytest.raises(ValueError, match="mean row"):
        bf.ttest(x, y, paired=True)
    with pytest.raises(ValueError, match="total row"):
        bf.ttest([1.2, np.nan, 2.4, 1.3, 0.8, 1.8, 7.5], nan_policy="omit")
    with pytest.raises(ValueError, match="'Average'"):
        bf.ttest(pd.Series({"Ann": 1.0, "Average": 2.3, "Bo": 2.0, "Cy": 4.0}))
    with pytest.raises(ValueError, match="'Total'"):
        bf.goodness_of_fit({"red": 12, "white": 30, "Total": 42})
    ratings = pd.Series({"Poor": 30, "Average": 33, "Good": 35})
    assert bf.goodness_of_fit(ratings) == bf.goodness_of_fit([30, 33, 35])


LONG = SLEEP.melt(ignore_index=False, var_name="drug")
HONEST = {
    "a slice of a long table": LONG[LONG.drug == "drug2"].value,
    "a whole long table": LONG.value,
    "two levels of labels": LONG.set_index("drug", append=True).value,
    "a condition called total": pd.concat({"total": SLEEP.drug1, "part": SLEEP.drug2}),
    "a late batch": pd.concat([pd.Series(SLEEP.drug1.to_numpy()), pd.Series([0.3])]),
    "a firm called Total": pd.Series({"BP": 3.1, "Eni": 1.2, "Shell": 4.0, "Total": 2.2}),
    "namesakes who agree": pd.Series([1, 0, 1, 1, 0, 1, 0], list("abcadef")),
    "small counts": [1, 0, 2, 1, 1, 0, 5],
    "doubling doses": [1, 1, 2, 4, 8, 16, 32],
    "a centre point": [1, 2, 3, 5, 6, 7, 4],
}


@pytest.mark.parametrize("name", HONEST)
def test_honest_data_pass(name):
    assert np.isfinite(bf.ttest(HONEST[name]).log_b10)
    assert np.isfinite(bf.ttest(HONEST[name], np.multiply(HONEST[name], 2), paired=True).log_b10)


def test_a_random_factor_may_repeat():
    table = datasets.machines().iloc[::3].set_index("Worker", drop=False).rename_axis("subject")
    assert bf.anova("score ~ Machine", table, random="Worker").log_b10["Machine"] > 0


def test_small_random_samples_are_never_refused():
    rng = np.random.default_rng(0)
    draws = [rng.poisson(2, (2000, 2, 8)), rng.normal(size=(2000, 2, 8)).round(1)]
    for x, y in np.concatenate(draws):
        assert require_observations(None, {"x": x, "y": y}) is None


def test_a_rounded_mean_below_a_blank_row_is_refused_before_the_blank():
    hours = [1.2, 2.4, 1.3, 0.8, 1.8, 4.6, np.nan]
    for policy in "raise", "omit":
        with pytest.raises(ValueError, match="mean row"):
            bf.ttest([*hours, 2.02], nan_policy=policy)
    omitted = bf.ttest([*hours, 2.0], nan_policy="omit")
    assert omitted.log_b10 == bf.ttest([*hours[:-1], 2.0]).log_b10


@pytest.mark.parametrize("analysis", [name for name in ANALYSES if name != "problem"])
def test_a_missing_value_is_found_by_its_row(analysis):
    with pytest.raises(ValueError, match=r"position 5 \(row 6\)"):
        ANALYSES[analysis](SLEEP.assign(drug2=SLEEP.drug2.drop(6)))


def test_a_word_among_numbers_is_named():
    with pytest.raises(ValueError, match="'absent'"):
        bf.ttest(["1.2", "2.4", "absent", "0.8"], [1, 2, 3, 5], paired=True)
