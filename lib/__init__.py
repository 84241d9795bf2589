"""Bayesian tests and model selection.

``public.py`` lists the names. They load on first use, so ``bayes-course`` starts without scipy.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lib.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if find_spec(f"lib.{name}"):
            return import_module(f"lib.{name}")
        if name == "__all__":
            return sorted(key for key in vars(import_module("lib.public")) if key[0] != "_")
        if name[0] != "_" and name in __dir__():
            return globals().setdefault(name, getattr(import_module("lib.public"), name))
        raise AttributeError(f"module 'lib' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "datasets"]
