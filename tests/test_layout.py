"""Imports run downwards, and `import lib` stays light."""

import ast
import subprocess
import sys

import pytest
from sample_course import ROOT

FLOORS = [
    {"checks", "labelled", "numerics", "results"},
    {"regions", "laws", "models"},
    {"testing", "distances", "bf", "selection"},
    {"display", "datasets"},
    {"figures", "answers"},
    {"publish"},
]
FLOOR = {name: height for height, names in enumerate(FLOORS) for name in names}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def test_imports_run_downwards():
    for path in set((ROOT / "lib").rglob("*.py")) - {
        ROOT / "lib/__init__.py",
        ROOT / "lib/public.py",
    }:
        own = FLOOR[path.relative_to(ROOT / "lib").with_suffix("").parts[0]]
        for package, *inside in imported_parts(path):
            if package == "lib" and inside:  # `lib` itself re-exports the statistics
                assert FLOOR.get(inside[0], FLOOR["testing"]) <= own, f"{path}: {inside}"


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("from lib import *", {"sphinx", "matplotlib", "ipywidgets", "pandas"}),
        ("import lib.publish.site.building", {"scipy", "matplotlib", "pandas", "lark"}),
    ],
)
def test_an_import_loads_only_what_it_needs(statement, unwanted):
    script = f"import sys; {statement}; assert not {unwanted} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
