"""The shortcuts that spare a sample the work of the one before it must not change any answer."""
import random
from collections import Counter
from time import CLOCK_MONOTONIC

from support.jitwriter import CODE, Dump
from support.perfwriter import SECOND, Event
from support.scene import CHAINS, PID, SceneTest

NAMES = ["main", "parse", "eval", "emit", "leaf", "inflate", "deflate"]


class Shortcuts(SceneTest):
    def test_flat_samples_all_count_whatever_is_left_of_a_batch(self):
        for count in 1, 63, 64, 65, 1000:
            data, expected, dice = self.recording(), Counter(), random.Random(count)
            for _ in range(count):
                name, period = dice.choice(NAMES), dice.randrange(1, 100)
                data.sample(PID, self.address(name) + dice.randrange(3), period=period)
                expected[f"[.] {name}"] += period
            self.assertEqual(self.periods(data, "sym"), expected)

    def test_the_labels_of_a_task_follow_it_while_the_time_changes(self):
        data = self.recording()
        data.sample(PID, self.app["leaf"], time=10**9)
        data.sample(PID, self.app["leaf"], time=2 * 10**9, period=2)
        data.comm(PID, "renamed", time=3 * 10**9)
        data.sample(PID, self.app["leaf"], time=4 * 10**9, period=4)
        periods = self.periods(data, "comm,time")
        self.assertEqual({(comm, float(time)): period for (comm, time), period in periods.items()},
                         {("app", 1): 1, ("app", 2): 2, ("renamed", 4): 4})

    def test_a_new_name_is_noticed_between_the_loads_of_a_jitdump(self):
        dump = Dump()
        for second in 2, 4, 6, 8:
            dump.load(second * SECOND, CODE + 64 * second, "f")
        self.write("jit-1.dump", dump.bytes)
        data = self.recording(Event(flags="sample_id_all use_clockid", clockid=CLOCK_MONOTONIC))
        data.mmap2(PID, 0x1000, 0x1000, "/missing/jit-1.dump", time=2 * SECOND - 1)
        data.sample(PID, self.app["leaf"], time=3 * SECOND)
        data.comm(PID, "renamed", time=5 * SECOND)
        data.sample(PID, self.app["leaf"], time=7 * SECOND, period=2)
        self.assertEqual(self.periods(data, "comm"), {"app": 1, "renamed": 2})

    def test_a_return_address_of_0_is_not_taken_for_no_frame(self):
        data = self.recording(Event(fields=CHAINS))
        data.sample(PID, self.app["leaf"], callers=[0, self.app["main"]])
        self.assertIn(("100.00%", "0.00%", "[.] 0000000000000000"),
                      self.rows(data, "--children", "-s", "sym"))

    def test_equal_addresses_of_another_process_are_not_the_last_stack(self):
        data = self.recording(Event(fields=CHAINS))
        data.comm(PID + 1, "bare", exec=True)
        for pid, leaf in (PID, "leaf"), (PID + 1, "leaf"), (PID, "emit"), (PID, "leaf"):
            data.sample(pid, self.app[leaf], callers=[self.app["eval"], self.app["main"]])
        self.assertEqual(self.perfsift("script", "-i", data, "-F", "ip,sym").stdout.split()[1::2],
                         ["leaf", "eval", "main", *["[unknown]"] * 3,
                          "emit", "eval", "main", "leaf", "eval", "main"])
        self.assertIn(("75.00%", "0.00%", "[.] main"), self.rows(data, "--children", "-s", "sym"))
