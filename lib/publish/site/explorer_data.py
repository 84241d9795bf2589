"""Move explorers' grids out of the page, so that the text is readable before they arrive."""

import hashlib
from collections.abc import Iterable

from nbformat import NotebookNode

OPENING = '<script class="explorer-data"'


def link_grids(html: str, site_root: str) -> str:
    """The markup with each grid replaced by a reference to its file."""
    for grid in _grids(html):
        html = html.replace(
            f"{OPENING}>{grid}", f'{OPENING} async src="{site_root}/{_file(grid)}">'
        )
    return html


def grid_files(cells: Iterable[NotebookNode]) -> dict[str, str]:
    """The files that ``link_grids`` refers to, by their path in the site."""
    outputs = (output for cell in cells for output in cell.get("outputs", []))
    markup = (output.get("data", {}).get("text/html", "") for output in outputs)
    return {_file(grid): grid for html in markup for grid in _grids(html)}


def _grids(html: str) -> list[str]:
    return [rest.partition("</script>")[0] for rest in html.split(f"{OPENING}>")[1:]]


def _file(grid: str) -> str:
    return f"_explorers/{hashlib.sha256(grid.encode()).hexdigest()[:16]}.js"
