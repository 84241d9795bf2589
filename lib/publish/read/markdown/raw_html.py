"""HTML within Markdown: kept within its cell on the web, and turned into Markdown for paper."""

import html
import re
from collections.abc import Callable

from bs4 import BeautifulSoup
from markdownify import markdownify

from lib.publish.read import markdown
from lib.publish.read.markdown import Span, replace, spans

TAG = re.compile(r"<(/?)([\w-]+)")
IMAGE = re.compile(r"<img\b", re.I)
COMMENT = re.compile(r"<!--.*?-->", re.S)
# Elements that restyle or swallow the rest of a page when left open.
MUST_CLOSE = {"div", "center", "details", "table", "blockquote", "ul", "ol", "figure", "section"}
MUST_CLOSE |= {"font", "span", "b", "strong", "i", "em", "u", "small", "a", "sub", "sup", "mark"}
# Inline elements as the Markdown that opens and closes them.
AS_MARKDOWN = {
    **dict.fromkeys(("b", "strong"), ("**", "**")),
    **dict.fromkeys(("i", "em"), ("*", "*")),
    **dict.fromkeys(("s", "del", "strike"), ("~~", "~~")),
    **dict.fromkeys(("tt", "kbd"), ("`", "`")),
    "sub": (r"$_\text{", "}$"),
    "sup": (r"$^\text{", "}$"),
}


def tidied(text: str) -> str:
    """The text with its comments emptied, and each ``<img>`` written so that MyST can read it."""
    if "<" not in text:
        return text
    text = markdown.substitute(COMMENT, lambda _: "<!---->", text, in_maths=True)
    tags = ((span, text[span.start : span.end]) for span in spans(text) if span.kind == "tag")
    return replace(text, ((span, _image(tag)) for span, tag in tags if IMAGE.match(tag)))


def _image(tag: str) -> str:
    """A browser makes the best of any attribute, but MyST stops at an odd one and skips styles."""
    found = BeautifulSoup(tag, "html.parser", multi_valued_attributes=None).find_all()[0].attrs
    given = {name: " ".join(str(value).split()) for name, value in found.items()}
    for side, units in (("width", "%|em"), ("height", "em")):
        styled = re.search(rf"(?<![\w-]){side} ?: ?(.*)", given.get("style", ""))
        written = styled[1] if styled else given.get(side, "")
        size = re.match(rf"\d*\.?\d+(?:{units})?(?![\d.%])", written)
        given[side] = size[0] if size else ""
    if given.get("align") not in ("left", "center", "right"):
        given["align"] = ""
    given["alt"] = given.get("alt", "").lstrip("\"'|> ")  # these would start YAML
    quoted = {name: value.replace('"', "&quot;") for name, value in given.items() if value}
    attributes = " ".join(f'{name}="{value}"' for name, value in quoted.items())
    return f"<img {attributes}>" if "src" in quoted else ""


def render(text: str) -> str:
    """A text in normal form as HTML, with its maths marked for MathJax."""
    return markdown.PARSER.render(for_the_web(text))


def for_the_web(text: str) -> str:
    """The text with its HTML closed, and the maths within that marked for MathJax."""
    return _closed(replace_blocks(text, with_maths)) if "<" in text else text


def with_maths(markup: str) -> str:
    """HTML with its formulas marked for MathJax, and its dollar signs bare."""

    def marked(span: Span) -> str | None:
        if span.kind != "maths":
            return "$" if span.kind == "dollar" else None
        tex = markdown.for_mathjax(html.unescape(span.tex), display=span.display)
        return f'<span class="math notranslate nohighlight">{tex}</span>'

    return replace(markup, ((span, marked(span)) for span in spans(markup)))


def without_html(text: str) -> str:
    """The text with its HTML as Markdown, which TeX and pandoc would otherwise leave out."""
    if "<" not in text:
        return text
    text = replace_blocks(text, lambda block: f"\n{as_markdown(block)}\n")
    changes: dict[Span, str] = {}
    left_open: dict[str, Span] = {}
    for span in spans(text):
        source = text[span.start : span.end]
        tag = TAG.match(source)
        if span.kind == "code" and markdown.VERBATIM_ELEMENT.match(source):
            changes[span] = markdownify(source).strip()
        elif span.kind == "tag" and tag and (name := tag[2].lower()) != "img":
            changes[span] = _line_break(text, span) if name == "br" else ""
            if not tag[1]:
                left_open[name] = span
            elif opening := left_open.pop(name, None):
                changes[opening], changes[span] = _marks(name, text, opening, span)
    return replace(text, changes.items())


def _marks(name: str, text: str, opening: Span, closing: Span) -> tuple[str, str]:
    """The Markdown for an element's two tags; none, where it would not be read as such."""
    inside = text[opening.end : closing.start]
    if "\n\n" in inside or not inside.strip():
        return "", ""
    if name == "a":
        link = BeautifulSoup(text[opening.start : opening.end], "html.parser").find_all()[0]
        return ("[", f"](<{link['href']}>)") if link.get("href") else ("", "")
    breaks_tex = name in ("sub", "sup") and re.search(r"[$*_%#&]", inside)
    fits = inside == inside.strip() and not breaks_tex
    return AS_MARKDOWN.get(name, ("", "")) if fits else ("", "")


def _line_break(text: str, tag: Span) -> str:
    line = markdown.line_up_to(text, tag.start)
    if "|" in line or line.startswith("#"):  # a table's row or a heading
        return " "
    return "  " if text.startswith("\n", tag.end) else "  \n"


def as_markdown(markup: str) -> str:
    """HTML as Markdown with the same maths; headings become bold, as they open no section."""
    found = markdown.formulas(markup)
    soup = BeautifulSoup(markdown.lift(markup, found), "html.parser")
    for element in soup.find_all(re.compile(r"^(?:h\d|summary)$")):
        element.name = "b"
        element.wrap(soup.new_tag("p"))
    parts = soup.select("table:has(table) :is(thead, tbody, tfoot, tr, th, td)")
    framing = [part for part in parts if part.find_parents("table")[0].table]
    for element in soup.select("table:has(table)") + framing:  # Markdown cannot nest tables
        element.name = "div"
    for element in soup.find_all(["iframe", "video", "audio", "svg", "object", "embed"]):
        element.replace_with(f"[The web page shows an embedded {element.name} here.]")
    for control in soup.select("form, button, select, img:not([src])"):  # a script works these
        control.extract()
    for image in soup.find_all("img"):
        image["src"] = str(image["src"]).replace(" ", "%20")
    text = markdownify(
        str(soup), strip=["hr"], table_infer_header=True, keep_inline_images_in=["td", "th"]
    )

    def restored(place: re.Match[str]) -> str:
        formula = found[int(place[1])]
        tex = " ".join(html.unescape(formula.tex).split())
        if markdown.line_up_to(text, place.start()).startswith("|"):
            return f"${in_table(tex)}$"
        return f"\n\n$$\n{tex}\n$$\n\n" if formula.display else f"${tex}$"

    return markdown.PLACE.sub(restored, text).strip()


def in_table(tex: str) -> str:
    r"""A formula for a table's cell, where Markdown reads ``|`` as a border and ``\|`` as ``|``."""
    needs_the_sign = re.search(r"\\(?:text|begin\{array\})", tex)
    bars = {"|": r"\|" if needs_the_sign else r"\vert ", r"\|": r"\Vert "}
    return re.sub(r"\\.|\|", lambda found: bars.get(found[0], found[0]), tex).strip()


def replace_blocks(text: str, new: Callable[[str], str]) -> str:
    """Rewrite each block of HTML other than a comment."""
    lines = text.split("\n")
    for token in reversed(markdown.blocks(markdown.masked(text, ("maths",)))):
        if token.type == "html_block" and token.map and not token.content.lstrip().startswith("<!"):
            first, after = token.map
            start = lines[first].partition("<")[0]
            margin = markdown.margin(start)
            rest = (line.removeprefix(margin) for line in lines[first + 1 : after])
            block = new("\n".join([lines[first][len(start) :], *rest]))
            lines[first:after] = [start + block.replace("\n", "\n" + margin)]
    return "\n".join(lines)


def _closed(text: str) -> str:
    """JupyterLab gives each cell an element of its own, which ends whatever the cell left open."""
    left_open: list[str] = []
    strays = []
    for span in spans(text):
        tag = TAG.match(text, span.start) if span.kind == "tag" else None
        if tag and (name := tag[2].lower()) in MUST_CLOSE:
            if not tag[1]:
                left_open.insert(0, name)
            elif name in left_open:
                left_open.remove(name)
            else:
                strays.append((span, "<!---->"))
    closing = "".join(f"\n\n</{name}>" for name in left_open)
    return replace(text, strays) + closing
