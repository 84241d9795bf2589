"""The questions for Canvas (QTI 1.2) and Moodle (its XML), and the markers' table of answers.

A learning system draws one question from each pool. Neither file names a student or the seed.
"""

import base64
import csv
import io
import math
import mimetypes
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from lib.publish.assignments.assignment import Assignment, Item, Paper, digest, in_points
from lib.publish.assignments.marking import Part, decimal
from lib.publish.assignments.questions import Question
from lib.publish.editions.copying import zipped
from lib.publish.read.labels import Labels
from lib.publish.web import WebText

Papers = dict[Paper, list[Question]]

CANVAS_ROUNDS_BY = 0.5e-4  # it keeps four decimals of what a student types
OWN_NUMBERS = "<p><em>Use the numbers given here; another question may have others.</em></p>"
EMBEDDED = re.compile(r"""src=["']data:([\w/+.-]+);base64,([^"']*)["']""")
DISPLAYED = re.compile(r'(class="math[^"]*">\s*)\\\[(.*?)\\\](?=\s*</(?:div|span)>)', re.S)
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


class Entry(NamedTuple):
    """One question of a pool; its texts are HTML. A choice is its text, reply and rightness."""

    code: str
    text: str
    parts: tuple[Part, ...] = ()
    choices: tuple[tuple[str, str, bool], ...] = ()
    solution: str = ""


class Pool(NamedTuple):
    """``kind`` is "numbers", "essay" or "choice"."""

    title: str
    kind: str
    points: float
    entries: list[Entry]


def pools(assignment: Assignment, papers: Papers, labels: Labels) -> Iterator[Pool]:
    """The versions that are on the papers, so that each has a key."""
    for item, questions in zip(assignment.items, zip(*papers.values(), strict=True), strict=True):
        web = WebText(labels, item.exercise.page)
        distinct = {question.code: question for question in reversed(questions)}
        entries = [_entry(x, item, web, assignment.hints) for _, x in sorted(distinct.items())]
        if entries[0].choices:
            yield Pool(item.title, "choice", item.points, entries)
            continue
        has_numbers = bool(entries[0].parts) and not 0 < item.written == item.points
        if has_numbers and item.written and item.exercise.varies:
            entries = [x._replace(text=x.text + OWN_NUMBERS) for x in entries]
        if has_numbers:
            yield Pool(item.title, "numbers", item.points - item.written, entries)
        if item.written or not has_numbers:
            ask = "<p>Write out your argument here.</p>"
            essays = [x._replace(text=x.text + ask, parts=()) for x in entries]
            yield Pool(item.title + ", argument" * has_numbers, "essay", item.written, essays)


def _entry(question: Question, item: Item, web: WebText, hints: bool) -> Entry:
    def written(text: str) -> str:
        return _dollars(web.prose(text, question.cells[0]))

    text = web.cells(question.only("statement"))
    if hints and (hint := web.cells(question.only("hint"))):
        text += f"<p><strong>Hint.</strong></p>{hint}"
    choices = tuple((written(x.text), written(x.why), x.is_right) for x in question.choices)
    solution = web.cells(question.only("solution")) if item.written else ""
    return Entry(question.code, _dollars(text), question.parts, choices, _dollars(solution))


def _dollars(html: str) -> str:
    r"""Both systems typeset ``\(`` and ``$$``; Canvas does not look for ``\[``."""
    return DISPLAYED.sub(r"\1$$\2$$", html)


def moodle(assignment: Assignment, found: list[Pool]) -> bytes:
    """Each pool is a category. An answer in several parts is an embedded-answers question."""
    # A slash parts categories, unless it is doubled.
    category = assignment.title.strip("/").replace("/", "//")
    return _TEMPLATES.get_template("moodle.xml").render(category=category, pools=found).encode()


def canvas(assignment: Assignment, found: list[Pool]) -> bytes:
    """A quiz with a group for each pool. Canvas takes one number a question."""
    split = [part for pool in found for part in _part_by_part(pool)]
    name, images = f"quiz{digest(assignment.title)[:24]}", dict[str, bytes]()

    def linked(html: str) -> str:
        html, files = _with_files(html, "%24IMS-CC-FILEBASE%24/images")
        images.update({f"images/{file}": base64.b64decode(data) for file, data in files.items()})
        return html

    values = {"work": assignment, "pools": split, "quiz": name, "linked": linked, "images": images}
    templates = {
        f"{name}/{name}.xml": "canvas-quiz.xml",
        f"{name}/assessment_meta.xml": "canvas-settings.xml",
        "imsmanifest.xml": "canvas-manifest.xml",  # last, since it lists the images
    }
    texts = {file: _TEMPLATES.get_template(x).render(values) for file, x in templates.items()}
    return zipped({file: text.encode() for file, text in texts.items()} | images)


def _part_by_part(pool: Pool) -> Iterator[Pool]:
    count = len(pool.entries[0].parts)
    if not count:
        yield pool
    for k in range(count):
        entries = [_for_canvas(entry, entry.parts[k]) for entry in pool.entries]
        title = pool.title + f", part {k + 1}" * (count > 1)
        yield Pool(title, pool.kind, pool.points / count, entries)


def _for_canvas(entry: Entry, part: Part) -> Entry:
    text, scale = entry.text, 1
    if entry.code and len(entry.parts) > 1 and OWN_NUMBERS not in text:
        text += OWN_NUMBERS
    if part.right.value and 0 < part.right.tolerance < CANVAS_ROUNDS_BY:
        scale = 1000 ** math.ceil(math.log(CANVAS_ROUNDS_BY / part.right.tolerance, 1000))
    text += part.request
    text += f"<p><strong>Multiply it by {scale:,}</strong> before you enter it.</p>" * (scale > 1)
    slips = {message: slip.times(scale) for message, slip in part.slips.items()}
    scaled = part._replace(right=part.right.times(scale), slips=slips)
    return entry._replace(text=text, parts=(scaled,))


def _with_files(html: str, folder: str) -> tuple[str, dict[str, str]]:
    """The text with its images as links into a folder, and each file's name and base64."""
    files = {}

    def linked(image: re.Match[str]) -> str:
        name = digest(image[2])[:16] + (mimetypes.guess_extension(image[1]) or ".png")
        files[name] = image[2]
        return f'src="{folder}/{name}" style="max-width: 100%"'

    return EMBEDDED.sub(linked, html), files


def _cloze(entry: Entry, points: float) -> str:
    """A field for each part, as {weight:NUMERICAL:=right:tolerance~slip:tolerance#reply}."""
    share = points / len(entry.parts)
    weight, text = int(share) if share.is_integer() and share else 1, entry.text
    for part in entry.parts:
        answers = [f"={decimal(part.right.value)}:{decimal(part.right.tolerance, 6)}"]
        for message, (value, tolerance) in part.slips.items():
            # Moodle decodes entities once in reading the reply, and shows the result as HTML.
            reply = re.sub(r"[^\w ,.]", lambda c: f"&#{ord(c[0])};", str(Markup.escape(message)))
            answers.append(f"%0%{decimal(value)}:{decimal(tolerance, 6)}#{reply}")
        text += f"<p>{part.name}, {part.precision}: {{{weight}:NUMERICAL:{'~'.join(answers)}}}</p>"
    return text


def _slips_in_words(part: Part) -> str:
    lines = (
        f"<p>If you got {decimal(slip.value, part.digits)}: {Markup.escape(message)}</p>"
        for message, slip in part.slips.items()
    )
    return "".join(lines)


_TEMPLATES.filters |= {"decimal": decimal, "in_points": in_points}
_TEMPLATES.globals |= {"with_files": _with_files, "cloze": _cloze, "slips": _slips_in_words}


def answer_table(assignment: Assignment, papers: Papers) -> bytes:
    """A row for each thing to mark on each paper. The byte-order mark is for Excel."""
    table = io.StringIO()
    writer = csv.writer(table)
    headings = "paper id file question label version part points answer from to"
    writer.writerow(headings.split())
    for paper, questions in papers.items():
        whose = [_inert(paper.name), _inert(paper.student.id), paper.file]
        for item, question in zip(assignment.items, questions, strict=True):
            which = [item.number, _inert(item.label), question.code]
            writer.writerows([*whose, *which, *row] for row in _to_mark(item, question))
    return table.getvalue().encode("utf-8-sig")


def _to_mark(item: Item, question: Question) -> Iterator[list[str]]:
    for part in question.parts:
        share = (item.points - item.written) / len(question.parts)
        numbers = map(part.shown, (part.right.value, part.right.low, part.right.high))
        yield [_inert(Markup(part.name).striptags()), f"{share:g}", *numbers]
    if question.choices:
        right = " or ".join(choice.letter for choice in question.choices if choice.is_right)
        yield ["choice", f"{item.points:g}", right, "", ""]
    elif item.written or not question.parts:
        yield ["argument", f"{item.written:g}", "see the key", "", ""]


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that opens like a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
