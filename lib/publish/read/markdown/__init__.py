"""Find the code, maths, HTML tags and headings of a text.

markdown-it finds all but the maths. JupyterLab lifts that out before it reads any Markdown, so a
formula may hold a ``|`` in a table, or a line that starts with ``-``; the same is done here.
``normal_form`` rewrites what people type so that MyST, markdown-it and pandoc agree on it.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

CACHED_TEXTS = 16_384  # all the cells of a large course, so that `serve` reads only what changed
Rewrite = Callable[[re.Match[str]], str | None]


def for_mathjax(tex: str, *, display: bool) -> str:
    return html.escape(rf"\[{tex}\]" if display else rf"\({tex}\)")


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"typographer": True, "linkify": True})
    parser.enable(["table", "strikethrough", "smartquotes", "linkify"]).use(deflist_plugin)
    parser.linkify.set({"fuzzy_link": False})  # type: ignore[union-attr]
    return parser


PARSER = _parser().use(
    dollarmath_plugin,
    allow_labels=False,
    double_inline=True,
    renderer=lambda tex, how: for_mathjax(tex, display=how["display_mode"]),
)
_BLOCKS = _parser().disable("inline")

# What may open maths, code or a tag. `\$` and `\\$` are both a dollar sign in JupyterLab.
OPENING = re.compile(r"\\{1,3}\$|\$\$?|\\\\[(\[]|\\begin\{[a-zA-Z]+\*?\}|\\.|<!--|[`<]")
CLOSING = {r"\\(": r"\\)", r"\\[": r"\\]"}
PARAGRAPH_END = re.compile(r"\n[ \t>]*\n")
VERBATIM_ELEMENT = re.compile(r"<(pre|code|script|style|textarea)\b.*?</\1>", re.S | re.I)
PROSE_DIRECTIVE = re.compile(r"\{(?!eval-rst|code|math|raw)[\w:-]+\}")
PLACE = re.compile("\ue000(\\d+)\ue001")  # stands for a formula while the Markdown is read
MARGIN = re.compile(r"(?:[ \t>]|[-+*:] |\d+[.)] )*")


@dataclass(frozen=True)
class Span:
    """``kind`` is "code", "tag", "dollar" (the sign itself), or "maths", which has ``tex``."""

    kind: str
    start: int
    end: int
    tex: str = ""
    display: bool = False


@dataclass(frozen=True)
class Heading:
    line: int
    level: int
    title: str


@lru_cache(CACHED_TEXTS)
def blocks(text: str) -> list[Token]:
    """markdown-it's block tokens of a text whose maths is lifted out or masked."""
    return _BLOCKS.parse(text)


@lru_cache(CACHED_TEXTS)
def spans(text: str) -> tuple[Span, ...]:
    """Everything in a text that is not read as ordinary Markdown, in order."""
    found: list[Span] = []
    position = paragraph_end = 0
    for code in [*_code_blocks(text), Span("code", len(text), len(text))]:
        while opening := OPENING.search(text, position, code.start):
            if opening.start() >= paragraph_end:
                end = PARAGRAPH_END.search(text, opening.start())
                paragraph_end = end.start() if end else len(text)
            span = _span_at(text, opening, paragraph_end)
            found += [span] if span else []
            position = span.end if span else opening.end()
        if position <= code.start < code.end:  # or else it is an indented line of a formula
            found.append(code)
            position = code.end
    return tuple(found)


def formulas(text: str) -> list[Span]:
    return [span for span in spans(text) if span.kind == "maths"]


def replace(text: str, changes: Iterable[tuple[Span, str | None]]) -> str:
    """The text with each span, given in order, replaced; None keeps one."""
    pieces, position = [], 0
    for span, new in changes:
        if new is not None:
            pieces += [text[position : span.start], new]
            position = span.end
    return "".join([*pieces, text[position:]])


def lift(text: str, found: list[Span]) -> str:
    """The text with a numbered ``PLACE`` for each of some spans."""
    return replace(text, ((span, f"\ue000{n}\ue001") for n, span in enumerate(found)))


@lru_cache(CACHED_TEXTS)
def masked(text: str, kinds: tuple[str, ...] = ("code", "maths")) -> str:
    """The text with code and maths blotted out: a pattern's matches here hold for the text."""
    hidden = (span for span in spans(text) if span.kind in kinds)
    return replace(text, ((s, re.sub(r".", "░", text[s.start : s.end])) for s in hidden))


def substitute(pattern: re.Pattern[str], new: Rewrite, text: str, *, in_maths: bool = False) -> str:
    """Like ``pattern.sub``, but for the matches in the ``masked`` text; None keeps one."""
    found = pattern.finditer(masked(text, ("code",)) if in_maths else masked(text))
    return replace(text, ((Span("match", *match.span()), new(match)) for match in found))


def without_code(text: str) -> str:
    return replace(text, ((span, "") for span in spans(text) if span.kind == "code"))


def replace_formulas(text: str, new: Callable[[Span], str | None]) -> str:
    """Rewrite formulas (None keeps one); new lines stay inside the formula's list or quote."""

    def indented(formula: Span) -> str | None:
        written = new(formula)
        return written and written.replace("\n", "\n" + margin(line_up_to(text, formula.start)))

    return replace(text, ((formula, indented(formula)) for formula in formulas(text)))


def margin(line: str) -> str:
    """What must start a line that carries on this one's list item or quotation."""
    return re.sub(r"[^>\t]", " ", MARGIN.match(line)[0])  # type: ignore[index]


def headings(text: str) -> list[Heading]:
    """The ``#`` headings that make sections: not those in code, lists or quotations."""
    if "#" not in text:
        return []
    lines = text.split("\n")
    return [
        Heading(token.map[0], len(token.markup), _title(lines[token.map[0]]))
        for token in blocks(masked(text, ("maths",)))
        if token.type == "heading_open" and token.level == 0 and token.map and "#" in token.markup
    ]


def replace_headings(text: str, new: Callable[[Heading], str | None]) -> str:
    lines = text.split("\n")
    for heading in headings(text):
        lines[heading.line] = new(heading) or lines[heading.line]
    return "\n".join(lines)


def _title(line: str) -> str:
    return re.sub(r"^ *#+|\s#+\s*$", "", line).strip()


def line_up_to(text: str, position: int) -> str:
    return text[text.rfind("\n", 0, position) + 1 : position]


def _code_blocks(text: str) -> Iterator[Span]:
    if not re.search(r"```|~~~|    |\t", text):
        return
    starts = [0, *(newline.end() for newline in re.finditer("\n", text)), len(text) + 1]
    for token in blocks(text):
        if token.type in ("fence", "code_block") and token.map:
            first, after = token.map
            holds_prose = PROSE_DIRECTIVE.match(token.info) and after - first > 1
            for a, b in [(first, first + 1), (after - 1, after)] if holds_prose else [token.map]:
                yield Span("code", starts[a], starts[b] - 1)


def _span_at(text: str, opening: re.Match[str], paragraph_end: int) -> Span | None:
    mark, start = opening[0], opening.start()
    if mark in ("`", "<"):
        if element := VERBATIM_ELEMENT.match(text, start):
            return Span("code", start, element.end())
        state = StateInline(text[start:paragraph_end], _BLOCKS, {}, [])
        _BLOCKS.inline.skipToken(state)
        kind = "tag" if re.match(r"</?[a-zA-Z][\w-]*[\s/>]", state.src) else "code"
        return Span(kind, start, start + state.pos) if state.pos > 1 else None
    if mark.endswith("\\$"):
        return Span("dollar", start, opening.end())
    if not (mark[0] == "$" or mark in CLOSING or mark.startswith(r"\begin")):
        return None
    stands_apart = mark != "$" and not line_up_to(text, start).strip(" \t>")
    formula = _formula(text, opening, len(text) if stands_apart else paragraph_end)
    return formula or (Span("dollar", start, start + 1) if mark[0] == "$" else None)


def _formula(text: str, opening: re.Match[str], limit: int) -> Span | None:
    """The formula that ends at the first closing mark outside braces, or else at the last."""
    mark, start = opening[0], opening.start()
    closing = CLOSING.get(mark, mark.replace(r"\begin", r"\end"))
    depth, last = 0, None
    tokens = re.compile(rf"{re.escape(closing)}|\\.|[{{}}]")
    for token in tokens.finditer(text, opening.end(), limit):
        if token[0] == closing:
            last = token
            if depth == 0:
                break
        depth = max(0, depth + (token[0] == "{") - (token[0] == "}"))
    if last is None:
        return None
    tex = text[opening.end() : last.start()]
    prices = re.fullmatch(r"\d.*[\s(/–-]", tex, re.S) and text[last.end() :][:1].isdigit()
    if mark == "$" and (prices or tex.count("`") % 2 or re.search(r"</\w+>", tex)):
        return None  # "from $5 to $10"; or the closing mark is in code, or in another element
    if mark.startswith(r"\begin"):
        tex = text[start : last.end()]
    if "\n" in tex and (quoted := margin(line_up_to(text, start)).count(">")):
        tex = re.sub(rf"\n(?:[ \t]*>){{1,{quoted}}}", "\n", tex)
    return Span("maths", start, last.end(), tex, mark not in ("$", r"\\("))
