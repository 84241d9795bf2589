"""The power curve and the risk function of a test, and a prior beside its posterior."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lib.checks import Floats, as_choice
from lib.display.plots.dispatch import drawing
from lib.display.style import ACCENT, GREY, H0, H1
from lib.laws import Law
from lib.regions import Region
from lib.testing.estimate import Estimates
from lib.testing.exact import Test
from lib.testing.hypotheses import Hypotheses
from lib.testing.posterior import Posterior
from lib.testing.simulated import SimulatedTest

Span = tuple[float, float]

_MAX_ATOMS = 400  # more than this are thinned, since they would merge on the page


@drawing(Test)
@drawing(SimulatedTest)
def error_curve(
    test: Test | SimulatedTest, ax: Axes, *, kind: str = "power", span: Span | None = None
) -> None:
    """Draw the power or the risk against θ, in the colour of the hypothesis that holds there.

    Simulated values have bars of two standard errors each way.
    """
    curve = test.power if as_choice(kind, "kind", ("power", "risk")) == "power" else test.risk
    problem, simulated = test.problem, isinstance(test, SimulatedTest)
    lo, hi = span or _span_of_test(test)

    def draw(region: Region, colour: str, label: str | None) -> None:
        for part in (region & Region.interval(lo, hi)).intervals:
            count = max(round((15 if simulated else 400) * (part.hi - part.lo) / (hi - lo)), 2)
            thetas = np.unique(np.linspace(part.lo, part.hi, count))
            if not part.is_point:  # an open end belongs to a neighbour, or to no one
                thetas[[0, -1]] += np.array([1e-9, -1e-9]) * (part.hi - part.lo)
            values = curve(thetas)
            style = {"marker": "o", "ls": "", "zorder": 3} if part.is_point else {}
            ax.plot(thetas, y := np.asarray(values), color=colour, label=label, **style)  # type: ignore[arg-type]
            if isinstance(values, Estimates):
                ax.vlines(thetas, y - 2 * values.error, y + 2 * values.error, colour)
            label = None

    if kind == "power":
        draw(problem.model.space - (problem.h0 | problem.h1), GREY, None)
    draw(problem.h0, H0, f"H₀: {problem.h0}")
    draw(problem.h1, H1, f"H₁: {problem.h1}")
    top = 1.0 if kind == "power" else ax.dataLim.y1 or 1.0
    ax.set(xlabel="θ", ylabel="power β(θ)" if kind == "power" else "risk R(θ, φ)")
    ax.set_ylim(-0.03 * top, 1.25 * top)
    if kind == "power":
        ax.set_yticks(np.linspace(0, 1, 5))
    ax.legend(loc="upper center", ncols=2)


def _span_of_test(test: Test | SimulatedTest) -> Span:
    """The ends of the hypotheses, and the stretch over which the power changes."""
    problem, model = test.problem, test.problem.model
    marks = _inner_ends(problem)
    if isinstance(test, SimulatedTest):
        marks += np.concatenate([prior.nodes(3)[0] for prior in problem._priors]).tolist()
    elif test.cutoffs:
        thetas = np.unique(
            np.hstack([model._numerics.power_grid(cutoff) for cutoff in test.cutoffs])
        )
        powers = np.exp(model._numerics.log_probability(thetas, test.region, rough=True))
        travelled = np.cumsum(np.abs(np.diff(powers, prepend=powers[0])))
        marks += thetas[np.searchsorted(travelled, np.array([0.02, 0.98]) * travelled[-1])].tolist()
    return _padded(problem, marks)


def _padded(problem: Hypotheses, marks: Any) -> Span:
    lo, hi, space = min(marks), max(marks), problem.model.space
    margin = 0.15 * (hi - lo) or 1.0
    return max(lo - margin, space.lo), min(hi + margin, space.hi)


@drawing(Posterior)
def prior_and_posterior(posterior: Posterior, ax: Axes, *, span: Span | None = None) -> None:
    """Draw the densities as curves, with the posterior shaded by hypothesis, and atoms as stems."""
    problem, prior = posterior.problem, posterior.prior
    lo, hi = span or _padded(problem, [*_bulk(posterior), *_inner_ends(problem)])
    laws: tuple[tuple[Law | Posterior, str, str], ...]
    laws = (prior, GREY, "prior"), (posterior, ACCENT, "posterior")
    if prior.has_density:
        x = np.union1d(np.linspace(lo, hi, 500), np.linspace(*np.clip(_bulk(posterior), lo, hi)))
        x = (x[1:] + x[:-1]) / 2  # never on an end, where a density may be infinite
        for law, colour, label in laws:
            ax.plot(x, law.pdf(x), color=colour, label=label)
        for region, colour in (problem.h0, H0), (problem.h1, H1):
            where = region.contains(x)
            ax.fill_between(x, posterior.pdf(x), where=where, color=colour, alpha=0.25, lw=0)
    if prior.has_atoms:
        atoms = prior.atoms()
        atoms = atoms[(lo <= atoms) & (atoms <= hi)]
        atoms = atoms[:: atoms.size // _MAX_ATOMS + 1]
        for law, colour, label in laws:
            name = None if prior.has_density else label
            ax.vlines(atoms, 0, law.pmf(atoms), color=colour, lw=5 if law is prior else 2)
            ax.plot(atoms, law.pmf(atoms), "o", color=colour, label=name)
    heights = ["density"] * prior.has_density + ["probability"] * prior.has_atoms
    ax.set(xlabel="θ", ylabel=", or ".join(heights), ylim=(0, 1.25 * ax.dataLim.y1))
    ax.legend(loc="upper center", ncols=2)


def _inner_ends(problem: Hypotheses) -> list[float]:
    ends = [*problem.h0.ends, *problem.h1.ends]
    return [end for end in ends if end not in problem.model.space.ends] or ends


def _bulk(posterior: Posterior) -> Floats:
    """Roughly the posterior's quantiles of levels 0.002 and 0.998."""
    problem, prior = posterior.problem, posterior.prior
    x = np.union1d(prior.landmarks, problem.model._numerics.breakpoints(posterior.data))
    for _ in range(4):
        x = np.unique(np.linspace(x[:-1], x[1:], 1 + 400 // x.size)) if x.size < 200 else x
        logs = posterior.logpdf((x[1:] + x[:-1]) / 2) + np.log(np.diff(x))
        if not np.isfinite(logs).any():
            atoms = prior.atoms()
            return atoms[posterior.pmf(atoms) > 1e-4 / atoms.size][[0, -1]]
        below = np.cumsum(np.exp(logs - logs.max()))
        first, last = np.searchsorted(below, np.array([0.002, 0.998]) * below[-1])
        x = x[max(first - 1, 0) : last + 3]
    return x[[0, -1]]
