"""Every kind of input gives the same numbers, and a bad one says what is wrong with it."""
import collections
import itertools
import random
import re
import struct

from support.harness import TestCase, needs
from support.perfwriter import CONTEXT_DEFERRED, TRACEPOINT, Event, Recording

EXPECTED = {"app": 30, "tool": 12}
GROUP_FIELDS = "ip tid time id read"


def workload(*events, **options):
    data = Recording(*events, **options)
    data.comm(10, "app")
    data.comm(11, "tool")
    data.sample(10, 0x1000, period=3, count=10)
    data.finished_round()
    data.sample(11, 0x2000, period=4, count=3)
    return data


class Layouts(TestCase):
    def check(self, compress):
        for layout, big_endian in itertools.product(("file", "pipe", "directory"), (False, True)):
            with self.subTest(layout=layout, big_endian=big_endian):
                path = self.write(f"{layout}-{big_endian}-{compress}",
                                  workload(big_endian=big_endian), layout=layout, compress=compress)
                self.assertEqual(self.periods(path, "comm"), EXPECTED)

    def test_each_layout_in_each_byte_order(self):
        self.check(None)

    @needs("zstd")
    def test_both_kinds_of_compressed_record(self):
        self.check(81)
        self.check(83)

    def test_standard_input_takes_either_layout(self):
        for layout in "pipe", "file":
            self.assertEqual(self.periods("-", "comm", input=workload().to_bytes(layout)), EXPECTED)

    def test_attrs_of_any_size(self):
        for size in 64, 96, 144, 256:
            self.assertEqual(self.periods(workload(attr_size=size), "comm"), EXPECTED)

    def test_the_first_magic(self):
        path = self.write("old.data", b"PERFFILE" + workload().to_bytes()[8:])
        self.assertEqual(self.periods(path, "comm"), EXPECTED)


class Events(TestCase):
    def test_leader_sampling_weighs_what_each_counter_gained(self):
        data = Recording(*(Event(name, GROUP_FIELDS, read_format="id group") for name in "ab"))
        data.group(0, 2)
        for first, second in (10, 0), (25, 7):
            data.sample(10, 0x1000, read=[(100, first), (101, second)])
        self.assertRegex(self.report(data, "--no-group"), r"(?s)'a'.*\): 25\n.*'b'.*\): 7\n")
        self.assertEqual(self.perfsift("evlist", "-g", "-i", data).stdout, "{a,b}\n")

    def test_interleaved_events_are_counted_apart_for_any_jobs(self):
        # One has another layout, one id is nobody's, and there are more than a run has room for.
        fields = "identifier ip tid time period"
        data = Recording(*(Event(f"e{i}", fields) for i in range(10)),
                         Event("e10", fields + " cpu"))
        choose, counts = random.Random(1), collections.Counter()
        for among in [0, 1], range(10), [2, 10], [3, 4, None]:
            for event in choose.choices(among, k=1500):
                data.sample(10, 0x1000, event=event or 0, id=999 if event is None else None,
                            count=12)
                counts[event] += 12
        path = self.write("mixed", data)
        for jobs in 1, 3:
            stats = self.perfsift("report", "--stats", "-i", path, "--jobs", jobs).stdout
            found = re.findall(r"^e(\d+) stats:\s+SAMPLE events: +(\d+)", stats, re.M)
            self.assertEqual(found, [(str(i), str(counts[i])) for i in range(11)])

    def test_a_deferred_chain_reaches_the_callers(self):
        data = Recording(Event(fields="ip tid time period callchain",
                               flags="sample_id_all defer_callchain"))
        data.mmap2(10, 0x1000, 0x1000, "/leaf.so")
        data.mmap2(10, 0x2000, 0x1000, "/caller.so")
        data.sample(10, 0x1100, chain=[CONTEXT_DEFERRED, 77])
        data.deferred(10, 77, [0x1100, 0x2100])
        self.assertIn(("100.00%", "0.00%", "caller.so"), self.rows(data, "--children", "-s", "dso"))

    def test_unnamed_events_are_named_from_the_attr_or_the_tracing_data(self):
        data = Recording(Event(None, "identifier", config=1, precise=2, flags="exclude_user"),
                         Event(None, "identifier", type=TRACEPOINT, config=42), big_endian=True)
        source = b"name: tick\nID: 42\n"
        data.feature("tracing_data", b"\x17\x08\x44tracing0.6\0\0\x08" + struct.pack("<I", 4096)
                     + b"header_page\0" + bytes(8) + b"header_event\0" + bytes(8)
                     + struct.pack("<II6sIQ", 0, 1, b"timer", 1, len(source)) + source + bytes(16))
        for layout in "file", "pipe":
            self.assertEqual(self.perfsift("evlist", "-i", "-", input=data.to_bytes(layout)).stdout,
                             "instructions:khpp\ntimer:tick\n")


class Trouble(TestCase):
    def assert_warned(self, recording, words):
        self.assertEqual(self.periods(recording, "comm"), EXPECTED)
        stderr = self.perfsift("report", "-i", recording, "-s", "comm").stderr
        self.assertEqual(stderr.count(words), 1, stderr)

    def test_a_killed_recording(self):
        self.assert_warned(self.write("killed", workload().to_bytes("killed") + b"\x09\0\0"),
                           "is incomplete: perf record was killed")

    def test_a_truncated_copy(self):
        self.assert_warned(self.write("cut", workload().to_bytes()[:-10]), "is incomplete")

    def test_text_after_a_pipe(self):
        self.assert_warned(self.write("pipe", workload().to_bytes("pipe") + b"[ perf record: ]\n"),
                           "is incomplete")

    def test_lost_samples_are_not_counted_twice(self):
        data = workload()
        data.lost(5)
        data.lost_samples(5)
        self.assert_warned(data, "5 samples were lost")

    def test_unknown_records_and_hardware_traces_are_skipped(self):
        data = workload()
        data.auxtrace(b"\xff" * 24)
        data.raw(4000, bytes(8))
        data.raw(4001)
        self.assert_warned(data, "2 records of unknown type")

    def test_a_damaged_feature_is_passed_over(self):
        data = workload()
        data.feature("cmdline", b"\xff" * 8)
        self.assertEqual(self.periods(data, "comm"), EXPECTED)
        self.assertIn("# CMDLINE info damaged", self.report(data, "--header-only"))

    def test_what_is_no_recording_is_refused(self):
        for path, cause in (("absent", "absent: No such file"),
                            (self.write("empty", b""), "empty is empty"),
                            (self.write("notes", "some text\n"), "notes is not a perf.data"),
                            (self.write("stub", b"PERFILE2\x68"), "stub is cut short"),
                            (self.home, "is a directory")):
            self.assert_refused("report", "-i", path, naming=cause)
