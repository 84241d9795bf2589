"""Pick the slides that a plan names, and make slides of its quick checks and exercises."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from lib.publish.read import cells
from lib.publish.read.choices import choices
from lib.publish.read.course import CourseError, Page
from lib.publish.read.edition import Edition
from lib.publish.read.labels import Target, slug
from lib.publish.slides.settings import Plan, nearest
from lib.publish.slides.slide import Slide, Text, name_of

NOTES = {
    "quick-check": "2 min. Take a vote before you show the answer.",
    "exercise": "5 min. Let them work in pairs.",
    "solution": "3 min.",
}
SOLUTION_TO = "solution-to-"


class _Unknown(CourseError):
    """A name that is nowhere in the course."""


def follow(
    plan: Plan, edition: Edition, written: dict[Page, list[Slide]]
) -> tuple[list[Slide], list[str]]:
    """The plan's slides, and remarks on the entries that had to be passed over.

    A wrong name in the lecturer's own deck stops the build. In a ready-made plan it does not,
    since the lecturer may have rewritten the chapter and never use that plan.
    """
    missing: dict[str, dict[str, None]] = defaultdict(dict)  # names in order, by the reason

    def pick(entries: list[tuple[str, str]]) -> Iterator[Slide]:
        for chapter, name in entries:
            try:
                page = _chapter(edition, chapter)
                found = _named(edition, page, written[page], name) if page else []
            except _Unknown as fault:
                if not plan.is_ready_made:
                    raise CourseError(f"{plan.where}: {fault}") from None
                missing["the chapters lack"][name or chapter] = None
                continue
            if not (found or plan.is_ready_made) and (name or not page):
                reason = "this edition holds back" if page else "_toc.yml lacks"
                missing[reason][name if page else chapter] = None
            yield from found

    unwanted = list(pick(plan.left_out))
    slides = [slide for slide in pick(plan.entries) if slide not in unwanted]
    return slides, [
        f"{plan.where} goes without {', '.join(names)}, which {reason}."
        for reason, names in missing.items()
    ]


def _short(file: str) -> str:
    """A chapter's name without its number, which may change."""
    return re.sub(r"^\d+-(?=.)", "", _stem(file))


def _stem(file: str) -> str:
    return slug(PurePosixPath(file.strip()).name.removesuffix(".ipynb"))


def _chapter(edition: Edition, name: str) -> Page | None:
    """None for a chapter that is on disk but not in the book."""
    course = edition.course
    for form in (_stem, _short):
        pages = [page for page in course.notebooks if form(page.name) == form(name)]
        if exact := [page for page in pages if page.name == name.removesuffix(".ipynb")]:
            return exact[0]
        if len(pages) > 1:
            raise _Unknown(f"{name} could be {' or '.join(page.name for page in pages)}.")
        if pages:
            return pages[0]
    if _short(name) in (_short(path.name) for path in course.root.glob("chapters/*.ipynb")):
        return None
    known = (_short(page.name) for page in course.notebooks)
    raise _Unknown(f"there is no chapter {name!r} to take from; {nearest(name, known)}")


def _named(edition: Edition, page: Page, slides: list[Slide], words: str) -> list[Slide]:
    if not words.strip():
        return slides
    name = name_of(words)
    for found in (
        [slide for slide in slides if slide.label and name_of(slide.label) == name],
        [slide for slide in slides if name in slide.sections],
        [slide for slide in slides if name_of(slide.title) == name],
        [slide for slide in slides if name in (target.anchor for target in slide.shown)][:1],
    ):
        if found:
            return found
    blocks = page.blocks
    try:
        target = edition.labels.find(page, blocks[0].cells[0], "", name.removeprefix(SOLUTION_TO))
    except CourseError:
        known = [f"sec-{section}" for slide in slides for section in slide.sections]
        known += [name_of(slide.label or slide.title) for slide in slides]
        known += [block.label for block in blocks if block.kind]
        raise _Unknown(
            f"{page.path.name} has no slide, section or label {words!r}; "
            + nearest(slug(words), known)
        ) from None
    if target is None or not (target.block or target.tex):
        raise _Unknown(f"the section {words!r} of {page.path.name} has no slides.")
    title = target.title if target.word else page.title
    if name.startswith(SOLUTION_TO):
        title, target = f"Solution to {target.numbered_name}", _solution(target, blocks)
    return [] if edition.hides(target) else [_slide_of(target, title)]


def _solution(exercise: Target, blocks: list[cells.Block]) -> Target:
    labels = [slug(block.label) for block in blocks]
    for block in blocks[labels.index(exercise.anchor) + 1 :] if exercise.anchor in labels else []:
        if block.kind == "solution":
            return Target(exercise.page, block=block)
        if block.kind == "exercise":
            break
    raise _Unknown(f"{exercise.anchor} of {exercise.page.path.name} has no solution.")


def _slide_of(target: Target, title: str) -> Slide:
    """A slide of one thing from the book. A quick check's answer comes at the next click."""
    page, block = target.page, target.block
    cell = block.cells[0] if block else page.cells[0]
    kind = (block and block.kind) or ""
    slide = Slide(page, cell, title, [[replace(target, word="", number="") if block else target]])
    slide.notes = NOTES.get(kind, "")
    if kind == "quick-check":
        right = (choice for choice in choices(cell.source) if choice.is_right)
        slide.steps += [[Text(choice.verdict, cell, asks=True)] for choice in right]
    return slide
