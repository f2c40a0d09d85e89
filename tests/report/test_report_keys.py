"""The sort keys."""
from support.harness import TestCase
from support.perfwriter import SECOND, Branch, Event, Recording
from support.scene import PID, SceneTest, functions


class Keys(SceneTest):
    def test_default_rows_weigh_periods_and_break_ties_by_key(self):
        data = self.recording()
        data.sample(PID, self.app["parse"], count=2)
        data.sample(PID, self.app["emit"], period=2)
        data.sample(PID, self.lib["inflate"], period=6)
        self.assertEqual(self.rows(data), [("60.00%", "app", "libz.so", "[.] inflate"),
                                           ("20.00%", "app", "app", "[.] emit"),
                                           ("20.00%", "app", "app", "[.] parse")])
        self.assertEqual(self.rows(data, "-s", "dso,comm"),
                         [("60.00%", "libz.so", "app"), ("40.00%", "app", "app")])
        self.assertEqual(self.rows(data, "-s", "dso", "-F", "dso,sample"),
                         [("app", "3"), ("libz.so", "1")])

    def test_a_sample_without_a_period_has_the_events(self):
        data = self.recording(Event(fields="ip tid time", period=250))
        data.sample(PID, self.app["main"], count=4)
        self.assertEqual(self.periods(data, "dso"), {"app": 1000})

    def test_cpu(self):
        data = self.recording(Event(fields="ip tid time cpu period"))
        for cpu in 0, 12, 12:
            data.sample(PID, 1, cpu=cpu)
        self.assertEqual(self.periods(data, "cpu"), {"000": 1, "012": 2})

    def test_symoff(self):
        data = self.recording()
        for offset in 0, 4, 4:
            data.sample(PID, self.app.start("eval") + offset)
        self.assertEqual(self.periods(data, "symoff"), {"[.] eval+0x0": 1, "[.] eval+0x4": 2})

    def test_time_is_cut_into_tenths_of_a_second(self):
        data = self.recording()
        for milliseconds in 0, 99, 100:
            data.sample(PID, 1, time=2 * SECOND + milliseconds * 10**6)
        self.assertEqual(self.periods(data, "time"), {"2.000000": 2, "2.100000": 1})
        self.assertEqual(self.periods(data, "time", "--time-quantum", "1s"), {"2.000000": 3})

    def test_cgroup(self):
        data = self.recording(Event(fields="ip tid time period cgroup"))
        for number, path in enumerate(["/web", "/batch/night"], 1):
            data.cgroup(number, path)
            data.sample(PID, 1, cgroup=number, period=number)
        self.assertEqual(self.periods(data, "cgroup"), {"/web": 1, "/batch/night": 2})

    def test_parent_is_the_innermost_frame_that_matches(self):
        data = self.stacks({"main;parse;leaf": 1, "main;parse;eval;leaf": 2, "main;leaf": 4})
        self.assertEqual(self.periods(data, "parent", "-p", "^(parse|eval)$"),
                         {"parse": 1, "eval": 2, "[other]": 4})
        self.assertEqual(self.periods(data, "symbol", "-p", "^parse$", "-x"), {"[.] leaf": 3})

    def test_files_with_one_base_name_merge_unless_paths_are_asked_for(self):
        data = Recording()
        for pid, path in (1, "/missing/old/lib.so"), (2, "/missing/new/lib.so"):
            data.mmap2(pid, 0x1000, 0x1000, path)
            data.sample(pid, 0x1000, period=pid)
        self.assertEqual(self.periods(data, "dso"), {"lib.so": 3})
        self.assertEqual(self.periods(data, "dso", "--full-paths"),
                         {"/missing/old/lib.so": 1, "/missing/new/lib.so": 2})

    def test_overloads_keep_a_row_each(self):
        program = self.compile("namespace ns { void f(int) {} void f(char) {} }\n"
                               + functions("main"), suffix=".cc")
        data = Recording()
        program.map_into(data, PID)
        data.sample(PID, program["_ZN2ns1fEi"], period=3)
        data.sample(PID, program["_ZN2ns1fEc"], period=1)
        self.assertEqual(self.rows(data, "-s", "sym"),
                         [("75.00%", "[.] ns::f(int)"), ("25.00%", "[.] ns::f(char)")])
        self.assertEqual(self.periods(data, "symbol", "--no-demangle"),
                         {"[.] _ZN2ns1fEi": 3, "[.] _ZN2ns1fEc": 1})


class Branches(SceneTest):
    def setUp(self):
        super().setUp()
        self.data = self.recording(Event(fields="ip tid time period branch_stack"))
        self.data.feature("branch_stack")
        call = Branch(self.app["main"], self.lib["inflate"], mispredicted=True, cycles=7)
        loop = Branch(self.app["eval"], self.app["eval"], cycles=2)
        self.data.sample(PID, self.app["leaf"], period=1000, branches=[call, loop, loop, loop])

    def test_each_branch_weighs_one(self):
        self.assertEqual(self.rows(self.data), [
            ("75.00%", "app", "app", "[.] eval", "[.] eval", "2"),
            ("25.00%", "app", "app", "[.] main", "[.] inflate", "7")])

    def test_keys(self):
        self.assertEqual(self.periods(self.data, "dso_to,mispredict"),
                         {("app", "N"): 3, ("libz.so", "Y"): 1})

    def test_no_branch_stack_reports_the_samples(self):
        self.assertEqual(self.periods(self.data, "symbol", "--no-branch-stack"), {"[.] leaf": 1000})


class Memory(SceneTest):
    def setUp(self):
        super().setUp()
        load, hit, miss = 2, 2, 4
        near = load | (hit | 0x8) << 5 | 2 << 19 | (hit | 0x8) << 26
        far = load | (hit | 0x40) << 5 | 0x10 << 19 | 2 << 24 | (miss | 0x10) << 26
        self.data = self.recording(Event(fields="ip tid time period addr weight data_src"))
        self.data.mmap2(PID, 0x1000, 0x1000, "[heap]", executable=False)
        self.data.sample(PID, self.app["main"], period=1, weight=5, data_src=near, addr=0x1000)
        self.data.sample(PID, self.app["main"], period=2, weight=90, data_src=far,
                         addr=self.lib.start("deflate"))

    def test_keys(self):
        for key, near, far in [("weight", "5", "90"), ("mem", "L1 hit", "L3 hit"),
                               ("tlb", "L1 hit", "L2 miss"), ("snoop", "None", "HitM"),
                               ("locked", "No", "Yes"), ("dso_daddr", "[heap]", "libz.so")]:
            with self.subTest(key):
                self.assertEqual(self.periods(self.data, key), {near: 1, far: 2})

    def test_weight_is_the_total_of_a_row_and_local_weight_that_of_a_sample(self):
        self.data.sample(PID, self.app["main"], period=8, weight=5, data_src=0, addr=0)
        self.assertEqual(self.periods(self.data, "local_weight,weight"),
                         {("5", "10"): 9, ("90", "90"): 2})

    def test_mem_mode_weighs_by_latency(self):
        self.assertCountEqual(self.rows(self.data, "--mem-mode", "-s", "mem", "-F", "overhead,mem"),
                              [("94.74%", "L3 hit"), ("5.26%", "L1 hit")])

    def test_data_symbol(self):
        self.assertRegex(self.rows(self.data, "-s", "symbol_daddr")[0][1], r"^\[\.\] deflate\b")


INLINED = {
    "lib/inner.h": """static inline __attribute__((always_inline)) void bump(void) {
        counter += 1;
    }""",
    "lib/middle.h": """static inline __attribute__((always_inline)) void step(void) {
        bump();
    }""",
    "app.c": """volatile int counter;
    #include "lib/inner.h"
    #include "lib/middle.h"
    void first(void) {
        step();
        counter = 0;
    }
    void second(void) {
        bump();
    }
    int main(void) {
        first();
        second();
    }""",
}


class Source(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.program = program = cls.compile(INLINED)
        cls.data = Recording(Event(fields="ip tid time period callchain"))
        program.map_into(cls.data, PID)
        # The call to first() returns to the first instruction of the line after it.
        returns = {"first": program.line("main", "app.c:13"),
                   "second": program.line("main", "app.c:13") + 1}
        for period, function, position in [(1, "first", "inner.h:2"), (2, "second", "inner.h:2"),
                                           (4, "first", "app.c:6")]:
            cls.data.sample(PID, program.line(function, position), period=period,
                            callers=[returns[function]])

    def folded(self, *options):
        return self.report(self.data, "-q", "--no-children", "-s", "dso", *options).splitlines()

    def test_keys(self):
        for key, periods in {
            "symbol": {"[.] first": 5, "[.] second": 2},
            "srcline": {"inner.h:2": 3, "app.c:6": 4},
            "srcline_outer": {"app.c:5": 1, "app.c:9": 2, "app.c:6": 4},
            "srcfile": {"app.c": 7},
            "srcfile_leaf": {"inner.h": 3, "app.c": 4},
        }.items():
            with self.subTest(key):
                self.assertEqual(self.periods(self.data, key), periods)

    def test_an_inlined_function_has_one_row_wherever_it_was_inlined(self):
        periods = self.periods(self.data, "inline")
        self.assertEqual([period for name, period in periods.items() if "bump" in name], [3])

    def test_full_source_path(self):
        self.assertEqual(self.periods(self.data, "srcfile", "--full-source-path"),
                         {str(self.program.path.parent / "app.c"): 7})

    def test_chains_show_inlined_functions_unless_told_not_to(self):
        self.assertIn("1 main;first;step (inlined);bump (inlined)",
                      self.folded("-g", "folded,caller,period"))
        self.assertIn("5 main;first", self.folded("-g", "folded,caller,period", "--no-inline"))

    def test_a_caller_is_placed_at_its_call_and_not_after_it(self):
        self.assertIn("4 main app.c:12;first app.c:6",
                      self.folded("-g", "folded,caller,period,srcline"))

    def test_without_debug_information_a_line_is_an_offset(self):
        program = self.compile(functions("main"), "-g0")
        data = Recording()
        program.map_into(data, PID)
        data.sample(PID, program.start("main") + 4, period=1)
        data.sample(PID, 1, period=2)
        self.assertEqual(self.periods(data, "srcline"), {"main+4": 1, "??:0": 2})
