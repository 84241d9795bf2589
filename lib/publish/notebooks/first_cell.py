"""The cell that installs ``lib`` where it is missing: on Colab, on a hub, or at home."""

import re
from functools import cache
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from lib.publish.read import cells

LABEL = "colab-setup"
USES_LIB = re.compile(r"^\s*(?:from|import) lib\b", re.M)
BOOK = re.compile(r'^ +book = "(.*)"', re.M)


@cache
def template(name: str) -> str:
    return (Path(__file__).with_name("templates") / name).read_text(encoding="utf-8")


def put_in(notebook_cells: list[NotebookNode], book: str, version: str = "") -> None:
    """Write the cell afresh, before all other code, if the notebook uses ``lib``.

    ``book`` is the address of the site; without one, the cell keeps the address that it had.
    """
    old = [cell for cell in notebook_cells if cells.label(cell) == LABEL]
    known = (address for cell in old for address in BOOK.findall(cell.source))
    source = template("get_lib.py").partition("if __name__")[0] + "get_lib()"
    for name, value in (("book", book or next(known, "")), ("version", version)):
        source = source.replace(f'{name} = ""', f'{name} = "{value}"')
    tags = ["remove-cell", f"label:{LABEL}"]
    new = new_code_cell(source, id=LABEL, metadata={"tags": tags})
    cells.fold_in_notebook(new)
    notebook_cells[:] = [cell for cell in notebook_cells if cell not in old]
    code = cells.of_type("code", notebook_cells)
    if any(USES_LIB.search(cell.source) for cell in code):
        notebook_cells.insert(notebook_cells.index(code[0]), new)
