"""Folded stacks as an input, in the forms in which people save them."""
import gzip
import json
import random

from support.harness import DEMO, DEMO_OPTIONS, TestCase

STACKS = {"main;parse": 1200, 'main;find<a, b>(int, "c")': 30, "main": 5, "main;step 2": 234}
CLEAN = "".join(f"{stack} {count}\n" for stack, count in STACKS.items())


def lines(form):
    return "".join(form.format(stack=stack, count=count, cell=stack.replace('"', '""')) + "\n"
                   for stack, count in STACKS.items())


class Folded(TestCase):
    def stacks(self, contents):
        text = self.perfsift("export", "--format", "folded", "-i",
                             self.write("in", contents)).stdout
        return {line.rsplit(" ", 1)[0]: int(line.split()[-1])
                for line in text.splitlines()}

    def test_every_form_reads_alike(self):
        forms = {
            "clean": CLEAN, "no last newline": CLEAN.strip(), "crlf": CLEAN.replace("\n", "\r\n"),
            "cr": CLEAN.replace("\n", "\r"), "mark": "\ufeff" + CLEAN,
            "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
            "gzip": gzip.compress(CLEAN.encode()),
            "notes": "Profile of 2024-05-06\n\n# a;b 1\n" + CLEAN + "\nTotal 1469\n",
            "blanks": lines("  {stack} \t {count} \n").replace(";", " ; "),
            "tab": lines("{stack}\t{count}"), "empty cells": lines("{stack} {count};;;"),
            "last separator": lines("{stack}; {count}"), "groups": lines("{stack} {count:,}"),
            "floats": lines("{stack} {count:.1f}"), "exponents": lines("{stack} {count:e}"),
            "csv": "stack,count\n" + lines('"{cell}",{count}'),
            "quoted csv": lines('"{cell}","{count:,}"'), "one cell": lines('"{cell} {count}"'),
            "semicolons": "stack;count\n" + lines('"{cell}";{count}'),
            "spaced groups": lines("{stack}\t{count}").replace("1200", "1 200"),
            "sums": "Total samples: 1469\n" + CLEAN + "Total: 1469\n",
            "uniq": lines("{count:7} {stack}"),
            "repeats": CLEAN.replace("main 5", "main 2\nmain 3\nidle 0")}
        for name, contents in forms.items():
            with self.subTest(name):
                self.assertEqual(self.stacks(contents), STACKS)

    def test_a_doubt_is_refused_by_its_cause(self):
        for contents, naming in ((CLEAN + "main;cu", "line 5: it has no count"),
                                 ("main;cu\n" + CLEAN, "line 1: it has no count"),
                                 ('"a;b";1,5\n"a;c";3,25\n', "line 1: '1,5' is not a count"),
                                 (CLEAN + "main -3\n", "line 5: '-3' is not a count"),
                                 (CLEAN + "main 1,5\n", "line 5: '1,5' is not a count"),
                                 (CLEAN + "main 1.234\n", "line 5: .*thousands or a fraction"),
                                 (CLEAN + "main 1e19\n", "line 5: .*63 bits"),
                                 (CLEAN * 999 + "\0", "not text"),
                                 ("a;b 1 2\na;c 3 4\n", "two counts"),
                                 ("a;" * 70000 + "b 1\n", "more than 65536 frames")):
            self.assert_refused("report", "-i", self.write("in", contents), naming=naming)

    def test_fractions_are_kept(self):
        self.assertEqual(self.stacks("a;b 0.25\na 1\n"), {"a;b": 250000, "a": 1000000})

    def test_a_count_without_a_stack_is_unknown(self):
        self.assertEqual(self.stacks("a;b 2\n 3\na 1\n"), {"a;b": 2, "[unknown]": 3, "a": 1})

    def test_no_command_is_put_below_the_stacks(self):
        self.perfsift("export", "-i", self.write("in", CLEAN), "-o", "in.pb.gz")
        for path in "in", "in.pb.gz":
            self.assertNotIn("<title>[unknown]",
                             self.perfsift("flamegraph", "-i", path, "-o", "-").stdout)
            self.assertEqual(self.perfsift("report", "--strict", "-i", path).stderr, "")

    def test_marks_of_flame_graph_tools(self):
        path = self.write("in", "a_[j];read_[k] 3\na_[i] 2\na 1\n")
        self.assertEqual(self.periods(path, "dso,sym"),
                         {("[kernel.kallsyms]", "[k] read"): 3, ("[unknown]", "[.] a"): 3})

    def test_periods_do_not_pass_for_samples(self):
        for contents, samples in (("a 3000\nb 1000\n", ["3000", "1000"]),
                                  ("a 60000\n", ["60000"]),
                                  ("a 750000\nb 500000\n", ["3", "2"]),
                                  ("a 900000001\nb 1000003\n", ["900", "1"])):
            rows = self.rows(self.write("in", contents), "-s", "sym", "-F", "overhead,sample,sym")
            self.assertEqual([row[1] for row in rows], samples)

    def test_a_long_pipe_and_a_long_first_line(self):
        text = "deep;" * 5000 + "end 1\n" + "main;work 1\n" * 50000
        done = self.perfsift("export", "--format", "folded", "-i", "-", input=text.encode())
        self.assertRegex(done.stdout, r"deep;end 1\n")
        self.assertRegex(done.stdout, r"main;work 50000\n")

    def test_what_was_exported_comes_back_and_may_be_replaced(self):
        for _ in range(2):
            self.perfsift("export", "-i", DEMO, *DEMO_OPTIONS, "-o", "out.folded")
        text = (self.folder / "out.folded").read_text()
        self.assertEqual(self.stacks(text), {line.rsplit(" ", 1)[0]: int(line.split()[-1])
                                             for line in text.splitlines()})

    def test_diff_and_gate(self):
        noise = random.Random(1)

        def runs(name, work):
            return [self.write(f"{name}{i}", f"main;work {work + noise.randrange(60)}\n"
                               f"main;rest {3000 + noise.randrange(60)}\n") for i in range(4)]
        old, same, slow = runs("old", 3000), runs("same", 3000), runs("slow", 4500)
        self.assertRegex(self.perfsift("diff", old[0], slow[0]).stdout, r"\+(9|10)\.\d+%.* work")
        self.perfsift("gate", "--base", *old, "--candidate", *same)
        done = self.perfsift("gate", "--base", *old, "--candidate", *slow, "--format", "json",
                             status=1)
        self.assertEqual(json.loads(done.stdout)["verdict"], "fail")
