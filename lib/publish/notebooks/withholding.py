"""Take out of the library's files what would give away a withheld solution, or marked work."""

import ast
import contextlib
import hashlib
import json
import re
from collections import Counter
from importlib import import_module
from pathlib import Path

from lib.publish.delivery import write_whole
from lib.publish.notebooks.first_cell import template
from lib.publish.read import cells
from lib.publish.read.course import CourseError, Page
from lib.publish.read.edition import Edition
from lib.publish.read.own_library import OwnLibrary

IMPORTS_ANSWERS = re.compile(r"(?<=lib\.answers)(?:\.\w+| import (?:\([^)]*|.*))")
Sealed = dict[str, dict[str, str]]  # for each `Answers` of a module, each label's replies


def published_code(edition: Edition, page: Page) -> str:
    return "\n".join(cell.source for cell in cells.of_type("code", edition.source_cells(page)))


def seal_answers(edition: Edition, files: dict[str, bytes]) -> None:
    """``lib/answers`` works out every version, so students get only the replies of the book's."""
    release = hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()
    modules = {name: files.pop(name) for name in [*files] if name.startswith("lib/answers/")}
    users: dict[str, list[Page]] = {}
    for page in edition.course.notebooks:
        for name in _imported(published_code(edition, page), modules):
            users.setdefault(name, []).append(page)
    if modules:
        files["lib/answers/__init__.py"] = b""
    if "lib/display/replies.py" not in files:
        files |= _of_the_first_release(edition, modules, users)
        return
    for name, sealed in _sealed(edition, users, release).items():
        code = "\n".join(published_code(edition, page) for page in users[name])
        imports = re.findall(rf"from lib\.answers\.{Path(name).stem} import ([\w, ]+)", code)
        if lost := {x.split()[0] for x in ",".join(imports).split(",") if x.strip()} - {*sealed}:
            raise CourseError(
                f"A notebook imports {min(lost)} from {name}, of which students get only the "
                "checks; move it to a module of lib/figures."
            )
        asked = {
            check: {label: x for label, x in replies.items() if label in code}
            for check, replies in sealed.items()
        }
        files[name] = _module(asked)


def _imported(code: str, modules: dict[str, bytes]) -> list[str]:
    words = re.findall(r"\w+", " ".join(IMPORTS_ANSWERS.findall(code)))
    return [name for name in modules if Path(name).stem in words]


def _module(sealed: Sealed) -> bytes:
    lines = [f"{check} = SealedAnswers({replies!r})\n" for check, replies in sealed.items()]
    return "\n\n".join([template("sealed_answers.py"), *lines]).encode()


def _sealed(edition: Edition, users: dict[str, list[Page]], release: str) -> dict[str, Sealed]:
    """The replies of each module, kept between builds until the library changes."""
    record = edition.cache.with_name("sealed-answers.json")
    kept = (json.loads(record.read_bytes()) if record.exists() else {}).get(release, {})
    if missing := [name for name in users if name not in kept]:
        with OwnLibrary(edition.course).loaded():
            kept |= {name: _seal(name, users[name][0]) for name in missing}
        write_whole(record, json.dumps({release: kept}).encode())
    return {name: kept[name] for name in users}


def _seal(name: str, page: Page) -> Sealed:
    try:
        with contextlib.chdir(page.path.parent):
            module = import_module(name.removesuffix(".py").replace("/", "."))
            return {
                key: {label: json.dumps(check.answer(label).for_page()) for label in check.labels}
                for key, check in vars(module).items()
                if isinstance(check, import_module("lib.display").Answers)
            }
    except Exception as error:
        raise CourseError(f"The answers in {name} cannot be worked out: {error!r}") from error


def _of_the_first_release(
    edition: Edition, modules: dict[str, bytes], users: dict[str, list[Page]]
) -> dict[str, bytes]:
    """That library can neither seal nor vary: released chapters keep their modules whole."""
    pending = [name for name, pages in users.items() if any(map(edition.releases, pages))]
    kept: dict[str, bytes] = {}
    while pending:
        if (name := pending.pop()) not in kept:
            kept[name] = modules[name]
            pending += _imported(kept[name].decode(), modules)
    withheld = {name for name, pages in users.items() if not all(map(edition.releases, pages))}
    if shared := withheld & {*kept}:
        raise CourseError(
            f"{min(shared)} holds answers of a released and of a withheld chapter; "
            "give each chapter a module of its own."
        )
    return kept | dict.fromkeys(withheld, _module({"check": {}}))


def cut_figures(edition: Edition, files: dict[str, bytes]) -> None:
    """Take out of ``lib/figures`` the functions that only withheld solutions call."""
    published = "\n".join(published_code(edition, page) for page in edition.course.notebooks)
    everything = (cell for page in edition.course.notebooks for cell in page.notebook.cells)
    code = "\n".join(cell.source for cell in cells.of_type("code", everything))
    secret = {*re.findall(r"\w+", code)} - {*re.findall(r"\w+", published)}
    for name in [name for name in files if re.fullmatch(r"lib/figures/.*\.py", name)]:
        text = files[name].decode()
        if not secret & {*re.findall(r"^def (\w+)", text, re.M)}:
            continue
        lines, mentions = text.split("\n"), Counter(re.findall(r"\w+", text))
        for node in reversed(ast.parse(text).body):
            if isinstance(node, ast.FunctionDef) and node.name in secret:
                first = min([node.lineno, *(part.lineno for part in node.decorator_list)])
                if mentions[node.name] == 1:
                    del lines[first - 1 : node.end_lineno]
        files[name] = "\n".join(lines).encode()
