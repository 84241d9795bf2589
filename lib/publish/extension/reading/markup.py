"""Write HTML from a template, and read it back as plain text."""

import re
from functools import lru_cache

from jinja2 import Environment, PackageLoader
from selectolax.lexbor import LexborHTMLParser, LexborNode
from sphinx.highlighting import PygmentsBridge

TEMPLATES = Environment(loader=PackageLoader("lib.publish.extension"), autoescape=True)
_UNREAD_TAGS = {"mjx-math", "script", "style", "svg", "-comment"}
_SPACED_TAGS = {"p", "li", "dt", "dd", "td", "th", "div", "summary", "br", "mtd", "mspace"}
_SPACED_SIGNS = set("=<>≤≥≠≈∈∼→∣×∝⊂⊆")
_SCRIPTS = {
    "_": str.maketrans("0123456789+−", "₀₁₂₃₄₅₆₇₈₉₊₋"),
    "^": str.maketrans("0123456789+−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"),
}
_ACCENTS = {"¯": "\u0304", "―": "\u0304", "^": "\u0302", "~": "\u0303"}


def parse(html: str) -> LexborNode:
    """The one element of some markup."""
    body = LexborHTMLParser(html).body
    assert body
    return next(body.iter())


def render(template: str, **values: object) -> LexborNode:
    return parse(TEMPLATES.get_template(template).render(values))


@lru_cache(maxsize=4096)
def highlighted(code: str) -> str:
    return PygmentsBridge().highlight_block(code, "python")


def children(node: LexborNode) -> list[LexborNode]:
    """The elements just inside one; an author's comments are not among them."""
    return [child for child in node.iter() if child.is_element_node]


def classes(node: LexborNode) -> set[str]:
    return set((node.attributes.get("class") or "").split())


def plain_text(node: LexborNode) -> str:
    """The words of an element, with each formula on one line of Unicode: B₀₁ = √(1+k)."""
    return " ".join(_text(node).split()).replace("( ", "(")


def _text(node: LexborNode) -> str:
    tag = node.tag
    if tag == "-text":
        return node.text_content or ""
    if tag in _UNREAD_TAGS or (tag == "a" and "headerlink" in classes(node)):
        return ""
    parts = [_text(child) for child in node.iter(include_text=True)]
    text = "".join(parts)
    match tag, parts:
        case "msub" | "munder", [base, below]:
            return base + _script("_", below)
        case "mover", [base, accent] if accent in _ACCENTS:
            return base + _ACCENTS[accent]
        case "msup" | "mover", [base, above]:
            return base + _script("^", above)
        case "msubsup" | "munderover", [base, below, above]:
            return base + _script("_", below) + _script("^", above)
        case "mfrac", [top, bottom]:
            is_binomial = node.attrs.get("linethickness") == "0"
            return f"{top} choose {bottom}" if is_binomial else f"{_held(top)}/{_held(bottom)}"
        case "msqrt", _:
            return f"√{_held(text)}"
        case "mi", [name] if len(name) > 1:  # as in "p log p"
            return f" {name}"
        case "mo", [sign] if sign in _SPACED_SIGNS:
            return f" {sign} "
        case "mo", ["," | "\N{FUNCTION APPLICATION}" as sign]:
            return ", " if sign == "," else " "
    return f" {text} " if tag in _SPACED_TAGS else text


def _script(mark: str, text: str) -> str:
    small = text.translate(_SCRIPTS[mark])
    return small if set(small).isdisjoint(text) else mark + _held(text)


def _held(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r".|[\w\u0300-\u036f]+", text) else f"({text})"
