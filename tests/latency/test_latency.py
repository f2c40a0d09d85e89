"""What `latency` makes of calls once they are paired."""
import csv
import json
import random

from support.harness import parse_rows
from support.perfwriter import Event
from support.scene import PID, SceneTest
from support.tracing import FIELDS, Tracepoint, TraceRecording

START = 5 * 10**9
NESTED = "outer@0 inner@100 /inner@400 inner@500 /inner@600 /outer@1000 inner@2000 /inner@2050"


class LatencyTest(SceneTest):
    def calls(self, script, stack=()):
        """A recording of probes, from words such as "f@10" for an entry and "/f@30" for an exit."""
        steps = [word.rsplit("@", 1) for word in script.split()]
        names = sorted({name.lstrip("/") for name, _ in steps})
        data = self.start(TraceRecording(*(
            Tracepoint(f"probe_app:{name}{ending}",
                       [(f"unsigned long __probe_{field}", "Q") for field in fields], '""',
                       FIELDS + " callchain")
            for name in names for ending, fields in (("", ["ip"]),
                                                     ("__return", ["func", "ret_ip"])))))
        ip, *callers = map(self.address, stack or ["main"])
        for name, time in steps:
            index, is_exit = names.index(name.lstrip("/")), name.startswith("/")
            data.hit(2 * index + is_exit, PID, *[0x1000 + index, 0x2000][:1 + is_exit], ip=ip,
                     callers=callers, time=START + int(time))
        return data

    def text(self, script, *arguments, **options):
        return self.perfsift("latency", "-i", self.calls(script, **options), *arguments).stdout

    def json(self, script, *arguments, **options):
        return json.loads(self.text(script, "--format", "json", *arguments, **options))

    def assert_items(self, items, keys, expected):
        self.assertEqual([tuple(item[key] for key in keys.split()) for item in items], expected)

    def test_filters_that_pass_no_call_are_warned_of(self):
        arguments = "latency", "-i", self.calls(NESTED), "--pid"
        self.assertIn("none pass the filters", self.perfsift(*arguments, 7).stderr)
        self.assertEqual(self.perfsift(*arguments, PID).stderr, "")

    def test_rows_have_totals_shares_and_callers(self):
        result = self.json(NESTED)
        self.assertEqual((result["schema"], result["calls"], result["total_ns"]), (1, 4, 1050))
        self.assert_items(
            result["rows"], "name calls inclusive_ns exclusive_ns exclusive_percent min_ns p50_ns "
            "max_ns callers",
            [("outer", 1, 1000, 600, 57.1429, 1000, 1000, 1000, []),
             ("inner", 3, 450, 450, 42.8571, 50, 100, 300,
              [{"name": "outer", "calls": 2, "inclusive_ns": 400}])])

    def test_text_has_units_and_states_the_error(self):
        text = self.text(NESTED)
        self.assertIn("within 0.8%", text)
        self.assertEqual(parse_rows(text)[1:], [
            ("1", "1.00 µs", "95.24%", "600 ns", "57.14%", *["1.00 µs"] * 5, "outer"),
            ("3", "450 ns", "42.86%", "450 ns", "42.86%", "50 ns", "100 ns", *["300 ns"] * 3,
             "inner"),
            ("2", "400 ns", "from outer"), ("1", "50 ns", "from the top level")])
        self.assertNotIn("from", self.text(NESTED, "--brief"))

    def test_recursion_counts_once(self):
        self.assert_items(self.json("f@0 g@10 f@20 /f@50 /g@70 /f@100")["rows"],
                          "name calls inclusive_ns exclusive_ns",
                          [("f", 2, 100, 70), ("g", 1, 60, 30)])
        self.assert_items(self.json("f@0 f@20 /f@50")["rows"],
                          "calls inclusive_ns unpaired_entries", [(1, 30, 1)])

    def test_a_function_that_never_returns_has_a_row(self):
        self.assert_items(self.json("/g@0 f@10")["rows"],
                          "name calls p50_ns unpaired_entries unpaired_exits",
                          [("f", 0, None, 1, 0), ("g", 0, None, 0, 1)])
        self.assertEqual(parse_rows(self.text("f@10"))[1][-4:], ("-", "1", "0", "f"))

    def test_each_counter_has_the_same_columns(self):
        fields = FIELDS + " read"
        data = TraceRecording(*(event for name in ("f", "f__return") for event in (
            Tracepoint(f"probe_app:{name}", [], '""', fields),
            Event("cycles", fields, read_format="id group"))))
        for leader in 0, 2:
            data.events[leader].read_format = "id group"
            data.group(leader, 2)
        for time, (leader, cycles) in enumerate([(0, 100), (2, 130), (0, 200), (2, 2200)], 1):
            data.hit(leader, PID, time=time, read=[(100 + leader, time), (101 + leader, cycles)])
        text, as_json, as_csv = (self.perfsift("latency", "-i", data, "--format", name).stdout
                                 for name in ("text", "json", "csv"))
        self.assertRegex(text, r"# Counter cycles: 2,030 in all calls\n.*\n +2 +2,030 +100.00%")
        self.assert_items(json.loads(as_json)["rows"][0]["counters"], "name inclusive min p99",
                          [("cycles", 2030, 30, 2000)])
        self.assertEqual(next(csv.DictReader(as_csv.splitlines()))["cycles max"], "2000")

    def test_order_and_choice_of_rows(self):
        for arguments, names in ((["-s", "calls"], "inner outer"), (["-s", "p99"], "outer inner"),
                                 (["-s", "name", "-n", "1"], "inner"), (["out*"], "outer")):
            with self.subTest(arguments):
                self.assertEqual([row["name"] for row in self.json(NESTED, *arguments)["rows"]],
                                 names.split())

    def test_tree_has_ids_that_depend_on_the_path_alone(self):
        tree = self.json(NESTED, "--tree")["tree"]
        self.assert_items(tree, "name depth parent calls inclusive_ns",
                          [("outer", 0, None, 1, 1000), ("inner", 1, tree[0]["id"], 2, 400),
                           ("inner", 0, None, 1, 50)])
        self.assertEqual(len({path["id"] for path in tree}), 3)
        other = self.json("a@0 /a@1 outer@2 inner@3 /inner@4 /outer@5", "--tree", "inner")["tree"]
        self.assertEqual([path["id"] for path in other], [path["id"] for path in tree[:2]])
        self.assertIn(f"{tree[1]['id']}    inner\n", self.text(NESTED, "--tree"))

    def test_a_deep_tree_is_not_indented_without_end(self):
        script = " ".join(f"{'/' * (time >= 60)}f@{time}" for time in range(120))
        self.assertRegex(self.text(script, "--tree"), r"\w {82}\[59\] f\n")

    def test_histogram_holds_every_call(self):
        histogram, = self.json(NESTED, "--hist", "inner")["histogram"]
        self.assert_items([item for item in histogram["bins"] if item["calls"]], "from to calls",
                          [(48, 55, 1), (96, 111, 1), (256, 319, 1)])
        self.assertIn(("48 ns", "55 ns", "1", "33.33%", "#" * 40),
                      parse_rows(self.text(NESTED, "--hist", "inner")))

    def test_slowest_calls_are_the_longest_and_then_the_earliest(self):
        calls = list(zip(range(0, 300000, 1000), random.Random(1).choices(range(1, 90), k=300)))
        script = " ".join(f"f@{start} /f@{start + took}" for start, took in calls)
        self.assert_items(self.json(script, "--slowest", 9)["slowest"], "start_ns inclusive_ns",
                          [(START + start, took)
                           for start, took in sorted(calls, key=lambda call: -call[1])[:9]])

    def test_slowest_calls_have_threads_paths_and_stacks(self):
        arguments, stack = ("--slowest", 1, "inner"), ["inflate", "parse", "main"]
        slowest = self.json(NESTED, *arguments, stack=stack)["slowest"]
        self.assert_items(slowest, "comm tid path", [("app", PID, ["outer", "inner"])])
        self.assert_items(slowest[0]["stack"], "symbol dso",
                          [("inflate", "libz.so"), ("parse", "app"), ("main", "app")])
        self.assertRegex(self.text(NESTED, *arguments, stack=stack),
                         r"300 ns  inner  at 5.000000100  in app 10/10\n"
                         r" +path +\w{16}  outer > inner\n +stack  inflate  in libz.so\n")

    def test_frames_without_names_are_warned_of(self):
        done = self.perfsift("latency", "-i", self.calls(NESTED), "--slowest", 2, "--symfs", ".")
        self.assertIn("2 of 2 frames of the slowest calls have no name", done.stderr)
        self.assertRegex(done.stdout, r"stack  0x\w+  in app\n")

    def test_csv_is_one_table_and_names_stay_text(self):
        script = "=f\x1b@0 /=f\x1b@7"
        self.text(script, "-o", "calls.csv")
        self.assert_items(csv.DictReader((self.folder / "calls.csv").read_text().splitlines()),
                          "name calls p99_ns", [("'=f\\x1b", "1", "7")])
        self.assert_items(csv.DictReader(self.text(NESTED, "--format=csv", "--tree").splitlines()),
                          "name depth", [("outer", "0"), ("inner", "1"), ("inner", "0")])
        self.assertNotIn("\x1b", self.text(script, "--tree", "--hist", "--slowest", 1))

    def test_bad_requests_are_refused(self):
        for arguments, naming in ((["-s", "size"], "unknown value 'size'"), (["-n", "0"], "--top"),
                                  (["inn"], "no call of 'inn'"),
                                  (["--format=csv", "--tree", "--hist"], "one table")):
            with self.subTest(arguments):
                self.assert_refused("latency", "-i", self.calls(NESTED), *arguments, naming=naming)

    def test_heat_map_is_drawn_beside_the_table(self):
        self.assertEqual(self.text(NESTED, "--heatmap", "map.svg", "inner"),
                         self.text(NESTED, "inner"))
        self.assertIn("3 calls", (self.folder / "map.svg").read_text())

    def test_heat_map_overwrites_neither_the_input_nor_the_table(self):
        self.write("perf.data", self.calls(NESTED))
        self.assert_refused("latency", "--heatmap", "perf.data", naming="perf.data")
        (self.folder / "link").symlink_to(self.write("map.svg", "old"))
        for names in ("x", "x"), ("./x", self.folder / "x"), ("map.svg", "link"):
            self.assert_refused("latency", "--heatmap", names[0], "-o", names[1],
                                naming="another file")
