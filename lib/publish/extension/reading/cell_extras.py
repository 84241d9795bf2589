"""Put on the page what a build's kernel handed over: answers, explorers' code, printed text."""

import json
import re
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from markupsafe import Markup, escape
from nbformat import NotebookNode
from selectolax.lexbor import LexborNode

from lib.publish.extension.reading.markup import highlighted, parse, render
from lib.publish.read import cells
from lib.publish.read.labels import slug

ANSWER, CODE = "answer", "drawing_code"  # keys that lib.display puts in an output's metadata
SENTENCE = re.compile(r"^ {0,4}\S+(?: \S+){3,}$", re.M)


class Extra(NamedTuple):
    """The ``data`` of one output, the ``source`` of its cell, and the box that it belongs to."""

    anchor: str
    key: str
    data: Any
    source: str


def collect(page_cells: Iterable[NotebookNode]) -> list[Extra]:
    extras, exercise = [], ""
    for block in cells.blocks(page_cells):
        exercise = block.label if block.kind == "exercise" else exercise
        homes = {ANSWER: exercise, CODE: block.label * (block.kind == "explorer")}
        extras += [
            Extra(slug(label), key, output.metadata[key], cell.source)
            for cell in block.cells
            for output in cell.get("outputs", [])
            for key, label in homes.items()
            if label and output.get("metadata", {}).get(key)
        ]
    return extras


def add(article: LexborNode, extras: list[Extra], varying: Container[str]) -> None:
    """``varying`` holds the anchors of the exercises that have other numbers to try."""
    for extra in extras:
        box = article.css_first(f'.box[id="{extra.anchor}"], .box:has(> [id="{extra.anchor}"])')
        if box and extra.key == ANSWER:
            fields, note = field_labels(extra.source, extra.data["parts"])
            data = json.dumps(extra.data)
            box.insert_child(render("answer-box.html", data=data, fields=fields, note=note))
            if extra.anchor in varying:
                box.insert_child(render("practice.html", anchor=extra.anchor))
        elif box and (call := box.css_first(".cell_input .highlight")):
            call.insert_before(parse(highlighted(extra.data)))


def mark_sentences(article: LexborNode) -> None:
    """Let each printed line wrap, unless a wide gap shows it to be a row of a table."""
    for output in article.css(".cell_output .stream pre, .cell_output .text_plain pre"):
        for text in [node for node in output.iter(include_text=True) if node.is_text_node]:
            lines = SENTENCE.sub(
                r'<span class="printed-sentence">\g<0></span>', str(escape(text.text_content))
            )
            text.replace_with(parse(f"<span>{lines}</span>"))


def field_labels(source: str, parts: int) -> tuple[list[Markup], str]:
    """A label for each part, and a note, from a comment like ``# (size, power), to 3 places``."""
    comment = " ".join(re.findall(r"#+ *(.*)", source)).strip()
    if parts == 1:
        return [_with_subscripts(comment or "your answer")], ""
    listed = re.fullmatch(r"[^(]*\((.*)\)[, ]*(.*)", comment)
    names = re.split(r", *(?![^(]*\))", listed[1]) if listed else []
    if listed and len(names) == parts:
        return list(map(_with_subscripts, names)), listed[2]
    return [Markup(f"part {number + 1}") for number in range(parts)], comment


def _with_subscripts(label: str) -> Markup:
    return Markup(re.sub(r"\b([A-Za-z])(\d{1,2})\b", r"\1<sub>\2</sub>", str(escape(label))))
