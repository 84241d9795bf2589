"""Turn what users pass into floats and counts, or say what is wrong and how to mend it."""

import functools
import math
import numbers
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from datetime import date, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
if TYPE_CHECKING:

    class FloatOrArray(NDArrayOperatorsMixin, NDArray[Any], float):  # type: ignore[misc]
        """Has the members of both. A union would make every caller say which of them it holds."""

else:
    FloatOrArray = float | np.ndarray
#: A float for one input, and an array for many. ``Any`` lets either stand for it, as in typeshed.
Numbers: TypeAlias = FloatOrArray | Any
#: Every ``rng``: a seed or a generator repeats a result, and None draws afresh, as in scipy.
Seed: TypeAlias = int | np.random.Generator | None
_Numbers = TypeVar("_Numbers", float, Floats)
_Function = TypeVar("_Function", bound=Callable[..., object])
EPSILON = float(np.finfo(float).eps)
#: Arithmetic such as (1 − 0.999) × 1000 misses a whole number by far less; no fraction meant does.
_NEARLY_WHOLE = 1e-9
_REMEDIES: list[tuple[type | tuple[type, ...], str]] = [
    (Mapping, "give one of its columns, as in data[name], or list(data.values())"),
    (Set, "a set has no order and drops repeats, so give a list"),
    (Iterable, "collect its values first, with list(...)"),
    (
        (date, timedelta, np.datetime64, np.timedelta64),
        'choose a unit, as in (times - start) / np.timedelta64(1, "D")',
    ),
    (numbers.Complex, "give its real part or its modulus"),
    (object, "give a number, or a list, array or column of numbers"),
]


class AccuracyError(ArithmeticError):
    """The promised accuracy could not be reached, so no number is given."""


def as_floats(values: object, name: str) -> Floats:
    """Numbers of any type and shape as a float array; a missing value becomes NaN."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, as_floats(values.data, name))
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of unequal length; give a rectangular table.") from None
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    if isinstance(values, str):
        raise ValueError(
            f"{name} must hold real numbers, but is the text {values[:40]!r}; give the numbers "
            "themselves, without quotation marks (for a column of a table, data[name])."
        )
    if isinstance(values, Mapping):  # numpy would take some mappings for their keys
        _as_float(values, name)
    items = np.asarray(values, dtype=object) if array.dtype.kind in "US" else array
    if items.dtype == object:  # a decimal comma explains why the rest of its column is text
        for item in items.flat:
            if isinstance(item, str) and "," in item:
                _as_float(item, name)
    return np.array([_as_float(item, name) for item in items.flat]).reshape(array.shape)


def _as_float(item: object, name: str) -> float:
    if isinstance(item, numbers.Real | Decimal | np.bool_) and not isinstance(item, np.timedelta64):
        return float(item)
    if is_missing(item):
        return math.nan
    if isinstance(item, str | bytes):
        kind, remedy = "text", remedy_for_text(str(item))
    else:
        kind = type(item).__name__
        remedy = next(remedy for kinds, remedy in _REMEDIES if isinstance(item, kinds))
    raise ValueError(
        f"{name} must hold real numbers, but holds the {kind} {str(item)[:40]!r}; {remedy}."
    )


def remedy_for_text(text: str) -> str:
    """What to do about this text, found where a number should be."""
    if re.fullmatch(r"\s*[-+]?\d*,\d+\s*", text):
        return 'read the file with decimal="," (or thousands=",", if that is what the comma marks)'
    return (
        "convert numbers that are held as text with pandas.to_numeric, name a word for a missing "
        "value in na_values= when you read the file, or turn yes and no into booleans with =="
    )


def is_missing(item: object) -> bool:
    """Whether one item is None, NaN or one of pandas' marks for a missing value."""
    if isinstance(item, float | np.floating):
        return math.isnan(item)
    return item is None or type(item).__name__ in ("NAType", "NaTType")


def quoted(names: Iterable[object]) -> str:
    """Names as a list in a sentence."""
    return ", ".join(map(repr, names))


def as_sample(values: object, name: str = "x") -> Floats:
    """A non-empty, one-dimensional sample of finite numbers."""
    sample = np.atleast_1d(as_floats(values, name))
    if sample.size == 0:
        raise ValueError(f"{name} is empty; give at least one observation.")
    if sample.ndim == 2 and sample.shape[1] == 1:
        sample = sample[:, 0]
    if sample.ndim != 1:
        raise ValueError(f"{name} has shape {sample.shape}; give one column of observations.")
    finite = np.isfinite(sample)
    if not finite.all():
        at = int(finite.argmin())
        raise ValueError(
            f"{name} has a missing or infinite value ({sample[at]} at position {at}); "
            "correct or drop that observation."
        )
    return sample


def as_number(value: object, name: str) -> float:
    """One finite number."""
    if not isinstance(value, float):
        if (array := as_floats(value, name)).ndim:
            raise ValueError(f"{name} has shape {array.shape}; give a single number.")
        value = float(array)
    if not math.isfinite(value):
        raise ValueError(f"{name} is {value}; give a finite number.")
    return float(value)


def as_positive(value: object, name: str) -> float:
    """One finite number above 0."""
    number = as_number(value, name)
    if number <= 0:
        raise ValueError(f"{name} is {number:g}; give a number above 0.")
    return number


def as_probability(value: object, name: str, *, ends: bool = False) -> float:
    """One number between 0 and 1; ``ends`` allows 0 and 1 themselves."""
    number = as_number(value, name)
    if not (0 <= number <= 1 if ends else 0 < number < 1):
        span = "from 0 to 1" if ends else "strictly between 0 and 1"
        raise ValueError(f"{name} is {number:g}; give a number {span}.")
    return number


def as_count(value: object, name: str, *, least: int = 0) -> int:
    """One whole number, of any numeric type, as a Python int."""
    number = snap_to_whole(as_number(value, name))
    if not number.is_integer() or number < least:
        raise ValueError(f"{name} is {number:.15g}; give a whole number, {least} or more.")
    return int(value) if isinstance(value, numbers.Integral) else int(number)


def snap_to_whole(values: _Numbers) -> _Numbers:
    """Floats, with those that miss a whole number only by rounding put onto it.

    >>> 0.07 * 100, snap_to_whole(0.07 * 100), snap_to_whole(7.001)
    (7.000000000000001, 7.0, 7.001)
    """
    if isinstance(values, float) and values.is_integer():
        return values
    whole = np.rint(values) + 0.0  # no negative zero
    near = np.isclose(values, whole, rtol=2 * EPSILON, atol=_NEARLY_WHOLE)
    if isinstance(values, float):
        return float(whole) if near else values
    return np.where(near, whole, values)


def as_choice(value: object, name: str, allowed: Collection[str]) -> str:
    """One of the allowed words."""
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} is {value!r}; give one of {quoted(allowed)}.")
    return value


def draws_also_named(synonym: str) -> Callable[[_Function], _Function]:
    """Let a function take its ``draws``, the size of its simulation, under a second keyword."""

    def decorate(function: _Function) -> _Function:
        @functools.wraps(function)
        def call(*arguments: object, **options: object) -> object:
            renamed = {"draws": options.pop(synonym)} if synonym in options else {}
            return function(*arguments, **options, **renamed)

        return cast(_Function, call)

    return decorate
