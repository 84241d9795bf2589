import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup
from matplotlib.image import imsave
from sample_course import (
    NOTE,
    SECRETS,
    all_text,
    code,
    command,
    files_with,
    make,
    second_chapter,
    text,
    write_chapter,
    write_toc,
)

from lib.publish.notebooks.launch import Launch
from lib.publish.read.course import Course
from lib.publish.read.edition import Edition
from lib.publish.site import building

TITLE = 'STA "414": R&D <b>'


def page(root, name):
    return BeautifulSoup((root / "_build/html" / name).read_bytes(), "html.parser")


def links(root, name):
    return [link["href"] for link in page(root, name).select("a[href]")]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = make(tmp_path_factory.mktemp("built") / "my café course")
    config = root / "_config.yml"
    config.write_text(config.read_text().replace("Bayesian tests and model selection", repr(TITLE)))
    command(root, "build")
    return root


def test_boxes_are_numbered_folded_and_linked(built):
    one = page(built, "chapters/one.html")
    assert one.select_one("#thm-sum .box-title").text == "Theorem 1.1 (sum of n terms)"
    assert "(1.1)" in one.select_one("#eq-swap").text
    assert one.select_one("details.proof[open]")
    assert "7654321" in one.select_one("details.solution:not([open])").text
    assert len(one.select(".quick-check details:not([open])")) == 2
    link = page(built, "chapters/two.html").select_one("#thm-sum a")
    assert (link.text, link["href"]) == ("Theorem 1.1", "one.html#thm-sum")


def test_the_title_stays_text(built):
    assert page(built, "index.html").select_one(".logo__title").text == TITLE
    for name in ("index.html", "slides/one.html"):
        assert page(built, name).title.text.endswith(TITLE)


def test_decks_keep_the_numbers_and_are_listed(built):
    for deck in ("one", "lecture"):
        slide = page(built, f"slides/{deck}.html").select("section")[1]
        assert slide.select_one(".box-title").text.startswith("Theorem 1.1")
        assert slide.select_one(".fragment a")["href"] == "../chapters/one.html#eq-swap"
        assert f"../slides/{deck}.html" in links(built, "chapters/slides.html")
    assert "../slides/one.html" in links(built, "chapters/one.html")


def test_speaker_notes_are_only_in_decks(built):
    assert files_with(built / "_build/html", NOTE) == {"slides/one.html", "slides/lecture.html"}


PYTHON = "https://www.python.org/downloads/"


def launch_links(root, page):
    return {url for url in links(root, page) if url.startswith("http")} - {PYTHON}


def test_no_repository_no_launch_buttons(built):
    assert not launch_links(built, "chapters/one.html")


@pytest.mark.parametrize("link", ["Download the notebook", "the archive of all the notebooks"])
def test_a_download_is_saved_from_a_file_address(built, browser, link):
    tab = browser.new_page()
    tab.goto((built / "_build/html/chapters/one.html").as_uri())
    tab.get_by_text("Run this chapter").press("Enter")
    with tab.expect_download() as saved:
        tab.get_by_role("link", name=link).press("Enter")
    assert saved.value.suggested_filename in ("one.ipynb", "sta-414-r-d-b.zip")
    assert files_with(saved.value.path().parent, "theorem 1.1 (sum") >= {saved.value.path().name}
    assert tab.url.endswith("one.html")
    tab.close()


def test_launch_links_follow_the_edition_and_old_downloads_go(root):
    site, repository = root / "_build/html", "https://github.com/you/course"
    command(root, "build", "--repository", repository)
    assert launch_links(root, "chapters/two.html") == {
        "https://mybinder.org/v2/gh/you/course/main?urlpath=lab/tree/chapters/two.ipynb",
        "https://colab.research.google.com/github/you/course/blob/main/chapters/two.ipynb",
    }
    (before,) = site.glob("downloads/*.whl")
    (root / "chapters/rate.py").write_text("import filelock\nRATE = 0.25\n")  # a new requirement
    said = command(root, "build", "--repository", repository, "--no-solutions")
    assert "no launch link opens it" in said
    found = links(root, "chapters/two.html")
    assert not launch_links(root, "chapters/two.html")
    (after,) = site.glob("downloads/*.whl")
    assert after != before and f"../downloads/{quote(after.name)}" in found


def test_a_notebook_that_lists_a_folder_sees_a_new_file(root):
    (root / "data").mkdir()
    listing = code("import glob\nopen('log', 'w').close()\nprint(glob.glob('../data/*'))")
    write_chapter(root, "two", [*second_chapter(), listing])
    write_toc(root, "two")

    def printed():
        course = Course(root)
        return Edition(course, root / "cache").cells(course.notebooks[0])[-1].outputs[0].text

    assert printed() == "[]\n"
    assert any((root / "cache").iterdir())  # kept, though the notebook wrote a file
    (root / "data/new.csv").touch()
    assert "new.csv" in printed()


def test_notebooks_run_where_the_default_event_loop_is_that_of_windows(root, monkeypatch):
    class WithoutReaders(asyncio.SelectorEventLoop):
        add_reader = None

    for module in (asyncio, asyncio.events):
        monkeypatch.setattr(module, "new_event_loop", WithoutReaders)
    course = Course(root)
    inputs = Edition(course, root / "cache").cells(course.notebooks[0])[1]
    assert inputs.outputs[0].text == "rate 0.25 heads\n"


def test_notebooks_run_again_just_when_what_they_use_changes(root):
    command(root, "build")
    write_chapter(root, "two", [*second_chapter(), text("New words.")])
    assert "Running" not in command(root, "build")
    assert "New words." in page(root, "chapters/two.html").text
    for name, content in (("rate.py", "RATE = 0.125\n"), ("data.txt", "tails")):
        (root / "chapters" / name).write_text(content)
        assert "Running 1 notebook" in command(root, "build")
    assert "rate 0.125 tails" in page(root, "chapters/one.html").text


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (code("1 / 0", "bad"), "chapters/two.ipynb, cell 4 (bad) failed: ZeroDivisionError"),
        (code("import warnings\nwarnings.warn('odd')", "bad"), "cell 4 (bad) gave a warning"),
        (text("<!--slide T\n$\\thetaa$\n-->", "bad"), "cell 4 (bad): cannot typeset $\\thetaa$"),
        (text("![A picture](missing.png)"), "chapters/two.ipynb, cell 4"),
    ],
)
def test_a_fault_is_placed_and_the_last_good_site_stays(built, cell, message):
    before = page(built, "chapters/two.html")
    write_chapter(built, "two", [*second_chapter(), cell])
    for _ in range(2):  # caches must not hide it the second time
        assert message in command(built, "build", ok=False)
    assert page(built, "chapters/two.html") == before


def test_a_build_after_edits_gives_the_site_of_a_first_build(root, tmp_path):
    (root / "_static").mkdir()
    (root / "_static/draft.txt").write_text("An exam")
    imsave(root / "chapters/draft.png", [[0, 1]])
    write_chapter(root, "two", [*second_chapter(), text("![An exam](draft.png)")])
    command(root, "build")
    assert (root / "_build/html/_images/draft.png").exists()
    (root / "_static/draft.txt").unlink()
    for title in ("Dice", "Cards"):  # a title stands on every page
        write_chapter(root, "two", [text(f"# {title}", "title"), text("Shorter.", "words")])
        command(root, "build")
        rebuilt = all_text(root / "_build/html")
        shutil.rmtree(root / "_build/site")
        command(root, "build", "--out", tmp_path / title)
        assert rebuilt == all_text(tmp_path / title)


def test_a_dropped_chapter_leaves_the_site_and_is_reported(root):
    command(root, "build")
    write_toc(root, "two")
    report = command(root, "build")
    assert "two.ipynb, cell 2: one.ipynb is not in _toc.yml" in report
    assert "Lemma 1.1" in page(root, "chapters/two.html").text
    assert not files_with(root / "_build/html", "café coins")


def test_no_solution_is_delivered_even_for_a_moment(root, tmp_path):
    def look():
        looks.append(files_with(tmp_path / "site", *SECRETS))

    looks = []
    building.build(
        Course(root), tmp_path / "site", solutions="none", launch=Launch(), on_pages=look
    )
    assert looks == [set()] and (tmp_path / "site/_sources/chapters/one.ipynb").exists()


def test_no_solution_survives_where_plain_jupyter_book_wrote_them(root):
    jupyter_book = Path(sys.executable).with_name("jupyter-book")
    subprocess.run([jupyter_book, "build", "-W", "."], cwd=root, check=True, capture_output=True)
    site = root / "_build/html"
    assert files_with(site, *SECRETS) == {
        "chapters/one.html",
        "slides/one.html",
        "_sources/chapters/one.ipynb",
        "_sources/chapters/one.ipynb.js",
        "downloads/bayesian-tests-and-model-selection.zip",
    }
    (site / "CNAME").write_text("mine")
    command(root, "build", "--no-solutions")
    assert not files_with(site, *SECRETS)
    assert "Exercise 1.1" in page(root, "chapters/one.html").text
    assert (site / "CNAME").exists()
    assert len(json.loads((site / "_sources/chapters/one.ipynb").read_bytes())["cells"]) == 8


def test_from_a_subfolder_the_course_is_built_and_a_forgotten_chapter_is_named(root):
    write_chapter(root, "three", [text("# Forgotten")])
    assert "chapters/three.ipynb is left out" in command(root / "chapters", "build")
    assert "Dice" in page(root, "chapters/two.html").text
