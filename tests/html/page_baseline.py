"""--base in a browser: the flame graph's SVG and the HTML report."""
import json

from support.browser import BrowserTest
from support.compared import NEW, OLD, Compared, hue
from support.page import PageTest
from support.perfwriter import SECOND, Event
from support.scene import CHAINS, PID


class SvgInBrowser(BrowserTest, Compared):
    def test_zoom_and_search_follow_both_sides(self):
        browser = self.browser
        browser.open(self.write("x.svg", self.svg(*self.sides())))

        def widths(change):
            return browser.evaluate(
                f"[...document.querySelectorAll('[data-change={json.dumps(change)}] rect')]"
                ".map(rect => Math.ceil(rect.getBoundingClientRect().width))")

        browser.click("[data-change='-15.00'] rect")
        self.assertEqual((widths("-15.00"), widths("-30.00")), ([625, 1000], [0, 0]))
        browser.press("Escape")
        browser.click("[data-change='-30.00'] rect")
        self.assertEqual((widths("-15.00"), widths("-30.00")), ([0, 0], [1000, 1000]))
        self.assertIn("emit -30.00", browser.texts("#frames text"))
        browser.press("/")
        browser.type("leaf")
        self.assertEqual(browser.texts("#matched"), ["Matched: 50.00% → 60.00%"])


class Html(PageTest, Compared):
    def compare(self, **options):
        self.show(self.stacks(NEW), "--base", self.stacks(OLD), **options)

    def test_flame_graph(self):
        for dark in False, True:
            self.compare(dark=dark)
            self.assertEqual([hue(self.flame_colour(*at)) for at in [(.5, 1), (.3, 2), (.7, 2)]],
                             ["grey", "red", "blue"])
        self.assertIn("eval|Before 40.00% · 1 sample · self 40.00%|After 25.00% · 1 sample · "
                      "self 25.00%|Change -15.00 points · self -15.00|", self.flame_tip(0.7, 2))
        self.assertIn("grew: +50 percentage points", self.text(".legend"))
        self.assertIn("30.00% of the baseline", self.text(".toolbar .caveat"))
        self.browser.click(".widths")
        self.assertRegex(self.flame_tip(0.7, 2), r"^emit\|.*Change -30.00 points.*gone")
        self.browser.click(self.flame_point(0.7, 2))
        self.assertEqual(self.text(".zoom"), "30.00% in emit")
        self.browser.click(".widths")
        self.assertEqual(self.text(".zoom"), "100.00% in main")

    def test_tables(self):
        self.compare(tab="symbol")
        self.browser.click(".head > :nth-child(6)")
        self.assertEqual([row[:6] + row[7:8] for row in self.cells()[1:]], [
            ["0.00%", "0.00%", "0.00", "60.00%", "20.00%", "+40.00", "parse"],
            ["60.00%", "50.00%", "+10.00", "60.00%", "50.00%", "+10.00", "leaf"],
            ["5.00%", "0.00%", "+5.00", "5.00%", "0.00%", "+5.00", "inflate"],
            ["10.00%", "10.00%", "0.00", "100.00%", "100.00%", "0.00", "main"],
            ["25.00%", "40.00%", "-15.00", "25.00%", "40.00%", "-15.00", "eval"],
            ["0.00%", "0.00%", "0.00", "0.00%", "30.00%", "-30.00", "emit"]])
        self.assertEqual(self.text(".presence"), "new|gone")
        self.tab("dso")
        self.assertEqual(self.table("Shared object", "Before", "Change"),
                         [("app", "100.00%", "-5.00"), ("libz.so", "0.00%", "+5.00")])
        self.tab("srcfile")
        self.assertEqual(sum(float(before[:-1]) for before, in self.table("Before")), 100)

    def test_trees(self):
        self.compare(tab="top-down")
        self.assertEqual(self.table("Function", "Before", "Change"), [
            ("main", "100.00%", "0.00"), ("parse", "20.00%", "+40.00"),
            ("leaf", "20.00%", "+40.00"), ("eval", "40.00%", "-15.00"),
            ("inflate", "0.00%", "+5.00"), ("emit", "30.00%", "-30.00")])
        self.tab("bottom-up")
        self.search("leaf")
        self.assertEqual(self.text("#found"), "50.00% → 60.00% matched")
        self.assertEqual(self.table("Function", "Change"), [
            ("leaf", "+10.00"), ("parse", "+40.00"), ("main", "+40.00"), ("emit", "-30.00")])

    def run_of(self, start, *samples):
        """From (comm, function, period), each a second after the last and in its own thread."""
        data = self.recording(Event("cycles", CHAINS + " id"), Event("faults", CHAINS + " id"))
        for second, (comm, function, period) in enumerate(samples, start):
            data.comm(PID, comm, tid=second)
            data.sample(PID, self.address(function), tid=second, time=second * SECOND,
                        period=period)
        data.sample(PID, self.address(samples[0][1]), event=1, time=start * SECOND, period=7)
        return data

    def test_events_threads_and_times(self):
        old = self.run_of(100, ("worker", "eval", 1), ("worker", "emit", 3), ("boss", "main", 4))
        new = self.run_of(900, ("worker", "emit", 5), ("fresh", "eval", 5))
        self.show(new, "--base", old, tab="symbol")

        def changes():
            return dict(self.table("Symbol", "Change"))

        self.assertEqual(self.text("#event option"), "cycles|faults")
        self.assertIn(" 1.002 s ", self.text("#summary"))
        self.assertEqual(changes(), {"emit": "+12.50", "eval": "+37.50", "main": "-50.00"})
        self.choose("thread", "worker")
        self.assertEqual(changes(), {"emit": "+25.00", "eval": "-25.00"})
        self.assertIn("all the baseline's threads called worker", self.text("#base-caveats"))
        self.choose("thread", "fresh")
        self.assertEqual(changes(), {"emit": "-37.50", "eval": "+87.50", "main": "-50.00"})
        self.assertIn("no thread called fresh", self.text("#base-caveats"))
        self.choose("thread", "All")
        self.assertEqual(self.text("#base-caveats"), "")
        self.drag(0.5, 0.9999)
        self.assertEqual(changes()["main"], "-50.00")
        self.assertIn("time range does not apply", self.text("#base-caveats"))
        self.browser.click("#span")
        self.choose("event", "faults")
        self.assertEqual(changes(), {"emit": "+100.00", "eval": "-100.00"})

    def test_a_stored_baseline_needs_no_times(self):
        self.perfsift("export", "-i", self.stacks(OLD), "-o", "old.pb.gz")
        self.show(self.stacks(NEW), "--base", "old.pb.gz", tab="symbol")
        self.assertEqual(self.text("#warning-list"), "")
        self.assertNotIn("no times", self.text("#summary"))
        self.assertIn(("eval", "-15.00"), self.table("Symbol", "Change"))

    def test_only_the_baseline_passes_the_filters(self):
        self.show(self.stacks({"main": 1}), "--base", self.stacks(OLD), "-S", "eval")
        self.assertIn("40.00% of the baseline", self.text(".toolbar .caveat"))
        self.tab("symbol")
        self.assertCountEqual(self.table("Symbol", "Change"),
                              [("main", "0.00"), ("eval", "-40.00")])
