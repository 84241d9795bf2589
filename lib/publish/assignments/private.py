"""Keep seeds, rosters and keys out of the site, the students' package and git.

They are recognised by what they are, so this holds wherever they are saved, and before the first
``assign``: an assignment by its settings, a roster by being named in one, a key by its manifest.
"""

import filecmp
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from lib.publish import delivery
from lib.publish.read.course import Course, CourseError

PART = "assignment"  # of a folder's manifest
_SETTINGS = [re.compile(rf"\b{name}[\"']? *:") for name in ("seed", "exercises")]
_NOT_SEARCHED = re.compile(r"\..*|__pycache__|node_modules|site-packages")


def files(folder: Path) -> set[Path]:
    """The private files at any depth below a folder, and the rosters that they name."""
    found: set[Path] = set()
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _NOT_SEARCHED.fullmatch(name)]
        if delivery.MANIFEST in names:
            found.update(
                Path(parent, x) for x in delivery.read_manifest(Path(parent)).get(PART, [])
            )
        if "_build" in folders:  # nothing is published from there
            folders.remove("_build")
        for name in names:
            if re.search(r"(?i)\.ya?ml", name):
                found.update(_assignment_and_roster(Path(parent, name)))
    return {path.resolve() for path in found if path.is_file()}


def _assignment_and_roster(path: Path) -> Iterator[Path]:
    text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    if all(setting.search(text) for setting in _SETTINGS):
        yield path
        with suppress(yaml.YAMLError, KeyError, TypeError):
            yield path.parent / Path(yaml.load(text, yaml.BaseLoader)["roster"]).expanduser()


def remove_copies(course: Course, written: Iterable[Path]) -> None:
    """Sphinx copies all of ``_static``, and any file that a page links to."""
    secrets = [(path, path.stat().st_size) for path in files(course.root)]
    for copy in written if secrets else ():
        size = copy.stat().st_size
        same = (x for x, its in secrets if its == size and filecmp.cmp(x, copy, shallow=False))
        if size and (original := next(same, None)):
            copy.unlink()
            print(f"{original} belongs to marked work, and is left out of the site.")


def refuse_to_publish(site: Path) -> None:
    if inside := [path for path in files(site) if path.is_relative_to(site.resolve())]:
        raise CourseError(
            f"{min(inside)} belongs to marked work, and would be published with {site}; move it."
        )


def refuse_to_write(course: Course, out: Path, secret: str) -> None:
    for folder in (out, *out.parents):
        if folder == course.root / "_build/html" or delivery.SITE in delivery.read_manifest(folder):
            raise CourseError(
                f"The {secret} would be published with the site in {folder}; choose another --out."
            )


def hide_from_git(course: Course, path: Path) -> None:
    """List a file in the ``.gitignore`` beside it, if it lies in the course or in a repository."""
    in_repository = any((folder / ".git").exists() for folder in path.parents)
    if not (in_repository or path.is_relative_to(course.root)):
        return
    if _git(path, "ls-files", "--error-unmatch"):
        print(f'git already tracks {path}. Unless you meant that: git rm --cached "{path.name}"')
    rule, rules = "/" + re.sub(r"[][*?\\]| $", r"\\\g<0>", path.name), path.with_name(".gitignore")
    old = rules.read_bytes() if rules.exists() else b""
    if rule.encode() not in old.splitlines() and not _git(path, "check-ignore", "--quiet"):
        lines = old + b"\n" * (old[-1:] not in b"\n") + f"{rule}\n".encode()
        delivery.write_whole(rules, lines)
        print(f"Added {path.name} to {rules}.")


def _git(path: Path, *question: str) -> bool:
    if not shutil.which("git"):
        return False
    command = ["git", *question, "--", path.name]
    return subprocess.run(command, cwd=path.parent, capture_output=True).returncode == 0
