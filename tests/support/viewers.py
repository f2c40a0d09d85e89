"""What every export for a viewer must get right, whatever its format."""
import json
from collections import Counter

from support.perfwriter import SECOND, Event
from support.scene import CHAINS, PID, SceneTest

HOSTILE = b'(1) ="a";</script><script>]]>\x1b[2J\r\xff'


class ViewerTest(SceneTest):
    format = None

    def export(self, data, *arguments, name="exported"):
        self.perfsift("export", "--format", self.format, "-i", data, "-o", name, *arguments)
        return self.folder / name

    def reported(self, data, *arguments, member="period"):
        """{event: {symbol: period}}, as `report` has it."""
        report = json.loads(self.report(data, "--format", "json", "-s", "sym", *arguments))
        return {event["name"]: {row["symbol"]: row[member] for row in event["rows"] if row[member]}
                for event in report["events"]}

    def threads_and_events(self):
        """Two threads and two events, not in time order."""
        data = self.recording(Event("cpu-clock", fields=CHAINS + " id"),
                              Event("misses:u", fields=CHAINS + " id"))
        data.fork(PID, PID, tid=11)
        data.comm(PID, "worker", tid=11)
        for tid, event, time, period, leaf in [
                (PID, 0, 9_000_000, 1, "leaf"), (PID, 0, 5_000_000, 20, "emit"),
                (11, 0, 6_500_001, 300, "inflate"), (PID, 1, 7_000_000, 4000, "eval"),
                (PID, 0, 8_000_000, 50000, "emit")]:
            data.sample(PID, self.address(leaf), callers=[self.app["main"]], tid=tid, event=event,
                        time=2 * SECOND + time, period=period)
        return data

    def without_stacks_or_times(self):
        data = self.recording(Event(fields="ip tid period"))
        for function, period in ("leaf", 3), ("inflate", 40), ("leaf", 500):
            data.sample(PID, self.address(function), period=period)
        return data

    def hostile_names(self):
        """A thread, and a function of a kernel's, whose names would break a careless format."""
        data = self.start(self.recording(Event(HOSTILE + b"\n", fields=CHAINS)),
                          name=HOSTILE + b"\n")
        data.ksymbol(0xffffffffc0000000, 0x100, HOSTILE + b"\nfn=x")
        data.sample(PID, 0xffffffffc0000010, callers=[self.app["main"]], period=7)
        return data

    def stored(self, data):
        self.perfsift("export", "--format", "pprof", "-i", data, "-o", "stored.pb.gz")
        return self.folder / "stored.pb.gz"

    def folded(self, data, *arguments):
        """{"main;leaf": period}"""
        periods = Counter()
        for line in self.perfsift("export", "--format", "folded", "-i", data,
                                  *arguments).stdout.splitlines():
            stack, period = line.split(";", 1)[1].rsplit(" ", 1)
            periods[stack] += int(period)
        return periods
