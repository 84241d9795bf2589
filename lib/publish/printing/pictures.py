"""Turn the pictures that only browsers show (SVG, GIF, WebP, those on the web) into PNG.

It is also the Sphinx extension that does so for a printed page's pictures on the web.
"""

import base64
import io
import json
from http.client import HTTPException
from pathlib import Path
from urllib.request import Request, urlopen

from docutils import nodes
from PIL import Image
from sphinx.application import Sphinx

from lib.publish.printing import browser
from lib.publish.web import data_url

ON_THE_WEB = ("http://", "https://")
PATIENCE = 10  # seconds for a server to answer
SHARPNESS = 3  # pixels to each of an SVG picture's own
DRAW = """(async (image, source, scale) => {
  image.src = source;
  await image.decode();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [scale * image.width, scale * image.height];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
})"""


def as_png(url: str, work: Path) -> bytes:
    """The picture at a web or ``data:`` address; or else a ``ValueError`` with the remedy."""
    if url.startswith(ON_THE_WEB):
        url = _fetched(url)
    scale = SHARPNESS if url.startswith("data:image/svg") else 1
    if scale > 1:
        if not (program := browser.find_chromium()):
            raise ValueError(f"an SVG picture needs {browser.ADVICE}")
        with browser.headless(program, work) as tab:
            url = tab.evaluate(f"{DRAW}(new Image(), {json.dumps(url)}, {scale})") or ""
    png = io.BytesIO()
    try:
        image = Image.open(io.BytesIO(base64.b64decode(url.partition(";base64,")[2])))
        image.convert("RGBA").save(png, "png", dpi=(72 * scale, 72 * scale))
    except OSError:
        raise ValueError("a picture cannot be read; save it beside the notebook as PNG.") from None
    return png.getvalue()


def _fetched(url: str) -> str:
    try:
        request = Request(url, headers={"User-Agent": "bayes-course"})
        with urlopen(request, timeout=PATIENCE) as reply:
            return data_url(reply.read(), reply.headers.get_content_type())
    except (OSError, HTTPException) as error:
        raise ValueError(f"a picture cannot be fetched ({error}); save it in the course.") from None


def _embed_or_describe(app: Sphinx, doctree: nodes.document) -> None:
    for image in list(doctree.findall(nodes.image)):
        if (url := image["uri"]).startswith(ON_THE_WEB):
            try:
                image["uri"] = data_url(as_png(url, Path(app.doctreedir)), "image/png")
            except ValueError as error:
                print(f"A note stands for {url}, since {error}")
                note = f"[{image.get('alt') or 'A picture'}, at {url}]"
                image.replace_self(nodes.emphasis(text=note))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", _embed_or_describe, priority=100)  # before Sphinx collects them
