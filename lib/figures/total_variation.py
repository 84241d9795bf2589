"""The explorers of the chapter on total variation."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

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
from lib.display.drawing import typeset_log
from lib.distances import chernoff, kl, maximal_coupling, tv
from lib.laws import named_law
from lib.regions import Region


def _end(value: float) -> str:
    return f"{value:g}".replace("inf", "∞").replace("-", "−")


def events() -> Explorer:
    """No event has probabilities further apart than the total variation distance."""
    x = np.linspace(-5, 6, 221)
    first = named_law("norm")
    p = first.pdf(x)

    @cache
    def distance(mean: float, sd: float) -> float:
        return tv(first, named_law("norm", mean, sd))

    def setup(ax: Axes) -> None:
        ax.set(xlim=(-5, 6), ylim=(0, 0.5), xlabel="x", ylabel="density")
        ax.plot(x, p, color=H0, label="density p of P")
        ax.plot([], [], color=H1, label="density q of Q")
        ax.plot([], [], color=INK, lw=5, label="event E")
        ax.legend(loc="upper left")

    def draw(ax: Axes, lo: float, hi: float, mean: float, sd: float) -> str:
        second, event = named_law("norm", mean, sd), Region.interval(lo, hi)
        q, inside = second.pdf(x), event.contains(x.round(2))
        ax.plot(x, q, color=H1)
        lower = np.minimum(p, q)[inside]
        for top, colour in (p[inside], H0), (q[inside], H1):
            shade(ax, x[inside], top, colour, bottom=lower)
        ax.plot(x[inside][[0, -1]], [0, 0], color=INK, lw=10, solid_capstyle="butt")
        under_p, under_q = first.mass(event), second.mass(event)
        return (
            f"P(E) = {under_p:.3f} and Q(E) = {under_q:.3f} differ by "
            f"{abs(under_p - under_q):.3f}. The total variation distance is "
            f"{distance(mean, sd):.3f}."
        )

    # Every crossing of p and q lies close to a stop, so the best event is in reach.
    lows = [-np.inf, -2.55, -1.85, -1.35, -1]
    highs = [0.5, 1, 1.2, 1.25, 1.35, 2, np.inf]
    sliders = {
        "lo": Slider("Left end of E", lows, default=-1, format=_end),
        "hi": Slider("Right end of E", highs, default=2, format=_end),
        "mean": Slider("Mean of Q", [0, 1, 2], default=1),
        "sd": Slider("Std. dev. of Q", [1, 2]),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="Two bell curves cross. Above an interval marked on the axis, the gap "
        "between them is shaded in the colour of whichever curve is higher.",
        caption="P is the standard normal distribution. The difference P(E) − Q(E) is the "
        "shaded area where p is on top, less the shaded area where q is on top.",
    )


def sample_overlap() -> Explorer:
    """The Bayes risk for two normal means is half the overlap of the samples' distributions."""
    means, sizes = np.linspace(-2, 3, 401), np.arange(1, 65)

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(-2, 3), xlabel=r"sample mean $\bar x$", ylabel="density")
        left.plot([], [], color=H0, label="H₀")
        left.plot([], [], color=H1, label="H₁")
        left.fill_between([], [], color=ACCENT, alpha=0.25, lw=0, label="overlap")
        left.legend(loc="upper center", ncols=3)
        right.set(xlim=(0, 66), ylim=(-0.02, 0.5))
        right.set(xlabel="sample size n", ylabel="Bayes risk")

    def draw(left: Axes, right: Axes, n: int, gap: float) -> str:
        p0, p1 = (stats.norm.pdf(means, centre, n**-0.5) for centre in (0, gap))
        left.plot(means, p0, color=H0)
        left.plot(means, p1, color=H1)
        shade(left, means, np.minimum(p0, p1), ACCENT)
        left.set_ylim(0, 1.25 * p0.max())
        risks = stats.norm.cdf(-gap * np.sqrt(sizes) / 2)
        risk = risks[n - 1]
        right.plot(sizes, risks, color=INK)
        right.plot(n, risk, "o", color=ACCENT, ms=9)
        return (
            f"Total variation distance {1 - 2 * risk:.4f}, overlap "
            f"{typeset_log(np.log(2 * risk))}, "
            f"and so a Bayes risk of {typeset_log(np.log(risk))}."
        )

    sliders = {
        "n": Slider("Sample size n", [1, 2, 4, 8, 16, 32, 64], default=4),
        "gap": Slider("Gap Δ between the means", [0.125, 0.25, 0.5, 1], default=1),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First, two bell curves with the area under both of them shaded. Second, "
        "a curve that falls as the sample grows, with a dot at the chosen size.",
        caption="A normal mean of 0 against Δ, with σ = 1, equal weights and the 0-1 "
        "loss. The height of the dot is half the shaded area.",
    )


def risk_decay() -> Explorer:
    """The Bayes risk falls at Chernoff's rate, whatever the prior weights."""
    sizes = np.array([1, 2, 3, 5, 7, *range(10, 201, 10)])
    fine = np.union1d(np.linspace(1, 30, 291), sizes)
    null = named_law("poisson", 1)

    @cache
    def exponents(rate: float) -> tuple[float, float]:
        other = named_law("poisson", rate)
        return chernoff(null, other), kl(null, other)

    def setup(ax: Axes) -> None:
        log_axes(ax, "y")
        ax.set(xlim=(0, 200), ylim=(1e-14, 3), xlabel="sample size n", ylabel="Bayes risk")
        ax.plot([], [], color=ACCENT, ls="--", label="Chernoff")
        ax.plot([], [], color=INK, label="exact")
        ax.plot([], [], color=GREY, ls="-.", label="Bretagnolle–Huber")
        ax.plot([], [], color=PURPLE, ls=":", label="Pinsker")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)

    def draw(ax: Axes, rate: float, w0: float) -> str:
        exponent, divergence = exponents(rate)
        # The Bayes test rejects when the total of the counts exceeds this.
        cutoff = (sizes * (rate - 1) + np.log(w0 / (1 - w0))) / np.log(rate)
        type1, type2 = stats.poisson.sf(cutoff, sizes), stats.poisson.cdf(cutoff, sizes * rate)
        logs = np.log(w0 * type1 + (1 - w0) * type2)
        light, heavy = sorted([w0, 1 - w0])
        pinsker = np.maximum(1 - np.sqrt(fine * divergence / 2), 1e-30)
        for n, risk, colour, style in (
            (sizes, heavy * np.exp(-sizes * exponent), ACCENT, "--"),
            (sizes, np.exp(logs), INK, "-"),
            (sizes, light * np.exp(-sizes * divergence) / 2, GREY, "-."),
            (fine, light * pinsker, PURPLE, ":"),
        ):
            may_leave(ax.plot(n, risk, color=colour, ls=style))
        slope = (logs[sizes == 100][0] - logs[-1]) / 100
        return (
            f"At n = 200 the risk is {typeset_log(logs[-1])}. "
            f"From n = 100 to 200 its logarithm falls by {slope:.4f} per observation."
        )

    rates, weights = [1.5, 1.75, 2, 2.25], [0.01, 0.1, 0.5, 0.9, 0.99]
    sliders = {
        "w0": Slider("Prior weight w₀", weights, default=0.5),
        "rate": Slider("Poisson mean under H₁", rates, default=2),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        height=3.7,
        alt="On a logarithmic scale the risk falls almost in a straight line, "
        "below an upper bound. One lower bound falls much faster, and the "
        "other leaves the picture after a few observations.",
        caption="The Bayes risk for a Poisson mean of 1 against a larger one, under "
        "the 0-1 loss, with one upper bound and two lower bounds.",
    )


def coupled_draws() -> Explorer:
    """Draws from two distributions can be made to agree, except with probability TV."""
    size, first = 400, named_law("norm")

    def pairs(method: str, mean: float) -> tuple[Floats, Floats]:
        if method == "maximal":
            return maximal_coupling(first, named_law("norm", mean), size, rng=0)
        x, fresh = np.random.default_rng(3).normal(size=(2, size))
        return x, mean + (x if method == "shifted" else fresh)

    def setup(ax: Axes) -> None:
        ax.set(xlim=(-4, 5), ylim=(-4, 7), xlabel="X, from P", ylabel="Y, from Q")
        ax.plot([-4, 5], [-4, 5], color=GREY, lw=1, ls="--")
        ax.plot([], [], "o", color=ACCENT, ms=5, label="X = Y")
        ax.plot([], [], "x", color=PURPLE, ms=5, label="X ≠ Y")
        ax.legend(loc="lower right")

    def draw(ax: Axes, method: str, mean: float) -> str:
        x, y = pairs(method, mean)
        apart = x != y
        ax.plot(x[apart], y[apart], "x", color=PURPLE, ms=4)
        ax.plot(x[~apart], y[~apart], "o", color=ACCENT, ms=4)
        return (
            f"X and Y differ in {apart.sum()} of {size} pairs, a share of "
            f"{apart.mean():.2f}. The total variation distance is "
            f"{tv(first, named_law('norm', mean)):.2f}."
        )

    methods = ["independent", "shifted", "maximal"]
    sliders = {
        "method": Slider("Coupling", methods, default="maximal"),
        "mean": Slider("Mean of Q", [0.1, 0.25, 0.5, 1, 1.5, 2, 3], default=2),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="A scatter of pairs. Many lie exactly on the diagonal, and the rest form "
        "a cloud above it and to the left.",
        caption="Three ways to draw X from N(0, 1) and Y from a shifted copy of it. "
        "The distributions of X and of Y are the same in all three.",
    )
