"""The normal form of Markdown and maths."""

import pytest
from sample_course import text, write_chapter

from lib.publish.read.course import Course, CourseError
from lib.publish.read.markdown import raw_html


def normal(root, *sources):
    write_chapter(root, "two", [text("# Title"), *map(text, sources)])
    return Course(root).notebooks[1].cells[-1].source


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("So\n$$\na\n- b\n$$\nthen", "So\n\n$$\na\n- b\n$$\n\nthen"),
        ("- So $$a$$ then\n- b", "- So\n\n  $$\n  a\n  $$\n\n  then\n- b"),
        ("> $$\n> a\n> $$", None),
        ("$a +\nb$ and \\\\[c\\\\]", "$a + b$ and\n\n$$\nc\n$$"),
        ("`$$a$$` and\n\n```python\n$$a$$\n```\n\n    $$a$$", None),
        ("\\\\$4, \\$5, $6-$7", "\\$4, \\$5, \\$6-\\$7"),
        ("$2 + x$ or $3$ and $4 $", "$2 + x$ or $3$ and $4$"),
        ("$PATH or `a$`", "\\$PATH or `a$`"),
        ("$$a$$ - 1\n% of it", "$$\na\n$$\n\n\\- 1\n\\% of it"),
        ("$a\n\nb$", "\\$a\n\nb\\$"),
        ("|a|\n|-|\n|$P(H|x) \\|y$|", "|a|\n|-|\n|$P(H\\vert x) \\Vert y$|"),
        (
            "\\begin{align}a\\tag{one}\\end{align}",
            "$$\n\\begin{aligned}a\\end{aligned}\\tag{one}\n$$",
        ),
        ("$\\def\\a{\\alpha}\\newcommand{\\f}[1]{\\a#1}$$\\f x \\ab$", "$\\alpha x \\ab$"),
        ("$50\\% % half\n+ 1$", "$50\\% + 1$"),
        ("<!--slide T\n- A\n  @Notes Hush.\n-->", "<!--slide T\n- A\n@notes Hush.\n-->"),
        ("<!--slide T\nSo $$a$$\n@pause\n-->\nb", "<!--slide T\nSo\n\n$$\na\n$$\n@pause\n-->\nb"),
    ],
)
def test_text_is_read_as_jupyterlab_reads_it(root, typed, expected):
    once = normal(root, typed)
    assert once == (expected or typed)
    assert normal(root, once) == once


@pytest.mark.parametrize(
    ("typed", "message"),
    [("$\\def\\a{\\a x}\\a$", "defined by itself"), ("$\\newcommand{\\a}{b$", "a } is missing")],
)
def test_a_broken_macro_names_its_cell(root, typed, message):
    with pytest.raises(CourseError, match=f"two.ipynb, cell 2 .*{message}"):
        normal(root, typed)


def test_html_becomes_markdown_with_its_maths():
    typed = '<div>\n<b>Note:</b> $a_1 < b_1$\n</div>\n\nSee <a href="https://a.org">this</a>.'
    assert raw_html.without_html(typed).split("\n\n\n") == [
        "\n**Note:** $a_1 < b_1$",
        "See [this](<https://a.org>).",
    ]
