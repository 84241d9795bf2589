"""The read-outs of the sequential explorers, by routes of their own."""

import math

import numpy as np
import pytest
from chapter_modules import numbers
from scipy import stats

from lib import Loss, Proportion, bayes_sequential_test
from lib.figures import sequential_tests as explorers


@pytest.mark.parametrize("k, cost", [(1, 1), (3, 1), (20, 0.1), (10, 5)])
def test_the_drawn_value_function_is_the_librarys(k, cost):
    test = bayes_sequential_test(Proportion(1), 1 / 3, 2 / 3, cost=cost, max_n=k, loss=Loss(27, 27))
    assert f"loss is {test.risk:.2f}." in explorers.backward_induction().readout(k=k, cost=cost)


def test_the_sequence_is_as_wide_as_the_chapters_formula():
    k = 10_000 * 10**2  # so wide a prior that the term in the mean is negligible
    ratio = math.sqrt(math.log((1 + k) / 0.05**2)) / 1.959964
    assert f"{ratio:.2f} times at n = 10,000" in explorers.anytime_intervals().readout(tau=10)


@pytest.mark.parametrize("experiment", range(1, 7))
def test_the_usual_interval_misses_where_a_z_test_rejects_among_the_sizes_shown(experiment):
    totals = np.random.default_rng(5).normal(size=(6, 10_000))[experiment - 1].cumsum()
    p = stats.chi2.sf(totals**2 / np.arange(1, 10_001), 1)
    readout = explorers.anytime_intervals().readout(experiment=experiment)
    assert numbers(readout, "misses θ at # of") == [np.sum(p[9:] <= 0.05)]  # the axis starts at 10


def test_the_fixed_sample_is_the_least_whose_normal_tails_leave_room_for_a_cutoff():
    (fixed,) = numbers(explorers.wald_paths().readout(alpha=0.01), "needs about #")
    n = np.array([fixed - 1, fixed])
    null, other = (stats.norm(p, np.sqrt(p * (1 - p) / n)) for p in (0.5, 0.6))
    assert (null.isf(0.01) <= other.ppf(0.01)).tolist() == [False, True]
