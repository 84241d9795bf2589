"""What the wheel and the archive hold, and what they do not."""

import io
import json
import posixpath
import re
import shutil
import subprocess
import sys
import zipfile
from urllib.parse import unquote

import nbformat
import pytest
from packaging.utils import parse_wheel_filename
from sample_course import NOTE, ROOT, SECRETS, code, second_chapter, text, write_chapter

from lib.publish.notebooks import sharing
from lib.publish.notebooks.launch import Launch
from lib.publish.notebooks.package import Package, unpack
from lib.publish.read import cells
from lib.publish.read.course import Course, CourseError
from lib.publish.read.edition import Edition

ANSWERS = """from lib.display import Answer, Answers
check = Answers()
check.add("ex-{0}")(lambda: Answer(4 / 11, slips={{"Upside down.": 11 / 4}}))  # {0} working
"""


def package_of(root, choice="all", **launch):
    course = Course(root)
    edition = Edition(course, root / "_build/outputs", choice)
    return Package(edition, Launch(**launch))


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def book():
    return package_of(ROOT).contents()


def test_the_wheel_is_the_library_alone(book):
    (name,) = (name for name in book if name.endswith(".whl"))
    wheel, version = unzipped(book[name]), parse_wheel_filename(name)[1]
    assert wheel["lib/datasets/sleep.csv"] == (ROOT / "lib/datasets/sleep.csv").read_bytes()
    assert not [name for name in wheel if re.search("publish|_course/|ipynb|pyc$", name)]
    assert not [x for x in wheel if x.startswith("lib/answers/") and b"check.add" in wheel[x]]
    about = wheel[f"bayes_course-{version}.dist-info/METADATA"].decode()
    required = {*re.findall(r"Requires-Dist: ([\w-]+)", about)}
    assert {"numpy", "scipy", "pandas", "matplotlib", "ipywidgets", "openpyxl"} <= required
    assert not re.search("playwright|jupyter-book|sphinx|watchfiles", about)


def test_every_link_in_the_books_archive_has_its_end(book):
    def anchors(name):
        if name.endswith(".md"):
            return {"", *re.findall(r'<a id="(.*?)"', book[name].decode())}
        return {"", *(f"cell-id={cell['id']}" for cell in json.loads(book[name])["cells"])}

    pages = {name: anchors(name) for name in book if name.endswith((".md", ".ipynb"))}
    followed = 0
    for name in pages:
        content = book[name].decode()
        assert not re.search(
            r"<!--slide|<!--vary|# vary|@notes|```\{|\)=(\n|\\n)|\\tag\{[a-z]", content
        ), name
        for file, anchor in re.findall(r"\]\(([\w./-]+\.(?:md|ipynb))?(?:#([\w=-]+))?\)", content):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(file)))
            assert anchor in pages[path if file else name], (name, file, anchor)
            followed += 1
    assert followed > 400


def test_every_solution_of_the_book_stands_alone_and_is_folded(book):
    for name in (name for name in book if name.endswith(".ipynb")):
        notebook = nbformat.reads(book[name].decode(), 4)
        nbformat.validate(notebook)
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            if cells.kind(cell) == "solution":
                assert "def _solution" in cell.source, (name, cell.id)
                assert cell.metadata.cellView == "form" and cell.metadata.jupyter.source_hidden


def test_a_notebook_shows_the_books_numbers_captions_and_references(root):
    figure = code("pass", "fig-a")
    figure.metadata.mystnb = {"figure": {"caption": "As in [Lemma](#thm-sum)."}}
    cites = text("## More\nSee [Cox (1961)](references.md#cox), [(swap)](one.ipynb#eq-swap).")
    write_chapter(root, "two", [*second_chapter(), cites, figure, code("pass", "explorer-a")])
    (root / "chapters/references.md").write_text('# Works\n\n<a id="cox"></a>\nCox, D. R. Tests.\n')
    toc = root / "_toc.yml"
    toc.write_text(toc.read_text() + "      - file: chapters/references\n")
    package = package_of(root, url="https://example.org/book/")
    one, two = package.edition.course.notebooks

    def read(page, **how):
        return "\n".join(c.source for c in nbformat.reads(package.notebook(page, **how), 4).cells)

    assert r"a + b = b + a. \tag{1.1}" in read(one) and NOTE not in read(one)
    for expected in (
        "# 2. Dice\n**Lemma 2.1.** By [Theorem 1.1](one.ipynb#cell-id=thm-sum)",
        "## 2.1 More\nSee [Cox (1961)](#cell-id=ref-cox), [(1.1)](one.ipynb#cell-id=thm-sum).",
        "pass\n**Figure 2.1.** As in [Lemma 2.1](#cell-id=thm-sum).\n**Explorer 2.1.**",
        "## Works cited\nCox, D. R. Tests.",
    ):
        assert expected in read(two)
    assert "[(1.1)](https://example.org/book/chapters/one.html#eq-swap)" in read(two, alone=True)


def test_files_travel_with_the_cells_that_name_them(root):
    names = ("tables/a.csv", "tables/key.csv", "coin.png", "working.py", "deep.txt", "marks.csv")
    for name in names:
        (root / "chapters" / name).parent.mkdir(exist_ok=True)
        (root / "chapters" / name).write_text("open('deep.txt')")
    (root.parent / "outside.txt").write_text("private")
    shown = [text("![A coin](coin.png)"), code("os.listdir('tables'), '../../outside.txt', '.'")]
    solution = code("# Solution\nimport working\nopen('tables/key.csv')")
    write_chapter(root, "two", [*second_chapter(), *shown, solution])

    def travelling(choice):
        return {name.removeprefix("chapters/") for name in package_of(root, choice).companions}

    always = {"rate.py", "data.txt", "tables/a.csv", "coin.png"}
    assert travelling("none") == always
    assert travelling("all") == always | {"tables/key.csv", "working.py", "deep.txt"}


def test_the_version_follows_the_content_and_the_requirements_follow_the_imports(root):
    (root / "lib/publish").mkdir(parents=True)
    project = '[project]\nversion = "0.1.0"\ndependencies = ["PyYAML>=6", "numpy", "sphinx"]'
    (root / "pyproject.toml").write_text(project)
    wheels = []
    for library, publisher in (("import yaml", ""), ("import yaml", "import sphinx"), ("", "")):
        (root / "lib/__init__.py").write_text(library)
        (root / "lib/publish/cli.py").write_text(publisher)
        wheels.append(package_of(root).wheel)
    assert wheels[0] == wheels[1] and wheels[0].version != wheels[2].version
    about = unzipped(wheels[0].content)[f"bayes_course-{wheels[0].version}.dist-info/METADATA"]
    assert re.findall(rb"Dist: (.*)", about) == [b"PyYAML>=6"] and b"Version: 0.1.0+" in about


def test_every_chapter_is_checked_without_its_working(root, tmp_path):
    shutil.copytree(ROOT / "lib", root / "lib", ignore=shutil.ignore_patterns("publish", "answers"))
    (root / "lib/answers").mkdir()
    (root / "lib/answers/__init__.py").touch()
    (root / "lib/figures/mine.py").write_text("def shown():\n    pass\ndef key():\n    'numbat'\n")
    for name in ("one", "two", "dropped"):
        (root / f"lib/answers/{name}.py").write_text(ANSWERS.format(name))
    write_chapter(root, "one", [text("# One"), code("import lib.answers.one  # for ex-one")])
    asks = code('from lib.answers.two import check\ncheck("ex-two", ...)', None, "answer")
    draws = code("from lib.figures import mine\nmine.shown()")
    write_chapter(root, "two", [text("# Two"), asks, draws, code("# Solution\nmine.key()")])
    wheel = package_of(root, "1").wheel
    everything = b"".join(unzipped(wheel.content).values())
    assert b"def shown" in everything
    assert not re.search(b"(one|two|dropped) working|numbat", everything)

    zipfile.ZipFile(io.BytesIO(wheel.content)).extractall(tmp_path / "site")
    script = "from lib.answers.two import check\nfor v in 0.364, 2.75: check('ex-two', v)"
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "site", text=True)
    assert said == "Correct.\nNot yet. Upside down.\n"
    script = "from lib.answers.one import check\nfor v in 0.364, 2.75: check.confirm('ex-one', v)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path / "site", capture_output=True
    )
    assert b"ex-one fails its check. Not yet. Upside down." in done.stderr

    write_chapter(root, "one", [text("# One"), code("from lib.answers.one import check, Answer")])
    with pytest.raises(CourseError, match="imports Answer from lib/answers/one.py"):
        _ = package_of(root).wheel


def test_unpacking_never_replaces_work(root, tmp_path):
    unpack(Course(root), tmp_path / "mine", "none")
    assert not any(word in (tmp_path / "mine/chapters/one.ipynb").read_text() for word in SECRETS)
    with pytest.raises(CourseError, match="not empty"):
        unpack(Course(root), tmp_path / "mine", "all")


def test_sharing_adds_commits_to_its_own_branch_only(root, tmp_path):
    def git(*arguments, folder=tmp_path):
        author = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
        return subprocess.check_output(["git", *author, *arguments], cwd=folder, text=True)

    def share(choice):
        for name, content in package_of(root, choice).site_files().items():
            (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "site" / name).write_bytes(content)
        return sharing.share(Course(root), tmp_path / "site", str(tmp_path / "remote"))

    git("init", "--quiet", "--bare", "remote")
    assert share("none") and not share("none")
    git("clone", "--quiet", "--branch=students", "remote", "clone")
    clone = tmp_path / "clone"
    assert SECRETS[0] not in git("log", "--patch", folder=clone)
    assert share("all")
    git("pull", "--quiet", "--ff-only", folder=clone)
    assert SECRETS[0] in (clone / "chapters/one.ipynb").read_text()
    assert len([*clone.glob("*.whl")]) == 1

    git("rm", "--quiet", sharing.MARK, folder=clone)
    git("commit", "--quiet", "--message=Mine now", folder=clone)
    git("push", "--quiet", folder=clone)
    with pytest.raises(CourseError, match="not made by this command"):
        share("none")
