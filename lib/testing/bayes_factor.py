"""The Bayes factor: how far the data move the odds between two hypotheses.

With m0 and m1 the marginal likelihoods, B01 = m0 / m1 and B10 = 1 / B01. For a prior weight w0
on H0,

    posterior odds of H0 = B01 × w0 / (1 − w0).

Only the logarithm is stored, since real data give factors far beyond the range of a float.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from typing import Any, Self, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from lib.checks import AccuracyError, Numbers, as_floats, as_probability
from lib.labelled import align
from lib.results import Result, format_log, format_logs, named_array, plain, read_only
from lib.testing.effects import Effect, Effects
from lib.testing.loss import TIE_TOLERANCE, ZERO_ONE, Loss, as_loss

#: A word for one factor, and an array of words (under its labels, if any) for an array.
Words: TypeAlias = str | NDArray[np.str_]
_LOG_LARGEST = math.log(sys.float_info.max)
_LOG_SMALLEST = math.log(sys.float_info.min)
# The customary steps, after Jeffreys: each word holds from its factor upwards.
_GRADES = ((100, "extreme"), (30, "very strong"), (10, "strong"), (3, "moderate"), (1, "weak"))
_ACTIONS = {"reject": "reject H0", "accept": "accept H0", "undecided": "stay undecided"}
_SAME_DATA = 1e-13  # summaries of the same data, summed in another order, agree this closely


@dataclass(frozen=True, repr=False, eq=False)
class BayesFactor(Result):
    """A Bayes factor, or an array of them, with the hypotheses that it compares.

    ``factor[i]`` picks from an array. ``one / other`` compares the alternatives of two factors
    that share their null and their data: its B10 is the ratio of theirs.

    Parameters
    ----------
    log_b01 : float or array_like
        The natural logarithm of m0 / m1: positive when the data favour H0. The labels of a pandas
        object are kept, and label every value that the factor gives.
    h0, h1 : str
        The hypotheses in words, each with its prior.
    w0 : float
        The prior probability of H0, which every method uses unless it is given another.
    basis : tuple, optional
        The words and numbers that fix m0: the kind of test, its null and the data's summaries.
        Only factors with the same basis can be divided.
    estimator : functools.partial, optional
        Computes ``estimate``. Arrays among its positional arguments, like those in ``basis``,
        broadcast against ``log_b01``.
    data : str, optional
        The sample in words, with which ``report()`` opens.

    Examples
    --------
    >>> factor = BayesFactor(math.log(1 / 20), "θ = 0", "θ ~ N(0, 1)")
    >>> factor
    B01 = 0.05, B10 = 20: the data favour H1 over H0.
      H0: θ = 0
      H1: θ ~ N(0, 1)
    >>> round(factor.p0(w0=0.9), 3), factor.decision(Loss(a0=5, a1=1), w0=0.9)
    (0.31, 'accept')
    """

    log_b01: Numbers
    h0: str = "the null hypothesis"
    h1: str = "the alternative"
    _: KW_ONLY
    w0: float = 0.5
    basis: tuple[Numbers, ...] | None = None
    estimator: partial[Effect] | partial[Effects] | None = None
    data: str = ""

    def __post_init__(self) -> None:
        value = self.log_b01
        if isinstance(value, float) or (value := as_floats(value, "log_b01")).ndim == 0:
            value = float(value) + 0.0  # -0.0 becomes 0.0
            missing = math.isnan(value)
        else:
            missing = bool(np.isnan(value).any())
            value = labelled_like(self.log_b01, read_only(value + 0.0))  # a locked copy
        if missing:
            raise ValueError("log_b01 is NaN; a Bayes factor needs two marginal likelihoods.")
        object.__setattr__(self, "log_b01", value)
        if type(self.w0) is not float or not 0 < self.w0 < 1:
            object.__setattr__(self, "w0", as_probability(self.w0, "w0"))

    @property
    def _logs(self) -> Numbers:
        return plain(np.asarray(self.log_b01))

    def _labelled(self, values: Any) -> Any:
        return labelled_like(self.log_b01, values)

    @property
    def log_b10(self) -> Numbers:
        """log(m1 / m0): positive when the data favour H1."""
        return self._labelled(0.0 - self._logs)

    @property
    def b01(self) -> Numbers:
        """m0 / m1. Raises OverflowError if a float cannot hold it: use ``log_b01``."""
        return _exp(self.log_b01, "B01", "log_b01")

    @property
    def b10(self) -> Numbers:
        """m1 / m0. Raises OverflowError if a float cannot hold it: use ``log_b10``."""
        return _exp(self.log_b10, "B10", "log_b10")

    @property
    def favours(self) -> Words:
        """The hypothesis that predicted the data better: "H0", "H1" or "neither"."""
        tied = np.abs(self._logs) <= TIE_TOLERANCE
        return self._labelled(np.where(tied, "neither", np.where(self._logs > 0, "H0", "H1")))

    @cached_property
    def estimate(self) -> Effect | Effects:
        """The effect's posterior under H1, computed when first asked for.

        It is an :class:`Effect`, or :class:`Effects` if there are several.
        """
        if self.estimator is None:
            raise AttributeError(
                "This factor has no estimate, since it does not know an effect under H1. Those "
                "of lib.bf have one; for a Problem, see its posterior()."
            )
        if not (shape := np.shape(self.log_b01)):
            return self.estimator()
        cases = {at if len(at) > 1 else at[0]: self[at].estimate for at in np.ndindex(shape)}
        return Effects(cast(dict[Hashable, Effect], cases), partial(labelled_like, self.log_b01))

    def log_posterior_odds(self, w0: float | None = None) -> Numbers:
        """The logarithm of :meth:`posterior_odds`: log B01 + log(w0 / w1)."""
        w0 = self._weight(w0)
        return self._labelled(self._logs + (math.log(w0) - math.log1p(-w0)))

    def posterior_odds(self, w0: float | None = None) -> Numbers:
        """The posterior odds of H0 against H1, B01 × w0 / (1 − w0).

        Parameters
        ----------
        w0 : float, optional
            The prior probability of H0; by default the factor's own.

        Returns
        -------
        float or ndarray
            One for each factor.

        Examples
        --------
        >>> round(BayesFactor(math.log(3)).posterior_odds(0.8), 4)
        12.0
        """
        return _exp(self.log_posterior_odds(w0), "The posterior odds", "log_posterior_odds()")

    def p0(self, w0: float | None = None) -> Numbers:
        """The posterior probability of H0, w0 B01 / (w0 B01 + w1).

        Parameters
        ----------
        w0 : float, optional
            The prior probability of H0. By default, the factor's own.

        Returns
        -------
        float or ndarray
            Below 1e-308 only ``log_posterior_odds`` shows it.

        Examples
        --------
        >>> round(BayesFactor(math.log(4), w0=0.2).p0(), 3)
        0.5
        """
        return self._labelled(expit(np.asarray(self.log_posterior_odds(w0))))

    def p1(self, w0: float | None = None) -> Numbers:
        """The posterior probability of H1: 1 less :meth:`p0`, but accurate however small."""
        return self._labelled(expit(-np.asarray(self.log_posterior_odds(w0))))

    def decision(
        self, loss: Loss = ZERO_ONE, w0: float | None = None, tie: str = "reject"
    ) -> Words:
        """What the Bayes rule does with H0. It rejects when B01 ≤ a1 w1 / (a0 w0).

        Parameters
        ----------
        loss : Loss
            The costs a0 and a1 of the two errors.
        w0 : float, optional
            The prior probability of H0. By default, the factor's own.
        tie : {"reject", "accept"}
            Which way to lean when two decisions have the same risk.

        Returns
        -------
        str or ndarray of str
            "reject", "accept" or "undecided".

        Examples
        --------
        >>> BayesFactor(math.log(1 / 4)).decision(Loss(a0=5, a1=1))
        'accept'
        """
        return self._labelled(as_loss(loss).decide(self.log_posterior_odds(w0), tie))

    def expected_loss(self, loss: Loss = ZERO_ONE, w0: float | None = None) -> Numbers:
        """The posterior risk of ``decision``: the least of a0 P(H0 | x) and a1 P(H1 | x).

        Parameters
        ----------
        loss, w0
            As in :meth:`decision`. The cost of staying undecided, if any, is a third candidate.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> round(BayesFactor(math.log(1 / 4)).expected_loss(Loss(a0=5, a1=1)), 3)
        0.8
        """
        forced = np.minimum(as_loss(loss).a0 * self.p0(w0), loss.a1 * self.p1(w0))
        return self._labelled(np.minimum(np.asarray(forced), loss.undecided or math.inf))

    def report(self, loss: Loss | None = None, w0: float | None = None) -> str:
        """A paragraph for a write-up: the hypotheses, the evidence and the estimate.

        Parameters
        ----------
        loss : Loss, optional
            With costs, the paragraph ends in the decision. By default none is made.
        w0 : float, optional
            The prior probability of H0. By default, the factor's own.

        Returns
        -------
        str

        Examples
        --------
        >>> print(BayesFactor(math.log(4), "θ = 0", "θ ~ N(0, 1)").report())
        We compared H0 (θ = 0) with H1 (θ ~ N(0, 1)). The data are 4 times as likely under H0 as
        under H1 (B01 = 4), which is moderate evidence for H0. A prior probability of 0.5 for H0
        becomes a posterior probability of 0.8.
        """
        if np.ndim(self.log_b01):
            raise ValueError("A report is of one Bayes factor; pick one first, as in result[0].")
        log_p0 = -float(np.logaddexp(0, -self.log_posterior_odds(w0)))
        posterior = "more than 0.999" if log_p0 > math.log(0.999) else format_log(log_p0, 3)
        weight = self._weight(w0)
        sentences = [f"We analysed {self.data}."] if self.data else []
        sentences += [
            f"We compared H0 ({self.h0}) with H1 ({self.h1}).",
            self._evidence_in_words(),
            f"A prior probability of {weight:.{3 if weight < 0.99 else 6}g} for H0 becomes a "
            f"posterior probability of {posterior}.",
        ]
        if self.estimator is not None:
            try:
                sentences.append(self._estimate_in_words())
            except AccuracyError:
                sentences.append("The size of the effect could not be computed accurately.")
        if loss is not None:
            action = _ACTIONS[str(self.decision(loss, w0))]
            abstain = "" if loss.undecided is None else f" (and no decision {loss.undecided:g})"
            sentences.append(
                f"If a false rejection costs {loss.a0:g} and a false acceptance {loss.a1:g}"
                f"{abstain}, the best decision is to {action}, with an expected loss of "
                f"{self.expected_loss(loss, w0):.3g}."
            )
        return " ".join(sentences)

    def _weight(self, w0: float | None) -> float:
        return self.w0 if w0 is None else as_probability(w0, "w0")

    def _estimate_in_words(self) -> str:
        return str(self.estimate)

    def _evidence_in_words(self) -> str:
        if self.favours == "neither":
            return "The data are as likely under H0 as under H1 (B01 = 1), so they favour neither."
        winner, loser, name = ("H0", "H1", "B01") if self.favours == "H0" else ("H1", "H0", "B10")
        size = abs(self.log_b01)
        if math.isinf(size):
            return f"The data are impossible under {loser}, so they establish {winner}."
        factor = format_log(size, 3)
        return (
            f"The data are {factor} times as likely under {winner} as under {loser} "
            f"({name} = {factor}), which is {grade(size)} evidence for {winner}."
        )

    def __getitem__(self, index: Any) -> Self:
        if not (shape := np.shape(self.log_b01)):
            raise TypeError("This is one Bayes factor, not an array of them; read .b01 or .b10.")
        values: Any = self.log_b01  # an array, or a Series
        labelled = hasattr(values, "iloc")
        if labelled and isinstance(index, str):
            index = values.index.get_loc(index)
        elif hasattr(index, "iloc"):  # a mask, such as factor.b10 > 10
            index = np.asarray(align(factor=self.log_b01, index=index)[1])

        def pick(parts: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(
                plain(np.broadcast_to(part, shape)[index]) if isinstance(part, np.ndarray) else part
                for part in parts
            )

        estimator = self.estimator
        return replace(
            self,
            log_b01=(values.iloc if labelled else values)[index],
            basis=self.basis and pick(self.basis),
            estimator=estimator
            and partial(estimator.func, *pick(estimator.args), **estimator.keywords),
        )

    def __truediv__(self, other: BayesFactor) -> BayesFactor:
        if not isinstance(other, BayesFactor):
            return NotImplemented
        if self.basis is None or other.basis is None:
            raise ValueError(
                "One of these factors does not record its null and its data, so they cannot be "
                "divided. If you know that they share both, subtract their log_b10."
            )
        if len(self.basis) != len(other.basis) or not all(map(_same, self.basis, other.basis)):
            cause = (
                "come from different data, or give H0 different priors"
                if self.h0 == other.h0
                else f"have different nulls ({self.h0}; {other.h0})"
            )
            raise ValueError(
                f"The two factors {cause}, so their ratio is no Bayes factor; divide factors "
                "that differ in H1 alone."
            )
        return BayesFactor(
            self._labelled(self._logs - other._logs),
            other.h1,
            self.h1,
            basis=(*other.basis, other.h1, other._logs),
            estimator=self.estimator,
            data=self.data,
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, BayesFactor):
            return NotImplemented
        same_hypotheses = (self.h0, self.h1, self.w0) == (other.h0, other.h1, other.w0)
        return same_hypotheses and np.array_equal(self.log_b01, other.log_b01)

    def __hash__(self) -> int:
        return hash((self.h0, self.h1, np.asarray(self.log_b01).tobytes()))

    def __str__(self) -> str:
        return f"{self._headline()}\n  H0: {self.h0}\n  H1: {self.h1}"

    def _headline(self) -> str:
        favours = np.asarray(self.favours)
        if np.ndim(self.log_b01):
            return (
                f"B01 = {format_logs(self._logs)}: the data favour H0 in {np.sum(favours == 'H0')} "
                f"and H1 in {np.sum(favours == 'H1')} of {favours.size} cases."
            )
        verdict = {"H0": "H0 over H1", "H1": "H1 over H0", "neither": "neither H0 nor H1"}
        return (
            f"B01 = {format_log(self.log_b01)}, B10 = {format_log(self.log_b10)}: "
            f"the data favour {verdict[str(self.favours)]}."
        )


def grade(log_factor: float) -> str:
    """The customary word for the strength of a factor, whichever way it points."""
    return next(word for least, word in _GRADES if abs(log_factor) >= math.log(least))


def _exp(log_value: Numbers, name: str, log_form: str) -> Numbers:
    """The exponential, which is 0 or infinite only where that is the exact answer."""
    logs = np.asarray(log_value)
    beyond = np.isfinite(logs) & ((logs > _LOG_LARGEST) | (logs < _LOG_SMALLEST))
    if beyond.any():
        raise OverflowError(
            f"{name} = {format_log(float(logs[beyond][0]))}, beyond the range of a float; "
            f"use .{log_form}."
        )
    return labelled_like(log_value, np.exp(logs))


def labelled_like(template: Any, values: Any) -> Any:
    """The values in the template's shape and under its labels, if any; one value is plain."""
    array = np.asarray(values)
    if not hasattr(template, "iloc"):
        array = array.reshape(np.shape(template)) if isinstance(values, list) else array
        return array if array.ndim else array.item()
    import pandas as pd  # loaded already, since the template is one of its objects

    if template.ndim == 2:
        return pd.DataFrame(array.reshape(template.shape), template.index, template.columns)
    if array.ndim > 1:
        return array
    if array.dtype.kind == "f" and template.index.inferred_type == "string":
        return named_array(template.index, array, "")  # still answers to positions
    return pd.Series(array, template.index, copy=False)


def _same(one: Any, other: Any) -> bool:
    """Whether two items of a basis agree."""
    if not all(isinstance(item, float | np.ndarray) for item in (one, other)):
        return type(one) is type(other) and one == other
    comparable = np.shape(one) == np.shape(other) or not (np.ndim(one) and np.ndim(other))
    return comparable and np.allclose(one, other, rtol=_SAME_DATA, atol=0)
