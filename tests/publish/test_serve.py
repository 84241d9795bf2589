import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect
from sample_course import SECRETS, command, files_with, second_chapter, text, write_chapter

from lib.publish.publishing import remember, taking_turns
from lib.publish.read.course import Course, CourseError
from lib.publish.read.edition import Edition
from lib.publish.site import serving

PATIENCE = 120_000  # milliseconds


@pytest.fixture
def next_build(root):
    """Serve the course with its solutions; the function awaits a build and gives the address."""
    arguments = [sys.executable, "-m", "lib.publish", "serve", "--port=0", "--solutions=all"]
    with subprocess.Popen(arguments, cwd=root, stdout=subprocess.PIPE, encoding="utf-8") as server:
        lines = (re.match(r"Serving (\S+)", line) for line in server.stdout)
        yield lambda: next(filter(None, lines))[1]
        server.terminate()


def test_an_open_page_follows_the_edits_and_the_folder_keeps_its_edition(root, next_build, browser):
    def edit(words):
        long = text("\n\n".join(f"Line {number}." for number in range(200)))
        write_chapter(root, "two", [*second_chapter(), long, text(words)])

    page = browser.new_page()
    page.goto(next_build() + "chapters/two.html")
    edit("First words")
    expect(page.get_by_text("First words")).to_be_attached(timeout=PATIENCE)
    page.wait_for_selector("html[data-ready]", state="attached")
    page.get_by_text("Line 100.").evaluate("line => line.scrollIntoView({behavior: 'instant'})")

    edit("[A bad link](#nowhere)")
    expect(page.locator("pre[role=alert]")).to_contain_text("no label 'nowhere'", timeout=PATIENCE)
    assert files_with(root / "_build/html", *SECRETS)

    edit("Second words")
    expect(page.get_by_text("Second words")).to_be_attached(timeout=PATIENCE)
    expect(page.get_by_text("Line 100.")).to_be_in_viewport()

    command(root, "build", "--no-solutions")
    edit("Third words")
    expect(page.get_by_text("Third words")).to_be_attached(timeout=PATIENCE)
    assert not files_with(root / "_build/html", *SECRETS, "/.build")
    page.close()


def test_a_folder_that_is_limited_while_a_rebuild_waits_its_turn_stays_so(root, next_build):
    course, site = Course(root), root / "_build/html"
    next_build()
    assert files_with(site, *SECRETS)
    with taking_turns(course):
        write_chapter(root, "two", [*second_chapter(), text("More words")])
        time.sleep(1.5)  # for the server to see the edit
        remember(Edition(course, root / "_build/outputs", "none"), site)
    next_build()
    assert files_with(site, "more words") and not files_with(site, *SECRETS)


def test_a_busy_port_is_refused_even_where_it_could_be_shared(root, monkeypatch):
    monkeypatch.setattr(serving._Server, "server_bind", lambda server: None)  # as on Windows
    with (
        socket.create_server((serving.HOST, 0)) as taken,
        pytest.raises(CourseError, match="in use"),
    ):
        serving.serve(Course(root), Path("site"), taken.getsockname()[1], None)
