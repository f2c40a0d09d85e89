"""report --latency, and the keys latency and parallelism."""
import json
import re

from support.scene import PID, SceneTest
from support.threads import MS, Threads

CLOCK = "--event", "cpu-clock"


class LatencyKeyTest(SceneTest):
    def setUp(self):
        """One thread parses for 12 ms, and then two evaluate for 8."""
        super().setUp()
        threads = Threads(self, helper=11)
        threads.run(PID, 0, 12, "main;parse")
        threads.arrive(11, 12.5)
        threads.compute(PID, 12, 20, "main;eval")
        threads.compute(11, 12, 20, "emit;eval")
        self.data = threads.data

    def flat(self, *arguments):
        return self.rows(self.data, *CLOCK, "--no-children", *arguments)

    def test_latency_leads_and_orders(self):
        self.assertEqual(self.flat("--latency", "-s", "sym"),
                         [("60.00%", "42.86%", "[.] parse"), ("40.00%", "57.14%", "[.] eval")])
        self.assertRegex(self.report(self.data, "--latency", "--no-children"),
                         "# +Latency +Overhead +Command")
        self.assertEqual(self.flat("-s", "latency,sym")[0], ("42.86%", "60.00%", "[.] parse"))

    def test_parallelism_as_a_key_and_a_filter(self):
        self.assertEqual(self.flat("-F", "latency,parallelism"), [("60.00%", "1"), ("40.00%", "2")])
        self.assertEqual(self.flat("--parallelism", "2-4", "-F", "overhead,latency,sym"),
                         [("57.14%", "40.00%", "[.] eval")])
        self.assertEqual(self.flat("--parallelism", 2, "--percentage", "relative", "-F", "latency"),
                         [("100.00%",)])

    def test_children(self):
        document = json.loads(self.report(self.data, *CLOCK, "--latency", "-s", "sym", "--format",
                                          "json"))
        self.assertEqual([(row["symbol"], row["latency_children_period"] / MS,
                           row["children_period"] / MS) for row in document["events"][0]["rows"]],
                         [("main", 16, 20), ("parse", 12, 12), ("eval", 8, 16), ("emit", 4, 8)])

    def test_graphs_and_limits_go_by_what_orders_the_rows(self):
        def chains(*arguments):
            text = self.report(self.data, *CLOCK, "-s", "comm", "-g", "folded,0,caller", *arguments)
            return dict(map(reversed, re.findall(r"^([\d.]+)% (\S+;\S+)$", text, re.M)))

        for children in "--children", "--no-children":
            self.assertEqual(chains("--latency", children),
                             {"main;parse": "60.00", "main;eval": "20.00", "emit;eval": "20.00"})
            self.assertEqual(chains("-F", "overhead,latency", children)["main;parse"], "42.86")
        self.assertEqual(self.flat("--latency", "-s", "sym", "--percent-limit", 50),
                         [("60.00%", "42.86%", "[.] parse")])

    def test_any_jobs_give_the_same(self):
        self.assertEqual(*(self.report(self.data, "--latency", "--jobs", jobs) for jobs in (1, 4)))

    def test_a_hierarchy_sums_it(self):
        self.assertRegex(self.report(self.data, *CLOCK, "--latency", "-H", "-g", "none", "-s",
                                     "comm,sym", "--percent-limit", 50), r"80\.00% +71\.43% +app")

    def test_a_stored_profile_can_keep_it(self):
        before = self.flat("--latency", "-s", "sym")
        self.perfsift("export", "-i", self.data, "--keep", "parallelism", "-o", "kept.pb.gz")
        self.data = "kept.pb.gz"
        self.assertEqual(self.flat("--latency", "-s", "sym"), before)

    def test_refusals(self):
        self.assert_refused("report", "-i", self.stacks({"main": 1}), "--latency",
                            naming="no context switches.*--switch-events")
        self.assert_refused("report", "-i", self.data, "--latency", "--wall", naming="--wall")
        self.assert_refused("report", "-i", self.data, "--parallelism", "two", naming="'two'")
        self.perfsift("export", "-i", self.data, "-o", "plain.pb.gz")
        self.assertIn("parallelism",
                      self.perfsift("report", "-i", "plain.pb.gz", "--latency", status=None).stderr)
