import math

import numpy as np
import pytest
from matplotlib.figure import Figure

from lib import bf

PATH = bf.sequential_binomial([1] * 2000)  # B10 passes the largest float
CURVE = bf.sensitivity(bf.ttest_from_t, 2.5, 40)
STUDY = bf.design_binomial(0.6)
GROUPS = {"y": [1, 2, 4, 5, 7, 9, 9, 12], "a": list("aaabbbcc")}


def drawn(result):
    ax = result.plot(Figure().subplots())
    ax.figure.draw_without_rendering()
    return ax


@pytest.mark.parametrize(("result", "x"), [(PATH, PATH.n), (CURVE, CURVE.scales)])
def test_evidence_is_drawn_on_a_scale_of_powers_of_ten(result, x):
    line = drawn(result).lines[0]
    assert line.get_xdata() == pytest.approx(x)
    assert line.get_ydata() == pytest.approx(result.factors.log_b10 / math.log(10))


def test_the_evidence_axis_is_labelled_in_factors():
    labels = {label.get_position()[1]: label.get_text() for label in drawn(CURVE).get_yticklabels()}
    assert (labels[-1], labels[0], labels[1]) == ("1/10", "1", "10")


def test_one_sample_size_is_drawn_as_bars():
    chances = STUDY.fixed(200)
    heights = [bar.get_height() for bar in drawn(chances).patches]
    assert heights == [chances.compelling, chances.inconclusive, chances.misleading]


@pytest.mark.parametrize("result", [STUDY.fixed([50, 200]), STUDY.sequential(200)])
def test_curves_end_at_the_chances_of_the_largest_n(result):
    ends = [line.get_ydata()[-1] for line in drawn(result).lines]
    expected = np.c_[result.compelling, result.inconclusive, result.misleading][-1]
    assert ends == pytest.approx(expected)


@pytest.mark.parametrize(
    "estimate",
    [
        bf.ttest_from_t(2.5, 40).estimate,
        bf.binomial(3, 10, alternative="less").estimate,
        bf.correlation_from_r(0.9, 10).estimate,
        bf.two_proportions(3, 10, 8, 12).estimate,
        bf.goodness_of_fit([3, 9, 20]).estimate,
        bf.regression("y ~ a", GROUPS).estimate["a[c]"],
        bf.regression_from_r2(0.3, 50, 1).estimate,
        bf.anova("y ~ a", GROUPS).estimate["a[c]"],
    ],
    ids=lambda estimate: estimate.name,
)
def test_the_posterior_is_drawn_with_95_percent_of_it_over_the_interval(estimate):
    _, posterior, _ = drawn(estimate).lines
    x, density = posterior.get_data()
    low, high = estimate.interval()
    inside = (low <= x) & (x <= high)
    assert np.trapezoid(density[inside], x[inside]) == pytest.approx(0.95, abs=0.01)


def test_several_effects_are_drawn_as_intervals_and_several_factors_as_bars():
    result = bf.anova("y ~ a", GROUPS)
    ax, levels = drawn(result.estimate), ["a[a]", "a[b]", "a[c]"]
    assert [label.get_text() for label in ax.get_yticklabels()] == levels
    ends = np.array(ax.collections[0].get_segments())[:, :, 0]
    assert ends == pytest.approx(np.array([result.estimate[x].interval() for x in levels]))
    heights = [bar.get_height() for bar in drawn(result.pairwise()).containers[0]]
    assert heights == pytest.approx(result.pairwise().log_b10.to_numpy() / math.log(10))


def test_a_bar_just_above_the_threshold_leaves_room_for_its_label():
    result = bf.anova("y ~ a", GROUPS)
    ax = result.plot(Figure(figsize=(4, 2.5)).subplots(), threshold=result["a"].b10 / 2.5)
    ax.figure.draw_without_rendering()
    assert ax.texts[0].get_window_extent().y1 < ax.bbox.y1
