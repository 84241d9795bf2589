"""A prior conditioned on a hypothesis: Π_i = Π(· ∩ Θ_i) / w_i, with w_i = Π(Θ_i)."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Floats
from lib.laws import Atoms, Law, Piece
from lib.numerics.integration.quadrature import LogFunction
from lib.numerics.logspace import log_add
from lib.regions import REALS, Interval, Region


def stretches(region: Region, cuts: Iterable[float]) -> list[Region]:
    """The closed intervals into which sorted points cut a region; single points are left out."""
    return [
        Region.interval(*ends)
        for lo, hi, _, _ in region.intervals
        for ends in pairwise([lo, *(cut for cut in cuts if lo < cut < hi), hi])
        if lo < hi
    ]


class ConditionalPrior:
    """A law conditioned on a region, taken apart into listed atoms and other pieces.

    Attributes
    ----------
    log_mass : float
        The log probability of the region before conditioning.
    atoms, log_probs : ndarray
        The listed atoms and their conditional log probabilities.
    pieces : list of (Piece, float)
        The densities and lattices, each with its family's log probability of its region.
    """

    def __init__(self, law: Law, region: Region = REALS) -> None:
        atoms, log_probs, pieces = [], [], []
        for log_weight, family, cut in law.pieces:
            cut = cut.named(None) & region
            if isinstance(family, Atoms):
                kept = cut.contains(family.values) & (family.log_probs > -math.inf)
                atoms += family.values[kept].tolist()
                log_probs += (log_weight + family.log_probs[kept]).tolist()
                continue
            # A density does not feel single points, and θ ≠ 0 then has probability exactly 1.
            cut = cut if family.discrete else cut.closure()
            if (log_cut := float(family.log_mass(cut))) > -math.inf:
                pieces.append((log_weight, family, cut, log_cut))
        self.log_mass = log_add(log_probs + [piece[0] + piece[3] for piece in pieces])
        self.atoms = np.array(atoms, dtype=float)
        self.log_probs = np.array([log_prob - self.log_mass for log_prob in log_probs])
        self.pieces: list[tuple[Any, float]] = [
            (Piece((log_weight + log_cut - self.log_mass) - log_cut, family, cut), log_cut)
            for log_weight, family, cut, log_cut in pieces
        ]

    @property
    def carrier(self) -> Region:
        """A closed set that holds all the mass."""
        parts = [Interval(atom, atom) for atom in self.atoms.tolist()]
        for (_, family, region), _ in self.pieces:
            parts += [
                Interval(max(part.lo, family.lo), min(part.hi, family.hi))
                for part in region.intervals
                if family.discrete or max(part.lo, family.lo) < min(part.hi, family.hi)
            ]
        return Region(parts)

    def typical(self) -> Floats:
        """A few values of θ that stand for the law: atoms, ends and quantiles."""
        carrier = self.carrier
        levels = np.array([0.01, 0.2, 0.5, 0.8, 0.99])
        values = [carrier.ends, *(piece.family.ppf(levels) for piece, _ in self.pieces)]
        found = np.unique(np.concatenate(values))
        return found[carrier.contains(found)]

    def nodes(self, count: int) -> tuple[Floats, Floats]:
        """A stand-in with finitely many values: the atoms, then ``count`` quantiles of each piece.

        Returns the values and their log weights. The quantiles crowd into the tails.
        """
        edges = (1 - np.cos(np.linspace(0, math.pi, count + 1))) / 2
        levels, log_steps = (edges[1:] + edges[:-1]) / 2, np.log(np.diff(edges))
        values, log_weights = [self.atoms], [self.log_probs]
        for piece, log_cut in self.pieces:
            law = Law((piece._replace(log_weight=-log_cut),), "")
            values.append(law.ppf(levels))
            log_weights.append(piece.log_weight + log_cut + log_steps)
        return np.concatenate(values), np.concatenate(log_weights)

    def log_expect(self, log_f: LogFunction, hints: ArrayLike) -> float:
        """log ∫ exp(log_f(θ)) dΠ_i(θ)."""
        atoms = Piece(0.0, Atoms(self.atoms, self.log_probs))
        pieces = [piece for piece, _ in self.pieces] + [atoms]
        with np.errstate(over="ignore"):  # the far quantiles of a vague prior
            return log_add(piece.log_expect(log_f, REALS, hints) for piece in pieces)
