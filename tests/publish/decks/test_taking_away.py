"""Handouts, pages for each step, and PowerPoint files."""

import io
import os
import sys
import zipfile

import pptx
import pypdfium2
import pytest
from lxml import etree
from playwright.sync_api import expect
from sample_course import NOTE, SECRETS, command
from site_checks import opened

from lib.publish import slides
from lib.publish.cli import main
from lib.publish.extension.maths import Typesetter
from lib.publish.printing import browser as browsers
from lib.publish.read.course import Course, CourseError
from lib.publish.read.edition import Edition
from lib.publish.slides import exporting
from lib.publish.slides.deck_html import deck_page
from lib.publish.slides.powerpoint import equations

pytestmark = pytest.mark.usefixtures("browser")


def pages(path):
    with pypdfium2.PdfDocument(path) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def xml_of(path):
    with zipfile.ZipFile(path) as file:
        return "".join(file.read(name).decode() for name in file.namelist() if name.endswith("xml"))


def test_a_handout_has_a_page_for_each_slide_or_step(taught, tmp_path):
    assert "with every solution" in command(taught, "pdf", "--deck", "week-1", "--out", tmp_path)
    handout = tmp_path / "handouts/week-1.pdf"
    printed = pages(handout)
    assert len(printed) == 8 and all("STAT 431" in page for page in printed)
    assert "Point 30." in printed[5] and "aardvark" in printed[4]
    assert NOTE not in " ".join(printed) and b"file:" not in handout.read_bytes()

    command(taught, "pdf", "--deck", "week-1", "--steps", "--no-solutions", "--out", tmp_path)
    printed = pages(tmp_path / "steps/week-1.pdf")
    assert not handout.exists() and not any(word in " ".join(printed) for word in (*SECRETS, NOTE))
    assert ["Right." in page for page in printed if "Quick check" in page] == [False, True]
    assert len(printed) == 11


def test_powerpoint_has_text_equations_stills_steps_and_notes(taught, tmp_path, monkeypatch):
    monkeypatch.chdir(taught)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))  # lacks “ and ”
    main(["export", "--format", "pptx", "--out", str(tmp_path)])
    file = pptx.Presentation(tmp_path / "week-1.pptx")
    cover, explorer, theorem, check, _, endless, wide, habits = file.slides
    assert "STAT 431 · Zoë <b>Lecturer</b>" in cover.placeholders[1].text
    assert explorer.shapes[1].element.xpath(".//@descr") == ["Explorer: A line."]
    assert "Slope 1." in "".join(explorer.element.itertext())
    assert theorem.shapes.title.text == "Sums commute"
    assert NOTE in theorem.notes_slide.notes_text_frame.text
    assert NOTE not in "".join(theorem.element.itertext())
    formulas = ["".join(maths.itertext()) for maths in theorem.element.iter("{*}oMath")]
    assert formulas[1].startswith("a+b=b+a.") and formulas[1].endswith("(1.1)")
    (answer,) = (shape for shape in check.shapes if "Right." in "".join(shape.element.itertext()))
    assert check.element.xpath(".//p:spTgt/@spid") == [str(answer.shape_id)]
    assert "No. Count." in check.notes_slide.notes_text_frame.text
    assert len(endless.placeholders[1].text_frame.paragraphs) == 30
    assert wide.element.findall(".//{*}oMathPara") and "So." in "".join(wide.element.itertext())
    assert habits.element.findall(".//{*}tbl//{*}oMath") and habits.element.findall(".//{*}eqArr")
    for shape in (shape for slide in file.slides for shape in slide.shapes):
        assert shape.top + shape.height <= file.slide_height

    assert "aardvark" in xml_of(tmp_path / "one.pptx")
    exporting.export(Course(taught), tmp_path, "pptx", "none", ["week-1"])
    exporting.export(Course(taught), tmp_path, "pptx", None, ["one"])
    assert {path.name for path in tmp_path.glob("*.pptx")} == {"one.pptx", "week-1.pptx"}
    assert not any("aardvark" in xml_of(path) for path in tmp_path.glob("*.pptx"))


def test_private_notes_are_only_in_the_decks_for_the_room(taught, tmp_path, browser):
    course = Course(taught)
    course.config["slides"]["notes"] = "private"
    edition = Edition(course, taught / "_build/outputs")
    on_site = deck_page(edition, *slides.chosen(edition, ["week-1"]))
    assert NOTE not in on_site and "Sums commute" in on_site
    with pytest.raises(CourseError, match="notes would be published"):
        exporting.export(course, taught / "_build/html/decks", "pptx", None, [])
    exporting.export(course, tmp_path, "reveal", None, ["week-1"])
    with opened(browser, (tmp_path / "slides/week-1.html").as_uri(), faults := []) as page:
        assert NOTE in page.evaluate("Reveal.getSlideNotes(Reveal.getSlide(2))")
        assert not page.locator("section a[href]").count()
        page.keyboard.press("Space")
        page.get_by_role("slider").press("End")
        expect(page.locator(".explorer [role=status]")).to_have_text("Slope 3.")
    assert not faults


def test_words_in_an_equation_have_the_form_that_the_schema_allows(tmp_path):
    (equation,) = equations.convert([r"\(\textbf{if } x\)"], Typesetter(tmp_path).typeset).values()
    words = etree.fromstring(equation.xml("<a:rPr/>")).find("{*}r")
    assert [etree.QName(x).localname for x in words.iter()] == ["r", "rPr", "nor", "rPr", "t"]
    assert words[1].attrib == {"b": "1", "i": "0"}


@pytest.mark.parametrize("form", [r"\({}\)", r"\[{}\]"])
def test_an_equation_written_on_one_line_keeps_its_meaning(tmp_path, form):
    expected = {
        r"\frac{a+b}{2c} = \frac12": "(a+b)/(2c)=1/2",
        r"\frac1n \log \frac{p}{q}": "(1/n)log(p/q)",
        r"\int \frac{m}{p} p": "∫(m/p)p",
        r"\sqrt{n+1}": "√(n+1)",
        r"a+b \over c \tag{1}": "((a+b)/c)(1)",
        r"\matrix{a \cr b}": "ab",
        r"\thetaa": r"\thetaa",
    }
    converted = equations.convert(map(form.format, expected), Typesetter(tmp_path).typeset)
    assert ["".join(one.text.split()) for one in converted.values()] == list(expected.values())


@pytest.mark.skipif(sys.platform != "linux", reason="would find the machine's own browser")
@pytest.mark.parametrize(
    "place",
    [
        "Microsoft/Edge/Application/msedge.exe",
        "Google/Chrome/Application/chrome.exe",
        "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    ],
)
def test_browsers_are_found_where_windows_and_macos_put_them(place, tmp_path, monkeypatch):
    folders = dict.fromkeys(("PATH", "HOME", "PROGRAMFILES(X86)"), str(tmp_path))
    monkeypatch.setattr(os, "environ", folders)
    assert browsers.find_chromium() is None
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).touch(0o755)
    assert browsers.find_chromium() == str(tmp_path / place)
