"""The HTML report's views, driven as a person would drive it."""
import re

from support.harness import DEMO, DEMO_OPTIONS
from support.page import PageTest
from support.perfwriter import Event, Recording
from support.scene import CHAINS, KERNEL_TEXT, PID

STACKS = {"main;parse;leaf": 40, "main;eval;eval;leaf": 30, "main;eval": 20, "main;inflate": 10}
KEY_TITLES = {"symbol": "Symbol", "srcfile": "Source file", "dso": "Shared object"}


class Page(PageTest):
    def assert_tables_equal_report(self, recording, *arguments):
        for key, title in KEY_TITLES.items():
            self.tab(key)
            rows = self.rows(recording, *arguments, "--children", "-s", key,
                             "-F", f"overhead_children,overhead,sample,period,{key}")
            expected = [(*numbers, re.sub(r"^\[.\] | \(inlined\)$", "", name) or "[unknown]")
                        for *numbers, name in rows]
            shown = [(*(number.replace(",", "") for number in numbers), name) for *numbers, name
                     in self.table("Children", "Self", "Samples", "Period", title)]
            # Where report has a row for each address without a symbol, the page has one for all.
            unnamed = re.compile(r"0x|0{16}|\[" if key == "symbol" else "$^")
            self.assertTrue(shown)
            self.assertCountEqual([row for row in shown if not unnamed.match(row[-1])],
                                  [row for row in expected if not unnamed.match(row[-1])])

    def test_tables_equal_report(self):
        for arguments in (), ("--dsos", "app"), ("--max-stack", "2"):
            with self.subTest(arguments):
                self.show(self.stacks(STACKS), *arguments)
                self.assert_tables_equal_report(self.stacks(STACKS), *arguments)

    def test_tables_equal_report_with_inlined_calls(self):
        self.show(DEMO, *DEMO_OPTIONS, height=2000)
        self.assert_tables_equal_report(DEMO, *DEMO_OPTIONS)
        self.tab("symbol")
        self.assertIn("inlined", self.browser.texts(".badge"))
        innermost = {name: share for share, name in self.table("Innermost", "Symbol")}
        share, name = self.rows(DEMO, *DEMO_OPTIONS, "--no-children", "-s", "inline")[0]
        self.assertEqual(innermost[name.removeprefix("[.] ")], share)

    def test_large_periods_and_ties_are_written_as_report_writes_them(self):
        data = self.stacks({"main;parse": 2**40, "main;eval": 31 * 2**40})
        self.show(data)
        self.assert_tables_equal_report(data)

    def test_flame_graph_zooms_and_reverses(self):
        self.show(self.stacks(STACKS))
        self.assertEqual(self.flame_tip(0.2, 2),
                         "eval|50.00% · 2 samples · self 20.00%|app.c · app")
        self.assertEqual(self.flame_tip(0.95, 3), "")
        self.browser.click(self.flame_point(0.7, 2))
        self.assertEqual(self.text(".zoom"), "40.00% in parse")
        self.assertRegex(self.flame_tip(0.95, 3), r"^leaf\|40.00%")
        self.browser.click(".zoom + button")
        self.assertRegex(self.flame_tip(0.95, 2), r"^inflate\|10.00%")
        self.browser.click(".reverse")
        self.assertRegex(self.flame_tip(0.1, 1), r"^leaf\|70.00%")
        self.assertRegex(self.flame_tip(0.1, 2), r"^parse\|40.00%")

    def test_search_marks_flames_and_counts_a_stack_once(self):
        self.show(self.stacks(STACKS))
        before = self.flame_colour(0.2, 2)
        self.browser.press("/")
        self.browser.type("EVA")
        self.assertEqual(self.text("#found"), "50.00% matched")
        self.assertNotEqual(self.flame_colour(0.2, 2), before)
        self.assertEqual([self.flame_colour(x, 2)[3] == 255 for x in (0.2, 0.7)], [True, False])
        for query, outcome in (("/^(leaf|eval)$/", "90.00% matched"), ('"eva"', "no match"),
                               ("/(/", "invalid pattern")):
            self.search(query)
            self.assertEqual(self.text("#found"), outcome)

    def test_trees_open_by_mouse_and_keys(self):
        self.show(self.stacks(STACKS), tab="top-down")
        self.assertEqual(self.table("Total", "Self", "Function"), [
            ("100.00%", "0.00%", "main"), ("50.00%", "20.00%", "eval"),
            ("40.00%", "0.00%", "parse"), ("10.00%", "10.00%", "inflate")])
        self.tab("bottom-up")
        roots = [("70.00%", "leaf"), ("20.00%", "eval"), ("10.00%", "inflate")]
        self.assertEqual(self.table("Total", "Function"), roots)
        self.browser.click(".body .row")
        self.assertEqual(self.table("Total", "Function")[:4], [
            ("70.00%", "leaf"), ("40.00%", "parse"), ("40.00%", "main"), ("30.00%", "eval")])
        self.browser.press("ArrowLeft")
        self.assertEqual(self.table("Total", "Function"), roots)

    def test_a_symbol_leads_to_its_callers_and_callees(self):
        self.show(self.stacks(STACKS), tab="symbol")
        self.search("ev")
        self.assertEqual(self.table("Symbol"), [("eval",)])
        self.browser.click(".body .row")
        self.assertEqual(self.table("Total", "Function"), [("50.00%", "eval"), ("50.00%", "main")])
        self.tab("top-down")
        self.assertEqual(self.table("Total", "Function"),
                         [("50.00%", "eval"), ("30.00%", "eval"), ("30.00%", "leaf")])

    def test_columns_sort_both_ways(self):
        self.show(self.stacks(STACKS), tab="symbol")
        for heading, order in ((None, "leaf eval inflate main parse"),
                               (":nth-child(2)", "main leaf eval parse inflate"),
                               (":nth-child(2)", "inflate parse eval leaf main"),
                               (".main", "eval inflate leaf main parse")):
            if heading:
                self.browser.click(f".head > {heading}")
            self.assertEqual([name for name, in self.table("Symbol")], order.split())

    def test_a_range_filters_every_view(self):
        self.show(self.two_phases())
        self.drag(0.99, 0.5)
        self.assertRegex(self.text("#summary"), "^8 of 15 samples")
        self.assertRegex(self.flame_tip(0.1, 2), r"^eval\|75.00% · 4 samples")
        for tab, first in ("top-down", [("100.00%", "main")]), ("bottom-up", []):
            self.tab(tab)
            self.assertEqual(self.table("Total", "Function")[:len(first) + 2],
                             [*first, ("75.00%", "eval"), ("25.00%", "emit")])
        start, end = (float(time) for time in re.findall(r"[\d.]+", self.text("#span")))
        self.tab("symbol")
        self.assertEqual(
            {f"[.] {name}": int(period) for name, period in self.table("Symbol", "Period")[:-1]},
            self.periods(self.two_phases(), "symbol", "--time", f"{start:.3f},{end:.3f}"))
        self.browser.click("#span")
        self.assertRegex(self.text("#summary"), "^15 samples")

    def test_choice_of_thread_and_event(self):
        self.show(self.two_phases(), tab="bottom-up")
        self.choose("thread", "worker ×2")
        self.assertEqual(self.table("Total", "Function"), [("75.00%", "eval"), ("25.00%", "emit")])
        self.assertEqual(self.text("#lanes div"), "worker 11|worker 12")
        self.choose("thread", "worker 12")
        self.assertEqual(self.table("Samples", "Function"), [("5", "emit"), ("5", "main")])
        self.choose("event", "faults")
        self.assertEqual(self.table("Total", "Function"), [("100.00%", "leaf")])
        self.assertRegex(self.text("#summary"), "^1 sample of faults · period 7")

    def test_long_tables_scroll(self):
        count = 500
        data = self.recording()
        data.kernel_map(KERNEL_TEXT, 0x100000)
        for i in range(count):
            data.sample(PID, KERNEL_TEXT + 16 * i + 16, period=count - i)
        self.show(data, *self.kallsyms((KERNEL_TEXT, "T _text"), *(
            (KERNEL_TEXT + 16 * i + 16, f"T f{i}") for i in range(count + 1))))
        self.assertLess(len(self.table("Symbol")), 50)
        self.browser.evaluate("document.querySelector('.grid').scrollTop = 1e6")
        self.browser.settle()
        self.assertEqual(self.table("Symbol", "Period")[-1], (f"f{count - 1}", "1"))
        self.search('"f7"')
        self.assertEqual(self.table("Symbol"), [("f7",)])
        self.assertEqual(self.text(".badge"), "kernel")

    def test_kinds_of_frames_differ(self):
        data = self.recording(Event(fields=CHAINS))
        data.kernel_map(KERNEL_TEXT, 0x1000)
        data.mmap(PID, 0x1000, 0x1000, "/absent/jitted-10-1.so")
        data.sample(PID, KERNEL_TEXT, callers=[0x1010, self.address("main")])
        self.show(data)
        self.assertEqual(self.text(".legend"), "User|Kernel|JIT")
        strongest = [max(range(3), key=self.flame_colour(0.5, depth).__getitem__)
                     for depth in (1, 2, 3)]
        self.assertEqual(strongest, [0, 1, 2], "red, green and blue")

    def test_without_times_or_stacks(self):
        data = self.recording(Event(fields="ip tid period"))
        data.sample(PID, self.address("leaf"), period=3)
        self.show(data)
        self.assertEqual(self.table("Self", "Symbol"), [("100.00%", "leaf")])
        self.assertIn("no times", self.text("#summary"))
        self.assertEqual(self.text("#caveats"), "no call stacks")
        self.assertEqual(self.browser.box("#heat")["width"], 0)
        self.tab("flame")
        self.assertRegex(self.flame_tip(0.5, 1), r"^leaf\|100.00%")

    def test_a_stored_profile_has_the_same_tables_and_no_heat_map(self):
        self.perfsift("export", "-i", self.stacks(STACKS), "-o", "x.pb.gz")
        self.show("x.pb.gz")
        self.assertIn("no times", self.text("#summary"))
        self.assert_tables_equal_report(self.stacks(STACKS))

    def test_partial_stacks_are_told(self):
        stack_pointer_and_ip = 1 << 7 | 1 << 8
        data = self.recording(Event(fields=CHAINS + " regs_user stack_user", stack_user=8,
                                    regs_user=stack_pointer_and_ip))
        data.sample(PID, 0x1000, chain=[], regs_user=[0x7000, 0x1000], stack=bytes(8))
        self.show(data)
        self.assertEqual(self.text("#caveats"), "100.00% of stacks partial")

    def test_without_samples(self):
        self.show(self.stacks(STACKS), "--comms", "absent")
        self.assertIn("no samples", self.text("#status"))

    def test_lost_samples_are_told(self):
        data = self.stacks(STACKS)
        data.lost_samples(5)
        self.show(data)
        self.assertEqual(self.text("#caveats"), "5 samples lost")
        self.assertIn("lost", self.text("#warning-list"))

    def test_hostile_names_stay_text(self):
        hostile = "</script><img/src/onerror=alert(1)>\"';]]>="
        data = Recording(Event(hostile, CHAINS))
        data.comm(PID, b"<b>\x1b[31m\n\xff")
        data.mmap(PID, 0x1000, 0x1000, "/<svg onload=alert(1)>")
        data.kernel_map(KERNEL_TEXT, 0x1000)
        data.sample(PID, KERNEL_TEXT + 16, callers=[0x1010])
        self.show(self.write("<i>.data", data), *self.kallsyms(
            (KERNEL_TEXT, "T _text"), (KERNEL_TEXT + 16, f"T {hostile}"),
            (KERNEL_TEXT + 0x1000, "T _etext")))
        self.assertEqual(self.text("#title"), "<i>.data")
        self.assertEqual(self.text("#event"), hostile)
        self.assertEqual(self.text("#lanes"), rf"<b>\x1b[31m\x0a\xff {PID}")
        self.assertIn(hostile, self.flame_tip(0.5, 2))
        self.tab("top-down")
        self.assertEqual(self.table("Function"), [("[<svg onload=alert(1)>]",), (hostile,)])
        self.assertEqual(self.browser.texts("img, svg, i, #lanes b"), [])

    def test_the_policy_lets_nothing_load(self):
        self.show(self.stacks(STACKS))
        self.assertEqual(self.browser.evaluate(
            "fetch('data:,text').then(() => 'loaded', () => 'refused')"), "refused")
        self.browser.settle()
        self.assertIn("Content Security Policy", str(self.browser.errors))
        self.browser.errors.clear()

    def test_theme_follows_the_system_and_the_button(self):
        background = "getComputedStyle(document.body).backgroundColor"
        self.show(self.stacks(STACKS), dark=True)
        dark = self.browser.evaluate(background), self.flame_colour(0.2, 2)
        self.browser.click("#theme")
        self.assertEqual(self.browser.evaluate(background), "rgb(255, 255, 255)")
        self.assertNotEqual(dark[0], "rgb(255, 255, 255)")
        self.assertNotEqual(self.flame_colour(0.2, 2), dark[1])
        self.browser.click("#theme")

    def test_the_file_is_the_same_for_any_jobs(self):
        one, four = (self.perfsift("export", "--format", "html", "-i", DEMO, *DEMO_OPTIONS,
                                   "--jobs", jobs).stdout
                     for jobs in (1, 4))
        self.assertEqual(one, four)
