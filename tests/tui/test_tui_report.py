"""The main screen of the interactive report, driven in tmux."""
import re

from support import tmux
from support.harness import parse_rows
from support.perfwriter import Event, Recording
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest

OTHER, JIT = 20, 0x7e0000000000
STACKS = {"main;parse;leaf": 300, "main;eval;leaf": 100, "main;eval;inflate": 350, "main": 50}
INLINING = """\
volatile long sink;
static inline __attribute__((always_inline)) void square(long n) {
\tsink = n * n;
}
void work(long n) { square(n); }
int main(void) { work(3); }
"""


def rows_on(screen):
    return parse_rows("\n".join(re.findall(r"^[-+ ] {1,4}(\d+\.\d\d%  .*)", screen, re.M)))


class ReportScreen(tmux.TestCase, SceneTest):
    def open(self, *arguments, data=None, **options):
        self.input = ("-i", data or self.scene(), *self.kallsyms(
            (KERNEL_TEXT, "T _text"), (KERNEL_TEXT + 0x100, "T schedule"),
            (KERNEL_TEXT + 0x1000, "T _etext")))
        self.terminal = self.launch("report", *self.input, *arguments, **options)
        self.terminal.wait_for(r"row \d+ of")
        self.addCleanup(self.leave, self.terminal)
        return self.terminal

    def leave(self, terminal):
        """Ends the program properly, so that leaks are found."""
        if "exit status" not in terminal.screen():
            terminal.press("C-c")
        terminal.wait_for("exit status")

    def scene(self):
        fields = CHAINS + " identifier"
        data = self.recording(Event(fields=fields), Event("faults", fields=fields, config=1))
        self.start(data, OTHER, "worker")
        data.kernel_map(KERNEL_TEXT, 0x1000)
        for stack, period in STACKS.items():
            ip, *callers = map(self.address, reversed(stack.split(";")))
            data.sample(PID, ip, callers=callers, period=period)
        data.sample(OTHER, KERNEL_TEXT + 0x110, callers=[self.address("emit")], period=200, cpu=1)
        for function, period in ("parse", 9), ("leaf", 1):
            data.sample(PID, self.address(function), event=1, period=period)
        return data

    def answer(self, key, text):
        self.terminal.press(key, *text, "Enter")

    def assert_as_text(self, *arguments, keep=lambda row: True, event="cycles"):
        """Waits until the rows are those of the text report with these options."""
        text = self.perfsift("report", *self.input, "-g", "none", "--event", event, *arguments)
        rows = list(filter(keep, parse_rows(text.stdout)))
        self.assertTrue(rows)
        self.terminal.wait_until(lambda screen: rows_on(screen) == rows,
                                 "\n".join(map(str, rows)))

    def test_a_hierarchy_opens_level_by_level(self):
        terminal = self.open("-H", "-s", "comm,sym")
        terminal.wait_for(r"Command / Symbol *\n\+ +80.00%  app *\n\+ +20.00%  worker")
        terminal.press("a")
        terminal.wait_for("no known function")
        terminal.press("Enter")
        terminal.wait_for(r"- +80.00%  app *\n\+ +40.00%     \[.\] leaf")
        terminal.press("Down", "Enter")
        terminal.wait_for(r"- +40.00%     \[.\] leaf *\n +\+ 40.00% leaf")
        terminal.press("C")
        terminal.wait_for("row 1 of 2")
        self.answer("/", "sched")
        terminal.wait_for(r"Symbol *\n- +20.00%  worker *\n\+ +20.00%     \[k\] schedule")

    def test_moving_and_leaving(self):
        terminal = self.open(size=(80, 8))
        terminal.wait_for("5 samples of cycles")
        for key, row in (("Down", 2), ("j", 3), ("Up", 2), ("NPage", 6), ("PPage", 2),
                         ("Space", 6), ("End", 7), ("Home", 1)):
            terminal.press(key)
            terminal.wait_for(f"row {row} of 7")
        terminal.wait_for_selected(r"80.00% +5.00% +app +app +\[.\] main")
        terminal.press("?")
        terminal.wait_for("Help: Report")
        terminal.press("q", "i")
        terminal.wait_for("Header", "captured on")
        terminal.press("q", "q")
        terminal.wait_for_exit()

    def test_chains_open_level_by_level(self):
        terminal = self.open()
        terminal.press("Enter")
        terminal.wait_for(r"^- .* main\n  \+ 80.00% main\n\+")
        terminal.press("Down", "+")
        terminal.wait_for(r"- 80.00% main\n    \+ 45.00% eval\n    \+ 30.00% parse\n\+")
        terminal.press("Enter", "e")
        terminal.wait_for(r"eval\n +35.00% inflate\n +10.00% leaf\n +- 30.00% parse\n +leaf\n")
        terminal.press("C")
        terminal.wait_for(r"^\+ .* main$", without="^-")
        terminal.press("E")
        terminal.wait_for(r"^- .* eval\n  - 45.00% eval\n +35.00% inflate")
        terminal.press("C", "o", "Down", "Down")
        terminal.wait_for("callee order")
        terminal.press("e")
        terminal.wait_for(r"- 40.00% leaf\n +- 30.00% parse\n +main\n +- 10.00% eval")

    def test_settings_give_the_numbers_of_text(self):
        terminal = self.open("-n")
        self.assert_as_text("-n")
        terminal.press("Down", "Down", "c")
        self.assert_as_text("-n", "--no-children")
        terminal.wait_for_selected("leaf")
        for typed, keys in ("dso", "dso"), ("+cpu", "dso,cpu"), ("tgid,sym", "tgid,sym"):
            self.answer("s", typed)
            self.assert_as_text("-n", "--no-children", "-s", keys)
        for typed, message in ("time", "time was not read; start again"), ("zz", "unknown key"):
            self.answer("s", typed)
            terminal.wait_for(message, "Tgid")
        self.answer("s", "")
        terminal.press("c")
        self.assert_as_text("-n")
        terminal.press("Tab")
        self.assert_as_text("-n", event="faults")
        terminal.press("BTab")
        self.assert_as_text("-n")

    def test_zooms_nest_and_are_undone_in_turn(self):
        terminal = self.open("--percentage", "relative")

        def assert_within(dso, *arguments):
            self.assert_as_text("--percentage", "relative", "-s", "comm,dso,sym", *arguments,
                                keep=lambda row: dso in (row[3], None))

        terminal.press("t")
        assert_within(None, "--pid", PID)
        terminal.press("d")
        terminal.wait_for(r"\[comm app\] \[dso app\]")
        assert_within("app", "--pid", PID, "--dsos", "app,none")
        terminal.press("Escape")
        terminal.wait_for(r"\[comm app\] row")
        terminal.press("k")
        terminal.wait_for("no sample fell in")
        terminal.press("Left", "k")
        terminal.wait_for(r"^ \[kernel\] row 1 of 1", r"100.00% .* \[k\] schedule")
        terminal.press("k")
        assert_within(None)
        terminal.wait_for_selected("schedule")

    def test_filter_limit_and_print(self):
        terminal = self.open("--percent-limit", 25)
        self.assert_as_text("--percent-limit", 25)
        self.answer("L", "101")
        terminal.wait_for("'101' is not a percentage")
        self.answer("L", "40")
        self.assert_as_text("--percent-limit", 40)
        self.answer("/", "none")
        terminal.wait_for("No row passes")
        self.answer("/", "ea")
        self.assert_as_text(keep=lambda row: "leaf" in row[-1])
        self.write("perf.hist.0", "mine")
        terminal.press("e", "P")
        terminal.wait_for("perf.hist.1 written")
        self.assertEqual((self.folder / "perf.hist.0").read_text(), "mine")
        self.assertRegex((self.folder / "perf.hist.1").read_text(),
                         r"Symbol\n- +40.00% .* leaf\n +40.00% main\n$")
        terminal.press("Escape")
        self.assert_as_text("--percent-limit", 40)

    def test_other_screens_open_on_the_row_and_within_the_zoom(self):
        terminal = self.open()
        terminal.press("Down", "t", "f")
        terminal.wait_for("(?i)flame", "inflate", without="schedule|Shared Object")
        terminal.press("q", "b")
        terminal.wait_for("Callers and callees of eval")
        terminal.press("q", "Down", "a")
        terminal.wait_for("leaf", r"\bret")
        terminal.press("q", "m")
        terminal.wait_for("Zoom into the thread")
        terminal.press("Down", "Down", "Down", "Down", "Enter")
        terminal.wait_for("schedule")

    def test_lines_are_found_when_first_needed(self):
        app, data = self.compile(INLINING), Recording(Event(fields=CHAINS))
        data.comm(PID, "app", exec=True)
        app.map_into(data, PID)
        data.sample(PID, app.line("work", "app.c:3"), callers=[app["main"]])
        terminal = self.open("--no-inline", data=data)
        self.assert_as_text("--no-inline")
        terminal.press("I")
        terminal.wait_for(r"square \(inlined\)")
        self.assert_as_text()
        terminal.press("End", "I")
        self.assert_as_text("--no-inline")
        self.answer("s", "srcline")
        self.assert_as_text("--no-inline", "-s", "srcline")

    def test_long_and_wide_names(self):
        data = Recording()
        data.comm(PID, "計算")
        data.mmap2(PID, JIT, 0x1000, "//anon", JIT)
        self.write(f"tmp/perf-{PID}.map", f"{JIT:x} 10 tree<{'inner<int>, ' * 9}last>::find\n"
                                          f"{JIT + 16:x} 10 {'長' * 30}\x1b\n")
        data.sample(PID, JIT, period=3)
        data.sample(PID, JIT + 16)
        terminal = self.open("--symfs", self.folder, data=data)
        terminal.wait_for(r"75.00%  計算     \S.* tree<\.\.\.>::find$", "長 ?…$")
        terminal.press("V", *["Right"] * 2)
        terminal.wait_for("inner<int>")
        terminal.wait_until(lambda screen: terminal.press("Right") or "last>::find" in screen)
        terminal.press(*["Left"] * 9)
        terminal.wait_for("75.00%  計算")
        terminal.press("c")
        terminal.wait_for("there are no call chains")

    def test_stored_profiles_and_several_inputs(self):
        self.perfsift("export", "-i", self.stacks(STACKS), "-o", "a.pb.gz")
        terminal = self.open("-i", self.stacks({"main;emit": 200}), data="a.pb.gz")
        self.answer("s", "srcline,pid")
        self.assert_as_text("-i", self.stacks({"main;emit": 200}), "-s", "srcline,pid")
        terminal.press("i")
        terminal.wait_for("a sum of inputs has no header")

    def test_text_is_printed_when_it_is_asked_for(self):
        data = self.stacks(STACKS)
        for option in ["--stdio"], ["-t", ","], ["--format", "text"]:
            self.assertIn("# Samples", self.on_terminal("report", "-i", data, *option))
            self.assert_refused("report", "--tui", *option, naming=f"--tui .* {option[0]}")
        self.assertIn("# Samples", self.on_terminal("report", "-i", data, "-g", "none",
                                                    env={"TERM": "dumb"}))
        self.assert_refused("report", "-i", data, "--tui", naming="not a terminal")
