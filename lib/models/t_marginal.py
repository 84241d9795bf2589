"""The marginal likelihood of a t statistic, under any prior on the effect size δ.

With N the (effective) sample size, t is noncentral t with noncentrality δ √N, so

    m(t) = ∫ f(t; δ √N) dΠ(δ).

The likelihood is log-concave in δ, and its peak and width are known. So one set of panels
usually settles the integral, with a bound on the rest; the adaptive integrator takes the others.
"""

import math
from functools import partial

import numpy as np

from lib.checks import Floats
from lib.laws import Law, Piece
from lib.numerics.integration.integrate import TOLERANCE
from lib.numerics.integration.quadrature import LogFunction, measure
from lib.numerics.special.noncentral_t import log_noncentral_t_pdf
from lib.regions import REALS, Region

#: The ends of the panels about the peak, in units of three widths.
_CUTS = np.array([-10, -7, -5, -3.6, -2.4, -1.2, 0, 1.2, 2.4, 3.6, 5, 7, 10]) / 3


def log_density_of_t(t: float, df: float, size: float, delta: Floats) -> Floats:
    """The log likelihood of δ."""
    return log_noncentral_t_pdf(t, df, delta * math.sqrt(size))


def likely_effects(t: float, df: float, size: float) -> Floats:
    """The peak of that likelihood, and points 3 and 8 of its widths to each side."""
    width = math.hypot(1, t / math.sqrt(2 * df))
    return (t + width * np.array([-8, -3, 0, 3, 8])) / math.sqrt(size)


def log_marginal_of_t(
    t: float, df: float, size: float, prior: Law | Piece, region: Region = REALS
) -> float:
    """log m(t), from the part of the prior in the region, which is not renormalised."""
    log_f, marks = partial(log_density_of_t, t, df, size), likely_effects(t, df, size)
    if isinstance(prior, Law) and not prior.has_atoms:
        with np.errstate(all="ignore"):  # a NaN fails the check
            if (log_m := _over_the_peak(log_f, marks, prior, region)) is not None:
                return log_m
    return prior.log_expect(log_f, region, marks)


def _over_the_peak(log_f: LogFunction, marks: Floats, prior: Law, region: Region) -> float | None:
    """The log integral, from panels that are halved once at most; None if that is not enough."""
    peak = marks[2] + (marks[3] - marks[2]) * _CUTS
    cuts = np.unique(np.clip([*peak, *region.ends, *prior.landmarks], peak[0], peak[-1]))
    beyond = log_f(peak[[0, -1]])  # the likelihood is lower still there, and the mass under 1
    for _ in range(2):
        middles = (cuts[1:] + cuts[:-1]) / 2
        if not (inside := region.contains(middles)).any():
            break
        lo, hi = cuts[:-1][inside], cuts[1:][inside]
        far = lo - 1e6 * (hi - lo)  # seen from so distant an origin, a panel is not stretched
        panels = measure(lambda delta: log_f(delta) + prior.logpdf(delta), far, lo, hi)
        log_m = float(np.logaddexp.reduce(panels.log_area))
        log_error = np.logaddexp.reduce(np.append(panels.log_error, beyond))
        if log_error < log_m + math.log(TOLERANCE) and not panels.undefined.any():
            return log_m
        cuts = np.union1d(cuts, middles)
    return None
