"""What most figures draw, in the course's way: shaded areas, and powers of ten.

Matplotlib's own are several times slower, which counts when an explorer has hundreds of states:
``fill_between`` makes a collection, and a logarithmic axis typesets each label as maths.
"""

from __future__ import annotations

import math
from functools import partial
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from lib.results import format_log

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def shade(ax: Axes, x: ArrayLike, top: ArrayLike, colour: str, bottom: ArrayLike = 0) -> None:
    """Tint the area between two curves. The limits of the axes stay as they are.

    Parameters
    ----------
    ax
        The axes to draw on.
    x
        The horizontal positions.
    top, bottom
        The heights of the two curves there, or one height for all.
    colour
        The colour of which the tint is a quarter.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = Figure().subplots()
    >>> shade(ax, [0, 1], [1, 2], "blue", bottom=[0, 0.5])
    >>> ax.patches[0].get_xy()[:4].tolist()
    [[0.0, 1.0], [1.0, 2.0], [1.0, 0.5], [0.0, 0.0]]
    """
    x, top, bottom = np.broadcast_arrays(x, top, bottom)
    outline = np.column_stack([np.append(x, x[::-1]), np.append(top, bottom[::-1])])
    ax.add_artist(Polygon(outline, color=colour, alpha=0.25, lw=0))


def log_axes(ax: Axes, which: Literal["x", "y", "xy"]) -> None:
    """Make axes logarithmic, with ticks at powers of ten that read 0.01, 1, 100 or else 10⁻⁸.

    Parameters
    ----------
    ax
        The axes to change.
    which
        The horizontal axis, the vertical one, or both.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = Figure().subplots()
    >>> log_axes(ax, "xy")
    >>> _ = ax.set(xlim=(0.1, 1000), ylim=(1e-9, 1))
    >>> ax.xaxis.get_major_formatter()(0.1), ax.yaxis.get_major_formatter()(1e-8)
    ('0.1', '10⁻⁸')
    """
    for name in which:
        ax.set(**{f"{name}scale": "log"})
        axis = getattr(ax, f"{name}axis")
        axis.minorticks_off()
        axis.set_major_formatter(partial(_label, axis))


def typeset_log(log_value: float) -> str:
    """Write the number whose natural logarithm is given, to three digits, for a read-out.

    >>> typeset_log(math.log(0.25)), typeset_log(math.log(2.2e-9)), typeset_log(836.0536)
    ('0.25', '2.2 × 10⁻⁹', '1.24 × 10³⁶³')
    """
    start, _, power = format_log(log_value, 3).partition("^")
    return start + power.translate(_SUPERSCRIPTS)


def _label(axis: Axis, value: float, _: int | None) -> str:
    low, high = sorted(axis.get_view_interval())
    if (low > 1e-4 and high < 1e5) or value in (1, 10):
        return f"{value:,g}" if value >= 1e4 else f"{value:g}"
    return "10" + str(round(math.log10(value))).translate(_SUPERSCRIPTS)
