"""Follow a reader through the built book, from file://, to the answer, result or place."""

import base64
import json
import re
from contextlib import contextmanager
from importlib import import_module

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from sample_course import ROOT
from site_checks import ON_SCREEN, PHONE, opened, settled

from lib.publish.assignments.exercises import exercises
from lib.publish.read.course import Course

CHAPTER = "chapters/04-bayes-factors.html"
TOUCH = {"viewport": PHONE, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=30_000)


@pytest.fixture
def read(browser, site):
    @contextmanager
    def read(address=CHAPTER, **options):
        with opened(browser, f"{site.as_uri()}/{address}", faults := [], **options) as page:
            yield page
        assert not faults

    return read


def answer(page, label, *texts):
    box = page.locator(f"#{label} .answer-box")
    for field, text in zip(box.locator("input").all(), texts, strict=True):
        field.fill(text)
    field.press("Enter")
    return box.get_by_role("status").inner_text()


def attempts(answer):
    """Right, slipped, rounded, reversed and mistyped answers, each as one text for each part."""
    for parts in (answer.right, answer.right[::-1], *answer.slips.values()):
        for spelling in (
            "{:.1g}",
            "{:.2g}",
            "{:.3g}",
            "{:.5g}",
            "{:.3%}",
            "{:,.3f}",
            "−{}",
            "{}/0",
            "B01 ≈ {:.4g}",
            "–{:.4g} × 10⁻⁰",
            "{:.4g}*10**(0)",
            "{:.1g}²",
        ):
            yield [spelling.format(part) for part in parts]
        yield [f"{part:.4g}".replace(".", ",") for part in parts]
        yield [f"{100 * part:.5g}" for part in parts]
        yield [f"{3 * part:.6g} / 3" for part in parts]
        yield [f"{1.012 * part:.4e}".replace("e", " × 10^") for part in parts]


@pytest.mark.parametrize(
    "chapter",
    [  # Working out the answers is what takes time.
        pytest.param(page, id=page.path.stem, marks=[pytest.mark.slow] * (page.chapter != 1))
        for page in Course(ROOT).notebooks
    ],
)
def test_every_checked_exercise_has_a_box_that_replies_as_its_notebook(read, site, chapter):
    with read("index.html") as page:
        name = chapter.path.stem[3:].replace("-", "_")
        check = import_module(f"lib.answers.{name}").check
        soup = BeautifulSoup((site / f"{chapter.name}.html").read_bytes(), "html.parser")
        boxes = {box.find_parent(id=True)["id"]: box for box in soup.select(".answer-box")}
        names = {x.label: x.checked_as for x in exercises(Course(ROOT)).values()}
        assert {names[label] for label in boxes} == set(check.labels)
        for label, box in boxes.items():
            right, data = check.answer(names[label]), json.loads(box["data-answer"])
            fields = [field.text.strip() for field in box.select("label:has(input)")]
            assert len(set(fields)) == len(right.right)
            assert not [field for field in fields if re.match(r"part \d|your answer|.*<", field)]
            legible = f"{box}{base64.b64decode(data['table'])}"
            assert not [part for part in right.right if part % 1 and f"{part:.8f}"[:5] in legible]
            assert not [slip for slip in right.slips if slip in legible]
            tried = list(attempts(right))
            replies = page.evaluate(
                "([data, tried]) => tried.map((texts) => Book.replyTo(data, texts).message)",
                [data, tried],
            )
            assert replies == [right.judge(texts).message for texts in tried], label


def test_work_is_checked_counted_remembered_and_forgotten(read):
    with read() as page:
        for text in "0.364", "0,364", "36.4%", "4/11":
            assert answer(page, "ex-sceptic", text) == "Correct."
        assert "Not answered" in answer(page, "ex-coin", " ")
        assert "not a number" in answer(page, "ex-coin", "<b>1</b>")
        assert "That is B10" in answer(page, "ex-coin", "1.39")
        question = page.locator(".quick-check").first
        for kind, sign in ("wrong", "✗"), ("right", "✓"):
            summary = question.locator(f".choice-{kind} > summary").first
            mark = "summary => getComputedStyle(summary, '::before').content"
            assert sign not in summary.evaluate(mark)
            summary.press("Enter")
            assert sign in summary.evaluate(mark)
        readout = page.locator(".explorer-readout").first
        at_first = readout.inner_text()
        page.locator(".explorer input").first.press("End")
        moved = readout.inner_text()
        solution = page.locator(".solution").nth(2)
        solution.locator("> summary").click()

        link = page.locator("section > p a[href$='#lindley1957']").first
        link.scroll_into_view_if_needed()
        height = link.bounding_box()["y"]
        link.click()
        page.wait_for_url("**/references.html#lindley1957")
        cited = settled(page).locator("#lindley1957")
        assert cited.evaluate(ON_SCREEN)
        expect(cited).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
        page.go_back()
        settled(page)
        assert link.bounding_box()["y"] == pytest.approx(height, abs=3)
        assert readout.inner_text() == moved != at_first
        expect(solution).to_have_attribute("open", "")
        expect(page.locator("#ex-sceptic input")).to_have_value("4/11")
        expect(page.locator("[data-count]")).to_have_text(["1", "1"])

        page.get_by_role("button", name="Forget my work").click()
        page.get_by_role("button", name="Forget the whole book").click()
        expect(page.locator("[data-count]")).to_have_text(["0", "0"])
        assert (readout.inner_text(), solution.get_attribute("open")) == (at_first, None)
        expect(page.locator("#ex-sceptic input")).to_have_value("")
        assert not page.evaluate("Object.keys(localStorage).filter((key) => key.includes(':'))")


def test_search_puts_the_thing_itself_first_with_a_clean_excerpt(read):
    firsts = {
        "Lindley": r"Theorem 4\.\d+ \(Jeffreys–Lindley",
        "Theorem 4.5": r"(Theorem|Proposition) 4\.5 ",
        "ex 2.3": r"Exercise 2\.3 ",
        "equation 4.3": r"Equation 4\.3",
        "section 3.2": r"Section 3\.2:",
        "bayes factors": r"Definition 4\.1 |Chapter 4",
        "randomised": "Randomised test",
        "randomized": "Randomised test",
        "savage-dick": r".*Savage–Dickey",
        "affinity": "Affinity",
        "Jeffreys 1961": r"Jeffreys, H\. \(1961\)",
        "lindly paradox": r".*Jeffreys–Lindley paradox",
        "Bartlet's pardaox": r".*Bartlett.s paradox",
        "type 2 error": "Type II error",
        "false positive": "Type I error",
        "how do I install": "How to read it",
        "own spreadsheet": r"Section 7\.\d+: Your own file",
        "ttest": r"lib\.bf\.ttest$",
    }
    with read("search.html?q=posterior") as page:
        excerpts = page.locator("#search-results .context")
        expect(excerpts).to_have_count(40)
        assert not [text for text in excerpts.all_inner_texts() if re.search(r"\\|\$|ipynb", text)]
        field = page.locator(".search-page input")
        icon = page.locator(".search-page .fa-magnifying-glass").bounding_box()
        indent = field.evaluate("field => parseFloat(getComputedStyle(field).paddingLeft)")
        assert icon["x"] + icon["width"] <= field.bounding_box()["x"] + indent
        for query, title in firsts.items():
            field.fill(query)
            expect(page.locator("#search-results a").first).to_have_text(re.compile(f"^({title})"))
        field.fill("<img src=x> constructor")
        expect(page.locator("#search-results")).to_contain_text("Nothing has")


@pytest.mark.parametrize(
    ("query", "word", "options"),
    [("Lindley", "Lindley", {}), ("Stigler", "Stigler", TOUCH), ("affinity", "Affinity", TOUCH)],
)
def test_search_by_keyboard_lands_on_the_marked_word(read, query, word, options):
    with read("index.html", **options) as page:
        page.keyboard.press("Control+k")
        page.keyboard.insert_text(query)
        results = page.locator("#search-results a")
        results.first.wait_for()
        # A name in the running text lies far below its section's heading.
        addresses = results.evaluate_all("links => links.map((link) => link.href)")
        for _ in range(1 + ["references" in url for url in addresses].index(False)):
            page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        page.wait_for_url("**/*highlight*")
        marks = settled(page).locator(".bd-article mark", has_text=word).all()
        assert any(mark.evaluate(ON_SCREEN) for mark in marks)


def test_every_reference_has_a_preview_and_none_shows_a_solution(site):
    previews = {}
    for file in (site / "_previews").rglob("*.js"):
        found = json.loads(file.read_text().partition(" = ")[2][:-1])
        previews[file.stem] = {anchor: html for anchors, _, html in found for anchor in anchors}
        assert not re.search(r'class="[^"]*(solution|choice-|answer-box)', str(found))
    for chapter in Course(ROOT).notebooks:
        html = (site / f"{chapter.name}.html").read_text(encoding="utf-8")
        article = html[html.index("<article") : html.index("</article>")]
        links = re.findall(
            r'class="reference internal" href="(?:([\w-]+)\.html)?#([^"]+)"', article
        )
        assert len(links) > 10
        assert not [link for link in links if link[1] not in previews[link[0] or chapter.path.stem]]


def test_a_preview_opens_on_hover_and_focus_and_its_links_arrive(read):
    with read() as page:
        preview = page.locator(".preview")
        page.locator("section > p a[href$='#eq-point-null']").first.hover()
        expect(preview.locator("mjx-container")).to_be_visible()
        page.keyboard.press("Escape")
        expect(preview).to_be_hidden()
        link = page.locator("section > p a[href^='01-testing-framework.html#def-']").first
        link.focus()
        expect(preview).to_contain_text(re.search(r"Definition [\d.]+\d", link.inner_text())[0])
        preview.get_by_role("link", name="Go to").click()
        page.wait_for_url("**/01-testing-framework.html#def-*")
        assert settled(page).locator(":target > .box-title").evaluate(ON_SCREEN)


def test_on_a_phone_a_link_arrives_without_jumping_and_all_is_within_reach(read):
    with read(f"{CHAPTER}#thm-lindley", **TOUCH) as page:
        assert page.locator("#thm-lindley > .box-title").evaluate(ON_SCREEN)
        shifts = """() => {
          const observer = new PerformanceObserver(() => {});
          observer.observe({ type: "layout-shift", buffered: true });
          return observer.takeRecords().reduce((sum, shift) => sum + shift.value, 0);
        }"""
        assert page.evaluate(shifts) < 0.02

        link = page.locator("#thm-lindley + .proof a").first
        link.tap()
        expect(page.locator(".preview")).to_be_visible()
        assert page.locator(".preview").evaluate(ON_SCREEN)
        assert page.url.endswith("#thm-lindley")
        link.tap()
        page.wait_for_url("**#eq-*")
        assert page.locator(":target").evaluate(ON_SCREEN)
        page.go_back()
        expect(link).to_be_in_viewport()

        page.locator(".secondary-toggle").tap()
        page.locator("dialog[open]").get_by_role("link", name="Summary").tap()
        expect(page.locator("dialog[open]")).to_have_count(0)
        expect(page.locator("#summary > h2")).to_be_in_viewport()


def test_on_a_phone_a_printed_number_shows_and_a_reply_names_its_field(read):
    with read("chapters/01-testing-framework.html", **TOUCH) as page:
        hidden = "output => output.scrollWidth - output.clientWidth"
        printed = page.locator(".cell_output pre")
        assert printed.filter(has_text="given the data: 0.0021").evaluate(hidden) == 0
        table = printed.filter(has_text="true gain  formula")
        assert table.count() == 1 and table.locator(".printed-sentence").count() == 0
        reply = answer(page, "ex-sign-errors", "0.0207", "0.5")
        assert reply == "Not yet.\ntype II error: That is not the answer; check your working."


def test_the_short_path_skips_optional_sections_until_a_link_leads_into_one(read):
    with read() as page:
        entries = page.locator(".page-toc .toc-h2 > a")
        optional = entries.filter(has=page.locator(".optional-tag"))
        expect(optional.first).to_have_css("font-style", "italic")
        expect(entries.first).to_have_css("font-style", "normal")
        assert page.locator(".short-path a").count() == entries.count() - optional.count() > 3
        page.get_by_label("Skip the optional parts").press("Space")
        expect(page.locator("#thm-floors")).to_be_hidden()
        expect(page.locator("#def-bayes-factor")).to_be_visible()
        page.locator(
            "section:not(.skipped) > :not(section, details) a[href='#thm-floors']"
        ).last.click()
        expect(page.locator("#thm-floors > .box-title")).to_be_in_viewport()
        page.goto(page.url.partition("04-")[0] + "05-model-selection.html")
        expect(page.get_by_label("Skip the optional parts")).to_be_checked()
        expect(page.locator("[data-optional] > p").first).to_be_hidden()


def test_a_dark_page_prints_dark_on_white_with_its_formulas_and_code(read):
    with read(color_scheme="dark") as page:
        explorer = page.locator("#explorer-predictions")
        explorer.get_by_text("Show the code").click()
        expect(explorer.locator("pre").first).to_contain_text("def draw(ax")
        ink = "p => Math.max(...getComputedStyle(p).color.match(/\\d+/g).slice(0, 3))"
        last = page.locator(".exercise > p").last
        assert last.evaluate(ink) > 180
        page.emulate_media(media="print")
        expect(page.locator("html")).to_have_attribute("data-theme", "light")
        assert last.evaluate(ink) < 80
        expect(page.locator(".exercise mjx-container").last).to_be_visible()
        expect(explorer.locator(".explorer-panels > svg")).to_have_css("filter", "none")
        page.emulate_media(media="screen")
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_the_footer_leads_to_the_licence_of_mathjax(read):
    with read("index.html") as page:
        page.get_by_role("link", name="Licences").click()
        page.get_by_role("listitem").filter(has_text="MathJax").get_by_role("link").click()
        expect(page.locator("body")).to_contain_text("TERMS AND CONDITIONS FOR USE")


def test_explorers_spell_small_numbers_one_way(site):
    grids = list((site / "_explorers").glob("*.js"))
    assert len(grids) >= 30
    for grid in grids:
        assert not re.findall(r"\de-\d+", grid.read_text().partition('"states"')[2])
