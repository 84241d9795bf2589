"""Solutions go out chapter by chapter, and no folder gains them unasked."""

from datetime import date, datetime, timedelta, timezone

import pytest
from sample_course import (
    SECRETS,
    command,
    files_with,
    second_chapter,
    text,
    write_chapter,
    write_toc,
)

from lib.publish import delivery
from lib.publish.publishing import publishing
from lib.publish.read import execution
from lib.publish.read.course import Course, CourseError
from lib.publish.read.edition import Edition

TODAY, TOMORROW = date.today(), date.today() + timedelta(days=1)


def schedule(root, setting):
    with (root / "_config.yml").open("a") as config:
        config.write(f"\nsolutions: {setting}\n")


@pytest.fixture
def written(root, monkeypatch):
    """Deliver one file that holds solutions, if any are out; return whose are."""
    monkeypatch.setattr(execution, "executed", lambda course, cache: _unrun(course))

    def write(out="site", choice=None, part="keys"):
        with publishing(Course(root), root / out, choice) as edition:
            keys = {f"{part}.txt": root / "index.md"} if edition.released else {}
            delivery.deliver({part + delivery.WITH_SOLUTIONS: keys}, root / out)
        return {page.path.stem for page in edition.course.notebooks if edition.releases(page)}

    return write


def _unrun(course):
    return {page.name: page.cells for page in course.pages}


@pytest.mark.parametrize(
    ("setting", "names"),
    [
        ("[one]", {"chapters/one"}),
        ("[2, chapters/one.ipynb]", {"chapters/one", "chapters/two"}),
        (f"{{one: {TODAY}, two: {TOMORROW}}}", {"chapters/one"}),
        (f"[{{1: false}}, {{2: '{TODAY} 00:00'}}]", {"chapters/two"}),
        ("{one: 2001-01-20 17:00-05:00, two: }", {"chapters/one"}),
        ("false", set()),
        ("", set()),
    ],
)
def test_the_schedule_is_a_list_or_dates(root, setting, names):
    schedule(root, setting)
    assert Edition(Course(root), root, "scheduled").released == names


def test_a_time_is_read_in_its_own_zone(root):
    hour = timedelta(hours=1)
    past, future = (
        datetime.now(timezone(14 * hour)) - hour,
        datetime.now(timezone(-12 * hour)) + hour,
    )
    schedule(root, f"{{one: {past}, two: {future}}}")
    assert Edition(Course(root), root, "scheduled").released == {"chapters/one"}


@pytest.mark.parametrize(
    ("setting", "message"),
    [("[won]", "'won', which is no chapter"), ("{one: next week}", "a date like")],
)
def test_a_slip_in_the_schedule_releases_nothing(root, written, setting, message):
    schedule(root, setting)
    with pytest.raises(CourseError, match=message):
        written()


def test_a_folder_keeps_its_edition_until_another_is_asked_for(written):
    assert written(choice="none") == written() == written("site/pdf") == set()
    assert written("elsewhere") == {"one", "two"}
    assert written(choice="2") == written() == {"two"}
    assert written(choice="all") == written() == {"one", "two"}


def test_reordering_the_chapters_releases_no_other(root, written):
    assert written(choice="1") == {"one"}
    write_toc(root, "two", "one")
    assert written() == {"one"}


def test_losing_the_schedule_releases_nothing(root, written):
    config = (root / "_config.yml").read_text()
    schedule(root, "[one]")
    assert written(choice="all") == {"one", "two"}
    assert written() == {"one"}
    (root / "_config.yml").write_text(config)
    with pytest.raises(CourseError, match="no longer says"):
        written()


def test_only_files_with_solutions_now_held_back_are_withdrawn(root, written):
    written("site/pdf", "1")
    written("site", "1,2", "pages")
    assert (root / "site/pdf/keys.txt").exists()
    written("site", "2", "pages")
    assert not (root / "site/pdf/keys.txt").exists()


def test_a_folder_from_the_first_release_keeps_its_edition(root, written):
    write_chapter(root, "download", [text("**Exercise.** Add.")])
    download = {"_sources/chapters/one.ipynb": root / "chapters/download.ipynb"}
    delivery.deliver({"site": download}, root / "site")
    assert written() == set()


def test_the_site_holds_just_the_solutions_that_are_due(root):
    more = [text("**Exercise.** Roll."), text("**Solution.** Ask the numbat.")]
    write_chapter(root, "two", [*second_chapter(), *more])
    schedule(root, f"{{one: {TOMORROW}, two: {TODAY}}}")
    assert "with only the solutions of two" in command(root, "build")
    assert not files_with(root / "_build/html", *SECRETS)
    assert "chapters/two.html" in files_with(root / "_build/html", "numbat")
