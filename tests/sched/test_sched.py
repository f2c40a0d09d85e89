"""sched timehist and sched latency, on made-up machines."""
import csv
import json
import re

from support.harness import TestCase, needs
from support.perfwriter import Recording
from support.programs import output_of
from support.scheduling import (KALLSYMS, MS, NEW, PREEMPTED, RUNNABLE, WAKEUP, ZOMBIE, Scheduler,
                                at, busy_machine, two_turns)

TIMES = "wait_ns", "delay_ns", "run_ns"


class SchedTest(TestCase):
    def text(self, machine, *arguments):
        return self.perfsift("sched", *arguments, "-i", machine.data).stdout

    def document(self, machine, *arguments):
        return json.loads(self.text(machine, *arguments, "--format", "json"))

    def turns(self, machine, tid, *arguments):
        """The wait, the delay and the run of each, in milliseconds."""
        return [tuple(event[name] and event[name] / MS for name in TIMES)
                for event in self.document(machine, "timehist", *arguments)["events"]
                if event["tid"] == tid]


class Timehist(SchedTest):
    def test_the_text_is_perfs(self):
        lines = self.text(two_turns(), "timehist", "-wM", "--state").splitlines()
        self.assertEqual([line.rstrip() for line in lines[:1] + lines[7:13]], """\
           time    cpu  task name                       wait time  sch delay   run time  state
       2.003000 [0000]  boss[10]                                                         awakened: clerk[11]
       2.005000 [0000]  boss[10]                          unknown      0.500      3.500      R
       2.008000 [0000]  clerk[11]                           5.000      2.000      3.000      S
       2.009000 [0000]  boss[10]                                                         awakened: clerk[11]
       2.010000 [0000]  boss[10]                                                         migrated: clerk[11] cpu 0 => 1
       2.012000 [0000]  boss[10]                            3.000      3.000      4.000      D
""".splitlines())  # noqa: E501

    @needs("perf")
    def test_a_busy_machine_has_perfs_waits_and_runs(self):
        path = self.write("busy.data", busy_machine(600, threads=12).data)

        def columns(text):  # old versions of perf give a preempted thread no delay
            rows = [line.replace("unknown", "0.000").split() for line in text.splitlines()]
            return [row[:4] + row[5:] for row in rows if len(row) == 6 and "worker" in row[2]]

        ours = columns(self.perfsift("sched", "timehist", "-i", path).stdout)
        self.assertGreater(len(ours), 200)
        self.assertEqual(ours, columns(output_of("perf", "sched", "timehist", "-i", path)))

    def test_stacks_leave_out_the_scheduler(self):
        names = "--kallsyms", self.write("kallsyms", KALLSYMS)
        machine = two_turns(stacks=True)
        self.assertRegex(self.text(machine, "timehist", *names), r"7\.000 +pipe_read <- vfs_read\n")
        self.assertRegex(self.text(machine, "timehist", *names, "--max-stack", 1), r"pipe_read\n")
        self.assertNotIn("pipe_read", self.text(machine, "timehist", *names, "--no-call-graph"))

    def test_the_summary(self):
        text = self.text(two_turns(), "timehist", "-s")
        self.assertRegex(text, r"clerk\[11\] +-1 +3 +10.000 +3.000 +5.000 +7.000 +40.00 +1\n")
        self.assertIn("CPU  1 idle for     13.000  msec  ( 65.00%)", text)
        self.assertRegex(self.text(two_turns(), "timehist", "-s", "--state"),
                         r"boss\[10\] +-1 +2 +7.500 +0.000 +0.000 +3.000 +3.500 \n")

    def test_filters_keep_what_came_before(self):
        self.assertEqual(self.turns(two_turns(), 11, "--time", "2.006,2.015"),
                         [(5, 2, 2), (5, 4, 2)])
        self.assertEqual(self.turns(two_turns(), 11, "-C", 1), [(5, 4, 7)])
        self.assertEqual(self.turns(two_turns(), 10, "-t", 11), [])
        self.assertEqual(self.turns(two_turns(), 10, "--prio", "0-99"), [])

    def test_a_container_and_the_other_byte_order_change_nothing(self):
        for options in {"host": 5000}, {"big_endian": True}:
            self.assertEqual(self.turns(two_turns(**options), 11), self.turns(two_turns(), 11))

    def test_an_id_that_is_used_again_is_another_thread(self):
        machine = Scheduler(app=10)
        for start in 0, 10:
            machine.wake(start, 0, 10, event=NEW)
            machine.switch(start + 1, 0, 10, RUNNABLE)
            machine.switch(start + 3, 10, 0, ZOMBIE)
        self.assertEqual(self.turns(machine, 10), [(0, 1, 2)] * 2)
        self.assertEqual(len(self.document(machine, "timehist", "-s")["threads"]), 2)

    def test_either_wakeup_serves_and_an_early_one_counts_from_the_sleep(self):
        machine = Scheduler(app=10)
        machine.switch(0, 0, 10, RUNNABLE)
        machine.wake(1, 0, 10, cpu=1, event=WAKEUP)
        machine.switch(2, 10, 0)
        machine.switch(5, 0, 10, RUNNABLE)
        machine.switch(6, 10, 0)
        self.assertEqual(self.turns(machine, 10)[1], (3, 3, 1))

    def test_names_stay_text(self):
        machine = Scheduler(**{"=a\x1b[2J": 10})
        machine.switch(0, 10, 0)
        self.assertIn(r"=a\x1b[2J[10]", self.text(machine, "timehist"))
        self.assertIn(",'=a", self.text(machine, "timehist", "--format", "csv"))

    def test_long_csv_has_one_heading_and_parallel_jobs_change_nothing(self):
        machine = busy_machine(7000)
        texts = {self.text(machine, "timehist", "-w", "--format", "csv", "--jobs", jobs)
                 for jobs in (1, 3)}
        self.assertEqual(len(texts), 1)
        rows = list(csv.DictReader(texts.pop().splitlines()))
        self.assertEqual((len(rows), {row["kind"] for row in rows}), (7000, {"switch", "wakeup"}))


class Unknowns(SchedTest):
    def test_a_start_in_mid_wait(self):
        self.assertEqual(self.turns(two_turns(), 11)[0], (None, None, None))
        self.assertEqual(self.turns(two_turns(), 10)[0], (None, 0.5, 3.5))

    def test_a_missing_wakeup(self):
        machine = Scheduler(app=10)
        machine.switch(0, 10, 0)
        machine.switch(4, 0, 10, RUNNABLE)
        machine.switch(5, 10, 0)
        self.assertEqual(self.turns(machine, 10)[1], (4, None, 1))
        document = self.document(machine, "latency")
        self.assertEqual([(row["delays"], row["unknown_delays"], row["avg_delay_ns"])
                          for row in document["rows"]], [(0, 1, None)])
        self.assertEqual([warning["code"] for warning in document["warnings"]], ["wall-unknown"])

    def test_a_delay_is_not_counted_from_a_wakeup_that_may_be_of_another_sleep(self):
        machine = Scheduler(app=10, mate=11)
        machine.switch(0, 11, 10)
        machine.wake(1, 11, 10, cpu=1)
        machine.switch(2, 10, 11)
        machine.switch(5, 11, 10)
        machine.switch(6, 10, 11)
        for ms in 7, 9:
            machine.wake(ms, 11, 10)
        machine.switch(10, 11, 10)
        machine.switch(11, 10, 11)
        self.assertEqual([delay for _, delay, _ in self.turns(machine, 10)], [None, None, 1])

    def one_program(self, between):
        """Its thread comes back after another program's, whose switch is not recorded."""
        machine = Scheduler(app=10)
        machine.switch(0, 10, 99)
        machine.wake(5, 99, 10)
        between(machine)
        machine.switch(9, 10, 99)
        return machine

    def test_a_return_that_was_not_recorded(self):
        machine = self.one_program(lambda machine: None)
        self.assertEqual(self.turns(machine, 10)[1], (None, None, None))
        self.assertIn("CPU  0 idle for    unknown\n", self.text(machine, "timehist", "-s"))
        self.assertEqual([row["comm"] for row in self.document(machine, "latency")["rows"]],
                         ["app"])

    def test_switch_records_or_the_kernels_account_make_up_for_it(self):
        for between, expected in (
                (lambda machine: machine.data.switch(10, out=False, time=at(7)), (7, 2, 2)),
                (lambda machine: machine.runtime(8.9, 10, 2), (7, None, 2))):
            self.assertEqual(self.turns(self.one_program(between), 10)[1], expected)

    def test_losses_spoil_the_run_on_their_cpu_and_the_waits_on_all(self):
        machine = Scheduler(app=10, rival=11)
        machine.switch(0, 10, 0, PREEMPTED)
        machine.switch(1, 0, 11, RUNNABLE, cpu=1)
        machine.switch(4, 0, 10, RUNNABLE)
        machine.switch(6, 10, 0)
        machine.data.lost(5, time=at(7), cpu=1)
        machine.switch(8, 11, 0, cpu=1)
        self.assertEqual(self.turns(machine, 10)[1], (None, None, 2))
        self.assertEqual(self.turns(machine, 11), [(None, None, None)])


class Latency(SchedTest):
    def test_the_text_is_perfs(self):
        self.assertIn(
            "  clerk:11              |     10.000 ms |        2 | avg:   3.000 ms | max:   4.000 ms"
            " | max start:     2.009000 s | max end:     2.013000 s\n",
            self.text(two_turns(), "latency"))

    def test_rows_are_joined_by_name_and_sorted(self):
        def names(*arguments):
            return re.findall(r"^  (\w+:\S+) +\|", self.text(machine, "lat", *arguments), re.M)

        machine = two_turns()
        machine.names[12] = "boss"
        machine.wake(21, 0, 12)
        machine.switch(22, 0, 12, RUNNABLE)
        machine.switch(42, 12, 0)
        self.assertEqual(names(), ["clerk:11", "boss:(2)"])
        self.assertEqual(names("-p", "-s", " Runtime, max"), ["boss:12", "clerk:11", "boss:10"])
        self.assertEqual(names("-C", 1), ["clerk:11"])


class CommandLine(SchedTest):
    def test_options_may_come_first_and_their_values_are_no_subcommands(self):
        self.write("latency", two_turns().data)
        self.assertIn("Runtime summary",
                      self.perfsift("sched", "-i", "latency", "timehist", "-s").stdout)

    def test_refusals(self):
        for line, naming in (("", r"usage: perfsift sched timehist\|latency"),
                             ("record -a ls", "use 'perf sched record'"),
                             ("map", "'sched map' is not supported"),
                             ("timehist -I", "-I is an option of perf"),
                             ("latency --wakeups", "unknown option"),
                             ("latency -s size", "'size' is not one of"),
                             ("timehist --prio high", "--prio: 'high'"),
                             ("timehist -S --format csv", "CSV holds either")):
            self.assert_refused("sched", *line.split(), naming=naming)
        self.assert_refused("sched", "timehist", "-i", Recording(),
                            naming="has no sched:sched_switch; record with 'perf record")

    def test_completion_follows_the_subcommand(self):
        def offers(*words):
            lines = self.perfsift("__complete", "sched", *words).stdout.splitlines()[2:]
            return [line.split("\t")[0] for line in lines]

        self.assertEqual(offers(""), ["timehist", "latency"])
        self.assertIn("runtime", offers("latency", "-s", ""))
        self.assertNotIn("--wakeups", offers("latency", "--"))
