"""What is meant for a person: short names, the pager, settings and the habits of perf."""
from support.harness import DEMO, DEMO_OPTIONS, TestCase, parse_rows
from support.perfwriter import Event, Recording

LONG = "sort<" + "pair<int, long>, " * 20 + "int>"


class Names(TestCase):
    def test_templates_are_shortened_on_a_terminal_only(self):
        path = self.write("in", f"main;{LONG} 3\nmain 1\n")
        for command in (["report", "--stdio", "-i", path], ["diff", path, path],
                        ["stacks", "-i", path], ["functions", "-i", path]):
            with self.subTest(command[0]):
                shown = self.on_terminal(*command)
                self.assertIn("sort<...>", shown)
                self.assertNotIn("pair", shown)
                self.assertLess(max(map(len, shown.splitlines())), 130)
                self.assertIn(LONG, self.on_terminal(*command, "--full-names"))
                self.assertIn(LONG, self.perfsift(*command).stdout)
        self.assertIn(LONG, self.on_terminal("report", "-i", path, "-t", "|", "-g", "none"))


class DiffLimit(TestCase):
    def test_a_row_stays_if_any_file_reaches_the_limit(self):
        old = self.write("old", "big 80\ngone 18\ngrown 1\nsmall 1\n")
        new = self.write("new", "big 80\ngrown 18\nsmall 2\n")
        rows = parse_rows(self.perfsift("diff", "--percent-limit", "5", old, new).stdout)
        self.assertEqual([row[-1] for row in rows], ["[.] gone", "[.] grown", "[.] big"])


class Pager(TestCase):
    MARK = {"PAGER": "sed 's/^/paged:/'"}

    def shown(self, *arguments, env=MARK, **options):
        return self.on_terminal(*arguments, "-i", self.write("in", "main;work 3\n"), env=env,
                                **options)

    def test_text_on_a_terminal_is_paged_and_keeps_its_colour(self):
        plain = self.shown("report", "--stdio", "--no-pager")
        self.assertIn("\033[31m", plain)
        self.assertEqual(self.shown("report", "--stdio"),
                         "".join("paged:" + line for line in plain.splitlines(True)))

    def test_when_there_is_none(self):
        self.assertIn("paged:", self.shown("stacks"))
        self.assertIn("paged:", self.shown("-p", "export", "--format", "folded"))
        for text in (self.shown("--no-pager", "stacks"), self.shown("export", "--format", "folded"),
                     self.shown("stacks", env={**self.MARK, "PERF_PAGER": ""}),
                     self.shown("stacks", env={**self.MARK, "TERM": "dumb"}),
                     self.shown("stacks", env={"PAGER": "no-such-pager"}),
                     self.perfsift("stacks", "-i", "in", env=self.MARK).stdout):
            self.assertIn("work", text)
            self.assertNotIn("paged:", text)
        (self.home / ".perfconfig").write_text("[pager]\nstacks = false\n")
        self.assertNotIn("paged:", self.shown("stacks"))

    def test_a_pager_may_be_left_early_but_not_fail(self):
        many = self.write("many", "".join(f"main;f{i} 1\n" for i in range(9000)))
        self.assertEqual(self.on_terminal("stacks", "--top", "all", "-i", many,
                                          env={"PAGER": "true"}), "")
        self.shown("stacks", env={"PAGER": "false"}, status=2)


class Settings(TestCase):
    def run_with(self, settings, *arguments, **options):
        (self.home / ".perfconfig").write_bytes(settings.encode())
        inputs = [DEMO] * 2 if arguments[0] == "diff" else ["-i", DEMO]
        return self.perfsift(*arguments, *inputs, *DEMO_OPTIONS, **options)

    def test_each_is_its_option(self):
        for settings, command, options in (
                ("[report]\n\tchildren = false", "report", "--no-children"),
                ('\ufeff# a\r\n[ Report ] ; b\r\n Sort_Order="sym,\\\r\ndso" # c\r\n', "report",
                 "-s sym,dso"),
                ("[report] percent-limit = 50\n[top]\nchildren = no", "report",
                 "--percent-limit 50"),
                ("[call-graph]\nprint-type=flat\norder=callee\nprint-limit=1", "report",
                 "-g flat,0.5,1,callee"),
                ("[hist]\npercentage = relative", "report -S main,is_prime,x --no-children",
                 "--percentage relative"),
                ("diff.compute = ratio", "diff", "-c ratio"),
                ("[annotate]\nshow_nr_samples\ndisassembler_style = intel", "annotate",
                 "-n -M intel")):
            with self.subTest(settings):
                expected = self.run_with("", *command.split(), *options.split()).stdout
                self.assertNotEqual(self.run_with("", *command.split()).stdout, expected)
                self.assertEqual(self.run_with(settings, *command.split()).stdout, expected)

    def test_options_and_files_for_programs_overrule_them(self):
        settings = "[report]\nchildren=off\nsort_order=dso\n[call-graph]\norder=callee\n"
        for options in "--children -s sym -g caller", "--children -s sym -G", "--format json":
            self.assertEqual(self.run_with(settings, "report", *options.split()).stdout,
                             self.run_with("", "report", *options.split()).stdout)
        for variable in {"PERF_CONFIG": "/dev/null"}, {"PERF_CONFIG_NOGLOBAL": "1"}:
            self.assertIn("Children", self.run_with(settings, "report", env=variable).stdout)

    def test_a_bad_line_is_named_and_the_rest_is_used(self):
        for bad in "group = perhaps", "percent-limit = x", 'a = "b', "stray words":
            done = self.run_with(f"[report]\n{bad}\nchildren = 0\n", "report")
            self.assertRegex(done.stderr, r"line 2 of .*\.perfconfig is not used")
            self.assertNotIn("Children", done.stdout)
        self.assertRegex(self.run_with("[report]\nsort_order=zz", "report", status=2).stderr,
                         r"'zz'.*\.perfconfig sets report\.sort_order")


class Habits(TestCase):
    def test_mem_report(self):
        data = Recording(Event("loads", "ip tid time period addr weight data_src"))
        data.sample(1, 0x1000)
        text = self.report(data, "--mem-mode", "-n")
        for words in ["report"], ["-t", "load", "report"], ["report", "--type=load", "--stdio"]:
            self.assertEqual(self.perfsift("mem", *words, "-i", data).stdout, text)
        self.assertRegex(text, "Local Weight.*Snoop")
        stores = self.perfsift("mem", "-i", data, "-tstore", "report", "-x", "|").stdout
        self.assertRegex(stores, r"Samples\|Memory access.*TLB")
        self.assertNotRegex(stores, "Local Weight|Snoop")
        wide = self.perfsift("mem", "-p", "--data-page-size", "report", "-i", data).stdout
        self.assertRegex(wide, "Local Weight.*Snoop.*Physical Address.*Page Size")
        self.assert_refused("mem", "record", "ls", naming="use 'perf mem record'")
        self.assert_refused("mem", naming="needs 'report'")

    def test_recorders_say_what_to_run(self):
        for word in "record", "top":
            self.assert_refused(word, "-g", naming="'perf record.* and then 'perfsift report'")
