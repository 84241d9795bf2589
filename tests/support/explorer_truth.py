"""Compare what an explorer shows with matplotlib's own SVG, both painted by the browser."""

import io

import matplotlib as mpl
import numpy as np
from matplotlib.collections import QuadMesh
from PIL import Image
from scipy.ndimage import gaussian_filter, maximum_filter, minimum_filter

from lib.display.explorers.page import view
from lib.display.style import styled

ZOOM = 2  # pixels a point


def stray_pixels(page, explorer, states):
    """For each state, shown in turn on one stage, how many pixels differ from a fresh figure's."""
    frames = [explorer.scene.frame(state) for state in states]
    return [
        count_strays(page, view(explorer.scene, frame, "", ""), explorer.figure(**state))
        for state, frame in zip(states, frames, strict=True)
    ]


def count_strays(page, markup, figure):
    svg = io.StringIO()
    for mesh in figure.findobj(QuadMesh):
        mesh.set_rasterized(True)  # as vectors, matplotlib's cells show seams
    with styled(), mpl.rc_context({"image.composite_image": False}):
        figure.savefig(svg, format="svg", dpi=72 * ZOOM)
    width, height = ZOOM * 72 * figure.get_size_inches()
    size = f"width:{width / len(figure.subfigs)}px;height:{height}px"
    ours = _paint(page, markup, f".explorer-panels>svg{{float:left;{size}}}", width, height)
    theirs = _paint(
        page, svg.getvalue(), f"svg{{width:{width}px;height:{height}px}}", width, height
    )
    return int((_strays(ours, theirs) | _strays(theirs, ours)).sum())


def _paint(page, markup, css, width, height):
    page.set_viewport_size({"width": int(width) + 2, "height": int(height)})
    hidden = ".explorer-readout{display:none}"
    page.set_content(f"<style>body{{margin:0}}{hidden}{css}</style>{markup}")
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), dtype=np.int16)
    return gaussian_filter(pixels, (1, 1, 0))  # evens out the smoothing of edges


def _strays(one, other):
    """Pixels of one picture whose colour is not found within a pixel of the place in the other."""
    low, high = minimum_filter(other, (3, 3, 1)), maximum_filter(other, (3, 3, 1))
    return ((one < low - 24) | (one > high + 24)).any(axis=2)
