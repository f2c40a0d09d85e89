"""Code whose mapping leads to no plain file: in a zip, in a container, or with its record gone."""
import os
import subprocess

from support.harness import needs
from support.perfwriter import Event, Recording
from support.scene import PID, SceneTest
from support.zipwriter import aligned_zip


class Zips(SceneTest):
    def pack(self, name="base.apk"):
        members = [("lib/libz.so", self.lib.path.read_bytes()), ("app", self.app.path.read_bytes())]
        contents, self.starts = aligned_zip(dict(members))
        return self.write(name, contents)

    def mapped(self, path, **options):
        data = Recording()
        for pid, name, program, function in ((1, "lib/libz.so", self.lib, "deflate"),
                                             (2, "app", self.app, "parse")):
            (offset, address, size), = program.code_segments
            data.mmap2(pid, program.base + address, size, path, self.starts[name] + offset,
                       **options)
            data.sample(pid, program[function], period=pid)
        return data

    NAMES = {("libz.so", "[.] deflate"): 1, ("app", "[.] parse"): 2}

    def test_each_member_is_a_dso(self):
        self.assertEqual(self.periods(self.mapped(self.pack()), "dso,symbol"), self.NAMES)

    def test_under_symfs(self):
        self.pack("root/data/base.apk")
        self.assertEqual(self.periods(self.mapped("/data/base.apk"), "dso,symbol",
                                      "--symfs", "root"), self.NAMES)

    def test_by_the_path_that_simpleperf_gives_a_member(self):
        data = Recording()
        self.lib.map_into(data, PID, f"{self.pack()}!/lib/libz.so")
        data.sample(PID, self.lib["inflate"])
        self.assertEqual(self.periods(data, "symbol"), {"[.] inflate": 1})

    def test_an_archive_keeps_the_names(self):
        path = self.pack()
        data = self.write("perf.data", self.mapped(path))
        self.perfsift("archive", "-i", data, "-o", "files.tar.gz")
        path.unlink()
        self.assertEqual(self.periods(data, "dso,symbol", "--archive", "files.tar.gz"), self.NAMES)

    def test_a_zip_that_was_replaced_gives_no_names(self):
        path = self.pack()
        data = self.mapped(path, inode=path.stat().st_ino)
        data.feature("hostname", os.uname().nodename)
        recording = self.write("perf.data", data)
        self.assertEqual(self.periods(recording, "dso,symbol"), self.NAMES)
        os.utime(recording, (1e9, 1e9))
        for name in self.periods(recording, "symbol"):
            self.assertRegex(name, r"^\[\.\] 0x")


@needs("unshare", "mount")
class Containers(SceneTest):
    def enter(self):
        """Starts a process with a /tmp and pids of its own, and returns its pid out here."""
        script = (f"exec 3<{self.app.path}; mount -t tmpfs none /tmp; cat <&3 >/tmp/contained;"
                  "echo 7000000 10 inside >/tmp/perf-1.map; echo up; read line")
        outer = subprocess.Popen(["unshare", "-Urmpf", "sh", "-ec", script], stdin=subprocess.PIPE,
                                 stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(outer.communicate)
        if not outer.stdout.readline():
            self.skipTest("containers are not allowed here")
        found = subprocess.run(["pgrep", "-P", str(outer.pid)], stdout=subprocess.PIPE, check=True)
        return int(found.stdout)

    def names(self, pid, shift):
        data = Recording()
        data.feature("hostname", os.uname().nodename)
        with open(f"/proc/{pid}/maps") as maps:
            for line in maps:
                data.mmap2(pid, int(line.split("-")[0], 16) + shift, 1, "/other", time=0)
        self.app.at(0x100000).map_into(data, pid, "/tmp/contained", time=0)
        data.mmap2(pid, 0x7000000, 0x1000, "//anon", time=0)
        data.sample(pid, self.app.at(0x100000)["parse"], time=0)
        data.sample(pid, 0x7000000, time=0)
        return set(self.periods(data, "symbol"))

    @needs("pgrep")
    def test_binaries_and_the_perf_map_of_the_recorded_process_alone(self):
        pid, inside = self.enter(), {"[.] parse", "[.] inside"}
        self.assertEqual(self.names(pid, 0), inside)
        self.assertFalse(self.names(pid, 1) & inside)


class LostMappings(SceneTest):
    def warnings(self, *words, flags="", mapped=False):
        data = self.recording(Event(flags="sample_id_all " + flags))
        data.feature("cmdline", ["perf", "record", *words])
        data.sample(PID, self.app["parse"], count=3)
        data.sample(PID if mapped else PID + 1, self.app["parse"])
        return {self.perfsift(command, "-i", data).stderr.partition(".data: ")[2]
                for command in ("report", "script")}

    def test_the_cause_is_named(self):
        (text,) = self.warnings(flags="write_backward")
        self.assertRegex(text, "^25.0% of the samples .* were overwritten")
        (text,) = self.warnings("--switch-output=1s")
        self.assertRegex(text, "^25.0% of the samples .* an earlier file")

    def test_nothing_is_said_where_all_are_there(self):
        self.assertEqual(self.warnings(flags="write_backward", mapped=True), {""})
