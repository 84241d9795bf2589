"""Where a build's notebooks can be opened with one click: a JupyterHub, Colab and Binder."""

import posixpath
import re
from dataclasses import dataclass, replace
from urllib.parse import quote, urlencode

from lib.publish.notebooks.repository import Repository, find_repository, parse
from lib.publish.read.course import Course, CourseError, Page

STUDENTS_BRANCH = "students"
WEB_ADDRESS = re.compile(r"https?://[\w.:/~%-]+")


@dataclass(frozen=True)
class Launch:
    """The command's options; what is empty comes from ``_config.yml`` or git."""

    repository: str = ""
    branch: str = ""
    jupyterhub: str = ""
    students_repository: str = ""
    url: str = ""
    private: bool = False


@dataclass(frozen=True)
class Places:
    """The addresses of one build. ``opened`` is the repository that launch links open, if any."""

    book: str
    likely_book: str
    hub: str
    binder: str
    own: Repository | None
    opened: Repository | None
    remark: str

    def links(self, page: Page) -> dict[str, str]:
        """The links that open a notebook, by service, the quickest first."""
        if (repository := self.opened) is None:
            return {}
        file = posixpath.join(repository.folder, page.file)
        branch, links = quote(repository.branch, safe=""), {}
        if self.hub:
            path = f"lab/tree/{repository.name}/{file}"
            query = {"repo": repository.url, "urlpath": path, "branch": repository.branch}
            links["JupyterHub"] = f"{self.hub}/hub/user-redirect/git-pull?{urlencode(query)}"
        source = f"git/{quote(repository.url, safe='')}"
        if repository.host == "github.com":
            source = f"gh/{repository.path}"
            place = f"{repository.path}/blob/{branch}/{quote(file)}"
            links["Colab"] = f"https://colab.research.google.com/github/{place}"
        elif repository.host == "gitlab.com":
            source = f"gl/{quote(repository.path, safe='')}"
        if self.binder:
            links["Binder"] = f"{self.binder}/v2/{source}/{branch}?urlpath=lab/tree/{quote(file)}"
        return links


def find_places(course: Course, launch: Launch, *, withholds: bool = False) -> Places:
    """No link opens a private repository, nor one with solutions that the edition withholds."""
    buttons = course.setting("launch_buttons")
    own = find_repository(course, launch.repository, launch.branch)
    binder = _address("Binder", buttons.get("binderhub_url") or "https://mybinder.org")
    opened, remark = own, ""
    if students := students_repository(course, launch.students_repository):
        opened = replace(parse(students), branch=STUDENTS_BRANCH, folder="")
    elif launch.private or course.setting("repository", "private"):
        opened = None
    elif own and withholds:
        opened, remark = None, f"{own.url} holds the solutions, so no launch link opens it."
    elif own and not _binder_finds_its_files(course, own):
        binder, remark = "", "There is no Binder link, as the repository's root has no binder/."
    remark += " `bayes-course share` makes one for students; see docs/teaching.md." * bool(remark)
    baseurl = course.setting("html").get("baseurl")
    book = _address("book's address", launch.url or baseurl)
    hub = _address("JupyterHub", launch.jupyterhub or buttons.get("jupyterhub_url"))
    return Places(book, book or (own.github_pages if own else ""), hub, binder, own, opened, remark)


def students_repository(course: Course, given: str) -> str:
    buttons = course.setting("launch_buttons")
    return given or str(buttons.get("students_repository") or "")


def _binder_finds_its_files(course: Course, repository: Repository) -> bool:
    root = course.root.joinpath(*[".."] * len(repository.folder.split("/")))
    return not repository.folder or (root / "binder").is_dir() or (root / ".binder").is_dir()


def _address(name: str, value: object) -> str:
    if value and not WEB_ADDRESS.fullmatch(str(value)):
        raise CourseError(f"The {name} is {value!r}; give an address like https://example.org.")
    return str(value or "").rstrip("/")
