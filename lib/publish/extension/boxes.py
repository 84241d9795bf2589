"""Boxes that span cells (``box-start`` ... ``box-end``) and labels that belong to a page.

sphinx-proof and sphinx-exercise number boxes inside Sphinx and cannot hold a page's labels apart;
here the numbers come from ``labels.py``, so that slides and problem sheets share them.
"""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator
from sphinx.writers.latex import LaTeXTranslator

from lib.publish.site.myst import reference_name


class box(nodes.General, nodes.Element):
    """Has a ``kind`` and a ``fold`` ("", "open" or "closed"). Its first child is its title."""


class box_end(nodes.General, nodes.Element):
    """Marks the end of a box until ``FillBoxes`` has run."""


class BoxStart(SphinxDirective):
    required_arguments, optional_arguments, has_content = 1, 1, True

    def run(self) -> list[nodes.Node]:
        kind, fold = [*self.arguments, ""][:2]
        node = box(kind=kind, fold=fold)
        self.set_source_info(node)
        title = " ".join(self.content).strip()
        node += nodes.inline("", "", *self.state.inline_text(title, self.lineno)[0])
        return [node]


class BoxEnd(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        return [box_end()]


class Anchor(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        label, docname, document = self.arguments[0], self.env.docname, self.state.document
        standard: Any = self.env.get_domain("std")
        standard.anonlabels[reference_name(docname, label)] = docname, label
        if label in document.ids:
            return []
        target = nodes.target(ids=[label])
        document.set_id(target)
        return [target]


class FillBoxes(SphinxTransform):
    """Move what stands between a box's two marks into it, innermost first."""

    default_priority = 100

    def apply(self, **kwargs: Any) -> None:
        for start in reversed(list(self.document.findall(box))):
            parent, place = start.parent, start.parent.index(start) + 1
            while place < len(parent) and not isinstance(parent[place], box_end):
                start += parent.pop(place)
            if place < len(parent):
                parent.pop(place)
            else:
                message = f"this {start['kind']} holds a heading; give the heading its own cell"
                logging.getLogger(__name__).warning(message, location=start)
        for stray in list(self.document.findall(box_end)):
            stray.parent.remove(stray)


def _as_html(writer: HTML5Translator, node: box) -> None:
    tag, title_tag = ("details", "summary") if node["fold"] else ("div", "p")
    start = writer.starttag(node, tag, CLASS=f"box {node['kind']}")
    _write(writer, start.replace(" class=", " open class=", node["fold"] == "open"))
    title, *content = node.children
    if title.children:
        _write(writer, f'<{title_tag} class="box-title">', *title.children, f"</{title_tag}>\n")
    _write(writer, *content, f"</{tag}>\n")
    raise nodes.SkipNode


def _as_latex(writer: LaTeXTranslator, node: box) -> None:
    title, *content = node.children
    _write(writer, f"\n\\begin{{coursebox}}{{{node['kind']}}}", "{", *title.children, "}\n")
    _write(writer, *content, "\n\\end{coursebox}\n")
    raise nodes.SkipNode


def _write(writer: HTML5Translator | LaTeXTranslator, *pieces: nodes.Node | str) -> None:
    for piece in pieces:
        if isinstance(piece, nodes.Node):
            piece.walkabout(writer)
        else:
            writer.body.append(piece)


def setup(app: Sphinx) -> None:
    app.add_node(box, html=(_as_html, None), latex=(_as_latex, None))
    app.add_directive("box-start", BoxStart)
    app.add_directive("box-end", BoxEnd)
    app.add_directive("anchor", Anchor)
    app.add_transform(FillBoxes)
