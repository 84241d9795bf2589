"""The chapters as a student meets them in JupyterLab."""

import json
import re
import shutil

import pytest
from jupyter_lab import WAIT, do, run_all, serving
from playwright.sync_api import expect
from sample_course import ROOT

from lib.publish.notebooks.package import unpack
from lib.publish.read.cells import kind
from lib.publish.read.course import Course, read_notebook

CHAPTER = "02-loss-functions.ipynb"
SCROLL = "id => jupyterapp.shell.currentWidget.setFragment(`#cell-id=${id}`)"
CELL = """id => jupyterapp.shell.currentWidget.content.widgets.find(c => c.model.id === id).node"""
# Whether the place that a link names is on the screen, in the file that it names.
ARRIVED = """([file, place]) => {
    const shown = jupyterapp.shell.currentWidget;
    if (!shown.context?.path.endsWith(file)) return false;
    const cell = shown.content.widgets?.find(cell => `cell-id=${cell.model.id}` === place);
    const selector = place ? `[data-jupyter-id="${place}"]` : 'h1';
    const target = cell?.node ?? shown.node.querySelector(selector);
    if (!target?.checkVisibility({opacityProperty: true})) return false;
    const top = target.getBoundingClientRect().top;
    const pane = shown.content.node.getBoundingClientRect();
    // JupyterLab overshoots an anchor inside a cell, by as much as the cells on the way then grow.
    const slack = place.startsWith('eq-') ? pane.height / 2 : 20;
    return top > pane.top - slack && top < pane.bottom;
}"""
# Each kind of link, as a pattern for its address.
STUDENTS_LINKS = [
    r"#cell-id=thm-[\w-]+",
    r"#cell-id=sec-[\w-]+",
    r"#cell-id=cell-\d+",  # an equation
    r"#cell-id=ref-\w+",
    r"01[\w-]+\.ipynb#cell-id=thm-[\w-]+",
    r"04[\w-]+\.ipynb",
]
AUTHORS_LINKS = [
    r"#cell-id=thm-[\w-]+",
    r"#eq-[\w-]+",
    r"01[\w-]+\.ipynb#cell-id=thm-[\w-]+",
    r"references\.md#\w+",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    unpack(Course(ROOT), folder / "students", "all")
    shutil.copytree(ROOT / "chapters", folder / "authors/chapters")
    return folder


@pytest.fixture(scope="module")
def address(folder, browser):
    with serving(folder, folder / "state") as address:
        yield address


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1366, "height": 900}) as context:
        yield context.new_page()


@pytest.mark.parametrize(
    ("whose", "kinds"),
    [("students", STUDENTS_LINKS), pytest.param("authors", AUTHORS_LINKS, marks=pytest.mark.slow)],
)
def test_each_kind_of_link_arrives(page, folder, address, whose, kinds):
    path = f"{whose}/chapters/{CHAPTER}"
    texts = [cell for cell in read_notebook(folder / path).cells if cell.cell_type == "markdown"]
    page.goto(address(path))
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle", **WAIT)
    for pattern in kinds:
        links = ((c, re.search(rf"\]\(({pattern})\)", c.source.split("<")[0])) for c in texts[::-1])
        cell, link = next((cell, link[1]) for cell, link in links if link)
        file, _, place = link.partition("#")
        page.evaluate("path => { jupyterapp.commands.execute('docmanager:open', {path}) }", path)
        page.wait_for_function("p => jupyterapp.shell.currentWidget.context.path === p", arg=path)
        page.evaluate(SCROLL, cell.id)
        page.wait_for_function(ARRIVED, arg=[CHAPTER, f"cell-id={cell.id}"], **WAIT)
        selector = "a" + f"[href*='{file}']" * bool(file) + f"[href$='#{place}']" * bool(place)
        anchor = page.evaluate_handle(CELL, cell.id).wait_for_selector(selector, **WAIT)
        assert not page.evaluate(ARRIVED, [file or CHAPTER, place]), link
        print("Following", link)
        anchor.click(**WAIT)
        page.wait_for_function(ARRIVED, arg=[file or CHAPTER, place], **WAIT)


@pytest.mark.slow
def test_the_glossary_reads_cleanly_and_leads_to_a_definition(page, address):
    page.goto(address("students/chapters/glossary.md"))
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context", **WAIT)
    do(page, "fileeditor:markdown-preview")
    entry = page.locator(".jp-MarkdownViewer p", has_text="Bayes factor. The posterior odds")
    entry.get_by_role("link").first.click(**WAIT)
    page.wait_for_function(ARRIVED, arg=["bayes-factors.ipynb", "cell-id=def-bayes-factor"], **WAIT)


def test_run_all_keeps_solutions_folded_and_explorers_say_when_the_kernel_goes(
    page, folder, address
):
    path = f"students/chapters/{CHAPTER}"
    settings = folder / "state/settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text('{"windowingMode": "none"}')  # keep every cell in the page
    page.goto(address(path))
    outputs = run_all(page)
    assert not [out for out in outputs if out["output_type"] == "error" or "stderr" in out.values()]
    assert json.dumps(outputs).count("<details><summary>Show the result") >= 6

    cells = read_notebook(folder / path).cells
    solutions = [cell for cell in cells if kind(cell) == "solution" and cell.cell_type == "code"]
    expect(page.locator(".jp-InputPlaceholder")).to_have_count(1 + len(solutions), **WAIT)
    assert page.locator("details.folded").count() > 0 == page.locator("details[open]").count()

    explorer = page.locator(".jp-OutputArea-output:has(.explorer-panels)").first
    readout = explorer.locator(".explorer-readout")
    before = readout.inner_text(**WAIT), explorer.locator(".explorer-panels").inner_html()
    explorer.locator(".noUi-base").first.click(position={"x": 5, "y": 2})
    expect(readout).not_to_have_text(before[0], **WAIT)
    assert explorer.locator(".explorer-panels").inner_html() != before[1]

    notice = "live => getComputedStyle(live, '::before').content.includes('kernel has stopped')"
    live = explorer.locator(".explorer-live").element_handle()
    assert not live.evaluate(notice)
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    page.wait_for_function(notice, arg=live, timeout=60_000)
