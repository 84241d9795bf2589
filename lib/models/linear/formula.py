"""A regression written as a formula, such as ``"len ~ supp * dose"``, which formulaic reads."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, as_sample, quoted
from lib.labelled import as_factor, named_columns, precision
from lib.labelled.formulas import FUNCTIONS, columns_read, explained, read_formula
from lib.models.linear.table import Predictors, Table, Term, as_table, factor_levels, pick_columns

if TYPE_CHECKING:
    import pandas as pd
    from formulaic import ModelSpec


def predictors_and_response(X: Predictors | str, y: Predictors) -> tuple[Table, Any]:
    """The table and response, from the predictors and y or from a formula and its data."""
    if not isinstance(X, str):
        return as_table(X).without_references(), y
    from formulaic import model_matrix

    columns = named_columns(y, "The data that follow a formula")
    parsed = read_formula(X, columns)
    inputs = columns_read(parsed.rhs, columns)
    used = [*inputs, *columns_read(parsed.lhs, columns)]
    with explained(X, columns):
        frame = _frame({name: columns[name] for name in used}, "The data's")
        matrix = model_matrix(parsed.rhs, frame, context=FUNCTIONS, na_action="raise")
        response = columns.get(str(parsed.lhs[0].factors[0].expr))
        if response is None or len(parsed.lhs[0].factors) > 1:  # transformed, as in log(y)
            response = model_matrix(parsed.lhs, frame, context=FUNCTIONS, na_action="raise")
    spec = matrix.model_spec
    epsilon = precision(*(columns[name] for name in used))
    terms = []
    for term, place in list(spec.term_slices.items())[1:]:
        parts = [factor.expr for factor in term.factors]
        names = tuple(map(_plain_levels, spec.column_names[place]))
        if not names:
            raise ValueError(f"The term {':'.join(parts)!r} is constant, with one level; drop it.")
        terms.append(Term(":".join(parts), names, parts=frozenset(parts), epsilon=epsilon))
    code = partial(_code, spec, inputs)
    return Table(_finite(matrix), tuple(terms), True, {"X": None}, code), response


def _plain_levels(name: str) -> str:
    """C(dose)[2] for C(dose)[T.2.0]."""
    return re.sub(r"(\[-?\d+)\.0]", r"\1]", name.replace("[T.", "["))


def _code(spec: ModelSpec, inputs: list[str], new: Any) -> Floats:
    columns = pick_columns(new, inputs) or ([new] if len(inputs) == 1 else None)
    if columns is None:
        raise ValueError(f"new has no names; give a data frame or dict with {quoted(inputs)}.")
    named = dict(zip(inputs, columns, strict=True))
    with explained(str(spec.formula), named):
        return _finite(spec.get_model_matrix(_frame(named, "new's"), context=FUNCTIONS))


def _frame(columns: dict[str, ArrayLike], owner: str) -> pd.DataFrame:
    """A pandas frame of floats and categoricals, in which every level occurs."""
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
    return pd.DataFrame(frame)


def _finite(matrix: pd.DataFrame) -> Floats:
    for name, column in matrix.items():
        as_sample(column, f"The column {name!r}")
    return np.asarray(matrix, dtype=float)[:, 1:]
