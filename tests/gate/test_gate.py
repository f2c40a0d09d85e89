"""`gate` on synthetic runs: its verdicts, its refusals and its formats."""
import re
from xml.etree import ElementTree

from support.gating import MS, SLOW_PARSE, USUAL, GateTest
from support.perfwriter import Event, Recording
from support.scene import CHAINS, PID, functions


class Verdicts(GateTest):
    def test_growth_is_measured_at_the_speed_of_the_baselines_machine(self):
        verdict = self.assert_regressed(["parse"], self.run_of(USUAL), self.run_of(SLOW_PARSE, 1.3))
        row, = verdict["regressions"]
        self.assertEqual((verdict["schema"], row["dso"], row["unit"]), (1, "app", "nanoseconds"))
        self.assertEqual(row["before"], 4000 * MS)
        self.assertAlmostEqual(row["after"] / MS, 6000, delta=30)
        self.assertTrue(0 < row["low_percent"] < 50 < row["high_percent"], row)
        self.assertAlmostEqual(verdict["events"][0]["machine_ratio"], 1.3, delta=0.01)
        self.assertLess(row["detectable_with_4x_samples_percent"], row["detectable_percent"])

    def test_the_ending_of_the_output_picks_the_format(self):
        sides = self.sides(self.run_of(USUAL), self.run_of(USUAL))
        for ending, name in ("json", "json"), ("md", "markdown"), ("xml", "junit"), ("log", "text"):
            self.perfsift(*sides, "-o", f"out.{ending}")
            self.assertEqual((self.folder / f"out.{ending}").read_text(),
                             self.perfsift(*sides, "--format", name).stdout)

    def test_improvements_mirror_regressions_and_pass(self):
        verdict = self.assert_regressed([], self.run_of(SLOW_PARSE), self.run_of(USUAL))
        self.assertEqual([(row["symbol"], row["path"]["functions"])
                          for row in verdict["improvements"]],
                         [("parse", ["main", "parse"])])

    def test_growth_must_be_significant_and_over_both_limits(self):
        sides = self.run_of(USUAL), self.run_of(SLOW_PARSE)
        self.assert_regressed(["parse"], *sides, "--threshold", "45", "--min-share", "25")
        self.assert_regressed([], *sides, "--threshold", "55")
        self.assert_regressed([], *sides, "--min-share", "29")
        few = self.assert_regressed([], self.run_of(USUAL, 0.006), self.run_of(SLOW_PARSE, 0.006))
        self.assertIn("could double unnoticed", " ".join(few["caveats"]))

    def test_a_new_hot_function_regresses_even_if_it_swamps_the_rest(self):
        for samples in 600, 200_000:
            verdict = self.assert_regressed(["inflate"], self.run_of(USUAL),
                                            self.run_of({**USUAL, "main;inflate": samples}))
            row, = verdict["regressions"]
            self.assertEqual((row["new"], row["change_percent"], row["dso"]),
                             (True, None, "libz.so"))

    def test_the_total_fails_only_with_three_runs_a_side(self):
        base, candidate = self.runs_of(USUAL), self.runs_of(USUAL, 1.3)
        self.assert_regressed(["[total]"], base, candidate)
        self.assert_regressed([], base, candidate, "--ignore", "[total]")
        text = self.perfsift(*self.sides(base, candidate[:2])).stdout
        self.assertRegex(text, r"^PASS.*Not judged: the total \(\+29\.\d%; that takes 3 runs")
        self.assertRegex(text, r"\[total\] .*not judged, as that takes 3 or more runs")

    def test_a_merged_profile_gives_its_runs_and_a_repeat_counts_once(self):
        base, candidate = self.runs_of(USUAL), self.runs_of(USUAL, 1.3)
        self.perfsift("export", "-i", base[0], "-i", base[1], "-o", "two.pb.gz")
        self.assert_regressed(["[total]"], "two.pb.gz", candidate, "--base", base[2])
        verdict = self.assert_regressed([], ["two.pb.gz", base[1]], candidate)
        self.assertEqual(verdict["base"], ["two.pb.gz"] * 2)
        self.assertIn("counts once", verdict["warnings"][0])

    def test_a_filter_or_a_coarse_key_does_not_scale_growth_away(self):
        base = self.run_of(USUAL)
        self.assert_regressed(["parse"], base, self.run_of(SLOW_PARSE), "-S", "parse")
        verdict = self.assert_regressed(["parse"], base,
                                        self.run_of({**USUAL, "main;parse": 14000}),
                                        "-s", "comm")
        self.assertEqual([(row["keys"], row["dso"]) for row in verdict["regressions"]],
                         [({"comm": "app"}, "app")])

    def test_the_path_is_the_one_that_grew_and_not_the_heaviest(self):
        base = {**USUAL, "main;eval;leaf": 5000}
        sides = self.run_of(base), self.run_of({**base, "main;parse;leaf": 4000})
        path = self.assert_regressed(["leaf"], *sides)["regressions"][0]["path"]
        self.assertEqual(path["functions"], ["main", "parse", "leaf"])
        self.assertAlmostEqual(path["after"] / path["before"], 4, delta=0.05)

    def test_children_blame_callers_but_not_for_what_is_ignored(self):
        sides = self.run_of(USUAL), self.run_of({**USUAL, "main;emit;deflate": 7000})
        self.assert_regressed(["deflate", "emit"], *sides, "--children", "--threshold", "30")
        self.assert_regressed([], *sides, "--children", "--ignore", "libz*")

    def test_what_is_ignored_is_left_out_of_the_total(self):
        sides = self.runs_of(USUAL), self.runs_of({**USUAL, "main;parse": 12000})
        self.assert_regressed(["parse", "[total]"], *sides)
        verdict = self.assert_regressed([], *sides, "--ignore", "pa*", "--ignore", "typo*")
        self.assertEqual(verdict["warnings"], ["--ignore: 'typo*' matches no row"])

    def test_a_budget_fails_only_beyond_sampling_doubt(self):
        sides = self.run_of(USUAL), self.run_of(USUAL)
        verdict = self.gate(*sides, "--budget", "e*=50", "--budget", "e*=54.5%", "--budget", "x=0",
                            status=1)
        self.assertEqual([(one["exceeded"], one["after_share_percent"])
                          for one in verdict["budgets"]],
                         [(True, 55), (False, 55), (False, 0)])
        self.assertEqual(verdict["warnings"], ["--budget: 'x' matches no row"])
        nested = self.gate(*sides, "--children", "--budget", "[dm]*=100", status=0)
        self.assertEqual(nested["budgets"][0]["after_share_percent"], 100)

    def test_each_event_is_judged_and_a_rare_one_is_said_not_to_be(self):
        def run(misses):
            data = self.recording(*(Event(name, CHAINS + " id")
                                    for name in ("rare", "cycles", "misses")))
            for event, samples in enumerate([{"main": 5}, USUAL, misses]):
                self.fill(data, samples, event=event)
            return self.store(data)

        sides = run(USUAL), run(SLOW_PARSE)
        verdict = self.assert_regressed(["parse"], *sides)
        self.assertEqual(verdict["regressions"][0]["event"], "misses")
        self.assertRegex(verdict["caveats"][0], "^rare is not judged")
        self.assert_regressed([], *sides, "--event", "cycles")
        self.assert_no_verdict(*sides, "--event", "rare", naming="has 5 samples")

    def test_a_failing_gate_writes_its_file_and_an_error_wins(self):
        sides = self.sides(self.run_of(USUAL), self.run_of(SLOW_PARSE))
        self.perfsift(*sides, "-o", "verdict", status=1)
        self.assertRegex((self.folder / "verdict").read_text(),
                         r"^FAIL: 1 regression\n(.*\n)+"
                         r" +REGRESSED +parse \(app\)\n +4 s → 6 s, \+50\.0%")
        self.perfsift(*sides, "--ignore", "typo", "--strict", status=2)
        self.perfsift(*sides, "-o", sides[2], status=2)


class Refusals(GateTest):
    def test_different_events(self):
        base = self.run_of(USUAL, name="cycles")
        self.assert_no_verdict(base, self.run_of(USUAL, name="instructions"),
                               naming="no event in common")
        self.assert_no_verdict(base, self.run_of(USUAL, name="cycles:u"),
                               naming="count different code")
        self.assert_regressed([], base, self.run_of(USUAL, name="cycles:ppp"))

    def test_next_to_no_samples(self):
        base = self.run_of(USUAL)
        self.assert_no_verdict(base, self.run_of(USUAL, 0.003),
                               naming="the candidate has 60 samples")
        self.assert_no_verdict(base, [self.run_of(USUAL), self.run_of({})], naming="has 0 samples")
        for options, naming in ((("-c", "other"), "filters leave no"),
                                (("--ignore", "*"), "not ignored"),
                                (("--min-share", "90"), "none is judged")):
            self.assert_no_verdict(base, self.run_of(USUAL), *options, naming=naming)

    def without_names(self, program):
        data = self.recording(Event("cpu-clock", CHAINS, type=1))
        program.map_into(data, PID, f"/gone/{program.path.name}")
        return self.store(self.fill(data, USUAL))

    def test_mostly_unresolved_symbols(self):
        sides = self.without_names(self.app), self.without_names(self.app)
        self.assert_no_verdict(*sides, naming="85% of the samples .* are unresolved")
        self.assert_regressed([], *sides, "-s", "dso")

    def test_names_on_one_side_only(self):
        sides = self.run_of(USUAL), self.without_names(self.lib)
        for options in (), ("-U",), ("--exact-names",):
            self.assert_no_verdict(*sides, *options,
                                   naming="libz.so has function names in .* but not in")
        self.assert_regressed([], *sides, "--ignore", "libz.so")

    def test_programs_with_nothing_in_common(self):
        self.assert_no_verdict(self.run_of({"parse": 900, "eval": 900, "leaf": 100}),
                               self.run_of({"inflate": 900, "deflate": 900, "leaf": 100}),
                               naming="next to nothing in common")

    def test_children_without_stacks(self):
        self.assert_no_verdict(self.run_of(USUAL), self.run_of(USUAL, fields="ip tid time period"),
                               "--children", naming="needs stacks")

    def test_bad_options(self):
        run = self.run_of(USUAL)
        self.assert_refused("gate", "--base", run, naming="needs both")
        self.assert_refused("gate", "stray", "--base", run, naming="on neither side")
        for budget in "parse", "=5", "parse=", "parse=101", "parse=5x":
            self.assert_no_verdict(run, run, "--budget", budget, naming="is not GLOB=PERCENT")
        self.assert_no_verdict(run, run, "--format", "csv", naming="from: text json")
        self.assert_no_verdict(run, run, "-s", "typo", naming="unknown key")
        self.assert_no_verdict(run, run, "-s", "overhead", naming="key that makes rows")


class SourceLines(GateTest):
    def build(self, blank_lines, first, second):
        program = self.compile(functions("main", "parse", "eval") + "\n" * blank_lines
                               + "volatile int n; void work(void) {\nn = 1;\nn = 2;\n}\n")
        data = Recording()
        data.comm(PID, "app", exec=True)
        program.map_into(data, PID)
        for name in "main", "parse", "eval":
            data.sample(PID, program[name], count=5000)
        for line, samples in (5, first), (6, second):
            data.sample(PID, program.line("work", f"app.c:{line + blank_lines}"), count=samples)
        return self.store(data)

    def lines(self, candidate):
        row, = self.assert_regressed(["work"], self.build(0, 4000, 500), candidate)["regressions"]
        return row["lines_moved"], [(one["line"], one["before"], round(one["after"]))
                                    for one in row["lines"]]

    def test_the_line_that_grew_is_named_and_not_the_heaviest(self):
        self.assertEqual(self.lines(self.build(0, 4000, 3000)), (False, [("app.c:6", 500, 3000)]))

    def test_a_line_is_followed_when_its_function_moved(self):
        self.assertEqual(self.lines(self.build(1, 4000, 3000)), (False, [("app.c:7", 500, 3000)]))

    def test_no_line_is_said_to_have_grown_when_the_cost_left_the_old_ones(self):
        self.assertEqual(self.lines(self.build(0, 0, 7000)), (True, [("app.c:6", None, 7000)]))


class HostileNames(GateTest):
    NAME = "@all`|<b>&\"[a](b)\x1b"

    def output(self, format):
        def run(samples):
            data = self.start(Recording(Event(self.NAME, CHAINS)), name=self.NAME)
            return self.store(self.fill(data, samples))

        return self.perfsift(*self.sides(run(USUAL), run(SLOW_PARSE)), "-s", "comm,symbol",
                             "--format",
                             format, "--budget", f"{self.NAME}=50", "--ignore", self.NAME + "\n# x",
                             status=1).stdout

    def test_text_has_no_control_characters(self):
        self.assertIn("parse (" + self.NAME.replace("\x1b", r"\x1b"), self.output("text"))

    def test_markdown_keeps_names_within_code_and_cells(self):
        markdown = self.output("markdown")
        self.assertIn("| **regressed** | `parse (@all", markdown)
        self.assertNotRegex(re.sub("`[^`\n]*`", "", markdown), r"[@<`&\[\x1b]|# x")
        first_table = markdown[markdown.index("| | Row"):].split("\n\n")[0].splitlines()
        self.assertEqual({len(re.findall(r"(?<!\\)\|", line)) for line in first_table}, {7})

    def test_junit_is_well_formed_and_its_counts_are_true(self):
        suite, = ElementTree.fromstring(self.output("junit")).findall("testsuite[@failures='2']")
        shown = self.NAME.replace("\x1b", r"\x1b")
        self.assertEqual([case.get("name") for case in suite.findall("testcase[failure]")],
                         [f"parse ({shown})", f"budget {shown}"])
        self.assertEqual((int(suite.get("tests")), int(suite.get("skipped"))),
                         (len(suite.findall("testcase")), len(suite.findall("testcase[skipped]"))))
