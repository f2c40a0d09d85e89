"""A program with large, compressed DWARF: what is read of it, and what the next run is spared."""
import json
import os
import resource
import shutil
import stat
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from support.harness import PERFSIFT, TestCase
from support.perfwriter import Event, Recording
from support.programs import Program, output_of
from support.scene import CHAINS, PID

UNITS = 6
SOURCES = {
    "main.c": "int main(void) {}\n",
    # Enough for .debug_info and .debug_str to be streamed, and for the symbols to be kept.
    "large.c": "enum large {%s} large;\n" % ",".join(f"constant_{i}" for i in range(120000))
    + r'asm(".data\n.macro one\nfiller\\@: .byte 0\n.type filler\\@, %object\n.endm\n'
      r'.rept 45000\none\n.endr\n.text");',
    **{f"unit{i}.c": f"""extern volatile int large;
        static inline __attribute__((always_inline)) void inner{i}(void) {{ large = {i}; }}
        void outer{i}(void) {{ inner{i}(); }}""" for i in range(UNITS)}}


def settle(path):
    """Waits until another change to the file would be sure to change its times."""
    changed = path.stat().st_ctime_ns
    time.sleep(max(0, changed / 1e9 + (0.03 if changed % 10**7 else 2.01) - time.time()))


class LargeProgram(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile(SOURCES, "-gz", "-Wl,--build-id=none")
        cls.places = [cls.app.line(f"outer{i}", f"unit{i}.c:2") for i in range(UNITS)]
        settle(cls.app.path)

    def setUp(self):
        super().setUp()
        self.cache = self.home / ".cache/perfsift"
        self.data = self.recording("all.data", range(UNITS))

    def recording(self, name, units, app=None):
        data = Recording(Event(fields=CHAINS))
        (app or self.app).map_into(data, PID)
        for unit in units:
            data.sample(PID, self.places[unit])
        return self.write(name, data)

    def counted(self, *arguments, **variables):
        """The output, with the warnings; and (hits, misses) by the name of a cache."""
        done = self.perfsift(*arguments, "-v", env={"PERFSIFT_MESSAGES": "json", **variables})
        lines = list(map(json.loads, done.stderr.splitlines()))
        return ((done.stdout, [line for line in lines if not {"cache", "stage"} & set(line)]),
                {line["cache"]: (line["hits"], line["misses"]) for line in lines
                 if "cache" in line})

    def lines(self, *arguments, **variables):
        return self.counted("report", "-i", self.data, "-s", "sym,srcline", *arguments, **variables)

    def entries(self):
        return sorted(self.cache.glob("*.entry"))

    def test_annotate_reads_one_unit(self):
        (text, _), counts = self.counted("annotate", "--stdio", "-i", self.data, "-s", "outer3")
        self.assertIn("large = 3", text)
        self.assertEqual(counts["DWARF units"][1], 1)

    def test_script_reads_a_very_large_file_in_one_sweep_for_any_jobs(self):
        path, units = self.folder / "app", self.folder / "units"
        output_of("objcopy", "--decompress-debug-sections", self.app.path, path)
        output_of("objcopy", f"--dump-section=.debug_info={units}", path)
        os.truncate(units, 16 << 20)
        output_of("objcopy", f"--update-section=.debug_info={units}", path)
        output_of("objcopy", "--compress-debug-sections=zlib", path)
        words = "script", "-F", "ip,sym,srcline", "-i"
        expected, _ = self.counted(*words, self.data)
        self.places = self.places + [place + 1 for place in self.places]
        data = self.recording("padded.data", range(2 * UNITS), Program(path))
        for jobs in 1, 4:
            output, counts = self.counted(*words, data, "--jobs", jobs, PERFSIFT_NO_CACHE=1)
            self.assertTrue(output[0].startswith(expected[0]))
            self.assertEqual(counts["DWARF units"], (0, UNITS))

    def test_a_list_of_inputs_reads_no_unit_again(self):
        other = self.write("other.data", Recording(Event(fields=CHAINS)))
        inputs = [word for path in [self.data, *[other] * 6] * 3 for word in ("-i", path)]
        _, counts = self.counted("report", *inputs, "--jobs", 1, PERFSIFT_NO_CACHE=1)
        self.assertEqual(counts["DWARF units"], (0, UNITS))

    def test_each_command_says_the_same_for_any_jobs_with_the_cache_off_empty_and_full(self):
        for command in (["report", "-s", "sym,srcline"], ["script", "-F", "ip,sym,srcline"],
                        ["annotate", "--stdio"]):
            shutil.rmtree(self.cache, ignore_errors=True)
            words = *command, "-i", self.data, "--jobs"
            expected, _ = self.counted(*words, 1, PERFSIFT_NO_CACHE=1)
            self.assertRegex(expected[0], "inner4")
            self.assertFalse(self.cache.exists())
            self.assertEqual(self.counted(*words, 4)[0], expected)
            output, counts = self.counted(*words, 2)
            self.assertEqual(output, expected)
            self.assertEqual(counts["symbols on disk"], (1, 0))
            self.assertEqual(counts["lines on disk"][1], 0)
            self.assertNotIn("DWARF units", counts)

    def test_later_runs_add_to_what_is_known(self):
        self.counted("report", "-i", self.recording("two.data", [1, 4]))
        output, counts = self.lines()
        self.assertEqual(counts["lines on disk"], (2, UNITS - 2))
        self.assertEqual(self.lines(PERFSIFT_NO_CACHE=1)[0], output)
        self.assertEqual(self.lines()[1]["lines on disk"], (UNITS, 0))

    def test_a_damaged_entry_is_replaced(self):
        expected, _ = self.lines()
        for damage in (lambda whole: b"", lambda whole: whole[:-8], lambda whole: whole + bytes(8),
                       lambda whole: whole[:-9] + b"?" + whole[-8:]):
            for entry in self.entries():
                entry.write_bytes(damage(entry.read_bytes()))
            output, counts = self.lines()
            self.assertEqual(output, expected)
            self.assertEqual([counts["lines on disk"][0], counts["symbols on disk"][0]], [0, 0])
        self.assertNotIn("DWARF units", self.lines()[1])

    def limited(self, limit, size, *options):
        return subprocess.run(
            [PERFSIFT, "report", "-i", self.data, "-s", "sym,srcline", *options],
            env=self.environment(),
            preexec_fn=lambda: resource.setrlimit(limit, (size, size)), capture_output=True,
            text=True)

    def test_a_cache_that_cannot_be_written_changes_nothing(self):
        expected, _ = self.lines(PERFSIFT_NO_CACHE=1)
        for folder in self.write("file", ""), "/proc", self.folder / "missing/too":
            self.assertEqual(self.lines(XDG_CACHE_HOME=folder)[0], expected)
        done = self.limited(resource.RLIMIT_FSIZE, 100, "-v")
        self.assertEqual((done.returncode, done.stdout), (0, expected[0]))
        self.assertEqual(list(self.cache.glob("*")), [])

    def test_it_is_private_and_believes_nothing_that_others_could_write(self):
        self.lines()
        self.assertEqual([stat.S_IMODE(path.stat().st_mode)
                          for path in [self.cache, *self.entries()]], [0o700, 0o600, 0o600])
        for path in self.cache, *self.entries():
            path.chmod(0o777)
        self.assertEqual(self.lines()[1]["lines on disk"][0], 0)
        self.cache.chmod(0o700)
        self.assertEqual(self.lines()[1]["lines on disk"][0], 0)

    def test_a_file_that_changes_in_place_and_keeps_its_size_and_time_has_its_own_names(self):
        path = self.folder / "app"
        output_of("objcopy", "--decompress-debug-sections", self.app.path, path)
        self.data = self.recording("copy.data", [2], Program(path))
        settle(path)
        self.assertRegex(self.lines()[0][0], "inner2")
        self.assertEqual(len(self.entries()), 2)
        before = path.stat()
        path.write_bytes(path.read_bytes().replace(b"inner2", b"INNER2")
                         .replace(b"outer2", b"OUTER2"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        settle(path)
        text = self.lines()[0][0]
        self.assertRegex(text, "(?s)(?=.*INNER2)(?=.*OUTER2)")
        self.assertNotRegex(text, "inner2|outer2")

    def test_the_oldest_entries_make_room_and_other_files_stay(self):
        self.cache.mkdir(0o700, parents=True)
        names = ["notes", f"{1:016x}.entry.77", f"{2:016x}.entry", f"{3:016x}.entry"]
        for age, name in enumerate(names):
            with open(self.cache / name, "wb") as file:
                file.truncate(200 << 20)
            os.utime(self.cache / name, (age, age))
        self.lines()
        self.assertEqual([name for name in names if (self.cache / name).exists()], names[::3])

    def test_processes_in_parallel_leave_whole_entries(self):
        with ThreadPoolExecutor(4) as pool:
            outputs = [output for output, _ in pool.map(lambda _: self.lines(), range(4))]
        output, counts = self.lines()
        self.assertEqual(outputs, [output] * 4)
        self.assertNotIn("DWARF units", counts)
        self.assertEqual(sorted(self.cache.iterdir()), self.entries())

    def test_a_file_too_large_for_memory_is_not_called_stripped(self):
        if os.environ.get("SANITIZE"):
            self.skipTest("a sanitizer needs more address space")
        path = shutil.copy(self.app.path, self.folder / "app")
        os.truncate(path, 2 << 30)
        self.data = self.recording("copy.data", [2], Program(path))
        done = self.limited(resource.RLIMIT_AS, 1 << 30)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertRegex(done.stderr, r"\A.*out of memory.*\n\Z")


class RunningKernel(TestCase):
    def test_its_names_are_kept_without_its_addresses(self):
        with open("/proc/kallsyms") as lines:
            text = next((int(line.split()[0], 16) for line in lines if line.endswith(" _text\n")),
                        0)
        if text < 1 << 63:
            self.skipTest("the kernel hides its addresses")
        data = self.record("-e", "cpu-clock", "-F", 10000, shutil.which("dd"), "if=/dev/zero",
                           "of=/dev/null", "count=20000")
        first, second = (self.perfsift("report", "-i", data, "-v") for _ in range(2))
        self.assertEqual(first.stdout, second.stdout)
        self.assertRegex(second.stdout, r"\[k\] [a-z_]")
        self.assertIn("kallsyms on disk: 1 hits", second.stderr)
        for entry in self.home.glob(".cache/perfsift/*"):
            for secret in struct.pack("=Q", text), b"%x" % text:
                self.assertFalse(secret in entry.read_bytes())
