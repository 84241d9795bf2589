"""Typeset the book, and a problem sheet and a key for each chapter."""

import os
import re
import shutil
import subprocess
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from nbformat import NotebookNode
from sphinx.cmd.build import build_main
from sphinx.util import texescape

from lib.publish.delivery import write_whole
from lib.publish.printing import fonts, latex_log
from lib.publish.printing.documents import PrintedPage, is_printed, raw_tex
from lib.publish.read.cells import text_cell
from lib.publish.read.course import Course, CourseError
from lib.publish.read.edition import Edition
from lib.publish.read.labels import slug
from lib.publish.site.myst import as_notebook

PROGRAMS = ("xelatex", "kpsewhich")
TEX_FILES = ("tcolorbox.sty", "mathptmx.sty", "rsfs10.tfm", "FreeSerif.otf")
DEBIAN = "texlive-xetex texlive-latex-extra texlive-fonts-recommended fonts-freefont-otf"
# TeX Live wraps its log at a column unless told otherwise. The date makes every rerun the same.
ENVIRONMENT = {"max_print_line": "100000", "SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1"}
UNSETTLED = re.compile("There were undefined references|Table widths have changed")
EXTENSIONS = ("extension.boxes", "extension.as_in_jupyter", "printing.pictures")
PREAMBLE = Path(__file__).with_name("preamble.tex")

texescape.init()  # fills the tables that `escaped` reads


def what_to_install() -> str:
    if all(map(shutil.which, PROGRAMS)):
        found = subprocess.run(["kpsewhich", *TEX_FILES], capture_output=True, check=False)
        if found.returncode == 0:
            return ""
    return f"The PDFs of the book, sheets and keys need TeX Live: `apt-get install {DEBIAN}`."


def make(edition: Edition, work: Path) -> tuple[dict[str, Path], dict[str, Path], list[str]]:
    """The PDFs by name, without solutions and with; and a message for all that they lack."""
    shutil.rmtree(work, ignore_errors=True)
    source = work / "source"
    _write_book(edition, source)
    titles = {"book": edition.course.title, **_write_sheets(edition, source)}
    write_config(edition.course, source, titles)
    print(f"Typesetting {len(titles)} documents ...", flush=True)
    add_fonts(write_latex(work))
    pdfs = {f"{name}.pdf": work / "latex" / f"{slug(name)}.pdf" for name in titles}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = [fault for found in pool.map(typeset, pdfs.values()) for fault in found]
    files = {name: pdf for name, pdf in pdfs.items() if pdf.exists()}
    secret = {name for name in files if edition.released and not name.startswith("sheets/")}
    for_all = {name: pdf for name, pdf in files.items() if name not in secret}
    return for_all, {name: files[name] for name in secret}, faults


def write_latex(work: Path) -> Path:
    """Convert the notebooks in ``work/source``, and return the folder of their TeX."""
    folders = [str(work / "source"), str(work / "latex")]
    if build_main(["-q", "-W", "--keep-going", "-b", "latex", *folders]):
        raise CourseError("Mend the faults above; `bayes-course build` names their cells.")
    return work / "latex"


def _write_book(edition: Edition, source: Path) -> None:
    names, back = [], []
    for page in filter(is_printed, edition.course.pages):
        printed = PrintedPage(edition, page, source)
        write_notebook(source, page.name, printed.chapter())
        names.append(page.name)
        answers = [*printed.quick_check_answers(), *printed.only("solution")]
        if answers and edition.releases(page):
            back += [text_cell(f"## {page.title}"), *answers]
    if back:
        opening = [raw_tex(r"\setcounter{secnumdepth}{-1}"), text_cell("# Solutions")]
        write_notebook(source, "solutions-at-the-back", opening + back)
        names.append("solutions-at-the-back")
    contents = "\n".join(["# Book", "```{toctree}", *names, "```"])
    write_notebook(source, "book", [text_cell(contents)])


def _write_sheets(edition: Edition, source: Path) -> dict[str, str]:
    """Write sheets and keys; return their titles by name."""
    titles = {}
    for page in edition.course.notebooks:
        printed = PrintedPage(edition, page, source, linked=False)
        papers = {
            "sheets": ("Problems", printed.only("exercise") + printed.only("hint")),
            "keys": ("Key", printed.only("solution") and printed.only("exercise", "solution")),
        }
        for folder, (word, content) in papers.items():
            if content:
                name = f"{folder}/{page.path.stem}"
                titles[name] = f"{word} {page.chapter or ''}".strip() + f": {page.title}"
                heading = text_cell(f"# {titles[name]}")
                write_notebook(source, name, [heading, *content], orphan=True)
    return titles


def write_notebook(source: Path, name: str, cells: list[NotebookNode], **metadata: object) -> None:
    write_whole(source / f"{name}.ipynb", as_notebook(cells, **metadata).encode())


def escaped(text: str) -> str:
    return texescape.escape(text, "xelatex")


def write_config(course: Course, source: Path, titles: dict[str, str]) -> None:
    author, book = escaped(course.config.get("author") or ""), escaped(course.title)
    documents = [
        [name, f"{slug(name)}.tex", escaped(title)]
        + ([author, "manual"] if name == "book" else [book, "howto"])
        for name, title in titles.items()
    ]
    elements = {
        "papersize": "letterpaper",
        "pointsize": "11pt",
        "maxlistdepth": "12",
        "extraclassoptions": "openany,oneside",
        "passoptionstopackages": r"\PassOptionsToPackage{no-math}{fontspec}"
        r"\PassOptionsToPackage{svgnames}{xcolor}",  # the colours of the web
        "preamble": PREAMBLE.read_text(encoding="utf-8"),
        "fncychap": "",
        "releasename": "",
        "printindex": "",
        "makeindex": "",
    }
    config = {
        "extensions": ["myst_nb", *(f"lib.publish.{name}" for name in EXTENSIONS)],
        "suppress_warnings": ["myst.xref_missing"],  # a link to a file is printed as its words
        "root_doc": next(iter(titles)),
        "myst_enable_extensions": ["colon_fence", "deflist", "dollarmath", "amsmath"],
        "myst_dmath_double_inline": True,
        "nb_execution_mode": "off",
        "nb_render_text_lexer": "none",
        "latex_engine": "xelatex",
        "latex_documents": documents,
        "latex_elements": elements,
        "latex_table_style": ["booktabs"],
        "today": " ",
    }
    settings = "".join(f"{name} = {value!r}\n" for name, value in config.items())
    (source / "conf.py").write_text(settings, encoding="utf-8")


def add_fonts(folder: Path) -> None:
    """Copy in the font for code, and a second choice of font for each unusual character."""
    for font in fonts.SHIPPED.glob("DejaVuSansMono*.ttf"):
        shutil.copy(font, folder)
    used = {c for tex in folder.glob("*.tex") for c in tex.read_text(encoding="utf-8")}
    lines, copies = [], dict[Path, str]()
    for character in sorted(used):
        # Accents that combine, and dashes and quotes, must stay as they are to join their word.
        is_plain = character < "\u0370" and character.isalpha() or "\u2010" <= character <= "\u2027"
        if character < "\xa1" or is_plain or unicodedata.category(character)[0] in "CMZ":
            continue
        if second := fonts.font_with(character, outlines=True):
            if second not in copies:
                copies[second] = f"fallback{len(copies)}{second.suffix}"
                shutil.copy(second, folder / copies[second])
            lines.append(rf"\coursefallback{{{ord(character):X}}}{{{copies[second]}}}")
    (folder / "fallbacks.def").write_text("\n".join(lines), encoding="utf-8")


def typeset(pdf: Path) -> list[str]:
    """Make a PDF from the TeX beside it, or none if TeX stops; return TeX's complaints."""

    def run(*options: str) -> subprocess.CompletedProcess[bytes]:
        command = ["xelatex", "-interaction=batchmode", "-halt-on-error", *options, pdf.stem]
        return subprocess.run(
            command, cwd=pdf.parent, env=os.environ | ENVIRONMENT, capture_output=True
        )

    if pdf.stem == "book":  # one draft lists its contents, and the next finds their pages
        run("-no-pdf")
        run("-no-pdf")
    done = run()
    if UNSETTLED.search(latex_log.of(pdf)):
        done = run()
    faults = list(latex_log.faults(pdf))
    if done.returncode:
        pdf.unlink(missing_ok=True)
        return faults or [f"TeX stopped in {pdf}:\n{done.stderr.decode(errors='replace')[-600:]}"]
    return faults
