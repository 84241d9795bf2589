"""Feed Sphinx the converted pages, and add decks, downloads and explorer data to its output."""

import hashlib
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from lib.publish import delivery, slides
from lib.publish.assignments import private
from lib.publish.extension.launch import Running
from lib.publish.extension.maths import Maths
from lib.publish.extension.reading import Reading
from lib.publish.notebooks.launch import Launch
from lib.publish.publishing import edition_for, remember
from lib.publish.read.course import Course, read_text
from lib.publish.site import explorer_data
from lib.publish.site.myst import MystPage
from lib.publish.slides.deck_html import deck_page


class Pages:
    """The course's part in one run of Sphinx."""

    def __init__(self, app: Sphinx, config: Config) -> None:
        # `bayes-course build` hands over its edition; plain `jupyter-book build` has none.
        self.out = Path(app.outdir)
        self.is_plain = config.course_edition is None
        self.edition = config.course_edition or edition_for(Course(Path(app.srcdir)), self.out)
        config.course_edition = None  # Sphinx pickles its configuration
        course = self.edition.course
        config.html_static_path.append(str(course.lib / "display" / "static"))
        self.running = Running(app, self.edition, config.course_launch)
        self.sources = {page.name: MystPage(self.edition, page).source() for page in course.pages}
        config.include_patterns = [page.name + page.path.suffix for page in course.pages]
        ours = {name for part in delivery.read_manifest(self.out).values() for name in part}
        self.foreign = set(delivery.files_in(self.out)) - ours

        self.reading = Reading(app, self.edition, Maths(app, self.edition.cache.parent))

        app.connect("builder-inited", self.keep_sources_back)
        app.connect("env-get-outdated", self.outdated)
        app.connect("source-read", self.replace_source)
        app.connect("build-finished", self.finish, priority=900)

    def keep_sources_back(self, app: Sphinx) -> None:
        """Sphinx would copy each notebook as it was saved, with its solutions and speaker notes."""
        vars(app.builder)["copysource"] = False

    def outdated(
        self, app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], _: set[str]
    ) -> list[str]:
        """Outputs and numbers change without the page's file changing, and slides the other way."""
        digests = {
            name: hashlib.sha256(f"{text}{self.reading.inputs(name)}".encode()).digest()
            for name, text in self.sources.items()
        }
        before = getattr(env, "course_digests", {})
        vars(env)["course_digests"] = digests
        changed -= {name for name in changed & set(digests) if _uses_same_files(env, name)}
        return [name for name, digest in digests.items() if before.get(name) != digest]

    def replace_source(self, app: Sphinx, name: str, source: list[str]) -> None:
        source[0] = self.sources.get(name, source[0])

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        if app.builder.format != "html":
            return
        if error is None:
            if self.is_plain:
                self.running.package.write(self.out, self.foreign)
            for name, text in self.extra_files().items():
                (self.out / name).parent.mkdir(parents=True, exist_ok=True)
                (self.out / name).write_text(text, encoding="utf-8")
        copied = {
            name: x for name, x in delivery.files_in(self.out).items() if name not in self.foreign
        }
        shown = {f"_images/{name}" for _, name in app.env.images.values()}
        for name in [name for name in copied if name.startswith("_images/") and name not in shown]:
            copied.pop(name).unlink()
        private.remove_copies(self.edition.course, copied.values())
        manifest = delivery.read_manifest(self.out)
        printed = {name for part in manifest if part != delivery.SITE for name in manifest[part]}
        written = set(delivery.files_in(self.out)) - self.foreign - printed
        delivery.write_manifest(self.out, manifest | {delivery.SITE: list(written)})
        remember(self.edition, self.out)

    def extra_files(self) -> dict[str, str]:
        edition = self.edition
        files = {deck.file: deck_page(edition, deck) for deck in slides.decks(edition)}
        for page in edition.course.pages:
            files |= explorer_data.grid_files(edition.cells(page))
            if not page.is_notebook:
                files[f"_sources/{page.name}.md"] = read_text(page.path)
        return files | {".nojekyll": ""}


def _uses_same_files(env: BuildEnvironment, name: str) -> bool:
    """Whether no file that a page uses has changed since Sphinx read the page."""
    used = (Path(env.srcdir, file) for file in env.dependencies.get(name, ()))
    read_at = env.all_docs[name] * 1000  # nanoseconds
    return all(file.is_file() and file.stat().st_mtime_ns <= read_at for file in used)


def keep_numfig(app: Sphinx, config: Config) -> None:
    """Jupyter Book's LaTeX extension turns this on, and then every build loads every page."""
    config.numfig = config.overrides.get("numfig", config.numfig)


def setup(app: Sphinx) -> None:
    app.add_config_value("course_edition", None, "", types=object)
    app.add_config_value("course_launch", Launch(), "")
    app.connect("config-inited", Pages, priority=100)
    app.connect("config-inited", keep_numfig, priority=900)
