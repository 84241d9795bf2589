"""Explorers for the chapter on the testing framework."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from lib import IID, NormalMean, Problem, Proportion, Test, stat, theta
from lib.checks import Floats
from lib.display import ACCENT, FAINT, GREY, H0, H1, INK, Explorer, Slider, log_axes, shade
from lib.laws import named_law
from lib.testing.simulated import SimulatedTest


def _chance(probability: float) -> str:
    """Three decimals, without passing off a small chance as impossible or a large one as sure."""
    if 0 < probability < 0.0005:
        return "below 0.001"
    return "above 0.999" if probability > 0.9995 else f"{probability:.3f}"


def two_errors() -> Explorer:
    """The two errors of a test that rejects for a large normal mean, and its power function."""
    low, high = -1.5, 2.5
    means = np.linspace(low, high, 241)
    null, other = np.linspace(-0.5, 0, 30), np.linspace(0, 1.5, 90)

    @cache
    def cutoff_test(cutoff: float, n: int) -> tuple[Test | SimulatedTest, Floats, Floats]:
        test = Problem(NormalMean(n), h0=theta <= 0).test(stat > cutoff)
        return test, test.power(null), test.power(other)

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(low, high), ylim=(0, 2.6), xlabel="sample mean", ylabel="density")
        left.set_title("Reject to the right of the cutoff")
        left.plot([], [], color=H0, label="θ = 0")
        left.plot([], [], color=H1, label="θ = θ₁")
        left.legend(loc="upper left")
        right.set(xlim=(null[0], other[-1]), ylim=(-0.03, 1.03), xlabel="θ", ylabel="power β(θ)")
        right.set_title("The same errors, as bars")
        right.axhline(1, color=FAINT, lw=1)

    def draw(left: Axes, right: Axes, cutoff: float, n: int, theta1: float) -> str:
        test, under_h0, under_h1 = cutoff_test(cutoff, n)
        for centre, colour, end in (0, H0, high), (theta1, H1, low):
            law, wrong = named_law("norm", centre, n**-0.5), np.linspace(cutoff, end, 120)
            left.plot(means, law.pdf(means), color=colour)
            shade(left, wrong, law.pdf(wrong), colour)
        left.plot([cutoff, cutoff], [0, 2.6], color=INK, lw=1, ls="--")
        right.plot(null, under_h0, color=H0)
        right.plot(other, under_h1, color=H1)
        miss = test.type2(theta1)
        shade(right, [-0.035, 0.035], test.size, H0)
        shade(right, [theta1 - 0.035, theta1 + 0.035], 1, H1, bottom=1 - miss)
        return (
            f"The size (the type I error at θ = 0) is {_chance(test.size)}. "
            f"The type II error at θ = {theta1:g} is {_chance(miss)}."
        )

    sliders = {
        "cutoff": Slider("Cutoff for the mean", np.arange(11) / 10, default=0.3, format=".1f"),
        "n": Slider("Sample size n", [4, 9, 16, 25, 36], default=16),
        "theta1": Slider("Alternative θ₁", [0.25, 0.5, 0.75, 1], default=0.5),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="Two bell curves overlap, each shaded on the wrong side of a cutoff. Second panel: "
        "an S-shaped power curve with a bar below it at zero and one above it at the alternative.",
        caption="The two errors of a test of θ ≤ 0, for n observations from N(θ, 1).",
    )


def randomising() -> Explorer:
    """The sizes and powers that a binomial test can reach, with and without a coin."""
    alternative = 0.75

    @cache
    def problem(n: int) -> Problem:
        return Problem(Proportion(n), h0=theta == 0.5, h1=theta == alternative)

    @cache
    def cutoff_tests(n: int) -> Floats:
        """The size and power of rejecting on c wins or more, from c = n + 1 down to 1."""
        tests = (problem(n).test(stat >= c) for c in range(n + 1, 0, -1))
        return np.array([(test.size, test.power(alternative)) for test in tests])

    def setup(ax: Axes) -> None:
        ax.set(xlim=(-0.01, 0.32), ylim=(-0.04, 1.04), xlabel="size", ylabel="power at θ = 0.75")
        ax.plot([], [], "o", color=INK, label="cutoff tests")
        ax.plot([], [], "o", color=ACCENT, mfc="none", ms=12, mew=2, label="chosen test")
        ax.plot([], [], color=H0, lw=1, ls="--", label="level α")
        ax.legend(loc="lower right")

    def draw(ax: Axes, alpha: float, n: int, randomise: str) -> str:
        sizes, powers = cutoff_tests(n).T
        test = problem(n).neyman_pearson(alpha)
        wins = round(test.cutoff)
        rule = f"Reject on {wins + 1} or more wins" if wins < n else "Never reject outright"
        if randomise == "yes":
            ax.plot(sizes, powers, color=GREY, lw=1.5)
            rule += f"; on {wins} wins reject with probability {test.gamma:.2f}"
        else:
            test = problem(n).test(stat > wins)
        power = test.power(alternative)
        ax.axvline(alpha, color=H0, lw=1, ls="--")
        ax.plot(sizes, powers, "o", color=INK)
        ax.plot(test.size, power, "o", color=ACCENT, mfc="none", ms=12, mew=2)
        return f"{rule}. The size is {test.size:.3f} and the power is {power:.3f}."

    sliders = {
        "alpha": Slider("Level α", [0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2], default=0.05),
        "n": Slider("Pairs n", [5, 10, 15, 20, 30], default=15),
        "randomise": Slider("Randomise", ["no", "yes"]),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="Dots of power against size climb steeply and then level off. A ring marks the last "
        "dot to the left of the level.",
        caption="Tests of θ = 0.5 against θ = 0.75 that reject for many wins in n pairs.",
    )


def cauchy_ratio() -> Explorer:
    """The most powerful rejection region for one Cauchy observation."""
    x, model = np.linspace(-10, 18, 561), IID(stats.cauchy)

    def setup(ax: Axes) -> None:
        log_axes(ax, "y")
        ax.set(xlim=(x[0], x[-1]), ylim=(0.07, 16), yticks=[0.1, 0.3, 1, 3, 10])
        ax.set(xlabel="observation x", ylabel="likelihood ratio p₁ / p₀")
        ax.axhline(1, color=FAINT, lw=1)
        ax.plot([], [], color=GREY, lw=1.5, ls="--", label="threshold k")
        ax.fill_between([], [], color=H1, alpha=0.25, lw=0, label="reject")
        ax.legend(loc="upper left")

    def draw(ax: Axes, k: float, theta1: float) -> str:
        problem = Problem(model, h0=theta == 0, h1=theta == theta1)
        best = problem.likelihood_ratio_test(k)
        tail = problem.test(stat > stats.cauchy.isf(best.size))
        ax.plot(x, stats.cauchy.pdf(x, theta1) / stats.cauchy.pdf(x), color=INK)
        ax.axhline(k, color=GREY, lw=1.5, ls="--")
        for part in best.region.intervals:
            ax.axvspan(max(part.lo, x[0]), min(part.hi, x[-1]), color=H1, alpha=0.25, lw=0)
        return (
            f"The shaded region has size {best.size:.3f} and power {best.power(theta1):.3f}. "
            f"The right tail of the same size has power {tail.power(theta1):.3f}."
        )

    sliders = {
        "k": Slider("Threshold k", [0.4, 0.5, 1, 1.5, 2, 2.5], default=1),
        "theta1": Slider("Alternative θ₁", [1, 1.5, 2, 2.5, 3], default=2),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="A likelihood ratio dips below one, climbs to a peak and sinks back towards one. "
        "The rejection region is shaded where it exceeds the threshold.",
        caption="The best region for a Cauchy centre of 0 against θ₁, from one observation.",
    )


def posterior_of_the_null() -> Explorer:
    """The prior and posterior probability of θ ≤ 1/2, for wins in fifteen pairs."""
    pairs, halves = 15, np.linspace([0, 0.5], [0.5, 1], 101, axis=1)

    @cache
    def problem(earlier: int, share: float) -> Problem:
        prior = named_law("beta", 1 + earlier * share, 1 + earlier * (1 - share))
        return Problem(Proportion(pairs), h0=theta <= 0.5, prior=prior)

    def setup(left: Axes, right: Axes) -> None:
        for ax, title in (left, "Prior"), (right, "Posterior"):
            ax.set(xlim=(0, 1), ylim=(0, 10.5), xlabel="θ", ylabel="density", title=title)
            ax.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "0.25", "0.5", "0.75", "1"])
            ax.axvline(0.5, color=FAINT, lw=1)
            ax.text(0.04, 9.3, "H₀", color=H0)
            ax.text(0.96, 9.3, "H₁", color=H1, ha="right")

    def draw(left: Axes, right: Axes, earlier: int, share: float, wins: int) -> str:
        before = problem(earlier, share)
        posterior = before.posterior(stat=wins)
        for ax, law in (left, posterior.prior), (right, posterior):
            for half, colour, height in zip(halves, (H0, H1), law.pdf(halves), strict=True):
                ax.plot(half, height, color=colour)
                shade(ax, half, height, colour)
        return (
            f"The probability of H₀ is {_chance(before.w0)} before the data, "
            f"and {_chance(posterior.p0)} after {wins} wins in {pairs} pairs."
        )

    sliders = {
        "earlier": Slider("Earlier pairs", [0, 10, 20, 50, 100], default=10),
        "share": Slider("Share of them won", [0.3, 0.4, 0.5, 0.6, 0.7], default=0.5),
        "wins": Slider("Wins in the 15 new pairs", [5, 7, 9, 11, 13], default=13),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="A prior density and a posterior density, each split at one half into the null and "
        "the alternative. After many wins little of the posterior lies in the null.",
        caption="The probability of a hypothesis is the area over its set.",
    )
