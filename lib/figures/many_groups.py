"""The explorers of the chapter on many groups and many tests.

Two use the coin flips, with biases in percentage points: one shrinks the flippers' estimates, and
one tests each flipper. The third shows how often a test that ignores random slopes is misled.
"""

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from lib import datasets
from lib.checks import Floats
from lib.display import ACCENT, FAINT, GREY, H0, H1, INK, Explorer, Slider, log_axes


def _biases(outcome: str) -> tuple[Floats, Floats]:
    """Each flipper's estimated bias towards the outcome, and its standard error."""
    coins = datasets.coin_flips()
    count = coins["same"] if outcome == "same side" else coins["hh"] + coins["th"]
    flips = coins["flips"].to_numpy()
    return 100 * count.to_numpy() / flips - 50, 50 / np.sqrt(flips)


def shrinkage() -> Explorer:
    """The flippers' posterior means, as the spread τ of the population varies."""
    y, s = _biases("same side")

    def setup(ax: Axes) -> None:
        ax.set(xlim=(0.25, 2), ylim=(-2.5, 11))
        ax.set(xlabel="standard error (points)", ylabel="bias (points)")
        ax.plot(s, y, "o", ms=5, mfc="none", color=GREY, label="own estimate")
        ax.plot([], [], "o", ms=4, color=ACCENT, label="posterior mean")
        ax.legend(loc="upper right")

    def draw(ax: Axes, tau: float) -> str:
        mu = np.average(y, weights=1 / (s**2 + tau**2))
        weight = tau**2 / (tau**2 + s**2)
        shrunk = mu + weight * (y - mu)
        ax.axhline(mu, color=INK, lw=1, ls="--")
        ax.vlines(s, y, shrunk, color=FAINT, lw=1, zorder=1)
        ax.plot(s, shrunk, "o", ms=4, color=ACCENT)
        return (
            f"With τ = {tau:g}, the fitted μ is {mu:.2f}. "
            f"The largest estimate, {y.max():.1f}, becomes {shrunk[y.argmax()]:.1f}."
        )

    return Explorer(
        draw,
        {"tau": Slider("Spread τ", [0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10], default=10)},
        setup=setup,
        alt="Each flipper's estimated bias against its standard error, joined by a vertical line "
        "to the posterior mean, which lies nearer to a dashed horizontal line.",
        caption="Each flipper's own estimate and posterior mean. The dashed line is the fitted μ.",
    )


def random_slopes() -> Explorer:
    """How often B₁₀ reaches 10 for two machines that are equal on average, with σ = 1."""
    repeats = np.geomspace(1, 1000, 121)

    def misled(assumed: Floats, true: Floats) -> Floats:
        """The chance, from the mean difference's assumed and true variances."""
        k = 1 / assumed  # the prior on the difference is N(0, 1)
        cutoff = np.sqrt((1 + k) / k * np.log(10**2 * (1 + k)))  # the |z| at which B10 = 10
        return np.asarray(2 * stats.norm.sf(cutoff * np.sqrt(assumed / true)))

    def setup(ax: Axes) -> None:
        log_axes(ax, "x")
        ax.set(xlim=(1, 1000), ylim=(-0.03, 1.05))
        ax.set(xlabel="repeats n by each worker on each machine", ylabel="chance that B₁₀ ≥ 10")
        ax.plot([], [], color=INK, ls="--", label="without slopes")
        ax.plot([], [], color=ACCENT, label="with slopes")
        ax.legend(loc="upper left")

    def draw(ax: Axes, omega: float, workers: int) -> str:
        naive = 2 / (workers * repeats)
        true = naive + 2 * omega**2 / workers
        without, with_slopes = misled(naive, true), misled(true, true)
        ax.plot(repeats, with_slopes, color=ACCENT)
        ax.plot(repeats, without, color=INK, ls="--")
        return (
            f"At 1000 repeats the chance is {without[-1]:.2%} without slopes, "
            f"and {with_slopes[-1]:.2%} with them."
        )

    sliders = {
        "omega": Slider("Spread of slopes ω", [0, 0.1, 0.25, 0.5, 1], default=0),
        "workers": Slider("Workers I", [6, 20, 100], default=6),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="Two curves give the chance of strong evidence for a difference that does not exist, "
        "against the number of repeats, for the tests with and without random slopes.",
        caption="The chance of strong evidence for a difference between two machines that are "
        "equal on average. The variances are known, σ = 1, and the prior on the difference is "
        "N(0, 1).",
    )


def discoveries() -> Explorer:
    """The flippers' local false discovery rates, and the Bayes test for given costs."""
    data = {outcome: _biases(outcome) for outcome in ("same side", "heads")}
    w0, rank = np.linspace(0.005, 0.995, 100), np.arange(1, 49)

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(0, 1), xlabel="share of nulls w₀", ylabel="density", title="Posterior")
        right.set(xlim=(0, 49), ylim=(-0.04, 1.04), xlabel="flippers, in order")
        right.set_title("Local false discovery rate")

    def draw(left: Axes, right: Axes, a0: int, tau: float, outcome: str) -> str:
        y, s = data[outcome]
        null = np.outer(w0, stats.norm.pdf(y, 0, s))
        both = null + np.outer(1 - w0, stats.norm.pdf(y, 0, np.hypot(s, tau)))
        posterior = both.prod(axis=1) / both.prod(axis=1).sum()
        rates, q = np.sort(posterior @ (null / both)), 1 / (1 + a0)
        found, density = rates <= q, posterior * w0.size
        left.set_ylim(0, max(5, 1.08 * density.max()))
        left.plot(w0, density, color=INK)
        right.axhline(q, color=GREY, lw=1, ls="--")
        right.plot(rank[found], rates[found], "^", ms=4, color=H1)
        right.plot(rank[~found], rates[~found], "o", ms=3, color=H0)
        return (
            f"The threshold is {q:.2f}. Discoveries: {found.sum()}, "
            f"of which we expect {rates[found].sum():.2f} to be false."
        )

    sliders = {
        "a0": Slider("Cost a₀, with a₁ = 1", [1, 3, 9, 19], default=3),
        "tau": Slider("Prior width τ", [1, 2, 3, 5], default=2),
        "outcome": Slider("Bias towards", list(data)),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First, the posterior density of the share of true nulls. Second, the flippers' local "
        "false discovery rates in rising order, with a dashed horizontal threshold.",
        caption="The two-groups model for the flippers. Triangles are discoveries: their rates "
        "are at or below the dashed threshold.",
    )
