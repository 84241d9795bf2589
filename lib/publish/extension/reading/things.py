"""The things on a page that a reader may look for: results, exercises, sections, terms, sources."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from lib.publish.extension.reading.markup import children, classes, parse, plain_text
from lib.publish.read.course import Page
from lib.publish.read.labels import slug

# Neither an excerpt nor a preview may give an answer away.
FOLDED = {"hint", "solution", "choice-right", "choice-wrong"}
IN_A_FOLD = ", ".join(f".{name} *" for name in FOLDED)
NOT_PREVIEWED = ", ".join(f".{name}" for name in ("cell", "headerlink", *FOLDED))
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
NUMBERED_HEADING = re.compile(r"([\d.]*\d)\. (.*)")
NUMBERED_BOX = re.compile(r"[A-Za-z ]+ \d+(\.\d+)?")


@dataclass(frozen=True)
class Thing:
    """``anchors`` lead to it, ``text`` is searched, and ``shown`` makes its preview."""

    kind: str
    title: str
    anchors: list[str]
    text: list[LexborNode]
    shown: list[LexborNode]

    def entry(self) -> list[object]:
        """Its row in the search index."""
        passages = [*filter(None, map(plain_text, self.text))]
        passages = passages if self.kind == "section" else [" ".join(passages)]
        return [self.kind, self.title, self.anchors[0], passages]

    def preview(self) -> str:
        tag = "dl" if self.shown[0].tag == "dt" else "div"
        preview = parse(f"<{tag}>{''.join(node.html or '' for node in self.shown)}</{tag}>")
        for node in reversed(preview.css(NOT_PREVIEWED)):
            node.decompose()
        for node in preview.css("[id]"):
            del node.attrs["id"]
        return preview.html or ""


def previews(page_name: str, things: list[Thing]) -> str:
    """A page's previews, as a script: a page opened from ``file://`` can load nothing else."""
    rows = [[thing.anchors, thing.title, thing.preview()] for thing in things if thing.shown]
    return f"Book.previews[{json.dumps(page_name)}] = {json.dumps(rows)};"


def anchor_terms(article: LexborNode) -> None:
    """Give each term of a definition list, such as the glossary, the anchor ``term-its-name``."""
    taken = {node.id for node in article.css("[id^=term-]")}
    for term in article.css("section > dl:not(.py, .field-list) > dt:not([id])"):
        if (anchor := f"term-{slug(plain_text(term))}") not in taken:
            term.attrs["id"] = anchor
            taken.add(anchor)


def find(article: LexborNode, page: Page) -> Iterator[Thing]:
    for section in article.css("section[id]"):
        yield from _in_section(section, page)
    for equation in article.css(f"div.math[id]:not({IN_A_FOLD})"):
        number = equation.css_first("mlabeledtr > mtd, .eqno")
        title = f"Equation {plain_text(number).strip('()') if number else ''}".strip()
        yield Thing("equation", title, _anchors(equation), [equation], [equation])
    for term in article.css("dt[id]"):
        meaning = next((node for node in _following(term) if node.tag == "dd"), term)
        if "sig" in classes(term):
            own = [node for node in children(meaning) if node.tag == "p"]
            yield Thing("code", term.id or "", _anchors(term), own, [term, *own[:1]])
        else:
            yield Thing("term", plain_text(term), _anchors(term), [meaning], [term, meaning])


def _in_section(section: LexborNode, page: Page) -> Iterator[Thing]:
    heading, prose, inside, result = section, [], [], ""
    for block in children(section):
        if block.tag in HEADINGS:
            heading = block
        elif FOLDED & classes(block) or block.tag in ("section", "dl", "span"):
            continue
        elif "box" in classes(block) and block.id:
            inside.append(_box(block, result))
            result = inside[-1].title if inside[-1].kind == "theorem" else result
        elif block.tag == "p" and block.id and not page.is_notebook:
            title = re.sub(r"(?<=\d{4}).?\).*", ")", plain_text(block))  # authors and year
            inside.append(Thing("source", title[:100], _anchors(block), [block], [block]))
        elif {"cell", "chapter-links"}.isdisjoint(classes(block)):
            prose.append(block)
    title = plain_text(heading) if heading is not section else page.title
    if number := NUMBERED_HEADING.fullmatch(title):
        title = f"{'Chapter' if heading.tag == 'h1' else 'Section'} {number[1]}: {number[2]}"
    text = [part for block in prose for part in block.css("tr, li") or [block]]
    opening = [block for block in prose if block.tag == "p"][:1]
    shown = [heading, *opening] if heading is not section else opening
    yield Thing("section", title, _anchors(section), text, shown)
    yield from inside


def _box(box: LexborNode, last_result: str) -> Thing:
    (kind, *_) = sorted(name.removesuffix("-box") for name in classes(box) - {"box"})
    blocks = [node for node in children(box) if not (FOLDED | {"cell"}) & classes(node)]
    titles = [node for node in blocks if "box-title" in classes(node)]
    text = [node for node in blocks if "box-title" not in classes(node)]
    text += box.css(".explorer-caption")
    title = plain_text(titles[0]) if titles else kind.capitalize()
    if kind == "figure" and text and (number := NUMBERED_BOX.match(plain_text(text[-1]))):
        title = number[0]
    if title == "Proof" and (number := NUMBERED_BOX.match(last_result)):
        title = f"Proof of {number[0]}"
    shown = {"proof": [], "explorer": titles + text, "figure": box.css("img") + text}
    return Thing(kind, title, _anchors(box), text, shown.get(kind, [box]))


def _anchors(node: LexborNode) -> list[str]:
    """Sphinx writes an element's further ids as empty spans just inside it."""
    spans = (span for span in children(node) if span.tag == "span" and not span.child)
    return [each.id for each in (node, *spans) if each.id]


def _following(node: LexborNode) -> Iterator[LexborNode]:
    while after := node.next:
        yield (node := after)
