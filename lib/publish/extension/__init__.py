"""The Sphinx extension that ``_config.yml`` loads. All that knows Sphinx is in this folder."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from lib.publish.extension import as_in_jupyter, boxes, pages, theme


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in (boxes, as_in_jupyter, pages, theme):
        part.setup(app)
    return {"parallel_read_safe": False}
