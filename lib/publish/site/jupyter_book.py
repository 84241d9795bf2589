"""Run Jupyter Book in this process, as often as asked, and put its faults in the course's terms."""

import io
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

from jupyter_book.sphinx import build_sphinx
from sphinx.config import Config

from lib.publish.notebooks.package import Package
from lib.publish.read import outputs
from lib.publish.read.course import Course, CourseError, Page
from lib.publish.site.myst import LINES_A_CELL

EXTENSION = "lib.publish.extension"


def run(package: Package, out: Path) -> None:
    """Write the edition's pages into ``out``, or raise with all of Sphinx's warnings."""
    course = package.edition.course
    if EXTENSION not in course.setting("sphinx", "extra_extensions"):
        raise CourseError(
            f"_config.yml must list {EXTENSION} under sphinx: extra_extensions:, and have only "
            "one sphinx: section."
        )
    with _fresh_defaults(), redirect_stderr(io.StringIO()) as messages:
        status = build_sphinx(
            course.root,
            out,
            noconfig=True,
            path_config=course.root / "_config.yml",
            confoverrides={
                "external_toc_path": (course.root / "_toc.yml").as_posix(),
                "latex_individualpages": False,
                "myst_ref_domains": ["std", "py"],  # or each link is also parsed as C++
                "course_package": package,
            },
            warningiserror=True,
            keep_going=True,
            quiet=True,
        )
    if isinstance(status, KeyboardInterrupt):
        raise status
    if status:
        # Sphinx would not repeat a warning for a page that it has already read.
        shutil.rmtree(out.parent / ".doctrees", ignore_errors=True)
        raise CourseError(_with_cells(messages.getvalue(), course))
    sys.stderr.write(messages.getvalue())


@contextmanager
def _fresh_defaults() -> Iterator[None]:
    """Themes add to Sphinx's default lists, so a second build would see changed settings."""
    defaults = (option.default for option in Config.config_values.values())
    lists = [(default, list(default)) for default in defaults if isinstance(default, list)]
    try:
        yield
    finally:
        for default, content in lists:
            default[:] = content


def _with_cells(messages: str, course: Course) -> str:
    """Sphinx's messages, naming a cell where they give a notebook's line."""
    messages = outputs.TERMINAL_CODE.sub("", messages).strip()
    for page in course.notebooks:

        def place(found: re.Match[str], page: Page = page) -> str:
            number = int(found[1]) // LINES_A_CELL
            return page.where(page.notebook.cells[number - 1]) if number else found[0]

        messages = re.sub(rf"{re.escape(str(page.path))}(?:\.rst)?:(\d+)", place, messages)
    return messages
