"""A copy of the first release, as its `init` made it, builds and updates."""

import itertools
import shutil
import subprocess
import tarfile
from pathlib import Path

import nbformat
import pytest
from programs import require
from sample_course import ROOT, files_with, text
from sample_exercises import installed

from lib.publish.cli import main
from lib.publish.delivery import files_in
from lib.publish.editions import copying, updating
from lib.publish.read.course import Course, CourseError

CHAPTER = "chapters/03-total-variation.ipynb"


def contents(root):
    found = files_in(root).items()
    return {
        name: path.read_bytes()
        for name, path in found
        if not name.startswith("_build/") and not name.endswith((".journal", ".pyc"))
    }


def replace_in(path, old, new):
    content = path.read_text(encoding="utf-8")
    assert old in content
    path.write_text(content.replace(old, new, 1), encoding="utf-8", newline="\n")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with tarfile.open(Path(__file__).with_name("release-0.1.0.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def copy(original, tmp_path, monkeypatch):
    root = shutil.copytree(original, tmp_path / "my édition")
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def edited(copy):
    notebook = nbformat.read(copy / CHAPTER, 4)
    summary = next(cell for cell in notebook.cells if "## Summary" in cell.source)
    summary.source = summary.source.replace("## Summary", "## Summary\n\nAsk the quokka.")
    notebook.cells.insert(9, text("My own numbat.", "mine"))
    nbformat.write(notebook, copy / CHAPTER)
    replace_in(copy / "_config.yml", "title: Bayesian tests and model selection", "title: STA414")
    replace_in(copy / "lib/publish/serving.py", "import sys\n", "import sys  # a wombat\n")
    (copy / "chapters/notes.txt").write_text("mine")
    return copy


def test_one_chapter_of_the_old_copy_builds(copy):
    others = [p.name for p in Course(copy).notebooks if not CHAPTER.startswith(p.name)]
    for name in [*others, "chapters/library", "chapters/glossary", "chapters/notation"]:
        replace_in(copy / "_toc.yml", f"      - file: {name}\n", "")
    notebook = nbformat.read(copy / CHAPTER, 4)
    for explorer in [cell for cell in notebook.cells if cell.id.startswith("explorer-")][1:]:
        explorer.source = "None"  # they take most of the time
    nbformat.write(notebook, copy / CHAPTER)
    installed(copy, "build")
    assert "chapters/03-total-variation.html" in files_with(copy / "_build/html", "theorem 1.1")


@pytest.mark.slow
def test_the_whole_old_copy_builds_unchanged_and_after_an_update(copy, original):
    installed(copy, "build")
    assert contents(copy) == contents(original)
    main(["update", "--base", str(original)])
    installed(copy, "build")
    assert "chapters/04-bayes-factors.html" in files_with(copy / "_build/html", "theorem 4.1")


def test_an_untouched_copy_becomes_a_new_one(copy, original, tmp_path, capsys):
    with pytest.raises(SystemExit, match="--base DIR"):
        main(["update"])
    with pytest.raises(SystemExit, match="another folder"):
        main(["update", "--base", "."])
    updating.update(copy, original)
    copying.copy_course(tmp_path / "new")
    assert contents(copy) == contents(tmp_path / "new")
    updating.update(copy)
    assert "already has release" in capsys.readouterr().out


def test_edits_survive_a_preview_an_update_and_its_undoing(edited, original, capsys):
    before = contents(edited)
    main(["update", "--base", str(original), "--preview"])
    assert f"merged   {CHAPTER}" in capsys.readouterr().out and contents(edited) == before

    main(["update", "--base", str(original)])
    assert "mend this" not in capsys.readouterr().out
    ours, new = (nbformat.read(root / CHAPTER, 4) for root in (edited, ROOT))
    nbformat.validate(ours)
    differing = [cell.source for cell in ours.cells if cell not in new.cells]
    assert len(differing) == 2 and "numbat" in differing[0] and "quokka" in differing[1]
    assert Course(edited).title == "STA414" and (edited / "chapters/notes.txt").exists()
    assert files_with(edited / "lib", "a wombat")

    replace_in(edited / "index.md", "# Bayesian tests", "# Later tests")
    main(["update", "--undo"])
    replace_in(edited / "index.md", "# Later tests", "# Bayesian tests")
    after = contents(edited)
    assert after.pop("index.md").split() == before.pop("index.md").split()
    assert after == before


@pytest.mark.parametrize("then", [[], ["--undo"]])
def test_an_interrupted_update_is_finished_or_undone(edited, original, monkeypatch, then):
    before, write, count = contents(edited), updating.write_whole, itertools.count()

    def write_until_interrupted(path, content):
        if next(count) == 40:
            raise KeyboardInterrupt
        write(path, content)

    monkeypatch.setattr(updating, "write_whole", write_until_interrupted)
    with pytest.raises(SystemExit):
        main(["update", "--base", str(original)])
    with pytest.raises(SystemExit, match="update was interrupted"):
        main(["build"])
    updating.undo(edited) if then else updating.update(edited)
    if then:
        assert contents(edited) == before
    else:
        now = contents(edited)
        differing = {name for name, new in copying.installed_release().items() if now[name] != new}
        assert {CHAPTER, "_config.yml"} <= differing and len(differing) <= 3


def test_an_update_never_goes_back_or_overwrites_a_spare_edit(tmp_path, monkeypatch):
    def release(version, module):
        project = f'[project]\nversion = "{version}"'.encode()
        monkeypatch.setattr(
            copying, "installed_release", lambda: {"pyproject.toml": project, "lib/a.py": module}
        )

    release("2", b"a = 1\n" * 9)
    copying.copy_course(tmp_path)
    release("1", b"")
    with pytest.raises(CourseError, match="of release 2"):
        updating.update(tmp_path)
    (tmp_path / "lib/a.py").write_bytes(b"b = 2\n" * 9)
    (tmp_path / "lib/a.py.yours").write_bytes(b"earlier")
    release("3", b"c = 3\n" * 9)
    before = contents(tmp_path)
    with pytest.raises(CourseError, match="left from an earlier update"):
        updating.update(tmp_path)
    assert contents(tmp_path) == before


def test_a_parent_gitignore_hides_nothing_of_a_copy(tmp_path):
    require(shutil.which("git"), "git")
    (tmp_path / ".gitignore").write_text("lib/\n*.zip\nbuild/\n")
    copying.copy_course(tmp_path / "course")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    hidden = ["git", "ls-files", "--others", "--ignored", "--exclude-standard"]
    assert subprocess.check_output(hidden, cwd=tmp_path) == b""


def test_the_version_is_that_of_the_release(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    version = capsys.readouterr().out.split()[-1]
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
