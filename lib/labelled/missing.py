"""Missing values, which are refused or, on request, left out and counted."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

from lib.checks import Mask, as_choice, is_missing
from lib.labelled.columns import has_columns, named_columns
from lib.labelled.rows import align

NanPolicy: TypeAlias = Literal["raise", "omit"]


def check_missing(missing: Mask, name: str, nan_policy: str) -> None:
    """Refuse missing values, unless the policy is to leave them out."""
    if as_choice(nan_policy, "nan_policy", ("raise", "omit")) == "raise" and missing.any():
        raise ValueError(
            f"{name} has a missing value at position {missing.argmax()}; "
            'pass nan_policy="omit" to leave such observations out.'
        )


def left_out(count: int) -> str:
    """How many observations were missing, as a remark."""
    return f", after leaving out {count:,} with missing values" if count else ""


def complete_rows(nan_policy: str, **inputs: Any) -> tuple[list[Any], int]:
    """Columns or tables, paired and without their incomplete rows, and the number of those.

    >>> complete_rows("omit", X={"a": [5, None, 7]}, y=[1, 2, 4])
    ([{'a': [5, 7]}, [1, 4]], 1)
    """
    paired = align(**inputs)
    gaps: dict[str, Mask] = {}
    for name, data in zip(inputs, paired, strict=True):
        gaps |= _gaps(data, name)
    for name, gap in gaps.items():
        check_missing(gap, name, nan_policy)
    if not any(gap.any() for gap in gaps.values()):
        return paired, 0
    if len(lengths := {len(gap) for gap in gaps.values()}) > 1:
        raise ValueError(f"The columns have lengths {sorted(lengths)}; make them equal.")
    kept = ~np.any(list(gaps.values()), axis=0)
    return [_take(data, kept) for data in paired], int((~kept).sum())


def _gaps(data: Any, name: str) -> dict[str, Mask]:
    """The rows in which each column is missing, under the name that messages use."""
    if has_columns(data):
        columns = named_columns(data, name).items()
        return {f"{name}'s column {key!r}": _missing(column) for key, column in columns}
    return {name: _missing(data)}


def _missing(data: Any) -> Mask:
    numbers = getattr(getattr(data, "dtype", None), "kind", "O") in "iuf"
    values = np.asarray(data, dtype=None if numbers else object)
    gaps = np.isnan(values) if values.dtype != object else np.vectorize(is_missing, [bool])(values)
    gaps = np.atleast_1d(gaps | np.ma.getmask(data))
    return np.asarray(gaps.any(axis=tuple(range(1, gaps.ndim))))


def _take(data: Any, rows: Mask) -> Any:
    if isinstance(data, Mapping):
        return {name: _take(column, rows) for name, column in data.items()}
    if isinstance(data, list | tuple | range):
        return [row for row, kept in zip(data, rows, strict=True) if kept]
    return data.iloc[np.flatnonzero(rows)] if hasattr(data, "iloc") else data[np.flatnonzero(rows)]
