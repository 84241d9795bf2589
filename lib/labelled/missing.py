"""Missing values, which are refused or, on request, left out and counted."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

from lib.checks import Mask, as_choice, is_missing
from lib.labelled.columns import has_columns, named_columns
from lib.labelled.rows import align

NanPolicy: TypeAlias = Literal["raise", "omit"]


def check_missing(missing: Mask, name: str, nan_policy: str, data: Any = None) -> None:
    """Refuse missing values, unless the policy is to leave them out; ``data`` may label rows."""
    if as_choice(nan_policy, "nan_policy", ("raise", "omit")) == "raise" and missing.any():
        at = int(missing.argmax())
        label = data.index.tolist()[at] if hasattr(data, "iloc") and data.ndim == 1 else at
        row = "" if str(label) == str(at) else f" (row {label!r})"
        raise ValueError(
            f"{name} has a missing value at position {at}{row}; "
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
    columns: dict[str, Any] = {}  # under the names that messages use
    for name, data in zip(inputs, paired, strict=True):
        if has_columns(data):
            columns |= {f"{name}'s column {k!r}": x for k, x in named_columns(data, name).items()}
        else:
            columns[name] = data
    gaps = {name: _missing(column) for name, column in columns.items()}
    if len({gap.size for gap in gaps.values()}) > 1:
        sizes = {gap.size: name for name, gap in gaps.items()}
        listed = " and ".join(f"{name} has {size} rows" for size, name in sizes.items())
        raise ValueError(f"{listed}; give columns of one length, with a row for each observation.")
    for name, gap in gaps.items():
        check_missing(gap, name, nan_policy, columns[name])
    if not any(gap.any() for gap in gaps.values()):
        return paired, 0
    kept = ~np.any(list(gaps.values()), axis=0)
    if not kept.any():
        raise ValueError(
            f"Every row has a missing value; look at {max(gaps, key=lambda x: gaps[x].sum())}."
        )
    return [_take(data, kept) for data in paired], int((~kept).sum())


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
