"""Check the data, summaries and priors that the ready-made Bayes factors take.

A summary is one number or an array. One number stays a Python float, which keeps a single test
fast; the formulas are written once, for both.
"""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import (
    EPSILON,
    AccuracyError,
    Floats,
    Mask,
    Numbers,
    as_choice,
    as_floats,
    as_sample,
    snap_to_whole,
)
from lib.labelled import align, align_cells, check_missing, precision, require_observations
from lib.regions import REALS, Region, theta
from lib.testing.bayes_factor import BayesFactor

_Test = TypeVar("_Test", bound=Callable[..., BayesFactor])
Alternative: TypeAlias = Literal["two-sided", "greater", "less"]

#: The side on which H1 lies, for each alternative.
SIDES = {"two-sided": 0, "greater": 1, "less": -1}
#: How H1 relates the parameter to its null value, for each side.
RELATIONS = {0: "≠", 1: ">", -1: "<"}
#: Beyond this size, the rounding of n × p0 alone would spoil the promised accuracy.
LARGEST_COUNT = 1e12


def as_side(alternative: str) -> int:
    """0 for a two-sided test, 1 for "greater" and -1 for "less"."""
    return SIDES[as_choice(alternative, "alternative", SIDES)]


def beyond(null: float, side: int) -> Region:
    """Where H1 puts the parameter."""
    return REALS if not side else theta > null if side > 0 else theta < null


def alternative_in_words(symbol: str, side: int, null: str, prior: str) -> str:
    """H1, with its prior."""
    return f"{symbol} {RELATIONS[side]} {null}, with {prior}{' cut to that side' if side else ''}"


def case_by_case(formula: Callable[..., float], *summaries: Numbers) -> Numbers:
    """A formula for single numbers, on summaries that broadcast."""
    cases = np.broadcast(*summaries)
    return np.reshape([formula(*case) for case in cases], cases.shape)


def log_ratio(log_m0: float, log_m1: float, tolerance: float) -> float:
    """log B01, unless rounding in two huge logarithms has spoilt their difference."""
    if 4 * EPSILON * abs(log_m0) > tolerance * max(1, abs(log_m0 - log_m1)):
        raise AccuracyError("The data are too far from both hypotheses to compare them accurately.")
    return log_m0 - log_m1


def as_summary(values: ArrayLike, name: str) -> Numbers:
    """A Python float, or an array of floats."""
    if type(values) is float or (type(values) is int and abs(values) <= LARGEST_COUNT):
        return float(values)
    summary = as_floats(values, name)
    return summary.copy() if summary.ndim else float(summary)  # an estimate may read it later


def labelled_summaries(test: _Test) -> _Test:
    """Pair a test's pandas arguments by their labels, and put those labels on its factors."""
    signature = inspect.signature(test)

    @functools.wraps(test)
    def call(*summaries: object, **options: Any) -> BayesFactor:
        for argument in (*summaries, *options.values()):
            if hasattr(argument, "iloc"):
                break
        else:
            return test(*summaries, **options)
        given = signature.bind(*summaries, **options).arguments
        cells = {name: value for name, value in given.items() if name != "null_interval"}
        cells = dict(zip(cells, align_cells(**cells), strict=True))
        return _with_labels(
            test(**given | cells), [c for c in cells.values() if hasattr(c, "iloc")]
        )

    return cast(_Test, call)


def _with_labels(factor: BayesFactor, labelled: list[Any]) -> BayesFactor:
    import pandas as pd  # loaded already, since the user holds one of its objects

    shape = np.shape(factor.log_b01)
    positions = [pd.RangeIndex(length) for length in shape]
    axes = positions.copy()
    for data in reversed(labelled):
        for axis in range(-data.ndim, 0):
            if data.shape[axis] == shape[axis]:
                axes[axis] = data.axes[axis]
    if len(shape) > 2 or all(a.equals(b) for a, b in zip(axes, positions, strict=True)):
        return factor  # pandas gives an array those same labels
    kind: Any = pd.Series if len(shape) == 1 else pd.DataFrame
    return replace(factor, log_b01=kind(factor.log_b01, *axes))


def require(holds: bool | np.bool_ | Mask, values: Numbers, name: str, remedy: str) -> None:
    """Raise ValueError, naming the first value for which ``holds`` is false."""
    if holds is True or np.asarray(holds).all():
        return
    at = np.unravel_index(np.argmin(holds), np.shape(holds))
    value = np.broadcast_to(values, np.shape(holds))[at]
    where = f" at position {', '.join(map(str, at))}" if at else ""
    raise ValueError(f"{name} is {value:.15g}{where}; {remedy}.")


def as_counts(values: ArrayLike, name: str, least: int = 0) -> Numbers:
    """Whole numbers of any type, as floats, so that no product can overflow."""
    counts = as_summary(values, name)
    remedy = f"give a whole number from {least} to 10^12"
    require((counts > least - 1e-9) & (counts <= LARGEST_COUNT), counts, name, remedy)
    if (whole := counts % 1 == 0) is not True and not np.all(whole):
        counts = snap_to_whole(counts)
        require(counts % 1 == 0, counts, name, remedy)
    return counts


def as_successes(k: Numbers, n: Numbers, k_name: str, n_name: str) -> tuple[Numbers, Numbers]:
    """Counts of successes and of trials."""
    k, n = as_counts(k, k_name), as_counts(n, n_name, least=1)
    common_shape(**{k_name: k, n_name: n})
    require(k <= n, k, k_name, f"there cannot be more successes than trials ({n_name})")
    return k, n


def as_prior_parameter(
    values: ArrayLike, name: str, powers: tuple[int, int], *, flat: float
) -> Numbers:
    """A parameter between two powers of ten, of a prior that turns improper at ``flat``."""
    parameter = as_summary(values, name)
    require(
        parameter != flat,
        parameter,
        name,
        "that prior is improper (flat), so its marginal likelihood holds an arbitrary constant "
        "and no Bayes factor exists. Give a proper prior",
    )
    low, high = powers
    within = (parameter >= 10.0**low) & (parameter <= 10.0**high)
    require(within, parameter, name, f"give a positive number, from 10^{low} to 10^{high}")
    return parameter


def as_scale(values: ArrayLike, name: str = "scale") -> Numbers:
    """The scale of a prior on effects."""
    return as_prior_parameter(values, name, (-100, 100), flat=math.inf)


def common_shape(**summaries: Numbers) -> tuple[int, ...]:
    """The shape to which the summaries broadcast."""
    shapes = {name: s.shape for name, s in summaries.items() if isinstance(s, np.ndarray)}
    try:
        return np.broadcast_shapes(*shapes.values()) if shapes else ()
    except ValueError:
        listing = ", ".join(f"{name} has shape {shape}" for name, shape in shapes.items())
        raise ValueError(f"{listing}; give shapes that broadcast together.") from None


def in_words(summary: Numbers, name: str) -> str:
    """One number as itself; an array by its name."""
    if isinstance(summary, np.ndarray):
        return name
    return f"{summary:.{16 if abs(summary - 1) < 1e-5 else 6}g}"  # a rate never rounds to 1


def named(**columns: object) -> str:
    """Some arguments in words, with the names of their columns: "after (x) and before (y)"."""
    names = {key: getattr(data, "name", None) for key, data in columns.items() if data is not None}
    return " and ".join(
        f"{name} ({key})" if name and isinstance(name, str) else key for key, name in names.items()
    )


def rounding(*data: object) -> float:
    """Differences below this share of the values' size are rounding, not variation."""
    return 2 * precision(*data)


def as_observations(values: ArrayLike, name: str, nan_policy: str) -> Floats:
    """A sample, with its missing values refused or left out."""
    (sample,) = _complete_cases(nan_policy, **{name: values})
    return sample


def as_pairs(x: ArrayLike, y: ArrayLike, nan_policy: str) -> list[Floats]:
    """Two samples, paired by their labels if any, with incomplete pairs refused or left out."""
    x, y = align(x=x, y=y)
    return _complete_cases(nan_policy, x=x, y=y)


def _complete_cases(nan_policy: str, **columns: ArrayLike) -> list[Floats]:
    given = {name: as_floats(values, name) for name, values in columns.items()}
    gaps = [np.isnan(floats) for floats in given.values()]
    samples = [as_sample(np.where(np.isnan(x), 0.0, x), name) for name, x in given.items()]
    if samples[0].size != samples[-1].size:
        raise ValueError(
            f"x has {samples[0].size} values and y has {samples[-1].size}; "
            "give one value of each for every pair."
        )
    labelled = next((data for data in columns.values() if hasattr(data, "iloc")), None)
    require_observations(labelled, given)
    for name, gap in zip(given, gaps, strict=True):
        check_missing(gap, name, nan_policy, columns[name])
    complete = ~(gaps[0].ravel() | gaps[-1].ravel())
    if not complete.any():
        raise ValueError(f"Every observation of {' and '.join(columns)} has a missing value.")
    return [sample[complete] for sample in samples]
