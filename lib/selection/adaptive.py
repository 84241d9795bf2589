"""The marginal likelihood of any smooth model, by importance sampling from a fitted proposal.

For p = likelihood × prior and any density q that covers it, m = E_q[p/q]. The work lies in q:

1. Search the prior for the modes of p, until independent searches agree.
2. Put Laplace's approximation on each. If the weights p/q are then nearly even, refit q to them.
   If not, fit ever larger t mixtures to Markov chains, until they find no place that q neglects.
3. Average p/q over 16 independently shifted copies of a Sobol sequence. Each average is unbiased,
   so their spread gives the standard error.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import AccuracyError, Seed, as_count, as_positive
from lib.laws import LawLike
from lib.selection._sampler.candidates import Quantiles
from lib.selection._sampler.log_density import Bounds, LogDensity, from_starts
from lib.selection._sampler.mode_search import find_modes
from lib.selection._sampler.priors import Model
from lib.selection._sampler.proposals import checked_sample
from lib.selection._sampler.sobol_sample import Sample
from lib.selection._sampler.tails import fence_off_noise, refuse_mass_at_the_fence
from lib.selection._sampler.user_function import UserFunction, progress_counter
from lib.selection.estimates import Evidence, Search

MOST_SEARCH = 2**22


def evidence(
    log_joint: UserFunction | None = None,
    start: ArrayLike | None = None,
    rng: Seed = None,
    *,
    prior: Sequence[LawLike] | Mapping[str, LawLike] | None = None,
    log_likelihood: UserFunction | None = None,
    bounds: Bounds = None,
    target_error: float = 0.002,
    search: int = 0,
    progress: bool = True,
) -> Evidence:
    """The log marginal likelihood of a model with up to about 20 parameters.

    Call it as ``evidence(log_likelihood, prior=[law, ...])``: the priors then keep their constants,
    are proper, and say where to look. For priors that depend on each other, call it as
    ``evidence(log_joint, start, bounds=...)``.

    Parameters
    ----------
    log_likelihood, log_joint : callable
        The first argument: the log likelihood with ``prior``, or log(likelihood × prior) with
        ``start``, with every constant kept. It maps one point to one number or, many times faster,
        an (m, d) array to m values. With named priors it may instead take keywords, or a dict.
    start : array_like, optional
        A point where ``log_joint`` is finite, or several as rows. With ``prior`` it is not needed,
        and only adds places to climb from.
    rng : int or numpy.random.Generator, optional
        The source of randomness.
    prior : list or dict of laws, optional
        One independent prior for each parameter, in the order of the columns. It may be discrete.
    bounds : sequence of (lower, upper), optional
        For ``log_joint``: one pair for each parameter, with None for no bound.
    target_error : float
        Sampling stops at this standard error, or after half a million draws. For a posterior far
        from normal, the reported error also allows 0.002 or more for tails not reached.
    search : int
        The least number of points in each round of the search for modes. Raise it if you suspect
        a peak finer than the result's ``search.resolution``.
    progress : bool
        Whether to count evaluations on the standard error stream, after two seconds.

    Returns
    -------
    Evidence
        With ``log_m``, its standard ``error``, the ``modes``, and how fine the ``search`` was.

    Raises
    ------
    AccuracyError
        If the posterior seems improper, if independent searches keep finding different modes, if
        no proposal covers the posterior, or if the error stays above both 0.03 and the target.

    Notes
    -----
    No search can promise everything. A peak that stands out on less of the prior than
    ``search.resolution`` can be missed, and ``error`` knows nothing of it. In ``log_joint``, an
    improper prior with a proper posterior cannot be detected.

    References
    ----------
    Cappé, Douc, Guillin, Marin and Robert (2008). Adaptive importance sampling in general mixture
    classes. *Statistics and Computing* 18, 447–459.

    Examples
    --------
    Seven successes and three failures under a uniform prior have m = 1/1320.

    >>> from scipy import stats
    >>> def log_likelihood(theta):
    ...     return 7 * np.log(theta[:, 0]) + 3 * np.log1p(-theta[:, 0])
    >>> result = evidence(log_likelihood, prior=[stats.uniform()], rng=1)
    >>> round(result.log_m, 2), round(math.log(1 / 1320), 2)
    (-7.19, -7.19)
    """
    target_error = as_positive(target_error, "target_error")
    if (search := as_count(search, "search")) > MOST_SEARCH:
        raise ValueError(f"search is {search:,}; give at most {MOST_SEARCH:,}.")
    function = log_joint if log_likelihood is None else log_likelihood
    generator, model = np.random.default_rng(rng), None
    if function is None or (prior is None and (start is None or log_likelihood is not None)):
        raise TypeError(
            "Call evidence(log_likelihood, prior=[law, ...]), or evidence(log_joint, start)."
        )
    if prior is None:
        density, starts = from_starts(function, start, bounds)
        region = Quantiles.around(starts[0], density.box)
        fence_off_noise(density, starts[0])
    elif bounds is not None:
        raise TypeError("prior gives the bounds; drop bounds, and narrow a law with restrict().")
    else:
        model = Model(function, prior, generator)
        density, region = model.density, model.region
        fence_off_noise(density, region.at(np.zeros((1, density.dimension)))[0])
        starts = model.starts(start, generator)

    with progress_counter(progress) as density.report:
        found = find_modes(density, starts, region, generator, search)
        sample, error = checked_sample(density, found.peaks, starts[0], target_error, generator)
    density.box.refuse_mass_at_the_limits(sample.points, sample.shares)
    refuse_mass_at_the_fence(density, sample.points, sample.shares)
    _refuse_gaps(density, sample)
    modes = density.box.constrain(found.modes)
    return Evidence(
        sample.log_m,
        math.hypot(error, found.late_share),
        "adaptive importance sampling",
        density.evaluations,
        model.parameters(modes) if model else modes,
        Search(found.searches, found.draws, "the prior" if model else "the region round the start"),
        model.names if model else (),
    )


def _refuse_gaps(density: LogDensity, sample: Sample) -> None:
    """An undefined value counts as density 0 only far out, or where the density has died away."""
    gaps = np.flatnonzero(np.isnan(sample.heights))
    gaps = gaps[np.argsort(-sample.log_q[gaps])[:64]]  # those nearest to the bulk
    if not gaps.size or sample.shares[sample.log_q < sample.log_q[gaps[0]] + 1].sum() < 1e-3:
        return  # hardly any mass lies nearly as far out
    centre = sample.points[np.nanargmax(sample.heights)]
    inside, outside = np.tile(centre, (len(gaps), 1)), sample.points[gaps]
    for _ in range(45):  # bisect for the edge of each gap
        middle = (inside + outside) / 2
        undefined = np.isnan(density.with_gaps(middle))[:, None]
        inside, outside = np.where(undefined, inside, middle), np.where(undefined, middle, outside)
    edges = density(inside)
    typical = density(sample.points[np.searchsorted(sample.shares.cumsum(), [0.25, 0.5, 0.75])])
    if edges.max() > typical.min() - 10:  # e^-10 of the typical density is as good as 0
        raise AccuracyError(
            f"The function fails, or is NaN or +inf, past {density.words(inside[edges.argmax()])}, "
            "amid the posterior. Bound the parameters, or return -inf where the density is 0."
        )
