"""The commands of the README and of the guides run, and print what is shown."""
import os
import platform
import re
import shutil

from support.harness import PERFSIFT, ROOT, can_record, needs
from support.manual import README, GuideTest, blocks, page, steps
from support.perfwriter import SOFTWARE, Event, Recording
from support.programs import Program, output_of

DEMO = ROOT / "tests/demo"
PRIMES = DEMO / "symfs/demo/primes"
GENERATED = ROOT / os.environ.get("BUILD", "build") / "util/pprof"


def leave_demo_recording(folder):
    """Leaves what `perf record` would: the recording, and its binary in the build-id cache."""
    build_id = Program(PRIMES).build_id.hex()
    cached = folder / ".debug/.build-id" / build_id[:2] / build_id[2:]
    cached.parent.mkdir(parents=True)
    shutil.copy(PRIMES, cached)
    shutil.copy(DEMO / "primes.data", folder / "perf.data")


class Readme(GuideTest):
    def test_with_stand_ins_for_installing_and_building(self):
        for folder in "build", "scripts", "Documentation":
            (self.folder / folder).mkdir()
        (self.folder / "build/perfsift").symlink_to(PERFSIFT)
        (self.folder / "tests").symlink_to(ROOT / "tests")
        shutil.copy(ROOT / "scripts/bootstrap", self.folder / "scripts")
        self.stand_in(self.folder / "scripts/install-packages", 'echo "$@" >>purposes')
        self.stand_in("make", 'echo "$@" >>targets')
        self.stand_in("sudo", '"$@"')
        self.follow(steps(README.read_text()))

        def words(log):
            return {word for word in (self.folder / log).read_text().split() if word[0] != "-"}

        def line_starts(path):
            return set(re.findall(r"^[\w-]+", (ROOT / path).read_text(), re.MULTILINE))

        self.assertLessEqual(words("purposes"), line_starts("scripts/packages.txt"))
        self.assertLessEqual(words("targets"), line_starts("Makefile"))
        self.assertIn("test", words("targets"))

        # Its style and script may change without making the picture untrue.
        drawn, kept = (re.findall(r"<g data-box.*?</g>", path.read_text(), re.DOTALL) for path in
                       (self.folder / "Documentation/demo.svg", ROOT / "Documentation/demo.svg"))
        self.assertTrue(drawn)
        self.assertEqual(kept, drawn, "draw the picture again, with the README's command")

    def test_its_test_command_is_that_of_ci(self):
        self.assertIn("`make test`", README.read_text())
        self.assertRegex((ROOT / ".ci/run").read_text(), r'step "tests" make -s test\b')


class OfTheDemo(GuideTest):
    def follow_page(self, name):
        leave_demo_recording(self.folder)
        self.follow(steps(page(name)))

    def test_coming_from_perf(self):
        self.follow_page("guides/coming-from-perf.md")

    def test_reports(self):
        self.follow_page("reference/report.md")

    def record_on_two_hosts(self, first, second):
        self.write(first, (DEMO / "primes.data").read_bytes())
        program, data = Program(PRIMES), Recording(Event("cpu-clock:u", type=SOFTWARE))
        program.map_into(data, 10)
        data.sample(10, program["main"], period=1000000, count=61)
        self.write(second, data)

    @needs("jq")
    def test_scripted_export(self):
        self.follow_page("guides/export.md")

    def test_a_fleet_on_one_machine(self):
        leave_demo_recording(self.folder)
        self.record_on_two_hosts("web1/perf.data", "web2/perf.data")
        self.follow(steps(page("guides/fleets.md")))
        self.assertIn("1,000 samples", (self.folder / "web.svg").read_text())


class AnotherMachine(GuideTest):
    """The machines are two folders, and `scp` copies between them."""

    def setUp(self):
        super().setUp()
        self.record_step, *self.later_steps = steps(page("guides/another-machine.md"))
        self.assertRegex(self.record_step.command, "^perf record ")
        self.server = self.folder / "server"
        self.server.mkdir()
        self.write("laptop/releases/1.0/renamed", PRIMES.read_bytes())
        self.stand_in("scp", 'cp $(echo "$@" | sed "s|server:|../server/|g")')

    def test_with_perf(self):
        if not can_record() or platform.machine() != "x86_64":
            self.skipTest("needs x86-64, perf and the right to record")
        shutil.copy(PRIMES, self.server)
        self.follow([self.record_step])
        # The laptop must not find it at the recorded path. The server has it in perf's cache.
        (self.server / "primes").unlink()
        self.follow(self.later_steps, any_numbers=True)

    def test_with_the_demo_recording_in_place_of_perf(self):
        leave_demo_recording(self.server)
        self.follow(self.later_steps)


class Extending(GuideTest):
    @needs("gcc")
    def test_the_examples_compile_where_the_page_puts_them(self):
        for _, code in blocks(page("internals/extending.md"), "c"):
            name, table = re.match(r"// (\S+?)(?:, in (\w+)\[\])?\n", code).groups()
            source = next((path.read_text() for path in (self.folder / name, ROOT / name)
                           if path.exists()), "")
            if table:
                source, count = re.subn(rf"\b{table}\[\] = {{\n", lambda at: at[0] + code, source)
                self.assertEqual(count, 1, code)
            else:
                last_table = [*re.finditer(r"^.*\[\] = {$", source, re.MULTILINE)][-1:]
                at = last_table[0].start() if last_table else len(source)
                source = source[:at] + code + source[at:]
            self.write(name, source)
        output_of("gcc", "-fsyntax-only", "-std=gnu11", "-D_GNU_SOURCE", "-Wall", "-Werror", "-I.",
                  f"-I{ROOT}", f"-I{GENERATED}", *self.folder.rglob("*.c"), cwd=self.folder)
