"""Gather slides into decks: one for each chapter, one for a single sitting, and those planned."""

from dataclasses import dataclass
from functools import lru_cache

from lib.publish.read.course import CourseError, Page
from lib.publish.read.edition import Edition
from lib.publish.slides import plans, settings
from lib.publish.slides.slide import Slide, chapter_slides

LECTURE_TITLE = "The lecture in one sitting"
# A slide holds about 11 lines. At twice that it has shrunk to the size of a book's type.
MOST_LINES = 22


@dataclass(frozen=True)
class Deck:
    """The slides of a chapter (``page``), of those marked ``@lecture``, or of a ``plan``."""

    name: str
    title: str
    slides: list[Slide]
    remarks: list[str]
    page: Page | None = None
    plan: settings.Plan | None = None

    @property
    def file(self) -> str:
        return f"slides/{self.name}.html"

    @property
    def minutes(self) -> int:
        return round(sum(slide.minutes for slide in self.slides))

    @property
    def time(self) -> str:
        """As in "50 minutes"; with "about" if some slide's notes give no time."""
        about = "" if all(slide.is_timed for slide in self.slides) else "about "
        return about + _count(self.minutes, "minute")

    @property
    def length(self) -> str:
        return f"{_count(len(self.slides), 'slide')}, {self.time}"


def decks(edition: Edition) -> list[Deck]:
    """Every deck that has a slide."""
    return [deck for deck in _all_decks(edition) if deck.slides]


def grouped(edition: Edition) -> dict[str, list[Deck]]:
    """The decks under their headings, the lecturer's own first."""
    groups: dict[str, list[Deck]] = {}
    for deck in sorted(decks(edition), key=lambda deck: not deck.plan or deck.plan.is_ready_made):
        groups.setdefault(deck.plan.group if deck.plan else "Decks by chapter", []).append(deck)
    return groups


def chosen(edition: Edition, names: list[str]) -> list[Deck]:
    """The decks with these names, or all of them if none is named."""
    found = {deck.name: deck for deck in decks(edition)}
    for name in names:
        if name not in found:
            raise CourseError(f"There is no deck {name!r}; {settings.nearest(name, found)}")
    return [deck for deck in found.values() if deck.name in names or not names]


def report(edition: Edition) -> list[str]:
    """Each deck's length, and what its lecturer should know before the class."""
    lines = [
        f"{group}: {', '.join(f'{deck.name} ({deck.time})' for deck in members)}"
        for group, members in grouped(edition).items()
    ]
    for deck in _all_decks(edition):
        if deck.plan and deck.plan.minutes and deck.minutes > deck.plan.minutes:
            over = _count(deck.minutes - deck.plan.minutes, "minute")
            lines.append(f"{deck.plan.where} runs {over} over its {deck.plan.minutes}.")
        lines += deck.remarks
    for slide in dict.fromkeys(slide for deck in decks(edition) for slide in deck.slides):
        if slide.lines > MOST_LINES:
            lines.append(
                f"{slide.where} is long, and shrinks to fit; split it to be read from the back."
            )
        if files := ", ".join(slide.linked_files):
            lines.append(f"{slide.where} links to {files}, which only the book's page can offer.")
    return list(dict.fromkeys(lines))


@lru_cache(maxsize=1)  # every page of a build asks
def _all_decks(edition: Edition) -> list[Deck]:
    settings.Look(edition.course)  # a fault in it is found before any notebook runs
    found, written = [], {}
    for page in edition.course.notebooks:
        written[page], remarks = chapter_slides(edition, page)
        found.append(Deck(page.path.stem, page.numbered_title, written[page], remarks, page))
    marked = [slide for slides in written.values() for slide in slides if slide.in_lecture]
    found.append(Deck("lecture", LECTURE_TITLE, marked, []))
    for plan in settings.plans(edition.course):
        found.append(Deck(plan.name, plan.title, *plans.follow(plan, edition, written), plan=plan))
    names = [deck.name.lower() for deck in found if deck.slides]  # some disks ignore case
    for deck in found:
        if (deck.page or deck.plan) and names.count(deck.name.lower()) > 1:
            which = deck.page.path.name if deck.page else "one of them"
            raise CourseError(f"Two decks would be {deck.file}; rename {which}.")
    return found


def _count(number: int, word: str) -> str:
    return f"{number} {word}{'' if number == 1 else 's'}"
