"""Where a report's input comes from, and what happens when it is bad."""
import itertools
import json
import os
import pty
import random
import select
import subprocess

from support.harness import PERFSIFT, ROOT, parse_rows
from support.perfwriter import Event
from support.scene import CHAINS, PID, SceneTest

STACKS = {"main;parse;leaf": 3, "main;inflate": 1}
PERIODS = {"[.] leaf": 3, "[.] inflate": 1}


class Sources(SceneTest):
    def test_every_layout_gives_the_same_report(self):
        expected = self.report(self.stacks(STACKS), "-q")
        self.assertIn("75.00%--parse", expected)
        for number, (big_endian, layout, compress) in enumerate(itertools.product(
                [False, True], ["file", "pipe", "directory"], [None, 81, 83])):
            with self.subTest(big_endian=big_endian, layout=layout, compress=compress):
                path = self.write(f"{number}.data", self.stacks(STACKS, big_endian=big_endian),
                                  layout=layout, compress=compress)
                self.assertEqual(self.report(path, "-q"), expected)

    def test_standard_input(self):
        stream = self.stacks(STACKS).to_bytes("pipe")
        self.assertEqual(self.periods("-", "symbol", input=stream), PERIODS)

    def test_the_default_is_perf_data(self):
        self.write("perf.data", self.stacks(STACKS))
        self.assertIn("[.] leaf", self.perfsift("report").stdout)

    def test_what_is_not_understood_is_skipped(self):
        data = self.stacks(STACKS, attr_size=200)
        data.feature(200, b"from the future")
        data.raw(250, bytes(16))
        data.auxtrace(b"\xff" * 64)
        data.sample(PID, self.app["emit"], period=5)
        self.assertEqual(self.periods(data, "symbol"), {**PERIODS, "[.] emit": 5})

    def test_a_killed_recording_is_read_with_a_warning(self):
        path = self.write("perf.data", self.stacks(STACKS).to_bytes("killed")[:-10])
        self.assertEqual(self.periods(path, "symbol"), {"[.] leaf": 3})
        self.assertNotEqual(self.perfsift("report").stderr, "")

    def test_the_demo_names_every_function_and_line(self):
        demo = ROOT / "tests/demo"
        options = "report", "-i", demo / "primes.data", "--symfs", demo / "symfs"
        done = self.perfsift(*options)
        self.assertEqual(done.stderr, "")
        self.assertRegex(done.stdout, r"%--count_twin_primes")
        self.assertNotIn("0x", done.stdout)
        rows = parse_rows(self.perfsift(*options, "-g", "none", "-s", "srcfile_leaf").stdout)
        self.assertCountEqual([row[-1] for row in rows], ["primes.c", "arithmetic.h"])

    def test_a_real_recording(self):
        program = self.compile("void spin(void) { for (volatile int i = 0; i < 5e7; i++); }\n"
                               "int main(void) { spin(); }")
        path = self.record("-g", "-e", "cpu-clock:u", program.path)
        self.assertEqual(self.rows(path, "--no-children")[0][1:], ("app", "app", "[.] spin"))


class BadInput(SceneTest):
    def test_files_that_are_no_recording(self):
        self.write("nothing", "")
        self.write("notes", "Some text that is long enough to hold a header.\n" * 9)
        self.write("folder/file", "")
        self.write("stub", self.stacks(STACKS).to_bytes()[:40])
        for name, cause in [("absent", "No such file|not exist"), ("nothing", "empty"),
                            ("notes", r"not a perf\.data"), ("folder", ""), ("stub", "")]:
            with self.subTest(name):
                self.assert_refused("report", "-i", name, naming=f"{name}.*({cause})")

    def test_no_recording_at_all_says_how_to_make_one(self):
        self.assert_refused("report", naming=r"perf\.data.*perf record")

    def test_bad_options_are_named(self):
        self.write("perf.data", self.stacks(STACKS))
        for options in ["--frobnicate", "--sort", "-s colour", "-F colour", "-g sideways",
                        "--jobs many", "--jobs -1", "--max-stack deep", "--skip-inner -1",
                        "--percent-limit half", "--percentage both", "--cpu 3-1", "--cpu x",
                        "--time soon", "--time 5,4", "--pid me", "-w wide", "--kallsyms absent",
                        "--vmlinux absent", "-S file://absent"]:
            with self.subTest(options):
                self.assert_refused("report", *options.split(),
                                    naming=options.split()[-1].removeprefix("file://"))

    def test_an_unknown_command_is_named(self):
        self.assert_refused("repotr", naming="repotr")

    def test_no_samples_is_only_a_warning(self):
        done = self.perfsift("report", "-i", self.stacks({}))
        self.assertIn("no samples", done.stderr)
        self.assertEqual(parse_rows(done.stdout), [])

    def test_a_damaged_file_gives_a_report_or_an_error(self):
        sound = self.stacks(STACKS).to_bytes()
        for seed in range(40):
            choose = random.Random(seed)
            damaged = bytearray(sound[:choose.randrange(len(sound))] if seed % 4 == 0 else sound)
            for _ in range(4):
                damaged[choose.randrange(len(damaged))] = choose.choice([0, 1, 0x80, 0xff])
            self.write("perf.data", bytes(damaged))
            with self.subTest(seed=seed):
                self.assertIn(self.perfsift("report", status=None).returncode, (0, 2))


class Jobs(SceneTest):
    """A recording of many chunks, in which processes come and go and most rows are tied."""

    def busy_recording(self):
        choose = random.Random(1)
        data = self.recording(Event(fields=CHAINS))
        addresses = [self.address(name) + offset for offset in (0, 3)
                     for name in "main parse eval emit leaf inflate deflate".split()]
        addresses += range(0x1001, 0x1009)
        for pid in range(100, 160):
            data.fork(pid, PID)
            data.comm(pid, f"job{pid % 7}")
            data.mmap2(pid, 0x1000, 0x1000, f"/missing/{pid % 2}/plugin{pid % 5}")
            for _ in range(50):
                ip, *callers = choose.choices(addresses, k=choose.randrange(1, 12))
                data.sample(choose.randrange(100, pid + 1), ip, callers=callers,
                            cpu=choose.randrange(4), count=30)
            data.finished_round()
        return data

    def test_output_is_the_same_for_any_number_of_jobs(self):
        data = self.busy_recording()
        plain, packed = self.write("plain", data), self.write("packed", data, compress=81)
        self.assertEqual(self.periods(plain, "comm").keys(), {f"job{i}" for i in range(7)})
        self.assertEqual(sum(self.periods(packed, "comm", "--jobs", 8).values()), 60 * 50 * 30)
        for path, options in [(plain, "-g none --no-children -s pid,cpu,dso,sym"),
                              (plain, "-g graph,0.05"), (packed, "--no-children -g folded,0"),
                              (plain, "-s srcline,srcfile -g fractal,5,callee,srcline")]:
            with self.subTest(options):
                runs = [self.perfsift("report", "-i", path, "--jobs", jobs, *options.split())
                        for jobs in (1, 2, 8)]
                self.assertEqual(len({(run.stdout, run.stderr) for run in runs}), 1)

    def test_rows_that_many_jobs_make_and_sort_are_in_order(self):
        data = self.recording(Event(fields=CHAINS))
        offsets = random.Random(2).sample(range(5000), 5000)
        data.mmap2(PID, 0x100000, 0x10000, "/missing/plugin")
        for offset in offsets:
            data.sample(PID, 0x100000 + offset)
        rows = self.rows(data, "--no-children", "-g", "none", "-s", "srcline", "--jobs", 3)
        self.assertEqual([row[-1] for row in rows], [f"plugin[{n:x}]" for n in range(5000)])

    def test_verbose_times_the_stages_of_several_jobs(self):
        done = self.perfsift("report", "-v", "--jobs", 3, "-i", self.busy_recording(),
                             env={"PERFSIFT_MESSAGES": "json"})
        lines = [json.loads(line) for line in done.stderr.splitlines()]
        stages = {line["stage"]: line for line in lines if "stage" in line}
        self.assertLessEqual({"indexing records", "reading samples", "sorting"}, stages.keys())
        self.assertGreater(stages["reading samples"]["serial_ns"], 0)
        self.assertIn("frames", [line.get("cache") for line in lines])


class Progress(SceneTest):
    def test_slow_work_shows_a_line_and_erases_it(self):
        reader, writer = pty.openpty()
        with subprocess.Popen([PERFSIFT, "report", "-i", "-"], stdin=subprocess.PIPE, stderr=writer,
                              stdout=subprocess.PIPE, env=self.environment()) as process:
            self.assertTrue(select.select([reader], [], [], 30)[0], "no progress is shown")
            self.assertIn(b"leaf", process.communicate(self.stacks(STACKS).to_bytes())[0])
        shown = b""
        while select.select([reader], [], [], 0.1)[0]:
            shown += os.read(reader, 999)
        os.close(reader)
        os.close(writer)
        self.assertRegex(shown, rb"^\r\x1b\[Kperfsift: \w+.*\r\x1b\[K$")
