"""From samples to the t statistic, of all the data or of the data so far.

    t = (x̄ − μ) √n / s    or    t = (x̄ − ȳ − μ) √N / s,   1/N = 1/n1 + 1/n2,

with s the (pooled) standard deviation. Without equal variances s² = (s1² + s2²)/2 and
s²/N = s1²/n1 + s2²/n2, which gives Welch's t, with Satterthwaite's degrees of freedom.

Each sample is measured from its own first value, in units of the largest such distance, so
neither a large offset nor extreme units cost any digits.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lib.bf.inputs import as_observations, as_pairs, named, rounding
from lib.checks import Floats, Integers, Numbers, as_floats, as_number, quoted
from lib.labelled import (
    align,
    as_factor,
    check_missing,
    is_categorical,
    left_out,
    require_observations,
)
from lib.labelled.columns import refuse_numbers_as_text

_LARGEST_VALUE = 1e307  # differences of such values still fit in a float
_GROUP_CODES = ({0, 1}, {1, 2}, {-1, 1})


class Statistic(NamedTuple):
    """t, which is noncentral t on ``df`` degrees of freedom with noncentrality δ √size."""

    t: Numbers
    size: Numbers
    df: Numbers


def effective_size(n1: Numbers, n2: Numbers = None) -> tuple[Numbers, Numbers]:
    """N, such that t has noncentrality δ √N, and the degrees of freedom."""
    return (n1, n1 - 1) if n2 is None else (n1 * n2 / (n1 + n2), n1 + n2 - 2)


@dataclass(frozen=True)
class Samples:
    """One or two samples, each measured from its first value, in a common unit."""

    groups: tuple[Floats, ...]
    #: What that shift took from x̄ − ȳ − μ.
    offset: float
    #: The position of the first value with which the data vary.
    start: int
    #: The effect size δ and the data, in words.
    effect: str
    data: str
    equal_var: bool

    def statistic(self) -> Statistic:
        """t from all the data."""
        return self._statistic(lambda x: (float(x.size), x.mean(), x.size * x.var()))

    def running_statistic(self) -> tuple[Integers, Statistic]:
        """Each n (per group) from the first at which t exists, and t after that many."""
        looks = np.arange(self.start, max(group.size for group in self.groups))

        def running_moments(x: Floats) -> tuple[Floats, ...]:
            n = np.arange(1.0, x.size + 1)
            means = np.cumsum(x) / n
            squares = np.cumsum((x - means) ** 2 * n / np.maximum(n - 1, 1))  # Welford's update
            seen = np.minimum(looks, x.size - 1)
            return n[seen], means[seen], squares[seen]

        return looks + 1, self._statistic(running_moments)

    def _statistic(self, moments: Callable[[Floats], tuple[Numbers, ...]]) -> Statistic:
        sizes, means, squares = zip(*map(moments, self.groups), strict=True)
        if self.equal_var:
            size, df = effective_size(*sizes)
            variance = sum(squares) / df
        else:
            n = np.array(sizes)
            variances = np.array(squares) / (n - 1)
            variance, of_difference = variances.mean(axis=0), (variances / n).sum(axis=0)
            size = variance / of_difference
            df = 1 / ((variances / n / of_difference) ** 2 / (n - 1)).sum(axis=0)
        difference = self.offset + means[0] - sum(means[1:])
        with np.errstate(over="ignore", divide="ignore"):  # the test refuses an infinite t
            return Statistic(difference / np.sqrt(variance / size), size, df)


def as_samples(
    x: ArrayLike,
    y: ArrayLike | None,
    by: ArrayLike | None,
    paired: bool,
    equal_var: bool,
    mu: float,
    nan_policy: str,
) -> Samples:
    """The data of a t test, checked."""
    mu = as_number(mu, "mu")
    if by is not None:
        if y is not None or paired:
            raise ValueError(
                "by splits x into two independent groups, so leave out y and paired. For pairs, "
                "give each unit a row (DataFrame.pivot), and pass the two columns as x and y."
            )
        data, (first, second) = _split(x, by, nan_policy)
        name, mean = "each group", f"mean of group {first} − mean of group {second}"
    elif y is None:
        if paired:
            raise ValueError("paired is True but y is missing; give both measurements.")
        data, name, mean = [as_observations(x, "x", nan_policy)], "x", "mean of x"
    else:
        _require_two_samples(x, y)
        if paired:
            data, name, mean = as_pairs(x, y, nan_policy), "x − y", "mean of x − y"
        else:
            data = [as_observations(x, "x", nan_policy), as_observations(y, "y", nan_policy)]
            name, mean = "each of x and y", "mean of x − mean of y"
    if not equal_var and (paired or len(data) == 1 or min(map(len, data)) == 1):
        raise ValueError("equal_var=False needs two independent groups, each of 2 values or more.")
    sizes = [sample.size for sample in data[: 1 if paired else 2]]
    given = [x] if paired or y is None else [x, y]
    omitted = sum(np.asarray(sample).size for sample in given) - sum(sizes)
    counts = f"{' and '.join(f'{size:,}' for size in sizes)} {'pairs' if paired else 'values'}"

    magnitudes = [np.maximum.accumulate(np.abs(sample)) for sample in data]
    if max(abs(mu), *(largest[-1] for largest in magnitudes)) > _LARGEST_VALUE:
        raise ValueError("The data or mu exceed 10^307; express them in larger units.")
    if paired:
        data, magnitudes = [data[0] - data[1]], [np.maximum(*magnitudes)]
    if all(sample.size == 1 for sample in data):
        raise ValueError(f"{name} has one value, too few to estimate a variance; give more.")
    groups = [sample - sample[0] for sample in data]
    least = rounding(x, y)
    varied = [np.abs(g) > least * size for g, size in zip(groups, magnitudes, strict=True)]
    starts = [int(differs.argmax()) for differs in varied if differs.any()]
    if not starts:
        raise ValueError(
            f"{name} has zero variance (its values are equal, up to rounding), so t is undefined; "
            "give data that vary."
        )
    unit = max(float(np.abs(group).max()) for group in groups)
    origins = [float(sample[0]) for sample in data]
    if mu:
        mean = f"{mean} {'−' if mu > 0 else '+'} {abs(mu):.12g}"
    return Samples(
        groups=tuple(group / unit for group in groups),
        offset=math.fsum([origins[0], -sum(origins[1:]), -mu]) / unit,
        start=min(starts),
        effect=f"{mean}, in standard deviations{'' if equal_var else ', with unequal variances'}",
        data=f"{counts} of {named(x=x, y=y)}{left_out(omitted)}",
        equal_var=bool(equal_var),
    )


def _split(
    x: ArrayLike, by: ArrayLike, nan_policy: str
) -> tuple[list[Floats], tuple[Hashable, ...]]:
    """The values in each of two groups, and the groups' labels."""
    x, by = align(x=x, by=by)
    values, (levels, codes) = as_floats(x, "x"), as_factor(by, "by")
    if values.shape[:1] != codes.shape:
        raise ValueError(
            f"x has shape {values.shape} and by has {codes.size} labels; give the group of each "
            'value, as in ttest(data["score"], by=data["group"]).'
        )
    require_observations(x, {"x": values})
    check_missing(np.isnan(values).ravel(), "x", nan_policy, x)
    check_missing(codes < 0, "by", nan_policy, by)
    if len(levels) != 2:
        raise ValueError(
            f"by has {len(levels)} levels ({quoted(levels[:5])}); a t test compares two. Keep the "
            "rows of two groups, or compare more with bf.anova."
        )
    names = (f"x (in group {level})" for level in levels)
    return [as_observations(values[codes == i], n, nan_policy) for i, n in enumerate(names)], levels


def _require_two_samples(x: ArrayLike, y: ArrayLike) -> None:
    """Refuse a null value, or the labels of groups, in the place of a sample."""
    for name, sample, other in ("y", y, x), ("x", x, y):
        if np.isscalar(sample) or getattr(sample, "ndim", 1) == 0:
            raise ValueError(
                f"{name} is the single value {sample!s}, where a sample belongs; to test a mean "
                f"against it, write ttest(x, mu={sample!s})."
            )
        if is_categorical(sample) and len(levels := as_factor(sample, name).levels) > 2:
            refuse_numbers_as_text(sample, levels, name)
        if not is_categorical(other) and (is_categorical(sample) or _are_codes(sample, other)):
            raise ValueError(
                f"{name} holds the labels of groups, not measurements; write "
                "ttest(score, by=group). If it does hold measurements, stack both samples in "
                "score, or for pairs pass their differences."
            )


def _are_codes(sample: ArrayLike, other: ArrayLike) -> bool:
    """Whether a sample is all 0 and 1, or the like, beside as many values of another kind."""
    codes, values = np.ravel(as_floats(sample, "x or y")), np.ravel(as_floats(other, "x or y"))
    if codes.size != values.size or codes.size < 4 or abs(codes[0]) > 2 or codes[0] % 1 > 0:
        return False
    levels, values = set(np.unique(codes[~np.isnan(codes)])), values[np.isfinite(values)]
    alike = np.all(values % 1 == 0) and np.isin(values, list(levels)).any()
    return levels in _GROUP_CODES and not alike
