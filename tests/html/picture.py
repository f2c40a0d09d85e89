"""The flame graph's SVG in a browser."""
import re

from support.browser import BrowserTest
from support.flames import HOSTILE, STACKS, WIDTH, FlameTest, boxes_of
from support.scene import PID


class PictureTest(BrowserTest, FlameTest):
    def open(self, data, *arguments, **options):
        svg = self.svg(data, *arguments)
        self.names = [box.name for box in boxes_of(svg)]
        self.browser.open(self.write("graph.svg", svg), **options)

    def frame(self, name):
        return f"#frames g:nth-child({self.names.index(name) + 1}) rect"

    def shown(self):
        return [(self.names[i], width) for i, width in enumerate(self.browser.evaluate(
            "[...document.querySelectorAll('#frames rect')]"
            ".map(rect => Math.ceil(rect.getBoundingClientRect().width))")) if width]

    def search(self, text):
        self.browser.press("/")
        self.browser.type(text)
        return self.browser.texts("#matched")[0]


class Picture(PictureTest):
    def test_zoom_and_reset(self):
        self.open(self.stacks(STACKS))
        whole = self.shown()
        for reset in lambda: self.browser.click("#reset"), lambda: self.browser.press("Escape"):
            self.browser.click(self.frame("eval"))
            self.assertEqual(self.shown(), [("all", 1000), ("app", 1000), ("main", 1000),
                                            ("eval", 1000), ("eval", 800), ("leaf", 200)])
            reset()
            self.assertEqual(self.shown(), whole)

    def test_zoom_labels_what_was_too_narrow(self):
        self.open(self.stacks({"main": 990, "main;inflate": 10}))
        self.assertNotIn("inflate", self.browser.texts("#frames text"))
        self.browser.click(self.frame("inflate"))
        self.assertIn("inflate", self.browser.texts("#frames text"))

    def test_search_counts_a_sample_once(self):
        self.open(self.stacks(STACKS))
        for text, share in ("Eval", 50), ("leaf", 40), ("^(eval|leaf)$", 80), ("(", 0):
            self.assertEqual(self.search(text), f"Matched: {share}.00%")
            self.browser.click(".title")
        self.search("leaf")
        self.assertEqual(self.browser.texts(".match"), ["leaf", "leaf"])
        self.browser.press("Escape")
        self.assertEqual(self.browser.texts(".match, #matched"), [""])

    def test_a_chart_zooms_its_axis(self):
        self.open(self.timeline(*((time, PID, "main;eval" if time == 4 else "main")
                                  for time in range(10))), "--chart")
        self.assertEqual(self.search("main|eval"), "Matched: 100.00%")
        self.browser.click(self.frame("eval"))
        self.assertEqual(self.browser.texts("#axis text")[:3], ["4 ms", "4.1 ms", "4.2 ms"])

    def test_hostile_names_are_shown_and_not_run(self):
        self.open(*self.hostile())
        for name in HOSTILE.values():
            self.browser.hover(self.frame(name))
            self.assertRegex(self.browser.texts("#tooltip")[0], f"^{re.escape(name)}\n.*\n25.00%")
        self.assertEqual(self.search("alert(1)"), "Matched: 25.00%")
        self.assertEqual(len(self.browser.texts("script")), 1)
        self.assert_accessible()

    def test_it_loads_as_an_image(self):
        self.write("graph.svg", self.svg(*self.hostile()))
        self.browser.open(self.write("page.html", "<img src=graph.svg>"))
        self.assertEqual(self.browser.evaluate("document.images[0].naturalWidth"), WIDTH[1])


class PictureKeys(PictureTest):
    def test_keys_and_search_in_a_narrow_window(self):
        self.open(self.stacks({"main;leaf": 860, "main;eval;emit": 60, "main;parse;emit": 60,
                               "main;emit;emit": 20}), "--min-width", 70, width=800)
        self.assertLessEqual(self.browser.evaluate(
            "Math.max(...[...document.querySelectorAll('#controls *, #frames rect')]"
            ".map(part => part.getBoundingClientRect().right))"), 800)
        for text in "emit ", '"emit"', "/^em/":
            self.assertEqual(self.search(text), "Matched: 14.00%, with 0.00% wide enough to draw")
            self.browser.click(".title")
        self.assertEqual(self.search("leaf|app"), "Matched: 100.00%")
        self.browser.press("Enter", "ArrowUp", "ArrowUp", "ArrowRight", "ArrowLeft")
        self.assertRegex(self.browser.texts("#tooltip")[0], "^leaf\n")
        self.browser.press("Enter")
        self.assertEqual([name for name, _ in self.shown()], ["all", "app", "main", "leaf"])
        self.browser.press("Escape", "Escape")
        self.assertEqual(len(self.shown()), 5)


class PictureKeysInFirefox(PictureKeys):
    program_of_browser = "firefox-esr"
