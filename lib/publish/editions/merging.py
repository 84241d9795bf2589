"""Merge a release into an edited copy, file by file, following files that either side moved."""

import posixpath
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import yaml

from lib.publish.editions import merging_text
from lib.publish.editions.copying import Files
from lib.publish.editions.merging_notebooks import is_python, merge_notebooks
from lib.publish.editions.merging_text import BOTH, RELEASE, STAYS_OUT, YOURS, Conflict, Merged
from lib.publish.read.course import CourseError, parse_notebook

MOVED = 0.4  # the share of its lines that a file must keep to count as moved
SMALL_CONFLICT = 3  # lines; old code longer than this seldom runs amid the new
SETTINGS: dict[str, Callable[[str], object]] = {".yml": yaml.safe_load, ".toml": tomllib.loads}


@dataclass
class Plan:
    """The files to write (None removes one), and what the instructor should look at."""

    changes: dict[str, bytes | None] = field(default_factory=dict)
    merged: list[str] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)

    def note(self, name: str, *found: Conflict) -> None:
        for conflict in found:
            place = ", ".join(filter(None, (name, conflict.place)))
            self.conflicts.append(replace(conflict, place=place))


def merge(base: Files, yours: Files, release: Files) -> Plan:
    """What brings the changes from ``base`` to ``release`` into ``yours``."""
    plan, arrived = Plan(), set[str]()
    for name, old in base.items():
        if _same(old, release.get(name)):
            continue
        own_name = name if name in yours else _moved_to(name, base, yours, also_not=release)
        is_edited = own_name is not None and not _same(old, yours[own_name])
        new_name = name if name in release else None
        if is_edited and new_name is None:
            new_name = _moved_to(name, base, release, also_not=arrived | set(yours))
        if own_name is None:
            if new_name:
                plan.note(name, Conflict(STAYS_OUT))
        elif not is_edited:
            plan.changes[own_name] = _with_line_ends(release.get(name), old, yours[own_name])
        elif new_name is None:
            plan.note(own_name, Conflict("the release no longer has this file, and yours stays"))
        else:
            target = own_name if own_name != name else new_name
            plan.changes[own_name] = None
            _merge_file(plan, target, old, yours[own_name], release[new_name])
            arrived.add(new_name)
    for name in (name for name in release if name not in base and name not in arrived):
        if name not in yours:
            plan.changes[name] = release[name]
        elif not _same(yours[name], release[name]):
            _keep_both(plan, name, yours[name], release[name])
    plan.changes = {name: new for name, new in plan.changes.items() if new != yours.get(name)}
    return plan


def _merge_file(plan: Plan, name: str, base: bytes, yours: bytes, release: bytes) -> None:
    if _same(yours, release):
        plan.changes[name] = yours
    elif merged := _merged(posixpath.splitext(name)[1], base, yours, release):
        plan.changes[name] = _with_line_ends(merged.text.encode(), base, yours)
        plan.merged.append(name)
        plan.note(name, *merged.conflicts)
    else:
        _keep_both(plan, name, yours, release)


def _merged(suffix: str, *sides: bytes) -> Merged | None:
    """None if the sides are not text, or if their merge would be no valid file of its kind."""
    try:
        texts = [_unix(side).decode("utf-8-sig") for side in sides]
        if suffix == ".ipynb":
            return merge_notebooks(*(parse_notebook(x, "A side", keep_anchors=True) for x in texts))
        merged = (merging_text.merge_prose if suffix == ".md" else merging_text.merge_code)(*texts)
        SETTINGS.get(suffix, str)(merged.text)
    except (ValueError, yaml.YAMLError, CourseError):
        return None
    is_sound = suffix != ".py" or (is_python(merged.text) and all(map(_may_run, merged.conflicts)))
    return merged if is_sound else None


def _may_run(conflict: Conflict) -> bool:
    """Whether your side of a conflict in a module is a few lines, or a definition of its own."""
    is_small = max(conflict.yours.count("\n"), conflict.release.count("\n")) <= SMALL_CONFLICT
    return is_small or conflict.outcome == BOTH and not conflict.yours.lstrip("\n").startswith(" ")


def _keep_both(plan: Plan, name: str, yours: bytes, release: bytes) -> None:
    """Files that do not merge. Modules must fit each other, so in lib the release's leads."""
    if name.startswith("lib/") and name.endswith(".py"):
        plan.changes |= {name: release, f"{name}.yours": yours}
        plan.note(name, Conflict(f"{RELEASE}; carry your edit over from {name}.yours"))
    else:
        plan.changes |= {name: yours, f"{name}.release": release}
        plan.note(name, Conflict(f"{YOURS}, and the release's is {name}.release"))


def _moved_to(name: str, base: Files, side: Files, also_not: Files | set[str]) -> str | None:
    """The new file of one side that has most in common with a file that it no longer has."""

    def lines(content: bytes) -> set[bytes]:
        return {line.strip() for line in content.splitlines() if len(line.strip()) > 20}

    old, suffix = lines(base[name]), posixpath.splitext(name)[1]
    scores = {
        other: len(old & lines(content)) / max(1, len(old))
        + MOVED / 2 * (posixpath.basename(other) == posixpath.basename(name))
        for other, content in side.items()
        if other not in base and other not in also_not and other.endswith(suffix)
    }
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= MOVED else None


def _unix(content: bytes) -> bytes:
    return content if b"\0" in content else content.replace(b"\r\n", b"\n")


def _same(first: bytes, second: bytes | None) -> bool:
    return second is not None and _unix(first) == _unix(second)


def _with_line_ends(new: bytes | None, base: bytes, yours: bytes) -> bytes | None:
    """Git on Windows checks text out with its own line ends; they are no edit, and they stay."""
    if new is None or yours == base or _unix(yours) == yours:
        return new
    return _unix(new).replace(b"\n", b"\r\n")
