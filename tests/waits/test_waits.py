"""Wall time on made-up switches, whose right answers are sums of the times given here."""
import json
import random
from collections import Counter

from support.perfwriter import SOFTWARE, Event, Recording
from support.scene import PID, SceneTest
from support.threads import MS, Threads, at, contention

STATES = "running_ns", "waiting_ns", "sleeping_ns", "unknown_ns"


def times(row):
    return tuple(row[state] / MS for state in STATES)


def path_of(document):
    return [(row["symbol"], row["total_ns"] / MS) for row in document["path"]]


class WaitsTest(SceneTest):
    def waits(self, threads, *arguments):
        return json.loads(self.perfsift("waits", *threads.arguments(), "--format", "json",
                                        *arguments).stdout)

    def folded(self, threads, *arguments):
        text = self.perfsift("export", *threads.arguments(), "--format", "folded",
                             *arguments).stdout
        return {stack: int(ns) / MS for stack, ns in (line.rsplit(" ", 1)
                                                      for line in text.splitlines())}

    def test_the_times_of_each_thread_and_stack(self):
        document = self.waits(contention(self))
        self.assertEqual({row["thread"]: times(row) for row in document["threads"]},
                         {"app": (16, 4, 30, 0), "holder": (15, 0, 25, 0), "idle": (0, 0, 0, 50)})
        self.assertEqual({(row["thread"], row["stack"]): times(row) for row in document["stacks"]},
                         {("app", "main;parse"): (10, 4, 30, 0), ("app", "main;leaf"): (6, 0, 0, 0),
                          ("holder", "main;eval"): (15, 0, 25, 0),
                          ("idle", "[blocked throughout]"): (0, 0, 0, 50)})
        self.assertEqual(document["unwoken_ns"], 25 * MS)
        self.assertEqual(document["warnings"], [])

    def test_a_futex_has_its_waiters_and_wakers(self):
        futex, = self.waits(contention(self))["futexes"]
        self.assertEqual((futex["address"], futex["sleeping_ns"]), ("0x5000", 30 * MS))
        self.assertEqual([(row["tid"], row["stack"]) for row in futex["waiters"] + futex["wakers"]],
                         [(PID, "main;parse"), (11, "main;emit")])

    def test_the_path_goes_through_the_waker(self):
        threads = contention(self)
        self.assertEqual(path_of(self.waits(threads)), [("eval", 40), ("leaf", 6), ("parse", 4)])
        self.assertEqual(path_of(self.waits(threads, "--path-to", 11)), [("eval", 40)])
        self.assertEqual(path_of(self.waits(threads, "--time", ",2.009")), [("parse", 9)])
        self.assertEqual(sum(self.folded(threads, "--critical-path").values()), 50)
        self.assert_refused("waits", *threads.arguments(), "--path-to", 99, naming="no thread 99")

    def test_a_brief_meeting_at_a_lock_does_not_put_a_background_thread_on_the_path(self):
        for is_busy in False, True:
            threads = Threads(self, logger=11)
            if is_busy:
                threads.run(11, 0, 99, "emit")
            else:
                threads.leave(11, 0, "emit;do_nanosleep")
                threads.arrive(11, 99)
            threads.run(PID, 0, 100, "eval")
            threads.leave(PID, 100, "parse;futex_wait")
            threads.wake(11, 101, "emit;futex_wake", PID)
            threads.exit(11, 101)
            threads.run(PID, 101, 110, "eval")
            self.assertEqual(path_of(self.waits(threads)), [("eval", 109), ("parse", 1)])

    def test_a_short_wait_for_work_that_was_just_handed_out_is_followed(self):
        threads = Threads(self)
        threads.run(PID, 0, 100, "eval")
        threads.data.fork(PID, PID, tid=11, time=at(100))
        threads.leave(PID, 100, "main;futex_wait", futex=0x7000, value=11)
        threads.run(11, 100, 102, "emit")
        threads.exit(11, 102)
        threads.run(PID, 102, 103, "eval")
        self.assertEqual(path_of(self.waits(threads)), [("eval", 101), ("emit", 2)])

    def test_the_path_does_not_end_in_a_thread_that_the_return_of_main_killed(self):
        for end, expected in (102, [("eval", 100)]), (150, [("emit", 150)]):
            threads = Threads(self, daemon=11)
            threads.run(PID, 0, 100, "eval")
            threads.exit(PID, 100)
            threads.run(11, 0, end, "emit")
            threads.exit(11, end)
            self.assertEqual(path_of(self.waits(threads)), expected)

    def test_the_path_goes_through_the_thread_that_called_exit(self):
        threads = Threads(self, worker=11)
        threads.run(11, 0, 100, "eval")
        threads.run(PID, 0, 99, "main")
        threads.leave(PID, 99, "main;do_nanosleep")
        threads.wake(11, 100, "eval;zap_other_threads", PID)
        threads.exit(11, 100)
        threads.run(PID, 100, 101, "main")
        threads.exit(PID, 101)
        self.assertEqual(path_of(self.waits(threads)), [("eval", 100), ("main", 1)])

    def test_a_wait_that_timed_out_is_no_contention(self):
        threads = Threads(self, other=11)
        threads.leave(PID, 0, "main;futex_wait", futex=0x5000, timeout=0x9000)
        threads.arrive(PID, 30)
        threads.leave(PID, 30, "main;futex_wait", futex=0x6000, timeout=0x9000)
        threads.wake(11, 35, "main;futex_wake", PID)
        threads.arrive(PID, 35)
        self.assertEqual([(row["address"], row["sleeping_ns"])
                          for row in self.waits(threads)["futexes"]], [("0x6000", 5 * MS)])

    def test_the_text(self):
        text = self.perfsift("waits", *contention(self).arguments()).stdout
        self.assertIn("Blocked for the whole recording: idle 12.", text)
        self.assertRegex(text, r"0\.050 +0\.016 +0\.004 +0\.030 +- +futex +app 10\n")
        self.assertRegex(text, r"0\.030 +woken by +holder 11 +emit < main\n")
        self.assertIn("Critical path of 0.050 s", text)
        text = self.perfsift("waits", *contention(self).arguments(), "--show", "Threads, path",
                             "-n", 1).stdout
        self.assertIn("Threads (the first 1 of 3)", text)
        self.assertNotIn("Stacks", text)

    def test_causes(self):
        causes = {"futex_wait": "futex", "do_nanosleep": "timer", "pipe_read": "pipe",
                  "io_schedule": "io", "unix_stream_read_generic": "socket", "ep_poll": "poll",
                  "do_wait": "child", "rwsem_down_read_slowpath": "other"}
        threads = Threads(self)
        for i, function in enumerate(causes):
            threads.leave(PID, 10 * i, f"main;{function}")
            threads.arrive(PID, 11 * i + 1)
        rows = self.waits(threads)["causes"]
        self.assertEqual({row["cause"]: row["sleeping_ns"] for row in rows},
                         {cause: (i + 1) * MS for i, cause in enumerate(causes.values())})

    def test_the_waker_tells_what_a_poll_was_for(self):
        threads = Threads(self, writer=11)
        threads.leave(PID, 0, "main;ep_poll")
        threads.wake(11, 7, "main;sock_def_readable", PID)
        threads.arrive(PID, 8)
        self.assertEqual([row["cause"] for row in self.waits(threads)["causes"]], ["socket"])

    def test_a_join_is_woken_by_the_exit_and_is_no_contention(self):
        threads = Threads(self)
        threads.run(PID, 0, 2, "main")
        threads.data.fork(PID, PID, tid=11, time=at(2))
        threads.leave(PID, 2, "main;futex_wait", futex=0x7000, value=11)
        threads.run(11, 3, 20, "eval")
        threads.exit(11, 20)
        threads.run(PID, 20, 21, "main")
        document = self.waits(threads)
        self.assertEqual(path_of(document), [("eval", 17), ("main", 3), ("[new thread]", 1)])
        self.assertEqual(document["futexes"], [])

    def test_a_waker_from_outside_is_named_but_not_followed(self):
        threads = Threads(self)
        threads.leave(PID, 0, "main;pipe_read")
        threads.wake(77, 10, "pipe_write", PID)
        threads.run(PID, 10, 30, "eval")
        document = self.waits(threads)
        self.assertEqual([row["tid"] for row in document["threads"]], [PID])
        self.assertEqual(document["stacks"][1]["wakers"][0]["tid"], 77)
        self.assertEqual(path_of(document), [("eval", 20), ("main", 10)])

    def test_after_attaching_the_path_is_of_neither_the_command_nor_housekeeping(self):
        threads = Threads(self, ticker=11)
        threads.data.comm(99, "perf-exec", time=0)
        threads.leave(11, 0, "main;do_nanosleep")
        threads.run(PID, 0, 30, "eval")
        threads.wake(PID, 30, "pipe_write", 99)
        threads.leave(PID, 30, "main;ep_poll")
        threads.run(11, 35, 36, "emit")
        document = self.waits(threads)
        self.assertCountEqual([row["tid"] for row in document["threads"]], [PID, 11])
        self.assertEqual(path_of(document), [("eval", 30), ("main", 6)])

    def test_a_thread_that_falls_silent_does_not_run_to_the_end(self):
        threads = Threads(self, other=11)
        threads.run(PID, 0, 5, "eval")
        threads.run(11, 0, 100, "emit")
        self.assertEqual(times(self.waits(threads, "--tid", PID)), (5, 0, 0, 95))

    def test_stacks_that_differ_beyond_the_depth_are_one(self):
        threads = Threads(self)
        threads.run(PID, 0, 5, "main;parse;leaf")
        threads.compute(PID, 5, 7, "main;eval;leaf")
        self.assertEqual([(row["stack"], row["total_ns"])
                          for row in self.waits(threads, "--depth", 1)["stacks"]],
                         [("...;leaf", 7 * MS)])

    def test_what_is_not_known_is_marked(self):
        threads = Threads(self, late=11)
        threads.run(PID, 0, 10, "main")
        threads.leave(PID, 10, "main;do_nanosleep")
        threads.arrive(11, 4)
        threads.exit(11, 9)
        threads.data.lost(3, time=at(30))
        threads.run(PID, 40, 45, "main")
        self.assertEqual(self.folded(threads, "--wall"),
                         {"app;main": 15, "app;[lost switches]": 30, "late;[not sampled]": 5,
                          "late;[off the CPU at the start]": 4})
        self.assertIn("wall-unknown", [each["code"] for each in self.waits(threads)["warnings"]])

    def test_off_cpu_time_has_a_thread_that_never_ran(self):
        threads = contention(self)
        self.assertEqual(self.periods(threads.data, "pid", "--off-cpu"),
                         {"10:app": 34 * MS, "11:holder": 25 * MS, "12:idle": 50 * MS})

    def test_without_a_clock_a_thread_that_never_switched_may_have_run(self):
        data = Recording(Event("page-faults", type=SOFTWARE, config=2))
        data.comm(PID, "app", time=0)
        data.switch(11, out=True, time=at(0))
        data.switch(11, out=False, time=at(9))
        text = self.perfsift("waits", "-i", data).stdout
        self.assertIn("[never switched]", text)
        self.assertNotIn("Blocked", text)

    def test_it_is_a_profile_like_any_other(self):
        threads = contention(self)
        folded = self.folded(threads, "--wall")
        self.assertEqual(folded["app;main;parse;futex_wait;schedule;[sleeping on a futex]"], 30)
        self.assertEqual(self.periods(threads.data, "cause,waker", "--wall", "--where",
                                      "state=sleeping", *threads.options),
                         {("futex", "holder"): 30 * MS, ("timer", "[unknown]"): 25 * MS})
        for command in ["flamegraph"], ["flamegraph", "--chart"], ["export", "--format", "html"]:
            self.perfsift(*command, *threads.arguments(), "--wall", "-o", "out")
        self.assert_refused("flamegraph", *threads.arguments(), "--critical-path", "--chart",
                            naming="--wall has them")
        self.perfsift("export", *threads.arguments(), "--wall", "--critical-path", "-o", "w.pb.gz")
        stored = json.loads(self.perfsift("waits", "-i", "w.pb.gz", "--format", "json").stdout)
        for name in "threads", "causes", "path":
            self.assertCountEqual(stored[name], self.waits(threads)[name])

    def test_diff_and_gate(self):
        for name, nap in ("old", 1), ("new", 7):
            threads = Threads(self)
            for start in range(0, 10000, 10):
                threads.run(PID, start, start + 2, "main;eval")
                threads.leave(PID, start + 2, "main;parse;do_nanosleep")
                threads.run(PID, start + 2 + nap, start + 3 + nap, "main;emit")
                threads.leave(PID, start + 3 + nap, "main;emit;ep_poll")
            self.write(name, threads.data)
        self.assertRegex(self.perfsift("diff", "--wall", "old", "new", *threads.options).stdout,
                         r"\+(59|60)\.\d+% .*sleeping on a timer")
        self.assertIn("parse", self.perfsift("gate", "--wall", "--children", "--base", "old",
                                             "--candidate", "new", *threads.options,
                                             status=1).stdout)

    def test_each_stretch_can_be_had_with_its_time(self):
        rows = self.periods(contention(self).data, "time,state,waker_tid", "--wall", "--tid", PID,
                            "--time-quantum", "1ns", "--where", "state=sleeping,waiting")
        self.assertEqual([(float(time), *rest, ns) for (time, *rest), ns in sorted(rows.items())],
                         [(2.01, "sleeping", "11", 30 * MS), (2.04, "waiting", "N/A", 4 * MS)])

    def test_a_baton_passed_at_random_is_the_path_for_any_jobs(self):
        chance = random.Random(1)
        tids = list(range(PID, PID + 6))
        threads = Threads(self, **{f"t{tid}": tid for tid in tids[1:]})
        holder, now, ran = PID, 0, Counter()
        for tid in tids[1:]:
            threads.leave(tid, 0, "main;futex_wait")
        for _ in range(2500):
            end, heir = now + chance.randint(1, 2), chance.choice([t for t in tids if t != holder])
            threads.run(holder, now, end, "main;eval")
            threads.wake(holder, end, "main;futex_wake", heir)
            threads.leave(holder, end, "main;futex_wait")
            ran[holder] += end - now
            holder, now = heir, end
        document = self.waits(threads, "--jobs", 1, "--per-thread")
        self.assertEqual(document, self.waits(threads, "--jobs", 4, "--per-thread"))
        self.assertEqual({row["tid"]: row["total_ns"] / MS for row in document["path"]}, ran)
        self.assertEqual({row["tid"]: times(row) for row in document["threads"]},
                         {tid: (ms, 0, now - ms, 0) for tid, ms in ran.items()})

    def test_records_in_any_order_give_no_more_time_than_passed(self):
        for seed in range(8):
            chance = random.Random(seed)
            threads = Threads(self, other=11)
            data, span = threads.data, 300
            for ms in range(span):
                tid, other = chance.randint(PID, PID + 3), chance.randint(PID, PID + 3)
                stack = "main;" + chance.choice(["futex_wait", "pipe_read", "do_wait"])
                chance.choice([
                    lambda: threads.arrive(tid, ms),
                    lambda: threads.run(tid, ms, ms + 1, "eval"),
                    lambda: threads.leave(tid, ms, stack, futex=0x5000, value=other),
                    lambda: threads.leave(tid, ms, stack, preempted=True),
                    lambda: threads.wake(tid, ms, "futex_wake", other),
                    lambda: chance.choice([
                        lambda: threads.exit(tid, ms),
                        lambda: data.fork(PID, PID, tid=tid, parent_tid=other, time=at(ms)),
                        lambda: data.comm(PID, "next", exec=True, time=at(ms)),
                        lambda: data.lost(1, time=at(ms))])()])()
            document = self.waits(threads)
            for tid in range(PID, PID + 4):
                self.assertLessEqual(sum(row["total_ns"] for row in document["threads"]
                                         if row["tid"] == tid), span * MS, seed)
            self.assertLessEqual(sum(ms for _, ms in path_of(document)), span + 0.001, seed)

    def test_what_is_lacking_is_said_with_the_line_that_records_it(self):
        data = self.stacks({"main": 1})
        self.assert_refused("waits", "-i", data, naming="no context switches; record with 'perf "
                            "record --switch-events .*sched_waking.*any user may run 'perf record")
        data.switch(PID, out=True, time=at(0))
        data.switch(PID, out=False, time=at(9))
        self.assertRegex(self.perfsift("waits", "-i", data).stderr, "no wake-ups.*sched_waking")
        self.assert_refused("report", "-i", data, "--critical-path", naming="has no wake-ups")
        self.assert_refused("report", "-i", data, "--wall", "--off-cpu", naming="--off-cpu")
        self.assert_refused("waits", "-i", data, "-i", data, naming="one input")
        self.assert_refused("waits", "-i", data, "--show", "locks", naming="'locks' is not")
