"""The base of the command-line tests, which drive the binary that $PERFSIFT names."""
import os
import pty
import re
import shutil
import subprocess
import tempfile
import unittest
from contextlib import suppress
from functools import cache
from pathlib import Path

from support.perfwriter import Recording
from support.programs import compile_program

ROOT = Path(__file__).resolve().parents[2]
PERFSIFT = os.path.abspath(os.environ.get("PERFSIFT", ROOT / "build/perfsift"))
DEMO = ROOT / "tests/demo/primes.data"
DEMO_OPTIONS = "--symfs", ROOT / "tests/demo/symfs"
TIMEOUT_SECONDS = 60
SANITIZER_STATUS = 99


def needs(*tools):
    """Decorates a test or a class that is skipped unless these programs are installed."""
    missing = [tool for tool in tools if not shutil.which(tool)]
    return unittest.skipIf(missing, f"needs {', '.join(missing)}")


def run_perf_record(output, arguments):
    # Stack dumps hold the environment, so there is none. -N keeps perf from caching binaries.
    command = [shutil.which("perf"), "record", "-q", "-N", "-o", output, *arguments]
    return subprocess.run(list(map(str, command)), env={}, cwd=output.parent, capture_output=True,
                          stdin=subprocess.DEVNULL, text=True, timeout=TIMEOUT_SECONDS)


@cache
def can_record():
    with tempfile.TemporaryDirectory() as folder:
        return bool(shutil.which("perf")) and not run_perf_record(
            Path(folder, "perf.data"), ["-e", "cpu-clock:u", shutil.which("true")]).returncode


def parse_rows(report, separator=None):
    """The rows of a report without call graphs, as tuples of trimmed cells."""
    lines = (line for line in report.splitlines() if line.strip() and not line.startswith("#"))
    return [tuple(cell.strip() for cell in
                  (line.split(separator) if separator else re.split(r"\s{2,}", line.strip())))
            for line in lines]


class TestCase(unittest.TestCase):
    """Each test runs in an empty folder, `self.folder`, with an empty HOME, `self.home`."""
    maxDiff = None

    @classmethod
    def class_folder(cls):
        """A new folder that lasts as long as the class."""
        folder = tempfile.TemporaryDirectory(prefix="perfsift-test-")
        cls.addClassCleanup(folder.cleanup)
        return Path(folder.name).resolve()

    @classmethod
    def compile(cls, source, *flags, name="app", suffix=".c"):
        """Returns a Program; call it from setUpClass. `source` is text or {file name: text}."""
        sources = source if isinstance(source, dict) else {name + suffix: source}
        return compile_program(cls.class_folder(), name, sources, flags)

    def setUp(self):
        root = self.class_folder()
        self.folder, self.home, self.sanitizer_logs = root / "work", root / "home", root / "logs"
        for folder in self.folder, self.home, self.sanitizer_logs:
            folder.mkdir()
        self.addCleanup(self.assert_no_sanitizer_log)

    def environment(self, **variables):
        """For any run of the binary: it makes a sanitizer's report fail the test."""
        options = f"exitcode={SANITIZER_STATUS}:log_path={self.sanitizer_logs}/log"
        return {"PATH": os.environ["PATH"], "HOME": str(self.home), "LC_ALL": "C.UTF-8",
                "TERM": "xterm", "PAGER": "", "PERF_CONFIG_NOSYSTEM": "1",
                "ASAN_OPTIONS": options, "TSAN_OPTIONS": options,
                "UBSAN_OPTIONS": options + ":print_stacktrace=1",
                **{name: str(value) for name, value in variables.items()}}

    def assert_no_sanitizer_log(self):
        if logs := "".join(log.read_text() for log in self.sanitizer_logs.iterdir()):
            self.fail(logs)

    def write(self, name, contents, **options):
        """Puts text, bytes or a Recording in the test's folder, and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, Recording):
            return contents.write(path, **options)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def words(self, arguments):
        """The arguments as strings. A Recording among them is written to a file first."""
        return [str(self.write(f"input{i}.data", word) if isinstance(word, Recording) else word)
                for i, word in enumerate(arguments)]

    def perfsift(self, *arguments, status=0, input=b"", env=None, stdout=subprocess.PIPE,
                 binary=False):
        """Runs the binary and checks its exit status, which may be any if `status` is None.

        Takes the arguments as words() does. Returns the CompletedProcess, whose stdout is text
        unless `binary`.
        """
        words = self.words(arguments)
        done = subprocess.run([PERFSIFT, *words], input=input, stdout=stdout,
                              stderr=subprocess.PIPE, cwd=self.folder,
                              env=self.environment(**env or {}), timeout=TIMEOUT_SECONDS)
        done.stderr = done.stderr.decode(errors="backslashreplace")
        if done.stdout is not None and not binary:
            done.stdout = done.stdout.decode(errors="surrogateescape")
        crashed = done.returncode < 0 or done.returncode == SANITIZER_STATUS
        if crashed or "runtime error:" in done.stderr or status not in (None, done.returncode):
            self.fail(f"perfsift {' '.join(words)}: status {done.returncode}\n{done.stderr}")
        return done

    def on_terminal(self, *arguments, **options):
        """What the binary writes when its stdout is a terminal: at most a few kilobytes."""
        reader, writer = pty.openpty()
        with open(reader, "rb", buffering=0) as screen:
            with open(writer, "wb") as terminal:
                self.perfsift(*arguments, stdout=terminal, **options)
            shown = b""
            with suppress(OSError):  # how a terminal with no writer ends
                while more := screen.read(65536):
                    shown += more
        return shown.decode().replace("\r\n", "\n")

    def report(self, recording, *arguments, **options):
        """The text of `perfsift report` on a Recording or a path."""
        return self.perfsift("report", "-i", recording, *arguments, **options).stdout

    def rows(self, recording, *arguments, **options):
        """The rows of a report, such as ("75.00%", "app", "[.] main")."""
        return parse_rows(self.report(recording, "-g", "none", "-t", "|", *arguments, **options),
                          "|")

    def periods(self, recording, keys, *arguments, **options):
        """Each row's own period, by its key; by a tuple if `keys` names several."""
        rows = self.rows(recording, "--no-children", "-s", keys, "-F", f"period,{keys}", *arguments,
                         **options)
        periods = {row[1:] if "," in keys else row[1]: int(row[0]) for row in rows}
        self.assertEqual(len(periods), len(rows), f"rows that read the same: {rows}")
        return periods

    def assert_refused(self, *arguments, naming, **options):
        """Exit status 2, no output, and one line of explanation that matches `naming`."""
        done = self.perfsift(*arguments, status=2, **options)
        self.assertFalse(done.stdout)
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        self.assertRegex(done.stderr, naming)

    def record(self, *arguments, name="perf.data"):
        """Runs the real `perf record` and returns its file, or skips the test if perf cannot."""
        if not can_record():
            self.skipTest("perf is missing, or may not record here")
        done = run_perf_record(self.folder / name, arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.folder / name
