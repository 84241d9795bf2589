"""From comments, slide types and plans to decks. Nothing here runs a notebook."""

import pytest
import yaml
from sample_course import NOTE, code, second_chapter, text, write_chapter, write_toc

from lib.publish import slides
from lib.publish.read.course import Course, CourseError
from lib.publish.read.edition import Edition
from lib.publish.slides.slide import Text

SECTIONS = [
    text("# Cards\n\n<!--slide Why cards?\n@notes 1 min.\n-->"),
    text(
        "## Suits\n\n<!--slide Four suits: two red\n@label suits-4\n@notes 2.5 min.\n-->", "sec-s"
    ),
    text("### Trumps (optional)\n\n<!--slide Trumps win\n@notes 3 min.\n-->\n\n## Ranks"),
    text("<!--slide Aces are high\n@notes 4 min.\n-->"),
    text("## Nothing yet"),
]


def edition(root, choice="all"):
    return Edition(Course(root), root / "cache", choice)


def deck(root, name, choice="all"):
    return slides.chosen(edition(root, choice), [name])[0]


def titles(found):
    return [slide.title for slide in found.slides]


def only_slide(root, comment):
    write_chapter(root, "two", [text("# Dice"), text(comment)])
    (slide,) = deck(root, "two").slides
    return slide


def seen(slide):
    return [item for step in slide.steps for item in step if isinstance(item, Text)]


def settings(root, **own):
    config = yaml.safe_load((root / "_config.yml").read_bytes())
    (root / "_config.yml").write_text(yaml.safe_dump(config | {"slides": own}, sort_keys=False))


def typed(cell, kind):
    cell.metadata["slideshow"] = {"slide_type": kind}
    return cell


@pytest.fixture
def root(root):
    write_chapter(root, "03-cards", SECTIONS)
    write_toc(root, "one", "two", "03-cards")
    return root


@pytest.mark.parametrize(
    "ending",
    [
        "\nWords.\n    @notes {}",
        "\n- Words.\n\t@Notes: {}",
        "\nWords. @notes {}",
        "\nWords.\n- @notes {}",
        "\nWords.\n> @notes {}",
        "\nWords.\n@notes\n@lecture\n{}",
        "\n```python\n@interact\nWords.\n@notes {}",
        " @notes {}\n@pause\nWords.",
    ],
)
def test_notes_never_reach_the_room(root, ending):
    slide = only_slide(root, f"<!--slide Title{ending.format(NOTE)}\n-->")
    shown = " ".join([slide.title, *(item.source for item in seen(slide))])
    assert NOTE in slide.notes and NOTE not in shown and "Words." in shown


def test_a_question_runs_to_the_end_of_its_paragraph(root):
    slide = only_slide(root, "<!--slide T\n@ask Which\nis it?\n\nThink.\n-->")
    parts = [(item.source.strip(), item.asks) for item in seen(slide)]
    assert parts == [("Which\nis it?", True), ("Think.", False)]


def test_jupyters_slide_types_make_a_deck(root):
    notebook = [
        typed(text("# Dice"), "slide"),
        typed(text("## Throws\n\nOne."), "slide"),
        code("2"),
        typed(text("Three."), "fragment"),
        typed(text(f"5 min. {NOTE}"), "notes"),
        typed(text("Skipped."), "skip"),
        typed(text("**Lemma.** Four."), "subslide"),
        typed(text("**Solution.** Five."), "slide"),
    ]
    write_chapter(root, "two", notebook)
    first, second = deck(root, "two", "none").slides
    assert (first.title, first.minutes, list(map(len, first.steps))) == ("Throws", 5, [2, 1])
    assert (second.title, [target.title for target in second.shown]) == ("Throws", ["Lemma 2.1"])
    assert len(deck(root, "two").slides) == 3


def test_beside_comments_only_marked_cells_are_slides(root):
    mine = typed(text("## Mine\n\nWords."), "slide")
    write_chapter(root, "two", [*second_chapter(), mine, text("The chapter's prose.")])
    found = deck(root, "two")
    assert titles(found) == ["A lemma", "Mine"] and len(found.slides[1].steps[0]) == 1


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["cards#sec-ranks", "one#thm-sum"], ["Aces are high", "Sums commute"]),
        ([{"03-cards": ["Trumps", "opening"]}], ["Trumps win", "Why cards?"]),
        (["chapters/03-cards.ipynb#sec-s"], ["Four suits: two red", "Trumps win"]),
        (["07-cards#suits-4", "two"], ["Four suits: two red", "A lemma"]),
        (yaml.safe_load("- cards#Four suits: two red"), ["Four suits: two red"]),
        (
            ["one#ex-add", "one#solution to ex-add"],
            ["Exercise 1.1 (add)", "Solution to Exercise 1.1"],
        ),
    ],
)
def test_a_plan_picks_by_name_in_its_own_order(root, entries, expected):
    settings(root, decks={"mine": entries})
    assert titles(deck(root, "mine")) == expected


def test_a_plan_obeys_the_edition(root):
    settings(root, decks={"mine": ["one#ex-add", "one#solution to ex-add", "one"]})
    assert titles(deck(root, "mine", "none")) == ["Exercise 1.1 (add)", "Sums commute"]
    (remark,) = deck(root, "mine", "none").remarks
    assert "without solution to ex-add" in remark


def test_a_slide_takes_neither_a_withheld_solution_nor_another_exercises(root):
    exercises = [text("**Exercise.** Do.", "ex-a"), text("**Exercise.** Redo.", "ex-b")]
    shown = [text("**Solution.** So.", "sol-b"), text("## End\n<!--slide So\n@show sol-b\n-->")]
    write_chapter(root, "two", [text("# Dice"), *exercises, *shown])
    with pytest.raises(CourseError, match="shows the solution 'sol-b'"):
        deck(root, "two", "none")
    settings(root, decks={"mine": ["two#solution to ex-a"]})
    with pytest.raises(CourseError, match="ex-a of two.ipynb has no solution"):
        deck(root, "mine")


def test_minutes_are_added_up_and_held_against_the_class(root):
    settings(root, decks={"mine": {"minutes": 6, "slides": "cards", "leave_out": "cards#suits-4"}})
    report = "\n".join(slides.report(edition(root)))
    assert "mine (8 minutes)" in report and "deck mine runs 2 minutes over its 6" in report
    assert "two (about 2 minutes)" in report


def test_a_link_to_a_file_that_decks_lack_is_reported(root):
    links = "[a](data/a.csv), [b](https://example.org/b.csv), `[c](c.csv)` and [d](two.ipynb)"
    write_chapter(root, "two", [text("# Dice"), text(f"<!--slide Files\n{links}\n-->")])
    assert "“Files” links to data/a.csv, which" in slides.report(edition(root))[-1]


def test_long_slides_and_stray_notes_are_reported(root):
    long = text("<!--slide Endless\n" + "- More.\n" * 30 + "-->")
    write_chapter(root, "two", [text("# Dice"), typed(text("Early."), "notes"), long])
    report = slides.report(edition(root))
    assert "cell 2" in report[-2] and "follow no slide" in report[-2]
    assert "cell 3" in report[-1] and "“Endless” is long" in report[-1]


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"decks": {"a": ["cards#sec-rank"]}}, "deck a: .*'sec-rank'.*nearest names are sec-ranks"),
        ({"decks": {"a": ["card#sec-ranks"]}}, "no chapter 'card'.*nearest names are cards"),
        ({"decks": {"a": ["cards#Nothing yet"]}}, "has no slides"),
        ({"decks": {"a": ["one#solution to thm-none"]}}, "no slide, section or label"),
        ({"decks": {"a": {"slide": ["one"]}}}, "slide is not a setting"),
        ({"decks": {"a": {"slides": ["one"], "minutes": "an hour"}}}, "a whole number"),
        ({"decks": {"../a": ["one"]}}, "write it like week-1"),
        ({"decks": {"Lecture": ["one"]}}, "Two decks would be"),
        ({"decks": ["one"]}, "indented lines"),
        ({"notes": False}, "public or private"),
        ({"colours": {"accent": None}}, "with the quotes"),
    ],
)
def test_a_faulty_setting_is_explained(root, own, message):
    settings(root, **own)
    with pytest.raises(CourseError, match=message):
        slides.decks(edition(root))


def test_ready_plans_and_dropped_chapters_never_stop_a_build(root):
    (root / "chapters/plans").mkdir()
    (root / "chapters/plans/p.yml").write_text("decks: {ready: [gone, cards#gone, cards#opening]}")
    settings(root, decks={"mine": ["one#thm-sum", "cards#opening"]})
    write_chapter(root, "two", [text("# Dice\n<!--slide Recall\n@show one.ipynb#thm-sum\n-->")])
    write_toc(root, "03-cards", "two")
    assert titles(deck(root, "ready")) == titles(deck(root, "mine")) == ["Why cards?"]
    report = "\n".join(slides.report(edition(root)))
    assert "goes without one," in report and "ready goes without gone, which the" in report
