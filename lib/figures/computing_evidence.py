"""The explorers of the chapter on computing the evidence.

Each sets a method to work on a model whose evidence is known, so that its error shows.
"""

import math
from functools import cache, partial

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from lib import Proportion, bic, importance_sampling, laplace, log_marginal, savage_dickey
from lib.checks import AccuracyError, Floats, Integers
from lib.display import ACCENT, GREY, H0, INK, PURPLE, Explorer, Slider, log_axes, may_leave
from lib.laws import named_law
from lib.selection.estimates import EstimatedBayesFactor


def _signed(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def _checkpoints(size: int) -> Integers:
    """Numbers of draws from 10 to ``size``, evenly spaced on a logarithmic axis."""
    return np.unique(np.geomspace(10, size, 120).round().astype(int))


def laplace_and_bic() -> Explorer:
    """The errors of Laplace's approximation and of BIC, for n / 10 successes in n."""
    sizes = [10, 20, 50, 100, 200, 500, 1000]
    grid = np.linspace(-0.2, 0.8, 501)

    @cache
    def analysis(n: int, a: int) -> tuple[float, float, float, float]:
        """The mode and width of Laplace's curve, and the two errors in log m."""
        successes, prior = n // 10, named_law("beta", a, a)
        model = Proportion(n)

        def log_joint(theta: Floats) -> Floats:
            return model.log_likelihood(theta[:, 0], stat=successes) + prior.logpdf(theta[:, 0])

        peak = laplace(log_joint, [0.2], bounds=[(0, 1)])
        exact = log_marginal(model, prior, stat=successes)
        by_bic = -bic(model.log_likelihood(0.1, stat=successes), d=1, n=n) / 2
        width = math.sqrt(peak.cov[0, 0])
        return peak.mode[0], width, abs(peak.log_m - exact), abs(by_bic - exact)

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(-0.2, 0.8), ylim=(0, 1.3), yticks=[0, 0.5, 1])
        left.set(xlabel="chance of success θ", ylabel="relative height")
        left.set_title("Likelihood × prior")
        left.plot([], [], color=INK, label="exact")
        left.plot([], [], "--", color=ACCENT, label="Laplace")
        left.legend(loc="upper center", ncols=2)
        log_axes(right, "xy")
        right.set(xlim=(8, 1250), ylim=(1e-4, 100))
        right.set(xlabel="sample size $n$", ylabel="absolute error")
        right.set_title("Error in the log evidence")
        right.plot([], [], "s-", color=PURPLE, label="BIC")
        right.plot([], [], "o-", color=ACCENT, label="Laplace")
        right.legend(loc="upper center", ncols=2)

    def draw(left: Axes, right: Axes, n: int, a: int) -> str:
        mode, width, of_laplace, of_bic = analysis(n, a)
        shape = n // 10 + a, n - n // 10 + a
        exact = stats.beta.pdf(grid, *shape) / stats.beta.pdf(mode, *shape)
        left.plot(grid, exact, color=INK)
        left.plot(grid, np.exp(-(((grid - mode) / width) ** 2) / 2), "--", color=ACCENT)
        errors = np.array([analysis(size, a)[2:] for size in sizes])
        right.axvline(n, ymax=0.8, color=GREY, lw=1, ls="--")
        right.plot(sizes, errors[:, 0], "o-", color=ACCENT)
        right.plot(sizes, errors[:, 1], "s-", color=PURPLE)
        return (
            f"Laplace's approximation misses log m by {of_laplace:.4f}, "
            f"and BIC misses it by {of_bic:.2f}."
        )

    sliders = {
        "n": Slider("Sample size n", sizes, default=20),
        "a": Slider("Prior Beta(a, a)", [1, 2, 3, 5], default=2),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First panel: a skewed hump, and a symmetric bell with the same top. "
        "Second panel: as n grows, Laplace's error falls and BIC's levels off.",
        caption="Laplace's approximation to the integrand, and the errors that it and BIC make in "
        "log m.",
    )


def choosing_a_proposal() -> Explorer:
    """Ten runs of importance sampling for a standard normal posterior, with m = 1."""
    size, runs = 4000, 10
    grid, counts = np.linspace(-5, 5, 301), _checkpoints(size)

    def log_joint(theta: Floats) -> Floats:
        return -(theta[:, 0] ** 2 + math.log(2 * math.pi)) / 2

    def setup(left: Axes, right: Axes) -> None:
        left.plot(grid, stats.norm.pdf(grid), color=INK, label="posterior")
        left.plot([], [], "--", color=ACCENT, label="proposal")
        left.set(xlim=(-5, 5), ylim=(0, 1.7), xlabel="θ", ylabel="density")
        left.set_title("Posterior and proposal")
        left.legend(loc="upper center", ncols=2)
        right.axhline(0, color=INK, lw=1)
        log_axes(right, "x")
        right.set(xlim=(10, size), ylim=(-1, 1), xlabel="draws")
        right.set(ylabel="error in log evidence", title="Ten independent runs")

    def draw(left: Axes, right: Axes, scale: float, tails: str) -> str:
        proposal = stats.norm(0, scale) if tails == "normal" else stats.t(4, 0, scale)
        left.plot(grid, proposal.pdf(grid), "--", color=ACCENT)
        run = partial(importance_sampling, log_joint, proposal, size)
        samples = [run(rng=seed) for seed in range(runs)]
        for sample in samples:
            path = sample.running[counts - 1]
            may_leave(right.plot(counts, path, color=ACCENT, lw=1, alpha=0.7))
        ends = [sample.log_m for sample in samples]
        return (
            f"After {size:,} draws the errors run from {_signed(min(ends), 3)} to "
            f"{_signed(max(ends), 3)}. Runs flagged as unreliable: "
            f"{sum(not sample.reliable for sample in samples)} of {runs}."
        )

    scales = [0.3, 0.4, 0.5, 0.75, 1, 1.5, 3, 10]
    sliders = {
        "scale": Slider("Scale s of the proposal", scales, default=1.5),
        "tails": Slider("Tails", ["normal", "Student t, 4 df"]),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First panel: the posterior and a proposal with the same centre. Second "
        "panel: the errors of ten runs, as the number of draws grows.",
        caption="A proposal against the posterior, and the error in log m of ten runs of "
        "importance sampling.",
    )


def harmonic_mean() -> Explorer:
    """Five runs of the harmonic mean, when the mean of 10 draws of N(θ, 1) is 1/2."""
    n, mean, most = 10, 0.5, 100_000
    noise = np.random.default_rng(0).normal(size=(5, most))

    @cache
    def running(tau: float) -> Floats:
        precision = n + tau**-2
        draws = n * mean / precision + noise / math.sqrt(precision)
        reciprocals = math.sqrt(2 * math.pi / n) * np.exp(n * (mean - draws) ** 2 / 2)
        return np.log(np.arange(1, most + 1) / reciprocals.cumsum(axis=1))

    def setup(ax: Axes) -> None:
        log_axes(ax, "x")
        ax.set(xlim=(10, most), ylim=(-8.5, 2), yticks=range(-8, 1, 2))
        ax.set(xlabel="posterior draws", ylabel="log evidence")
        ax.plot([], [], color=PURPLE, label="harmonic mean")
        ax.plot([], [], "--", color=INK, label="exact")
        ax.legend(loc="upper center", ncols=2)

    def draw(ax: Axes, tau: float, draws: int) -> str:
        exact = stats.norm.logpdf(mean, scale=math.sqrt(tau**2 + 1 / n))
        counts = _checkpoints(draws)
        ax.plot(counts, running(tau)[:, counts - 1].T, color=PURPLE, lw=1)
        ax.axhline(exact, color=INK, ls="--")
        ends = running(tau)[:, draws - 1]
        return (
            f"The log evidence is {_signed(exact, 2)}. The five estimates run from "
            f"{_signed(ends.min(), 2)} to {_signed(ends.max(), 2)}."
        )

    sliders = {
        "tau": Slider("Prior width τ", [0.1, 0.3, 1, 3, 10, 100, 1000], default=10),
        "draws": Slider("Draws", [100, 1000, 10_000, most], default=most, format=",d"),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="Five running estimates stay close together, well above the horizontal "
        "line that marks the exact log evidence.",
        caption="Five runs of the harmonic mean estimator, and the exact log evidence.",
    )


def height_from_draws() -> Explorer:
    """The Savage-Dickey ratio at 0 from draws, for a unit normal posterior."""
    prior, centres = named_law("norm", 0, 5), np.arange(0, 5.5, 0.5)
    noise = np.random.default_rng(1).normal(size=100_000)
    grid, edges = np.linspace(-4, 9, 261), np.linspace(-4, 9, 53)

    def exact(centre: float) -> float:
        return float(named_law("norm", centre).logpdf(0) - prior.logpdf(0))

    @cache
    def estimates(draws: int) -> dict[float, EstimatedBayesFactor]:
        """The estimates at the centres that leave enough draws near 0."""
        found = {}
        for centre in centres:
            try:
                factor = savage_dickey(prior, centre + noise[:draws])
            except AccuracyError:
                break
            assert isinstance(factor, EstimatedBayesFactor)
            found[centre] = factor
        return found

    def setup(left: Axes, right: Axes) -> None:
        left.plot(grid, prior.pdf(grid), "--", color=INK, label="prior")
        left.plot([], [], "s", color=ACCENT, alpha=0.5, label="posterior draws")
        left.axvline(0, ymax=0.8, color=H0, lw=1.5)
        left.set(xlim=(-4, 9), ylim=(0, 0.62), xlabel="θ", ylabel="density")
        left.set_title("The null value is 0")
        left.legend(loc="upper center", ncols=2, columnspacing=1)
        right.plot(centres, [exact(c) for c in centres], color=INK, label="exact")
        right.plot([], [], "o", color=ACCENT, label="from draws")
        right.set(xlim=(-0.3, 5.3), ylim=(-12, 3), ylabel=r"$\log B_{01}$")
        right.set(xlabel="posterior mean", title="Exact and estimated factors")
        right.legend(loc="lower left")

    def draw(left: Axes, right: Axes, centre: float, draws: int) -> str:
        heights, _ = np.histogram(centre + noise[:draws], edges, density=True)
        left.stairs(heights, edges, fill=True, color=ACCENT, alpha=0.5)
        found, truth = estimates(draws), exact(centre)
        right.plot(list(found), [b.log_b01 for b in found.values()], "o", color=ACCENT)
        right.plot(centre, truth, "o", ms=13, mfc="none", color=INK)
        opening = f"The exact log B₀₁ is {_signed(truth, 2)}."
        if centre not in found:
            return f"{opening} Too few draws fall near 0 to estimate it."
        return (
            f"{opening} The draws give {_signed(found[centre].log_b01, 2)}, "
            f"with standard error {found[centre].error:.2f}."
        )

    sliders = {
        "centre": Slider("Posterior mean", centres, default=1.5),
        "draws": Slider("Draws", [1000, 10_000, 100_000], default=10_000, format=",d"),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First panel: a histogram of draws, with the null value in its left tail. "
        "Second panel: estimates follow the exact curve and stop part of the way down.",
        caption="The posterior density at zero, estimated from draws, and the Bayes factor that it "
        "gives.",
    )
