"""A two-chapter course that uses every convention and runs in a few seconds."""

import io
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import forked
import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ROOT = Path(__file__).parents[2]
SECRETS = ("aardvark", "wombat", "7654321")  # only in solutions: prose, code, output
NOTE = "okapi"  # only in speaker notes
TOC = """format: jb-book
root: index
parts:
  - caption: Course
    numbered: 2
    chapters:
{}
  - caption: More
    chapters:
      - file: chapters/slides
"""


def text(source, label=None, *tags):
    cell = new_markdown_cell(source, metadata={"tags": list(tags)})
    cell.id = label or cell.id
    return cell


def code(source, label=None, *tags):
    cell = new_code_cell(source, metadata={"tags": list(tags)})
    cell.id = label or cell.id
    return cell


def first_chapter():
    return [
        text("# Café coins"),
        code("from rate import RATE\n\nprint('rate', RATE, open('data.txt').read())", "inputs"),
        text("## Sums"),
        text(
            "**Theorem (sum of $n$ terms).** We have\n\n$$\na + b = b + a. \\tag{swap}\n$$\n\n"
            "<!--slide Sums commute\n@lecture\n@show thm-sum\n@pause\nSee [(swap)](#eq-swap).\n"
            f"@ask Why?\n@notes 1 min. Mention the {NOTE}.\n-->",
            "thm-sum",
            "theorem",
        ),
        text("**Proof.** Count both ways.", None, "proof"),
        text(
            "**Quick check.** Is it so?\n\n<details><summary>Yes, $1$</summary>\n\n**Right.** So."
            "\n\n</details>\n<details><summary>No</summary>\n\n**No.** Count.\n\n</details>"
        ),
        text("**Exercise (add).** Add two numbers.", "ex-add", "exercise"),
        text("**Hint.**\n\nUse [the theorem](#thm-sum)."),
        text("**Solution.**\n\nAsk the aardvark.\n\n<!--slide Answer\nThe aardvark knows.\n-->"),
        code("# Solution\nwombat = 7654320 + 1\nprint(wombat)"),
    ]


def second_chapter():
    return [
        text("# Dice"),
        text("**Lemma.** By [Theorem (sum)](one.ipynb#thm-sum), it holds.", "thm-sum"),
        text("<!--slide A lemma\n@show thm-sum\n-->"),
    ]


def write_chapter(root, name, cells):
    nbformat.write(new_notebook(cells=cells), root / "chapters" / f"{name}.ipynb")


def write_toc(root, *names):
    rows = "\n".join(f"      - file: chapters/{name}" for name in names)
    (root / "_toc.yml").write_text(TOC.format(rows))


def make(root):
    (root / "chapters").mkdir(parents=True)
    shutil.copy(ROOT / "_config.yml", root)
    (root / "index.md").write_text("# Sample\n\nStart at [Chapter 9](chapters/one.ipynb).\n")
    (root / "chapters/slides.md").write_text("# Slides\n\n<!--decks-->\n")
    (root / "chapters/rate.py").write_text("RATE = 0.25\n")
    (root / "chapters/data.txt").write_text("heads")
    write_chapter(root, "one", first_chapter())
    write_chapter(root, "two", second_chapter())
    write_toc(root, "one", "two")
    return root


def command(root, *arguments, ok=True, flags=(), **options):
    """What `bayes-course` prints; it must succeed or fail as ``ok`` says."""
    arguments = [*map(str, arguments)]
    has_own_library = any((folder / "lib").is_dir() for folder in (root, root.parent))
    if flags or options or has_own_library or not forked.AVAILABLE:
        done = subprocess.run(
            [sys.executable, *flags, "-m", "lib.publish", *arguments],
            cwd=root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )
        status, said = done.returncode, done.stdout
    else:
        status, said = forked.run(root, arguments)
    assert (status == 0) == ok, said
    return said


def all_text(folder):
    """Every file below a folder as lower-case text, PDFs and archives included."""

    def read(path):
        if path.suffix == ".pdf":
            return subprocess.check_output(["pdftotext", path, "-"])
        return unpacked(path.read_bytes())

    def unpacked(content):
        if not content.startswith(b"PK\3\4"):
            return content
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(unpacked(archive.read(name)) for name in archive.namelist())

    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): read(path).decode(errors="ignore").lower()
        for path in files
    }


def files_with(folder, *words):
    return {name for name, text in all_text(folder).items() if any(w in text for w in words)}
