"""Make nbval strict: it would pass a notebook that has nothing stored to compare with."""

from fnmatch import fnmatch
from pathlib import Path

import pytest

from lib.publish.read.cells import of_type
from lib.publish.read.course import Course, CourseError, read_notebook

NOT_STORED = ("image/svg+xml", "application/pdf")


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    course = Course(Path(__file__).parents[1])
    name = collection_path.relative_to(course.root).as_posix()
    patterns = course.config.get("exclude_patterns", [])
    return any(fnmatch(name, pattern) for pattern in patterns) or None


def pytest_collectstart(collector: pytest.Collector) -> None:
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += NOT_STORED


def pytest_itemcollected(item: pytest.Item) -> None:
    """No execution counts are stored, and nbval compares only cells that have one."""
    if item.path.suffix == ".ipynb":
        item.cell.execution_count = 1


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector):
    report = yield
    try:
        fault = collector.path.suffix == ".ipynb" and _fault(collector.path)
    except CourseError as error:
        fault = f"cannot be checked: {error}"
    if fault:
        return pytest.CollectReport(
            report.nodeid, "failed", f"{collector.path.name} {fault}", []
        )
    return report


def _fault(path: Path) -> str | None:
    if path.resolve() not in {
        page.path for page in Course(Path(__file__).parents[1]).notebooks
    }:
        return (
            "is not in _toc.yml: add it there, or to exclude_patterns in _config.yml."
        )
    code = [
        cell
        for cell in of_type("code", read_notebook(path).cells)
        if cell.source.strip()
    ]
    if code and not any(cell.outputs for cell in code):
        return "has no stored outputs: run `bayes-course refresh`."
    return None
