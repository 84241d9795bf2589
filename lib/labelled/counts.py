"""Counts under labels, and the frames that are mistaken for them.

A frame of coded observations, or a long table with a row for each cell, is all whole numbers too.
Read as counts it would give a confident answer to another question, so it is refused.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from lib.labelled.columns import NUMBER, has_columns, is_categorical, named_columns

if TYPE_CHECKING:
    from pandas import DataFrame

_COUNT = re.compile(r"counts?|n|size|len|freq(uency)?|observed|0", re.I)
_ROWS_PER_CODE = 4  # values that repeat so often are codes; counts seldom do
_CROSSTAB = "give the table itself, from pandas.crosstab, or from pivot_table if it is counted"


def with_row_labels(table: Any, name: str) -> Any:
    """A table of counts as a pandas frame, in which a first column of text labels the rows.

    Anything but a data frame or a dict of columns passes through.

    >>> with_row_labels({"arm": ["new", "old"], "cured": [18, 9]}, "counts").index.tolist()
    ['new', 'old']
    """
    if not has_columns(table):
        return table
    frame = table if hasattr(table, "iloc") else _as_pandas(table, name)
    if frame.empty:
        return frame
    if _is_unlabelled(frame):
        first = frame.iloc[:, 0]
        if is_categorical(first) and first.is_unique:
            frame = frame.iloc[:, 1:].set_index(first)
        elif cause := _why_not_counts(frame):
            raise ValueError(
                f"{name} {cause}; {_CROSSTAB}. If all are counts, pass {name}.to_numpy()."
            )
    if frame.to_numpy().dtype.kind not in "iuf":
        for label, column in frame.items():
            if is_categorical(column):
                raise ValueError(f"{name} has the column {label!r} of labels; {_CROSSTAB}.")
    return frame


def by_category(counts: Any, name: str) -> Any:
    """One count for each category. A frame of labels and counts becomes a Series."""
    if has_columns(counts) and not isinstance(counts, Mapping):
        frame = counts if hasattr(counts, "iloc") else _as_pandas(counts, name)
        if frame.shape[1] == 2 and _is_unlabelled(frame) and frame.iloc[:, 0].is_unique:
            frame = frame.set_index(frame.columns[0])
        counts = with_row_labels(frame, name).squeeze(axis=1)
    title = getattr(counts, "name", None)
    column = title and not _COUNT.fullmatch(str(title)) and _is_unlabelled(counts)
    if column and _are_codes(counts):
        raise ValueError(
            f"{name} ({title}) looks like observations, not counts; give {name}.value_counts() or, "
            f"if it does hold counts, {name}.to_numpy()."
        )
    return counts


def require_names(counts: Any, **values: Any) -> None:
    """Refuse values by position beside ``value_counts()``, whose order depends on the data."""
    if getattr(counts, "name", None) not in ("count", "len") or not hasattr(counts, "iloc"):
        return
    for name, given in values.items():
        named = isinstance(given, Mapping) or (hasattr(given, "iloc") and not _is_plain(given))
        if not (named or counts.index.is_monotonic_increasing or len({*np.ravel(given)}) == 1):
            raise ValueError(
                f"The counts come in the order {counts.index.tolist()}, as counting left "
                f"them, and {name} has no names; give it as a dict by category."
            )


def _as_pandas(table: object, name: str) -> DataFrame:
    import pandas as pd

    frame = pd.DataFrame({label: [*column] for label, column in named_columns(table, name).items()})
    if "null" in frame or frame.iloc[:, :1].isna().any(axis=None):  # polars counts these too
        raise ValueError(
            f"{name} has a missing label or count; call drop_nulls() before counting, or "
            "fill_null() to give the missing values a category."
        )
    return frame


def _is_plain(series: Any) -> bool:
    return series.index.tolist() == list(range(len(series)))


def _is_unlabelled(data: Any) -> bool:
    """Whether the rows have no labels, or only the numbers that pandas gave them."""
    index = data.index if hasattr(data, "iloc") else None
    return index is None or (index.name is None and index.dtype.kind == "i")


def _are_codes(column: Any) -> bool:
    return _ROWS_PER_CODE * max(len({*column}), 2) <= len(column)


def _why_not_counts(frame: DataFrame) -> str | None:
    """What shows that a frame without row labels holds something other than counts alone."""
    first, *others = names = [str(label) for label in frame.columns]
    if all(map(NUMBER.fullmatch, names)):  # the columns of an array, or numbered levels
        return None
    columns = frame.to_numpy().T.tolist()
    if all(map(_are_codes, columns)):
        return "looks like observations, one in each row"
    if len(columns) < 3:
        return None
    cells = math.prod(len({*column}) for column in columns[:-1])
    if 4 <= len(frame) == len({*zip(*columns[:-1], strict=True)}) >= cells / 1.5:
        return "looks like a long table, with a row for each cell"
    numbered = any(columns[0] == list(range(start, start + len(frame))) for start in (0, 1))
    over_levels = all(map(NUMBER.fullmatch, others)) and not re.search(r"\d", first)
    if not NUMBER.fullmatch(first) and (numbered or over_levels):
        return f"has a first column, {first!r}, that looks like the rows' labels"
    return None
