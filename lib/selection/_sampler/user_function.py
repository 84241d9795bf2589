"""Call a user's function on many points, whichever way it was written.

It may take rows of parameters or one point, as an array or, if they have names, by name. A trial
on d + 2 points tells which. A function of one point can return as many values as there are rows
by accident, so a function of rows must also give the same values when the first row is left out.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from lib.checks import Floats, as_floats

UserFunction: TypeAlias = Callable[..., Any]
#: Maps an (m, d) array to m values.
RowFunction: TypeAlias = Callable[[Floats], Floats]
#: The shape of each named parameter, in the order of the columns.
Shapes: TypeAlias = Mapping[str, tuple[int, ...]]

_BATCH = 256  # rows for each call: the user's own arrays may hold a row for every observation
_QUIET_SECONDS = 2
_UNDEFINED = ArithmeticError, ValueError  # what ``math`` and ``linalg`` raise in place of NaN


def on_rows(
    function: UserFunction, name: str, trial: Floats, shapes: Shapes | None = None
) -> RowFunction:
    """``function`` as a function of rows. ``trial`` holds d + 2 or more different valid points."""
    if not callable(function):
        raise TypeError(
            f"{name} is a {type(function).__name__}; give a function of the parameters."
        )
    forms: dict[str, UserFunction] = {"an array": function}
    if shapes:
        forms["a dict"] = lambda x: function(_by_name(x, shapes))
        forms = {"keywords": lambda x: function(**_by_name(x, shapes))} | forms
    failures: dict[str, Exception] = {}
    for form, call in forms.items():
        try:
            whole, part = _values(call, trial), _values(call, trial[1:])
            if np.allclose(whole[1:], part, rtol=1e-6, atol=1e-9, equal_nan=True):
                return partial(_batched, call)
            raise ValueError("the value for one row depends on the other rows")
        except Exception as error:  # whatever the user's code raises on the wrong kind of input
            failures[f"rows as {form}"] = error
    for form, call in forms.items():
        try:
            if not np.isfinite(_one_by_one(call, trial)).any():
                with np.errstate(all="ignore"):
                    _one_value(call, trial[0])  # shows what went wrong, if anything did
            return partial(_one_by_one, call)
        except Exception as error:
            failures[f"one point as {form}"] = error
    attempts = "".join(f"\n  given {form}: {error!r:.200}" for form, error in failures.items())
    raise ValueError(
        f"{name} must map one point of {trial.shape[1]} parameters to one number, or an (m, "
        f"{trial.shape[1]}) array to one value for each row; sum over the data.{attempts}"
    ) from failures["one point as an array"]


def _by_name(x: Floats, shapes: Shapes) -> dict[str, Floats]:
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    blocks = zip(shapes.items(), np.split(x, ends[:-1], axis=-1), strict=True)
    return {name: block.reshape(x.shape[:-1] + shape)[()] for (name, shape), block in blocks}


def _batched(call: UserFunction, x: Floats) -> Floats:
    starts = range(0, len(x), _BATCH)
    return np.concatenate([[], *(_or_nan(call, x[at : at + _BATCH]) for at in starts)])


def _or_nan(call: UserFunction, rows: Floats) -> Floats:
    """NaN for each row at which the function fails, as a Cholesky factor may do far out."""
    try:
        return _values(call, rows)
    except _UNDEFINED:
        if len(rows) == 1:
            return np.array([math.nan])
        return np.concatenate([_or_nan(call, half) for half in np.array_split(rows, 2)])


def _values(call: UserFunction, rows: Floats) -> Floats:
    with np.errstate(all="ignore"):  # the search goes far out, where overflow is no fault
        values = as_floats(call(rows.copy()), "The function's value")
    if values.size != len(rows) or values.squeeze().ndim > 1:
        raise TypeError(f"it returned shape {values.shape} for {len(rows)} rows")
    return values.ravel()


def _one_value(call: UserFunction, point: Floats) -> float:
    value = as_floats(call(point.copy()), "The function's value")
    if value.size != 1:
        raise ValueError(f"it returned shape {value.shape} for one point")
    return float(value.item())


def _one_by_one(call: UserFunction, x: Floats) -> Floats:
    values = np.empty(len(x))
    with np.errstate(all="ignore"):
        for i, point in enumerate(x):
            try:
                values[i] = _one_value(call, point)
            except _UNDEFINED:
                values[i] = math.nan
    return values


@contextmanager
def progress_counter(shown: bool) -> Iterator[Callable[[int], object]]:
    """A function that counts evaluations, on a line that appears after two seconds."""
    from tqdm import tqdm  # here, because it slows every import of the library

    with tqdm(
        unit=" evaluations", unit_scale=True, delay=_QUIET_SECONDS, leave=False, disable=not shown
    ) as line:
        yield line.update
