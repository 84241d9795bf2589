"""Stored notebooks diff and merge by the sentence, and keep their labels through other tools."""

import copy
import difflib
import re
import subprocess

import jupytext
import nbformat
import pytest
from sample_course import ROOT, code, first_chapter, text, write_chapter

from lib.publish.notebooks import stored
from lib.publish.notebooks.sentences import one_to_a_line
from lib.publish.read import cells
from lib.publish.read.course import Course, read_notebook
from lib.publish.read.markdown import raw_html

BOOK = Course(ROOT)


def refreshed(root, run=False):
    course = Course(root)
    stored.refresh(course, course.notebooks[:1], "", run=run)
    return (root / "chapters/one.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "lines",
    [
        "One.¶Two?¶$x$ is three!¶`Four`.¶(Five.)¶*Six* too.",
        "**Theorem (a).** As J. O. Berger et al. Say, e.g. Here.¶So.",
        "See `a. B`, $c. D$ and [e. F](#g).¶Then <b title='h. I'>more</b>.",
        "- One.¶  Two.\n  1. Three.¶     Four.\n\n> Five.¶> Six.",
        "Count. 2.¶Then.¶Stop. # Not. - Lists. $$x$$ too. Answer: no.",
        "# A heading. Whole\n\n| A. B |\n|---|\n| C. D |\n\n```\nE. F\n```\n\n$$\na. B\n$$",
        "<!--slide A title. Whole\n@ask One line. Whole?\n@notes 2 min. First.¶Second.\n-->",
    ],
)
def test_a_line_breaks_after_each_sentence_and_nowhere_else(lines):
    typed, broken = re.sub("¶[ >]*", " ", lines), lines.replace("¶", "\n")
    assert one_to_a_line(typed) == one_to_a_line(broken) == broken
    assert raw_html.render(typed).split() == raw_html.render(broken).split()


@pytest.mark.parametrize("page", BOOK.notebooks, ids=lambda page: page.path.stem)
def test_the_chapters_are_in_the_stored_form(page):
    form = stored.stored_form(BOOK, page, copy.deepcopy(page.notebook))
    assert page.path.read_text(encoding="utf-8") == form, "run `bayes-course refresh --no-run`"


def test_a_new_cell_is_the_whole_diff(root):
    before = refreshed(root, run=True)
    notebook = read_notebook(root / "chapters/one.ipynb")
    notebook.cells.insert(1, code("6 * 7", "new"))
    for count, cell in enumerate(notebook.cells[1:], start=1):  # as editors leave it
        cell.metadata.update(scrolled=True, executionInfo={"elapsed": count})
    notebook.metadata.kernelspec.display_name = "Python 3 (ipykernel)"
    nbformat.write(notebook, root / "chapters/one.ipynb")
    after = refreshed(root, run=True)
    changes = difflib.SequenceMatcher(None, before.split("\n"), after.split("\n"), False)
    assert [kind for kind, *_ in changes.get_opcodes() if kind != "equal"] == ["insert"]


def test_two_authors_edit_one_paragraph_and_plain_git_merges_it(root):
    chapter, versions = first_chapter(), []
    for paragraph in ("One? Two. Three.", "One. Two. Three.", "One. Two. Three!"):
        write_chapter(root, "one", [*chapter, text(paragraph, "cell-9")])
        versions.append(root / f"{len(versions)}.json")
        versions[-1].write_text(refreshed(root), encoding="utf-8")
    merged = subprocess.check_output(["git", "merge-file", "-p", *versions], encoding="utf-8")
    assert nbformat.reads(merged, 4).cells[-1].source == "One?\nTwo.\nThree!"


@pytest.mark.parametrize("form", ["md", "py:percent"])
def test_labels_and_links_survive_a_round_trip_through_text(root, form):
    path = root / "chapters/one.ipynb"
    before = nbformat.reads(refreshed(root), 4)
    nbformat.write(jupytext.reads(jupytext.writes(before, form), form), path)
    assert "thm-sum" not in [cell.id for cell in read_notebook(path).cells]
    after = refreshed(root)
    labelled = [c.id for c in nbformat.reads(after, 4).cells if "label:" in str(cells.tags(c))]
    assert labelled == ["inputs", "thm-sum", "ex-add"]
    assert "(#cell-id=thm-sum)" in after and after.count('<a id=\\"eq-swap\\">') == 1
