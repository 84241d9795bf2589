"""The ``bayes-course`` command. Each subcommand imports what it needs, so that help is instant."""

import gc
import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from lib.publish.editions import copying
from lib.publish.notebooks.launch import Launch, find_places
from lib.publish.read.course import Course, CourseError, enclosing_root, packaged_root


def build(options: Namespace) -> None:
    """Build the site and its slides."""
    from lib.publish.site import building

    building.build(Course.here(), options.out, solutions=options.solutions, launch=_launch(options))
    print(f"The book is at {options.out / 'index.html'}")


def serve(options: Namespace) -> None:
    """Build, serve on localhost, and reload the open page on every change."""
    from lib.publish.site import serving

    serving.serve(Course.here(), options.out, options.port, options.solutions)


def init(options: Namespace) -> None:
    """Make an editable copy of the course. Overwrites nothing."""
    copying.copy_course(folder := options.folder)
    print(f"Your copy is in {folder}. Run `bayes-course serve` there; see docs/teaching.md.")


def update(options: Namespace) -> None:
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


def pdf(options: Namespace) -> None:
    """Write the book, slide handouts, problem sheets and keys as PDF."""
    from lib.publish import printing

    printing.write_pdfs(
        Course.here(),
        options.out,
        solutions=options.solutions,
        decks=options.deck,
        steps=options.steps,
    )


def export(options: Namespace) -> None:
    """Write the decks with their notes, as PowerPoint files or as pages for the room."""
    from lib.publish.slides import exporting

    exporting.export(Course.here(), options.out, options.format, options.solutions, options.deck)


def refresh(options: Namespace) -> None:
    """Tidy the notebooks, run them and store their text outputs."""
    from lib.publish.notebooks import stored

    course = _own_course()
    pages = {page.path: page for page in course.notebooks}
    if unknown := [path for path in options.notebooks if path not in pages]:
        raise CourseError(f"{unknown[0]} is not a notebook of _toc.yml; list it there first.")
    chosen = [pages[path] for path in dict.fromkeys(options.notebooks or pages)]
    book = find_places(course, _launch(options)).likely_book
    stored.refresh(course, chosen, book, run=not options.no_run)


def notebooks(options: Namespace) -> None:
    """Write the students' notebooks, as in the site's archive, into a new folder."""
    from lib.publish.notebooks import package

    package.unpack(Course.here(), options.folder, options.solutions)
    print(f"The notebooks are in {options.folder}; see README.md there.")


def share(options: Namespace) -> None:
    """Push the built site's notebooks to the branch `students`, for Binder, Colab and hubs."""
    from lib.publish.notebooks import sharing

    changed = sharing.share(Course.here(), options.out, options.repository)
    print("The students' branch " + ("has the new notebooks." if changed else "is up to date."))


def _launch(options: Namespace) -> Launch:
    return Launch(**{k: value for k, value in vars(options).items() if k in Launch.__match_args__})


def _own_course() -> Course:
    if (root := enclosing_root()) is None:
        raise CourseError(
            "There is no course in this folder; make one with `bayes-course init DIR`."
        )
    return Course(root)


def assign(options: Namespace) -> None:
    """Write sheets, keys and quizzes for Canvas and Moodle, from a list of exercises."""
    from lib.publish.assignments import assigning

    assigning.assign(Course.here(), options.file, options.out)


def versions(options: Namespace) -> None:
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


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="bayes-course",
        description="Publish the course around the current folder, or else the packaged one.",
    )
    version = copying.version_of((packaged_root() / "pyproject.toml").read_bytes())
    parser.add_argument("--version", action="version", version=f"bayes-course {version}")
    commands = parser.add_subparsers(required=True, metavar="command")

    def command(run: Callable[[Namespace], None], *shared: ArgumentParser) -> ArgumentParser:
        about = run.__doc__
        own = commands.add_parser(run.__name__, help=about, description=about, parents=shared)
        own.set_defaults(run=run)
        return own

    site = _out("_build/html")
    solutions, launch, decks = _shared_options()

    add = command(build, site, solutions, launch).add_argument
    add("--private", action="store_true", help="the repository is private")
    add("--students-repository", default="", metavar="URL", help="launch what `share` pushes there")
    add("--jupyterhub", default="", metavar="URL", help="add a button for a hub")

    add = command(serve, site, solutions).add_argument
    add("--port", type=int, default=8000, help="default 8000")

    command(init).add_argument("folder", type=_path, metavar="DIR")

    updating = command(update)
    add, either = updating.add_argument, updating.add_mutually_exclusive_group().add_argument
    add(
        "--base",
        type=_path,
        metavar="DIR",
        help="the untouched original of a copy that records none",
    )
    either("--preview", "--dry-run", action="store_true", help="list the changes, and make none")
    either("--undo", action="store_true", help="take back the last update")

    add = command(pdf, _out("_build/pdf"), solutions, decks).add_argument
    add("--steps", action="store_true", help="only the decks, with a page for each step")

    add = command(export, _out("_build/decks"), solutions, decks).add_argument
    add("--format", choices=["pptx", "reveal"], default="pptx")

    add = command(refresh, launch).add_argument
    add("notebooks", type=_path, nargs="*", help="default: all")
    add("--no-run", action="store_true", help="only tidy; keep the outputs")

    command(notebooks, solutions).add_argument("folder", type=_path, metavar="DIR")

    command(share, site).add_argument("repository", nargs="?", default="", metavar="URL")

    add = command(assign).add_argument
    add("file", type=_path, metavar="FILE", help="see docs/assignments.md")
    add("--out", type=_path, required=True, metavar="DIR")

    add = command(versions).add_argument
    add("labels", nargs="*", metavar="LABEL", help="default: all")
    add("--show", type=int, default=0, metavar="N", help="print N of each")
    return parser


def _out(folder: str) -> ArgumentParser:
    parser, path = ArgumentParser(add_help=False), str((enclosing_root() or Path.cwd()) / folder)
    parser.add_argument("--out", type=_path, default=path, metavar="DIR", help=f"default {folder}")
    return parser


def _shared_options() -> tuple[ArgumentParser, ...]:
    solutions, launch, decks = (ArgumentParser(add_help=False) for _ in range(3))
    either = solutions.add_mutually_exclusive_group().add_argument
    either(
        "--solutions",
        metavar="WHICH",
        help="all, none, scheduled, or chapters as in 1,2 (default: what the folder was last "
        "limited to, then the schedule in _config.yml, then all)",
    )
    about = "leave out every solution"
    either("--no-solutions", dest="solutions", action="store_const", const="none", help=about)

    about = "for the launch buttons (default: _config.yml, then the git remote)"
    launch.add_argument("--repository", default="", metavar="URL", help=about)
    launch.add_argument("--branch", default="", help="default: the current one, then main")
    launch.add_argument("--url", default="", help="where the site will be published")

    about = "only this deck; repeatable"
    decks.add_argument("--deck", action="append", default=[], metavar="NAME", help=about)
    return solutions, launch, decks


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
