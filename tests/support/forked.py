"""Run `bayes-course` in a process forked from one that has its slow imports behind it."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

AVAILABLE = sys.platform == "linux"
IMPORTED = [
    "jupyter_book.sphinx",
    "lib.publish.cli",
    "lib.publish.extension",
    "lib.publish.site.building",
    "matplotlib.font_manager",
    "myst_nb.sphinx_ext",
    "sphinx_book_theme",
    "sphinx_design",
    "sphinx_jupyterbook_latex",
    "sphinx.builders.html",
    "sphinx.builders.latex",
    "sphinx.domains.c",
    "sphinx.domains.cpp",
    "sphinx.ext.autodoc",
]


def run(folder, arguments):
    """The exit status, and all that was printed."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(IMPORTED)
    with tempfile.NamedTemporaryFile() as log:
        child = processes.Process(target=_main, args=(folder, arguments, {**os.environ}, log.name))
        child.start()
        child.join()
        return child.exitcode, Path(log.name).read_text()


def _main(folder, arguments, environment, log):
    from lib.publish.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with open(log, "a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    main(arguments)
