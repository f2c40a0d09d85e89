"""export --format callgrind, as callgrind_annotate reads it."""
import re
import subprocess

from support.harness import DEMO, DEMO_OPTIONS, needs
from support.perfwriter import Event
from support.scene import CHAINS, PID
from support.viewers import ViewerTest


@needs("callgrind_annotate")
class Callgrind(ViewerTest):
    format = "callgrind"

    def annotate(self, path, *options):
        done = subprocess.run(["callgrind_annotate", "--threshold=100", "--show-percs=no",
                               *options, path], capture_output=True, text=True, check=True,
                              cwd=self.home)
        self.assertEqual(done.stderr, "")
        return done.stdout

    def costs(self, path, *options):
        """The first event's cost by function, summed over files, and the total as "[all]"."""
        text = self.annotate(path, "--auto=no", *options)
        costs = {"[all]": int(re.search(r"([\d,]+) .*PROGRAM TOTALS", text)[1].replace(",", ""))}
        for cost, name in re.findall(r"(?m)^ *([\d,]+) +[^:\n]*:(.*?)(?: \[[^\n[]*\])?$",
                                     text.split("file:function")[1]):
            if cost != "0" and name != "[all]":
                costs[name] = costs.get(name, 0) + int(cost.replace(",", ""))
        return costs

    def assert_as_reported(self, data, *arguments):
        path = self.export(data, *arguments)
        own, = self.reported(data, *arguments).values()
        inclusive, = self.reported(data, *arguments, member="children_period").values()
        total = {"[all]": sum(own.values())}
        self.assertEqual(self.costs(path), own | total)
        self.assertEqual(self.costs(path, "--inclusive=yes"), inclusive | total)

    def test_recursion_and_roots_that_are_also_called(self):
        self.assert_as_reported(self.stacks({
            "main;eval;eval;eval;leaf": 1, "main;eval;parse;eval;parse": 20, "eval;inflate": 300,
            "main;parse;eval": 4000, "main": 50000}))

    def test_a_call_names_its_object_after_a_call_out_of_it(self):
        """As gprof2dot reads it, a callee's object is the last one that was given."""
        text = self.export(self.stacks({"main;inflate": 1, "main;eval;inflate": 1,
                                        "main;eval;leaf": 1, "main;parse": 1})).read_text()
        state, homes, callees = {}, {}, set()
        for key, number in re.findall(r"(?m)^(c?ob|c?fn)=\((\d+)\)", text):
            state[key] = number
            if key == "fn":
                homes[number] = state["ob"]
            elif key == "cfn":
                callees.add((number, state["cob"]))
        self.assertEqual(len(callees), 5)
        self.assertLessEqual(callees, set(homes.items()))

    def test_a_stored_profile(self):
        self.assert_as_reported(self.stored(self.stacks({"main;eval;leaf": 1, "main;eval": 20})))

    def test_without_stacks(self):
        self.assertEqual(self.costs(self.export(self.without_stacks_or_times())),
                         {"[all]": 543, "leaf": 503, "inflate": 40})

    def test_every_event(self):
        data = self.threads_and_events()
        path = self.export(data)
        self.assertIn("event: misses_u : misses:u\n", path.read_text())
        for event, costs in self.reported(data).items():
            word = re.sub(r"\W", "_", event)
            self.assertEqual(self.costs(path, f"--show={word}", f"--sort={word}"),
                             costs | {"[all]": sum(costs.values())})

    def test_events_that_read_the_same_stay_apart(self):
        data = self.recording(Event("a:b", fields=CHAINS + " id"),
                              Event("a-b", fields=CHAINS + " id"))
        for event in 0, 1:
            data.sample(PID, self.app["main"], event=event)
        self.assertIn("\nevents: a_b a_b_1\n", self.export(data).read_text())

    def test_objects_and_lines(self):
        text = self.annotate(self.export(self.stacks({"main;eval": 7, "main;deflate": 20})))
        self.assertRegex(text, r"libz.so.c:deflate \[/.*/libz.so\]")
        self.assertRegex(text, r"(?m)^ *7 +int eval\(void\)")
        self.assertRegex(text, r"int main\(void\).*\n(.*=>.*\n)? *20 +=> .*:deflate \(1x\)")

    def test_inlined_calls_are_calls(self):
        expected = sum(period for stack, period in self.folded(DEMO, *DEMO_OPTIONS).items()
                       if "divides" in stack)
        self.assertEqual(self.costs(self.export(DEMO, *DEMO_OPTIONS))["divides (inlined)"],
                         expected)

    def test_without_inlines_their_files_remain(self):
        path = self.export(DEMO, *DEMO_OPTIONS, "--no-inline")
        own, = self.reported(DEMO, *DEMO_OPTIONS, "--no-inline").values()
        self.assertEqual(self.costs(path), own | {"[all]": sum(own.values())})
        self.assertIn("arithmetic.h:is_prime", self.annotate(path, "--auto=no"))

    def test_names_stay_text(self):
        text = self.annotate(self.export(self.hostile_names()), "--auto=no")
        self.assertIn(r':(1) ="a";</script><script>]]>\x1b[2J\x0d\xff\x0afn=x', text)

    def test_nothing_shown(self):
        path = self.export(self.stacks({"main": 1}), "--comms", "other")
        self.assertEqual(path.read_text().splitlines()[-2:], ["events: none", "summary: 0"])
