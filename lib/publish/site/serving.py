"""Serve the site on this machine, rebuild it whenever the course changes, and reload open pages."""

import json
import os
import socket
import threading
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import watchfiles

from lib.publish.publishing import recorded_choice
from lib.publish.read.course import LIB, Course, CourseError
from lib.publish.site.rebuilding import Builder

HOST = "127.0.0.1"
STATUS = "/.build"  # the address that open pages ask for news
RELOAD = Path(__file__).with_name("reload.js").read_text(encoding="utf-8")
NOT_BUILT = b"<!doctype html><p>This page has not been built.</p>"


class _Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is in use
    build = ""  # names the last build that succeeded
    fault = ""  # why the latest one failed


class _Handler(SimpleHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        """Pages gain their reloading script here, so that it is never in the published files."""
        path = Path(self.translate_path(self.path))
        page = path / "index.html" if self.path.partition("?")[0].endswith("/") else path
        script = f'<script data-build="{self.server.build}">{RELOAD}</script>'.encode()
        if self.path == STATUS:
            status = {"build": self.server.build, "fault": self.server.fault}
            self._send(json.dumps(status).encode(), "application/json")
        elif page.suffix != ".html":
            super().do_GET()
        elif page.is_file():
            self._send(page.read_bytes() + script, "text/html")
        else:
            self._send(NOT_BUILT + script, "text/html", HTTPStatus.NOT_FOUND)

    def _send(self, content: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests would bury the build's messages."""


def serve(course: Course, out: Path, port: int, solutions: str | None) -> None:
    """Run until interrupted. A build that fails leaves the last good site on show."""
    server, builder = _listen(port, out), Builder(course.root, out)

    def is_source(change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        parts = path.relative_to(course.root).parts
        built = path.is_relative_to(out) or {"_build", "__pycache__"} & set(parts)
        return not built and not any(part.startswith(".") or part.endswith("~") for part in parts)

    def rebuild() -> None:
        ours = {solutions} if server.build else {solutions, held_before}
        for server.fault in builder.build(solutions, ours):
            server.build = server.build if server.fault else os.urandom(8).hex()
        print(f"Serving http://localhost:{server.server_port}/ (Ctrl+C stops)", flush=True)

    threading.Thread(target=server.serve_forever, daemon=True).start()
    changes = watchfiles.watch(
        course.root, watch_filter=is_source, yield_on_timeout=True, rust_timeout=200
    )
    next(changes)  # watching starts here, so that an edit during the first build counts
    held_before = recorded_choice(out)
    rebuild()
    for changed in filter(None, changes):
        if any(Path(name).is_relative_to(LIB) for _, name in changed):
            builder.restart()
        rebuild()


def _listen(port: int, out: Path) -> _Server:
    try:
        with socket.socket() as probe:  # macOS lets a server start on a port that is in use
            probe.settimeout(0.2)
            if port and probe.connect_ex((HOST, port)) == 0:
                raise OSError("it is in use")
        return _Server((HOST, port), partial(_Handler, directory=str(out)))
    except (OSError, OverflowError) as error:
        raise CourseError(
            f"Cannot serve on port {port} ({error}); choose one with --port."
        ) from None
