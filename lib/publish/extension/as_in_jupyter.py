"""Let Sphinx read the images, tables and Markdown that Jupyter reads."""

from urllib.parse import unquote, urlsplit

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config


def decode_paths(app: Sphinx, doctree: nodes.document) -> None:
    """MyST percent-encodes the spaces and accents of a file's name."""
    for image in doctree.findall(nodes.image):
        if not urlsplit(image["uri"]).scheme:
            image["uri"] = unquote(image["uri"])


def give_tables_a_body(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx's LaTeX builder fails on a table of one row, as for pictures side by side."""
    for head in list(doctree.findall(nodes.thead)):
        if head.parent.first_child_matching_class(nodes.tbody) is None:
            head.replace_self(nodes.tbody("", *head.children))


def configure(app: Sphinx, config: Config) -> None:
    """Read what JupyterLab reads. The file of an ``<img>`` is copied only if MyST reads the tag."""
    as_in_jupyter = {"dollarmath", "html_image", "linkify", "strikethrough", "tasklist"}
    config.myst_enable_extensions = {*config.myst_enable_extensions, *as_in_jupyter}
    config.myst_linkify_fuzzy_links = False
    harmless = ["myst.strikethrough", "myst.duplicate_def", "misc.highlighting_failure"]
    config.suppress_warnings = [*config.suppress_warnings, *harmless]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", configure)
    app.connect("doctree-read", give_tables_a_body)
    app.connect("doctree-read", decode_paths, priority=100)  # before Sphinx collects the files
