"""Write a deck as a reveal.js page, and the list of decks for the book."""

import html
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, urlsplit

import jinja2
from nbformat import NotebookNode
from PIL import ImageColor
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from lib.publish.read import cells, markdown
from lib.publish.read.choices import Choice, replace_choices
from lib.publish.read.course import Page
from lib.publish.read.edition import Edition
from lib.publish.read.labels import Target
from lib.publish.read.markdown import raw_html
from lib.publish.site import explorer_data
from lib.publish.slides import Deck, grouped, settings
from lib.publish.slides.slide import PICTURES, Slide, Text
from lib.publish.web import WebText, file_url

TEMPLATE = jinja2.Template(
    Path(__file__).with_name("deck.html").read_text(encoding="utf-8"), autoescape=True
)
CACHED_SLIDES = 512  # all those of a large course; one may stand in several decks
LAST_COMMA = re.compile(r"(?<!\\),(?=\s*(\\end\{\w+\})?$)")  # the book's sentence ran on


@dataclass(frozen=True)
class Parts:
    """A slide as HTML."""

    title: str
    steps: list[str]
    notes: str
    seconds: int


class SlideText(WebText):
    """A page's cells on a slide. Their text is in normal form already."""

    def prose(self, text: str, cell: NotebookNode) -> str:
        def folded(choice: Choice) -> str:
            summary = f"<summary>{self.line(choice.offer, cell)}</summary>"
            return f'<details class="choice">{summary}\n\n{choice.why}\n\n</details>'

        has_choices = cells.kind(cell) == "quick-check"
        return self.rendered(replace_choices(text, folded) if has_choices else text, cell)

    def line(self, text: str, cell: NotebookNode) -> str:
        return markdown.PARSER.renderInline(self.labels.relink(text, self.page, cell, self.address))

    def output(self, output: NotebookNode, cell: NotebookNode) -> str:
        markup = explorer_data.link_grids(super().output(output, cell), "..")
        unframed = 'class="explorer' in markup and not cells.blocks([cell])[0].kind
        return f'<div class="picture">{markup}</div>' if unframed else markup

    def shown(self, target: Target, fresh: list[NotebookNode]) -> str:
        """A box, figure or equation of the page, whose cells with their outputs are ``fresh``."""
        if (block := target.block) is None:
            return raw_html.render(
                f"$$\n{LAST_COMMA.sub('', target.tex)} \\tag{{{target.number}}}\n$$"
            )
        ids = {cell.id for cell in block.cells if "answer" not in cells.tags(cell)}
        own = [cell for cell in fresh if cell["id"] in ids]
        if block.kind in PICTURES:
            pictures = "".join(
                self.output(output, cell)
                for cell in own
                for output in cell.outputs
                if set(output.get("data", {})) - {"text/plain"}
            )
            return f'<div class="picture">{pictures}<p class="source">{target.title}</p></div>'
        content = "".join(map(self.cell, own))
        title = f'<p class="box-title">{self.line(target.title, block.cells[0])}</p>'
        return f'<div class="box {block.kind}">{title}{content}</div>' if target.word else content


@lru_cache(CACHED_SLIDES)
def parts(edition: Edition, slide: Slide, writer: type[SlideText] = SlideText) -> Parts:
    def on(page: Page) -> SlideText:
        return writer(edition.labels, page, _address, _highlighted)

    def written(item: Text | Target) -> str:
        if isinstance(item, Target):
            return on(item.page).shown(item, edition.cells(item.page))
        text = on(slide.page).rendered(item.source, item.cell)
        return f'<div class="ask">{text}</div>' if item.asks else text

    own, steps = on(slide.page), ["".join(map(written, step)) for step in slide.steps]
    notes = own.rendered(slide.notes, slide.cell)
    return Parts(own.line(slide.title, slide.cell), steps, notes, round(60 * slide.minutes))


def deck_page(edition: Edition, deck: Deck, *, on_site: bool = True) -> str:
    """The deck's HTML, which belongs in a folder ``slides`` beside ``_static``."""
    look = settings.Look(edition.course)
    return TEMPLATE.render(
        course=edition.course.title,
        title=deck.title,
        heading=markdown.PARSER.renderInline(deck.title),
        book=_address(Target(deck.page or edition.course.pages[0])),
        slides=[parts(edition, slide) for slide in deck.slides],
        look=look,
        on_site=on_site,
        with_notes=not (on_site and look.has_private_notes),
        is_dark=ImageColor.getcolor(look.colours["background"], "L") < 128,  # type: ignore[operator]
        byline=look.byline(deck.plan),
        logo=look.logo and file_url(look.logo),
        css=[name if urlsplit(name).scheme else f"../_static/{quote(name)}" for name in look.css],
    )


def deck_list(edition: Edition, page: Page) -> str:
    """Links to the decks, with their lengths."""
    lists = []
    for group, members in grouped(edition).items():
        rows = "".join(
            f'<li><a href="{quote(page.url(deck.file))}">{html.escape(deck.title)}</a> '
            f"({html.escape(deck.plan.date) + '; ' if deck.plan and deck.plan.date else ''}"
            f"{deck.length})</li>"
            for deck in members
        )
        lists.append(f'<p class="rubric">{html.escape(group)}</p><ul class="deck-list">{rows}</ul>')
    return "".join(lists)


def _address(target: Target) -> str:
    return quote(f"../{target.page.name}.html") + (f"#{target.anchor}" if target.anchor else "")


@lru_cache(CACHED_SLIDES)
def _highlighted(code: str) -> str:
    return highlight(code, PythonLexer(), HtmlFormatter(noclasses=True))
