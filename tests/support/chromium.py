"""Drives headless Chromium through the DevTools protocol, over a pair of pipes."""
import json
import os
import select
import shutil
import subprocess
from pathlib import Path

from support.driver import Driver
from support.harness import TIMEOUT_SECONDS

FLAGS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
         "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--disable-extensions", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files",
         # These save a process or a frame for each page.
         "--disable-site-isolation-trials", "--disable-smooth-scrolling", "--no-startup-window",
         "--disable-features=BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,"
         "SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI"]
KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageDown": 34, "End": 35,
             "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
SHIFT = 8


class Chromium(Driver):
    def __init__(self, folder):
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium takes the pipes as descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", shutil.which("chromium"),
             *FLAGS, *as_root, f"--user-data-dir={folder}/profile"],
            stdin=commands, stdout=replies, stderr=subprocess.DEVNULL, start_new_session=True,
            env={"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)})
        os.close(commands)
        os.close(replies)
        self.unread, self.last_id, self.session = bytearray(), 0, {}
        self.errors, self.loaded = [], False
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **tab, flatten=True)
        for domain in "Page", "Runtime", "Log":
            self.call(f"{domain}.enable")

    def close(self):
        super().close()
        os.close(self.commands)
        os.close(self.replies)

    def send(self, method, **params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params, **self.session}
        with open(self.commands, "wb", closefd=False) as pipe:
            pipe.write(json.dumps(message).encode() + b"\0")
        return self.last_id

    def receive(self):
        while b"\0" not in self.unread:
            if not select.select([self.replies], [], [], TIMEOUT_SECONDS)[0]:
                raise TimeoutError("Chromium does not answer")
            if not (more := os.read(self.replies, 1 << 20)):
                raise EOFError("Chromium has ended")
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        self.notice(message.get("method"), message.get("params"))
        return message

    def notice(self, event, params):
        if event == "Page.loadEventFired":
            self.loaded = True
        elif event == "Runtime.exceptionThrown":
            self.errors.append(params["exceptionDetails"])
        elif event == "Runtime.consoleAPICalled" and params["type"] in ("error", "assert"):
            self.errors.append(params["args"])
        elif event == "Log.entryAdded" and params["entry"]["level"] == "error":
            self.errors.append(params["entry"])
        elif event == "Page.javascriptDialogOpening":
            self.errors.append(params)
            self.send("Page.handleJavaScriptDialog", accept=False)

    def call(self, method, **params):
        """Any command of the protocol."""
        wanted = self.send(method, **params)
        while (message := self.receive()).get("id") != wanted:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def open(self, path, fragment="", width=1280, height=800, dark=False):
        """Loads a file afresh, and waits for its load event."""
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[
            {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}])
        # With another query it is another document, whatever the fragment.
        url = f"{Path(path).resolve().as_uri()}?{self.last_id}{fragment}"
        self.loaded = False
        if failure := self.call("Page.navigate", url=url).get("errorText"):
            raise RuntimeError(f"{url}: {failure}")
        while not self.loaded:
            self.receive()

    def evaluate(self, expression):
        """The value of a JavaScript expression, or of the promise that it gives."""
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def mouse(self, *steps, button="left"):
        kinds = {"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased"}
        held = {}
        for kind, (x, y) in steps:
            more = held if kind == "move" else {"button": button, "clickCount": 1}
            self.call("Input.dispatchMouseEvent", type=kinds[kind], x=x, y=y, **more)
            if kind == "down":
                held = {"button": button, "buttons": 1}
        self.settle()

    def type(self, text):
        """Enters text where the focus is."""
        self.call("Input.insertText", text=text)
        self.settle()

    def press(self, *keys, shift=False):
        """Presses the keys of characters, or those of KEY_CODES."""
        for key in keys:
            text = key if len(key) == 1 else "\r" * (key == "Enter")
            code = KEY_CODES.get(key) or (ord(key.upper()) if key.isalnum() else 0)
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=SHIFT * shift,
                          windowsVirtualKeyCode=code, text=text if kind == "keyDown" else "")
        self.settle()
