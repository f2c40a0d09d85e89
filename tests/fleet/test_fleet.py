"""scripts/perfsift-fleet, with a stand-in for Spark. tests/fleet/run has the real thing."""
import gzip
import os
import shutil
import subprocess
import sys

from support.harness import PERFSIFT, ROOT, TIMEOUT_SECONDS
from support.perfwriter import Event, Recording
from support.scene import PID, SceneTest

SCRIPT = ROOT / "scripts/perfsift-fleet"
STACKS = ["main;parse;leaf", "main;eval;leaf", "main;emit;inflate", "main;deflate"]


class Fleet(SceneTest):
    def fleet(self, *arguments, status=0, spark=True, output="sum.pb.gz", program=PERFSIFT):
        """Returns the lines of standard error, without their prefix and the test's folder."""
        done = subprocess.run(
            [sys.executable, "-BS", SCRIPT, "--perfsift", program, "-o", output, *arguments],
            cwd=self.folder, capture_output=True, text=True, timeout=TIMEOUT_SECONDS,
            env=self.environment(PYTHONPATH=ROOT / "tests/fleet/stand_in" if spark else ""))
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn("Traceback", done.stderr)
        self.stdout = done.stdout
        return done.stderr.replace(f"{self.folder}/", "").replace("perfsift-fleet: ", "") \
            .splitlines()

    def runs(self, *names, **options):
        """The periods are 1, 2, 4 and so on, so a total tells which were counted."""
        for i, name in enumerate(names):
            self.write(name, self.stacks({STACKS[i % len(STACKS)]: 1 << i}), **options)
        return names

    def total(self):
        return self.periods("sum.pb.gz", "comm")["app"]

    def wrapper(self, before):
        """A perfsift that logs each export of a recording, and first runs some shell code."""
        path = self.write("wrapper", f"""#!/bin/sh
            words=$*
            for word; do case $word in @*) words="$words $(xargs <"${{word#@}}")";; esac; done
            case $words in export*.data*) echo "$words" >>exports; {before};; esac
            exec '{PERFSIFT}' "$@"\n""")
        path.chmod(0o755)
        return path


class Merging(Fleet):
    def test_any_batching_gives_the_bytes_of_one_machine(self):
        names = self.runs(*(f"{i}.data" for i in range(11)))
        self.perfsift("export", *(f"-i{name}" for name in names), "--label", "release=1.2",
                      "-o", "one.pb.gz")
        for batch in "1", "3", "16":
            self.assertEqual(self.fleet(*names, "--batch", batch, "--label", "release=1.2"),
                             ["wrote sum.pb.gz: 11 merged, 0 skipped, 0 left out as duplicates"])
            self.assertEqual((self.folder / "sum.pb.gz").read_bytes(),
                             (self.folder / "one.pb.gz").read_bytes())

    def test_a_batch_goes_through_one_process(self):
        self.fleet(*self.runs(*(f"{i}.data" for i in range(5))), "--batch", "3",
                   "--label-from-path", r"(?P<host>\d)\.data",
                   program=self.wrapper(":"))
        self.assertEqual(len((self.folder / "exports").read_text().splitlines()), 2)
        self.assertEqual(self.total(), 31)

    def test_folders_are_searched(self):
        self.runs("in/a.data", "in/deep/b.data", "in/.hidden.data", "in/c.data.old")
        self.write("in/threads.data", self.stacks({"main": 16}), layout="directory")
        (self.folder / "in/deep/loop").symlink_to("..")
        lines = self.fleet("in", "--match", "*.data")
        self.assertEqual(self.total(), 1 + 2 + 16)
        self.assertEqual(lines[0], "duplicate: in/deep/loop is the same file as in")

    def test_odd_names(self):
        self.runs("in/-i", "in/@list", "in/a b\n\033[2J", os.fsdecode(b"in/\xff'$(x)"))
        self.write(os.fsdecode(b"in/\xfe\n\xc2\x85No space left on device"), "junk")
        skipped, _ = self.fleet("in")
        self.assertEqual(self.total(), 15)
        self.assertRegex(skipped, r"^skipped: in/\\xfe\\x0a\\xc2\\x85No space .* not a perf.data")

    def test_labels_of_the_list_beat_those_of_the_path_and_of_all(self):
        self.runs("web1/a.data", "web2/a.data", "web2/b.data", "other.data")
        self.write("list", "web1\nweb2/a.data\thost=canary\r\n\nweb2/b.data\nother.data")
        warning, _ = self.fleet("@list", "--label", "release=1.2", "--label", "host=none",
                                "--label-from-path", r"/(?P<host>web\d)/")
        self.assertEqual(self.periods("sum.pb.gz", "host,release"),
                         {("web1", "1.2"): 1, ("canary", "1.2"): 2, ("web2", "1.2"): 4,
                          ("none", "1.2"): 8})
        self.write("list", "web1/a.data\thost=web1\nweb2/a.data\thost=canary\n"
                   "web2/b.data\thost=web2\nother.data")
        self.perfsift("export", "-i@list", "--label", "release=1.2", "--label", "host=none",
                      "-o", "one.pb.gz")
        self.assertEqual((self.folder / "sum.pb.gz").read_bytes(),
                         (self.folder / "one.pb.gz").read_bytes())
        self.assertIn("other.data does not match --label-from-path", warning)

    def test_options_reach_perfsift(self):
        self.fleet(ROOT / "tests/demo/primes.data", "--max-stack", "1", "--no-inline", "--symfs",
                   os.path.relpath(ROOT / "tests/demo/symfs", self.folder))
        folded = self.perfsift("export", "-i", "sum.pb.gz", "--format", "folded").stdout
        self.assertRegex(folded, r"(?m)^primes;is_prime \d+$")
        self.assertNotIn("divides", folded)


class CountingOnce(Fleet):
    def test_repeats_links_and_copies(self):
        self.runs("a.data", "b.data")
        os.symlink("a.data", self.folder / "soft")
        os.link(self.folder / "a.data", self.folder / "hard")
        shutil.copy(self.folder / "a.data", self.folder / "copy")
        self.write("packed", gzip.compress((self.folder / "a.data").read_bytes()))
        self.perfsift("export", "-i", "a.data", "-o", "stored.pb.gz")
        lines = self.fleet("a.data", "b.data", "./a.data", "soft", "hard", "copy", "packed",
                           "stored.pb.gz", "--batch", "2", "--strict")
        self.assertEqual(self.total(), 3)
        self.assertIn("duplicate: copy is counted already, in a.data", lines)
        self.assertIn("2 merged, 0 skipped, 6 left out as duplicates", lines[-1])

    def test_an_earlier_sum_is_brought_up_to_date(self):
        names = self.runs("a.data", "b.data", "c.data")
        self.fleet("a.data", "b.data", output="old.pb.gz")
        self.fleet(*names, "old.pb.gz", "--strict")
        self.assertEqual(self.total(), 7)

    def test_sums_that_overlap(self):
        self.runs("a.data", "b.data", "c.data")
        self.perfsift("export", "-ia.data", "-ib.data", "-o", "ab.pb.gz")
        self.perfsift("export", "-ib.data", "-ic.data", "-o", "bc.pb.gz")
        self.assertRegex(self.fleet("ab.pb.gz", "bc.pb.gz")[0], "^skipped: bc.pb.gz .*shares 1")
        self.assertEqual(self.total(), 3)


class BadFiles(Fleet):
    def test_they_are_listed_with_the_reason(self):
        self.runs("a.data", "b.data")
        self.write("empty", "")
        self.write("cut", (self.folder / "a.data").read_bytes()[:20])
        os.mkfifo(self.folder / "pipe")
        names = "a.data", "gone", "pipe", "empty", "cut", "b.data"
        gone, pipe, empty, cut, last = self.fleet(*names)
        self.assertEqual(self.total(), 3)
        self.assertEqual(gone, "skipped: cannot open gone: No such file or directory")
        self.assertEqual(pipe, "skipped: pipe is neither a file nor a folder")
        self.assertRegex(empty, "^skipped: empty is empty")
        self.assertRegex(cut, "^skipped: cut")
        self.assertIn("2 merged, 4 skipped", last)
        self.assertRegex(self.fleet(*names, "--strict", status=2)[-1], "^--strict")

    def test_one_that_only_the_export_refuses(self):
        program = self.wrapper("""case $words in *b.data*)
            echo '{"error": "input", "message": "b.data is damaged"}' >&2; exit 2;; esac""")
        lines = self.fleet(*self.runs("a.data", "b.data", "c.data"), program=program)
        self.assertEqual((lines[0], self.total()), ("skipped: b.data is damaged", 5))

    def test_a_damaged_profile_is_no_fault_of_the_machine(self):
        self.perfsift("export", "-i", *self.runs("a.data"), "-o", "whole.pb.gz")
        self.write("cut.pb", gzip.decompress((self.folder / "whole.pb.gz").read_bytes())[:-3])
        self.assertRegex(self.fleet("a.data", "cut.pb")[0], "^skipped: .*cut.pb")
        self.assertEqual(self.total(), 1)

    def test_nothing_usable_leaves_the_output_alone(self):
        self.write("junk", "junk")
        old = self.write("sum.pb.gz", "old")
        self.assertIn("nothing was written", self.fleet("junk", status=2)[-1])
        self.assertEqual(old.read_text(), "old")

    def test_warnings_are_summarised(self):
        for i in range(1, 6):
            data = Recording(Event(fields="ip tid time period"))
            data.comm(PID, "app", exec=True)
            self.app.map_into(data, PID)
            self.lib.map_into(data, PID, path=f"/gone/lib{'abcde'[i - 1]}.so")
            data.sample(PID, self.lib["inflate"], count=i)
            data.sample(PID, self.app["main"], count=10 - i)
            self.write(f"in/{i}.data", data, layout="killed" if i < 5 else "file")
        for batch in "1", "3", "5":
            names, cut, _ = self.fleet("in", "--batch", batch)
            self.assertRegex(names, r"^warning: in/5.data: 50.0% .*libe.so.*and 4 more like it")
            self.assertRegex(cut, r"^warning: in/1.data is incomplete.*and 3 more like it")
        self.assertEqual(len(self.fleet("in", "--batch", "1", "-v")), 5 + 4 + 1)
        self.fleet("in", "--strict", status=2)


class Faults(Fleet):
    def assert_task_fails(self, action, naming, *options):
        self.runs("a.data")
        line, = self.fleet("a.data", *options, program=self.wrapper(action), status=2)
        self.assertRegex(line, f"^Spark gave up, and nothing was written: .*{naming}")
        self.assertFalse((self.folder / "sum.pb.gz").exists())

    def test_a_retried_task_counts_once(self):
        program = self.wrapper("mkdir once 2>/dev/null && kill -9 $$")
        line, = self.fleet(*self.runs("a.data", "b.data"), program=program)
        self.assertEqual(len((self.folder / "exports").read_text().splitlines()), 2)
        self.assertIn("2 merged, 0 skipped", line)
        self.assertEqual(self.total(), 3)

    def test_perfsift_is_killed(self):
        self.assert_task_fails("kill -9 $$", "killed by signal 9")

    def test_perfsift_is_missing(self):
        self.assert_task_fails("rm wrapper; exit 127", "cannot run wrapper")

    def test_the_disk_is_full(self):
        self.assert_task_fails("ulimit -f 0", "File too large")

    def test_no_room_to_unpack_a_recording(self):
        self.runs("a.data")
        self.write("b.data.gz", gzip.compress(self.stacks({"main": 5}).to_bytes()))
        self.assert_task_fails("ulimit -f 0", r"b\.data\.gz.*File too large", "b.data.gz")

    def test_an_executor_cannot_see_the_recording(self):
        self.assert_task_fails("rm -f a.data", "cannot open a.data")

    def test_an_executor_cannot_see_the_symbols(self):
        (self.folder / "root").mkdir()
        self.assert_task_fails("rmdir root; exit 1", "root is missing on", "--symfs", "root")


class Mistakes(Fleet):
    def test_help_needs_no_spark(self):
        self.fleet("--help", spark=False)
        self.assertIn("--master", self.stdout)

    def test_they_are_found_before_spark_is_needed(self):
        self.runs("a.data", "recording.pb")
        self.perfsift("export", "-i", "a.data", "-o", "in.pb.gz")
        os.symlink("in.pb.gz", self.folder / "link.pb.gz")
        self.write("list", "a.data\thost\n")
        self.write("labels", "in.pb.gz\thost=N/A\n")
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for words, naming in (([], "pyspark is missing.*conda-forge"),
                              (["in.pb.gz", "-o", "link.pb.gz"], "is an input"),
                              (["-o", "recording.pb"], "is a recording"),
                              (["-o", "gone/sum.pb.gz"], "cannot write"),
                              (["-o", "sum.svg"], "must end in"),
                              (["--keep", "colour"], "not a sort key"),
                              (["--label", "pid=1"], "pid"),
                              (["--label", "host"], "not KEY=VALUE"),
                              (["--label-from-path", "web"], "no named group"),
                              (["--symfs", "gone"], "does not exist"),
                              (["--perfsift", "gone"], "cannot find gone"),
                              (["@list"], "list: line 1"),
                              (["@labels"], "N/A"),
                              (["@gone"], "No such file.*gone")):
            with self.subTest(words):
                self.assertRegex(self.fleet("a.data", *words, spark=False, status=2)[-1], naming)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)
