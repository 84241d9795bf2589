"""The ``bayes-course`` command. Each subcommand imports what it needs, so that help is instant."""

import argparse
import gc
import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from lib.publish.read.course import Course, CourseError, enclosing_root, packaged_root

if TYPE_CHECKING:
    from lib.publish.notebooks.launch import Launch


def build(options: argparse.Namespace) -> None:
    """Build the site and its slides."""
    from lib.publish.site import building

    building.build(Course.here(), options.out, solutions=options.solutions, launch=_launch(options))
    print(f"The book is at {options.out / 'index.html'}")


def serve(options: argparse.Namespace) -> None:
    """Build, serve on localhost, and reload the open page on every change."""
    from lib.publish.site import serving

    serving.serve(Course.here(), options.out, options.port, options.solutions)


def init(options: argparse.Namespace) -> None:
    """Make an editable copy of the course. Overwrites nothing."""
    from lib.publish.editions import copying

    copying.copy_course(options.folder)
    print(
        f"Your copy is in {options.folder}. Run `bayes-course serve` there; see docs/teaching.md."
    )


def update(options: argparse.Namespace) -> None:
    """Merge the installed release into your edited copy, keeping your edits."""
    from lib.publish import publishing
    from lib.publish.editions import updating

    root = _own_course().root
    if options.preview:
        updating.update(root, options.base, preview=True)
        return
    with publishing.taking_turns(Course(root)):
        updating.undo(root) if options.undo else updating.update(root, options.base)
        try:
            publishing.check_text(publishing.Edition(Course(root), root))
        except CourseError as fault:
            print(f"Before the next build, mend this: {fault}")


def pdf(options: argparse.Namespace) -> None:
    """Write the book, slide handouts, problem sheets and keys as PDF."""
    from lib.publish import printing

    printing.write_pdfs(
        Course.here(),
        options.out,
        solutions=options.solutions,
        decks=options.deck,
        steps=options.steps,
    )


def export(options: argparse.Namespace) -> None:
    """Write the decks with their notes, as PowerPoint files or as pages for the room."""
    from lib.publish.slides import exporting

    exporting.export(Course.here(), options.out, options.format, options.solutions, options.deck)


def refresh(options: argparse.Namespace) -> None:
    """Tidy the notebooks, run them and store their text outputs."""
    from lib.publish.notebooks import launch, stored

    course = _own_course()
    pages = {page.path: page for page in course.notebooks}
    if unknown := [path for path in options.notebooks if path not in pages]:
        raise CourseError(f"{unknown[0]} is not a notebook of _toc.yml; list it there first.")
    chosen = [pages[path] for path in dict.fromkeys(options.notebooks or pages)]
    book = launch.find_places(course, _launch(options)).likely_book
    stored.refresh(course, chosen, book, run=not options.no_run)


def notebooks(options: argparse.Namespace) -> None:
    """Write the students' notebooks, as in the site's archive, into a new folder."""
    from lib.publish.notebooks import package

    package.unpack(Course.here(), options.folder, options.solutions)
    print(f"The notebooks are in {options.folder}; see README.md there.")


def share(options: argparse.Namespace) -> None:
    """Push the built site's notebooks to the branch `students`, for Binder, Colab and hubs."""
    from lib.publish.notebooks import sharing

    changed = sharing.share(Course.here(), options.out, options.repository)
    print("The students' branch " + ("has the new notebooks." if changed else "is up to date."))


def _launch(options: argparse.Namespace) -> "Launch":
    from lib.publish.notebooks.launch import Launch

    return Launch(**{k: value for k, value in vars(options).items() if k in Launch.__match_args__})


def _own_course() -> Course:
    if (root := enclosing_root()) is None:
        raise CourseError(
            "There is no course in this folder; make one with `bayes-course init DIR`."
        )
    return Course(root)


def _version() -> str:
    from lib.publish.editions.copying import version_of

    return version_of((packaged_root() / "pyproject.toml").read_bytes())


def assign(options: argparse.Namespace) -> None:
    """Write sheets, keys and quizzes for Canvas and Moodle, from a list of exercises."""
    from lib.publish.assignments import assigning

    assigning.assign(Course.here(), options.file, options.out)


def versions(options: argparse.Namespace) -> None:
    """Try the versions of exercises whose numbers vary, and show some."""
    from lib.publish.assignments import exercises, trial
    from lib.publish.read.own_library import OwnLibrary

    found = exercises.exercises(course := Course.here())
    if unknown := [label for label in options.labels if label not in found]:
        raise CourseError(f"No exercise has the label {unknown[0]}.")
    with OwnLibrary(course).loaded():
        for label in options.labels or [label for label, each in found.items() if each.varies]:
            print(f"{label}: {trial.try_versions(found[label])} versions tried, with no fault.")
            for text in trial.shown(found[label], options.show):
                print(text, end="\n\n")


def _path(text: str) -> Path:
    return Path(text).expanduser().resolve()


def _add_solutions(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--solutions",
        metavar="WHICH",
        help="all, none, scheduled, or chapters as in 1,2 (default: what the folder was last "
        "limited to, then the schedule in _config.yml, then all)",
    )
    either.add_argument(
        "--no-solutions",
        dest="solutions",
        action="store_const",
        const="none",
        help="leave out every solution",
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bayes-course",
        description="Publish the course around the current folder, or else the packaged one.",
    )
    parser.add_argument("--version", action="version", version=f"bayes-course {_version()}")
    commands = parser.add_subparsers(required=True, metavar="command")
    of = {}
    for run in build, serve, init, update, pdf, export, refresh, notebooks, share, assign, versions:
        of[run] = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        of[run].set_defaults(run=run)
    for run, out in (
        (build, "_build/html"),
        (serve, "_build/html"),
        (pdf, "_build/pdf"),
        (export, "_build/decks"),
        (share, "_build/html"),
    ):
        default = (enclosing_root() or Path.cwd()) / out
        of[run].add_argument(
            "--out", type=_path, default=str(default), metavar="DIR", help=f"default {out}"
        )
    for run in (build, serve, pdf, export, notebooks):
        _add_solutions(of[run])
    for run in (build, refresh):
        of[run].add_argument(
            "--repository",
            default="",
            metavar="URL",
            help="for the launch buttons (default: _config.yml, then the git remote)",
        )
        of[run].add_argument("--branch", default="", help="default: the current one, then main")
        of[run].add_argument("--url", default="", help="where the site will be published")
    of[build].add_argument("--private", action="store_true", help="the repository is private")
    of[build].add_argument(
        "--students-repository", default="", metavar="URL", help="launch what `share` pushes there"
    )
    of[share].add_argument("repository", nargs="?", default="", metavar="URL")
    of[notebooks].add_argument("folder", type=_path, metavar="DIR")
    of[build].add_argument("--jupyterhub", default="", metavar="URL", help="add a button for a hub")
    for run in (pdf, export):
        of[run].add_argument(
            "--deck", action="append", default=[], metavar="NAME", help="only this deck; repeatable"
        )
    of[pdf].add_argument(
        "--steps", action="store_true", help="only the decks, with a page for each step"
    )
    of[export].add_argument("--format", choices=["pptx", "reveal"], default="pptx")
    of[serve].add_argument("--port", type=int, default=8000, help="default 8000")
    of[update].add_argument(
        "--base",
        type=_path,
        metavar="DIR",
        help="the untouched original of a copy that records none",
    )
    either = of[update].add_mutually_exclusive_group()
    either.add_argument(
        "--preview", "--dry-run", action="store_true", help="list the changes, and make none"
    )
    either.add_argument("--undo", action="store_true", help="take back the last update")
    of[assign].add_argument("file", type=_path, metavar="FILE", help="see docs/assignments.md")
    of[assign].add_argument("--out", type=_path, required=True, metavar="DIR")
    of[versions].add_argument("labels", nargs="*", metavar="LABEL", help="default: all")
    of[versions].add_argument("--show", type=int, default=0, metavar="N", help="print N of each")
    of[init].add_argument("folder", type=_path, metavar="DIR")
    of[refresh].add_argument("notebooks", type=_path, nargs="*", help="default: all")
    of[refresh].add_argument("--no-run", action="store_true", help="only tidy; keep the outputs")
    return parser


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no Greek letters
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(100_000)  # by default a quarter of a rebuild goes on scanning Sphinx's trees
    try:
        options.run(options)
    except (CourseError, OSError) as error:
        sys.exit(f"bayes-course: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
