"""The read-outs of the explorers on analysing data agree with direct calculations."""

import numpy as np
import pytest
from chapter_modules import numbers
from scipy import integrate, optimize, stats

from lib import all_subsets, bf, datasets
from lib.figures import analysing_your_data as figures


@pytest.mark.parametrize(("scale", "h1"), [(0.05, "δ ≠ 0"), (2, "δ > 0"), (20, "δ ≠ 0")])
def test_the_sleep_trial_averages_the_noncentral_t_density(scale, h1):
    sleep = datasets.sleep()
    t = stats.ttest_rel(sleep["drug2"], sleep["drug1"]).statistic
    one_sided = h1 == "δ > 0"
    effects = np.linspace(0 if one_sided else -1, 4, 2001)
    prior = stats.cauchy.pdf(effects, scale=scale) * (2 if one_sided else 1)
    joint = prior * stats.nct.pdf(t, 9, effects * np.sqrt(10))
    m1 = integrate.simpson(joint, x=effects)
    readout = figures.prior_width().readout(scale=scale, h1=h1)
    b10, median = numbers(readout, "B₁₀ = #. .* is #")
    assert b10 == pytest.approx(m1 / stats.t.pdf(t, 9), rel=5e-3)
    below = integrate.cumulative_trapezoid(joint, effects, initial=0) / m1
    assert median == pytest.approx(np.interp(0.5, below, effects), abs=0.005)


@pytest.mark.parametrize(("risk", "harm", "a"), [(2, 8, 1), (12, 4, 100), (17, 8, 1), (5, 2, 10)])
def test_aspirin_is_taken_when_its_expected_benefit_covers_the_harm(risk, harm, a):
    readout = figures.who_should_take_it().readout(risk=risk, harm=harm, a=a)
    prevented, limit = 1 - (a + 104) / (a + 188), max(1 - harm / risk, 0)
    pays, size, turn = numbers(readout, "probability #. .* is # per 1000, .* risk of #")
    assert pays == pytest.approx(stats.beta.cdf(limit / (1 + limit), a + 104, a + 189), abs=0.005)
    assert size == pytest.approx(abs(risk * prevented - harm), abs=0.005)
    assert turn == pytest.approx(harm / prevented, abs=0.05)
    assert ("do not take" in readout) == ("net loss" in readout) == (risk * prevented < harm)


@pytest.mark.parametrize(
    ("state", "g", "weights"),
    [
        ({"g": "mixed", "equal": "sizes"}, None, "beta-binomial"),
        ({"g": "10,000", "equal": "models"}, 10_000, "uniform"),
    ],
)
def test_the_crime_sliders_set_both_priors(state, g, weights):
    crime = datasets.uscrime(logs=True)
    subsets = all_subsets(crime.drop(columns="y"), crime["y"], g, model_prior=weights)
    readout = figures.robust_predictors().readout(**state)
    size, best, schooling = numbers(readout, "predictors is #. .*, and probability #. .* Ed with #")
    assert size == pytest.approx(subsets.size_probs @ np.arange(16), abs=0.05)
    assert best == pytest.approx(np.exp(subsets.log_probs.max()), abs=5e-4)
    assert schooling == pytest.approx(subsets.inclusion["Ed"], abs=5e-4)


def chance_of_reaching(b10, n, effect):
    if bf.ttest_from_t(0, n).b10 >= b10:
        return 1
    cutoff = optimize.brentq(lambda t: bf.ttest_from_t(t, n).b10 - b10, 0, 20)
    return stats.ncf.sf(cutoff**2, 1, n - 1, n * effect**2 + 1e-12)


@pytest.mark.parametrize(("effect", "threshold"), [(0.2, 3), (1.2, 30), (0.8, 6)])
def test_the_planned_sizes_are_the_least_that_suffice(effect, threshold):
    readout = figures.chances_of_evidence().readout(effect=effect, threshold=threshold)
    present, absent = numbers(readout, "takes n = # if .* and n = # if")
    short, enough = (chance_of_reaching(threshold, n, effect) for n in (present - 1, present))
    assert short < 0.8 <= enough
    short, enough = (1 - chance_of_reaching(1 / threshold, n, 0) for n in (absent - 1, absent))
    assert short < 0.8 <= enough


@pytest.mark.parametrize(("effect", "threshold"), [(0.1, 3), (1.2, 30)])
def test_the_drawn_chances_are_right(effect, threshold):
    figure = figures.chances_of_evidence().figure(effect=effect, threshold=threshold)
    for ax, truth in zip(figure.axes, (effect, 0), strict=True):
        (sizes, for_h0), (_, for_h1) = (line.get_data() for line in ax.lines[-3:-1])
        for n, low, high in zip(sizes[20::20], for_h0[20::20], for_h1[20::20], strict=True):
            expected = [chance_of_reaching(b10, n, truth) for b10 in (1 / threshold, threshold)]
            assert [1 - low, high] == pytest.approx(expected, abs=1e-4)
