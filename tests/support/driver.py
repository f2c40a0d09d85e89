"""What tests do in a browser, whichever it is."""
import json
import os
import signal
import time

from support.harness import TIMEOUT_SECONDS


class Driver:
    """One tab. A `target` is a CSS selector, for the middle of its element, or a point (x, y).

    A browser adds open(), evaluate(), mouse(), type() and press(). Its `errors` gathers uncaught
    exceptions and, in Chromium, console errors, failed loads and dialogs.
    """

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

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

    def hover(self, target):
        self.mouse(("move", self.point(target)))

    def click(self, target, button="left"):
        point = self.point(target)
        self.mouse(("move", point), ("down", point), ("up", point), button=button)

    def drag(self, source, destination):
        start, end = self.point(source), self.point(destination)
        middle = [(a + b) / 2 for a, b in zip(start, end)]
        self.mouse(("move", start), ("down", start), ("move", middle), ("move", end), ("up", end))

    def back(self):
        self.evaluate("""new Promise(done => {
            addEventListener("hashchange", () => setTimeout(done), {once: true});
            history.back();
        })""")
