"""Find a font for each character, so that none is dropped from a PDF."""

import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font

SHIPPED = Path(matplotlib.get_data_path(), "fonts/ttf")


def font_with(character: str, *, outlines: bool) -> Path | None:
    """An installed font that has the character. TeX needs ``outlines``, which emoji fonts lack."""
    for path in _installed():
        with suppress(OSError, RuntimeError):  # a file that cannot be read as a font
            font = FT2Font(str(path))
            if font.get_char_index(ord(character)) and (font.scalable or not outlines):
                return path
    return None


def lacking(character: str) -> str:
    """Ends a message about a character that could not be printed."""
    name = unicodedata.name(character, "unnamed").lower()
    return (
        f"the character {character} (U+{ord(character):04X}, {name}) could not be printed; "
        "replace it, or install a font that has it."
    )


@cache
def _installed() -> list[Path]:
    system = map(Path, sorted(findSystemFonts(), key=lambda name: (len(name), name)))
    fonts = [SHIPPED / "DejaVuSans.ttf", SHIPPED / "STIXGeneral.ttf", *system]
    return [path for path in fonts if "lastresort" not in path.name.lower()]  # it draws boxes
