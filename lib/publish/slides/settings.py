"""Read the look of the decks and the plans of classes, from ``_config.yml`` and the plan files."""

import datetime
import difflib
import re
from collections.abc import Iterable, Iterator

from PIL import ImageColor

from lib.publish.read.course import Course, CourseError, read_yaml

READY_PLANS = "chapters/plans"
COLOURS = {"accent": "#00649d", "text": "#1c232b", "background": "#ffffff"}
EXAMPLE = "slides: [loss-functions#sec-losses, loss-functions#quick-costs]"


class Look:
    """What marks every deck as the lecturer's own. ``css`` holds paths below ``_static``."""

    def __init__(self, course: Course) -> None:
        own, logo = _own(course), course.config.get("logo")
        self.author = _words(course.config.get("author"))
        self.course_code, self.date = _words(own.get("course_code")), _words(own.get("date"))
        colours = COLOURS | _mapping(own.get("colours"), "_config.yml, colours", COLOURS)
        self.colours = {role: _in_hex(role, colour) for role, colour in colours.items()}
        self.logo = course.root / str(logo) if logo else None
        if self.logo and not self.logo.is_file():
            raise CourseError(f"_config.yml: the logo {logo} is not a file here.")
        # Jupyter Book gives these same style sheets to the pages.
        static = course.root / "_static"
        css = [path.relative_to(static).as_posix() for path in sorted(static.rglob("*.css"))]
        listed = course.setting("sphinx", "config", "html_css_files")
        css += [sheet if isinstance(sheet, str) else sheet[0] for sheet in listed]
        self.css = list(dict.fromkeys(css))
        if (notes := own.get("notes", "public")) not in ("public", "private"):
            raise CourseError(
                f"_config.yml: the slides' notes are {notes}; write public or private."
            )
        self.has_private_notes = notes == "private"

    def byline(self, plan: "Plan | None") -> str:
        date = (plan and plan.date) or self.date
        return " · ".join(filter(None, (self.course_code, self.author, date)))


class Plan:
    """A deck to be picked from the chapters. Each entry is a chapter and a name within it."""

    def __init__(self, file: str, group: str, name: str, given: object) -> None:
        self.group, self.name, self.is_ready_made = group, name, file.startswith(READY_PLANS)
        self.where = where = f"{file}, deck {name}"
        if not re.fullmatch(r"\w[\w .-]*", name):
            raise CourseError(f"{where}: the name becomes a file's; write it like week-1.")
        given = {"slides": given} if isinstance(given, list) else given
        deck = _mapping(given, where, ("title", "date", "minutes", "slides", "leave_out"))
        minutes = deck.get("minutes")
        if not (minutes is None or isinstance(minutes, int)):
            raise CourseError(f"{where}: minutes is {minutes!r}; give a whole number, such as 50.")
        if not deck.get("slides"):
            raise CourseError(f"{where} lists no slides; write {EXAMPLE}")
        self.title = _words(deck.get("title")) or name
        self.date, self.minutes = _words(deck.get("date")), minutes
        self.entries = list(_entries(deck["slides"]))
        self.left_out = list(_entries(deck.get("leave_out")))


def nearest(name: str, known: Iterable[str]) -> str:
    """Ends a message about a name that does not exist."""
    close = difflib.get_close_matches(name, sorted(set(known)), n=3, cutoff=0)
    return f"the nearest names are {', '.join(close)}." if close else "there are none."


def plans(course: Course) -> Iterator[Plan]:
    """The lecturer's own decks, and then those of each plan file."""
    yield from _decks(_own(course).get("decks"), "_config.yml", "Classes")
    for path in sorted((course.root / READY_PLANS).glob("*.y*ml")):
        file = f"{READY_PLANS}/{path.name}"
        content = _mapping(read_yaml(path), file, ("title", "decks"))
        yield from _decks(content.get("decks"), file, _words(content.get("title")) or path.stem)


def _own(course: Course) -> dict[str, object]:
    known = ("course_code", "date", "colours", "notes", "decks")
    return _mapping(course.config.get("slides"), "_config.yml, slides", known)


def _decks(listed: object, file: str, group: str) -> Iterator[Plan]:
    for name, given in _mapping(listed, f"{file}, decks").items():
        yield Plan(file, group, name, given)


def _in_hex(role: str, colour: object) -> str:
    try:
        return "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(str(colour)))
    except ValueError:
        raise CourseError(
            f'_config.yml: the colour of {role} is {colour}; write it like "#8c1515", with '
            "the quotes."
        ) from None


def _entries(listed: object, chapter: str = "") -> Iterator[tuple[str, str]]:
    """Flatten ``chapter#name``, ``chapter`` and ``chapter: [names]``."""
    if isinstance(listed, list):
        for entry in listed:
            yield from _entries(entry, chapter)
    elif isinstance(listed, dict):
        for key, value in listed.items():
            if chapter or "#" in str(key):  # YAML has taken a title apart at its colon
                yield from _entries(f"{key}: {value}", chapter)
            else:
                yield from _entries(value or "", str(key))
    elif chapter:
        yield chapter, str(listed)
    elif listed is not None:
        chapter, _, name = str(listed).partition("#")
        yield chapter, name


def _mapping(value: object, where: str, known: Iterable[str] = ()) -> dict[str, object]:
    if not isinstance(value, dict | None):
        raise CourseError(f"{where} must hold indented lines like `name: value`.")
    mapping = {str(key): inner for key, inner in (value or {}).items()}
    for key in mapping:
        if known and key not in known:
            raise CourseError(f"{where}: {key} is not a setting; use one of {', '.join(known)}.")
    return mapping


def _words(value: object) -> str:
    if isinstance(value, datetime.date):  # YAML reads 2027-01-12 as one
        return f"{value.day} {value:%B %Y}"
    return "" if value is None else str(value)
