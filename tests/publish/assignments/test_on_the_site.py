"""The site offers practice, and gives away nothing of marked work."""

import json
import re

import pytest
import sample_exercises
from playwright.sync_api import expect
from sample_course import code, files_with, first_chapter, write_chapter
from sample_exercises import SLIP, installed
from site_checks import maths_faults, opened, settled

from lib.publish import delivery
from lib.publish.assignments import private
from lib.publish.read.course import Course, CourseError


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Marked work is saved in each folder whose files would otherwise travel."""
    root = sample_exercises.make(tmp_path_factory.mktemp("course"))
    for folder in (root / "_static", root / "lib/datasets", root / "chapters/data"):
        (folder / "out").mkdir(parents=True)
        (folder / "hw.yaml").write_text("seed: 90817263\nroster: class.csv\nexercises: [ex-share]")
        (folder / "class.csv").write_text("Name\nPangolin")
        (folder / "out/moodle.xml").write_text("bandicoot")
        (folder / "open.csv").write_text("capybara")
        delivery.write_manifest(folder / "out", {private.PART: ["moodle.xml"]})
    write_chapter(root, "one", [code("folder = 'data'"), *first_chapter()])
    installed(root, "build", "--out", "all")
    return root


def test_marked_work_stays_at_home(root):
    site = root / "all"
    assert len(files_with(site, "capybara")) == 3  # in _static, the wheel and the archive
    assert not files_with(site, "90817263", "pangolin", "bandicoot", "range(130")
    assert not files_with(site, "<!--vary", "&lt;!--vary", "# vary k")
    with pytest.raises(CourseError, match="published with the site"):
        private.refuse_to_write(Course(root), site / "homework", "keys")
    with pytest.raises(CourseError, match="belongs to marked work"):
        private.refuse_to_publish(root / "chapters/data/out")


def test_practice_keeps_back_a_withheld_solution(root):
    assert "_practice/chapters/two.js" in files_with(root / "all", "quokka")
    installed(root, "build", "--no-solutions", "--out", "none")
    script = (root / "none/_practice/chapters/two.js").read_text()
    versions = json.loads(script.partition("=")[2].rstrip(";"))["ex-share"]
    assert [len(version["boxes"]) for version in versions] == [2] * 5
    assert not files_with(root / "none", "quokka", "answer:</strong>")


def test_a_reader_tries_other_numbers(root, browser):
    url = (root / "all/chapters/two.html").as_uri()
    with opened(browser, url, faults := []) as page:
        box, status = page.locator("#ex-share"), page.locator("#ex-share [role=status]")
        solution = page.locator(".solution").first

        def numbers():
            n, k = map(int, box.locator("td").all_text_contents())
            assert f"n={n}" in box.locator("mjx-assistive-mml").first.text_content()
            return k, n

        def answer(value):
            box.locator("input").fill(f"{value:.4f}")
            box.locator("input").press("Enter")
            return status.inner_text()

        assert answer(37 / 150) == "Correct." and page.evaluate("Book.practice") is None
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(box).to_contain_text("Practice 1 of 5")
        k, n = numbers()
        assert box.locator("input").input_value() == status.inner_text() == ""
        assert page.locator("[data-count=exercises]").inner_text() == "1"
        assert answer(37 / 150).startswith("Not yet") and SLIP in answer(1 - k / n)
        assert answer(k / n) == "Correct." and not maths_faults(page)
        expect(page.locator(".hint")).to_contain_text(f"Divide by {n}.")
        expect(solution).to_contain_text(re.compile(rf"{k}/{n}=.*Answer: {k / n:.4g}", re.S))

        page.reload()
        expect(settled(page).locator("#ex-share")).to_contain_text("Practice 1 of 5")
        assert numbers() == (k, n) and status.inner_text() == "Correct."
        box.get_by_text("Try other numbers").click()
        expect(box).to_contain_text("Practice 2 of 5")
        assert numbers() != (k, n)
        box.get_by_text("Back to the book’s numbers").click()
        assert numbers() == (37, 150) and box.locator("input").input_value() == "0.2467"
        expect(solution).to_contain_text("sown 150 0.25")
        box.get_by_text("Try other numbers").click()
        expect(box).to_contain_text("Practice 1 of 5")
        box.get_by_text("Theorem 1.1").click()
        page.wait_for_url("**/one.html#thm-sum")
        settled(page)
    assert not faults
