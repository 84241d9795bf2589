"""Print decks with a browser: a page for each slide, or for each step."""

import base64
from collections.abc import Iterator
from pathlib import Path

from lib.publish.printing import browser, fonts
from lib.publish.read.edition import Edition
from lib.publish.slides import Deck
from lib.publish.slides.exporting import emptied, write_pages

# For each slide: its text, and the TeX commands that MathJax could not set.
READ_SLIDES = """[...document.querySelectorAll(".pdf-page > section")].map((slide) => [
  Number(slide.dataset.number),
  slide.innerText,
  [...slide.querySelectorAll("mjx-merror, mjx-assistive-mml mtext[mathcolor=red]")]
    .filter((fault) => !fault.closest("aside")).map((fault) => fault.textContent),
])"""


def make(
    edition: Edition, decks: list[Deck], kind: str, program: str, work: Path
) -> tuple[dict[str, Path], list[str]]:
    """The "handouts" or "steps" by name, and a message for all that they do not show as written."""
    write_pages(edition, decks, emptied(work))
    print("Printing the slide handouts ...", flush=True)
    query = "?print-pdf" + "&pdfSeparateFragments=true" * (kind == "steps")
    files = {f"{kind}/{deck.name}.pdf": work / f"{deck.name}.pdf" for deck in decks}
    faults: list[str] = []
    with browser.headless(program, work) as tab:
        for deck, path in zip(decks, files.values(), strict=True):
            tab.open((work / deck.file).as_uri() + query)
            faults += _faults(deck, tab)
            pdf = tab.call("Page.printToPDF", preferCSSPageSize=True, printBackground=True)
            path.write_bytes(base64.b64decode(pdf["data"]))
    return files, faults


def _faults(deck: Deck, tab: browser.Tab) -> Iterator[str]:
    for number, text, broken in tab.evaluate(READ_SLIDES):
        where = deck.slides[number - 1].where if number else f"The title slide of {deck.name}"
        for tex in broken:
            yield f"{where} has a formula that cannot be set: {tex}"
        for character in sorted(set(text)):
            visible = not character.isascii() and character.isprintable()
            if visible and not fonts.font_with(character, outlines=False):
                yield f"{where}: {fonts.lacking(character)}"
