"""Which chapters' solutions go out: all, none, a list, or those whose date has come."""

from datetime import datetime

from lib.publish.read.course import Course, CourseError, Page

ALL, NONE, SCHEDULED = "all", "none", "scheduled"
EXAMPLE = "solutions: {01-testing-framework: 2027-01-20, 02-loss-functions: true}"


def default_choice(course: Course) -> str:
    """What goes out when nothing is asked for."""
    return SCHEDULED if "solutions" in course.config else ALL


def released(course: Course, choice: str) -> frozenset[str]:
    """The names of the pages whose solutions go out.

    ``choice`` is ``all``, ``none``, ``scheduled`` (by ``_config.yml``), or chapters with commas.
    """
    if choice == SCHEDULED and "solutions" not in course.config:
        raise CourseError(
            f"_config.yml no longer says when solutions go out; add a line like `{EXAMPLE}`, "
            "or give --solutions all or --no-solutions."
        )
    setting = course.config["solutions"] if choice == SCHEDULED else choice
    if setting is True or setting == ALL:
        return frozenset(page.name for page in course.pages)
    if not setting or setting == NONE:
        return frozenset()
    entries = setting if isinstance(setting, list) else [setting]
    dates: dict[object, object] = {}
    for entry in entries:  # `- name: date` is as natural as `name: date`
        dates |= entry if isinstance(entry, dict) else dict.fromkeys(str(entry).split(","), True)
    return frozenset(
        page.name
        for chapter, when in dates.items()
        for page in _chapter(course, str(chapter).strip())
        if _is_due(chapter, when)
    )


def _chapter(course: Course, name: str) -> list[Page]:
    """The pages that a file's name or a chapter's number stands for; none, if it was dropped."""
    stem = name.removesuffix(".ipynb")
    number = int(name) if name.isdecimal() else 0
    named = [page for page in course.pages if stem in (page.name, page.path.stem)]
    if len(named) > 1:
        raise CourseError(f"Several pages are called {name!r}; write it like {named[0].name}.")
    found = named or [page for page in course.pages if page.chapter == number]
    if found or any((course.root / f"{way}{stem}.ipynb").exists() for way in ("", "chapters/")):
        return found
    known = ", ".join(page.path.stem for page in course.notebooks)
    raise CourseError(
        f"Solutions are asked for in {name!r}, which is no chapter. Give all, none, a chapter's "
        f"number, or one of: {known}."
    )


def _is_due(chapter: object, when: object) -> bool:
    """A date starts at midnight; a time without a zone is that of the machine that builds."""
    if when is None or isinstance(when, bool):
        return bool(when)
    try:
        moment = datetime.fromisoformat(str(when))
    except ValueError:
        raise CourseError(
            f"_config.yml releases the solutions of {chapter} on {when!r}; write true, false, a "
            "date like 2027-01-20, or a time like 2027-01-20 17:00-05:00."
        ) from None
    return moment.astimezone() <= datetime.now().astimezone()
