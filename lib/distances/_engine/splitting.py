"""Split a pair of laws into strata, over which every distance is a sum."""

import math

import numpy as np

from lib.checks import AccuracyError, Floats, Numbers
from lib.distances._engine.strata import Densities, Lattice, Stratum
from lib.laws import Atoms, Family, Law, Piece, named_law
from lib.regions import Region

# One row for each end: the cut, then two points beyond it.
_PROBES = np.array([side * cut ** np.arange(1, 4) for side in (1, -1) for cut in (1e-50, 1e50)])
_LOG_SLIGHT = -50.0  # an end with less log mass than this changes no digit
_FLAT = 1e-3  # a change in the log density of log |x|, over the probes


def strata(p: Law, q: Law) -> list[Stratum]:
    """The strata on which P or Q has mass, those of the densities first."""
    continuous = [part for zone in _zones(densities(p, q)) for part in _with_power_ends(zone)]
    return [*continuous, *atomic_strata(p, q)]


def densities(p: Law, q: Law) -> Densities:
    """The continuous parts of P and Q, which may be empty."""

    def continuous_part(law: Law) -> Law:
        if not law.has_atoms:
            return law
        return Law(tuple(piece for piece in law.pieces if not piece.family.discrete), law.label)

    return Densities(continuous_part(p), continuous_part(q))


def _zones(whole: Densities) -> list[Densities]:
    """The densities in zones, one round each pole or narrow peak, shifted to put that point at 0.

    A shift changes no distance, and only near 0 are floats fine enough for such features.
    """
    origins = sorted({0.0, *(x for family in whole.families for x in family.sharp_points)})
    if len(origins) == 1:
        return [whole] if whole.families else []
    half_gaps = np.diff([-np.inf, *origins, np.inf]) / 2
    zones = []
    for origin, left, right in zip(origins, half_gaps[:-1], half_gaps[1:], strict=True):
        zone = Region.interval(-left, right)
        zones.append(Densities(_within(whole.p, zone, origin), _within(whole.q, zone, origin)))
    return [zone for zone in zones if zone.families]


def _within(law: Law, region: Region, origin: float = 0.0) -> Law:
    """The density of X − ``origin``, cut to a region."""
    pieces = (
        Piece(log_weight, family.seen_from(origin), cut.shifted(-origin) & region)
        for log_weight, family, cut in law.pieces
        if isinstance(family, Family)
    )
    return Law(tuple(x for x in pieces if x.carrier.lo < x.carrier.hi), law.label)


def atomic_strata(p: Law, q: Law) -> list[Stratum]:
    """The lattices on which P or Q has mass, then the atoms that lie on none of them."""
    families = (x.family for x in p.pieces + q.pieces if isinstance(x.family, Family))
    offsets = sorted({_offset(family.loc) for family in families if family.discrete})
    found: list[Stratum] = [Lattice(_atoms_on(p, [at]), _atoms_on(q, [at]), at) for at in offsets]
    loose = [_atoms_on(law, offsets, invert=True) for law in (p, q)]
    return [*found, Stratum(*loose)] if loose[0].pieces or loose[1].pieces else found


def _offset(x: Numbers) -> Numbers:
    """Which lattice ``x`` is on; rounding makes 1.1 and 0.1 agree."""
    return np.round(np.mod(x, 1), 12) % 1


def _atoms_on(law: Law, offsets: list[float], *, invert: bool = False) -> Law:
    """The part of ``law`` on these lattices, or else its other atoms, with its tables made one."""
    pieces, values, log_probs = [], [np.empty(0)], [np.empty(0)]
    for piece in law.pieces:
        family = piece.family
        if isinstance(family, Atoms):
            kept = piece.region.contains(family.values)
            values.append(family.values[kept])
            log_probs.append(piece.log_weight + family.log_probs[kept])
        elif family.discrete and np.isin(_offset(family.loc), offsets, invert=invert):
            pieces.append(piece)
    atoms, position = np.unique(np.concatenate(values), return_inverse=True)
    totals = np.full(atoms.size, -np.inf)
    np.logaddexp.at(totals, position, np.concatenate(log_probs))
    if (kept := np.isin(_offset(atoms), offsets, invert=invert)).any():
        pieces.append(Piece(0.0, Atoms(atoms[kept], totals[kept])))
    return Law(tuple(pieces), law.label)


def _with_power_ends(whole: Densities) -> list[Densities]:
    """The densities, with each end split off that holds mass and follows a power law.

    Half of Gamma(0.001) lies nearer to 0 than floats reach. The number of e-folds by which |x|
    passes a cut there has an exponential law, and a change of variable alters no distance.
    """
    last = _PROBES[:, -1]
    heavy = np.fmax(*whole.log_densities(last)) + np.log(np.abs(last)) > _LOG_SLIGHT
    ends = []
    for probes in _PROBES[heavy]:
        cut = probes[0]
        limit = 0.0 if abs(cut) < 1 else cut * math.inf
        end = Region.interval(min(cut, limit), max(cut, limit))
        p, q = (_in_e_folds(law, end, probes) for law in (whole.p, whole.q))
        if p and q and (p.pieces or q.pieces):  # a probe may round onto a pole from outside
            ends.append(Densities(p, q))
            whole = Densities(_within(whole.p, ~end), _within(whole.q, ~end))
    return [whole, *ends]


def _in_e_folds(law: Law, end: Region, probes: Floats) -> Law | None:
    """The part of ``law`` in ``end``, as a law of |log(x / cut)|; None if it is no power law."""
    pieces = []
    for piece in _within(law, end).pieces:
        heights = piece.log_density(probes) + np.log(np.abs(probes))
        if not np.isfinite(heights).all() or abs(np.diff(heights, 2)[0]) > _FLAT:
            return None
        log_mass = piece.log_mass()
        power = math.exp(heights[0] - log_mass)
        expected = heights[0] - power * np.abs(np.log(probes / probes[0]))
        if not np.allclose(heights, expected, rtol=1e-10, atol=1e-10):
            if log_mass > _LOG_SLIGHT and np.ptp(heights) < _FLAT:
                raise AccuracyError(
                    f"Nearly all of {piece.family} lies beyond the range of floats; "
                    "compare the laws on a log scale."
                )
            return None
        pieces.append(Piece(log_mass, named_law("expon", scale=1 / power).pieces[0].family))
    return Law(tuple(pieces), law.label)
