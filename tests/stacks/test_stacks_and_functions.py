"""`stacks` and `functions`, beside `report` and beside a model of the samples."""
import csv
import io
import json
import random
from collections import Counter

from support.harness import TestCase
from support.perfwriter import Event, Recording
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest

SOURCE = """volatile int n;
static inline __attribute__((always_inline)) void bump(void) { n += 1; }
static inline __attribute__((always_inline)) void step(void) {
    n = 2;
    bump();
}
static inline __attribute__((always_inline)) void tick(void) { n += 3; }
void a(void) {
    n = 4;
    step();
}
void b(void) { tick(); }
void c(void) { n = 5; }
int main(void) { return 0; }
"""


class Reading:
    def json(self, command, data, *options):
        return json.loads(self.perfsift(command, "-i", data, "--format", "json", *options).stdout)

    def csv(self, command, data, *options):
        text = self.perfsift(command, "-i", data, "--format", "csv", *options).stdout
        return list(csv.DictReader(io.StringIO(text, newline="")))

    def listed(self, data, *options, key="period"):
        """A value of each stack of the first event, by the stack's text."""
        return {stack["stack"]: stack[key]
                for stack in self.json("stacks", data, *options)["events"][0]["stacks"]}


def label(function):
    return function["symbol"] + " (inlined)" * function["inlined"]


class RandomStacks(Reading, TestCase):
    @classmethod
    def setUpClass(cls):
        app = cls.compile(SOURCE)
        bump, step, tick = "bump (inlined)", "step (inlined)", "tick (inlined)"
        places = [(app["main"], ["main"]), (app["a"], ["a"]), (app["b"], ["b"]), (app["c"], ["c"]),
                  (app.line("c", "app.c:13") + 2, ["c"]),
                  (app.line("a", "app.c:4") + 1, ["a", step]),
                  (app.line("a", "app.c:2") + 1, ["a", step, bump]),
                  (app.line("b", "app.c:7") + 1, ["b", tick])]
        data = Recording(Event(fields=CHAINS + " id"), Event("faults", fields=CHAINS + " id"))
        app.map_into(data, PID)
        chance, cls.samples = random.Random(1), []
        for _ in range(7000):
            frames = chance.choices(places, k=chance.randint(1, 9))
            event, period = chance.randrange(2), chance.randint(1, 1000)
            ip, *callers = (address for address, _ in reversed(frames))
            data.sample(PID, ip, callers=callers, period=period, event=event)
            cls.samples.append((event, period, [name for _, names in frames for name in names]))
        cls.data = data.write(cls.class_folder() / "random.data")

    def test_costs_are_the_children_and_self_of_report(self):
        for options in [], ["--no-inline"], ["--max-stack", "3"], ["--skip-inner", "1"], \
                ["-S", "a"]:
            functions = self.json("functions", self.data, *options)["functions"]
            report = self.json("report", self.data, "-s", "sym", "-g", "none", *options)
            for column, event in enumerate(report["events"]):
                with self.subTest(options=options, event=event["name"]):
                    self.assertCountEqual(
                        [(function["symbol"], function["costs"][column]["inclusive_period"],
                          function["costs"][column]["exclusive_period"]) for function in functions],
                        [(row["symbol"].removesuffix(" (inlined)"), row["children_period"],
                          row["period"]) for row in event["rows"]])

    def test_a_call_counts_once_in_a_sample(self):
        expected = Counter()
        for event, period, names in self.samples:
            for call in set(zip(names, names[1:])):
                expected[event, call] += period
        functions = self.json("functions", self.data)["functions"]
        for way, step in ("callees", 1), ("callers", -1):
            found = Counter()
            for function in functions:
                for other in function[way]:
                    for event, cost in enumerate(other["costs"]):
                        found[event, (label(function), label(other))[::step]] += cost["period"]
                        whole = function["costs"][event]["inclusive_period"]
                        self.assertAlmostEqual(cost["share"], 100 * cost["period"] / whole, 3)
            self.assertEqual(found, expected)

    def test_stacks_are_the_distinct_chains_and_functions_list_their_ids(self):
        functions = self.json("functions", self.data, "--stacks", "all")["functions"]
        few = self.json("functions", self.data)["functions"]
        for column, event in enumerate(self.json("stacks", self.data, "-n", "all")["events"]):
            stacks, expected = event["stacks"], Counter()
            for own_event, period, names in self.samples:
                expected[";".join(names)] += period * (own_event == column)
            self.assertCountEqual([(s["stack"], s["period"]) for s in stacks], (+expected).items())
            self.assertEqual(stacks, sorted(stacks, key=lambda s: (-s["period"], s["id"])))
            self.assertEqual(self.json("stacks", self.data)["events"][column]["stacks"],
                             stacks[:10])
            for function, short in zip(functions, few):
                ids = [s["id"] for s in stacks if label(function) in s["stack"].split(";")]
                self.assertEqual(function["costs"][column]["stacks"], ids)
                self.assertEqual(short["costs"][column]["stacks"], ids[:3])
                self.assertEqual(short["costs"][column]["stack_count"], len(ids))
                self.assertEqual(
                    function["costs"][column]["innermost_period"],
                    sum(s["period"] for s in stacks if label(s["frames"][-1]) == label(function)))

    def test_variants_share_out_a_stack_and_keep_its_id(self):
        plain = {(row["event"], row["id"]): int(row["period"])
                 for row in self.csv("stacks", self.data, "-n", "40")}
        rows = self.csv("stacks", self.data, "-n", "40", "-F", "+offset", "--variants", "all")
        sums = Counter()
        for row in rows:
            sums[row["event"], row["id"]] += int(row["period"])
        self.assertEqual(sums, plain)
        self.assertGreater(len(rows), len(plain))
        self.assertEqual(len({(row["event"], row["stack"]) for row in rows}), len(rows))

    def test_sorting(self):
        for cost in "inclusive", "exclusive", "innermost":
            rows = self.csv("functions", self.data, "-s", cost, "--sort-event", "faults")
            periods = [int(row[f"faults {cost}_period"]) for row in rows]
            self.assertEqual(periods, sorted(periods, reverse=True))

    def test_any_jobs_give_the_same(self):
        for command in "stacks", "functions":
            self.assertEqual(len({self.perfsift(command, "-i", self.data, "--jobs", jobs).stdout
                                  for jobs in ("1", "2", "5")}), 1)


class Scenes(Reading, SceneTest):
    PERIODS = {"main;parse;leaf": 60, "main;eval;leaf": 30, "main;inflate": 10}

    def test_an_id_is_of_the_stack_alone(self):
        data = self.stacks(self.PERIODS)
        ids = self.listed(data, key="id")
        self.assertEqual(ids["main;parse;leaf"], "276464a3b3348f0a")  # people keep ids
        self.assertEqual(self.listed(data, "-d", "libz.so", key="id"),
                         {"main;inflate": ids["main;inflate"]})
        self.assertEqual([*self.listed(data, "--order", "callee", "-F", "dso,sym", "-t", "<",
                                       key="id").values()], [*ids.values()])
        moved, app = Recording(Event("faults", fields=CHAINS)), self.app.at(0x10000000)
        app.map_into(moved, 77)
        moved.sample(77, app["leaf"] + 2, callers=[app["eval"] + 1, app["main"]])
        self.assertEqual(self.listed(moved, key="id"), {"main;eval;leaf": ids["main;eval;leaf"]})
        self.assertEqual(self.listed(data, "--id", ids["main;inflate"][:6]), {"main;inflate": 10})

    def test_user_and_kernel_frames(self):
        data = self.stacks({"main;leaf": 1})
        data.kernel_map(KERNEL_TEXT, 0x1000)
        for period, caller in (2, "leaf"), (4, "eval"):
            data.sample(PID, KERNEL_TEXT + 0x110, callers=[self.app[caller], self.app["main"]],
                        period=period)
        names = self.kallsyms((KERNEL_TEXT, "T _text"), (KERNEL_TEXT + 0x100, "T fault"))
        self.assertEqual(self.listed(data, *names),
                         {"main;leaf": 1, "main;leaf;fault": 2, "main;eval;fault": 4})
        self.assertEqual(self.listed(data, "--user", *names), {"main;leaf": 3, "main;eval": 4})
        self.assertEqual(self.listed(data, "--kernel", *names), {"fault": 6})

    def test_text_of_stacks(self):
        data = self.stacks(self.PERIODS)
        self.assertRegex(self.perfsift("stacks", "-i", data, "-n", "1").stdout,
                         r"^# cycles: 1 of 3 stacks, with 60\.00%.*\n\nstack \w{16} +60\.00% +"
                         r"1 sample, period 60\n    main\n    parse\n    leaf\n$")
        self.assertRegex(self.perfsift("stacks", "-i", data, "-t", " < ", "--order", "callee", "-F",
                                       "address,symbol,offset,line,dso").stdout,
                         r"\n\w{16} +10\.00% +10 +1  0x\w+ inflate\+0x1 \S+\.c:1 \(libz\.so\) < "
                         r"0x\w+ main\+0x1 app\.c:1 \(app\)\n")

    def test_text_of_named_functions(self):
        self.perfsift("functions", "-i", self.stacks(self.PERIODS), "-o", "out", "lea")
        self.assertRegex((self.folder / "out").read_text(),
                         r"Function\n\n +90\.00% +90 +90\.00% +90  leaf  in app\n"
                         r" +\(66\.67%\) +60 +caller  parse\n +\(33\.33%\) +30 +caller  eval\n"
                         r" +\(66\.67%\) +60 +stack   \w{16}\n +\(33\.33%\) +30 +stack   \w{16}\n$")

    def test_samples_without_stacks(self):
        data = self.recording()
        data.sample(PID, self.app["leaf"], period=5)
        self.assertEqual(self.listed(data), {"leaf": 5})
        self.assertEqual(self.csv("functions", data)[0]["cycles inclusive_period"], "5")

    def test_names_stay_text(self):
        name, code = b'=a;"b",\x1b[2J\xff</script>', 0x7e0000000000
        self.write(f"tmp/perf-{PID}.map", b"%x 10 %s\n" % (code, name))
        data = self.recording(Event("=e\n\x1b", fields=CHAINS))
        data.mmap2(PID, code, 0x1000, "//anon", code)
        data.sample(PID, code + 1, callers=[code + 2])
        symfs = "--symfs", self.folder
        for command in "stacks", "functions":
            text = self.perfsift(command, "-i", data, *symfs, binary=True).stdout.decode()
            self.assertIn(r'=a;"b",\x1b[2J\xff', text)
            self.assertNotIn("\x1b", text)
            (row,) = self.csv(command, data, *symfs)
            self.assertFalse([cell for cell in [*row, *row.values()] if cell.startswith("=")])
        (stack,) = self.json("stacks", data, *symfs)["events"][0]["stacks"]
        self.assertEqual(stack["frames"][0]["symbol"], name.decode(errors="replace"))
        self.assertEqual(stack["stack"].count(";"), 1)

    def test_text_shortens_long_names(self):
        code, long = 0x7e0000000000, "x" * 80
        names = {f"sort<vector<{long}>, less>": "sort<vector<...>, less>",
                 f"box<{long}>::operator< <int>": "box<...>::operator< <...>",
                 f"<Vec<{long}> as Drop>::drop": "<Vec<...> as Drop>::drop",
                 f"open<{long}": f"open<{long}"}
        self.write(f"tmp/perf-{PID}.map", "".join(
            f"{code + 16 * i:x} 10 {name}\n" for i, name in enumerate(names)))
        data = self.recording()
        data.mmap2(PID, code, 0x1000, "//anon", code)
        for i in range(len(names)):
            data.sample(PID, code + 16 * i)
        for command in "stacks", "functions":
            for options, shown in (["--no-full-names"], names.values()), ([], names):
                text = self.perfsift(command, "-i", data, "--symfs", self.folder, *options).stdout
                for name in shown:
                    self.assertIn(f"  {name}", text)

    def test_a_stored_profile_has_the_same_ids_and_costs(self):
        data = self.stacks(self.PERIODS)
        self.perfsift("export", "-i", data, "-o", "stored.pb.gz")
        for command in "stacks", "functions":
            self.assertEqual(self.json(command, "stored.pb.gz"), self.json(command, data))

    def test_refusals(self):
        data = self.stacks(self.PERIODS)
        for words, naming in [("stacks --id 0123456789", "no stack 0123456789"),
                              ("stacks --id xyz", "hexadecimal"), ("stacks -F sym,x", "'x' is not"),
                              ("stacks --user --kernel", "exclude"), ("stacks -n 0", "nothing"),
                              ("stacks --order up", "callee"), ("functions zzz", "'zzz'"),
                              ("functions -s name", "inclusive"), ("info --format xml", "csv"),
                              ("functions --sort-event x", "--sort-event.*cycles")]:
            with self.subTest(words):
                self.assert_refused(*words.split(), "-i", data, naming=naming)

    def test_info_as_tables(self):
        data = self.stacks(self.PERIODS)
        data.mmap2(PID, 0x7000000, 4096, "/no/gone.so")
        data.sample(PID, 0x7000010)
        info = self.json("info", data)
        self.assertEqual([(event["samples"], event["period"]) for event in info["events"]],
                         [(4, 101)])
        app, _, gone = info["dsos"]
        self.assertEqual((app["percent"], app["symbols"], app["problem"]),
                         (50, str(self.app.path), None))
        self.assertIn({"path": "/no/gone.so", "outcome": "missing"},
                      [{key: tried[key] for key in ("path", "outcome")} for tried in gone["tried"]])
        self.assertEqual([(row["dso"], row["unnamed_samples"]) for row in self.csv("info", data)],
                         [("app", "0"), ("libz.so", "0"), ("gone.so", "1")])
        self.perfsift("info", "-i", data, "-o", "out")
        self.assertEqual((self.folder / "out").read_text(),
                         self.perfsift("info", "-i", data).stdout)
