"""Filters, the text of a report, and several events."""
import os
import re

from support.harness import parse_rows
from support.perfwriter import SECOND, Event
from support.scene import PID, SceneTest


class Sampled(SceneTest):
    """Each period is a power of two, so a sum tells which samples it holds."""

    def setUp(self):
        super().setUp()
        self.data = data = self.recording(Event(fields="ip tid time cpu period"))
        data.fork(PID, PID, tid=11)
        self.start(data, 20, "zip")
        data.sample(PID, self.app["main"], cpu=0, time=2 * SECOND, period=1)
        data.sample(PID, self.app["eval"], cpu=1, time=3 * SECOND, period=2, tid=11)
        data.sample(20, self.app["eval"], cpu=2, time=4 * SECOND, period=4)
        data.sample(20, self.lib["inflate"], cpu=3, time=5 * SECOND, period=8)
        data.sample(20, 0x1234, cpu=3, time=6 * SECOND, period=16)


class Filters(Sampled):
    def kept(self, *options):
        return sum(self.periods(self.data, "cpu", *options).values())

    def test_each_sample_is_tested(self):
        self.write("names", "main\ninflate\n")
        for options, total in {
            "--comms app": 3, "-c app,zip": 31, "-c ap": 0, "--pid 10": 3, "--pid 10,20": 31,
            "--tid 11": 2, "--tid 10,20": 29, "--dsos libz.so": 8, f"-d {self.app.path}": 7,
            "--symbols eval": 6, "-S main,inflate": 9, "-S file://names": 9, "--cpu 1": 2,
            "-C 0,2-3": 29, "--time 2.5,4.5": 6, "--time 3.5,": 28, "--time ,3.5": 3, "-U": 15,
            "-c zip -S eval": 4, "--time 0%-30%": 3, "--time 20%/3": 4,
        }.items():
            with self.subTest(options):
                self.assertEqual(self.kept(*options.split()), total)

    def test_names_hide_samples_and_leave_the_total(self):
        options = "-s", "dso", "--comms", "app"
        self.assertEqual(self.rows(self.data, *options), [("9.68%", "app")])
        self.assertEqual(self.rows(self.data, *options, "--percentage", "relative"),
                         [("100.00%", "app")])

    def test_time_cpu_and_unresolved_drop_samples_from_the_total(self):
        for options, total in ("--time ,3.5", 3), ("--cpu 1-2", 6), ("-U", 15):
            self.assertIn(f"# Event count (approx.): {total}\n",
                          self.report(self.data, *options.split()))

    def test_a_single_name_moves_from_its_column_to_the_heading(self):
        text = self.report(self.data, "-s", "comm,dso", "--comms", "app")
        self.assertIn("# comm: app\n", text)
        self.assertEqual(parse_rows(text), [("9.68%", "app")])

    def test_a_single_name_keeps_its_column_when_callers_have_other_names(self):
        data = self.stacks({"main;parse;leaf": 3, "main;inflate": 1})
        self.assertEqual([row[2:] for row in self.rows(data, "-s", "dso,sym", "-d", "libz.so")],
                         [("libz.so", "[.] inflate"), ("app", "[.] main")])
        self.assertEqual([row[2:] for row in self.rows(data, "-s", "dso,sym", "-d", "app")],
                         [("[.] leaf",), ("[.] main",), ("[.] parse",)])

    def test_options_that_would_have_no_effect_are_refused(self):
        for *options, naming in [("--comms", "", "--comms: the list is empty"),
                                 ("--tid", ",", "--tid: the list is empty"),
                                 ("-b", "--mem-mode", "--mem-mode cannot"),
                                 ("-F", "overhead_children", "--no-children", "--no-children"),
                                 ("--perc", "3", "ambiguous.* --percent-limit .*--percentage")]:
            with self.subTest(options):
                self.assert_refused("report", "-i", self.data, *options, naming=naming)

    def test_braces_among_keys_are_passed_over(self):
        self.assertEqual(self.report(self.data, "-s", "{comm,dso},sym"), self.report(self.data))

    def test_a_narrow_column_does_not_cut_a_number(self):
        self.assertEqual(self.rows(self.data, "-s", "cpu,pid,time", "-w", "0,1,1,1", "--tid", 11),
                         [("6.45%", "001", "11:", "3.000000")])

    def test_a_row_at_the_percent_limit_is_shown(self):
        data = self.stacks({"main": 999, "eval": 1})
        self.assertEqual(self.periods(data, "sym", "--percent-limit", 0.1),
                         {"[.] main": 999, "[.] eval": 1})

    def test_percent_limit(self):
        self.assertEqual(self.rows(self.data, "-s", "dso", "--percent-limit", 25),
                         [("51.61%", "[unknown]"), ("25.81%", "libz.so")])


class Text(Sampled):
    def test_layout(self):
        text = self.report(self.data, "-U", "-s", "comm,dso", "-n", "--show-total-period")
        self.assertIn("""\
# Total Lost Samples: 0
#
# Samples: 4  of event 'cycles'
# Event count (approx.): 15
#
# Overhead       Samples        Period  Command  Shared Object
# ........  ............  ............  .......  .............
#
    53.33%             1             8  zip      libz.so
    26.67%             1             4  zip      app
    20.00%             2             3  app      app
""", re.sub(r" +\n", "\n", text))

    def test_quiet_leaves_only_the_rows(self):
        self.assertEqual(self.report(self.data, "-q", "-s", "comm").split(),
                         ["90.32%", "zip", "9.68%", "app"])

    def test_column_widths_cut_names(self):
        self.assertIn(("25.81%", "libz"),
                      parse_rows(self.report(self.data, "-s", "dso", "-w", "8,4")))

    def test_a_column_is_as_wide_as_an_earlier_name(self):
        self.data.comm(30, "a-very-long-one")
        self.data.sample(30, 1)
        self.data.comm(30, "x")
        self.assertIn("a-very-long-one", self.report(self.data))

    def test_a_separator_in_a_name_makes_no_new_field(self):
        self.data.comm(30, "a,b")
        self.data.sample(30, 1)
        rows = parse_rows(self.report(self.data, "-t", ",", "-s", "comm,dso"), ",")
        self.assertEqual({len(row) for row in rows}, {3})

    def test_names_cannot_steer_the_terminal(self):
        data = self.recording(Event("cycles\x1b[2J"))
        data.feature("hostname", "host\x1b[2J")
        data.comm(PID, "name\x1b[2J\n")
        data.mmap2(PID, 0x1000, 0x1000, "/missing/lib\x1b[2J")
        data.sample(PID, 0x1000)
        done = self.perfsift("report", "-i", data, "--header")
        self.assertNotIn("\x1b", done.stdout + done.stderr)
        self.assertEqual(len(parse_rows(done.stdout)), 1)

    def test_header(self):
        self.data.feature("cmdline", ["perf", "record", "./app"])
        both, only = (self.report(self.data, flag) for flag in ("--header", "--header-only"))
        for text in both, only:
            self.assertIn("# hostname : test\n", text)
            self.assertIn("# cmdline : perf record ./app", text)
        self.assertEqual((len(parse_rows(both)), len(parse_rows(only))), (5, 0))

    def test_stats_count_records(self):
        text = self.report(self.data, "--stats")
        for kind, count in ("SAMPLE", 5), ("COMM", 2), ("FORK", 1):
            self.assertRegex(text, rf" {kind} events: +{count}\b")

    def test_lost_samples_are_told(self):
        self.data.lost(7)
        self.data.lost_samples(7)
        done = self.perfsift("report", "-i", self.data)
        self.assertIn("# Total Lost Samples: 7\n", done.stdout)
        self.assertIn("lost", done.stderr)

    def test_itrace_changes_nothing_without_a_trace(self):
        done = self.perfsift("report", "-i", self.data, "--itrace=i100us")
        self.assertNotIn("trace", done.stderr)
        self.assertEqual(done.stdout, self.report(self.data, "--no-itrace", "-f"))

    def test_colour_only_on_a_terminal_and_not_under_no_color(self):
        command = "report", "--stdio", "-i", self.data
        plain, coloured = self.perfsift(*command).stdout, self.on_terminal(*command)
        self.assertNotEqual(coloured, plain)
        self.assertEqual(re.sub(r"\x1b\[[\d;]*m", "", coloured), plain)
        self.assertEqual(self.on_terminal(*command, env={"NO_COLOR": 1}), plain)
        self.assertEqual(self.on_terminal(*command, "--stdio-color=never"), plain)
        self.assertEqual(self.perfsift(*command, "--stdio-color=always").stdout, coloured)

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            done = self.perfsift("report", "-i", self.data, stdout=full, status=2)
        self.assertIn("No space left", done.stderr)

    def test_a_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe:
            done = self.perfsift("report", "-i", self.data, "-s", "comm", stdout=pipe)
        self.assertEqual(done.stderr, "")


class Events(SceneTest):
    def setUp(self):
        super().setUp()
        self.data = self.recording(*(Event(name, "identifier ip tid time period", config=config)
                                     for config, name in enumerate(["cycles", "instructions"])))
        for event, function, period in [(0, "main", 3), (0, "eval", 1),
                                        (1, "eval", 9), (1, "main", 1)]:
            self.data.sample(PID, self.app[function], event=event, period=period)

    def assert_apart(self, *options):
        text = self.report(self.data, "-s", "symbol", *options)
        self.assertEqual(re.findall(r"of event '(.*)'", text), ["cycles", "instructions"])
        self.assertEqual(parse_rows(text), [("75.00%", "[.] main"), ("25.00%", "[.] eval"),
                                            ("90.00%", "[.] eval"), ("10.00%", "[.] main")])

    def assert_together(self, *options):
        text = self.report(self.data, "-s", "symbol", *options)
        self.assertRegex(text, r"# Samples: 4  of events '.*cycles, instructions")
        self.assertEqual(parse_rows(text), [("75.00%", "10.00%", "[.] main"),
                                            ("25.00%", "90.00%", "[.] eval")])

    def test_each_event_has_a_table_unless_grouped(self):
        self.assert_apart()
        self.assert_together("--group")

    def test_a_recorded_group_has_one_table_unless_split(self):
        self.data.group(0, 2)
        self.assert_together()
        self.assert_apart("--no-group")

    def test_evlist(self):
        self.assertEqual(self.perfsift("evlist", "-i", self.data).stdout, "cycles\ninstructions\n")

    def test_a_leader_samples_for_its_group(self):
        data = self.recording(*(Event(name, "ip tid time id period read", read_format="group id")
                                for name in ["cycles", "instructions"]))
        data.group(0, 2)
        for function, cycles, instructions in ("main", 10, 5), ("eval", 30, 5), ("main", 70, 6):
            data.sample(PID, self.app[function], read=[(100, cycles), (101, instructions)])
        self.assertCountEqual(
            self.rows(data, "--no-group", "-s", "sym", "-F", "period,sample,sym"),
            [("50", "2", "[.] main"), ("20", "1", "[.] eval"), ("6", "2", "[.] main")])
