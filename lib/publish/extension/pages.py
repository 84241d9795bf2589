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
from lib.publish.notebooks.package import Package
from lib.publish.publishing import edition_for, remember
from lib.publish.read.course import Course, read_text
from lib.publish.site import explorer_data
from lib.publish.site.myst import MystPage
from lib.publish.slides.deck_html import deck_page


class Pages:
    """The course's part in one run of Sphinx."""

    def __init__(self, app: Sphinx, config: Config) -> None:
        # `bayes-course build` hands over its package; plain `jupyter-book build` has none.
        self.out, given = Path(app.outdir), config.course_package
        self.is_plain = given is None
        self.package = given or Package(edition_for(Course(Path(app.srcdir)), self.out), Launch())
        config.course_package = None  # Sphinx pickles its configuration
        self.edition, course = self.package.edition, self.package.edition.course
        config.html_static_path.append(str(course.lib / "display" / "static"))
        Running(app, self.package)
        self.sources = {page.name: MystPage(self.edition, page).source() for page in course.pages}
        config.include_patterns = [page.file for page in course.pages]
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
                self.package.write(self.out, self.foreign)
            for name, text in self.extra_files().items():
                delivery.write_whole(self.out / name, text.encode())
        shown = {f"_images/{name}" for _, name in app.env.images.values()}
        copied = self.written()
        unshown = {name for name in copied - shown if name.startswith("_images/")}
        for name in unshown:
            (self.out / name).unlink()
        private.remove_copies(self.edition.course, [self.out / name for name in copied - unshown])
        manifest = delivery.read_manifest(self.out)
        printed = {name for part in manifest if part != delivery.SITE for name in manifest[part]}
        delivery.write_manifest(self.out, manifest | {delivery.SITE: [*self.written() - printed]})
        remember(self.edition, self.out)

    def written(self) -> set[str]:
        return set(delivery.files_in(self.out)) - self.foreign

    def extra_files(self) -> dict[str, str]:
        edition = self.edition
        files = {deck.file: deck_page(edition, deck) for deck in slides.decks(edition)}
        for page in edition.course.pages:
            files |= explorer_data.grid_files(edition.cells(page))
            if not page.is_notebook:
                files[f"_sources/{page.file}"] = read_text(page.path)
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
    app.add_config_value("course_package", None, "", types=object)
    app.connect("config-inited", Pages, priority=100)
    app.connect("config-inited", keep_numfig, priority=900)
