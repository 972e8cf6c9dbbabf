"""Firefox from PATH, through its own WebDriver BiDi server. Its methods are named as Playwright's are."""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing, contextmanager
from itertools import count

import websocket

_KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008", "Control": "\ue009", "Escape": "\ue00c"}

_HALF_LOADED = "Invalid markup: Incorrect number of children"
"""Firefox says this if it draws a formula while parsing it. test_formulas counts the finished children."""

_CENTRE = """async (selector) => {
  const centre = async () => {
    const target = document.querySelector(selector);
    target.scrollIntoView({ block: "center", behavior: "instant" });
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const { x, y, width, height } = target.getBoundingClientRect();
    return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
  };
  for (let [last, now] = [{}, await centre()]; ; [last, now] = [now, await centre()]) {
    if (now.x === last.x && now.y === last.y) return now;
  }
}"""
"""Where to click, once the element has stopped moving."""


@contextmanager
def firefox_tab(profile):
    program = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not on PATH: install it, or set FIREFOX to the browser's path"
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    log = profile / "log"
    with log.open("wb") as sink, subprocess.Popen(command, stdout=sink, stderr=sink) as process:
        try:
            address = f"{_announced(process, log)}/session"
            with closing(websocket.create_connection(address, timeout=180, suppress_origin=True)) as socket:
                yield FirefoxTab(socket)
        finally:
            process.terminate()


def _announced(process, log):
    for _ in range(1200):
        if found := re.search(r"listening on (ws://\S+)\n", log.read_text(encoding="utf-8")):
            return found[1]
        try:
            process.wait(0.1)
        except subprocess.TimeoutExpired:
            continue
        break
    raise AssertionError(f"Firefox did not start:\n{log.read_text(encoding='utf-8')}")


class FirefoxTab:
    def __init__(self, socket):
        self._socket, self._ids = socket, count(1)
        self.errors, self.requests = [], []
        self._send("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})
        self._context = self._send("browsingContext.create", type="tab")["context"]
        self._send(
            "session.subscribe",
            events=["log.entryAdded", "network.beforeRequestSent"],
            contexts=[self._context],
        )

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", context=self._context, wait="complete")

    def set_viewport_size(self, size):
        self._send("browsingContext.setViewport", context=self._context, viewport=size)

    def evaluate(self, function, argument=None):
        call = f"(async () => JSON.stringify(await ({function})({json.dumps(argument)}) ?? null))()"
        reply = self._send(
            "script.evaluate", expression=call, target={"context": self._context}, awaitPromise=True
        )
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def click(self, selector):
        move = {"type": "pointerMove", **self.evaluate(_CENTRE, selector)}
        self._act("pointer", [move, *({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))])

    @property
    def keyboard(self):
        return self

    def press(self, chord):
        keys = [_KEYS.get(name, name) for name in chord.split("+")]
        strokes = [*(("keyDown", key) for key in keys), *(("keyUp", key) for key in reversed(keys))]
        self._act("key", [{"type": kind, "value": key} for kind, key in strokes])

    def type(self, text):
        keys = text.replace("\n", _KEYS["Enter"])
        self._act("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])

    def insert_text(self, text):
        self.evaluate("(text) => document.execCommand('insertText', false, text)", text)

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": (id := next(self._ids)), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != id:
            self._note(message["params"])
        assert message["type"] == "success", f"{method}: {message['message']}"
        return message["result"]

    def _note(self, event):
        if "request" in event:
            self.requests.append(event["request"]["url"])
        elif event["level"] == "error" and not event["text"].startswith(_HALF_LOADED):
            self.errors.append(event["text"])
