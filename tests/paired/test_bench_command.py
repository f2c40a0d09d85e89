"""perfsift bench on real programs. Their changes are large, so that six short pairs are enough."""
import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support.harness import PERFSIFT, ROOT, TIMEOUT_SECONDS, TestCase, can_record
from support.manual import blocks, page

NOBODY = 65534
BRIEFLY = "--time-limit", "0.1"
AS_JSON = "--format", "json"


def names(verdict):
    return [row["symbol"] for row in verdict["regressions"]]


class Options(TestCase):
    def refused(self, *arguments, naming):
        self.assert_refused("bench", *arguments, naming=naming)

    def test_both_commands_are_needed_unless_one_is_stored(self):
        self.refused(naming="--base COMMAND and --candidate COMMAND")
        self.refused("--base", "true", naming="--save FILE")
        self.refused("--base", " ", "--candidate", "true", naming="baseline is empty")
        self.refused("--base", "./app", "input", "--candidate", "true", naming="quote each command")

    def test_mistakes_are_refused_before_anything_runs(self):
        sides = "--base", "touch ran", "--candidate", "touch ran"
        self.refused(*sides, "--time-limit", "soon", naming="'soon' is not a time")
        self.refused(*sides, "--timeout", "0", naming="--timeout")
        self.refused(*sides, "--budget", "main", naming="GLOB=PERCENT")
        self.refused(*sides, "--save", "no/folder.pb.gz", naming="no/folder.pb.gz")
        self.refused(*sides, "--save", "same", "-o", "same", naming="cannot both")
        self.assertFalse((self.folder / "ran").exists())

    def test_one_line_says_why_it_cannot_record(self):
        def complaint():
            done = self.perfsift("bench", "--base", "a", "--candidate", "b", status=2,
                                 env={"PATH": self.folder})
            line, = done.stderr.splitlines()
            return line

        self.assertIn("install it", complaint())
        self.write("perf", "#!/bin/sh\necho 'Error:\nAccess is limited.\n"
                   "Consider adjusting /proc/sys/kernel/perf_event_paranoid' >&2").chmod(0o755)
        self.assertRegex(complaint(), "not allowed.*(sysctl|--cap-add PERFMON)")
        self.write("perf", "#!/bin/sh\necho 'perf not found\n  for kernel 6.1' >&2; exit 2")
        self.assertIn("perf not found for kernel 6.1", complaint())


@unittest.skipUnless(can_record(), "perf is missing, or may not record here")
class Recorded(TestCase):
    @classmethod
    def setUpClass(cls):
        source = (Path(__file__).parent / "sides.c").read_text()
        cls.app = cls.compile({"sides.c": source}, "-O2", "-fomit-frame-pointer", "-pthread")

    def setUp(self):
        super().setUp()
        for side in "old", "newer":
            (self.folder / side).mkdir()
            shutil.copy(self.app.path, self.folder / side / "app")

    def verdict(self, base, candidate, *options, status=1):
        done = self.perfsift("bench", "--base", base, "--candidate", candidate, *AS_JSON,
                             *options, status=status)
        return json.loads(done.stdout)


class Verdicts(Recorded):
    def test_a_slower_function_is_named_and_the_saved_pairs_say_the_same(self):
        verdict = self.verdict("old/app parse 20", "newer/app parse 80", "--save", "pairs.pb.gz",
                               "--call-graph", "none", "--time-limit", "15")
        found = verdict["regressions"][0]
        self.assertEqual(found["symbol"], "parse")
        self.assertEqual(found["path"]["functions"][-3:], ["main", "load", "parse"])
        self.assertRegex(found["lines"][0]["line"], r"sides\.c:\d+")
        self.assertLess(verdict["pairs"], 25)

        again = json.loads(self.perfsift("gate", "pairs.pb.gz", *AS_JSON, status=1).stdout)
        for member in "regressions", "events", "pairs":
            self.assertEqual(again[member], verdict[member])
        for ending, failure in {"md": "| **regressed** | `parse (app)`",
                                "xml": 'name="parse (app)"><failure'}.items():
            self.perfsift("gate", "--base", "pairs.pb.gz", "--candidate", "pairs.pb.gz",
                          "-o", f"verdict.{ending}", status=1)
            self.assertIn(failure, (self.folder / f"verdict.{ending}").read_text())

        diff = self.perfsift("diff", "pairs.pb.gz", "pairs.pb.gz").stdout
        self.assertRegex(diff, r"\+[1-4]\d\.\d\d%.* parse")
        sides = {side: self.periods("pairs.pb.gz", "symbol", "-S", "parse",
                                    "--where", f"bench.side={side}")["[.] parse"]
                 for side in ("baseline", "candidate")}
        self.assertGreater(sides["candidate"], 2 * sides["baseline"])
        self.perfsift("export", "--base", "pairs.pb.gz", "-i", "pairs.pb.gz", "-o", "change.html")
        manual = (ROOT / "Documentation/man/perfsift-bench.md").read_text()
        for example in re.findall(r"^    perfsift ((?!bench).*)", manual, re.M):
            self.perfsift(*example.split(), status=int(example.startswith("gate")))
        self.assertIn("parse", (self.folder / "change.svg").read_text())

    def test_threads_that_now_take_turns_on_a_lock_fail(self):
        verdict = self.verdict("old/app free 80", "timeout 50 newer/app locked 80")
        self.assertIn("[critical path]", names(verdict))

    def test_an_ordinary_user_sees_the_kernel_as_a_whole_and_the_waiting(self):
        as_user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if not os.getuid() else {}
        for folder in self.folder.parent, self.folder:
            folder.chmod(0o755)
        paranoia = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
        # Or another row could be sure first, and end the benchmark.
        others = ["--min-share", "20", "--ignore", "[total]"] if paranoia >= 2 else []
        done = subprocess.run(
            [shutil.copy(PERFSIFT, self.folder), "bench", *AS_JSON, "--base", "old/app parse 20",
             "--candidate", "newer/app parse 20; head -c 30M /dev/urandom >/dev/null; sleep 0.05",
             "--ignore", "[waiting]", *others], cwd=self.folder, env=self.environment(), text=True,
            capture_output=True, timeout=TIMEOUT_SECONDS, **as_user)
        if paranoia > 2 and done.returncode == 2:
            return self.assertIn("sysctl kernel.perf_event_paranoid=2", done.stderr)
        self.assertEqual(done.returncode, 1, done.stderr)
        found = names(json.loads(done.stdout))
        self.assertEqual("[kernel]" in found, paranoia >= 2, found)
        self.assertNotIn("[waiting]", found)

    def test_a_sleep_fails_though_no_function_has_a_name(self):
        verdict = self.verdict("sleep 0.01", "sleep 0.25")
        waiting, = (row for row in verdict["regressions"] if row["symbol"] == "[waiting]")
        self.assertAlmostEqual(waiting["after"] - waiting["before"], 0.24e9, delta=0.1e9)

    def test_serial_sides_never_meet_and_every_pair_lies_elsewhere(self):
        script = 'mkdir port || exit 1; echo "$1 ${#0} ${#PERFSIFT_PADDING}" >>log; rmdir port'
        for side in "old", "newer":
            self.write(f"{side}/run", script)
        done = self.perfsift("bench", "--base", "sh old/run a", "--base", "sh old/run b",
                             "--candidate", "sh newer/run c", "--schedule", "serial", *BRIEFLY,
                             "--threshold", "100", "--accept-faster", status=None)
        self.assertRegex(done.stdout, "\n6 pairs of runs")
        runs = [line.split() for line in (self.folder / "log").read_text().splitlines()][2:]
        pairs = list(zip(runs[::2], runs[1::2]))
        self.assertEqual(["".join(sorted(one[0] + two[0])) for one, two in pairs], ["ac", "bc"] * 3)
        self.assertEqual(len({one[0] == "c" for one, _ in pairs}), 2, "each side starts some")
        self.assertEqual([one[1] for one, _ in pairs], [two[1] for _, two in pairs])
        self.assertGreater(len({run[1] for run in runs}), 1)
        self.assertGreater(len({run[2] for run in runs}), 6)

    def test_one_command_makes_a_baseline_for_the_gate(self):
        shutil.copy(self.app.path, self.folder / "relinked")
        done = self.perfsift("bench", "--base", "old/app parse 20", "--base", "./relinked parse 20",
                             "--save", "a.pb.gz", *BRIEFLY)
        self.assertEqual(done.stdout, "Stored 6 runs.\n")
        self.assertEqual(set(self.periods("a.pb.gz", "dso")) & {"app", "relinked"}, {"app"})
        done = self.perfsift("gate", "--base", "a.pb.gz", "--candidate", "a.pb.gz", status=2)
        self.assertIn("6 baseline runs, 6 candidate runs", done.stdout)
        self.assert_refused("gate", "a.pb.gz", naming="has no pairs")

    def test_the_commands_of_the_guide_are_accepted(self):
        guide = page("guides/gating-ci.md")
        code = "".join(code for kind in ("yaml", "text", "sh") for _, code in blocks(guide, kind))
        commands = re.findall(r"perfsift bench (.*)", code)
        self.assertGreater(len(commands), 2)
        for command in commands:
            done = subprocess.run(f"{PERFSIFT} bench {command}".replace("|| true", ""), shell=True,
                                  cwd=self.folder, env=self.environment(), capture_output=True,
                                  text=True, timeout=TIMEOUT_SECONDS)
            self.assertIn("exit status 127", done.stderr, command)


class Accidents(Recorded):
    def setUp(self):
        super().setUp()
        self.scratch = self.folder / "tmp"
        self.scratch.mkdir()

    def survivors(self):
        """All that bench starts inherits its TMPDIR."""
        def is_ours(path):
            try:
                return f"TMPDIR={self.scratch}\0".encode() in path.read_bytes()
            except OSError:
                return False

        return [path.parent for path in Path("/proc").glob("[0-9]*/environ") if is_ours(path)]

    def no_verdict(self, candidate, *options, base="true"):
        done = self.perfsift("bench", "--base", base, "--candidate", candidate, *options, status=2,
                             env={"TMPDIR": self.scratch})
        self.assertEqual((done.stdout, self.survivors(), os.listdir(self.scratch)), ("", [], []))
        return done.stderr

    def test_a_side_that_fails_has_its_output_shown(self):
        self.write("gate.md", "## Performance gate: PASS")
        said = self.no_verdict(r"seq 100; printf 'no \033[2Jinput\n' >&2; exit 3", "-o", "gate.md",
                               "--save", "pairs.pb.gz")
        self.assertIn("  | 100\n  | no \\x1b[2Jinput\n", said)
        self.assertRegex(said, "no verdict: the candidate, .*: exit status 3")
        self.assertIn("NO VERDICT", (self.folder / "gate.md").read_text())
        self.assertFalse((self.folder / "pairs.pb.gz").exists())

    def test_a_side_that_is_killed(self):
        self.assertRegex(self.no_verdict("true", base="kill -SEGV $$"), "baseline, .*signal 11")

    def test_a_side_that_hangs_is_ended_with_all_that_it_started(self):
        said = self.no_verdict("echo stuck; setsid sleep 99 & sleep 99", "--timeout", "1")
        self.assertRegex(said, r"\| stuck\n.*still running after 1 s")

    def test_sides_that_cannot_run_at_once_are_told_of_the_cure(self):
        command = "mkdir port && sleep 0.4 && rmdir port"
        self.assertIn("--schedule serial", self.no_verdict(command, base=command))

    def test_an_interruption_leaves_nothing_running_or_stopped(self):
        # Each ends at once to warm up, and then never.
        sides = [word for side in ("base", "candidate") for word in (
            f"--{side}", f"mkdir {side} || {{ setsid sleep 99 & touch {side}/busy; sleep 99; }}")]
        for number in signal.SIGINT, signal.SIGKILL:
            with self.subTest(number.name), subprocess.Popen(
                    [PERFSIFT, "bench", *sides, "--schedule", "alternate"], cwd=self.folder,
                    env=self.environment(TMPDIR=self.scratch),
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as bench:
                self.eventually(lambda: len(list(self.folder.glob("*/busy"))) == 2)
                self.assertGreater(len(self.survivors()), 6)
                bench.send_signal(number)
                self.assertEqual(bench.wait(TIMEOUT_SECONDS), -number)
                if number == signal.SIGKILL:
                    self.eventually(lambda: not self.survivors())
                self.assertEqual((self.survivors(), os.listdir(self.scratch)), ([], []))
            for side in "base", "candidate":
                shutil.rmtree(self.folder / side)

    def eventually(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
