"""lock contention and lock report, on made-up waits."""
import json

from support.harness import TestCase
from support.perfwriter import Recording
from support.scheduling import KALLSYMS, KERNEL, MS, MUTEX, SPIN, Locks, at, two_locks
from support.tracing import Tracepoint, TraceRecording

A, B, STATIC = 0xffff888000001000, 0xffff888000002000, KERNEL["_etext"] + 0x1000
SYMBOLS = KALLSYMS + f"{STATIC:x} D cgroup_mutex\n{STATIC + 32:x} D _edata\n"


class Lock(TestCase):
    def run_lock(self, data, *arguments):
        return self.perfsift("lock", *arguments, "-i", data,
                             "--kallsyms", self.write("kallsyms", SYMBOLS))

    def lines(self, *arguments):
        done = self.run_lock(two_locks().data, *arguments)
        self.assertEqual(done.stdout, "")
        return done.stderr.splitlines()

    def measures(self, data, names, *arguments):
        document = json.loads(self.run_lock(data, *arguments, "--format", "json").stdout)
        self.warnings = [warning["code"] for warning in document["warnings"]]
        return [tuple(row[name] for name in names.split()) for row in document["rows"]]

    def test_contention_names_the_first_caller_outside_the_lock(self):
        self.assertEqual(self.lines("contention"), [
            " contended   total wait     max wait     avg wait         type   caller", "",
            "         2     40.00 ms     30.00 ms     20.00 ms      rwsem:W   file_write+0x10",
            "         1      5.00 us      5.00 us      5.00 us     spinlock   pipe_read+0x10"])

    def test_other_rows_and_columns(self):
        for arguments, row in (
                ("con -t -F wait_min", "    10.00 ms     40.00 ms           10   writer"),
                ("con -l -F wait_total", "    40.00 ms   ffff888000001000    (rwsem)"),
                ("con -l -x,", "2, 40000000, 30000000, 20000000, ffff888000001000, , rwsem"),
                ("report -F acquired", "     file_write+0x10          2 ")):
            self.assertEqual(self.lines(*arguments.split(), "-q", "-E", 1), [row])

    def test_filters(self):
        for arguments in ("-Y spinlock,Mutex", f"-L {B:x}", f"-L {B:#x}", "-S pipe", "--tid 11",
                          "--time 2.055,"):
            self.assertEqual(self.measures(two_locks().data, "comm", "con", *arguments.split()),
                             [("reader",)], arguments)
        self.assertEqual(self.measures(two_locks().data, "type", "con", "-Y", "rwsem"),
                         [("rwsem:W",)])

    def test_a_mutex_begins_twice_and_a_wait_may_be_interrupted_or_fail(self):
        locks = Locks(app=10)
        locks.begin(0, 10, A, MUTEX | SPIN)
        locks.wait(1, 2, 10, B, SPIN)
        locks.begin(3, 10, A, MUTEX)
        locks.end(8, 10, A, result=-4)
        self.assertEqual(self.measures(locks.data, "type contended acquired wait_ns", "con"),
                         [("mutex", 1, 0, 8 * MS), ("spinlock", 1, 1, MS)])

    def test_only_a_static_lock_has_a_name(self):
        locks = Locks(app=10)
        for ms, address in enumerate([STATIC, A, STATIC + 2**24]):
            locks.wait(10 * ms, 10 * ms + 5 - ms, 10, address, MUTEX)
        self.assertEqual(self.measures(locks.data, "name", "con", "-l"),
                         [("cgroup_mutex",), (None,), (None,)])
        self.assertEqual(self.measures(locks.data, "wait_ns", "con", "-L", "cgroup_mutex"),
                         [(5 * MS,)])

    def test_idle_threads_of_two_cpus_are_kept_apart(self):
        locks = Locks()
        locks.wait(0, 3, 0, A, SPIN, cpu=0)
        locks.wait(1, 5, 0, A, SPIN, cpu=1)
        self.assertEqual(self.measures(locks.data, "contended wait_ns", "con"), [(2, 7 * MS)])

    def test_a_wait_without_both_ends_or_across_a_loss_is_not_timed(self):
        locks = Locks(app=10)
        locks.end(0, 10, A)
        locks.begin(1, 10, A, SPIN)
        locks.wait(5, 6, 10, A, SPIN)
        locks.begin(7, 10, B, SPIN)
        locks.data.lost(2, time=at(8))
        locks.end(9, 10, B)
        self.assertEqual(self.measures(locks.data, "contended wait_ns untimed", "con", "-l"),
                         [(1, MS, 1), (0, None, 1)])
        self.assertIn("unpaired-events", self.warnings)

    def test_lockdep_counts_every_acquisition_and_gives_names(self):
        data = TraceRecording(*(
            Tracepoint(f"lock:lock_{name}",
                       [("void * lockdep_addr", "Q"), ("__data_loc char[] name", "I")], '""')
            for name in ("acquire", "contended", "acquired")))
        for ms, (event, address) in enumerate([(0, A), (2, A), (0, A), (1, A), (2, A), (0, B)]):
            data.hit(event, 10, address, "&rq->lock", time=at(ms))
        names = "name acquired contended wait_ns"
        self.assertEqual(self.measures(data, names, "report"),
                         [("&rq->lock", 2, 1, MS), ("&rq->lock", 1, 0, 0)])
        self.assertEqual(self.measures(data, names, "report", "-c"), [("&rq->lock", 3, 1, MS)])

    def test_refusals(self):
        for line, naming in (("contention -b", "tracing with BPF"), ("con -t -l", "exclude"),
                             ("con -k size", "--key: 'size'"), ("con -Y latch", "no type of lock"),
                             ("record ls", "use 'perf lock record'")):
            self.assert_refused("lock", *line.split(), "-i", two_locks().data, naming=naming)
        self.assert_refused("lock", "report", "-i", Recording(), naming="lock:contention_begin")
