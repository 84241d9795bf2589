"""Find numbers in a chapter's prose that nothing computed backs.

A decimal, a percentage or a whole number above 20 must be, to the digits quoted, a number printed
or written in a code cell of the same section or exercise. Otherwise the cell lists it under
``given`` in its metadata, as a fact from outside or a constant of a derivation.
"""

import re
import unicodedata
from decimal import Decimal

from lib.publish.read import cells
from lib.publish.read.labels import heading_label

CONVENTIONAL = {Decimal(text) for text in ("0.5", "0.05", "0.95", "0.01", "100", "1000")}
NUMBER = re.compile(
    r"(?<![\w.])(?P<digits>\d+(?:,\d{3}(?!\d))*(?:\.\d+)?)"
    r"(?:\s*(?:e|(?:×|\\times|\\cdot)\s*10\^\{?)(?P<power>[-+]?\d+))?(?P<percent>\s?\\?%)?"
)
NOT_QUANTITIES = re.compile(r"\[[^\[\]]*\]\(references\.md[^)]*\)|\]\([^)]*\)|@show .*|\d+ min\b")


def as_typed(text):
    """The text with −2 × 10⁻⁹ written as -2 × 10^-9."""
    text = re.sub("(?<=10)[⁻⁰¹²³⁴-⁹]+", lambda m: "^" + unicodedata.normalize("NFKC", m[0]), text)
    return text.replace("−", "-")


def _numbers(text):
    """Each number as written, its value, and half a unit in its last place."""
    text = re.sub(r"\\[a-zA-Z]+(?=\d)", r"\g<0> ", as_typed(text).replace("{,}", ","))
    for found in NUMBER.finditer(re.sub(r"(?<=\d)_(?=\d{3})", "", text)):
        value = Decimal(found["digits"].replace(",", ""))
        value = value.scaleb(int(found["power"] or 0) - (2 if found["percent"] else 0))
        yield found[0], value, Decimal(5).scaleb(value.as_tuple().exponent - 1)


def _needs_backing(written, value):
    if written.isdigit() and (value <= 20 or 1700 <= value <= 2030):
        return False
    return value not in CONVENTIONAL


def _sections(notebook):
    section = []
    for block in cells.blocks(notebook.cells):
        if heading_label(block.cells[0]) or block.kind == "exercise":
            yield section
            section = []
        section += block.cells
    yield section


def _computed(cell):
    yield cell.source
    for output in cell.outputs:
        yield output.get("text") or output.get("data", {}).get("text/plain", "")


def unbacked_numbers(notebook):
    """Messages, one for each number that could drift unnoticed."""
    for section in _sections(notebook):
        code = [cell for cell in section if cell.cell_type == "code"]
        text = "\n".join(text for cell in code for text in _computed(cell))
        known = {value for _, value, _ in _numbers(text + text.replace(",", " "))}
        for cell in section:
            prose = cell.source if cell.cell_type == "markdown" else cells.caption(cell)
            given = {value for _, value, _ in _numbers(" ".join(cell.metadata.get("given", [])))}
            for written, value, slack in _numbers(NOT_QUANTITIES.sub(" ", prose)):
                backed = value in given or any(abs(value - other) <= slack for other in known)
                if _needs_backing(written, value) and not backed:
                    yield f"{cell.id}: {written}"
