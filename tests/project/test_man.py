"""The man pages, held against --help and against the program itself."""
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from support.harness import PERFSIFT, ROOT, TIMEOUT_SECONDS, TestCase, needs
from support.perfwriter import Event, Recording
from support.programs import Program, output_of
from support.scheduling import WRITE, Locks, counted_run, two_turns
from support.sharing import LOCAL_HITM, memory_recording
from support.threads import CLOCK, EVENTS
from support.tracing import Tracepoint, TraceRecording

SOURCES = {path.stem: path.read_text() for path in (ROOT / "Documentation/man").glob("*.md")}
DEMO = ROOT / "tests/demo"
OPTION = r"(?<![\w%,-])(--[a-z][\w-]*|-[a-zA-Z]\b)"


@cache
def help_of(page):
    if page == "perfsift-fleet":
        return output_of(sys.executable, ROOT / "scripts/perfsift-fleet", "--help")
    return output_of(PERFSIFT, *page.split("-", 1)[1:], "--help")


def options_in(terms):
    """Each spelling in lines such as "-b, --[no-]branch-stack"."""
    return set(re.findall(OPTION, re.sub(r"--\[no-\](\S+)", r"--\1 --no-\1", "\n".join(terms))))


def options_of(page):
    return options_in(re.findall(r"^ {2,6}(-\S+(?: \S+)*)", help_of(page), re.M))


def examples_of(page):
    return [block.replace("\\\n", "") for block in
            re.findall(r"^    ((?:.*\\\n)*.*)", SOURCES[page], re.M)]


def run_of_demo(pid):
    program = Program(DEMO / "symfs/demo/primes")
    data = Recording(Event(fields="ip tid time period callchain"))
    program.map_into(data, pid)
    for name in ["is_prime", "collatz_steps"] * (400 + pid):
        data.sample(pid, program[name], callers=[program["main"]])
    return data


def one_turn():
    program = Program(DEMO / "symfs/demo/primes")
    data = TraceRecording(*EVENTS)
    program.map_into(data, 1)
    data.switch(1, out=False)
    data.sample(1, program["main"], event=CLOCK, period=1000)
    return data


def contended_line():
    program = Program(DEMO / "symfs/demo/primes")
    data = memory_recording()
    program.map_into(data, 1)
    data.sample(1, program["main"], addr=0x1000, data_src=LOCAL_HITM)
    return data


def one_wait():
    """In a program, as the kernel of a made-up recording has no names."""
    program, locks = Program(DEMO / "symfs/demo/primes"), Locks(stacks=False)
    program.map_into(locks.data, 1)
    for event, flags in (0, WRITE), (1, 0):
        locks.data.hit(event, 1, 0x1000, flags, ip=program["main"])
    return locks.data


def system_calls():
    data = TraceRecording(*(Tracepoint(f"raw_syscalls:sys_{end}", [("long id", "q")], '""')
                            for end in ("enter", "exit")))
    data.comm(1, "app")
    for step in range(20):
        data.hit(step % 2, 1, 0, time=10**9 + 1000 * step * step)
    return data


@needs("go-md2man")
class Pages(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.made = cls.class_folder()
        output_of(sys.executable, ROOT / "scripts/make-man", PERFSIFT, cls.made,
                  env={"DOCDIR": "/opt/my-docs", "SOURCE_DATE_EPOCH": "86400"})
        cls.pages = {path.stem: path.read_text() for path in cls.made.iterdir()}

    def section(self, page, title):
        """Without fonts and escapes."""
        roff = re.search(rf"^\.SH {title}\n(.*?)(?=^\.SH|\Z)", self.pages[page], re.M | re.S)[1]
        return re.sub(r"\\f.|\\&|\.PP\n", "", roff).replace("\\-", "-")

    def terms(self, page, title):
        return re.findall(r"^\.TP\n(.*)", self.section(page, title), re.M)

    def test_every_command_has_a_page_and_every_page_a_command(self):
        commands = re.findall(r"^  (\S+)", help_of("perfsift"), re.M)
        expected = ["perfsift", "perfsift-fleet", *(f"perfsift-{name}" for name in commands)]
        self.assertCountEqual(self.pages, expected)
        self.assertCountEqual(SOURCES, expected)
        self.assertEqual(self.terms("perfsift", "COMMANDS"), [f"{p}(1)" for p in expected[2:]])

    def test_every_page_has_the_usual_sections(self):
        usual = ["NAME", "SYNOPSIS", "DESCRIPTION", "OPTIONS", "EXIT STATUS", "ENVIRONMENT",
                 "EXAMPLES", "SEE ALSO"]
        for page, roff in self.pages.items():
            self.assertEqual([title for title in re.findall(r"^\.SH (.*)", roff, re.M)
                              if title in usual], usual, page)
            self.assertIn(" 1970-01-02 ", roff)
            self.assertIn("/opt/my-docs", self.section(page, "SEE ALSO"))

    def test_synopses_and_options_are_those_of_the_help(self):
        for page in self.pages.keys() - {"perfsift"}:
            self.assertEqual(self.section(page, "SYNOPSIS").split(),
                             help_of(page).split("\n\n")[0].split()[1:])
            self.assertEqual(options_in(self.terms(page, "OPTIONS")), options_of(page), page)

    def test_the_prose_names_no_option_that_is_missing(self):
        anywhere = {"--version"}.union(*map(options_of, self.pages))
        of_other_commands = {"perfsift-heatmap": {"--time", "--keep"},
                             "perfsift-archive": {"--archive"},
                             "perfsift": anywhere | {"--data-page-size"}}
        for page, source in SOURCES.items():
            code = [span for span in re.findall(r"`(.+?)`", source) if span.startswith("-")]
            known = options_of(page) | of_other_commands.get(page, set())
            self.assertEqual(options_in(code) - known, set(), page)

    def test_references_lead_somewhere(self):
        for page, source in SOURCES.items():
            self.assertLessEqual(set(re.findall(r"(perfsift[\w-]*)\(1\)", source)), set(self.pages))
            for text, target in re.findall(r"\[([^]]+)\]\((.+?)\)", source):
                self.assertEqual(f"../{text}", target)
                self.assertTrue((ROOT / "Documentation" / text).exists(), f"{page}: {text}")

    def test_report_lists_every_sort_key_and_explains_no_other(self):
        refusal = self.perfsift("report", "-i", DEMO / "primes.data", "-s", "zzz", status=2).stderr
        keys = refusal.split("choose from:")[1].split()
        self.assertIn(", ".join(keys), self.section("perfsift-report", "SORT KEYS"))
        explained = {name for term in self.terms("perfsift-report", "SORT KEYS")
                     for name in term.split(", ") if re.fullmatch("[a-z_]+", name)}
        self.assertIn("srcline_outer", explained)
        self.assertLessEqual(explained, set(keys))

    def test_the_tables_of_fields_formats_and_call_graphs_are_complete(self):
        for command, option, title in (("script", "-F", "FIELDS"), ("report", "-g", "CALL GRAPHS"),
                                       ("export", "--format", "FORMATS")):
            offers = self.perfsift("__complete", command, option, "").stdout.split()[1:]
            listed = [name for term in self.terms(f"perfsift-{command}", title)
                      for name in term.split(", ") if " " not in name]
            self.assertCountEqual(listed, offers)

    def test_only_the_judges_exit_with_1(self):
        pages = [page for page in self.pages if "1" in self.terms(page, "EXIT STATUS")]
        self.assertCountEqual(pages, ["perfsift", "perfsift-bench", "perfsift-gate"])

    def test_every_variable_that_is_read_is_described_where_it_matters(self):
        read = {name for folder in ("cmd", "ui", "util") for path in (ROOT / folder).rglob("*.c")
                for name in re.findall(r'getenv\("?(\w+?)(?:_ENV_VAR)?"?\)', path.read_text())}
        self.assertCountEqual(self.terms("perfsift", "ENVIRONMENT"), read - {"HOME"})
        self.assertIn("DEBUGINFOD_URLS", self.terms("perfsift-info", "ENVIRONMENT"))
        self.assertNotIn("DEBUGINFOD_URLS", self.terms("perfsift-evlist", "ENVIRONMENT"))

    def test_examples_work(self):
        shutil.copy(DEMO / "primes.data", self.folder / "perf.data")
        for run, name in enumerate(["old", "new", "old1", "new1", "old2", "new2", "old3", "new3"]):
            self.write(f"{name}.data", run_of_demo(pid=100 + run))
        self.write("calls.data", system_calls())
        self.write("waits.data", one_turn())
        self.write("sched.data", two_turns().data)
        self.write("locks.data", one_wait())
        self.write("counts.data", counted_run().data)
        self.write("sharing.data", contended_line())
        for source in "primes.c", "arithmetic.h":
            self.write(f"tests/demo/{source}", (DEMO / source).read_text())
        self.write("inputs.txt", "old.data\nnew.data\n")
        self.perfsift("export", "-i", "old.data", "--label", "host=web1", "-o", "fleet.pb.gz")
        (self.folder / "releases").mkdir()
        binary = shutil.copy(DEMO / "symfs/demo/primes", self.folder / "app")
        build_id = self.perfsift("buildid-list", "-i", binary).stdout.strip()
        cached = self.home / ".debug/.build-id" / build_id[:2] / build_id[2:]
        cached.mkdir(parents=True)
        shutil.copy(binary, cached / "elf")
        env = self.environment()
        env["PATH"] = f"{Path(PERFSIFT).parent}:{env['PATH']}"
        # Those of bench need the right to record, and are run with its own tests.
        for page in SOURCES.keys() - {"perfsift-fleet", "perfsift-bench"}:
            examples = [line for line in examples_of(page) if not line.startswith("perf ")]
            self.assertRegex("\n".join(examples), page.replace("-", " ", 1))
            for example in examples:
                done = subprocess.run(["bash", "-o", "pipefail", "-c", example], cwd=self.folder,
                                      env=env, capture_output=True, text=True,
                                      timeout=TIMEOUT_SECONDS)
                self.assertEqual((done.returncode, done.stderr), (0, ""), example)

    def test_the_fleets_examples_use_its_options(self):
        """They need Spark to run."""
        examples = [line for line in examples_of("perfsift-fleet") if "perfsift-fleet " in line]
        self.assertTrue(examples)
        self.assertEqual(options_in(examples) - options_of("perfsift-fleet"), set())

    @needs("groff")
    def test_groff_has_no_warning(self):
        for width in 60, 78:
            done = subprocess.run(["groff", "-kww", "-man", "-Tutf8", "-z", f"-rLL={width}n",
                                   *self.made.iterdir()], capture_output=True, text=True)
            self.assertEqual((done.returncode, done.stderr), (0, ""))

    @needs("groff")
    def test_examples_can_be_pasted_and_no_markdown_is_left(self):
        for page in self.pages:
            shown = output_of("groff", "-k", "-man", "-Tutf8", "-P-cbou", self.made / f"{page}.1")
            self.assertNotRegex(shown, r"`|\]\(|\*\*|<!--")
            for line in re.findall(r"^    (.*)", SOURCES[page], re.M):
                self.assertIn(line, shown)

    @needs("lexgrog")
    def test_whatis_finds_each_summary(self):
        found = dict(re.findall(r': "(\S+) - (.+)"', output_of("lexgrog", *self.made.iterdir())))
        self.assertCountEqual(found, self.pages)
        self.assertEqual(found["perfsift-evlist"], "list the events of a recording")
