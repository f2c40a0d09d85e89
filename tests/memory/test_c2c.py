"""c2c report, on recordings whose sharing is known."""
import csv
import json
import random
import subprocess

from support.harness import needs
from support.scene import PID, SceneTest
from support.sharing import (BY_ADDRESS, BY_DATA, FAR_CACHE, FAR_RAM, HIT, HITM, IO, L1, L1_LOAD,
                             L1_STORE, L2, L3, LFB, LOAD, LOCAL_HITM, LOCKED, MISS, NO_LEVEL, PEER,
                             RAM, REMOTE, REMOTE_HITM, SNOOP_HIT, STORE, UNCACHED, memory_recording)

HEAP = 0x10000
MAP_SHARED = 1


class Sharing(SceneTest):
    def scene(self, **options):
        data = memory_recording(**options)
        for pid in (PID, 20):
            self.start(data, pid)
            data.fork(pid, pid, tid=pid + 1)
            data.comm(pid, "worker", tid=pid + 1)
            data.mmap2(pid, HEAP, 0x10000, "//anon", executable=False)
        return data

    def access(self, data, address, source, function="parse", pid=PID, **fields):
        data.sample(pid, self.address(function), addr=address, data_src=source, **fields)

    def text(self, data, *options):
        return self.perfsift("c2c", "report", "-i", data, *options).stdout

    def lines(self, data, *options):
        return json.loads(self.text(data, "--format", "json", *options))["lines"]

    def false_sharing(self, **options):
        data = self.scene(**options)
        self.access(data, HEAP + 0x40, LOCAL_HITM, weight=100, count=2)
        self.access(data, HEAP + 0x40, LOCAL_HITM, weight=40, cpu=1)
        self.access(data, HEAP + 0x48, REMOTE_HITM, "eval", tid=11, cpu=2, weight=300)
        self.access(data, HEAP + 0x48, L1_STORE, "eval", tid=11, cpu=2, count=5)
        self.access(data, HEAP + 0x80, L1_LOAD, count=50)
        return data

    def test_a_line_has_its_offsets_code_and_threads(self):
        line, = self.lines(self.false_sharing())
        self.assertEqual((line["address"], line["local_hitm"], line["remote_hitm"]),
                         ("0x10040", 3, 1))
        self.assertEqual(
            [(row["offset"], row["symbol"], row["percent"], row["stores"], row["cpus"],
              row["local_hitm_cycles"], [thread["comm"] for thread in row["threads"]])
             for row in line["rows"]],
            [(0, "parse", 75, 0, [0, 1], 80, ["app"]), (8, "eval", 25, 5, [2], None, ["worker"])])

    def test_csv_has_a_line_for_each_row(self):
        rows = csv.DictReader(self.text(self.false_sharing(), "--format", "csv").splitlines())
        self.assertEqual([(row["address"], row["offset"], row["threads"]) for row in rows],
                         [("0x10040", "0", "10 10 app"), ("0x10040", "8", "10 11 worker")])

    def test_processes_share_only_what_is_mapped_shared(self):
        for path in ("/dev/shm/ring", "/dev/zero (deleted)", "/SYSV00000000 (deleted)"):
            for flags, expected in ((MAP_SHARED, [2, 1, 1]), (2, [1, 1, 1, 1])):
                data = self.scene()
                for pid, start in ((PID, 0x40000), (20, 0x50000)):
                    data.mmap2(pid, start, 0x2000, path, executable=False, flags=flags, inode=7)
                    self.access(data, start + 0x1000, LOCAL_HITM, pid=pid)
                    self.access(data, HEAP, LOCAL_HITM, pid=pid)
                self.assertEqual([line["local_hitm"] for line in self.lines(data)], expected)

    def test_a_line_is_as_long_as_the_header_says_or_twice_that(self):
        data = self.scene()
        self.access(data, HEAP, LOCAL_HITM)
        self.access(data, HEAP + 64, LOCAL_HITM)
        self.assertEqual((len(self.lines(data)), len(self.lines(data, "--double-cl"))), (2, 1))
        data.feature(34, data.pack("I", 128))
        self.assertEqual(len(self.lines(data)), 1)

    def test_physical_lines_are_counted_once_and_placed(self):
        data = self.scene(more="phys_addr", node_blocks=(0b01, 0b10))
        for physical in (0x1000, 0x1008, 0x1000, 0x101000, 0x1008):
            self.access(data, HEAP + physical % 64, LOCAL_HITM, phys_addr=physical)
        line, = self.lines(data)
        self.assertEqual((line["physical_lines"], line["memory_nodes"]), (2, [0, 1]))

    def test_a_level_may_be_given_by_its_number_alone(self):
        data = self.scene(nodes=None)
        self.access(data, HEAP, LOAD | HIT | HITM | 3 << 33)
        self.assertRegex(self.text(data), r"Load Local HITM +: +1\n")

    def test_refusals(self):
        self.assert_refused("c2c", "report", "-i", self.stacks({"main": 1}),
                            naming="perf c2c record")
        self.assert_refused("c2c", "report", "-c", "cpu", naming="'cpu' is not one of")
        self.assert_refused("c2c", naming="c2c report")

    @needs("perf")
    def test_the_text_is_that_of_perf(self):
        sources = [LOCAL_HITM] * 4 + [
            REMOTE_HITM, L1_LOAD, L1_STORE, STORE | MISS | L1, STORE | NO_LEVEL, 1,
            STORE | HIT | UNCACHED, LOAD | MISS | L3, *(LOAD | HIT | more for more in (
                LFB | LOCKED, L2 | BY_DATA, L3 | BY_ADDRESS, RAM, RAM | SNOOP_HIT, FAR_RAM, IO,
                FAR_CACHE | SNOOP_HIT, L2 | PEER, L3 | PEER, FAR_CACHE | PEER, L3 | HITM | REMOTE))]
        chance = random.Random(3)  # with no mean that ends in .5, which perf rounds either way
        data = self.scene(more="callchain")
        for _ in range(800):
            self.access(data, HEAP + chance.choice((0, 0, 0, 8, 0x80)), chance.choice(sources),
                        chance.choice(("parse", "parse", "deflate")),
                        chance.choice((PID,) * 4 + (20,)),
                        cpu=chance.randrange(4), weight=chance.randrange(300),
                        callers=[self.address("main")])
        path = self.write("perf.data", data)
        for options in (["-N"], ["-d", "rmt", "-c", "pid,tid,dso", "-NN"],
                        ["-d", "peer", "-g", "none"]):
            options = ["--stdio", "--no-source", *options]
            expected = subprocess.run(["perf", "c2c", "report", "-i", path, *options], text=True,
                                      capture_output=True, check=True,
                                      env=self.environment()).stdout
            self.assertEqual(*([" ".join(line.split()) for line in text.splitlines()]
                               for text in (self.text(path, *options), expected)))
