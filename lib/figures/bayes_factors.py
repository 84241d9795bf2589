"""The explorers of the chapter on Bayes factors.

All of them test the mean of a sample from N(θ, 1).
"""

import math
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy import special, stats

from lib import BayesFactor
from lib.checks import Floats, Numbers
from lib.display import (
    ACCENT,
    FAINT,
    GOLD,
    GREY,
    H0,
    H1,
    INK,
    PURPLE,
    Explorer,
    Slider,
    log_axes,
    may_leave,
)
from lib.display.drawing import typeset_log
from lib.laws import named_law

_POINT_NULL, _ONE_SIDED_NULL = "θ = 0", "θ ≤ 0"
_RUNS, _RUNS_DRAWN, _HORIZON = 1000, 25, 1000


def _log_b01(z: Numbers, k: Numbers) -> Numbers:
    """For θ = 0 against θ ~ N(0, τ²), with z = √n x̄ and k = n τ²."""
    return np.log1p(k) / 2 - z**2 * k / (2 * (1 + k))


def _z_score(p: float) -> float:
    """The positive z whose two-sided p-value is p."""
    return -special.ndtri(p / 2)


def _verdict(log_b01: float) -> str:
    b01 = f"B₀₁ = {typeset_log(log_b01)}"
    if abs(log_b01) < 0.05:
        return f"{b01}, which is about even"
    if log_b01 > 0:
        return f"{b01}, in favour of H₀"
    return f"{b01} and B₁₀ = {typeset_log(-log_b01)}, in favour of H₁"


def two_predictions() -> Explorer:
    """The Bayes factor as the ratio of the densities that the hypotheses predict for the mean."""
    x = np.linspace(-2, 2, 321)

    def setup(ax: Axes) -> None:
        ax.set(xlim=(-2, 2), xlabel=r"sample mean $\bar x$", ylabel="predicted density")
        ax.plot([], [], color=H0, label="H₀: θ = 0")
        ax.plot([], [], color=H1, label="H₁: θ ~ N(0, 1)")
        ax.legend(loc="upper left")

    def draw(ax: Axes, n: int, mean: float) -> str:
        null, alternative = (named_law("norm", 0, math.sqrt(v + 1 / n)) for v in (0, 1))
        ax.set_ylim(0, max(1.4, 1.08 * null.pdf(0)))
        ax.axvline(mean, color=GREY, lw=1, ls="--")
        for law, colour in (null, H0), (alternative, H1):
            ax.plot(x, law.pdf(x), color=colour)
            ax.plot(mean, law.pdf(mean), "o", color=colour, clip_on=False)
        log_b01 = null.logpdf(mean) - alternative.logpdf(mean)
        return (
            f"At x̄ = {mean:.1f} the height is {typeset_log(null.logpdf(mean))} under H₀ and "
            f"{alternative.pdf(mean):.3f} under H₁. So {_verdict(log_b01)}."
        )

    sliders = {
        "n": Slider("Sample size n", [1, 2, 5, 10, 20, 50, 100], default=10),
        "mean": Slider("Observed mean x̄", np.arange(13) / 10, default=0.4, format=".1f"),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="A tall narrow bell curve for the null and a low wide one for the alternative, both "
        "centred on zero. A dot on each marks its height at the observed mean.",
        caption="What each hypothesis predicts for the sample mean. The Bayes factor is the ratio "
        "of the two heights at the mean that was observed.",
    )


def two_heights() -> Explorer:
    """The Savage–Dickey ratio, beside the probabilities that it updates."""
    x, n = np.linspace(-2, 2, 201), 10

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(-2, 2), ylim=(0, 2.15), xlabel="θ", ylabel="density", title="Under H₁")
        left.axvline(0, color=FAINT, lw=1)
        left.plot([], [], color=GREY, ls="--", label="prior")
        left.plot([], [], color=H1, label="posterior")
        left.legend(loc="upper left")
        right.set(xlim=(-0.6, 1.6), ylim=(0, 1), ylabel="probability", title="Probability of H₀")
        right.set_xticks([0, 1], ["prior", "posterior"])

    def draw(left: Axes, right: Axes, mean: float, tau: float, w0: float) -> str:
        precision = n + tau**-2
        prior = named_law("norm", 0, tau).pdf(x)
        posterior = named_law("norm", n * mean / precision, precision**-0.5).pdf(x)
        before, after = prior[x.size // 2], posterior[x.size // 2]
        left.plot(x, prior, color=GREY, ls="--")
        left.plot(x, posterior, color=H1)
        left.plot(0, before, "o", color=GREY)
        left.plot(0, after, "o", color=H1, clip_on=False)
        factor = BayesFactor(math.log(after / before))
        for place, height in enumerate([w0, factor.p0(w0)]):
            right.plot([place, place], [0, height], color=H0, lw=60, solid_capstyle="butt")
        return (
            f"The height at zero goes from {before:.3g} to {after:.3g}, so "
            f"{_verdict(factor.log_b01)}. The probability of H₀ goes from {w0:g} to "
            f"{factor.p0(w0):.3f}."
        )

    sliders = {
        "mean": Slider("Observed mean x̄", np.arange(6) / 5, default=0.8, format=".1f"),
        "tau": Slider("Prior width τ", [0.25, 0.5, 1, 2, 4, 8], default=1),
        "w0": Slider("Prior weight w₀", [0.1, 0.5, 0.9], default=0.5),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="A wide prior density and a narrower posterior density, with dots at their heights "
        "above zero. Second panel: bars for the prior and posterior probability of the null.",
        caption="The posterior height at zero over the prior height is B₀₁, here for ten "
        "observations. The bars show the probability of H₀ before and after them.",
    )


def lindley_paradox() -> Explorer:
    """The Bayes factor against the sample size, with the p-value held fixed."""
    sizes = np.geomspace(1, 10**6, 61)

    def setup(ax: Axes) -> None:
        log_axes(ax, "xy")
        ax.set(xlim=(0.7, 1.5e6), ylim=(0.01, 1000), xlabel="sample size n", ylabel="B₀₁")
        ax.axhline(1, color=FAINT, lw=1)
        ax.text(1.2, 300, "favours H₀", color=H0)
        ax.text(1e6, 0.014, "favours H₁", color=H1, ha="right")

    def draw(ax: Axes, p: float, n: int, tau: float) -> str:
        z = _z_score(p)
        log_b01 = _log_b01(z, k=n * tau**2)
        ax.plot(sizes, np.exp(_log_b01(z, k=sizes * tau**2)), color=INK)
        ax.plot(n, math.exp(log_b01), "o", ms=9, color=H0 if log_b01 > 0 else H1)
        return (
            f"With n = {n:,}, a p-value of {p:g} means x̄ = {z / math.sqrt(n):.3g}. "
            f"Then {_verdict(log_b01)}."
        )

    sliders = {
        "p": Slider("Two-sided p-value", [0.1, 0.05, 0.01, 0.005, 0.001], default=0.05),
        "n": Slider("Sample size n", [10**k for k in range(7)], default=10, format=",d"),
        "tau": Slider("Prior width τ", [0.1, 0.3, 1, 2], default=1),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="On logarithmic axes, the Bayes factor dips below 1 for small samples and then rises "
        "along a straight line, far above 1. A dot marks the chosen sample size.",
        caption="The Bayes factor against the sample size. Every point on the curve has the same "
        "p-value.",
    )


def evidence_floors() -> Explorer:
    """The Bayes factor against the prior's width, above the floors that no prior can break."""
    widths = np.geomspace(0.1, 100, 61)
    floors = (
        ("centred normal", ACCENT, "--"),
        ("symmetric unimodal", PURPLE, "-."),
        ("any prior", GOLD, ":"),
    )

    def setup(ax: Axes) -> None:
        log_axes(ax, "xy")
        ax.set(xlim=(0.1, 100), ylim=(0.003, 100))
        ax.set(xlabel="prior width in standard errors, τ√n", ylabel="B₀₁")
        ax.axhline(1, color=FAINT, lw=1)
        for name, colour, dashes in floors:
            ax.plot([], [], color=colour, ls=dashes, lw=1.5, label=f"floor: {name}")
        ax.legend(loc="upper left", handlelength=2)

    def draw(ax: Axes, p: float) -> str:
        z = _z_score(p)
        best_width, overall = math.sqrt(z**2 - 1), math.exp(-(z**2) / 2)
        normal = math.exp(_log_b01(z, k=best_width**2))
        h = np.linspace(1, 6, 1000)  # the best symmetric unimodal prior is uniform on some (−h, h)
        m1 = (stats.norm.cdf(z + h) - stats.norm.cdf(z - h)) / (2 * h)
        symmetric = stats.norm.pdf(z) / m1.max()
        ax.plot(widths, np.exp(_log_b01(z, k=widths**2)), color=INK)
        for level, (_, colour, dashes) in zip((normal, symmetric, overall), floors, strict=True):
            ax.axhline(level, color=colour, ls=dashes, lw=1.5)
        ax.plot(best_width, normal, "o", color=ACCENT)
        return (
            f"At p = {p:g}, B₀₁ is at least {normal:.3g} for centred normal priors, "
            f"{symmetric:.3g} for symmetric unimodal ones and {overall:.3g} for any."
        )

    p_values = [0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001]
    return Explorer(
        draw,
        {"p": Slider("Two-sided p-value", p_values, default=0.1)},
        setup=setup,
        alt="The Bayes factor falls from 1 to a shallow minimum as the prior widens, then rises. "
        "One horizontal line touches the minimum, a second lies just below, and a third lower.",
        caption="The Bayes factor under the prior N(0, τ²), and the least that it can be over "
        "three classes of priors, all at one p-value.",
    )


def optional_stopping() -> Explorer:
    """Experiments that stop as soon as the Bayes factor, or the p-value, looks convincing."""
    n = np.arange(1, _HORIZON + 1)
    drawn = np.unique(np.geomspace(1, _HORIZON, 90).round().astype(int)) - 1
    noise = np.random.default_rng(1).normal(size=(_HORIZON, _RUNS)).cumsum(axis=0) / n[:, None]
    lowest = 1e-3

    @cache
    def evidence(null: str, truth: float) -> tuple[Floats, Floats]:
        """log B10 of every run (columns) after every observation (rows), and the least p yet."""
        k = n[:, None]
        z = np.sqrt(k) * (truth + noise)
        if null == _POINT_NULL:
            return -_log_b01(z, k), 2 * special.ndtr(-np.maximum.accumulate(abs(z))[drawn])
        p0 = special.ndtr(-z * np.sqrt(k / (k + 1)))
        return -special.logit(p0), special.ndtr(-np.maximum.accumulate(z)[drawn])

    def setup(left: Axes, right: Axes) -> None:
        log_axes(left, "xy")
        left.set(xlim=(1, 1100), ylim=(lowest, 400))
        left.set(xlabel="observations n", ylabel="B₁₀", title=f"{_RUNS_DRAWN} of the experiments")
        log_axes(right, "x")
        right.set(xlim=(1, 1100), ylim=(0, 1.3), yticks=np.linspace(0, 1, 5))
        right.set(xlabel="observations n", ylabel="share stopped", title=f"All {_RUNS} experiments")
        right.plot([], [], color=H1, label="B₁₀ ≥ 1/α")
        right.plot([], [], color=PURPLE, ls="-.", label="p ≤ α")
        right.plot([], [], color=INK, ls="--", lw=1, label="α")
        right.legend(loc="upper left", ncols=3, columnspacing=0.8)

    def draw_paths(ax: Axes, log_b10: Floats, threshold: int) -> None:
        """Each path ends where it first reaches the threshold."""
        running, stopped = [], []
        for path in log_b10.T:
            b10 = np.exp(np.clip(path, math.log(lowest / 10), math.log(threshold)))
            crossings = np.flatnonzero(path >= math.log(threshold))
            if crossings.size:
                times = np.append(drawn[drawn < crossings[0]], crossings[0])
                stopped.append(np.column_stack([n[times], b10[times]]))
            else:
                running.append(np.column_stack([n[drawn], b10[drawn]]))
        for paths, colour, width in (running, GREY, 0.6), (stopped, H1, 1.1):
            may_leave(ax.add_collection(LineCollection(paths, colors=colour, linewidths=width)))
        ax.axhline(threshold, color=INK, ls="--", lw=1)
        ax.plot([path[-1, 0] for path in stopped], [threshold] * len(stopped), "o", ms=4, color=H1)

    def draw(left: Axes, right: Axes, null: str, truth: float, threshold: int) -> str:
        log_b10, least_p = evidence(null, truth)
        draw_paths(left, log_b10[:, :_RUNS_DRAWN], threshold)
        by_factor = np.logical_or.accumulate(log_b10 >= math.log(threshold))[drawn].mean(axis=1)
        by_p = np.mean(least_p <= 1 / threshold, axis=1)
        right.axhline(1 / threshold, color=INK, ls="--", lw=1)
        right.plot(n[drawn], by_p, color=PURPLE, ls="-.")
        right.plot(n[drawn], by_factor, color=H1)
        holds = truth == 0 if null == _POINT_NULL else truth <= 0
        return (
            f"H₀ is {'true' if holds else 'false'}. Within {_HORIZON} observations, "
            f"{by_factor[-1]:.1%} of the experiments reach B₁₀ ≥ {threshold} and {by_p[-1]:.1%} "
            f"reach p ≤ {1 / threshold:g}."
        )

    sliders = {
        "null": Slider("Null hypothesis", [_POINT_NULL, _ONE_SIDED_NULL]),
        "truth": Slider("True mean θ", [-0.2, 0, 0.2], default=0.2),
        "threshold": Slider("Threshold 1/α", [5, 10, 20, 100], default=20),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="Jagged paths of the Bayes factor wander below a threshold, and those that reach it "
        "stop. In a second panel, the share of experiments stopped by the Bayes factor and by the "
        "p-value is plotted against the number of observations.",
        caption="Simulated experiments, checked after every observation. One kind stops when B₁₀ "
        "reaches 1/α, and the other when the p-value falls to α.",
    )
