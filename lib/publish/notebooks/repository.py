"""Read a repository's address, and find the one that holds the course."""

import re
import shutil
import subprocess
from dataclasses import dataclass, replace

from lib.publish.read.course import Course, CourseError

# A web or ssh address. Any user name or token is left behind, and so is the port of ssh.
ADDRESS = re.compile(
    r"(?:(?P<scheme>https?)://(?:[^/@]+@)?(?:www\.(?=git))?(?P<host>[\w.-]+(?::\d+)?)/"
    r"|(?:ssh://(?:[^/@]+@)?|git@)(?P<ssh_host>[\w.-]+)(?::\d+(?=/))?[:/])"
    r"(?P<path>[\w.~-]+(?:/[\w.-]+?)+?)(?:\.git)?"
    r"(?:(?:/-)?/(?:tree|src/branch)/(?P<inside>[\w./-]+?))?/?(?:\?ref_type=heads)?"
)
PUBLIC_HOSTS = ("github.com", "gitlab.com")


@dataclass(frozen=True)
class Repository:
    """``folder`` is the course's place within the repository."""

    host: str
    path: str
    branch: str = ""
    folder: str = ""
    scheme: str = "https"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.host}/{self.path}"

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def github_pages(self) -> str:
        """Where GitHub would publish the book, if the repository is there."""
        site = f"{self.path.partition('/')[0]}.github.io".lower()
        address = f"https://{site}" + f"/{self.name}" * (self.name.lower() != site)
        return address if self.host == "github.com" else ""


def parse(url: str, branch: str = "") -> Repository:
    """An address as it is copied from git or a browser; ``.../tree/BRANCH/FOLDER`` names both."""
    address = ADDRESS.fullmatch(url.strip())
    host = (address["host"] or address["ssh_host"]).lower() if address else ""
    if not address or (host == "github.com" and address["path"].count("/") > 1):
        raise CourseError(
            f"The repository is {url!r}; give one like https://github.com/you/course."
        )
    inside = address["inside"] or ""
    shown = branch if f"{inside}/".startswith(f"{branch}/") else inside.partition("/")[0]
    folder = inside.removeprefix(shown).strip("/")
    return Repository(host, address["path"], branch or shown, folder, address["scheme"] or "https")


def find_repository(course: Course, url: str = "", branch: str = "") -> Repository | None:
    """The one given, or that of ``_config.yml``, or the git remote if it is on a public host."""
    settings = course.setting("repository")
    url, branch = url or settings.get("url") or "", str(branch or settings.get("branch") or "")
    origin = _git(course, "remote", "get-url", "origin")
    remote = parse(origin, branch) if ADDRESS.fullmatch(origin) else None
    found = parse(str(url), branch) if url else remote
    if found is None or not (url or found.host in PUBLIC_HOSTS):
        return None
    branch = found.branch or _git(course, "branch", "--show-current") or "main"
    folder = str(settings.get("path_to_book") or found.folder)
    if remote and remote.url == found.url:
        folder = folder or _git(course, "rev-parse", "--show-prefix")
    return replace(found, branch=branch, folder=folder.strip("/"))


def _git(course: Course, *arguments: str) -> str:
    if course.is_packaged or not shutil.which("git"):
        return ""
    command = ["git", "-c", "core.quotepath=off", *arguments]
    done = subprocess.run(command, cwd=course.root, capture_output=True, encoding="utf-8")
    return done.stdout.strip()
