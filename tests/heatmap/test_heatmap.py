"""`heatmap`: its cells hold the samples that `report` finds in their ranges."""
import json
import random
import re
import shlex
from xml.etree import ElementTree

from support.browser import BrowserTest
from support.perfwriter import SECOND, Event, Recording
from support.scene import PID, SceneTest

SVG = "{http://www.w3.org/2000/svg}"
MILLISECOND = 10**6
START = 100 * SECOND


class HeatmapTest(SceneTest):
    def sampled_at(self, offsets):
        data = self.recording()
        for offset in sorted(offsets):
            data.sample(PID, self.app["parse" if offset % 2 else "eval"], time=START + offset)
        return data

    def draw(self, data, *arguments):
        return ElementTree.fromstring(self.perfsift("heatmap", "-i", data, *arguments).stdout)

    def cells(self, picture):
        """(samples, the options in the tooltip, the element) for each cell."""
        found = []
        for cell in picture.findall(f"{SVG}g[@class='cells']/*"):
            count, options = cell[0].text.split("\n")
            found.append((int(count.split()[0].replace(",", "")), shlex.split(options), cell))
        return found


class Cells(HeatmapTest):
    def test_each_range_gives_report_the_same_count(self):
        dice = random.Random(1)
        edges = [-1, 0, 20 * MILLISECOND - 1, 20 * MILLISECOND, 4 * SECOND - 1, 4 * SECOND]
        path = self.write("a.data", self.sampled_at(
            edges + [dice.randrange(90 * MILLISECOND) for _ in range(60)]))
        for filters, times in ([], []), (["-S", "parse"], []), (
                [], ["--time", "100.003,100.008 100.012,100.05 103,104"]):
            def reported(*options):
                text = self.report(path, "--format", "json", *filters, *options)
                return sum(row["samples"] for row in json.loads(text)["events"][0]["rows"])

            cells = self.cells(self.draw(path, *filters, *times))
            self.assertEqual(sum(count for count, _, _ in cells), reported(*times))
            for count, options, _ in cells:
                self.assertEqual(reported(*options), count, options)

    def test_several_inputs_and_stored_profiles_give_the_cells_of_one_recording(self):
        def counts(*arguments):
            return [cell[:2] for cell in self.cells(self.draw(*arguments))]

        early, late = range(0, 90 * MILLISECOND, 7_000_001), range(SECOND, 5 * SECOND, 90_000_001)
        whole = self.write("whole.data", self.sampled_at([*early, *late]))
        self.perfsift("export", "-i", whole, "--keep", "time", "-o", "timed.pb.gz")
        for options in [], ["-S", "parse", "--where", "comm=app"], ["--column", "500ms"]:
            expected = counts(whole, *options)
            self.assertGreater(len(expected), 9)
            self.assertEqual(counts("timed.pb.gz", *options), expected)
            for first, second in (early, late), (late, early):
                inputs = self.sampled_at(first), "-i", self.sampled_at(second)
                self.assertEqual(counts(*inputs, *options), expected)
        self.perfsift("export", "-i", whole, "-o", "plain.pb.gz")
        self.assert_refused("heatmap", "-i", "plain.pb.gz", naming="no time.*--keep time")

    def test_work_done_every_second_is_a_level_line(self):
        cells = self.cells(self.draw(self.sampled_at(
            second * SECOND + 250 * MILLISECOND for second in range(10))))
        self.assertEqual(cells[3][:2], (1, ["--time", "103.240000000,103.259999999"]))
        self.assertEqual(len({cell.get("y") for _, _, cell in cells}), 1)
        self.assertEqual(len({cell.get("x") for _, _, cell in cells}), 10)

    def test_columns_suit_the_length(self):
        for length in 2 * MILLISECOND, SECOND, 86400 * SECOND:
            cells = self.cells(self.draw(self.sampled_at(range(0, length, length // 1000))))
            self.assertEqual(sum(count for count, _, _ in cells), 1000)
            self.assertIn(len({cell.get("x") for _, _, cell in cells}), range(3, 242))

    def test_one_event_is_drawn_and_names_stay_text(self):
        name = "<b>&\"]]>"
        data = Recording(*(Event(event, "identifier ip tid time") for event in ("cycles", name)))
        data.sample(PID, 1, time=START)
        data.sample(PID, 1, time=START, event=1, count=3)
        self.assertIn("--event", self.perfsift("heatmap", "-i", data).stderr)
        picture = self.draw(data, "--event", name)
        self.assertIn(f"3 samples of {name}", "".join(picture.itertext()))
        self.assertIsNone(picture.find(f"{SVG}script"))

    def test_no_samples_give_an_empty_map_and_a_warning(self):
        for arguments in [self.recording()], [self.sampled_at([0]), "--time", "1,2"]:
            done = self.perfsift("heatmap", "-i", *arguments)
            self.assertIn("no samples", done.stderr)
            self.assertFalse(ElementTree.fromstring(done.stdout).findall(f".//{SVG}rect/*"))

    def test_refusals(self):
        untimed = Recording(Event(fields="ip tid"))
        untimed.sample(PID, 1)
        self.assert_refused("heatmap", "-i", untimed, naming="perf record --timestamp")
        for column in "soon", "1ms", "10ns":
            self.assert_refused("heatmap", "-i", self.sampled_at([0, 9 * SECOND]), "--column",
                                column, naming="--column")
        self.assert_refused("heatmap", "--max-stack", 2, naming="--max-stack.*no stacks")


class InBrowser(BrowserTest, HeatmapTest):
    def test_the_busier_cell_stands_out_in_light_and_dark(self):
        self.perfsift("heatmap", "-i", self.sampled_at([0] + [5 * SECOND] * 9), "-o", "a.svg")
        for dark in False, True:
            self.browser.open(self.folder / "a.svg", dark=dark)
            ground, quiet, busy = (
                sum(map(int, re.findall(r"\d+", fill))) for fill in self.browser.evaluate(
                    "[...document.querySelectorAll('.ground, .cells rect')]"
                    ".map(cell => getComputedStyle(cell).fill)"))
            self.assertTrue(ground < quiet < busy if dark else ground > quiet > busy)
