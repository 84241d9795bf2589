"""The predictors of a regression as a design matrix, and new rows coded in the same way.

A column of numbers, or of truth values, is one column of the matrix. A factor has an indicator
for each level; beside an intercept the first level, its reference, needs none.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, as_floats, as_sample, quoted
from lib.labelled import (
    as_factor,
    has_columns,
    is_categorical,
    named_columns,
    precision,
    require_observations,
)
from lib.labelled.columns import refuse_numbers_as_text
from lib.labelled.rows import Labels, reordered, reorderings, row_labels

#: A data frame, a dict of columns, a matrix or one column. A polars frame is array-like too.
Predictors: TypeAlias = ArrayLike | Mapping[Any, ArrayLike]
_MOST_LEVELS = 1000  # a column with more identifies rows; it does not group them


class Term(NamedTuple):
    """A predictor: the names of its ``columns`` in the matrix, and a factor's ``levels``."""

    name: str
    columns: tuple[str, ...]
    levels: tuple[Hashable, ...] = ()
    #: What it is the product of, if it comes from a formula, and which of those are factors.
    parts: frozenset[str] = frozenset()
    factors: frozenset[str] = frozenset()
    epsilon: float = precision()

    def read(self, column: ArrayLike, name: str) -> np.ndarray:
        """These values as numbers or, for a factor, as positions among its levels."""
        if not self.levels:
            if factor_levels(column, name):
                raise ValueError(f"{name} holds categories, but the model took it for numbers.")
            return as_sample(column, name)
        levels, codes = as_factor(column, name)
        as_sample(np.where(codes < 0, np.nan, 0), name)  # refuses a missing label
        if unseen := [level for level in levels if level not in self.levels]:
            raise ValueError(f"{name} holds {quoted(unseen)}; give one of {quoted(self.levels)}.")
        return np.array([self.levels.index(level) for level in levels])[codes]

    def code(self, column: ArrayLike, name: str) -> Floats:
        """The term's columns of the matrix, for these values."""
        values, indicated = self.read(column, name)[:, None], np.arange(len(self.levels))
        return 1.0 * (values == indicated[-len(self.columns) :]) if self.levels else values


@dataclass(frozen=True, eq=False)
class Table:
    """A design matrix without an intercept; ``labelled`` if the user named its terms."""

    values: Floats
    terms: tuple[Term, ...]
    labelled: bool
    rows: Labels
    #: Codes new rows, for a table that comes from a formula.
    formula: Callable[[Predictors], Floats] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the columns."""
        return tuple(name for term in self.terms for name in term.columns)

    def references(self) -> list[int]:
        """The columns that indicate the first level of a factor."""
        starts = np.cumsum([0] + [len(term.columns) for term in self.terms]).tolist()
        whole = [len(term.columns) == len(term.levels) for term in self.terms]
        return [start for start, is_whole in zip(starts, whole, strict=False) if is_whole]

    def without_references(self) -> Table:
        """The table for a model with an intercept."""
        if not (references := self.references()):
            return self
        if lone := [term.name for term in self.terms if len(term.levels) == 1]:
            raise ValueError(f"X's column {lone[0]!r} is constant, with one level; drop it.")
        terms = tuple(
            term._replace(columns=term.columns[bool(term.levels) :]) for term in self.terms
        )
        return replace(self, values=np.delete(self.values, references, axis=1), terms=terms)

    def paired(self, y: ArrayLike) -> ArrayLike:
        """y in the order of the rows."""
        return reordered(y, "y", reorderings(self.rows | row_labels(y=y)))

    def response(self, y: ArrayLike) -> Floats:
        """One finite response for each row, in the order of the rows."""
        y = self.paired(y)
        if factor_levels(y, "y"):
            raise ValueError(
                "y holds categories, and a linear model needs numbers; for two categories use "
                'all_subsets(..., family="logistic"), or code them as 0 and 1.'
            )
        response = as_sample(y, "y")
        if len(response) != len(self.values):
            raise ValueError(
                f"y has {len(response)} values but X has {len(self.values)} rows; "
                "give one response for each row."
            )
        require_observations(y, {"y": response})
        return response

    def rows_like(self, new: Predictors) -> Floats:
        """New rows with this table's columns, matched by name where both have names."""
        if self.formula is not None:
            return self.formula(new)
        if not self.terms:
            column = next(iter(new.values()), 0) if isinstance(new, Mapping) else new
            return np.empty((len(np.array(column, ndmin=1)), 0))
        names = [term.name for term in self.terms]
        columns = pick_columns(new, names) if self.labelled else None
        if columns is None:
            columns = self._by_position(new, names)
        return _coded(self.terms, columns, "new")

    def _by_position(self, new: Predictors, names: list[str]) -> list[ArrayLike]:
        if has_columns(new):
            columns = list(named_columns(new, "new").values())
        else:
            factors = any(term.levels for term in self.terms)
            matrix = np.asarray(new, dtype=object) if factors else as_floats(new, "new")
            columns = _split(np.atleast_2d(matrix) if len(names) > 1 else matrix, "new")
        if len(columns) != len(names):
            raise ValueError(f"new has {len(columns)} columns; give {len(names)}: {quoted(names)}.")
        return columns


def column_name(column: object) -> str | None:
    """The name of a pandas or polars Series, if it has one."""
    name = None if has_columns(column) else getattr(column, "name", None)
    return None if name is None else str(name) or None


def pick_columns(new: Any, names: list[str]) -> list[ArrayLike] | None:
    """The columns of ``new`` with these names, or None if it has no names to go by."""
    if has_columns(new):
        if isinstance(new, Mapping):  # columns that the model does not use need not pair up
            new = {label: column for label, column in new.items() if str(label) in names}
        columns = named_columns(new, "new")
    elif hasattr(new, "keys") and (len(names) > 1 or names[0] in new.index):  # one row of a frame
        columns = {str(label): value for label, value in new.items()}
    elif isinstance(name := getattr(new, "name", None), str) and name:
        columns = {name: new}
    else:
        return None
    if missing := [name for name in names if name not in columns]:
        raise ValueError(f"new lacks {quoted(missing)}; give every predictor's column by its name.")
    return [columns[name] for name in names]


def as_table(X: Any) -> Table:
    """A data frame, a dict of columns, a matrix or one column; unnamed columns are x1, x2, ..."""
    name = column_name(X)
    labelled = has_columns(X) or name is not None
    if has_columns(X):
        columns = named_columns(X, "X")
    elif name or (is_categorical(X) and np.ndim(X) == 1):
        columns = {name or "x1": X}
    else:
        matrix = X if type(X) is np.ndarray and X.dtype.kind == "f" else as_floats(X, "X")
        columns = {f"x{j + 1}": column for j, column in enumerate(_split(matrix, "X"))}
    terms = []
    for name, column in columns.items():
        levels = factor_levels(column, f"X's column {name!r}")
        names = tuple(f"{name}[{level}]" for level in levels) or (name,)
        terms.append(Term(name, names, levels, epsilon=precision(column)))
    values = _coded(tuple(terms), list(columns.values()), "X") if terms else np.empty((len(X), 0))
    return Table(values, tuple(terms), labelled, row_labels(X=X))


def factor_levels(column: ArrayLike, name: str) -> tuple[Hashable, ...]:
    """The levels of a factor; none for numbers, or for truth values, which count as 0 and 1."""
    if not is_categorical(column):
        return ()
    levels = as_factor(column, name).levels
    refuse_numbers_as_text(column, levels, name)
    if len(levels) > _MOST_LEVELS:
        raise ValueError(
            f"{name} has {len(levels):,} categories; drop it if it only identifies the rows, or "
            f"merge them into at most {_MOST_LEVELS:,}."
        )
    return () if all(isinstance(level, bool | np.bool_) for level in levels) else levels


def _split(matrix: np.ndarray, name: str) -> list[ArrayLike]:
    if matrix.ndim > 2:
        raise ValueError(f"{name} has shape {matrix.shape}; give a row for each observation.")
    return list(np.atleast_2d(matrix.T))


def _coded(terms: tuple[Term, ...], columns: list[ArrayLike], name: str) -> Floats:
    blocks = [
        term.code(column, f"{name}'s column {term.name!r}").T
        for term, column in zip(terms, columns, strict=True)
    ]
    if len(lengths := {block.shape[1] for block in blocks}) > 1:
        raise ValueError(f"{name} has columns of lengths {sorted(lengths)}; make them equal.")
    return np.vstack(blocks).T
