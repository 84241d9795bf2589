"""Typeset formulas apart from Sphinx: those of pages in advance, and those of slides as a check."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lib.publish.extension.maths import Typesetter
from lib.publish.publishing import work_folder
from lib.publish.read import cells, markdown
from lib.publish.read.course import LIB, Course, CourseError
from lib.publish.read.edition import Edition

WORTH_A_PROCESS = 500  # formulas; fewer are typeset in less time than Python takes to start


def check_slides(edition: Edition) -> None:
    """Name the cells whose slides have TeX that the browser could not typeset."""
    typesetter, faults = Typesetter(work_folder(edition.course)), []
    macros = preamble(edition.course)
    for page in edition.course.notebooks:
        for cell in cells.of_type("markdown", edition.text_cells(page)):
            is_note = cells.is_speaker_note(cell)
            slides = [cell.source] if is_note else cells.SLIDE.findall(cell.source)
            for formula in (formula for text in slides for formula in markdown.formulas(text)):
                try:
                    typesetter.typeset(formula.tex.strip(), formula.display, macros)
                except ValueError as error:
                    faults.append(f"{page.where(cell)}: cannot typeset ${formula.tex}$: {error}")
    typesetter.finish()
    if faults:
        raise CourseError("\n".join(faults))


@contextmanager
def typesetting_ahead(course: Course) -> Iterator[None]:
    """In a first build, typeset on whichever core the notebooks and Sphinx leave idle."""
    if Typesetter(work_folder(course)).file.exists() or len(_all(course)) < WORTH_A_PROCESS:
        yield
        return
    paths = filter(None, (str(LIB.parent), os.environ.get("PYTHONPATH")))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    command = [sys.executable, "-P", "-m", __name__, str(course.root)]
    with subprocess.Popen(command, env=environment) as process:
        try:
            yield
        finally:
            process.kill()


def _typeset_all(root: str) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    course = Course(Path(root))
    typesetter, macros = Typesetter(work_folder(course)), preamble(course)
    with suppress(KeyboardInterrupt), typesetter.lock:
        for tex, display in _all(course):
            with suppress(ValueError):  # the build reports it
                typesetter.typeset(tex, display, macros)
        typesetter.finish()


def _all(course: Course) -> set[tuple[str, bool]]:
    """The formulas of the course, but for those whose tag the page will change."""
    texts = (cell for page in course.pages for cell in cells.of_type("markdown", page.cells))
    found = (formula for cell in texts for formula in markdown.formulas(cell.source))
    return {(each.tex.strip(), each.display) for each in found if r"\tag" not in each.tex}


def preamble(course: Course) -> str:
    return json.dumps([course.setting("sphinx", "config", "mathjax3_config", "tex", "macros"), []])


if __name__ == "__main__":
    _typeset_all(sys.argv[1])
