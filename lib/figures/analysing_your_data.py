"""The explorers of the chapter on analysing your data.

Three of them vary what the analyst had to choose in a study: the prior on the effect size δ in the
sleep trial, the costs in the aspirin trial, and the priors on slopes and models for the crime data.
The fourth shows the chances of each outcome of a t test that has yet to be run.
"""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from lib import all_subsets, bf, datasets
from lib.bf.design.analysis import Chances
from lib.bf.inputs import Alternative
from lib.display import ACCENT, FAINT, GREY, H0, H1, INK, Explorer, Slider, log_axes, shade
from lib.display.drawing import typeset_log
from lib.testing.effects import Effect

_SIDES: dict[str, Alternative] = {"δ ≠ 0": "two-sided", "δ > 0": "greater"}
_SLOPE_PRIORS = {"mixed": None, "10": 10, "47": 47, "225": 225, "1000": 1000, "10,000": 10_000}
_MODEL_PRIORS = {"models": "uniform", "sizes": "beta-binomial"}


def prior_width() -> Explorer:
    """The sleep trial's posterior and Bayes factor, as the Cauchy prior widens."""
    sleep = datasets.sleep()
    gains = (sleep["drug2"] - sleep["drug1"]).to_numpy()
    effects = np.linspace(-1, 3.5, 226) + 1e-9  # H1 leaves out 0 itself
    scales = np.geomspace(0.04, 25, 120)

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(-1, 3.5), xlabel="effect size δ", ylabel="density", title="Under H₁")
        left.plot([], [], color=GREY, ls="--", label="prior")
        left.plot([], [], color=H1, label="posterior")
        left.legend(loc="upper right")
        log_axes(right, "xy")
        right.set(xlim=(0.04, 25), ylim=(0.8, 60), yticks=[1, 3, 10, 30])
        right.set(xlabel="prior scale τ", ylabel="B₁₀", title="Evidence for H₁")
        for level in 1, 3, 10, 30:
            right.axhline(level, color=FAINT, lw=1)

    def draw(left: Axes, right: Axes, scale: float, h1: str) -> str:
        factor = bf.ttest(gains, scale=scale, alternative=_SIDES[h1])
        effect = factor.estimate
        assert isinstance(effect, Effect) and effect.prior
        before, after = effect.prior.pdf(effects), effect.posterior.pdf(effects)
        left.set_ylim(0, max(1.4, 1.08 * before.max(), 1.08 * after.max()))
        left.plot(effects, before, color=GREY, ls="--")
        left.plot(effects, after, color=H1)
        right.plot(scales, bf.ttest(gains, scale=scales, alternative=_SIDES[h1]).b10, color=INK)
        right.plot(scale, factor.b10, "o", color=H1)
        return (
            f"With τ = {scale:.3g}, B₁₀ = {typeset_log(factor.log_b10)}. "
            f"Under H₁ the posterior median of δ is {effect.median:.2f}."
        )

    choices = [0.05, 0.1, 0.2, 0.35, 0.5, 2**-0.5, 1, 2**0.5, 2, 5, 10, 20]
    sliders = {
        "scale": Slider("Prior scale τ", choices, default=2**-0.5, format=".3g"),
        "h1": Slider("Alternative", list(_SIDES)),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First, a Cauchy prior centred on zero and a posterior centred near one. Second, "
        "the Bayes factor against the prior's scale is an arch with a broad top near one.",
        caption="The sleep trial under Cauchy priors of different scales. The dot marks the Bayes "
        "factor for the prior in the first panel.",
    )


def who_should_take_it() -> Explorer:
    """One posterior for aspirin's relative risk R, and the decisions of different people."""
    treated, untreated = datasets.aspirin()["heart_attacks"]
    ratios, risks = np.linspace(0.2, 1.2, 201), np.array([0, 40])

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(0.2, 1.2), ylim=(0, 7.5), xlabel="relative risk R", ylabel="density")
        left.set_title("Posterior")
        left.fill_between([], [], color=H1, alpha=0.25, lw=0, label="helps")
        left.fill_between([], [], color=H0, alpha=0.25, lw=0, label="does not")
        left.legend(loc="upper right")
        right.set(xlim=(0, 40), ylim=(-9, 19), xlabel="baseline risk q, per 1000")
        right.set(ylabel="per 1000", title="Expected net gain")
        right.axhline(0, color=GREY, lw=1)

    def draw(left: Axes, right: Axes, risk: int, harm: int, a: int) -> str:
        shapes = a + treated, a + untreated  # of the beta prime law of R = θ / (1 − θ)
        reduction, break_even = 1 - shapes[0] / (shapes[1] - 1), 1 - harm / risk
        x = np.union1d(ratios, np.clip(break_even, ratios[0], ratios[-1]))
        density = stats.betaprime.pdf(x, *shapes)
        left.plot(x, density, color=INK)
        for side, colour in (x <= break_even, H1), (x >= break_even, H0):
            shade(left, x[side], density[side], colour)
        gain = risk * reduction - harm
        right.plot(risks, risks * reduction - harm, color=INK)
        right.plot(risk, gain, "o", color=H1 if gain >= 0 else H0, clip_on=False)
        return (
            f"Aspirin helps with probability {stats.betaprime.cdf(break_even, *shapes):.2f}. "
            f"Its expected net {'gain' if gain >= 0 else 'loss'} is {abs(gain):.2f} per 1000, so "
            f"{'take' if gain >= 0 else 'do not take'} it. "
            f"The decision turns at a risk of {harm / reduction:.1f} per 1000."
        )

    sliders = {
        "risk": Slider("Risk q per 1000", [2, 5, 8, 10, 12, 17, 25, 40], default=10),
        "harm": Slider("Harm h per 1000", [1, 2, 4, 8], default=4),
        "a": Slider("Prior Beta(a, a)", [1, 10, 100], default=10),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First, the posterior of the relative risk lies well below one and is split in "
        "two at the value where benefit equals harm. Second, the expected net gain is a rising "
        "line in the baseline risk, which starts below zero.",
        caption="The same trial gives different decisions to people with different baseline "
        "risks. The harms are illustrative.",
    )


def robust_predictors() -> Explorer:
    """The inclusion probabilities of the crime data, under other priors."""
    crime = datasets.uscrime(logs=True)
    X, y = crime.drop(columns="y"), crime["y"]
    default = np.asarray(all_subsets(X, y).inclusion)
    order, rows = np.argsort(-default), np.arange(default.size)

    def setup(ax: Axes) -> None:
        ax.set(xlim=(0, 1.02), ylim=(rows.size - 0.4, -0.6), xlabel="inclusion probability")
        ax.set_yticks(rows, X.columns[order], fontsize=10)
        ax.axvline(0.5, color=FAINT, lw=1, zorder=0)
        ax.plot([], [], color=ACCENT, lw=7, solid_capstyle="butt", label="these priors")
        ax.plot(default[order], rows, "|", color=INK, ms=10, mew=2, label="default priors")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)

    def draw(ax: Axes, g: str, equal: str) -> str:
        subsets = all_subsets(X, y, _SLOPE_PRIORS[g], model_prior=_MODEL_PRIORS[equal])
        inclusion = np.asarray(subsets.inclusion)
        ax.hlines(rows, 0, inclusion[order], color=ACCENT, lw=7, zorder=1)
        (best,) = subsets.best(1)
        return (
            f"The mean number of predictors is {inclusion.sum():.1f}. The best model has "
            f"{len(best.names)}, and probability {best.prob:.3f}. Ineq is included with "
            f"probability {subsets.inclusion['Ineq']:.3f}, Ed with {subsets.inclusion['Ed']:.3f}."
        )

    sliders = {
        "g": Slider("Slope prior g", list(_SLOPE_PRIORS), default="47"),
        "equal": Slider("Equal weights on", list(_MODEL_PRIORS)),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        height=3.8,
        alt="Fifteen horizontal bars of inclusion probability, from inequality, near one, down to "
        "labour force participation. A tick beside each marks its value under the default priors.",
        caption="Inclusion probabilities for the crime data. The ticks stay at the values for the "
        "Zellner–Siow prior (mixed g) with equal weights on models.",
    )


def chances_of_evidence() -> Explorer:
    """The chances of each outcome of a planned t test, with an effect and with none."""
    sizes = np.unique(np.geomspace(3, 10_000, 70).round().astype(int))

    @cache
    def outlook(effect: float, threshold: int) -> tuple[Chances, int]:
        design = bf.design_ttest(effect, threshold=threshold)
        return design.fixed(sizes), int(design.least_n(0.8).n)

    def setup(left: Axes, right: Axes) -> None:
        for ax, title in (left, "If the effect is there"), (right, "If there is no effect"):
            log_axes(ax, "x")
            ax.set(xlim=(3, 10_000), ylim=(-0.03, 1.25), title=title)
            ax.set(xlabel="sample size n", ylabel="chance", yticks=np.linspace(0, 1, 6))
            ax.axhline(0.8, color=FAINT, lw=1)
            for colour, label in (H1, "for H₁"), (H0, "for H₀"), (GREY, "neither"):
                ax.plot([], [], color=colour, label=label, ls="--" if colour == GREY else "-")
            ax.legend(loc="upper center", ncols=3, columnspacing=0.8, handlelength=1.2)

    def draw(left: Axes, right: Axes, effect: float, threshold: int) -> str:
        needed = []
        for ax, truth, colour in (left, effect, H1), (right, 0, H0):
            chances, least = outlook(truth, threshold)
            ax.plot(sizes, chances.inconclusive, color=GREY, ls="--")
            ax.plot(sizes, chances.for_h0, color=H0)
            ax.plot(sizes, chances.for_h1, color=H1)
            ax.plot(least, 0.8, "o", color=colour)
            needed.append(least)
        return (
            f"An 80% chance of a factor of {threshold} for the truth takes n = {needed[0]:,} "
            f"if δ = {effect:g}, and n = {needed[1]:,} if δ = 0."
        )

    sliders = {
        "effect": Slider("True effect δ", [0.1, 0.2, 0.3, 0.5, 0.8, 1.2], default=0.2),
        "threshold": Slider("Threshold K", [3, 6, 10, 30], default=3),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="Two panels of chances against sample size. With an effect, the chance of evidence for "
        "the alternative climbs steeply to one. With none, the chance of evidence for the null "
        "stays at zero for a long while and then climbs more slowly.",
        caption="The chances that the default t test reaches the threshold for each hypothesis, or "
        "for neither. The dots mark a chance of four in five of evidence for the truth.",
    )
