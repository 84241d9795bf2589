import json

import pytest
from sample_course import code, first_chapter, second_chapter, text, write_chapter, write_toc

from lib.publish import slides
from lib.publish.read import cells
from lib.publish.read.course import Course, CourseError
from lib.publish.read.edition import Edition
from lib.publish.read.labels import Labels


def relinked(root, source):
    course = Course(root)
    page = course.notebooks[-1]
    return Labels(course).relink(source, page, page.notebook.cells[0], lambda t: t.anchor or "top")


def decks(root, solutions="all"):
    return slides.decks(Edition(Course(root), root / "cache", solutions))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("[Theorem (x)](one.ipynb#thm-sum)", "[Theorem 1.1](<thm-sum>)"),
        ("[Theorem](#thm-sum)", "[Lemma 2.1](<thm-sum>)"),
        ("[the $[0, 1]$ law](one.ipynb#thm-sum)", "[the $[0, 1]$ law (Theorem 1.1)](<thm-sum>)"),
        ("[(swap)](one.ipynb#eq-swap)", "[(1.1)](<eq-swap>)"),
        ("[Chapter 5](one.ipynb)", "[Chapter 1](<top>)"),
        ("[sums](one.ipynb#Sums)", "[sums (Section 1.1)](<sec-sums>)"),
        ("[it](one.ipynb#cell-id=ex-add)", "[it (Exercise 1.1)](<ex-add>)"),
        ("[it](one.ipynb#scrollTo=ex-add)", "[it (Exercise 1.1)](<ex-add>)"),
        ('[sums](one.ipynb#(Sums) "A title")', "[sums (Section 1.1)](<sec-sums>)"),
        ("[Up](#) or [back](#top)", "[Up](<top>) or [back](<top>)"),
        ("`[a](#none)` [b](https://example.org/a.md#c) $E[x](y)$", None),
        ("```python\nf[0](#none)\n```", None),
    ],
)
def test_links_get_numbers(root, source, expected):
    assert relinked(root, source) == (expected or source)


def test_a_link_reaches_a_file_with_brackets_in_its_name(root):
    (root / "chapters/one.ipynb").rename(root / "chapters/one (1).ipynb")
    write_toc(root, "one (1)", "two")
    assert relinked(root, "([Theorem](one%20(1).ipynb#thm-sum))") == "([Theorem 1.1](<thm-sum>))"


def test_numbers_follow_the_order_of_chapters(root):
    write_toc(root, "two", "one")
    assert relinked(root, "[Theorem](#thm-sum)") == "[Theorem 2.1](<thm-sum>)"


def test_a_label_from_another_chapter_gets_its_file_suggested(root):
    with pytest.raises(CourseError, match=r"two.ipynb, cell 1 .*write one.ipynb#ex-add"):
        relinked(root, "[it](#ex-add)")


def test_a_link_into_a_deleted_chapter_names_both_ends(root):
    with pytest.raises(CourseError, match=r"two.ipynb, cell 1 .* thm-x in chapters/gone.ipynb"):
        relinked(root, "[it](gone.ipynb#thm-x)")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("As [Chapter 1](one.ipynb) shows", "As an omitted chapter shows"),
        (
            "So. [Theorem 1.1 (sums)](one.ipynb#thm-sum)",
            "So. A theorem (sums) of an omitted chapter",
        ),
        ("by [(swap)](one.ipynb#eq-swap)", "by an equation of an omitted chapter"),
        ("by [the rule](one.ipynb#thm-sum)", "by the rule"),
    ],
)
def test_a_dropped_chapter_keeps_no_number(root, source, expected):
    write_toc(root, "two")
    assert relinked(root, source) == expected


def test_a_dropped_chapter_leaves_the_front_page_and_the_glossary(root):
    write_toc(root, "two")
    course = Course(root)
    page = course.pages[-1]
    kept = "| [Dice](two.ipynb) | roll |\n\nSum\n: A total."
    source = f"| [Coins](one.ipynb) | toss |\n{kept} See [Theorem](one.ipynb#thm-sum)."
    assert Labels(course).without_dropped(source, page, page.cells[0]) == kept


def test_a_label_used_twice_is_refused(root):
    write_chapter(root, "two", [*second_chapter(), text("**Lemma.** B.", None, "label:thm-sum")])
    with pytest.raises(CourseError, match="cell 4 .*used twice"):
        Labels(Course(root))


@pytest.mark.parametrize(
    ("slide", "message"),
    [
        ("<!--slide T\n@show thm-none\n-->", "no label 'thm-none'"),
        ("<!--slide T\n@note typo\n-->", "unknown line @note"),
        ("<!--slide\nwords\n-->", "needs a title"),
    ],
)
def test_a_faulty_slide_names_chapter_and_cell(root, slide, message):
    write_chapter(root, "two", [*second_chapter(), text(slide, "bad")])
    with pytest.raises(CourseError, match=rf"two.ipynb, cell 4 \(bad\).*{message}"):
        decks(root)


def test_a_slide_cannot_carry_a_solution_into_the_student_edition(root):
    more = [text("**Solution.** S.", "answer"), text("<!--slide T\n@show answer\n-->")]
    write_chapter(root, "two", [*second_chapter(), *more])
    assert [deck.name for deck in decks(root)] == ["one", "two", "lecture"]
    with pytest.raises(CourseError, match="shows the solution"):
        decks(root, solutions="none")


def test_a_box_runs_on_over_code_but_not_into_the_next_box():
    run = [
        text("**Example.** A", None, "example"),
        code("1", None, "example"),
        text("More", None, "example"),
        text("**Example.** B", None, "example"),
        text("Plain"),
    ]
    assert [(block.kind, len(block.cells)) for block in cells.blocks(run)] == [
        ("example", 3),
        ("example", 1),
        (None, 1),
    ]


def test_folding_a_solution_keeps_its_words_and_slides_and_can_be_repeated():
    cell = text("**Solution (easy).** Add.\n\nThen stop.\n\n<!--slide Adding\nAdd.\n-->")
    cells.fold_in_notebook(cell)
    once = cell.source
    cells.fold_in_notebook(cell)
    assert cell.source == once
    assert once.index("<details") < once.index("Then stop.") < once.index("</details>")
    assert cells.body(cell) == "Add.\n\nThen stop."
    assert cells.SLIDE.findall(once) == [" Adding\nAdd.\n"]


def as_colab(notebook):
    for cell in notebook["cells"]:
        cell["metadata"]["id"] = cell.pop("id")
    return json.dumps(notebook | {"nbformat_minor": 0}).encode()


def as_windows(notebook):
    for cell in notebook["cells"]:
        cell["source"] = [line.replace("\n", "\r\n") for line in cell["source"]]
    return (
        json.dumps(notebook, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig")
    )


@pytest.mark.parametrize("saved", [as_colab, as_windows])
def test_every_editor_saves_the_same_notebook(root, saved):
    def read():
        return [(cell.id, cell.source) for cell in Course(root).notebooks[0].notebook.cells]

    path, before = root / "chapters/one.ipynb", read()
    path.write_bytes(saved(json.loads(path.read_bytes())))
    assert read() == before
    assert len(before) == len(first_chapter())
