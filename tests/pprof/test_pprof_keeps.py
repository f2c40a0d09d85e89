"""What a stored profile keeps of its recording, and what it must not."""
import gzip
import json

from support.harness import TestCase
from support.perfwriter import SOFTWARE, Branch, Event, Recording
from support.pprofwriter import Pprof, varint
from support.scene import KERNEL_TEXT, PID, SceneTest
from support.tracing import Tracepoint, TraceRecording


class Keeps(SceneTest):
    def export(self, *arguments, name="x.pb.gz"):
        self.perfsift("export", "-o", name, *arguments)
        return self.folder / name

    def codes(self, path, *options):
        return {each["code"]: each["share"]
                for each in json.loads(self.report(path, "--format=json", *options))["warnings"]}

    def test_weights(self):
        data = self.recording(Event(fields="ip tid time addr period weight data_src"))
        for weight in 31337, 5, 5:
            data.sample(PID, self.app["main"], weight=weight, addr=self.app["leaf"], data_src=0x142)
        stored = self.export("-i", data)
        self.assertEqual(self.periods(stored, "local_weight"), {"31337": 1, "5": 2})
        self.assertEqual(self.report(stored, "--mem-mode"), self.report(data, "--mem-mode"))
        self.assert_refused("report", "--mem-mode", "-i", self.export("-i", data, "--lean"),
                            naming="no weight")

    def test_branches_and_the_samples_beside_them(self):
        data = self.recording(*(Event(name, "ip tid time id period branch_stack") for name in "ab"))
        data.feature("branch_stack")
        for event in 0, 0, 1:
            data.sample(PID, self.app["eval"], period=50, event=event, branches=[
                Branch(self.app["main"], self.lib["inflate"], cycles=7),
                Branch(self.app["emit"], self.app["leaf"], mispredicted=True)])
        stored = self.export("-i", self.export("-i", data, name="first.pb"))
        for question in [], ["--no-branch-stack"], ["-s", "symbol_to,mispredict", "-e", "b"]:
            self.assertEqual(self.report(stored, *question), self.report(data, *question))
        for path in stored, self.export("-i", data, "-e", "a", name="a.pb"):
            self.assertEqual(self.periods(path, "symbol_to", "-e", "a"),
                             {"[.] inflate": 2, "[.] leaf": 2})
        only = self.export("-i", data, "--keep", "symbol_from,symbol_to,cycles", name="only.pb")
        self.assertEqual(self.report(only), self.report(data))

    def test_payloads_without_kernel_pointers(self):
        data = TraceRecording(Tracepoint("mem:get", [("long size", "q"), ("long at", "Q")],
                                         '"size=%ld at=%lx", REC->size, REC->at'))
        data.hit(0, PID, 64, 0xffff888012345678)
        self.assertEqual(self.periods(self.export("-i", data), "trace"),
                         {"size=64 at=ffxxxxxxxxxxx678": 1})

    def test_doubts_through_a_merge(self):
        data = self.recording(Event("cpu-clock", type=SOFTWARE, period=1000))
        self.lib.map_into(data, PID, path="/no/gone.so")
        data.sample(PID, self.lib["inflate"], count=30)
        data.sample(PID, self.app["main"], count=70)
        for kind, time in (5, 1000), (6, 101000):
            data.kernel_record(kind, data.words(time, 100, 100))
        doubts = {"throttled": 0.5, "missing-binary": 0.3}
        self.assertEqual(self.codes(data), doubts)
        stored = self.export("-i", self.export("-i", data, name="first.pb"),
                             "-i", self.stacks({"main": 1}))
        self.assertEqual(self.codes(stored), doubts)
        self.assertEqual(self.codes(stored, "-s", "comm", "-g", "none", "--no-children"),
                         {"throttled": 0.5})
        self.perfsift("report", "--strict", "-i", stored, status=2)

    def test_no_address_of_the_kernel(self):
        def stored(start):
            data = Recording()
            data.kernel_map(start, 1 << 24)
            for address in start + 0x110, start + 0xa00010, 0xffffffffc0123456:
                data.sample(PID, address)
            return gzip.decompress(self.export("-i", data, *self.kallsyms(
                (start, "T _text"), (start + 0x100, "T work"), (start + 0x200, "T more"),
                (start + (1 << 24), "T _etext"))).read_bytes())

        for start in KERNEL_TEXT, KERNEL_TEXT + 0x1e000000:
            contents = stored(start)
            for address in start, start + 0x100, start + 0x110, 0xffffffffc0123456:
                self.assertNotIn(varint(address), contents)
            self.assertIn(varint(0xa00010), contents)
            self.assertIn("[k] work+0x10", self.periods("x.pb.gz", "symoff"))

    def test_no_address_of_the_kernels_data(self):
        variable, page, own = 0xffff894be8628330, 0x7be8628330, 0x7ffc12345678
        data = self.recording(Event(fields="ip tid time addr period phys_addr"))
        data.sample(PID, KERNEL_TEXT + 0x110, addr=variable, phys_addr=page)
        data.sample(PID, self.app["main"], addr=own, phys_addr=page + 8)
        contents = self.export("-i", data, "--keep", "addr", name="x.pb").read_bytes()
        numbers = variable, page, KERNEL_TEXT + 0x110, variable % 2**21, own, page + 8
        self.assertEqual([varint(number) in contents for number in numbers],
                         [False] * 3 + [True] * 3)


class Foreign(TestCase):
    def file(self, name, kind, stack, value, **texts):
        profile = Pprof(*kind.split())
        profile.sample([profile.location((each, "", 1)) for each in stack.split()],
                       *[value] * len(kind.split()))
        for field, text in texts.items():
            profile.fields.append(({"drop": 7, "keep": 8, "default": 14}[field],
                                   profile.string(text)))
        return self.write(name, profile.to_bytes())

    def test_units_are_converted_or_refused(self):
        micro = self.file("us.pb", "wall/microseconds", "a", 10**6)
        nano = self.file("ns.pb", "wall/nanoseconds", "b", 10**9)
        for first, second in (micro, nano), (nano, micro):
            self.assertEqual(self.periods(first, "symbol", "-i", second),
                             {"[.] a": 10**9, "[.] b": 10**9})
        self.assertIn("1000000000", self.perfsift("diff", "-p", micro, nano).stdout.split()[-9:])
        other = self.file("b.pb", "wall/bytes", "b", 1)
        self.assert_refused("report", "-i", micro, "-i", other, naming="microseconds.*bytes")
        self.assert_refused("diff", micro, other, naming="microseconds.*bytes")

    def test_the_default_type_comes_first(self):
        path = self.file("x.pb", "alloc/bytes inuse/bytes", "a", 1, default="inuse")
        self.assertIn("only the event inuse",
                      self.perfsift("export", "-i", path, "--format=folded").stderr)

    def test_dropped_frames_fall_to_their_caller(self):
        for stack, leaf in (("mmap malloc user main", "user"), ("kept main", "kept"),
                            ("user malloc", "user"), ("remalloc main", "remalloc")):
            path = self.file("x.pb", "space/bytes", stack, 9, drop="(?:m|c)alloc|k.*", keep="kept")
            self.assertEqual(self.periods(path, "symbol"), {f"[.] {leaf}": 9})
