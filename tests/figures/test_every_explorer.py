"""Every explorer of the book is legible at its corners, and shows what matplotlib would."""

import inspect
import re

import pytest
from chapter_modules import cases
from explorer_truth import stray_pixels

import lib.figures
from lib.display import Explorer, audit
from lib.display.explorers.source import drawing_code


def explorers(module):
    for name, make in inspect.getmembers(module, inspect.isfunction):
        is_public = make.__module__ == module.__name__ and not name.startswith("_")
        if is_public and make.__annotations__.get("return") in (Explorer, "Explorer"):
            yield name, make


@pytest.fixture(scope="module", params=list(cases(lib.figures, explorers)))
def made(request):
    return request.param, request.param()


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_page() as page:
        yield page


def enough_corners(explorer):
    """The default, and corners among which any two sliders take every pair of their ends."""
    lowest = explorer.states()[0]
    return [
        state
        for state in explorer.states("corners")
        if state == explorer.state()
        or len(state) < 3
        or sum(state[name] != lowest[name] for name in state) % 2
    ]


@pytest.mark.parametrize(
    "states", [enough_corners, pytest.param(Explorer.states, marks=pytest.mark.slow)]
)
def test_the_states_pass_the_audit(made, states):
    _, explorer = made
    assert explorer.caption
    assert audit(explorer, states(explorer)) == []
    for state in states(explorer):  # a read-out is prose, so its powers of ten are raised
        assert not re.search(r"\^|\de[-+]\d", explorer.readout(**state))


def test_the_code_on_the_page_draws_the_same_states_in_any_order(made):
    make, forwards = made
    # The second is made by the code that its page shows, which must therefore be whole.
    exec(drawing_code(forwards._draw), shown := {})
    backwards, grid = shown[make.__name__](), forwards.states()
    states = [grid[-1], grid[0], grid[len(grid) // 3], forwards.state()]
    frames = [forwards.scene.frame(state) for state in states]
    assert frames[::-1] == [backwards.scene.frame(state) for state in states[::-1]]


@pytest.mark.slow  # tests/display does so for each kind of artist
def test_states_look_as_matplotlib_draws_them(made, page):
    _, explorer = made
    grid = explorer.states()
    assert max(stray_pixels(page, explorer, [grid[-1], grid[0], explorer.state()])) <= 40
