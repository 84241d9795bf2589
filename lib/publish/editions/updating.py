"""Bring the installed release into an edited copy, in a way that can be finished or undone.

Before a file changes, a journal holds it as it was and as it will be. Finishing an interrupted
update and undoing one are then merges too, so they keep whatever was edited in the meantime.
"""

import shutil
from pathlib import Path

from packaging.version import Version

from lib.publish.delivery import write_whole
from lib.publish.editions import copying
from lib.publish.editions.copying import RECORD, Files
from lib.publish.editions.merging import Plan, merge
from lib.publish.editions.merging_text import Conflict
from lib.publish.read.course import UNDOING, UPDATING, CourseError, is_interrupted, packaged_root
from lib.publish.read.markdown.normal_form import fenced

UPDATED = ".bayes-course/updated.journal"  # a journal's name says how far it has come
REPORT = "update-conflicts.md"


def update(root: Path, original: Path | None = None, *, preview: bool = False) -> None:
    """Merge the installed release into the copy at ``root``, or only say what that would do."""
    if is_interrupted(root):
        if preview:
            raise CourseError("An update was interrupted; run `bayes-course update` to finish it.")
        print("Finishing what was interrupted ...")
        _finish(root)
    if packaged_root() == root:
        raise CourseError(
            "This command is the copy's own, so it has nothing newer. Install the new release in "
            "another environment, and run its `bayes-course update` in this folder."
        )
    base, release = _base(root, original), copying.installed_release()
    old, new = (copying.version_of(files["pyproject.toml"]) for files in (base, release))
    if Version(new) < Version(old):
        raise CourseError(f"This copy is of release {old}; install one newer than {new} first.")
    yours = {**copying.course_files(root, root / "lib"), **_read(root, [*base, *release])}
    plan = merge(base, yours, release)
    if not plan.changes and not plan.conflicts and (root / RECORD).exists() and base == release:
        print(f"This copy already has release {new}.")
        return
    print(_summary(plan, yours, every_file=preview))
    if preview:
        print(f"That is what updating from {old} to {new} would do. Nothing was changed.")
        return
    changes = {**plan.changes, **_report(root, plan.conflicts), RECORD: copying.zipped(release)}
    before = _read(root, list(changes))
    for name in changes:  # a spare file from an earlier update may hold the only copy of an edit
        if name.endswith(".yours") and name in before:
            raise CourseError(
                f"{name} is left from an earlier update; deal with it, and remove it."
            )
    journal = {f"before/{name}": content for name, content in before.items()}
    journal |= {f"after/{name}": new for name, new in changes.items() if new is not None}
    write_whole(root / UPDATING, copying.zipped(journal))
    _finish(root)
    print(f"Updated from {old} to {new}; `bayes-course update --undo` goes back.")
    if plan.conflicts:
        print(f"{REPORT} shows both sides of each conflict.")


def undo(root: Path) -> None:
    """Take back the last update, finished or not, and keep the edits made since."""
    for journal in (UPDATING, UPDATED):
        if (root / journal).exists() and not (root / UNDOING).exists():
            (root / journal).replace(root / UNDOING)
    if not (root / UNDOING).exists():
        raise CourseError("There is no update to undo.")
    _finish(root)
    print("The last update is undone.")


def _base(root: Path, original: Path | None) -> Files:
    if (root / RECORD).exists():
        if original:
            print("This copy records its release, so --base is not needed.")
        return copying.unzipped(root / RECORD)
    if original is None:
        raise CourseError(
            "This copy does not record the release that it came from. Give an untouched copy of "
            "that release with --base DIR: a checkout of it, what its `bayes-course init DIR` "
            "makes, or your own repository's first commit."
        )
    base = copying.course_files(original, original / "lib")
    if original == root or not {"_toc.yml", "pyproject.toml", "lib/__init__.py"} <= set(base):
        raise CourseError(
            f"--base must be another folder, with the untouched course; {original} is not."
        )
    return base


def _finish(root: Path) -> None:
    """Carry out the journal, from wherever that stopped."""
    undoing = (root / UNDOING).exists()
    path = root / (UNDOING if undoing else UPDATING)
    journal = copying.unzipped(path)
    before, after = _below("before/", journal), _below("after/", journal)
    if undoing:
        before, after = after, before
    names = sorted({*before, *after})
    present = _read(root, names)
    edited = {
        name for name in names if present.get(name) not in (before.get(name), after.get(name))
    }
    sides = (
        {name: side[name] for name in edited if name in side} for side in (before, present, after)
    )
    since = merge(*sides)
    changes = {name: after.get(name) for name in names if name not in edited} | since.changes
    # Removals come first, since a file may give way to a folder of its name.
    for name, content in sorted(changes.items(), key=lambda change: change[1] is not None):
        if content is None:
            _remove(root, name)
        elif content != present.get(name):
            write_whole((root / name).resolve(), content)
    if since.conflicts:
        write_whole(root / REPORT, _report(root, since.conflicts)[REPORT])
        print(_summary(since, present, every_file=False))
    path.unlink() if undoing else path.replace(root / UPDATED)


def _below(folder: str, files: Files) -> Files:
    return {name.removeprefix(folder): files[name] for name in files if name.startswith(folder)}


def _read(root: Path, names: list[str]) -> dict[str, bytes]:
    return {name: (root / name).read_bytes() for name in names if (root / name).is_file()}


def _remove(root: Path, name: str) -> None:
    """Remove a file, and the folders that then hold only Python's caches."""
    (root / name).unlink(missing_ok=True)
    for folder in (root / parent for parent in Path(name).parents[:-1]):
        if folder.is_dir() and all(path.name == "__pycache__" for path in folder.iterdir()):
            shutil.rmtree(folder)


def _summary(plan: Plan, yours: Files, *, every_file: bool) -> str:
    verbs: dict[str, list[str]] = {"added": [], "replaced": [], "removed": [], "merged": []}
    for name, new in sorted(plan.changes.items()):
        verb = "removed" if new is None else "replaced" if name in yours else "added"
        verbs["merged" if name in plan.merged else verb].append(name)
    lines = [
        f"{verb:9}{name}"
        for verb, names in verbs.items()
        for name in (names if every_file or verb == "merged" else ())
    ]
    lines += [f"conflict {conflict.place}: {conflict.outcome}" for conflict in plan.conflicts]
    counts = ", ".join(f"{len(names)} {verb}" for verb, names in verbs.items())
    return "\n".join([*lines, f"Files: {counts}. Conflicts: {len(plan.conflicts)}."])


def _report(root: Path, conflicts: list[Conflict]) -> dict[str, bytes]:
    """The list of conflicts, after any that an earlier update left."""
    if not conflicts:
        return {}
    opening = b"# Conflicts\n\nSettle each in the file that it names, then remove this page.\n"
    paragraphs = []
    for conflict in conflicts:
        outcome = conflict.outcome[0].upper() + conflict.outcome[1:]
        paragraphs += [f"## {conflict.place}", f"{outcome}."]
        for whose, text in (("Yours:", conflict.yours), ("The release's:", conflict.release)):
            paragraphs += [whose, fenced(text.strip("\n"))] if text.strip() else []
    earlier = _read(root, [REPORT]).get(REPORT, opening)
    return {REPORT: earlier + "\n".join(f"\n{text}" for text in paragraphs).encode() + b"\n"}
