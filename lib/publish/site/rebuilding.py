"""Build again and again in one process, which keeps its imports and its caches warm."""

import gc
import multiprocessing
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from lib.publish.notebooks.launch import Launch
from lib.publish.publishing import recorded_choice, taking_turns
from lib.publish.read.course import Course, CourseError


class Builder:
    """The process that builds for ``serve``. A new one takes in changes to the library itself."""

    def __init__(self, root: Path, out: Path) -> None:
        self.root, self.out = root, out
        self._start()

    def build(self, solutions: str | None, ours: set[str | None]) -> Iterator[str]:
        """Build the site, yielding "" when its pages can be shown, and anything that goes wrong.

        A folder whose edition is not among ``ours`` was written by another command, and keeps it.
        """
        try:
            self._pipe.send((solutions, ours))
            yield from iter(self._pipe.recv, None)
        except (EOFError, OSError):
            self.restart()
            yield "The build crashed; the terminal says why."

    def restart(self) -> None:
        self._pipe.close()
        self._start()

    def _start(self) -> None:
        processes = multiprocessing.get_context("spawn")
        self._pipe, far_end = processes.Pipe()
        processes.Process(target=_work, args=(far_end, self.root, self.out), daemon=True).start()
        far_end.close()


def _work(pipe: Connection, root: Path, out: Path) -> None:
    """Build whenever asked, until the pipe closes."""
    from lib.publish.site import building

    gc.set_threshold(1_000_000)  # collect mostly between builds, when there is time for it
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            (solutions, ours), on_pages = pipe.recv(), partial(pipe.send, "")
            try:
                with taking_turns(course := Course(root)):  # until then the edition may change
                    choice = solutions if recorded_choice(out) in ours else None
                    building.build(
                        course, out, solutions=choice, launch=Launch(), on_pages=on_pages
                    )
            except (CourseError, OSError) as error:
                print(f"bayes-course: {error}", file=sys.stderr)
                pipe.send(str(error))
            sys.stdout.flush()
            pipe.send(None)
            gc.unfreeze()
            gc.collect()
            gc.freeze()  # one of Jupyter Book's extensions searches all objects that are not frozen
