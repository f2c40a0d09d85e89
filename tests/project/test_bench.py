"""scripts/bench, with shell scripts standing in for the programs that it times."""
import io
import runpy
import shutil
import subprocess
import sys
from contextlib import redirect_stdout

from support.harness import ROOT, TIMEOUT_SECONDS, TestCase, needs

SCRIPT = ROOT / "scripts/bench"
bench = runpy.run_path(str(SCRIPT))
Cost = bench["Cost"]


def printed(function, *arguments):
    with redirect_stdout(io.StringIO()) as text:
        bench[function](*arguments)
    return text.getvalue().splitlines()


class Tables(TestCase):
    def test_ratios_are_to_the_fastest_peer_and_a_timeout_makes_them_bounds(self):
        ours = Cost(0.5, 10, False)
        lines = printed("print_comparison", {
            "flat": {"a": Cost(4, 20, False), "b": Cost(2, 30, False), "perfsift": ours},
            "tree": {"a": Cost(50, 80, True), "perfsift": ours},
            "self": {"a": ours, "b": ours, "perfsift": Cost(50, 10, True)},
            "small": {"a": ours, "b": ours, "perfsift": ours}}, ["a", "b"])
        self.assertEqual(lines[3:6], [
            "| flat | 4.000 s, 20 MB | 2.000 s, 30 MB | 0.500 s, 10 MB | 4.0 | 3.0 |",
            "| tree | > 50.000 s, 80 MB | failed | 0.500 s, 10 MB | > 100.0 | > 8.0 |",
            "| self | 0.500 s, 10 MB | 0.500 s, 10 MB | > 50.000 s, 10 MB |  |  |"])
        self.assertEqual(lines[-1], "Geometric mean of 2 time ratios: > 20.0")

    def test_a_speed_up_needs_two_runs_that_ended(self):
        lines = printed("print_scaling", {
            job: {"--jobs 1": Cost(1, 1, job == "cut"), "--jobs 2": Cost(0.55, 1, False)}
            for job in ("usual", "cut")})
        self.assertEqual(lines[3:], ["| usual | 1.000 s | 0.550 s | 1.82 |"])


@needs("time")
class Runs(TestCase):
    def setUp(self):
        super().setUp()
        for name in "formatter", "small":
            self.write(f"scale-1/{name}.data", "")
        self.stand_in("perfsift")
        for tool in "time", "timeout", "sleep":
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))

    def stand_in(self, name, then=""):
        self.write(f"bin/{name}", f"""#!/bin/sh
            [ "$1" = --version ] && exit
            [ -e "$HOME/cache" ] && exit 9
            : >"$HOME/cache"
            echo {name} "$1" "$2" >>{self.folder}/log
            {then}""").chmod(0o755)

    def bench(self, *arguments, status=0):
        done = subprocess.run(
            [sys.executable, SCRIPT, "--folder=.", "--perfsift=bin/perfsift", *arguments],
            cwd=self.folder, env={"PATH": str(self.folder / "bin")}, capture_output=True, text=True,
            timeout=TIMEOUT_SECONDS)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def calls(self):
        return (self.folder / "log").read_text().splitlines()

    def test_each_perf_takes_its_turn_in_an_empty_home_until_it_fails(self):
        for name in "perf", "perf-archive", "mine":
            self.stand_in(name)
        self.stand_in("perf-7.0", "echo failed to process sample >&2")
        (self.folder / "bin/perf_6.1").symlink_to("perf")
        done = self.bench("small", "--runs=2", "--perf=bin/mine")
        self.assertEqual([call.split()[0] for call in self.calls()],
                         ["perf", "perf-7.0", "mine", "perfsift", "perf", "mine", "perfsift"])
        self.assertRegex(done.stdout, r"\| small \| [^|]* MB \| failed \| [^|]* MB \| [^|]* MB \|")

    def test_a_warm_run_finds_what_the_one_before_left(self):
        self.assertIn("failed, with status 9", self.bench("small", "--warm", status=1).stderr)
        self.assertEqual(self.calls(), ["perfsift report --stdio"])

    def test_a_timeout_is_not_repeated_and_is_a_failure_of_perfsift(self):
        self.stand_in("perfsift", "exec sleep 60")
        done = self.bench("small", "--timeout=0.1", "--runs=1000", status=1)
        self.assertIn("| small | > 0.100 s, ", done.stdout)

    def test_samply_only_saves(self):
        self.assertIn("cannot run samply", self.bench("firefox", status=1).stderr)
        self.stand_in("samply")
        self.assertIn("| Job | samply | perfsift |", self.bench("firefox", "--runs=1").stdout)
        self.assertEqual(self.calls(), ["samply import --save-only", "perfsift export --format"])

    def test_an_unknown_job_is_named(self):
        self.assertIn("no job is called flta", self.bench("flta", status=2).stderr)
