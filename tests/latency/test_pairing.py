"""Which entry goes with which exit, as `latency` shows it."""
import json
import random

from support.harness import TestCase
from support.perfwriter import Event
from support.tracing import FIELDS, Tracepoint, TraceRecording

PID = 10
KERNEL = 0xffffffff81000000
READ, WRITE, SIGRETURN, CLONE, EXECVE, EXIT_GROUP, EXECVEAT = 0, 1, 15, 56, 59, 231, 322
RAW = [Tracepoint(f"raw_syscalls:sys_{edge}", [("long id", "q")], '"%ld", REC->id')
       for edge in ("enter", "exit")]


def plain(name, *fields, sampled=FIELDS):
    return Tracepoint(name, list(fields), '""', sampled)


def probe(name, returns=False, **options):
    field = "__probe_func" if returns else "__probe_ip"
    return plain(name if ":" in name else f"probe_app:{name}", (f"unsigned long {field}", "Q"),
                 **options)


def probes(*functions):
    return [probe(name + suffix, bool(suffix)) for name in functions for suffix in ("", "__return")]


class Trace(TraceRecording):
    def at(self, time, name, *values, tid=PID, **options):
        """Adds a hit of the first event whose name ends so."""
        index, event = next(item for item in self.tracepoints.items()
                            if f":{item[1].name}".endswith(f":{name}"))
        self.hit(index, tid, *(values or [0]), time=time,
                 ip=0x1000 if event.name.startswith("probe_") else KERNEL, **options)
        return self

    def play(self, script, start=10, **options):
        """Hits 10 ns apart: `f` and `/f` for a probe, `0` and `/0` for a system call."""
        for i, word in enumerate(script.split()):
            name, is_exit = word.lstrip("/"), word.startswith("/")
            if name.lstrip("-").isdigit():
                self.at(start + 10 * i, "sys_exit" if is_exit else "sys_enter", int(name),
                        **options)
            else:
                self.at(start + 10 * i, name + "__return" * is_exit, **options)
        return self


class PairingTest(TestCase):
    def latency(self, data, *options):
        done = self.perfsift("latency", "-i", data, "--format", "json", *options)
        self.warnings = done.stderr
        return json.loads(done.stdout)

    def table(self, data, columns, *options):
        return {row["name"]: tuple(row[column] for column in columns.split())
                for row in self.latency(data, *options)["rows"]}

    def counts(self, data, *options):
        return self.table(data, "calls unpaired_entries unpaired_exits", *options)

    def times(self, data, *options):
        return self.table(data, "calls inclusive_ns exclusive_ns", *options)


class SystemCalls(PairingTest):
    def test_numbers_are_those_of_the_recorded_architecture(self):
        for arch, name in (("x86_64", "close"), ("i686", "read"), ("aarch64", "io_cancel"),
                           ("s390x", "read"), ("armv7l", "read"), ("vax", "3")):
            with self.subTest(arch):
                data = Trace(*RAW, arch=arch, big_endian=arch == "s390x").play("3 /3 9999 /9999")
                self.assertEqual(self.counts(data), {name: (1, 0, 0), "9999": (1, 0, 0)})

    def test_a_32_bit_task_has_its_own_numbers(self):
        data = Trace(*RAW)
        data.mmap(PID, 0x7fff00000000, 0x1000, "[vdso]", time=1)
        data.play(f"3 /3 {EXECVE}").comm(PID, "narrow", exec=True, time=31)
        data.mmap(PID, 0xf7000000, 0x1000, "[vdso]", time=32)
        self.assertEqual(self.counts(data.play("/11 3 /3", start=40)),
                         {"close": (1, 0, 0), "execve": (1, 0, 0), "read": (1, 0, 0)})

    def test_both_families_of_events_count_a_call_once(self):
        named = [plain(f"syscalls:sys_{edge}_read", ("int nr", "i")) for edge in ("enter", "exit")]
        for raw, time in (RAW, 30), (RAW[:1], 10):
            data = Trace(*raw, *named).play("0").at(20, "sys_enter_read").at(30, "sys_exit_read")
            if raw == RAW:
                data.play("/0", start=40)
            self.assertEqual(self.times(data), {"read": (1, time, time)})

    def test_exits_under_another_number(self):
        data = Trace(*RAW).play(f"{SIGRETURN} /-1 {EXECVEAT} /{EXECVE} {READ} /-1")
        self.assertEqual(self.counts(data),
                         {"rt_sigreturn": (1, 0, 1), "execveat": (1, 0, 0), "read": (0, 1, 0)})

    def test_one_never_nests_in_another(self):
        self.assertEqual(self.counts(Trace(*RAW).play("0 1 /1 /0")),
                         {"read": (0, 1, 1), "write": (1, 0, 0)})

    def test_a_new_thread_does_not_end_the_calls_of_an_old_one(self):
        data = Trace(*RAW).play(f"{CLONE}").play(f"{EXIT_GROUP}", tid=11)
        data.fork(PID, 1, time=15)
        self.assertEqual(self.counts(data.play(f"/{CLONE}", start=20)),
                         {"clone": (0, 1, 1), "exit_group": (0, 1, 0)})
        self.assertRegex(self.warnings, "2 entries and 1 exit are unpaired")

    def test_entries_alone_are_counted_and_explained(self):
        data = Trace(plain("syscalls:sys_enter_nanosleep", ("int nr", "i")), *probes("f"))
        data.play("f sys_enter_nanosleep sys_enter_nanosleep /f")
        self.assertEqual(self.counts(data), {"nanosleep": (0, 2, 0), "f": (1, 0, 0)})
        self.assertRegex(self.warnings, "sys_enter_nanosleep was recorded without its exit")


class Probes(PairingTest):
    def test_calls_nest_across_kinds(self):
        data = Trace(*RAW, *probes("f", "probe:vfs_read")).play("f 0 vfs_read /vfs_read /0 /f")
        self.assertEqual(self.times(data),
                         {"f": (1, 50, 20), "read": (1, 30, 20), "vfs_read": (1, 10, 10)})

    def test_longjmp_leaves_finished_calls_with_their_real_caller(self):
        data = Trace(*probes("f", "g", "h")).play("f g h /h /f")
        self.assertEqual(self.times(data), {"f": (1, 40, 30), "g": (0, 0, 0), "h": (1, 10, 10)})

    def test_recursion_counts_once_even_within_a_call_that_never_ends(self):
        for script, costs in (("f f /f /f", (2, 30, 30)), ("f f f /f /f f /f", (3, 40, 40))):
            self.assertEqual(self.times(Trace(*probes("f")).play(script)), {"f": costs})

    def test_exec_ends_the_old_programs_calls(self):
        data = Trace(*RAW, *probes("f")).play(f"f {EXECVE}")
        data.comm(PID, "new", exec=True, time=25)
        self.assertEqual(self.counts(data.play(f"/{EXECVE} /f", start=30)),
                         {"f": (0, 1, 1), "execve": (1, 0, 0)})

    def test_other_spellings(self):
        data = Trace(*probes("f", "step", "step_1"), probe("f_1"), probe("f__return_1", True),
                     probe("g"), probe("g_ret", True), probe("h"), probe("h_ret"))
        data.play("f /f f_1 f__return_1 step_1 /step_1 g g_ret h h_ret")
        self.assertEqual(self.counts(data), {"f": (2, 0, 0), "step_1": (1, 0, 0), "g": (1, 0, 0),
                                             "h": (0, 1, 0), "h_ret": (0, 1, 0)})

    def test_a_function_is_told_from_the_system_call_of_its_name(self):
        data = Trace(*RAW, *probes("read")).play("read 0 /0 /read")
        self.assertEqual(self.times(data), {"probe_app:read": (1, 30, 20), "read": (1, 10, 10)})

    def test_open_calls_are_bounded(self):
        data = Trace(*probes("f", "g")).play("f " * 3000 + "g /g")
        self.assertEqual(self.counts(data), {"f": (0, 3000, 0), "g": (1, 0, 0)})
        self.assertLess(len(self.latency(data, "--slowest", "1")["slowest"][0]["path"]), 1025)

    def test_recursion_beyond_the_kernels_limit_is_warned_of(self):
        for depth in 64, 65:
            self.latency(Trace(*probes("f")).play("f " * depth + "/f " * 64))
            self.assertEqual("more than 64 deep" in self.warnings, depth > 64)

    def test_no_call_is_timed_by_the_return_of_another(self):
        # The first return is of the 64th call, and the last of the first.
        recursed = "f " * 70 + "/f " * 60 + "f /f " + "/f " * 4
        # A longjmp has left 64 calls, and each later one returns at once.
        jumped = "f " * 64 + "f /f " * 2
        for script in recursed, jumped:
            self.assertEqual(self.times(Trace(*probes("f")).play(script)), {"f": (1, 10, 10)})

    def test_counters_of_separate_groups_are_compared(self):
        read = {"read_format": "id group", "flags": "sample_id_all inherit"}
        events = []
        for name in "f", "f__return", "g", "g__return":
            events += [probe(name, "_" in name, sampled=FIELDS + " read"),
                       Event("cycles", FIELDS + " read", **read)]
        data = Trace(*events)
        for leader in range(0, 8, 2):
            vars(data.events[leader]).update(read)
            data.group(leader, 2)
        for time, (tid, leader, cycles) in enumerate(
                [(10, 0, 100), (11, 0, 5000), (10, 4, 130), (10, 6, 200), (11, 2, 5007),
                 (10, 2, 300)], 1):
            data.at(time, events[leader].name, tid=tid,
                    read=[(100 + leader, 1), (101 + leader, cycles)])
        self.assertEqual({name: (counter["inclusive"], counter["exclusive"])
                          for name, ((counter,),) in self.table(data, "counters").items()},
                         {"f": (207, 137), "g": (70, 70)})


class Gaps(PairingTest):
    def test_a_loss_must_be_able_to_hide_an_exit_and_an_entry(self):
        for lost, counts in (1, (1, 0, 0)), (2, (0, 1, 1)):
            data = Trace(*RAW).play("0 /0")
            data.lost(lost, time=15)
            self.assertEqual(self.counts(data), {"read": counts})

    def test_a_loss_that_is_reported_after_the_thread_has_moved(self):
        data = Trace(*RAW).play("0").play("/0 1 /1", start=50, cpu=1)
        data.lost(2, time=100, cpu=0)
        self.assertEqual(self.counts(data), {"read": (0, 1, 1), "write": (1, 0, 0)})
        self.assertRegex(self.warnings, "events were lost")

    def test_no_call_spans_two_time_ranges(self):
        data = Trace(*RAW).play("0 /0 0 /0")
        self.assertEqual(self.counts(data, "--time", "0,0.000000015 0.000000035,1"),
                         {"read": (0, 1, 1)})

    def test_every_call_is_a_true_one_whatever_is_lost(self):
        def call(chance, depth):
            name = chance.choice("fgh01")
            inner = [] if name.isdigit() or depth > 5 else range(chance.randrange(4))
            return [name, *(word for _ in inner for word in call(chance, depth + 1)), "/" + name]

        for seed in range(5):
            chance, data, true = random.Random(seed), Trace(*RAW, *probes(*"fgh")), set()
            for tid in 1, 2, 3:
                starts, lost = [], 0
                words = [word for _ in range(60) for word in call(chance, 0)]
                for time, word in zip(range(10 + tid, 10 ** 9, 10), words):
                    if word.startswith("/"):
                        start = starts.pop()
                        name = {"/0": "read", "/1": "write"}.get(word, word[1:])
                        true.add((tid, name, start, time - start))
                    else:
                        starts.append(time)
                    if chance.random() < (0.6 if lost else 0.02):
                        lost += 1
                        continue
                    if lost:
                        data.lost(lost, time=time, cpu=tid)
                    data.play(word, start=time, tid=tid, cpu=tid)
                    lost = 0
            found = {(row["tid"], row["name"], row["start_ns"], row["inclusive_ns"])
                     for row in self.latency(data, "--slowest", str(len(true)))["slowest"]}
            self.assertEqual(found - true, set())
            self.assertGreater(len(found), len(true) / 2)


class Requested(PairingTest):
    PAIR = "--start", "block:issue", "--end", "complete"

    def requests(self):
        fields = ("int dev", "i"), ("u64 sector", "Q")
        return Trace(plain("block:issue", *fields), plain("block:complete", *fields))

    def test_a_key_pairs_across_threads(self):
        data = self.requests().at(10, "issue", 1, 7).at(20, "issue", 2, 7).at(25, "issue", 2, 7)
        data.at(40, "complete", 1, 7, tid=0, cpu=1).at(90, "complete", 2, 7, tid=0)
        self.assertEqual(
            self.table(data, "calls min_ns max_ns unpaired_entries", *self.PAIR, "--key",
                       "dev,sector"), {"block:issue": (2, 30, 65, 1)})
        self.assertEqual(self.counts(data, *self.PAIR), {"block:issue": (0, 3, 2)})

    def test_an_open_request_outlasts_many_others(self):
        data = self.requests().at(1, "issue", 1, 0)
        for sector in range(1, 3000):
            data.at(10 * sector, "issue", 1, sector).at(10 * sector + 5, "complete", 1, sector)
        self.assertEqual(self.counts(data.at(50000, "complete", 1, 0), *self.PAIR, "--key",
                                     "sector"), {"block:issue": (3000, 0, 0)})

    def test_errors_list_what_there_is(self):
        data = self.requests().at(10, "issue", 1, 7)
        for options, naming in (
                ((), "perf record -e raw_syscalls:sys_enter"),
                (("--start", "x", "--end", "complete"), "'x'.*block:issue, block:complete"),
                (("--start", "issue", "--end", "issue"), "both name block:issue"),
                ((*self.PAIR, "--key", "dev,x"), "no field 'x'.*dev, sector")):
            self.assert_refused("latency", "-i", data, *options, naming=naming)
