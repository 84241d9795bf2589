"""The terms of a formula, and the models that they allow.

A model respects marginality if it has an interaction only together with all its parts.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

from lib.labelled.formulas import columns_read, read_formula, spelt

#: The names of the columns that a main effect or an interaction multiplies.
Term: TypeAlias = tuple[str, ...]
Terms: TypeAlias = tuple[Term, ...]

MOST_MODELS = 2_000  # a full design of four factors has 167, and one of five has 7,581
_MARKED = re.compile(r"([CI])\((`?)(.+)\2\)")


class Formula(NamedTuple):
    """The response, the terms, those to keep, and the columns marked C(x) or I(x) in either."""

    response: str
    terms: Terms
    always: Terms
    marks: dict[str, str]
    columns: list[str]  # all that it reads


def read_terms(formula: str, always: Iterable[str], columns: Collection[str]) -> Formula:
    """The terms of ``"y ~ a * b"``, lowest order first. A name is a column, or else a formula."""
    marks: dict[str, str] = {}

    def name(expression: str) -> str:
        marked = _MARKED.fullmatch(expression)
        if expression in columns or not marked or marked[3] not in columns:
            return expression
        if marks.setdefault(marked[3], marked[1]) != marked[1]:
            raise ValueError(
                f"{marked[3]} is marked both C() and I(); make it a factor or a slope."
            )
        return marked[3]

    def names(terms: Iterable[Any]) -> list[Term]:
        return [tuple(dict.fromkeys(name(spelt(x.expr)) for x in term.factors)) for term in terms]

    parsed = read_formula(formula, columns)
    (response,), _, *terms = names(both := [*parsed.lhs, *parsed.rhs])
    if any(response in term for term in terms):
        raise ValueError(f"Give {response!r} alone before the ~, and leave it out after.")
    if ("1",) in terms:
        raise ValueError("The column '1' has the name of the null model; rename it.")
    kept: list[Term] = []
    if texts := " + ".join(f"`{text}`" if text in columns else text for text in always):
        _, *kept = names(read_formula(f"{formula.partition('~')[0]} ~ {texts}", columns).rhs)
    return Formula(response, distinct(terms), distinct(kept), marks, columns_read(both, columns))


def distinct(terms: Iterable[Term]) -> Terms:
    """Each term once, whatever the order of its names."""
    return tuple({frozenset(term): term for term in terms}.values())


def name_of(terms: Iterable[Term]) -> str:
    """A model's name, such as ``"a + b + a:b"``."""
    return " + ".join(":".join(term) for term in terms)


def parts_of(term: Term) -> list[frozenset[str]]:
    """The terms of the next lower order within an interaction."""
    return [frozenset(part) for part in combinations(term, len(term) - 1) if part]


def require_marginality(terms: Terms, name: str) -> None:
    """Refuse an interaction that comes without one of its parts."""
    present = set(map(frozenset, terms))
    for term in terms:
        if lacking := [part for part in parts_of(term) if part not in present]:
            part = ":".join(x for x in term if x in lacking[0])
            raise ValueError(
                f"{name} has {':'.join(term)} without {part}; write {' * '.join(term)}, since an "
                "interaction is tested only beside its parts. Name a nested factor in random=."
            )


def marginal_models(terms: Terms, always: Terms) -> list[Terms]:
    """The sets of ``terms`` that respect marginality when added to ``always``, the empty first."""
    kept = set(map(frozenset, always))
    models: list[Terms] = [()]
    for term in terms:
        if frozenset(term) not in kept:
            needed = set(parts_of(term)) - kept
            models += [(*model, term) for model in models if needed <= set(map(frozenset, model))]
        if len(models) > MOST_MODELS:
            raise ValueError(
                f"The formula allows more than {MOST_MODELS:,} models. Leave out the highest "
                'interactions, as in "(a + b + c + d + e)**2", or keep some terms with always=.'
            )
    return sorted(models, key=lambda model: (len(model), [terms.index(term) for term in model]))


def same_model(name: str, names: Collection[str]) -> str:
    """The one of ``names`` that has the terms of ``name``, in whatever order; else ``name``."""
    if not isinstance(name, str) or name in names:
        return name

    def terms_in(text: str) -> set[frozenset[str]]:
        bare = re.sub("[` ]", "", re.sub(r"\b[CI]\(([^()]*)\)", r"\1", text)).replace("^", "**")
        return {frozenset(term.split(":")) for term in bare.split("+")}

    return next((known for known in names if terms_in(known) == terms_in(name)), name)
