"""The students' wheel: an edition's ``lib`` without the publisher or any withheld solution."""

import base64
import hashlib
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import metadata
from typing import Any

from lib.publish.assignments import private
from lib.publish.editions.copying import zipped
from lib.publish.notebooks import companions, withholding
from lib.publish.read.course import LIB, Course, CourseError, packaged_root, read_text
from lib.publish.read.edition import Edition

NAME = "bayes_course"  # the project's own, so that pip puts one in place of the other
LEFT_OUT = re.compile(r"^(?:publish|_course)/|(?:^|/)(?:\.|__pycache__/)|\.ipynb$")
NEEDED_UNSEEN = {"ipykernel", "openpyxl"}  # to run a notebook, and for pandas.read_excel
WITH_THE_KERNEL = {"IPython", "matplotlib_inline", "lib"}
WHEEL = "Wheel-Version: 1.0\nGenerator: bayes-course\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@dataclass(frozen=True)
class Wheel:
    version: str
    content: bytes

    @property
    def file_name(self) -> str:
        return f"{NAME}-{self.version}-py3-none-any.whl"


def wheel(edition: Edition, other_code: Iterable[str] = ()) -> Wheel:
    """It requires those of the course's dependencies that it or the notebooks import."""
    course = edition.course
    found = ((path.relative_to(course.lib).as_posix(), path) for path in course.lib.rglob("*"))
    secret = private.files(course.root)
    files = {
        f"lib/{name}": path.read_bytes()
        for name, path in found
        if not LEFT_OUT.search(name) and path.is_file() and path not in secret
    }
    code = [*other_code, *(withholding.published_code(edition, page) for page in course.notebooks)]
    withholding.seal_answers(edition, files)
    if edition.withholds:
        withholding.cut_figures(edition, files)
    code += [text.decode(errors="replace") for name, text in files.items() if name.endswith(".py")]
    project = _project(course)
    fields = [f"Requires-Python: {project.get('requires-python', '>=3.11')}"]
    fields += [f"Requires-Dist: {line}" for line in _requirements(project, code)]
    release = str(project.get("version", 0)).partition("+")[0]
    return _packed(tuple(sorted(files.items())), release, "\n".join(fields))


@lru_cache(maxsize=1)
def _packed(library: tuple[tuple[str, bytes], ...], release: str, fields: str) -> Wheel:
    """The format is that of packaging.python.org, "Binary distribution format"."""
    digest = hashlib.sha256(f"{fields}{[*_records(library)]}".encode()).hexdigest()
    version = f"{release}+c{digest[:10]}"  # the letter keeps pip from reading it as a number
    info = f"{NAME}-{version}.dist-info"
    about = f"Metadata-Version: 2.1\nName: bayes-course\nVersion: {version}\n{fields}\n"
    files = dict(library) | {f"{info}/METADATA": about.encode(), f"{info}/WHEEL": WHEEL.encode()}
    record = "".join([*_records(files.items()), f"{info}/RECORD,,\n"])
    return Wheel(version, zipped(files | {f"{info}/RECORD": record.encode()}))


def _records(files: Iterable[tuple[str, bytes]]) -> Iterator[str]:
    for name, content in files:
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        yield f'"{name}",sha256={digest},{len(content)}\n'


def _project(course: Course) -> dict[str, Any]:
    """The ``[project]`` of the library, with any dependencies that the course adds."""
    tables = []
    for root in dict.fromkeys([packaged_root()] * (course.lib == LIB) + [course.root]):
        if (path := root / "pyproject.toml").exists():
            try:
                tables.append(tomllib.loads(read_text(path)).get("project", {}))
            except tomllib.TOMLDecodeError as error:
                raise CourseError(f"{path} is not valid TOML: {error}") from None
    tables = tables or [_project(Course(packaged_root()))]
    lines = (line for table in tables for line in table.get("dependencies", []))
    return tables[0] | {"dependencies": [*dict.fromkeys(lines)]}


def _requirements(project: Mapping[str, Any], code: Iterable[str]) -> list[str]:
    def plain(name: str) -> str:
        return re.split(r"[^\w.-]", name)[0].lower().replace("-", "_")

    names = {plain(line) for line in project["dependencies"]}
    modules = {module.partition(".")[0] for text in code for module in companions.imports(text)}
    used = modules | NEEDED_UNSEEN
    for module in modules - names - WITH_THE_KERNEL - sys.stdlib_module_names:
        used.update(map(plain, _distributions().get(module, ())))  # sklearn is scikit-learn
    return [line for line in project["dependencies"] if plain(line) in used]


_distributions = cache(metadata.packages_distributions)
