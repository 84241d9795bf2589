"""Keep the source notebooks in a form that diffs and merges well, with their text outputs."""

import copy
import re
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode

from lib.publish import delivery
from lib.publish.notebooks import first_cell, sentences
from lib.publish.read import cells, execution, markdown
from lib.publish.read.course import Course, CourseError, Page, read_notebook
from lib.publish.read.labels import LINK, slug

# What editors record about one sitting.
NOTEBOOK_CHURN = ("widgets", "colab", "vscode")
CELL_CHURN = (
    *("collapsed", "scrolled", "execution", "trusted", "ExecuteTime"),
    *("id", "outputId", "executionInfo", "colab", "vscode"),
)
# An id that somebody chose, unlike `cell-7` or an editor's random one.
CHOSEN_ID = re.compile(r"(?!(?:cell|unnamed)-\d+$|[\da-f]{8}(?:-[\da-f]{4}-|$))[a-z][a-z\d_-]*")
VALID_ID = re.compile(r"[\w-]{1,64}", re.A)


def refresh(course: Course, pages: list[Page], book: str, *, run: bool = True) -> None:
    """Tidy notebooks, and ``run`` them as a reader would to store outputs for nbval to compare.

    ``book`` is the address from which a notebook can install ``lib``, if one is known.
    """

    def store(page: Page) -> None:
        notebook = copy.deepcopy(page.notebook)
        if run:
            execution.run(course, page, notebook, static=False)
        text = stored_form(course, page, notebook, book)
        if read_notebook(page.path) != page.notebook:
            raise CourseError(
                f"{page.path} was saved while it ran and is left as it is; run again."
            )
        delivery.write_whole(page.path, text.encode())

    if run:
        execution.in_parallel(store, pages)
    else:
        for page in pages:
            store(page)


def stored_form(course: Course, page: Page, notebook: NotebookNode, book: str = "") -> str:
    """Tidy a notebook, and give its file, which depends on no editor and no order of running."""
    notebook.metadata.update(cells.KERNEL)
    for key in NOTEBOOK_CHURN:
        notebook.metadata.pop(key, None)
    first_cell.put_in(notebook.cells, book)
    for cell in notebook.cells:
        for key in CELL_CHURN:
            cell.metadata.pop(key, None)
        _keep_label(cell, taken={other.id for other in notebook.cells})
        for_build = cell.cell_type == "code" and "remove-cell" in cells.tags(cell)
        if for_build or cells.kind(cell) in cells.FOLDED_IN_JUPYTER:
            cells.fold_in_notebook(cell)
        if for_build and cell.outputs:
            cell.metadata.jupyter["outputs_hidden"] = True
        if cell.cell_type == "markdown":
            text = _links_to_cells(cell.source, course, page)
            cell.source = _with_equation_anchors(sentences.one_to_a_line(text))
        elif cell.cell_type == "code":
            _keep_text_outputs(cell)
    return nbformat.v4.writes(notebook) + "\n"


def _links_to_cells(text: str, course: Course, page: Page) -> str:
    """JupyterLab does not scroll to ``#label``, but does to ``#cell-id=label``."""
    notebooks = {other.path: other.notebook for other in course.notebooks}
    for link in reversed([*LINK.finditer(markdown.masked(text))]):
        path = (page.path.parent / unquote(link["file"])).resolve() if link["file"] else page.path
        if path in notebooks and link["label"] in map(cells.label, notebooks[path].cells):
            start = text.rindex("#", 0, link.start("label"))
            text = f"{text[:start]}#cell-id={text[link.start('label') :]}"
    return text


def _with_equation_anchors(text: str) -> str:
    """An equation is no cell, so links to it need an anchor. `read_notebook` drops these."""
    for formula in reversed(markdown.formulas(text)):
        start = text.rfind("\n", 0, formula.start) + 1
        indent, apart = text[start : formula.start], text.endswith("\n\n", 0, start)
        if apart and not indent.strip():
            for tag in cells.EQUATION_TAG.findall(formula.tex):
                anchor = f'{indent}<a id="eq-{slug(tag)}"></a>\n\n'
                text = text[:start] + anchor + text[start:]
    return text


def _keep_label(cell: NotebookNode, taken: set[str]) -> None:
    """A label is both a tag, which text formats keep, and the id, which JupyterLab links to."""
    label = cells.label(cell)
    if any(tag.startswith("label:") for tag in cells.tags(cell)):
        if VALID_ID.fullmatch(label) and label not in taken:
            cell.id = label
    elif CHOSEN_ID.fullmatch(label):
        cell.metadata.tags = [*cells.tags(cell), f"label:{label}"]


def _keep_text_outputs(cell: NotebookNode) -> None:
    cell.execution_count = None
    for output in cell.outputs:
        if "data" in output:
            text = {mime: data for mime, data in output.data.items() if mime.startswith("text/")}
            output.update(data=text, metadata={})
        if "execution_count" in output:
            output.execution_count = None
