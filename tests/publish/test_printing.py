import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from PIL import Image
from programs import require
from pypdf import PdfReader
from sample_course import (
    NOTE,
    SECRETS,
    all_text,
    files_with,
    text,
    write_chapter,
    write_toc,
)

from lib.publish.cli import main
from lib.publish.printing import tex
from lib.publish.read.course import Course
from lib.publish.read.edition import Edition


@pytest.fixture(autouse=True)
def programs():
    require(not tex.what_to_install() and shutil.which("pdftotext"), "TeX Live and poppler-utils")


@pytest.mark.usefixtures("browser")
def test_solutions_are_printed_apart_and_withdrawn_with_either_program(root, tmp_path, monkeypatch):
    monkeypatch.chdir(root)
    config, out = root / "_config.yml", tmp_path / "out"
    config.write_text(config.read_text().replace("Bayesian tests", "R&D_1 50% $ tests"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="handouts need Chrome"):
        patch.setattr("lib.publish.printing.browser.find_chromium", lambda: None)
        main(["pdf", "--out", str(out)])
    printed = all_text(out)
    assert "r&d_1 50% $ tests" in printed["book.pdf"]
    assert printed["book.pdf"].index("aardvark") > printed["book.pdf"].index("lemma 2.1")
    assert "exercise 1.1" in printed["sheets/one.pdf"]
    assert "solution to exercise 1.1" in printed["keys/one.pdf"]
    assert files_with(out, *SECRETS) == {"book.pdf", "keys/one.pdf"}
    assert not files_with(out, NOTE)

    monkeypatch.setattr(tex, "PROGRAMS", ["no-such-tex"])
    with pytest.raises(SystemExit, match="texlive-xetex"):
        main(["pdf", "--no-solutions", "--out", str(out)])
    assert not files_with(out, NOTE, *SECRETS) and (out / "sheets/one.pdf").exists()
    assert "handouts/lecture.pdf" in files_with(out, "sums commute")


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Image.new("RGB", (17, 9), "red").save(tmp_path / "red.gif")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


def test_what_tex_cannot_print_is_named_by_its_cell(root, tmp_path, web):
    unusual = "$θ ≤ 1$, ⚠ and `✓`. See [the rate](rate.py), [the_data](<data.txt#a%20b>),"
    unusual += f' <img src="{web}/red.gif"> and [![A badge]({web}/gone.svg)]({web}).'
    exercise = (
        f"**Exercise.** {unusual} ![A dot](dot.svg)\n$$\\begin{{align*}}a&=1\\end{{align*}}$$"
    )
    (root / "chapters/dot.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/></svg>'
    )
    rare = text("A rare \U0010fffc.\n\n$$" + "x + " * 50 + "x$$")
    faulty = [text("# Coins ⚠"), rare, text("So \U0010fffc $\\thetaa$.")]
    write_chapter(root, "one", [*faulty, text(exercise), text("**Solution.** An aardvark.")])
    write_toc(root, "one")
    files, _, faults = tex.make(Edition(Course(root), root / "cache", "none"), tmp_path / "paper")
    assert "one.ipynb, cell 2" in faults[1] and "runs off the page" in faults.pop(1)
    assert len(faults) == 2 and set(files) == {"sheets/one.pdf"}
    assert "one.ipynb, cell 2" in faults[0] and "U+10FFFC" in faults[0]
    assert "one.ipynb, cell 3" in faults[1] and r"does not know the command \thetaa" in faults[1]
    assert not files_with(tmp_path / "paper/source", "aardvark")
    sheet = all_text(files["sheets/one.pdf"].parent)[files["sheets/one.pdf"].name]
    assert all(character in sheet for character in "θ≤⚠✓")
    assert "see the rate, the_data," in sheet and "[a badge, at" in sheet
    assert 17 in [x.image.width for x in PdfReader(files["sheets/one.pdf"]).pages[0].images]
