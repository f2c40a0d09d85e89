"""What `gate` must not pass, because it could not see it, and how it says so."""
import json
import os
import re
from xml.etree import ElementTree

from support.gating import MS, SLOW_PARSE, USUAL, GateTest
from support.perfwriter import Event, Recording
from support.scene import CHAINS, PID, functions

ENDINGS = "txt", "json", "md", "xml"


class DoubtTest(GateTest):
    def assert_says_no_verdict(self, ending, naming):
        text = (self.folder / f"out.{ending}").read_text()
        self.assertNotRegex(text, "PASS|FAIL")
        if ending == "json":
            self.assertEqual(json.loads(text)["verdict"], "none")
            reason = json.loads(text)["reason"]
        elif ending == "xml":
            root = ElementTree.fromstring(text)
            case, = root.findall("testsuite[@errors='1']/testcase[error]")
            reason = case.get("name")
        else:
            reason = text.splitlines()[0].split("NO VERDICT: ")[1].replace("`", "")
        self.assertRegex(reason, naming)

    def assert_withheld(self, base, candidate, *options, naming, endings=("json",)):
        for ending in endings:
            done = self.perfsift(*self.sides(base, candidate), *options, "-o", f"out.{ending}",
                                 status=2)
            self.assertRegex(done.stderr.splitlines()[-1], naming)
            self.assert_says_no_verdict(ending, naming)


class MissingSamples(DoubtTest):
    def clock(self):
        return self.fill(self.recording(Event("cpu-clock", CHAINS, type=1, period=MS)), USUAL)

    def lossy(self, count):
        data = self.clock()
        data.lost(count)
        return self.store(data)

    def throttled(self):
        data = self.clock()
        for kind, length in (5, 5000 * MS), (6, 0):
            data.kernel_record(kind, data.words(data.clock, 100, 7), time=data.clock)
            data.clock += length
        return self.store(self.fill(data, {"main": 1}))

    def test_cut_lossy_and_throttled_runs_on_either_side(self):
        whole = self.run_of(USUAL)
        for run, naming in ((self.run_of(USUAL, layout="killed"), "is incomplete"),
                            (self.lossy(5000), "lost 20% of its samples"),
                            (self.throttled(), "was throttled, and so lost 20%")):
            self.assert_withheld(whole, run, naming=naming, endings=ENDINGS)
            self.assert_withheld(run, self.run_of(SLOW_PARSE), naming=naming)

    def test_storing_them_does_not_hide_it(self):
        for run, naming in ((self.run_of(USUAL, layout="killed"), "is incomplete"),
                            (self.lossy(5000), "lost 20% of its samples"),
                            (self.throttled(), "was throttled, and so lost 20%")):
            self.perfsift("export", "-i", run, "-o", f"{run}.pb.gz")
            self.assert_withheld(self.run_of(USUAL), f"{run}.pb.gz", naming=naming)

    def test_a_light_loss_is_a_caveat(self):
        verdict = self.assert_regressed([], self.run_of(USUAL), self.lossy(400))
        self.assertIn("lost 2% of its samples", verdict["caveats"][0])

    def test_the_baseline_against_itself(self):
        runs = self.runs_of(USUAL)
        self.perfsift("export", "-i", runs[0], "-i", runs[1], "-o", "two.pb.gz")
        for base, candidate in (runs, runs), ("two.pb.gz", runs[1:]):
            self.assert_withheld(base, candidate, naming="in the baseline too")

    def test_a_baseline_whose_binary_was_rebuilt(self):
        data = self.clock()
        data.feature("hostname", os.uname().nodename)
        base = self.write("here.data", data)
        os.utime(base, (10**9, 10**9))
        sides = base, self.run_of(USUAL)
        self.assert_withheld(*sides, naming="changed since|unresolved")
        self.assert_regressed([], *sides, "-s", "dso")

    def test_a_library_that_has_names_on_neither_side(self):
        def run(path):
            data = self.clock()
            data.mmap2(PID, 0x1000, 0x1000, path, build_id=b"x" * 20)
            data.sample(PID, 0x1000, period=MS, count=5000)
            return self.store(data)

        rebuilt = self.write("libgone.so", self.lib.path.read_bytes())
        self.assert_withheld(run(rebuilt), run(rebuilt), naming="changed since")
        rebuilt.unlink()
        self.assertRegex(self.perfsift(*self.sides(run(rebuilt), run(rebuilt))).stdout,
                         "PASS.*Not judged: the functions of libgone.so, which have no names")

    def test_a_clock_that_one_side_lacks(self):
        def run(*names):
            data = self.recording(*(Event(name, CHAINS + " id", type=int(name == "cpu-clock"))
                                    for name in names))
            for event in range(len(names)):
                self.fill(data, USUAL, 0.1, event=event)
            return self.store(data)

        sides = run("cpu-clock", "misses"), run("misses")
        self.assert_withheld(*sides, naming="cpu-clock is not in every run")
        self.assert_withheld(*reversed(sides), naming="cpu-clock is not in every run")
        self.assert_regressed([], *sides, "--event", "misses")


class Totals(DoubtTest):
    def test_growth_by_half_never_passes(self):
        base = self.run_of(USUAL, 0.1)
        self.assert_regressed([], base, self.run_of(USUAL, 0.149))
        self.assert_withheld(base, self.run_of(USUAL, 0.15), naming="rose by 50.0%",
                             endings=ENDINGS)
        noisy = [[self.run_of(USUAL, 0.1 * scale * wobble) for wobble in (0.3, 1, 1.7)]
                 for scale in (1, 2)]
        self.assert_withheld(*noisy, naming="rose by 100.0%.*too noisy")

    def test_a_fall_to_half_needs_accepting(self):
        sides = self.run_of(USUAL, 0.1), self.run_of(USUAL, 0.05)
        self.assert_withheld(*sides, naming="fell by 50.0%.*--accept-faster")
        self.assert_regressed([], *sides, "--accept-faster")
        self.assert_withheld(*reversed(sides), "--accept-faster", naming="rose by 100.0%")

    def test_one_run_that_crashed(self):
        candidate = [self.run_of(USUAL, scale) for scale in (0.1, 0.03, 0.1)]
        self.assert_withheld(self.runs_of(USUAL, 0.1), candidate,
                             naming=f"{re.escape(str(candidate[1]))} has a run that took half")

    def test_one_function_may_halve_behind_a_filter(self):
        self.assert_regressed([], self.run_of(USUAL), self.run_of({**USUAL, "main;parse": 1000}),
                              "-S", "parse")

    def test_the_first_line_says_what_was_not_judged(self):
        sides = [[self.run_of(USUAL, 0.1 * scale * wobble, name="cpu-clock:u")
                  for wobble in (0.8, 1, 1.2)] for scale in (1, 1.3)]
        for format in "text", "markdown":
            self.assertRegex(
                self.perfsift(*self.sides(*sides), "--format", format).stdout.splitlines()[0],
                r"PASS: .*Not judged: the total \(\+30\.0%; noise could hide \+\d+%\); "
                "time in the kernel; time spent waiting$")
        self.assertNotIn("time in the kernel", self.assert_regressed(
            [], self.run_of(USUAL), self.run_of(USUAL))["not_judged"])

    def test_another_processor_is_named_also_by_a_stored_baseline(self):
        def run(model):
            data = self.fill(self.recording(Event("cpu-clock", CHAINS, type=1)), USUAL, 0.1)
            data.feature("cpudesc", model)
            return self.store(data)

        self.perfsift("export", "-i", run("Old"), "-o", "base.pb.gz")
        self.assertEqual(self.assert_regressed([], "base.pb.gz", run("Old"))["caveats"], [])
        self.assertRegex(self.assert_regressed([], "base.pb.gz", run("New"))["caveats"][0],
                         "^Old and New are different processors")


class Blame(DoubtTest):
    def start(self, data):
        data.comm(PID, "app", exec=True)
        for file in self.app, self.lib:
            file.map_into(data, PID, build_id=file.build_id)
        return data

    def test_a_row_that_took_anothers_place_is_held_against_it(self):
        rest = {"main;eval": 6000, "main;emit": 5000, "main": 3000}
        base, short = (self.run_of({**rest, "main;parse": 4000}, scale) for scale in (1, 0.001))
        self.assert_regressed(["leaf"], base, self.run_of({**rest, "main;leaf": 4000}))

        edited = "int scan(int n) { return n * n + n; }"
        self.app = self.compile({"app.c": functions("main", "eval", "emit") + edited,
                                 "other.c": functions("leaf")}, "-fPIE", "-pie", name="new/app")
        same, slower = (self.run_of({**rest, "main;scan": cost}) for cost in (4040, 5200))
        self.assertEqual(self.assert_regressed([], base, same)["improvements"], [])
        row, = self.assert_regressed(["scan"], base, slower)["regressions"]
        self.assertAlmostEqual(row["change_percent"], 30, delta=1)
        self.assert_regressed(["scan"], base, same, "--exact-names")
        done = self.perfsift(*self.sides(short, self.run_of({**rest, "main;scan": 4000}, 0.001)),
                             status=None)
        self.assertNotIn("judged as one", done.stdout)
        for stranger in "leaf", "inflate":
            self.assert_regressed([stranger], base, self.run_of({**rest, f"main;{stranger}": 4000}),
                                  "-s", "symbol")

    def test_an_untouched_function_is_not_blamed_when_the_others_got_faster(self):
        faster = {stack: cost * (1 if stack == "main;parse" else 0.7)
                  for stack, cost in USUAL.items()}
        sides = self.runs_of(USUAL), self.runs_of(faster)
        self.assert_withheld(*sides, naming=r"parse \(app\) costs what it did")
        self.assert_regressed([], *sides, "--accept-faster")


class Budgets(DoubtTest):
    def test_one_that_matches_no_row(self):
        sides = self.run_of(USUAL), self.run_of(USUAL)
        self.assert_withheld(*sides, "--budget", "prase=50", naming="prase matches no row",
                             endings=ENDINGS)

    def test_as_people_type_them(self):
        sides = self.run_of(USUAL), self.run_of(USUAL)
        for typed, shares in (("parse (app)=1", [20]), (" parse = 1 % ", [20]),
                              ("e* (app)=1", [55]), ("parse=1, emit=1,", [20, 25])):
            verdict = self.gate(*sides, "--budget", typed, status=1)
            self.assertEqual([one["after_share_percent"] for one in verdict["budgets"]], shares)
        self.assert_regressed([], sides[0], self.run_of(SLOW_PARSE), "--ignore", "parse (app)")


class OldVerdicts(DoubtTest):
    def test_an_error_replaces_them(self):
        sides = self.sides(self.run_of(USUAL, 0.1), self.run_of(USUAL, 0.1))
        for ending in ENDINGS:
            for wrong, naming in ((("--candidate", "gone.data"), "gone.data"),
                                  (("--candidate", "@gone.txt"), "gone.txt"),
                                  (("--threshold", "many"), "many"),
                                  (("--ignore", "typo", "--strict"), "--strict")):
                self.perfsift(*sides, "-o", f"out.{ending}")
                self.perfsift(*sides, *wrong, "-o", f"out.{ending}", status=2)
                self.assert_says_no_verdict(ending, naming)

    def test_wrong_options_replace_nothing_else(self):
        self.write("notes.md", "PASSENGERS\n")
        self.perfsift("gate", "--threshold", "many", "-o", "notes.md", status=2)
        self.assertEqual((self.folder / "notes.md").read_text(), "PASSENGERS\n")


class Size(GateTest):
    def test_pooled_runs_keep_their_means_and_their_count(self):
        base = [self.run_of(USUAL, 0.02) for _ in range(29)]
        candidate = [self.run_of(SLOW_PARSE, 0.02) for _ in range(14)]
        self.perfsift("export", *(word for run in base[:20] for word in ("-i", run)),
                      "-o", "many.pb.gz")
        for side in base, ["many.pb.gz", *base[15:]]:
            verdict = self.assert_regressed(["parse", "[total]"], side, candidate)
            row, total = verdict["regressions"]
            self.assertEqual((len(verdict["base"]), len(verdict["candidate"])), (29, 14))
            self.assertAlmostEqual(total["before"] / MS, 400)
            self.assertAlmostEqual(total["after"] / MS, 440)
            self.assertAlmostEqual(row["change_percent"], 50, delta=1)
        done = self.perfsift(*self.sides(base, [self.run_of(USUAL, 0.02), base[-1]]), status=2)
        self.assertIn("in the baseline too", done.stderr)

    def test_markdown_fits_in_a_comment(self):
        names = [f"f{number}_" + "x" * 2000 for number in range(300)]
        program = self.compile(functions("main", *names))

        def run(factor):
            data = Recording(Event(fields=CHAINS))
            program.map_into(data, PID)
            for number, name in enumerate(names):
                data.sample(PID, program[name], callers=[program[names[-1]], program[names[-2]]],
                            count=100 * (factor if number < 50 else 1))
            return self.store(data)

        markdown = self.perfsift(*self.sides(run(1), run(8)), "--format", "markdown",
                                 "--min-share", "0", status=1).stdout
        self.assertLess(len(markdown.encode()), 65536)
        left_out = int(re.search(r"Left out: (\d+) more changed rows", markdown)[1])
        self.assertEqual(markdown.count("| **regressed** |") + left_out, 50)
