"""How quickly an explorer follows its slider: in a kernel, and on a page in Chromium."""

import gzip
import itertools
import statistics
import time
from importlib.resources import files

import ipywidgets
import matplotlib
import matplotlib.pyplot as plt
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib_inline.backend_inline import set_matplotlib_formats
from playwright.sync_api import sync_playwright

from benchmarks.timing import Row, cpu_seconds, format_seconds, print_table
from lib.display.style import styled
from lib.publish.printing.browser import find_chromium
from tests.support.sample_explorers import draw_errors, set_up_errors, two_errors

MOVES = [3, 17, 8, 12, 0, 19, 5, 14]  # positions of the first slider

# From an input event until the frame that shows it has been painted, in milliseconds.
TIME_MOVES = """async (slider, moves) => {
  const times = [];
  slider.scrollIntoView({ behavior: "instant", block: "center" });
  for (const move of moves) {
    await new Promise((done) => setTimeout(done, 30));
    const start = performance.now();
    slider.value = move % (Number(slider.max) + 1);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - start);
  }
  return times;
}"""


def seconds_per_move(slider: ipywidgets.SelectionSlider) -> float:
    moves = itertools.cycle(MOVES)
    return cpu_seconds(lambda: setattr(slider, "index", next(moves)), least=0.3)


def interact_seconds() -> float:
    """The same figure under ``interact``, sent as the inline backend's usual PNG."""

    def show(n: int, cutoff: float) -> None:
        _, axes = plt.subplots(1, 2, figsize=(8.4, 3.3))
        set_up_errors(*axes)
        print(draw_errors(*axes, n, cutoff))
        plt.show()

    InteractiveShell.instance()
    matplotlib.use("module://matplotlib_inline.backend_inline")
    set_matplotlib_formats("png")
    sliders = {
        name: ipywidgets.SelectionSlider(options=slider.values, value=slider.default)
        for name, slider in two_errors().sliders.items()
    }
    with styled(), capture_output() as captured:
        ipywidgets.interact(show, **sliders)
        seconds = seconds_per_move(sliders["n"])
    assert any("image/png" in output.data for output in captured.outputs)
    return seconds


def frame_seconds(html: str, chromium: str) -> list[float]:
    static = files("lib.display") / "static"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_content(html)
        page.add_style_tag(path=str(static / "explorer.css"))
        page.add_script_tag(path=str(static / "explorer.js"))
        return [ms / 1000 for ms in page.locator("input").first.evaluate(TIME_MOVES, 8 * MOVES)]


def main() -> None:
    explorer = two_errors()
    start = time.process_time()
    html = explorer.html()
    build = time.process_time() - start
    ours = seconds_per_move(two_errors().widget().children[0].children[0])
    print_table([Row("Slider in a kernel", "ipywidgets.interact", interact_seconds(), ours, 3)])
    print(
        f"\nBuilding {explorer.size} states of two panels: {format_seconds(build)}, "
        f"{len(gzip.compress(html.encode())) / 1000:.0f} kB gzipped."
    )
    if (chromium := find_chromium()) is None:
        print("Chromium is not on PATH, so the page is not measured.")
        return
    times = frame_seconds(html, chromium)
    print(
        f"Slider to next frame on a page (target 33 ms): median "
        f"{format_seconds(statistics.median(times))}, worst {format_seconds(max(times))}."
    )


if __name__ == "__main__":
    main()
