"""Both sides' edits survive a merge, and what comes out is always valid."""

import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_notebook, new_output
from sample_course import code, text

from lib.publish.editions.merging import merge
from lib.publish.editions.merging_text import merge_code, merge_prose

OLD = (
    "A coin is tossed ten times by a\npatient friend. It shows heads. We doubt it.\n\n- One\n- Two"
)
WRAPPED = (
    "A coin is tossed ten times by a patient friend.\nIt shows heads.\nWe doubt it.\n\n- One\n- Two"
)


@pytest.mark.parametrize(
    ("yours", "release"),
    [
        (("heads", "tails"), ("doubt", "trust")),
        (("ten", "six"), ("patient", "bored")),
        (("doubt it.", "doubt it. Do you?"), ("We doubt", "I doubt")),
        (("- One", "- Zero\n- One"), ("- Two", "- Two\n- Three")),
        ((" It shows heads.", ""), ("friend", "aunt")),
        (("A coin", "Look. A coin"), ("ten", "six")),
        (("heads. We", "heads.\n\nWe"), ("ten", "six")),
    ],
)
def test_an_edit_survives_rewrapping_and_an_edit_beside_it(yours, release):
    merged = merge_prose(OLD, OLD.replace(*yours), WRAPPED.replace(*release))
    expected = OLD.replace(*yours).replace(*release)
    assert [p.split() for p in merged.text.split("\n\n")] == [
        p.split() for p in expected.split("\n\n")
    ]
    assert not merged.conflicts


def test_in_a_conflict_yours_stands_and_the_rest_still_arrives():
    release = WRAPPED.replace("heads", "a head").replace("Two", "2")
    merged = merge_prose(OLD, OLD.replace("heads", "tails"), release)
    assert "shows tails." in merged.text and "- 2" in merged.text
    assert [conflict.release.strip() for conflict in merged.conflicts] == ["It shows a head."]


LINES = st.lists(st.sampled_from(["a", "b", "c", ""]), max_size=6)


@given(LINES, LINES, st.integers(0, 6))
def test_a_line_that_you_added_is_never_lost(base, release, place):
    yours = "\n".join([*base[:place], "mine", *base[place:]])
    base, release = "\n".join(base), "\n".join(release)
    assert merge_code(base, yours, base).text == yours
    assert merge_code(base, base, release).text == release
    for merge_text in (merge_code, merge_prose):
        assert merge_text(base, yours, release).text.count("mine") == 1


@pytest.mark.parametrize(
    ("base", "yours", "release", "expected"),
    [
        ("- one", "- one;- mine", "- one;- new", "- one;- mine;- new"),
        ("a;f(1)", "a;mine;f(1)", "a;f(2)", "a;mine;f(2)"),
        ("a;f(1)", "a;f(1);mine", "a;f(2)", "a;f(2);mine"),
        ("f:; a", "f:; a; mine", "f:; a;;g:; b", "f:; a; mine;;g:; b"),
        ("f:; a", "f:; a;;mine:; c", "f:; a; b", "f:; a; b;;mine:; c"),
    ],
)
def test_what_you_added_keeps_its_place(base, yours, release, expected):
    sides = (side.replace(";", "\n") for side in (base, yours, release))
    assert merge_code(*sides).text.replace("\n", ";") == expected


def merged_cells(base, yours, release):
    sides = (
        {"a.ipynb": json.dumps(new_notebook(cells=c)).encode()} for c in (base, yours, release)
    )
    plan = merge(*sides)
    notebook = nbformat.reads(plan.changes["a.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    return notebook.cells, [conflict.place for conflict in plan.conflicts]


def test_cells_are_added_moved_and_removed_on_both_sides():
    a, b, c, d, mine, new = (text(f"Cell {name}.", name) for name in "abcdmn")
    cells, conflicts = merged_cells([a, b, c, d], [c, a, mine, b], [a, c, new, d])
    assert ("".join(cell.id for cell in cells), conflicts) == ("cnam", [])


@pytest.mark.parametrize(
    ("base", "yours", "release", "expected"),
    [
        ("A x s", "A x s y t", "A x s u", "A x s u y t"),
        ("A x s", "A x s t", "A x s y", "A x s t y"),
        ("A x s y", "A y", "A x s u n y", "A n y"),
        ("A B x C", "A C", "A B n x D m E C", "A E C"),
        ("A B x", "A x", "A B x n", "A x n"),
    ],
)
def test_a_new_cell_goes_with_its_exercise_or_section(base, yours, release, expected):
    known = {name: text(f"## {name}", name) for name in "ABCE"} | {"D": text("### D", "D")}
    known |= {name: text(f"**Exercise.** {name * 9}", name) for name in "xy"}
    known |= {name: text(name * 9, name, "solution") for name in "stu"}
    known |= {name: code(name, name) for name in "mn"}
    cells, _ = merged_cells(*([known[x] for x in side.split()] for side in (base, yours, release)))
    assert " ".join(cell.id for cell in cells) == expected


def test_cells_are_followed_when_an_editor_changed_their_ids():
    words = "The mean of the sample is near the mean of the law. It is {}."
    cells, conflicts = merged_cells(
        [text(words.format("old"), "a"), text("Same.", "b")],
        [text("Look. " + words.format("old"), "x", "mine"), text("Same.", "y")],
        [text(words.format("new"), "a", "theirs"), text("Same.", "b")],
    )
    assert [cell.source for cell in cells] == ["Look. " + words.format("new"), "Same."]
    assert (cells[0].id, cells[0].metadata.tags, conflicts) == ("a", ["mine", "theirs"], [])


@pytest.mark.parametrize(
    "rewritten", [text("Mine.", "x", "label:a"), text("Mine.", "a", "label:b")]
)
def test_a_rewritten_cell_is_known_by_its_label_or_its_id(rewritten):
    cells, conflicts = merged_cells([text("Old.", "a")], [rewritten], [text("Old.", "a", "new")])
    assert ([cell.source for cell in cells], conflicts) == (["Mine."], [])
    assert "new" in cells[0].metadata.tags


def test_running_a_cell_is_no_edit():
    ran = code("print(1)", "a")
    ran.update(outputs=[new_output("stream", text="1\n")], execution_count=7)
    (cell,), conflicts = merged_cells([code("print(1)", "a")], [ran], [code("print(2)", "a")])
    assert (cell.source, cell.outputs, conflicts) == ("print(2)", [], [])


def test_conflicting_code_and_a_removed_cell_stay_yours_and_are_listed():
    cells, conflicts = merged_cells(
        [code("n = 1\nm = 1", "a"), text("Old.", "b"), text("Gone.", "c")],
        [code("n = 2\nm = 1", "a"), text("Mine.", "b")],
        [code("k = 3\nm = k", "a"), text("Changed.", "c"), text("End.", "d")],
    )
    assert [cell.source for cell in cells] == ["n = 2\nm = 1", "Mine.", "End."]
    assert conflicts == ["a.ipynb, cell 1 (a)", "a.ipynb, cell 2 (b)", "a.ipynb, after cell 2"]


@pytest.mark.parametrize(
    ("cell", "base", "yours", "release"),
    [
        (text, "A.\n\nB.\n\nC.\n\nD.", "A.\n\nB.\n\nC {.\n\nD.", "A {.\n\nB.\n\nC.\n\nD."),
        (code, "if a:\n    b\n    c", "if a:\n    b", "if a:\n    c"),
    ],
)
def test_a_merge_that_would_break_a_cell_is_not_made(cell, base, yours, release):
    sides = (
        [cell(source, "a"), text(end, "b")]
        for source, end in zip((base, yours, release), "112", strict=True)
    )
    cells, conflicts = merged_cells(*sides)
    assert cells[0].source == yours and len(conflicts) == 1


def test_your_tags_and_pasted_images_are_edits():
    shown = text("Look.", "a")
    shown.attachments = {"mine.png": {"image/png": "AAAA"}}
    cells, _ = merged_cells(
        [text("Look.", "a"), text("Half.", "b")],
        [shown, text("Half.", "b", "solution")],
        [text("See.", "a")],
    )
    assert [cell.source for cell in cells] == ["See.", "Half."]
    assert cells[0].attachments == shown.attachments


def test_your_file_survives_when_the_release_drops_it_or_takes_its_name():
    plan = merge({"a.md": b"Old."}, {"a.md": b"Mine.", "b.md": b"Mine."}, {"b.md": b"New."})
    assert plan.changes == {"b.md.release": b"New."} and len(plan.conflicts) == 2


MODULE = b"".join(b"a_long_enough_name_%d = %d\n" % (n, n) for n in range(9))


def test_an_edit_follows_a_file_that_moved():
    plan = merge(
        {"lib/a.py": MODULE},
        {"lib/a.py": MODULE.replace(b"= 1", b"= -1").replace(b"\n", b"\r\n")},
        {"lib/deep/b.py": MODULE.replace(b"= 2", b"= -2")},
    )
    both = MODULE.replace(b"= 1", b"= -1").replace(b"= 2", b"= -2").replace(b"\n", b"\r\n")
    assert (plan.changes, plan.conflicts) == ({"lib/a.py": None, "lib/deep/b.py": both}, [])


@pytest.mark.parametrize(
    ("name", "base", "yours", "release", "changes"),
    [
        (
            "lib/a.py",
            MODULE,
            MODULE.replace(b"= 1", b"= 0"),
            b"b = 1\n",
            {"lib/a.py", "lib/a.py.yours"},
        ),
        ("a.png", b"\x89\0a", b"\x89\0b", b"\x89\0c", {"a.png.release"}),
        ("a.ipynb", b"{}", b"{broken", b"{ }", {"a.ipynb.release"}),
        ("a.toml", b"a = 1\n\n", b"b = 1\na = 1\n\n", b"a = 1\n\nb = 2\n", {"a.toml.release"}),
    ],
)
def test_what_cannot_be_merged_is_kept_side_by_side(name, base, yours, release, changes):
    plan = merge({name: base}, {name: yours}, {name: release})
    assert set(plan.changes) == changes and len(plan.conflicts) == 1
    assert set(({name: yours} | plan.changes).values()) == {yours, release}
