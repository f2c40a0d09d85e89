"""Asking for a function, pruning stacks, and filters that match nothing."""
import json
from pathlib import Path

from support.scene import SceneTest

STACKS = {"main;parse;leaf": 60, "main;parse": 1, "main;eval;inflate": 30, "main;eval;eval": 9}
DEMO = Path(__file__).parent.parent / "demo"
PRIMES = "-i", DEMO / "primes.data", "--symfs", DEMO / "symfs"


class Focus(SceneTest):
    def setUp(self):
        super().setUp()
        self.input = "-i", self.write("a.data", self.stacks(STACKS))

    def costs(self, *options, key="symbol"):
        report = json.loads(self.perfsift("report", "--format", "json", "-s", key, *options).stdout)
        return {row[key]: (row["children_percent"], row["percent"])
                for row in report["events"][0]["rows"]}

    def test_a_function_that_is_asked_for_keeps_its_children(self):
        self.assertEqual(self.costs(*self.input, "-S", "parse"), {"parse": (61, 1)})
        self.assertEqual(self.costs(*self.input, "-S", "main,eval"),
                         {"main": (100, 0), "eval": (39, 9)})
        self.assertEqual(self.costs(*self.input, "--symbol-filter", "ars"), {"parse": (61, 1)})
        self.assertEqual(self.costs(*self.input, "-S", "parse", key="dso"), {"app": (61, 1)})
        self.assertRegex(self.perfsift("report", *self.input, "-S", "parse").stdout,
                         r"61\.00% +1\.00% +app +app +\[\.\] parse")
        self.assertRegex(self.perfsift("functions", "-b", *self.input, "-S", "parse").stdout,
                         r"61\.0.* parse")

    def test_so_does_every_function_of_a_real_recording(self):
        for name, cost in self.costs(*PRIMES).items():
            found = self.costs(*PRIMES, "-S", name.removesuffix(" (inlined)"))
            self.assertEqual(found[name], cost)

    def test_percentages_stay_those_of_all_samples(self):
        self.assertEqual(self.costs(*self.input, "--focus", "libz"),
                         {"main": (30, 0), "eval": (30, 0), "inflate": (30, 30)})
        self.assertEqual(self.costs(*self.input, "--ignore", "^parse", "--hide", "(?i)EVAL"),
                         {"main": (39, 9), "inflate": (30, 30)})

    def test_a_repeated_pattern_adds_to_the_earlier(self):
        for option in "--focus", "--ignore", "--hide":
            self.assertEqual(self.costs(*self.input, option, "^parse$", option, "^inflate$"),
                             self.costs(*self.input, option, "^(parse|inflate)$"))

    def test_inlined_calls_are_frames(self):
        share = self.costs(*PRIMES)["divides (inlined)"][0]
        self.assertEqual(self.costs(*PRIMES, "--focus", "^divides$")["main"][0], share)
        self.assertAlmostEqual(self.costs(*PRIMES, "--ignore", "^divides$")["main"][0],
                               100 - share, 1)
        self.assertEqual(self.costs(*PRIMES, "--hide", "^is_prime$")["divides"], (share, share))
        for option, name, gone in (("--hide", "divides", "divides"),
                                   ("--hide", r"arithmetic\.h", "divides"),
                                   ("--hide", "^is_prime$", "is_prime"),
                                   ("--ignore-callees", "is_prime", "divides")):
            for command in ["script"], ["export", "--format", "folded"]:
                done = self.perfsift(*command, *PRIMES, option, name)
                self.assertIn("count_primes", done.stdout)
                self.assertNotIn(gone, done.stdout)
                self.assertNotIn("matches nothing", done.stderr)

    def test_a_filter_that_matches_nothing_offers_names(self):
        for options, offer in ((("-d", "libz"), "nearest: 'libz.so'"),
                               (("-c", "ap*"), "nearest: 'app'"),
                               (("-S", "inflat"), "nearest: 'inflate'"),
                               (("--focus", "^prase$"), "nearest: 'parse'"),
                               (("--hide", "Leaf"), "nearest: 'leaf'"),
                               (("--pid", "7"), "there is only '10'")):
            for command in "report", "script", "stacks":
                said = self.perfsift(command, *self.input, *options).stderr
                self.assertIn(f"'{options[1]}' matches nothing; {offer}", said)
                self.assertEqual(said.count("\n"), 1, said)
        self.assertIn("--focus", self.perfsift("stacks", *self.input, "-S", "main").stderr)
