"""Images work as they do in Jupyter: on the page, on slides and on paper."""

import base64
import io
import subprocess

import pytest
from bs4 import BeautifulSoup
from PIL import Image
from programs import require
from sample_course import command, files_with, text, write_chapter, write_toc

from lib.publish.printing import tex
from lib.publish.read.course import Course
from lib.publish.read.edition import Edition

WAYS = (
    "![a](<mon café.png>)\n\n![b](mon%20caf%C3%A9.png)\n\n"
    '<img src="mon café.png" alt="c" width="50">\n\n![d](attachment:Screen%20Shot.png)\n'
)


def png(width):
    file = io.BytesIO()
    Image.new("RGB", (width, 9), "red").save(file, "png")
    return file.getvalue()


PASTED, SECRET = (base64.b64encode(png(width)).decode() for width in (20, 30))


@pytest.fixture
def root(root):
    (root / "chapters/mon café.png").write_bytes(png(10))
    (root / "chapters/key.png").write_bytes(png(40))
    exercise = text(f"**Exercise.** Look.\n\n{WAYS}\n<!--slide Look\n{WAYS}-->")
    solution = text("**Solution.** ![e](attachment:image.png) ![f](key.png)")
    # Splitting a cell leaves its attachments on both halves.
    exercise.attachments = solution.attachments = {
        "Screen Shot.png": {"image/png": PASTED},
        "image.png": {"image/png": SECRET},
    }
    write_chapter(root, "one", [text("# Pictures"), exercise, solution])
    write_toc(root, "one")
    return root


def test_images_reach_the_site_and_leave_with_their_solution(root):
    site = root / "_build/html"
    command(root, "build")
    assert (site / "_images/mon café.png").exists() and (site / "_images/key.png").exists()
    for name, starts in (("chapters", ("../_images/", "data:")), ("slides", "data:")):
        page = BeautifulSoup((site / name / "one.html").read_bytes(), "html.parser")
        assert all(page.find("img", alt=alt)["src"].startswith(starts) for alt in "abcd")
    assert files_with(site, SECRET.lower())

    command(root, "build", "--no-solutions")
    assert not files_with(site, SECRET.lower()) and not (site / "_images/key.png").exists()
    assert "_sources/chapters/one.ipynb" in files_with(site, PASTED.lower())


def test_images_are_printed(root, tmp_path):
    require(not tex.what_to_install(), "TeX Live")
    sheets, _, _ = tex.make(Edition(Course(root), root / "_build/outputs"), tmp_path / "paper")
    listing = subprocess.check_output(["pdfimages", "-list", sheets["sheets/one.pdf"]], text=True)
    assert [row.split()[3] for row in listing.splitlines()[2:]] == ["10", "10", "10", "20"]
