"""What every command that writes a folder does first and last: choose the edition, and say it.

A folder remembers the edition that was asked for, so that it never gains solutions unasked.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from lib.publish import delivery, slides
from lib.publish.read import cells, leaks, settings, solutions
from lib.publish.read.course import Course, CourseError, read_notebook
from lib.publish.read.edition import Edition


def work_folder(course: Course) -> Path:
    """Where caches and unfinished output go. A packaged course may be read-only."""
    if course.is_packaged:
        return platformdirs.user_cache_path("bayes-course")
    return course.root / "_build"


def taking_turns(course: Course) -> FileLock:
    """Commands on one course share a work folder, so each waits for the one before.

    A command that has its turn may ask again.
    """
    work_folder(course).mkdir(parents=True, exist_ok=True)
    return FileLock(work_folder(course) / "lock", is_singleton=True)


@contextmanager
def publishing(course: Course, out: Path, choice: str | None = None) -> Iterator[Edition]:
    """The edition to deliver to ``out``, which then remembers it."""
    with taking_turns(course):
        edition = edition_for(course, out, choice)
        try:
            yield edition
        finally:
            remember(edition, out)
    print(f"Wrote the edition {edition.description} to {out}", flush=True)


def chosen_edition(course: Course, out: Path, choice: str | None) -> Edition:
    """That of ``choice``, or else of the folder, or else of the settings."""
    choice = choice or kept_choice(out) or solutions.default_choice(course)
    return Edition(course, work_folder(course) / "outputs", choice)


def edition_for(course: Course, out: Path, choice: str | None = None) -> Edition:
    """The edition for ``out``, checked and run; files there with other solutions are removed."""
    edition, usual = chosen_edition(course, out, choice), solutions.default_choice(course)
    if not choice and edition.choice != usual:
        remedy = f"--solutions {usual} changes that"
        print(f"This folder keeps its edition, {edition.description}; {remedy}.")
    if edition.withholds:
        _refuse_to_publish_sources(course, out)
    check_text(edition)
    edition.cells(course.pages[0])  # runs the notebooks
    if edition.withholds:
        _withdraw_solutions(edition, out)
    return edition


def check_text(edition: Edition) -> None:
    """Raise for what can be seen to be wrong without running anything; print what is left out."""
    course = edition.course
    for path in course.unlisted:
        print(f"{path} is left out: list it in _toc.yml, or in exclude_patterns of _config.yml.")
    for name in settings.unused(course.config):
        print(f"_config.yml has {name}, which is no setting and does nothing.")
    for page in course.pages:
        leaks.check(page, solutions=edition.releases(page))
        if notes := [str(page.number(cell)) for cell in page.cells if cells.is_speaker_note(cell)]:
            print(f"{page.name}: only the speaker sees the notes in cell {', '.join(notes)}.")
    for line in slides.report(edition):
        print(line)
    for page in course.pages:
        for cell in cells.of_type("markdown", edition.text_cells(page)):
            edition.labels.relink(cell.source, page, cell, lambda target: None)
    for (name, file), numbers in edition.labels.dropped_links.items():
        where = f"{name}, cell {', '.join(map(str, sorted(numbers)))}"
        print(f"{where}: {file} is not in _toc.yml, so links to it are printed as plain text.")


def remember(edition: Edition, out: Path) -> None:
    """Note in a folder that has been written which edition it holds."""
    if (out / delivery.MANIFEST).exists():
        released, choice = sorted(edition.released), edition.choice
        if choice not in (solutions.ALL, solutions.SCHEDULED):  # numbers change with the order
            choice = ",".join(released) or solutions.NONE
        record = {"choice": choice, "released": released}
        delivery.write_whole(out / delivery.EDITION, json.dumps(record).encode())


def recorded_choice(folder: Path) -> str | None:
    """The choice of solutions with which a folder was last written."""
    if (record := folder / delivery.EDITION).exists():
        return json.loads(record.read_bytes())["choice"]
    # The first release recorded none; its downloads tell.
    site = delivery.read_manifest(folder).get(delivery.SITE, [])
    paths = [folder / name for name in site if name.startswith("_sources/")]
    downloads = [read_notebook(path) for path in paths if path.match("*.ipynb") and path.exists()]
    kinds = {cells.kind(cell) for notebook in downloads for cell in notebook.cells}
    return solutions.NONE if "exercise" in kinds and "solution" not in kinds else None


def kept_choice(out: Path) -> str | None:
    """The nearest choice that holds solutions back, of ``out`` or a folder published with it."""
    choices = map(recorded_choice, (out, *out.parents))
    held_back = [choice for choice in choices if choice not in (None, solutions.ALL)]
    return solutions.NONE if solutions.NONE in held_back else next(iter(held_back), None)


def _refuse_to_publish_sources(course: Course, out: Path) -> None:
    """The notebooks and the work folder hold solutions, whatever is built beside them."""
    for folder in (course.root, work_folder(course)):
        if folder.is_relative_to(out):
            raise CourseError(
                f"{folder} holds solutions and would be published with {out}; "
                "choose another folder with --out."
            )


def _withdraw_solutions(edition: Edition, out: Path) -> None:
    """Remove what was delivered anywhere below ``out`` with solutions that are now held back."""
    for folder in [manifest.parent for manifest in out.rglob(delivery.MANIFEST)]:
        record = folder / delivery.EDITION
        if record.exists() and edition.released >= set(json.loads(record.read_bytes())["released"]):
            continue
        parts = delivery.read_manifest(folder)
        if secret := [part for part in parts if part.endswith(delivery.WITH_SOLUTIONS)]:
            delivery.deliver({part: {} for part in secret}, folder)
            print(f"Removed the files with solutions from {folder}")
