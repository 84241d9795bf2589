import numpy as np
import pandas as pd
import polars as pl
import pytest

from lib.checks import as_count, as_sample, snap_to_whole
from lib.labelled import (
    align,
    align_cells,
    as_factor,
    by_name,
    is_categorical,
    named_columns,
    precision,
    require_same_order,
)

A = pd.Series([1.0, 2, 3, 4], index=[10, 11, 12, 13])
B, BACK = 10 * A, (10 * A)[::-1]
LONG = pd.concat({"before": A, "after": BACK}, names=["time", "subject"])
GRID = A.set_axis(pd.MultiIndex.from_product([[0, 1], [0, 1]], names=["plot", "plant"]))


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (A, BACK),
        (A, B.to_numpy()),
        (A, pl.Series(B.to_numpy())),
        (A, B.set_axis([7, 5, 6, 4])),
        (A, B.set_axis(list("dcba"))),
        (A, BACK.rename(index=str)),
        (A, BACK.rename(index=float)),
        (A.to_frame(), BACK),
        ({"a": A, "b": A[::-1]}, BACK),
        (A.set_axis([0, 0, 1, 1]), B.set_axis([0, 0, 1, 1])),
        (A.set_axis([0, 1, 2, np.nan]), BACK.set_axis([np.nan, 2, 1, 0])),
        (LONG.loc[["before"]], LONG.loc[["after"]]),
        (A.rename_axis("subject"), LONG.loc[["after"]]),
        (GRID, 10 * GRID[::-1]),
        (GRID, 10 * GRID.swaplevel().sort_index()),
        (GRID, B),
    ],
)
def test_rows_are_paired(x, y):
    assert list(align(x=x, y=y)[1]) == [10, 20, 30, 40]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"x": A.drop(10), "y": B.drop(13)}, "13 is in x alone"),
        ({"x": A.drop(10), "y": B}, "10 is in y alone"),
        ({"x": A.set_axis([0, 0, 1, 1]), "y": B.set_axis([0, 1, 0, 1])}, "repeated"),
        ({"x": A, "y": BACK, "z": [1, 2, 3, 4]}, "z has no labels"),
        ({"z": A.reset_index(drop=True), "x": A, "y": BACK}, "which order"),
        ({"X": {"a": A, "b": np.ones(4)}, "y": BACK}, r"X\['b'\] has no labels"),
        ({"X": {"a": A.drop(10), "b": B.drop(11)}}, "only some"),
    ],
)
def test_ambiguous_rows_are_refused(inputs, message):
    with pytest.raises(ValueError, match=message):
        align(**inputs)


def test_single_values_pass_through_and_time_is_never_reordered():
    assert align(x=A, y=BACK, z=None, k=np.float64(3), by="name")[2:] == [None, 3, "name"]
    require_same_order(x=A, y=B, z=[1, 2, 3, 4])
    with pytest.raises(ValueError, match="order of collection"):
        require_same_order(x=A, y=BACK)


def test_cells_are_paired_along_both_axes():
    k = pd.DataFrame({"a": A, "b": B})
    _, n, p0 = align_cells(k=k, n=k.iloc[::-1, ::-1], p0=pd.Series({"b": 0.2, "a": 0.1}))
    assert n.equals(k)
    assert p0.tolist() == [0.1, 0.2]


@pytest.mark.parametrize(
    ("column", "levels", "codes"),
    [
        (pd.Series(pd.Categorical([3, None, 1], categories=[3, 2, 1])), (3, 1), [0, -1, 1]),
        (pd.Categorical([2, 1, 2]), (1, 2), [1, 0, 1]),
        (pd.Series(["b", None, "a"], dtype="string"), ("a", "b"), [1, -1, 0]),
        (pd.Series([True, None, False], dtype="boolean"), (False, True), [1, -1, 0]),
        (pl.Series(["b", None, "a"], dtype=pl.Enum(["c", "b", "a"])), ("b", "a"), [0, -1, 1]),
        (pl.Series(["b", None, "a"], dtype=pl.Categorical), ("a", "b"), [1, -1, 0]),
        (pl.Series(["b", None, "a"]), ("a", "b"), [1, -1, 0]),
        (pl.Series([True, False]), (False, True), [1, 0]),
        (np.array(["b", "a"]), ("a", "b"), [1, 0]),
        (["b", np.nan, "a"], ("a", "b"), [1, -1, 0]),
    ],
)
def test_categories(column, levels, codes):
    assert is_categorical(column)
    assert as_factor(column).levels == levels
    assert as_factor(column).codes.tolist() == codes


def test_numbers_are_not_categories():
    for column in [1, 2], A, A.astype("Int64"), pl.Series([1, None]), [1.5, "n/a"], [None], 3:
        assert not is_categorical(column)


def test_names():
    records = np.array([(1, 2.0)], dtype=[("b", int), ("a", float)])
    for table in pd.DataFrame(records), pl.DataFrame(records), records, {"b": [1], "a": [2]}:
        assert [(k, v[0]) for k, v in named_columns(table).items()] == [("b", 1), ("a", 2)]
    assert by_name(pd.Series([5, 6], index=[1, 0]), [0, 1], "w") == [6, 5]
    with pytest.raises(ValueError, match="one for each"):
        by_name(pd.Series([5, 6], index=[1, 0]), ["a", "b"], "w")


def test_precision():
    single = A.astype("float32"), A.astype("Float32"), pl.Series([1, None], dtype=pl.Float32)
    for data in *single, pd.DataFrame({"a": A, "b": single[0]}), list(np.float32([1, 2])):
        assert precision(A, data) == 2.0**-23
    assert precision(A, [1, 2], None) == 2.0**-52


def test_counts_that_rounding_has_moved():
    assert [as_count(k, "k") for k in (0.07 * 100, 0.29 * 100, 2**60 + 1)] == [7, 29, 2**60 + 1]
    assert snap_to_whole(np.array([0.07 * 100, 7.5, np.inf])).tolist() == [7, 7.5, np.inf]
    with pytest.raises(ValueError, match="k is 7.0000001;"):
        as_count(7.0000001, "k")


@pytest.mark.parametrize(
    ("values", "remedy"),
    [
        (["1", "2"], "to_numeric"),
        ("drug1", r"data\[name\]"),
        ((x for x in [1, 2]), r"list\(\.\.\.\)"),
        ({"a": 1}.values(), r"list\(\.\.\.\)"),
        ({"a": [1, 2]}, "one of its columns"),
        ({1, 2}, "no order"),
        (pd.Series(pd.to_timedelta([1, 2], "s")), "choose a unit"),
    ],
)
def test_each_kind_of_input_gets_its_own_remedy(values, remedy):
    with pytest.raises(ValueError, match=remedy):
        as_sample(values)


def test_case_tells_short_codes_and_declared_categories_apart():
    assert as_factor(["AA", "Aa", "aa"]).levels == ("AA", "Aa", "aa")
    assert as_factor(pd.Series(["WNT", "wnt"], dtype="category")).levels == ("WNT", "wnt")
