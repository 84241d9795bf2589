"""Merge two edits of one text: code by lines, and prose by sentences and then by words.

Unlike git's merge, this one takes re-wrapped prose for unchanged, lets edits of neighbouring lines
both stand, and writes no conflict markers, so that the course builds at every moment.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from lib.publish.read import markdown

YOURS, BOTH, RELEASE = "yours stands", "both stand", "the release's stands"
STAYS_OUT = "you removed what the release changed, and it stays out"
# A line that starts something of its own, and one that no other carries on.
OPENS = re.compile(r"[ \t]*(?:$|[-+*:>] |\d+[.)] |[#|@<]|-->|\$\$|```|\([\w-]+\)=)")
STANDS_ALONE = re.compile(r"[ \t]*(?:$|[#|<]|-->|\$\$|```|@(?!notes)|\([\w-]+\)=)")
SENTENCE_END = re.compile(r"""[.?!][*_)"”]*\Z""")


@dataclass(frozen=True)
class Conflict:
    """A place that both sides changed, and what was done about it."""

    outcome: str
    yours: str = ""
    release: str = ""
    place: str = ""


@dataclass
class Merged:
    text: str = ""
    conflicts: list[Conflict] = field(default_factory=list)


@dataclass(frozen=True)
class _Edit:
    """One side puts ``new`` in place of the original's pieces from ``start`` to ``end``."""

    start: int
    end: int
    new: list[str]
    is_yours: bool


def merge_code(base: str, yours: str, release: str) -> Merged:
    old, mine, theirs = (re.findall(r"\n.*", "\n" + text) for text in (base, yours, release))
    pieces, conflicts = _merge(old, mine, theirs, key=str.rstrip)
    return Merged("".join(pieces)[1:], conflicts)


def merge_prose(base: str, yours: str, release: str) -> Merged:
    old, mine, theirs = map(sentences, (base, yours, release))
    pieces, conflicts = _merge(old, mine, theirs, key=_words, finer=_by_words)
    text = ""
    for piece in pieces:  # a sentence that has become the first of its line
        starts_line = not text or STANDS_ALONE.match(text[text.rfind("\n") + 1 :])
        text += "\n" + piece[1:] if starts_line and not text.endswith((".", "?")) else piece
    return Merged(text[1:], conflicts)


def same_prose(first: str, second: str) -> bool:
    """Whether two texts differ at most in how they are wrapped."""
    return first == second or [*map(_words, sentences(first))] == [*map(_words, sentences(second))]


def sentences(text: str) -> list[str]:
    """Sentences, and lines that are not prose, each with the space or line break before it."""
    text = "\n" + text
    hidden, cuts = markdown.masked(text), []
    code = markdown.masked(text, ("code",))
    for gap in re.finditer(r"\n| (?=\S)", hidden):
        at = gap.start()
        if SENTENCE_END.search(hidden, max(0, at - 4), at):
            cuts.append(at)
        elif gap[0] == "\n":
            before, after = (
                text[text.rfind("\n", 0, at) + 1 : at],
                text[at + 1 :].partition("\n")[0],
            )
            in_code = code[at - 1 : at + 2] == "░\n░"
            cuts += [at] if in_code or OPENS.match(after) or STANDS_ALONE.match(before) else []
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def _words(piece: str) -> str:
    """What a piece of prose says, and the indentation of a list item."""
    indent = re.match(r"\n( *)(?:[-+*]|\d+\.) ", piece)
    return (indent[1] if indent else "") + " ".join(piece.split())


def _by_words(*sides: list[str]) -> list[str] | None:
    """Sentences that both sides changed, merged if they changed words that are well apart."""
    base, yours, release = (re.findall(r"\s*\S+|\s+", "".join(side)) for side in sides)
    _, edits = _compared(base, yours, release, str.strip)
    pairs = ((a, b) for a in edits for b in edits if a.is_yours and not b.is_yours)
    if any(a.start <= b.end and b.start <= a.end for a, b in pairs):
        return None
    if sum(edit.end - edit.start for edit in edits) > len(base) / 2:
        return None  # rewritten, so the words that match are chance
    return ["".join(_merge(base, yours, release, key=str.strip)[0])]


def _merge(
    base: list[str],
    yours: list[str],
    release: list[str],
    key: Callable[[str], str],
    finer: Callable[..., list[str] | None] = lambda *sides: None,
) -> tuple[list[str], list[Conflict]]:
    """Apply both sides' edits. Pieces with one ``key`` are equal, and take the release's form."""
    kept, edits = _compared(base, yours, release, key)
    merged: list[str] = []
    conflicts, position = [], 0
    for group in _overlapping(edits):
        start, end = group[0].start, max(edit.end for edit in group)
        own = [edit for edit in group if edit.is_yours]
        others = [edit for edit in group if not edit.is_yours]
        mine, theirs = _applied(kept, own, start, end), _applied(kept, others, start, end)
        merged += kept[position:start]
        position = end
        if not own or [*map(key, mine)] == [*map(key, theirs)]:
            merged += theirs
        elif not others:
            merged += mine
        elif start < end and (together := finer(base[start:end], mine, theirs)):
            merged += together
        elif all(edit.start == edit.end for edit in own):
            added = [piece for edit in own for piece in edit.new]
            # At one place, what is indented carries on the lines above. Otherwise yours leads, so
            # that a chapter of yours keeps its number.
            leads = own[0].start == start and (start < end or _indent(added) >= _indent(theirs))
            ahead = len(own[0].new) * leads
            merged += added[:ahead] + theirs + added[ahead:]
            conflicts.append(Conflict(BOTH, "".join(added), "".join(theirs)))
        else:
            merged += mine
            conflicts.append(Conflict(YOURS, "".join(mine), "".join(theirs)))
    return merged + kept[position:], conflicts


def _indent(pieces: list[str]) -> int:
    first = next((piece.lstrip("\n") for piece in pieces if piece.strip()), "")
    return len(first) - len(first.lstrip())


def _compared(
    base: list[str], yours: list[str], release: list[str], key: Callable[[str], str]
) -> tuple[list[str], list[_Edit]]:
    """The original's pieces in their latest form, and the edits of both sides."""
    kept, edits = list(base), []
    for side, is_yours in ((yours, True), (release, False)):
        matcher = SequenceMatcher(None, [*map(key, base)], [*map(key, side)], autojunk=False)
        for operation, start, end, first, after in matcher.get_opcodes():
            if operation != "equal":
                edits.append(_Edit(start, end, side[first:after], is_yours))
                continue
            for place, piece in enumerate(side[first:after], start):
                if piece != base[place]:
                    kept[place] = piece
    return kept, edits


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    groups: list[list[_Edit]] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        last = groups[-1] if groups else []
        if any(edit.start < other.end or edit.end == other.start for other in last):
            last.append(edit)
        else:
            groups.append([edit])
    return groups


def _applied(base: list[str], edits: list[_Edit], start: int, end: int) -> list[str]:
    pieces = []
    for edit in edits:
        pieces += base[start : edit.start] + edit.new
        start = edit.end
    return pieces + base[start:end]
