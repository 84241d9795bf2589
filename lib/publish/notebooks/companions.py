"""Find the data, images and modules that the published cells name, and so need beside them."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from lib.publish.assignments import private
from lib.publish.read import cells
from lib.publish.read.course import Page
from lib.publish.read.edition import Edition

IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) import|import ([\w.]+(?:, *[\w.]+)*))", re.M)
QUOTED = re.compile(r"""(?<=["'])[^"'\n]{1,200}(?=["'])""")
LINKED = re.compile(r"""\]\(<([^>]+)>|\]\(([^)\s#]+)|\b(?:src|href)=["']([^"'#]+)""")
PATTERN = re.compile(r"[^*]+/.*\*.*|\*[^/]*\.\w+")  # data/*.csv or *.csv, but not a bare *
NEVER = re.compile(r"(?:^|/)(?:\.|_build/|__pycache__/)|^lib/|\.ipynb$")


def files(edition: Edition) -> dict[str, Path]:
    """The files by their path in the course. One that only a withheld cell names stays behind."""
    course, found = edition.course, dict[Path, bool]()
    withheld: dict[Path, bool] = {}
    for page in course.pages:
        kept = {cell.id for cell in edition.source_cells(page)}
        for cell in page.notebook.cells:
            names = _in_code(cell.source) if cell.cell_type == "code" else _in_text(cell)
            _follow(names, page, course.root, found if cell.id in kept else withheld)
    left_out = {page.path for page in course.pages} | private.files(course.root)
    chosen = (path for path, named in found.items() if named or not withheld.get(path))
    by_name = {
        path.relative_to(course.root).as_posix(): path
        for path in chosen
        if left_out.isdisjoint((path, path.resolve()))
    }
    return {name: path for name, path in by_name.items() if not NEVER.search(name)}


@lru_cache(maxsize=4096)
def imports(code: str) -> list[str]:
    """The modules that some code imports."""
    return [name for found in IMPORT.findall(code) for name in re.split(", *", "".join(found))]


def _in_code(code: str) -> Iterator[str]:
    for module in imports(code):
        package = module.partition(".")[0]
        yield from (f"{package}.py", f"{package}/**/*.py")
    for text in QUOTED.findall(code):
        yield re.sub(r"\{[^{}]*\}", "*", text) if "/" in text else text  # as in f"data/{name}.csv"


def _in_text(cell: NotebookNode) -> Iterator[str]:
    return (unquote("".join(found)) for found in LINKED.findall(cells.prose(cell)))


def _follow(names: Iterable[str], page: Page, root: Path, found: dict[Path, bool]) -> None:
    """Note each file, and whether it was named itself or came with a folder or a pattern."""
    for name in names:
        for path, named in _matches(name, page.path.parent, root):
            new = path not in found
            found[path] = named or found.get(path, False)
            if new and path.suffix == ".py":
                _follow(_in_code(path.read_text("utf-8", "replace")), page, root, found)


def _matches(name: str, folder: Path, root: Path) -> Iterator[tuple[Path, bool]]:
    if not re.fullmatch(r"[^/\\:\0][^:\0]{0,200}", name) or re.search(r"[^/]\*\*|\*\*[^/]", name):
        return
    for path in folder.glob(name) if PATTERN.fullmatch(name) else [folder / name]:
        place = Path(os.path.normpath(path))
        if place.is_relative_to(root) and not folder.is_relative_to(place):
            if os.path.isfile(place):
                yield place, "*" not in name
            elif os.path.isdir(place):
                yield from ((inner, False) for inner in place.rglob("*") if inner.is_file())
