"""A private JupyterLab on this machine, and a student's moves in it."""

import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager

from jupyter_server.serverapp import list_running_servers
from playwright.sync_api import expect

WAIT = {"timeout": 180_000}
OPTIONS = [
    "--allow-root",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@contextmanager
def serving(folder, state):
    """A function that gives the address of a file in the folder."""
    token = secrets.token_hex()
    environment = os.environ | {
        "JUPYTER_TOKEN": token,
        "JUPYTER_RUNTIME_DIR": str(state / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(state / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(state / "workspaces"),
    }
    arguments = [sys.executable, "-m", "jupyterlab", "--no-browser", "--ip=127.0.0.1", *OPTIONS]
    with subprocess.Popen(arguments, cwd=folder, env=environment) as server:
        try:
            while not (running := list(list_running_servers(str(state / "runtime")))):
                assert server.poll() is None
                time.sleep(0.2)
            yield lambda file: f"{running[0]['url']}lab/tree/{file}?token={token}&reset"
        finally:
            server.terminate()


def do(page, command):
    page.evaluate("command => { jupyterapp.commands.execute(command) }", command)


def run_all(page):
    """Run every cell, and give the outputs."""
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle", **WAIT)
    return page.evaluate("""async () => {
        await jupyterapp.commands.execute('notebook:run-all-cells');
        const cells = jupyterapp.shell.currentWidget.model.toJSON().cells;
        return cells.flatMap(cell => cell.outputs ?? []);
    }""")
