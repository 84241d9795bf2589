"""A course ready to publish: labels resolved, notebooks run, solutions kept or left out."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from lib.publish.read import cells, execution, solutions
from lib.publish.read.course import Course, Page
from lib.publish.read.labels import Labels, Target


@dataclass(frozen=True)
class Edition:
    """What every medium is made from.

    ``cache`` is the folder that keeps notebook outputs, and ``choice`` says whose solutions go
    out, as ``solutions.released`` reads it.
    """

    course: Course
    cache: Path
    choice: str = solutions.ALL

    @cached_property
    def released(self) -> frozenset[str]:
        """The names of the pages that keep their solutions."""
        return solutions.released(self.course, self.choice)

    def releases(self, page: Page) -> bool:
        return page.name in self.released

    def hides(self, target: Target) -> bool:
        """Whether it is a solution that is held back."""
        return target.kind == "solution" and not self.releases(target.page)

    @property
    def withholds(self) -> bool:
        return not all(map(self.releases, self.course.pages))

    @property
    def description(self) -> str:
        """Ends a sentence such as "Wrote the edition ..."."""
        if not self.withholds:
            return "with every solution"
        names = [page.path.stem for page in self.course.pages if self.releases(page)]
        return f"with only the solutions of {', '.join(names)}" if names else "without solutions"

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.course)

    @cached_property
    def _executed(self) -> dict[str, list[NotebookNode]]:
        found = execution.executed(self.course, self.cache)
        return {page.name: self._for_readers(page, found[page.name]) for page in self.course.pages}

    def source_cells(self, page: Page) -> list[NotebookNode]:
        """The page's cells as they were saved, for readers."""
        return self._for_readers(page, page.notebook.cells)

    def text_cells(self, page: Page) -> list[NotebookNode]:
        """The page's cells in normal form, speaker notes included, before anything has run."""
        return self._released(page, page.cells)

    def cells(self, page: Page) -> list[NotebookNode]:
        """The readers' cells in normal form, with outputs. The first call runs the notebooks."""
        return self._executed[page.name]

    def _released(self, page: Page, found: list[NotebookNode]) -> list[NotebookNode]:
        return found if self.releases(page) else cells.without_solutions(found)

    def _for_readers(self, page: Page, found: list[NotebookNode]) -> list[NotebookNode]:
        return [cell for cell in self._released(page, found) if not cells.is_speaker_note(cell)]
