"""Lists of inputs, reading them side by side, what they share, and their warnings."""
import ctypes
import os
import shutil
import struct
import subprocess

from support.harness import PERFSIFT
from support.perfwriter import Branch, Event, Recording
from support.programs import output_of
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest
from support.tracing import Tracepoint, TraceRecording

OTHER_ID = bytes(range(20))
IN_OPEN = 0x20


class Inputs(SceneTest):
    def run_of(self, name, in_app=1, in_lib=1, **lib_options):
        data = Recording(Event(fields="ip tid time period"))
        data.feature("hostname", os.uname().nodename)
        data.comm(PID, "app", exec=True)
        self.app.map_into(data, PID, build_id=self.app.build_id)
        self.lib.map_into(data, PID, **lib_options)
        data.sample(PID, self.app["leaf"], count=in_app)
        data.sample(PID, self.lib["inflate"], count=in_lib)
        return self.write(name, data).name

    def warnings(self, *paths):
        inputs = [word for path in paths for word in ("-i", path)]
        return self.perfsift("report", *inputs).stderr.splitlines()

    def many(self, count, **lib_options):
        """Writes `list`, of so many different recordings."""
        paths = [self.run_of(f"{i}.data", in_app=i + 1, **lib_options) for i in range(count)]
        self.write("list", "\n".join(paths))
        return paths


class Lists(Inputs):
    def test_a_list_reads_like_its_paths_however_it_was_saved(self):
        self.run_of("a b.data")
        self.run_of("@b.data", in_lib=2)
        expected = self.report("a b.data", "-i", "./@b.data")
        for text in (b"a b.data\n@b.data\n", b"\xef\xbb\xbfa b.data\r\n\r\n \t\r\n@b.data"):
            self.write("list", text)
            self.assertEqual(self.report("@list"), expected)
            self.assertEqual(self.report("@-", input=text), expected)

    def test_a_list_is_one_side_of_a_comparison(self):
        paths = self.many(3)
        self.perfsift("export", "-i", "@list", "-o", "sum.pb.gz")
        self.assertEqual(self.perfsift("diff", "@list", paths[0]).stdout,
                         self.perfsift("diff", "sum.pb.gz", paths[0]).stdout)
        self.assertEqual(
            self.perfsift("flamegraph", "--base", "@list", "-i", paths[0]).stdout,
            self.perfsift("flamegraph", *(f"--base={one}" for one in paths), "-i", paths[0]).stdout)

    def test_bad_lists(self):
        self.many(2)
        self.write("empty", "\r\n")
        self.write("wide", "0.data".encode("utf-16"))
        self.write("stale", "0.data\ngone.data\n")
        for word, naming in (("@gone", "cannot read the list gone"), ("@.", "Is a directory"),
                             ("@empty", "empty lists no inputs"), ("@", "name of a list"),
                             ("@0.data", "0.data is not a list.*without the @"),
                             ("@wide", "UTF-8"), ("@stale", "gone.data")):
            self.assert_refused("report", "-i", word, naming=naming)
        for command, reader in (("script", "script"), ("report --stats", "--stats"),
                                ("export --format chrome", "chrome format")):
            self.assert_refused(*command.split(), "-i", "@list", naming=f"{reader} reads one")
        self.assert_refused("report", "-i", "list", naming="@ before a list")
        self.assert_refused("report", "--header", "-i", "@list", naming="one recording")

    def test_neither_a_list_nor_what_it_names_is_overwritten(self):
        self.perfsift("export", "-i", self.run_of("a.data"), "-o", "a.pb.gz")
        self.write("list", "a.pb.gz\n")
        for name in "list", "a.pb.gz":
            before = (self.folder / name).read_bytes()
            for command in ("report -i @list", "diff @list a.data",
                            "gate --base a.data --candidate @list"):
                self.assert_refused(*command.split(), "--output", name, naming="is an input")
            self.assertEqual((self.folder / name).read_bytes(), before)


class SideBySide(Inputs):
    def outcomes(self, *arguments, **options):
        runs = (self.perfsift(*arguments, "--jobs", jobs, binary=True, **options)
                for jobs in ("1", "3", "16"))
        return {(done.stdout, done.stderr) for done in runs}

    def test_jobs_change_neither_output_nor_warnings(self):
        paths = self.many(12, build_id=self.lib.build_id)
        self.perfsift("export", "-i", self.run_of("x.data", in_lib=9), "-o", "x.pb.gz")
        paths += ["x.pb.gz", self.run_of("y.data", path="/no/gone.so"), self.run_of("z.data", 0, 0)]
        self.write("list", "".join(f"{path}\thost={i % 3}\n" for i, path in enumerate(paths * 2)))
        for command in ("export --format pprof -i", "report -s host,srcline --where host=0,2 -i",
                        "export --format html --annotate 5 -i", "diff 0.data"):
            with self.subTest(command):
                (output, warnings), = self.outcomes(*command.split(), "@list")
                self.assertTrue(output and warnings)

    def test_jobs_do_not_change_the_first_error(self):
        paths = self.many(8, path="/no/gone.so")
        self.write("junk", "not a recording")
        os.mkfifo(self.folder / "silent")
        self.write("list", "\n".join([*paths, "junk", "gone", "silent", *paths]))
        (_, message), = self.outcomes("report", "-i", "@list", status=2)
        self.assertRegex(message, r"\Aperfsift: junk.*\n\Z")

    def with_few_descriptors(self, *arguments):
        self.many(60)
        return subprocess.run(["sh", "-c", 'ulimit -n 48 && exec "$@"', "sh", PERFSIFT, *arguments,
                               "-i", "@list"], cwd=self.folder, text=True,
                              env=self.environment(), capture_output=True)

    def test_many_jobs_and_inputs_need_few_descriptors(self):
        done = self.with_few_descriptors("report", "--jobs", "64")
        self.assertEqual((done.stdout, done.stderr), (self.report("@list"), ""))

    def test_annotate_keeps_its_inputs_open_and_names_the_limit(self):
        self.assertIn("ulimit -n", self.with_few_descriptors("annotate").stderr)


class Unlike(Inputs):
    def test_an_input_without_branches_is_not_dropped_in_silence(self):
        data = self.recording(Event(fields="ip tid time period branch_stack"))
        data.feature("branch_stack")
        data.sample(PID, self.app["main"], branches=[Branch(self.app["main"], self.lib["inflate"])])
        self.write("lbr.data", data)
        plain = self.run_of("plain.data")
        for command in (f"report -i lbr.data -i {plain}", f"report -b -i {plain} -i lbr.data",
                        f"export -i {plain} --keep symbol_from -o x.pb"):
            self.assert_refused(*command.split(), naming="plain.data has no branch stacks")
        self.assertEqual(self.periods("lbr.data", "sym", "-i", plain, "--no-branch-stack"),
                         {"[.] main": 1, "[.] leaf": 1, "[.] inflate": 1})

    def test_samples_under_the_default_key_of_tracepoints_are_explained(self):
        data = self.start(TraceRecording(Tracepoint("demo:call", [("int n", "i")], '"%d", REC->n')))
        data.hit(0, PID, 7)
        traced, plain = self.write("traced.data", data).name, self.run_of("plain.data")
        warning, = self.warnings(traced, plain)
        self.assertRegex(warning, "cycles is not a tracepoint.*--sort")
        self.assertNotIn("tracepoint", "".join(self.warnings(traced, traced)))


class Sharing(Inputs):
    def openings(self, path, *arguments):
        """How often a report opens the file at `path`."""
        libc = ctypes.CDLL(None)
        with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
            # Equal events that follow each other are reported once; the folder's come between.
            _, watch = (libc.inotify_add_watch(events.fileno(), os.fsencode(one), IN_OPEN)
                        for one in (self.folder, path))
            self.report(*arguments)
            return events.read().count(struct.pack("iIII", watch, IN_OPEN, 0, 0))

    def test_parallel_inputs_load_a_binary_once(self):
        path = shutil.copy(self.lib.path, self.folder)
        self.many(20, path=path, build_id=self.lib.build_id)
        self.assertEqual(self.openings(path, "@list", "--jobs", "4"), 1)

    def test_without_a_build_id_it_is_loaded_once(self):
        path = shutil.copy(self.lib.path, self.folder)
        self.many(20, path=path)
        self.assertEqual(self.openings(path, "@list", "--jobs", "1"), 1)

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
                                (KERNEL_TEXT + 0x1000, "T _etext"))
        rows = self.rows(boot("a.data", 0), "-i", boot("b.data", 1 << 21), "-s", "sym", *symbols)
        self.assertEqual({name for _, name in rows}, {"[k] schedule"})

    def test_parallel_inputs_outlast_the_dropping_of_idle_binaries(self):
        """A hole makes the file too large to be kept for long."""
        path = shutil.copy(self.lib.path, self.folder)
        os.truncate(path, 600 << 20)
        first = self.run_of("a.data", path=path, build_id=self.lib.build_id)
        self.write("list", "\n".join([first, *self.many(20), first]))
        # The last is read, and only then found to repeat the first.
        self.assertEqual(self.periods("@list", "sym", "--jobs", "3")["[.] inflate"], 21)
        self.assertEqual(self.openings(path, "@list", "--jobs", "1"), 2)


class Warnings(Inputs):
    def test_one_for_each_cause_names_the_worst_input(self):
        paths = [self.run_of(f"{in_lib}.data", in_lib=in_lib, path="/no/gone.so")
                 for in_lib in (1, 4, 0, 3)]
        missing, other = self.warnings(*paths, self.run_of("other.data", build_id=OTHER_ID))
        self.assertRegex(missing, r"4\.data \(the worst of 3 inputs.*: 80\.0% .*missing")
        self.assertRegex(other, r"other\.data: 50\.0% .*another build-id")

    def test_many_that_are_alike_make_one_line(self):
        paths = [self.run_of(f"{i}.data", 0, 0) for i in range(9)]
        self.assertEqual(len(self.warnings(*paths[:3])), 3)
        warning, = self.warnings(*paths)
        self.assertRegex(warning, r"0\.data has no samples.*likewise 1\.data, 2\.data and 6 more")

    def test_a_recording_that_is_given_twice(self):
        first, second = self.many(2)
        shutil.copy(self.folder / first, self.folder / "copy.data")
        self.perfsift("export", "-i", "@list", "-o", "sum.pb.gz")
        self.assertEqual(self.warnings(first, second), [])
        for earlier, later in (first, first), (first, "copy.data"), ("sum.pb.gz", second):
            warning, = self.warnings(earlier, later)
            self.assertIn(f"{later} repeats a recording that is in {earlier}", warning)
        warning, = self.warnings(*[first] * 9)
        self.assertIn("8 of the inputs repeat", warning)
        self.assertEqual(self.perfsift("diff", first, first).stderr, "")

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
