"""What the inputs of one command share, what they must not share, and their warnings."""
import os
import shutil
import threading

from support.perfwriter import Event, Recording
from support.programs import output_of
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest

OTHER_ID = bytes(range(20))


class Inputs(SceneTest):
    def run_of(self, name, in_app=1, in_lib=1, **lib_options):
        data = Recording(Event(fields="ip tid time period"))
        data.comm(PID, "app", exec=True)
        self.app.map_into(data, PID, build_id=self.app.build_id)
        self.lib.map_into(data, PID, **lib_options)
        data.sample(PID, self.app["leaf"], count=in_app)
        data.sample(PID, self.lib["inflate"], count=in_lib)
        return self.write(name, data).name

    def warnings(self, *paths):
        inputs = [word for path in paths for word in ("-i", path)]
        return self.perfsift("report", *inputs).stderr.splitlines()


class Sharing(Inputs):
    def test_a_binary_is_loaded_once(self):
        """The second input is a pipe, and the binary is gone by the time that it can be read."""
        path = shutil.copy(self.lib.path, self.folder)
        first = self.run_of("a.data", path=path, build_id=self.lib.build_id)
        os.mkfifo(self.folder / "pipe")

        def feed():
            with open(self.folder / "pipe", "wb") as pipe:
                os.remove(path)
                pipe.write((self.folder / first).read_bytes())

        threading.Thread(target=feed, daemon=True).start()
        self.assertEqual(self.periods(first, "sym", "-i", "pipe"),
                         {"[.] leaf": 2, "[.] inflate": 2})

    def test_another_build_at_the_same_path_gets_no_names(self):
        right = self.run_of("right.data", build_id=self.lib.build_id)
        wrong = self.run_of("wrong.data", in_lib=3, build_id=OTHER_ID)
        for first, second in (right, wrong), (wrong, right):
            self.assertEqual(self.periods(first, "sym", "-i", second)["[.] inflate"], 1)
            warning, = self.warnings(first, second)
            self.assertRegex(warning, r"wrong\.data: 75\.0% .*another build-id")

    def test_each_recording_judges_a_file_without_a_build_id(self):
        inode = self.lib.path.stat().st_ino
        same, other = self.run_of("a.data", inode=inode), self.run_of("b.data", inode=inode + 1)
        for paths in (same, other), (other, same):
            warning, = self.warnings(*paths)
            self.assertRegex(warning, r"b\.data: 50\.0% .*inode differs")

    def test_each_boot_has_its_own_kernel_address(self):
        def boot(name, shift):
            data = self.recording()
            data.kernel_map(KERNEL_TEXT + shift, 0x1000)
            data.build_id("[kernel.kallsyms]", OTHER_ID, mode=1)
            data.sample(PID, KERNEL_TEXT + shift + 0x110)
            return self.write(name, data)

        symbols = self.kallsyms((KERNEL_TEXT, "T _text"), (KERNEL_TEXT + 0x100, "T schedule"),
                                (KERNEL_TEXT + 0x200, "T _etext"))
        rows = self.rows(boot("a.data", 0), "-i", boot("b.data", 1 << 21), "-s", "sym", *symbols)
        self.assertEqual({name for _, name in rows}, {"[k] schedule"})

    def test_a_binary_comes_back_after_many_runs_without_it(self):
        first = self.run_of("a.data", build_id=self.lib.build_id)
        between = ["-i", self.run_of("b.data", in_lib=0)] * 6
        self.assertEqual(self.periods(first, "sym", *between, "-i", first),
                         {"[.] leaf": 8, "[.] inflate": 2})


class Warnings(Inputs):
    def test_one_for_each_cause_names_the_worst_input(self):
        paths = [self.run_of(f"{in_lib}.data", in_lib=in_lib, path="/no/gone.so")
                 for in_lib in (1, 4, 0, 3)]
        missing, other = self.warnings(*paths, self.run_of("other.data", build_id=OTHER_ID))
        self.assertRegex(missing, r"4\.data \(the worst of 3 inputs.*: 80\.0% .*missing")
        self.assertRegex(other, r"other\.data: 50\.0% .*another build-id")

    def test_a_single_input_is_not_named(self):
        warning, = self.warnings(self.run_of("a.data", path="/no/gone.so"))
        self.assertIn("warning: 50.0% of the samples lack names", warning)

    def test_shares_that_overlap_speak_of_stack_frames(self):
        stripped = self.folder / "stripped"
        output_of("objcopy", "--strip-all", self.app.path, stripped)
        data = Recording(Event(fields=CHAINS))
        self.app.map_into(data, PID, path=stripped)
        self.lib.map_into(data, PID, path="/no/gone.so")
        data.sample(PID, self.app["leaf"], callers=[self.lib["inflate"]])
        warnings = self.warnings(data)
        self.assertEqual(len(warnings), 2)
        for warning in warnings:
            self.assertIn("100.0% of the samples have stack frames that lack names", warning)

    def test_the_lack_of_times_is_said_once_with_its_cure(self):
        untimed = self.recording(Event(fields="ip tid period"))
        untimed.sample(PID, self.app["leaf"])
        self.perfsift("export", "--format", "pprof", "-i", self.run_of("a.data"), "-o", "a.pb.gz")
        for source in "a.pb.gz", untimed:
            for command, status in (("export --format speedscope", 0),
                                    ("export --format firefox", 0), ("flamegraph --chart", 2)):
                done = self.perfsift(*command.split(), "-i", source, "-o", "out", status=status)
                line, = done.stderr.splitlines()
                self.assertRegex(line, "--timestamp.*--keep time")
