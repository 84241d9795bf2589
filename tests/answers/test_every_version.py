"""Each version's answer agrees with the worked solution, and its text has no stale number."""

from itertools import islice

import pytest
from sample_course import ROOT

from lib.publish.assignments.exercises import exercises
from lib.publish.assignments.trial import try_versions
from lib.publish.read.course import Course

VARYING = {label: each for label, each in exercises(Course(ROOT)).items() if each.varies}


@pytest.mark.parametrize("label", VARYING)
def test_versions(label):
    exercise = VARYING[label]
    assert try_versions(exercise, solved=1) == 30
    book = exercise.versions.book.answer
    for _, answer in islice(exercise.versions.marked("trial"), 30):
        assert not answer.judge(book.right).correct
        for message, slip in answer.slips.items():
            assert answer.judge(slip) == (False, f"Not yet. {message}")


@pytest.mark.slow
@pytest.mark.parametrize("label", VARYING)
def test_many_versions_by_the_solutions_own_route(label):
    assert try_versions(VARYING[label], 100) >= 30
