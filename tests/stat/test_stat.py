"""stat report, on made-up counts."""
import json

from support.harness import TestCase
from support.perfwriter import HARDWARE, SOFTWARE, Recording
from support.scheduling import MS, Counters, counted_cpus, counted_run


class Stat(TestCase):
    def lines(self, data, *arguments):
        done = self.perfsift("stat", "report", "-i", data, *arguments)
        self.assertEqual(done.stdout, "")
        return [line.rstrip() for line in done.stderr.splitlines() if line]

    def test_the_text_is_perfs_in_each_layout(self):
        for options in {}, {"layout": "pipe"}:
            self.assertEqual(self.lines(self.write("counts", counted_run().data, **options)), [
                " Performance counter stats for 'perf stat record ./app':",
                "            200.00 msec task-clock                       #    0.500 CPUs utilized",
                "              5000      page-faults                      #   25.000 K/sec",
                "       0.400000000 seconds time elapsed"])

    def test_shared_counters_are_scaled_and_ratios_derived(self):
        for big_endian in False, True:
            self.assertEqual(self.lines(counted_cpus(big_endian=big_endian).data, "-x,"), [
                "300.00,msec,cpu-clock,2000000,100.00,1.500,CPUs utilized",
                "900000000,,cycles,2000000,100.00,3.000,GHz",
                "1800000000,,instructions,1000000,50.00,2.00,insn per cycle",
                "30000000,,branches,2000000,100.00,100.000,M/sec",
                "300000,,branch-misses,2000000,100.00,1.00,of all branches"])

    def test_groups(self):
        for option, start in (("-A", "CPU1,200.00,"), ("--per-core", "S0-D0-C1,1,200.00,"),
                              ("--per-socket", "S0,2,300.00,")):
            self.assertIn(start, "\n".join(self.lines(counted_cpus().data, "-x,", option)))
        self.assertRegex(self.lines(counted_cpus(mode=0).data)[1], "^CPU0 +100.00 msec")
        self.assertRegex(self.lines(counted_run().data, "--per-thread")[1], "^ +app-77 +200.00")

    def test_each_interval_has_its_own_counts(self):
        counters = Counters(("faults", SOFTWARE, 2), ("cycles", HARDWARE, 0), interval=100)
        for ms, value, enabled in (100, 50, MS), (200, 50, MS), (300, 57, 2 * MS):
            counters.count(0, value, enabled)
            counters.round(ms, is_final=False)
        counts = json.loads(self.perfsift("stat", "report", "-i", counters.data, "--format",
                                          "json").stdout)["counts"]
        self.assertEqual([(count["elapsed_ns"], count["value"]) for count in counts[::2]],
                         [(100 * MS, 50), (100 * MS, None), (100 * MS, 7)])
        self.assertEqual([line.split(None, 1)[1] for line in self.lines(counters.data)[3:5]],
                         ["<not counted>      faults", "<not supported>      cycles"])

    def test_report_points_here(self):
        self.assertIn("perfsift stat report",
                      self.perfsift("report", "-i", counted_run().data).stderr)

    def test_refusals(self):
        self.assert_refused("stat", "ls", "-l", naming="usage: perfsift stat report")
        self.assert_refused("stat", "report", "-i", Recording(), naming="has no counts")
        self.assert_refused("stat", "report", "-A", "-i", counted_run().data,
                            naming="no counts by CPU")
        self.assert_refused("stat", "report", "-A", "--per-die", naming="exclude each other")
