"""The costs of wrong decisions, and the Bayes rule that they imply.

Rejecting a true H0 costs a0 and accepting a false one costs a1. The posterior risks are
a0 Π(Θ0 | x) and a1 Π(Θ1 | x), so the Bayes rule rejects when

    Π(Θ0 | x) / Π(Θ1 | x) ≤ a1 / a0.

If staying undecided costs c < a0 a1 / (a0 + a1), it rejects when Π(Θ0 | x) ≤ c / a0, accepts
when Π(Θ1 | x) < c / a1, and stays undecided in between.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lib.checks import as_choice, as_floats, as_number, as_positive

#: Log odds this close to a cutoff count as a tie, so that rounding cannot break one.
TIE_TOLERANCE = 1e-10


@dataclass(frozen=True, slots=True)
class Loss:
    """The cost of each kind of error.

    Parameters
    ----------
    a0 : float
        The cost of rejecting H0 when it is true (a type I error).
    a1 : float
        The cost of accepting H0 when it is false (a type II error).
    undecided : float, optional
        The cost of making no decision. By default a decision must be made.

    Examples
    --------
    >>> loss = Loss(a0=3, a1=1)
    >>> loss.threshold
    0.25
    >>> loss.decide(math.log(0.2 / 0.8)), loss.decide(math.log(0.3 / 0.7))
    ('reject', 'accept')
    >>> Loss(undecided=0.1).decide(0.0)
    'undecided'
    """

    a0: float = 1
    a1: float = 1
    undecided: float | None = None

    def __post_init__(self) -> None:
        for name in ("a0", "a1"):
            cost = as_number(getattr(self, name), name)
            if cost < 0:
                raise ValueError(f"{name} is {cost:g}; give a cost of 0 or more.")
            object.__setattr__(self, name, cost)
        if self.a0 == self.a1 == 0:
            raise ValueError("a0 and a1 are both 0, so no decision is wrong; make one positive.")
        if self.undecided is not None:
            object.__setattr__(self, "undecided", as_positive(self.undecided, "undecided"))

    @property
    def threshold(self) -> float:
        """a1 / (a0 + a1): a forced decision rejects when Π(Θ0 | x) is at most this."""
        return 1 / (1 + self.a0 / self.a1) if self.a1 else 0.0

    @property
    def log_threshold(self) -> float:
        """log(a1 / a0): the threshold, as log posterior odds of H0."""
        return _log(self.a1) - _log(self.a0)

    @property
    def log_cutoffs(self) -> tuple[float, float]:
        """The log posterior odds of H0 below which to reject, and above which to accept.

        The two are equal unless staying undecided is cheap enough to be used.
        """
        c = self.undecided
        if c is None or c >= self.a0 * self.threshold:
            return self.log_threshold, self.log_threshold
        return _log(c) - _log(self.a0 - c), _log(self.a1 - c) - _log(c)

    def decide(self, log_odds: ArrayLike, tie: str = "reject") -> str | NDArray[np.str_]:
        """The decision of least posterior risk: "reject", "accept" or "undecided".

        Parameters
        ----------
        log_odds : float or array_like
            The log posterior odds of H0 against H1. An array gives an array of words.
        tie : {"reject", "accept"}
            Which way to lean when two decisions have the same risk.

        Returns
        -------
        str or ndarray of str

        Examples
        --------
        >>> Loss(a0=3, a1=1).decide([-2.0, -1.0]).tolist()
        ['reject', 'accept']
        """
        leans_to_reject = as_choice(tie, "tie", ("reject", "accept")) == "reject"
        odds = as_floats(log_odds, "log_odds")
        if np.isnan(odds).any():
            raise ValueError("log_odds has a missing value; give the log posterior odds of H0.")
        rejects, does_not_accept = (
            odds <= cutoff + TIE_TOLERANCE if leans_to_reject else odds < cutoff - TIE_TOLERANCE
            for cutoff in self.log_cutoffs
        )
        words = np.where(rejects, "reject", np.where(does_not_accept, "undecided", "accept"))
        return words if words.ndim else str(words)


ZERO_ONE = Loss()


def as_loss(loss: object) -> Loss:
    """``loss`` itself, if it is one."""
    if not isinstance(loss, Loss):
        raise TypeError(f"loss is {loss!r}; give a Loss, such as Loss(a0=3, a1=1).")
    return loss


def _log(cost: float) -> float:
    return math.log(cost) if cost else -math.inf
