import math
import re
from functools import partial

import mpmath as mp
import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy.special import betaln, softmax

from lib import GPrior, Linear, all_subsets, bf, compare, datasets, search_subsets
from lib.numerics.g_mixture import zellner_siow

CEMENT = datasets.hald_cement()
X, Y = CEMENT.drop(columns="y"), CEMENT["y"]


def members(number, p):
    return [j for j in range(p) if number >> j & 1]


def exact_unexplained(table, y):
    """1 − R² of each subset, in 80 digits."""
    with mp.workdps(80):
        response, squares = mp.matrix(y.tolist()), []
        for number in range(2 ** table.shape[1]):
            columns = table[:, members(number, table.shape[1])]
            design = mp.matrix(np.column_stack([np.ones(len(y)), columns]).tolist())
            slopes = mp.lu_solve(design.T * design, design.T * response)
            squares.append(mp.norm(response - design * slopes) ** 2)
        return np.array([float(square / squares[0]) for square in squares])


def hard_tables():
    rng = np.random.default_rng(1)
    z, noise = rng.normal(size=(20, 4)), rng.normal(size=20)
    twins = np.column_stack([z[:, :3], z[:, 0] + 1e-7 * z[:, 3]])
    return {
        "cement": (X.to_numpy(float), Y.to_numpy()),
        "near twins": (twins, z[:, 3] + noise),
        "near twins that explain y": (twins, z[:, 3] + 0.01 * noise),
        "R² near 1": (z, z[:, 1] - z[:, 3] + 1e-7 * noise),
        "large means": (z + [1e9, 0, -1e12, 5], z[:, 0] + noise + 1e10),
        "powers of years": (np.vander(np.arange(2000.0, 2020), 5)[:, :4], noise),
        "as few rows as can be": (z[:6], noise[:6]),
    }


@pytest.mark.parametrize("case", hard_tables())
def test_every_model_against_exact_least_squares(case):
    table, y = hard_tables()[case]
    n, sizes = len(y), np.bitwise_count(np.arange(16)).astype(int)
    unexplained = exact_unexplained(table, y)
    for g, log_b in [
        (50, (n - 1 - sizes) / 2 * math.log(51) - (n - 1) / 2 * np.log1p(50 * unexplained)),
        (None, zellner_siow(unexplained, n, sizes)[0]),
    ]:
        log_probs = all_subsets(table, y, g).log_probs
        assert log_probs - log_probs[0] == approx(log_b, rel=1e-9, abs=1e-9)
        kept = all_subsets(table, y, g, always="x4").log_probs  # which reorders the columns
        assert kept - kept[0] + log_b[8] == approx(log_b[8:], rel=1e-9, abs=1e-9)


def test_zellner_siow_against_direct_integration():
    unexplained = exact_unexplained(X.to_numpy(float)[:, :2], Y.to_numpy())[3]

    def integrand(g):
        prior = mp.sqrt(13 / (2 * mp.pi)) * g**-1.5 * mp.exp(-13 / (2 * g))
        return (1 + g) ** 5 * (1 + g * unexplained) ** -6 * prior

    truth = mp.log(mp.quad(integrand, [0, 1, 10, 100, 1e3, 1e4, 1e6, mp.inf]))
    assert all_subsets(X, Y).model(["x2", "x1"]).log_b10 == approx(float(truth), rel=1e-10)


def test_us_crime():
    crime = datasets.uscrime(logs=True)
    result = all_subsets(crime.drop(columns="y"), crime["y"], g=47)
    known = [0.8504, 0.2307, 0.9776, 0.6655, 0.4216, 0.1567, 0.1603, 0.3302]
    known += [0.6793, 0.2083, 0.5996, 0.3125, 0.9975, 0.8963, 0.3333]
    assert result.inclusion == approx(known, abs=5e-5)
    assert result.inclusion["Ed"] == result.inclusion[2]
    assert result.median_model == ("M", "Ed", "Po1", "NW", "U2", "Ineq", "Prob")


def test_a_million_rows():
    n, r2_both = 10**6, 0.30001
    basis = np.random.default_rng(0).normal(size=(n, 3))
    basis = np.linalg.qr(basis - basis.mean(axis=0))[0]
    along = np.sqrt([0.3, r2_both - 0.3, 1 - r2_both])
    angle = math.atan2(along[1], along[0]) + math.acos(math.sqrt(0.1 / r2_both))
    table = basis @ [[1, math.cos(angle)], [0, math.sin(angle)], [0, 0]]
    result = all_subsets(table, basis @ along, g=n)
    log_b10 = [result.model(names).log_b10 for names in ("x1", "x2", ["x1", "x2"])]
    assert log_b10 == approx([178330.171590875, 52673.241837435, 178330.406725913], rel=1e-12)
    assert result.inclusion["x2"] == approx(0.55851440975553, rel=1e-8)


@pytest.mark.parametrize("g", [13, None])
@pytest.mark.parametrize("model_prior", ["uniform", "beta-binomial", (2, 5)])
def test_averages_equal_those_of_the_models_one_by_one(g, model_prior):
    a, b = (1, 1) if model_prior == "beta-binomial" else (2, 5)
    sizes = np.bitwise_count(np.arange(16)).astype(int)
    weights = softmax(betaln(a + sizes, b + 4 - sizes) * (model_prior != "uniform"))
    models = {i: (Linear(X.iloc[:, members(i, 4)]), GPrior(g)) for i in range(16)}
    slow, fast = compare(models, Y, weights), all_subsets(X, Y, g, model_prior=model_prior)
    probs = np.array(list(slow.probs.values()))
    assert np.exp(fast.log_probs) == approx(probs, rel=1e-9)
    assert fast.predict(X + 3) == approx(slow.predict(X + 3), rel=1e-10)
    assert fast.predict(X) == approx(fast.intercept + X.to_numpy() @ fast.coefficients)
    assert fast.size_probs == approx(np.bincount(sizes, probs))
    assert [model.prob for model in fast.best(99)] == approx(sorted(probs, reverse=True))
    within = np.arange(16) >> 2 & 1 == 1
    assert fast.prior_inclusion == approx(weights[within].sum())
    posterior = fast.inclusion_bayes_factor("x3").p1(w0=1 - fast.prior_inclusion)
    assert posterior == approx(probs[within].sum()) == fast.inclusion["x3"]


def test_column_order_and_units_change_nothing_across_many_blocks():
    rng = np.random.default_rng(2)
    table = rng.normal(size=(60, 19)) + rng.normal(size=(60, 1))
    y = table[:, ::3].sum(axis=1) + 2 * rng.normal(size=60)
    order, units = rng.permutation(19), 10.0 ** rng.integers(-150, 150, 19)
    plain, other = all_subsets(table, y), all_subsets(table[:, order] * units, 1e-9 * y)
    assert other.inclusion == approx(plain.inclusion[order], rel=1e-9)
    assert 1e9 * other.coefficients * units == approx(plain.coefficients[order], rel=1e-8)


def test_any_container_gives_the_same_answer():
    expected = all_subsets(X, Y).inclusion.tolist()
    for table in X.to_numpy(np.int8), X.to_numpy().tolist(), X.astype("Int64"), X.to_dict("list"):
        assert all_subsets(table, tuple(Y)).inclusion.tolist() == expected


def test_results_go_into_pandas_with_their_names():
    result = all_subsets(X, Y)
    assert pd.Series(result.inclusion)["x1"] == approx(0.980, abs=5e-4)
    table = pd.DataFrame({"inclusion": result.inclusion, "slope": result.coefficients})
    assert table.loc["x2"].tolist() == [result.inclusion[1], result.coefficients[1]]
    assert (X.to_numpy() * result.coefficients).sum(axis=1) == approx(X @ result.coefficients)


def grouped_data():
    rng = np.random.default_rng(3)
    data = pd.DataFrame(
        {"x": rng.normal(size=60), "soil": list("abc") * 20, "z": rng.normal(size=60)}
    )
    data["dose"] = pd.Categorical(rng.permutation([4, 1, 3, 2] * 15))
    data["y"] = data["x"] * (0.3 + (data["soil"] == "b")) + rng.normal(size=60)
    return data


@pytest.mark.parametrize("always", [(), ["z"], "dose", ["x:soil"]])
def test_whole_terms_margins_and_kept_terms_against_the_models_one_by_one(always):
    data = grouped_data()
    soil, dose = (pd.get_dummies(data[name], dtype=float).iloc[:, :-1] for name in ("soil", "dose"))
    blocks = {"x": data[["x"]], "soil": soil, "z": data[["z"]], "dose": dose}
    blocks["x:soil"] = soil.mul(data["x"], axis=0)
    kept = {always} if isinstance(always, str) else set(always)
    models, weights = {}, []
    for number in range(32):
        names = tuple(list(blocks)[j] for j in members(number, 5))
        if kept <= set(names) and ("x:soil" not in names or {"x", "soil"} <= set(names)):
            design = np.column_stack([np.empty((60, 0)), *(blocks[name] for name in names)])
            models[names] = Linear(design), GPrior(scale=0.5)
            weights.append((0.2 / 0.8) ** len(names))
    slow = compare(models, data["y"], weights)
    options = {"scale": 0.5, "model_prior": 0.2, "always": always}
    fast = all_subsets("y ~ x * soil + z + dose", data, **options)
    assert {model.names: model.prob for model in fast.best(99)} == approx(dict(slow.probs))
    for name in blocks:
        total = sum(prob for names, prob in slow.probs.items() if name in names)
        assert fast.inclusion[name] == approx(total)
        if total < 1 - 1e-9:
            assert fast.inclusion_bayes_factor(name).p1() == approx(total)
    fitted = sum(
        slow.probs[names] * model.posterior(prior, data["y"]).predict(model.design())
        for names, (model, prior) in models.items()
    )
    assert fast.predict(data) == approx(fitted)
    assert fast.size_probs @ np.arange(6) == approx(fast.inclusion.sum())


def test_wide_factors_across_many_blocks_and_a_column_named_as_an_interaction():
    rng = np.random.default_rng(4)
    table = {f"f{j}": rng.choice(list("abcd"), 90) for j in range(12)}
    table |= {"a": rng.normal(size=90), "b": rng.normal(size=90)}
    table["a:b"] = table["a"] * table["b"]
    y = table["a:b"] / 3 + (table["f7"] == "c") + rng.normal(size=90)
    result, backwards = all_subsets(table, y), all_subsets(dict(reversed(table.items())), y)
    assert result.inclusion.to_dict() == approx(backwards.inclusion.to_dict())
    assert result.coefficients.to_dict() == approx(backwards.coefficients.to_dict())
    alone = bf.regression({name: table[name] for name in ("f2", "f7", "b")}, y)
    assert result.model(["f2", "f7", "b"]).log_b10 == approx(alone.log_b10)
    assert result.prior_inclusion[["a", "a:b", "f0"]].tolist() == approx([3 / 5, 1 / 5, 1 / 2])
    with pytest.raises(ValueError, match="without 'b'"):
        result.model(["a", "a:b"])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + soyl", "soyl.*The columns are 'x', 'soil'"),
        ("yy ~ x", "yy.*The columns are"),
        ("y ~ . - soyl", "Did you mean 'soil'"),
        ("y ~ x + x^2", r"write I\(x\^2\)"),
        ("y ~ x - 1", "keep the intercept"),
        ("x + z", "one response"),
        ("y ~ (x", "does not fit"),
        ("y ~ log(x)", r"log\(x\) has a missing"),
        ("y ~ soil * C(x > 1.5)", "cell of the design is empty"),
        ("soil ~ x", "y holds categories"),
    ],
)
def test_bad_formulas(formula, message):
    with pytest.raises(ValueError, match=message):
        all_subsets(formula, grouped_data())


def test_a_formula_takes_any_names_transformations_and_polars():
    data = grouped_data().rename(columns={"x": "pluie d'été"}).astype({"dose": int})
    result = all_subsets("exp(y) ~ `pluie d'été` + C(dose)", pl.DataFrame(data.to_dict("list")))
    plain = all_subsets(data[["pluie d'été", "dose"]].astype({"dose": "category"}), np.exp(data.y))
    assert result.inclusion.tolist() == approx(plain.inclusion.tolist())
    assert "C(dose)[2]" in result.coefficients.index
    assert result.predict(data.iloc[3]) == approx(plain.predict(data.iloc[3]))
    for own in result, plain:
        with pytest.raises(ValueError, match="9"):
            own.predict(data.assign(dose=9))


@pytest.mark.parametrize("left", ["y - z", "-y + z", "y^2", "y / z", "exp(y) - z", "scale(y) * z"])
def test_the_left_of_a_formula_is_arithmetic(left):
    data = grouped_data()
    scope = {"exp": np.exp, "scale": lambda y: y - y.mean(), **data}
    data["w"] = eval(left.replace("^", "**"), scope)
    for test in bf.regression, lambda *given: bf.anova(*given)["soil"]:
        assert test(f"{left} ~ soil", data).log_b10 == approx(test("w ~ soil", data).log_b10)


@pytest.mark.parametrize("name", ["Sepal.Length", "yield", "µg", "area m²", "l'e\u0301te\u0301"])
def test_any_column_can_stand_in_a_call_and_the_dot_leaves_the_response_out(name):
    plain = grouped_data()[["x", "soil", "y"]]
    data = plain.rename(columns={"y": name})
    word = f"`{name}`" if " " in name or "'" in name else name
    found, truth = (
        all_subsets(f"exp({word}) ~ .", data),
        all_subsets(plain.iloc[:, :2], np.exp(plain.y)),
    )
    assert found.inclusion.to_dict() == approx(truth.inclusion.to_dict())
    slope = bf.anova(f"x ~ exp({word})", data).log_b10[f"exp({word})"]
    assert slope == approx(bf.regression(np.exp(plain.y), plain.x, scale=2**-1.5).log_b10)
    assert all_subsets(f"x ~ exp({word})", data).names == (f"exp({word})",)


def test_a_formula_takes_polynomials_and_dotted_names():
    data = grouped_data().rename(columns={"x": "rain.mm"})
    written_out = bf.regression({"x": data["rain.mm"], "x2": data["rain.mm"] ** 2}, data.y)
    assert bf.regression("y ~ poly(rain.mm, 2)", data).log_b10 == approx(written_out.log_b10)


@pytest.mark.parametrize("select", [all_subsets, partial(search_subsets, tolerance=0.1, rng=0)])
def test_rows_with_missing_values_are_left_out_of_every_model(select):
    data = grouped_data()
    complete = select("y ~ x + soil", data.drop([3, 7, 9]))
    data.loc[3, "x"] = data.loc[7, "soil"] = data.loc[9, "y"] = data.loc[11, "z"] = None
    for given in ("y ~ x + soil", data), (data[["x", "soil"]], data["y"][::-1]):
        result = select(*given, nan_policy="omit")
        assert result.inclusion.tolist() == approx(complete.inclusion.tolist())
        assert "n = 57, after leaving out 3" in str(result)
        with pytest.raises(ValueError, match="missing"):
            select(*given)
    with pytest.raises(ValueError, match="Every row .* 'soil'"):
        select("y ~ x + soil", data.assign(soil=None), nan_policy="omit")


def test_progress_bar(capsys):
    all_subsets(X, Y)
    assert not capsys.readouterr().err
    all_subsets(X, Y, progress=True)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("table", "y", "message"),
    [
        (X.assign(copy=X["x2"]), Y, "'copy' is collinear with 'x2';"),
        (X.assign(rest=100 - X["x1"] - 0.1 * X["x3"]), Y, "'rest' is collinear with 'x1', 'x3';"),
        (X.assign(a=X["x1"] / 7 + 1e9), Y, "'a' is collinear with 'x1';"),
        (pd.concat([X, X["x1"]], axis=1), Y, "two columns named 'x1'"),
        (X.assign(level=0.1), Y, "'level' is constant"),
        (X.assign(kiln="north"), Y, "'kiln' is constant"),
        (X.assign(x1=X["x1"].astype(str)), Y, "'x1' must hold real numbers.*category"),
        (X.assign(x1=[f"{x},5" for x in X["x1"]]), Y, 'decimal=","'),
        (X.assign(a=(X["x1"] / 7).astype("float32")), Y, "'a' is collinear with 'x1';"),
        (X.assign(x2=X["x2"].where(X.index != 4)), Y, "'x2' has a missing"),
        (X, Y.where(Y.index != 4), "y has a missing"),
        (X[:5], Y[:5], "at least 6 rows"),
        (X, Y.to_numpy()[:12], "13 rows and y has 12"),
        (X.drop(0), Y.drop(9), "only some"),
        (X, 0 * Y, "y is constant"),
        (CEMENT, Y, "fits y exactly"),
        (X, X["x1"] / 3 + X["x2"] / 7 + 1000, "fits y exactly"),
        (np.ones((50, 26)), np.ones(50), "from 1 to 25"),
        (X[[]], Y, "from 1 to 25"),
    ],
)
def test_bad_data(table, y, message):
    with pytest.raises(ValueError, match=message):
        all_subsets(table, y)


@pytest.mark.parametrize(
    "options",
    [
        {"g": 0},
        {"model_prior": "flat"},
        {"model_prior": (1, 0)},
        {"model_prior": 1},
        {"family": "gamma"},
        {"scale": 0},
        {"nan_policy": "drop"},
        {"dispersion": 2},
        {"dispersion": "quasi", "family": "poisson"},
    ],
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} is"):
        all_subsets(X, Y.round(), **options)


@pytest.mark.parametrize("labels", [int, str])
@pytest.mark.parametrize("term", ["dose", "C(dose)"])
def test_new_rows_are_read_as_the_fitted_ones_whatever_their_types(labels, term):
    data = grouped_data()
    dose = data.dose.astype(int).astype(labels)
    given = data.assign(dose=dose.astype("category") if term == "dose" else dose)
    truth = all_subsets(data[["dose", "x"]], data.y).predict(data[:1])
    new = {"dose": [labels(dose[0])], "x": [data.x[0]]}
    assert all_subsets(f"y ~ {term} + x", given).predict(new) == approx(truth)


def test_a_summary_in_a_formula_is_not_taken_afresh_from_new_rows():
    data = grouped_data()
    truth = all_subsets("y ~ x", data).predict(data[:2])
    assert all_subsets("y ~ center(x)", data).predict(data[:2]) == approx(truth)
    with pytest.raises(ValueError, match=r"center\(x\)"):
        all_subsets("y ~ I(x - x.mean())", data).predict(data[:2])


def test_a_report_names_the_response_and_the_terms_of_both_models():
    large, small = (
        bf.regression(f"y - z ~ {terms}", grouped_data()) for terms in ("x + soil", "x")
    )
    assert re.search(r"of I\(y - z\).*H0.*\(x\).*H1.*\(x \+ soil\)", (large / small).report())
