"""script: the fields that show code, source and clocks, and the options that choose samples."""
import re
import struct
import subprocess

from support.harness import TestCase, needs
from support.perfwriter import SECOND, SOFTWARE, Branch, Event, Recording
from support.scene import CHAINS, PID, SceneTest
from support.tracing import TraceRecording, Tracepoint

WITH_ID = "identifier ip tid time period"
SOURCE = r'''int main(void)
{
    return 0;
}
__asm__(".globl loop; .type loop, @function; loop: inc %eax; dec %ecx; jne loop; ret;"
    ".size loop, . - loop");
'''


class Lines:
    def script(self, data, *arguments, **options):
        return self.perfsift("script", "-i", data, *arguments, **options).stdout

    def lines(self, data, *arguments, **options):
        return [" ".join(line.split())
                for line in self.script(data, *arguments, **options).splitlines() if line.strip()]


class Code(Lines, TestCase):
    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile(SOURCE, "-g", "-O0", "-fPIE", "-pie")
        cls.loop = cls.app.start("loop")

    def recording(self, fields="ip tid time period"):
        data = Recording(Event(fields=fields))
        self.app.map_into(data, PID)
        return data

    def looping(self):
        data = self.recording("ip tid time period branch_stack")
        data.sample(PID, self.loop + 2, branches=[Branch(self.loop + 4, self.loop, True, 6),
                                                  Branch(self.loop + 4, self.loop, cycles=4)])
        return data

    def test_an_instruction_is_read_from_the_binary(self):
        data = self.recording()
        for address in self.loop, self.loop + 4, 0x10:
            data.sample(PID, address)
        self.assertEqual(self.lines(data, "-F", "insnlen,insn,disasm"), [
            "ilen: 2 insn: ff c0 inc %eax",
            f"ilen: 2 insn: 75 fa jne loop+0x0 [{self.loop:#x}]", "ilen: 0"])

    def test_offsets_are_those_in_the_file(self):
        offset = self.app.path.read_bytes().index(bytes.fromhex("ffc0ffc975fac3"))
        self.assertEqual(self.lines(self.looping(), "-F", "ip,dsoff"),
                         [f"{self.loop + 2:x} ({self.app.path}+{offset + 2:#x})"])
        self.assertRegex(self.script(self.looping(), "-F", "brstackoff"),
                         f"^ {offset + 4:#x}/{offset:#x}/M/-/-/6/")

    def test_the_code_between_branches_is_followed(self):
        steps = [re.sub(r"^0*[0-9a-f]+ ", "", line)
                 for line in self.lines(self.looping(), "-F", "brstackinsn")]
        self.assertEqual(steps, [
            "loop+4:", "insn: 75 fa # PRED 4 cycles [4]", "insn: ff c0", "insn: ff c9",
            "insn: 75 fa # MISPRED 6 cycles [10] 0.50 IPC", "insn: ff c0", "insn: ff c9"])
        self.assertIn(f"{self.loop + 2:016x} dec %ecx ilen: 2",
                      self.lines(self.looping(), "-F", "brstackdisasm,brstackinsnlen"))

    def test_blocks_are_limited_and_false_ones_are_named(self):
        data = self.recording("ip tid time period branch_stack")
        data.sample(PID, self.loop + 3, branches=[Branch(self.loop + 3, self.loop)]
                    + 5 * [Branch(self.loop + 4, self.loop)])
        text = self.script(data, "-F", "brstackinsn", "--max-blocks", 2)
        self.assertEqual((text.count("#"), text.count("mismatch of LBR data")), (2, 1))

    def test_source_is_shown_when_a_thread_comes_to_another_line(self):
        data, address = self.recording(), self.app.line("main", "app.c:3")
        for tid in PID, PID, PID + 1:
            data.sample(PID, address, tid=tid)
        line = "|3            return 0;\n"
        self.assertEqual(self.script(data, "-F", "tid,srccode"),
                         f"     10 \n{line}     10 \n     11 \n{line}")
        self.assertRegex(self.script(data, "-F", "ip,srcline", "--full-source-path"),
                         r"\n  /\S+/app\.c:3\n")

    @needs("perf")
    def test_the_text_is_that_of_perf(self):
        path = self.write("perf.data", self.looping())
        for fields in "misc,ip,insn,insnlen", "ip,flags":
            perf = subprocess.run(["perf", "script", "-f", "-i", path, "-F", fields], text=True,
                                  capture_output=True, env=self.environment(), check=True)
            self.assertEqual(self.script(path, "-F", fields).split(), perf.stdout.split())


class Clocks(Lines, SceneTest):
    def test_each_time_counts_from_the_line_before_for_any_jobs(self):
        data, time = self.recording(), 2 * SECOND
        for number in range(40000):
            time += number
            data.sample(PID, 1, time=time)
        path = self.write("perf.data", data)
        for jobs in 1, 3:
            text = self.script(path, "-F", "time", "--deltatime", "--ns", "--jobs", jobs)
            self.assertTrue(text.split() == [f"0.{number:09}:" for number in range(40000)])

    def test_the_time_of_day_needs_a_reference(self):
        data = self.recording()
        data.sample(PID, 1, time=5 * SECOND + 250000)
        self.assert_refused("script", "-i", data, "-F", "tod", naming="-k monotonic")
        data.feature("clock_data", struct.pack("<IIQQ", 1, 1, 86400 * SECOND, 2 * SECOND))
        self.assertEqual(self.lines(data, "-F", "tod", env={"TZ": "UTC"}),
                         ["1970-01-02 00:00:03.000250"])


class Records(Lines, SceneTest):
    def test_modes_and_cgroups(self):
        data = self.recording(Event(fields="ip tid time period cgroup"))
        data.cgroup(7, "/jobs/a")
        data.sample(PID, 1, cgroup=7)
        data.sample(PID, 1 << 63, cgroup=8)
        data.switch(PID, out=True, preempted=True)
        self.assertEqual(self.lines(data, "-F", "misc,cgroup", "--show-switch-events")[:2],
                         ["U /jobs/a", "K unknown"])
        self.assertRegex(self.script(data, "-F", "misc", "--show-switch-events"), "Sp +PERF_RECORD")

    def test_each_kind_of_record_is_shown_only_on_request(self):
        data = self.recording()
        data.cgroup(7, "/jobs/a")
        data.kernel_record(16, data.pack("IIQQQ", PID, PID, 1, 3, 0xf0), PID)
        data.kernel_record(18, data.pack("HHI8x", 1, 0, 42))
        data.ksymbol(0xffffffffc0000000, 64, "bpf_prog_x")
        data.kernel_record(20, data.pack("QHH4B", 0xabc, 2, 2, 1, 2, 3, 4))
        data.finished_round()
        data.sample(PID, 1)
        symbol = ("swapper PERF_RECORD_KSYMBOL addr ffffffffc0000000 len 64 type 1 flags 0x0 "
                  "name bpf_prog_x")
        for kind, wanted in {
            "cgroup": ["swapper PERF_RECORD_CGROUP cgroup: 7 /jobs/a"],
            "namespace": ["app PERF_RECORD_NAMESPACES 10/10 - nr_namespaces: 1", "[0/net: 3/0xf0]"],
            "bpf": ["swapper PERF_RECORD_BPF_EVENT type 1, flags 0, id 42", symbol],
            "text-poke": [symbol, "swapper PERF_RECORD_TEXT_POKE abc old len 2 new len 2",
                          "Old bytes: 01 02", "New bytes: 03 04"],
            "round": ["PERF_RECORD_FINISHED_ROUND"],
        }.items():
            with self.subTest(kind):
                self.assertEqual(self.lines(data, "-F", "comm", f"--show-{kind}-events"),
                                 wanted + ["app"])

    def test_a_dump_has_the_bytes_at_their_offsets_in_either_order(self):
        data = self.recording(Event(fields=CHAINS))
        data.sample(PID, 0x20, time=3 * SECOND, callers=list(range(1, 200)))
        data.sample(PID, 0x10, time=2 * SECOND)
        path = self.write("perf.data", data)
        for option, order in [("-D", ["0x10", "0x20"]),
                              ("--dump-unsorted-raw-trace", ["0x20", "0x10"])]:
            text = self.script(path, option)
            self.assertEqual(re.findall(r"SAMPLE\(IP, 0x2\): 10/10: (\w+)", text), order)
            dumps = re.findall(r"(\w+)@\S+ \[(\w+)\]: event: \d+\n\.\n.*\n((?:\.  .*\n)+)", text)
            self.assertEqual(len(dumps), len(data.records))
            for offset, size, rows in dumps:
                self.assertEqual(bytes.fromhex("".join(row[9:57] for row in rows.splitlines())),
                                 path.read_bytes()[int(offset, 16):][:int(size, 16)])

    def test_the_narrow_layout(self):
        data = self.start(Recording(Event(fields=CHAINS)), name="a-long-command")
        data.sample(PID, 1, cpu=3)
        self.assertEqual(self.script(data, "-L", "-F", "comm,cpu"), "a-long-c   3 \n")

    def test_each_event_can_have_a_file(self):
        data = self.recording(Event("cpu/a/", WITH_ID), Event("b", WITH_ID, config=1))
        for period in 1, 2, 3:
            data.sample(PID, 1, event=period % 2, period=period)
        path = self.write("two.data", data)
        self.assertEqual(self.script(path, "--per-event-dump", "-F", "period"), "")
        dumps = {file.name: file.read_text().split() for file in path.parent.glob("*.dump")}
        self.assertEqual(dumps, {"two.data.cpu_a_.dump": ["2"], "two.data.b.dump": ["1", "3"]})

    def test_a_module_is_shown_by_its_file_on_request(self):
        data = self.recording()
        data.module(0xffffffffc0000000, 0x1000, "/lib/modules/1/none.ko")
        data.sample(PID, 0xffffffffc0000010)
        self.assertIn("([none])", self.script(data, "-F", "ip,dso"))
        self.assertIn("(/lib/modules/1/none.ko)",
                      self.script(data, "-F", "ip,dso", "--show-kernel-path"))

    def test_evlist_names_the_fields_of_tracepoints(self):
        data = TraceRecording(Tracepoint("a:b", [("int x", "i"), ("int y", "i")], '"%d", REC->x'),
                              Event("cpu-clock", "ip tid time id cpu period raw", SOFTWARE))
        self.assertEqual(self.perfsift("evlist", "-i", data, "--trace-fields").stdout,
                         "a:b: trace_fields: x,y\ncpu-clock: (not a tracepoint)\n")

    def test_what_cannot_be_done_is_refused_with_its_reason(self):
        data = self.stacks({"main": 1})
        for words, reason in [(("-F", "metric"), "'metric' is a field of perf.*formulas"),
                              (("--deltatime", "--reltime"), "give one"),
                              (("--addr-range", 4), "needs an address"),
                              (("-D", "--format", "jsonl"), "is for text"),
                              (("-F", "srccode", "--format", "jsonl"), "is for text"),
                              (("--no-merge-callchains",), "always joined"),
                              (("--show-on-off-events",), "needs --switch-on"),
                              (("--switch-on", "x"), "no event 'x'; choose from: cycles")]:
            self.assert_refused("script", "-i", data, *words, naming=reason)


class Choice(Lines, SceneTest):
    def test_a_stack_ends_at_the_first_named_function(self):
        data = self.stacks({"main;parse;eval;leaf": 1})
        lines = self.lines(data, "-F", "ip,sym", "--stop-bt", "main,eval")
        self.assertEqual([line.split()[1] for line in lines], ["leaf", "eval"])

    def test_addresses_stand_among_symbols(self):
        data, start = self.recording(), self.app.start("leaf")
        for period, address in enumerate([start, start + 1, start + 2, self.app["main"]], 1):
            data.sample(PID, address, period=period)
        self.assertEqual(self.lines(data, "-F", "period", "-S", hex(start)), ["1"])
        words = "-S", f"{start:#x},main", "--addr-range", 2
        self.assertEqual(self.lines(data, "-F", "period", *words), ["1", "2", "4"])

    def test_events_switch_samples_on_and_off(self):
        data = self.recording(*(Event(name, WITH_ID, config=config)
                                for config, name in enumerate(["work", "on:u", "off"])))
        for period, event in enumerate([0, 2, 1, 0, 1, 2, 0, 1, 0], 1):
            data.sample(PID, self.app["leaf"], event=event, period=period, time=2 * SECOND)
        both = "--switch-on", "on", "--switch-off", "off"
        for words, wanted in [(both, "459"), (both[:2], "456789"), (both[2:], "1"),
                              ((*both, "--show-on-off-events"), "345689")]:
            self.assertEqual("".join(self.lines(data, "-F", "period", *words)), wanted)
        self.assertEqual(self.periods(data, "sym", "-e", "work", *both), {"[.] leaf": 13})
        self.perfsift("export", "-i", data, "-o", "stored.pb.gz")
        self.assert_refused("report", "-i", "stored.pb.gz", *both, naming="use the recording")
