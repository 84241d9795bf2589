"""Turn an explorer's ``setup`` and ``draw`` into figures and frames."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

from lib.display.explorers.stage import Stage
from lib.display.explorers.svg import DPI, Fragment, view_box
from lib.display.style import make_ticks, styled

State: TypeAlias = Mapping[str, Any]

WIDTHS = {1: 5.8, 2: 8.4}  # inches, by number of panels
TICK_ROOM = 0.2  # inches: where draw sets the scale, other states' ticks may have two more digits


class ExplorerError(RuntimeError):
    """An explorer could not be drawn at some values of its sliders."""


class Frame(NamedTuple):
    """One state as it is shown: its read-out, and the SVG fragments of each panel."""

    readout: str
    panels: list[list[Fragment]]


class Scene:
    """The drawing side of an explorer.

    The axes stay in one place in every state, with margins that suit each of the ``samples``.
    """

    def __init__(
        self,
        setup: Callable[..., object] | None,
        draw: Callable[..., str],
        panels: int,
        height: float,
        samples: Sequence[State],
    ) -> None:
        self._setup, self._draw, self._samples = setup, draw, samples
        self._panels, self._size = panels, (WIDTHS[panels], height)
        self._stage: tuple[Stage, list[Axes]] | None = None
        self.full_redraws = 0

    @property
    def view_boxes(self) -> list[str]:
        """The part of the drawing that each panel shows."""
        width, height = DPI * self._size[0] / self._panels, DPI * self._size[1]
        return [
            view_box(Bbox.from_bounds(i * width, 0, width, height)) for i in range(self._panels)
        ]

    def figure(self, state: State) -> tuple[str, Figure]:
        """The read-out and a new, ordinary figure of one state."""
        with styled():
            figure, axes = self._placed()
            with _naming(state):
                readout = self._act(axes, state)
            for ax in figure.axes:
                make_ticks(ax)
        return readout, figure

    def frame(self, state: State) -> Frame:
        """One state as SVG, reusing all that can be reused from earlier states."""
        with styled():
            if self._stage is None or self._stage[0].spent:
                figure, axes = self._placed()
                self._stage = Stage(figure), axes
            stage, axes = self._stage
            with _naming(state):
                frame = Frame(*stage.perform(partial(self._act, axes, state)))
        self.full_redraws += stage.spent
        return frame

    def _act(self, axes: list[Axes], state: State) -> str:
        readout = self._draw(*axes, **state)
        if not isinstance(readout, str):
            raise TypeError(f"draw returned {readout!r}; return the read-out, as text.")
        return readout

    def _bare(self) -> tuple[Figure, list[Axes]]:
        # Whatever setup saved for draw will now belong to the new figure, not to the stage.
        self._stage = None
        figure = Figure(self._size, dpi=DPI, layout="constrained")
        FigureCanvasAgg(figure)
        panels = figure.subfigures(1, self._panels, squeeze=False, wspace=0, frameon=False)
        axes = [panel.subplots() for panel in panels.flat]
        if self._setup is not None:
            self._setup(*axes)
        for ax in figure.axes:
            ax.set_prop_cycle(None)
        return figure, axes

    def _placed(self) -> tuple[Figure, list[Axes]]:
        places = self._places
        figure, axes = self._bare()
        with rc_context({"figure.constrained_layout.use": False}):
            figure.set_layout_engine(None)  # under "none", savefig would still draw twice
        for ax, place in zip(figure.axes, places, strict=True):
            ax.set_position(place)
        return figure, axes

    @cached_property
    def _places(self) -> list[Bbox]:
        layouts, rescaled = {}, []
        for state in self._samples:
            figure, axes = self._bare()
            fixed = figure.axes
            limits = [ax.get_ylim() for ax in fixed]
            with _naming(state):
                self._act(axes, state)
                rescaled.append([ax.get_ylim() != y for ax, y in zip(fixed, limits, strict=True)])
                margins = repr([(a.axis(), a.get_title(), a.get_ylabel()) for a in fixed])
                if margins not in layouts:
                    ConstrainedLayoutEngine(w_pad=0.07, h_pad=0.06, wspace=0).execute(figure)
                    layouts[margins] = [ax.get_position(original=True).extents for ax in fixed]
        extents = np.array(list(layouts.values()))
        extents[..., 0] += np.any(rescaled, axis=0) * TICK_ROOM * self._panels / self._size[0]
        corners = zip(extents[..., :2].max(axis=0), extents[..., 2:].min(axis=0), strict=True)
        return [Bbox([low, high]) for low, high in corners]


def describe(state: State) -> str:
    """A state as the keyword arguments that select it."""
    return ", ".join(f"{name}={value!r}" for name, value in state.items())


@contextmanager
def _naming(state: State) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        message = f"The explorer failed at {describe(state)}: {type(error).__name__}: {error}"
        raise ExplorerError(message) from error
