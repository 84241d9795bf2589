"""Read the file that sets an assignment, and name whatever is wrong with it."""

import difflib
import hashlib
import math
import re
import secrets
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from lib.publish.assignments import roster
from lib.publish.assignments.exercises import Exercise, exercises, role
from lib.publish.read import cells
from lib.publish.read.course import Course, CourseError, read_yaml
from lib.publish.read.labels import slug

MOST_PAPERS = 2_000
SETTINGS = ("title", "seed", "versions", "roster", "exercises", "instructions", "hints")
_LONGEST_NAME = 35  # characters; two of them, of three bytes each, still make a file's name
# The statement asks for an argument: its kind says so, or a sentence or clause opens with these.
ASKS_FOR_WORDS = re.compile(
    r"\*\w+, [a-z ,]*(?:proof|judgement)[a-z ,]*\.\*|\b[Ww]hy\b|(?:\b(?=[A-Z])|(?:,|and|then) )"
    r"(?i:show|prove|deduce|derive|explain|discuss|justify|interpret|comment|describe|say)\b"
)


class Item:
    """An exercise as it is set. ``written`` of its ``points`` are marked by hand."""

    def __init__(self, number: int, entry: Any, found: dict[str, Exercise]) -> None:
        entry = {"label": entry} if isinstance(entry, str) else entry
        _require_settings(entry, ("label", "points", "written"))
        self.number, self.title = number, f"Question {number}"
        self.label = label = _known(entry.get("label", ""), found)
        self.exercise = exercise = found[label]
        self.points = _points(entry.get("points", "1"), f"the points of {label}", math.inf)
        if "written" in entry:
            if not exercise.checked_as:
                raise ValueError(f"{label} has no number to check, so leave out `written`.")
            self.written = _points(entry["written"], f"the written points of {label}", self.points)
        elif exercise.checked_as:
            asked = "\n".join(cells.prose(c) for c in exercise.cells if role(c) == "statement")
            self.written = self.points / 2 if ASKS_FOR_WORDS.search(asked) else 0
        else:
            self.written = 0 if exercise.is_quick_check else self.points


class Paper(NamedTuple):
    """What one student gets, or the ``version`` (from 1) that several share."""

    student: roster.Student = roster.Student("", "")
    version: int = 0

    @property
    def name(self) -> str:
        return f"Version {self.version}" if self.version else self.student.name or self.student.id

    @property
    def file(self) -> str:
        if self.version:
            return f"version-{self.version}.pdf"
        own = slug(self.student.id)
        if not 0 < len(own) <= _LONGEST_NAME:
            own = digest(self.student.identity)[:6]
        return f"{slug(self.student.name)[:_LONGEST_NAME].strip('-') or 'student'}-{own}.pdf"


class Assignment:
    """The settings that the file at ``path`` has ``given``; a fault in them is a ``ValueError``."""

    def __init__(self, given: dict[str, Any], path: Path, course: Course) -> None:
        _require_settings(given, SETTINGS)
        if not given.get("seed"):
            raise ValueError(f"it has no seed; add a line such as `seed: {secrets.randbits(64)}`.")
        if not (listed := given.get("exercises")) or not isinstance(listed, list):
            raise ValueError("list its `exercises:`, each as `- {label: ex-coin, points: 3}`.")
        if (hints := given.get("hints", "false").lower()) not in ("true", "false", "yes", "no"):
            raise ValueError(f"hints is {hints!r}; give true or false.")
        self.seed: str = given["seed"]
        self.hints = hints in ("true", "yes")
        self.title = roster.one_line(given.get("title", "")) or roster.one_line(path.stem)
        self.instructions = roster.one_line(given.get("instructions", ""))
        found = exercises(course)
        self.items = [Item(number, entry, found) for number, entry in enumerate(listed, start=1)]
        if twice := _repeated(item.label for item in self.items):
            raise ValueError(f"it lists {twice} twice; remove one.")
        self.points = sum(item.points for item in self.items)
        names = path.parent / Path(given["roster"]).expanduser() if "roster" in given else None
        self.roster, self.papers = names, _papers(given.get("versions"), names)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def in_points(points: float) -> str:
    return f"{points:.4g} point{'s' * (points != 1)}"


def read(path: Path, course: Course) -> Assignment:
    try:
        return Assignment(read_yaml(path, as_text=True), path, course)
    except ValueError as error:
        raise CourseError(f"{path}: {error}") from None


def _require_settings(given: object, known: tuple[str, ...]) -> None:
    if not isinstance(given, dict):
        raise ValueError(f"expected settings such as `{known[0]}: ...`; see docs/assignments.md.")
    for name, value in given.items():
        if name not in known:
            raise ValueError(f"{name!r} is no setting here; there are {', '.join(known)}.")
        if name != "exercises" and not isinstance(value, str):
            raise ValueError(f"{name} must be one value; put a text in quotation marks.")


def _known(label: str, found: dict[str, Exercise]) -> str:
    meant = [key for key, x in found.items() if label in (x.label, f"{x.page.path.name}#{x.label}")]
    if len(meant) > 1:
        raise ValueError(f"several chapters have {label}; write {' or '.join(meant)}.")
    if not meant:
        near = " or ".join(difflib.get_close_matches(label, found))
        advice = f"did you mean {near}?" if near else "a label ends the address of a link to one."
        raise ValueError(f"no exercise or quick check has the label {label!r}; {advice}")
    return meant[0]


def _points(text: str, what: str, most: float) -> float:
    if not re.fullmatch(r"\d{1,6}(\.\d*)?|\.\d+", text) or float(text) > most:
        limit = f", up to {most:g}" if most < math.inf else ""
        raise ValueError(f"{what} are {text!r}; give a number such as 2 or 1.5{limit}.")
    return float(text)


def _papers(versions: str | None, names: Path | None) -> list[Paper]:
    if (versions is None) == (names is None):
        raise ValueError("give either `versions: 4` or `roster: students.csv`.")
    if names is None:
        if not (versions and versions.isdecimal() and 1 <= int(versions) <= MOST_PAPERS):
            raise ValueError(f"versions is {versions!r}; give a whole number, 1 to {MOST_PAPERS}.")
        return [Paper(version=number + 1) for number in range(int(versions))]
    papers = [Paper(student) for student in roster.students(names)]
    if len(papers) > MOST_PAPERS:
        raise ValueError(f"its roster has {len(papers)} students; split it at {MOST_PAPERS}.")
    if twice := _repeated(paper.file for paper in papers):
        raise ValueError(f"two students would share {twice}; give them IDs that differ more.")
    return papers


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)
