"""The students' package in fresh environments: at home, and as on Binder, Colab and a hub.

These tests need a package index. uv finds or fetches each version of Python.
"""

import os
import re
import shutil
import socket
import subprocess
import threading
import time
import zipfile
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nbformat
import pytest
import sample_course
from jupyter_lab import OPTIONS, WAIT, run_all
from playwright.sync_api import Error
from programs import require
from sample_course import ROOT, code, command, text, write_chapter
from uv import find_uv_bin

from lib.publish.editions.copying import copy_course
from lib.publish.notebooks.launch import Launch
from lib.publish.notebooks.package import Package
from lib.publish.read import cells
from lib.publish.read.course import Course
from lib.publish.read.edition import Edition

pytestmark = pytest.mark.slow

BOOK = Course(ROOT)
# From pip-freeze.txt in github.com/googlecolab/backend-info, of 19 August 2026, on Python 3.13.
COLAB = """ipykernel==6.17.1 ipython==7.34.0 ipywidgets==7.7.1 jupyter_client==7.4.9
jupyter_core==5.9.1 matplotlib==3.10.0 matplotlib-inline==0.2.2 narwhals==2.24.0 nbclient==0.10.4
numpy==2.1.3 openpyxl==3.1.5 pandas==2.2.3 pillow==11.3.0 pip==24.1.2 pyzmq==26.2.1 scipy==1.16.3
setuptools==75.2.0 threadpoolctl==3.6.0 tornado==6.5.7 tqdm==4.67.3 traitlets==5.7.1
typing_extensions==4.16.0 widgetsnbextension==3.6.10 wrapt==2.3.0""".split()  # noqa: SIM905
BINDER_BYTES = 2e9
JUPYTERLAB_BYTES = 0.3e9  # left for the server, which shares Binder's limit with the kernel


class Environment:
    """A new virtual environment, which sees nothing of this checkout."""

    def __init__(self, folder, python, *packages):
        self.bin = folder / "bin"
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        path = f"{self.bin}{os.pathsep}{os.environ['PATH']}"
        self.variables = inherited | {"VIRTUAL_ENV": str(folder), "PATH": path}
        self.uv("venv", "--seed", "--python", python, folder)
        self.install(*packages or ["pip"])

    def install(self, *arguments, cwd=None):
        self.uv("pip", "install", "--python", self.bin / "python", *arguments, cwd=cwd)

    def run(self, *arguments, cwd=None):
        return subprocess.check_output(arguments, cwd=cwd, env=self.variables, text=True)

    def uv(self, *arguments, cwd=None):
        # Not `python -m uv`, which would install into the environment that runs the tests.
        return self.run(find_uv_bin(), "--quiet", *arguments, cwd=cwd)

    def packages(self):
        return set(self.run(self.bin / "pip", "list", "--format=freeze").split())

    def execute(self, path):
        """Run a notebook in place, and give the most memory that it took, in bytes."""
        arguments = [self.bin / "jupyter", "execute", "--inplace", path.name]
        process = subprocess.Popen(arguments, cwd=path.parent, env=self.variables)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, path.name
        return usage.ru_maxrss * 1024


@contextmanager
def served(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def write_downloads(site, url=""):
    edition = Edition(BOOK, ROOT / "_build/outputs")
    for name, content in Package(edition, Launch(url=url)).site_files().items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(content)


def printed(cell):
    texts = (out.get("text") or out.get("data", {}).get("text/plain", "") for out in cell.outputs)
    return "".join(texts)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_the_archive_runs_at_home_and_no_variable_breaks_a_solution(tmp_path):
    write_downloads(tmp_path / "site")
    (archive,) = tmp_path.glob("site/downloads/*.zip")
    zipfile.ZipFile(archive).extractall(tmp_path / "my café")
    (folder,) = (tmp_path / "my café").iterdir()
    home = Environment(tmp_path / "env", "3.11")
    home.install("-r", "requirements.txt", cwd=folder)
    assert not re.search("playwright|jupyter.book|sphinx", " ".join(home.packages()), re.I)
    for page in BOOK.notebooks:
        notebook = nbformat.read(path := folder / f"{page.name}.ipynb", 4)
        solutions = [c for c in notebook.cells if "outputs" in c and cells.kind(c) == "solution"]
        words = {*re.findall(r"\b[a-zA-Z]\w*", " ".join(cell.source for cell in solutions))}
        words -= {"get_ipython"}
        notebook.cells = [code(f"globals().update(dict.fromkeys({words}, 'mine'))"), *solutions]
        nbformat.write(notebook, path)
        home.execute(path)
        stored = {cell.id: cell for cell in page.notebook.cells}
        for cell in nbformat.read(path, 4).cells[1:]:
            assert printed(cell) == printed(stored[cell.id]), (page.name, cell.id)


def test_every_chapter_runs_after_binders_steps_within_its_memory(tmp_path):
    copy_course(repository := tmp_path / "repository")
    python = (repository / "binder/runtime.txt").read_text().strip().removeprefix("python-")
    binder = Environment(tmp_path / "env", python, "jupyterlab")
    binder.install("-r", "binder/requirements.txt", cwd=repository)
    binder.run("bash", "binder/postBuild", cwd=repository)
    for page in BOOK.notebooks:
        path = repository / f"{page.name}.ipynb"
        assert f"**Exercise {page.chapter}.1" in path.read_text(encoding="utf-8")
        peak = binder.execute(path)
        print(f"{page.name}: {peak / 1e6:.0f} MB")
        assert 50e6 < peak < BINDER_BYTES - JUPYTERLAB_BYTES


def test_on_colabs_packages_the_first_cell_downgrades_nothing_and_sees_a_fix(tmp_path):
    colab, content = Environment(tmp_path / "env", "3.13", *COLAB), tmp_path / "content"
    before = colab.packages()
    content.mkdir()

    def first_cell(source):
        """What it prints in a kernel, then the seconds that it took and a result of `lib`."""
        timed = ["import time; start = time.monotonic()", source, "time.monotonic() - start"]
        timed += ["from lib import bf; print(round(bf.binomial(61, 100).b10, 2))"]
        nbformat.write(nbformat.v4.new_notebook(cells=[*map(code, timed)]), content / "a.ipynb")
        colab.execute(content / "a.ipynb")
        return [printed(cell) for cell in nbformat.read(content / "a.ipynb", 4).cells[1:]]

    with served(tmp_path / "site") as url:
        write_downloads(tmp_path / "site", url)
        chapter = shutil.copy(tmp_path / f"site/_sources/{BOOK.notebooks[1].name}.ipynb", content)
        source = next(c.source for c in nbformat.read(chapter, 4).cells if c.cell_type == "code")
        said, seconds, result = first_cell(source)
        print(f"{float(seconds):.1f} s; added {colab.packages() - before}")
        assert (said, result) == ("lib is installed.\n", "1.39\n")
        assert before < colab.packages()
        assert first_cell(source)[0] == ""

        (installed,) = tmp_path.glob("env/lib/*/site-packages/bayes_course-*.dist-info/METADATA")
        installed.write_text(installed.read_text().replace("+c", "+z"))  # as if from another build
        assert first_cell(source)[0] == "lib is installed.\n"
        assert not [line for line in colab.packages() if "+z" in line]
    colab.execute(content / os.path.basename(chapter))


def test_a_launch_link_opens_the_students_notebook_on_a_hub(tmp_path, browser):
    require(shutil.which("npm"), "npm, for JupyterHub's proxy")
    hub = Environment(tmp_path / "env", "3.11", "jupyterhub", "jupyterlab", "nbgitpuller")
    hub.install("scipy", "pandas", "matplotlib", "ipywidgets")  # as most hubs have
    hub.run("npm", "install", "--prefix", tmp_path, "configurable-http-proxy")
    url, repository = f"http://127.0.0.1:{free_port()}", "http://127.0.0.1/you/course"

    root = sample_course.make(tmp_path / "course")
    uses_lib = code("from lib import bf\nprint(round(bf.binomial(61, 100).b10, 2))")
    write_chapter(root, "two", [text("# Dice"), uses_lib, code("# Solution\nprint('numbat')")])
    options = ["--private", "--students-repository", repository, "--jupyterhub", url]
    command(root, "build", "--no-solutions", *options)
    subprocess.run(["git", "init", "--quiet", "--bare", tmp_path / "remote"], check=True)
    command(root, "share", tmp_path / "remote")

    # For git on the hub, the repository's address stands for the folder.
    stand_in = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_VALUE_0": repository}
    stand_in["GIT_CONFIG_KEY_0"] = f"url.{(tmp_path / 'remote').as_uri()}.insteadOf"
    settings = {
        "JupyterHub.bind_url": url,
        "JupyterHub.hub_bind_url": f"http://127.0.0.1:{free_port()}",
        "JupyterHub.authenticator_class": "dummy",
        "JupyterHub.spawner_class": "simple",
        "Authenticator.allow_all": True,
        "DummyAuthenticator.password": (password := os.urandom(16).hex()),
        "ConfigurableHTTPProxy.api_url": f"http://127.0.0.1:{free_port()}",
        "ConfigurableHTTPProxy.command": f"{tmp_path}/node_modules/.bin/configurable-http-proxy",
        "SimpleLocalProcessSpawner.home_dir_template": f"{tmp_path}/home",
        "Spawner.args": OPTIONS,
        "Spawner.http_timeout": 180,
        "Spawner.environment": stand_in,
        "Spawner.env_keep": [name for name in hub.variables if name != "HOME"],
    }
    lines = (f"c.{name} = {value!r}\n" for name, value in settings.items())
    (tmp_path / "jupyterhub_config.py").write_text("".join(lines))
    with subprocess.Popen([hub.bin / "jupyterhub"], cwd=tmp_path, env=hub.variables) as server:
        try:
            page = browser.new_page()
            page.set_default_timeout(WAIT["timeout"])
            while server.poll() is None and not answers(page, f"{url}/hub/health"):
                time.sleep(0.5)
            page.goto((root / "_build/html/chapters/two.html").as_uri())
            page.get_by_text("Run this chapter").click()
            page.get_by_role("link", name="JupyterHub").click()
            page.get_by_label("Username").fill("student")
            page.get_by_label("Password").fill(password)
            page.keyboard.press("Enter")
            page.wait_for_url("**/lab/tree/course/chapters/two.ipynb")
            said = "".join("".join(output["text"]) for output in run_all(page))
            assert said == "lib is installed.\n1.39\n"
            page.close()
        finally:
            server.terminate()
    assert not sample_course.files_with(tmp_path / "home/course", "numbat", *sample_course.SECRETS)


def answers(page, url):
    with suppress(Error):
        return page.request.get(url).ok
