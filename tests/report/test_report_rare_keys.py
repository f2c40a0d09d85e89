"""The keys that few recordings have, those that sum up a row, and the views of branches."""
import json
import re

from support.perfwriter import SECOND, Branch, Event, Recording
from support.scene import PID, SceneTest

ANY_BRANCH = 8
LOAD, STORE = 2, 4
L1_HIT, L3_HIT, RAM_HIT, L1_MISS = (bits << 5 for bits in (0xa, 0x42, 0x82, 0xc))
TLB_HIT, TLB_MISS = 0xa << 26, 0x14 << 26


def weights(first, second, third):
    return first | second << 32 | third << 48


class Keys(SceneTest):
    def setUp(self):
        super().setUp()
        self.data = self.recording(Event(
            fields="ip tid time cpu period addr weight_struct data_src transaction phys_addr "
                   "data_page_size code_page_size"))
        self.data.mmap2(PID, 0x1000, 0x1000, "[heap]", executable=False)
        self.data.comm(PID, "pool-12-thread3", tid=11)
        self.data.feature("nrcpus", self.data.pack("II", 2, 2))
        self.data.feature(13, self.data.pack("6I", 0, 0, 0, 0, 0, 7))
        self.data.sample(PID, self.app["main"], count=3, addr=0x1008, phys_addr=0x5008,
                         weight_struct=weights(10, 1, 2), data_src=LOAD | L1_HIT | TLB_HIT,
                         data_page_size=4096, code_page_size=4096)
        self.data.sample(PID, self.app["main"], tid=11, cpu=1, addr=0x1048, phys_addr=0x9048,
                         weight_struct=weights(100, 4, 5), data_src=STORE | RAM_HIT | TLB_MISS,
                         data_page_size=2 << 20, transaction=2 | 4 | 32 | 0xff << 32)

    def test_keys_that_divide_rows(self):
        for key, first, second in (
                ("phys_daddr", "0x5008", "0x9048"),
                ("dcacheline", "[.] 0x0000000000001000", "[.] 0x0000000000001040"),
                ("data_page_size", "4K", "2M"), ("code_page_size", "4K", "N/A"),
                ("socket", "000", "007"), ("comm_nodigit", "app", "pool-<N>-thread<N>"),
                ("local_retire_lat", "2", "5"), ("retire_lat", "6", "5"),
                ("local_p_stage_cyc", "2", "5"), ("p_stage_cyc", "6", "5")):
            self.assertEqual(self.periods(self.data, key), {first: 3, second: 1}, key)
        self.assertEqual(self.periods(self.data, "addr"), {hex(self.app["main"]): 4})
        self.assertIn("25.00%  TX SYNC CON :ff\n", self.report(self.data, "-s", "transaction"))
        self.assertEqual(self.periods(self.data, "symbol_iaddr"), self.periods(self.data, "symoff"))
        self.assertEqual(self.periods(self.data, "socket", "--socket-filter", "7"), {"007": 1})

    def test_the_size_of_a_mapping(self):
        data = self.recording()
        data.mmap2(PID, 0x1000, 0x3000, "/gone")
        data.sample(PID, 0x1001)
        self.assertEqual(self.periods(data, "dso_size"), {"12288": 1})

    def test_summaries_do_not_divide_rows(self):
        self.assertEqual(
            self.rows(self.data, "-s", "sym,weight1,weight2,op,cache,memory,dtlb"),
            [("100.00%", "[.] main", "32.5", "1.8", "Load 75.0%, Store 25.0%", "L1 75.0%",
              "RAM 25.0%", "L1-Hit 75.0%, Miss 25.0%")])
        table = json.loads(self.report(self.data, "-s", "weight3", "--format", "json"))
        self.assertEqual([row["weight3"] for row in table["events"][0]["rows"]], [2.8])

    def test_a_miss_is_no_access_to_that_cache(self):
        self.data.sample(PID, self.app["leaf"], data_src=LOAD | L1_MISS)
        self.data.sample(PID, self.app["leaf"], data_src=LOAD | L3_HIT)
        self.assertIn(("[.] leaf", "L3 50.0%"), self.rows(self.data, "-F", "sym,cache"))

    def test_the_highest_mean_comes_first_and_a_hierarchy_has_those_of_its_sums(self):
        self.assertEqual(self.rows(self.data, "-F", "weight1,cpu"), [("100.0", "001"),
                                                                     ("10.0", "000")])
        self.assertRegex(self.report(self.data, "-H", "-s", "dso,weight1,cpu"), r"app +32\.5\n")

    def test_a_label_keeps_its_name(self):
        path = self.write("a.data", self.data)
        self.perfsift("export", "-i", path, "-o", "a.pb.gz", "--label", "cache=cold",
                      "--label", "code=new")
        self.assertRegex(self.perfsift("report", "-i", "a.pb.gz", "-scache,code,weight1").stdout,
                         r"100\.00% +cold +new +32\.5")

    def test_a_key_that_is_left_out_says_why(self):
        self.assert_refused("report", "-i", self.write("a.data", self.data), "-s", "simd",
                            naming="key of perf.*Arm SPE")

    def test_nanoseconds(self):
        data = self.recording()
        data.sample(PID, 1, time=2 * SECOND + 5)
        self.assertEqual(self.periods(data, "time", "--ns"), {"2.000000000": 1})


class Branches(SceneTest):
    def setUp(self):
        super().setUp()
        self.data = self.recording(Event(fields="ip tid time period callchain branch_stack",
                                         branch_sample_type=ANY_BRANCH))
        self.data.feature("branch_stack")
        main, parse, leaf = map(self.app.start, ("main", "parse", "leaf"))
        for cycles in 10, 30:
            self.data.sample(PID, leaf + 1, callers=[parse + 5], branches=[
                Branch(parse + 4, leaf, cycles=cycles),
                Branch(main + 2, parse, mispredicted=True, cycles=5)])

    def test_addresses(self):
        self.assertEqual(self.periods(self.data, "addr_from,addr_to"),
                         {("[.] parse+0x4", "[.] leaf+0x0"): 2,
                          ("[.] main+0x2", "[.] parse+0x0"): 2})

    def test_history_lies_between_a_sample_and_its_callers(self):
        text = self.report(self.data, "--branch-history", "--raw-stacks",
                           "-g", "folded,function,count")
        self.assertRegex(text, r"\[\.\] leaf +app +50\.00% +0 +12\.5\n")
        self.assertIn("\n2 leaf;leaf;parse;parse;main;parse\n", text)

    def test_the_target_of_a_return_has_its_own_line(self):
        app = self.compile("void f(void) {}\nint main(void) {\nf();\nf();\n}\n", name="lines")
        after_call = app.line("main", "lines.c:4")
        data = Recording(*self.data.events)
        app.map_into(data, PID)
        data.sample(PID, app.start("f"), callers=[after_call],
                    branches=[Branch(app.start("f"), after_call)])
        text = self.report(data, "--branch-history", "--raw-stacks", "-g", "folded,address")
        self.assertRegex(text, r";main lines.c:4;f lines.c:1;main lines.c:3\n")

    def test_blocks_weigh_their_cycles(self):
        text = self.report(self.data, "--total-cycles")
        self.assertRegex(text, r"Sampled Cycles% +Sampled Cycles +Avg Cycles% +Avg Cycles +\[Prog")
        self.assertEqual(re.findall(r"^ +(\S+%) +(\d+) +(\S+%) +(\d+) +\[(\S+) -> ", text, re.M)[1],
                         ("20.00%", "10", "10.00%", "5", "?"))
        self.assertRegex(text, r"80\.00% +40 +40\.00% +20 +\[[^?]+ -> .+\] +app\n")
        self.assertNotIn("no weight", self.perfsift("report", "-i", self.write("a.data", self.data),
                                                    "--total-cycles").stderr)
        self.assertEqual(self.periods(self.data, "sym", "--total-cycles"),
                         {"[.] parse": 40, "[.] main": 10})

    def test_what_lacks_the_order_or_the_cycles_says_so(self):
        self.perfsift("export", "-i", self.write("a.data", self.data), "-o", "a.pb.gz")
        plain = self.write("b.data", self.stacks({"main": 1}))
        for option in "--branch-history", "--total-cycles":
            self.assert_refused("report", "-i", "a.pb.gz", option, naming="order of branches")
            self.assert_refused("report", "-i", plain, option, naming="no branch stacks")
        data = self.recording(Event(fields="ip tid time period branch_stack"))
        data.sample(PID, 1, branches=[Branch(1, 2)])
        self.assertIn("have no cycles", self.perfsift(
            "report", "-i", self.write("c.data", data), "--total-cycles").stderr)
