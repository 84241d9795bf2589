"""Rewrite a page's plain Markdown and tags as the MyST that Sphinx reads."""

import copy
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import quote

from nbformat import NotebookNode

from lib.publish import slides
from lib.publish.read import cells, markdown
from lib.publish.read.cells import text_cell
from lib.publish.read.choices import Choice, replace_choices
from lib.publish.read.course import Page
from lib.publish.read.edition import Edition
from lib.publish.read.labels import MYST_TARGET, Target, heading_label, own_anchors, slug
from lib.publish.read.markdown import Heading, Span
from lib.publish.read.markdown.raw_html import for_the_web, replace_blocks
from lib.publish.read.markdown.tex import ENVIRONMENT
from lib.publish.site import explorer_data
from lib.publish.slides import deck_html
from lib.publish.web import with_images

# "open" boxes can be folded away; "closed" ones start folded.
FOLD = {"proof": "open", "hint": "closed", "solution": "closed"}
STYLE = {"figure": "figure-box", "explorer": "explorer-box"}  # the plain names are taken
NOTEBOOK_ONLY = {"answer", "remove-cell"}
DECK_LIST = "<!--decks-->"
SHOW = re.compile(r"^<!--show (\S+)#(explorer-\S+?)-->", re.M)
BOX_END = "```{box-end}\n```"
LINES_A_CELL = 10_000  # Sphinx reports line 30001 for the first of cell 3


def reference_name(page_name: str, anchor: str) -> str:
    """The name, unique in the book, under which Sphinx knows a page's label."""
    return f"{slug(page_name)}--{anchor}"


def box_start(kind: str, title: str = "", fold: str = "") -> str:
    title = " ".join(title.split())
    return f"~~~~{{box-start}} {kind} {fold}\n\n{title}\n~~~~"


def anchor(label: str) -> str:
    return f"```{{anchor}} {slug(label)}\n```"


class MystPage:
    """One page as MyST, for the site. Print overrides the few steps that differ on paper."""

    def __init__(self, edition: Edition, page: Page) -> None:
        self.edition, self.page, self.labels = edition, page, edition.labels

    def source(self) -> str:
        """The text that replaces the page's file."""
        if not self.page.is_notebook:
            cell = self.page.notebook.cells[0]
            text = self.labels.without_dropped(cell.source, self.page, cell)
            text = self.markdown(text, cell).replace(DECK_LIST, self.deck_list())
            return SHOW.sub(lambda shown: self.borrowed_explorer(cell, *shown.groups()), text)
        converted, source_map = [], []
        for block in cells.blocks(self.edition.cells(self.page)):
            for cell in self.block(block):
                converted.append(cell)
                source_map.append(self.page.number(block.cells[0]) * LINES_A_CELL)
        return as_notebook(converted, source_map=source_map)

    def block(self, block: cells.Block) -> Iterator[NotebookNode]:
        first = block.cells[0]
        if NOTEBOOK_ONLY & set(cells.tags(first)):
            return
        for label in dict.fromkeys(map(slug, filter(None, (block.label, heading_label(first))))):
            yield text_cell(anchor(label))
        if block.kind is None:
            yield self.cell(first, cells.prose(first))
            return
        title = self.links(self.title(block), first)
        title_below = block.kind == "figure"
        style = STYLE.get(block.kind, block.kind)
        yield text_cell(box_start(style, "" if title_below else title, FOLD.get(block.kind, "")))
        for cell in block.cells:
            if not NOTEBOOK_ONLY & set(cells.tags(cell)):
                yield self.cell(cell, cells.body(cell))
        if title_below:
            yield text_cell(f"**{title}.** {self.links(cells.caption(first), first)}")
        yield text_cell(BOX_END)

    def title(self, block: cells.Block) -> str:
        return self.labels.on(self.page, block.label).title

    def cell(self, cell: NotebookNode, text: str) -> NotebookNode:
        if cell.cell_type == "code":
            return self.code(copy.deepcopy(cell))
        if cells.kind(cell) == "quick-check":
            text = self.choices(text)
        anchors = [anchor(name) for name in own_anchors(text)]
        text = self.html(cells.with_attachments(text, cell), cell)
        text = markdown.replace_headings(text, lambda heading: self.heading(heading, cell))
        source = "\n\n".join([*anchors, self.markdown(text, cell)])
        return NotebookNode(text_cell(source), metadata=cell.metadata)

    def heading(self, heading: Heading, cell: NotebookNode) -> str | None:
        line = f"{'#' * heading.level} {heading.title}"
        if heading.level == 1:
            return line + self.deck_link()
        opens_cell = heading_label(cell) and heading == markdown.headings(cell.source)[0]
        return None if opens_cell else f"\n{anchor(f'sec-{heading.title}')}\n{line}"

    def html(self, text: str, cell: NotebookNode) -> str:
        """What becomes of HTML. MyST copies an image's file only if its tag stands alone."""

        def embedded(block: str) -> str:
            alone = re.fullmatch(r"(?:\s*<img\b[^>]*>)*\s*", block)
            return block if alone else with_images(block, self.page, cell)

        return for_the_web(replace_blocks(text, embedded) if "<img" in text else text)

    def code(self, cell: NotebookNode) -> NotebookNode:
        alt = cells.alt_text(cell) or cells.caption(cell) or "A figure drawn by the code above."
        settings = cell.metadata.setdefault("mystnb", {})
        settings.pop("figure", None)
        settings["markdown_format"] = "myst"
        settings["image"] = {**settings.get("image", {}), "alt": alt}
        for output in cell.outputs:
            data = output.get("data", {})
            if any(mime.startswith("image/") for mime in data):
                output.metadata = {}  # a fixed height would squeeze the figure on a phone
            if "text/markdown" in data:
                text = self.html(data["text/markdown"], cell)
                data["text/markdown"] = markdown.replace_formulas(text, _display)
            if "text/html" in data:
                data["text/html"] = explorer_data.link_grids(data["text/html"], self.page.url("."))
        return cell

    def choices(self, text: str) -> str:
        def folded(choice: Choice) -> str:
            kind = "choice-right" if choice.is_right else "choice-wrong"
            return f"\n{box_start(kind, choice.offer, 'closed')}\n\n{choice.why}\n\n{BOX_END}\n"

        return replace_choices(text, folded)

    def markdown(self, text: str, cell: NotebookNode) -> str:
        text = cells.HTML_IMAGE.sub(lambda x: x["opening"] + x["path"].replace(" ", "%20"), text)
        text = MYST_TARGET.sub(lambda target: anchor(target[1]), self.links(text, cell))
        if cells.kind(cell) == "solution":  # its equations would renumber the student edition
            return markdown.replace_formulas(text, _display)
        return markdown.replace_formulas(text, self._numbered)

    def links(self, text: str, cell: NotebookNode) -> str:
        return self.labels.relink(text, self.page, cell, self.address)

    def address(self, target: Target) -> str | None:
        if not target.anchor:
            return self.page.url(target.page.file)
        if self.edition.hides(target):
            return None
        return "#" + reference_name(target.page.name, target.anchor)

    def deck_link(self) -> str:
        links = [
            f'<a href="{quote(self.page.url(deck.file))}">Slides for this chapter</a>'
            for deck in slides.decks(self.edition)
            if deck.page == self.page
        ]
        notebook = quote(self.page.url(f"_sources/{self.page.name}.ipynb"))
        links.append(f'<a href="{notebook}" download>Download the notebook</a>')
        return f'\n\n<p class="chapter-links">{" ".join(links)}</p>\n'

    def borrowed_explorer(self, cell: NotebookNode, file: str, label: str) -> str:
        """A chapter's explorer, for a Markdown page; nothing if the chapter was dropped."""
        if (target := self.labels.find(self.page, cell, file, label)) is None:
            return ""
        source = next(c for c in self.edition.cells(target.page) if cells.label(c) == label)
        markup = "".join(output.get("data", {}).get("text/html", "") for output in source.outputs)
        return f"````{{raw}} html\n{explorer_data.link_grids(markup, self.page.url('.'))}\n````"

    def deck_list(self) -> str:
        return deck_html.deck_list(self.edition, self.page)

    def _numbered(self, formula: Span) -> str | None:
        block = _display(replace(formula, tex=self.labels.numbered(formula.tex, self.page)))
        tags = dict.fromkeys(cells.EQUATION_TAG.findall(formula.tex))
        return block and "".join(f"\n{anchor(f'eq-{tag}')}" for tag in tags) + block


def as_notebook(converted: list[NotebookNode], **metadata: object) -> str:
    """Cells as the text of a notebook file, the same whenever the cells are."""
    for number, cell in enumerate(converted):
        cell.id = f"cell-{number}"
    return json.dumps(cells.notebook_of(converted, **metadata))


def _display(formula: Span) -> str | None:
    """A displayed formula with a tag, which Sphinx must not wrap in an environment of its own."""
    tex = formula.tex.strip()
    if not formula.display or r"\tag" not in tex:
        return None
    if not ENVIRONMENT.fullmatch(tex):
        tex = f"\\begin{{equation*}}\n{tex}\n\\end{{equation*}}"
    return f"\n```{{math}}\n:nowrap:\n\n{tex}\n```\n"
