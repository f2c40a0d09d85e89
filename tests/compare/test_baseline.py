"""--base: the difference of two profiles, in the flame graph."""
from support.compared import Compared


class Svg(Compared):
    def test_widths_are_each_sides_and_colours_the_change(self):
        after, before = ([frame[:3] for frame in side] for side in self.frames(*self.sides()))
        self.assertEqual(after, [
            ("after: new.data", 1000, "grey"), ("app", 1000, "grey"), ("main", 1000, "grey"),
            ("eval", 250, "blue"), ("inflate", 50, "red"), ("parse", 600, "red"),
            ("leaf", 600, "red")])
        self.assertEqual(before, [
            ("before: old.data", 1000, "grey"), ("app", 1000, "grey"), ("main", 1000, "grey"),
            ("emit", 300, "blue"), ("leaf", 300, "blue"), ("eval", 400, "blue"),
            ("parse", 200, "red"), ("leaf", 200, "red")])

    def test_tooltips_and_scale(self):
        tips = {name: tip for side in self.frames(*self.sides()) for name, _, _, tip in side}
        self.assertEqual(tips["eval"], [
            "before 40.00%, self 40.00%, 1 sample", "after  25.00%, self 25.00%, 1 sample",
            "change -15.00 points, self -15.00"])
        self.assertEqual(tips["emit"][2], "change -30.00 points (gone)")
        self.assertEqual(tips["inflate"][2], "change +5.00 points, self +5.00 (new)")
        self.assertIn("grew: +50 percentage points", self.svg(*self.sides()))

    def test_thin_frames_together_have_no_colour(self):
        after, _ = self.frames(*self.sides(new={"parse": 8, "eval": 1, "emit": 1, "leaf": 2}),
                               "--min-width", 100)
        self.assertEqual(after[-1][:3], ("(too thin to draw)", 167, "grey"))

    def test_reversed(self):
        after, _ = self.frames(*self.sides(), "--reverse")
        leaf = next(frame for frame in after if frame[0] == "leaf")
        self.assertEqual((leaf[1], leaf[3][2]), (600, "change +10.00 points"))

    def test_baselines_add_up_and_may_be_pprof(self):
        self.perfsift("export", "-i", self.stacks({"main;eval": 100}), "-o", "more.pb.gz")
        _, before = self.frames(*self.sides(), "--base", "more.pb.gz")
        self.assertEqual(before[0][0], "before: old.data and 1 more")
        self.assertIn(("eval", 700), [frame[:2] for frame in before])

    def test_export_draws_the_same(self):
        self.assertEqual(self.perfsift("export", "--format", "svg", *self.sides()).stdout,
                         self.perfsift("flamegraph", *self.sides()).stdout)

    def test_filters_apply_to_both_on_one_scale(self):
        after, before = self.frames(*self.sides(), "-S", "eval")
        self.assertEqual((after[-1][:2], before[-1][:2]), (("eval", 625), ("eval", 1000)))

    def test_a_side_with_nothing_to_show_is_named(self):
        for symbol, empty in ("inflate", "old.data"), ("emit", "new.data"):
            done = self.perfsift("flamegraph", *self.sides({"emit": 1}), "-S", symbol)
            self.assertIn(f"{empty} has no samples", done.stderr)
            self.assertIn(f"<title>{symbol}\n", done.stdout)

    def test_refusals(self):
        sides = self.sides()
        self.assert_refused("flamegraph", *sides, "--chart", naming="--chart.*--base")
        for name in "folded", "pprof", "speedscope", "firefox", "callgrind":
            self.assert_refused("export", *sides, "--format", name, naming=f"--base: the {name} ")
        self.assert_refused("flamegraph", *sides, "--base", "absent", naming="absent")
        kept = sides[1].read_bytes()
        self.assert_refused("flamegraph", *sides, "-o", "old.data", naming="old.data")
        self.assertEqual(sides[1].read_bytes(), kept)
