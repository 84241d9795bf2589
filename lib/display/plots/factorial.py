"""Pictures of an analysis of variance: the evidence for each term, and how the prior moves it."""

import math
from itertools import cycle, product

import numpy as np
from matplotlib.axes import Axes

from lib.bf import Anova, AnovaSensitivity, FactorTable
from lib.bf.design.analysis import as_threshold
from lib.display.plots.bf import evidence_axis
from lib.display.plots.dispatch import drawing
from lib.display.style import ACCENT, GOLD, GREY, H0, H1, INK, PURPLE
from lib.results import format_log


@drawing(Anova)
def evidence_for_each_term(result: Anova, ax: Axes, *, threshold: float = 10) -> None:
    """A bar for each term's inclusion factor over matched models."""
    evidence_for_each(result.effects, ax, threshold=threshold)


@drawing(FactorTable)
def evidence_for_each(factors: FactorTable, ax: Axes, *, threshold: float = 10) -> None:
    """A bar for each Bayes factor."""
    logs = np.array(factors.log_b10.values())
    colours = [H1 if log > 0 else H0 for log in logs]
    bars = ax.bar(np.arange(logs.size), logs / math.log(10), width=0.6, color=colours)
    ax.bar_label(bars, [format_log(log, 3) for log in logs], padding=2, fontsize="small")
    ax.set_xticks(np.arange(logs.size), list(factors), parse_math=False)
    if logs.size > 4:
        ax.tick_params(axis="x", labelrotation=90)
    ax.set_xlim(-1, logs.size)
    ax.use_sticky_edges = False
    _roomy_evidence_axis(ax, threshold)


@drawing(AnovaSensitivity)
def terms_against_the_prior(result: AnovaSensitivity, ax: Axes, *, threshold: float = 10) -> None:
    """Each term's inclusion factor against the prior's scale, with the chosen prior marked."""
    looks = cycle(product(["-", "--", ":"], [INK, ACCENT, PURPLE, GOLD, GREY]))
    for (name, each), (style, colour) in zip(result.items(), looks, strict=False):
        order = np.argsort(each.scales)
        heights = each.factors.log_b10[order] / math.log(10)
        ax.plot(each.scales[order], heights, style, color=colour, label=name.replace("$", r"\$"))
        ax.plot(each.chosen_scale, each.chosen.log_b10 / math.log(10), "o", color=colour)
        ax.set(xscale="log", xlabel=each.parameter)
    ax.xaxis.set_major_formatter("{x:g}")
    _roomy_evidence_axis(ax, threshold)


def _roomy_evidence_axis(ax: Axes, threshold: float) -> None:
    """The axis spans both thresholds, so the room for labels is a share of at least that."""
    bound = math.log10(as_threshold(threshold))
    ax.update_datalim([(1, -bound), (1, bound)], updatex=False)
    ax.margins(y=0.15)
    evidence_axis(ax, threshold)
