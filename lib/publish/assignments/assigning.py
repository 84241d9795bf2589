"""``bayes-course assign``: make everything apart, and deliver it only when all has succeeded."""

import gc
import multiprocessing
import os
import tempfile
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path

from lib.publish import delivery
from lib.publish.assignments import exports, private, questions
from lib.publish.assignments.assignment import Assignment, Item, Paper, in_points, read
from lib.publish.assignments.exercises import role
from lib.publish.assignments.papers import Layout, typeset
from lib.publish.printing import tex
from lib.publish.read import solutions
from lib.publish.read.course import Course, CourseError
from lib.publish.read.edition import Edition

BATCH = 30  # papers to a job: enough to pay for starting TeX, and few enough to show progress
IGNORED = b"/sheets/\n/keys/\n/canvas.zip\n/moodle.xml\n/.bayes-course.json\n/.gitignore\n"


def assign(course: Course, path: Path, out: Path) -> None:
    assignment = read(path, course)
    private.refuse_to_write(course, out, "keys")
    for secret in filter(None, (path, assignment.roster)):
        private.hide_from_git(course, secret.resolve())
    released = solutions.released(course, solutions.default_choice(course))
    for item in assignment.items:
        print(_summary(item, item.exercise.page.name in released), flush=True)
    everyone = assignment.papers
    batches = [everyone[start : start + BATCH] for start in range(0, len(everyone), BATCH)]
    workers = min(os.cpu_count() or 1, 8, len(batches))
    with tempfile.TemporaryDirectory() as folder:
        spawn = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(workers, spawn, gc.set_threshold, gc.get_threshold())
        try:
            files, faults = _made(Edition(course, Path(folder)), assignment, batches, pool)
        finally:
            pool.shutdown(cancel_futures=True)
        sheets = {name: file for name, file in files.items() if name.startswith("sheets/")}
        for_all = {} if assignment.roster else sheets  # without names, they may go on the site
        secret_files = {name: file for name, file in files.items() if name not in for_all}
        delivery.deliver({private.PART: secret_files, "assignment-sheets": for_all}, out)
    others = "keys/answers.csv, canvas.zip and moodle.xml"
    print(f"Wrote {len(sheets)} sheets with keys, {others} to {out}")
    if faults:
        raise CourseError("\n".join(["not everything could be made.", *dict.fromkeys(faults)]))


def _made(
    edition: Edition, assignment: Assignment, batches: list[list[Paper]], pool: Executor
) -> tuple[dict[str, Path], list[str]]:
    """The files by name, in the edition's work folder, and what they lack."""
    root, seed, work = edition.course.root, assignment.seed, edition.cache
    drawing = [
        [pool.submit(questions.drawn, root, item.label, seed, batch) for item in assignment.items]
        for batch in batches
    ]
    labels, advice = edition.labels, tex.what_to_install()
    papers: exports.Papers = {}
    printing = []
    for number, jobs in enumerate(drawing):
        rows = zip(*(job.result() for job in jobs), strict=True)
        drawn = dict(zip(batches[number], map(list, rows), strict=True))
        papers |= drawn
        print(f"  [{len(papers)}/{len(assignment.papers)}] worked", flush=True)
        if not advice:
            layout = Layout(edition, assignment, work / str(number))
            printing.append(pool.submit(typeset, layout.work, layout.write(drawn)))
    pools = list(exports.pools(assignment, papers, labels))
    contents = {
        ".gitignore": IGNORED,  # first, so that git never sees the others
        "canvas.zip": exports.canvas(assignment, pools),
        "moodle.xml": exports.moodle(assignment, pools),
        "keys/answers.csv": exports.answer_table(assignment, papers),
    }
    files, faults = {name: work / name for name in contents}, [advice] * bool(advice)
    for name, content in contents.items():
        delivery.write_whole(files[name], content)
    for number, job in enumerate(printing, start=1):
        printed, lacking = job.result()
        files |= printed
        faults += lacking
        print(f"  [{min(number * BATCH, len(papers))}/{len(papers)}] typeset", flush=True)
    return files, faults


def _summary(item: Item, is_released: bool) -> str:
    exercise = item.exercise
    by_hand = f", {item.written:g} marked by hand" * bool(item.written)
    if exercise.is_quick_check:
        remark = "its choices are shuffled, but the site shows its answer"
    else:
        remark = "its numbers vary" if exercise.varies else "it is as in the book"
        if is_released and any(role(cell) == "solution" for cell in exercise.cells):
            remark += ", and _config.yml releases the book's solution"
    return f"{item.title}: {item.label}, {in_points(item.points)}{by_hand}; {remark}."
