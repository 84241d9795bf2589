"""The library reference has every public name, each with what a reader needs to call it."""

import inspect
import re

import pytest
import yaml
from sample_course import ROOT

import lib
import lib.display

PAGES = [ROOT / "chapters/library.md", *(ROOT / "chapters/library").glob("*.md")]
LISTED = [name for page in PAGES for name in re.findall(r":: (lib\S+)", page.read_text("utf-8"))]
CONFIG = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))["sphinx"]["config"]
HOOKS = CONFIG["autodoc_default_options"]["exclude-members"].split(",")
CLASSES = [name for name in LISTED if inspect.isclass(eval(name))]


@pytest.mark.parametrize("module", [lib, lib.bf, lib.datasets], ids=lambda module: module.__name__)
def test_every_public_function_and_class_is_listed(module):
    public = {f"{module.__name__}.{x}" for x in module.__all__ if callable(getattr(module, x))}
    assert public <= set(LISTED)


def faults(function, text):
    signature = inspect.signature(function)
    described = re.findall(r"\w+", " ".join(re.findall(r"^\S[^:\n]*", text, re.M)))
    checks = {
        "parameters": set(signature.parameters) <= {"self", *described},
        "example": ">>>" in text,
        "result": "Returns\n---" in text or signature.return_annotation in (None, "None"),
    }
    return [part for part, present in checks.items() if not present]


def shown_methods(cls):
    for name, method in inspect.getmembers(cls, lambda x: hasattr(x, "__code__")):
        if name[0] != "_" and name not in HOOKS and method.__module__.startswith("lib."):
            yield name, method


@pytest.mark.parametrize("name", [name for name in LISTED if inspect.isfunction(eval(name))])
def test_a_function_has_parameters_a_result_and_an_example(name):
    function = eval(name)
    assert not faults(function, inspect.getdoc(function))
    assert not re.search(r"_SupportsArray|numpy\._", str(inspect.signature(function)))


@pytest.mark.parametrize("name", CLASSES)
def test_a_method_has_them_too_or_links_to_one_that_has(name):
    cls, lacking = eval(name), {}
    for title, method in shown_methods(cls):
        text = inspect.getdoc(method) or ""
        assert not re.search(r"_SupportsArray|numpy\._", str(inspect.signature(method))), title
        # A variant, such as log_power, has one line that links to the main method.
        if "\n" not in text and (link := re.search(r":meth:`(?:(\w+)\.)?(\w+)`", text)):
            method = getattr(getattr(lib, link[1]) if link[1] else cls, link[2])
            text = inspect.getdoc(method)
        if missing := faults(method, text):
            lacking[title] = missing
    assert not lacking


def test_each_hidden_hook_exists():
    assert all(any(hasattr(eval(name), hook) for name in CLASSES) for hook in HOOKS)
