"""The two views of single calls: `export --format chrome` and the latency heat map."""
import json
from decimal import Decimal
from xml.etree import ElementTree

from support.harness import TestCase
from support.perfwriter import Event, Recording
from support.tracing import FIELDS, TraceRecording, Tracepoint

LATE = 1_700_000_000_123_456_789  # more digits than a double holds
NAME = "<a>\"&\\"
SVG = "{http://www.w3.org/2000/svg}"


def probed(cpus=(0, 0)):
    """outer calls inner in the main thread, and then another thread calls inner."""
    data = TraceRecording(*(
        Tracepoint(f"probe_app:{name}", [("unsigned long __probe_ip", "Q")], '""')
        for name in ("outer", "outer__return", "inner", "inner__return")))
    data.comm(10, "app")
    data.comm(10, NAME, tid=11)
    for event, tid, offset in ((0, 10, 0), (2, 10, 1), (3, 10, 1502), (1, 10, 3_000_000),
                               (2, 11, 4_000_000), (3, 11, 4_000_700)):
        data.hit(event, 10, 0, tid=tid, time=LATE + offset, cpu=cpus[event % 2])
    return data


class Chrome(TestCase):
    def events(self, data, *arguments):
        self.perfsift("export", "-i", data, "-o", "a.trace.json", *arguments)
        text = (self.folder / "a.trace.json").read_text()
        return json.loads(text, parse_float=lambda us: Decimal(us) * 1000)["traceEvents"]

    def test_calls_have_exact_times_and_threads_have_names(self):
        events = self.events(probed())
        self.assertEqual(
            [(e["name"], e["tid"], e["ts"] - LATE, e["dur"]) for e in events if e["ph"] == "X"],
            [("inner", 10, 1, 1501), ("outer", 10, 0, 3_000_000), ("inner", 11, 4_000_000, 700)])
        self.assertEqual(
            [(e["name"], e["tid"], e["args"]["name"]) for e in events if e["ph"] == "M"],
            [("process_name", 10, "app"), ("thread_name", 10, "app"), ("thread_name", 11, NAME)])

    def test_filters_test_the_entry_of_a_call(self):
        for option, lengths in ((["--cpu", "1"], [1501, 3_000_000, 700]), (["--cpu", "2"], []),
                                (["--event", "probe_app:outer"], [3_000_000]),
                                (["--where", "tid=11"], [700]), (["--symbols", "f"], [])):
            events = self.events(probed(cpus=(1, 2)), *option)
            self.assertEqual([e["dur"] for e in events if "dur" in e], lengths, option)

    def test_filters(self):
        self.assertEqual([e["dur"] for e in self.events(probed(), "--tid", "11") if "dur" in e],
                         [700])
        self.assertEqual(self.events(probed(), "--comms", "other"), [])

    def test_counters_are_arguments(self):
        events = []
        for name in "probe_app:f", "probe_app:f__return":
            events += [Tracepoint(name, [], '""', f"{FIELDS} read"),
                       Event("cycles", f"{FIELDS} read", read_format="id group")]
        data = TraceRecording(*events)
        for leader, cycles in (0, 500), (2, 570):
            data.events[leader].read_format = "id group"
            data.group(leader, 2)
            data.hit(leader, 10, time=cycles, read=[(100 + leader, 1), (101 + leader, cycles)])
        self.assertEqual(self.events(data)[0]["args"], {"cycles": 70})

    def test_keyed_pairs_may_overlap(self):
        data = TraceRecording(*(Tracepoint(name, [("int tag", "i")], '""')
                                for name in ("disk:issue", "disk:done")))
        for event, pid, tag, time in (0, 10, 7, 100), (0, 10, 8, 200), (1, 5, 7, 300), (
                1, 5, 8, 450):
            data.hit(event, pid, tag, time=time)
        events = self.events(data, "--start", "disk:issue", "--end", "disk:done", "--key", "tag")
        self.assertEqual([(e["ph"], e["id"], e["pid"], e["ts"]) for e in events if "id" in e],
                         [("b", 1, 10, 100), ("e", 1, 10, 300),
                          ("b", 2, 10, 200), ("e", 2, 10, 450)])

    def test_refusals(self):
        for option in (["--keep", "time"], ["--max-stack", "2"], ["--inline"], ["--off-cpu"],
                       ["--base", "x"]):
            self.assert_refused("export", "-i", probed(), "--format", "chrome", *option,
                                naming=option[0])
        self.assert_refused("export", "--format", "folded", "--key", "tag", naming="--key")
        plain = Recording()
        plain.sample(10, 1)
        self.assert_refused("export", "-i", plain, "--format", "chrome", naming="perf record")


class LatencyHeatmap(TestCase):
    def test_later_is_further_right_and_slower_is_higher(self):
        self.perfsift("latency", "-i", probed(), "--heatmap", "a.svg")
        picture = ElementTree.parse(self.folder / "a.svg")
        cells = picture.findall(f"{SVG}g[@class='cells']/*")
        self.assertEqual([cell[0].text.split("\n")[:2] for cell in cells], [
            ["1 call of 1.2 µs to 1.6 µs", "slowest: 1.501 µs in inner"],
            ["1 call of 2.5 ms to 3.2 ms", "slowest: 3 ms in outer"],
            ["1 call of 630 ns to 800 ns", "slowest: 700 ns in inner"]])
        x, y = ([int(cell.get(axis)) for cell in cells] for axis in "xy")
        self.assertTrue(x[0] < x[1] < x[2] and y[1] < y[0] < y[2], (x, y))
        self.assertLessEqual({"100 ns", "1 µs", "10 ms"}, set(picture.getroot().itertext()))
