"""A regression written as a formula, such as ``"len ~ supp * dose"``, which formulaic reads."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lib.checks import Floats, as_sample, quoted
from lib.labelled import as_factor, complete_rows, is_categorical, named_columns, precision
from lib.labelled.formulas import columns_read, evaluated, explained, read_formula, spelt
from lib.models.linear.table import Predictors, Table, Term, as_table, factor_levels, pick_columns

_TRUTHS = (False, True)


def read_regression(X: Predictors | str, y: Any, nan_policy: str) -> tuple[Table, Any, int]:
    """From predictors and y, or a formula and its data: the table, y, and the rows left out."""
    if not isinstance(X, str):
        (predictors, response), omitted = complete_rows(nan_policy, X=X, y=y)
        return as_table(predictors).without_references(), response, omitted
    data = named_columns(y)
    parsed = read_formula(X, data)
    used = {name: data[name] for name in columns_read([*parsed.lhs, *parsed.rhs], data)}
    (columns,), omitted = complete_rows(nan_policy, data=used)
    inputs, numbers, written = {}, {}, spelt(str(parsed.rhs)).replace("`", "")
    for name, column in columns.items():
        label = f"The data's column {name!r}"
        labels = f"C({name})" in written and is_categorical(column)  # even if they spell numbers
        levels = as_factor(column, label).levels if labels else factor_levels(column, label)
        inputs[name] = Term(name, (), levels or (_TRUTHS if is_categorical(column) else ()))
        numbers[name] = inputs[name].read(column, label)
    with explained(X, data):
        typed = _typed(inputs, numbers)
        matrix = evaluated(parsed.rhs, typed, factors=True)
        response = columns.get(spelt(parsed.lhs[0].factors[0].expr))
        if response is None:  # computed, as in log(y)
            response = evaluated(parsed.lhs, typed).rename(columns=spelt).squeeze(axis=1)
    spec, values, epsilon = matrix.model_spec, _finite(matrix), precision(columns)
    terms = []
    for term, place in list(spec.term_slices.items())[1:]:
        parts = [spelt(factor.expr) for factor in term.factors]
        names = tuple(map(_plain_levels, spec.column_names[place]))
        if not names:
            raise ValueError(f"The term {':'.join(parts)!r} is constant, with one level; drop it.")
        factors = frozenset(spelt(x.expr) for x in term.factors if x in spec.factor_contrasts)
        terms.append(Term(":".join(parts), names, (), frozenset(parts), factors, epsilon))
    code = _Coder(
        X, spec, {x: inputs[x] for x in columns_read(parsed.rhs, columns)}, numbers, values
    )
    return Table(values, tuple(terms), True, {"X": None}, code), response, omitted


def _plain_levels(name: str) -> str:
    """C(dose)[2] for C(dose)[T.2.0], and treated for treated[T.True]."""
    name = spelt(name).replace("[T.True]", "").replace("[T.", "[")
    return re.sub(r"(\[-?\d+)\.0]", r"\1]", name)


@dataclass(frozen=True, eq=False)
class _Coder:
    """Gives new rows the columns that a formula gave the fitted ones."""

    formula: str
    spec: Any
    inputs: dict[str, Term]
    numbers: dict[str, np.ndarray]  # the fitted rows, as the inputs read them
    values: Floats  # and as the formula coded them

    def __call__(self, new: Any) -> Floats:
        names = list(self.inputs)
        columns = pick_columns(new, names) or ([new] if len(names) == 1 else None)
        if columns is None:
            raise ValueError(f"new has no names; give a data frame or dict with {quoted(names)}.")
        both = {
            name: np.append(self.numbers[name], self.inputs[name].read(x, f"new's column {name!r}"))
            for name, x in zip(names, columns, strict=True)
        }
        with explained(self.formula, names):
            values = _finite(evaluated(self.spec, _typed(self.inputs, both), factors=True))
        again, rows = np.split(values, [len(self.values)])
        if (abs(again - self.values) > 1e-9 * np.ptp(self.values, axis=0)).any():
            raise ValueError(
                "The formula uses a summary of the data, such as a mean, which new rows would "
                "change; write center(x) or scale(x), or put the summary's value in its place."
            )
        return rows


def _typed(inputs: Mapping[str, Term], numbers: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The columns as formulaic takes them: floats, truth values and categoricals."""
    import pandas as pd

    def typed(x: np.ndarray, levels: tuple[Hashable, ...]) -> Any:
        if levels and levels[0] is False:  # 0 == False, and a category 0 is no truth value
            return x == 1
        return pd.Categorical.from_codes(x, pd.Index(levels)) if levels else x

    return {name: typed(x, inputs[name].levels) for name, x in numbers.items()}


def _finite(matrix: Any) -> Floats:
    for name, column in matrix.items():
        as_sample(column, f"The column {spelt(str(name))!r}")
    return np.asarray(matrix, dtype=float)[:, 1:]
