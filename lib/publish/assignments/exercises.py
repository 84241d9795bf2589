"""An exercise of the course, with its hint and solution, in any of its versions.

The methods that run code do so in this process, on the ``lib`` that ``import`` finds.
"""

from __future__ import annotations

import ast
import copy
import re
import sys
from collections import Counter
from contextlib import chdir, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from IPython import get_ipython
from IPython.core.inputtransformer2 import TransformerManager
from IPython.display import display
from IPython.utils.capture import capture_output
from nbformat import NotebookNode, from_dict
from numpy.random import Generator

from lib.publish.assignments.varying import Values, rewritten
from lib.publish.notebooks.dataflow import statements
from lib.publish.notebooks.standalone import needed_above
from lib.publish.read import cells, outputs
from lib.publish.read.course import Course, CourseError, Page
from lib.publish.read.labels import heading_label

if TYPE_CHECKING:
    from lib.display.answers import Answer
    from lib.display.versions import Version, Versions


def role(cell: NotebookNode) -> str:
    """What a cell is to its exercise: "statement", "answer", "hint" or "solution"."""
    if (kind := cells.kind(cell)) in ("hint", "solution"):
        return kind
    return "answer" if "answer" in cells.tags(cell) else "statement"


@dataclass(frozen=True, eq=False)
class Exercise:
    """``cells`` are the statement, answer cell, hint and solution, as they were saved.

    A quick check is an exercise that has only a statement.
    """

    page: Page
    cells: list[NotebookNode]

    @property
    def label(self) -> str:
        return cells.label(self.cells[0])

    @property
    def where(self) -> str:
        return self.page.where(self.cells[0])

    @property
    def is_quick_check(self) -> bool:
        return cells.kind(self.cells[0]) == "quick-check"

    @property
    def varies(self) -> bool:
        """Whether the statement says which of its numbers vary."""
        return any(cells.VARY.search(c.source) for c in self.cells if role(c) == "statement")

    @property
    def checked_as(self) -> str | None:
        """The name under which its answer is checked, if it is."""
        code = "\n".join(cell.source for cell in cells.of_type("code", self.cells))
        return found[1] if (found := re.search(r"""\bcheck\(\s*["']([^"']+)""", code)) else None

    def in_version(self, book: Values, version: Values) -> list[NotebookNode]:
        """The cells with the numbers of ``version``, and without outputs."""
        made = [copy.copy(cell) for cell in self.cells]
        for cell, saved in zip(made, self.cells, strict=True):
            if self.varies:
                cell.source = rewritten(saved, book, version, self.page.where(saved))
            if cell.cell_type == "code":
                cell.outputs = []
        return made

    @property
    def answer(self) -> Answer | None:
        """The answer to the book's version."""
        return self._namespace["check"].answer(self.checked_as) if self.checked_as else None

    @cached_property
    def versions(self) -> Versions:
        """The answers to all its versions."""
        if self.checked_as is None:
            raise CourseError(f"{self.where} has no check of its answer.")
        return self._namespace["check"].versions(self.checked_as)

    def worked(self, version: Version | None = None) -> list[NotebookNode]:
        """The cells of a version, or else of the book, with what their code shows.

        The solution's ``check.confirm`` holds what it finds against that version's answer.
        """
        values = (self.versions.book.values, version.values) if version else ({}, {})
        made = self.in_version(*values)
        code = [cell for cell in made if cell.cell_type == "code" and role(cell) != "answer"]
        if not code:
            return made
        # Every version starts from the same random numbers, whichever were worked before it.
        names: dict[str, Any] = {
            name: copy.deepcopy(value) if isinstance(value, Generator) else value
            for name, value in self._namespace.items()
        }
        case = f" with {version.parameters}" if version else ""
        with names["check"].using(self.checked_as, version) if version else nullcontext():
            for cell in code:
                cell.outputs = self._run(cell.source, names, case)
                outputs.for_every_medium(self.page, cell)
        return made

    @cached_property
    def _namespace(self) -> dict[str, Any]:
        """What the exercise's code needs from the chapter above it; all, if that cannot be told."""
        code = cells.of_type("code", self.page.notebook.cells)
        own = [k for k, cell in enumerate(code) if any(cell is mine for mine in self.cells)]
        others = [k for k in range(max(own)) if k not in own]
        found = statements(tuple(cell.source for cell in code))
        above = needed_above(
            [x for x in found if x.cell in own], [x for x in found if x.cell in others]
        )
        names = {"__name__": "__main__", "display": display, "get_ipython": get_ipython}
        for source in [code[k].source for k in others] if above is None else ["\n".join(above)]:
            self._run(source, names)
        return names

    def _run(self, source: str, names: dict[str, Any], case: str = "") -> list[NotebookNode]:
        """The outputs of some code. Only within an IPython shell are there others than text."""
        folder = self.page.path.parent
        sys.path.insert(0, str(folder))
        try:
            with chdir(folder), capture_output() as shown:
                _run_as_cell(source, names)
        except Exception as error:
            raise CourseError(f"{self.where}: its code fails{case}: {error!r}") from error
        finally:
            sys.path.remove(str(folder))
        printed = [{"output_type": "stream", "name": "stdout", "text": shown.stdout}]
        rich = [
            {"output_type": "display_data", "data": each.data, "metadata": {}}
            for each in shown.outputs
        ]
        return from_dict(printed * bool(shown.stdout) + rich)


def _run_as_cell(source: str, names: dict[str, Any]) -> None:
    tree = ast.parse(TransformerManager().transform_cell(source))
    last = tree.body[-1] if tree.body and not source.rstrip().endswith(";") else None
    shown = last.value if isinstance(last, ast.Expr) and tree.body.pop() else ast.Constant(None)
    exec(compile(tree, "<cell>", "exec"), names)
    value = eval(compile(ast.fix_missing_locations(ast.Expression(shown)), "<cell>", "eval"), names)
    if value is not None:
        display(value)
    if shell := get_ipython():
        shell.events.trigger("post_execute")  # shows the figures that are still open


def on_page(page: Page) -> list[Exercise]:
    """A notebook's exercises and quick checks. A figure before the solution is in the statement."""
    found = []
    current: list[NotebookNode] = []
    figures: list[NotebookNode] = []
    for block in cells.blocks(page.notebook.cells):
        first = block.cells[0]
        if block.kind in ("exercise", "quick-check"):
            found.append(Exercise(page, current := [*block.cells]))
            figures = []
        elif role(first) != "statement":
            current += figures + block.cells
            figures = []
        elif block.kind == "figure":
            figures += block.cells
        elif block.kind or heading_label(first):
            current = []
    return found


def exercises(course: Course) -> dict[str, Exercise]:
    """Every exercise and quick check by its label, or by ``FILE.ipynb#label`` if that is shared."""
    found = [exercise for page in course.notebooks for exercise in on_page(page)]
    uses = Counter(exercise.label for exercise in found)
    return {f"{x.page.path.name}#" * (uses[x.label] > 1) + x.label: x for x in found}
