"""script -s and -g: perf's interface for scripts in Python."""
import ast
import ctypes.util
import os
import subprocess
import unittest

from support.harness import needs
from support.perfwriter import SECOND, Branch, Event
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest
from support.tracing import TraceRecording, Tracepoint

HAS_PYTHON = any(ctypes.util.find_library(f"python3.{minor}") for minor in (11, 12, 13, 14, 10, 9))
LEAKY = {"LSAN_OPTIONS": "detect_leaks=0"}  # Python does not free everything as it ends
WAKE = Tracepoint("demo:wake", [("char name[8]", "8s"), ("int from", "i"),
                                ("unsigned int mode", "I"), ("u8 key[2]", "2s"),
                                ("short why", "h")],
                  '"%s %s", __print_flags(REC->mode & 3, "|", { 1, "R" }, { 2, "W" }), '
                  '__print_symbolic(REC->why, { 5, "TIMER" })')


@unittest.skipUnless(HAS_PYTHON, "needs libpython")
class Python(SceneTest):
    def run_script(self, data, source, *words, **options):
        return self.perfsift("script", "-i", data, "-s", self.write("s.py", source), *words,
                             env=LEAKY, **options)

    def values(self, data, source, *words):
        return [ast.literal_eval(line)
                for line in self.run_script(data, source, *words).stdout.splitlines()]

    def traced(self):
        data = self.start(TraceRecording(WAKE))
        data.hit(0, PID, "idle", -4, 3, b"\1\2", 5, time=2 * SECOND + 7, cpu=1)
        return data

    def test_the_output_does_not_replace_the_script(self):
        source = "def process_event(event): print(1)"
        self.run_script(self.stacks({"main": 1}), source, "-o", "s.py", status=2)
        self.assertEqual((self.folder / "s.py").read_text(), source)

    def test_a_script_gets_its_arguments_and_the_filtered_samples(self):
        source = """import sys
def trace_begin(): print(sys.argv[1:])
def process_event(event):
    print([event["sample"]["period"], [frame["sym"]["name"] for frame in event["callchain"]]])
    event["callchain"][0]["sym"]["name"] = "changed"
def trace_end(): print(repr(__name__))"""
        data = self.stacks({"main;leaf": 3, "main;eval": 4, "main;emit;leaf": 5})
        self.assertEqual(self.values(data, source, "--raw-stacks", "-S", "leaf", "one", "--two"),
                         [["one", "--two"], [3, ["leaf", "main"]], [5, ["leaf", "emit", "main"]],
                          "__main__"])

    @needs("perf")
    def test_the_dictionary_holds_what_that_of_perf_does(self):
        data = self.recording(Event(fields=CHAINS + " branch_stack regs_intr", regs_intr=1))
        data.sample(PID, self.app["leaf"], callers=[self.lib["inflate"]], regs_intr=[9],
                    branches=[Branch(self.app["main"], self.app["leaf"], True, 3)])
        path = self.write("perf.data", data)
        # perf 6.1 leaves a hole in these, which cannot be printed as a value.
        source = "def process_event(event):\n    event['sample'].pop('values', 0)\n    print(event)"
        ours, = self.values(path, source, "--raw-stacks")
        perf = subprocess.run(["perf", "script", "-f", "-i", path, "-s", "s.py"], text=True,
                              capture_output=True, env=self.environment(), cwd=self.folder)
        if "not supported" in perf.stderr:
            self.skipTest("perf lacks Python")

        def within(mine, theirs):
            """Without the keys that this perf does not have yet."""
            if isinstance(theirs, dict):
                return {key: within(mine[key], value) for key, value in theirs.items()}
            return list(map(within, mine, theirs)) if isinstance(theirs, list) else mine

        theirs = ast.literal_eval(perf.stdout)
        self.assertEqual(within(ours, theirs), theirs)

    def test_a_tracepoint_goes_to_its_handler_or_to_the_general_one(self):
        own = """from perf_trace_context import *
def demo__wake(event, context, cpu, s, ns, pid, comm, chain, name, source, mode, key, why%s):
    print([event, cpu, s, ns, pid, comm, name, source, list(key), common_pc(context)%s])"""
        wanted = ["demo__wake", 1, 2, 7, PID, "app", "idle", -4, [1, 2], 0]
        self.assertEqual(self.values(self.traced(), own % ("", "")), [wanted])
        self.assertEqual(self.values(self.traced(), own % (", whole", ", whole['ev_name']")),
                         [wanted + ["demo:wake"]])
        general = "def trace_unhandled(name, _, all): print([name, all['common_ns'], all['why']])"
        self.assertEqual(self.values(self.traced(), general), [["demo__wake", 7, 5]])

    def test_switches_and_instructions_reach_a_script(self):
        data = self.stacks({"leaf": 1})
        data.switch(PID, out=True)
        source = """from perf_trace_context import *
def process_event(event): print(perf_sample_insn(perf_script_context))
def context_switch(time, cpu, pid, tid, other_pid, other_tid, machine, out): print([pid, out])"""
        code, switch = self.values(data, source)
        self.assertTrue(code and code in self.app.path.read_bytes())
        self.assertEqual(switch, [PID, True])

    def test_a_generated_script_runs_and_is_not_overwritten(self):
        path = self.write("perf.data", self.traced())
        self.perfsift("script", "-g", "python")
        self.assert_refused("script", "-g", "python", naming="perf-script.py exists")
        self.assertIn("app name=idle from_=-4 mode=R|W key=bytearray(b'\\x01\\x02') why=TIMER\n",
                      self.perfsift("script", "-i", path, "-s", "perf-script.py", env=LEAKY).stdout)

    def test_an_exception_ends_the_command_with_its_traceback(self):
        data = self.stacks({"main": 1, "leaf": 1})
        done = self.run_script(data, "def process_event(event):\n    print(1)\n    event['none']\n"
                               "def trace_end(): print('end')", status=2)
        self.assertEqual(done.stdout, "1\n")
        self.assertRegex(done.stderr,
                         r"(?s)^Traceback[^\n]*\n[^\n]*s\.py\", line 3.*KeyError: 'none'")
        self.assertIn("SyntaxError", self.run_script(data, "def", status=2).stderr)
        self.assertIn("status 3", self.run_script(data, "raise SystemExit(3)", status=2).stderr)
        self.assertEqual(self.run_script(data, "print(1); raise SystemExit").stdout, "1\n")

    def test_output_goes_to_a_file_or_stops_with_its_reader(self):
        data, source = self.stacks({"main": 1}), "def process_event(event): print('x' * 99999)"
        self.run_script(data, source, "-o", "out.txt")
        self.assertEqual((self.folder / "out.txt").read_text(), "x" * 99999 + "\n")
        reader, writer = os.pipe()
        os.close(reader)
        self.assertNotIn("Error", self.run_script(data, source, stdout=writer).stderr)
        os.close(writer)

    def test_installed_scripts_and_modules_are_found(self):
        scripts = self.folder / "perf/scripts/python"
        (scripts / "Perf-Trace-Util/lib/Perf/Trace").mkdir(parents=True)
        (scripts / "Perf-Trace-Util/lib/Perf/Trace/Core.py").write_text("WORD = 'core'")
        (scripts / "mine.py").write_text("import Core; print(Core.WORD)")
        self.write("perf.data", self.stacks({"main": 1}))
        env = {"PERF_EXEC_PATH": self.folder / "perf", **LEAKY}
        self.assertEqual(self.perfsift("script", "-l", env=env).stdout, "mine.py\n")
        self.assertEqual(self.perfsift("script", "report", "mine", env=env).stdout, "core\n")

    def test_report_sends_words_where_the_wrapper_of_perf_does(self):
        scripts = self.folder / "perf/scripts/python"
        (scripts / "bin").mkdir(parents=True)
        for name, line in ("graph", 'x.py -- "$@"'), ("count", "$@ -s x.py $comm"):
            (scripts / f"{name}.py").write_text("import sys; print(*sys.argv[1:])")
            (scripts / f"bin/{name}-report").write_text(f"perf script {line}\n")
        self.write("a.data", self.stacks({"main": 1}))
        self.write("graph", "print('a namesake')")
        for line, passed in (("graph -f json -i a.data -o out", "-f json -o out\n"),
                             ("graph --input=a.data -- -h", "-h\n"),
                             ("count bash -i a.data -- -x", "bash -x\n")):
            done = self.perfsift("script", "report", *line.split(),
                                 env={"PERF_EXEC_PATH": self.folder / "perf", **LEAKY})
            self.assertEqual(done.stdout, passed)

    def test_a_symbol_of_the_kernel_has_its_binding(self):
        data = self.recording(Event(fields=CHAINS))
        data.kernel_map(KERNEL_TEXT, 48)
        data.sample(PID, KERNEL_TEXT + 1, callers=[KERNEL_TEXT + 17, KERNEL_TEXT + 33])
        names = self.kallsyms(*((KERNEL_TEXT + 16 * i, name) for i, name in
                                enumerate(["T _text", "t local", "W weak", "T _etext"])))
        source = "def process_event(e): print([f['sym']['binding'] for f in e['callchain']])"
        self.assertEqual(self.values(data, source, *names), [[1, 0, 2]])

    def test_a_script_may_replace_its_output(self):
        source = """import sys
class Loud:
    def write(self, text): sys.__stdout__.write(text.upper())
    def flush(self): pass
sys.stdout = Loud()
def trace_end(): print("end")"""
        self.assertEqual(self.run_script(self.stacks({"main": 1}), source).stdout, "END\n")
        self.run_script(self.stacks({"main": 1}), source, "-o", "out")
        self.assertEqual((self.folder / "out").read_text(), "END\n")

    def test_what_is_missing_is_named(self):
        self.write("perf.data", self.stacks({"main": 1}))
        self.assert_refused("script", "-s", "none.py", naming="cannot read none.py")
        self.assert_refused("script", "-s", "x.pl", naming="Perl is not supported")
        self.assert_refused("script", "-s", self.write("s.py", ""), naming="cannot load /none.so",
                            env={"PERFSIFT_PYTHON": "/none.so"})
        self.assert_refused("script", "-s", self.write("s.py", "perf_db_export_mode = True"),
                            naming="perf_db_export_mode is not supported", env=LEAKY)
