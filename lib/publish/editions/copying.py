"""Make an instructor's editable copy of the course, and record the release that it came from."""

import io
import tomllib
import zipfile
from collections.abc import Mapping
from pathlib import Path

from lib.publish.delivery import files_in, write_whole
from lib.publish.read.course import LIB, CourseError, packaged_root

FOLDERS = ("chapters", "binder", "docs", ".github")
FILES = (
    "_config.yml",
    "_toc.yml",
    "index.md",
    "pyproject.toml",
    "constraints.txt",
    "Makefile",
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    ".gitignore",
    ".gitattributes",
)
NOT_COPIED = ("/_course/", "/__pycache__/", "/.")  # the last is for the caches of editors and tools
PROJECT_ONLY = {".github/workflows/test.yml"}  # a copy has no tests/ folder
RECORD = ".bayes-course/release.zip"  # the files as they were copied, which `update` compares with

Files = Mapping[str, bytes]


def copy_course(destination: Path) -> None:
    """Copy the packaged course and its library; if any file is in the way, copy nothing."""
    release = installed_release()
    files = {**release, RECORD: zipped(release)}
    for name in files:
        target = destination / name
        taken = [target] if target.exists() else [p for p in target.parents if p.is_file()]
        if taken:
            raise CourseError(
                f"{taken[0]} already exists, so nothing was copied; name a new folder."
            )
    for name, content in files.items():
        write_whole(destination / name, content)


def installed_release() -> Files:
    return course_files(packaged_root(), LIB)


def course_files(root: Path, lib: Path) -> Files:
    """The files of a course that a copy gets, by their path in the copy."""
    paths = {name: root / name for name in FILES if (root / name).is_file()}
    for folder in (lib, *(root / name for name in FOLDERS)):
        paths |= {f"{folder.name}/{name}": path for name, path in files_in(folder).items()}
    return {
        name: path.read_bytes()
        for name, path in sorted(paths.items())
        if name not in PROJECT_ONLY and not any(part in name for part in NOT_COPIED)
    }


def version_of(pyproject: bytes) -> str:
    return tomllib.loads(pyproject.decode())["project"]["version"]


def zipped(files: Files) -> bytes:
    """An archive that is the same whenever the files are."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, content in files.items():
            writer.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def unzipped(path: Path) -> Files:
    try:
        with zipfile.ZipFile(path) as reader:
            files = {name: reader.read(name) for name in reader.namelist()}
    except zipfile.BadZipFile as error:
        raise CourseError(f"{path} is damaged ({error}); restore it, or remove it.") from None
    if any(".." in Path(name).parts or Path(name).anchor for name in files):
        raise CourseError(f"{path} names files outside the course; restore it, or remove it.")
    return files
