"""perfsift diff: its numbers, order, text and tables, and its agreement with perf diff."""
import csv
import json

from support.harness import TestCase, needs, parse_rows
from support.perfwriter import Event
from support.programs import output_of
from support.scene import PID, SceneTest

# emit vanishes and inflate appears.
OLD = {"main;parse": 500, "main;eval": 200, "main;emit": 300}
NEW = {"main;parse": 900, "main;eval": 900, "main;eval;inflate": 200}


class Diff(SceneTest):
    def setUp(self):
        super().setUp()
        self.write("old", self.stacks(OLD))
        self.write("new", self.stacks(NEW))

    def diff(self, *arguments, files=("old", "new")):
        """Each row's cells, by symbol unless the arguments say otherwise."""
        text = self.perfsift("diff", "-t", "|", "-s", "symbol", *arguments, *files).stdout
        return parse_rows(text.replace("[.] ", ""), "|")

    def names(self, *arguments, **options):
        return [row[-1] for row in self.diff(*arguments, **options)]

    def test_the_text_is_perfs_and_what_vanished_is_ranked_by_its_loss(self):
        self.assertEqual(self.perfsift("diff", "old", "new").stdout.splitlines(), [
            "# Event 'cycles'",
            "#",
            "# Baseline  Delta Abs  Shared Object  Symbol     ",
            "# ........  .........  .............  ...........",
            "#",
            "    30.00%    -30.00%  app            [.] emit",
            "    20.00%    +25.00%  app            [.] eval",
            "              +10.00%  libz.so        [.] inflate",
            "    50.00%     -5.00%  app            [.] parse"])

    def test_a_list_is_one_side_and_labels_filter_it(self):
        for run, host in ("old", "a"), ("new", "b"):
            self.perfsift("export", "-i", run, "--label", f"host={host}", "-o", f"{host}.pb.gz")
        self.write("both", "a.pb.gz\nb.pb.gz\n")
        files = "a.pb.gz", "@both"
        self.assertIn("inflate", self.names(files=files))
        self.assertEqual({row[1] for row in self.diff("--where", "host=a", files=files)},
                         {"+0.00%"})

    def test_each_method_has_its_number_formula_and_order(self):
        self.assertEqual(self.names("-c", "delta"), ["eval", "inflate", "parse", "emit"])
        self.assertEqual(self.diff("-c", "delta", "-F")[0][2],
                         "(900 * 100 / 2000) - (200 * 100 / 1000)")
        self.assertEqual(self.diff("-c", "ratio", "-F", "-p"), [
            ("20.00", "200", "4.500000", "900 / 200", "900", "eval"),
            ("50.00", "500", "1.800000", "900 / 500", "900", "parse"),
            ("30.00", "300", "0.000000", "0 / 300", "0", "emit"),
            ("", "0", "N/A", "200 / 0", "200", "inflate")])
        self.assertEqual([row[1:] for row in self.diff("-c", "wdiff:4,2", "-F")], [
            ("1000", "(900 * 2) - (200 * 4)", "eval"), ("400", "(200 * 2) - (0 * 4)", "inflate"),
            ("-200", "(900 * 2) - (500 * 4)", "parse"), ("-1200", "(0 * 2) - (300 * 4)", "emit")])

    def test_baseline_only_keeps_the_pairs_and_their_shares(self):
        self.assertEqual(self.diff("-b"),
                         [("20.00", "+25.00%", "eval"), ("50.00", "-5.00%", "parse")])

    def test_any_file_can_order_the_rows(self):
        self.write("third", self.stacks({"parse": 100, "eval": 450, "emit": 450}))
        files = "old", "new", "third"
        self.assertEqual(self.names("-o", "0"), ["parse", "emit", "eval", "inflate"])
        self.assertEqual(self.diff("-o", "2", files=files), [
            ("50.00", "-5.00%", "-40.00%", "parse"), ("20.00", "+25.00%", "+25.00%", "eval"),
            ("30.00", "-30.00%", "+15.00%", "emit"), ("", "+10.00%", "", "inflate")])
        self.assertIn("#  [2] third \n#\n# Baseline/0  Delta Abs/1  Delta Abs/2  ",
                      self.perfsift("diff", *files).stdout)

    def test_children_are_compared_only_when_asked_for(self):
        self.assertNotIn("main", self.names())
        rows = self.diff("--children")
        self.assertEqual(rows[0], ("20.00", "+35.00%", "eval"))
        self.assertEqual(rows[-1], ("100.00", "+0.00%", "main"))

    def test_children_without_call_chains_are_warned_of(self):
        flat = self.recording()
        flat.sample(PID, self.app["eval"])
        self.assertRegex(self.perfsift("diff", "--children", "old", flat).stderr,
                         r"input\d.data has no call chains")

    def test_other_keys(self):
        self.assertEqual(self.diff("-s", "srcfile"),
                         [("100.00", "-10.00%", "app.c"), ("", "+10.00%", "libz.so.c")])
        self.assertEqual(self.diff("-s", "comm"), [("100.00", "+0.00%", "app")])

    def test_filters_have_perf_diffs_letters(self):
        self.assertEqual(len(self.names("-C", "app")), 4)
        self.assertEqual(self.names("-C", "other"), [])
        self.assertEqual(len(self.names("--cpu", "0")), 4)
        self.assertEqual(self.diff("-d", "libz.so"), [("", "+10.00%", "inflate")])
        self.assertEqual(self.diff("-S", "parse,eval", "--percentage", "relative", "-c", "delta"),
                         [("28.57", "+21.43%", "eval"), ("71.43", "-21.43%", "parse")])

    def test_the_files_default_as_in_perf(self):
        self.write("perf.data.old", self.stacks(OLD))
        self.assertEqual(self.diff(files=["new"]), self.diff())
        self.write("perf.data", self.stacks(NEW))
        self.assertEqual(self.diff(files=[]), self.diff())

    def test_a_stored_profile_stands_for_its_recording(self):
        self.perfsift("export", "-i", "old", "-o", "old.pb.gz")
        self.assertEqual(self.diff("--children", files=["old.pb.gz", "new"]),
                         self.diff("--children"))

    def test_each_event_has_a_table(self):
        fields = "identifier ip tid time period"
        data = self.recording(Event(fields=fields), Event("page-faults", fields, config=2))
        data.sample(PID, self.app["eval"])
        data.sample(PID, self.app["emit"], event=1)
        self.assertIn("eval\n\n# Event 'page-faults'", self.perfsift("diff", data, data).stdout)
        self.assertEqual(self.names("--event", "page-faults", files=[data, data]), ["emit"])

    def test_headings_can_be_left_out_or_list_the_files(self):
        self.assertNotIn("#", self.perfsift("diff", "-q", "old", "new").stdout)
        self.assertIn("#  [0] old (Baseline)\n", self.perfsift("diff", "-v", "old", "new").stdout)

    def test_a_terminal_shows_growth_in_red_and_loss_in_green(self):
        shown = self.on_terminal("diff", "old", "new")
        self.assertIn("\033[31m  +25.00%\033[m", shown)
        self.assertIn("\033[32m  -30.00%\033[m", shown)

    def test_json(self):
        event, = json.loads(self.perfsift("diff", "--format=json", "old", "new").stdout)["events"]
        self.assertEqual([file["period"] for file in event["files"]], [1000, 2000])
        self.assertEqual(event["rows"][2], {
            "dso": "libz.so", "symbol": "inflate", "kernel": False,
            "baseline_period": 0, "baseline_percent": 0,
            "changes": [{"file": "new", "period": 200, "percent": 10, "delta": 10, "ratio": None}]})

    def test_csv_has_a_line_for_each_row_and_newer_file(self):
        self.perfsift("diff", "-b", "-c", "wdiff:2,1", "--output", "out.csv", "old", "new", "old")
        lines = csv.DictReader((self.folder / "out.csv").read_text().splitlines())
        self.assertEqual([(line["symbol"], line["file"], line["wdiff"]) for line in lines][:3],
                         [("eval", "new", "500"), ("eval", "old", "-200"),
                          ("parse", "new", "-100")])

    def unnamed(self, *paths):
        data = self.recording()
        for number, path in enumerate(paths, 1):
            data.mmap2(PID, number * 0x1000, 0x1000, path)
            data.sample(PID, number * 0x1000 + 8)
            data.sample(PID, number * 0x1000 + 16)
        return data

    def test_unnamed_code_is_one_row_without_an_address(self):
        files = [self.unnamed("/missing/tool")] * 2
        self.assertEqual(self.names(files=files), ["[unknown]"])
        self.assertEqual(self.names("-s", "srcline", files=files), ["tool"])

    def test_full_paths_keep_namesakes_apart(self):
        files = [self.unnamed("/missing/a/tool", "/missing/b/tool")] * 2
        self.assertEqual(self.names("-s", "dso", files=files), ["tool"])
        self.assertEqual(self.names("-s", "dso", "--full-paths", files=files),
                         ["/missing/a/tool", "/missing/b/tool"])

    def test_a_window_that_empties_an_input_is_named(self):
        for option, value in ("--time", "900,901"), ("--cpu", "7"):
            done = self.perfsift("diff", "old", "new", option, value, status=2)
            self.assertIn(f"has no samples within {option}", done.stderr)
        late = self.recording(Event(fields="ip tid time period"))
        late.sample(PID, self.app["eval"], time=900_500_000_000)
        self.assertIn("old has no samples within --time",
                      self.perfsift("diff", "old", late, "--time", "900,901").stderr)

    def test_mistakes_are_refused(self):
        for arguments, naming in [
                ("-c sum", "'sum' is not delta"), ("-c wdiff", "two whole weights"),
                ("-c wdiff:1", "two whole weights"), ("-c wdiff:0,1", "above 0"),
                ("-c cycles", "does not support"), ("--stream", "--stream is an option of perf"),
                ("-o 2", "no file 2"), ("-s nonsense", "unknown key 'nonsense'"),
                ("-t .", "separator"), ("-F --format csv", "for text"), ("--output new", "new"),
                ("--event branches", "not every input has"), ("missing", "missing")]:
            with self.subTest(arguments):
                self.assert_refused("diff", "old", "new", *arguments.split(), naming=naming)


WORK = """
#include <stdlib.h>
#define SPIN(name) void name(long n) { for (volatile long i = 0; i < n * 4000000; i++); }
SPIN(first) SPIN(second) SPIN(third)
int main(int argc, char **argv) { first(atoi(argv[1])); second(5); third(10 - atoi(argv[1])); }
"""


@needs("perf")
class AgreementWithPerf(TestCase):
    def test_paired_rows_have_perfs_cells(self):
        program = self.compile(WORK)
        files = [self.record("-e", "cpu-clock:u", "-c", "100000", program.path, n, name=f"{n}.data")
                 for n in (2, 5, 8)]

        def own_rows(text):
            return [row for row in parse_rows(text, "|")
                    if row[-1] in ("[.] first", "[.] second", "[.] third")]

        for method in "delta", "delta-abs", "ratio", "wdiff:1,1000":
            for count in 2, 3:
                with self.subTest(method=method, files=count):
                    arguments = "diff", "-t", "|", "-p", "-F", "-c", method, *files[:count]
                    expected = own_rows(output_of("perf", *arguments, env=self.environment()))
                    self.assertEqual(len(expected), 3)
                    self.assertCountEqual(own_rows(self.perfsift(*arguments).stdout), expected)
