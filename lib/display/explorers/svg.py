"""A matplotlib renderer that writes small SVG quickly.

It differs from matplotlib's own in three ways. Coordinates are relative whole numbers, which
compress well. Nothing has an id, so a drawing can stand twice on a page. And the output is a list
of fragments made of pieces (a tag, a glyph), so that what many states share is stored once.

One unit is a tenth of a point, and y is negated because SVG counts it downwards.
"""

import base64
import io
import re
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.image import imsave
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import BboxBase, Transform

from lib.checks import Floats, Integers

Fragment: TypeAlias = tuple[str, ...]

DPI = 72  # one of matplotlib's pixels is then one point
_UNITS = 10, -10
_FAR = 1e6  # points; browsers lose precision beyond this
_FINE = 3  # units of lettering in one of matplotlib's, which are a hundredth of the font size
_LONG_PATH = 24  # vertices; a shorter path is not worth simplifying
_COMMANDS = {1: ("m", 1), 2: ("l", 1), 3: ("q", 2), 4: ("c", 3)}  # by code: letter, vertices
_RUNS = re.compile(
    rb"([\x02-\x04])\1*|.", re.S
)  # of codes that can share one letter; 0 ends a path


class FragmentRenderer(RendererBase):
    """Collects in ``fragments`` whatever is drawn on a figure of this size in points."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.fragments: list[Fragment] = []
        self._size = width, height

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        width, height = self._size
        is_curved = path.codes is not None and not {3, 4}.isdisjoint(np.ravel(path.codes).tolist())
        cleaned = path.cleaned(
            transform,
            remove_nans=True,
            clip=(0, 0, width, height) if rgbFace is None and not is_curved else None,
            simplify=len(path) > _LONG_PATH and not is_curved,
            curves=True,
        )
        if outline := _outline(cleaned):
            self._add(gc, (f'<path{_paint(gc, rgbFace)} d="', outline, '"/>'))

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        shape = _outline(marker_path.cleaned(marker_trans, curves=True)) + '"/><path d="'
        centres = trans.transform(path.vertices)
        centres = centres[(abs(centres) < _FAR).all(axis=1)]
        pieces = [f'<g{_paint(gc, rgbFace)}><path d="']
        for x, y in _whole(centres * _UNITS).tolist():
            pieces += f"M{x} {y}", shape
        self._add(gc, (*pieces, '"/></g>'))

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        scale = 10 * prop.get_size_in_points() / (_FINE * text_to_path.FONT_SCALE)
        turn = f"rotate({-angle:.4g})" if angle else ""
        place = f"translate({10 * x:.0f} {-10 * y:.0f}){turn}scale({scale:.5g})"
        tag = f'<path{_colour("fill", gc.get_rgb())} transform="{place}" d="'
        self._add(gc, (tag,), _lettering(s, prop.copy(), ismath))

    def draw_image(
        self, gc: GraphicsContextBase, x: float, y: float, im: Any, transform: Any = None
    ) -> None:
        png = io.BytesIO()
        imsave(png, im[::-1], format="png")
        height, width = np.array(im.shape[:2]) / self.get_image_magnification()
        box = _attributes(*_box(x, y, width, height))
        data = base64.b64encode(png.getvalue()).decode()
        self._add(gc, (f'<image {box} href="data:image/png;base64,{data}"/>',))

    def draw_gouraud_triangles(self, *args: Any, **kwargs: Any) -> None:
        raise ValueError("An explorer cannot show Gouraud shading; use flat shading.")

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        return text_to_path.get_text_width_height_descent(s, prop, ismath)

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self._size

    def get_image_magnification(self) -> float:
        return 2

    def flipy(self) -> bool:
        return False

    def _add(self, gc: GraphicsContextBase, *fragments: Fragment) -> None:
        if gc.get_hatch():
            raise ValueError("An explorer cannot show hatching; shade with color and alpha.")
        if gc.get_clip_path()[0] is not None:
            raise ValueError("An explorer can clip only to a rectangle; drop the clip path.")
        clip = gc.get_clip_rectangle()
        if clip is None:
            self.fragments += fragments
        else:
            self.fragments += (_window(*clip.bounds),), *fragments, ("</svg>",)


def view_box(bbox: BboxBase) -> str:
    """The ``viewBox`` that shows this part of the figure."""
    return " ".join(map(str, _box(*bbox.bounds)))


def _box(x: float, y: float, width: float, height: float) -> list[int]:
    return [round(10 * length) for length in (x, -y - height, width, height)]


def _attributes(x: int, y: int, width: int, height: int) -> str:
    return f'x="{x}" y="{y}" width="{width}" height="{height}"'


@lru_cache(maxsize=64)
def _window(*bounds: float) -> str:
    """An inner ``<svg>`` clips without an id. Its style fends off a page's rules for ``svg``."""
    x, y, width, height = _box(*bounds)
    return (
        f'<svg {_attributes(x, y, width, height)} viewBox="{x} {y} {width} {height}" '
        f'style="width:{width}px;height:{height}px;max-width:none;max-height:none;filter:none">'
    )


def _whole(points: Floats) -> Integers:
    return np.rint(np.fmax(np.fmin(points, 10 * _FAR), -10 * _FAR)).astype(int)


def _outline(path: Path, units: tuple[float, float] = _UNITS) -> str:
    """Path data in which every step, the first too, is relative to the point before."""
    points = _whole(np.asarray(path.vertices, float) * units)
    return _steps(points.tobytes(), np.asarray(path.codes, np.uint8).tobytes())


@lru_cache(maxsize=1024)  # most curves stand in many states
def _steps(coordinates: bytes, codes: bytes) -> str:
    points = np.frombuffer(coordinates, int).reshape(-1, 2)
    words: list[str] = []
    here = start = np.zeros((1, 2), int)
    for run in _RUNS.finditer(codes.partition(b"\0")[0]):
        if run[0][0] not in _COMMANDS:
            words.append("z")
            here = start
            continue
        letter, count = _COMMANDS[run[0][0]]
        vertices = points[run.start() : run.end()]
        origins = np.concatenate([here, vertices[count - 1 : -1 : count]]).repeat(count, axis=0)
        words.append(letter + " ".join(map(str, (vertices - origins).ravel().tolist())))
        here = vertices[-1:]
        start = here if letter == "m" else start
    return "".join(words).replace(" -", "-")


@lru_cache(maxsize=256)
def _colour(name: str, rgba: tuple[float, ...]) -> str:
    opacity = f' {name}-opacity="{rgba[3]:.3g}"' if len(rgba) > 3 and rgba[3] < 1 else ""
    return f' {name}="{to_hex(rgba[:3])}"{opacity}'  # type: ignore[arg-type]


def _paint(gc: GraphicsContextBase, face: Any) -> str:
    """Attributes for the fill and the stroke."""
    edge, paint = tuple(gc.get_rgb()), ""
    if gc.get_forced_alpha():  # one opacity for both, in place of the colours' own
        edge, paint = edge[:3], f' opacity="{gc.get_alpha():.3g}"'
    paint += ' fill="none"' if face is None else _colour("fill", tuple(face)[: len(edge)])
    if not gc.get_antialiased():
        paint += ' shape-rendering="crispEdges"'  # or the cells of a mesh show seams
    if gc.get_linewidth() == 0:
        return paint
    cap = gc.get_capstyle().replace("projecting", "square")
    paint += (
        f'{_colour("stroke", edge)} stroke-width="{10 * gc.get_linewidth():.3g}" '
        f'stroke-linecap="{cap}" stroke-linejoin="{gc.get_joinstyle()}"'
    )
    offset, dashes = gc.get_dashes()
    if dashes is not None:
        pattern = " ".join(f"{10 * dash:.4g}" for dash in np.asarray(dashes))
        paint += f' stroke-dasharray="{pattern}" stroke-dashoffset="{10 * offset:.4g}"'
    return paint


_glyph_shapes: dict[str, Any] = {}  # matplotlib adds each glyph here when it first meets it


@lru_cache(maxsize=4096)
def _lettering(text: str, prop: FontProperties, ismath: bool) -> Fragment:
    """The end of a ``<path>`` that spells out the text, at one size for all fonts."""
    if ismath:
        glyphs, shapes, rules = text_to_path.get_glyphs_mathtext(prop, text, _glyph_shapes)
    else:
        font = get_font(findfont(prop))
        font.set_size(text_to_path.FONT_SCALE, text_to_path.DPI)
        glyphs, shapes, rules = text_to_path.get_glyphs_with_font(font, text, _glyph_shapes)
    _glyph_shapes.update(shapes)
    pieces: list[str] = []
    for name, x, y, scale in glyphs:
        pieces += f"M{_FINE * x:.0f} {-_FINE * y:.0f}", _glyph(name, _FINE * scale)
    for vertices, codes in rules:
        pieces += "M0 0", _outline(Path(vertices, codes), (_FINE, -_FINE))
    return (*pieces, '"/>')


@lru_cache(maxsize=4096)
def _glyph(name: str, scale: float) -> str:
    return _outline(Path(*_glyph_shapes[name]), (scale, -scale))
