"""Decks apart from the site: as pages that need no other files, or as PowerPoint files."""

import shutil
from pathlib import Path

from sphinx.util.fileutil import copy_asset

from lib.publish import delivery, slides
from lib.publish.assignments.private import refuse_to_write
from lib.publish.extension import theme
from lib.publish.publishing import publishing, work_folder
from lib.publish.read.course import Course
from lib.publish.read.edition import Edition
from lib.publish.site import explorer_data
from lib.publish.slides import powerpoint, settings
from lib.publish.slides.deck_html import deck_page


def export(course: Course, out: Path, kind: str, solutions: str | None, decks: list[str]) -> None:
    """Write ``decks``, or every deck, as "pptx" or "reveal"; both hold the speaker notes."""
    if settings.Look(course).has_private_notes:
        refuse_to_write(course, out, "speaker notes")
    write = powerpoint.write if kind == "pptx" else write_pages
    with publishing(course, out, solutions) as edition:
        work = work_folder(course) / f"{kind}-drafts"
        write(edition, slides.chosen(edition, decks), emptied(work))
        deliver_decks(kind, delivery.files_in(work), edition, out, whole=not decks)


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_pages(edition: Edition, decks: list[slides.Deck], folder: Path) -> None:
    """The decks and the files that they load, as in the site, which takes far longer to build."""
    course = edition.course
    own = [*course.setting("sphinx", "config", "html_static_path"), "_static"]
    for static in (theme.STATIC, course.lib / "display/static", *(course.root / x for x in own)):
        copy_asset(static, folder / "_static")
    for package, path, name in theme.BORROWED:
        copy_asset(theme.package_folder(package) / path, folder / "_static" / name)
    texts = {deck.file: deck_page(edition, deck, on_site=False) for deck in decks}
    pages = {target.page for deck in decks for slide in deck.slides for target in slide.shown}
    texts |= explorer_data.grid_files(cell for page in pages for cell in edition.cells(page))
    for name, text in texts.items():
        delivery.write_whole(folder / name, text.encode())


def deliver_decks(
    kind: str, files: dict[str, Path], edition: Edition, out: Path, *, whole: bool
) -> None:
    """Add ``files`` to those of their kind in ``out``, or replace those by the ``whole`` set."""
    manifest = delivery.read_manifest(out)
    parts = {
        part: {
            name: out / name
            for name in manifest.get(part, [])
            if not whole and name not in files and (out / name).exists()
        }
        for part in (kind, kind + delivery.WITH_SOLUTIONS)
    }
    parts[kind + delivery.WITH_SOLUTIONS * bool(edition.released)] |= files
    delivery.deliver(parts, out)
