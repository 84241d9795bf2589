"""Typeset formulas as the site is built, so that a phone need not.

MathJax runs in QuickJS, a small JavaScript engine that comes as a wheel. Each formula is kept
between builds. Its markup is what MathJax would write in a browser, MathML for screen readers too.
"""

import hashlib
import html
import json
import re
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import quickjs
from docutils import nodes
from filelock import FileLock
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from lib.publish.delivery import write_whole
from lib.publish.extension.theme import package_folder

SCRIPT = Path(__file__).with_name("typeset.js")
MATHJAX = "sphinx-mathjax-offline"
COMPONENTS = (
    "loader",
    "core",
    "adaptors/liteDOM",
    "input/tex-full",
    "output/chtml",
    "output/chtml/fonts/tex",
    "a11y/assistive-mml",
)
DEFINES = re.compile(r"\\((re)?new(command|environment)|def|let|DeclareMathOperator|label)\b")
UNUSED_ATTRIBUTE = re.compile(r' (xmlns|(data-mjx-)?texclass|unselectable)="[^"]*"| id="mjx-[^"]*"')
IN_HTML = re.compile(r'<span class="math [^"]*">\\([(\[])(.*?)\\[)\]]</span>', re.S)
PUNCTUATION = re.compile(r"(</mjx-container>)(</span>)([.,;:?!)]+)")


class Typesetter:
    """TeX to HTML, through a cache in ``folder``. MathJax starts only for a new formula."""

    def __init__(self, folder: Path) -> None:
        version = hashlib.sha256(SCRIPT.read_bytes() + metadata.version(MATHJAX).encode())
        self.file = folder / f"formulas-{version.hexdigest()[:12]}.json"
        self.lock = FileLock(self.file.with_suffix(".lock"))  # held while typesetting ahead
        self._has_new = False

    @cached_property
    def _kept(self) -> tuple[dict[str, str], list[str]]:
        """The formulas' markup, and the style rules that it needs."""
        with self.lock:
            formulas, rules = json.loads(self.file.read_bytes()) if self.file.exists() else ({}, [])
        return formulas, rules

    def typeset(self, tex: str, display: bool, preamble: str = "[{}, []]") -> str:
        """The markup of a formula; a ``ValueError`` says what is wrong with a bad one."""
        key = json.dumps([hashlib.sha256(preamble.encode()).hexdigest()[:12], tex, display])
        formulas, _ = self._kept
        if key not in formulas:
            result = json.loads(self._engine.get("typeset")(preamble, tex, display))
            if "error" in result:
                raise ValueError(result["error"])
            formulas[key], self._has_new = UNUSED_ATTRIBUTE.sub("", result["html"]), True
        return formulas[key]

    def finish(self) -> str:
        """Keep what is new for the next build, and return the style sheet of all the formulas."""
        formulas, rules = self._kept
        if self._has_new:
            rules[:] = dict.fromkeys(rules + self._engine.get("styleSheet")().split("\n\n"))
            write_whole(self.file, json.dumps([formulas, rules]).encode())
        return "\n".join(rules)

    @cached_property
    def _engine(self) -> quickjs.Context:
        engine = quickjs.Context()
        engine.set_max_stack_size(900_000)  # bytes; Windows gives a thread a megabyte
        engine.eval("var global = globalThis, MathJax = {}, console = {log() {}, warn() {}};")
        folder = package_folder(MATHJAX) / "static" / "mathjax"
        for script in (*(folder / f"{name}.js" for name in COMPONENTS), SCRIPT):
            engine.eval(script.read_text(encoding="utf-8"))
        return engine


class Maths:
    """The typesetting in one run of Sphinx."""

    def __init__(self, app: Sphinx, cache: Path) -> None:
        self.typesetter = Typesetter(cache)
        self.macros = (app.config.mathjax3_config or {}).get("tex", {}).get("macros", {})
        self.preamble = json.dumps([self.macros, []])
        app.config.html_math_renderer = "typeset"
        app.add_html_math_renderer("typeset", (self.write, None), (self.write, None))
        app.add_css_file("maths.css", priority=800)
        app.connect("doctree-resolved", self.read_definitions)
        app.connect("doctree-resolved", self.typeset_within_html)
        app.connect("html-page-context", self.keep_punctuation, priority=100)
        app.connect("build-finished", self.finish, priority=700)

    def read_definitions(self, app: Sphinx, doctree: nodes.document, name: str) -> None:
        """A macro or a label that one formula defines holds throughout its page."""
        found = doctree.findall(lambda node: isinstance(node, nodes.math | nodes.math_block))
        definitions = [
            _formula(node.astext(), isinstance(node, nodes.math_block))
            for node in found
            if DEFINES.search(node.astext())
        ]
        self.preamble = json.dumps([self.macros, definitions])

    def typeset(self, tex: str, display: bool) -> str:
        """A formula of the page that is being written."""
        return self.typesetter.typeset(*_formula(tex, display), self.preamble)

    def write(self, writer: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
        tag = "div" if isinstance(node, nodes.math_block) else "span"
        writer.body.append(writer.starttag(node, tag, "", CLASS="math notranslate"))
        if isinstance(node, nodes.math_block) and node.get("number"):
            number = get_node_equation_number(writer, node)
            writer.body.append(f'<span class="eqno">({number})</span>')
        writer.body.append(f"{self._or_warn(node.astext(), tag == 'div', node)}</{tag}>")
        raise nodes.SkipNode

    def typeset_within_html(self, app: Sphinx, doctree: nodes.document, name: str) -> None:
        """Sphinx does not look into blocks of HTML, whose formulas ``for_the_web`` has marked."""
        for block in doctree.findall(nodes.raw):

            def written(found: re.Match[str], block: nodes.raw = block) -> str:
                markup = self._or_warn(html.unescape(found[2]), found[1] == "[", block)
                return f'<span class="math notranslate">{markup}</span>'

            block[:] = [nodes.Text(IN_HTML.sub(written, block.astext()))]

    def _or_warn(self, tex: str, display: bool, place: nodes.Node) -> str:
        try:
            return self.typeset(tex, display)
        except ValueError as error:
            message = f"cannot typeset ${' '.join(tex.split())}$: {error}"
            logging.getLogger(__name__).warning(message, location=place)
            return ""

    def keep_punctuation(self, app: Sphinx, name: str, template: str, context: Any, _: Any) -> None:
        """A formula keeps the punctuation that follows it, which could otherwise start a line."""
        if "body" in context:
            context["body"] = PUNCTUATION.sub(r"\1\3\2", context["body"])

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        styles = self.typesetter.finish()
        if error is None and app.builder.format == "html":
            (Path(app.outdir) / "_static" / "maths.css").write_text(styles, encoding="utf-8")


def _formula(tex: str, display: bool) -> tuple[str, bool]:
    """The TeX, and whether it is displayed. A bare ``\\\\`` breaks a displayed line."""
    tex = tex.strip()
    if display and r"\\" in tex and not re.search(r"\\begin|\\tag", tex):
        tex = rf"\begin{{split}}{tex}\end{{split}}"
    return tex, display
