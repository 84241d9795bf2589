"""Find Chromium, Chrome or Edge, and drive it without a window by its DevTools protocol."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import websocket

from lib.publish.read.course import CourseError

CHOICE = "BAYES_COURSE_BROWSER"
ADVICE = (
    "Chrome, Edge or Chromium (`apt-get install chromium`). If you have one in an unusual place, "
    f"set {CHOICE} to its path."
)
ON_THE_PATH = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge")
WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
ON_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)
ON_MACOS = ("Google Chrome", "Microsoft Edge", "Chromium")
PATIENCE = 120  # seconds for any one step; a deck takes about 3


def find_chromium() -> str | None:
    """The browser that ``BAYES_COURSE_BROWSER`` names, or the first that is installed."""
    if chosen := os.environ.get(CHOICE):
        if not (program := shutil.which(chosen)):
            raise CourseError(f"{CHOICE} is {chosen}, which is not a program; mend or unset it.")
        return program
    folders = filter(None, map(os.environ.get, WINDOWS_FOLDERS))
    places = [Path(folder, name) for folder in folders for name in ON_WINDOWS]
    places += [
        folder / f"Applications/{name}.app/Contents/MacOS/{name}"
        for folder in (Path("/"), Path.home())
        for name in ON_MACOS
    ]
    return next(filter(None, map(shutil.which, [*ON_THE_PATH, *map(str, places)])), None)


class Tab:
    """One page of a running browser."""

    def __init__(self, socket: websocket.WebSocket) -> None:
        self._socket, self._calls = socket, 0
        self._session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)

    def call(self, method: str, **params: object) -> dict[str, Any]:
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params, **self._session}
        self._socket.send(json.dumps(message))
        while (reply := json.loads(self._socket.recv())).get("id") != self._calls:
            pass  # an event
        if "error" in reply:
            raise CourseError(f"The browser failed at {method}: {reply['error']['message']}")
        return reply["result"]

    def evaluate(self, script: str) -> Any:
        done = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        return done["result"].get("value")

    def open(self, url: str) -> None:
        """Load a page of the site, and wait until it marks itself as ready."""
        if fault := self.call("Page.navigate", url=url).get("errorText"):
            raise CourseError(f"The browser could not open {url}: {fault}")
        for _ in _waiting(f"The browser did not finish laying out {url}"):
            if self.evaluate("document.documentElement?.dataset.ready"):
                return


@contextmanager
def headless(program: str, work: Path) -> Iterator[Tab]:
    """A tab in a browser of its own, whose profile lies below ``work`` while it runs."""
    work.mkdir(parents=True, exist_ok=True)
    options = ["--headless", "--remote-debugging-port=0", "--no-first-run", "--use-mock-keychain"]
    options += ["--disable-background-networking", "--disable-component-update"]
    if sys.platform == "linux":  # containers allow no sandbox, and have little shared memory
        options += ["--no-sandbox", "--disable-dev-shm-usage", "--password-store=basic"]
    with tempfile.TemporaryDirectory(dir=work, ignore_cleanup_errors=True) as profile:
        command = [program, *options, f"--user-data-dir={profile}", "about:blank"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            with closing(_connect(process, program, Path(profile))) as socket:
                try:
                    yield Tab(socket)
                finally:
                    socket.send(json.dumps({"id": 0, "method": "Browser.close"}))
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(10)
        except websocket.WebSocketException as error:
            raise CourseError(f"{program} stopped answering: {error}") from None
        finally:
            process.kill()
            process.wait()


def _connect(process: subprocess.Popen[bytes], program: str, profile: Path) -> websocket.WebSocket:
    announcement = profile / "DevToolsActivePort"
    for _ in _waiting(f"{program} did not start"):
        if process.poll():
            raise CourseError(f"{program} stopped at once; set {CHOICE} to another browser.")
        with suppress(FileNotFoundError, PermissionError, ValueError):  # not yet written
            port, path = announcement.read_text().split()
            break
    return websocket.create_connection(
        f"ws://127.0.0.1:{port}{path}",
        timeout=PATIENCE,
        suppress_origin=True,
        skip_utf8_validation=True,
        http_no_proxy=["127.0.0.1"],
    )


def _waiting(fault: str) -> Iterator[None]:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        yield
        time.sleep(0.05)
    raise CourseError(f"{fault} within {PATIENCE} seconds.")
