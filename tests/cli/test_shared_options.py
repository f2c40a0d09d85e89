"""Options that several commands share: each acts alike in all of them, or is refused."""
from support.scene import SceneTest

STREAMS = "script", "script --format jsonl", "data convert --to-json /dev/stdout"


class SharedOptions(SceneTest):
    def setUp(self):
        super().setUp()
        self.write("perf.data", self.stacks({"main;parse": 5, "main;eval": 3}))

    def test_commands_without_shares_or_a_profile_refuse_their_options(self):
        for command in *STREAMS, "heatmap", "latency":
            for option in "--off-cpu", "--percentage relative":
                with self.subTest(command=command, option=option):
                    self.assert_refused(*command.split(), *option.split(),
                                        naming=f"{option.split()[0]} is not supported by .*profile")

    def test_a_parent_that_is_neither_shown_nor_tested_is_refused(self):
        for command in "script", "stacks", "functions", "flamegraph":
            with self.subTest(command):
                self.assert_refused(command, "--parent", "parse", naming="add -x")
                self.assertIn("parse", self.perfsift(command, "--parent", "parse", "-x").stdout)

    def test_filters_that_pass_nothing_are_warned_of(self):
        for command in STREAMS:
            self.assertEqual(self.perfsift(*command.split(), "-S", "eval").stderr, "")
            for option in "-S emit", "--pid 7", "--time 900,901", "--cpu 7":
                with self.subTest(command=command, option=option):
                    self.assertIn("no samples pass the filters",
                                  self.perfsift(*command.split(), *option.split()).stderr)

    def test_the_ending_of_the_output_picks_a_tables_format(self):
        for command in "report", "stacks", "functions", "info":
            for ending in "json", "csv":
                with self.subTest(command=command, ending=ending):
                    self.perfsift(command, "-o", f"out.{ending}")
                    self.assertEqual((self.folder / f"out.{ending}").read_bytes(),
                                     self.perfsift(command, "--format", ending, binary=True).stdout)
