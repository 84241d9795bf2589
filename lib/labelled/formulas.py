"""Formulas such as ``"log(len) ~ supp * dose"``, in the notation of R, which formulaic parses."""

from __future__ import annotations

import difflib
import keyword
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from lib.checks import quoted

if TYPE_CHECKING:
    from formulaic.parser.types import Term

_FUNCTIONS = {"sqrt": np.sqrt, "log1p": np.log1p}  # beside formulaic's log, exp, poly, scale and np
_MOST_STARS = 10  # a * b * ... doubles its terms with each star
_WORD = re.compile(r"[^\W\d][\w.]*")
_IN_CALL = re.compile(rf"""`[^`]*`|"[^"]*"|'[^']*'|\^|(as\.)?factor\(|{_WORD.pattern}""")
_FROM_R = {"^": "**", "factor(": "C(", "as.factor(": "C("}
_NAME = re.compile(r"`([^`]*)`|(\w+)(?![\w(])")
_ALIAS = re.compile(r"_column_([\da-f]+)_")


def read_formula(formula: str, columns: Collection[str]) -> Any:
    """formulaic's parse: ``lhs`` is one response, and ``rhs`` starts with the intercept.

    As in R, the left side is arithmetic, and a dot stands for the columns that it does not use.

    >>> read_formula("after - before ~ . + a:b", ["after", "before", "a", "b"]).rhs
    1 + a + b + a:b
    """
    from formulaic import Formula

    if not isinstance(formula, str):
        raise ValueError(f'formula is {formula!r:.60}; give text such as "y ~ a * b", then data.')
    bare = re.sub("`[^`]*`", lambda name: "x" * len(name[0]), formula)
    if re.search(r"(?<!\w)\([^()]*\||^[^()]*\||\bError\(", bare):
        raise ValueError('Leave random terms out of the formula; bf.anova takes random="subject".')
    if any(part.count("*") > _MOST_STARS for part in bare.split("+")):
        raise ValueError('The formula has too many interactions; limit them: "(a + b + c)**2".')
    left, right = formula[: max(bare.find("~"), 0)].strip(), formula[bare.find("~") + 1 :]
    with explained(formula, columns):
        response = _words(left, columns)
        if len(response) > 1:
            response = _words(f"I({left})", columns)
        terms = _words(right, columns)
        for word, following in zip(terms, terms[1:], strict=False):
            if following in ("^", "**") and word not in (")", "."):
                name = spelt(word).strip("{`}")
                raise ValueError(
                    f"In a formula a power crosses terms; for a square, write I({name}^2)."
                )
        used = _names_in(" ".join(response))
        others = {"__formulaic_variables_available__": [x for x in columns if x not in used]}
        parsed: Any = Formula(" ".join([*response, "~", *terms]), _context=others)
    if len(getattr(parsed, "lhs", ())) != 1 or "1" not in parsed.rhs:
        raise ValueError(
            f'The formula is {formula!r}; give one response and keep the intercept: "y ~ a * b".'
        )
    return parsed


def _words(text: str, columns: Collection[str]) -> list[str]:
    """The names, calls and operators of a formula, checked and written as formulaic needs them."""
    from formulaic.parser.algos import tokenize

    def in_python(word: re.Match[str]) -> str:
        name = word[0].strip("`")
        return _alias(name) if name in columns else _FROM_R.get(name, word[0])

    words = []
    for token in tokenize(text):
        word, kind = token.token, token.kind and token.kind.value
        if kind == "name" and word != ".":
            require_columns([word], columns)
            word = f"`{word}`"
        elif kind == "python":
            word = "{" + _IN_CALL.sub(in_python, word) + "}"
        words.append("%in%" if word == "in" else word)
    return words


def _alias(name: str) -> str:
    """A column's name inside a call, where Python would misread Sepal.Length, yield or µg."""
    plain = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    return name if plain and not keyword.iskeyword(name) else f"_column_{name.encode().hex()}_"


def spelt(text: str) -> str:
    """A name from formulaic, with the columns under their own names again."""

    def name(alias: re.Match[str]) -> str:
        own = bytes.fromhex(alias[1]).decode()
        return own if _WORD.fullmatch(own) else f"`{own}`"

    return _ALIAS.sub(name, text)


def _names_in(code: str) -> list[str]:
    return [spelt("".join(name)).strip("`") for name in _NAME.findall(code)]


def columns_read(terms: Iterable[Term], columns: Collection[str]) -> list[str]:
    """The columns that some terms of a formula use, in the order of the data."""
    names: set[str] = set()
    for factor in (factor for term in terms for factor in term.factors):
        names.update([factor.expr] if factor.expr in columns else _names_in(factor.expr))
    return [column for column in columns if column in names]


def evaluated(terms: Any, columns: Mapping[str, Any]) -> Any:
    """The frame of one side of a formula, or of an earlier frame's ``model_spec``."""
    import pandas as pd
    from formulaic import model_matrix

    frame = pd.DataFrame({key: x for name, x in columns.items() for key in (name, _alias(name))})
    try:
        return model_matrix(terms, frame, context=_FUNCTIONS, na_action="raise")
    except ValueError as error:
        if term := re.search("`(.*)` contains null", str(error).rpartition("`: ")[2]):
            raise ValueError(
                f"{spelt(term[1])} has a missing or infinite value, as the logarithm of a negative "
                "number is; change the term, or drop those rows."
            ) from None
        raise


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
            f"The formula {formula!r} does not fit the data: "
            f"{spelt(str(error).splitlines()[0])} {_on_offer(columns)}"
        ) from None


def _on_offer(columns: Collection[str]) -> str:
    return f"The columns are {quoted(columns)}; put a name with spaces or signs between backticks."
