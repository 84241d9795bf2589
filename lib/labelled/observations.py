"""Rows that are not observations: a spreadsheet's total or mean, and a subject entered twice.

Only clear cases are refused, since honest data can have repeated labels, a firm called Total, or a
last value that happens to be the sum of the others.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from lib.checks import Floats

if TYPE_CHECKING:
    from pandas import Index

_SUMMARY = re.compile(r"\W*((grand|sub|overall)\W?)?(totals?|sum|means?|average|avg)\W*", re.I)
_SUBJECT = re.compile(r"(subj(ect)?|patient|participant|person)([\W_]?(id|no|number))?", re.I)
#: With fewer different values, such as small counts, a sum or a copy can occur by chance.
_SEVERAL = 5
#: Labels that repeat in more than this share of the rows are groups or trials, not a slip.
_FEW_REPEATS = 0.1
#: How nearly a value must equal a sum or a mean, without a label and with one (it may be rounded).
_EXACT, _ROUNDED = 1e-6, 0.05


def require_observations(
    data: object, columns: Mapping[str, Floats], *, repeats: bool = False
) -> None:
    """Refuse a row that summarises the others and, unless ``repeats``, a subject entered twice.

    ``columns`` are numbers from the same rows, under the names that messages use. ``data`` has the
    labels of those rows, if it is a pandas object.

    >>> hours = np.array([1.2, 2.4, 1.3, 0.8, 1.8, 7.5])
    >>> require_observations(hours, {"x": hours})  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    ValueError: The last value of x (7.5) is the sum of the others, so it looks like a total row...
    """
    samples, names = [column.ravel() for column in columns.values()], " and ".join(columns)
    labels = getattr(data, "index", None) if hasattr(data, "iloc") else None
    if labels is not None and len(labels) == samples[0].size > 2:
        for level in range(labels.nlevels):
            _refuse_summary_label(labels.get_level_values(level), samples[0], names)
        if not (repeats or labels.is_unique):
            _refuse_repeated_subject(labels, np.column_stack(samples), names)
    for name, sample in zip(columns, samples, strict=True):
        if _ends_in_total(sample):
            raise ValueError(
                f"The last value of {name} ({sample[-1]:g}) is the sum of the others, so it looks "
                "like a total row; drop that row or, if it is an observation, move it from the end."
            )
    # A mean lies among the data, so it takes a second column, or a blank row above, to show one.
    if all(map(_ends_in_mean, samples)) and (
        all(np.isnan(sample[-2]) for sample in samples)
        or (len(samples) > 1 and any(map(_ends_finer, samples)))
    ):
        raise ValueError(
            f"The last values of {names} are the means of the others, so they look like a mean "
            "row; drop that row or, if it is an observation, move it from the end."
        )


def _refuse_summary_label(labels: Index, sample: Floats, names: str) -> None:
    """Refuse a label such as Total if its value bears it out, or the other rows have numbers."""
    if labels.dtype.kind != "O":
        return
    texts = [str(label) for label in labels.tolist()]
    marked = np.array([bool(_SUMMARY.fullmatch(text)) for text in texts])
    found = [texts[at] for at in np.flatnonzero(marked)]
    others = sample[~marked & np.isfinite(sample)]
    if not found or len(set(found)) < len(found) or others.size < 2:
        return  # a word that repeats names a condition, such as a total score
    numbered = all(re.search(r"\d", texts[at]) for at in np.flatnonzero(~marked))
    summaries = [others.sum(), others.mean()]
    if numbered or np.isclose(sample[marked, None], summaries, rtol=_ROUNDED, atol=0).any():
        raise ValueError(
            f"The row labelled {found[0]!r} of {names} looks like a total or mean row, not an "
            f"observation; remove it with .drop(index={found[0]!r}) or, if it is one, rename it."
        )


def _refuse_repeated_subject(labels: Index, rows: Floats, names: str) -> None:
    """Refuse a rare repeat if the labels are called subjects, or the values repeat as well."""
    again = np.flatnonzero(labels.duplicated())
    if again.size > max(1, _FEW_REPEATS * len(labels)):
        return
    if not any(_SUBJECT.fullmatch(str(name)) for name in labels.names):
        # Among few different values, two rows with one label may agree by chance.
        if len(np.unique(rows, axis=0)) < max(_SEVERAL, (1 - 2 * _FEW_REPEATS) * len(rows)):
            return
        codes, _ = labels.factorize(use_na_sentinel=False)
        _, firsts = np.unique(codes, return_index=True)
        again = again[(rows[again] == rows[firsts[codes[again]]]).all(axis=1)]
    if again.size:
        raise ValueError(
            f"The row label {labels[again].tolist()[0]!r} occurs more than once in {names}, which "
            "looks like a repeated subject; keep one row for each subject or, if the rows are "
            "independent, drop the labels with .reset_index(drop=True)."
        )


def _others(sample: Floats) -> Floats:
    """The values before the last, without the missing ones, as a spreadsheet adds them."""
    return sample[:-1][np.isfinite(sample[:-1])]


def _is_varied(values: Floats) -> bool:
    return np.unique(values).size >= _SEVERAL


def _ends_in_total(sample: Floats) -> bool:
    """Whether the last value is the others' sum, and stands out from them as a total does."""
    others = _others(sample)
    if others.size < _SEVERAL or not 2 * float(np.abs(others).max()) < abs(sample[-1]) < np.inf:
        return False
    return bool(abs((others / sample[-1]).sum() - 1) < _EXACT) and _is_varied(others)


def _ends_in_mean(sample: Floats) -> bool:
    """Whether the last value is the others' mean; below a blank row it may be rounded."""
    others = _others(sample)
    if others.size < _SEVERAL:
        return False
    gap = abs((others / others.size).sum() - (last := float(sample[-1])))
    rounded = (
        np.isnan(sample[-2]) and gap <= 0.51 * 10.0 ** -_decimals(last) and _ends_finer(sample)
    )
    return bool(gap < _EXACT * abs(last) or rounded) and _is_varied(others)


def _ends_finer(sample: Floats) -> bool:
    """Whether the last value has more decimals than the rest, unlike a design's centre point."""
    return _decimals(sample[-1]) > max(map(_decimals, _others(sample)))


def _decimals(value: float) -> int:
    return len(f"{value:.7g}".partition(".")[2])
