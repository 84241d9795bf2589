"""The decks as PowerPoint files: editable text and equations, pictures, steps and speaker notes.

``content`` takes apart the same HTML that the web deck shows, ``equations`` converts its maths,
and ``layout`` places it all on slides.
"""

from pathlib import Path

from lib.publish.read.course import CourseError
from lib.publish.read.edition import Edition
from lib.publish.slides import Deck


def write(edition: Edition, decks: list[Deck], folder: Path) -> None:
    """Write a file for each deck; then name what is amiss in them."""
    try:
        from lib.publish.slides.powerpoint.content import Reader
        from lib.publish.slides.powerpoint.layout import Presentation
    except ModuleNotFoundError as error:
        raise CourseError(
            f"PowerPoint files need {error.name}, which is not installed. Run "
            "`python -m pip install pypandoc-binary pypdfium2 python-pptx`."
        ) from None
    reader = Reader(edition, decks, folder)
    for deck in decks:
        Presentation(reader, deck).file.save(str(folder / f"{deck.name}.pptx"))
    for fault in dict.fromkeys(reader.faults):
        print(fault)
