"""Rows with a missing value, which a regression leaves out on request."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from lib.checks import Mask, as_choice
from lib.labelled.columns import has_columns, named_columns
from lib.labelled.formulas import columns_read, read_formula
from lib.labelled.rows import align


def complete_rows(X: Any, y: Any, nan_policy: str) -> tuple[Any, Any, int]:
    """Predictors and response, or a formula and its data, and the number of rows left out.

    Under the policy "raise" all rows stay, for the regression to refuse those that lack a value.

    >>> complete_rows("y ~ a", {"y": [1, 2, 4], "a": [5, None, 7], "b": [None, 0, 0]}, "omit")
    ('y ~ a', {'y': [1, 4], 'a': [5, 7]}, 1)
    """
    if as_choice(nan_policy, "nan_policy", ("raise", "omit")) == "raise":
        return X, y, 0
    if isinstance(X, str):
        columns = named_columns(y)
        parsed = read_formula(X, columns)
        y = {name: columns[name] for name in columns_read([*parsed.lhs, *parsed.rhs], columns)}
    X, y = align(X=X, y=y)
    gaps = _gaps(y) if isinstance(X, str) else _gaps(X) + _gaps(y)
    if len(lengths := {len(gap) for gap in gaps}) > 1:
        raise ValueError(f"The columns have lengths {sorted(lengths)}; make them equal.")
    kept = ~np.any(gaps, axis=0)
    return X if isinstance(X, str) else _take(X, kept), _take(y, kept), int((~kept).sum())


def _gaps(data: Any) -> list[Mask]:
    """Where each column is missing."""
    import pandas as pd

    if has_columns(data):
        return [gap for column in named_columns(data).values() for gap in _gaps(column)]
    gaps = pd.isna(np.asarray(data, dtype=object)) | np.ma.getmask(data)
    return list(np.atleast_2d(gaps.T))


def _take(data: Any, rows: Mask) -> Any:
    if isinstance(data, Mapping):
        return {name: _take(column, rows) for name, column in data.items()}
    if isinstance(data, list | tuple | range):
        return [row for row, kept in zip(data, rows, strict=True) if kept]
    return data.iloc[np.flatnonzero(rows)] if hasattr(data, "iloc") else data[np.flatnonzero(rows)]
