"""Take a slide's HTML apart into paragraphs, tables and pictures."""

import base64
import html
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path

import pypdfium2
from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from nbformat import NotebookNode
from PIL import Image

from lib.publish.extension.maths import Typesetter
from lib.publish.printing import pictures
from lib.publish.publishing import work_folder
from lib.publish.read import cells, markdown
from lib.publish.read.edition import Edition
from lib.publish.site.formulas import preamble
from lib.publish.slides import Deck, settings
from lib.publish.slides.deck_html import SlideText, parts
from lib.publish.slides.powerpoint import equations
from lib.publish.slides.powerpoint.equations import Run
from lib.publish.web import file_url

PICTURE_WIDTH = 1800  # pixels, for a projector's 1920
BLOCKS = {"p", "div", "li", "ul", "ol", "pre", "blockquote", "summary", "dt", "dd", "center", "hr"}
CELLS = {"th", "td"}
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
EMBEDDED = {"iframe", "video", "audio", "svg", "object", "embed"}


@dataclass
class Paragraph:
    """``box`` is the element of the box that holds it. ``bullet`` is "•", a number, or empty."""

    runs: list[Run] = field(default_factory=list)
    role: str = "text"  # or "title", "subtitle", "code", "display", "caption"
    depth: int = 0
    bullet: str = ""
    box: Tag | None = None

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


@dataclass(frozen=True)
class Table:
    rows: list[list[Paragraph]]


@dataclass(frozen=True)
class Picture:
    png: bytes
    alt: str
    width: int
    height: int


Item = Paragraph | Table | Picture


@dataclass(frozen=True)
class Content:
    title: Paragraph
    steps: list[list[Item]]
    notes: str


class _Stills(SlideText):
    """Figures and explorers as the drawings that they leave for print."""

    def output(self, output: NotebookNode, cell: NotebookNode) -> str:
        if "application/pdf" not in (data := output.get("data", {})):
            return super().output(output, cell)
        alt = cells.alt_text(cell) or cells.caption(cell) or data["text/plain"].partition("\n")[0]
        source = f"data:application/pdf;base64,{data['application/pdf']}"
        # An explorer's words end with its settings and its read-out.
        _, shown_at, state = data.get("text/markdown", "").rpartition("Shown at")
        caption = markdown.PARSER.renderInline(shown_at + state)
        return f'<img src="{source}" alt="{html.escape(alt)}"><p class="source">{caption}</p>'


class Reader:
    """The content of some decks. ``faults`` names whatever a slide could not hold."""

    def __init__(self, edition: Edition, decks: list[Deck], work: Path) -> None:
        self.course, self.work = edition.course, work
        self.look = settings.Look(self.course)
        self.faults: list[str] = []
        titles = {deck.name: _parsed(markdown.PARSER.renderInline(deck.title)) for deck in decks}
        markup = {}
        for slide in dict.fromkeys(slide for deck in decks for slide in deck.slides):
            made = parts(edition, slide, _Stills)
            markup[slide] = list(map(_parsed, (made.title, made.notes, *made.steps)))
        # pandoc is slow to start, so it gets every formula at once.
        every = chain(titles.values(), *markup.values())
        formulas = (maths.get_text().strip() for tag in every for maths in tag.select(".math"))
        typesetter, macros = Typesetter(work_folder(self.course)), preamble(self.course)
        self.equations = equations.convert(formulas, partial(typesetter.typeset, preamble=macros))
        self.titles = {name: _Walk(self, name).line(title) for name, title in titles.items()}
        logo = self.look.logo
        self.logo = _Walk(self, "_config.yml").picture(file_url(logo), "Logo") if logo else None
        self.contents = {slide: _Walk(self, slide.where).slide(*markup[slide]) for slide in markup}


@dataclass(frozen=True)
class _Walk:
    """Reads the HTML of one place, which ``where`` names in messages."""

    reader: Reader
    where: str

    def slide(self, title: Tag, notes: Tag, *steps: Tag) -> Content:
        # A quick check's choices cannot be clicked here, so the speaker gets their replies.
        choices = (choice for step in steps for choice in step.select("details.choice"))
        items = (item for markup in (notes, *choices) for item in self.items(markup))
        spoken = (item.text.strip() for item in items if isinstance(item, Paragraph))
        return Content(self.line(title), list(map(self.items, steps)), "\n".join(spoken))

    def picture(self, url: str, alt: str) -> Picture | None:
        try:
            is_drawing = url.startswith("data:application/pdf")
            png = _drawn(url) if is_drawing else pictures.as_png(url, self.reader.work)
        except ValueError as error:
            self.reader.faults.append(f"{self.where}: {error}")
            return None
        return Picture(png, alt, *Image.open(io.BytesIO(png)).size)

    def items(self, root: Tag) -> list[Item]:
        """Runs are gathered into the paragraph that was last opened."""
        items: list[Item] = [Paragraph()]
        for found in self._walk(root, Run(), Paragraph()):
            last = items[-1] if isinstance(items[-1], Paragraph) else Paragraph()
            if not isinstance(found, Run):
                if isinstance(found, Paragraph) and not last.runs:
                    found.bullet = found.bullet or last.bullet  # <li><p>
                items.append(found)
            elif last.runs or last.role == "code":
                last.runs.append(found)
            elif found.text.strip():
                last.runs.append(replace(found, text=found.text.lstrip()))
        return [item for item in items if not isinstance(item, Paragraph) or item.text.strip()]

    def line(self, root: Tag) -> Paragraph:
        lines = [item.runs for item in self.items(root) if isinstance(item, Paragraph)]
        return Paragraph([run for runs in lines for run in [Run(" "), *runs]][1:])

    def _walk(self, parent: Tag, style: Run, around: Paragraph) -> Iterator[Item | Run]:
        for node in parent.children:
            if type(node) is NavigableString:
                text = str(node) if around.role == "code" else re.sub(r"[ \t\n]+", " ", node)
                yield replace(style, text=text)
            elif isinstance(node, Tag) and node.name not in ("script", "style"):
                yield from self._element(node, style, around)

    def _element(self, node: Tag, style: Run, around: Paragraph) -> Iterator[Item | Run]:
        name, classes, faults = node.name, node.get_attribute_list("class"), self.reader.faults
        if name == "br":
            yield replace(style, text="\n")
        elif name == "details" and node.summary and "choice" in classes:
            yield from self._element(node.summary, style, around)
        elif name in EMBEDDED:
            faults.append(f"{self.where} goes without its embedded {name}.")
        elif "math" in classes:
            source = node.get_text().strip()
            equation = self.reader.equations[source]
            if equation.omml is None:
                faults.append(f"{self.where} keeps {equation.text} as TeX, which cannot be read.")
            run = replace(style, text=equation.text, equation=equation)
            if source.startswith(r"\["):
                yield from (replace(around, runs=[run], role="display"), replace(around, runs=[]))
            else:
                yield run
        elif name == "img":
            picture = self.picture(str(node.get("src")), str(node.get("alt", "")))
            yield from filter(None, (picture, replace(around, runs=[])))
        elif name == "table" and not node.table:  # one that holds tables only lays them out
            rows = [row.find_all(CELLS, recursive=False) for row in node.select("tr")]
            yield from self._walk(node.caption, style, around) if node.caption else ()
            if any(rows):
                yield Table([list(map(self._cell, row)) for row in rows if row])
            yield replace(around, runs=[])
        elif name in BLOCKS | HEADINGS | CELLS:
            inside = _inside(node, around)
            yield replace(inside, runs=[], bullet=_bullet(node))
            yield from self._walk(node, _styled(node, style), inside)
            yield replace(around, runs=[])
        else:
            yield from self._walk(node, _styled(node, style), around)

    def _cell(self, cell: Tag) -> Paragraph:
        return Paragraph([_styled(cell, run) for run in self.line(cell).runs])


def _inside(node: Tag, around: Paragraph) -> Paragraph:
    classes = set(node.get_attribute_list("class"))
    roles = {"title": "box-title" in classes, "caption": "source" in classes}
    roles["code"] = node.name == "pre"
    return replace(
        around,
        role=next((role for role, applies in roles.items() if applies), around.role),
        depth=around.depth + (node.name in ("ul", "ol", "blockquote", "dd")),
        box=node if classes & {"box", "ask"} else around.box,
    )


def _bullet(node: Tag) -> str:
    if node.name != "li" or node.parent is None:
        return ""
    if node.parent.name != "ol":
        return "•"
    start = str(node.parent.get("start"))  # PowerPoint counts from 1 to 32767
    return start if re.fullmatch(r"[1-9]\d{,3}", start) else "1"


def _styled(node: Tag, style: Run) -> Run:
    link = str(node.get("href", ""))
    return replace(
        style,
        bold=style.bold or node.name in {"b", "strong", "th", "dt", *HEADINGS},
        italic=style.italic or node.name in ("i", "em"),
        code=style.code or node.name in ("code", "pre", "tt", "kbd"),
        baseline={"sub": equations.SUB, "sup": equations.SUP}.get(node.name, style.baseline),
        link=link if link.startswith(("http:", "https:", "mailto:")) else style.link,
    )


def _parsed(markup: str) -> Tag:
    return BeautifulSoup(markup, "html.parser")


def _drawn(url: str) -> bytes:
    png = io.BytesIO()
    with pypdfium2.PdfDocument(base64.b64decode(url.partition(",")[2])) as document:
        page = document[0]
        page.render(scale=PICTURE_WIDTH / page.get_width()).to_pil().save(png, "png")
    return png.getvalue()
