"""The screens for a function's code, its callers and callees, and the flame graph."""
import re

from support import tmux
from support.perfwriter import Event, Recording
from support.scene import CHAINS, PID

WIDE = "計算" * 30
SOURCE = f"""\
volatile long sink;
static inline __attribute__((always_inline)) void square(long n) {{
\tsink = n * n;
}}
void leaf(void) {{ sink++; }}
void cold(void) {{ sink--; }}
void work(long count) {{
\tfor (long i = 0; i < count; i++) {{
\t\tsquare(i);
\t\tleaf();
\t}}
\tcold();
}}
void {WIDE}(void) {{ leaf(); }}
int main(void) {{ work(3); }}
"""


class Views(tmux.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile(SOURCE)
        cls.square, cls.call = (cls.app.line("work", f"app.c:{line}") for line in (3, 10))

    def recording(self, depth=0):
        """In event a: square has 60%, work's own code 10%, and leaf 20% by work and 10% by WIDE."""
        app = self.app
        data = Recording(*(Event(name, CHAINS + " id") for name in "ab"))
        data.comm(PID, "app", exec=True)
        app.map_into(data, PID)
        outer = [app["main"]] * (1 + depth)
        data.sample(PID, self.square, callers=outer, period=30, count=2)
        data.sample(PID, self.call, callers=outer, period=10)
        data.sample(PID, app["leaf"], callers=[self.call + 1, *outer], period=20)
        data.sample(PID, app["leaf"], callers=[app[WIDE], *outer], period=10)
        data.sample(PID, self.call, callers=outer, event=1, period=7)
        return data

    def annotate(self, *arguments, **options):
        self.terminal = self.launch("annotate", "-i", self.recording(), *arguments, **options)
        self.terminal.wait_for("^Annotation .*of ")

    def report(self, key, data=None, arguments=(), **options):
        """Presses `key` on the row of `work`."""
        self.terminal = self.launch("report", "-i", data or self.recording(), "--no-children",
                                    *arguments, **options)
        self.terminal.wait_for_selected("work")
        self.terminal.press(key)

    def step(self, keys, *patterns, without=None):
        self.terminal.press(*keys.split())
        return self.terminal.wait_for(*patterns, without=without)

    def search(self, text, *patterns):
        self.terminal.press("/")
        self.terminal.type(text)
        return self.step("Enter", *patterns)

    def test_report_takes_the_options_of_a_listing_and_shows_what_calls_cost(self):
        self.report("a", arguments=["-M", "intel", "--no-source", "--asm-raw"], size=(120, 50))
        self.terminal.wait_for("Children", r"48 89 e5 +mov +rbp, rsp", r"children 90\.00%",
                               without="sink = n")

    def test_annotation_starts_at_the_hottest_and_cycles(self):
        self.annotate()
        self.terminal.wait_for(r"1/2 of work +children 90.00%, self 70.00% of a$",
                               r"85.71% +66.67% ►\|",
                               r"square \(inlined\) app.c:3  sink = n \* n;", r"\+-> ")
        self.step("Tab", "14.29% +33.33% ►")
        self.step("Tab", "85.71% +66.67% ►")
        self.step("BTab", "14.29% +33.33% ►")
        self.step("H t", "Period by", " 60 +60 ►")
        self.step("t", "Samples by", " 2 +2 ►")
        self.step("t e H", "1 sample, 100.00% of b$", "100.00% ►")
        self.step("e ]", "2/2 of leaf")
        self.step("[", "1/2 of work")
        self.step("q", "exit status 0")

    def test_annotation_with_without_and_of_source(self):
        self.annotate("work")
        self.step("s", "85.71% +66.67% ►", without="app.c:")
        self.step("s", "app.c:9  square")
        self.step("S", "Percent by line", r"85.71% +66.67% ► +3 +sink = n \* n;",
                  r"14  void 計算.*…$")
        self.step("> > > > >", r"計算\(void\)", without="sink")
        self.step("< < < < < l", "Hottest lines", r"33.33%  app.c:10  leaf\(\);")
        self.step("Down Down Enter", r"► +10 +leaf", without="Hottest")
        self.step("S", "Percent by instruction", r"33.33% ►.*<leaf>")

    def test_annotation_searches_and_follows(self):
        self.annotate("work")
        self.step("Enter", "no jump or call")
        self.search("call", "►.*<leaf>")
        self.step("n", "►.*<cold>")
        self.step("Enter", "^Annotation of cold +0 samples")
        self.step("H", "has no samples")
        self.step("BSpace N", "►.*<leaf>")
        self.step("Right", "^Annotation of leaf +2 samples")
        self.step("Left", "^Annotation of work")
        jump = re.search(r"►.* (\w+): +jl +0x(\w+)", self.search("jl ", "►.*jl .*>"))
        self.step("Enter", rf"►\+-> +{jump[2]}:")
        self.step("BSpace", rf"►\+-- +{jump[1]}:")
        self.search("CALL", "Nothing matches 'CALL'")

    def test_annotate_prints_when_asked_to(self):
        for flag in ("--stdio", "--format=text"):
            self.launch("annotate", "-i", self.recording(), "leaf", flag,
                        size=(200, 50)).wait_for("# Instructions", "exit status 0")

    def test_a_stored_profile_has_no_code(self):
        stored = self.folder / "stored.pb.gz"
        self.perfsift("export", "-i", self.recording(), "--format", "pprof", "-o", stored)
        self.report("a", stored)
        self.terminal.wait_for("Cannot annotate: a stored profile")

    def test_callers_and_callees(self):
        self.report("b")
        self.terminal.wait_for(r"Callers: 1.*\n +90.00% +100.00% +0.00% +app +main\n"
                               r"Function +90.00% +70.00% +app +work\nCallees: 2.*\n"
                               r" +60.00% +60.00% +60.00% +app +square \(inlined\)\n"
                               r" +20.00% +30.00% +30.00% +app +leaf\n")
        self.step("Down Down Enter", "callees of leaf", r"10.00%.* 計算.*…\n.*20.00%.* work\nFunc")
        self.step("Up Up", r"^(計算){20}\n(計算){10}$")
        self.step("Right", "callees of 計算")
        self.step("BSpace Left", "callees of work", "^leaf$")
        self.step("a", "^Annotation of leaf")
        self.step("Escape", "callees of work")
        self.step("f", r"►leaf")
        self.step("q Tab", "1 sample of b$", "Callees: 0")
        self.step("Left", "Overhead", without="Callers:")

    def test_flame_graph_moves_and_zooms_without_colour(self):
        self.report("f", env={"NO_COLOR": "1"})
        self.terminal.wait_for(r"^►work {66}\]\[計算… \]\n\[main +\]\n\[app +\]\n\[all +\]\n"
                               r"90.00%, 4 samples, self 10.00%, depth 3 of 4, in app\nwork$")
        self.step("Up", "►square", "inlined in app")
        self.step("Right", "►leaf", "^20.00%")
        self.step("Down Up Right", "►leaf", "^10.00%")
        self.step("Down Enter", "zoomed", r"^►(計算){19}… \]$", without="work")
        self.step("BSpace", r"\[work", without="zoomed")
        self.step("Home a", "►all", "not a function")
        self.step("End Left Left a", "^Annotation of work", "85.71% +66.67% ►")
        self.step("q b", "callees of square")
        self.step("q", "►square")
        self.terminal.resize(40, 10)
        self.terminal.wait_for(r"^\[all {35}\]$", "►square")

    def test_flame_graph_searches_and_inverts(self):
        self.report("f")
        self.terminal.wait_for("►work")
        self.search("LEAF", r" 0.00% matches")
        self.search("leaf|work", r"100.00% matches")
        self.search("leaf", r" 30.00% matches 'leaf'", r"\*leaf.*\*leaf")
        self.step("n", "►leaf", "^20.00%")
        self.step("n", "►leaf", "^10.00%")
        self.step("i", r"^Inverted.* 30.00% matches.*\n\[all +\]\n.*►leaf", "^30.00%")
        self.step("Down Enter", "►work", "zoomed")
        self.step("Escape", "zoomed", without="matches")
        self.step("Escape", "^Inverted", without="zoomed")
        self.step("Tab", "^Inverted.* b$", "^100.00%, 1 sample")

    def test_a_deep_flame_graph_scrolls(self):
        self.report("f", self.recording(depth=60))
        self.terminal.wait_for("►work", "depth 63 of 64", without=r"\[all")
        self.step("NPage", "depth 44 of")
        self.step("Home", "►all", without="work")
        self.step("PPage", "depth 19 of")
