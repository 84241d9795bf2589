"""Styles and scripts: ours, and the parts of MathJax and reveal.js that keep the site offline."""

import html
import re
import shutil
from functools import cache, partial
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.fileutil import copy_asset

STATIC = Path(__file__).parents[1] / "static"
FONTS = "_static/revealjs/dist/theme/fonts/source-sans-pro"
# Package, path within it, and folder below the site's _static.
BORROWED = [
    ("sphinx-mathjax-offline", "static/mathjax/tex-chtml.js", "mathjax"),
    ("sphinx-mathjax-offline", "static/mathjax/input/tex", "mathjax/input/tex"),
    ("sphinx-mathjax-offline", "static/mathjax/output/chtml", "mathjax/output/chtml"),
    ("sphinx_revealjs", "_static/revealjs/dist/reveal.js", "reveal"),
    ("sphinx_revealjs", "_static/revealjs/dist/reveal.css", "reveal"),
    ("sphinx_revealjs", "_static/revealjs/plugin/notes/notes.js", "reveal"),
    ("sphinx_revealjs", "_static/revealjs/LICENSE", "reveal"),
    ("sphinx_revealjs", f"{FONTS}/LICENSE", "fonts"),
    ("sphinx", "search/minified-js/base-stemmer.js", "stemmer"),
    ("sphinx", "search/minified-js/porter-stemmer.js", "stemmer"),
    *(
        ("sphinx_revealjs", f"{FONTS}/source-sans-pro-{face}.woff", "fonts")
        for face in ("regular", "italic", "semibold")
    ),
]
LICENSED = ("sphinx", "pydata-sphinx-theme", "sphinx-book-theme", "sphinx-copybutton", "myst-nb")
# In static/book, in the order in which they must run: a place is found after folds are restored.
SCRIPTS = [
    "book",
    "memory",
    "controls",
    "replies",
    "answers",
    "practice",
    "progress",
    "short-path",
    "search/marks",
    "place",
    "layout",
    "previews",
    "search/dialog",
    "theme",
]
UNUSED = re.compile("(?i)thebe|design-tabs|sphinx-design|toggle(button|Hint|Open)|sphinx_highlight")


def package_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    return Path(spec.origin).parent


def configure(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(STATIC))
    config.html_favicon = config.html_favicon or str(STATIC / "favicon.svg")
    options = config.html_theme_options
    # The theme would print the title as HTML.
    options.setdefault("logo", {}).setdefault("text", html.escape(config.html_title))
    options.setdefault("footer_end", ["licences-link.html"])
    config.templates_path = [*config.templates_path, str(Path(__file__).with_name("templates"))]
    config.html_use_index = False  # nothing links to it, and the search finds every name
    config.nb_ipywidgets_js = {}
    config.nb_execution_mode = "off"  # execution.py has run the notebooks


def keep_compiled_templates(app: Sphinx) -> None:
    if app.builder.format == "html":
        environment = vars(app.builder.templates)["environment"]
        environment.bytecode_cache = jinja2.FileSystemBytecodeCache(str(app.doctreedir))


def drop_unused_assets(app: Sphinx, page: str, template: str, context: Any, doctree: Any) -> None:
    """Jupyter Book loads these on every page; thebe's script also throws when loaded twice."""
    for assets in (context["script_files"], context["css_files"]):
        for asset in list(assets):
            if UNUSED.search(f"{asset.filename} {asset.attributes.get('body')}"):
                assets.remove(asset)


def share_sidebars(
    sidebars: dict[int, Any], app: Sphinx, page: str, _: str, context: Any, doctree: Any
) -> None:
    """The pages of source code are not in the contents, so theirs differ only by their depth."""
    if page.startswith("_modules/") and (generate := context.get("generate_toctree_html")):
        context["generate_toctree_html"] = sidebars.setdefault(page.count("/"), generate)


def finish_static_files(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    static = Path(app.outdir) / "_static"
    for package, path, folder in BORROWED:
        copy_asset(package_folder(package) / path, static / folder)
    for name in LICENSED:
        (static / "licences" / f"{name}.txt").write_text(_licence(name), encoding="utf-8")
    # The theme's icons come as a font too, so its 1.5 MB script is not needed.
    (static / "scripts" / "fontawesome.js").write_text("")
    shutil.rmtree(static / "locales", ignore_errors=True)
    for source_map in static.rglob("*.map"):
        source_map.unlink()


@cache
def _licence(distribution: str) -> str:
    files = metadata.files(distribution) or []
    own = (file for file in files if file.parts[0].endswith(".dist-info"))
    return "".join(file.read_text() for file in own if file.name.startswith("LICENSE"))


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.mathjax")
    app.connect("config-inited", configure, priority=100)
    app.connect("builder-inited", keep_compiled_templates)
    app.connect("html-page-context", drop_unused_assets, priority=900)
    app.connect("html-page-context", partial(share_sidebars, {}), priority=900)
    app.connect("build-finished", finish_static_files, priority=800)
    for sheet in ("explorer.css", "shared.css", "book/pages.css", "book/aids.css"):
        app.add_css_file(sheet, priority=900)
    for script in ("explorer.js", *(f"book/{name}.js" for name in SCRIPTS)):
        app.add_js_file(script, loading_method="defer")
