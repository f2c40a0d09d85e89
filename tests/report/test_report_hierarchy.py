"""Rows nested by their keys, and the text of very deep stacks."""
import json
import re

from support.perfwriter import Event
from support.scene import PID, SceneTest


class Hierarchy(SceneTest):
    def threads(self):
        data = self.start(self.recording(), 20, "other")
        for pid, function, period in ((20, "leaf", 20), (20, "inflate", 10), (PID, "leaf", 20),
                                      (PID, "eval", 15), (PID, "deflate", 35)):
            data.sample(pid, self.address(function), period=period)
        return self.write("a.data", data)

    def text(self, *options):
        return self.perfsift("report", "-i", self.threads(), "-H", *options).stdout

    def test_text_is_laid_out_as_perf_has_it(self):
        self.assertIn("""
#    Overhead  Command / Symbol
# ...........  ................
#
    70.00%     app
       35.00%     [.] deflate
       20.00%     [.] leaf
       15.00%     [.] eval
    30.00%     other
       20.00%     [.] leaf
       10.00%     [.] inflate
""", self.text("-s", "comm,sym"))

    def test_a_limit_applies_at_each_level(self):
        self.assertEqual(self.text("-q", "-s", "comm,sym", "--percent-limit", "25").split(),
                         "70.00% app 35.00% [.] deflate 30.00% other no entry >= 25.00%".split())

    def test_braces_share_a_level(self):
        self.assertRegex(self.text("-s", "{comm,dso},sym"),
                         r"(?s)Command\+Shared Object / Symbol.*\n    35.00% +app +app\n"
                         r"       20.00% +\[.\] leaf\n")

    def test_json_nests(self):
        def tree(rows):
            return [(row.get("comm") or row.get("dso") or row["symbol"], row["period"],
                     *tree(row.get("rows", []))) for row in rows]

        self.assertEqual(tree(json.loads(self.text("--format", "json"))["events"][0]["rows"]), [
            ("app", 70, ("app", 35, ("leaf", 20), ("eval", 15)), ("libz.so", 35, ("deflate", 35))),
            ("other", 30, ("app", 20, ("leaf", 20)), ("libz.so", 10, ("inflate", 10)))])

    def test_what_cannot_nest_is_refused(self):
        self.assert_refused("report", "-H", "--children", naming="no Children")
        self.assert_refused("report", "-H", "--format", "csv", naming="cannot nest")

    def test_a_group_is_sorted_by_any_of_its_events(self):
        data = self.recording(*(Event(name, fields="identifier ip tid time period")
                                for name in ("cycles", "faults")))
        for function, periods in ("leaf", (3, 1)), ("eval", (1, 3)):
            for event, period in enumerate(periods):
                data.sample(PID, self.address(function), period=period, event=event)
        for index, order in (0, ["leaf", "eval"]), (1, ["eval", "leaf"]):
            text = self.report(data, "--group", "--group-sort-idx", index, "-s", "sym")
            self.assertEqual(re.findall(r"\] (\w+)", text), order)

    def test_deep_graphs_are_bounded(self):
        data = self.stacks({";".join(["main"] + ["eval"] * depth): 1 for depth in range(300)})
        cut = self.report(data, "-g", "graph,0", "-s", "sym")
        whole = self.report(data, "-g", "graph,0,caller", "-s", "sym", "--no-children")
        self.assertLess(max(map(len, (cut + whole).splitlines())), 450)
        self.assertEqual(cut.count("[deeper frames"), 2)
        self.assertEqual(whole.count("eval"), 1 + 299)
        self.assertIn("[+288]", whole)
