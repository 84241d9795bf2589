"""The explorers of the chapter on prediction and checking.

They use Old Faithful's waiting times. With t = duration − 3 minutes, the three models are

    line: θ_0 + θ_1 t,    step: θ_0 + θ_2 1{t > 0},    both: θ_0 + θ_1 t + θ_2 1{t > 0},

each with N(0, 6²) errors. θ_0 has the prior N(70, 20²), and the other coefficients N(0, τ²).
"""

from functools import cache

import numpy as np
from matplotlib.axes import Axes

from lib import Linear, NormalPrior, compare, datasets, leave_one_out, stacking
from lib.checks import Floats, Numbers
from lib.display import ACCENT, GOLD, GREY, INK, PURPLE, Explorer, Slider

_SIGMA = 6
_TERMS = {"line": ["t"], "step": ["long"], "both": ["t", "long"]}


def _geyser() -> tuple[Floats, Floats]:
    geyser = datasets.old_faithful()
    return geyser["eruptions"].to_numpy() - 3, geyser["waiting"].to_numpy(float)


def _model(name: str, t: Floats, tau: float = 20) -> tuple[Linear, NormalPrior]:
    columns, count = {"t": t, "long": 1.0 * (t > 0)}, len(_TERMS[name])
    model = Linear({term: columns[term] for term in _TERMS[name]}, _SIGMA, intercept=True)
    return model, NormalPrior(sd=[20] + [tau] * count, mean=[70] + [0] * count)


def forecast_record() -> Explorer:
    """The log Bayes factor and the leave-one-out difference, as the prior widens."""
    t, y = _geyser()
    sizes = [5, 6, 8, 10, 12, 15, *range(20, 101, 5)]

    @cache
    def gains(tau: float) -> Floats:
        def scores(name: str, n: int) -> Floats:
            model, prior = _model(name, t[:n], tau)
            log_m = model.log_marginal(prior, y[:n])
            return np.array([log_m, leave_one_out(model, prior, y[:n]).elpd])

        return np.array([scores("both", n) - scores("line", n) for n in sizes])

    def setup(ax: Axes) -> None:
        ax.axhline(0, color=GREY, lw=1)
        ax.plot([], [], color=ACCENT, label="log Bayes factor")
        ax.plot([], [], "--", color=PURPLE, label="leave-one-out difference")
        ax.set(xlim=(0, 102), ylim=(-11, 11), xlabel="number of eruptions $n$")
        ax.set(ylabel="lead of “both” over “line”")
        ax.legend(loc="upper left", ncols=2)

    def draw(ax: Axes, tau: float, n: int) -> str:
        log_b, loo = gains(tau).T
        at = sizes.index(n)
        ax.plot(sizes, log_b, color=ACCENT)
        ax.plot(sizes, loo, "--", color=PURPLE)
        ax.plot(n, log_b[at], "o", color=ACCENT)
        ax.plot(n, loo[at], "o", color=PURPLE)
        return (
            f"After {n} eruptions the log Bayes factor is {log_b[at]:.1f}, "
            f"and the leave-one-out difference is {loo[at]:.1f}."
        ).replace(" -", " −")

    sliders = {
        "tau": Slider("Prior width τ (minutes)", [5, 10, 20, 50, 200, 2000, 20000], default=20),
        "n": Slider("Eruptions n", [10, 20, 40, 60, 80, 100], default=40),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="Two jagged curves, one solid and one dashed, climb with the number of eruptions.",
        caption="Two measures of how far the model “both” is ahead of “line”, on the first n "
        "eruptions. Positive values favour “both”.",
    )


def stack_or_average() -> Explorer:
    """The score of each mixture of the line and the step, with two choices of weight."""
    t, y = _geyser()
    grid = np.linspace(0, 1, 101)

    def setup(ax: Axes) -> None:
        ax.plot([], [], "o", color=PURPLE, label="stacking weight")
        ax.plot([], [], "s", color=ACCENT, label="posterior probability")
        ax.set(xlim=(-0.02, 1.02), ylim=(-20, 4), xlabel="weight on the line")
        ax.set(ylabel="score relative to the best")
        ax.legend(loc="lower center")

    def draw(ax: Axes, n: int) -> str:
        models = {name: _model(name, t[:n]) for name in ("line", "step")}
        scores = {name: leave_one_out(*pair, y[:n]) for name, pair in models.items()}
        line, step = (np.exp(np.asarray(each.pointwise)) for each in scores.values())
        weight, prob = stacking(scores).weights["line"], compare(models, y[:n]).probs["line"]

        def score(v: Numbers) -> Numbers:
            return np.log(np.outer(v, line - step) + step).sum(axis=1)

        ax.plot(grid, score(grid) - score(weight), color=INK)
        ax.plot(prob, score(prob) - score(weight), "s", color=ACCENT)
        ax.plot(weight, 0, "o", color=PURPLE)
        return (
            f"After {n} eruptions the line has posterior probability {prob:.2f} "
            f"and stacking weight {weight:.2f}."
        )

    return Explorer(
        draw,
        {"n": Slider("Eruptions n", [*range(20, 261, 20), 272], default=40)},
        setup=setup,
        alt="An arch spans the weights from 0 to 1. A dot marks its top, and a square marks "
        "another point on it.",
        caption="The leave-one-out score of every mixture of the line and the step, on the first "
        "n eruptions.",
    )


def replicated_geysers() -> Explorer:
    """Posterior predictive checks of three models, by four statistics."""
    t, y = _geyser()
    long, design = t > 0, _model("both", t)[0].design()

    def neighbours(waits: Floats) -> Floats:
        e = waits - waits @ np.linalg.pinv(design).T @ design.T
        return (e[..., 1:] * e[..., :-1]).sum(axis=-1) / (e**2).sum(axis=-1)

    statistics = {
        "mean": lambda waits: waits.mean(axis=-1),
        "standard deviation": lambda waits: waits.std(axis=-1),
        "slope among long eruptions": lambda waits: np.polyfit(t[long], waits.T[long], 1)[0],
        "correlation of neighbours": neighbours,
    }

    @cache
    def replicates(name: str) -> Floats:
        model, prior = _model(name, t)
        posterior, rng = model.posterior(prior, y), np.random.default_rng(0)
        thetas = rng.multivariate_normal(posterior.mean, posterior.cov, 2000, method="cholesky")
        return rng.normal(thetas @ model.design().T, _SIGMA)

    def setup(left: Axes, right: Axes) -> None:
        left.plot(t + 3, y, "o", color=GREY, ms=2.5)
        left.set(xlim=(1.4, 5.3), ylim=(30, 110), xlabel="duration (minutes)")
        left.set(ylabel="wait (minutes)", title="Data (grey) and one replicate")
        right.set(xlim=(-7.5, 7.5), ylim=(0, 0.5), title="The statistic in 2,000 replicates")
        right.set(xlabel="standard deviations from their mean", ylabel="density")

    def draw(left: Axes, right: Axes, model: str, statistic: str) -> str:
        left.plot(t + 3, replicates(model)[0], "o", color=ACCENT, ms=2.5)
        seen, values = statistics[statistic](y), statistics[statistic](replicates(model))
        centre, sd = values.mean(), values.std()
        heights, edges = np.histogram((values - centre) / sd, np.arange(-5, 5.1, 0.4), density=True)
        right.stairs(heights, edges, fill=True, color=ACCENT, alpha=0.5)
        right.axvline((seen - centre) / sd, color=GOLD, lw=2.5)
        return (
            f"The {statistic} is {seen:.2f} in the data, and {centre:.2f} on average in the "
            f"replicates. It is at least as large as in the data in {(values >= seen).sum()} "
            "of the 2000."
        ).replace(" -", " −")

    return Explorer(
        draw,
        {
            "model": Slider("Model", list(_TERMS)),
            "statistic": Slider("Statistic", list(statistics)),
        },
        setup=setup,
        panels=2,
        alt="First panel: real and simulated eruptions form two overlapping pairs of clouds. "
        "Second panel: a bell-shaped histogram, and a vertical line for the real data.",
        caption="Data simulated from a fitted model, and a statistic of such data. The vertical "
        "line is its value in the real data.",
    )
