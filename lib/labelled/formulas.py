"""Formulas such as ``"log(len) ~ supp * dose"``, in the notation of R, which formulaic parses."""

from __future__ import annotations

import difflib
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from lib.checks import quoted

if TYPE_CHECKING:
    from formulaic.parser.types import Term

#: What a formula may call, beside formulaic's own log, exp, poly, scale and np.
FUNCTIONS = {"sqrt": np.sqrt, "log1p": np.log1p}
_MOST_STARS = 10  # a * b * ... doubles its terms with each star
_DOTTED = re.compile(r"`[^`]*`|\w+(\.\w*)+")
_FROM_R = re.compile(r"`[^`]*`|\^|(?<![\w.])(as\.)?factor\(")
_NAME = re.compile(r"`([^`]*)`|(\w+)(?![\w(])")


def read_formula(formula: str, columns: Collection[str]) -> Any:
    """formulaic's parse: ``lhs`` is one response, and ``rhs`` starts with the intercept.

    >>> read_formula("log(Sepal.Length) ~ a * b", ["Sepal.Length", "a", "b"]).rhs
    1 + a + b + a:b
    """
    from formulaic import Formula

    if not isinstance(formula, str):
        raise ValueError(f'formula is {formula!r:.60}; give text such as "y ~ a * b", then data.')
    bare = re.sub("`[^`]*`", "x", formula)
    if re.search(r"(?<!\w)\([^()]*\||^[^()]*\||\bError\(", bare):
        raise ValueError('Leave random terms out of the formula; bf.anova takes random="subject".')
    if any(part.count("*") > _MOST_STARS for part in bare.split("+")):
        raise ValueError('The formula has too many interactions; limit them: "(a + b + c)**2".')
    # Python would read the column Sepal.Length, inside a call, as an attribute of Sepal.
    text = _DOTTED.sub(lambda name: f"`{name[0]}`" if name[0] in columns else name[0], formula)
    text = _FROM_R.sub(lambda r: r[0] if r[0][0] == "`" else "**" if r[0] == "^" else "C(", text)
    with explained(formula, columns):
        parsed: Any = Formula(text, _context={"__formulaic_variables_available__": list(columns)})
    if len(getattr(parsed, "lhs", ())) != 1 or "1" not in parsed.rhs:
        raise ValueError(
            f'The formula is {formula!r}; give one response and keep the intercept: "y ~ a * b".'
        )
    columns_read([*parsed.lhs, *parsed.rhs], columns)
    return parsed


def columns_read(terms: Iterable[Term], columns: Collection[str]) -> list[str]:
    """The columns that some terms of a formula use, in the order of the data."""
    factors = [factor for term in terms for factor in term.factors]
    names = [factor.expr for factor in factors if factor.eval_method.value == "lookup"]
    require_columns(names, columns)
    for call in {factor.expr for factor in factors} - {*names}:  # formulaic overlooks poly(x, 2)
        names += map("".join, _NAME.findall(call))
    return [column for column in columns if column in names]


def require_columns(names: Iterable[str], columns: Collection[str]) -> None:
    """Refuse a name that no column has, and suggest the nearest."""
    for name in names:
        if name not in columns:
            folded = {column.casefold(): column for column in columns}
            close = difflib.get_close_matches(name.casefold(), folded, n=1)
            hint = f" Did you mean {folded[close[0]]!r}?" if close else ""
            raise ValueError(f"The data have no column {name!r}.{hint} {_on_offer(columns)}")


@contextmanager
def explained(formula: str, columns: Collection[str]) -> Iterator[None]:
    """Turn formulaic's errors, in parsing or in evaluating, into one that names the columns."""
    from formulaic.errors import DataMismatchWarning, FormulaicError

    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("error", DataMismatchWarning)  # a level that the fit never saw
            yield
    except (FormulaicError, DataMismatchWarning, SyntaxError) as error:
        raise ValueError(
            f"The formula {formula!r} does not fit the data: {str(error).splitlines()[0]} "
            f"{_on_offer(columns)}"
        ) from None


def _on_offer(columns: Collection[str]) -> str:
    return f"The columns are {quoted(columns)}; put a name with spaces or signs between backticks."
