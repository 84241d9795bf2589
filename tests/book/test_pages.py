"""Every page of the built book, in a real browser, from file://."""

import gzip
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

import pytest
from axe_playwright_python.sync_playwright import Axe
from sample_course import ROOT
from selectolax.lexbor import LexborHTMLParser
from site_checks import PHONE, PHONE_FAULTS, maths_faults, opened, sideways_scroll, unfold

from lib.publish.read.course import Course

PAGES = [f"{page.name}.html" for page in Course(ROOT).pages]
CHAPTERS = [f"{page.name}.html" for page in Course(ROOT).notebooks]
LICENCES = "_static/licences/index.html"
# axe is slow, and pages of one kind share their markup and colours. These stand for the rest.
ONE_OF_EACH_KIND = [
    "index.html",
    CHAPTERS[-1],
    "chapters/notation.html",
    "chapters/library/data.html",
]
PAGE_BYTES = 2_000_000
# Unfolding may call for more fonts, and the page marks what scrolls in the frame after they come.
AT_REST = """async () => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  await frame();
  await document.fonts.ready;
  await frame();
}"""
# The sliders that leave their drawing as it was, wherever they are moved.
IDLE_SLIDERS = """() => [...document.querySelectorAll(".explorer input")].filter((slider) => {
  const drawingAt = (stop) => {
    slider.value = stop;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    return slider.closest(".explorer").querySelector(".explorer-panels").innerHTML;
  };
  return new Set([0, 1, slider.max, slider.defaultValue].map(drawingAt)).size === 1;
}).map((slider) => `idle slider: ${slider.getAttribute("aria-label")}`)"""
# axe skips formulas and drawings, but would first walk through all their elements.
HOLLOW_OUT = """() => {
  const parts = [...document.querySelectorAll("mjx-math, .explorer svg")];
  const sizes = parts.map((part) => part.getBoundingClientRect());
  parts.forEach((part, at) => {
    Object.assign(part.style, { width: `${sizes[at].width}px`, height: `${sizes[at].height}px` });
    part.replaceChildren();
  });
}"""


def local_path(url):
    return Path(url2pathname(urlsplit(url).path))


@cache
def parsed(path):
    return LexborHTMLParser(path.read_text(encoding="utf-8"))


@cache
def ids(path):
    return {element.id for element in parsed(path).css("[id]")}


@cache
def packed_size(url):
    return len(gzip.compress(local_path(url).read_bytes(), 6))


def turn_to_a_dark_phone(page):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    page.wait_for_selector("html[data-theme=dark]", state="attached")
    page.evaluate(AT_REST)


def serious_findings(page, **options):
    context = {"include": [".bd-article"], "exclude": ["mjx-container", "svg"]}
    options |= {"resultTypes": ["violations"], "preload": False}  # it cannot fetch from file://
    page.evaluate(HOLLOW_OUT)
    results = Axe().run(page, context=context, options=options)
    return [
        f"{finding['id']}: {finding['nodes'][0]['html'][:200]}"
        for finding in results.response["violations"]
        if finding["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_light_on_desktop_and_phone(browser, site, name):
    with opened(browser, (site / name).as_uri(), faults := [], loaded := set()) as page:
        unfold(page)
        page.evaluate(AT_REST)
        assert sideways_scroll(page) <= 0
        faults += maths_faults(page) + page.evaluate(IDLE_SLIDERS)
        turn_to_a_dark_phone(page)
        assert sideways_scroll(page) <= 0
        faults += page.evaluate(PHONE_FAULTS)
    assert not faults, "\n".join(faults)
    assert len(loaded) > 10
    assert sum(packed_size(url) for url in loaded if url.startswith("file:")) <= PAGE_BYTES


@pytest.mark.parametrize(
    "name",
    [pytest.param(x, marks=[pytest.mark.slow] * (x not in ONE_OF_EACH_KIND)) for x in PAGES],
)
def test_axe_finds_nothing_serious_in_either_theme(browser, site, name):
    with opened(browser, (site / name).as_uri(), faults := []) as page:
        unfold(page)
        page.evaluate(AT_REST)
        faults += serious_findings(page)
    with opened(
        browser, (site / name).as_uri(), faults, viewport=PHONE, color_scheme="dark"
    ) as page:
        unfold(page)
        page.evaluate(AT_REST)
        faults += serious_findings(page, runOnly=["color-contrast", "scrollable-region-focusable"])
    assert not faults, "\n".join(faults)


def test_every_link_and_anchor_leads_somewhere(site):
    broken = []
    for path in [*map(site.joinpath, PAGES), *site.glob("slides/*.html"), site / LICENCES]:
        elements = parsed(path).css("a[href], link[href], script[src], img[src]")
        for address in {each.attrs.get("href") or each.attrs.get("src") for each in elements}:
            if (url := urljoin(path.as_uri(), address)).startswith("file:"):
                target, anchor = local_path(url), unquote(urlsplit(url).fragment)
                if not target.is_file() or (anchor and anchor not in ids(target)):
                    broken.append((path.name, url))
    assert not broken


def test_without_javascript_explorers_show_their_default(browser, site):
    for name in CHAPTERS:
        explorers = parsed(site / name).css(".explorer")
        assert len(explorers) >= 3
        for explorer in explorers:
            assert len(explorer.css("svg path")) > 3
            assert explorer.css_first(".explorer-readout").text()
    with opened(browser, (site / "index.html").as_uri(), [], java_script_enabled=False) as page:
        assert page.locator(".explorer-panels > svg").is_visible()


def test_on_a_phone_a_quick_check_answers_panels_stack_and_the_menu_opens(browser, site):
    with opened(browser, (site / CHAPTERS[-1]).as_uri(), [], viewport=PHONE) as page:
        choice = page.locator(".choice-wrong").first
        assert "No." not in choice.inner_text()
        choice.locator("summary").click()
        assert "No." in choice.inner_text()
        pair = page.locator(".explorer-panels:has(> svg + svg)").first
        upper, lower = (panel.bounding_box() for panel in pair.locator("> svg").all())
        assert lower["y"] >= upper["y"] + upper["height"] - 1
        page.locator(".primary-toggle:visible").click()
        page.get_by_role("link", name="Glossary").locator("visible=true").first.click()
        page.wait_for_url("**/glossary.html")


def test_the_front_page_has_an_explorer_that_answers_its_slider(browser, site):
    with opened(browser, (site / "index.html").as_uri(), []) as page:
        before = page.locator(".explorer").inner_text()
        page.locator(".explorer input[type=range]").first.press("End")
        page.wait_for_function(
            "(old) => document.querySelector('.explorer').innerText !== old", arg=before
        )
