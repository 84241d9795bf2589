"""One term of a law: a weight times a simple law, cut to a region."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import AccuracyError, Floats, Numbers
from lib.laws.atoms import Atoms
from lib.laws.family import Family
from lib.numerics.integration.quadrature import LogFunction
from lib.numerics.roots import least_integer
from lib.regions import REALS, Interval, Region

_LOG_RARE = math.log(1e-16)  # a tail this light is lost in the rounding of a sum
_MAX_ATOMS = 10**7  # 80 MB of floats


class Piece(NamedTuple):
    """The measure E ↦ exp(log_weight) · family(E ∩ region)."""

    log_weight: float
    family: Family | Atoms
    region: Region = REALS

    def within(self, region: Region) -> Region:
        """The part of ``region`` that this piece keeps."""
        return region if self.region is REALS else self.region & region

    def log_mass(self, region: Region = REALS) -> float:
        """The log measure of ``region``."""
        return self.log_weight + self.family.log_mass(self.within(region))

    def log_expect(
        self, log_f: LogFunction, region: Region = REALS, hints: ArrayLike = ()
    ) -> float:
        """The log integral of f over ``region``."""
        return self.log_weight + self.family.log_expect(log_f, self.within(region), hints)

    def log_density(self, x: Floats) -> Numbers:
        """The log density at ``x``, or the log measure of {x} if the family is discrete."""
        value = self.log_weight + self.family.log_density(x)
        return value if self.region is REALS else np.where(self.region.contains(x), value, -np.inf)

    def log_between(self, a: Numbers, b: Numbers, *, relative: bool = True) -> Numbers:
        """The log measure of the interval (a, b]; right to 1e-14 absolutely unless ``relative``."""
        log_slack = -math.inf if relative else math.log(1e-14) - self.log_weight
        parts = []
        for lo, hi, lo_closed, hi_closed in self.region.intervals:
            if self.family.discrete:  # as (lo, hi], with the same atoms
                lo = math.nextafter(lo, -math.inf) if lo_closed else lo
                hi = hi if hi_closed or hi == math.inf else math.nextafter(hi, -math.inf)
            ends = np.maximum(a, lo), np.minimum(b, hi)
            parts.append(self.family.log_between(*ends, log_slack))
        return self.log_weight + np.logaddexp.reduce(parts)

    @property
    def carrier(self) -> Region:
        """A region outside which the piece has no mass."""
        if isinstance(self.family, Atoms):
            return self.within(Region(Interval(x, x) for x in self.family.values))
        return self.within(Region.interval(self.family.lo, self.family.hi))

    def atoms(self) -> Floats:
        """The atoms of a discrete piece, leaving out tails that hold under 1e-16 of mass."""
        family, carrier = self.family, self.carrier
        if isinstance(family, Atoms):
            return family.values[self.region.contains(family.values)]
        inside = np.clip(np.median(family.landmarks), carrier.lo, carrier.hi)
        middle = np.round(inside - family.loc)

        def reach(side: int) -> int:
            def rare_beyond(steps: int) -> bool:
                if steps > _MAX_ATOMS:
                    raise AccuracyError(f"{family} has too many atoms to list.")
                ends = family.loc + middle + side * (steps + 0.5), side * math.inf
                return self.log_between(*sorted(ends)) < _LOG_RARE

            return least_integer(rare_beyond, 0)

        values = family.loc + (middle + np.arange(-reach(-1), reach(1) + 1))
        return values[self.log_density(values) > -np.inf]
