"""The explorers of the chapter on sequential tests."""

import math
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from scipy import special, stats

from lib import LikelihoodRatioTest, NormalMean, Proportion, confidence_sequence, sprt
from lib.checks import Floats
from lib.display import (
    ACCENT,
    GREY,
    H0,
    H1,
    INK,
    PURPLE,
    Explorer,
    Slider,
    log_axes,
    may_leave,
    shade,
)


def wald_paths() -> Explorer:
    """Runs of the SPRT of 0.5 against 0.6, and its expected sample size at each θ."""
    thetas, shown = np.linspace(0.4, 0.7, 61), 1200
    uniforms = np.random.default_rng(4).random((8, shown))

    @cache
    def design(alpha: float) -> tuple[LikelihoodRatioTest, Floats]:
        test = sprt(Proportion(1), 0.5, 0.6, alpha0=alpha, alpha1=alpha)
        return test, test.expected_n(thetas)

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(0, shown), ylim=(-8, 8), xlabel="observations $n$", ylabel=r"$\log B_{10}$")
        right.set(xlim=(0.4, 0.7), ylim=(0, 1600), xlabel="true θ", ylabel="expected observations")
        right.plot([], [], color=INK, label="sequential")
        right.plot([], [], color=PURPLE, ls="--", label="fixed")
        right.legend(loc="upper center", ncols=2, columnspacing=1)

    def draw(left: Axes, right: Axes, theta: float, alpha: float) -> str:
        test, expected = design(alpha)
        for threshold, colour in zip(test.log_thresholds[0], (H0, H1), strict=True):
            left.axhline(threshold, color=colour)
        for outcomes in uniforms < theta:
            run = test.run(outcomes)
            steps = np.where(outcomes[: run.n], math.log(0.6 / 0.5), math.log(0.4 / 0.5))
            colour = {"accept": H0, "reject": H1, "continue": GREY}[run.decision]
            left.plot(np.append(0, steps.cumsum()), color=colour, lw=0.6)
        fixed = math.ceil((stats.norm.isf(alpha) * (0.5 + math.sqrt(0.24)) / 0.1) ** 2)
        right.plot(thetas, expected, color=INK)
        right.axhline(fixed, color=PURPLE, ls="--")
        right.plot(theta, mean := test.expected_n(theta), "o", color=ACCENT)
        return (
            f"At θ = {theta:g} the test rejects with probability {test.power(theta):.3f}, after "
            f"{mean:,.0f} observations on average. A fixed sample needs about {fixed:,}."
        )

    sliders = {
        "theta": Slider("True θ", [0.45, 0.5, 0.525, 0.55, 0.575, 0.6, 0.65], default=0.6),
        "alpha": Slider("Both error targets", [0.1, 0.05, 0.01, 0.001], default=0.05),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="Jagged paths start at zero and end on one of two horizontal lines. A second panel "
        "shows the expected number of observations as a hump, beside a level line.",
        caption="Eight simulated runs of the test of θ = 0.5 against θ = 0.6, and its exact "
        "expected sample size. A grey run has not yet stopped. The fixed sample has the same "
        "error targets.",
    )


def backward_induction() -> Explorer:
    """The value function for θ = 1/3 against 2/3, and where it says to go on."""
    loss, most, cells = 27, 20, 60  # an observation moves the log odds by log 2, or 60 cells
    w = special.expit(np.arange(-9 * cells, 9 * cells + 1) * math.log(2) / cells)
    stop = loss * np.minimum(w, 1 - w)
    success = (w / 3 + (1 - w) * 2 / 3)[cells:-cells]

    @cache
    def value(cost: float, k: int) -> Floats:
        risk = stop.copy()
        if k:
            ahead = value(cost, k - 1)
            going_on = cost + success * ahead[: -2 * cells] + (1 - success) * ahead[2 * cells :]
            risk[cells:-cells] = np.minimum(stop[cells:-cells], going_on)
        return risk

    def interval(cost: float, k: int) -> tuple[float, float]:
        inside = w[value(cost, k) < stop]
        return (inside[0], inside[-1]) if inside.size else (0.5, 0.5)

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(0, 1), ylim=(0, 17), xlabel="probability $w$ of H₀", ylabel="expected loss")
        left.plot(w, stop, color=GREY, ls="--", label="$V_0$")
        left.plot([], [], color=INK, label="$V_k$")
        left.legend(loc="upper center", ncols=2)
        right.set(xlim=(0, most), xlabel="observations left $k$", ylabel="$w$")
        right.set_xticks(range(0, most + 1, 5))
        right.set(ylim=(-0.12, 1.12), yticks=np.linspace(0, 1, 6))
        right.text(most / 2, 1.06, "accept H₀", color=H0, ha="center", va="center")
        right.text(most / 2, -0.06, "reject H₀", color=H1, ha="center", va="center")

    def draw(left: Axes, right: Axes, k: int, cost: float) -> str:
        left.plot(w, value(cost, k), color=INK)
        shade(left, w, stop, ACCENT, bottom=value(cost, k))
        lows, highs = np.transpose([interval(cost, j) for j in range(most + 1)])
        for bottom, top, colour in (highs, 1, H0), (lows, highs, ACCENT), (0, lows, H1):
            shade(right, range(most + 1), top, colour, bottom)
        right.plot([k, k], [lows[k], highs[k]], color=INK, marker="_", clip_on=False)
        advice = f"go on if w is between about {lows[k]:.2f} and {highs[k]:.2f}"
        return (
            f"With {k} left, {advice if lows[k] < highs[k] else 'stop whatever w is'}. "
            f"From even odds the least expected loss is {value(cost, k)[w.size // 2]:.2f}."
        )

    sliders = {
        "k": Slider("Observations left k", [0, 1, 2, 3, 5, 10, 20], default=1),
        "cost": Slider("Cost of an observation c", [0.1, 0.25, 0.5, 1, 2, 5], default=1),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="A tent-shaped loss of stopping, with a lower curve that cuts off its peak. A second "
        "panel divides the probability of the null into zones for rejecting, going on and "
        "accepting.",
        caption="Backward induction for θ = 1/3 against θ = 2/3, when either error costs 27. The "
        "test goes on wherever the least expected loss is below that of stopping, which "
        "is shaded green in both panels.",
    )


def anytime_intervals() -> Explorer:
    """A confidence sequence for a normal mean, beside the intervals for a fixed n."""
    samples = np.random.default_rng(5).normal(size=(6, 10_000))
    n = np.arange(1, samples.shape[1] + 1)
    drawn = np.unique(np.geomspace(1, n.size, 400).astype(int)) - 1
    usual, first = stats.norm.isf(0.025) / np.sqrt(n), 10

    def setup(ax: Axes) -> None:
        log_axes(ax, "x")
        ax.set(xlim=(first, n.size), ylim=(-1.2, 1.2), xlabel="observations $n$", ylabel="θ")
        ax.axhline(0, color=INK, lw=1)
        ax.plot([], [], color=ACCENT, label="confidence sequence")
        ax.plot([], [], color=PURPLE, lw=1, label="usual interval")
        ax.legend(loc="upper right")

    def draw(ax: Axes, tau: float, experiment: int) -> str:
        band = confidence_sequence(NormalMean(1), samples[experiment - 1], prior=stats.norm(0, tau))
        may_leave(ax.plot(n[drawn], np.transpose([band.low, band.high])[drawn], color=ACCENT))
        ends = np.transpose([band.mean - usual, band.mean + usual])
        may_leave(ax.plot(n[drawn], ends[drawn], color=PURPLE, lw=1))
        missed = (n >= first) & (abs(band.mean) >= usual)
        escaped = (n >= first) & ((band.low >= 0) | (band.high <= 0))
        ticks = 10 ** np.unique(np.round(200 * np.log10(n[missed])) / 200)  # without overlaps
        ax.plot(ticks, np.full(ticks.size, -1.1), "|", color=PURPLE)
        ratio = (band.high - band.mean) / usual
        return (
            f"The usual interval misses θ at {missed.sum():,} of the sample sizes shown, and "
            f"the sequence at {escaped.sum():,} of them. The sequence is "
            f"{ratio[99]:.2f} times as wide at n = 100, and {ratio[-1]:.2f} times at n = 10,000."
        )

    sliders = {
        "tau": Slider("Prior width τ", [0.03, 0.1, 0.3, 1, 10], default=1),
        "experiment": Slider("Experiment", range(1, 7)),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="Two pairs of jagged curves close in on zero as the sample grows. The pair for the "
        "confidence sequence lies outside the pair for the usual interval.",
        caption="Both kinds of 95% interval, for simulated N(0, 1) data and the prior N(0, τ²). "
        "Ticks along the bottom mark where the usual interval misses the true mean.",
    )
