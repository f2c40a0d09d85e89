"""What a trace tells exactly: calls and their times, and how often each instruction ran."""
import csv
import json
import re
from collections import Counter

from support.ptwriter import CYC, MTC, NO_COMPRESSION, PID, TSC, Code, TracedRecording, is_taken
from support.traced import TraceTestCase


class Calls(TraceTestCase):
    def latency(self, data, *options):
        self.done = self.perfsift("latency", "-i", data, "--format", "csv", *options)
        return {row["name"]: row for row in csv.DictReader(self.done.stdout.splitlines())}

    def test_every_call_is_counted_for_any_jobs(self):
        entries = {self.code.address(name): name for name in self.code.sizes}
        expected = Counter(["main"] + [entries[step.target] for step in self.steps
                                       if step.target in entries
                                       and step.kind not in ("maybe", "loop")])
        for options, jobs in (dict(interrupt_every=13), 1), (dict(config=NO_COMPRESSION), 3):
            rows = self.latency(self.traced(**options), "--jobs", jobs)
            self.assertEqual({name: int(row["calls"]) for name, row in rows.items()}, expected)
            self.assertNotIn("partner", self.done.stderr)
        self.assertIn("no times", self.done.stderr)

    def test_a_deep_recursion_is_counted_whole(self):
        self.code = Code(main="call deep; syscall", deep="loop on 4; ret; on: call deep; ret")
        steps = self.code.write(self.folder / "deep").run()
        down, up = steps[1:3], steps[9:10]
        rows = self.latency(self.traced(steps[:1] + down * 20_000 + steps[1:9] + up * 20_000
                                        + steps[9:], psb_every=4000))
        self.assertEqual({name: row["calls"] for name, row in rows.items()},
                         {"main": "1", "deep": "20004"})
        self.assertEqual(self.done.stderr, "")

    def test_inclusive_and_exclusive_time(self):
        self.code = Code(main="top: pick outer; loop top 3; syscall",
                         outer="work 9; pick inner; ret",
                         inner="work 99; ret").write(self.folder / "timed")
        data = self.traced(self.code.run(), TSC | MTC | CYC | NO_COMPRESSION, psb_every=10**6)
        rows = self.latency(data)
        self.assertEqual([(rows[name]["inclusive_ns"], rows[name]["exclusive_ns"])
                          for name in ("outer", "inner")], [("333", "33"), ("300", "300")])
        self.assertEqual(list(self.latency(data, "--symbols", "inner")), ["inner"])
        self.perfsift("latency", "-i", data, "--heatmap", "map.svg")
        self.assertIn("<svg", (self.folder / "map.svg").read_text())
        events = json.loads(self.perfsift("export", "-i", data, "--format", "chrome").stdout)
        self.assertEqual([event["dur"] for event in events["traceEvents"]
                          if event["name"] == "inner"],
                         [0.1] * 3)

    def test_no_call_is_paired_across_a_loss(self):
        code = Code(main="call slow; syscall",
                    slow="top: work 1; loop top 9; ret").write(self.folder / "b")
        data, steps = TracedRecording(code), code.run()
        buffer = data.buffer()
        buffer.enable(steps[0].ip)
        buffer.follow(steps[:7])
        buffer.overflow(steps[11].ip)
        buffer.follow(steps[11:])
        data.flush(buffer)
        data.exit(PID, time=buffer.now)
        self.assertEqual(self.latency(data)["slow"]["calls"], "0")
        self.assertIn("some of it was lost", self.done.stderr)


class Instructions(TraceTestCase):
    def test_annotate_shows_how_often_each_ran(self):
        listing = self.perfsift("annotate", "-i", self.traced(), "table").stdout
        got = {int(address, 16): int(count)
               for count, address in re.findall(r"(?m)^ +(\d+) +:[ |+>-]+(\w+):", listing)}
        self.assertEqual(got, Counter(step.ip for step in self.steps
                                      if self.code.function(step.ip) == "table"))

    def test_a_profile_for_bolt_has_every_branch_once(self):
        def place(address):
            name = self.code.function(address)
            return name, f"{address - self.code.address(name):x}"

        profile = self.perfsift("export", "-i", self.traced(interrupt_every=29), "--format", "bolt")
        got = {tuple(row[1:3] + row[4:6]): int(row[7])
               for row in map(str.split, profile.stdout.splitlines())}
        taken = Counter((*place(step.ip), *place(step.target)) for step in self.steps
                        if is_taken(step) and step.kind not in ("ret", "divert"))
        self.assertEqual({edge: got.get(edge) for edge in taken}, taken)
        self.assertNotIn("do not fit", profile.stderr)
