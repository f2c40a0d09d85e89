"""What report tells of the recording itself: threads, mappings, topology and records."""
import subprocess

from support.harness import needs
from support.perfwriter import Event, Recording
from support.scene import PID, SceneTest

TOPOLOGY = """\
# sibling sockets : 0-1
# sibling dies    : 0-1
# sibling threads : 0
# sibling threads : 1
# CPU 0: Core ID 4, Die ID 2, Socket ID 0
# CPU 1: Core ID 5, Die ID 3, Socket ID 1
# node0 meminfo  : total = 900 kB, free = 100 kB
# node0 cpu list : 0-1
# CPU cache info:
#  L1 Data                 48K [0]
# memory nodes (nr 1, block size 0x8000000):
#    0 [512M]: 0-2,64
"""


def family():
    data = Recording()
    data.comm(10, "sh", exec=True)
    data.mmap2(10, 0x1000, 0x3000, "/bin/sh", inode=7)
    data.fork(20, 10)
    data.mmap2(10, 0x2000, 0x1000, "/lib/late", 0x5000, executable=False, flags=1)
    data.fork(20, 20, tid=21)
    data.comm(20, "worker", tid=21)
    data.sample(10, 0x1000)
    return data


def machine():
    data = family()
    pack, string = data.pack, data.string
    data.feature("nrcpus", pack("II", 2, 2))
    both = pack("I", 1) + string("0-1")
    data.feature(13, both + pack("I", 2) + string("0") + string("1") + pack("4I", 4, 0, 5, 1)
                 + both + pack("II", 2, 3))
    data.feature(14, pack("IIQQ", 1, 0, 900, 100) + string("0-1"))
    data.feature(20, pack("6I", 1, 1, 1, 64, 64, 12) + b"".join(map(string, ("Data", "48K", "0"))))
    data.feature(22, data.words(1, 1 << 27, 1, 0, 65, 65, 7, 1))
    return data


def counted():
    data = Recording(Event("cycles", "ip tid time id period", read_format="id"),
                     Event("faults", "ip tid time id period", config=1, read_format="id"))
    data.sample(10, 1)
    for tid, event, value in (11, 0, 5), (12, 1, 1234567), (11, 0, 2), (11, 1, 9):
        data.task_record(8, 10, tid, data.words(value, 100 + event), event=event)
    return data


class Describing(SceneTest):
    def text(self, data, *options, command="report"):
        return self.perfsift(command, "-i", self.write("a.data", data), *options).stdout

    def test_tasks_are_a_tree_in_which_a_tid_may_come_again(self):
        data = family()
        data.fork(21, 10)
        data.comm(21, "cc\x1b", exec=True)
        lines = self.text(data, "--tasks").splitlines()
        self.assertEqual([line.split(maxsplit=3)[:3] for line in lines[1:]],
                         [row.split() for row in ("0 0 -1", "10 10 -1", "20 20 10", "20 21 20",
                                                  "21 21 10")])
        self.assertEqual([line.split("|")[1][:8] for line in lines[2:-1]],
                         ["sh", " sh", "  worker"])
        self.assertNotIn("\x1b", lines[-1])

    def test_mappings_are_split_inherited_and_dropped_by_exec(self):
        data = family()
        data.fork(30, 10)
        data.comm(30, "cc", exec=True)
        self.assertEqual([line.strip() for line in self.text(data, "--mmaps").splitlines()[3:]], [
            "1000-2000 r-xp 00000000 7 /bin/sh", "2000-3000 rw-s 00005000 0 /lib/late",
            "3000-4000 r-xp 00002000 7 /bin/sh",
            "20       20       10 | sh", "1000-4000 r-xp 00000000 7 /bin/sh",
            "20       21       20 |  worker", "1000-4000 r-xp 00000000 7 /bin/sh",
            "30       30       10 | cc"])

    def test_topology(self):
        self.assertIn(TOPOLOGY, self.text(machine(), "--header-only", "-I"))
        self.assertIn(TOPOLOGY, self.text(machine(), "-I", command="script"))
        self.assertIn("CACHE info available, use -I", self.text(machine(), "--header"))

    def test_a_cut_topology_is_called_damaged(self):
        for feature, name in (13, "CPU_TOPOLOGY"), (20, "CACHE"), (22, "MEM_TOPOLOGY"):
            data = machine()
            data.features[feature] = data.features[feature][:-3]
            self.assertIn(f"# {name} info damaged", self.text(data, "--header-only", "-I"))

    def test_the_counts_of_threads(self):
        self.assertTrue(self.text(counted(), "-T").endswith(
            "# PID  TID  cycles   faults\n   10   11       7        9\n"
            "   10   12       0  1234567\n"))
        self.assertIn("   10   12  faults    1  1234567\n",
                      self.text(counted(), "-T", "--pretty", "raw"))
        self.assertIn("perf record --stat", self.perfsift(
            "report", "-T", "-i", self.write("b.data", family())).stderr)

    @needs("perf")
    def test_beside_perf(self):
        for data, options, start in ((family(), ["--mmaps"], "#      pid"),
                                     (machine(), ["--header-only", "-I"], "# sibling sockets")):
            ours = self.text(data, *options)
            perfs = subprocess.run(["perf", "report", "-f", "-i", "a.data", *options], text=True,
                                   cwd=self.folder, capture_output=True).stdout
            self.assertEqual(*(text[text.index(start):].split("# missing")[0]
                               for text in (ours, perfs)))

    def test_the_dump_ends_with_the_counts(self):
        self.assertRegex(self.text(family(), "-D"),
                         r"(?s)PERF_RECORD_COMM exec: sh:10/10.*PERF_RECORD_SAMPLE.*TOTAL events")

    def test_events_without_samples(self):
        self.assertNotIn("faults", self.text(counted(), "--stats"))
        self.assertIn("faults stats:", self.text(counted(), "--stats", "--no-skip-empty"))
        self.assertIn("100.00%   0.00%  [", self.text(counted(), "--group", "-s", "sym"))
        text = self.text(counted(), "--group", "-s", "sym", "--skip-empty")
        self.assertIn("100.00%  [", text)
        self.assertNotIn("faults", text)

    def test_verbose_shows_paths_and_addresses(self):
        self.assertRegex(self.text(family(), "-v", "-s", "dso,sym"), r"/bin/sh +0 +! \[\.\] 0+\n")
        self.assertRegex(self.text(self.stacks({"leaf": 1}), "-v", "-g", "none"),
                         r" /\S+/app +0x[0-9a-f]+ +d \[\.\] leaf\n")

    def test_the_old_spelling_of_cpu_utilization(self):
        data = self.recording()
        data.sample(PID, 1)
        self.assertRegex(self.text(data, "--showcpuutilization"), r"100\.00% +0\.00% +100\.00%")
