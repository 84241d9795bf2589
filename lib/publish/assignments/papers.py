"""Sheets and keys as PDF. Sphinx and TeX are slow to start, so each run sets many papers."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from pypdf import PdfReader, PdfWriter

from lib.publish.assignments.assignment import Assignment, Item, Paper, digest, in_points
from lib.publish.assignments.marking import Part
from lib.publish.assignments.questions import Question
from lib.publish.printing import latex_log, tex
from lib.publish.printing.documents import PrintedPage, raw_tex
from lib.publish.read import cells
from lib.publish.read.cells import text_cell
from lib.publish.read.course import CourseError
from lib.publish.read.edition import Edition

PREAMBLE = Path(__file__).with_name("templates") / "paper.tex"
PIECE = re.compile(r"%piece:(\w+)\n(.*?)%end-piece", re.S)  # as Sphinx has written it
PLACE = re.compile(r"^%place:(\w+)$", re.M)  # where a paper wants it
PAGES = re.compile(r"^course-pages:(\d+)", re.M)


def typeset(work: Path, papers: dict[str, str]) -> tuple[dict[str, Path], list[str]]:
    """The PDFs of what ``Layout.write`` made, and a message for each character that no font has."""
    folder = tex.write_latex(work)
    converted = (folder / "pieces.tex").read_text(encoding="utf-8")
    pieces = dict(PIECE.findall(converted))
    body = PLACE.sub(lambda place: pieces[place[1]], "\n".join(papers.values()))
    preamble = converted.partition(r"\begin{document}")[0] + PREAMBLE.read_text("utf-8")
    document = f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n"
    (folder / "papers.tex").write_text(document, encoding="utf-8")
    tex.add_fonts(folder)
    faults = tex.typeset(pdf := folder / "papers.pdf")
    if not pdf.exists():
        raise CourseError(faults[-1])
    pages, files = iter(PdfReader(pdf).pages), dict[str, Path]()
    for name, count in zip(papers, PAGES.findall(latex_log.of(pdf)), strict=True):
        writer = PdfWriter()
        for _ in range(int(count)):
            writer.add_page(next(pages), excluded_keys=["/Annots"])  # links name other pages
        files[name] = folder / f"{len(files)}.pdf"
        writer.write(files[name])
    return files, faults


class Layout:
    """Writes a batch's sources. A text that several papers share is converted once."""

    def __init__(self, edition: Edition, assignment: Assignment, work: Path) -> None:
        self.edition, self.assignment, self.work = edition, assignment, work
        self.pieces: dict[str, list[NotebookNode]] = {}

    def write(self, papers: dict[Paper, list[Question]]) -> dict[str, str]:
        """Write the shared texts for Sphinx, and return each paper's TeX by its file's name."""
        texts = {
            f"{folder}/{paper.file}": "\n".join(self._paper(paper, questions, folder == "keys"))
            for paper, questions in papers.items()
            for folder in ("sheets", "keys")
        }
        content = [text_cell("# Pieces")]
        for name, piece in self.pieces.items():
            content += [raw_tex(f"%piece:{name}"), *piece, raw_tex("%end-piece")]
        uncoloured = {"name": "python", "pygments_lexer": "text"}  # colouring code is slow
        tex.write_notebook(self.work / "source", "pieces", content, language_info=uncoloured)
        tex.write_config(self.edition.course, self.work / "source", {"pieces": "Pieces"})
        return texts

    def _paper(self, paper: Paper, questions: list[Question], is_key: bool) -> Iterator[str]:
        work = self.assignment
        whose = _text(paper.name + f" ({paper.student.id})" * all(paper.student))
        book = _text(self.edition.course.title)
        yield latex_log.mark(f"The heading of {paper.file}")
        yield _command("paperstart", book, _text(work.title + ": key" * is_key), whose)
        yield r"\paperblank{Name}{}" * (bool(paper.version) and not is_key)
        yield f"{_text(work.instructions)} There are {in_points(work.points)} in all."
        yield "Numbered results, figures and sections are those of the book.\n"
        for item, question in zip(work.items, questions, strict=True):
            yield from self._question(item, question, is_key)
        yield r"\paperend"

    def _question(self, item: Item, question: Question, is_key: bool) -> Iterator[str]:
        first = question.cells[0]
        points = in_points(item.points)
        if question.parts and item.written:
            points += f", {item.written:.4g} of them for the argument"
        yield _command("paperquestion", item.title, points)
        statement = question.only("statement", *["hint"] * self.assignment.hints)
        yield self._place(item, statement, [choice.offer for choice in question.choices])
        if not is_key:
            for part in question.parts:
                yield _command("paperblank", _name(part), part.precision)
            return
        source = self.edition.labels.on(item.exercise.page, cells.label(first)).numbered_name
        yield _command("paperkey", source + f", version {question.code}" * bool(question.code))
        for part in question.parts:
            value, low, high = map(part.shown, (part.right.value, part.right.low, part.right.high))
            accepted = f"accept ${low}$ to ${high}$" if part.right.tolerance else "exactly"
            yield _command("paperanswer", _name(part), f"${value}$", accepted)
            for message, slip in part.slips.items():
                yield _command("paperslip", part.shown(slip.value), _text(message))
        yield self._place(item, question.only("solution"), [x.verdict for x in question.choices])

    def _place(self, item: Item, found: list[NotebookNode], paragraphs: list[str]) -> str:
        """Stands for the TeX of some cells, and of paragraphs that belong to the first cell."""
        name = digest(item.label, [cell.source for cell in found], paragraphs)[:24]
        if name not in self.pieces:
            page, first = item.exercise.page, item.exercise.cells[0]
            printed = PrintedPage(self.edition, page, self.work, linked=False)
            texts: list[tuple[NotebookNode, str]] = []
            for cell in found:
                lead = "**Hint.** " * cell.source.lstrip().startswith("**Hint")
                texts.append((cell, lead + cells.body(cell) if cell.cell_type != "code" else ""))
                texts += [(first, cells.caption(cell))] * bool(cells.caption(cell))
            texts += [(first, paragraph) for paragraph in paragraphs]
            self.pieces[name] = [printed.cell(c, page.markdown(text, c)) for c, text in texts]
        return f"\n%place:{name}\n"


def _command(name: str, *arguments: str) -> str:
    return f"\\{name}" + "".join(f"{{{argument}}}" for argument in arguments)


def _text(text: str) -> str:
    """TeX that prints a text as it is."""
    return tex.escaped(text).replace("-", "{-}")


def _name(part: Part) -> str:
    pieces = [_text(html.unescape(piece)) for piece in re.split("</?sub>", part.name)]
    return "".join(_command("textsubscript", x) if k % 2 else x for k, x in enumerate(pieces))
