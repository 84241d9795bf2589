"""Try many versions of an exercise, so that a fault shows before a student meets it."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

import numpy as np

from lib.publish.assignments.exercises import Exercise, role
from lib.publish.read import cells
from lib.publish.read.course import CourseError

LEAST_VERSIONS = 30
_MOST_DIGITS = 4  # in a number that a student must copy from the statement


def try_versions(exercise: Exercise, count: int = LEAST_VERSIONS, solved: int | None = None) -> int:
    """Check the practice versions and ``count`` marked ones, running the code of ``solved``."""
    versions, where = exercise.versions, exercise.where
    if not (exercise.varies and versions.varies):
        raise CourseError(
            f"{where} does not vary; that needs choices in its check.add, and a vary line in its "
            "statement."
        )
    marked = list(islice(versions.marked("trial"), count))
    if len(marked) < min(count, LEAST_VERSIONS):
        raise CourseError(
            f"{where} has only {len(marked)} versions for marked work; give more choices, so that "
            f"there are {LEAST_VERSIONS}."
        )
    if not any(".confirm(" in c.source for c in exercise.cells if cells.kind(c) == "solution"):
        raise CourseError(f"{where}: end its solution's code with check.confirm.")
    seen: dict[str, object] = {}
    for number, version in enumerate([versions.book, *marked, *versions.practice]):
        made = exercise.in_version(versions.book.values, version.values)
        statement = "\n".join(cell.source for cell in made if role(cell) == "statement")
        if (other := seen.setdefault(statement, version.parameters)) != version.parameters:
            raise CourseError(
                f"{where} reads the same with {other} and with {version.parameters}; put every "
                "parameter into its statement's vary line."
            )
        for name, value in version.parameters.items():
            if max(map(_digits, np.ravel(np.asarray(value)).tolist()), default=0) > _MOST_DIGITS:
                raise CourseError(f"{where} may have {name} = {value}; round its choices.")
        if solved is None or number <= solved:
            exercise.worked(version)
    return len(marked)


def _digits(item: object) -> int:
    return len(Decimal(repr(item)).normalize().as_tuple().digits) if isinstance(item, float) else 0


def shown(exercise: Exercise, count: int) -> Iterator[str]:
    """Some versions in full, for the author to read."""
    versions = exercise.versions
    for version in islice(versions.marked("trial"), count):
        yield f"=== {exercise.label} with {version.parameters}"
        for cell in exercise.worked(version):
            if cell.cell_type == "markdown":
                yield f"{role(cell)}: {cells.body(cell)}"
            for output in cell.get("outputs", []):
                yield f"prints: {output.get('text', '').rstrip()}"
