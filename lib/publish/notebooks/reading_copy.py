"""A page as students get it: with the book's numbers and captions, and links that arrive."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode, from_dict

from lib.publish.notebooks import first_cell, standalone, stored
from lib.publish.read import cells, markdown
from lib.publish.read.course import Page
from lib.publish.read.edition import Edition
from lib.publish.read.labels import MYST_TARGET, Target

EXPLORER_NOTE = (
    "The sliders need a running kernel. If they do nothing, or you see “model not found”, "
    "run the cells above and then the one below."
)
TERM = re.compile(r"^(\S.*)\n+: +", re.M)
AUTODOC = re.compile(r"^```\{eval-rst\}\n(.*?)^```", re.S | re.M)
NOT_FOR_READERS = ("given", "mystnb", *stored.CELL_CHURN)


def in_package(page: Page) -> bool:
    """The list of decks is of no use without the site."""
    return page.is_notebook or "<!--decks-->" not in page.cells[0].source


class ReadingCopy:
    """``book`` is the site's address, if known. A copy that travels ``alone`` links to the site."""

    def __init__(self, edition: Edition, page: Page, book: str, *, alone: bool = False) -> None:
        self.edition, self.page, self.labels = edition, page, edition.labels
        self.book, self.alone = book, alone
        self.cited: dict[str, str] = {}
        self.sections = 0

    def text(self) -> str:
        """A MyST page as plain Markdown."""
        cell = self.page.cells[0]
        text = self.links(self.labels.without_dropped(cell.source, self.page, cell), cell)
        text = MYST_TARGET.sub(r'<a id="\1"></a>\n', text)
        return AUTODOC.sub(_how_to_get_help, TERM.sub(r"**\1.** ", text))

    def notebook(self, library_address: str, version: str) -> str:
        """The notebook, with no slides or speaker notes, and no outputs to go stale."""
        published = self.edition.text_cells(self.page)
        kept = [_bare(cell) for cell in published if not cells.is_speaker_note(cell)]
        made = [cell for block in cells.blocks(kept) for cell in self.block(block)]
        made += self.references()
        _make_standalone(cells.of_type("code", made))
        first_cell.put_in(made, library_address, version)
        for cell in made:
            for key in NOT_FOR_READERS:
                cell.metadata.pop(key, None)
        return nbformat.v4.writes(cells.notebook_of([cell for cell in made if cell.source]))

    def block(self, block: cells.Block) -> Iterator[NotebookNode]:
        first = block.cells[0]
        target = self.labels.on(self.page, block.label)
        title = f"**{target.title}.**"
        captioned = f"{title} {self.links(cells.caption(first), first)}".strip()
        if first.cell_type == "markdown" and block.kind:
            lead = cells.LEAD.match(first.source)
            rest = first.source[len(lead[0].rstrip()) :] if lead else f"\n\n{first.source}"
            first.source = title + rest
        elif target.number and block.kind not in (None, "figure"):
            note = f" *{EXPLORER_NOTE}*" * (block.kind == "explorer")
            yield cells.text_cell(captioned + note, f"{first.id[:58]}-title")
        for cell in block.cells:
            if cell.cell_type == "markdown":
                self.rewrite(cell)
            if cells.kind(cell) in cells.FOLDED_IN_JUPYTER:
                cells.fold_in_notebook(cell)
            yield cell
        if block.kind == "figure":
            yield cells.text_cell(captioned, f"{first.id[:56]}-caption")

    def rewrite(self, cell: NotebookNode) -> None:
        text = markdown.replace_headings(cells.prose(cell), self.heading)
        if cells.kind(cell) != "solution":  # the book does not number a solution's equations
            text = markdown.replace_formulas(text, self.equation)
        cell.source = self.links(text, cell)
        # A cell split from a solution keeps the solution's pasted images.
        shown = cells.attachments(cell.source, cell).values()
        for name in set(cell.get("attachments", {})).difference(shown):
            del cell.attachments[name]

    def heading(self, heading: markdown.Heading) -> str | None:
        if not self.page.chapter or heading.level > 2:
            return None
        self.sections += heading.level == 2
        number = f"{self.page.chapter}.{self.sections if heading.level == 2 else ''}"
        return f"{'#' * heading.level} {number} {heading.title}"

    def equation(self, formula: markdown.Span) -> str | None:
        if not (formula.display and cells.EQUATION_TAG.search(formula.tex)):
            return None
        lines = self.labels.numbered(formula.tex, self.page).strip().split("\n")
        return "\n".join(["$$", *map(str.strip, lines), "$$"])

    def links(self, text: str, cell: NotebookNode) -> str:
        linked = self.labels.relink(text, self.page, cell, self.address)
        return re.sub(r"\]\(<([^\s<>()]+)>\)", r"](\1)", linked)

    def address(self, target: Target) -> str | None:
        """JupyterLab scrolls to ``#cell-id=ID``. Elsewhere the link's number says where to go."""
        there = target.page
        if self.edition.hides(target):
            return None
        if self.page.is_notebook and (entry := _reference(target)):
            self.cited[target.anchor] = self.links(entry, self.page.cells[0])
            return f"#cell-id=ref-{target.anchor}"
        place = self.labels.cell_of(target) if there.is_notebook else target.anchor
        fragment = f"#{'cell-id=' * there.is_notebook}{place}" if target.anchor else ""
        if there == self.page:
            return fragment or None
        if in_package(there) and not self.alone:
            return quote(self.page.url(there.file)) + fragment
        on_site = f"{self.book}/{quote(there.name)}.html" + f"#{target.anchor}" * bool(fragment)
        return on_site if self.book else None

    def references(self) -> list[NotebookNode]:
        entries = [cells.text_cell(self.cited[key], f"ref-{key}") for key in sorted(self.cited)]
        return [cells.text_cell("## Works cited", "works-cited"), *entries] if entries else []


def _reference(target: Target) -> str:
    """The entry in the list of references that a link leads to, if it does."""
    if target.page.is_notebook or posixpath.basename(target.page.name) != "references":
        return ""
    entry = rf"\({target.anchor}\)=\s*(.+?)(?:\n\n|\s*\Z)"
    found = re.search(entry, target.page.cells[0].source, re.S | re.I)
    return found[1] if found else ""


def _how_to_get_help(directives: re.Match[str]) -> str:
    names = re.findall(r"^\.\. auto\w+:: *([\w.]+)", directives[1], re.M)
    return "\n".join(f'- `help("{name}")`' for name in names)


def _make_standalone(code: list[NotebookNode]) -> None:
    """Free the solutions of the reader's variables, and put the build's cells out of the way."""
    solutions = frozenset(at for at, cell in enumerate(code) if cells.kind(cell) == "solution")
    for_build = frozenset(at for at, cell in enumerate(code) if "remove-cell" in cells.tags(cell))
    sources = standalone.rewritten(tuple(cell.source for cell in code), solutions, for_build)
    for at, (cell, source) in enumerate(zip(code, sources, strict=True)):
        cell.source = source
        if at in for_build:
            cells.fold_in_notebook(cell)
        elif at in solutions and not source.startswith("%%"):
            cell.metadata.tags = [*dict.fromkeys([*cells.tags(cell), "solution"])]
            cell.source = f"# @title Solution\n{source}"  # Colab shows this in place of the code


def _bare(cell: NotebookNode) -> NotebookNode:
    emptied = dict(outputs=list[object](), execution_count=None) if cell.cell_type == "code" else {}
    return from_dict({**cell, **emptied})  # a deep copy
