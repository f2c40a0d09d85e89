"""annotate: what calls cost, and the options that shape a listing."""
import json
import re

from support.harness import TestCase, needs
from support.perfwriter import Event, Recording
from support.programs import output_of
from support.scene import CHAINS, PID

SOURCE = """\
volatile long sink;
void leaf(void) { sink++; }
void walk(long depth) {
\tif (depth) { walk(depth - 1); walk(depth - 1); }
\tleaf();
\tsink++;
}
int main(void) { walk(23); return 0; }
void huge(void) {
""" + "\tsink++;\n" * 400 + "}\n"
ROW = re.compile(r"^([ \d.%]*):[ |+>-]+([0-9a-f]+): +(.*)", re.M)


class Calls(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile(SOURCE, "-O0")
        cls.first, cls.second, cls.to_leaf = cls.returns("walk")
        cls.start, = cls.returns("main")
        cls.own = cls.app.line("walk", "app.c:6")

    @classmethod
    def returns(cls, name):
        listing = output_of("objdump", f"--disassemble={name}", cls.app.path)
        return [int(at, 16) + cls.app.base for at in re.findall(r"\tcall .*\n +(\w+):", listing)]

    def recording(self):
        data = Recording(Event("cycles", CHAINS + " id"), Event("faults", CHAINS + " id"))
        self.app.map_into(data, PID)
        for address, callers, period in (
                (self.app["leaf"], [self.to_leaf, self.first, self.second, self.first], 50),
                (self.app["leaf"], [self.to_leaf], 20), (self.own, [self.second], 10)):
            data.sample(PID, address, callers=callers + [self.start], period=period)
        data.sample(PID, self.app.line("huge", "app.c:200"), period=20)
        return data

    def annotate(self, *arguments, data=None):
        return self.perfsift("annotate", "-i", data or self.recording(), *arguments).stdout

    def cells(self, *arguments):
        return [row[0].split() for row in ROW.findall(self.annotate(*arguments)) if row[0].strip()]

    def names(self, *arguments):
        return re.findall(r"^# (\w+) in /", self.annotate(*arguments), re.M)

    def test_recursion_counts_once_for_an_instruction_a_line_and_the_function(self):
        walk, = json.loads(self.annotate("--format", "json", "walk"))["functions"]

        def totals(items):
            return [cost["children_period"] for item in items for cost in item["costs"]
                    if cost["children_samples"]]
        self.assertEqual((totals([walk]), walk["costs"][0]["period"]), ([80], 10))
        self.assertEqual(totals(walk["instructions"]), [50, 60, 70, 10])
        self.assertEqual(totals(walk["lines"]), [60, 70, 10])

    def test_text_has_a_column_of_totals(self):
        self.assertEqual(self.cells("walk"),
                         [["62.50%"], ["75.00%"], ["87.50%"], ["100.00%", "12.50%"]])
        self.assertRegex(self.annotate("walk"), r"80.00% of cycles, with what it calls\n(.*\n)+"
                                                r"# Costliest calls\n +87.50% : app.c:5  leaf")
        self.assertRegex(self.annotate("--source-only", "walk"), r"75.00% : +4 ")
        self.assertEqual(self.cells("--no-children", "walk"), [["100.00%"]])

    def test_a_function_that_only_calls_is_shown_if_named(self):
        self.assertEqual(self.names(), ["leaf", "huge", "walk"])
        self.assertEqual(self.cells("main"), [["100.00%"]])

    def test_percent_types_and_limit(self):
        for kind, cells in (("global-period", ["10.00%", "10.00%"]),
                            ("global-hits", ["25.00%", "25.00%"]),
                            ("local-hits", ["100.00%", "33.33%"])):
            self.assertEqual(self.cells("--percent-type", kind, "walk")[-1], cells)
        self.assertEqual(self.names("--percent-limit", "20"), ["leaf", "huge"])
        self.assertEqual(self.names("--percent-limit", "50", "main", "huge"), ["main"])

    def test_source_is_interleaved_unless_refused(self):
        self.assertEqual(self.annotate("--source", "walk"), self.annotate("walk"))
        bare = self.annotate("--no-source", "walk")
        self.assertNotIn("leaf();", bare)
        self.assertEqual(ROW.findall(bare), ROW.findall(self.annotate("walk")))

    def test_lines_paths_colour_and_quiet(self):
        self.assertRegex(self.annotate("-l", "walk"), r"87.50% :.*<leaf>  // app.c:5\n")
        self.assertIn(f"// {self.app.path.parent}/app.c:5", self.annotate("-lP", "walk"))
        self.assertIn("\033[31m", self.annotate("--stdio-color", "always"))
        self.assertEqual(self.annotate("-q", "walk").count("#"), 1)

    def test_bytes_are_those_of_objdump(self):
        listing = output_of("objdump", "--disassemble=walk", "--insn-width=16", self.app.path)
        rows = ROW.findall(self.annotate("--asm-raw", "walk"))
        self.assertEqual([re.match(r"([0-9a-f]{2} )+", row[2])[0] for row in rows],
                         re.findall(r":\t((?:\w\w )+)", listing))

    def test_stdio2_labels_only_the_targets_of_jumps(self):
        text = self.annotate("--stdio2", "--no-source", "walk")
        target, = re.findall(r"↓ j.*<walk\+0x(\w+)>", text)
        self.assertEqual(re.findall(r": +([0-9a-f]+): ", text), ["0", target])

    def test_events_side_by_side_apart_or_empty(self):
        self.assertIn("0 samples, 0.00% of faults", self.annotate("--no-skip-empty", "leaf"))
        self.assertNotIn("faults", self.annotate("--skip-empty", "leaf"))
        data = self.recording()
        data.sample(PID, self.app["leaf"], event=1)
        self.assertEqual([self.annotate(flag, "leaf", data=data).count("# leaf in")
                          for flag in ("--group", "--no-group")], [1, 2])

    def test_cold_stretches_are_folded(self):
        whole, folded = self.annotate("--no-fold", "huge"), self.annotate("huge")
        hidden = [int(n) for n in re.findall(r"\.\.\. (\d+) instructions without", folded)]
        self.assertEqual(len(hidden), 2)
        self.assertEqual(sum(hidden) + len(ROW.findall(folded)), len(ROW.findall(whole)))
        self.assertIn("100.00%", [row[0].strip() for row in ROW.findall(folded)])
        self.assertIn("lines without samples", self.annotate("--fold", "--source-only", "huge"))

    def test_prefix_and_strip(self):
        self.write("root/app.c", SOURCE.replace("leaf();", "moved();"))
        depth = str(len(self.app.path.parent.parts) - 1)
        self.assertIn("moved();", self.annotate("--prefix", "root", "--prefix-strip", depth))
        self.assertNotIn("moved();", self.annotate("--prefix", "root"))
        self.assert_refused("annotate", "--prefix-strip", "1", naming="needs --prefix")

    def test_functions_without_code_can_be_skipped(self):
        data = Recording()
        data.kernel_map(0xffffffff81000000, 0x1000, "idle")
        data.sample(PID, 0xffffffff81000000)
        names = self.write("kallsyms", "ffffffff81000000 T idle\nffffffff81000800 T end\n")
        done = self.perfsift("annotate", "-i", data, "--kallsyms", names, "--skip-missing")
        self.assertEqual(done.stdout, "")
        self.assertNotIn("cannot annotate", done.stderr)

    @needs("perf")
    def test_a_total_is_perfs_children(self):
        data = self.record("-e", "cpu-clock:u", "-g", self.app.path)
        theirs = output_of("perf", "report", "--stdio", "-g", "none", "-s", "sym", "-i", data,
                           env=self.environment())
        ours = re.search(r"([\d.]+%) of \S+ with what", self.annotate("walk", data=data))[1]
        self.assertRegex(theirs, rf" {ours} .* walk\b")
