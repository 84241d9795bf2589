"""How a Bayes factor depends on the prior under H1.

As that prior closes in on the null value, B10 tends to 1; as it spreads out, B10 tends to 0
(Bartlett's paradox). Its centre can matter as much: a prior centred on a rate of 1/2 predicts
rare events badly, however wide it is. A conclusion is robust if it holds under every prior that
one could defend.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats, as_sample
from lib.results import Plottable, format_log, read_only
from lib.testing.bayes_factor import BayesFactor


@dataclass(frozen=True)
class Request:
    """A test with its arguments, and the priors to try; None leaves those to the test's rule."""

    test: Callable[..., Any]
    data: tuple[object, ...]
    options: dict[str, Any]
    scales: Floats | None
    centres: Floats | None

    def run(self, **changes: object) -> Any:
        """The test's result, with some options changed."""
        return self.test(*self.data, **self.options | changes)

    def chosen(self, *, centred: bool = False) -> Any:
        """Its result under the chosen prior, which may be ``centred`` on the null for good."""
        if centred and self.centres is not None:
            raise ValueError("This test's prior is centred on the null; leave centres out.")
        if np.ndim(getattr(result := self.run(), "log_b01", 0)):
            raise ValueError("sensitivity takes one test at a time; give numbers, not arrays.")
        return result

    def scales_or(self, default: Floats) -> Floats:
        """The scales asked for, or else these."""
        return read_only(default) if self.scales is None else self.scales

    def centres_or(self, default: Floats) -> Floats:
        """The centres asked for, or else these."""
        return read_only(default) if self.centres is None else self.centres


#: A rule repeats one kind of test over its priors.
Rule: TypeAlias = Callable[[Request], Any]
_Test = TypeVar("_Test", bound=Callable[..., object])
_RULES: dict[Callable[..., object], Rule] = {}


@dataclass(frozen=True, repr=False, eq=False)
class Sensitivity(Plottable):
    """A Bayes factor over a range of priors. ``plot()`` draws it against their scale.

    Attributes
    ----------
    scales : ndarray
        The priors' scales.
    factors : BayesFactor
        One factor for each scale, at the centre of the chosen prior.
    chosen_scale : float
        The scale of the prior that the test was given.
    chosen : BayesFactor
        The factor under that prior.
    parameter : str
        What the scale is, in words.
    centres : ndarray or None
        The priors' centres, if they were varied too.
    by_centre : BayesFactor or None
        One row of factors for each of those centres. The printed range covers them all.
    centre : str
        What the centre is, in words.

    Examples
    --------
    >>> from lib import bf
    >>> rare = bf.sensitivity(bf.two_proportions, 200, 10_000, 260, 10_000)
    >>> print(f"{rare.factors.b10.max():.1f}, {rare.by_centre.b10.max():.1f}")
    0.7, 10.0
    """

    scales: Floats
    factors: BayesFactor
    chosen_scale: float
    chosen: BayesFactor
    parameter: str
    centres: Floats | None = None
    by_centre: BayesFactor | None = None
    centre: str = "its centre"

    def __str__(self) -> str:
        rows = [self.factors] if self.by_centre is None else [self.by_centre, self.factors]
        log_b10 = np.vstack([row.log_b10 for row in rows])
        centres = np.empty(0) if self.centres is None else self.centres

        def at(index: np.intp) -> str:
            row, column = np.unravel_index(index, log_b10.shape)
            centre = f" and {centres[row]:.3g}" if row < centres.size else ""
            return f"{format_log(log_b10[row, column])} (at {self.scales[column]:.3g}{centre})"

        favoured = set(np.ravel(BayesFactor(-log_b10).favours)) - {"neither"}
        verdict = (
            "which hypothesis the data favour depends on the prior"
            if len(favoured) > 1
            else f"the data favour {next(iter(favoured), 'neither')} throughout"
        )
        also = f"\nand {self.centre} {span(centres)}," if centres.size else ""
        return (
            f"{self.chosen}\nAs the {self.parameter} goes {span(self.scales)},{also}\n"
            f"B10 lies between {at(log_b10.argmin())} and {at(log_b10.argmax())}:\n{verdict}."
        )


def span(values: Floats) -> str:
    """Their range, in words."""
    return f"from {values.min():.3g} to {values.max():.3g}"


def sensitivity(
    test: Callable[..., object],
    *data: object,
    scales: ArrayLike | None = None,
    centres: ArrayLike | None = None,
    **options: object,
) -> Sensitivity:
    """Repeat a test over a range of priors.

    Parameters
    ----------
    test : function
        Any test of ``lib.bf``, such as :func:`ttest`.
    *data, **options
        What you would pass to that test.
    scales : array_like, optional
        Values of the test's ``scale``: by default from a tenth of the chosen one to ten times it.
        For a t test with ``prior=``, multiples of that prior's spread about its median. For counts
        the number of observations that the prior is worth, a + b (in a table, ``a`` for each
        cell): by default up to a hundred times the chosen value, which is a narrower prior.
    centres : array_like, optional
        For counts, means of the Beta prior: by default from the chosen mean to the observed rate
        and the null's. For a table, how far the prior's mean moves from equal cells (0) to the
        fit of H0 (1). For a t test with ``prior=``, medians: by default from the chosen one to 0.

    Returns
    -------
    Sensitivity

    Examples
    --------
    >>> from lib import bf
    >>> sensitivity(bf.ttest_from_t, 2.5, 40, scales=[0.5, 1, 2]).factors.b10.round(2)
    array([3.09, 2.11, 1.18])
    """
    if not callable(test) or test not in _RULES:
        names = ", ".join(sorted(f"bf.{known.__name__}" for known in _RULES))
        raise TypeError(
            f"test must be one of {names}, followed by its arguments, as in "
            "sensitivity(bf.binomial, 115, 200)."
        )
    grid = None if scales is None else read_only(as_sample(scales, "scales").copy())
    if grid is not None and grid.min() <= 0:
        raise ValueError(f"scales holds {grid.min():g}; give numbers above 0.")
    middles = None if centres is None else read_only(as_sample(centres, "centres").copy())
    return _RULES[test](Request(test, data, options, grid, middles))


def varied_by(rule: Rule) -> Callable[[_Test], _Test]:
    """Tell :func:`sensitivity` how to vary the prior of the test that this decorates."""

    def register(test: _Test) -> _Test:
        _RULES[test] = rule
        return test

    return register


def scale_rule(
    keyword: str, default: float, parameter: str, powers: tuple[int, int] = (-100, 100)
) -> Rule:
    """The rule for a test whose prior has one scale, under a keyword that takes an array."""

    def rule(request: Request) -> Sensitivity:
        chosen, given = request.chosen(centred=True), request.options.get(keyword)
        scale = default if given is None else float(given)
        grid = request.scales_or(around(scale, powers=powers))
        return Sensitivity(grid, request.run(**{keyword: grid}), scale, chosen, parameter)

    return rule


def around(
    scale: float, up: int = 1, per_decade: int = 40, powers: tuple[int, int] = (-100, 100)
) -> Floats:
    """Scales from a tenth of the one given to 10^up times it, as far as two powers of ten allow."""
    scales = scale * np.logspace(-1, up, (up + 1) * per_decade + 1)
    return scales[(scales >= 10.0 ** powers[0]) & (scales <= 10.0 ** powers[1])]
