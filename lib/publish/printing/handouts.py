"""Print decks with a browser: a page for each slide, or for each step."""

import base64
import shutil
from collections.abc import Iterator
from pathlib import Path

from sphinx.util.fileutil import copy_asset

from lib.publish.delivery import write_whole
from lib.publish.extension import theme
from lib.publish.printing import browser, fonts
from lib.publish.read.edition import Edition
from lib.publish.site import explorer_data
from lib.publish.slides import Deck, settings
from lib.publish.slides.deck_html import deck_page

# For each slide: its text, and the TeX commands that MathJax could not set.
READ_SLIDES = """[...document.querySelectorAll(".pdf-page > section")].map((slide) => [
  Number(slide.dataset.number),
  slide.innerText,
  [...slide.querySelectorAll("mjx-merror, mjx-assistive-mml mtext[mathcolor=red]")]
    .filter((fault) => !fault.closest("aside")).map((fault) => fault.textContent),
])"""


def what_to_install() -> str:
    return "" if browser.find_chromium() else f"Slide handouts need {browser.ADVICE}"


def make(
    edition: Edition, decks: list[Deck], work: Path, *, steps: bool
) -> tuple[dict[str, Path], list[str]]:
    """The handouts by name, and a message for whatever they do not show as it was written."""
    _write_decks(edition, decks, work)
    print("Printing the slide handouts ...", flush=True)
    folder, query = (
        "steps" if steps else "handouts",
        "?print-pdf" + "&pdfSeparateFragments=true" * steps,
    )
    files = {f"{folder}/{deck.name}.pdf": work / f"{deck.name}.pdf" for deck in decks}
    faults: list[str] = []
    with browser.headless(work) as tab:
        for deck, path in zip(decks, files.values(), strict=True):
            tab.open((work / deck.file).as_uri() + query)
            faults += _faults(deck, tab)
            pdf = tab.call("Page.printToPDF", preferCSSPageSize=True, printBackground=True)
            path.write_bytes(base64.b64decode(pdf["data"]))
    return files, faults


def _write_decks(edition: Edition, decks: list[Deck], work: Path) -> None:
    """The decks and the files that they load, as in the site, which takes far longer to build."""
    shutil.rmtree(work, ignore_errors=True)
    course = edition.course
    own = [
        course.root / name
        for name in (*settings.sphinx_list(course, "html_static_path"), "_static")
    ]
    for folder in (theme.STATIC, course.lib / "display/static", *own):
        copy_asset(folder, work / "_static")
    for package, path, name in theme.BORROWED:
        copy_asset(theme.package_folder(package) / path, work / "_static" / name)
    texts = explorer_data.grid_files(c for page in course.notebooks for c in edition.cells(page))
    for name, text in (texts | {deck.file: deck_page(edition, deck) for deck in decks}).items():
        write_whole(work / name, text.encode())


def _faults(deck: Deck, tab: browser.Tab) -> Iterator[str]:
    for number, text, broken in tab.evaluate(READ_SLIDES):
        where = deck.slides[number - 1].where if number else f"The title slide of {deck.name}"
        for tex in broken:
            yield f"{where} has a formula that cannot be set: {tex}"
        for character in sorted(set(text)):
            visible = not character.isascii() and character.isprintable()
            if visible and not fonts.font_with(character, outlines=False):
                yield f"{where}: {fonts.lacking(character)}"
