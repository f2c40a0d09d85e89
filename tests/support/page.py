"""Exports an HTML report, and reads and works it in the browser."""
import json

from support.browser import BrowserTest
from support.perfwriter import SECOND, Event
from support.scene import CHAINS, PID, SceneTest

FLAME_ROW = 20


class PageTest(BrowserTest, SceneTest):
    def show(self, recording, *arguments, tab="", **options):
        # Nothing vouches for the programs, so their code needs a folder that is named.
        self.perfsift("export", "-i", recording, "--symfs", "/", *arguments, "-o", "x.html")
        self.load(tab and f"#{tab}", **options)

    def load(self, fragment="", **options):
        self.browser.open(self.folder / "x.html", fragment, **options)
        self.browser.wait_for("document.querySelector('[aria-busy=false]') !== null")

    def address_shown(self):
        return self.browser.evaluate("location.hash")

    def focus(self, selector):
        self.browser.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")

    def assert_focus(self, selector):
        self.assertTrue(self.browser.evaluate(
            f"document.activeElement.matches({json.dumps(selector)})"), selector)

    def two_phases(self):
        """Thread 10 parses for five seconds, and then thread 11 evaluates and thread 12 emits."""
        data = self.recording(Event("cycles", CHAINS + " id"), Event("faults", CHAINS + " id"))
        for tid in 11, 12:
            data.comm(PID, "worker", tid=tid)
        for second in range(10):
            for tid, function, period in ([(10, "parse", 4)] if second < 5 else
                                          [(11, "eval", 3), (12, "emit", 1)]):
                data.sample(PID, self.address(function), callers=[self.address("main")], tid=tid,
                            time=(100 + second) * SECOND, period=period)
        data.sample(PID, self.address("leaf"), event=1, time=101 * SECOND, period=7)
        return data

    def text(self, selector):
        return "|".join(self.browser.texts(selector))

    def cells(self):
        """The headings, and then the rows in sight."""
        return self.browser.evaluate("""[...document.querySelectorAll('.row')].map(row =>
            [...row.children].map(cell => (cell.querySelector('.name') ?? cell).textContent))""")

    def table(self, *titles):
        """The rows in sight, as tuples of the cells under these titles."""
        heads, *rows = self.cells()
        return [tuple(row[heads.index(title)] for title in titles) for row in rows]

    def tab(self, name):
        self.browser.click(f"#tab-{name}")

    def search(self, query):
        self.focus("#search")
        self.browser.evaluate("document.querySelector('#search').select()")
        self.browser.type(query)

    def choose(self, menu, label):
        self.browser.evaluate(f"""(menu => {{
            [...menu.options].find(o => o.text.startsWith({json.dumps(label)})).selected = true;
            menu.dispatchEvent(new Event('change'));
        }})(document.querySelector('#{menu}'))""")

    def drag(self, start, end):
        box = self.browser.box("#heat")
        self.browser.drag(*[(box["x"] + box["width"] * x, box["y"] + 5) for x in (start, end)])

    def flame_point(self, across, depth):
        box = self.browser.box(".flames canvas")
        return box["x"] + box["width"] * across, box["y"] + FLAME_ROW * depth + 2

    def flame_tip(self, across, depth):
        self.browser.hover(self.flame_point(across, depth))
        return self.text("#tooltip:not([hidden]) > div")

    def flame_colour(self, across, depth):
        return tuple(self.browser.evaluate(f"""(canvas => [...canvas.getContext('2d').getImageData(
            canvas.width * {across}, {FLAME_ROW * depth + 1}, 1, 1).data])(
            document.querySelector('.flames canvas'))"""))
