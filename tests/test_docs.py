"""The examples in the README and the docs run."""

import doctest
import re

import pytest
from sample_course import ROOT, code, command, files_with, make, text, write_chapter, write_toc

CELL = re.compile(r"^```(markdown|python) ?(\S*)\n(.*?)\n```$", re.S | re.M)
SESSION = re.compile(r"^```pycon\n(.*?)^```$", re.S | re.M)
WITH_SESSIONS = [
    p for p in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if b"```pycon" in p.read_bytes()
]


@pytest.mark.parametrize("path", WITH_SESSIONS, ids=lambda path: path.name)
def test_python_sessions(path):
    examples = "\n".join(SESSION.findall(path.read_text(encoding="utf-8")))
    test = doctest.DocTestParser().get_doctest(examples, {}, path.name, str(path), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert attempted and not failed


def test_the_chapter_of_the_writing_guide_builds(tmp_path):
    root = make(tmp_path)
    found = CELL.findall((ROOT / "docs/writing.md").read_text(encoding="utf-8"))
    kinds = {"markdown": text, "python": code}
    write_chapter(root, "one", [kinds[k](source, None, *tag.split()) for k, tag, source in found])
    write_toc(root, "one")
    site = root / "_build/html"
    command(root, "build")
    assert files_with(site, ">7 tosses") == {"chapters/one.html"}
    pages = {name for name in files_with(site, "theorem 1.1 (all heads)") if name.endswith(".html")}
    assert pages == {"chapters/one.html", "slides/one.html"}
    assert files_with(site, "the size is 0.0312") >= {"chapters/one.html", "slides/one.html"}
    command(root, "build", "--no-solutions")
    assert not files_with(site, ">7 tosses", "2^{-n} &lt;", "2^{-n} <")
