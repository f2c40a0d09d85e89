"""Drives headless Chromium through the DevTools protocol, over a pair of pipes."""
import json
import os
import select
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support.harness import TIMEOUT_SECONDS, TestCase, needs

FLAGS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
         "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--disable-extensions", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files"]
KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38,
             "ArrowRight": 39, "ArrowDown": 40}
CTRL = 2


class Browser:
    """One tab. A `target` is a CSS selector, for the middle of its element, or a point (x, y).

    `errors` gathers console errors, uncaught exceptions, failed loads and dialogs.
    """

    def __init__(self, folder):
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium takes the pipes as descriptors 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", shutil.which("chromium"),
             *FLAGS, *as_root, f"--user-data-dir={folder}/profile", "about:blank"],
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
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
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
        for url in "about:blank", Path(path).resolve().as_uri() + fragment:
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

    def wait_for(self, expression):
        """The value of the expression, once that is true."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (value := self.evaluate(expression)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"never true: {expression}; errors: {self.errors}")
            time.sleep(0.02)
        return value

    def settle(self):
        """Waits until what the page meant to draw in its next frame is drawn."""
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def box(self, selector):
        """Scrolls an element into view, and gives its x, y, width and height in the window."""
        return self.evaluate(f"""(element => {{
            element.scrollIntoView({{block: "nearest", inline: "nearest"}});
            return element.getBoundingClientRect().toJSON();
        }})(document.querySelector({json.dumps(selector)}))""")

    def point(self, target):
        if not isinstance(target, str):
            return target
        box = self.box(target)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def mouse(self, kind, point, **params):
        self.call("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **params)

    def hover(self, target):
        self.mouse("mouseMoved", self.point(target))
        self.settle()

    def click(self, target, count=1):
        point = self.point(target)
        self.mouse("mouseMoved", point)
        for kind in "mousePressed", "mouseReleased":
            self.mouse(kind, point, button="left", clickCount=count)
        self.settle()

    def drag(self, source, destination):
        start, end = self.point(source), self.point(destination)
        self.mouse("mouseMoved", start)
        self.mouse("mousePressed", start, button="left", clickCount=1)
        for point in [(a + b) / 2 for a, b in zip(start, end)], end:
            self.mouse("mouseMoved", point, button="left", buttons=1)
        self.mouse("mouseReleased", end, button="left", clickCount=1)
        self.settle()

    def type(self, text):
        """Enters text where the focus is."""
        self.call("Input.insertText", text=text)
        self.settle()

    def press(self, key, modifiers=0):
        """Presses a character's key, or one of KEY_CODES."""
        text = "" if modifiers & CTRL else key if len(key) == 1 else "\r" * (key == "Enter")
        code = KEY_CODES.get(key) or (ord(key.upper()) if key.isalnum() else 0)
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers,
                      windowsVirtualKeyCode=code, text=text if kind == "keyDown" else "")
        self.settle()


class NoBrowser:
    """Ends a test at its first use of the browser, by when perfsift has written the page."""

    def __init__(self):
        self.errors = []

    def __getattr__(self, name):
        raise unittest.SkipTest("the page is written, but a sanitizer cannot see into the browser")


@needs("chromium")
class BrowserTest(TestCase):
    """Has `self.browser`, one for the class. A test fails if it leaves `browser.errors`.

    With another base, name this one first: `class Page(BrowserTest, SceneTest)`.
    """

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        if os.environ.get("SANITIZE"):
            cls.browser = NoBrowser()
        else:
            cls.browser = Browser(cls.class_folder())
            cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        super().setUp()
        self.browser.errors.clear()
        self.addCleanup(lambda: self.assertEqual(self.browser.errors, []))
