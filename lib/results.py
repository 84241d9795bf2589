"""What every result shares: it holds plain values, prints in words, and plots itself."""

from __future__ import annotations

import codecs
import html
import io
import math
import sys
import unicodedata
from collections.abc import Hashable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lib.checks import Numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from lib.labelled.series import NamedArray, NamedMapping

_Array = TypeVar("_Array", bound=np.ndarray)
_LOG_10 = math.log(10)
_SPELLINGS = {
    "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "−": "-", "–": "-", "×": "x", "±": "+/-", "²": "^2",
    "∞": "inf", "√": "sqrt", "∈": "in", "∪": "or", "→": "->", "λ": "lambda", "·": "*", "…": "...",
    "∫": "integral", "∩": "and", "∝": "proportional to", "↦": "->", "⋯": "...", "½": "1/2",
}  # fmt: skip


class Result:
    """A result whose ``str`` is a few lines of plain words, shown alike in a notebook."""

    __slots__ = ()

    def __str__(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(str(self))}</pre>'


class Plottable(Result):
    """A result with a picture."""

    __slots__ = ()

    def plot(self, ax: Axes | None = None, **options: object) -> Axes:
        """Draw the result.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw; by default on new axes.
        **options
            Any that this kind of result's picture takes.

        Returns
        -------
        Axes
            The axes drawn on.

        Examples
        --------
        >>> from lib import bf
        >>> ax = bf.sensitivity(bf.binomial, 140, 250).plot()
        >>> ax.get_xscale()
        'log'
        """
        # Bound late, so that the statistics never load matplotlib.
        return import_module("lib.display.plots").plot(self, ax, **options)


def plain(values: Numbers) -> Numbers:
    """A Python float in place of an array without dimensions."""
    return values if np.ndim(values) else float(values)


def read_only(array: _Array) -> _Array:
    """The same array, locked so that the result which holds it stays immutable."""
    array.flags.writeable = False
    return array


def named_array(names: Iterable[str], values: ArrayLike, title: str) -> NamedArray:
    """A pandas Series of numbers that answers to their names, and to positions."""
    return import_module("lib.labelled.series").NamedArray.of(names, values, title)


def named_mapping(names: Iterable[Hashable], values: ArrayLike, title: str) -> NamedMapping:
    """A pandas Series of numbers that reads as a dict of them does."""
    return import_module("lib.labelled.series").NamedMapping.of(names, values, title)


def format_log(log_value: float, digits: int = 4) -> str:
    """Write the number whose natural logarithm is given, even beyond the range of a float.

    >>> format_log(math.log(17.25888)), format_log(836.0536), format_log(-30.0)
    ('17.26', '1.24 × 10^363', '9.358 × 10^-14')
    """
    if math.isinf(log_value):
        return "0" if log_value < 0 else "infinite"
    if -4 * _LOG_10 <= log_value < 6 * _LOG_10:
        return f"{float(f'{math.exp(log_value):.{digits}g}'):.{max(digits, 7)}g}"
    exponent = math.floor(log_value / _LOG_10)
    if abs(exponent) >= 10**7:  # the logarithm no longer pins down the leading digits
        return f"10^{exponent}"
    mantissa = round(math.exp(log_value - exponent * _LOG_10), digits - 1)
    if mantissa >= 10:
        mantissa, exponent = 1.0, exponent + 1
    return f"{mantissa:g} × 10^{exponent}"


def format_logs(log_values: Numbers) -> str:
    """The same for a number or an array, which is cut short if it is long."""
    formatter: Any = {"all": lambda value: format_log(float(value))}
    return np.array2string(
        np.asarray(log_values), separator=", ", threshold=10, formatter=formatter
    )


def _spell(symbol: str) -> str:
    """A symbol in ASCII: by the table, as a Greek letter's name, or without its accents."""
    words = unicodedata.name(symbol, "").split()
    if words[:1] == ["GREEK"] and symbol not in _SPELLINGS:
        return words[-1].lower() if symbol.islower() else words[-1].capitalize()
    bare = unicodedata.normalize("NFKD", symbol).encode("ascii", "ignore").decode()
    return _SPELLINGS.get(symbol) or bare or symbol.encode("ascii", "backslashreplace").decode()


def _spell_out(error: Any) -> tuple[str | bytes, int]:
    try:
        return codecs.lookup_error("surrogateescape")(error)  # undecodable bytes stay as they were
    except UnicodeError:
        return "".join(map(_spell, error.object[error.start : error.end])), error.end


# Where output lacks a symbol, as under `> out.txt` on Windows, print "theta <= 0" and do not fail.
# Whatever the stream could write before, it writes as before.
codecs.register_error("spell", _spell_out)
if (
    isinstance(sys.stdout, io.TextIOWrapper)
    and not sys.stdout.encoding.lower().startswith("utf")
    and sys.stdout.errors in ("strict", "surrogateescape")
):
    sys.stdout.reconfigure(errors="spell")
