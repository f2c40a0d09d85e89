"""What a reviewer needs of the page: its address, the keyboard, names, and the command line."""
import base64
import gzip
import json
import os
import re
import subprocess
from pathlib import Path

from support.gating import SLOW_PARSE, USUAL, GateTest
from support.harness import DEMO, DEMO_OPTIONS, PERFSIFT, parse_rows
from support.page import PageTest
from support.perfwriter import SECOND, Branch, Event
from support.scene import CHAINS, KERNEL_TEXT, PID
from support.threads import contention

STACKS = {"main;parse;leaf": 40, "main;eval;eval;leaf": 30, "main;eval": 20, "main;inflate": 10}
TWICE_INLINED = """\
volatile long sink;
static inline __attribute__((always_inline)) void add(long n) { sink += n; }
void hot(void) { add(1); }
void cold(void) { add(2); }
int main(void) { hot(); cold(); }
"""


class ReviewTest(PageTest, GateTest):
    def named(self, *stacks):
        """A recording of stacks of any names, the outermost first, and the options for it."""
        names = list(dict.fromkeys(name for stack in stacks for name in stack))
        data = self.recording(Event(fields=CHAINS))
        data.mmap2(PID, 0x7e0000000000, 0x10000, "//anon", 0x7e0000000000)
        addresses = {name: 0x7e0000000000 + 16 * i for i, name in enumerate(names)}
        self.write(f"tmp/perf-{PID}.map",
                   "".join(f"{address:x} 10 {name}\n" for name, address in addresses.items()))
        for stack in stacks:
            ip, *callers = (addresses[name] + 4 for name in reversed(stack))
            data.sample(PID, ip, callers=callers)
        return data, "--symfs", self.folder

    def show_verdict(self):
        self.perfsift(*self.sides(self.runs_of(USUAL), self.runs_of(SLOW_PARSE)), "-o", "x.html",
                      status=1)
        self.load()

    def run_command_line(self, more=""):
        """What the offered command prints in a shell."""
        self.browser.click("#command")
        line = self.browser.evaluate("document.querySelector('#command-text').value")
        self.browser.press("Escape")
        self.assert_focus("#command")
        done = subprocess.run(
            ["sh", "-c", f"{line} {more}"], cwd=self.folder, text=True, capture_output=True,
            env=self.environment(PATH=f"{os.path.dirname(PERFSIFT)}:{os.environ['PATH']}"))
        self.assertEqual(done.returncode, 0, line + done.stderr)
        return done.stdout

    def assert_command_line_agrees(self):
        rows = parse_rows(self.run_command_line("-t '|'"), "|")
        self.assertCountEqual([(*shares, name.removeprefix("[.] ")) for *shares, name in rows],
                              self.table("Children", "Self", "Symbol"))


class CommandLine(ReviewTest):
    def test_each_tab_has_one_that_runs(self):
        self.show(self.stacks(STACKS), tab="flame?focus=parse&reverse=1")
        self.assertIn("reversed", self.run_command_line("&& cat view.svg"))
        for address, wanted in (("bottom-up?root=leaf", r"70.00%.*leaf"), ("dso", r"10.00%.*libz"),
                                ("source?function=eval", "eval")):
            self.browser.evaluate(f"location.hash = '{address}'")
            self.browser.wait_for(
                f"document.body.dataset.tab === '{address.split('?')[0]}'")
            self.assertRegex(self.run_command_line(), wanted)
        self.show(self.stacks(STACKS), "--base", self.stacks({"main": 1}), tab="symbol?thread=10")
        self.assertRegex(self.run_command_line(), r"\+70.00%.*leaf")

    def test_recordings_of_one_name_are_told_apart(self):
        for side, stacks in ("old", {"main": 1}), ("new", STACKS):
            (self.folder / side).mkdir()
            self.perfsift("export", "-i", self.stacks(stacks), "-o", f"{side}/cpu.pb.gz")
        self.show(self.folder / "new/cpu.pb.gz", "--base", "old/cpu.pb.gz", tab="symbol")
        self.assertEqual(self.text("#title"), "old/cpu.pb.gz → new/cpu.pb.gz")
        self.assertRegex(self.run_command_line(), r"\+70.00%.*leaf")

    def test_it_counts_samples_and_not_branches(self):
        data = self.recording(Event(fields=CHAINS + " branch_stack"))
        data.sample(PID, self.app["leaf"], callers=[self.app["main"]],
                    branches=[Branch(self.app["parse"], self.app["eval"])])
        data.feature("branch_stack")
        self.show(data, tab="symbol")
        self.assertIn("parse", self.perfsift("report", "-i", data).stdout)
        self.assert_command_line_agrees()

    def test_it_narrows_what_the_export_chose(self):
        self.show(self.stacks(STACKS), "--symbols", "leaf,eval", tab="top-down?root=leaf&thread=7")
        self.assertEqual([name for *_, name in parse_rows(self.run_command_line("-g none -t '|'"),
                                                          "|")], ["[.] leaf"])
        self.assertIn("a thread that the page lacks", self.text("#command-notes"))


class Sharing(ReviewTest):
    def test_the_address_holds_the_view(self):
        def view():
            return self.text("#summary, #span, #found, .zoom, #thread :checked")

        self.show(self.two_phases())
        self.choose("thread", "worker ×2")
        self.drag(0.6, 0.99)
        self.browser.click(self.flame_point(0.9, 2))
        self.search("mit ")
        self.browser.click("#theme")
        before = view()
        self.assertRegex(before, r"^6 of 15 .*\|worker ×2.*\|105\.\d+ s to 108\.\d+ s"
                                 r"\|25.00% matched\|25.00% in emit$")
        self.load(self.address_shown())
        self.assertEqual(view(), before)
        self.assertTrue(self.browser.evaluate("document.documentElement.matches('.dark')"))
        self.browser.click("#theme")

        self.choose("thread", "worker 11")
        self.assertRegex(self.text(".astray:not([hidden])"), "^emit, which was zoomed to, is not")
        self.browser.back()
        self.assertEqual(view(), before)
        self.tab("symbol")
        self.assertEqual(self.text("#found"), "")
        self.assert_command_line_agrees()

    def test_the_keyboard_reaches_all(self):
        self.show(self.two_phases())
        self.focus("#to")
        self.browser.press("Tab", "End")
        self.browser.press("ArrowLeft", "ArrowLeft", shift=True)
        self.assertRegex(self.text("#summary"), "^2 of 15")
        self.browser.press("Escape", *["Tab"] * 4, "ArrowDown", "ArrowDown", "ArrowRight")
        self.assertRegex(self.text("#told"), "^eval · 37.50%")
        self.browser.press("Enter")
        self.assertEqual(self.text(".zoom"), "37.50% in eval")
        self.browser.press("Escape")
        self.assertEqual(self.text(".zoom"), "")

        self.focus("#tab-flame")
        self.browser.press(*["ArrowRight"] * 3, "Tab", "Enter", "ArrowDown", "ArrowDown", "Enter")
        self.assertEqual(self.table("Function"), [("eval",), ("main",)])
        self.assert_focus("[role=treegrid]")
        self.browser.back()
        self.assert_focus("[role=grid]")
        self.assertEqual(self.text(".row[aria-selected=true] .name"), "eval")
        self.assertEqual(self.browser.evaluate(
            "getComputedStyle(document.querySelector('.row[aria-selected=true]')).outlineStyle"),
            "solid")
        self.browser.press("m", "Escape")
        self.assert_focus("[role=grid]")
        self.browser.press("m", "ArrowDown", "Enter")
        self.assertEqual(self.text(".chip"), "Ignore: eval")
        self.assert_command_line_agrees()

    def test_the_menu_means_what_the_options_do(self):
        self.show(self.stacks(STACKS), tab="symbol?focus=eval")
        self.browser.click(".body .row", button="right")
        self.browser.click("#menu :nth-child(3)")
        self.assertEqual(self.table("Children", "Self", "Symbol"),
                         [("50.00%", "50.00%", "eval"), ("50.00%", "0.00%", "main")])
        self.assert_command_line_agrees()

    def test_names_stay_text_in_a_shell(self):
        name = "it's $(echo x) `echo y` \\' a*[b](c)!"
        self.show(*self.named(["top", name], ["top", "other"]), tab="symbol")
        self.search("echo")
        self.browser.press("Enter", "ArrowDown", "m", "Enter", "Escape")
        self.assertEqual(self.browser.evaluate("document.querySelectorAll('.body .row').length"), 2)
        self.browser.click("#command")
        line = self.browser.evaluate("document.querySelector('#command-text').value")
        self.assertIn("--symfs", self.text("#command-notes"))
        words = subprocess.run(["sh", "-c", f"printf '%s\\n' {line}"], text=True, check=True,
                               capture_output=True).stdout.splitlines()
        self.assertEqual(self.periods(words[3], "symbol", *words[-2:], "--symfs", self.folder),
                         {f"[.] {name}": 1})

    def test_names_have_room_and_differ(self):
        long = "app::detail::sorter<std::map<std::basic_string<char, std::traits<char> >, " \
               "std::pair<{}, int> > >::insert"
        deep = [f"level{i}" for i in range(60)]
        data, *options = self.named([long.format("float")], [long.format("double")], deep, deep,
                                    deep)
        self.show(data, *options, "--base", data, tab="symbol?search=sorter", width=640)
        self.assertGreaterEqual(self.browser.box(".head .main")["width"], 320)
        self.assertRegex("|".join(sorted(self.browser.texts(".body .name"))),
                         r"^[^|]*insert …double[^|]*\|[^|]*insert …float")
        self.focus(".grid")
        self.browser.press("ArrowDown")
        self.assertIn(self.text("#told b"), [long.format("float"), long.format("double")])
        self.tab("top-down")
        self.focus(".grid")
        self.browser.press("End")
        lefts = self.browser.evaluate("""[...document.querySelectorAll('.body .name')].filter(
            name => name.title.startsWith('level')).map(name => name.getBoundingClientRect().x)""")
        self.assertIn("level59", self.browser.texts(".body .name"))
        self.assertEqual(lefts, sorted(set(lefts)))

    def test_the_search_box_stays_where_it_is(self):
        for width in 640, 900, 1000:
            self.show(self.stacks(STACKS), width=width)
            before = self.browser.box("#search")
            self.search("eval")
            after = self.browser.box("#search")
            self.assertEqual((after["x"], after["y"]), (before["x"], before["y"]))
            self.assertGreater(after["width"], 100)

    def test_source_is_of_the_copy_that_was_zoomed_to(self):
        program = self.compile(TWICE_INLINED)
        data = self.recording(Event(fields=CHAINS))
        program.map_into(data, PID)
        for function, period in ("hot", 3), ("cold", 1):
            data.sample(PID, program.line(function, "app.c:2"), period=period)
        self.show(data)
        self.browser.click(self.flame_point(0.9, 2))
        self.browser.click(".to-source")
        self.assertEqual(self.text(".detail .toolbar .name"), "cold")
        self.assertEqual(self.text(".source .body [aria-selected=true] .number"), "2")
        self.search("hot")
        self.assertEqual(self.text(".detail .toolbar .name"), "hot")
        self.assertIn("function=hot&", self.address_shown())

    def test_a_thread_that_calls_exec_is_one(self):
        data = self.recording(Event(fields=CHAINS))
        data.sample(PID, KERNEL_TEXT, time=9 * SECOND)
        data.comm(PID, "cc1", exec=True, time=9 * SECOND + 1)
        data.sample(PID, KERNEL_TEXT, time=9 * SECOND + 2)
        self.show(data)
        self.assertEqual(self.text("#lanes div"), "cc1 10")
        self.choose("thread", "app ×1")
        self.assertRegex(self.text("#summary"), "^1 of 2 samples")

    def test_wall_time_has_states_and_wakers(self):
        self.show(*contention(self).arguments()[1:], "--wall")
        self.assertEqual(self.text("#lanes div"), "app 10|holder 11|idle 12")
        box = self.browser.box("#heat")
        self.browser.hover((box["x"] + box["width"] * 39.5 / 50, box["y"] + 5))
        self.assertEqual(self.text("#tooltip > div"),
                         "app 10|2.039 s to 2.040 s|sleeping (futex) 1 ms|woken by holder 11")
        self.focus("#from")
        self.browser.evaluate("document.querySelector('#from').select()")
        self.browser.type("2,020")
        self.browser.press("Enter")
        self.tab("symbol")
        self.assertIn("period 80,000,000", self.text("#summary"))
        self.assertIn(("30.00%", "parse"), self.table("Children", "Symbol"))

    def test_a_verdict_opens_on_the_regression(self):
        self.show_verdict()
        self.assertRegex(self.text(".verdict h2"), "^FAIL: ")
        self.assertRegex(self.text(".regressed h3"), "^Regressed: parse")
        self.assertRegex(self.text(".regressed p"), r"\+50.0% \(\+[\d.]+% to \+[\d.]+%\)")
        self.assertRegex(self.text(".regressed .path code"), r"^main\|parse")
        self.assertRegex(self.text(".regressed .lines li"), r"^app.c:2 .* → ")
        self.browser.click(".regressed .in-flame")
        self.assertEqual(self.text("#found"), "25.00% → 31.82% matched")


class SharingInFirefox(Sharing):
    program_of_browser = "firefox-esr"


class Accessibility(ReviewTest):
    def test_every_part_of_the_page(self):
        self.show(DEMO, *DEMO_OPTIONS, "--comms", "primes,absent", tab="flame?hide=x", height=600)
        self.assert_accessible()
        for tab in "top-down", "source":
            self.tab(tab)
            self.focus(".grid")
            self.browser.press("ArrowDown")
            self.assert_accessible()
            self.browser.click("#theme")
        for opener in ".more", "#command", "#help":
            self.browser.click(opener)
            self.assert_accessible()
            self.browser.press("Escape")
            self.assertEqual(self.browser.texts("dialog[open], #menu:not([hidden])"), [])

    def test_a_verdict_and_its_comparison(self):
        self.show_verdict()
        self.assert_accessible()
        self.load("#symbol?search=e", width=640, dark=True)
        self.assert_accessible()


class Written(GateTest):
    def head(self):
        packed = re.search(r'type="text/plain">([^<]*)', (self.folder / "x.html").read_text())[1]
        return json.loads(gzip.decompress(base64.b64decode(packed)).split(b"\n")[0])

    def test_samples_of_wall_time_are_those_of_report(self):
        for view in "--off-cpu", "--wall", "--critical-path":
            arguments = *contention(self).arguments(), view
            self.perfsift("export", *arguments, "-o", "x.html")
            self.assertEqual(sum(event["samples"] for event in self.head()["events"]), sum(
                int(row[0]) for row in self.rows(*arguments[1:], "--no-children", "-s", "comm",
                                                 "-F", "sample,comm")))

    def test_the_command_line_names_no_path_and_nothing_that_was_hidden(self):
        self.perfsift("export", "-i", self.stacks(STACKS), "--hide", "parse", "--no-inline",
                      "--comms", f"file://{self.write('list', 'app')}", "--max-stack", 9,
                      "--symfs", "/", "--annotate", 0, "-o", "x.html")
        self.assertEqual(self.head()["command"], {
            "base": [], "inputs": ["input2.data"], "withheld": ["comms", "hide", "symfs"],
            "options": ["max-stack", "9", "no-inline", None], "prefersBranches": False})

    def test_code_has_its_samples_however_many_hotter_functions_lack_code(self):
        data = self.stacks({"main": 1})
        data.mmap2(PID, 0x7e0000000000, 0x10000, "//anon", 0x7e0000000000)
        addresses = range(0x7e0000000000, 0x7e0000000090, 16)
        self.write(f"tmp/perf-{PID}.map", "".join(f"{at:x} 10 jit{at}\n" for at in addresses))
        for at in addresses:
            data.sample(PID, at, period=100)
        self.write(str(self.app.path).lstrip("/"), Path(self.app.path).read_bytes())
        self.perfsift("export", "-i", data, "--symfs", self.folder, "--annotate", 1, "-o", "x.html")
        head = self.head()
        self.assertEqual(len(head["gaps"]), len(addresses))
        self.assertEqual([listing["costs"] for listing in head["listings"]], [[[0, 1, 1, 1, 1]]])

    def test_a_verdict_is_withdrawn_but_an_export_is_kept(self):
        base = self.runs_of(USUAL)
        self.perfsift(*self.sides(base, self.runs_of(USUAL)), "-o", "x.html")
        self.assertRegex(self.head()["verdict"]["headline"], "^PASS")
        self.perfsift(*self.sides(base, "absent.data"), "-o", "x.html", status=2)
        self.assertRegex(self.head()["verdict"]["headline"], "^NO VERDICT.*absent.data")
        self.perfsift("export", "-i", base[0], "-o", "x.html")
        self.perfsift("gate", "-o", "x.html", "--wrong", status=2)
        self.assertNotIn("verdict", self.head())
