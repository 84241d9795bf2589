"""The notebook conventions: which cells make a box, carry a label or hold a slide."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

from nbformat import NotebookNode

# The word that opens a cell, and the kind of box (and the tag) that it stands for.
KIND_OF_WORD = {
    "Definition": "definition",
    "Theorem": "theorem",
    "Proposition": "theorem",
    "Lemma": "theorem",
    "Corollary": "theorem",
    "Proof": "proof",
    "Example": "example",
    "Exercise": "exercise",
    "Hint": "hint",
    "Solution": "solution",
    "Quick check": "quick-check",
    "Misconception": "misconception",
}
WORD_OF_KIND = {kind: word for word, kind in reversed(KIND_OF_WORD.items())}
FOLDED_IN_JUPYTER = {"hint", "solution"}

# A number after the word is dropped: the book does the numbering.
LEAD = re.compile(
    rf"\s*\*\*({'|'.join(KIND_OF_WORD)})(?: \d[\d.]*)?(?: \((.*?)\))?[.:]?\*\*[.:]?[ \t]*\n*"
)
SOLUTION_CODE = re.compile(r"\s*# Solution\b")
SLIDE = re.compile(r"^[ \t]*<!--\s*slide\b(.*?)(?:-->|\Z)\n?", re.S | re.M | re.I)
# Says which numbers of an exercise vary: see assignments/varying.py.
VARY = re.compile(r"\n{0,2}[ \t]*<!--\s*vary\s((?s:.*?))-->|\n?^# vary (.*)", re.M)
# A tag that is a name labels its equation; any other, such as 1 or *, is printed as typed.
EQUATION_TAG = re.compile(r"\s*\\tag\{([^\W\d][\w:.-]+)\}")
FOLD = re.compile(r'\s*<details class="folded">\s*<summary>.*?</summary>(.*)</details>(.*)', re.S)
HTML_IMAGE = re.compile(r"""(?P<opening><img\b[^>]*?\bsrc=(["']))(?P<path>.*?)(?=\2)""")
CHOICE = re.compile(r"<details>\s*<summary>(.*?)</summary>(.*?)</details>", re.S)
KERNEL = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def text_cell(source: str, cell_id: str = "") -> NotebookNode:
    """nbformat's own constructor validates each cell, which would double the time of a page."""
    return NotebookNode(cell_type="markdown", id=cell_id, metadata=NotebookNode(), source=source)


def notebook_of(cells: list[NotebookNode], **metadata: object) -> NotebookNode:
    return NotebookNode(cells=cells, metadata=KERNEL | metadata, nbformat=4, nbformat_minor=5)


def of_type(cell_type: str, cells: Iterable[NotebookNode]) -> list[NotebookNode]:
    return [cell for cell in cells if cell["cell_type"] == cell_type]


def tags(cell: NotebookNode) -> list[str]:
    return cell["metadata"].get("tags", [])


def label(cell: NotebookNode) -> str:
    """The cell's id, unless a tag ``label:name`` replaces it (few editors can set an id)."""
    named = (tag.removeprefix("label:").strip() for tag in tags(cell) if tag.startswith("label:"))
    return next(named, cell.id)


def kind(cell: NotebookNode) -> str | None:
    """The kind of box that a cell belongs to: by its tag, or else by its opening word.

    Any mark of a solution wins, since a cell split from its exercise keeps that one's tags.
    """
    marks = [tag.lower() for tag in tags(cell) if tag.lower() in WORD_OF_KIND]
    if lead := LEAD.match(cell.source):
        marks.append(KIND_OF_WORD[lead[1]])
    in_code = cell.cell_type == "code" and SOLUTION_CODE.match(cell.source)
    if "solution" in marks or in_code or cell.metadata.get("nbgrader", {}).get("solution"):
        return "solution"
    return marks[0] if marks else None


def is_speaker_note(cell: NotebookNode) -> bool:
    """Whether Jupyter's own slide show keeps the cell for the speaker."""
    return cell.metadata.get("slideshow", {}).get("slide_type") == "notes"


def prose(cell: NotebookNode) -> str:
    """The text of a Markdown cell without its slides."""
    text = cell.source
    return (SLIDE.sub("", text) if "<!--" in text else text).rstrip()


def body(cell: NotebookNode) -> str:
    """The prose of a Markdown cell after the bold words that open its box."""
    text = prose(cell)
    lead = LEAD.match(text)
    text = text[lead.end() :] if lead else text
    fold = FOLD.fullmatch(text)
    return f"{fold[1].strip()}\n\n{fold[2].strip()}".strip() if fold else text


def fold_in_notebook(cell: NotebookNode) -> None:
    """Hide a cell until the reader opens it. JupyterLab's Run All opens collapsed Markdown."""
    if cell.cell_type != "markdown":
        cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
        cell.metadata.cellView = "form"  # Colab's way
        return
    cell.metadata.pop("jupyter", None)
    lead = LEAD.match(cell.source)
    opening, summary = (lead[0].strip(), "Show") if lead else ("", "Show more")
    parts = [opening, f'<details class="folded"><summary>{summary}</summary>', body(cell)]
    parts += ["</details>", *(slide[0].strip() for slide in SLIDE.finditer(cell.source))]
    cell.source = "\n\n".join(filter(None, parts))


def attachments(text: str, cell: NotebookNode) -> dict[str, str]:
    """The names of the cell's pasted images that a text shows, by the address that it uses."""
    return {
        address: name
        for name in sorted(cell.get("attachments", {}), key=len, reverse=True)
        for address in (f"attachment:{name}", f"attachment:{quote(name)}")
        if address in text
    }


def with_attachments(text: str, cell: NotebookNode) -> str:
    """A text that holds the cell's pasted images within itself."""
    for address, name in attachments(text, cell).items():
        for mime, data in cell.attachments[name].items():
            text = text.replace(address, f"data:{mime};base64,{''.join(data.split())}")
    return text


def caption(cell: NotebookNode) -> str:
    return cell.metadata.get("mystnb", {}).get("figure", {}).get("caption", "")


def alt_text(cell: NotebookNode) -> str:
    return cell.metadata.get("mystnb", {}).get("image", {}).get("alt", "")


@dataclass(frozen=True)
class Block:
    """A box with all its cells, a figure, an explorer, or (``kind`` None) one ordinary cell."""

    kind: str | None
    cells: list[NotebookNode]

    @property
    def label(self) -> str:
        return label(self.cells[0])

    @property
    def word(self) -> str:
        lead = LEAD.match(self.cells[0].source)
        kind = self.kind or ""
        return lead[1] if lead else WORD_OF_KIND.get(kind, kind.capitalize())

    @property
    def name(self) -> str:
        """What stands in brackets after the opening word."""
        lead = LEAD.match(self.cells[0].source)
        return (lead[2] or "") if lead else ""


def blocks(cells: Iterable[NotebookNode]) -> list[Block]:
    """Group cells: a box runs on over cells of its kind that do not open a new one."""
    grouped: list[Block] = []
    for cell in cells:
        if grouped and _continues(grouped[-1], cell):
            grouped[-1].cells.append(cell)
        else:
            grouped.append(Block(kind(cell) or _picture_kind(cell), [cell]))
    return grouped


def without_solutions(cells: Iterable[NotebookNode]) -> list[NotebookNode]:
    return [cell for cell in cells if kind(cell) != "solution"]


def _continues(block: Block, cell: NotebookNode) -> bool:
    if block.kind is None or kind(cell) != block.kind or LEAD.match(cell.source):
        return False
    beside_code = "code" in (cell.cell_type, block.cells[-1].cell_type)
    return beside_code or block.kind in ("proof", "solution")


def _picture_kind(cell: NotebookNode) -> str | None:
    if cell.cell_type != "code":
        return None
    if label(cell).startswith("explorer-"):
        return "explorer"
    return "figure" if label(cell).startswith("fig-") or caption(cell) else None
