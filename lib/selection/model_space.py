"""Which subsets of the terms are models, and how probable each is before the data.

Of p terms to choose from, a subset γ holds k. Its prior weight w_γ is q^k (1 − q)^(p − k) if each
term enters with probability q, and B(a + k, b + p − k) / B(a, b) if q is Beta(a, b). A subset
that holds an interaction without the terms that it is made of (its margins) has weight 0.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln

from lib.checks import Floats, Integers, Mask, as_positive, as_probability, quoted
from lib.models.linear.table import Term

ModelPrior: TypeAlias = str | float | tuple[float, float]
Names: TypeAlias = str | Iterable[Hashable]


@dataclass(frozen=True, eq=False)
class ModelSpace:
    """The terms, and the prior on subsets of those that are not always kept."""

    names: tuple[str, ...]
    widths: Integers  # each term's number of columns
    always: Mask
    margins: list[tuple[int, int]]  # pairs (term, a term that it needs), neither always kept
    log_weights: Floats  # of one subset of each size
    words: str

    @property
    def free(self) -> Integers:
        """The positions of the terms to choose from."""
        return np.flatnonzero(~self.always)

    def named(self, names: Names) -> Mask:
        """Which terms have these names."""
        return _mask(names, self.names)

    def subset(self, names: Names) -> Mask:
        """Which terms are in the model with these, and with those that are always kept."""
        held = self.always | self.named(names)
        for term, margin in self.margins:
            if held[term] and not held[margin]:
                raise ValueError(
                    f"No model holds {self.names[term]!r} without {self.names[margin]!r}; add it."
                )
        return held

    def names_in(self, held: Mask) -> tuple[str, ...]:
        """The names of a subset's terms."""
        return tuple(self.names[j] for j in np.flatnonzero(held))

    # For enumeration, subset number i holds the j-th free term if bit j of i is set.

    def members(self, numbers: Integers) -> Mask:
        """Which terms each of these subsets holds."""
        held = np.tile(self.always, (len(numbers), 1))
        held[:, self.free] = numbers[:, None] >> np.arange(len(self.free)) & 1
        return held

    def term_counts(self) -> NDArray[np.uint8]:
        """The number of free terms in every subset."""
        return np.bitwise_count(np.arange(2 ** len(self.free), dtype=np.uint32))

    def slope_counts(self) -> NDArray[np.integer]:
        """The number of columns in every subset."""
        counts = np.array([self.widths[self.always].sum()], np.min_scalar_type(self.widths.sum()))
        for width in self.widths[self.free].tolist():
            counts = np.concatenate([counts, counts + width])
        return counts

    def log_prior(self) -> Floats:
        """log w of every subset; up to a constant if some are no models."""
        log_w = self.log_weights[self.term_counts()]
        cube = log_w.reshape((2,) * len(self.free)).T  # axis j is bit j
        for term, margin in np.searchsorted(self.free, self.margins):
            np.moveaxis(cube, (term, margin), (0, 1))[1, 0] = -np.inf
        return log_w


def model_space(terms: Sequence[Term], always: Names, model_prior: ModelPrior) -> ModelSpace:
    """Check the options that :func:`all_subsets` and :func:`search_subsets` share."""
    names = tuple(term.name for term in terms)
    _refuse_overlap(terms)
    # A column that the user has multiplied out is an interaction if it is named as one.
    parts = [term.parts or frozenset(term.name.split(":")) for term in terms]
    margins = [
        (i, j)
        for i, whole in enumerate(parts)
        if len(whole) > 1
        for j, part in enumerate(parts)
        if part < whole
    ]
    try:
        kept = _mask(always, names)
    except KeyError as error:
        raise ValueError(f"In always, {error.args[0]}") from None
    kept[[margin for term, margin in margins if kept[term]]] = True
    if terms and kept.all():
        raise ValueError("always holds every predictor; leave some to choose from.")
    margins = [(term, margin) for term, margin in margins if not kept[margin]]
    log_weights, words = _prior_on_subsets(model_prior, int((~kept).sum()))
    if margins:
        words += ", each interaction with its margins"
    if kept.any():
        words += f"; always kept: {', '.join(np.array(names)[kept])}"
    widths = np.array([len(term.columns) for term in terms], dtype=np.intp)
    return ModelSpace(names, widths, kept, margins, log_weights, words)


def _refuse_overlap(terms: Sequence[Term]) -> None:
    """Refuse a:x + b:x without x: only the first gets x's column, so the second is not whole."""
    present = {term.parts for term in terms}
    for one, other in combinations([term for term in terms if term.factors], 2):
        shared = one.parts & other.parts
        if (
            shared
            and shared not in present
            and one.parts ^ other.parts <= one.factors | other.factors
        ):
            raise ValueError(
                f"{one.name} and {other.name} both contain {':'.join(sorted(shared))}, so they "
                "cannot be chosen apart; add it to the formula as a term."
            )


def _mask(chosen: Names, names: tuple[str, ...]) -> Mask:
    several = isinstance(chosen, Iterable) and not isinstance(chosen, str)
    wanted = [str(name) for name in (chosen if several else [chosen])]
    if unknown := [name for name in wanted if name not in names]:
        raise KeyError(f"{unknown[0]!r} is not among the names; give one of {quoted(names)}.")
    return np.array([name in wanted for name in names], dtype=bool)


def _prior_on_subsets(model_prior: ModelPrior, p: int) -> tuple[Floats, str]:
    """The log prior probability of one subset of each size, and the prior in words."""
    k = np.arange(p + 1)
    if isinstance(model_prior, numbers.Real):
        q = as_probability(model_prior, "model_prior")
        return k * math.log(q) + (p - k) * math.log1p(-q), f"prior inclusion probability {q:g}"
    if isinstance(model_prior, tuple | list) and len(model_prior) == 2:
        a, b = (as_positive(value, "Each number in model_prior") for value in model_prior)
    elif not isinstance(model_prior, str) or model_prior not in ("uniform", "beta-binomial"):
        raise ValueError(
            f"model_prior is {model_prior!r}; give 'uniform', 'beta-binomial', a pair (a, b) or "
            "one inclusion probability."
        )
    elif model_prior == "uniform":
        return np.full(p + 1, -p * math.log(2)), "all models equally likely"
    else:
        a = b = 1.0
    return betaln(a + k, b + (p - k)) - betaln(a, b), f"beta-binomial({a:g}, {b:g}) prior on models"
