"""Samples as JSON, tracepoint fields as keys, and compiled print formats."""
import json
import random

from support.perfwriter import SECOND, Event
from support.scene import CHAINS, PID, SceneTest
from support.tracing import TraceRecording, Tracepoint

OPEN = Tracepoint("demo:open", [("int ret", "i"), ("u64 size", "Q"), ("u8 ip4[4]", "4s"),
                                ("__data_loc char[] path", "I"), ("char tag[2]", "2s"),
                                ("short pid", "h")],
                  '"ret=%d size=%s", REC->ret, REC->size ? "big" : "none"')
CLOSE = Tracepoint("demo:close", [("long ret", "q")], '"ret=%ld", REC->ret')


class Json(SceneTest):
    def trace(self, **options):
        data = self.start(TraceRecording(OPEN, CLOSE, **options))
        data.hit(1, PID, 3, time=3 * SECOND)
        data.hit(0, PID, -1, 2**64 - 1, b"\1\2\3\4", b'"\n\xff', "12", -5, time=2 * SECOND)
        return data

    def objects(self, data, *arguments):
        text = self.perfsift("script", "--format", "jsonl", "-i", data, *arguments).stdout
        return [json.loads(line) for line in text.splitlines()]

    def test_typed_fields_in_either_byte_order(self):
        for big_endian in False, True:
            first, second = self.objects(self.trace(big_endian=big_endian))
            self.assertEqual(first["fields"], {"ret": -1, "size": 2**64 - 1, "ip4": [1, 2, 3, 4],
                                               "path": '"\n\ufffd', "tag": "12", "pid": -5})
            self.assertEqual((second["time"], second["pid"], second["trace"]),
                             (3 * SECOND, PID, "ret=3"))

    def test_stacks_and_other_records(self):
        data = self.stacks({"main;parse;leaf": 7})
        comm, sample = self.objects(data, "-F", "period,ip,sym,srcline", "--show-task-events")
        self.assertEqual((comm["type"], comm["record"]["comm"]), ("COMM", "app"))
        self.assertEqual([(frame["symbol"], frame["line"]) for frame in sample["stack"]],
                         [("leaf", 5), ("parse", 2), ("main", 1)])
        self.assertEqual(self.objects(data, "-F", "period"), [{"period": 7}])

    def test_data_convert(self):
        command = "data", "convert", "--to-json", "out.json", "-i"
        self.perfsift(*command, self.stacks({"main;leaf": 1, "main": 1}))
        samples = json.loads((self.folder / "out.json").read_text())["samples"]
        self.assertEqual([[frame["symbol"] for frame in sample["callchain"]] for sample in samples],
                         [["leaf", "main"], ["main"]])
        self.assert_refused(*command, self.trace(), naming="--force")
        self.assert_refused("data", "convert", "--to-ctf", "x", naming="--to-ctf")
        self.perfsift(*command, self.trace(), "--force")
        first = json.loads((self.folder / "out.json").read_text())["samples"][0]
        self.assertEqual((first["pid"], first["ret"], first["tag"]), (PID, "-1", "12"))

    def test_partial_stacks_are_marked_on_request(self):
        data = self.recording(Event(fields=CHAINS + " regs_user stack_user", regs_user=0b111000000,
                                    stack_user=8, flags="sample_id_all exclude_kernel"))
        data.sample(PID, self.app["leaf"], chain=[], regs_user=[0x9000, 0x8000, self.app["leaf"]],
                    stack=bytes(8))
        for options, names in ((), ["leaf"]), (["--partial-root"], ["leaf", "[partial]"]):
            line, = self.objects(data, *options)
            converted, = json.loads(self.perfsift("data", "convert", "--to-json", "-", "-i", data,
                                                  *options).stdout)["samples"]
            for stack in line["stack"], converted["callchain"]:
                self.assertEqual([frame["symbol"] for frame in stack], names)

    def test_fields_as_keys(self):
        data = self.write("perf.data", self.trace())
        for keys, name, values in [
                ("+comm", "trace", ["ret=-1 size=big", "ret=3"]), ("ret", "ret", [-1, 3]),
                ("clos.ret", "clos.ret", [None, 3]), ("size", "size", ["big", None]),
                ("size/raw", "size/raw", [2**64 - 1, None]), ("*", "demo:open.tag", ["12", None]),
                ("tid", "tid", [PID, PID])]:
            with self.subTest(keys):
                events = json.loads(self.report(data, "--format", "json", "-s", keys))["events"]
                self.assertEqual([event["rows"][0][name] for event in events], values)
        self.assertEqual(self.rows(data, "-s", "tag"), [("100.00%", "12"), ("100.00%",)])
        self.assert_refused("report", "-s", "nope", naming="unknown key 'nope'.* ret")
        self.assert_refused("report", "-s", "demo.ret", naming="demo:open or demo:close")

    def test_compiled_formats_print_as_the_library_does(self):
        draw = random.Random(1)
        fields = [("s8 a", "b"), ("short b", "h"), ("int c", "i"), ("long d", "q"),
                  ("__data_loc char[] e", "I")]
        events = []
        for number in range(40):
            text = " ".join("%" + draw.choice(["", "", "3", "08", "020"])
                            + draw.choice(["", "h", "hh", "l", "ll", "z"]) + draw.choice("diux")
                            for _ in range(6))
            arguments = ", ".join("REC->" + draw.choice("abcd") for _ in range(6))
            for tail in "", " + 0":  # only the library does arithmetic
                events.append(Tracepoint(f"demo:e{number}_{len(tail)}", fields,
                                         f'"%s {text}", __get_str(e), {arguments}{tail}'))
        data = self.start(TraceRecording(*events))
        for pair in range(400):
            values = [draw.randrange(-2**bits, 2**bits) >> draw.randrange(bits)
                      for bits in (7, 15, 31, 63)]
            for event in 0, 1:
                data.hit(pair % 40 * 2 + event, PID, *values, "name")
        texts = [sample["trace"] for sample in self.objects(data)]
        self.assertEqual(texts[::2], texts[1::2])
        self.assertGreater(len(set(texts)), 300)
