"""Labels that the user gives to inputs, as sort keys and as filters."""
import csv
import json

from support.harness import needs
from support.pprofwriter import Pprof
from support.programs import output_of
from support.scene import PID, SceneTest

WORK = {"a": {"main;parse": 30, "main;eval": 10}, "b": {"main;parse": 5, "main;emit": 15},
        "c": {"main;leaf": 40}}


class Fleet(SceneTest):
    """all.pb.gz merges the hosts a and b, of releases 1 and 2, and c, which has no release."""

    def setUp(self):
        super().setUp()
        for host, release in ("a", 1), ("b", 2), ("c", None):
            self.write(f"{host}.data", self.stacks(WORK[host]))
            self.export(f"{host}.pb.gz", "-i", f"{host}.data", "--label", f"host={host}",
                        *["--label", f"release={release}"] * bool(release))
        self.export("all.pb.gz", "-i", "a.pb.gz", "-i", "b.pb.gz", "-i", "c.pb.gz")

    def export(self, name, *arguments):
        return self.perfsift("export", "-o", name, *arguments).stderr


class Giving(Fleet):
    def test_labels_outlast_merges_and_exports(self):
        self.assertEqual(self.export("again.pb.gz", "-i", "all.pb.gz", "--label", "zone=é <1>"), "")
        self.assertEqual(self.periods("again.pb.gz", "host,release,zone"),
                         {("a", "1", "é <1>"): 40, ("b", "2", "é <1>"): 20,
                          ("c", "N/A", "é <1>"): 40})

    @needs("go")
    def test_go_shows_them_as_tags(self):
        tags = output_of("go", "tool", "pprof", "-tags", "all.pb.gz", cwd=self.folder,
                         env=self.environment())
        self.assertRegex(tags, r"release: Total 60\S*\n.*: 1\n.*: 2\n")

    def test_another_value_is_replaced_with_a_warning(self):
        self.assertEqual(self.export("same.pb.gz", "-i", "a.pb.gz", "--label", "host=a"), "")
        self.assertIn("all.pb.gz had another host",
                      self.export("new.pb.gz", "-i", "all.pb.gz", "--where", "host=a,b",
                                  "--label", "host=z"))
        self.assertEqual(self.periods("new.pb.gz", "host,release"),
                         {("z", "1"): 40, ("z", "2"): 20})

    def test_a_foreign_number_can_be_tested_and_replaced(self):
        foreign = Pprof("samples/count")
        for shard in 7, 8:
            foreign.sample([foreign.location(("f", "f.go", 1))], shard, shard=shard)
        self.write("go.pb", foreign.to_bytes())
        self.export("out.pb.gz", "-i", "go.pb", "--where", "shard=8", "--label", "shard=last")
        self.assertEqual(self.periods("out.pb.gz", "shard"), {"last": 8})

    def test_a_list_labels_each_input(self):
        self.write("list", "a.data\thost=a\tzone=x\r\nb.data\thost=b\nc.data\n")
        self.assertEqual(self.periods("@list", "host"), {"a": 40, "b": 20, "N/A": 40})
        self.assertEqual(self.periods("@list", "sym", "--where", "zone=x"),
                         {"[.] parse": 30, "[.] eval": 10})
        self.assertEqual(self.export("out.pb.gz", "-i", "@list", "--label", "host=other"), "")
        self.assertEqual(self.periods("out.pb.gz", "host"), {"a": 40, "b": 20, "other": 40})
        self.write("one", "a.data\thost=a")
        self.assertEqual(self.periods("@one", "host"), {"a": 40})

    def test_refusals_come_before_any_input_is_read(self):
        for labels, naming in (("host", "not KEY=VALUE"), ("=a", "not a key"),
                               ("a,b=c", "not a key"), ("host=", "empty"), ("host=N/A", "reserved"),
                               ("host=a\rb", "control character"), ("run=1", "reserved"),
                               ("partial_stack=1", "reserved"), ("src=a", "--sort.*srcline"),
                               ("host=a host=b", "twice")):
            with self.subTest(labels):
                words = [f"--label={label}" for label in labels.split(" ")]
                self.assert_refused("export", "-i", "gone", "-o", "x.pb.gz", *words, naming=naming)
        for name in "x.folded", "x.html", "x.trace.json":
            self.assert_refused("export", "-i", "gone", "-o", name, "--label", "host=a",
                                naming="cannot hold labels")
        self.write("list", "a.data\tpid=1\n")
        self.assert_refused("report", "-i", "@list", naming="list: the labels of a.data: 'pid'")

    def test_a_key_does_not_take_the_place_of_a_column(self):
        self.write("list", "a.data\tkernel=6.1\tpercent=low\tdelta=none\n")
        keys = "-s", "symbol,kernel,percent,delta"
        report = self.perfsift("report", "-i", "@list", *keys, "--no-children", "--format", "json")
        row = json.loads(report.stdout)["events"][0]["rows"][0]
        self.assertEqual([row[name] for name in ("kernel", "key_kernel", "percent", "key_percent")],
                         [False, "6.1", 75, "low"])
        diff = self.perfsift("diff", "@list", "@list", *keys, "--format", "csv")
        row = next(csv.DictReader(diff.stdout.splitlines()))
        self.assertEqual((float(row["delta"]), row["key_delta"]), (0, "none"))

    def test_no_more_keys_are_written_than_can_be_read(self):
        self.assert_refused("export", "-i", "a.data", "-o", "x.pb.gz",
                            *(f"--label=k{i}=v" for i in range(256)), naming="at most 256")


class Where(Fleet):
    def hosts(self, *conditions):
        return set(self.periods("all.pb.gz", "host", *(f"--where={one}" for one in conditions)))

    def test_any_value_of_every_key(self):
        self.assertEqual(self.hosts("host=a,c"), {"a", "c"})
        self.assertEqual(self.hosts("host=a", "host=c"), {"a", "c"})
        self.assertEqual(self.hosts("host=a,b", "release=2"), {"b"})
        self.assertEqual(self.hosts("release=N/A,1"), {"a", "c"})

    def test_a_value_may_hold_commas(self):
        self.export("x.pb.gz", "-i", "a.data", "--label", "flags=x,y")
        done = self.perfsift("export", "--format", "folded", "-i", "x.pb.gz", "--where=flags=x,y")
        self.assertEqual((len(done.stdout.splitlines()), done.stderr), (2, ""))

    def test_every_command_sees_what_it_would_of_that_host_alone(self):
        for folder, source in ("part", "all.pb.gz"), ("whole", "b.pb.gz"):
            self.write(f"{folder}/p.pb.gz", (self.folder / source).read_bytes())
        for command in ("report", "functions", "stacks", "flamegraph", "export --format folded",
                        "export --format callgrind"):
            with self.subTest(command):
                part, whole = (self.perfsift(*command.split(), "-i", f"{folder}/p.pb.gz", *more)
                               for folder, more in (("part", ["--where=host=b"]), ("whole", [])))
                self.assertIn("emit", part.stdout)
                self.assertEqual((part.stdout, part.stderr), (whole.stdout, ""))

    def test_comparisons_leave_out_the_other_runs(self):
        part = self.perfsift("diff", "all.pb.gz", "all.pb.gz", "--where", "host=b").stdout
        self.assertEqual(part, self.perfsift("diff", "b.pb.gz", "b.pb.gz").stdout)
        self.write("list", "".join(f"{host}.data\thost={host}\n" for host in "abc"))
        for first in 200, 197:  # the baseline, and then other runs under the same names
            for count, host in enumerate("abc", first):
                data = self.recording()
                data.sample(PID, self.app["leaf"], count=count)
                self.write(f"{host}.data", data)
            if first == 200:
                self.export("all.pb.gz", "-i", "@list")
        verdict = json.loads(self.perfsift("gate", "--base", "all.pb.gz", "--candidate", "@list",
                                           "--where", "host=a,b", "--format", "json").stdout)
        self.assertEqual([verdict["base"], verdict["candidate"]],
                         [["all.pb.gz"] * 2, ["a.data", "b.data"]])
        self.assert_refused("diff", "a.pb.gz", "b.pb.gz", "--where", "host=a",
                            naming="no samples of b.pb.gz have those labels")

    def test_what_was_recorded_is_a_label_too(self):
        data = self.start(self.stacks(WORK["a"]), PID + 1, "other")
        data.sample(PID + 1, self.app["leaf"], period=7)
        for condition in "comm=other", f"pid={PID + 1}":
            self.assertEqual(self.periods(data, "sym", "--where", condition), {"[.] leaf": 7})

    def test_samples_without_the_label_are_owned_up_to(self):
        done = self.perfsift("report", "-i", "all.pb.gz", "--where", "release=1,2")
        self.assertIn("1 of 5 samples have no release, and are left out", done.stderr)
        self.assertNotIn("leaf", done.stdout)

    def test_a_value_that_nothing_has_is_warned_of(self):
        for inputs in ["-iall.pb.gz"], ["-ia.pb.gz", "-ib.pb.gz", "-ic.pb.gz"]:
            self.assertIn("no sample has host=d; choose from: a b c",
                          self.perfsift("report", *inputs, "--where", "host=d").stderr)
        self.assertIn("no samples pass --where",
                      self.perfsift("report", "-ia.pb.gz", "-ib.pb.gz", "--where", "host=a",
                                    "--where", "release=2").stderr)

    def test_an_input_that_its_list_leaves_out_is_not_warned_of(self):
        data = self.stacks(WORK["b"])
        data.lost_samples(9)
        self.write("lossy.data", data)
        self.write("list", "a.data\thost=a\nlossy.data\thost=b\n")
        report = "report", "-i", "@list", "--where"
        self.assertEqual(self.perfsift(*report, "host=a", "--strict").stderr, "")
        for condition in "host=a,b", "comm=other":
            self.assertIn("were lost", self.perfsift(*report, condition).stderr)

    def test_a_mistyped_key_is_refused_with_the_true_ones(self):
        for option in "--where=zone=a", "--sort=zone":
            self.assert_refused("report", "-i", "all.pb.gz", option,
                                naming="'zone'; choose from:.* host release")
        self.assert_refused("report", "-i", "all.pb.gz", "--sort=hots", naming="mean 'host'")
        for word, naming in (("host", "not KEY=VALUE"), ("host=,", "not KEY=VALUE"),
                             ("time=1", "--time"), ("data_addr=1", "no value")):
            self.assert_refused("report", "-i", "gone", "--where", word, naming=naming)
        self.assert_refused("script", "-i", "a.data", "--where", "hots=a",
                            naming="no sample has a label called 'hots'")
