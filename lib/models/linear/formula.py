"""A regression written as a formula, such as ``"len ~ supp * dose"``, which formulaic reads."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, as_sample, quoted
from lib.labelled import as_factor, complete_rows, named_columns, precision
from lib.labelled.formulas import columns_read, evaluated, explained, read_formula, spelt
from lib.models.linear.table import Predictors, Table, Term, as_table, factor_levels, pick_columns

if TYPE_CHECKING:
    import pandas as pd
    from formulaic import ModelSpec


def read_regression(X: Predictors | str, y: Any, nan_policy: str) -> tuple[Table, Any, int]:
    """From predictors and y, or a formula and its data: the table, y, and the rows left out."""
    if not isinstance(X, str):
        (predictors, response), omitted = complete_rows(nan_policy, X=X, y=y)
        return as_table(predictors).without_references(), response, omitted
    data = named_columns(y)
    parsed = read_formula(X, data)
    used = {name: data[name] for name in columns_read([*parsed.lhs, *parsed.rhs], data)}
    (columns,), omitted = complete_rows(nan_policy, data=used)
    with explained(X, data):
        typed = _typed(columns, "The data's")
        matrix = evaluated(parsed.rhs, typed)
        response = columns.get(parsed.lhs[0].factors[0].expr)
        if response is None:  # computed, as in log(y)
            response = evaluated(parsed.lhs, typed)
    spec, epsilon = matrix.model_spec, precision(columns)
    terms = []
    for term, place in list(spec.term_slices.items())[1:]:
        parts = [spelt(factor.expr) for factor in term.factors]
        names = tuple(map(_plain_levels, spec.column_names[place]))
        if not names:
            raise ValueError(f"The term {':'.join(parts)!r} is constant, with one level; drop it.")
        terms.append(Term(":".join(parts), names, parts=frozenset(parts), epsilon=epsilon))
    code = partial(_code, X, spec, columns_read(parsed.rhs, columns))
    return Table(_finite(matrix), tuple(terms), True, {"X": None}, code), response, omitted


def _plain_levels(name: str) -> str:
    """C(dose)[2] for C(dose)[T.2.0]."""
    return re.sub(r"(\[-?\d+)\.0]", r"\1]", spelt(name).replace("[T.", "["))


def _code(formula: str, spec: ModelSpec, inputs: list[str], new: Any) -> Floats:
    columns = pick_columns(new, inputs) or ([new] if len(inputs) == 1 else None)
    if columns is None:
        raise ValueError(f"new has no names; give a data frame or dict with {quoted(inputs)}.")
    named = dict(zip(inputs, columns, strict=True))
    with explained(formula, named):
        return _finite(evaluated(spec, _typed(named, "new's")))


def _typed(columns: dict[str, ArrayLike], owner: str) -> dict[str, Floats | pd.Categorical]:
    """The columns as floats and categoricals, in which every level occurs."""
    import pandas as pd

    frame: dict[str, Floats | pd.Categorical] = {}
    for name, column in columns.items():
        label = f"{owner} column {name!r}"
        if factor_levels(column, label):
            levels, codes = as_factor(column, label)
            as_sample(np.where(codes < 0, np.nan, 0), label)
            frame[name] = pd.Categorical.from_codes(codes, pd.Index(levels))
        else:
            frame[name] = as_sample(column, label)
    return frame


def _finite(matrix: pd.DataFrame) -> Floats:
    for name, column in matrix.items():
        as_sample(column, f"The column {spelt(str(name))!r}")
    return np.asarray(matrix, dtype=float)[:, 1:]
