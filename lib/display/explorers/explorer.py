"""The explorer: one definition, shown as widgets, as kernel-free HTML, or as a still."""

from __future__ import annotations

import base64
import io
import itertools
import math
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from matplotlib.figure import Figure

from lib.checks import as_choice, as_positive
from lib.display.explorers.page import static_html
from lib.display.explorers.scene import WIDTHS, Scene
from lib.display.explorers.slider import MAX_STATES, Slider, Stop
from lib.display.explorers.source import drawing_code
from lib.display.explorers.widget import live_widget
from lib.display.style import is_static, styled

if TYPE_CHECKING:
    from ipywidgets import VBox


class Explorer:
    """A figure with sliders. End a notebook cell with it to show it.

    Parameters
    ----------
    draw
        ``draw(ax, **values)`` draws one state and returns its read-out: the numbers, in plain
        words. With two panels it is ``draw(left, right, **values)``. It is quick if it only adds
        artists or a legend, sets limits, and rewords titles and axis labels; after any other
        change the whole figure is made again.
    sliders
        A `Slider` for each keyword argument of ``draw``, with at most 2000 combinations in all.
    alt
        What the figure shows, for a reader who cannot see it.
    caption
        Plain text to show under the figure.
    setup
        ``setup(ax)``, or ``setup(left, right)``, draws what no slider changes.
    panels
        1 or 2. Two panels stand side by side, and stack on a narrow screen.
    height
        The height of the figure in inches.

    Examples
    --------
    >>> def draw(ax, n):
    ...     ax.plot([0, 1], [0, n**-0.5])
    ...     return f"The standard error is {n**-0.5:.2f}."
    >>> explorer = Explorer(draw, {"n": Slider("Sample size", [1, 4, 16])}, alt="A rising line.")
    >>> explorer.readout(n=16)
    'The standard error is 0.25.'
    """

    def __init__(
        self,
        draw: Callable[..., str],
        sliders: Mapping[str, Slider],
        *,
        alt: str,
        caption: str = "",
        setup: Callable[..., object] | None = None,
        panels: int = 1,
        height: float = 3.3,
    ) -> None:
        if not callable(draw):
            raise TypeError(f"draw is {draw!r}; give the function that draws one state.")
        given = list(sliders.values()) if isinstance(sliders, Mapping) else []
        if not given or not all(isinstance(slider, Slider) for slider in given):
            raise TypeError(f"sliders is {sliders!r}; give a dict such as {{'n': Slider(...)}}.")
        if not isinstance(alt, str) or not alt.strip():
            raise ValueError(f"alt is {alt!r}; describe the figure for those who cannot see it.")
        if panels not in WIDTHS:
            raise ValueError(f"panels is {panels!r}; give 1 or 2.")
        self.sliders, self.alt, self.caption = dict(sliders), alt, str(caption)
        if self.size > MAX_STATES:
            shape = " × ".join(str(len(slider.values)) for slider in given)
            raise ValueError(
                f"The sliders make {shape} = {self.size} states, and the limit is {MAX_STATES}; "
                "give them fewer values."
            )
        self._draw = draw
        corners = self.states("corners")
        samples = corners[:2] + corners[2:][-1:]
        self.scene = Scene(setup, draw, int(panels), as_positive(height, "height"), samples)

    @property
    def size(self) -> int:
        """The number of states."""
        return math.prod(len(slider.values) for slider in self.sliders.values())

    def state(self, /, **values: Stop) -> dict[str, Stop]:
        """The value of every slider; those not given are at their defaults."""
        for name in values:
            as_choice(name, "The slider's name", self.sliders)
        return {
            name: slider.values[slider.index(values.get(name, slider.default))]
            for name, slider in self.sliders.items()
        }

    def states(self, which: Literal["default", "corners", "all"] = "all") -> list[dict[str, Stop]]:
        """The ``"default"`` state, that and the ``"corners"`` of the grid, or ``"all"`` states."""
        as_choice(which, "which", ("default", "corners", "all"))
        default = self.state()
        if which == "default":
            return [default]
        stops = [slider.values for slider in self.sliders.values()]
        if which == "corners":
            stops = [(values[0], values[-1]) for values in stops]
        grid = [dict(zip(self.sliders, row, strict=True)) for row in itertools.product(*stops)]
        return grid if which == "all" else [default, *(s for s in grid if s != default)]

    def readout(self, /, **values: Stop) -> str:
        """The read-out of one state.

        Parameters
        ----------
        **values
            A stop for each slider that is not to stay at its default.

        Returns
        -------
        str
            What ``draw`` returns there.

        Examples
        --------
        >>> sliders = {"n": Slider("Tosses", [1, 2])}
        >>> Explorer(lambda ax, n: f"{n} tosses", sliders, alt="Bare axes.").readout(n=2)
        '2 tosses'
        """
        return self.scene.frame(self.state(**values)).readout

    def figure(self, /, **values: Stop) -> Figure:
        """A still of one state, to save or to draw on.

        Parameters
        ----------
        **values
            A stop for each slider that is not to stay at its default.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, which pyplot does not know of.

        Examples
        --------
        >>> sliders = {"n": Slider("Tosses", [1, 2])}
        >>> Explorer(lambda ax, n: "", sliders, alt="Bare axes.").figure(n=2).axes
        [<Axes: >]
        """
        return self.scene.figure(self.state(**values))[1]

    def html(self) -> str:
        """HTML that holds every state; with ``explorer.js`` and its CSS it needs no kernel."""
        return static_html(self.scene, self.sliders, self.states(), self.alt, self.caption)

    def widget(self) -> VBox:
        """The explorer as ipywidgets, which draws each state when it is asked for."""
        return live_widget(self.scene, self.sliders, self.alt, self.caption)

    def __repr__(self) -> str:
        return f"Explorer: {self.alt}"

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, str]]:
        if not is_static():
            text = f"{self!r}\n{self.readout()}"
            # Colab's ipywidgets 7 has no _repr_mimebundle_ to ask for this.
            view = {"version_major": 2, "version_minor": 0, "model_id": self.widget().model_id}
            return {"application/vnd.jupyter.widget-view+json": view, "text/plain": text}, {}
        pdf = io.BytesIO()
        readout, still = self.scene.figure(self.state())
        with styled():
            still.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        data = {
            "text/html": self.html(),
            "text/markdown": self._still_caption(readout),
            "text/plain": f"{self!r}\n{readout}",
            "application/pdf": base64.b64encode(pdf.getvalue()).decode(),
        }
        return data, {"drawing_code": drawing_code(self._draw)}

    def _still_caption(self, readout: str) -> str:
        settings = "; ".join(
            f"{slider.label} = {slider.texts[slider.index(slider.default)]}"
            for slider in self.sliders.values()
        )
        words = " ".join(f"{self.caption} Shown at: {settings}. {readout}".split())
        return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", words)  # no punctuation may become markup
