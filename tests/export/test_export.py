"""report --format, export's choice of format, folded stacks, -o, and several inputs."""
import csv
import io
import json
import os
import resource
import subprocess

from support.harness import PERFSIFT, parse_rows
from support.perfwriter import SECOND, Branch, Event
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest

STACKS = {"main;parse;leaf": 30, "main;inflate": 10}
HOSTILE = b'=1+1,"a";<script>\x1b[2J\n\xff'


class ExportTest(SceneTest):
    def json(self, data, *arguments):
        return json.loads(self.report(data, "--format", "json", *arguments))

    def csv(self, data, *arguments):
        text = self.report(data, "--format", "csv", *arguments)
        self.assertEqual(text.count("\n"), text.count("\r\n"))
        return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))

    def folded(self, data, *arguments):
        lines = self.perfsift("export", "--format", "folded", "-i", data, *arguments).stdout
        return {stack: int(period) for stack, period in
                (line.rsplit(" ", 1) for line in lines.splitlines())}

    def two_events(self):
        data = self.recording(Event("cycles:u", fields=CHAINS + " id"),
                              Event("misses", fields=CHAINS + " id"))
        data.group(0, 2)
        data.sample(PID, self.app["leaf"], period=5)
        data.sample(PID, self.app["emit"], period=7, event=1)
        return data


class Tables(ExportTest):
    def test_json(self):
        report = self.json(self.stacks(STACKS), "-s", "sym,dso")
        self.assertEqual(report["schema"], 1)
        event, = report["events"]
        self.assertEqual((event["name"], event["samples"], event["period"]), ("cycles", 2, 40))
        self.assertEqual([(row["symbol"], row["dso"], row["samples"], row["period"],
                           row["children_period"], row["percent"]) for row in event["rows"]],
                         [("main", "app", 0, 0, 40, 0), ("leaf", "app", 1, 30, 30, 75),
                          ("parse", "app", 0, 0, 30, 0), ("inflate", "libz.so", 1, 10, 10, 25)])

    def test_children_only_when_they_are_on(self):
        rows = self.json(self.stacks(STACKS), "--no-children")["events"][0]["rows"]
        self.assertEqual([("children_period" in row, row["symbol"]) for row in rows],
                         [(False, "leaf"), (False, "inflate")])

    def test_every_key_has_the_rows_of_the_text(self):
        data = self.recording(Event(fields=CHAINS + " addr weight data_src cgroup branch_stack"))
        data.switch(PID, out=False)  # for the key parallelism
        for i, name in enumerate(["leaf", "inflate", "leaf"]):
            data.sample(PID, self.address(name), cpu=i, period=i + 1, weight=i, addr=i, data_src=i,
                        branches=[Branch(self.app["main"], self.address(name), cycles=i)])
        path = self.write("perf.data", data)
        refusal = self.perfsift("report", "-s", "?", status=2).stderr
        measures = "overhead", "latency", "sample", "period"
        keys = [key for key in refusal.split("choose from:")[1].split()
                if key.isidentifier() and not key.startswith(measures)]
        self.assertGreater(len(keys), 30)
        for key in keys:
            with self.subTest(key):
                options = "--no-children", "-s", key
                text = self.rows(path, *options, "--show-total-period")
                event, = self.json(path, *options)["events"]
                for rows in event["rows"], self.csv(path, *options):
                    self.assertEqual([int(row["period"]) for row in rows],
                                     [int(row[1]) for row in text])
                    self.assertTrue(all(key in row for row in rows))

    def test_numbers_stay_numbers_and_what_is_unknown_is_null(self):
        data = self.recording(Event(fields="ip tid time cpu period"))
        data.sample(PID, 1, cpu=3, time=2 * SECOND + 5)
        row, = self.json(data, "-s", "pid,cpu,time,cgroup")["events"][0]["rows"]
        self.assertEqual([row[key] for key in ("pid", "pid_name", "cpu", "time", "cgroup")],
                         [PID, "app", 3, 2 * SECOND, None])

    def test_a_group_gives_each_event_its_own_rows(self):
        self.assertEqual([(row["event"], row["symbol"], row["period"])
                          for row in self.csv(self.two_events())],
                         [("cycles:u", "leaf", "5"), ("misses", "emit", "7")])

    def test_filters_apply_and_an_empty_table_keeps_its_heading(self):
        data = self.write("perf.data", self.stacks(STACKS))
        self.assertEqual([row["symbol"] for row in self.csv(data, "--no-children", "-d", "app")],
                         ["leaf"])
        self.assertEqual(self.report(data, "--format=csv", "--no-children", "-s", "dso", "-c", "x"),
                         "event,samples,period,percent,dso\r\n")

    def test_names_stay_text(self):
        data = self.recording()
        data.comm(PID, HOSTILE)
        data.sample(PID, self.app["leaf"])
        self.assertEqual(self.json(data)["events"][0]["rows"][0]["comm"],
                         HOSTILE.decode(errors="replace"))
        self.assertEqual(self.csv(data)[0]["comm"], "'" + r'=1+1,"a";<script>\x1b[2J\x0a\xff')
        self.assertEqual(self.folded(data), {r'=1+1,"a":<script>\x1b[2J\x0a\xff;leaf': 1})

    def test_options_of_the_text_are_refused(self):
        self.write("perf.data", self.stacks(STACKS))
        for options, cause in [("--format xml", "xml"), ("--format csv -t ,", "-t"),
                               ("--format json -g folded", "call graphs")]:
            self.assert_refused("report", *options.split(), naming=cause)


class Folded(ExportTest):
    def test_stacks_and_periods(self):
        self.assertEqual(self.folded(self.stacks(STACKS)),
                         {f"app;{stack}": period for stack, period in STACKS.items()})

    def test_options_shape_the_stacks(self):
        data = self.write("perf.data", self.stacks(STACKS))
        self.assertEqual(self.folded(data, "--skip-inner", 1, "--max-stack", 1),
                         {"app;parse": 30, "app;main": 10})
        self.assertEqual(self.folded(data, "--dsos", "libz.so"), {"app;main;inflate": 10})

    def test_a_stack_that_lacks_its_leaf_and_unnamed_code(self):
        data = self.recording(Event(fields=CHAINS))
        data.mmap2(PID, 0x1000, 0x1000, "/gone/x.so")
        data.sample(PID, 0x1001, chain=data.marked([self.app["main"]]))
        data.sample(PID, 0x1002, callers=[self.app["main"]])
        self.assertEqual(self.folded(data), {"app;main;[x.so]": 2})

    def test_one_event_is_chosen_aloud(self):
        data = self.write("perf.data", self.two_events())
        self.assertIn("--event", self.perfsift("export", "--format", "folded").stderr)
        self.assertEqual(self.folded(data, "--event", "cycles"), {"app;leaf": 5})
        self.assertEqual(self.folded(data, "--event", "misses"), {"app;emit": 7})
        self.assert_refused("export", "--format=folded", "-e", "cyc", naming="cycles:u misses")


class Files(ExportTest):
    def setUp(self):
        super().setUp()
        self.write("perf.data", self.stacks(STACKS))

    def test_the_format_follows_from_the_ending(self):
        self.assertEqual(self.perfsift("export", "-o", "x.folded").stdout, "")
        self.assertIn("app;main;inflate 10\n", (self.folder / "x.folded").read_text())
        self.perfsift("report", "-o", "x.json")
        self.assertEqual(json.loads((self.folder / "x.json").read_text())["schema"], 1)
        self.assert_refused("export", "-o", "x.what", naming="--format.*folded")

    def test_a_failure_leaves_the_old_file_and_nothing_else(self):
        old = self.write("x.folded", "old")
        self.assert_refused("export", "-i", "absent", "-o", old, naming="absent")
        done = subprocess.run([PERFSIFT, "export", "-o", old], cwd=self.folder, text=True,
                              env=self.environment(), capture_output=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)))
        self.assertEqual(done.returncode, 2)
        self.assertIn("File too large", done.stderr)
        self.assertEqual(old.read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), ["perf.data", "x.folded"])

    def test_a_replaced_file_keeps_its_mode(self):
        old = self.write("x.folded", "old")
        old.chmod(0o600)
        self.perfsift("export", "-o", old)
        self.assertEqual((old.stat().st_mode & 0o777, old.read_text()[:3]), (0o600, "app"))

    def test_links_stay_and_devices_are_written_directly(self):
        (self.folder / "link.folded").symlink_to("target")
        self.perfsift("export", "-o", "link.folded")
        self.assertTrue((self.folder / "link.folded").is_symlink())
        self.assertEqual(self.perfsift("export", "--format=folded", "-o", "/dev/stdout").stdout,
                         (self.folder / "target").read_text())
        self.assert_refused("export", "--format=folded", "-o", "/dev/full", naming="No space")

    def test_an_input_is_never_overwritten(self):
        (self.folder / "link").symlink_to("perf.data")
        for name in "perf.data", "link":
            self.assert_refused("report", "-o", name, naming="is an input")
        self.assert_refused("report", "-o", "no/folder", naming="no/folder")


class SeveralInputs(ExportTest):
    def test_weights_add_up_by_event_name_for_any_jobs(self):
        first, second = self.write("a", self.stacks(STACKS)), self.write("b", self.two_events())
        again = self.stacks(STACKS)
        again.feature("hostname", "another")
        for jobs in 1, 2:
            events = self.json(first, "-i", second, "-i", again, "--no-children", "-s", "sym",
                               "--jobs", jobs)["events"]
            self.assertEqual({event["name"]: {row["symbol"]: row["period"] for row in event["rows"]}
                              for event in events},
                             {"cycles": {"leaf": 60, "inflate": 20}, "cycles:u": {"leaf": 5},
                              "misses": {"emit": 7}})

    def test_stacks_are_shown_if_any_input_has_them(self):
        flat = self.recording()
        flat.sample(PID, self.app["leaf"], period=60)
        flat = self.write("flat", flat)
        mixed = self.report(flat, "-i", self.stacks(STACKS), "-g", "none", "-s", "sym")
        self.assertIn(("40.00%", "0.00%", "[.] main"), parse_rows(mixed))
        self.assertEqual(self.rows(flat, "-i", flat, "-s", "sym"), [("100.00%", "[.] leaf")])

    def test_a_kernel_function_is_one_row_across_boots(self):
        kallsyms = self.kallsyms((KERNEL_TEXT, "T _text"), (KERNEL_TEXT + 64, "T schedule"),
                                 (KERNEL_TEXT + 99, "T _etext"))
        for name, text in ("a", KERNEL_TEXT), ("b", KERNEL_TEXT + 0x200000):
            data = self.recording()
            data.kernel_map(text, 99)
            data.sample(PID, text + 70, period=2)
            self.write(name, data)
        self.assertEqual(self.periods("a", "sym", "-i", "b", *kallsyms), {"[k] schedule": 4})

    def test_commands_of_one_recording_refuse_two(self):
        data = self.write("perf.data", self.stacks(STACKS))
        for command in ["script"], ["report", "--header"], ["report", "--stats"]:
            self.assert_refused(*command, "-i", data, "-i", data, naming="-i once")
