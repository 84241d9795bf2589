"""Check a student's numerical answer, and name the slip if it is a known one.

A value agrees with a target to d significant digits if it lies within half a unit of the
target's d-th digit. Whole numbers must agree exactly.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from html import escape
from typing import NamedTuple, TypeAlias

import numpy as np
from IPython.display import display
from numpy.typing import ArrayLike

from lib.checks import as_count, as_number
from lib.display import replies
from lib.display.replies import Span
from lib.display.style import in_kernel, is_static
from lib.display.versions import Unsuitable, Version, Versions

Compute: TypeAlias = Callable[..., "Answer"]
Parts: TypeAlias = tuple[float, ...]

_UNANSWERED = "Not answered yet: put your answer in place of the three dots."
_FEWEST_DIGITS = 2  # one digit fits too much: 0.1 is a rounding of anything from 0.095 to 0.15
_NEAR = 4  # margins; rounding along the way seldom moves an answer further


class Verdict(NamedTuple):
    """Whether an answer is right, and what the student is told."""

    correct: bool
    message: str


class Answer:
    """The right answer to an exercise, and the slips that students make.

    Parameters
    ----------
    right
        A number, or a tuple of them for an answer in several parts. An ``int`` must be matched
        exactly.
    slips
        For each message, the wrong answer that earns it.
    digits
        How many significant digits must be right.
    tolerance
        An absolute error that is accepted as well, for an answer found by simulation.
    values
        Numbers and words, by name, that the exercise's text quotes in its vary lines.

    Examples
    --------
    >>> answer = Answer(14.683, slips={"You gave B10.": 1 / 14.683})
    >>> answer.judge(14.7).correct, answer.judge(0.0681).message
    (True, 'Not yet. You gave B10.')
    """

    def __init__(
        self,
        right: ArrayLike,
        slips: Mapping[str, ArrayLike] | None = None,
        *,
        digits: int = 3,
        tolerance: float = 0,
        values: Mapping[str, object] | None = None,
    ) -> None:
        self.values = dict(values or {})
        self.digits = as_count(digits, "digits", least=1)
        self.tolerance = as_number(tolerance, "tolerance")
        if self.tolerance < 0:
            raise ValueError(f"tolerance is {tolerance:g}; give 0 or more.")
        self.right = _parts(right, "right")
        self.slips: dict[str, Parts] = {}
        for message, value in (slips or {}).items():
            slip = _parts(value, f"The slip {message!r}")
            if len(slip) != len(self.right):
                raise ValueError(
                    f"The slip {message!r} has {len(slip)} part(s); give {len(self.right)}, "
                    "as many as the right answer has."
                )
            for name, other in {"the right answer": self.right, **self.slips}.items():
                if all(map(self._confusable, slip, other)):
                    raise Unsuitable(
                        f"The slip {message!r} cannot be told from {name!r}; "
                        "drop it, ask for more digits, or change the exercise's numbers."
                    )
            self.slips[message] = slip

    @property
    def margins(self) -> Parts:
        """For each part, the largest error that `judge` accepts."""
        return tuple(map(self._margin, self.right))

    def judge(self, value: object) -> Verdict:
        """The verdict on a student's value.

        Parameters
        ----------
        value
            A number, or one for each part. Text such as "0,364", "4/11" or "36.4%" is read too.

        Returns
        -------
        Verdict
            Its message never holds the right answer.

        Examples
        --------
        >>> Answer(4 / 11).judge("36.4%")
        Verdict(correct=True, message='Correct.')
        """
        message = replies.reply(self._table, replies.split(value, len(self.right)))
        return Verdict(message == replies.CORRECT, message)

    def for_page(self) -> replies.Sealed:
        """All that an answer box needs in order to reply as `judge` does.

        Returns
        -------
        dict
            One JSON value: the number of ``parts``, and the replies, scrambled so that the
            page's source does not show them. That stops a glance, not a determined student.

        Examples
        --------
        >>> Answer((0.25, 7)).for_page()["parts"]
        2
        """
        return replies.seal(self._table)

    @cached_property
    def _table(self) -> replies.Table:
        """The reply to every value, the most telling first."""

        def rule(reply: str, target: Parts, *, rounded: bool = False) -> replies.Rule:
            spans = [[self._span(part), *rounded * self._roundings(part)] for part in target]
            return {"reply": reply, "spans": spans, "sort": False}

        slips = {f"Not yet. {message}": slip for message, slip in self.slips.items()}
        shuffled = "Not yet. These are the right numbers in the wrong order."
        rules = [
            rule(replies.CORRECT, self.right),
            *(rule(reply, slip) for reply, slip in slips.items()),
            rule(shuffled, tuple(sorted(self.right))) | {"sort": True},
            rule(replies.PART_BY_PART, self.right, rounded=True),
            *(rule(reply, slip, rounded=True) for reply, slip in slips.items()),
        ]
        return {"rules": rules, "parts": list(map(self._part, self.right)), "words": replies.WORDS}

    def _part(self, target: float) -> replies.Part:
        low, high = self._span(target)
        hints: dict[str, list[Span]] = {}
        if not isinstance(target, int):
            if 0 < target <= 1:
                percentage = "That looks like a percentage; give it as a number between 0 and 1."
                hints[percentage] = [(100 * low, 100 * high)]
            hints["Check the sign."] = [(-high, -low)]
            advice = f"give {self.digits} significant digits, and round only once"
            if self.tolerance:
                advice = f"the answer must be right to within {self.tolerance:g}"
            hints[f"That is close; {advice}."] = [
                self._span(target, _NEAR),
                *self._roundings(target),
            ]
        return {"right": (low, high), "whole": isinstance(target, int), "hints": [*hints.items()]}

    def _margin(self, target: float) -> float:
        if isinstance(target, int):
            return self.tolerance
        return max(self.tolerance, _half_unit(target, self.digits), 4 * math.ulp(target))

    def _span(self, target: float, margins: int = 1) -> Span:
        margin = margins * self._margin(target)
        return target - margin, target + margin

    def _roundings(self, target: float) -> list[Span]:
        """The target with too few digits, as spans just wide enough for 36% to be 0.36."""
        if isinstance(target, int):
            return []
        values = {
            float(f"{target * nudge:.{digits}g}")
            for digits in range(_FEWEST_DIGITS, self.digits)
            for nudge in (1 - 1e-9, 1 + 1e-9)  # a tie may be rounded either way
        }
        return [(value - 4 * math.ulp(value), value + 4 * math.ulp(value)) for value in values]

    def _confusable(self, one: float, other: float) -> bool:
        return abs(one - other) <= self._margin(one) + self._margin(other)


class Answers:
    """The answers of one chapter, by exercise label. Call it to check an answer.

    Examples
    --------
    >>> check = Answers()
    >>> @check.add("ex-odds")
    ... def _odds():
    ...     return Answer(0.3 / 0.7, slips={"Those are the odds against.": 0.7 / 0.3})
    >>> check("ex-odds", ...)
    Not answered yet: put your answer in place of the three dots.
    >>> check("ex-odds", 2.33)
    Not yet. Those are the odds against.
    >>> check("ex-odds", 0.429)
    Correct.
    >>> check.confirm("ex-odds", 0.429)
    >>> check.confirm("ex-odds", 2.33)
    Traceback (most recent call last):
    AssertionError: The solution to ex-odds fails its check. Not yet. Those are the odds against.
    """

    def __init__(self) -> None:
        self._answers: dict[str, Versions] = {}
        self._in_use: dict[str, Version] = {}

    @property
    def labels(self) -> list[str]:
        """The exercises that have a check."""
        return list(self._answers)

    def add(self, label: str, /, **choices: Iterable[object]) -> Callable[[Compute], Compute]:
        """Register a function that computes an `Answer`; it runs when first needed.

        Parameters
        ----------
        label
            The exercise's label.
        **choices
            For an exercise with several versions, the values that each parameter of the function
            may take. The function's defaults are the numbers in the book.

        Returns
        -------
        callable
            A decorator for that function.

        Examples
        --------
        >>> check = Answers()
        >>> @check.add("ex-half")
        ... def _half():
        ...     return Answer(0.5)
        >>> check.labels
        ['ex-half']
        """

        def register(compute: Compute) -> Compute:
            if label in self._answers:
                raise ValueError(f"The label {label!r} has an answer already; give another label.")
            self._answers[label] = Versions(label, compute, choices)
            return compute

        return register

    def answer(self, label: str) -> Answer:
        """The `Answer` of the exercise with this label."""
        return self._in_use.get(label, self.versions(label).book).answer

    @contextmanager
    def using(self, label: str, version: Version) -> Iterator[None]:
        """For a while, check this exercise against another version than the book's."""
        self._in_use[label] = version
        try:
            yield
        finally:
            del self._in_use[label]

    def __call__(self, label: str, *values: object) -> None:
        """Print the verdict on an answer. In the built book, make the exercise's answer box.

        Parameters
        ----------
        label
            The exercise's label.
        *values
            The answer, as `Answer.judge` takes it, or its parts one by one. Three dots, None or
            nothing stand for no answer yet.
        """
        versions = self.versions(label)
        value = values[0] if len(values) == 1 else values
        parts = value if isinstance(value, tuple | list) else [value]
        if parts and not any(part is ... or part is None for part in parts):
            print(versions.book.answer.judge(value).message)
        elif is_static() and in_kernel():
            practice = {"practice": versions.packed()} if versions.varies else {}
            for_page = {"answer": versions.book.answer.for_page(), **practice}
            display({"text/plain": _UNANSWERED}, raw=True, metadata=for_page)
        else:
            print(_UNANSWERED)

    def confirm(self, label: str, value: object) -> None:
        """End a solution with this: it is silent if the value is right, and raises if not.

        Parameters
        ----------
        label
            The exercise's label.
        value
            What the solution found.

        Examples
        --------
        >>> check = Answers()
        >>> _ = check.add("ex-half")(lambda: Answer(0.5))
        >>> check.confirm("ex-half", 1 / 2)
        """
        verdict = self.answer(label).judge(value)
        if not verdict.correct:
            raise AssertionError(f"The solution to {label} fails its check. {verdict.message}")

    def versions(self, label: str) -> Versions:
        """The versions of the exercise with this label."""
        if not isinstance(label, str) or label not in self._answers:
            raise ValueError(
                f"No exercise here has the label {label!r}; give one of {', '.join(self.labels)}."
            )
        return self._answers[label]


def reveal(*lines: object) -> None:
    """Show the output of a solution, one argument a line, folded until the reader opens it.

    JupyterLab unfolds a cell's output when the cell runs, so ``print`` would give the answer away.
    In the built book, where the whole solution is folded, and outside a notebook, this just prints.

    Parameters
    ----------
    *lines
        What to show.

    Examples
    --------
    >>> reveal("The least sample size is 857.")
    The least sample size is 857.
    """
    text = "\n".join(map(str, lines))
    if is_static() or not in_kernel():
        print(text)
    else:
        folded = f"<details><summary>Show the result</summary><pre>{escape(text)}</pre></details>"
        display({"text/html": folded, "text/plain": text}, raw=True)


def _parts(value: ArrayLike, name: str) -> Parts:
    """The numbers in a value; those of an integer type stay ``int``."""
    items = np.asarray(value, dtype=object).ravel().tolist()
    for item in items:
        if isinstance(item, str | bytes):
            raise TypeError(f"{name} is the text {item!r}; give a number, without quotation marks.")
        if not isinstance(item, numbers.Number | np.bool_ | np.ndarray):
            raise TypeError(f"{name} is of type {type(item).__name__}; give a number.")
    if not items:
        raise ValueError(f"{name} is empty; give a number.")
    return tuple(
        int(item) if isinstance(item, numbers.Integral | np.bool_) else as_number(item, name)
        for item in items
    )


def _half_unit(target: float, digits: int) -> float:
    """Half a unit of the last digit, and a little more: a tie may be rounded either way."""
    unit = 10.0 ** (math.floor(math.log10(abs(target))) + 1 - digits) if target else 1e-12
    return 0.500001 * unit
