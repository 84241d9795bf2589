"""Build the site apart, and deliver it only when all of it has succeeded."""

import hashlib
import shutil
import sysconfig
from collections.abc import Callable
from pathlib import Path

from lib.publish import delivery
from lib.publish.assignments import private
from lib.publish.notebooks.launch import Launch, find_places
from lib.publish.notebooks.package import Package
from lib.publish.publishing import publishing, work_folder
from lib.publish.read.course import LIB, Course
from lib.publish.read.edition import Edition
from lib.publish.site import formulas, jupyter_book

# Written only with the pages that changed. Whatever writes to one of these also prunes it.
KEPT = {".buildinfo", "_images", "_modules", "_practice", "_previews", "_sources", "downloads"}


def build(
    course: Course,
    out: Path,
    *,
    solutions: str | None,
    launch: Launch,
    on_pages: Callable[[], None] | None = None,
) -> None:
    """Write the whole site, slides included, into ``out``.

    With ``on_pages``, deliver the pages and decks first, call it, and only then make the downloads.
    """
    find_places(course, launch)  # a bad address is found before anything runs
    private.refuse_to_publish(out)
    with formulas.typesetting_ahead(course), publishing(course, out, solutions) as edition:
        package = Package(edition, launch)
        if package.places.remark:
            print(package.places.remark)
        built = stage(package)
        if on_pages:
            delivery.deliver({delivery.SITE: delivery.files_in(built)}, out)
            on_pages()
        package.write(built)
        formulas.check_slides(edition)
        delivery.deliver({delivery.SITE: delivery.files_in(built)}, out)


def stage(package: Package) -> Path:
    """Write the site but for its downloads in the work folder, reusing the pages that it can."""
    edition = package.edition
    folder = "site-without-solutions" if edition.withholds else "site"
    html = work_folder(edition.course) / folder / "html"
    stamp, outline = html.with_name("outline"), _outline(edition)
    if stamp.exists() and stamp.read_bytes() == outline:
        # Sphinx copies no static file unless it writes a page, so the front page always goes.
        pages = {f"{page.name}.html" for page in edition.course.pages[1:]}
        for name, path in delivery.files_in(html).items():
            if name not in pages and name.partition("/")[0] not in KEPT:
                path.unlink()
    else:
        shutil.rmtree(html, ignore_errors=True)
    stamp.unlink(missing_ok=True)
    print("Writing the pages and slides ...", flush=True)
    jupyter_book.run(package, html)
    stamp.write_bytes(outline)
    return html


def _outline(edition: Edition) -> bytes:
    """A digest of what every page depends on: settings, titles, released solutions and programs."""
    course = edition.course
    sources = (path for lib in {LIB, course.lib} for path in lib.rglob("*.*"))
    programs = [Path(sysconfig.get_path("purelib")), *sorted(sources)]
    changed = [path.stat().st_mtime_ns for path in programs if path.suffix != ".pyc"]
    pages = [(page.name, page.title, edition.releases(page)) for page in course.pages]
    toc = (course.root / "_toc.yml").read_bytes()
    return hashlib.sha256(repr([course.config, toc, pages, changed]).encode()).digest()
