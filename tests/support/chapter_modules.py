"""Find the cases that each chapter's module offers to a test, and read its explorers' numbers."""

import pkgutil
import re
from functools import partial
from importlib import import_module

import pytest
from quoted_numbers import as_typed


def cases(package, find):
    """A parameter for each ``(name, make)`` that ``find(module)`` yields.

    A module that cannot be imported fails its own tests, and leaves the other chapters' alone.
    """
    for info in pkgutil.iter_modules(package.__path__):
        if info.name.startswith("_"):
            continue
        try:
            found = list(find(import_module(f"{package.__name__}.{info.name}")))
        except Exception as error:
            found = [("import", partial(_raise, error))]
        yield from (pytest.param(make, id=f"{info.name}-{name}") for name, make in found)


def numbers(readout, pattern=None):
    """The numbers of a read-out: all, or those that stand where the pattern has a #."""
    number = r"(-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?)"
    text = as_typed(readout).replace(" × 10^", "e")
    if pattern:
        assert (found := re.search(pattern.replace("#", number), text)), readout
    return [
        float(x.replace(",", "")) for x in (found.groups() if pattern else re.findall(number, text))
    ]


def _raise(error):
    raise error
