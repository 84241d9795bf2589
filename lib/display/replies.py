"""Read what a student typed, and look it up in an answer's table of replies.

The table holds only intervals and sentences. The book's pages look up the same table in the same
way (``publish/static/book/replies.js``), so that a page and a notebook reply alike.
"""

import base64
import json
import math
import numbers
import re
import unicodedata
import zlib
from collections.abc import Iterator
from typing import TypeAlias, TypedDict

import numpy as np

Span: TypeAlias = tuple[float, float]

CORRECT = "Correct."
PART_BY_PART = ""  # the reply of a rule that leaves each part to its own hints
WORDS = {
    "correct": CORRECT,
    "unreadable": "That is not a number; write one like 0.125, 1/8 or 12.5%.",
    "whole": "The answer is a whole number.",
    "wrong": "That is not the answer; check your working.",
}
_DECIMAL = r"([-+]?(?:\d+\.?\d*|\.\d+))(?:(?:e|[×x*]10\^)\(?([-+]?\d+)\)?)?"
_NUMBER = re.compile(rf"{_DECIMAL}(?:/{_DECIMAL})?(%?)", re.ASCII | re.IGNORECASE)
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[, ]\d{3})+(?!\d)")


class Rule(TypedDict):
    """The reply to values, sorted first if ``sort``, that each lie in one of their spans."""

    reply: str
    spans: list[list[Span]]
    sort: bool


class Part(TypedDict):
    """One number of an answer, and the hints for values that fit no rule."""

    right: Span
    whole: bool
    hints: list[tuple[str, list[Span]]]


class Table(TypedDict):
    """Every reply of one answer."""

    rules: list[Rule]
    parts: list[Part]
    words: dict[str, str]


class Sealed(TypedDict):
    """A table as a page holds it."""

    parts: int
    key: int
    table: str


def split(value: object, parts: int) -> list[object]:
    """The items of an answer; text that should hold several is cut at ";" or else at commas."""
    if isinstance(value, str) and parts > 1:
        separator = next((mark for mark in (";", ", ") if mark in value), ",")
        return [*value.strip("()[] ").split(separator)]
    if isinstance(value, tuple | list):
        return [item for each in value for item in split(each, 1)]
    return np.asarray(value, dtype=object).ravel().tolist()


def reply(table: Table, items: list[object]) -> str:
    """What a student who gives these items is told."""
    parts = table["parts"]
    if len(items) != len(parts):
        wanted = "one number" if len(parts) == 1 else f"{len(parts)} numbers"
        return f"Not yet. The question asks for {wanted}; you gave {len(items)}."
    values = list(map(_read, items, parts))
    for rule in table["rules"]:
        if all(map(_within, sorted(values) if rule["sort"] else values, rule["spans"])):
            if rule["reply"] != PART_BY_PART:
                return rule["reply"]
            break
    hints = [
        f"Part {number}: " * (len(parts) > 1) + _hint(value, part)
        for number, (value, part) in enumerate(zip(values, parts, strict=True), start=1)
        if not _within(value, [part["right"]])
    ]
    return " ".join(["Not yet.", *hints])


def seal(table: Table) -> Sealed:
    """The table in a form that cannot be read at a glance."""
    text = json.dumps(table, separators=(",", ":")).encode()
    key = zlib.crc32(text)
    mixed = base64.b64encode(_mixed(text, key)).decode()
    return {"parts": len(table["parts"]), "key": key, "table": mixed}


def unseal(sealed: Sealed) -> Table:
    """The table that was sealed."""
    return json.loads(_mixed(base64.b64decode(sealed["table"]), sealed["key"]))


def _mixed(text: bytes, state: int) -> bytearray:
    """Each byte XOR the top byte of a linear congruential generator; twice undoes it."""
    mixed = bytearray()
    for byte in text:
        state = (1664525 * state + 1013904223) % 2**32
        mixed.append(byte ^ (state >> 24))
    return mixed


def _within(value: float, spans: list[Span]) -> bool:
    return any(low <= value <= high for low, high in spans)


def _hint(value: float, part: Part) -> str:
    if not math.isfinite(value):
        return WORDS["unreadable"]
    if part["whole"] and value != round(value):
        return WORDS["whole"]
    return next((hint for hint, spans in part["hints"] if _within(value, spans)), WORDS["wrong"])


def _read(item: object, part: Part) -> float:
    """The number that an item stands for, or NaN. Of two readings, a right one is preferred."""
    if isinstance(item, numbers.Number | np.bool_):
        # A Fraction or a Decimal reads as it prints.
        item = str(int(item) if isinstance(item, bool | np.bool_) else item)
    readings = list(_readings(item, part["whole"])) if isinstance(item, str) else []
    right = (value for value in readings if _within(value, [part["right"]]))
    return next(right, readings[0] if readings else math.nan)


def _readings(text: str, whole: bool) -> Iterator[float]:
    """1,250 has two: 1250, which comes first for a count, and 1.25. Of "p ≈ 0.3", 0.3 is read."""
    text = unicodedata.normalize("NFKC", re.sub(r"[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text))
    text = re.sub("[−–]", "-", re.split("[=≈~]", text)[-1]).replace("**", "^")
    text = " ".join(text.split())
    grouped = _THOUSANDS.sub(lambda digits: re.sub("[, ]", "", digits[0]), text)
    decimal = text.replace(",", ".")
    for spelling in (grouped, decimal) if whole else (decimal, grouped):
        if number := _NUMBER.fullmatch(re.sub(r"(?<!\d) | (?!\d)", "", spelling)):
            top, top_power, bottom, bottom_power, percent = number.groups()
            if divisor := float(f"{bottom or 1}e{bottom_power or 0}"):
                yield float(f"{top}e{top_power or 0}") / divisor / (100 if percent else 1)
