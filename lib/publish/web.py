"""Cells as HTML that needs no other file: for slides, practice versions and learning systems."""

import base64
import html
import mimetypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from nbformat import NotebookNode

from lib.publish.read import cells
from lib.publish.read.course import CourseError, Page
from lib.publish.read.labels import Labels, Target
from lib.publish.read.markdown import CACHED_TEXTS, raw_html
from lib.publish.read.outputs import TERMINAL_CODE

_render = lru_cache(CACHED_TEXTS)(raw_html.render)


def data_url(content: bytes, mime: str) -> str:
    return f"data:{mime};base64,{base64.b64encode(content).decode()}"


def file_url(path: Path) -> str:
    return data_url(path.read_bytes(), mimetypes.guess_type(path)[0] or "image/png")


def image_url(address: str, page: Page, cell: NotebookNode) -> str:
    """The address of a cell's image, with a pasted one or a file written into it."""
    if urlsplit(address := cells.with_attachments(address, cell)).scheme:
        return address
    if not (path := page.path.parent / unquote(html.unescape(address))).is_file():
        raise CourseError(f"{page.where(cell)} shows {path}, which does not exist.")
    return file_url(path)


def with_images(markup: str, page: Page, cell: NotebookNode) -> str:
    return cells.HTML_IMAGE.sub(lambda x: x["opening"] + image_url(x["path"], page, cell), markup)


def shows_code(cell: NotebookNode) -> bool:
    return not {"hide-input", "remove-input", "remove-cell"} & set(cells.tags(cell))


@dataclass(frozen=True)
class WebText:
    """Formulas are left as TeX. A link keeps the book's number, and leads to its ``address``."""

    labels: Labels
    page: Page
    address: Callable[[Target], str | None] = lambda target: None
    code: Callable[[str], str] = lambda source: f"<pre>{html.escape(source)}</pre>"

    def cells(self, found: list[NotebookNode]) -> str:
        return "".join(self.cell(cell) for cell in found if "remove-cell" not in cells.tags(cell))

    def cell(self, cell: NotebookNode) -> str:
        if cell.cell_type != "code":
            return self.prose(cells.body(cell), cell)
        code = self.code(cell.source) if shows_code(cell) else ""
        shown = cell.outputs if "remove-output" not in cells.tags(cell) else []
        outputs = "".join(self.output(output, cell) for output in shown)
        return code + outputs + self.prose(cells.caption(cell), cell)

    def output(self, output: NotebookNode, cell: NotebookNode) -> str:
        data = output.get("data", {})
        alt = html.escape(cells.alt_text(cell) or cells.caption(cell) or "A figure")
        if "text/html" in data:
            return data["text/html"]
        if svg := data.get("image/svg+xml"):
            return f'<img src="{data_url(svg.encode(), "image/svg+xml")}" alt="{alt}">'
        if mime := next((mime for mime in data if mime.startswith("image/")), None):
            return f'<img src="data:{mime};base64,{"".join(data[mime].split())}" alt="{alt}">'
        if "text/markdown" in data:
            return self.prose(data["text/markdown"], cell)
        text = output.get("text") or data.get("text/plain") or "".join(output.get("traceback", ""))
        return f'<pre class="output">{html.escape(TERMINAL_CODE.sub("", text))}</pre>'

    def prose(self, text: str, cell: NotebookNode) -> str:
        """Some of a cell's Markdown, as it was saved."""
        return self.rendered(self.page.markdown(text, cell), cell)

    def rendered(self, text: str, cell: NotebookNode) -> str:
        """Some of a cell's Markdown in normal form."""
        if cells.kind(cell) != "solution":
            text = self.labels.numbered(text, self.page)
        linked = self.labels.relink(text, self.page, cell, self.address)
        return with_images(_render(linked), self.page, cell)
