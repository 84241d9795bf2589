"""The posterior of the effects in one model, in the units of the response.

Given g, the coefficients have Student's law about their ridge estimate, with n − 1 degrees of
freedom. Their posterior is the mixture of these laws over the weighted values of g.
"""

from __future__ import annotations

import math
from collections.abc import Hashable

import numpy as np
from scipy.special import softmax

from lib.bf.factorial.model import Model
from lib.bf.factorial.study import Study
from lib.bf.factorial.terms import Term, Terms
from lib.bf.factorial.unbalanced import COPIES, sample_g
from lib.bf.regression_estimates import StudentMixture, prior_given
from lib.checks import Floats
from lib.numerics.replicates import error_of_sum
from lib.testing.effects import Effect, Effects

_WANTED = 1e-3  # in log B; the intervals' ends are then right to about a thousandth of their width


def _quantile_error(law: StudentMixture) -> float:
    """The standard error of the quantiles near the ends of the 95% interval."""
    ends = law.weights @ law.centres + 2 * law.weights @ law.scales * np.array([-1, 1])
    terms = (law.weights * (p - law.weights @ p) for p in map(law.below, ends))
    return max(error_of_sum(own, COPIES) / law.pdf(x) for own, x in zip(terms, ends, strict=True))


def effects(study: Study, terms: Terms, shown: tuple[Term, ...] | None = None) -> Effects:
    """In the model with ``terms``: the mean and every effect, or only the effects of ``shown``."""
    mean = "grand mean" if "mean" in study.variables else "mean"
    weights = {} if shown else {mean: study.design.weights_of(())[1][0]}
    for term in shown or (*study.always, *terms):
        weights.update(zip(*study.design.weights_of(term), strict=True))
    return Effects(_estimates(study, terms, weights))


def difference(study: Study, name: str) -> Effect:
    """The first level's effect less the second's, in a study of two levels."""
    (first, second), weights = study.design.weights_of((name,))
    label = f"{first} − {second}"
    return _estimates(study, ((name,),), {label: weights[0] - weights[1]})[label]


def listed(sizes: Effects) -> str:
    """Each effect's median and interval, to three digits of its width, and the largest error."""
    parts = ["{} {} ({} to {})".format(name, *effect._rounded()) for name, effect in sizes.items()]
    error = max(effect.error for effect in sizes.values())
    return ", ".join(parts) + (f", with numerical errors up to {error:.1g}" if error else "")


def _grid_of_g(model: Model) -> tuple[Floats, Floats]:
    """Weighted values of a model's only log g: the trapezoid rule needs far fewer than a sample."""
    scan = np.arange(2 * math.log(model.r[0]) - 5, 90)
    heights = model.log_posterior(scan[:, None])
    low, high = scan[heights > heights.max() - 25][[0, -1]]
    step = min(0.3, model.g_of_column.size**-0.5)  # k effects fix log g to about √(2 / k)
    log_g = np.arange(low - 1, high + 1, step)[:, None]
    return log_g, softmax(model.log_posterior(log_g))


def _estimates(study: Study, terms: Terms, weights: dict[str, Floats]) -> dict[Hashable, Effect]:
    design = study.design
    model, change = design.model((*study.always, *terms), study.scales)
    exact, rows = model.r.size == 1, np.array(list(weights.values()))
    points, masses = _grid_of_g(model) if exact else sample_g(model, _WANTED)[2:]
    on_model = (rows @ change)[:, :-1]
    centres, scales, sigmas = [], [], []
    for log_g in model.batches(points):
        factor = model.factorise(log_g)[0]
        spread = np.linalg.solve(factor[:, :-1, :-1], on_model.T[None])
        centres.append(on_model @ model.first_fit + (factor[:, -1:, :-1] @ spread)[:, 0])
        sigmas.append(design.unit * factor[:, -1, -1] / math.sqrt(model.n - 1))
        scales.append(np.linalg.norm(spread, axis=1) * sigmas[-1][:, None])
    centre = design.unit * np.concatenate(centres) + design.mean * rows[:, 0]
    laws = (
        StudentMixture(masses, *pair, model.n - 1)
        for pair in zip(centre.T, np.concatenate(scales).T, strict=True)
    )
    sigma = masses @ np.concatenate(sigmas)
    # The coefficients of an effect share one g, so its prior is Cauchy.
    widths = np.hypot.reduce(on_model[:, 1:] * model.r[model.g_of_column], axis=1, initial=0)
    return {
        name: Effect(
            name,
            law,
            prior=None if weights[name][0] else prior_given(sigma, width),
            null=None if weights[name][0] else 0.0,  # only the mean has weight on column 0
            error=0.0 if exact else _quantile_error(law),
        )
        for name, law, width in zip(weights, laws, widths, strict=True)
    }
