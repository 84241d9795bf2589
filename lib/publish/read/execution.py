"""Run notebooks side by side, and keep their outputs until something that they used changes."""

import asyncio
import copy
import functools
import hashlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, TypeVar

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from lib.publish.delivery import write_whole
from lib.publish.read import cells, outputs
from lib.publish.read.course import Course, CourseError, Page

CELL_SECONDS = 900
PACKAGES = ("numpy", "scipy", "matplotlib", "pandas")
PROBE = Path(__file__).with_name("kernel_probe.py")
STATIC_SETUP = f"""
%config InlineBackend.figure_formats = ["svg", "pdf"]
_probe = __import__("runpy").run_path({str(PROBE)!r})
_probe["start"]()
"""
ON_PURPOSE = "raises-exception"  # Jupyter's tag for a cell that is meant to fail; here, or to warn
Outcome = TypeVar("Outcome")


class _Client(NotebookClient):
    def process_message(self, *arguments: Any, **named: Any) -> NotebookNode | None:
        """An output widget writes to the socket on which the cell's reply is awaited.

        That may swallow the signal that the reply has come; asking for the events renews it.
        """
        output = super().process_message(*arguments, **named)
        assert self.kc
        _ = self.kc.shell_channel.socket.events
        return output


def run(course: Course, page: Page, notebook: NotebookNode, *, static: bool) -> None:
    """Run a page's cells in place, in this Python. ``static`` asks explorers for their grids."""
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise CourseError(f"{page.path} is written in {language}; only Python notebooks can run.")
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
    environment["BAYES_COURSE_STATIC"] = "1" if static else ""
    environment["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    if (course.root / "lib") == course.lib:
        paths = (str(course.root), environment.get("PYTHONPATH"))
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    environment = {name: value for name, value in environment.items() if value}
    started: list[NotebookNode] = []
    client = _Client(
        notebook,
        km=AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[])),
        timeout=CELL_SECONDS,
        record_timing=False,
        store_widget_state=True,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR", f"--InteractiveShell.display_page={static}"],
        resources={"metadata": {"path": str(page.path.parent)}},
        on_cell_start=lambda cell, cell_index: started.append(cell),
    )
    try:
        # zmq needs this kind of loop, which is not the default on Windows.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(client.async_execute(env=environment, cleanup_kc=True))
    except CellExecutionError as error:
        details = outputs.TERMINAL_CODE.sub("", str(error)).strip()
        raise CourseError(
            f"{page.where(started[-1])} failed: {error.ename}: {error.evalue}\n\n{details}\n\n"
            f"If it is meant to fail, tag the cell {ON_PURPOSE}."
        ) from None
    except (CellTimeoutError, DeadKernelError) as error:
        raise CourseError(f"{page.where(started[-1])} did not finish: {error}") from None
    for cell in notebook.cells:
        _read_stderr(page, cell, keep=static)


def in_parallel(job: Callable[[Page], Outcome], pages: list[Page]) -> dict[Page, Outcome]:
    """Do a job for each page, one to a core, saying how far it has come."""
    if not pages:
        return {}
    import_module("matplotlib.font_manager")  # a new machine builds its font cache once, here
    print(f"Running {len(pages)} notebook(s) ...", flush=True)
    start = time.monotonic()
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
    try:
        futures = {pool.submit(job, page): page for page in pages}
        for done, future in enumerate(as_completed(futures), start=1):
            future.result()  # a fault stops the others
            seconds = time.monotonic() - start
            print(f"  [{done}/{len(pages)}] {futures[future].name} ({seconds:.0f} s)", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return {page: future.result() for future, page in futures.items()}


def executed(course: Course, cache: Path) -> dict[str, list[NotebookNode]]:
    """Every page's cells by its name, in normal form and with fresh outputs."""
    with_code = [page for page in course.notebooks if cells.of_type("code", page.notebook.cells)]
    records = {page: _record_path(course, page, cache) for page in with_code}
    results = {page: _cached_outputs(record) for page, record in records.items()}
    stale = [page for page in with_code if results[page] is None]
    results |= in_parallel(lambda page: _record(course, page, records[page]), stale)
    for old in set(cache.glob("*.json")) - set(records.values()):
        old.unlink()
    found = {page.name: [*map(copy.copy, page.cells)] for page in course.pages}
    for page in with_code:
        code = cells.of_type("code", found[page.name])
        for cell, fresh in zip(code, results[page] or [], strict=True):
            cell.outputs = fresh
            outputs.for_every_medium(page, cell)
    return found


def _record(course: Course, page: Page, record: Path) -> list[list[NotebookNode]]:
    notebook, start = copy.deepcopy(page.notebook), time.time()
    own = cells.of_type("code", notebook.cells)
    report = new_code_cell(f"_probe['report']({str(course.lib)!r}, {str(course.root)!r})")
    notebook.cells = [new_code_cell(STATIC_SETUP), *notebook.cells, report]
    notebook.metadata.pop("widgets", None)
    run(course, page, notebook, static=True)
    used = json.loads(report.outputs[0].text.splitlines()[-1])
    models = notebook.metadata.get("widgets", {}).get(outputs.WIDGET_STATE, {}).get("state", {})
    results = [outputs.without_widgets(cell.outputs, models) for cell in own]
    # A file saved during the run may not be the one that was read: vouch for nothing then.
    if all(os.path.getmtime(name) < start for name in used["read"] if os.path.exists(name)):
        files = _digests([*used["read"], *used["written"]])
        write_whole(record, json.dumps({"files": files, "outputs": results}).encode())
    return results


def _cached_outputs(record: Path) -> list[list[NotebookNode]] | None:
    if not record.exists():
        return None
    stored = json.loads(record.read_bytes())
    fresh = _digests(stored["files"]) == stored["files"]
    return nbformat.from_dict(stored["outputs"]) if fresh else None


def _record_path(course: Course, page: Page, cache: Path) -> Path:
    code = [
        (cell.source, {ON_PURPOSE, "skip-execution"}.isdisjoint(cells.tags(cell)))
        for cell in cells.of_type("code", page.notebook.cells)
    ]
    key = json.dumps([str(page.path), str(course.lib), _versions(), STATIC_SETUP, code])
    return cache / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"


@functools.cache
def _versions() -> list[str]:
    return [sys.version, *map(metadata.version, PACKAGES)]


def _digests(names: Iterable[str]) -> dict[str, str]:
    return {name: hashlib.sha256(_content(Path(name))).hexdigest() for name in names}


def _content(path: Path) -> bytes:
    """What a notebook sees of a file, of a folder, or of a name that is neither."""
    if path.is_dir():
        names = (name for name in os.listdir(path) if not name.startswith((".", "__pycache__")))
        return repr(sorted(names)).encode()
    return b"file " + path.read_bytes() if path.is_file() else b""


def _read_stderr(page: Page, cell: NotebookNode, *, keep: bool) -> None:
    """A warning stops the build and a progress bar is dropped; ``keep`` shows the rest as text."""
    for output in [out for out in cell.get("outputs", []) if out.get("name") == "stderr"]:
        if "Warning: " in output.text and ON_PURPOSE not in cells.tags(cell):
            raise CourseError(
                f"{page.where(cell)} gave a warning:\n{output.text}"
                f"Mend it, or tag the cell {ON_PURPOSE} to show it."
            )
        lines = output.text.splitlines(keepends=True)
        text = "".join(line for line in lines if not outputs.PROGRESS_BAR.search(line))
        if keep and text.strip():
            output.update(name="stdout", text=outputs.WARNING_PLACE.sub("", text))
        else:
            cell.outputs.remove(output)
