import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from anova_truth import design

from lib import bf, datasets

DATA = design(a=2, b=3, id=4, r=2, drop=0.1)


def test_order_labels_units_and_container_change_nothing():
    expected = bf.anova("y ~ a * b", DATA, random="id", slopes=False).log_b10.values()
    changed = DATA.sample(frac=1, random_state=1).assign(
        y=lambda d: 1e9 + 1e4 * d.y,
        a=lambda d: d.a == "a1",
        b=lambda d: pd.Categorical(d.b, ["b2", "unused", "b0", "b1"]),
        id=lambda d: 10 - pd.factorize(d.id)[0],
    )
    for data in changed, pl.DataFrame(changed.to_dict("list")), dict(DATA) | {"y": DATA.y[::-1]}:
        found = bf.anova("y ~ a * b", data, random=["id"], slopes=False).log_b10.values()
        assert found == pytest.approx(expected, abs=1e-6)


def test_names_with_spaces_and_accents_and_terms_in_any_order():
    data = DATA.rename(columns={"y": "temps de réaction", "a": "côté", "b": "dose (mg)"})
    result = bf.anova("`temps de réaction` ~ côté * C(`dose (mg)`)", data)
    expected = bf.anova("y ~ a * b", DATA).log_b10["a + b + a:b"]
    assert result.log_b10["dose (mg):côté + côté + dose (mg)"] == expected


def test_columns_may_be_computed_in_the_formula():
    data = DATA.assign(time=np.exp(DATA.y.mask(DATA.x > 6)), x2=DATA.x**2).rename(
        columns={"time": "re.time"}
    )
    found = bf.anova("log(re.time) ~ a + I(x**2)", data, always="I(x**2)", nan_policy="omit")
    plain = bf.anova("y ~ a + x2", data.dropna(), always="x2")
    assert found.log_b10["a"] == pytest.approx(plain.log_b10["a"])
    assert bf.anova("y ~ sqrt(x2)", data)["sqrt( x2 )"].log_b10 == pytest.approx(
        bf.anova("y ~ x", data.assign(x=abs(data.x)))["x"].log_b10
    )


def test_powers_and_factors_may_be_written_as_in_r():
    data = DATA.assign(k=pd.factorize(DATA.b)[0], **{"x^2": DATA.x**2})
    found = bf.anova("y ~ as.factor(k) + I(x^2)", data)["k + I(x^2)"]
    assert found.log_b10 == pytest.approx(bf.anova("y ~ b + `x^2`", data)["b + x^2"].log_b10)


def test_groups_may_number_their_own_subjects():
    data = design(a=2, group=2, id=5)
    nested = bf.anova("y ~ a * group", data, random="group:id")
    unique = bf.anova("y ~ a * group", data.assign(id=data.group + data.id), random="id")
    assert nested.log_b10.values() == pytest.approx(unique.log_b10.values(), abs=1e-7)
    assert nested.columns["group"].endswith("between id(group)")
    once = bf.anova("y ~ group", data[data.a == "a0"], random="id")  # as in R's sleep data
    assert once.columns["group"].endswith("within id")


def test_subjects_nested_in_the_formula_count_once():
    data = design(a=2, group=2, id=5).assign(id=lambda d: d.group + d.id)
    expected = bf.anova("y ~ a + group", data, random="id").log_b10
    for formula in "y ~ a + group / id", "y ~ a + group * id", "y ~ a + group + id %in% group":
        assert dict(bf.anova(formula, data, random="id").log_b10) == dict(expected)


def test_a_mark_counts_in_always_too():
    data = DATA.assign(k=pd.factorize(DATA.b)[0])
    assert bf.anova("y ~ a + k", data, always="I(k)").columns["k"].startswith("covariate")


def test_a_covariate_may_be_called_mean():
    expected = bf.anova("y ~ x", DATA).estimate.median
    found = bf.anova("y ~ mean", DATA.rename(columns={"x": "mean"})).estimate.median
    assert dict(found) == {"grand mean": expected["mean"], "mean": expected["x"]}


def test_ties_alone_make_no_codes_but_a_name_can():
    def read(name, values):
        return bf.anova(f"y ~ {name}", {"y": np.sin(range(len(values))), name: values}).columns[
            name
        ]

    assert read("birds", [0] * 8 + [5, 53, 55, 498, 527, 582, 1020]).startswith("covariate")
    visits = np.repeat(np.arange(101, 131), [1, 2, 4] * 10)
    assert read("pulse", visits).startswith("covariate")
    for name, codes in [
        ("subject", visits),
        ("clinic_id", 7 * visits),
        ("ward", [101] * 9 + [*range(102, 109)]),
        ("dose", np.repeat(2.0 ** np.arange(-3, 5), 2)[1:]),
    ]:
        with pytest.raises(ValueError, match="may be codes"):
            read(name, codes)


def test_how_numbers_are_read():
    rng = np.random.default_rng(0)
    data = design(a=2, id=12, r=2).assign(
        dose=np.tile([0.5, 1, 2], 16),
        age=lambda d: rng.integers(20, 70, 12)[pd.factorize(d.id)[0]],
        subject=lambda d: 1 + pd.factorize(d.id)[0],
        rating=rng.binomial(9, 0.5, 48),
    )
    read = bf.anova("y ~ dose + age", data, random="id", slopes=False).columns
    assert read["dose"].startswith("factor with 3 levels (0.5, 1.0, 2.0), within id")
    assert read["age"] == "covariate, with a slope, between id"
    assert bf.anova("y ~ subject", data).columns["subject"].startswith("factor with 12 levels")
    assert bf.anova("y ~ I(dose)", data).columns["dose"].startswith("covariate")
    for formula, rows in ("y ~ rating", data), ("y ~ subject", data.iloc[3:]):
        with pytest.raises(ValueError, match=r"may be codes. Write C\("):
            bf.anova(formula, rows)


@pytest.mark.parametrize(
    ("formula", "data", "options", "message"),
    [
        (
            "y ~ a * b",
            DATA[(DATA.a != "a0") | (DATA.b != "b1")],
            {},
            "No row has a = a0 and b = b1",
        ),
        ("y ~ a + b + c", DATA.assign(c=DATA.b == "b0"), {}, "c is confounded with b"),
        ("y ~ x + z", DATA.assign(z=2 * DATA.x + 1), {}, "z is confounded with x"),
        ("y ~ b", DATA.assign(id=DATA.b), {"random": "id"}, "b is confounded with id"),
        ("y ~ A", DATA, {}, "Did you mean 'a'"),
        ("y ~ a", DATA, {"random": "idd"}, "Did you mean 'id'"),
        ("y ~ a", DATA.assign(y=DATA.y.mask(DATA.x > 4)), {}, 'nan_policy="omit"'),
        ("y ~ a", DATA.assign(a=DATA.a.mask(DATA.x > 4)), {}, "'a' has a missing value"),
        ("y ~ a", DATA.assign(y=DATA.y.mask(DATA.x > 4, np.inf)), {}, "infinite"),
        ("y ~ a", DATA.assign(y=1.0), {}, "y is the same in every row"),
        ("y ~ a", DATA[DATA.a == "a0"], {}, "a is the same in every row"),
        ("y ~ a", DATA.assign(y=0.1 * (DATA.a == "a0")), {}, "fit the response exactly"),
        ("y ~ a", DATA.assign(id=range(len(DATA))), {"random": "id"}, "own in every row"),
        ("y ~ a + a:b", DATA, {}, "a:b without b"),
        ("y ~ a + (1 | id)", DATA, {}, 'random="subject"'),
        ("y ~ a - 1", DATA, {}, "keep the intercept"),
        ("y ~ reaction time", DATA, {}, "backticks"),
        ("y ~ a + Error(id)", DATA, {}, 'random="subject"'),
        ("y ~ a + y", DATA, {}, "alone before the ~"),
        ("y ~ a", DATA, {"random": "y"}, "y is the response"),
        ("log(y) ~ a", DATA, {"nan_policy": "omit"}, r"log\(y\) has a missing or infinite"),
        ("y ~ poly(x, 2)", DATA, {}, "makes 2 columns"),
        ("y ~ log(xx)", DATA, {}, "xx.*The columns are"),
        ("y ~ x", DATA.assign(x=DATA.x.round().astype(str)), {}, "numbers as text"),
        ("y ~ a * sex", DATA.assign(sex=DATA.b), {"random": "id"}, 'random="sex:id"'),
        ("y ~ a", DATA, {"random": "c:id"}, "no column 'c'"),
        ("y ~ a", DATA.assign(a=DATA.a.mask(DATA.x > 4, "a0 ")), {}, "both 'a0' and 'a0 '"),
        ("y ~ a", DATA.assign(a=np.where(DATA.x > 4, "Male", "male")), {}, "both 'Male' and"),
        ("y ~ a", DATA.assign(a=DATA.a.mask(DATA.x > 4, "")), {}, "a has a blank label"),
        ("y ~ C(x) + a:I(x)", DATA, {}, "both C"),
        ("y ~ a + id", DATA, {"random": "b:id"}, "id is random"),
        ("y ~ `1`", DATA.rename(columns={"a": "1"}), {}, "null model; rename"),
        ("y ~ I(a)", DATA, {}, "holds categories"),
        ("y ~ id", DATA, {"random": "id"}, "no fixed term"),
        ("y ~ a", DATA, {"always": "b"}, "in the formula"),
        ("y ~ a", DATA, {"scale": 0}, "scale is 0"),
        ("y ~ a*b*c*d*e", design(a=2, b=2, c=2, d=2, e=2), {}, "more than 2,000 models"),
        ("y ~ " + "*".join("abcdefghijklmnopqrst"), DATA, {}, "too many interactions"),
        ("y ~ a + id", design(a=2, id=1500), {}, "name it in random="),
        (DATA, DATA, {}, "give text"),
    ],
)
def test_refusals_name_the_cause(formula, data, options, message):
    with pytest.raises(ValueError, match=message):
        bf.anova(formula, data, **options)


def test_missing_values_are_left_out_on_request_and_counted():
    gaps = DATA.assign(y=DATA.y.mask(DATA.x > 5), a=DATA.a.mask(DATA.x < 1))
    result = bf.anova("y ~ a", gaps, nan_policy="omit")
    assert result.log_b10["a"] == bf.anova("y ~ a", gaps.dropna()).log_b10["a"]
    assert f"leaving out {gaps.isna().any(axis=1).sum()} with missing" in str(result)


def test_results_keep_their_names_and_errors():
    result = bf.anova("y ~ a * b", DATA)
    assert result.table().loc["a + b", "error"] == result.error["a + b"] > 0
    assert "±" in str(result) and "±" in str(result["a + b"]) and "±" in str(result.effects)
    assert (result["a + b"] / result["a"]).error >= result.error["a + b"]
    assert pd.Series(result.effects.log_b10)["a:b"] == result.effects["a:b"].log_b10
    assert f"{result.estimate['a[a0]'].median:.3f}" in result.report()
    for twin in pickle.loads(pickle.dumps(result)), copy.deepcopy(result):
        assert str(twin) == str(result)
        assert dict(twin.estimate.median) == pytest.approx(dict(result.estimate.median), rel=1e-9)
    with pytest.raises(ValueError, match="different"):
        result["a"] / bf.anova("y ~ a", datasets.plant_growth().set_axis(["y", "a"], axis=1))["a"]


@pytest.mark.parametrize(("kind", "levels"), [("float32", "0.4, 0.6"), ("Int64", "4, 6")])
def test_numbered_levels_are_named_as_they_were_typed(kind, levels):
    dose = pd.Series([*map(float, levels.split(","))] * 4 + [None]).astype(kind)
    read = bf.anova("y ~ dose", {"y": np.arange(9.0), "dose": dose}, nan_policy="omit").columns
    assert read["dose"] == f"factor with 2 levels ({levels})"
