"""The choices of a quick check, lettered alike in every medium."""

import string
from collections.abc import Callable
from typing import NamedTuple

from lib.publish.read.cells import CHOICE


class Choice(NamedTuple):
    letter: str
    text: str
    why: str

    @property
    def is_right(self) -> bool:
        return self.why.startswith("**Right")

    @property
    def offer(self) -> str:
        return f"({self.letter}) {self.text}"

    @property
    def verdict(self) -> str:
        return f"({self.letter}) {self.why}"


def choices(text: str, order: Callable[[str], str] = lambda words: "") -> list[Choice]:
    """The choices in a text, as they stand or else sorted by the ``order`` of their words."""
    found = sorted(CHOICE.findall(text), key=lambda choice: order(choice[0].strip()))
    lettered = zip(string.ascii_lowercase, found, strict=False)
    return [Choice(letter, words.strip(), why.strip()) for letter, (words, why) in lettered]


def replace_choices(text: str, new: Callable[[Choice], str]) -> str:
    found = iter(choices(text))
    return CHOICE.sub(lambda _: new(next(found)), text)
