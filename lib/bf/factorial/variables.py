"""Read each column as a factor, a random factor or a covariate, and refuse to guess."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import helmert

from lib.bf.factorial.terms import Formula
from lib.checks import Floats, Mask, as_floats, as_sample
from lib.labelled import as_factor, complete_rows, is_categorical, precision, require_observations
from lib.labelled.columns import refuse_numbers_as_text
from lib.labelled.formulas import columns_read, evaluated, explained, read_formula, require_columns

_FEW_LEVELS = 6  # so few numbers, each of them repeated, are the levels of a design
_MANY_VALUES = 12  # more than this are measurements, unless they are numbered off
_SUBJECT = re.compile(r"(subj(ect)?|patient|participant|person|animal|rat|mouse)?\W?_?(id)?", re.I)
_GROUP = re.compile(r"group|arm|cohort|sex|gender|genotype|strain|species", re.I)
_LABELS = re.compile(rf"{_SUBJECT.pattern}|{_GROUP.pattern}|site|school|.*[\W_](id|code)", re.I)


class Variable(NamedTuple):
    """A factor's ``values`` are codes for its ``levels``; a covariate has no levels."""

    name: str
    values: NDArray[Any]
    levels: tuple[Hashable, ...] = ()
    random: bool = False

    @property
    def kind(self) -> str:
        """Which prior scale the variable's effects have."""
        return "random" if self.random else "fixed" if self.levels else "covariate"

    @property
    def width(self) -> int:
        """The number of free effects."""
        return len(self.levels) - (not self.random) if self.levels else 1

    @property
    def coding(self) -> Floats:
        """The effect of each level, from the free effects: a fixed factor's sum to zero."""
        if not self.levels:
            spread = np.ptp(self.values)  # the squares of tiny units would underflow
            return np.array([[1 / spread / np.std((self.values - self.values[0]) / spread)]])
        return np.eye(self.width) if self.random else helmert(len(self.levels)).T

    def columns(self) -> Floats:
        """The main effect's columns of X; a covariate is centred and scaled."""
        if self.levels:
            return self.coding[self.values]
        return (self.values - self.values.mean())[:, None] * self.coding

    def varies(self, other: Variable) -> bool:
        """Whether ``other`` takes two values within some level of this factor."""
        return bool((self.each(other.values)[self.values] != other.values).any())

    def each(self, values: NDArray[Any]) -> NDArray[Any]:
        """One of ``values`` for each level."""
        found = np.empty(len(self.levels), values.dtype)
        found[self.values] = values
        return found

    def in_rows(self, rows: Mask) -> Variable:
        """The variable in some of the rows, without the levels that these lack."""
        if not self.levels:
            return self._replace(values=self.values[rows])
        present, codes = np.unique(self.values[rows], return_inverse=True)
        return self._replace(values=codes, levels=tuple(self.levels[k] for k in present))


def read_variables(
    formula: Formula, data: Mapping[str, Any], random: Sequence[str], nan_policy: str
) -> tuple[Floats, dict[str, Variable], int]:
    """The response, the other columns by name, and the number of rows left out."""
    names = list(dict.fromkeys(name for term in formula.terms for name in term))
    parts = {name: _parts(name, data) for name in random}
    if formula.response in parts:
        raise ValueError(f"{formula.response} is the response; name the subjects in random=.")
    for name, own in parts.items():
        if fixed := [x for x in own if x in names and x not in parts and _SUBJECT.fullmatch(x)]:
            raise ValueError(f"{fixed[0]} is random, as {name}; leave it out of the formula.")
    if (given := data.get(formula.response)) is not None:
        y = as_floats(given, formula.response)
        require_observations(given, {formula.response: y}, repeats=bool(random))
    used = dict.fromkeys([*formula.columns, *chain(*parts.values())])
    (columns,), omitted = complete_rows(nan_policy, data={name: data[name] for name in used})
    subjects = dict(_subjects(own, columns) for own in parts.values())
    computed = {
        x: _computed(x, data, columns) for x in (formula.response, *names) if x not in columns
    }
    columns |= subjects | computed
    y = as_sample(columns[formula.response], formula.response)
    if y.size < 3:
        raise ValueError(f"data has {y.size} complete rows; give at least 3.")
    variables = {}
    for name in dict.fromkeys([*names, *subjects]):
        if name in subjects or formula.marks.get(name) == "C" or is_categorical(columns[name]):
            if formula.marks.get(name) == "I":
                raise ValueError(f"{name} holds categories, so it has no slope; drop the I().")
            levels, codes = as_factor(columns[name], name)
            if name not in subjects and name not in formula.marks and len(levels) > _FEW_LEVELS:
                refuse_numbers_as_text(columns[name], levels, name)
            variables[name] = Variable(name, codes, levels, name in subjects)
        else:
            variables[name] = Variable(name, as_sample(columns[name], name))
    require_variation(Variable(formula.response, y), precision(columns[formula.response]))
    for name, variable in variables.items():
        if not variable.levels:
            require_variation(variable, precision(columns[name]))
            if name not in formula.marks | computed and _are_codes(variable, variables.values()):
                levels, codes = as_factor(columns[name], name)
                variables[name] = Variable(name, codes, levels)
    _refuse_reused_labels(variables.values())
    return y, variables, omitted


def _parts(name: str, data: Mapping[str, Any]) -> list[str]:
    """The columns that make up a random factor such as "id" or "group:id"."""
    parts = [name] if name in data else [part.strip("` ") for part in name.split(":")]
    require_columns(parts, data)
    return parts


def _subjects(parts: list[str], data: Mapping[str, Any]) -> tuple[str, Any]:
    """A random factor's name and labels. Those of "group:id" differ between the groups."""
    *groups, own = parts
    if not groups:
        return own, data[own]
    rows = zip(*(as_factor(data[part], part).codes.tolist() for part in parts), strict=True)
    return f"{own}({', '.join(groups)})", [*map(str, rows)]


def _computed(expression: str, names: Collection[str], data: Mapping[str, Any]) -> Floats:
    """A column such as log(x)."""
    terms = read_formula(f"{{{expression}}} ~ 1", names).lhs
    inputs = {name: as_floats(data[name], name) for name in columns_read(terms, data)}
    with explained(expression, names):
        values = np.asarray(evaluated(terms, inputs), float)
    if values.shape[1] != 1:
        raise ValueError(
            f"{expression} makes {values.shape[1]} columns; add it to the data as one column of "
            "labels, or as a column for each covariate."
        )
    return as_sample(values, expression)


def _refuse_reused_labels(variables: Collection[Variable]) -> None:
    """Refuse subjects who are measured repeatedly in several groups: these reuse their labels.

    Such data look just like a design within subjects, so only the columns' names can show it.
    """
    for subject in (v for v in variables if v.random and _SUBJECT.fullmatch(v.name)):
        for group in (v for v in variables if v.levels and _GROUP.fullmatch(v.name)):
            cells = np.unique(subject.values * len(group.levels) + group.values).size
            if len(subject.levels) < cells < subject.values.size:
                raise ValueError(
                    f"The same {subject.name} occurs in more than one {group.name}. If each "
                    f'{group.name} numbers its own, write random="{group.name}:{subject.name}"; '
                    f'if they really are the same, rename {group.name} to "condition".'
                )


def require_variation(variable: Variable, rounding: float = 0.0) -> None:
    """Refuse a column that is constant, and a random factor that only numbers the rows."""
    name, values = variable.name, as_sample(variable.values, variable.name)
    if np.ptp(values) <= 4 * rounding * np.abs(values).max():
        raise ValueError(f"{name} is the same in every row; give a column that varies.")
    if len(variable.levels) == values.size:
        remedy = "leave it out, as the error stands for it"
        if not variable.random:
            remedy += ", or convert it to numbers if it was measured"
        raise ValueError(f"{name} has a level of its own in every row; {remedy}.")


def _are_codes(variable: Variable, others: Collection[Variable]) -> bool:
    """Whether a column of numbers holds the levels of a factor, and not measurements."""
    values = variable.values
    for subject in others:  # something measured once on each subject counts once for each
        if subject.random and len(subject.levels) < values.size and not subject.varies(variable):
            values = subject.each(variable.values)
    distinct, counts = np.unique(values, return_counts=True)
    repeated, even = counts.min() > 1, 2 * counts.min() >= counts.max()
    if distinct.size == 2 or (repeated and (distinct.size <= _FEW_LEVELS or np.ptp(counts) == 0)):
        return True
    whole = (distinct % 1 == 0).all()
    dense = whole and np.ptp(distinct) < 1.25 * distinct.size
    most = _MANY_VALUES if dense or np.median(counts) > 1 else _FEW_LEVELS
    few = distinct.size <= min(most, 0.7 * values.size)
    numbered = (dense and distinct[0] in (0, 1)) or (whole and _LABELS.fullmatch(variable.name))
    if numbered or few or (whole and repeated and even):
        name = variable.name if variable.name.isidentifier() else f"`{variable.name}`"
        raise ValueError(
            f"{variable.name} holds {distinct.size} different numbers, from {distinct[0]:g} to "
            f"{distinct[-1]:g}, which may be codes. Write C({name}) for a factor or I({name}) for "
            "a slope; if they are subjects, name the column in random=."
        )
    return False


def describe(variable: Variable, others: Collection[Variable]) -> str:
    """How a column was read."""
    if variable.random:
        return f"random factor with {len(variable.levels)} levels"
    sides = [
        f"{'within' if subject.varies(variable) else 'between'} {subject.name}"
        for subject in others
        if subject.random
    ]
    if not variable.levels:
        return ", ".join(["covariate, with a slope", *sides])
    shown = ", ".join(map(str, variable.levels[:_FEW_LEVELS]))
    more = ", ..." if len(variable.levels) > _FEW_LEVELS else ""
    return ", ".join([f"factor with {len(variable.levels)} levels ({shown}{more})", *sides])
