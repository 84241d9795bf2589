"""Draw each paper's version of an exercise, and work it. This runs in processes of its own."""

from __future__ import annotations

from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import matplotlib
from IPython.core.interactiveshell import InteractiveShell
from nbformat import NotebookNode
from threadpoolctl import threadpool_limits
from traitlets.config import Config

from lib.publish.assignments import marking
from lib.publish.assignments.assignment import Paper, digest
from lib.publish.assignments.exercises import Exercise, exercises, role
from lib.publish.extension.reading.cell_extras import field_labels
from lib.publish.read import cells
from lib.publish.read.choices import Choice, choices
from lib.publish.read.course import Course, CourseError
from lib.publish.read.own_library import OwnLibrary

if TYPE_CHECKING:
    from lib.display.versions import Version


class Question(NamedTuple):
    """One version of an exercise. ``code`` names its numbers, and is empty for the book's."""

    code: str
    cells: list[NotebookNode]
    parts: tuple[marking.Part, ...] = ()
    choices: tuple[Choice, ...] = ()

    def only(self, *roles: str) -> list[NotebookNode]:
        return [cell for cell in self.cells if role(cell) in roles]


_WORKED: dict[tuple[Exercise, str], Question] = {}  # by this process; many papers may share one


def drawn(root: Path, label: str, seed: str, papers: list[Paper]) -> list[Question]:
    """Each paper's question, which depends on nothing but the seed and that paper."""
    found, library = _prepared(root)
    exercise = found[label]
    if exercise.is_quick_check:
        return [_shuffled(exercise, seed, paper) for paper in papers]
    with library.loaded():
        return [_question(exercise, _version(exercise, seed, paper)) for paper in papers]


@cache
def _prepared(root: Path) -> tuple[dict[str, Exercise], OwnLibrary]:
    """A course's exercises, whose code can then show figures and tables as in a notebook."""
    figures = {"print_figure_kwargs": {"dpi": 150, "bbox_inches": "tight"}}
    settings = Config(HistoryManager={"enabled": False}, InlineBackend=figures)
    InteractiveShell.instance(config=settings)
    matplotlib.use("module://matplotlib_inline.backend_inline")
    threadpool_limits(1)
    library = OwnLibrary(course := Course(root))
    with library.loaded():
        from lib.display import use_style

        use_style()
    return exercises(course), library


def _question(exercise: Exercise, version: Version | None) -> Question:
    # The letter keeps a spreadsheet from reading it as a number.
    code = f"v{digest(sorted(version.parameters.items()))[:8]}" if version else ""
    if (exercise, code) not in _WORKED:
        parts: tuple[marking.Part, ...] = ()
        if book := exercise.answer:
            comment = "\n".join(c.source for c in exercise.cells if role(c) == "answer")
            names = [str(name) for name in field_labels(comment, len(book.right))[0]]
            parts = (*marking.parts(version.answer if version else book, book, names),)
        _WORKED[exercise, code] = Question(code, exercise.worked(version), parts)
    return _WORKED[exercise, code]


def _version(exercise: Exercise, seed: str, paper: Paper) -> Version | None:
    """Numbered versions differ for as long as the exercise has new ones."""
    if not exercise.varies:
        return None
    order = exercise.versions.marked(f"{seed} {paper.student.identity}")
    if version := next(islice(cycle(order), max(paper.version - 1, 0), None), None):
        return version
    raise CourseError(f"{exercise.where} has no versions for marked work; give it more choices.")


def _shuffled(check: Exercise, seed: str, paper: Paper) -> Question:
    made = check.in_version({}, {})
    key = (seed, check.label, paper.version, paper.student.identity)
    found = choices("".join(map(cells.prose, made)), lambda words: digest(key, words))
    if not any(choice.is_right for choice in found):
        raise CourseError(f"{check.where} has no choice whose reply opens with **Right.**")
    for cell in made:
        cell.source = cells.CHOICE.sub("", cell.source)
    return Question("", made, choices=(*found,))
