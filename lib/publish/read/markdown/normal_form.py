r"""Rewrite a notebook's text as it reads in JupyterLab, in a form that every medium reads alike.

In that form a displayed formula stands between ``$$`` on lines of its own, any other between ``$``
on one line, and a dollar sign is ``\$``. No macros are left. The page has one ``#`` title, its
headings go down a level at a time, and none is inside a box. Raw cells are Markdown.
"""

import copy
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache

from markdown_it.token import Token
from nbformat import NotebookNode
from pygments.lexers import get_all_lexers

from lib.publish.read import cells, markdown
from lib.publish.read.markdown import PLACE, Heading, Span, raw_html, tex

SLIDE_COMMAND = re.compile(r"^(?:[ \t]*@(notes|show|pause|ask|lecture)|@(\w+))\b", re.M | re.I)
HTML_HEADING = re.compile(
    r"\s*(?:<(?:center|div)\b[^>]*>\s*)*<h([1-6])\b[^>]*>(.*?)</h\1>(?:\s*</(?:center|div)>)*\s*",
    re.S | re.I,
)
LAYOUT_TAG = re.compile(r"</?(?:center|font|div|p)\b[^>]*>", re.I)
# MyST would drop such a line, as a comment or a break.
MYST_ONLY = re.compile(r"^([ \t>]*(?:[-*+] +|\d+\. +)?)(%|\+\+\+)", re.M)
TEX_LABEL = re.compile(r"\\label\{([^{}]+)\}")
REFERENCE = re.compile(r"\$?\\(?:eq)?ref\{([^{}]+)\}\$?")
Blame = Callable[[NotebookNode], AbstractContextManager[None]]  # names the cell in a ValueError


class Reading:
    """A notebook's ``cells`` in normal form, under ``title`` if they have none of their own.

    Its macros and equation labels hold in all its cells.
    """

    def __init__(self, saved: list[NotebookNode], title: str, blame: Blame) -> None:
        self.macros = tex.Macros()
        self.tags: dict[str, str] = {}  # of the equations with a \label
        found = [_as_markdown(copy.copy(cell)) for cell in saved]
        for cell in found:
            cell.source = cells.VARY.sub("", cell.source)
        texts = cells.of_type("markdown", found)
        # A first pass, since JupyterLab lets a cell use what a later one defines.
        for step, order in ((self._note_definitions, texts[::-1]), (self._rewrite, texts)):
            for cell in order:
                with blame(cell):
                    step(cell)
        self.cells = _with_outline(found, title)

    def output(self, text: str) -> str:
        """Markdown that a cell displayed, which opens no section."""
        return markdown.replace_headings(self.text(text), _as_bold)

    def text(self, text: str) -> str:
        """One piece of Markdown in normal form."""
        text = self._linked(raw_html.tidied(text))
        found = [span for span in markdown.spans(text) if span.kind in ("maths", "dollar")]
        return _Layout(markdown.lift(text, found), [*map(self._standing_alone, found)]).text()

    def _note_definitions(self, cell: NotebookNode) -> None:
        for formula in markdown.formulas(cell.source):
            self.macros.expand(formula.tex)
            labels = TEX_LABEL.findall(formula.tex)
            typed = re.findall(r"\\tag\{([^{}]+)\}", formula.tex)
            names = (re.sub(r"^eq\w?\W|[\W_]", "-", label).strip("-") for label in labels)
            made = [name if re.match(r"[a-zA-Z].", name) else f"eq-{name}" for name in names]
            self.tags |= zip(labels, typed if len(typed) == len(labels) else made, strict=True)

    def _rewrite(self, cell: NotebookNode) -> None:
        pieces, position, source = [], 0, cell.source
        for slide in cells.SLIDE.finditer(source):
            start, end = slide.span(1)
            pieces += [self.text(source[position : slide.start()]), source[slide.start() : start]]
            pieces += [*self._slide(slide[1]), source[end : slide.end()]]
            position = slide.end()
        cell.source = "".join([*pieces, self.text(source[position:])])

    def _slide(self, text: str) -> Iterator[str]:
        """The title, and what follows each ``@`` line, are texts of their own."""
        title, newline, rest = text.partition("\n")
        yield " " + self.text(title.strip()).replace("\n", " ") + newline
        opening, *split = SLIDE_COMMAND.split(rest)
        yield self.text(opening)
        for known, other, following in zip(split[::3], split[1::3], split[2::3], strict=True):
            yield f"@{known.lower() if known else other}{self.text(following)}"

    def _linked(self, text: str) -> str:
        r"""``\eqref`` as a link."""
        if not self.tags:
            return text
        inside = [f for f in markdown.formulas(text) if not REFERENCE.fullmatch(f.tex.strip())]

        def link(found: re.Match[str]) -> str | None:
            in_formula = any(f.start < found.end() and found.start() < f.end for f in inside)
            tag = self.tags.get(found[1])
            return f"[({tag})](#eq-{tag})" if tag and not in_formula else None

        return markdown.substitute(REFERENCE, link, text, in_maths=True)

    def _standing_alone(self, span: Span) -> Span:
        def tag(label: re.Match[str]) -> str:
            written = rf"\tag{{{self.tags.get(label[1], label[1])}}}"
            return "" if written in span.tex or not span.display else written

        written = tex.inside_a_display(TEX_LABEL.sub(tag, self.macros.expand(span.tex)))
        written = re.sub(r"(\\.)|\$(.*?)\$", lambda m: m[1] or rf"\({m[2]}\)", written)  # in \text
        written = re.sub(r"(\\\\)|\\\s*\Z", lambda m: m[1] or "~", written)  # or it escapes the $
        lines = filter(None, map(str.strip, written.split("\n")))
        return replace(span, tex="\n".join(lines))


class _Layout:
    """Put lifted formulas back, each in the way that its block of Markdown allows."""

    def __init__(self, lifted: str, found: list[Span]) -> None:
        self.lines, self.found, self.tokens = lifted.split("\n"), found, markdown.blocks(lifted)

    def text(self) -> str:
        for index, token in reversed(list(enumerate(self.tokens))):
            if token.map and (new := self._block(token, self.tokens[index + 1 : index + 2])):
                self.lines[token.map[0] : token.map[1]] = [new]
        return PLACE.sub(self._as_typed, "\n".join(self.lines))

    def _block(self, token: Token, following: list[Token]) -> str | None:
        first, after = token.map or (0, 0)
        source = "\n".join(self.lines[first:after])
        heading = HTML_HEADING.fullmatch(source) if token.type == "html_block" else None
        if token.type == "paragraph_open" and first < after:
            return self._paragraph(source, following[0].content)
        if token.type == "tr_open":
            return self._inline(source, in_table=True)
        if token.level == 0 and (heading or token.type == "heading_open"):
            level, title = heading.groups() if heading else (token.tag[1], following[0].content)
            words = self._inline(" ".join(LAYOUT_TAG.sub("", title).split()))
            return f"{'#' * int(level)} {words}" if words else "<!---->"
        if token.type == "hr":  # docutils refuses a rule at the edge of a section or in a box
            return source.partition(token.markup[0])[0] + "<hr>\n"
        if token.type == "fence" and (info := token.info.strip()) and info[0] != "{":
            language = info.split()[0].lower()
            return source.replace(info, language if language in _languages() else "text", 1)
        return None

    def _paragraph(self, source: str, content: str) -> str:
        displays = {
            place[0]: f"$$\n{span.tex}\n$$"
            for place in PLACE.finditer(content)
            if (span := self.found[int(place[1])]).display and span.tex
        }
        if displays:  # not those within emphasis or a link, which a break would tear
            children = markdown.PARSER.parseInline(content)[0].children or []
            free = "".join(child.content for child in children if child.level == 0)
            displays = {place: written for place, written in displays.items() if place in free}
        if not displays:
            return self._inline(MYST_ONLY.sub(r"\1\\\2", source))
        split = re.split(f"({'|'.join(displays)})", content)
        pieces = (displays.get(piece) or self._inline(_as_paragraph(piece)) for piece in split)
        first, *rest = "\n\n".join(filter(None, pieces)).split("\n")
        start = source[: max(0, source.find(content.partition("\n")[0].strip()))]
        margin = markdown.margin(start)
        rest = [margin + line if line else margin.rstrip() for line in rest]
        return "\n".join([start + first, *rest])

    def _inline(self, source: str, *, in_table: bool = False) -> str:
        def written(place: re.Match[str]) -> str:
            span = self.found[int(place[1])]
            if not span.tex:
                return self._as_typed(place)
            line = r"\displaystyle " * span.display + span.tex.replace("\n", " ")
            apart = "<!---->" if source[place.end() :].startswith("\ue000") else ""  # $a$$b$
            return f"${raw_html.in_table(line) if in_table else line}${apart}"

        return PLACE.sub(written, source)

    def _as_typed(self, place: re.Match[str]) -> str:
        span = self.found[int(place[1])]
        if span.kind == "dollar":
            return r"\$"
        marks = ("$$" if span.display else "$") if span.tex else ""
        return marks + span.tex.replace("\n", " ") + marks


def _as_paragraph(words: str) -> str:
    """The words beside a displayed formula, which must not start a list or the like."""
    words = re.sub(r"^\s*<br ?/?>", "", words).strip()
    return MYST_ONLY.sub(r"\1\\\2", re.sub(r"^(?=[-+*:#>]+ )", r"\\", words))


@cache
def _languages() -> set[str]:
    known = {alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases}
    return known | {"ipython", "ipython3", "none"}


def _as_markdown(cell: NotebookNode) -> NotebookNode:
    """JupyterLab shows a raw cell as plain text, unless it is marked as meant for the web."""
    if cell.cell_type == "raw":
        meant_as = cell.metadata.get("raw_mimetype") or cell.metadata.get("format")
        if cell.source.strip() and meant_as not in ("text/html", "text/markdown"):
            cell.source = fenced(cell.source)
        cell.cell_type = "markdown"
    return cell


def fenced(text: str) -> str:
    """Markdown that shows a text as it is."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text.rstrip()}\n{fence}"


def _with_outline(found: list[NotebookNode], title: str) -> list[NotebookNode]:
    texts = cells.of_type("markdown", found)
    for cell in texts:
        if cells.kind(cell) or cells.is_speaker_note(cell):
            cell.source = markdown.replace_headings(cell.source, _as_bold)
    first, *others = [h.level for cell in texts for h in markdown.headings(cell.source)] or [0]
    has_title = first == 1 or (first > 0 and all(level > first for level in others))
    above = [] if has_title else [0]  # the levels, as typed, of the sections that are open

    def placed(heading: Heading) -> str:
        while above and above[-1] >= heading.level:
            above.pop()
        above.append(heading.level if above else 0)
        return f"{'#' * len(above)} {heading.title}"

    for cell in texts:
        cell.source = markdown.replace_headings(cell.source, placed)
    if has_title and re.match(r"\s*# ", found[0].source) and found[0].cell_type == "markdown":
        return found
    # What stands above the title would be printed with the chapter before.
    opening = f"# {title}"
    for cell in texts:
        for heading in (h for h in markdown.headings(cell.source) if h.level == 1):
            lines = cell.source.split("\n")
            opening, lines[heading.line] = lines[heading.line], ""
            cell.source = "\n".join(lines)
    return [cells.text_cell(opening, "page-title"), *found]


def _as_bold(heading: Heading) -> str:
    return f"\n**{heading.title.replace('**', '')}**\n"
