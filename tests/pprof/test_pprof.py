"""The stored form: a pprof file answers as its recording does, and other programs' files open."""
import gzip
import random
import re

from support.harness import ROOT, TestCase, needs
from support.perfwriter import Event
from support.pprofwriter import Pprof, fields_of, strings_of
from support.programs import output_of
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest

DEMO = ROOT / "tests/demo"
SYMFS = "--symfs", DEMO / "symfs"
QUESTIONS = [line.split() for line in """
    --no-children
    -n --show-total-period --show-cpu-utilization -g none
    -s pid,tgid,cpu
    -s dso --full-paths
    -s symoff,symbol_size -g flat
    -s srcline,srcline_outer,srcfile,srcfile_leaf,inline -g none
    -s parent -p ^(parse|is_prime)$ -x
    -g graph,0,callee,address
    -g fractal,0,caller,srcline
    -g folded,0,count --no-inline
    -U --max-stack 2
    --skip-inner 1 --partial-root
    --group -g none
    -c worker --percentage relative
    --pid 10 --tid 11 -d app -S eval,leaf
    --format json""".splitlines()]


def relative(answer):
    """With the kernel's addresses as a stored profile has them."""
    return answer.replace("] 0xffffffff81000", "] 0x0000000000000").replace("0xffffffff81000", "0x")


class Stored:
    def export(self, *arguments, name="x.pb.gz"):
        self.perfsift("export", "-o", name, *arguments)
        return self.folder / name

    def assert_same_answers(self, recording, stored, questions, *symbols):
        for question in questions:
            with self.subTest(question=question):
                # A JSON document ends with its warnings, which name the input.
                self.assertEqual(*(answer.partition('"warnings":')[0] for answer in (
                    self.report(stored, *question), relative(
                        self.report(recording, *question, *symbols)))))

    def go(self, *arguments):
        return output_of("go", *arguments, cwd=self.folder, env=self.environment())

    def go_flat(self, *arguments):
        """What `go tool pprof` charges to each function itself."""
        top = self.go("tool", "pprof", "-top", "-noinlines", "-nodefraction=0", *arguments)
        rows = re.findall(r"^ *([1-9]\d*)\w* +\S+% +\S+% +\S+ +\S+% +(.+)$", top, re.MULTILINE)
        return {"[.] " + name: int(value) for value, name in rows}


class RoundTrip(Stored, SceneTest):
    def busy(self, seed):
        """Many ties, two grouped events and one alone, and every kind of leaf."""
        chance = random.Random(seed)
        fields = CHAINS + " id addr weight"
        data = self.recording(Event("cycles", fields), Event("misses", fields),
                              Event("faults", fields.replace("callchain", "")))
        data.group(0, 2)
        data.kernel_map(KERNEL_TEXT, 0x1000)
        data.fork(PID, PID, tid=11)
        data.comm(PID, "worker", tid=11)
        data.lost_samples(3)
        code = [*map(self.address, "main parse eval emit leaf inflate".split()), 0x1234]
        for _ in range(300):
            chain = [KERNEL_TEXT + 0x110] * chance.randrange(2) + chance.choices(
                code, k=chance.randint(1, 4))
            data.sample(PID, chance.choice([chain[0]] * 4 + [chain[0] + 1, code[1]]),
                        chain=data.marked(chain), tid=chance.choice([PID, 11]),
                        cpu=chance.randrange(3), event=chance.randrange(3),
                        addr=chance.choice(code), weight=chance.randrange(4))
        return self.write(f"{seed}.data", data)

    def test_every_question_gets_the_answer_of_the_recording(self):
        symbols = self.kallsyms((KERNEL_TEXT, "T _text"), (KERNEL_TEXT + 0x100, "T sys_read"),
                                (KERNEL_TEXT + 0x1000, "T _etext"))
        data = self.busy(1)
        stored = self.export("-i", data, *symbols)
        self.assertIn("[k] sys_read", self.report(stored))
        self.assert_same_answers(data, stored, QUESTIONS + [["-C", "0,2"]], *symbols)

    def test_kept_keys(self):
        data = self.busy(2)
        stored = self.export("-i", data, "--keep", "time,weight,symbol_daddr")
        self.assert_same_answers(data, self.export("-i", stored, name="again.pb"), [
            ["--time", "30%/2"], ["-s", "time", "--time-quantum", "50us"],
            ["--mem-mode", "-s", "local_weight,symbol_daddr"]])

    def test_what_cannot_be_answered_is_said(self):
        stored = self.export("-i", self.stacks({"main": 1}))
        self.assertRegex(self.perfsift("report", "-i", stored, "-s", "time").stderr,
                         "no time.*--keep")
        self.assert_refused("report", "-i", stored, "--time", "1,2", naming="--keep time")
        for command in "script", "info", "evlist", "report --header", "report --stats":
            self.assert_refused(*command.split(), "-i", stored, naming="is a stored profile")

    def test_merging_is_associative_and_keeps_the_runs(self):
        a, b, c = (self.export("-i", self.busy(n), name=f"{n}.pprof") for n in (1, 2, 3))
        left = self.export("-i", self.export("-i", a, "-i", b, name="ab.pb"), "-i", c)
        right = self.export("-i", a, "-i", self.export("-i", b, "-i", c, name="bc.pb"),
                            "--jobs", "1", name="right.pb.gz")
        direct = self.export("-i", "1.data", "-i", "2.data", "-i", "3.data", name="direct.pb.gz")
        self.assertEqual({left.read_bytes(), right.read_bytes()}, {direct.read_bytes()})
        self.assertEqual(sum(bool(re.fullmatch(b"[0-9a-f]{16}", s)) for s in strings_of(left)), 3)
        self.assertIn("9 samples were lost", self.perfsift("report", "-i", left).stderr)

    def test_an_incomplete_recording_stays_so(self):
        stored = self.export("-i", self.write("x.data", self.stacks({"main": 1}), layout="killed"))
        self.assertIn("incomplete", self.perfsift("report", "--strict", "-i", stored,
                                                  status=2).stderr)

    def test_filters_leave_no_trace_of_the_rest(self):
        stored = self.export("-i", self.stacks({"main;parse;leaf": 1, "emit": 2}), "-S", "leaf",
                             "--max-stack", "2")
        self.assertEqual({b"main", b"parse", b"leaf", b"emit"} & set(strings_of(stored)),
                         {b"parse", b"leaf"})

    def test_names_stay_text(self):
        data = self.start(self.stacks({}), 20, b'=";</b>\x1b[1m\n\xff')
        data.sample(20, self.app["main"])
        stored = self.export("-i", data)
        self.assertTrue(b"".join(strings_of(stored)).decode().isprintable())
        self.assert_same_answers(data, stored, [[], ["--format", "json"]])

    def test_from_a_pipe(self):
        stored = self.export("-i", self.stacks({"main;leaf": 1}))
        for contents in stored.read_bytes(), gzip.decompress(stored.read_bytes()):
            self.assertEqual(self.report("-", input=contents), self.report(stored))

    def test_damage_never_crashes(self):
        data = self.stacks({"main;leaf": 1, "main": 2})
        whole = self.export("-i", data, name="x.pb").read_bytes()
        chance, statuses = random.Random(1), set()
        for _ in range(60):
            damaged = bytearray(whole)
            damaged[chance.randrange(len(whole))] = chance.randrange(256)
            statuses.add(self.perfsift("export", "-i", self.write("bad.pb", damaged), "-o", "y.pb",
                                       status=None).returncode)
        self.assertEqual(statuses, {0, 2})


class Demo(Stored, TestCase):
    def test_a_profile_of_version_1_is_still_read(self):
        """Never make this fixture again: it stands for the files that users have kept."""
        self.assert_same_answers(DEMO / "primes.data", DEMO / "primes-v1.pb.gz", QUESTIONS, *SYMFS,
                                 "--raw-stacks")

    @needs("go")
    def test_go_tool_pprof_agrees_with_report(self):
        stored = self.export("-i", DEMO / "primes.data", *SYMFS)
        periods = self.periods(DEMO / "primes.data", "symbol", *SYMFS)
        self.assertEqual(self.go_flat("-unit=ns", stored), periods)
        self.go("tool", "pprof", "-proto", "-output=twice.pb.gz", stored, stored)
        self.assertEqual(self.periods("twice.pb.gz", "symbol"),
                         {name: 2 * period for name, period in periods.items()})


GO_SOURCE = """package main
import ("os"; "runtime/pprof"; "syscall")
var sink int
//go:noinline
func spin() { for i := 0; i < 1e7; i++ { sink = sink*31 + i } }
func main() {
    file, _ := os.Create("cpu.pprof")
    pprof.StartCPUProfile(file)
    for used := (syscall.Rusage{}); used.Utime.Nano() < 2e8; syscall.Getrusage(0, &used) { spin() }
    pprof.StopCPUProfile()
}
"""


class Foreign(Stored, TestCase):
    @needs("go")
    def test_a_go_program_s_own_profile(self):
        self.write("main.go", GO_SOURCE)
        self.go("run", "main.go")
        periods = self.periods("cpu.pprof", "symbol", "--strict")
        self.assertIn("[.] main.spin", periods)
        self.assertEqual(periods, self.go_flat("-unit=ns", "cpu.pprof"))

    def test_heap_profile(self):
        heap = Pprof("alloc_objects/count", "alloc_space/bytes", "inuse_objects/count",
                     "inuse_space/bytes")
        where = heap.location(("grow", "a.go", 3), ("add", "b.go", 9), address=0x400010,
                              mapping=heap.mapping("/srv/shop", 0x400000))
        heap.sample([where], 4, 4096, 1, 1024, bytes=1024, route="/cart")
        path = self.write("heap", heap.to_bytes())
        self.assertEqual(
            self.rows(path, "-e", "inuse_space", "-F", "sample,period,comm,symbol,srcline,inline"),
            [("1", "1024", "shop", "[.] add", "a.go:3", "[.] grow")])
        self.assertEqual(self.periods(path, "route,bytes", "-e", "inuse_space"),
                         {("/cart", "1024"): 1024})
        self.assert_refused("report", "-i", path, "-s", "routes", naming="routes")
        self.assertLessEqual({b"alloc_space", b"bytes", b"route", b"/cart", b"run"},
                             set(strings_of(self.export("-i", path))))

    def test_bare_locations_and_labels_of_other_types(self):
        bare = Pprof("wall/nanoseconds")
        bare.sample([bare.location(("f", "x.py", 1))], 1, comm=5, cpu="3")
        bare.sample([bare.location(("f", "x.py", 2))], 2, cpu="many")
        bare.sample([bare.location(address=0x77)], 4)
        bare.sample([], 8)
        path = self.write("bare.pb", bare.to_bytes())
        self.assertEqual(self.periods(path, "srcline"), {"x.py:1": 1, "x.py:2": 2, "??:0": 12})
        self.assertEqual(self.periods(path, "comm"), {"5": 1, "[unknown]": 14})
        self.assertEqual(self.periods(path, "comm", "-C", "3"), {"5": 1})

    def test_faults_are_named(self):
        faults = {
            "no location 9": lambda p: p.sample([9], 1),
            "2 values for 1": lambda p: p.sample([], 1, 2),
            "negative": lambda p: p.sample([], -1),
            "no mapping 4": lambda p: p.location(mapping=4),
            "string 99": lambda p: p.item(5, (2, 99)),
            "used twice": lambda p: [p.add(4, (1, 1)) for _ in range(2)],
            "version 3.*newer": lambda p: p.fields.append(
                (13, p.string("perfsift profile version 3"))),
        }
        for naming, spoil in faults.items():
            spoil(profile := Pprof("cpu/nanoseconds"))
            self.write("bad", profile.to_bytes())
            self.assert_refused("report", "-i", "bad", naming=naming)
        whole = (DEMO / "primes-v1.pb.gz").read_bytes()
        for cut in whole[:-9], gzip.decompress(whole)[:-1]:
            self.assert_refused("report", "-i", self.write("cut", cut), naming="pprof.*cut short")

    def test_the_first_two_sample_types_are_a_count_and_a_period(self):
        stored = self.export("-i", DEMO / "primes.data", *SYMFS)
        fields = fields_of(gzip.decompress(stored.read_bytes()))
        types = [tuple(strings_of(stored)[string] for _, string in fields_of(value))
                 for number, value in fields if number == 1]
        self.assertEqual(types, [(b"samples", b"count"), (b"cpu-clock:u", b"nanoseconds")])
