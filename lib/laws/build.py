"""Three ways to make the priors that tests need: an atom, a mixture and a restriction."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from lib.checks import as_number, as_probability
from lib.laws.adapt import LawLike, as_law
from lib.laws.atoms import Atoms
from lib.laws.law import Law, as_meant, mixed, restricted
from lib.laws.piece import Piece
from lib.regions import Region, as_region


def point(x: float) -> Law:
    """The law with all its mass at ``x``.

    Parameters
    ----------
    x : float
        The atom, such as the value of θ under a point null.

    Returns
    -------
    Law

    Examples
    --------
    >>> point(2).cdf([1, 2]).tolist()
    [0.0, 1.0]
    """
    atom = Atoms(np.array([as_number(x, "x")]), np.zeros(1))
    return Law((Piece(0.0, atom),), repr(atom))


def mixture(parts: Iterable[tuple[float, LawLike]]) -> Law:
    """The law that draws from each of several laws with a given probability.

    Parameters
    ----------
    parts : list of (weight, law)
        The weights must sum to 1.

    Returns
    -------
    Law

    Examples
    --------
    >>> from scipy import stats
    >>> mixture([(0.5, point(0)), (0.5, stats.norm(0, 1))])
    0.5 × point(0) + 0.5 × norm(0, 1)
    """
    try:
        pairs = [(weight, law) for weight, law in parts]
    except (TypeError, ValueError):
        raise TypeError(
            f"parts is {parts!r:.60}; give (weight, law) pairs, as in "
            "mixture([(0.5, point(0)), (0.5, stats.norm(0, 1))])."
        ) from None
    weights = [as_probability(w, "The weight in a (weight, law) pair", ends=True) for w, _ in pairs]
    total = math.fsum(weights)
    if abs(total - 1) > 1e-6:
        raise ValueError(f"The mixture's weights sum to {total:.7g}; give weights that sum to 1.")
    laws = [as_law(law, "A law in the mixture") for _, law in pairs]
    return mixed([weight / total for weight in weights], laws)


def restrict(law: LawLike, region: Region) -> Law:
    """The law conditioned on ``region``: cut to it, and scaled up to mass 1.

    Parameters
    ----------
    law : law
        Any distribution that gives the region some mass.
    region : Region
        A set such as ``theta > 0``.

    Returns
    -------
    Law

    Examples
    --------
    >>> from scipy import stats
    >>> from lib import theta
    >>> positive = restrict(stats.norm(0, 1), theta > 0)
    >>> positive, round(positive.mean(), 4)
    (norm(0, 1) given θ > 0, 0.7979)
    """
    whole = as_law(law)
    return restricted(whole, as_meant(as_region(region, "region"), whole))
