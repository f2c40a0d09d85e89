"""Input past a limit is refused, and scarce memory, descriptors or disk never change an answer."""
import bz2
import os
import resource
import shutil
import subprocess
import tarfile
import unittest
from pathlib import Path

from support import extremes
from support.harness import PERFSIFT, TIMEOUT_SECONDS, TestCase
from support.perfwriter import Event, Recording

MEGABYTE = 1 << 20
IS_SANITIZED = any(mark in Path(PERFSIFT).read_bytes() for mark in (b"__asan_init", b"__tsan_init"))
needs_ulimit_v = unittest.skipIf(IS_SANITIZED, "a sanitizer cannot run under ulimit -v")


class Limited(TestCase):
    def limited(self, *arguments, **limits):
        """Runs the binary under limits such as NOFILE=32."""
        def set_limits():
            for name, value in limits.items():
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))

        return subprocess.run([PERFSIFT, *map(str, arguments)], cwd=self.folder, text=True,
                              env=self.environment(TMPDIR=self.folder), capture_output=True,
                              preexec_fn=set_limits, timeout=TIMEOUT_SECONDS)

    def assert_fails(self, done, naming):
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertRegex(done.stderr, naming)


class PastALimit(Limited):
    def assert_refused_cheaply(self, *arguments, naming):
        memory = {} if IS_SANITIZED else {"AS": 256 * MEGABYTE}
        self.assert_fails(self.limited("report", *arguments, CPU=20, **memory), naming)

    def test_stack_depth(self):
        self.write("perf.data", extremes.deep_pprof(65537, functions=1, stacks=1))
        self.assert_refused_cheaply(naming="more than 65536 frames")

    def test_events(self):
        data = Recording(Event(None))
        whole = data.to_bytes("pipe")
        self.write("perf.data", whole + data.encode(64, data.attr(data.events[0])) * 16384)
        self.assert_refused_cheaply(naming="more than 16384 events")

    def test_ids(self):
        data = Recording(Event(None, ids=range((1 << 22) + 1)))
        self.assert_refused("report", "-i", data, naming="more than 4194304 event ids")

    def test_pprof_size(self):
        os.truncate(self.write("perf.data", extremes.deep_pprof(9)), (1 << 30) + 1)
        self.assert_refused_cheaply(naming="larger than 1073741824 bytes")

    def test_size_of_a_list(self):
        os.truncate(self.write("names", "main"), 5 << 30)
        self.assert_refused_cheaply("--symbols", "file://names", naming="File too large")

    @needs_ulimit_v
    def test_unpacked_size_of_an_archive(self):
        member = tarfile.TarInfo("zeros")
        member.size = 1 << 32
        self.write("bomb.tar.bz2", bz2.compress(member.tobuf())
                   + bz2.compress(bytes(4 * MEGABYTE)) * 128)
        self.assert_refused_cheaply("--archive", "bomb.tar.bz2", naming="unpacks to more than")
        self.assertEqual(os.listdir(self.folder), ["bomb.tar.bz2"])


class ScarceResources(Limited):
    def test_more_binaries_parts_and_inputs_than_descriptors(self):
        app, data = self.compile("int main(void) { return 0; }"), extremes.one_process()
        for pid in range(2, 62):
            app.map_into(data, pid, path=shutil.copy(app.path, self.folder / f"app{pid}"))
            data.sample(pid, app["main"])
        self.write("parts", data, layout="directory", streams=50)
        inputs = []
        for i in range(40):
            data.comm(1000 + i, "other")  # copies would count once
            inputs += "-i", self.write(f"{i}.data", data)
        for words, samples in (["-i", "parts"], 60), (inputs, 2400):
            done = self.limited("report", *words, "--jobs", 64, "-q", "-g", "none", "--no-children",
                                "-F", "sample,sym", "-s", "sym", NOFILE=32)
            rows = [line.split() for line in done.stdout.splitlines() if line]
            self.assertEqual({row[-1] for row in rows}, {"main"}, done.stderr)
            self.assertEqual(sum(int(row[0]) for row in rows), samples)

    @needs_ulimit_v
    def test_little_memory_gives_the_same_answer_or_an_error(self):
        self.write("perf.data", extremes.maps(1000))
        wanted = self.report("perf.data")
        done = self.limited("report", "--jobs", 64, AS=256 * MEGABYTE)
        self.assertEqual((done.returncode, done.stdout), (0, wanted))
        done = self.limited("report", "--kallsyms", "/dev/zero", "-o", "out", AS=128 * MEGABYTE)
        self.assert_fails(done, "out of memory")
        self.assertFalse((self.folder / "out").exists())

    @needs_ulimit_v
    def test_a_recording_larger_than_memory(self):
        data = extremes.one_process(Event(fields=f"{extremes.FIELDS} raw"))
        data.sample(1, extremes.CODE, raw=bytes(60_000), count=1500)
        self.assertGreater(self.write("perf.data", data).stat().st_size, 80 * MEGABYTE)
        done = self.limited("report", "-q", "-F", "sample,comm", "-g", "none", "--no-children",
                            "-s", "comm", "--jobs", 2, AS=80 * MEGABYTE)
        self.assertEqual(done.stdout.split(), ["1500", "app"], done.stderr)

    def test_a_full_disk_keeps_the_old_file(self):
        self.write("perf.data", extremes.maps(100))
        for command in "report", "script", "flamegraph", "export --format pprof", "archive":
            old = self.write("out.tar" if command == "archive" else "out", "old")
            self.assert_fails(self.limited(*command.split(), "-o", old, FSIZE=500), "too large")
            self.assertEqual(old.read_text(), "old")
            self.assertEqual(sorted(os.listdir(self.folder)), [old.name, "perf.data"])
            old.unlink()

    def test_deep_stacks_need_no_deep_c_stack(self):
        self.write("deep", extremes.deep_pprof(10_000, stacks=2))
        for command in ("report -s comm", "stacks", "flamegraph -o out", "diff {0} {0}",
                        "export -o out.html", "export -o out.callgrind"):
            done = self.limited(*extremes.arguments(command, "deep"), STACK=256 << 10)
            self.assertEqual(done.returncode, 0, (command, done.stderr))
