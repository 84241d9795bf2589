"""Number what is labelled, and resolve links to it. Book, slides and print share the numbers."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

from nbformat import NotebookNode

from lib.publish.read import cells, markdown
from lib.publish.read.course import Course, CourseError, Page

NUMBERED = {"definition", "theorem", "example", "exercise", "quick-check", "figure", "explorer"}
HEADING = re.compile(r"\s*#{2,6} +(.+)")
MYST_TARGET = re.compile(r"^\(([\w-]+)\)=$", re.M)
HTML_ANCHOR = re.compile(r"""<\w+\b[^<>]*?\s(?:id|name)=["']?([^\s"'>]+)""")
TYPED_TAG = re.compile(r"\\tag\{(\d[\w.]*|\w)\}")
_BRACKETED = r"\([^()\s]*\)"  # as in Notes%20(1).ipynb#Part-(a)
LINK = re.compile(
    r"(?<!!)\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    rf"\((?=[^)\s])(?P<file>(?:[^()\s#:<]|{_BRACKETED})+\.(?:ipynb|md))?"
    rf'(?:#(?:cell-id=|scrollTo=)?(?P<label>(?:[^()\s]|{_BRACKETED})+)?)?(?: +"[^"\n]*")?\)'
)
# Link texts that only a number makes sense of: "Chapter 3", "Theorem (sums)", "(swap)", "3".
NAMES_A_NUMBER = re.compile(
    rf"(?i:chapter|section|figure|explorer|{'|'.join(cells.KIND_OF_WORD)})\b(?= *(?:[\d(]|$))"
    r"|(?=\(|\d+$|$)"
)
SENTENCE_START = re.compile(r"(?:\A|[.?!]\**\s|\n\n|\| |^[-*:] )\s*\Z", re.M)


@cache
def slug(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


@dataclass(frozen=True)
class Target:
    """Something to link to or to show on a slide; an empty ``anchor`` means the whole page."""

    page: Page
    anchor: str = ""
    word: str = ""
    number: str = ""
    block: cells.Block | None = None
    tex: str = ""

    @property
    def numbered_name(self) -> str:
        """``Theorem 2.1``, ``(2.3)`` for an equation, or a bare word such as ``Proof``."""
        return f"({self.number})" if self.tex else f"{self.word} {self.number}".strip()

    @property
    def title(self) -> str:
        name = self.block.name if self.block else ""
        return f"{self.numbered_name} ({name})" if name else self.numbered_name

    @property
    def kind(self) -> str | None:
        return self.block.kind if self.block else None

    def link_text(self, text: str) -> str:
        """A text that opens with the target's word becomes its number; any other gains it."""
        if not self.number:
            return text
        if text.isdecimal() and not self.anchor:  # as in "Chapters 2 and 3"
            return self.number
        synonyms = (word for word, kind in cells.KIND_OF_WORD.items() if kind == self.kind)
        if not text or text.startswith("(" if self.tex else (self.word, *synonyms)):
            return self.numbered_name
        if not self.anchor:
            return text
        return f"{text} {self.numbered_name}" if self.tex else f"{text} ({self.numbered_name})"


class Labels:
    """Every label of a course. Labels belong to their page, so two pages may share one."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.dropped_links: dict[tuple[str, str], set[int]] = {}  # cells, by page and linked file
        self._pages = {page.name: page for page in course.pages}
        self._targets: dict[str, dict[str, Target]] = {}
        self._cells: dict[tuple[str, str], str] = {}
        counters: dict[int | str, Counter[str]] = {}
        for page in course.pages:
            counter = counters.setdefault(page.chapter or page.name, Counter())
            found = self._targets[page.name] = {}
            for cell, target in _targets(page, counter):
                if target.anchor in found and target.number and target.word != "Section":
                    raise CourseError(
                        f"{page.where(cell)}: the label {target.anchor!r} is used twice in this "
                        "notebook; rename one."
                    )
                found.setdefault(target.anchor, target)
                self._cells.setdefault((page.name, target.anchor), cell.id)
                heading = HEADING.match(cell.source)
                if heading and target.anchor == slug(heading_label(cell) or ""):
                    found.setdefault(slug(f"sec-{heading[1]}"), target)  # as JupyterLab calls it
            for name in (page.title, "top"):  # browsers know #top
                found.setdefault(slug(f"sec-{name}"), Target(page))

    def on(self, page: Page, label: str) -> Target:
        """A label known to stand on the page."""
        return self._targets[page.name][slug(label)]

    def numbered(self, text: str, page: Page) -> str:
        """A text with the book's numbers in its equations' tags. A slide's own have none."""

        def number(tag: re.Match[str]) -> str:
            target = self._targets[page.name].get(slug(f"eq-{tag[1]}"))
            return rf" \tag{{{target.number}}}" if target else tag[0]

        return cells.EQUATION_TAG.sub(number, text)

    def cell_of(self, target: Target) -> str:
        """The id of the cell in which a target stands; empty for a whole page."""
        return self._cells.get((target.page.name, target.anchor), "")

    def find(self, page: Page, cell: NotebookNode, file: str, label: str) -> Target | None:
        """What ``file#label`` means in a cell; None if it lies in a dropped chapter."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page.name), unquote(file)))
        other = self._pages.get(posixpath.splitext(path)[0]) if file else page
        if other is None:
            if (self.course.root / path).exists():
                return None
            raise CourseError(
                f"{page.where(cell)} refers to {label or 'the page'} in {path}, which does not "
                "exist. Mend the link, or restore the file (it may stay out of _toc.yml)."
            )
        if not label:
            return Target(other, word="Chapter", number=str(other.chapter or ""))
        found, anchor = self._targets[other.name], slug(unquote(label))
        if target := found.get(anchor) or found.get(f"sec-{anchor}"):
            return target
        homes = [self._pages[name].path.name for name, on in self._targets.items() if anchor in on]
        remedy = f"write {homes[0]}#{label}" if homes else "a label is a cell's id or label: tag"
        raise CourseError(
            f"{page.where(cell)}: there is no label {label!r} in {other.path.name}; {remedy}."
        )

    def relink(
        self, text: str, page: Page, cell: NotebookNode, address: Callable[[Target], str | None]
    ) -> str:
        """Number the links in a text and point each at its ``address`` (None unlinks it)."""

        def written(link: re.Match[str]) -> str:
            words, file, label = (text[slice(*link.span(part))] for part in LINK.groupindex)
            if target := self.find(page, cell, file, label):
                words, url = target.link_text(words), address(target)
                return f"[{words}](<{url}>)" if url else words
            self.dropped_links.setdefault((page.path.name, file), set()).add(page.number(cell))
            words = _omitted(words, label)
            starts = SENTENCE_START.search(text[max(0, link.start() - 9) : link.start()])
            return re.sub("^a(?=.* omitted chapter$)", "A", words) if starts else words

        return markdown.substitute(LINK, written, text) if "](" in text else text

    def without_dropped(self, text: str, page: Page, cell: NotebookNode) -> str:
        """A front page or glossary without the entries and pointers for dropped chapters."""

        def kept(found: re.Match[str]) -> str:
            links = LINK.findall(found[0])
            there = (self.find(page, cell, file, label) for _, file, label in links)
            return found[0] if any(there) else ""

        link = re.sub(r"\?P<\w+>", "?:", LINK.pattern)
        entry = rf"^(?:\||[-*+]|\d+\.) *{link}.*\n?"
        pointer = rf"(?<=[.$]) See {link}(?:(?:,| and) {link})*\."
        return re.sub(f"{entry}|{pointer}", kept, text, flags=re.M)


def _omitted(words: str, label: str) -> str:
    """What to print for a link into a dropped chapter, whose numbers now mean other things."""
    named = NAMES_A_NUMBER.match(words)
    if named is None:
        return words
    if not label:
        return "an omitted chapter"
    thing = named[0].lower() or ("equation" if label.startswith("eq-") else "result")
    name = re.search(r" \(.*\)$", words)
    article = "an" if thing[0] == "e" else "a"
    return f"{article} {thing}{name[0] if name else ''} of an omitted chapter"


def heading_label(cell: NotebookNode) -> str | None:
    """The label of the section that a cell opens."""
    heading = HEADING.match(cell.source) if cell.cell_type == "markdown" else None
    if heading is None:
        return None
    label = cells.label(cell)
    return label if label.startswith("sec-") else f"sec-{heading[1]}"


def own_anchors(text: str) -> list[str]:
    """The labels that a text sets by itself: in HTML, or by typing an equation's number."""
    tags = (tag for f in markdown.formulas(text) for tag in TYPED_TAG.findall(f.tex))
    in_html = HTML_ANCHOR.findall(markdown.masked(text)) if "<" in text else []
    return [*in_html, *(f"eq-{tag}" for tag in tags)]


def _targets(page: Page, counter: Counter[str]) -> Iterator[tuple[NotebookNode, Target]]:
    def count(kind: str) -> str:
        counter[kind] += 1
        return f"{page.chapter}.{counter[kind]}" if page.chapter else str(counter[kind])

    def in_text(cell: NotebookNode, block: cells.Block) -> Iterator[Target]:
        text = cells.prose(cell)
        opening = heading_label(cell)
        for heading in markdown.headings(text):
            counter["section"] += heading.level == 2
            if heading.level > 1:
                place = page.chapter and counter["section"]
                number = f"{page.chapter}.{place}" if place else ""
                yield Target(page, slug(opening or f"sec-{heading.title}"), "Section", number)
                opening = None
        for name in (*MYST_TARGET.findall(text), *own_anchors(text)):
            yield Target(page, slug(name))
        for formula in markdown.formulas(text) if block.kind != "solution" else ():
            tex = cells.EQUATION_TAG.sub("", formula.tex).strip()
            for tag in cells.EQUATION_TAG.findall(formula.tex) if formula.display else ():
                yield Target(page, slug(f"eq-{tag}"), "", count("equation"), tex=tex)

    for block in page.blocks:
        first = block.cells[0]
        number = count(block.kind) if block.kind in NUMBERED else ""
        found = [(first, Target(page, slug(block.label), block.word, number, block))]
        for cell in block.cells:
            if cell.cell_type != "code" and not cells.is_speaker_note(cell):
                found += [(cell, target) for target in in_text(cell, block)]
            elif cell is not first:
                part = cells.Block(cells.kind(cell), [cell])
                found += [(cell, Target(page, slug(part.label), block=part))]
        # A cell that opens a section lends its label to the section.
        yield from sorted(found, key=lambda pair: pair[1].word != "Section")
