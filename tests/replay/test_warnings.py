"""Warnings about names, --strict, info and buildid-list."""
import os
import shutil

from support.harness import needs
from support.perfwriter import Event, Recording
from support.programs import output_of
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest, functions

OTHER_ID = bytes(range(20))
JIT = 0x10000000


class Names(SceneTest):
    def split(self, in_app, in_lib, fields="ip tid time period", **lib_options):
        """Samples in a sound program and in a library that is mapped with `lib_options`."""
        data = Recording(Event(fields=fields))
        data.feature("hostname", os.uname().nodename)
        data.comm(PID, "app", exec=True)
        self.app.map_into(data, PID, build_id=self.app.build_id)
        self.lib.map_into(data, PID, **lib_options)
        data.sample(PID, self.app["leaf"], count=in_app)
        data.sample(PID, self.lib["inflate"], count=in_lib)
        return data

    def warnings(self, recording, *arguments):
        return self.perfsift("report", "-i", recording, *arguments).stderr.splitlines()

    def assert_warns(self, pattern, recording, *arguments):
        warning, = self.warnings(recording, *arguments)
        self.assertRegex(warning, pattern)

    def copy_of_lib(self, name="libz.so", *strip_flags):
        path = self.write(name, self.lib.path.read_bytes())
        if strip_flags:
            output_of("objcopy", *strip_flags, path)
        return path


class Warnings(Names):
    def test_sound_recording_has_none(self):
        self.assertEqual(self.warnings(self.split(1, 1), "--strict", "-s", "sym,srcline"), [])

    def test_other_build_is_not_used_and_is_warned_of_however_light(self):
        data = self.split(999, 1, build_id=OTHER_ID)
        self.assert_warns(r"0\.1% .* libz\.so .*another build-id.*--debug-dir", data)
        self.assertNotIn("inflate", self.report(data))

    def test_missing_file_is_warned_of_unless_trivial(self):
        self.assert_warns(r"25\.0% .* gone\.so: .*missing.*archive",
                          self.split(3, 1, path="/no/gone.so"))
        self.assertEqual(self.warnings(self.split(199, 1, path="/no/gone.so")), [])

    def test_none_when_no_names_are_needed(self):
        self.assertEqual(self.warnings(self.split(1, 1, build_id=OTHER_ID), "-s", "dso"), [])

    def test_callers_count_once_for_each_sample(self):
        data = self.split(2, 1, CHAINS, path="/no/gone.so")
        data.sample(PID, self.app["leaf"], callers=[self.lib["inflate"], self.lib["deflate"]])
        self.assert_warns(r"50\.0% ", data)
        self.assert_warns(r"25\.0% ", data, "--no-children", "-g", "none")

    def test_chains_of_code_without_frame_pointers(self):
        def said(sound, lone, junk, *arguments):
            data = self.split(lone, 0, CHAINS)
            data.sample(PID, self.app["leaf"], callers=[self.lib["inflate"], 0x1234], count=sound)
            data.sample(PID, self.app["leaf"], callers=[0x1234], count=junk)
            return "".join(self.warnings(data, *arguments))

        self.assertRegex(said(2, 3, 5), r"80\.0% .*no frame pointers.*--call-graph dwarf")
        self.assertEqual(said(2, 3, 5, "--no-children", "-g", "none"), "")
        self.assertEqual(said(8, 1, 1), "")
        self.assertEqual(said(2, 8, 0), "")

    def test_a_cached_copy_does_not_stand_in_for_the_file_that_ran(self):
        path, id = self.copy_of_lib("libz.so", "--strip-debug"), self.lib.build_id.hex()
        self.write(f"cache/.build-id/{id[:2]}/{id[2:]}/elf", path.read_bytes())
        data = self.split(1, 1, path=path, build_id=self.lib.build_id)
        self.assertIn(f"symbols   {path}\n",
                      self.perfsift("info", "-i", data, "--buildid-dir", "cache").stdout)

    def test_one_warning_for_each_cause_the_heaviest_first(self):
        data = self.split(10, 5, build_id=OTHER_ID)
        for i in range(1, 6):
            data.mmap2(PID, i << 20, 4096, f"/no/lib{i}.so")
            data.sample(PID, i << 20, count=i)
        data.mmap2(PID, JIT, 4096, "//anon")
        data.sample(PID, JIT, count=30)
        data.kernel_map(KERNEL_TEXT, 4096)
        data.sample(PID, KERNEL_TEXT, count=40)
        kernel, jit, missing, other_build = self.warnings(data, "--symfs", "/")
        self.assertRegex(kernel, r"40\.0% .*kernel.*--kallsyms")
        self.assertRegex(jit, r"30\.0% .*JIT.*--perf-basic-prof")
        self.assertRegex(missing, r"15\.0% .* lib5\.so, lib4\.so, lib3\.so and 2 more")
        self.assertRegex(other_build, r" 5\.0% .*build-id")

    def test_stripped_program(self):
        data = Recording()
        output_of("strip", "-o", self.folder / "bare", self.app.path)
        self.app.map_into(data, PID, self.folder / "bare")
        data.sample(PID, self.app["leaf"])
        self.assert_warns(r"100\.0% .* bare: .*stripped.*debug package", data)

    def test_lines_are_missed_only_when_asked_for(self):
        data = self.split(1, 1, CHAINS, path=self.copy_of_lib("libz.so", "--strip-debug"))
        self.assertEqual(self.warnings(data), [])
        self.assert_warns(r"50\.0% .*source lines in libz\.so.* -g", data, "-s", "srcline")

    def test_strict_fails_after_the_output(self):
        data = self.split(1, 1, path="/no/gone.so")
        for command in "report", "info":
            done = self.perfsift(command, "-i", data, "--strict", status=2)
            self.assertEqual(done.stdout, self.perfsift(command, "-i", data).stdout)


class WithoutBuildId(Names):
    def test_inode_must_be_the_recorded_one(self):
        inode = self.lib.path.stat().st_ino
        self.assertEqual(self.warnings(self.split(1, 1, inode=inode)), [])
        self.assert_warns(r"50\.0% .*lack names.*inode differs", self.split(1, 1, inode=inode + 1))

    def test_file_must_be_older_than_the_recording(self):
        recording = self.write("perf.data", self.split(1, 1, path=self.copy_of_lib()))
        later = recording.stat().st_mtime + 60
        os.utime(self.folder / "libz.so", (later, later))
        self.assert_warns("newer than the recording", recording)

    def test_copy_under_symfs_is_judged_only_by_its_size(self):
        data = self.split(0, 1, path="/lib/libz.so", inode=1)
        recording = self.write("perf.data", data)
        os.utime(recording, (1, 1))
        self.copy_of_lib("root/lib/libz.so")
        self.assertEqual(self.warnings(recording, "--symfs", "root"), [])
        data.mmap2(PID + 1, JIT, 4096, "/lib/libz.so", 1 << 24, inode=1)
        self.assert_warns("smaller than what was mapped", data, "--symfs", "root")

    def test_real_rebuild_is_noticed(self):
        source = "int main(void) { for (volatile int i = 0; i < %d; i++); }"
        program = shutil.copy(self.compile(source % 50000000).path, self.folder)
        recording = self.record("-B", "-e", "cpu-clock:u", program)
        self.assertNotIn("has changed", self.perfsift("report", "-i", recording).stderr)
        os.replace(shutil.copy(self.compile(source % 1).path, self.folder / "new"), program)
        self.assertIn("has changed", self.perfsift("report", "-i", recording).stderr)


class Info(Names):
    def test_shows_events_losses_and_sources(self):
        data = self.split(3, 1, path="/no/gone.so")
        data.lost(7)
        text = self.perfsift("info", data).stdout
        self.assertRegex(text, r"samples +4\nlost +7 records\n")
        self.assertIn("cycles: 4 samples", text)
        self.assertRegex(text, rf"75\.00%  {self.app.path}\n +build-id +{self.app.build_id.hex()}\n"
                         rf" +symbols +{self.app.path}\n +lines +{self.app.path}\n"
                         rf" +unwind +{self.app.path} \(\.eh_frame\)\n\n")
        self.assertRegex(text, r"(?s)25\.00%  /no/gone\.so\n.*symbols +none\n.*"
                         r"/no/gone\.so \(.*problem .*missing.*to mend .*--symfs")

    def test_shows_duration_and_binaries_of_callers(self):
        data = self.recording(Event(fields=CHAINS))
        for time in 10**9, 35 * 10**8:
            data.sample(PID, self.lib["inflate"], callers=[self.app["main"]], time=time)
        text = self.perfsift("info", data).stdout
        self.assertRegex(text, r"duration +2\.500 s")
        self.assertIn(f"callers  {self.app.path}", text)

    def test_names_stay_text(self):
        done = self.perfsift("info", self.split(1, 1, path="/no/\x1b[2J"))
        self.assertIn(r"\x1b[2J", done.stdout)
        self.assertNotIn("\x1b", done.stdout + done.stderr)


class BuildIdList(Names):
    def listed(self, *arguments):
        return self.perfsift("buildid-list", *arguments).stdout.splitlines()

    def test_table_with_and_without_hits(self):
        data = self.split(1, 0)
        rows = []
        for program in self.app, self.lib:
            data.build_id(program.path, program.build_id)
            rows.append(f"{program.build_id.hex()} {program.path}")
        self.assertEqual(self.listed("-i", data), rows)
        self.assertEqual(self.listed("-H", "-i", data), rows[:1])

    def test_ids_in_mappings(self):
        self.assertEqual(self.listed("-i", self.split(0, 1, build_id=OTHER_ID)),
                         [f"{OTHER_ID.hex()} {self.lib.path}"])

    def test_elf_file(self):
        self.assertEqual(self.listed("-i", self.app.path), [self.app.build_id.hex()])
        bare = self.compile(functions("main"), "-Wl,--build-id=none")
        self.assert_refused("buildid-list", "-i", bare.path, naming="no build-id")

    @needs("perf")
    def test_kernel_as_perf(self):
        if not os.access("/sys/kernel/notes", os.R_OK):
            self.skipTest("the kernel does not tell its build-id")
        self.assertEqual(self.listed("-k"), output_of("perf", "buildid-list", "-k").split())
