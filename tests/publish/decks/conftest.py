"""One lecturer's course, built once."""

import pytest
import sample_course
import yaml
from sample_course import NOTE, code, command, first_chapter, text, write_chapter, write_toc

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="80" height="40"><circle r="40"/></svg>'
EXPLORER = """from lib.display import Explorer, Slider


def draw(ax, n):
    ax.plot([0, n])
    return f"Slope {n}."


Explorer(draw, {"n": Slider("Slope", [1, 2, 3], default=1)}, alt="A line.")"""
SETTINGS = """
author: Zoë <b>Lecturer</b>
logo: logo.svg
slides:
  course_code: STAT 431
  colours: {accent: "#8c1515"}
  decks:
    week-1:
      date: 2027-01-12
      slides:
        - two#explorer-line
        - one: [thm-sum, quick-so, solution to ex-add]
        - two: [Endless, Wide, Habits]
"""


def slide_cell(source, kind):
    cell = text(source)
    cell.metadata["slideshow"] = {"slide_type": kind}
    return cell


@pytest.fixture(scope="package")
def taught(tmp_path_factory):
    root = sample_course.make(tmp_path_factory.mktemp("decks") / "my café course")
    config = yaml.safe_load((root / "_config.yml").read_bytes()) | yaml.safe_load(SETTINGS)
    (root / "_config.yml").write_text(yaml.safe_dump(config))
    (root / "logo.svg").write_text(LOGO)
    (root / "_static").mkdir()
    (root / "_static/own.css").write_text(".reveal h2 { font-style: italic; }")
    one = first_chapter()
    next(cell for cell in one if "Quick check" in cell.source).id = "quick-so"
    write_chapter(root, "one", one)
    two = [
        text("# Dice\n\n$\\newcommand{\\E}{\\mathbb{E}}$"),
        code(EXPLORER, "explorer-line"),
        text("<!--slide Endless\n" + "".join(f"- Point {n}.\n" for n in range(1, 31)) + "-->"),
        text("<!--slide Wide\n$$" + "a + " * 50 + "z$$\n@pause\nSo.\n@ask Is it\nlong?\n-->"),
        slide_cell("## Habits\nIt costs \\\\$40.\n\n| What |\n|---|\n| $P(H|x)$ |", "slide"),
        slide_cell("$$\n\\begin{align*}\na &= \\E X \\\\\nb &= 2\n\\end{align*}\n$$", "fragment"),
        slide_cell(f"Feed the {NOTE}.", "notes"),
    ]
    write_chapter(root, "two", two)
    write_toc(root, "one", "two")
    command(root, "build")
    return root
