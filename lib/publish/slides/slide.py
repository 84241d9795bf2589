"""Read a chapter's slides, from ``<!--slide ... -->`` comments and Jupyter's slide types."""

import math
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nbformat import NotebookNode

from lib.publish.read import cells, markdown
from lib.publish.read.course import CourseError, Page
from lib.publish.read.edition import Edition
from lib.publish.read.labels import Target, heading_label, slug
from lib.publish.web import shows_code

COMMANDS = ("show", "pause", "ask", "notes", "lecture", "label")
COMMAND = re.compile(r"[ \t]*@(\w+):?[ \t]*(.*)")
NOTES_IN_LINE = re.compile(r"(?:^[ \t>*+-]*|[ \t]+)(?=@notes\b)", re.I | re.M)
FENCE = re.compile(r"\s*(```|~~~)")
LOCAL_LINK = re.compile(r"(?<!!)\[[^\[\]]*\]\(<?(?![\w+.-]+:)([^\s()<>#]+\.\w+)[\s>#)]")
TIME = re.compile(r"\s*(\d+(?:\.\d+)?) *min", re.I)
USUAL_MINUTES = 2.0  # of a slide whose notes give no time
LINE_WIDTH = 75  # characters
PICTURES = ("figure", "explorer")
OPENING = "opening"  # names what comes before a chapter's first section


@dataclass(frozen=True)
class Text:
    """Markdown that was written in ``cell``; ``asks`` sets it apart, as a question for the room."""

    source: str
    cell: NotebookNode
    asks: bool = False


@dataclass(eq=False)
class Slide:
    """``steps`` appear one by one; each holds texts, and things shown from the book."""

    page: Page
    cell: NotebookNode
    title: str
    steps: list[list[Text | Target]] = field(default_factory=lambda: [[]])
    notes: str = ""
    in_lecture: bool = False
    label: str = ""
    sections: frozenset[str] = frozenset()  # every name of the sections that it lies in

    @property
    def where(self) -> str:
        return f"{self.page.where(self.cell)}: the slide “{self.title}”"

    @property
    def is_timed(self) -> bool:
        return bool(TIME.match(self.notes))

    @property
    def minutes(self) -> float:
        time = TIME.match(self.notes)
        return float(time[1]) if time else USUAL_MINUTES

    @property
    def shown(self) -> list[Target]:
        return [item for step in self.steps for item in step if isinstance(item, Target)]

    @property
    def lines(self) -> int:
        """Roughly how many lines of type it takes, apart from pictures and outputs."""
        return sum(map(_lines, self._texts()))

    @property
    def linked_files(self) -> list[str]:
        """What it links to on the author's disk, other than the book's pages."""
        texts = (markdown.masked(text) for text in self._texts() if "](" in text)
        found = (name for text in texts for name in LOCAL_LINK.findall(text))
        return [name for name in found if not name.endswith((".ipynb", ".md"))]

    def _texts(self) -> list[str]:
        texts = [item.source for step in self.steps for item in step if isinstance(item, Text)]
        for block in (target.block for target in self.shown if target.block):
            texts += [
                cell.source if cell.cell_type == "code" else cells.body(cell)
                for cell in block.cells
                if cell.cell_type != "code" or (shows_code(cell) and block.kind not in PICTURES)
            ]
        return texts


def chapter_slides(edition: Edition, page: Page) -> tuple[list[Slide], list[str]]:
    """A notebook's slides without those of withheld solutions, and remarks on stray notes."""
    found = edition.text_cells(page)
    types = set(map(_slide_type, found))
    # Beside slides in comments, the cells without a slide type are the chapter's prose.
    has_comments = any(_pieces(cell)[1:] for cell in found)
    takes_all = types & {"slide", "subslide", "fragment"} and not has_comments
    slides: list[Slide] = []
    outline, stray = _Outline(page), []
    for cell in found:
        kind = _slide_type(cell) or ("-" if takes_all else "skip")
        if cells.is_speaker_note(cell):
            if slides:
                words = f"```\n{cell.source}\n```" if cell.cell_type == "code" else cell.source
                slides[-1].notes = f"{slides[-1].notes}\n\n{words}".strip()
            else:
                stray.append(f"{page.where(cell)}: these notes follow no slide, and are left out.")
            continue
        opening, *pieces = _pieces(cell)
        outline.read(opening, cell)
        is_unpublished = {"remove-cell", "answer"} & set(cells.tags(cell))
        if kind != "skip" and cell.source.strip() and not is_unpublished:
            _add_cell(slides, edition, outline, cell, kind)
        for comment, prose in zip(pieces[::2], pieces[1::2], strict=True):
            slides.append(_from_comment(edition, page, cell, comment))
            slides[-1].sections = outline.names
            outline.read(prose, cell)
    # A deck has a title slide already.
    kept = [one for one in slides if one.title != page.title or any(one.steps) or one.notes]
    return kept, stray


def shown_target(edition: Edition, page: Page, cell: NotebookNode, address: str) -> Target | None:
    """What ``@show address`` shows; None if that lies in a dropped chapter."""
    file, _, label = address.rpartition("#")
    target = edition.labels.find(page, cell, file, label)
    if target and not (target.block or target.tex):
        raise CourseError(f"{page.where(cell)}: @show needs the label of a cell or an equation.")
    if target and edition.hides(target):
        raise CourseError(
            f"{page.where(cell)}: a slide shows the solution {label!r}; write that slide inside "
            "the solution's cell, so that it is left out with it."
        )
    return target


def name_of(words: str) -> str:
    """The form in which names are compared: without case, punctuation or ``sec-``."""
    return slug(words).removeprefix("sec-").removesuffix("-optional")


class _Outline:
    """The headings above the place that has been read up to."""

    def __init__(self, page: Page) -> None:
        self.page, self.heading = page, page.title
        self._names: dict[int, set[str]] = {}  # by the heading's level

    def read(self, prose: str, cell: NotebookNode) -> None:
        label = heading_label(cell) if cell.source.startswith(prose) else None
        for heading in markdown.headings(prose):
            self.heading = heading.title
            self._names = {level: n for level, n in self._names.items() if level < heading.level}
            if heading.level > 1:
                self._names[heading.level] = {*map(name_of, (self.heading, label or self.heading))}
            label = None

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*self._names.values()) or frozenset({OPENING})


def _slide_type(cell: NotebookNode) -> str:
    return (cell.metadata.get("slideshow") or {}).get("slide_type") or ""


def _pieces(cell: NotebookNode) -> list[str]:
    """A cell's prose and its slide comments by turns, starting with prose."""
    return cells.SLIDE.split(cell.source) if cell.cell_type == "markdown" else [""]


def _add_cell(
    slides: list[Slide], edition: Edition, outline: _Outline, cell: NotebookNode, kind: str
) -> None:
    """Place a whole cell as Jupyter's slide show would."""
    page, (block,) = outline.page, cells.blocks([cell])
    item: Text | Target = Target(page, block=block)
    if block.kind and (block.kind in PICTURES or cells.LEAD.match(cell.source)):
        item = replace(edition.labels.on(page, block.label), block=block)
    if kind in ("slide", "subslide") or not slides:
        slides.append(Slide(page, cell, outline.heading, sections=outline.names))
        prose = cells.prose(cell).lstrip() if cell.cell_type == "markdown" else ""
        if any(heading.line == 0 for heading in markdown.headings(prose)):
            slides[-1].title = markdown.headings(prose)[0].title
            item = Text(prose.partition("\n")[2], cell)
    elif kind == "fragment" or block.kind in ("hint", "solution"):
        slides[-1].steps.append([])
    if (item.source if isinstance(item, Text) else cell.source).strip():
        slides[-1].steps[-1].append(item)


def _from_comment(edition: Edition, page: Page, cell: NotebookNode, comment: str) -> Slide:
    title, _, rest = comment.partition("\n")
    title, *hidden = NOTES_IN_LINE.split(title, maxsplit=1)
    if not title.strip():
        raise CourseError(f"{page.where(cell)}: a slide needs a title after <!--slide.")
    slide = Slide(page, cell, title.strip())
    in_notes = False
    for command, argument, lines in _commands("\n".join([*hidden, textwrap.dedent(rest)])):
        if command not in ("", *COMMANDS):
            raise CourseError(
                f"{page.where(cell)}: a slide has the unknown line @{command}; "
                f"use one of {', '.join('@' + known for known in COMMANDS)}."
            )
        following = "\n".join(lines)
        in_notes = command == "notes" or (in_notes and command in ("lecture", "label"))
        if command == "notes":
            following = f"{argument}\n{textwrap.dedent(following)}"
        elif command == "lecture":
            slide.in_lecture = True
        elif command == "label":
            slide.label = argument
        elif command == "pause":
            slide.steps.append([])
            following = f"{argument}\n{following}"
        elif command == "ask":
            question, *after = re.split(r"\n\s*\n", f"{argument}\n{following}", maxsplit=1)
            slide.steps[-1].append(Text(question, cell, asks=True))
            following = "".join(after)
        elif command == "show":
            target = shown_target(edition, page, cell, argument)
            slide.steps[-1].append(target or Text(f"*See []({argument}).*", cell))
        if in_notes:
            slide.notes = f"{slide.notes}\n{following}".strip()
        elif following.strip():
            slide.steps[-1].append(Text(textwrap.dedent(following), cell))
    return slide


def _commands(text: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each command, the rest of its line, and the lines below. Notes count wherever they start."""
    command, argument, fenced = "", "", False
    lines: list[str] = []
    for line in NOTES_IN_LINE.sub("\n", text).split("\n"):
        fenced ^= bool(FENCE.match(line))
        found = COMMAND.fullmatch(line)
        if found and (not fenced or found[1].lower() == "notes"):
            yield command, argument, lines
            command, argument, lines = found[1].lower(), found[2].strip(), []
        else:
            lines.append(line)
    yield command, argument, lines


def _lines(source: str) -> int:
    text = markdown.replace_formulas(
        cells.CHOICE.sub(r"\n\n\1\n\n", source),
        lambda formula: "\n\nx\n\n" * (2 + formula.tex.count(r"\\")) if formula.display else None,
    )
    text = re.sub(r"\]\(.*?\)|\\[a-zA-Z]+|[{}$*]", "", text)
    paragraphs = re.split(r"\n\s*\n|\n(?=\s*(?:[-+|]|\d+\.))", text)
    return sum(math.ceil(len(paragraph.strip()) / LINE_WIDTH) for paragraph in paragraphs)
