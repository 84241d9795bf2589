"""What reads well in JupyterLab reads the same on the page, on slides and on paper."""

import json
import re
import subprocess
import time

import habits
import pptx
import pytest
from bs4 import BeautifulSoup
from nbclient.output_widget import OutputWidget
from programs import require
from sample_course import code, command, make, write_chapter, write_toc

from lib.publish import slides
from lib.publish.printing import tex
from lib.publish.read import execution
from lib.publish.read.course import Course
from lib.publish.read.edition import Edition
from lib.publish.slides import exporting
from lib.publish.slides.deck_html import deck_page


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    root = make(tmp_path_factory.mktemp("habits"))
    habits.write(root / "chapters")
    write_toc(root, *habits.HABITS)
    (root / "index.md").write_text("# Habits\n")
    return root


@pytest.fixture(scope="module")
def built(written):
    report = command(written, "build")
    assert "outputs.ipynb, cell 4" in report and "slide_show: only the speaker" in report
    return written


def article(root, name):
    page = (root / f"_build/html/chapters/{name}.html").read_bytes()
    return BeautifulSoup(page, "html.parser").select_one("article")


def assert_reads_well(habit, text):
    text = "".join(text.split())
    assert [words for words in habit.seen if "".join(words.split()) not in text] == []
    assert [words for words in habit.unseen if "".join(words.split()) in text] == []


@pytest.mark.parametrize("name", habits.HABITS)
def test_the_page_says_what_the_notebook_does(built, name):
    page = article(built, name)
    for maths in page.select(".math"):
        ids = maths.select("span[id]")
        maths.clear()
        maths.extend(ids)
    assert_reads_well(habits.HABITS[name], page.text)
    assert len(page.select("h1")) == 1
    for image in page.select("img[src]"):
        source = image["src"]
        assert source.startswith("data:") or (built / "_build/html/chapters" / source).exists()
    for link in page.select("a[href^='#']"):
        assert link["href"] == "#" or page.find(id=link["href"][1:])


def test_maths_stays_in_its_list_quotation_table_and_html(built):
    page = article(built, "tight_maths")
    assert [len(item.select(".math")) for item in page.select("ol > li")] == [1, 1]
    assert page.select("blockquote div.math") and page.select("strong .math")
    assert len(article(built, "money").select("td:first-child .math")) == 2
    assert article(built, "html").select(".alert .math mjx-container")
    assert "60" in article(built, "pictures").select("img")[-1]["style"]
    assert len(article(built, "outputs").select(".cell_output .math mjx-container")) == 4


def test_the_printed_book_says_it_too(written, tmp_path):
    require(not tex.what_to_install(), "TeX Live")
    _, with_solutions, faults = tex.make(
        Edition(Course(written), written / "_build/outputs"), tmp_path
    )
    assert not faults
    book = subprocess.check_output(["pdftotext", "-layout", with_solutions["book.pdf"], "-"])
    chapters = re.split(r"\f\s*Chapter \d+\n", book.decode())[1:]
    for habit, chapter in zip(habits.HABITS.values(), chapters, strict=True):
        numbered = [re.sub(r"^(\d+\.\d+)\. ", r"\1 ", words) for words in habit.seen]
        assert_reads_well(habits.Habit([], numbered, habit.unseen), chapter)


def test_decks_and_powerpoint_files_say_it_too(written, tmp_path):
    for path in (written / "chapters").glob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        for cell in notebook.get("cells", []):  # the oldest format has none, and no slides
            if cell["metadata"].get("slideshow") != {"slide_type": "notes"}:
                cell["metadata"]["slideshow"] = {"slide_type": "slide"}
        path.write_text(json.dumps(notebook))
    edition = Edition(Course(written), written / "_build/outputs")
    exporting.export(Course(written), tmp_path, "pptx", solutions=None, decks=[])
    decks = slides.decks(edition)
    assert len(decks) == len(habits.HABITS) - 1
    for deck in decks:
        habit = habits.HABITS[deck.name]
        unnumbered = [re.sub(r"^\d+(\.\d+)*\. ", "", words) for words in habit.seen]
        page = BeautifulSoup(deck_page(edition, deck), "html.parser").main
        for unseen in page.select(".math, aside, style, script"):
            unseen.clear()
        file = pptx.Presentation(tmp_path / f"{deck.name}.pptx")
        words = "".join(
            t for slide in file.slides for t in slide.element.xpath(".//a:p/a:r/a:t/text()")
        )
        for text in (page.text, words):
            assert_reads_well(habits.Habit([], unnumbered, habit.unseen), text)


def test_an_output_widget_does_not_stall_its_cell_until_the_time_limit(root, monkeypatch):
    send = OutputWidget.send
    # The cell's reply arrives just before the widget writes to the same socket.
    monkeypatch.setattr(OutputWidget, "send", lambda *given: (time.sleep(0.5), send(*given)))
    monkeypatch.setattr(execution, "CELL_SECONDS", 60)
    write_chapter(root, "one", [code("import ipywidgets as w\nwith w.Output(): print(1)")])
    course, start = Course(root), time.monotonic()
    execution.executed(course, root / "_build/outputs")
    assert time.monotonic() - start < execution.CELL_SECONDS
