"""The explorers of the chapter on model selection.

Three of them use the stopping distances of 50 cars. With t = (speed − 15) / 10, the model of
degree k is

    distance = θ_0 + θ_1 t + ... + θ_k t^k + N(0, 15²),

where θ_0 has the prior N(0, 50²) and the other coefficients N(0, τ²).
"""

import math
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from scipy import special, stats

from lib import Linear, NormalPrior, all_subsets, datasets, mixture
from lib.checks import Floats, Numbers
from lib.display import ACCENT, GOLD, GREY, H0, H1, INK, PURPLE, Explorer, Slider, may_leave, shade
from lib.laws import named_law
from lib.models.linear.model import LinearPosterior

_DEGREES = range(7)
_CURVED = _DEGREES[1:]  # the constant is too far behind to share a scale with the rest
_MOST_USELESS = 14
_MODEL_PRIORS = {"equal on models": "uniform", "equal on sizes": "beta-binomial"}


@cache
def _cars(n: int = 50) -> tuple[Floats, Floats]:
    """The speeds and distances of n cars, taken at even steps from the slowest to the fastest."""
    cars = datasets.cars()
    chosen = cars.iloc[np.linspace(0, len(cars) - 1, n).round().astype(int)]
    return chosen["speed"].to_numpy(float), chosen["dist"].to_numpy(float)


def _scaled(speed: Numbers) -> Numbers:
    return (speed - 15) / 10


@cache
def _posteriors(tau: float, n: int = 50) -> list[LinearPosterior]:
    """The posterior under each degree, from n cars."""
    speed, distance = _cars(n)
    models = (Linear.polynomial(_scaled(speed), k, sigma=15) for k in _DEGREES)
    return [
        model.posterior(NormalPrior(sd=[50] + [tau] * k), distance)
        for k, model in enumerate(models)
    ]


def three_predictions() -> Explorer:
    """What three models, from narrow to broad, predict for one observation from N(θ, 1)."""
    grid = np.linspace(-10, 10, 401)
    colours = {"narrow": H0, "middling": ACCENT, "broad": H1}

    def setup(ax: Axes) -> None:
        ax.set(xlim=(-10, 10), ylim=(0, 0.43), xticks=range(-10, 11, 5))
        ax.set(xlabel=r"one observation $x$ from $N(\theta, 1)$", ylabel="evidence $m(x)$")
        for (name, colour), prior in zip(colours.items(), ("0", "2", "τ"), strict=True):
            ax.plot([], [], color=colour, label=f"{name}: sd {prior}")
        ax.legend(loc="upper left", title="prior on θ")

    def draw(ax: Axes, x: float, tau: float) -> str:
        ax.plot([x, x], [0, 0.43], color=GREY, lw=1, ls="--")
        m = {}
        for (name, colour), width in zip(colours.items(), (0, 2, tau), strict=True):
            predicted = named_law("norm", 0, math.hypot(1, width))
            m[name] = predicted.pdf(x)
            ax.plot(grid, predicted.pdf(grid), color=colour)
            ax.plot(x, m[name], "o", color=colour, clip_on=False)
        shares = ", ".join(f"{name} {m[name] / sum(m.values()):.2f}" for name in m)
        best = max(m, key=m.__getitem__)
        return f"At x = {x:g} the {best} model wins. Posterior probabilities: {shares}."

    sliders = {
        "x": Slider("Observation x", np.arange(0, 8.5, 0.5), default=2.5),
        "tau": Slider("Width τ of the broad prior", [3, 4, 6, 10, 20, 50], default=6),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="Three bell curves share a centre: one tall and narrow, one middling, one low and "
        "broad. A vertical line at the observation meets each of them at a dot.",
        caption="What each model predicts for x. Each curve has area 1, and the height of its dot "
        "is the evidence.",
    )


def fit_and_evidence() -> Explorer:
    """A polynomial's posterior beside the best fit and the evidence of each degree."""
    speed, distance = _cars()
    grid = np.linspace(4, 25, 85)

    def setup(left: Axes, right: Axes) -> None:
        left.plot(speed, distance, "o", color=GREY, ms=3.5)
        left.set(xlim=(3, 26), ylim=(-30, 135), xlabel="speed (mph)", ylabel="distance (feet)")
        left.set_title("Posterior mean and 95% band")
        best_fits = [each.model.max_log_likelihood(distance) for each in _posteriors(50)[1:]]
        right.plot(_CURVED, best_fits, "o-", color=INK, label="best fit")
        right.plot([], [], "o-", color=ACCENT, label="evidence")
        right.set(xlim=(0.6, 6.4), ylim=(-234, -195), xticks=_CURVED, xlabel="degree")
        right.set(ylabel="logarithm", title="Best fit and evidence")
        right.legend(loc="upper left", ncols=2)

    def draw(left: Axes, right: Axes, tau: float, degree: int) -> str:
        posterior = _posteriors(tau)[degree]
        low, high = posterior.predictive(_scaled(grid), noise=False).interval(0.95)
        shade(left, grid, high, ACCENT, bottom=low)
        left.plot(grid, posterior.predict(_scaled(grid)), color=ACCENT)
        log_m = {k: _posteriors(tau)[k].log_m for k in _CURVED}
        right.plot(_CURVED, list(log_m.values()), "o-", color=ACCENT)
        right.plot(degree, log_m[degree], "o", ms=13, mfc="none", color=ACCENT)
        return (
            f"The evidence peaks at degree {max(log_m, key=log_m.__getitem__)}. "
            f"Degree {degree} has log evidence {log_m[degree]:.1f}, and puts the mean distance "
            f"at 20 mph at {posterior.predict(_scaled(20)):.1f} feet."
        ).replace("-", "−")

    sliders = {
        "tau": Slider("Prior width τ (feet)", [5, 10, 20, 30, 50, 100, 300, 1000], default=50),
        "degree": Slider("Degree shown", list(_CURVED), default=2),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First panel: a curve with a band runs through the stopping distances. Second panel: "
        "the best fit creeps up with the degree, and the evidence runs well below it.",
        caption="The fitted polynomial of one degree, and the best fit and the evidence of every "
        "degree.",
    )


def choose_or_average() -> Explorer:
    """The prediction of the most probable polynomial beside the average over all degrees."""
    speeds, distances = np.linspace(4, 31, 82), np.linspace(-50, 350, 201)

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(3, 31), ylim=(-20, 220), xlabel="speed (mph)", ylabel="distance (feet)")
        left.set_title("Thicker curves are more probable")
        right.set(xlim=(-50, 350), ylim=(0, 0.036), xlabel="distance (feet)", ylabel="density")
        right.set(title="Prediction for a new car", yticks=[0, 0.01, 0.02, 0.03])
        right.plot([], [], color=PURPLE, lw=4, label="chosen")
        right.plot([], [], color=ACCENT, lw=2, label="averaged")
        right.legend(loc="upper left", ncols=2)

    def draw(left: Axes, right: Axes, speed: int, n: int) -> str:
        posteriors = _posteriors(50, n)
        probs = special.softmax([each.log_m for each in posteriors])
        best = probs.argmax()
        left.plot(*_cars(n), "o", color=GREY, ms=3.5)
        left.axvline(speed, color=GREY, lw=1, ls="--")
        for k in _CURVED:
            curve, colour = posteriors[k].predict(_scaled(speeds)), PURPLE if k == best else GOLD
            may_leave(left.plot(speeds, curve, color=colour, lw=0.6 + 5 * probs[k]))
        laws = [each.predictive(_scaled(speed)) for each in posteriors]
        averaged, intervals = mixture(list(zip(probs, laws, strict=True))), []
        for law, colour, width in (laws[best], PURPLE, 4), (averaged, ACCENT, 2):
            right.plot(distances, law.pdf(distances), color=colour, lw=width)
            intervals.append("{:z.0f} to {:z.0f} feet".format(*law.ppf([0.025, 0.975])))
        return (
            f"Degree {best} is chosen, with probability {probs[best]:.2f}. "
            f"At {speed} mph its 95% interval is {intervals[0]}; the average gives {intervals[1]}."
        ).replace("-", "−")

    sliders = {
        "speed": Slider("Speed of the new car (mph)", [10, 15, 20, 23, 25, 26, 28, 30], default=23),
        "n": Slider("Cars used", [10, 20, 30, 50], default=50),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First panel: six curves agree among the data and fan out beyond the fastest car. "
        "Second panel: the averaged density has a lower peak and longer tail than the chosen one.",
        caption="The stopping distance of a new car, as predicted by the most probable model and "
        "by the average over models.",
    )


def useless_predictors() -> Explorer:
    """Variable selection for the cars when columns of pure noise are offered beside the speed."""
    speed, distance = _cars()
    noise = np.random.default_rng(5).normal(size=(len(speed), _MOST_USELESS))

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(-0.7, 15.7), ylim=(0, 1.05), xticks=range(0, 16, 3), ylabel="probability")
        left.set(xlabel="predictors in the model", title="Size of the model")
        left.plot([], [], "o", color=INK, ms=4, label="prior")
        left.plot([], [], "s", color=ACCENT, ms=8, label="posterior")
        left.legend(loc="upper right")
        right.set(xlim=(-1, 14.7), ylim=(0, 1.05), xlabel="column", ylabel="probability")
        right.set_xticks([0, 4, 8, 12], ["speed", "4", "8", "12"])
        right.set_title("Inclusion of each column")

    def draw(left: Axes, right: Axes, useless: int, prior: str) -> str:
        columns, d = np.column_stack([speed, noise[:, :useless]]), useless + 1
        result = all_subsets(columns, distance, model_prior=_MODEL_PRIORS[prior])
        sizes = np.arange(d + 1)
        equal_models = _MODEL_PRIORS[prior] == "uniform"
        before = stats.binom.pmf(sizes, d, 0.5) if equal_models else np.full(d + 1, 1 / (d + 1))
        left.vlines(sizes, 0, result.size_probs, color=ACCENT, lw=8, capstyle="butt")
        left.plot(sizes, before, "o", color=INK, ms=4, clip_on=False)
        inclusion = np.asarray(result.inclusion)
        colours = [ACCENT] + [GOLD] * useless
        right.vlines(np.arange(d), 0, inclusion, color=colours, lw=8, capstyle="butt")
        return (
            f"Speed alone has probability {result.model('x1').prob:.2f}. The posterior mean "
            f"number of useless columns in the model is {inclusion[1:].sum():.2f}."
        )

    sliders = {
        "useless": Slider("Useless columns offered", range(1, _MOST_USELESS + 1), default=1),
        "prior": Slider("Prior weights", list(_MODEL_PRIORS)),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First panel: bars give the posterior of the model's size and dots give its prior. "
        "Second panel: the bar for speed reaches 1, and the useless columns have short bars.",
        caption="Variable selection for the cars data, when columns of pure noise are candidates "
        "beside speed.",
    )
