"""The input that was meant is read, whole and once, and no output takes its place."""
import gzip
import os
import subprocess
import time

from support.harness import PERFSIFT, TIMEOUT_SECONDS, TestCase, needs
from support.perfwriter import SECOND, Event, Recording
from support.scene import PID, SceneTest
from support.tracing import Tracepoint, TraceRecording


def of_commands(*names, events=("a",)):
    """The Nth command has N samples of each event, in the Nth second and on CPU N."""
    data = Recording(*(Event(name, "ip tid time id cpu period") for name in events))
    for pid, name in enumerate(names, 1):
        data.comm(pid, name, time=1)
        for event in range(len(events)):
            data.sample(pid, 0x1000, count=pid, event=event, cpu=pid, time=pid * SECOND)
    return data


class StandardInput(TestCase):
    def start(self, stdin):
        return subprocess.Popen([PERFSIFT, "report", "--strict", "-s", "comm"], cwd=self.folder,
                                stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                env=self.environment())

    def test_a_recording_comes_before_the_old_file(self):
        self.write("perf.data", of_commands("old"))
        new = of_commands("new")
        stored = self.perfsift("export", "--format=pprof", "-i", new, binary=True).stdout
        for sent in new.to_bytes("pipe"), gzip.compress(new.to_bytes()), stored:
            self.assertRegex(self.perfsift("report", input=sent).stdout, "100.00% +new")

    def test_the_lines_of_a_loop_stay(self):
        self.write("perf.data", of_commands("old"))
        for lines in (b"one\ntwo\n", b"build 1\ntest 2\n", b"1 build\n2 test\n", b"web,80\ndb,54\n",
                      b"web;a;80\ndb;b;54\n", b"make; sleep 1\n", b"./one\0./two\0"):
            reader, writer = os.pipe()
            os.write(writer, lines)
            output, warnings = self.start(reader).communicate(timeout=TIMEOUT_SECONDS)
            os.close(writer)
            self.assertEqual((b"old" in output, warnings, os.read(reader, 99)), (True, b"", lines))
            os.close(reader)

    def test_folded_stacks_are_told_by_their_callers(self):
        self.write("perf.data", of_commands("old"))
        self.assertRegex(self.perfsift("report", input=b"main 1\nmain;parse 3\n").stdout,
                         "75.00% .* parse")

    def test_it_is_called_by_its_name(self):
        self.assertIn("standard input has no memory accesses", self.perfsift(
            "c2c", "report", input=of_commands("new").to_bytes("pipe"), status=2).stderr)

    def test_an_idle_pipe_is_waited_for_only_without_a_file(self):
        with self.start(subprocess.PIPE) as patient:
            sent = of_commands("new").to_bytes("pipe")
            self.folder = self.folder / "other"
            self.write("perf.data", of_commands("old"))
            with self.start(subprocess.PIPE) as other:
                self.assertEqual(other.wait(TIMEOUT_SECONDS), 0)
                self.assertIn(b"old", other.stdout.read())
                self.assertIn(b"nothing came on standard input", other.stderr.read())
            os.write(patient.stdin.fileno(), sent[:3])
            time.sleep(0.05)
            self.assertIn(b"new", patient.communicate(sent[3:], TIMEOUT_SECONDS)[0])


class Once(TestCase):
    def stored(self, name, *arguments):
        self.perfsift("export", "-o", name, *arguments)
        return name

    def sum(self, first, *rest, event="a"):
        return self.periods(first, "comm", "-e", event, *(f"-i{name}" for name in rest))

    def test_repeats_in_any_order_and_form(self):
        self.write("x", of_commands("p", "q", events="ab"))
        self.write("y", of_commands("r", events="ab"))
        both = self.stored("both.pb", "-ix", "-iy")
        p, q = (self.stored(f"{name}.pb", "-ix", "-c", name) for name in "pq")
        a = self.stored("a.pb", "-ix", "-ea")
        for inputs in ("x x y", f"{both} y x", f"y {both}", f"{a} x y", f"{p} {q} {p} y",
                       f"{p} {both}"):
            for event in "ab":
                with self.subTest(inputs, event=event):
                    self.assertEqual(self.sum(*inputs.split(), event=event),
                                     {"p": 1, "q": 2, "r": 1})
        self.assert_refused("report", "-i", p, "-ix", naming="different parts of one recording")

    def test_a_file_that_is_rewritten_while_it_is_read(self):
        data = Recording()
        data.sample(10, 0x1000, count=30000)
        path = self.write("x", data)
        os.utime(path, (1, 1))
        with subprocess.Popen([PERFSIFT, "script", "-i", path], text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, env=self.environment()) as process:
            process.stdout.read(1)  # the full pipe holds the rest up
            with open(path, "r+b") as file:
                file.write(b"P")
            self.assertIn("changed while it was being read", process.communicate()[1])
        self.assertEqual(process.returncode, 2)

    @needs("zstd")
    def test_a_long_window(self):
        packed = subprocess.run(["zstd", "-1", "--long=28"], input=of_commands("p").to_bytes(),
                                stdout=subprocess.PIPE, check=True).stdout
        self.assertEqual(self.sum(self.write("x.zst", packed)), {"p": 1})

    def test_function_calls_are_printed_by_their_format(self):
        data = TraceRecording(Tracepoint(
            "ftrace:function", [("unsigned long ip", "Q"), ("unsigned long parent_ip", "Q")],
            '"%s %lx <-- %lx", REC->ip ? "call" : "", REC->ip, REC->parent_ip'))
        data.hit(0, PID, 2, 1)
        self.assertEqual(self.periods(data, "trace"), {"call 2 <-- 1": 1})


class Lists(TestCase):
    def test_spaces_and_repeated_options(self):
        data = self.write("x", of_commands("p", "q ", "r"))
        self.write("names", " p\t\n \nq \r\n")
        for words in (["-c", " p , q"], ["-cp", "-cq"], ["-cfile://names"], ["--pid=1, 2"],
                      ["--where", "comm = p, q"], ["-C", "1, 2 "], ["-C1", "-C2"],
                      ["--time", "0.5, 2.5"], ["--time", "0.5 ,2.5"], ["--time", "0,1.5 1.7,2.5"]):
            with self.subTest(words):
                self.assertEqual(self.periods(data, "comm", *words), {"p": 1, "q": 2})
        self.write("list", " x \n")
        self.assertEqual(len(self.periods("@list", "comm")), 3)

    def test_several_events(self):
        data = self.write("x", of_commands("p", events=("a", "m/u=1,v=2/", "c")))
        for command in ["report", "-ix"], ["diff", data, data], ["script", "-ix"]:
            shown = self.perfsift(*command, "-e", "m/u=1,v=2/", "-e", "c").stdout
            self.assertRegex(shown, "(?s)m/u=1,v=2/.*[ ']c[':]")
            self.assertNotRegex(shown, "[ ']a[':]")
            self.assert_refused(*command, "-e", "typo", "-e", "c", naming="typo")

    def test_names_stay_text(self):
        data = self.write("x", of_commands("a\u202eb", "x;=1+1"))
        table = self.report(data, "-s", "comm", "--format=csv")
        self.assertIn(r"a\xe2\x80\xaeb", table)
        self.assertIn("\"x;'=1+1\"", table)
        self.assertIn(r"a\u202eb", self.report(data, "-s", "comm", "--format=json"))


class Spared(SceneTest):
    def test_what_was_recorded_or_stored(self):
        data = self.stacks({"main": 1})
        self.write("perf.data", data)
        self.write("old.gz", gzip.compress(data.to_bytes()))
        self.write("folder", data, layout="directory")
        for _ in range(2):
            self.perfsift("export", "-o", "base.pb.gz")
            self.perfsift("archive", "-o", "symbols.tar")
        for name in "old.gz", "folder/data.1", "base.pb.gz", "symbols.tar":
            before = (self.folder / name).read_bytes()
            self.assert_refused("report", "-o", name, naming="name another file")
            self.assertEqual((self.folder / name).read_bytes(), before)

    def test_the_source_that_was_read(self):
        app, data = self.compile("int main(void) { return 0; }", "-g"), Recording()
        app.map_into(data, PID)
        data.sample(PID, app["main"])
        source = app.path.with_suffix(".c")
        self.assertIn("is an input",
                      self.perfsift("annotate", "-i", data, "-o", source, status=2).stderr)
        self.assertEqual(source.read_text(), "int main(void) { return 0; }")

    def test_a_log_that_is_standard_output(self):
        with open(self.write("log", "earlier\n"), "a") as log:
            self.perfsift("report", "-i", self.stacks({"main": 1}), "-o", "/dev/stdout", stdout=log)
        self.assertRegex((self.folder / "log").read_text(), "(?s)^earlier\n.*main")
