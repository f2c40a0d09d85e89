"""cpu-clock and task-clock count the same, and perf's default went from one to the other."""
from support.harness import TestCase
from support.perfwriter import Event, Recording
from support.scene import PID


def run(*events, samples=100):
    data = Recording(*(Event(name, "ip tid time period id") for name in events))
    data.comm(PID, "app")
    for event in range(len(events)):
        for _ in range(samples):
            data.sample(PID, 0x1000, event=event, period=1000 * (event + 1))
    return data


class Clocks(TestCase):
    def test_one_stands_for_the_other(self):
        for options in [], ["-e", "cpu-clock"], ["-e", "task-clock"]:
            done = self.perfsift("diff", "-s", "comm", "-c", "ratio", *options, run("cpu-clock:u"),
                                 run("task-clock:uppp", samples=200))
            self.assertRegex(done.stdout, r"2\.000000 +app")
            self.assertNotIn("not compared", done.stderr)

    def test_a_namesake_comes_first(self):
        done = self.perfsift("diff", "-s", "comm", "-c", "ratio", run("cpu-clock", "task-clock"),
                             run("task-clock"))
        self.assertRegex(done.stdout, r"Event 'task-clock'[^']*0\.500000 +app\n$")
        self.assertIn("cpu-clock is not compared", done.stderr)

    def test_the_gate_judges_across_them(self):
        old = [run("cpu-clock", samples=900 + i) for i in range(3)]
        for samples, status in (905, 0), (1400, 1):
            new = [run("task-clock", samples=samples - i) for i in range(3)]
            self.perfsift("gate", "-s", "comm", "--base", *old, "--candidate", *new, status=status)
