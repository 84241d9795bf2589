"""The explorers of the chapter on losses and Bayes tests."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from lib import Loss, NormalMean, Problem, Proportion, Test, mixture, point, theta
from lib.checks import Floats
from lib.display import ACCENT, FAINT, GREY, H0, H1, INK, PURPLE, Explorer, Slider, shade
from lib.display.drawing import typeset_log
from lib.laws import named_law
from lib.models import Model
from lib.testing.simulated import SimulatedTest

_COSTS = [1, 2, 3, 4]
_ENDS = np.array([0.0, 1.0])
_MEAN = "x\N{COMBINING MACRON}"


def _signed(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")


def _cost_sliders(a0: float, a1: float) -> dict[str, Slider]:
    return {
        "a0": Slider("Cost a₀ of a type I error", _COSTS, default=a0),
        "a1": Slider("Cost a₁ of a type II error", _COSTS, default=a1),
    }


def _a0_slider(costs: list[float], default: float) -> Slider:
    return Slider("Cost a₀ (with a₁ = 1)", costs, default=default)


def _set_up_risk_lines(ax: Axes, with_undecided: bool = False) -> None:
    ax.set(xlim=(0, 1), ylim=(0, 4.7), xlabel=r"$\Pi(\Theta_0 \mid x)$", ylabel="posterior risk")
    ax.plot([], [], color=H1, label="reject")
    if with_undecided:
        ax.plot([], [], color=ACCENT, label="undecided")
    ax.plot([], [], color=H0, label="accept")
    ax.legend(loc="upper center", ncols=3)


def _draw_risk_lines(ax: Axes, loss: Loss, low: float, high: float) -> None:
    """The two posterior risks, shaded where each is the least: below `low` and above `high`."""
    ax.plot(_ENDS, loss.a0 * _ENDS, color=H1)
    ax.plot(_ENDS, loss.a1 * (1 - _ENDS), color=H0)
    shade(ax, [0, low], [0, loss.a0 * low], H1)
    shade(ax, [high, 1], [loss.a1 * (1 - high), 0], H0)


def posterior_risks() -> Explorer:
    """The posterior risks of the two decisions cross at the threshold of the Bayes test."""

    def draw(ax: Axes, a0: float, a1: float, p0: float) -> str:
        loss = Loss(a0, a1)
        _draw_risk_lines(ax, loss, loss.threshold, loss.threshold)
        rejecting, accepting = a0 * p0, a1 * (1 - p0)
        ax.plot([p0, p0], [0, max(rejecting, accepting)], color=GREY, lw=1, ls="--")
        ax.plot(p0, rejecting, "o", color=H1)
        ax.plot(p0, accepting, "o", color=H0)
        tie = "a tie, so " if np.isclose(rejecting, accepting) else ""
        return (
            f"The lines cross at {loss.threshold:.3f}. At {p0:g}, rejecting risks {rejecting:.2f} "
            f"and accepting {accepting:.2f}: {tie}{loss.decide(np.log(p0 / (1 - p0)))} H₀."
        )

    probability = Slider("Posterior probability of H₀", [k / 10 for k in range(1, 10)], default=0.4)
    return Explorer(
        draw,
        {**_cost_sliders(a0=4, a1=2), "p0": probability},
        setup=_set_up_risk_lines,
        alt="Against the posterior probability of the null, the risk of rejecting is a rising "
        "line and the risk of accepting a falling one. The area under the lower line is shaded.",
        caption="The Bayes test takes the lower line, so it rejects to the left of the crossing.",
    )


def _two_point_problem(model: Model, theta0: float, theta1: float, w0: float) -> Problem:
    prior = mixture([(w0, point(theta0)), (1 - w0, point(theta1))])
    return Problem(model, h0=theta == theta0, h1=theta == theta1, prior=prior)


def two_points() -> Explorer:
    """The Bayes test of a normal mean of 0 against 1 cuts where the weighted densities cross."""
    grid = np.linspace(-2, 3, 251)

    def setup(ax: Axes) -> None:
        ax.set(xlim=(-2, 3), ylim=(0, 1.25), yticks=[])
        ax.set(xlabel=r"sample mean $\bar x$", ylabel="weighted density")
        ax.plot([], [], color=H0, label="H₀: θ = 0")
        ax.plot([], [], color=H1, label="H₁: θ = 1")
        ax.plot([], [], color=INK, lw=1, ls="--", label="cutoff")
        ax.legend(loc="upper center", ncols=3)

    def draw(ax: Axes, n: int, w0: float, a0: float) -> str:
        phi = _two_point_problem(NormalMean(n), 0, 1, w0).bayes_test(Loss(a0, 1))
        means = np.union1d(grid, [phi.cutoff])
        null = a0 * w0 * np.exp(-n * means**2 / 2)
        other = (1 - w0) * np.exp(-n * (means - 1) ** 2 / 2)
        top, rejects, accepts = max(a0 * w0, 1 - w0), means >= phi.cutoff, means <= phi.cutoff
        for curve, colour, wrong in (null / top, H0, rejects), (other / top, H1, accepts):
            ax.plot(means, curve, color=colour)
            shade(ax, means[wrong], curve[wrong], colour)
        ax.plot([phi.cutoff] * 2, [0, 1], color=INK, lw=1, ls="--")
        return (
            f"Reject when {_MEAN} ≥ {_signed(phi.cutoff)}. Type I error {phi.size:.2g}, "
            f"type II error {phi.type2(1):.2g}, Bayes risk {phi.bayes_risk:.2g}."
        )

    sliders = {
        "n": Slider("Sample size n", [2, 4, 9, 16, 25], default=4),
        "w0": Slider("Prior weight w₀", [0.1, 0.25, 0.5, 0.75, 0.9], default=0.5),
        "a0": _a0_slider([0.25, 0.5, 1, 2, 3, 4], default=2),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="Two bell curves of different heights, centred at 0 and 1. A dashed line passes "
        "through their crossing, and the tail of each curve beyond that line is shaded.",
        caption="The density of the sample mean under each hypothesis, multiplied by its cost and "
        "prior weight. The cutoff is at the crossing, and the shaded area is the Bayes risk.",
    )


def one_sided() -> Explorer:
    """The prior, the posterior and the risk function of the Bayes test of θ ≤ 0 against θ > 0."""
    sides = np.linspace([-2.5, 1e-9], [0, 2.5], 101, axis=1)

    @cache
    def problem(mu: float, n: int) -> Problem:
        return Problem(NormalMean(n), h0=theta <= 0, prior=named_law("norm", mu))

    @cache
    def bayes_test(mu: float, n: int, a0: float) -> tuple[Test | SimulatedTest, Floats]:
        phi = problem(mu, n).bayes_test(Loss(a0, 1))
        return phi, phi.risk(sides)

    @cache
    def posterior(mu: float, n: int, mean: float) -> tuple[float, Floats]:
        law = problem(mu, n).posterior(stat=mean)
        return law.p0, law.pdf(sides)

    def setup(left: Axes, right: Axes) -> None:
        left.set(xlim=(-2.5, 2.5), ylim=(0, 3.9), xlabel="θ", ylabel="density")
        left.set_title("After the data")
        left.plot([], [], color=GREY, ls="--", label="prior")
        left.plot([], [], color=INK, label="posterior")
        left.legend(loc="upper center", ncols=2)
        right.set(xlim=(-2.5, 2.5), xlabel="θ", ylabel="risk R(θ, φ)", title="Before the data")
        right.axvline(0, color=FAINT, lw=1)

    def draw(left: Axes, right: Axes, mu: float, n: int, a0: float, mean: float) -> str:
        (phi, risks), (p0, densities) = bayes_test(mu, n, a0), posterior(mu, n, mean)
        for side, colour, density, risk in zip(sides, (H0, H1), densities, risks, strict=True):
            shade(left, side, density, colour)
            right.plot(side, risk, color=colour)
        left.plot(sides.ravel(), named_law("norm", mu).pdf(sides.ravel()), color=GREY, ls="--")
        left.plot(sides.ravel(), densities.ravel(), color=INK)
        right.set_ylim(0, 1.1 * max(1, np.ceil(risks.max())))
        return (
            f"Π(Θ₀ | x) = {typeset_log(np.log(p0))} against a threshold of "
            f"{Loss(a0, 1).threshold:.3f}: {phi.decide(stat=mean)} H₀. "
            f"The cutoff is {_signed(phi.cutoff)} and the size {phi.size:.3f}."
        )

    sliders = {
        "mu": Slider("Prior mean μ", [-1, 0, 1], default=1),
        "n": Slider("Sample size n", [1, 4, 16, 64], default=16),
        "a0": _a0_slider([0.5, 1, 3, 9], default=3),
        "mean": Slider(f"Observed mean {_MEAN}", [-0.25, 0, 0.25, 0.5], default=0.25),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        panels=2,
        alt="First, a wide prior and a narrower posterior, shaded differently on each side of "
        "zero. Second, a risk function that rises from both sides to a jump at θ = 0.",
        caption="The posterior, with its mass on each side of zero, and the risk function of the "
        "Bayes test.",
    )


def undecided_zone() -> Explorer:
    """Staying undecided is worth its cost only below the crossing of the other two risks."""

    def draw(ax: Axes, a0: float, a1: float, cost: float) -> str:
        loss = Loss(a0, a1, undecided=cost)
        low, high = 1 / (1 + np.exp(-np.array(loss.log_cutoffs)))
        _draw_risk_lines(ax, loss, low, high)
        ax.plot(_ENDS, [cost, cost], color=ACCENT)
        if np.isclose(low, high):
            return f"Never stay undecided: reject up to {low:.3f}, and accept above it."
        shade(ax, [low, high], cost, ACCENT)
        return f"Reject up to {low:.3f}, accept above {high:.3f}, and stay undecided in between."

    price = Slider("Cost of staying undecided", [k / 5 for k in range(1, 11)], default=0.8)
    return Explorer(
        draw,
        {**_cost_sliders(a0=4, a1=2), "cost": price},
        setup=lambda ax: _set_up_risk_lines(ax, with_undecided=True),
        alt="A rising line and a falling line cross. A horizontal line below the crossing cuts "
        "off their peak, and marks out a middle range of posterior probabilities.",
        caption="The posterior risk of each of the three decisions.",
    )


def risk_set() -> Explorer:
    """Bayes, minimax and Neyman-Pearson tests all lie on the lower boundary of the risk set."""
    families = {"normal": (NormalMean, 0, 1), "binomial": (Proportion, 0.3, 0.7)}

    @cache
    def problem(family: str, n: int, w0: float = 0.5) -> Problem:
        model, theta0, theta1 = families[family]
        return _two_point_problem(model(n), theta0, theta1, w0)

    def errors(family: str, phi: Test | SimulatedTest) -> tuple[float, float]:
        return phi.size, phi.type2(families[family][2])

    @cache
    def boundary(family: str, n: int) -> tuple[Floats, Floats]:
        """The errors of the tests that reject above a cutoff, from the lowest cutoff up."""
        model, theta0, theta1 = families[family]
        cutoffs = (
            np.arange(-1, n + 1) if model is Proportion else 0.5 + np.linspace(-5, 5, 121) / n**0.5
        )
        return model(n).law(theta0).sf(cutoffs), model(n).law(theta1).cdf(cutoffs)

    @cache
    def rivals(family: str, n: int, a0: float) -> tuple[tuple[float, float], tuple[float, float]]:
        pair = problem(family, n)
        minimax, level = pair.minimax_test(Loss(a0, 1)), pair.neyman_pearson(0.05)
        return errors(family, minimax), errors(family, level)

    marks = {"Bayes": ("o", INK), "minimax": ("D", ACCENT), "level 0.05": ("s", PURPLE)}

    def setup(ax: Axes) -> None:
        ax.set(xlim=(-0.03, 1.5), ylim=(-0.04, 1.04), xticks=np.linspace(0, 1, 6))
        ax.set(xlabel="type I error e₀", ylabel="type II error e₁")
        for label, (marker, colour) in marks.items():
            ax.plot([], [], marker, color=colour, label=label)
        ax.plot([], [], color=INK, lw=1, ls="--", label="slope −k")
        ax.legend(loc="upper right")

    def draw(ax: Axes, family: str, n: int, w0: float, a0: float) -> str:
        e0, e1 = boundary(family, n)
        outline = np.column_stack([np.append(e0, 1 - e0), np.append(e1, 1 - e1)])
        ax.add_artist(Polygon(outline, color=GREY, alpha=0.25, lw=0))
        ax.plot(e0, e1, color=GREY)
        phi = problem(family, n, w0).bayes_test(Loss(a0, 1))
        risk, slope = phi.bayes_risk, a0 * w0 / (1 - w0)
        ends = np.array([0, risk / (a0 * w0)])
        ax.plot(ends, risk / (1 - w0) - slope * ends, color=INK, lw=1, ls="--")
        bayes, (minimax, level) = errors(family, phi), rivals(family, n, a0)
        for place, (marker, colour), size in zip(
            (level, minimax, bayes), reversed(marks.values()), (9, 9, 7), strict=True
        ):
            ax.plot(*place, marker, color=colour, ms=size)
        return (
            f"The line has slope −{slope:.3g}. The Bayes test has errors {bayes[0]:.3f} and "
            f"{bayes[1]:.3f}, the minimax test {minimax[0]:.3f} and {minimax[1]:.3f}."
        )

    sliders = {
        "family": Slider("Model", list(families)),
        "n": Slider("Sample size n", [1, 2, 4], default=2),
        "w0": Slider("Prior weight w₀", [k / 10 for k in range(1, 10)], default=0.3),
        "a0": _a0_slider([0.5, 1, 2], default=1),
    }
    return Explorer(
        draw,
        sliders,
        setup=setup,
        alt="A convex, lens-shaped set joins two opposite corners of the unit square. A dashed "
        "line touches it from below at the Bayes test; two other tests lie on the same boundary.",
        caption="The error pairs of all tests, for a normal mean of 0 against 1 or a binomial "
        "rate of 0.3 against 0.7. The Bayes test lies where a line of constant average risk "
        "first touches the set.",
    )
