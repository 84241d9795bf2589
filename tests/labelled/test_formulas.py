"""Formulas mean what they do in R: each is set against the columns of its model.matrix."""

import numpy as np
import pandas as pd
import pytest

from lib import GPrior, Linear, all_subsets, bf

RNG = np.random.default_rng(1)
x, z, w, y = RNG.uniform(2, 8, (4, 40))
a, b, t = RNG.random((3, 40)) < 0.5
DATA = pd.DataFrame({"x": x, "z": z, "y": y, "t": t, "a": np.where(a, "p", "q"), "b": b * 1})
DATA = DATA.assign(**dict.fromkeys(["w", "1", "e", "C", "log", "Intercept", "degree"], w))


def log_b(response, columns):
    return bf.regression(np.column_stack(columns) * 1.0, response * 1.0).log_b10


@pytest.mark.parametrize(
    ("terms", "columns"),
    [
        ("x %in% a", [x * a, x * ~a]),
        ("a / x", [a, x * a, x * ~a]),
        ("t / x", [t, x * t, x * ~t]),
        ("t:a", [t, a, t & a]),
        ("t * x", [t, x, t * x]),
        ("I(x > 5):z", [z, z * (x > 5)]),
        ("I(z * I(x > 5))", [z * (x > 5)]),
        ("I(t + t * x)", [t + t * x]),
        ("I((x > 5) & (z > 4))", [(x > 5) & (z > 4)]),
        ("I(1 * (x > 5) + (z > 4))", [np.sum([x > 5, z > 4], axis=0)]),
        ("log(x, w)", [np.log(x) / np.log(w)]),
        ("poly(x, degree=2, raw=TRUE)", [x, x**2]),
        ("I(x * 1e-1 + z)", [x / 10 + z]),
        ("`1` + x", [w, x]),
        ("1 + Intercept + x", [w, x]),
        ("log + log(x)", [w, np.log(x)]),
        ("C + factor(b)", [w, b]),
    ],
)
def test_terms_span_the_columns_that_r_gives_them(terms, columns):
    assert bf.regression(f"y ~ {terms}", DATA).log_b10 == pytest.approx(log_b(y, columns))


@pytest.mark.parametrize(("left", "response"), [("t", t), ("x > 5", x > 5), ("t + t", 2 * t)])
def test_truth_values_are_numbers_on_the_left(left, response):
    assert bf.regression(f"{left} ~ z", DATA).log_b10 == pytest.approx(log_b(response, [z]))


def test_a_dot_takes_numbered_columns_and_truth_values_under_their_names():
    data = pd.DataFrame(np.c_[x, z, w]).assign(t=t, y=y)
    assert list(bf.regression("y ~ .", data).estimate) == ["0", "1", "2", "t"]


def test_a_column_may_be_called_intercept():
    plain, named = (Linear({name: x}).posterior(GPrior(), y) for name in ("x", "intercept"))
    assert list(named.estimate.median.values()) == list(plain.estimate.median.values())


def test_a_word_in_quotes_is_no_column():
    data = DATA.assign(p=np.where(b, np.nan, 1))
    found = bf.regression("y ~ I(a == 'p')", data, nan_policy="omit")
    assert found.log_b10 == pytest.approx(log_b(y, [a]))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ (x - 5)^2", r"number 5 .* inside I\(\)"),
        ("y ~ 1 / x", r"number 1 .* inside I\(\)"),
        ("y ~ x %in% (a + t)", "as one interaction"),
        ("y ~ I(x > 5 & (z > 4))", "bracket each comparison"),
        ("y ~ I((x > 5) + (z > 4))", "add truth values"),
        ("y ~ I(I(x > 5) + I(z > 4))", "add truth values"),
        ("y ~ x + y", "alone before the ~"),
        ("y ~ x + offset(z)", "subtract it on the left"),
        ("cbind(y, x) ~ z", "one response"),
        ("y ~ cut(x, 3)", r"no function cut\(\)"),
        ("y ~ C(a, sum)", r"names a coding: C\(x, contr.sum\)"),
        ("y ~ I(x[:3])", r"'y ~ I\(x\[:3\]\)' does not fit the data"),
        ("y ~ a:x + t:x", "both contain x"),
    ],
)
def test_what_would_be_misread_is_refused(formula, message):
    with pytest.raises(ValueError, match=message):
        all_subsets(formula, DATA, g=40)


def test_interactions_may_share_a_part_if_their_columns_do_not_depend_on_each_other():
    found = all_subsets("y ~ a:x + a:z + x:z", DATA).model("a:z").log_b10
    assert found == pytest.approx(log_b(y, [z * a, z * ~a]))
