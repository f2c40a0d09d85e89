"""export --format speedscope: its contents, its schema, and what speedscope itself shows."""
import base64
import json
import unittest
from collections import Counter

from support.browser import BrowserTest
from support.harness import DEMO, DEMO_OPTIONS, ROOT, needs
from support.programs import output_of
from support.viewers import HOSTILE, ViewerTest

SPEEDSCOPE = ROOT / "node_modules/speedscope/dist/release"
needs_speedscope = unittest.skipUnless(SPEEDSCOPE.exists(), "needs speedscope: run npm ci")


def samples_of(file, profile):
    return [(";".join(file["shared"]["frames"][frame]["name"] for frame in stack), weight)
            for stack, weight in zip(profile["samples"], profile["weights"], strict=True)]


class Contents(ViewerTest):
    format = "speedscope"

    def load(self, data, *arguments):
        return json.loads(self.export(data, *arguments).read_text())

    def totals(self, data, *arguments):
        file, periods = self.load(data, *arguments), Counter()
        for profile in file["profiles"]:
            for stack, weight in samples_of(file, profile):
                periods[stack] += weight
        return periods

    def test_a_profile_in_time_order_for_each_thread_and_event(self):
        file = self.load(self.threads_and_events())
        self.assertEqual(
            [(p["name"], p["unit"], p["endValue"], samples_of(file, p)) for p in file["profiles"]],
            [("app 10/10 (cpu-clock)", "nanoseconds", 50021,
              [("main;emit", 50020), ("main;leaf", 1)]),
             ("worker 10/11 (cpu-clock)", "nanoseconds", 300, [("main;inflate", 300)]),
             ("app 10/10 (misses:u)", "none", 4000, [("main;eval", 4000)])])

    def test_stacks_are_those_of_folded_with_inlines_marked(self):
        totals = self.totals(DEMO, *DEMO_OPTIONS)
        self.assertIn("is_prime;divides (inlined)", " ".join(totals))
        self.assertEqual({stack.replace(" (inlined)", ""): n for stack, n in totals.items()},
                         self.folded(DEMO, *DEMO_OPTIONS))

    def test_without_stacks_or_times(self):
        self.assertEqual(self.totals(self.without_stacks_or_times()), {"leaf": 503, "inflate": 40})

    def test_a_stored_profile(self):
        stacks = {"main;eval;leaf": 1, "main;eval": 20}
        self.assertEqual(self.totals(self.stored(self.stacks(stacks))), stacks)

    @needs_speedscope
    @needs("jsonschema")
    def test_the_schema_holds(self):
        paths = (self.export(self.threads_and_events(), name="events"),
                 self.export(self.hostile_names(), name="names"),
                 self.export(self.stacks({"main": 1}), "--comms", "other", name="empty"))
        output_of("jsonschema", *(f"--instance={path}" for path in paths),
                  SPEEDSCOPE / "file-format-schema.json")


@needs_speedscope
class InSpeedscope(BrowserTest, ViewerTest):
    format = "speedscope"

    def table(self, data, *arguments):
        """{name: (total, self)} in the Sandwich view. The file is passed as its own CLI does."""
        contents = base64.b64encode(self.export(data, *arguments).read_bytes()).decode()
        loader = self.write("load.js", f"speedscope.loadFileFromBase64('x.json', '{contents}')")
        self.browser.open(SPEEDSCOPE / "index.html", f"#localProfilePath={loader}&view=sandwich")
        rows = self.browser.wait_for("""(rows => rows.length && rows)(
            [...document.querySelectorAll("tr:has(td)")].map(
                row => [...row.cells].map(cell => cell.textContent)))""")
        return {name: tuple(int(cost.split()[0].replace(",", "")) for cost in costs)
                for *costs, name in rows}

    def test_totals_are_those_of_report(self):
        data = self.stacks({"main;eval;eval;leaf": 1, "main;parse;eval": 20, "main;inflate": 300})
        own, = self.reported(data).values()
        inclusive, = self.reported(data, member="children_period").values()
        self.assertEqual(self.table(data),
                         {name: (total, own.get(name, 0)) for name, total in inclusive.items()})

    def test_names_stay_text(self):
        self.assertEqual(self.table(self.hostile_names()),
                         {"main": (7, 0), HOSTILE.decode(errors="replace") + "\nfn=x": (7, 7)})
