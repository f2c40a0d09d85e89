"""The flame graph's geometry, as XML. tests/html/picture.py has its behaviour in a browser."""
import re
from collections import Counter
from xml.etree import ElementTree

from support.flames import HOSTILE, ROW, STACKS, FlameTest, boxes_of
from support.harness import DEMO, DEMO_OPTIONS
from support.perfwriter import Event
from support.scene import CHAINS, KERNEL_TEXT, PID

THIN = "(too thin to draw)"
PAUSE = "(not sampled)"


def shape(boxes):
    """(name, x, width, rows above the lowest) of each box."""
    floor = max(box.y for box in boxes)
    return sorted((box.name, box.x, box.width, (floor - box.y) // ROW) for box in boxes)


def texts(svg, group):
    root = ElementTree.fromstring(svg)
    return [text.text for text in root.findall(f"*[@id='{group}']/{{*}}text")]


class Graph(FlameTest):
    def test_widths_are_periods_and_siblings_are_in_order_of_name(self):
        self.assertEqual(shape(self.boxes(self.stacks(STACKS))), [
            ("all", 0, 1000, 0), ("app", 0, 1000, 1), ("eval", 0, 400, 4), ("eval", 0, 500, 3),
            ("leaf", 400, 100, 4), ("leaf", 500, 300, 4), ("main", 0, 1000, 2),
            ("parse", 500, 300, 3)])

    def test_reverse_merges_from_the_leaf(self):
        rows = shape(self.boxes(self.stacks(STACKS), "--reverse"))
        self.assertEqual([row[:3] for row in rows if row[3] == 1],
                         [("eval", 0, 400), ("leaf", 400, 400), ("main", 800, 200)])
        self.assertIn(("parse", 500, 300, 2), rows)

    def test_icicle_is_the_mirror_image(self):
        upright, hanging = (self.boxes(self.stacks(STACKS), *how) for how in ([], ["--icicle"]))
        self.assertEqual(shape(upright), shape([box._replace(y=-box.y) for box in hanging]))

    def test_periods_and_shares_are_those_of_report(self):
        for filters in [], ["--time", "20%-70%"], ["-S", "is_prime"]:
            options = DEMO, *DEMO_OPTIONS, "--no-inline", *filters
            periods = Counter()
            for box in self.boxes(*options, "--reverse", "--min-width", 0)[1:]:
                periods[box.y, box.name] += int(box.tooltip.split()[-1].replace(",", ""))
            first_row = max(y for y, _ in periods)
            self.assertEqual(
                {f"[.] {name}": period for (y, name), period in periods.items() if y == first_row},
                self.periods(options[0], "sym", *options[1:]))
            tooltip, = (box.tooltip for box in self.boxes(*options, "--max-stack", 1)
                        if box.name == "is_prime")
            share = {name: share for share, name in self.rows(
                *options, "--no-children", "-s", "sym")}["[.] is_prime"]
            self.assertIn(f"\n{share}, self {share}\n", tooltip)

    def test_thin_frames_keep_their_weight(self):
        data = self.stacks({"main;parse": 994, "main;eval;leaf": 3, "main;emit": 3})
        self.assertEqual(shape(self.boxes(data, "--min-width", 4)), [
            (THIN, 994, 6, 3), ("all", 0, 1000, 0), ("app", 0, 1000, 1), ("main", 0, 1000, 2),
            ("parse", 0, 994, 3)])

    def test_labels_fit_their_frames(self):
        boxes = self.boxes(self.stacks({"inflate": 960, "deflate": 35, "main": 5}))
        self.assertEqual([box.label for box in boxes[2:]], ["def…", "inflate", ""])

    def test_kinds_of_frame_are_told_apart(self):
        data, *options = self.hostile()
        data.kernel_map(KERNEL_TEXT, 0x1000)
        data.sample(PID, KERNEL_TEXT + 16)
        svg = self.svg(data, *options, *self.kallsyms(
            (KERNEL_TEXT, "T _text"), (KERNEL_TEXT + 16, "T schedule")))
        self.assertEqual(texts(svg, "legend"), ["kernel", "JIT", "thread"])
        strongest = {}
        for box in boxes_of(svg) + self.boxes(DEMO, *DEMO_OPTIONS):
            if kind := re.search(r"\((kernel|JIT|inlined)\)\n", box.tooltip):
                colour = bytes.fromhex(box.fill[1:])
                strongest.setdefault(kind[1], set()).add("rgb"[colour.index(max(colour))])
        self.assertEqual(strongest, {"kernel": {"b"}, "JIT": {"g"}, "inlined": {"r"}})

    def test_one_event_is_drawn(self):
        data = self.recording(*(Event(name, fields=CHAINS + " id")
                                for name in ("cycles", "instructions")))
        data.sample(PID, self.app["main"])
        data.sample(PID, self.app["leaf"], event=1)
        self.assertIn("--event", self.perfsift("flamegraph", "-i", data).stderr)
        self.assertEqual(self.boxes(data, "-e", "instructions")[-1].name, "leaf")

    def test_nothing_to_draw_is_still_a_picture(self):
        for how in [], ["--chart"]:
            svg = self.svg(self.stacks(STACKS), "--comms", "other", *how)
            self.assertEqual((boxes_of(svg), texts(svg, "legend")), ([], ["Nothing to draw."]))

    def test_names_stay_text(self):
        names = {box.name for box in self.boxes(*self.hostile())}
        self.assertEqual(names, {"all", r"<a\x0a&\x01>", *HOSTILE.values()})

    def test_export_and_any_number_of_jobs_give_the_same(self):
        self.perfsift("export", "-i", DEMO, *DEMO_OPTIONS, "-o", "a.svg", "--jobs", 1)
        self.assertEqual((self.folder / "a.svg").read_text(),
                         self.perfsift("flamegraph", "-i", DEMO, *DEMO_OPTIONS, "--jobs", 3).stdout)

    def test_bad_options_are_refused(self):
        for options in (["--width", 5], ["--min-width", "nan"], ["--min-width", "1px"],
                        ["--chart", "--reverse"]):
            self.assert_refused("flamegraph", "-i", DEMO, *DEMO_OPTIONS, *options,
                                naming=options[0])


class Chart(FlameTest):
    def test_samples_are_in_time_order_and_a_pause_is_named(self):
        svg = self.svg(self.timeline(
            (1, PID, "main;parse"), (0, PID, "main;parse"), (2, PID, "main;eval"),
            (3, PID, "main;parse"), (9, PID, "main;parse")), "--chart")
        self.assertEqual(shape(boxes_of(svg)), [
            (PAUSE, 400, 500, 1),
            ("app 10", 0, 1000, 0), ("eval", 200, 100, 2), ("main", 0, 400, 1),
            ("main", 900, 100, 1), ("parse", 0, 200, 2), ("parse", 300, 100, 2),
            ("parse", 900, 100, 2)])
        self.assertIn("1 sample, period 1\n5.002000 to 5.003000 (1 ms)", svg)
        self.assertEqual(texts(svg, "axis"), [f"{time} ms" for time in range(10)])

    def test_busy_threads_that_share_a_cpu_leave_nothing_blank(self):
        data = self.timeline(*((time, 11 + time // 4 % 5, "main") for time in range(400)))
        for least in 2, 15, 50:
            boxes = self.boxes(data, "--chart", "--min-width", least)
            for lane in (box for box in boxes if box.name.startswith("app")):
                self.assertAlmostEqual(sum(box.width for box in boxes if box.y == lane.y - ROW),
                                       lane.width, delta=15)
        self.assertIn("waited for a CPU", self.svg(data, "--chart"))

    def test_the_burst_that_starts_a_recording_does_not_make_the_rest_pauses(self):
        data, time = self.recording(Event(fields=CHAINS)), 5 * 10**9
        for period in [1000] * 8 + [10**6] * 4:
            time += period
            data.sample(PID, self.app["main"], time=time, period=period)
        self.assertEqual(shape(self.boxes(data, "--chart")),
                         [("app 10", 0, 1000, 0), ("main", 0, 1000, 1)])

    def test_threads_share_a_lane_unless_they_overlap(self):
        boxes = self.boxes(self.timeline(
            *((time, 11, "main") for time in range(10)), (0, 12, "eval"), (5, 13, "emit")),
            "--chart")
        y = {box.name: box.y for box in boxes}
        self.assertLess(y["app 11"], y["eval"])
        self.assertEqual(y["app 12"], y["app 13"])

    def test_a_run_of_thin_frames_is_one_box(self):
        data = self.timeline(*((time, PID, "main;leaf" if time >= 10 else
                                ("main;eval", "main;emit")[time % 2]) for time in range(100)))
        boxes = self.boxes(data, "--chart", "--min-width", 20)
        self.assertEqual(shape(boxes), [(THIN, 0, 100, 2), ("app 10", 0, 1000, 0),
                                        ("leaf", 100, 900, 2), ("main", 0, 1000, 1)])
        self.assertIn("10 samples", next(box.tooltip for box in boxes if box.name == THIN))

    def test_threads_that_do_not_fit_are_counted(self):
        data = self.timeline(*((0, tid, "main") for tid in range(100, 140)))
        self.assertIn("leaves out 8;", self.perfsift("flamegraph", "-i", data, "--chart").stderr)

    def test_it_needs_times(self):
        data = self.recording(Event(fields="ip tid period"))
        data.sample(PID, self.app["main"])
        done = self.perfsift("flamegraph", "-i", data, "--chart", "-o", "x.svg", status=2)
        self.assertIn("--chart needs the time", done.stderr)
        self.assertFalse((self.folder / "x.svg").exists())
