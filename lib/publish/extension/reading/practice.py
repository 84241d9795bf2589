"""Other numbers for an exercise, in a script that its page loads when a reader first asks."""

import base64
import json
import pickle
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode
from selectolax.lexbor import LexborHTMLParser
from sphinx.util import logging

from lib.publish.assignments import exercises
from lib.publish.assignments.exercises import Exercise, role
from lib.publish.extension.maths import PUNCTUATION, Maths
from lib.publish.extension.reading.markup import highlighted, parse
from lib.publish.read import cells
from lib.publish.read.course import CourseError, Page
from lib.publish.read.edition import Edition
from lib.publish.read.labels import Target, slug
from lib.publish.web import WebText

PACKED = "practice"  # the key under which a build's `check` hands over `Versions.packed()`


class Practice:
    """The practice versions of one page."""

    def __init__(self, edition: Edition, page: Page) -> None:
        self.edition, self.page = edition, page
        self.shown = {cell.id: cell for cell in edition.cells(page)}
        self.packed = {
            exercise: packed
            for exercise in exercises.on_page(page)
            if exercise.varies
            for cell in exercise.cells
            if cell.id in self.shown
            for output in self.shown[cell.id].get("outputs", [])
            if (packed := output.get("metadata", {}).get(PACKED))
        }

    @property
    def sources(self) -> list[str]:
        """What the versions are made from. The page's own text lacks the vary lines."""
        return [*self.packed.values(), *(cell.source for x in self.packed for cell in x.cells)]

    def versions(self, maths: Maths) -> dict[str, list[Any]]:
        """For each exercise's anchor, its versions: the HTML of each box, and the answer's data."""
        text = WebText(self.edition.labels, self.page, self._address, _code_cell)
        found = {}
        for exercise in self.packed:
            try:
                found[slug(exercise.label)] = [*self._versions(exercise, text, maths)]
            except CourseError as error:
                logging.getLogger(__name__).warning(str(error))  # which stops the build
        return {anchor: versions for anchor, versions in found.items() if versions}

    def _versions(self, exercise: Exercise, text: WebText, maths: Maths) -> Iterator[Any]:
        book, others = pickle.loads(base64.b64decode(self.packed[exercise]))
        for values, sealed, answer in others:
            made = [cell for cell in exercise.in_version(book, values) if cell.id in self.shown]
            boxes = {}
            for block in cells.blocks(cell for cell in made if role(cell) != "answer"):
                if block.kind != "solution" and not self._keeps_outputs(block.cells):
                    return
                boxes[slug(block.label)] = text.cells(block.cells)
            # A solution's code is not run again for the site, so this stands for what it prints.
            if solutions := [b.label for b in cells.blocks(made) if b.kind == "solution"]:
                boxes[slug(solutions[-1])] += f"<p><strong>Answer:</strong> {answer}</p>"
            try:
                typeset = {anchor: _like_the_page(html, maths) for anchor, html in boxes.items()}
            except ValueError as error:
                raise CourseError(f"{exercise.where}, with other numbers: {error}") from None
            yield {"boxes": typeset, "answer": json.dumps(sealed)}

    def _keeps_outputs(self, made: list[NotebookNode]) -> bool:
        """Give the code of a statement the book's outputs, if it is the book's code."""
        for cell in cells.of_type("code", made):
            if cell.source != self.shown[cell.id].source.rstrip():
                return False
            cell.outputs = self.shown[cell.id].outputs
        return True

    def _address(self, target: Target) -> str | None:
        if self.edition.hides(target):
            return None
        file = "" if target.page == self.page else self.page.url(f"{target.page.name}.html")
        return f"{file}#{target.anchor}" if target.anchor else file or None


def _code_cell(source: str) -> str:
    inner = f'<div class="cell_input">{highlighted(source)}</div>'
    return f'<div class="cell docutils container">{inner}</div>'


def _like_the_page(html: str, maths: Maths) -> str:
    body = LexborHTMLParser(f"<body>{html}").body
    assert body
    for formula in body.css(".math"):
        marked = formula.text().strip()
        display = marked.startswith(r"\[")
        tag, markup = "div" if display else "span", maths.typeset(marked[2:-2], display)
        formula.replace_with(parse(f'<{tag} class="math notranslate">{markup}</{tag}>'))
    for link in body.css("a[href]"):
        is_external = "://" in (link.attrs["href"] or "")
        link.attrs["class"] = f"reference {'external' if is_external else 'internal'}"
    for table in body.css("table"):
        table.attrs["class"] = "table"
        table.replace_with(parse(f'<div class="pst-scrollable-table-container">{table.html}</div>'))
    return PUNCTUATION.sub(r"\1\3\2", body.inner_html or "")
