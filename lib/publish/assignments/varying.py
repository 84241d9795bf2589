"""Rewrite an exercise's cells for another version of its numbers.

The notebook holds the book's version as ordinary text. A closing ``<!--vary s, n, b01-->``, or in
code ``# vary s, n``, lists its numbers, as expressions in the version's values.
An entry stands for the numbers in the text that equal its value in the book's version, or, if it
gives a string, for those words. So the text is written once, and every number in it is checked.
"""

import ast
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple, cast

from nbformat import NotebookNode

from lib.publish.read.cells import VARY
from lib.publish.read.course import CourseError

Values = Mapping[str, Any]

_FUNCTIONS = {
    name: getattr(math, name) for name in ["ceil", "comb", "exp", "floor", "log", "pi", "sqrt"]
}
_DIGITS = r"(?:[1-9]\d{0,2}(?:%s\d{3})+(?!\d)|\d+)(?:\.\d+)?"
# Not quantities: links' targets, tags, numbered lists and parts, subscripts and plain powers.
_SKIP = r"\]\([^)]*\)|\[[^\]]*\]\(references\.md[^)]*\)|</?[a-z][^<>$]*>|^\s*\d+\.\s|[Pp]arts? \d"
_IN_PROSE = re.compile(
    _SKIP
    + r"|_\{[\d+]*\}|\^\d|(?<![\w.])(?P<number>"
    + _DIGITS % r"(?:,|\{,\})"
    + r")(?P<percent>\\?%)?",
    re.M,
)
_IN_CODE = re.compile(
    r"\*\* ?2\b|\[-?\d\]|(?<![\w.])(?P<number>" + _DIGITS % "_" + r"(?:e-?\d+)?)(?P<percent>(?!))?"
)
_COMMON = {*map(Decimal, range(11)), Decimal("0.5")}  # these turn up by chance, so each is counted


class _Entry(NamedTuple):
    expression: str
    book: Any


class _Number(NamedTuple):
    """A number as the text writes it."""

    start: int
    end: int
    text: str
    scale: int  # 100 for a percentage

    @property
    def value(self) -> Decimal:
        return Decimal(re.sub("[,{}_]", "", self.text))

    def is_exactly(self, value: float) -> bool:
        return math.isclose(abs(value) * self.scale, self.value, rel_tol=1e-12)

    def fits(self, value: float) -> bool:
        """Whether this is the value, or the value rounded to two digits or more."""
        _, digits, exponent = self.value.as_tuple()
        gap = abs(abs(value) * self.scale - float(self.value))
        return self.is_exactly(value) or (
            len(digits) > 1 and gap <= 0.500001 * 10.0 ** int(exponent)
        )

    def like(self, value: float, exact: bool, separator: str) -> str:
        """Another value, written to as many digits; a given number keeps all of its own."""
        number = Decimal(f"{abs(value) * self.scale:.12g}")
        if not (exact and (isinstance(value, int) or len(number.as_tuple().digits) <= 6)):
            digits = max(len(self.value.as_tuple().digits), 3 * exact, number.adjusted() + 1)
            number = Decimal(f"{number:.{digits - 1}e}")
        grouped = number >= 10_000 or (
            number >= 1000 and self.value >= 1000 and not self.text.isdigit()
        )
        return f"{number:{',' * grouped}f}".replace(",", separator)


def rewritten(cell: NotebookNode, book: Values, version: Values, where: str) -> str:
    """The cell's source for ``version``; any number that would be left behind is refused."""
    text, in_code = VARY.sub("", cell.source).rstrip(), cell.cell_type == "code"
    try:
        entries = [_Entry(x, _evaluate(x, book)) for x in _expressions(cell.source)]
        blotted, changes = text, []  # words that an entry stands for are hidden from the others
        for entry in (entry for entry in entries if isinstance(entry.book, str)):
            for start, end in _places(entry, blotted):
                blotted = blotted[:start] + "░" * (end - start) + blotted[end:]
                changes.append((start, end, str(_evaluate(entry.expression, version))))
        changes += _numbers(blotted, entries, book, version, in_code=in_code)
    except ValueError as error:
        raise CourseError(f"{where}: {error}") from None
    for start, end, new in sorted(changes, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _expressions(source: str) -> list[str]:
    listed = ",".join((found[1] or found[2]).strip(", \n") for found in VARY.finditer(source))
    try:
        parsed = ast.parse(f"[{listed}]", mode="eval").body
    except SyntaxError as error:
        raise ValueError(
            f"its vary line is not a list of Python expressions: {error.msg}."
        ) from None
    return list(map(ast.unparse, cast(ast.List, parsed).elts))


def _evaluate(expression: str, values: Values) -> Any:
    try:
        return eval(expression, {**_FUNCTIONS, **values})
    except (ArithmeticError, LookupError, NameError, TypeError) as error:
        raise ValueError(
            f"{expression} in its vary line fails: {error}. The exercise gives {', '.join(values)}."
        ) from None


def _places(entry: _Entry, text: str) -> list[tuple[int, int]]:
    """Where an entry's words stand, however they are wrapped, but not within longer ones."""
    expression, words = entry
    before = r"(?<![A-Za-z0-9])" * words[:1].isalnum()
    after = r"(?![A-Za-z0-9]|\.\d)" * words[-1:].isalnum()
    pattern = before + r"\s+".join(map(re.escape, words.split())) + after
    if not (words.strip() and re.search(pattern, text)):
        raise ValueError(f"{expression} is {words!r} in the book, which the text lacks.")
    return [found.span() for found in re.finditer(pattern, text)]


def _numbers(
    text: str, entries: list[_Entry], book: Values, version: Values, *, in_code: bool
) -> Iterator[tuple[int, int, str]]:
    alike: dict[tuple[Decimal, int], list[_Number]] = defaultdict(list)
    for found in (_IN_CODE if in_code else _IN_PROSE).finditer(text):
        if found["number"]:
            number = _Number(*found.span("number"), found["number"], 100 if found["percent"] else 1)
            alike[number.value, number.scale].append(number)
    numeric = [entry for entry in entries if not isinstance(entry.book, str)]
    for entry in numeric:
        if not isinstance(entry.book, int | float):
            raise ValueError(f"{entry.expression} is {entry.book!r}; list its parts, as in x[0].")
        if not any(numbers[0].fits(entry.book) for numbers in alike.values()):
            raise ValueError(
                f"{entry.expression} is {entry.book:.4g} in the book, which the text lacks."
            )
    for (value, _), numbers in alike.items():
        claims = [entry for entry in numeric if numbers[0].fits(entry.book)]
        claims = [entry for entry in claims if numbers[0].is_exactly(entry.book)] or claims
        if len(claims) == 1 and value not in _COMMON:
            claims *= len(numbers)
        # Code has many constants, so there only a value that has changed must be accounted for.
        stale = any(
            isinstance(x, int | float) and numbers[0].is_exactly(x) and x != version[name]
            for name, x in book.items()
        )
        if not claims and (value in (0, 1, 2) or (in_code and not stale)):
            continue
        if len(claims) != len(numbers):
            raise ValueError(
                f"the text has {numbers[0].text} {len(numbers)} time(s) and its vary line accounts "
                f"for {len(claims)}. List each in order, as an expression or, if fixed, as itself."
            )
        for number, (expression, old) in zip(numbers, claims, strict=True):
            new = _evaluate(expression, version)
            if (new < 0) != (old < 0):
                raise ValueError(f"{expression} changes sign; give it as a string, with its sign.")
            if new != old:
                in_maths = (
                    text.count("$", 0, number.start) % 2 or text.count("$$", 0, number.start) % 2
                )
                separator = "_" if in_code else "{,}" if in_maths else ","
                yield number.start, number.end, number.like(new, number.is_exactly(old), separator)
