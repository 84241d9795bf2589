"""Turn any law of scipy.stats into a ``Law``, naming its family so that conjugacy can be seen."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

import numpy as np
from scipy import stats
from scipy.stats.distributions import rv_frozen

from lib.checks import AccuracyError, Floats, as_floats
from lib.laws.atoms import Atoms
from lib.laws.family import Family
from lib.laws.formulas import LOG_DENSITIES, OWN_FORMULAS, Formulas
from lib.laws.law import Law, mixed, restricted
from lib.laws.piece import Piece
from lib.regions import Interval, Region


class LawLike(Protocol):
    """A distribution: a ``Law``, a frozen scipy.stats law, or an object like ``stats.Normal()``."""

    def support(self) -> tuple[float, float]: ...


Classic: TypeAlias = stats.rv_continuous | stats.rv_discrete

# Special cases of other families: shapes -> (that family, its shapes, a factor on the scale).
_ALIASES: dict[str, Callable[..., tuple[str, tuple[float, ...], float]]] = {
    "expon": lambda: ("gamma", (1.0,), 1),
    "erlang": lambda a: ("gamma", (a,), 1),
    "chi2": lambda df: ("gamma", (df / 2,), 2),
    "uniform": lambda: ("beta", (1.0, 1.0), 1),
    "arcsine": lambda: ("beta", (0.5, 0.5), 1),
    "powerlaw": lambda a: ("beta", (a, 1.0), 1),
    "bernoulli": lambda p: ("binom", (1.0, p), 1),
}
# Restrictions of other families: shapes -> (that family, its shapes, the ends in standard form).
_TRUNCATIONS: dict[str, Callable[..., tuple[str, tuple[float, ...], float, float]]] = {
    "halfnorm": lambda: ("norm", (), 0, math.inf),
    "halfcauchy": lambda: ("cauchy", (), 0, math.inf),
    "truncnorm": lambda a, b: ("norm", (), a, b),
    "truncexpon": lambda b: ("gamma", (1.0,), 0, b),
}


def as_law(law: LawLike, name: str = "law") -> Law:
    """Any law as a ``Law``.

    Parameters
    ----------
    law
        A frozen scipy.stats law, one of scipy's distribution objects such as ``stats.Normal()``,
        or the result of ``point``, ``mixture`` or ``restrict``.
    name : str
        What to call the argument in an error message.

    Returns
    -------
    Law
        The same distribution, with masses that keep their digits far into the tails.

    Examples
    --------
    >>> from lib import theta
    >>> round(as_law(stats.norm(-50, 0.1)).log_mass(theta > 0), 4)
    -125007.1336
    """
    if isinstance(law, Law):
        return law
    frozen: rv_frozen = law
    if isinstance(getattr(frozen, "dist", None), Classic):
        return _from_classic(frozen.dist, frozen.args, frozen.kwds, name)
    if isinstance(law, Classic):
        return _from_classic(law, (), {}, name)
    if hasattr(law, "iccdf") and not isinstance(law, type):
        return _from_object(law, name)
    raise TypeError(
        f"{name} is {law!r:.60}, not a law on the line; give one such as stats.norm(0, 1), "
        "point(0), mixture([...]) or, for a table, stats.rv_discrete(values=(x, probabilities)). "
        "It must be proper: a flat prior gives no Bayes factor."
    )


def named_law(family: str, *args: float, **kwds: float) -> Law:
    """The law ``scipy.stats.<family>(*args, **kwds)``, without the cost of freezing it.

    >>> named_law("gamma", 2, scale=3).mean()
    6.0
    """
    if not isinstance(getattr(stats, family, None), Classic):
        raise ValueError(f"family is {family!r}; give the name of a law in scipy.stats.")
    return _from_classic(getattr(stats, family), args, kwds, "The law")


def shapes_and_arguments(dist: Classic, args: tuple, kwds: dict) -> tuple[list[str], dict]:
    """The names of a scipy family's shapes, and the arguments of a call to it, by name."""
    names = (dist.shapes or "").replace(",", " ").split()
    return names, dict(zip([*names, "loc", "scale"], args, strict=False)) | kwds


def _from_classic(dist: Classic, args: tuple[float, ...], kwds: dict[str, float], name: str) -> Law:
    shape_names, given = shapes_and_arguments(dist, args, kwds)
    if missing := [shape for shape in shape_names if shape not in given]:
        raise TypeError(f"{name} is the family {dist.name}; call it with {', '.join(missing)}.")
    if dist.name == "poisson_binom":  # its one shape is a vector, which freezing takes care of
        return _from_vector_shape(dist(*args, **kwds))
    given = {key: _parameter(value, f"{key} of {name}") for key, value in given.items()}
    texts = (f"{key}={v:g}" if key in kwds else f"{v:g}" for key, v in given.items())
    label = f"{dist.name}({', '.join(texts)})"
    loc, scale = given.get("loc", 0.0), given.get("scale", 1.0)
    shapes = tuple(given[shape] for shape in shape_names)
    if not (math.isfinite(loc) and 0 < scale < math.inf):
        raise ValueError(
            f"{name} is {label}, which is improper or undefined; give a finite location and a "
            "finite scale above 0 (for all the mass at one value, use point)."
        )
    if hasattr(dist, "xk"):
        return _from_table(dist.xk + loc, dist.pk)
    if isinstance(dist, stats.rv_histogram):
        return _without_empty_bins(_member(dist, shapes, loc, scale, "histogram", name))
    if type(dist) is not type(vars(stats).get(dist.name)):
        return _checked_proper(_member(dist, shapes, loc, scale, label, name), name)
    family = dist.name
    if family == "t" and shapes == (math.inf,):
        family, shapes = "norm", ()
    if family in _TRUNCATIONS:
        family, shapes, a, b = _TRUNCATIONS[family](*shapes)
        if not a < b:
            raise _invalid(name, label)
        whole = _member(family, shapes, loc, scale, label, name)
        return restricted(whole, Region.interval(loc + scale * a, loc + scale * b), label)
    if family in _ALIASES:
        family, shapes, factor = _ALIASES[family](*shapes)
        scale *= factor
    return _member(family, shapes, loc, scale, label, name)


def _parameter(value: object, name: str) -> float:
    if isinstance(value, float | int):
        return float(value)
    array = as_floats(value, name)
    if array.size != 1:
        raise ValueError(f"{name} has shape {array.shape}; give one law, with single numbers.")
    return array.item()


def _invalid(name: str, label: str) -> ValueError:
    return ValueError(
        f"{name} is {label}, which is improper or undefined; give parameters in the family's "
        "range (see its page in scipy.stats)."
    )


def _member(
    key: str | Classic, shapes: tuple[float, ...], loc: float, scale: float, label: str, name: str
) -> Law:
    """One member of a classic family; ``key`` is its name if scipy's own, or else the family."""
    formulas = _classic_formulas(key)
    with np.errstate(all="ignore"):
        lo, hi = formulas.support(*shapes)
    if not lo <= hi or not all(map(math.isfinite, shapes)):
        raise _invalid(name, label)
    dist = getattr(stats, key) if isinstance(key, str) else key
    discrete = isinstance(dist, stats.rv_discrete)
    family = key if isinstance(key, str) else f"custom {id(dist)}"
    kinks = tuple(getattr(dist, "_hbins", ()))  # a histogram's bins, which scipy keeps private
    support = float(lo), float(hi)
    member = Family(family, shapes, loc, scale, discrete, formulas, support, label, kinks)
    return Law((Piece(0.0, member),), label)


@lru_cache(maxsize=256)
def _classic_formulas(key: str | Classic) -> Formulas:
    name = "vonmises_line" if key == "vonmises" else key  # one turn of the circle
    dist = getattr(stats, name) if isinstance(name, str) else name
    discrete = isinstance(dist, stats.rv_discrete)
    base = stats.rv_discrete if discrete else stats.rv_continuous

    def defines(method: str) -> bool:
        """Whether the family overrides one of the hooks that scipy documents for subclasses."""
        return getattr(type(dist), method) is not getattr(base, method)

    own: dict = (
        {"log_density": LOG_DENSITIES[key]} if key in LOG_DENSITIES else OWN_FORMULAS.get(key, {})
    )
    return Formulas(
        dist.logpmf if discrete else dist.logpdf,
        *(dist.logcdf, dist.logsf, dist.ppf, dist.isf, dist.support, dist.rvs, dist.stats),
        exact_tails=key in OWN_FORMULAS,
        has_cdf=defines("_cdf") and name != "vonmises_line",  # whose cdf has 6 digits above κ = 50
        has_ppf=defines("_ppf") and not discrete,
        recipe=(_classic_formulas, (key,)),
        has_log_density=bool(own) or defines("_logpmf" if discrete else "_logpdf"),
    )._replace(**own)


def _checked_proper(law: Law, name: str) -> Law:
    """A law of the user's own making, once its density is seen to have area 1."""
    try:
        total = math.exp(law.log_expect(np.zeros_like))
    except AccuracyError as error:
        raise ValueError(
            f"{name} is improper: its density has no finite area. Give a law."
        ) from error
    if abs(total - 1) > 1e-8:
        raise ValueError(f"{name} has total mass {total:.9g}; divide its density by that number.")
    return law


def _without_empty_bins(histogram: Law) -> Law:
    """The same law, knowing where its density is 0."""
    edges = histogram.landmarks
    filled = histogram.pdf((edges[:-1] + edges[1:]) / 2) > 0
    region = Region(map(Interval, edges[:-1][filled], edges[1:][filled]))
    return Law((histogram.pieces[0]._replace(region=region),), histogram.label)


def _from_table(values: Floats, probs: Floats) -> Law:
    kept = probs > 0
    atoms = Atoms(np.asarray(values, dtype=float)[kept], np.log(probs[kept] / probs.sum()))
    return Law((Piece(0.0, atoms),), repr(atoms))


def _from_vector_shape(frozen: rv_frozen) -> Law:
    lo, hi = frozen.support()
    if np.ndim(lo) or not lo <= hi:
        raise _invalid("The law", frozen.dist.name)
    values = np.arange(lo, hi + 1)
    return _from_table(values, frozen.pmf(values))


def _from_object(law: Any, name: str) -> Law:
    """A law from scipy's newer distribution objects."""
    kinds = [kind.__name__ for kind in type(law).__mro__]
    if isinstance(law, stats.Mixture):
        return mixed(law.weights, [as_law(part, name) for part in law.components])
    lo, hi = law.support()
    label = " ".join(str(law).split())
    if np.ndim(lo):
        raise ValueError(f"{name} holds an array of laws; give one law, with single numbers.")
    if not lo <= hi:
        raise _invalid(name, label)
    if isinstance(law, stats.Normal):
        return _from_classic(stats.norm, (law.mu, law.sigma), {}, name)
    if isinstance(law, stats.Uniform):
        return named_law("uniform", lo, hi - lo)
    if kinds[0] == "Logistic":
        return named_law("logistic")
    if kinds[0] == "Binomial":
        return _from_classic(stats.binom, (law.n, law.p), {}, name)
    discrete = "DiscreteDistribution" in kinds
    formulas, support = _object_formulas(law, discrete), (float(lo), float(hi))
    family = Family(f"custom {id(law)}", (), 0.0, 1.0, discrete, formulas, support, label)
    return Law((Piece(0.0, family),), label)


def _object_formulas(law: Any, discrete: bool) -> Formulas:
    return Formulas(
        law.logpmf if discrete else law.logpdf,
        *(law.logcdf, law.logccdf, law.icdf, law.iccdf, law.support),
        rvs=lambda size, random_state: law.sample(size, rng=random_state),
        stats=lambda: (law.mean(), law.variance()),
        has_log_density=False,
        recipe=(_object_formulas, (law, discrete)),
    )
