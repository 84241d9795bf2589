"""One look for every figure.

The hues follow Okabe and Ito's palette, which stays distinct for colour-blind readers. They are
of middle lightness, so they keep their contrast when the site's dark theme inverts lightness.
"""

import os
from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
from IPython import get_ipython
from matplotlib.axes import Axes
from matplotlib.rcsetup import cycler

H0 = "#0072b2"
H1 = "#d55e00"
ACCENT = "#00916a"
GOLD = "#b98500"
PURPLE = "#b25d9b"
INK = "#24292f"
GREY = "#6e7781"
FAINT = "#c9ced4"

_SETTINGS: dict[Any, Any] = {
    "figure.figsize": (6.4, 3.4),
    "figure.dpi": 100,
    "figure.constrained_layout.use": True,
    "font.size": 12,
    "text.color": INK,
    "text.hinting": "no_hinting",  # so that text has one width in PNG, SVG and PDF
    "pdf.fonttype": 42,
    "axes.prop_cycle": cycler(color=[INK, ACCENT, PURPLE, GOLD, GREY]),
    "axes.facecolor": "none",
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titlesize": 12,
    "axes.titley": 1.0,  # a fixed height spares a slow search at every drawing
    "axes.titlepad": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "lines.linewidth": 2,
    "legend.frameon": False,
    "legend.fontsize": 11,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3,
    "legend.columnspacing": 1.2,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 11,
    "ytick.labelsize": 11,
}


def is_static() -> bool:
    """Whether output is bound for the built book, where no kernel stands behind it."""
    return bool(os.environ.get("BAYES_COURSE_STATIC"))


def in_kernel() -> bool:
    """Whether this code runs in a notebook's kernel."""
    return hasattr(get_ipython(), "kernel")


def _settings() -> dict[Any, Any]:
    # The site recolours figures for its dark theme. Notebook editors do not, so there a figure
    # brings its own white ground. The book's PDFs take letters as outlines, which is ten times as
    # quick as cutting down a TrueType font.
    for_the_book = {"figure.facecolor": "none", "pdf.fonttype": 3}
    return _SETTINGS | (for_the_book if is_static() else {"figure.facecolor": "white"})


def styled() -> AbstractContextManager[None]:
    """The course's style, for the length of a ``with`` block."""
    return mpl.rc_context(_settings())


def make_ticks(ax: Axes) -> None:
    """Make the first ticks now. Left alone, matplotlib waits until the style may have lapsed."""
    for side in "tick1", "tick2":  # the first of these calls places a spine, and discards ticks
        ax.get_xaxis_transform(side)
        ax.get_yaxis_transform(side)
    for axis in ax.xaxis, ax.yaxis:
        axis.get_major_ticks(1)
        axis.get_minor_ticks(1)


def use_style() -> None:
    """Give every later figure the course's style. Call it once, at the top of a notebook.

    Examples
    --------
    >>> import matplotlib
    >>> with matplotlib.rc_context():
    ...     use_style()
    ...     matplotlib.rcParams["figure.figsize"]
    [6.4, 3.4]
    """
    mpl.rcParams.update(_settings())
    if in_kernel() and not is_static():  # the book asks for vector formats
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        set_matplotlib_formats("retina")
