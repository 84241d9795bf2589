"""Drive an installed Firefox over WebDriver BiDi. Playwright needs a build of its own."""

import json
import re
import subprocess
import time
from contextlib import closing, contextmanager

import websocket

ENTER, PATIENCE = "\ue007", 60  # a key; seconds
# The tests read local files, and Firefox is to ask nothing of its maker's servers.
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "services.settings.server": "data:,",
}


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._socket.recv())
        if answer["type"] == "error":
            raise RuntimeError(answer["message"])
        return answer["result"]

    def do(self, method, **params):
        return self._send(method, context=self._context, **params)

    def value(self, expression):
        code = f"JSON.stringify(({expression}) ?? null)"
        target = {"context": self._context}
        found = self._send("script.evaluate", expression=code, target=target, awaitPromise=False)
        if found["type"] == "exception":
            raise RuntimeError(found["exceptionDetails"]["text"])
        return json.loads(found["result"]["value"])

    def until(self, expression):
        """Wait for an expression to hold, also across a change of page."""
        deadline, trouble = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            try:
                if self.value(f"Boolean({expression})"):
                    return
            except RuntimeError as error:
                trouble = error
            time.sleep(0.1)
        raise AssertionError(f"{expression} never held ({trouble})")

    def open(self, url):
        self.do("browsingContext.navigate", url=url, wait="complete")
        self.until("document.documentElement.dataset.ready")

    def point_at(self, selector, *actions):
        element = f"document.querySelector({json.dumps(selector)})"
        self.value(f"{element}.scrollIntoView({{block: 'center'}})")
        box = self.value(f"{element}.getClientRects()[0]")
        x, y = (round(box[a] + box[b] / 2) for a, b in (("x", "width"), ("y", "height")))
        moves = [{"type": "pointerMove", "x": x, "y": y}, *actions]
        self.do("input.performActions", actions=[{"type": "pointer", "id": "m", "actions": moves}])

    def click(self, selector):
        self.point_at(selector, *({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up")))

    def type(self, text):
        keys = [{"type": f"key{way}", "value": key} for key in text for way in ("Down", "Up")]
        self.do("input.performActions", actions=[{"type": "key", "id": "k", "actions": keys}])


@contextmanager
def firefox_tab(program, profile):
    settings = (f'user_pref("{name}", {json.dumps(value)});' for name, value in OFFLINE.items())
    (profile / "user.js").write_text("\n".join(settings))
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            lines = (re.search(r"BiDi listening on (ws://\S+)", line) for line in firefox.stderr)
            address = f"{next(filter(None, lines))[1]}/session"
            with closing(websocket.create_connection(address, 120, suppress_origin=True)) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()
