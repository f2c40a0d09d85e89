"""Completion: the program's answers, and what real shells make of them when Tab is pressed."""
import os
import pty
import re
import select
import shlex
import subprocess

from support.harness import PERFSIFT, ROOT, TIMEOUT_SECONDS, TestCase, needs

DEMO = "-i", ROOT / "tests/demo/primes.data", "--symfs", ROOT / "tests/demo/symfs"
ODD_NAME = "odd$(touch evaluated) `touch evaluated` '\"\\ &!x*.data"
PROMPT = "ready>"


class Answers(TestCase):
    def answer(self, *words):
        """The kind, the prefix and the offers."""
        done = self.perfsift("__complete", *words)
        self.assertEqual(done.stderr, "")
        kind, prefix, *offers = done.stdout.splitlines() or (None, None)
        return kind, prefix, [offer.split("\t")[0] for offer in offers]

    def offers(self, *words):
        return self.answer(*words)[2]

    def commands(self):
        return re.findall(r"^  (\S+)", self.perfsift("--help").stdout, re.M)

    def test_commands_and_their_options_are_those_of_the_help(self):
        self.assertEqual(self.offers(""), self.commands() + ["help", "--help", "--version"])
        for command in self.commands():
            listed = set()
            for both, name in re.findall(r"^  (?:-., |    )--(\[no-\])?(\S+)",
                                         self.perfsift("help", command).stdout, re.M):
                listed |= {f"--{name}", f"--no-{name}"} if both else {f"--{name}"}
            self.assertCountEqual(self.offers(command, "-"), listed, command)

    def test_lists_of_words_are_those_that_a_refusal_names(self):
        for command, option in ("report", "-F"), ("script", "-F"), ("export", "--format"):
            refusal = self.perfsift(command, *DEMO, option, "zzz", status=2).stderr
            self.assertEqual(self.offers(command, option, ""),
                             refusal.split("choose from:")[1].split(), command)

    def test_every_choice_that_is_offered_is_understood(self):
        for command, option in (("report", "--format"), ("report", "--stdio-color"),
                                ("report", "--percentage"), ("report", "-g"), ("annotate", "-M"),
                                ("script", "--format"), ("stacks", "-F"), ("stacks", "--order"),
                                ("stacks", "-n"), ("functions", "-s")):
            offers = self.offers(command, option, "")
            self.assertTrue(offers, f"{command} {option}")
            for offer in offers:
                self.perfsift(command, *DEMO, option, offer)

    def test_choices_are_offered_without_their_placeholders(self):
        self.assertEqual(self.offers("diff", "-c", ""), ["delta", "delta-abs", "ratio", "wdiff:"])
        self.assertEqual(self.offers("export", "-M", ""), ["att", "intel"])
        self.assertEqual(self.offers("latency", "-s", "")[:2], ["inclusive", "exclusive"])
        self.assertEqual(self.offers("gate", "--format", ""),
                         ["text", "json", "markdown", "junit", "html"])
        self.assertEqual(self.offers("report", "--time", ""), [])

    def test_a_list_is_not_offered_what_it_has(self):
        self.assertEqual(set(self.offers("report", "-s", "")) -
                         set(self.offers("report", "-s", "+dso,symbol_to,")), {"dso", "symbol_to"})

    def test_measures_are_offered_as_columns_only(self):
        self.assertIn("overhead", self.offers("report", "-F", ""))
        self.assertNotIn("overhead", self.offers("export", "--keep", ""))

    def test_earlier_words_are_read_as_the_parser_reads_them(self):
        for line, expected in {
            "report --inp ''": ("files", ""), "report -nqi ''": ("files", ""),
            "report -nqsdso,": ("list", "-nqsdso,"), "report -t -i x": (None, None),
            "report -i a x": (None, None), "report -g --st": ("words", ""),
            "report --stdio=": (None, None), "report -- -": (None, None),
            "report --s ''": ("words", ""), "script -F -": ("list", "-"),
            "gate --base a b ''": ("files", ""), "gate --base=a ''": ("files", ""),
            "bench --base a --strict x": (None, None), "diff -- -": ("files", ""),
            "info ''": ("files", ""), "annotate x": (None, None), "nothing ''": (None, None),
            "report -o @": ("files", ""), "report '-sa\nb,'": (None, None), "": (None, None),
        }.items():
            self.assertEqual(self.answer(*shlex.split(line))[:2], expected, line)

    def test_the_command_is_not_run(self):
        self.answer("export", *DEMO, "-o", "out.folded", "")
        self.assertEqual(list(self.folder.iterdir()), [])


class Shell:
    """Tests for any shell. The `perfsift` that it finds only completes, or prints its arguments."""

    def setUp(self):
        super().setUp()
        for name in "my run.data", "it's.data", "at 10:30.data", "list.txt", "debug files/lib.so", \
                    "debug.txt", ODD_NAME:
            self.write(name, "")
        (self.home / "mine.data").touch()
        stand_in = self.home / "perfsift"
        stand_in.write_text("#!/bin/sh\n"
                            f'[ "$1" = __complete ] && exec {shlex.quote(PERFSIFT)} "$@"\n'
                            "printf '\\1'; printf '%s\\0' \"$@\"; printf '\\2'\n")
        stand_in.chmod(0o755)
        self.terminal, other_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        env = self.environment(PATH=f"{self.home}:{os.environ['PATH']}", INPUTRC="/dev/null",
                               COMPLETION=ROOT / "completion")
        shell = subprocess.Popen(["setsid", "-c", *self.command], cwd=self.folder, env=env,
                                 stdin=other_end, stdout=other_end, stderr=other_end)
        os.close(other_end)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        self.type(f"{self.setup}; PS1={PROMPT[:-1]}'>'\n")

    def type(self, keys):
        """Returns what the shell wrote before its next prompt."""
        os.write(self.terminal, keys.encode())
        shown = ""
        while not re.search(("\2.*" if "perfsift " in keys else "") + PROMPT, shown, re.S):
            if not select.select([self.terminal], [], [], TIMEOUT_SECONDS / 3)[0]:
                self.fail(f"no prompt after {keys!r}: {shown!r}")
            shown += os.read(self.terminal, 65536).decode()
        return shown

    def assert_completes(self, cases, program="perfsift"):
        for typed, expected in cases.items():
            shown = self.type(f"{program} {typed}\n")
            self.assertEqual(re.search("\1(.*)\2", shown, re.S)[1].split("\0")[:-1],
                             shlex.split(expected), typed)

    def test_commands_and_options(self):
        self.assert_completes({
            "rep\t--percent-l\t5": "report --percent-limit 5", "help fl\t": "help flamegraph",
            "data \t--to\t": "data convert --to-json", "--v\t": "--version",
            "report --no-ch\t--no-qu\t": "report --no-children --no-quiet",
            "report -g --inv\t": "report -g --inverted", "report -n\tx": "report -n x",
            "report --perc\t --stdio": "report --percent --stdio",
            "report --inv --stdio" + "\2" * 8 + "\t": "report --inverted --stdio",
        })
        self.assert_completes({"rep\t": "report"}, program="~/perfsift")

    def test_values(self):
        self.assert_completes({
            "report -s com\t,srcline_o\t -n": "report -s comm,srcline_outer -n",
            "report --sort=dso,tg\t": "report --sort=dso,tgid",
            "report -s+cg\t": "report -s+cgroup", "export --keep tim\t": "export --keep time",
            "report -F overhead_c\t": "report -F overhead_children",
            "report -g fr\t,0.5,cou\t": "report -g fractal,0.5,count",
            "script -F sw:+srcl\t,-ds\t": "script -F sw:+srcline,-dso",
            "export --format=spe\t-o x": "export --format=speedscope -o x",
            "diff -c w\t1,2": "diff -c wdiff:1,2", "report -s li\t": "report -s li",
        })

    def test_files_and_folders(self):
        self.assert_completes({
            "report -i my\t": "report -i 'my run.data'", "info my\\ r\t": "info 'my run.data'",
            "info 'my r\t": "info 'my run.data'", 'info "it\t': 'info "it\'s.data"',
            "report --input=my\t": "report '--input=my run.data'",
            "report -imy\t": "report '-imy run.data'", "info at\\ 10:\t": "info 'at 10:30.data'",
            "report -i @li\t": "report -i @list.txt", "report -i @my\t": "report -i '@my run.data'",
            "report --input=@debug\\ \t\t": "report '--input=@debug files/lib.so'",
            "report -S file://li\t": "report -S file://list.txt",
            "report --symfs deb\tx": "report --symfs 'debug files/x'",
            "annotate --source-prefix /a=deb\tx": "annotate --source-prefix '/a=debug files/x'",
            "gate --base my\tli\t--cand\t": "gate --base 'my run.data' list.txt --candidate",
            "info ~/mi\t": f"info {self.home}/mine.data",
        })

    def test_nothing_is_evaluated(self):
        self.assert_completes({
            f"info -i {quote}{at}odd\t": shlex.join(["info", "-i", at + ODD_NAME])
            for at in ("", "@") for quote in self.quotes})
        for word in "$(touch evaluated)", "`touch evaluated`", "a[$(touch evaluated)]":
            for line in "{0}\t", "report {0} -\t", 'report -s "{0},\t', "info -i {0}/\t", \
                        'info -i "@{0}/\t', 'report --symfs "{0}/\t':
                self.type(f"perfsift {line.format(word)}\5\25perfsift done\n")  # clears the line
                self.assertFalse((self.folder / "evaluated").exists(), line.format(word))


@needs("bash", "setsid")
class Bash(Shell, TestCase):
    command = "bash", "--norc", "--noprofile", "-i"
    quotes = "", "'", '"'
    setup = 'source "$COMPLETION/perfsift.bash"'


@needs("zsh", "setsid")
class Zsh(Shell, TestCase):
    command = "zsh", "-f", "-i"
    quotes = "", '"'  # for any command, zsh leaves a ' open if the name holds another
    # By default Tab would first expand what was typed, before any completion is asked for.
    setup = ('bindkey -e; fpath=("$COMPLETION" $fpath); autoload compinit; compinit -u -D; '
             "bindkey '^I' complete-word")
