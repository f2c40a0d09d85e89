"""The HTML report's tab of source and assembly."""
import json

from support.page import PageTest
from support.perfwriter import Event, Recording
from support.scene import CHAINS, PID

MARKUP = "</script><img src=x onerror=alert(1)>"
SOURCE = f"""\
volatile long sink;
static inline __attribute__((always_inline)) void square(long n) {{
\tsink = n * n; // {MARKUP}
}}
void leaf(void) {{ sink++; }}
void work(long count) {{
\tfor (long i = 0; i < count; i++) {{
\t\tsquare(i);
\t\tleaf();
\t}}
}}
int main(void) {{ work(3); }}


// far from any sample
"""
CHOSEN = ".body [aria-selected=true]"


class SourceTab(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = cls.compile(SOURCE)
        cls.inlined, cls.call = (cls.program.line("work", f"app.c:{line}") for line in (3, 9))

    def sampled(self):
        data = Recording(Event("cycles", CHAINS + " id"), Event("faults", CHAINS + " id"))
        data.comm(PID, "app", exec=True)
        self.program.map_into(data, PID)
        data.mmap(PID, 0x1000, 0x1000, "/absent/libgone.so")
        for address, period in ((self.inlined, 60), (self.call, 20), (self.program["leaf"], 15),
                                (0x1010, 5)):
            data.sample(PID, address, callers=[self.program["main"]], period=period)
        data.sample(PID, self.call, event=1, period=1)
        return data

    def shown(self):
        return self.text(".detail .toolbar .name")

    def chosen_address(self):
        return int(self.text(f".assembly {CHOSEN} .address"), 16) + self.program.base

    def test_code_is_annotates_and_the_panes_share_a_selection(self):
        self.show(self.sampled(), "-M", "intel", tab="source", height=1200)
        work, = json.loads(self.perfsift("annotate", "-i", self.sampled(), "work", "-M", "intel",
                                         "--format", "json").stdout)["functions"]
        rows = ".assembly .body .row:not(.boundary)"
        self.assertEqual([text.split(" <")[0] for text in self.browser.texts(f"{rows} .text")],
                         [instruction["text"] for instruction in work["instructions"]])
        self.assertEqual(self.text(f"{rows} .warmth"), "75.00%|25.00%")
        self.assertEqual(self.text(".functions .name"), "work|leaf|[libgone.so]|main")
        self.assertEqual(self.text(".hot-lines .name"), f"sink = n * n; // {MARKUP}|leaf();")
        self.assertEqual(self.browser.texts("img"), [])
        self.assertNotIn("far from", self.text(".source"))
        self.assertEqual(self.text(".assembly .boundary .text"), "square inlined · app.c:3")
        self.assertEqual(len(self.browser.texts(".lane.tip")), 1)

        self.assertEqual(self.chosen_address(), self.inlined)
        self.assertEqual(self.text(".source .linked .number"), "3|8")
        self.browser.press("n")
        self.assertEqual(self.text(f".source {CHOSEN} .number"), "9")
        self.browser.click(".source .body .row:has(.warmth)")
        self.assertEqual(self.chosen_address(), self.inlined)
        self.browser.press("s")
        self.assertIn("app.c:8  square(i);", self.browser.texts(".assembly .boundary .text"))
        self.choose("event", "faults")
        self.assertEqual(self.text(".hot-lines button"), "100.00%app.c:9leaf();")

    def test_links_and_addresses_lead_to_code(self):
        at = self.call - self.program.base
        self.show(self.sampled(), tab=f"source?function=work&at={at:x}")
        self.assertEqual(self.chosen_address(), self.call)
        self.browser.press("Enter")
        self.assertEqual(self.shown(), "leaf")
        self.browser.back()
        self.assertEqual(self.chosen_address(), self.call)
        self.tab("bottom-up")
        self.browser.click(".row:has(.inlined) .to-code")
        self.assertEqual(self.chosen_address(), self.inlined)
        self.tab("flame")
        self.browser.click(self.flame_point(0.85, 2))
        self.browser.click(".to-source")
        self.assertEqual(self.shown(), "leaf")
        self.tab("symbol")
        self.search("libgone")
        self.browser.evaluate("document.querySelector('.grid').focus()")
        self.browser.press("ArrowDown")
        self.browser.press("a")
        self.assertIn("stripped or missing", self.text(".excuse"))

    def test_a_call_shows_what_it_costs(self):
        data = self.sampled()
        data.sample(PID, self.program["leaf"], callers=[self.call + 5, self.program["main"]],
                    period=320)
        self.show(data, tab="source?function=work", height=1200)
        self.assertEqual(self.chosen_address(), self.call)
        self.assertEqual(self.text(f".assembly {CHOSEN} .warmth"), "85.00%|25.00%")
        self.assertEqual(self.text(f".source {CHOSEN} .warmth"), "85.00%|25.00%")
        self.assertEqual(self.text(".detail small"), "app · 2 samples · 3 samples with callees")

    def test_missing_code_has_a_reason(self):
        self.perfsift("export", "-i", self.sampled(), "-o", "x.pb.gz")
        for reason, *arguments in (("code of 1 function", self.sampled(), "--annotate", "1"),
                                   ("--annotate 0", self.sampled(), "--annotate", "0"),
                                   ("holds no code", "x.pb.gz")):
            self.show(*arguments, tab="source?function=leaf")
            self.assertIn(reason, self.text(".excuse"))

    def test_several_recordings_add_up(self):
        other = self.sampled()
        other.finished_round()  # a copy would count once
        self.show(self.sampled(), "-i", other, tab="source")
        self.assertEqual(self.text(".detail small"), "app · 4 samples")

    def test_moved_sources(self):
        source = self.program.path.with_name("app.c")
        moved = source.rename(self.folder / "app.c")
        self.addCleanup(moved.rename, source)
        self.show(self.sampled(), tab="source")
        self.assertIn("give --source-prefix", self.text(".notes"))
        self.show(self.sampled(), "--source-prefix", f"{source.parent}={self.folder}", tab="source")
        self.assertEqual(self.text(".notes"), "")
        self.assertIn("square(i);", self.text(".source"))

    def test_bad_options(self):
        for message, *arguments in (("att intel", "-o", "x.html", "-M", "arm"),
                                    ("only for the html", "-o", "x.svg", "--annotate", "3")):
            self.assert_refused("export", "-i", self.sampled(), *arguments, naming=message)
