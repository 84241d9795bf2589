"""Pictures of a Bayes factor against its prior, as data arrive, and before a study begins."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from lib.bf.design.analysis import Chances, Stopping, as_threshold
from lib.bf.paths import EvidencePath
from lib.bf.prior_sensitivity import Sensitivity
from lib.display.plots.dispatch import drawing
from lib.display.style import GREY, H0, H1, INK
from lib.testing.effects import Effect, Effects

_LOG_10 = math.log(10)


@drawing(Effect)
def prior_and_posterior(effect: Effect, ax: Axes, *, level: float = 0.95) -> None:
    """The densities of the effect under H1, with the credible interval shaded."""
    low, high = effect.interval(level)
    start, end = effect.interval(0.998)
    shown = [start, end] if effect.null is None else [start, end, effect.null]
    margin = (max(shown) - min(shown) or 1) / 8
    whole = np.linspace(min(shown) - margin, max(shown) + margin, 121)
    x = np.unique([*whole, *np.linspace(start, end, 81), low, high])
    x = x[x != effect.null]  # H1 leaves out this point, which would cut a notch in the curves
    if effect.prior is not None:
        at = f" at σ = {effect.prior.sigma:.3g}" if hasattr(effect.prior, "sigma") else ""
        ax.plot(x, effect.prior.pdf(x), color=GREY, ls="--", label=f"prior{at}")
    density, inside = effect.posterior.pdf(x), (low <= x) & (x <= high)
    ax.plot(x, density, color=H1, label="posterior")
    interval = f"{100 * level:g}% interval"
    ax.fill_between(x[inside], density[inside], color=H1, alpha=0.2, lw=0, label=interval)
    if effect.null is not None:
        ax.axvline(effect.null, color=H0, lw=1)
    ax.set_xlabel(effect.name.removeprefix("the "), parse_math=False)
    ax.set(ylabel="density under $H_1$", ylim=(0, None))
    _legend_above(ax)


@drawing(Effects)
def intervals(effects: Effects, ax: Axes, *, level: float = 0.95) -> None:
    """Each effect's median and credible interval. A grand mean, which has no null, is left out."""
    shown = {name: effect for name, effect in effects.items() if effect.null is not None}
    rows, ends = np.arange(len(shown)), [effect.interval(level) for effect in shown.values()]
    ax.hlines(rows, *np.transpose(ends), color=H1, label=f"{100 * level:g}% interval")
    ax.plot([effect.median for effect in shown.values()], rows, "o", color=H1, label="median")
    for null in {effect.null for effect in shown.values()}:
        ax.axvline(null or 0, color=H0, lw=1)
    ax.set_yticks(rows, map(str, shown), parse_math=False)
    ax.set(xlabel="effect under $H_1$", ylim=(len(shown) - 0.5, -0.5))
    _legend_above(ax)


@drawing(Sensitivity)
def against_the_prior(result: Sensitivity, ax: Axes, *, threshold: float = 10) -> None:
    """B10 against the prior's scale, with the chosen prior marked."""
    order = np.argsort(result.scales)
    ax.plot(result.scales[order], result.factors.log_b10[order] / _LOG_10, color=INK)
    if result.by_centre is not None:
        others = result.by_centre.log_b10[:, order].T / _LOG_10
        lines = ax.plot(result.scales[order], others, color=GREY, lw=0.7, alpha=0.7, zorder=1)
        lines[0].set_label("other centres")
    chosen = result.chosen.log_b10 / _LOG_10
    ax.plot(result.chosen_scale, chosen, "o", color=INK, label="chosen prior")
    if result.by_centre is not None:  # a narrow prior far from the data would flatten the rest
        bottom, top = max(ax.get_ylim()[0], min(chosen, 0) - 3), max(others.max(), chosen)
        ax.set_ylim(bottom, top + (top - bottom) / 20)
    ax.set(xscale="log", xlabel=result.parameter)
    ax.xaxis.set_major_formatter("{x:g}")
    evidence_axis(ax, threshold)


@drawing(EvidencePath)
def as_data_arrive(path: EvidencePath, ax: Axes, *, threshold: float = 10) -> None:
    """B10 against the number of observations."""
    marker = "." if path.n.size <= 60 else ""
    ax.plot(path.n, path.factors.log_b10 / _LOG_10, color=INK, marker=marker)
    _sample_size_axis(ax)
    evidence_axis(ax, threshold)


@drawing(Chances)
def chances_of_evidence(chances: Chances, ax: Axes) -> None:
    """The three chances: as bars for one n, as curves for several."""
    if np.ndim(chances.n):
        _chance_curves(chances, ax, "chance")
        return
    for label, chance, colour in _outcomes(chances):
        bar = ax.bar(label.replace(" (", "\n("), chance, color=colour)
        ax.bar_label(bar, fmt="%.3f", padding=2)
    ax.set(ylim=(0, 1.1), ylabel=f"chance at n = {chances.n:,}")


@drawing(Stopping)
def chances_of_stopping(stopping: Stopping, ax: Axes) -> None:
    """The chances of having stopped with each outcome, by each look."""
    _chance_curves(stopping.by_look, ax, "chance by then", drawstyle="steps-post")


def _outcomes(chances: Chances) -> list[tuple[str, Any, str]]:
    for_h0, for_h1 = ("$H_0$", H0), ("$H_1$", H1)
    right, wrong = (for_h0, for_h1) if chances.design.truth == "H0" else (for_h1, for_h0)
    return [
        (f"compelling (for {right[0]})", chances.compelling, right[1]),
        ("inconclusive", chances.inconclusive, GREY),
        (f"misleading (for {wrong[0]})", chances.misleading, wrong[1]),
    ]


def _chance_curves(chances: Chances, ax: Axes, ylabel: str, **style: Any) -> None:
    order = np.argsort(chances.n)
    marker = "." if order.size <= 20 else ""
    for label, chance, colour in _outcomes(chances):
        ax.plot(chances.n[order], chance[order], color=colour, label=label, marker=marker, **style)
        if chances.error:  # two standard errors to each side
            low, high = (chance[order] + side * chances.error for side in (-2, 2))
            ax.fill_between(chances.n[order], low, high, color=colour, alpha=0.2, lw=0, step="post")
    ax.set(ylim=(-0.03, 1.03), ylabel=ylabel)
    _sample_size_axis(ax)
    _legend_above(ax)


def _sample_size_axis(ax: Axes) -> None:
    ax.set_xlabel("sample size $n$")
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def evidence_axis(ax: Axes, threshold: float) -> None:
    """Label heights, which are log10 B10 since B10 may overflow, and shade beyond the threshold."""
    bound = math.log10(as_threshold(threshold))
    low, high = ax.get_ylim()
    low, high = min(low, -bound - 0.4), max(high, bound + 0.4)
    ax.axhspan(bound, high, color=H1, alpha=0.15, lw=0, label="evidence for $H_1$")
    ax.axhspan(low, -bound, color=H0, alpha=0.15, lw=0, label="evidence for $H_0$")
    ax.axhline(0, color=GREY, lw=0.8, zorder=1)
    ax.set(ylim=(low, high), ylabel="$B_{10}$")
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.yaxis.set_major_formatter(FuncFormatter(_power_of_ten))
    _legend_above(ax)


def _power_of_ten(power: float, _: int) -> str:
    if abs(power) > 3:
        return f"$10^{{{power:.0f}}}$"
    return f"1/{10**-power:g}" if power < 0 else f"{10**power:g}"


def _legend_above(ax: Axes) -> None:
    spacing = {"columnspacing": 1, "handlelength": 1.2, "handletextpad": 0.4, "borderaxespad": 0}
    ax.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=2 if len(ax.get_legend_handles_labels()[1]) == 4 else 3,
        fontsize="small",
        **spacing,
    )
