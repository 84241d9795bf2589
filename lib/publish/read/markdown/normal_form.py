r"""Rewrite a notebook's text as it reads in JupyterLab, in a form that every medium reads alike.

In that form a displayed formula stands between ``$$`` on lines of its own, any other between ``$``
on one line, and a dollar sign is ``\$``. No macros are left. The page has one ``#`` title, its
headings go down a level at a time, and none is inside a box. Raw cells are Markdown.
"""

import copy
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from markdown_it.token import Token
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from pygments.lexers import get_all_lexers

from lib.publish.read import cells
from lib.publish.read.markdown import parts, raw_html, tex
from lib.publish.read.markdown.parts import Formula, Heading, Span

PLACE = re.compile("\ue000(\\d+)\ue001")  # stands for a formula while the Markdown is read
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


class Reading:
    """The text of one notebook, whose macros and equation labels hold in all its cells."""

    def __init__(
        self, saved: list[NotebookNode], fail: Callable[[NotebookNode, str], Exception]
    ) -> None:
        self.saved, self.fail, self.macros = saved, fail, tex.Macros()
        self.tags: dict[str, str] = {}  # of the equations with a \label

    def cells(self, title: str) -> list[NotebookNode]:
        """The cells in normal form, under ``title`` if they have none of their own."""
        found = [_as_markdown(copy.copy(cell)) for cell in self.saved]
        for cell in found:
            cell.source = cells.VARY.sub("", cell.source)
        texts = [cell for cell in found if cell.cell_type == "markdown"]
        # A first pass, since JupyterLab lets a cell use what a later one defines.
        for step, order in ((self._note_definitions, texts[::-1]), (self._rewrite, texts)):
            for cell in order:
                with self._naming(cell):
                    step(cell)
        return _with_outline(found, title)

    def output(self, text: str, cell: NotebookNode) -> str:
        """Markdown that a cell displayed, which opens no section."""
        with self._naming(cell):
            return parts.replace_headings(self.text(text), _as_bold)

    @contextmanager
    def _naming(self, cell: NotebookNode) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise self.fail(cell, str(error)) from None

    def text(self, text: str) -> str:
        """One piece of Markdown in normal form."""
        text = self._linked(raw_html.tidied(text))
        found = [span for span in parts.spans(text) if span.kind in ("maths", "dollar")]
        lifted = parts.replace(text, ((span, f"\ue000{n}\ue001") for n, span in enumerate(found)))
        return _Layout(lifted, [self._standing_alone(span) for span in found]).text()

    def _note_definitions(self, cell: NotebookNode) -> None:
        for formula in parts.formulas(cell.source):
            self.macros.expand(formula.tex)
            labels = TEX_LABEL.findall(formula.tex)
            typed = re.findall(r"\\tag\{([^{}]+)\}", formula.tex)
            names = (re.sub(r"^eq\w?\W|[\W_]", "-", label).strip("-") for label in labels)
            made = [name if re.match(r"[a-zA-Z].", name) else f"eq-{name}" for name in names]
            self.tags |= zip(labels, typed if len(typed) == len(labels) else made, strict=True)

    def _rewrite(self, cell: NotebookNode) -> None:
        pieces, position = [], 0
        for slide in cells.SLIDE.finditer(cell.source):
            pieces += [self.text(cell.source[position : slide.start()])]
            pieces += [cell.source[slide.start() : slide.start(1)], *self._slide(slide[1])]
            position = slide.end(1)
            pieces += [cell.source[position : slide.end()]]
            position = slide.end()
        cell.source = "".join([*pieces, self.text(cell.source[position:])])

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
        inside = [f for f in parts.formulas(text) if not REFERENCE.fullmatch(f.tex.strip())]
        return parts.replace(
            text,
            (
                (Span("link", *found.span()), f"[({tag})](#eq-{tag})")
                for found in REFERENCE.finditer(parts.masked(text, ("code",)))
                if (tag := self.tags.get(found[1]))
                and not any(f.start < found.end() and found.start() < f.end for f in inside)
            ),
        )

    def _standing_alone(self, span: Span) -> Span:
        if not isinstance(span, Formula):
            return span

        def tag(label: re.Match[str]) -> str:
            written = rf"\tag{{{self.tags.get(label[1], label[1])}}}"
            return "" if written in span.tex or not span.display else written

        written = tex.inside_a_display(TEX_LABEL.sub(tag, self.macros.expand(span.tex)))
        written = re.sub(r"(\\.)|\$(.*?)\$", lambda m: m[1] or rf"\({m[2]}\)", written)  # in \text
        written = re.sub(r"(\\\\)|\\\s*\Z", lambda m: m[1] or "~", written)  # or it escapes the $
        lines = filter(None, map(str.strip, written.split("\n")))
        return Formula("maths", span.start, span.end, "\n".join(lines), span.display)


class _Layout:
    """Put lifted formulas back, each in the way that its block of Markdown allows."""

    def __init__(self, lifted: str, found: list[Span]) -> None:
        self.lines, self.found, self.tokens = lifted.split("\n"), found, parts.blocks(lifted)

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
        displays = [place for place in PLACE.finditer(content) if self._is_display(place[0])]
        if displays:  # not those within emphasis or a link, which a break would tear
            children = parts.PARSER.parseInline(content)[0].children or []
            free = "".join(child.content for child in children if child.level == 0)
            displays = [place for place in displays if place[0] in free]
        if not displays:
            return self._inline(MYST_ONLY.sub(r"\1\\\2", source))
        split = re.split(f"({'|'.join(place[0] for place in displays)})", content)
        pieces = (
            f"$$\n{self._formula(piece).tex}\n$$"
            if number % 2
            else self._inline(_as_paragraph(piece))
            for number, piece in enumerate(split)
        )
        start = source[: max(0, source.find(content.partition("\n")[0].strip()))]
        lines = "\n\n".join(filter(None, pieces)).split("\n")
        rest = (
            (parts.margin(start) + line) if line else parts.margin(start).rstrip()
            for line in lines[1:]
        )
        return "\n".join([start + lines[0], *rest])

    def _formula(self, place: str) -> Formula:
        span = self.found[int(place[1:-1])]
        assert isinstance(span, Formula)
        return span

    def _is_display(self, place: str) -> bool:
        span = self.found[int(place[1:-1])]
        return isinstance(span, Formula) and span.display and bool(span.tex)

    def _inline(self, source: str, *, in_table: bool = False) -> str:
        def written(place: re.Match[str]) -> str:
            span = self.found[int(place[1])]
            if not isinstance(span, Formula) or not span.tex:
                return self._as_typed(place)
            line = r"\displaystyle " * span.display + span.tex.replace("\n", " ")
            apart = "<!---->" if source[place.end() :].startswith("\ue000") else ""  # $a$$b$
            return f"${raw_html.in_table(line) if in_table else line}${apart}"

        return PLACE.sub(written, source)

    def _as_typed(self, place: re.Match[str]) -> str:
        span = self.found[int(place[1])]
        if not isinstance(span, Formula):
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
    texts = [cell for cell in found if cell.cell_type == "markdown"]
    for cell in texts:
        if cells.kind(cell) or cells.is_speaker_note(cell):
            cell.source = parts.replace_headings(cell.source, _as_bold)
    first, *others = [h.level for cell in texts for h in parts.headings(cell.source)] or [0]
    has_title = first == 1 or (first > 0 and all(level > first for level in others))
    above = [] if has_title else [0]  # the levels, as typed, of the sections that are open

    def placed(heading: Heading) -> str:
        while above and above[-1] >= heading.level:
            above.pop()
        above.append(heading.level if above else 0)
        return f"{'#' * len(above)} {heading.title}"

    for cell in texts:
        cell.source = parts.replace_headings(cell.source, placed)
    if has_title and re.match(r"\s*# ", found[0].source) and found[0].cell_type == "markdown":
        return found
    # What stands above the title would be printed with the chapter before.
    opening = f"# {title}"
    for cell in texts:
        for heading in (h for h in parts.headings(cell.source) if h.level == 1):
            lines = cell.source.split("\n")
            opening, lines[heading.line] = lines[heading.line], ""
            cell.source = "\n".join(lines)
    return [new_markdown_cell(opening, id="page-title"), *found]


def _as_bold(heading: Heading) -> str:
    return f"\n**{heading.title.replace('**', '')}**\n"
