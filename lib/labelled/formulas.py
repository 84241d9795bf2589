"""Formulas such as ``"log(len) ~ supp * dose"``, in the notation of R, which formulaic parses.

formulaic sees each column under an alias, since it would misread names such as Sepal.Length, yield,
log, Intercept or 1. Where it reads a formula otherwise than R does, R's meaning is kept or the
formula is refused.
"""

from __future__ import annotations

import ast
import difflib
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from lib.checks import quoted

if TYPE_CHECKING:
    from formulaic.parser.types import Term

#: Beside formulaic's exp, poly, scale and np. numpy's log would write its result into ``base``.
_FUNCTIONS = {
    "log": lambda x, base=np.e: np.log(x) / np.log(base),
    "sqrt": np.sqrt,
    "log1p": np.log1p,
}
_MOST_STARS = 10  # a * b * ... doubles its terms with each star
_POWERS = ("^", "**")
_WORD = re.compile(r"[^\W\d][\w.]*")
_IN_CALL = re.compile(rf"""`[^`]*`|"[^"]*"|'[^']*'|\^|(?<![\w.]){_WORD.pattern}( *\(| *=(?!=))?""")
_FROM_R = {"^": "**", "factor(": "C(", "as.factor(": "C(", "TRUE": "True", "FALSE": "False"}
_ALIAS = re.compile(r"_(term|column)_([\da-f]*)_")
_INSTEAD = {
    "offset": 'for a normal response, subtract it on the left: "y - z ~ x"',
    "cbind": "give one response, with a row for each observation, and join predictors with +",
}


def read_formula(formula: str, columns: Collection[str]) -> Any:
    """formulaic's parse: ``lhs`` is one response, and ``rhs`` starts with the intercept.

    As in R, the left side is arithmetic, and a dot stands for the columns that it does not use.

    >>> spelt(str(read_formula("after - before ~ . + a:b", ["after", "before", "a", "b"]).rhs))
    '1 + a + b + a:b'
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
        terms = _as_in_r(_words(right, columns))
        used = _names_in(" ".join(response))
        others = [_alias(name, "term") for name in columns if name not in used]
        context = {"__formulaic_variables_available__": others}
        parsed: Any = Formula(" ".join([*response, "~", *terms]), _context=context)
    if len(getattr(parsed, "lhs", ())) != 1 or "1" not in parsed.rhs:
        raise ValueError(
            f'The formula is {formula!r}; give one response and keep the intercept: "y ~ a * b".'
        )
    if any((own := parsed.lhs[0].factors[0]) in term.factors for term in parsed.rhs):
        raise ValueError(f"Give {spelt(own.expr)!r} alone before the ~, and leave it out after.")
    return parsed


def _words(text: str, columns: Collection[str]) -> list[str]:
    """The names, calls and operators of a formula, checked and written as formulaic needs them."""
    from formulaic.parser.algos import tokenize

    def in_python(word: re.Match[str]) -> str:
        if (name := word[0].strip("`")) in columns:
            return _alias(name, "column")
        owner, dot, method = name.partition(".")  # as in x.mean()
        if owner in columns and dot and word[1] and name not in _FROM_R:
            return f"{_alias(owner, 'column')}.{method}"
        return _FROM_R.get(name, word[0])

    words = []
    for token in tokenize(text):
        word, kind = token.token, token.kind and token.kind.value
        if kind == "name" and word != ".":
            require_columns([word], columns)
            word = _alias(word, "term")
        elif kind == "python":
            word = _IN_CALL.sub(in_python, word).strip()
            _refuse_misread_logic(word)
            word = "{" + word + "}"
        words.append(word)
    return words


def _as_in_r(words: list[str]) -> list[str]:
    """The right side with R's %in%. Arithmetic is refused: formulaic reads (x - 5)^2 as x."""
    for before, word, after in zip(["+", *words], words, [*words[1:], "+"], strict=False):
        if after in _POWERS and word not in (")", "."):
            name = spelt(word).strip("{}")
            raise ValueError(
                f"In a formula a power crosses terms; for a square, write I({name}^2)."
            )
        intercept = word in ("0", "1") and {*before, *after} <= {"+", "-"}
        if re.match(r"\.?\d", word) and not (intercept or before in _POWERS):
            raise ValueError(
                f"The formula has the number {word} among its terms; put arithmetic inside I(), as "
                "in I(1 / x), and a column named by a number between backticks."
            )
        if word == "in" and after in ("(", "."):
            raise ValueError("Write the terms after %in% as one interaction: a %in% b:c.")
    return [":" if word == "in" else word for word in words]


def _refuse_misread_logic(code: str) -> None:
    """Python binds & and | before a comparison, and numpy takes True + True for True."""

    def joins(node: ast.AST) -> bool:
        return isinstance(getattr(node, "op", None), ast.BitAnd | ast.BitOr)

    def is_truth(node: ast.AST) -> bool:
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "I":
            return any(map(is_truth, node.args))
        return isinstance(node, ast.Compare) or joins(node)

    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Compare(left, _, others) if any(map(joins, [left, *others])):
                raise ValueError(f"In {spelt(code)}, bracket each comparison: (x > 1) & (z > 2).")
            case ast.BinOp(left, ast.Add(), right) if is_truth(left) and is_truth(right):
                raise ValueError(f"In {spelt(code)}, add truth values as 1 * (x > 1) + (z > 2).")


def _alias(name: str, role: str) -> str:
    """A column's name as a "term" of its own, or as a "column" inside a call."""
    return f"_{role}_{name.encode().hex()}_"


def _own_name(alias: re.Match[str]) -> str:
    return bytes.fromhex(alias[2]).decode()


def spelt(text: str) -> str:
    """A name from formulaic, with the columns under their own names again."""

    def name(alias: re.Match[str]) -> str:
        own = _own_name(alias)
        return own if alias[1] == "term" or _WORD.fullmatch(own) else f"`{own}`"

    return _ALIAS.sub(name, text)


def _names_in(code: str) -> set[str]:
    return set(map(_own_name, _ALIAS.finditer(code)))


def columns_read(terms: Iterable[Term], columns: Collection[str]) -> list[str]:
    """The columns that some terms of a formula use, in the order of the data."""
    names = _names_in(" ".join(map(str, terms)))
    return [column for column in columns if column in names]


def evaluated(terms: Any, columns: Mapping[str, Any], *, factors: bool = False) -> Any:
    """The frame of one side of a formula, or of an earlier frame's ``model_spec``.

    Truth values count as 0 and 1 in arithmetic. With ``factors``, a term of them is a factor, so
    that treated:x has a slope in each group.
    """
    import pandas as pd
    from formulaic import model_matrix
    from formulaic.errors import FormulaicError
    from formulaic.transforms import C

    context = _FUNCTIONS | {"I": lambda x: C(x) if factors and np.asarray(x).dtype == bool else x}
    frame = {}
    for name, x in columns.items():
        truths = x.dtype == bool
        frame[_alias(name, "column")] = numbers = x.astype(float) if truths else x
        frame[_alias(name, "term")] = pd.Categorical(x) if truths and factors else numbers
    try:
        return model_matrix(terms, pd.DataFrame(frame), context=context, na_action="raise")
    except ValueError as error:
        if term := re.search("`(.*)` contains null", str(error).rpartition("`: ")[2]):
            raise ValueError(
                f"{spelt(term[1])} has a missing or infinite value, as the logarithm of a negative "
                "number is; change the term, or drop those rows."
            ) from None
        raise FormulaicError(f"{str(error).rstrip('.')}.") from None
    except IndexError:  # formulaic takes any other second argument for a matrix of contrasts
        raise ValueError("The second argument of C() names a coding: C(x, contr.sum).") from None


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
        if (unknown := re.search(r"name '(\w+)' is not", str(error))) and (
            f"{unknown[1]}(" in formula
        ):
            remedy = _INSTEAD.get(unknown[1], "compute that term as a column of the data")
            raise ValueError(f"A formula has no function {unknown[1]}(); {remedy}.") from None
        raise ValueError(
            f"The formula {formula!r} does not fit the data: "
            f"{spelt(str(error).splitlines()[0])} {_on_offer(columns)}"
        ) from None


def _on_offer(columns: Collection[str]) -> str:
    return f"The columns are {quoted(columns)}; put a name with spaces or signs between backticks."
