"""Formulas typeset at build time, and read back as text for the search index."""

import json

import pytest

from lib.publish.extension.maths import Typesetter
from lib.publish.extension.reading import things
from lib.publish.extension.reading.cell_extras import field_labels
from lib.publish.extension.reading.markup import parse, plain_text
from lib.publish.read.course import Page


@pytest.fixture(scope="module")
def typesetter(tmp_path_factory):
    return Typesetter(tmp_path_factory.mktemp("formulas"))


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"B_{01} = \sqrt{1 + k}", "B₀₁ = √(1+k)"),
        (r"\frac{\bar x}{n^2 + 1} \le \theta_{\max}", "x̄/(n²+1) ≤ θ_max"),
        (r"\text{<b>} \log x", "<b> log x"),
    ],
)
def test_a_formula_reads_as_one_line_of_text(typesetter, tex, text):
    assert plain_text(parse(typesetter.typeset(tex, False))) == text


def test_comments_and_solutions_are_not_searched(tmp_path):
    article = parse(
        '<div><section id="s"><h2>Sums</h2><!-- to do --><p>Add.</p>'
        '<div class="box theorem" id="t"><!-- check --><p>So.</p></div>'
        '<details class="box solution" id="a"><p>Seven.</p></details></section></div>'
    )
    found = things.find(article, Page("one", tmp_path / "one.ipynb"))
    assert [thing.entry() for thing in found] == [
        ["section", "Sums", "s", ["Add."]],
        ["theorem", "Theorem", "t", ["So."]],
    ]


def test_a_macro_holds_on_its_own_page_only(typesetter):
    preamble = json.dumps([{"one": "1"}, [[r"\def\half{\one/2}", False]]])
    assert plain_text(parse(typesetter.typeset(r"\half", False, preamble))) == "1/2"
    with pytest.raises(ValueError, match=r"Undefined control sequence \\half"):
        typesetter.typeset(r"\half", False)


def test_a_later_build_keeps_earlier_formulas_and_their_glyphs(tmp_path):
    first = Typesetter(tmp_path)
    theta = first.typeset(r"\theta", False)
    first.finish()
    second = Typesetter(tmp_path)
    assert second.typeset(r"\theta", False) == theta
    assert "_engine" not in vars(second)
    second.typeset(r"\pi", False)
    assert {"mjx-c1D703", "mjx-c1D70B"} <= set(second.finish().split("."))


@pytest.mark.parametrize(
    ("comment", "parts", "labels", "note"),
    [
        ("# B01, if a < b", 1, ["B<sub>01</sub>, if a &lt; b"], ""),
        ("# a pair: (P(A, B), power), to 3 places", 2, ["P(A, B)", "power"], "to 3 places"),
        ("# both ends", 2, ["part 1", "part 2"], "both ends"),
        ("", 1, ["your answer"], ""),
    ],
)
def test_fields_are_named_by_the_comment_on_the_check(comment, parts, labels, note):
    assert field_labels(f'check("ex", ...)  {comment}', parts) == (labels, note)
