"""The students' package: one wheel of the library, and one archive of the notebooks."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import Template
from urllib.parse import quote

from lib.publish import delivery
from lib.publish.editions.copying import zipped
from lib.publish.notebooks import companions, library
from lib.publish.notebooks.first_cell import template
from lib.publish.notebooks.launch import Launch, Places, find_places
from lib.publish.notebooks.reading_copy import ReadingCopy, in_package
from lib.publish.publishing import chosen_edition
from lib.publish.read import leaks
from lib.publish.read.course import Course, CourseError, Page
from lib.publish.read.edition import Edition
from lib.publish.read.labels import slug

FOLDER = "downloads"
BINDER_PYTHON = "python-3.12\n"


def archive_name(course: Course) -> str:
    return slug(course.title)[:60].strip("-") or "course"


@dataclass(frozen=True)
class Package:
    """What students get of an edition."""

    edition: Edition
    launch: Launch

    @cached_property
    def places(self) -> Places:
        return find_places(self.edition.course, self.launch, withholds=self.edition.withholds)

    @cached_property
    def companions(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in companions.files(self.edition).items()}

    @cached_property
    def wheel(self) -> library.Wheel:
        modules = (text for name, text in self.companions.items() if name.endswith(".py"))
        return library.wheel(self.edition, [text.decode(errors="replace") for text in modules])

    @property
    def name(self) -> str:
        return archive_name(self.edition.course)

    def notebook(self, page: Page, *, alone: bool = False) -> str:
        copy = ReadingCopy(self.edition, page, self.places.book, alone=alone)
        return copy.notebook(self.places.likely_book, self.wheel.version)

    def contents(self) -> dict[str, bytes]:
        """The archive's files. As a repository, they are all that Binder needs."""
        course, texts, listed = self.edition.course, {}, []
        for page in filter(in_package, course.pages):
            copy = ReadingCopy(self.edition, page, self.places.book)
            texts[page.file] = self.notebook(page) if page.is_notebook else copy.text()
            number = f"Chapter {page.chapter}: " if page.chapter else ""
            listed.append(f"- [{number}{page.title}]({quote(page.file)})")
        readme = Template(template("README.md"))
        own = {
            "README.md": readme.substitute(title=course.title, contents="\n".join(listed)),
            "requirements.txt": f"./{self.wheel.file_name}\njupyterlab>=4.2\n",
            "runtime.txt": BINDER_PYTHON,
        }
        files = {name: text.encode() for name, text in (own | texts).items()}
        return self.companions | files | {self.wheel.file_name: self.wheel.content}

    def site_files(self) -> dict[str, bytes]:
        """The downloads, by their place in the site."""
        archive = {f"{self.name}/{name}": content for name, content in self.contents().items()}
        files = {
            f"{FOLDER}/{self.name}.zip": zipped(archive),
            f"{FOLDER}/{self.wheel.file_name}": self.wheel.content,
            # The wheel's name changes with its content; a notebook's first cell looks it up here.
            f"{FOLDER}/wheel.txt": quote(self.wheel.file_name).encode(),
        }
        for page in self.edition.course.notebooks:
            text = self.notebook(page, alone=True)
            files[f"_sources/{page.name}.ipynb"] = text.encode()
            # A page on file:// can load a script, but cannot save a file that it links to.
            files[f"_sources/{page.name}.ipynb.js"] = f"saveNotebook({json.dumps(text)});".encode()
        return files

    def write(self, out: Path, foreign: Collection[str] = ()) -> None:
        """Write the downloads, and remove those of an earlier build."""
        files = self.site_files()
        patterns = (f"{FOLDER}/*.whl", f"{FOLDER}/*.zip", "_sources/**/*.ipynb.js")
        for path in [path for pattern in patterns for path in out.glob(pattern)]:
            if path.relative_to(out).as_posix() not in {*files, *foreign}:
                path.unlink()
        for name, content in files.items():
            delivery.write_whole(out / name, content)


def unpack(course: Course, folder: Path, choice: str | None) -> None:
    """Write the archive's files into a new folder. No notebook runs."""
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty, and may hold work; name a new folder.")
    edition = chosen_edition(course, folder, choice)
    for page in course.pages:
        leaks.check(page, solutions=edition.releases(page))
    for name, content in Package(edition, Launch()).contents().items():
        delivery.write_whole(folder / name, content)
    print(f"Wrote the edition {edition.description} to {folder}")
