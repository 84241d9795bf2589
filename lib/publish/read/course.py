"""A course on disk: its settings and its pages, in the order of ``_toc.yml``."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property, lru_cache, reduce
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode
from sphinx_external_toc.api import SiteMap
from sphinx_external_toc.parsing import MalformedError, parse_toc_data

from lib.publish.read import markdown, settings
from lib.publish.read.cells import Block, blocks, notebook_of, of_type, text_cell
from lib.publish.read.markdown.normal_form import Reading

LIB = Path(__file__).resolve().parents[2]
# `refresh` writes one above each labelled equation, for links in JupyterLab alone.
EQUATION_ANCHOR = re.compile(r'^[ \t]*<a id="eq-[\w-]+"></a>\n\n(?=\s*(?:\$\$|\\|<a id))', re.M)
# In a .md page, a target that an editor's preview hides and scrolls to, unlike MyST's `(name)=`.
HTML_TARGET = re.compile(r'^<a id="([\w-]+)"></a>$', re.M)
# While one of these journals exists, a copy's files belong to two releases.
UPDATING, UNDOING = ".bayes-course/updating.journal", ".bayes-course/undoing.journal"


class CourseError(Exception):
    """A fault in the course or its surroundings that its editor can mend."""


def packaged_root() -> Path:
    """The course that came with the package: inside a wheel, or beside a checked-out ``lib``."""
    inside = LIB / "_course"
    return inside if inside.is_dir() else LIB.parent


def enclosing_root() -> Path | None:
    """The course that the current folder is, or lies in."""
    folders = (Path.cwd(), *Path.cwd().parents)
    return next((folder for folder in folders if (folder / "_toc.yml").exists()), None)


def is_interrupted(root: Path) -> bool:
    return (root / UPDATING).exists() or (root / UNDOING).exists()


def read_text(path: Path, content: bytes | None = None) -> str:
    """The text of a course file, with Unix line ends."""
    try:
        content = path.read_bytes() if content is None else content
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except (OSError, UnicodeError) as error:
        raise CourseError(f"Cannot read {path} as UTF-8 text: {error}") from None


def read_yaml(path: Path, *, as_text: bool = False) -> dict[str, Any]:
    """A file of settings. With ``as_text``, a value such as No or 007 stays as it was typed."""
    try:
        found = yaml.load(read_text(path), yaml.BaseLoader if as_text else yaml.SafeLoader) or {}
    except yaml.YAMLError as error:
        raise CourseError(
            f"{path.name} is not valid YAML (use no tabs; quote a title with a colon): {error}"
        ) from None
    if not isinstance(found, dict):
        raise CourseError(f"{path.name} must hold lines like `name: value`, with the space.")
    return found


def read_notebook(path: Path) -> NotebookNode:
    return parse_notebook(read_text(path), str(path))


def parse_notebook(text: str, name: str, *, keep_anchors: bool = False) -> NotebookNode:
    """A notebook from any editor, with Unix line ends and a distinct id on every cell."""
    try:
        saved = json.loads(text)
        major = saved.get("nbformat", 4)
        notebook = nbformat.versions[major].to_notebook_json(saved)
        if major < 4:
            notebook = nbformat.convert(notebook, 4)
    except (ValueError, AttributeError, KeyError, nbformat.ValidationError) as error:
        raise CourseError(f"{name} is not a notebook ({error}); save it again.") from None
    notebook.nbformat_minor = 5
    seen = set()
    for number, cell in enumerate(notebook.cells, start=1):
        source = cell.source.replace("\r\n", "\n")
        cell.source = source if keep_anchors else EQUATION_ANCHOR.sub("", source)
        given = cell.get("id") or cell.metadata.get("id")  # Colab keeps it in the metadata
        cell.id = given if major >= 4 else None  # converting makes up random ones
        if not cell.id or cell.id in seen:
            cell.id = f"unnamed-{number}"
        seen.add(cell.id)
    return notebook


@dataclass(frozen=True)
class Page:
    """A notebook or Markdown file of the book; ``name`` is its path without the suffix."""

    name: str
    path: Path
    chapter: int | None = None
    content: bytes | None = field(default=None, compare=False, repr=False)  # if read already

    @property
    def file(self) -> str:
        return self.name + self.path.suffix

    @property
    def is_notebook(self) -> bool:
        return self.path.suffix == ".ipynb"

    @cached_property
    def notebook(self) -> NotebookNode:
        """The page as cells; a Markdown page is one cell."""
        text = read_text(self.path, self.content)
        if self.is_notebook:
            return parse_notebook(text, str(self.path))
        return notebook_of([text_cell(HTML_TARGET.sub(r"(\1)=", text), "page")])

    @cached_property
    def cells(self) -> list[NotebookNode]:
        """The cells with their text in normal form; a Markdown page is MyST, and stays as it is."""
        return self._reading.cells if self.is_notebook else self.notebook.cells

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks(self.cells)

    def markdown(self, text: str, cell: NotebookNode) -> str:
        """Markdown that a cell displayed, in normal form."""
        with self._blaming(cell):
            return self._reading.output(text)

    @cached_property
    def _reading(self) -> Reading:
        from_name = re.sub(r"^\d+[-_ ]+|[-_]", " ", self.path.stem).strip()
        title = self.notebook.metadata.get("title") or from_name[:1].upper() + from_name[1:]
        return Reading(self.notebook.cells, str(title), self._blaming)

    @contextmanager
    def _blaming(self, cell: NotebookNode) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise CourseError(f"{self.where(cell)}: {error}.") from None

    @cached_property
    def title(self) -> str:
        texts = of_type("markdown", self.cells)
        found = (heading for cell in texts for heading in markdown.headings(cell.source))
        return next((heading.title for heading in found if heading.level == 1), self.path.stem)

    @property
    def numbered_title(self) -> str:
        return f"{self.chapter}. {self.title}" if self.chapter else self.title

    def where(self, cell: NotebookNode) -> str:
        """The place of a cell, for messages."""
        if not self.is_notebook:
            return self.file
        return f"{self.file}, cell {self.number(cell)} ({cell.id})"

    def number(self, cell: NotebookNode) -> int:
        """A cell's place in the saved notebook, from 1."""
        return self._numbers.get(cell.id, 1)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {cell.id: number for number, cell in enumerate(self.notebook.cells, start=1)}

    def url(self, target: str) -> str:
        """The way from this page to a file of the site."""
        return posixpath.relpath(target, posixpath.dirname(self.name) or ".")


class Course:
    """The course in a folder, as it stands when first read."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    @classmethod
    def here(cls) -> "Course":
        """The course around the current folder, or else the packaged one."""
        return cls(enclosing_root() or packaged_root())

    @property
    def is_packaged(self) -> bool:
        return self.root == LIB / "_course"

    @property
    def lib(self) -> Path:
        """The library that the notebooks run on: an edition's own copy comes first."""
        own = self.root / "lib"
        return own if (own / "__init__.py").exists() else LIB

    @cached_property
    def config(self) -> dict[str, Any]:
        if is_interrupted(self.root):
            raise CourseError(
                "An update was interrupted; finish it with `bayes-course update`, or add --undo."
            )
        config = read_yaml(self.root / "_config.yml")
        if faults := list(settings.faults(config)):
            raise CourseError("\n".join(faults))
        return config

    def setting(self, *names: str) -> Any:
        """What stands under some nested names in ``_config.yml``, or else an empty dict."""
        return reduce(lambda section, name: section.get(name) or {}, names, self.config)

    @property
    def title(self) -> str:
        return str(self.config.get("title", ""))

    @cached_property
    def pages(self) -> list[Page]:
        _ = self.config  # its faults come first
        try:
            toc = parse_toc_data(read_yaml(self.root / "_toc.yml"))
        except MalformedError as error:
            raise CourseError(
                f"_toc.yml is malformed: {error}. List each page once, as `- file: chapters/name`."
            ) from None
        pages, chapter = [self._page(toc.root.docname, None)], 0
        for part in toc.root.subtrees:
            for entry in part.files():
                chapter += bool(part.numbered)
                number = chapter if part.numbered else None
                pages += [self._page(name, number) for name in _with_sections(toc, entry)]
        return pages

    @property
    def notebooks(self) -> list[Page]:
        return [page for page in self.pages if page.is_notebook]

    @property
    def unlisted(self) -> list[str]:
        """The notebooks in ``chapters`` that are neither pages nor excluded."""
        found = set(self.root.glob("chapters/*.ipynb")) - {page.path for page in self.pages}
        names = (path.relative_to(self.root).as_posix() for path in sorted(found))
        return [name for name in names if not self.excludes(name)]

    def excludes(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.setting("exclude_patterns"))

    def _page(self, entry: str, chapter: int | None) -> Page:
        name = entry.removesuffix(".ipynb").removesuffix(".md")
        for suffix in (".ipynb", ".md"):
            if (path := self.root / (name + suffix)).exists():
                if self.excludes(name + suffix):
                    raise CourseError(
                        f"{name + suffix} is both in _toc.yml and in exclude_patterns of "
                        "_config.yml; remove it from one."
                    )
                return _cached_page(name, path, chapter, path.read_bytes())
        raise CourseError(f"_toc.yml lists {entry}, but there is no such notebook or .md file.")


# The same page for as long as its file is, so that `serve` reads only what was edited.
_cached_page = lru_cache(maxsize=256)(Page)


def _with_sections(toc: SiteMap, entry: str) -> Iterator[str]:
    yield entry
    for section in toc[entry].child_files():
        yield from _with_sections(toc, section)
