"""--off-cpu on made-up switches, whose right answers are sums of the times given here."""
import re

from support.perfwriter import CONTEXT_USER, KERNEL, SECOND, SOFTWARE, Event
from support.scene import PID, SceneTest
from support.tracing import FIELDS, Tracepoint, TraceRecording

MS = 10**6
OTHER = 20
RUNNABLE, ASLEEP, ZOMBIE, PREEMPTED = 0, 1, 0x20, 0x100
SWITCH, WAKING, CONTEXT_SWITCHES, CLOCK = range(4)
WAITING = "[waiting for a CPU]"
EVENTS = (
    Tracepoint("sched:sched_switch",
               [("pid_t prev_pid", "i"), ("long prev_state", "q"), ("pid_t next_pid", "i")],
               '"%d", REC->prev_pid', FIELDS + " callchain"),
    Tracepoint("sched:sched_waking", [("pid_t pid", "i")], '"%d", REC->pid'),
    Event("context-switches", "identifier ip tid time cpu period callchain", SOFTWARE, 3),
    Event("cpu-clock", "identifier ip tid time cpu period", SOFTWARE, 0))


def at(ms):
    return 2 * SECOND + ms * MS


class OffCpuTest(SceneTest):
    def begin(self, *events, **options):
        self.data = self.start(TraceRecording(*events or EVENTS, **options))
        return self.data

    def place(self, stack):
        ip, *callers = map(self.address, reversed(stack.split(";")))
        return {"ip": ip, "callers": callers}

    def leave(self, ms, stack, state=ASLEEP, host_pid=PID):
        self.data.hit(SWITCH, PID, host_pid, state, 0, time=at(ms), **self.place(stack))

    def back(self, ms, host_pid=PID):
        """As a recording of all CPUs has it: the idle task makes way."""
        self.data.hit(SWITCH, 0, 0, RUNNABLE, host_pid, time=at(ms))

    def wake(self, ms, host_pid=PID):
        self.data.hit(WAKING, 0, host_pid, time=at(ms))

    def record_of(self, ms, out, **options):
        self.data.switch(PID, out=out, time=at(ms), **options)

    def two_absences(self, **options):
        """30 ms asleep and 10 waiting under parse, then 20 waiting under eval."""
        self.begin(**options)
        self.leave(0, "main;parse")
        self.wake(30)
        self.back(40)
        self.leave(80, "main;eval", PREEMPTED)
        self.back(100)
        return self.data

    def folded(self, *arguments, source=None):
        done = self.perfsift("export", "--format", "folded", "--off-cpu", "-i", source or self.data,
                             *arguments)
        self.warnings = done.stderr
        lines = (line.rsplit(" ", 1) for line in done.stdout.splitlines())
        return {stack.removeprefix("app;"): int(ns) / MS for stack, ns in lines}

    def states(self, source, *arguments):
        return self.periods(source, "state", "--off-cpu", *arguments)

    def test_a_sleep_ends_at_the_wake_up_and_the_rest_is_waiting(self):
        for big_endian in False, True:
            self.two_absences(big_endian=big_endian)
            self.assertEqual(self.folded(), {"main;parse": 30, f"main;parse;{WAITING}": 10,
                                             f"main;eval;{WAITING}": 20})
            self.assertEqual(self.warnings, "")
            self.assertEqual(self.states(self.data), {"sleeping": 30 * MS, "waiting": 30 * MS})

    def test_it_is_the_only_event_and_has_the_usual_keys(self):
        self.two_absences().sample(PID, self.address("emit"), event=CLOCK, period=7)
        self.assertRegex(self.report(self.data, "--off-cpu"), "Command +Shared Object +Symbol")
        self.assertEqual(self.report(self.data, "--off-cpu").count("of event"), 1)
        self.assertIn("'offcpu'", self.report(self.data, "--off-cpu", "--event", "offcpu"))
        self.assertEqual(self.periods(self.data, "comm", "--off-cpu", "--event", "cpu-clock"),
                         {"app": 7})

    def test_a_switch_that_is_told_four_times_counts_once(self):
        self.begin()
        for start in 0, 100:
            self.leave(start, "main;parse")
            self.data.sample(PID, event=CONTEXT_SWITCHES, time=at(start + 1),
                             **self.place("main;emit"))
            self.record_of(start + 2, True)
            self.record_of(start + 2, True, other=(0, 0))
            self.back(start + 50)
            self.record_of(start + 51, False)
            self.record_of(start + 51, False, other=(0, 0))
        self.assertEqual(self.folded(), {"main;parse": 100})
        self.assertEqual(self.warnings, "")

    def test_context_switches_give_the_stack_and_records_the_state(self):
        self.begin().sample(PID, event=CONTEXT_SWITCHES, time=at(0), **self.place("main;emit"))
        self.record_of(1, True, preempted=True)
        self.record_of(9, False)
        self.assertEqual(self.folded(), {f"main;emit;{WAITING}": 9})

    def test_records_alone_get_a_marker_and_advice(self):
        self.begin().sample(PID, self.address("emit"), event=CLOCK, time=at(0))
        self.record_of(1, True)
        self.record_of(6, False)
        self.assertEqual(self.folded(), {"[no stack]": 5})
        self.assertIn("perf record -g --switch-events -e sched:sched_switch", self.warnings)

    def test_payloads_name_threads_by_their_ids_on_the_host(self):
        self.begin()
        self.leave(0, "main", host_pid=5000)
        self.wake(1, host_pid=PID)
        self.wake(7, host_pid=5000)
        self.back(9, host_pid=5000)
        self.assertEqual(self.folded(), {"main": 7, f"main;{WAITING}": 2})

    def test_time_clips_and_slices(self):
        self.two_absences()
        self.assertEqual(self.states(self.data, "--time", "2.02,2.035 2.025,2.09"),
                         {"sleeping": 10 * MS, "waiting": 20 * MS})
        self.assertEqual(self.states(self.data, "--time", "50%/2"), {"waiting": 20 * MS})
        slices = self.periods(self.data, "time", "--off-cpu", "--time-quantum", "25ms")
        self.assertEqual([slices[time] / MS for time in sorted(slices)], [25, 15, 20])
        self.assertEqual(self.folded("--cpu", "1"), {})

    def test_a_thread_that_exits_is_not_asleep(self):
        for exit_thread in (lambda: self.leave(110, "main", ZOMBIE),
                            lambda: self.data.exit(PID, time=at(110))):
            self.two_absences()
            exit_thread()
            self.record_of(111, True, other=(0, 0))
            self.wake(900, OTHER)
            self.assertEqual(sum(self.folded().values()), 60)

    def test_the_edges_are_said(self):
        self.begin()
        self.wake(0)
        self.back(10, OTHER)
        self.leave(20, "main;eval")
        self.back(30)
        self.leave(40, "main;parse")
        self.wake(100, OTHER)
        self.assertEqual(self.folded(), {"main;eval": 10, "main;parse": 60})
        self.assertIn("began with 1 thread off", self.warnings)
        self.assertIn("ended with 1 thread off", self.warnings)

    def test_an_interval_across_lost_records_is_left_out(self):
        self.two_absences()
        self.leave(200, "main;emit")
        self.data.lost(5, time=at(300))
        self.back(400)
        self.assertEqual(sum(self.folded().values()), 60)
        self.assertIn("left out 1 of 3 off-CPU intervals", self.warnings)

    def test_what_bpf_measured(self):
        for in_raw in False, True:
            fields = "identifier ip tid time cpu period " + ("raw" if in_raw else "callchain")
            data = self.data = self.recording(Event("offcpu-time", fields, SOFTWARE, 10))
            for time, stack, ms in (at(50), "main;eval", 20), (0xffffffff << 32, "main;parse", 7):
                place = self.place(stack)
                chain = [CONTEXT_USER, place["ip"], *place["callers"]]
                raw = data.pack("ii", PID, PID) + data.words(ms * MS, len(chain), *chain, 0)
                data.sample(PID, time=time, period=ms * MS, raw=raw,
                            mode=KERNEL if in_raw else None, **place)
            data.exit(PID, time=at(60))
            self.assertEqual(self.folded(), {"main;eval": 20, "main;parse": 7})
            self.assertEqual(self.periods(data, "sym", "--off-cpu"),
                             {"[.] eval": 20 * MS, "[.] parse": 7 * MS})
            self.assertEqual(self.folded("--time", "2.045,"), {"main;eval": 5})
            self.assertIn("totals that have no time", self.warnings)

    def test_a_stored_profile_keeps_it(self):
        self.perfsift("export", "-i", self.two_absences(), "--off-cpu", "-o", "waits.pb.gz")
        self.assertEqual(self.folded(source="waits.pb.gz"), self.folded())
        self.assertEqual(self.states("waits.pb.gz"), self.states(self.data))
        self.perfsift("export", "-i", self.data, "-o", "plain.pb.gz")
        self.assert_refused("report", "-i", "plain.pb.gz", "--off-cpu", naming="without off-CPU")

    def test_a_chart_draws_each_stretch_at_its_length(self):
        svg = self.perfsift("flamegraph", "-i", self.two_absences(), "--off-cpu", "--chart").stdout
        width = {name: float(re.search(rf'<title>{name}\b.*?width="([\d.]+)', svg, re.S)[1])
                 for name in ("parse", "eval")}
        self.assertAlmostEqual(width["parse"] / width["eval"], 2, delta=0.02)

    def test_the_gate_does_not_take_longer_sleeps_for_a_slower_machine(self):
        for name, ms in ("old", 10), ("new", 20):
            self.begin()
            for i in range(1500):
                self.leave(50 * i, ("main;parse", "main;eval", "main;emit")[i % 3])
                self.back(50 * i + ms)
            self.write(name, self.data)
        self.assertIn("parse", self.perfsift("gate", "--off-cpu", "--base", "old", "--candidate",
                                             "new", status=1).stdout)

    def test_diff(self):
        for name, ms in ("old", 10), ("new", 30):
            self.begin()
            for start in 0, 100:
                self.leave(start, "main;parse")
                self.back(start + ms)
                self.leave(start + 50, "main;eval")
                self.back(start + 60)
            self.write(name, self.data)
        self.assertRegex(self.perfsift("diff", "--off-cpu", "old", "new").stdout,
                         r"50.00% +\+25.00% .* parse")

    def test_any_number_of_jobs_gives_the_same(self):
        self.begin()
        for i in range(12000):
            self.leave(3 * i, ("main;parse", "main;eval", "main;emit;leaf")[i % 3])
            self.back(3 * i + 2)
        path = self.write("long.data", self.data)
        stored = {self.perfsift("export", "-i", path, "--off-cpu", "--format", "pprof", "--jobs",
                                jobs, binary=True).stdout for jobs in ("1", "4")}
        self.assertEqual(len(stored), 1)
        self.assertEqual(self.states(path), {"sleeping": 24000 * MS})

    def test_refusals(self):
        self.assert_refused("report", "-i", self.stacks({"main": 1}), "--off-cpu",
                            naming="no context switches; record with 'perf record")
        self.assert_refused("script", "-i", self.two_absences(), "--off-cpu", naming="--off-cpu")
        self.assert_refused("report", "-i", self.data, "--off-cpu", "--mem-mode",
                            naming="--mem-mode")
        self.begin()
        self.leave(0, "main")
        self.leave(9, "main")
        self.assert_refused("report", "-i", self.data, "--off-cpu",
                            naming="not coming back.*--switch-events")
