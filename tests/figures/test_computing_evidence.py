"""The read-outs of the explorers on computing the evidence agree with closed forms."""

import numpy as np
import pytest
from chapter_modules import numbers
from scipy import stats
from scipy.special import betaln

from lib.figures import computing_evidence as figures


@pytest.mark.parametrize(("n", "a"), [(10, 1), (100, 5), (1000, 3)])
def test_the_errors_of_laplace_and_bic_are_those_of_the_beta_integral(n, a):
    readout = figures.laplace_and_bic().readout(n=n, a=a)
    powers = np.array([0.1, 0.9]) * n + a - 1
    mode = powers / powers.sum()
    integral = betaln(*(powers + 1))
    laplace = powers @ np.log(mode) + np.log(2 * np.pi * mode.prod() / powers.sum()) / 2
    bic = n * (0.1 * np.log(0.1) + 0.9 * np.log(0.9)) - np.log(n) / 2
    of_laplace, of_bic = numbers(readout, "log m by #, and BIC misses it by #")
    assert of_laplace == pytest.approx(abs(laplace - integral), abs=6e-5)
    assert of_bic == pytest.approx(abs(bic - integral + betaln(a, a)), abs=6e-3)


def test_the_posterior_is_a_perfect_proposal():
    readout = figures.choosing_a_proposal().readout(scale=1)
    assert numbers(readout, "from # to #. Runs flagged as unreliable: #") == [0, 0, 0]


@pytest.mark.parametrize("scale", [1.5, 3, 10])
def test_wide_proposals_have_the_predicted_spread(scale):
    readout = figures.choosing_a_proposal().readout(scale=scale)
    low, high = numbers(readout, "from # to #")
    error = np.sqrt((scale**2 / np.sqrt(2 * scale**2 - 1) - 1) / 4000)
    assert -4 * error < low < 0 < high < 4 * error
    assert high - low > error


def test_heavy_tails_rescue_a_narrow_proposal():
    explorer = figures.choosing_a_proposal()
    pattern = "from # to #. Runs flagged as unreliable: #"
    low, _, flagged = numbers(explorer.readout(scale=0.3), pattern)
    assert low < -0.1 and flagged >= 8
    readout = explorer.readout(scale=0.3, tails="Student t, 4 df")
    assert numbers(readout, "from # to #") == pytest.approx([0, 0], abs=0.1)


@pytest.mark.parametrize("tau", [0.1, 100, 1000])
def test_the_harmonic_mean_is_right_only_under_a_narrow_prior(tau):
    readout = figures.harmonic_mean().readout(tau=tau, draws=10_000)
    exact, low, high = numbers(readout, "is #. The five estimates run from # to #")
    truth = stats.norm.logpdf(0.5, scale=np.sqrt(tau**2 + 0.1))
    assert exact == pytest.approx(truth, abs=6e-3)
    if 10 * tau**2 < 1:
        assert [low, high] == pytest.approx([truth, truth], abs=0.03)
    else:
        assert low > truth + 2


@pytest.mark.parametrize(("centre", "draws"), [(0, 1000), (1, 10_000), (2.5, 100_000)])
def test_the_height_from_draws_is_within_its_error(centre, draws):
    readout = figures.height_from_draws().readout(centre=centre, draws=draws)
    pattern = "is #. The draws give #, with standard error #"
    exact, estimate, error = numbers(readout, pattern)
    assert exact == pytest.approx(np.log(5) - centre**2 / 2, abs=6e-3)
    assert estimate == pytest.approx(exact, abs=4 * error + 0.01)


def test_a_hundred_times_the_draws_reach_less_than_two_deviations_further():
    explorer = figures.height_from_draws()
    assert "The draws give" in explorer.readout(centre=3, draws=1000)
    assert "Too few draws" in explorer.readout(centre=4, draws=1000)
    assert "Too few draws" in explorer.readout(centre=5, draws=100_000)
