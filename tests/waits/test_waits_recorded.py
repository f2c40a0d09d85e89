"""A real program, recorded with the line that perfsift advises, against the kernel's own sums."""
import json
import re
from pathlib import Path

from support.harness import TestCase, can_record, run_perf_record
from support.perfwriter import Recording

ATTEMPTS = 3  # a host that steals the CPU, or a preemption just before an exit, spoils the oracle


class RecordedWaitsTest(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile(Path(__file__).with_name("known.c").read_text(), "-g", "-pthread")

    def record_known(self):
        """What `waits` says, and (life, running, waiting) by thread as the program does."""
        advice = self.perfsift("waits", "-i", Recording(), status=2).stderr
        options = re.search("'perf record (.*?)'", advice)[1].split()
        done = can_record() and run_perf_record(self.folder / "perf.data",
                                                [*options, self.app.path])
        if not done or done.returncode:
            self.skipTest("perf is missing, or may not record tracepoints here")
        told = {name: tuple(map(int, numbers))
                for name, *numbers in map(str.split, done.stdout.splitlines())}
        return json.loads(self.perfsift("waits", "--format", "json").stdout), told

    def misses(self, document, told):
        found = []
        for row in document["threads"]:
            if row["thread"] not in told:
                continue
            life, running, waiting = told.pop(row["thread"])
            # A timer's wake-up is seldom recorded, so the wait after it counts as sleep.
            hidden = max(0, waiting - row["waiting_ns"]) * (row["thread"] in ("fetch", "holder"))
            expected = {"total_ns": life, "running_ns": running}
            if waiting >= 0:
                expected.update(waiting_ns=waiting - hidden,
                                sleeping_ns=life - running - waiting + hidden)
            found += [(row["thread"], name, row[name], ns) for name, ns in expected.items()
                      if abs(row[name] - ns) > life * 0.02]
        self.assertEqual(told, {})
        return found

    def test_times_wakers_and_the_critical_path(self):
        for _ in range(ATTEMPTS):
            document, told = self.record_known()
            if not (misses := self.misses(document, told)):
                break
        self.assertEqual(misses, [])

        mutex, = (futex for futex in document["futexes"]
                  if re.search(";waiter;.*pthread_mutex_lock", futex["waiters"][0]["stack"]))
        self.assertEqual(mutex["wakers"][0]["thread"], "holder")
        self.assertRegex(mutex["wakers"][0]["stack"], ";holder;.*pthread_mutex_unlock")

        running = {row["thread"]: row["running_ns"] for row in document["threads"]}
        self.assertLess(running["fetch"], min(running["make"], running["store"]))
        self.assertEqual(document["path"][0]["symbol"], "fetch")
