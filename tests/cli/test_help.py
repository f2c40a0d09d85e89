"""What a new user meets: --help, and mistyped commands and options."""
import re

from support import tmux
from support.harness import ROOT, TestCase

DEMO = "-i", ROOT / "tests/demo/primes.data", "--symfs", ROOT / "tests/demo/symfs"


class Mistakes(TestCase):
    def test_a_mistyped_command_is_guessed(self):
        for typed, meant in (("reprot", "report"), ("flame", "flamegraph"), ("Diff", "diff"),
                             ("buildid_list", "buildid-list"), ("-version", "version")):
            self.assert_refused(typed, naming=rf"did you mean '{meant}'\?")
        self.assert_refused("help", "anotate", naming="did you mean 'annotate'")

    def test_a_mistyped_option_is_guessed(self):
        for typed, meant in (("--srot=dso", "--sort"), ("--no_children", "--no-children"),
                             ("--callgraph", "--call-graph"), ("-stdio", "--stdio"),
                             ("-no-children", "--no-children")):
            self.assert_refused("report", typed, naming=rf"did you mean {meant}\?")

    def test_a_mistyped_choice_is_guessed_before_any_file_is_read(self):
        for line, meant in (("report --format jsno", "json"), ("export --format fire", "firefox"),
                            ("annotate -M intl", "intel"), ("report --stdio-color nevr", "never")):
            self.assert_refused(*line.split(), naming=rf"did you mean '{meant}'\?")
        self.assert_refused("stacks", "--order=", naming="choose from: caller callee$")

    def test_a_mistyped_key_or_field_is_guessed(self):
        self.assert_refused("report", *DEMO, "-s", "dso,smybol", naming="did you mean 'symbol'")
        self.assert_refused("script", *DEMO, "-F", "+scrline", naming="did you mean 'srcline'")

    def test_functions_takes_the_words_of_report_for_its_costs(self):
        for word, own in ("self", "exclusive"), ("children", "inclusive"):
            self.assertEqual(self.perfsift("functions", *DEMO, "-s", word).stdout,
                             self.perfsift("functions", *DEMO, "-s", own).stdout)

    def test_a_choice_may_be_in_any_case(self):
        self.assertEqual(self.perfsift("report", *DEMO, "--format", "CSV").stdout,
                         self.perfsift("report", *DEMO, "--format", "csv").stdout)

    def test_nothing_is_guessed_from_afar(self):
        self.assert_refused("banana", naming="'banana' is not a command; see 'perfsift --help'")
        self.assert_refused("x" * 100, naming="is not a command; see")
        for option in "--banana", "-Z":
            self.assert_refused("report", option, naming=f"unknown option {option}; see")

    def test_other_first_words_are_shown_the_way(self):
        self.assert_refused("record", "-g", "ls", naming="use 'perf record'")
        self.assert_refused("perf.data", naming="perfsift report -i FILE")
        self.assert_refused("-i", "perf.data", naming="options follow one")

    def test_help_is_the_same_however_it_is_asked_for(self):
        self.assertEqual({self.perfsift(*words).stdout for words in
                          (["help", "diff"], ["diff", "-h"], ["--help", "diff"])},
                         {self.perfsift("diff", "--help").stdout})


class LeftOut(TestCase):
    def test_an_option_is_refused_with_its_reason_in_any_spelling(self):
        for typed in "--objdump", "--objdump=x", "--objd", "--no-objdump":
            self.assert_refused("report", typed, naming="not support: code and lines are read")
        self.assert_refused("report", "-nm", naming="-m is an option of perf.*modules are read")
        self.assert_refused("stacks", "--objdump", naming="unknown option")

    def test_no_row_hides_an_option_that_the_help_lists(self):
        source = re.sub(r'"\s+"', "", (ROOT / "cmd/cli/left_out.c").read_text())
        rows = re.findall(r'\{ "([^"]+)",\s+"([^"]+)"', source)
        self.assertTrue(rows)
        for commands, options in rows:
            for command in commands.split():
                terms = re.findall(r"^  (?:(-.), |    )--(?:\[no-\])?(\S+)",
                                   self.perfsift("help", command).stdout, re.M)
                offered = {word for letter, name in terms for word in (letter, f"--{name}")}
                self.assertEqual(offered & set(options.split()), set(), command)


class OnATerminal(tmux.TestCase):
    def test_help_is_wrapped_between_words_and_loses_none(self):
        screen = self.launch("export", "--help", size=(72, 200)).wait_for_exit()
        self.assertEqual(screen.split()[:-3], self.perfsift("export", "--help").stdout.split())
        self.assertRegex(screen, r"(?m)^ {32}\S")
