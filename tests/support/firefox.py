"""Drives headless Firefox through Marionette, on a local port that Firefox picks."""
import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

from support.driver import Driver
from support.harness import TIMEOUT_SECONDS

PREFERENCES = {
    "marionette.port": 0, "network.dns.disabled": True, "ui.systemUsesDarkTheme": 0,
    # The rest only save time.
    "fission.autostart": False, "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtabpage.enabled": False, "browser.newtab.preload": False, "browser.startup.page": 0,
    "extensions.enabledScopes": 0, "browser.cache.disk.enable": False, "ui.prefersReducedMotion": 1,
    "browser.translations.enable": False, "browser.ml.enable": False,
}
KEYS = {"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008",
        "Escape": "\ue00c", "PageDown": "\ue00f", "End": "\ue010", "Home": "\ue011",
        "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}


class Firefox(Driver):
    def __init__(self, folder):
        (folder / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            [shutil.which("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile",
             folder], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL, start_new_session=True,
            env={"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)})
        self.errors, self.size = [], None
        try:
            self.connect(folder / "MarionetteActivePort")
        except BaseException:
            self.close()
            raise

    def connect(self, port):
        patience = 4 * TIMEOUT_SECONDS
        deadline = time.monotonic() + patience
        while not (port.exists() and port.read_text()):
            if time.monotonic() > deadline or self.process.poll() is not None:
                raise TimeoutError("Firefox does not start")
            time.sleep(0.05)
        self.stream = socket.create_connection(("127.0.0.1", int(port.read_text())),
                                               patience).makefile("rwb")
        self.receive()
        self.call("NewSession")

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)) != b":":
            if not byte:
                raise EOFError("Firefox has ended")
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise RuntimeError(f"{command} {parameters}: {error['message']}")
        return result

    def open(self, path, fragment="", width=1280, height=800):
        """Loads a file afresh, in a window of this width and about this height."""
        self.call("Navigate", url="about:blank")
        if self.size != (width, height):
            self.size = width, height
            self.call("SetWindowRect", width=width, height=height + 90)
        self.call("Navigate", url=Path(path).resolve().as_uri() + fragment)
        self.evaluate("""addEventListener("error", ({message}) => {
            document.documentElement.dataset.error = message;
        })""")

    def evaluate(self, expression):
        value, error = self.call("ExecuteScript", args=[], script=f"""
            return Promise.resolve({expression}).then(
                value => [value, document.documentElement.dataset.error])""")["value"]
        self.errors += [error] if error else []
        return value

    def mouse(self, *steps, button="left"):
        actions = [{"type": "pointerMove", "x": round(x), "y": round(y)} if kind == "move" else
                   {"type": f"pointer{kind.title()}", "button": 2 * (button == "right")}
                   for kind, (x, y) in steps]
        self.call("PerformActions",
                  actions=[{"type": "pointer", "id": "mouse", "actions": actions}])
        self.settle()

    def type(self, text):
        self.press(*text)

    def press(self, *keys, shift=False):
        steps = [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        if shift:
            steps = [("keyDown", "Shift"), *steps, ("keyUp", "Shift")]
        actions = [{"type": kind, "value": KEYS.get(key, key)} for kind, key in steps]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])
        self.settle()
