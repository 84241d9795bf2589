"""Columns: their names, whether they hold categories, and the precision in which they came."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lib.checks import EPSILON, Integers, is_missing, quoted, remedy_for_text
from lib.labelled.rows import align

NUMBER = re.compile(r"\s*[-+−]?[.,]?\d[\d.,]*(e[-+]?\d+)?\s*", re.IGNORECASE)


def has_columns(table: object) -> bool:
    """Whether this is a data frame, a dict of columns or a numpy record array."""
    fields = getattr(getattr(table, "dtype", None), "names", None)
    return isinstance(table, Mapping) or hasattr(type(table), "columns") or bool(fields)


def named_columns(table: Any, name: str = "data") -> dict[str, Any]:
    """The columns of a table under their names, each of its own type, with their rows paired.

    >>> named_columns({"dose": [1, 2], 2024: ["a", "b"]})
    {'dose': [1, 2], '2024': ['a', 'b']}
    """
    if not has_columns(table):
        raise TypeError(
            f"{name} is a {type(table).__name__}; give a data frame or a dict of columns."
        )
    if hasattr(type(table), "collect"):
        raise TypeError(f"{name} is a lazy frame; give {name}.collect().")
    if isinstance(table, Mapping):
        (table,) = align(**{name: table})
        labels = list(table)
    else:
        labels = list(table.columns if hasattr(table, "columns") else table.dtype.names)
    if repeated := [label for label, count in Counter(map(str, labels)).items() if count > 1]:
        raise ValueError(f"{name} has two columns named {quoted(repeated)}; drop or rename one.")
    return {str(label): table[label] for label in labels}


def by_name(values: Any, names: Sequence[Hashable], name: str) -> Any:
    """A dict's or Series' values in the order of ``names``. Values without names pass through.

    >>> by_name({"bent": 1, "fair": 3}, ["fair", "bent"], "weights")
    [3, 1]
    """
    if not hasattr(values, "keys"):
        return values
    labels = list(values.keys())
    if len(labels) == len(names) and set(labels) == set(names):
        return [values[label] for label in names]
    if not isinstance(values, Mapping) and labels == list(range(len(labels))):
        return values  # the labels that pandas gives when the user gives none
    raise ValueError(f"{name} names {quoted(labels)}; give one for each of {quoted(names)}.")


class Factor(NamedTuple):
    """The ``levels`` that occur in a column, and each row's level as a code; −1 if missing."""

    levels: tuple[Hashable, ...]
    codes: Integers


def is_categorical(column: object) -> bool:
    """Whether a column is declared categorical, or holds nothing but text or truth values.

    >>> is_categorical(["low", None, "high"]), is_categorical([1, 2, 3])
    (True, False)
    """
    if getattr(getattr(column, "dtype", None), "kind", "O") in "iufcmM" or has_columns(column):
        return False
    if _is_declared(column):
        return True
    items = np.asarray(column, dtype=object)
    present = (item for item in items.flat if not is_missing(item))
    labels = str | bytes | bool | np.bool_
    return isinstance(next(present, None), labels) and all(isinstance(x, labels) for x in present)


def _is_declared(column: object) -> bool:
    return str(getattr(column, "dtype", "")).lower().startswith(("categor", "enum", "dictionary"))


def refuse_numbers_as_text(column: object, levels: Sequence[object], name: str) -> None:
    """Refuse text that mostly spells numbers: it may be codes, or measurements read wrongly."""
    numbers = [level for level in levels if isinstance(level, str) and NUMBER.fullmatch(level)]
    if 2 * len(numbers) > len(levels) and not _is_declared(column):
        odd = [level for level in levels if level not in numbers]
        example = next((level for level in numbers if "," in level), numbers[0])
        raise ValueError(
            f"{name} must hold real numbers or categories, but holds numbers as text, such as "
            f"{example!r}{f' (and {odd[0]!r})' if odd else ''}; {remedy_for_text(example)}. If "
            'they are codes, declare them with .astype("category").'
        )


def as_factor(column: Any, name: str = "x") -> Factor:
    """Any column as a factor. Its levels keep their declared order, and are otherwise sorted.

    >>> as_factor(["low", None, "high", "low"])
    Factor(levels=('high', 'low'), codes=array([ 1, -1,  0,  1]))
    """
    if str(getattr(column, "dtype", "")).lower() == "float32":  # 0.4, and not 0.4000000059604645
        column = np.asanyarray(column).astype(str).astype(float)
    # to_list keeps whole numbers whole beside a missing value.
    array = np.asarray(column.to_list() if hasattr(column, "to_list") else column, dtype=object)
    if np.ma.isMaskedArray(column):
        array[np.ma.getmaskarray(column)] = None
    if array.ndim > 1 and array.shape[1:] != (1,):
        raise ValueError(f"{name} has shape {array.shape}; give one column of labels.")
    items = array.ravel().tolist()
    present = {item for item in set(items) if not is_missing(item)}
    declared = getattr(getattr(column, "dtype", None), "categories", None)
    if hasattr(declared, "to_list"):
        levels = [level for level in declared.to_list() if level in present]  # type: ignore[union-attr]
    else:
        levels = sorted(present, key=lambda level: (isinstance(level, str), level))
    _refuse_stray_labels(levels, _is_declared(column), name)
    code = {level: i for i, level in enumerate(levels)}
    return Factor(tuple(levels), np.array([code.get(item, -1) for item in items], dtype=np.intp))


def _refuse_stray_labels(levels: Sequence[Hashable], declared: bool, name: str) -> None:
    """Refuse a blank label, and one spelt in two ways: either would pass for a level of its own."""
    spellings: dict[str, str] = {}
    for level in (level for level in levels if isinstance(level, str)):
        if not (bare := level.strip()):
            raise ValueError(f"{name} has a blank label; name it, or make it None if missing.")
        # In short codes case has a meaning, as in the genotypes AA, Aa and aa.
        key = bare if declared or len({*bare.casefold()}) < 3 else bare.casefold()
        if (other := spellings.setdefault(key, level)) != level:
            raise ValueError(
                f"{name} has both {other!r} and {level!r}; if they are one label, tidy them with "
                ".str.strip().str.lower(), and otherwise rename one."
            )


def precision(*inputs: object) -> float:
    """The relative rounding error (machine epsilon) of the coarsest float type among the inputs.

    >>> precision([0.1, 0.2]) < 1e-15 < precision([0.1], np.float32([0.2]))
    True
    """
    coarsest = EPSILON
    for data in inputs:
        if has_columns(data):
            coarsest = max(coarsest, precision(*named_columns(data).values()))
        elif (dtype := np.asarray(data).dtype).kind == "f":
            coarsest = max(coarsest, float(np.finfo(dtype).eps))
    return coarsest
