"""Merge two edits of one notebook, cell by cell. Running a cell is no edit, nor is re-wrapping."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

import nbformat
from nbformat import NotebookNode

from lib.publish.editions import merging_text
from lib.publish.editions.merging_text import RELEASE, STAYS_OUT, YOURS, Conflict, Merged
from lib.publish.read import cells, markdown

SAME_CELL = 0.6  # the share of words in common from which a cell without its id is recognised
WRITTEN_BY_REFRESH = "colab-setup"
Cells = dict[str, NotebookNode]  # in order, by the id in the original if they stem from it
# What a cell may share with its original, the surest first; None says nothing.
SIGNS: list[Callable[[NotebookNode], object]] = [
    lambda cell: (cell.id, *cell.source.split()),
    lambda cell: tuple(cell.source.split()),
    lambda cell: None if "unnamed-" in cell.id else cells.label(cell),
    lambda cell: None if "unnamed-" in cell.id else cell.id,
]


def merge_notebooks(base: NotebookNode, yours: NotebookNode, release: NotebookNode) -> Merged:
    original = {cell.id: cell for cell in base.cells}
    theirs = _traced(original, release.cells, "release")
    mine = _traced(original, yours.cells, "you")
    for key in [key for key in mine if key not in original]:  # both added the same cell
        same = (k for k in theirs if k not in original and k not in mine)
        if twin := next((k for k in same if theirs[k].source == mine[key].source), None):
            mine = {twin if k == key else k: cell for k, cell in mine.items()}
    order, conflicts = _order(original, mine, theirs)
    orphans = set(_orphans(original, mine, theirs))
    merged: Cells = {}
    for key in order:
        cell, found = _merge_cell(original.get(key), mine.get(key), theirs.get(key))
        if key in orphans:
            cell, found = None, [Conflict(STAYS_OUT, "", theirs[key].source)]
        if cell is not None:
            while cell.id in merged:
                cell.id = f"{cell.id[:60]}-2"
            merged[cell.id] = cell
        place = f"cell {len(merged)} ({cell.id})" if cell else f"after cell {len(merged)}"
        for conflict in found:
            if not cell and conflicts and conflicts[-1].place == place:  # one passage, one entry
                conflict = replace(
                    conflict, release=f"{conflicts.pop().release}\n\n{conflict.release}"
                )
            conflicts.append(replace(conflict, place=place))
    metadata = _merge_data(base.metadata, yours.metadata, release.metadata)
    notebook = nbformat.from_dict({**release, "metadata": metadata, "cells": [*merged.values()]})
    return Merged(nbformat.v4.writes(notebook) + "\n", conflicts)


def is_python(code: str) -> bool:
    try:
        ast.parse(code)
    except (SyntaxError, ValueError):
        return False
    return True


def _traced(original: Cells, edited: list[NotebookNode], side: str) -> Cells:
    """Find each cell's original: by its id or its text, since some editors change every id."""
    unclaimed, keys = dict(original), dict[int, str]()
    for sign in SIGNS:
        found = defaultdict(list)
        for key, old in reversed(unclaimed.items()):
            found[sign(old)].append(key)
        for place, cell in enumerate(edited):
            if place not in keys and (mark := sign(cell)) is not None and found[mark]:
                keys[place] = found[mark].pop()
                del unclaimed[keys[place]]
    words = {key: old.source.split() for key, old in unclaimed.items()}
    for place in (place for place in range(len(edited)) if place not in keys):
        matcher = SequenceMatcher(None, [], edited[place].source.split(), autojunk=False)
        for key, old_words in words.items():
            matcher.set_seq1(old_words)
            if matcher.quick_ratio() > SAME_CELL and matcher.ratio() > SAME_CELL:
                keys[place] = key
                del words[key]
                break
    return {keys.get(place, f"{side} {place}"): cell for place, cell in enumerate(edited)}


def _order(base: Cells, yours: Cells, release: Cells) -> tuple[list[str], list[Conflict]]:
    """The order of the side that moved cells, with the other's cells after their neighbours."""

    def shared(side: Cells) -> list[str]:
        return [key for key in side if key in base and key in yours and key in release]

    you_moved = shared(yours) != shared(base)
    leader, other = (yours, release) if you_moved else (release, yours)
    tails = {key for key in leader if key not in base and _carries_on(leader[key])}
    order, place = list(leader), 0
    for key, cell in other.items():
        if key not in order:
            # A new exercise must not part the one before it from the end of its solution.
            while key not in base and not _carries_on(cell) and tails & {*order[place : place + 1]}:
                place += 1
            order.insert(place, key)
        place = order.index(key) + 1
    both_moved = you_moved and shared(release) not in (shared(base), shared(yours))
    return order, [Conflict("both reordered cells, and your order stands")] * both_moved


def _orphans(base: Cells, yours: Cells, release: Cells) -> Iterator[str]:
    """The release's new cells that belong to a section or an exercise that you removed."""
    follows_a_gap, removed_level = False, 0  # of the removed heading above, if there is one
    for key, cell in release.items():
        is_removed = key in base and key not in yours
        for heading in markdown.headings(cells.prose(cell) if cell.cell_type == "markdown" else ""):
            if not 0 < removed_level < heading.level:
                removed_level = heading.level * is_removed
        is_new = key not in base and key not in yours
        if is_orphan := is_new and follows_a_gap and bool(removed_level or _carries_on(cell)):
            yield key
        follows_a_gap = is_removed or is_orphan


def _carries_on(cell: NotebookNode) -> bool:
    return cells.kind(cell) in ("hint", "solution", "proof") or "answer" in cells.tags(cell)


def _merge_cell(
    base: NotebookNode | None, yours: NotebookNode | None, release: NotebookNode | None
) -> tuple[NotebookNode | None, list[Conflict]]:
    if base is None:
        return release or yours, []
    if yours is None:
        changed = release is not None and not _same_source(base, release)
        return None, [Conflict(STAYS_OUT, "", release.source)] if release and changed else []
    if release is None:
        if _same_source(base, yours) and cells.tags(base) == cells.tags(yours):
            return None, []
        return yours, [Conflict("the release removed this cell, and yours stands", yours.source)]
    source = _merge_source(base, yours, release)
    model = release if source.text == release.source else yours  # whose outputs fit
    cell = nbformat.from_dict({**model, "source": source.text})
    cell.id = release.id
    if yours.cell_type != base.cell_type:
        cell = nbformat.from_dict({**yours, "source": source.text})
    cell.metadata = _merge_data(base.metadata, yours.metadata, release.metadata)
    if cell.cell_type != "code" and ("attachments" in yours or "attachments" in release):
        cell.attachments = {**release.get("attachments", {}), **yours.get("attachments", {})}
    return cell, source.conflicts


def _same_source(first: NotebookNode, second: NotebookNode) -> bool:
    if first.cell_type == second.cell_type == "markdown":
        return merging_text.same_prose(first.source, second.source)
    return (first.cell_type, first.source.rstrip()) == (second.cell_type, second.source.rstrip())


def _merge_source(base: NotebookNode, yours: NotebookNode, release: NotebookNode) -> Merged:
    texts = (base.source, yours.source, release.source)
    if _same_source(base, yours) or _same_source(yours, release):
        return Merged(release.source)
    if base.source == release.source:
        return Merged(yours.source)
    if base.id == WRITTEN_BY_REFRESH:
        outcome = f"{RELEASE}; `bayes-course refresh` writes your address into it"
        return Merged(release.source, [Conflict(outcome, *texts[1:])])
    if base.cell_type == yours.cell_type == release.cell_type == "markdown":
        merged = merging_text.merge_prose(*texts)
        if _unpaired(merged.text) in (_unpaired(yours.source), _unpaired(release.source)):
            return merged
    elif base.cell_type == yours.cell_type == release.cell_type:
        merged = merging_text.merge_code(*texts)
        if not merged.conflicts and (is_python(merged.text) or not is_python(yours.source)):
            return merged
    return Merged(yours.source, [Conflict(YOURS, *texts[1:])])


def _unpaired(text: str) -> tuple[int, ...]:
    """How many slides, folds and formulas are left open."""
    pairs = (("<!--", "-->"), ("<details", "</details>"), ("{", "}"))
    return (*(text.count(a) - text.count(b) for a, b in pairs), text.count("$") % 2)


def _merge_data(base: Any, yours: Any, release: Any) -> Any:
    """Metadata, where None is absent: mappings by key, tags one by one, and otherwise yours."""
    if yours == base or release == base:
        return release if yours == base else yours
    if isinstance(yours, dict) and isinstance(release, dict):
        old = base if isinstance(base, dict) else {}
        found = {k: _merge_data(old.get(k), yours.get(k), release.get(k)) for k in release | yours}
        return {key: value for key, value in found.items() if value is not None}
    if isinstance(release, list) and isinstance(yours or [], list):
        had, own = base or [], yours or []
        added = [item for item in own if item not in had and item not in release]
        return added + [item for item in release if item in own or item not in had]
    return yours
