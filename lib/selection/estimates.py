"""Marginal likelihoods and Bayes factors that were simulated, with their standard errors."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np

from lib.checks import AccuracyError, Floats, Numbers, as_floats
from lib.results import Result, format_log, plain
from lib.testing.bayes_factor import BayesFactor, Words, grade
from lib.testing.loss import ZERO_ONE, Loss

_ERRORS = 2  # a verdict must hold this many standard errors either way


class EstimatedProbability(float):
    """A simulated probability, with the ``interval`` that two standard errors allow."""

    interval: tuple[float, float]

    @property
    def error(self) -> float:
        """Its standard error: a quarter of the interval."""
        return (self.interval[1] - self.interval[0]) / (2 * _ERRORS)

    def __repr__(self) -> str:
        low, high = self.interval
        return f"{float(self):.4g} ({low:.4g} to {high:.4g} within two standard errors)"


@dataclass(frozen=True, repr=False, eq=False)
class EstimatedBayesFactor(BayesFactor):
    """A simulated :class:`BayesFactor`; ``error`` is the standard error of its logarithm.

    It gives a verdict or a decision only if that holds two standard errors either way, and its
    ``p0()`` and ``p1()`` carry an ``error`` and an ``interval``.

    Examples
    --------
    >>> EstimatedBayesFactor(2.0, error=0.1).p0()
    0.8808 (0.8581 to 0.9002 within two standard errors)
    """

    error: Numbers = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        error = np.broadcast_to(as_floats(self.error, "error"), np.shape(self.log_b01))
        if not (error >= 0).all():
            raise ValueError(f"error is {self.error}; give a standard error, 0 or more.")
        object.__setattr__(self, "error", plain(error))

    @property
    def _ends(self) -> list[BayesFactor]:
        """The exact factors two standard errors below and above."""
        shifts = (-_ERRORS * self.error, _ERRORS * self.error)
        return [BayesFactor(self._logs + by, self.h0, self.h1, w0=self.w0) for by in shifts]

    @property
    def favours(self) -> Words:
        """The hypothesis that predicted the data better; "neither" if the error hides which."""
        low, high = (end.favours for end in self._ends)
        return self._labelled(np.where(low == high, low, "neither"))

    def p0(self, w0: float | None = None) -> Numbers:
        """As :meth:`BayesFactor.p0`, with its ``error`` and ``interval``."""
        return _with_interval(super().p0(w0), [end.p0(w0) for end in self._ends])

    def p1(self, w0: float | None = None) -> Numbers:
        """1 less :meth:`BayesFactor.p0`, with its ``error`` and ``interval``."""
        return _with_interval(super().p1(w0), [end.p1(w0) for end in self._ends])

    def decision(
        self, loss: Loss = ZERO_ONE, w0: float | None = None, tie: str = "reject"
    ) -> Words:
        """As :meth:`BayesFactor.decision`; raises AccuracyError if the error could change it."""
        low, high = (end.decision(loss, w0, tie) for end in self._ends)
        if np.any(low != high):
            raise AccuracyError(
                "The simulation's error is too large to settle this decision; use more draws, or "
                "a smaller target_error."
            )
        return self._labelled(low)

    def report(self, loss: Loss | None = None, w0: float | None = None) -> str:
        """As :meth:`BayesFactor.report`, with the error, and no verdict that it could undo."""
        try:
            text = super().report(loss, w0)
        except AccuracyError:
            text = f"{super().report(None, w0)} The error is too large to settle the decision."
        low, high = sorted(end.p0(w0) for end in self._ends)
        return f"{text} Two standard errors allow a probability of H0 from {low:.3g} to {high:.3g}."

    def _evidence_in_words(self) -> str:
        low, high = (end.log_b01 for end in self._ends)
        opening = f"By simulation, log B01 = {with_error(self.log_b01, self.error)}"
        if self.favours == "neither":
            return f"{opening}, too close to 0 to tell which hypothesis the data favour."
        if grade(low) != grade(high):
            return (
                f"{opening}. The data favour {self.favours}, but how strongly is not settled: B01 "
                f"may lie anywhere from {format_log(low, 3)} to {format_log(high, 3)}."
            )
        return f"{opening}. {super()._evidence_in_words()}"

    def __getitem__(self, index: Any) -> Self:
        exact = BayesFactor(**{part.name: getattr(self, part.name) for part in fields(BayesFactor)})
        errors = replace(exact, log_b01=self._labelled(self.error))[index].log_b01
        return type(self)(**vars(exact[index]), error=errors)

    def __truediv__(self, other: BayesFactor) -> EstimatedBayesFactor:
        return _ratio(self, other)

    def __rtruediv__(self, other: BayesFactor) -> EstimatedBayesFactor:
        return _ratio(other, self)

    def __str__(self) -> str:
        if np.ndim(self.error):
            errors = np.array2string(self.error, precision=2, threshold=10, separator=", ")
            return f"{super().__str__()}\n  standard errors of log B01: {errors}"
        doubt = ", too close to 0 to tell its sign" if self.favours == "neither" else ""
        return f"{super().__str__()}\n  log B01 = {with_error(self.log_b01, self.error)}{doubt}"


def factor_of(log_b10: float, error: float, h0: str, h1: str, **options: Any) -> BayesFactor:
    """A Bayes factor that carries its numerical error, if it has one."""
    if error:
        return EstimatedBayesFactor(-log_b10, h0, h1, error=error, **options)
    return BayesFactor(-log_b10, h0, h1, **options)


class Search(NamedTuple):
    """How modes were sought: by so many independent ``searches``, with ``draws`` from a region."""

    searches: int
    draws: int
    region: str

    @property
    def resolution(self) -> float:
        """The share of the region that the draws meet with probability 0.95."""
        return -math.log(0.05) / self.draws

    def __str__(self) -> str:
        return (
            f"{self.searches} searches, with {self.draws:,} draws from {self.region}; a peak that "
            f"stands out on less than {format_log(math.log(self.resolution), 1)} of it may be "
            "missed."
        )


@dataclass(frozen=True, repr=False, eq=False)
class Evidence(Result):
    """An estimate of a log marginal likelihood.

    Attributes
    ----------
    log_m : float
        The estimate.
    error : float
        Its standard error.
    method : str
        How it was found.
    evaluations : int
        At how many points ``log_joint`` was evaluated.
    modes : ndarray
        The modes that were found, as rows, heaviest first. For a bounded parameter they are modes
        on its log or logit scale, given in its own units.
    search : Search or None
        How finely modes were sought: ``searches``, ``draws`` and ``resolution``.
    names : tuple of str
        The names of the priors, if they had any.
    """

    log_m: float
    error: float
    method: str
    evaluations: int
    modes: Floats = field(default_factory=lambda: np.empty((0, 0)))
    search: Search | None = None
    names: tuple[str, ...] = ()

    @property
    def reliable(self) -> bool:
        """Whether the estimate passed its method's checks."""
        return True

    def checked_log_m(self) -> float:
        """``log_m``, for use in a comparison; an unreliable estimate is refused."""
        if not self.reliable:
            raise AccuracyError(
                f"The estimate by {self.method} has not converged, so it cannot enter a "
                "comparison; use a wider proposal, or evidence()."
            )
        return self.log_m

    def bayes_factor(
        self, alternative: Evidence, h0: str = "the first model", h1: str = "the second model"
    ) -> EstimatedBayesFactor:
        """The Bayes factor of this model (H0) against another of the same data.

        The two estimates are taken to be independent: give them different seeds.

        Parameters
        ----------
        alternative : Evidence
            The estimate for the other model.
        h0, h1 : str
            The two models in words.

        Returns
        -------
        EstimatedBayesFactor

        Examples
        --------
        >>> one, other = Evidence(-10.0, 0.003, "", 0), Evidence(-12.0, 0.004, "", 0)
        >>> factor = one.bayes_factor(other)
        >>> factor.log_b01, factor.error
        (2.0, 0.005)
        """
        if not isinstance(alternative, Evidence):
            raise TypeError(
                f"alternative is a {type(alternative).__name__}; give the result of evidence() "
                "or bridge_sampling() for the other model."
            )
        log_b01 = self.checked_log_m() - alternative.checked_log_m()
        return EstimatedBayesFactor(log_b01, h0, h1, math.hypot(self.error, alternative.error))

    def __str__(self) -> str:
        modes = f", over {len(self.modes)} modes" if len(self.modes) > 1 else ""
        search = f"\n  {self.search}" if self.search else ""
        return f"log m = {with_error(self.log_m, self.error)}, by {self.method}{modes}.{search}"


def _with_interval(value: Numbers, ends: list[float]) -> Numbers:
    if np.ndim(value):
        return value
    probability = EstimatedProbability(value)
    probability.interval = min(ends), max(ends)
    return probability


def _ratio(top: BayesFactor, bottom: BayesFactor) -> EstimatedBayesFactor:
    if not (isinstance(top, BayesFactor) and isinstance(bottom, BayesFactor)):
        raise TypeError("A Bayes factor is divided only by another; its number is .b10.")
    ratio = BayesFactor.__truediv__(top, bottom)
    error = np.hypot(getattr(top, "error", 0.0), getattr(bottom, "error", 0.0))
    return EstimatedBayesFactor(**vars(ratio), error=error)


def with_error(value: float, error: float) -> str:
    """A value and its standard error, to the digits that the error leaves meaningful."""
    decimals = max(1 - math.floor(math.log10(max(error, 1e-9))), 0)
    return f"{value:.{decimals}f} ± {error:.{decimals}f} (standard error)"
