"""What a page offers beyond its text: answer boxes, practice, a short path, previews and search.

All of it is added to, or read from, the HTML that Sphinx has written, so it holds for any page
however it was typed. The scripts that go with it are in ``static/book``.
"""

import json
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser
from sphinx.application import Sphinx

from lib.publish.delivery import write_whole
from lib.publish.extension.maths import Maths
from lib.publish.extension.reading import cell_extras, outline, things
from lib.publish.extension.reading.practice import Practice
from lib.publish.read.edition import Edition


class Reading:
    """The reader's aids in one run of Sphinx."""

    def __init__(self, app: Sphinx, edition: Edition, maths: Maths) -> None:
        self.maths, self.out, notebooks = maths, Path(app.outdir), edition.course.notebooks
        self.pages = {page.name: page for page in edition.course.pages}
        self.practice = {page.name: Practice(edition, page) for page in notebooks}
        self.extras = {page.name: cell_extras.collect(edition.cells(page)) for page in notebooks}
        # Sphinx may write only the pages that changed, so each page's entries are kept.
        self.entries = Path(app.doctreedir) / "search"
        app.connect("builder-inited", self.replace_search)
        app.connect("html-collect-pages", lambda app: [("search", {}, "search.html")])
        app.connect("html-page-context", self.enrich, priority=200)
        app.connect("build-finished", self.write_index, priority=700)

    def inputs(self, name: str) -> object:
        """What the aids of a page are made from, beside its text."""
        return (self.extras[name], self.practice[name].sources) if name in self.extras else None

    def replace_search(self, app: Sphinx) -> None:
        """Sphinx's own index knows only pages."""
        vars(app.builder)["search"] = False

    def enrich(self, app: Sphinx, name: str, template: str, context: Any, doctree: Any) -> None:
        page = self.pages.get(name)
        article = LexborHTMLParser(context.get("body", "")).body
        if page is None or article is None:
            return
        things.anchor_terms(article)
        found = list(things.find(article, page))
        _write(self.entries / f"{name}.json", json.dumps([thing.entry() for thing in found]))
        _write(self.out / "_previews" / f"{name}.js", things.previews(name, found))
        if page.is_notebook:
            versions = self.practice[name].versions(self.maths)
            cell_extras.add(article, self.extras[name], versions)
            cell_extras.mark_sentences(article)
            script = f"Book.practice = {json.dumps(versions)};"
            _write(self.out / "_practice" / f"{name}.js", script)
            outline.add_guide(article)
        outline.mark_optional(article)
        context["toc"] = outline.marked_contents(context["toc"])
        context["body"] = article.inner_html

    def write_index(self, app: Sphinx, error: Exception | None) -> None:
        if error is None and app.builder.format == "html":
            pages = [
                {
                    "url": app.builder.get_target_uri(name),
                    "title": page.numbered_title,
                    "things": json.loads((self.entries / f"{name}.json").read_bytes()),
                }
                for name, page in self.pages.items()
            ]
            index = json.dumps(pages, ensure_ascii=False, separators=(",", ":"))
            _write(self.out / "searchindex.js", f"Book.searchIndex = {index};")
            for folder in (self.out / "_previews", self.out / "_practice"):
                current = {folder / f"{name}.js" for name in self.pages}
                for dropped in {*folder.rglob("*.js")} - current:
                    dropped.unlink()


def _write(path: Path, text: str) -> None:
    write_whole(path, text.encode())
