"""Turn whatever a cell displayed into text, Markdown, HTML or an image, for every medium."""

import html
import re
from collections.abc import Iterator
from typing import Any

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_output

from lib.publish.read.course import Page
from lib.publish.read.markdown import raw_html

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"
NEEDS_KERNEL = "*These controls need a running kernel: run the notebook to use them.*"
ONLY_IN_JUPYTER = "*This output needs Jupyter: run the notebook to see it.*"
ONLY_ON_THE_WEB = "*This output cannot be printed: see the book's web page.*"
ON_PAPER = {"application/pdf", "image/png", "image/jpeg", "text/markdown"}
ON_THE_WEB = {"text/html", "image/svg+xml", "image/gif"}
SHOWN = {*ON_PAPER, *ON_THE_WEB, "text/plain"}
# A repr that says nothing, or only where a linked file lies on the builder's machine.
BARE_OBJECT = re.compile(r"(?:<[\w.]+(?: object)?(?: at 0x\w+)?>|(?:/|[A-Z]:\\).*)?")
TERMINAL_CODE = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]|[\x00-\x08\x0b-\x1f\x7f]")  # colours, and worse
PROGRESS_BAR = re.compile(r"\r|\d%\||\d+it \[")
WARNING_PLACE = re.compile(r"^.*:\d+: (?=\w*Warning: )", re.M)  # a path on the builder's machine
HELP_PLACE = re.compile(r"^\x1b\[[\d;]+mFile:\x1b.*\n", re.M)  # another, in the answer to name?
WidgetModels = dict[str, dict[str, Any]]  # by id, as nbclient stores them


def without_widgets(outputs: list[NotebookNode], models: WidgetModels) -> list[NotebookNode]:
    """The outputs with each widget as it first appears, and a note that it cannot move."""
    still = []
    for output in outputs:
        data = output.get("data", {})
        if WIDGET_VIEW not in data or "text/html" in data:
            still.append(output)
            continue
        model_id = data[WIDGET_VIEW]["model_id"]
        still += _first_state(model_id, models)
        if any(_is_control(state) for state in _within(model_id, models)):
            still.append(_markdown(NEEDS_KERNEL))
    return still


def for_every_medium(page: Page, cell: NotebookNode) -> None:
    """Give each output of a cell a form for the web and one for paper, or say that it has none."""
    for output in cell.outputs:
        if output.output_type == "error":
            output.traceback = [f"{output.ename}: {output.evalue}"]  # the rest names our files
        if (data := output.get("data")) is None:
            continue
        if "text/plain" in data:
            data["text/plain"] = HELP_PLACE.sub("", data["text/plain"])
        if "text/latex" in data and not (ON_PAPER | ON_THE_WEB) & set(data):
            data["text/markdown"] = data["text/latex"]
        others = {mime: data.pop(mime) for mime in sorted(set(data) - SHOWN)}
        if "text/markdown" in data:
            data["text/markdown"] = page.markdown(data["text/markdown"], cell)
        if "$" in (markup := data.get("text/html", "")) and "<script" not in markup:
            data["text/html"] = raw_html.with_maths(markup)
        says_nothing = BARE_OBJECT.fullmatch(data.get("text/plain", ""))
        if ON_PAPER & set(data) or not says_nothing or set(data) | set(others) <= {"text/plain"}:
            continue
        if ON_THE_WEB & set(data):
            text = raw_html.as_markdown(markup)
            data["text/markdown"] = page.markdown(text, cell) or ONLY_ON_THE_WEB
        else:
            kinds = ", ".join(others)
            print(f"{page.where(cell)}: only Jupyter can show {kinds}; a note stands in its place.")
            output.data = {"text/markdown": ONLY_IN_JUPYTER}


def _within(model_id: str, models: WidgetModels) -> Iterator[dict[str, Any]]:
    """The state of a widget and of all that it holds, in reading order."""
    state = models.get(model_id, {}).get("state", {})
    yield state
    for child in state.get("children", []):
        yield from _within(child.removeprefix("IPY_MODEL_"), models)


def _is_control(state: dict[str, Any]) -> bool:
    passive = ("Output", "HTML", "Label", "Progress", "Image", "HBox", "VBox", "Box", "GridBox")
    return not re.match(f"(?:Float|Int)?(?:{'|'.join(passive)})", state.get("_model_name", "HTML"))


def _first_state(model_id: str, models: WidgetModels) -> Iterator[NotebookNode]:
    for state in _within(model_id, models):
        if "outputs" in state:
            yield from without_widgets(from_dict(state["outputs"]), models)
        elif state.get("_model_name", "").startswith("HTML"):
            yield _markdown(raw_html.as_markdown(state["value"]))
        elif state.get("_model_name") == "ImageModel":
            yield _markdown(ONLY_IN_JUPYTER)
        elif words := ": ".join(filter(None, (state.get("description"), _setting(state)))):
            yield _markdown(html.escape(words, quote=False))


def _setting(state: dict[str, Any]) -> str:
    """What a control is set to."""
    if "_options_labels" in state:
        index = state["index"]
        chosen = index if isinstance(index, list) else [] if index is None else [index]
        return ", ".join(state["_options_labels"][place] for place in chosen)
    value = state.get("value")
    if isinstance(value, list):
        return " to ".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else "" if value is None else str(value)


def _markdown(text: str) -> NotebookNode:
    return new_output("display_data", {"text/markdown": text})
