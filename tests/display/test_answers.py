import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lib.display import Answer, Answers, answers, replies, reveal


@given(st.floats(1e-200, 1e200), st.sampled_from([-1, 1]), st.integers(3, 17))
def test_any_rounding_to_three_digits_or_more_passes(size, sign, digits):
    answer = Answer(sign * size)
    assert answer.judge(float(f"{sign * size:.{digits}g}")).correct
    assert not answer.judge(1.011 * sign * size).correct


@pytest.mark.parametrize("value", [857, 857.0, np.int32(857), np.array(857), [857], Fraction(857)])
def test_a_whole_number_may_be_of_any_type(value):
    assert Answer(np.int64(857)).judge(value).correct


@pytest.mark.parametrize(
    ("answer", "value", "words"),
    [
        (Answer(12345), 12346, "not the answer"),
        (Answer(857), 856.6, "whole number"),
        (Answer(0.04321), 4.32, "percentage"),
        (Answer(0.04321), 0.043, "3 significant digits"),
        (Answer(-1.645), 1.645, "sign"),
        (Answer(0.0), 0.001, "not the answer"),
        (Answer(14.68, {"Upside down.": 1 / 14.68}), 0.068, "Upside down."),
        (Answer((0.25, 7)), (7, 0.25), "wrong order"),
        (Answer((0.25, 7)), (0.25, 8), "Not yet. Part 2:"),
        (Answer((0.25, 7)), 0.25, "asks for 2 numbers"),
        (Answer(0.5, tolerance=0.02), 0.53, "within 0.02"),
    ],
)
def test_a_wrong_answer_gets_a_hint(answer, value, words):
    correct, message = answer.judge(value)
    assert not correct
    assert words in message


@pytest.mark.parametrize(
    ("answer", "value", "reply"),
    [
        (Answer(0.364, {"Even odds.": 0.125}), 0.1, "That is not the answer; check your working."),
        (Answer(0.364, {"Even odds.": 0.125}), 0.12, "Even odds."),
        (Answer(0.364, {"Even odds.": 0.125}), 0.13, "Even odds."),
        (Answer(0.364, {"A slip.": 0.358}), 0.36, "That is close; give 3 significant digits"),
        (Answer((0.286, 1.4)), (0.286, 1), "Part 2: That is not the answer"),
        (Answer((0.286, 1.4)), (0.29, 1.4), "Part 1: That is close"),
    ],
)
def test_a_slip_or_a_near_miss_is_named_only_if_two_digits_fit(answer, value, reply):
    assert answer.judge(value).message.startswith(f"Not yet. {reply}")


@pytest.mark.parametrize(
    ("right", "typed"),
    [
        *((4 / 11, text) for text in ("0.364", " 0,364", ".364", "4/11", "4 / 11", "36,4 %")),
        *((-6.03e-5, text) for text in ("−6.03e-05", "-6.03 × 10^-5", "-6,03E-5")),
        *((-6.03e-5, text) for text in ("–6.03×10⁻⁵", "-6.03*10**-5", "-6.03 x 10^(-5)")),
        *((4 / 11, text) for text in ("≈0.364", "~ .364", "p = 0.364", "0.8/2.2 = 0.364")),
        *((1250, text) for text in ("1,250", "1 250", "1250.0")),
        *((right, "1,250") for right in (1.25, 1250.0)),
        *(((0.5, 7), text) for text in ("0.5, 7", "(1/2,7)", "0,5; 7", ("50%", 7))),
    ],
)
def test_text_is_read_as_people_write_numbers(right, typed):
    assert Answer(right).judge(typed).correct


@pytest.mark.parametrize(
    "value", ["", "about 3", "1/0", "3 4", "3²", np.nan, np.inf, 3j, {}, len, b"3"]
)
def test_what_is_no_number_is_told_so(value):
    assert Answer(3.0).judge(value).message.startswith("Not yet. That is not a number")


@pytest.mark.parametrize("values", [(), (None,), (...,), ((1, None),), ([],)])
def test_no_answer_is_no_error(values, capsys):
    check = Answers()
    check.add("ex-pair")(lambda: Answer((1, 2)))
    check("ex-pair", *values)
    assert capsys.readouterr().out.startswith("Not answered yet")


def test_the_data_for_a_page_are_one_json_value_that_replies_alike():
    answer = Answer((0.25, 7), {"Halved.": (0.125, 7)})
    table = replies.unseal(json.loads(json.dumps(answer.for_page())))
    assert replies.reply(table, [0.125, 7]) == "Not yet. Halved."


def test_a_simulated_answer_has_a_tolerance():
    assert Answer(0.5, tolerance=0.02).judge(0.515).correct


@pytest.mark.parametrize(
    ("right", "slips"),
    [(1.0, {"a": 1.004}), (3, {"a": 3}), (1.0, {"a": 2.0, "b": 2.001}), ((1, 2), {"a": 1})],
)
def test_a_slip_that_cannot_be_recognised_is_refused(right, slips):
    with pytest.raises(ValueError, match="The slip"):
        Answer(right, slips)


def test_checking_is_lazy_and_explains_misuse(capsys):
    check, calls = Answers(), []

    @check.add("ex-pair")
    def _pair():
        calls.append(1)
        return Answer((1, 2))

    check("ex-pair", ...)
    check("ex-pair", (1, ...))
    assert capsys.readouterr().out.count("Not answered yet") == 2
    assert calls == []
    check("ex-pair", 1, 2)
    check("ex-pair", np.array([1, 2]))
    assert (capsys.readouterr().out, calls) == ("Correct.\nCorrect.\n", [1])
    with pytest.raises(ValueError, match="'ex-pear'; give one of ex-pair"):
        check("ex-pear", ...)
    with pytest.raises(ValueError, match="already"):
        check.add("ex-pair")(_pair)


def test_reveal_folds_in_a_kernel_and_prints_in_the_book(monkeypatch, capsys):
    shown = []
    monkeypatch.setattr(answers, "in_kernel", lambda: True)
    monkeypatch.setattr(answers, "display", lambda bundle, raw: shown.append(bundle))
    for static in "", "1":
        monkeypatch.setenv("BAYES_COURSE_STATIC", static)
        reveal("a < b", 2)
    (bundle,) = shown
    assert bundle["text/plain"] + "\n" == capsys.readouterr().out == "a < b\n2\n"
    assert bundle["text/html"].startswith("<details>")
    assert "a &lt; b" in bundle["text/html"]
