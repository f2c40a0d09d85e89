"""Made-up recordings of the scheduler, of locks and of counters. Times are in milliseconds."""
import random

from support.perfwriter import HARDWARE, SECOND, SOFTWARE, Event, Recording
from support.scene import KERNEL_TEXT
from support.tracing import FIELDS, Tracepoint, TraceRecording

MS = 10**6
RUNNABLE, SLEEPING, BLOCKED, ZOMBIE, IDLING, PREEMPTED = 0, 1, 2, 0x20, 0x80, 0x100
SWITCH, WAKING, NEW, RUNTIME, MIGRATE, WAKEUP = range(6)
SPIN, READ, WRITE, MUTEX = 1, 2, 4, 32
STATES = ('"prev_state=%s", REC->prev_state ? __print_flags(REC->prev_state, "|", { 1, "S" }, '
          '{ 2, "D" }, { 4, "T" }, { 8, "t" }, { 16, "X" }, { 32, "Z" }, { 64, "P" }, '
          '{ 128, "I" }) : "R"')
KERNEL = {name: KERNEL_TEXT + 0x100 * i for i, name in enumerate("""_text __schedule schedule
    pipe_read vfs_read do_nanosleep do_idle queued_spin_lock_slowpath _raw_spin_lock
    __mutex_lock mutex_lock rwsem_down_write_slowpath down_write file_write try_to_wake_up
    _etext""".split())}
KALLSYMS = "".join(f"{address:016x} T {name}\n" for name, address in KERNEL.items())


def at(ms):
    return 2 * SECOND + round(ms * MS)


def place(stack):
    """Of a stack such as "vfs_read;pipe_read"."""
    ip, *callers = (KERNEL[name] + 0x10 for name in reversed(stack.split(";")))
    return {"ip": ip, "callers": callers}


def scheduler_events(stacks):
    task = [("char comm[16]", "16s"), ("pid_t pid", "i")]
    woken = task + [("int prio", "i"), ("int target_cpu", "i")]
    return [Tracepoint("sched:sched_switch", [
        ("char prev_comm[16]", "16s"), ("pid_t prev_pid", "i"), ("int prev_prio", "i"),
        ("long prev_state", "q"), ("char next_comm[16]", "16s"), ("pid_t next_pid", "i"),
        ("int next_prio", "i")], STATES, FIELDS + " callchain" * stacks),
        Tracepoint("sched:sched_waking", woken, '""'),
        Tracepoint("sched:sched_wakeup_new", woken, '""'),
        Tracepoint("sched:sched_stat_runtime", task + [("u64 runtime", "Q")], '""'),
        Tracepoint("sched:sched_migrate_task",
                   task + [("int prio", "i"), ("int orig_cpu", "i"), ("int dest_cpu", "i")], '""'),
        Tracepoint("sched:sched_wakeup", woken, '""')]


class Scheduler:
    """`names` gives the tids of the threads that the recording follows, each a process.

    Their ids in the payloads are higher by `host`, as those of a container's threads are.
    """

    def __init__(self, cpus=2, stacks=False, host=0, big_endian=False, **names):
        self.data = TraceRecording(*scheduler_events(stacks), big_endian=big_endian)
        self.data.feature("nrcpus", self.data.pack("II", cpus, cpus))
        self.data.kernel_map(KERNEL_TEXT, KERNEL["_etext"] - KERNEL_TEXT)
        self.names, self.host = {0: "swapper", **{tid: name for name, tid in names.items()}}, host
        for name, tid in names.items():
            self.data.comm(tid, name, time=0)

    def task(self, tid):
        return self.names.get(tid, "other"), tid and tid + self.host

    def hit(self, event, ms, cpu, tid, *values, **options):
        self.data.hit(event, tid, *values, time=at(ms), cpu=cpu, **options)
        if self.host:
            own, hosts = (self.data.pack("HBBi", 500 + event, 0, 0, id)
                          for id in (tid, self.task(tid)[1]))
            self.data.records[-1] = self.data.records[-1].replace(own, hosts)

    def switch(self, ms, tid, next, state=SLEEPING, cpu=0, stack="schedule", prio=120):
        self.hit(SWITCH, ms, cpu, tid, *self.task(tid), prio, state, *self.task(next), 120,
                 **place(stack + ";__schedule"))

    def wake(self, ms, tid, other, cpu=0, event=WAKING):
        self.hit(event, ms, cpu, tid, *self.task(other), 120, cpu)

    def runtime(self, ms, tid, length, cpu=0):
        self.hit(RUNTIME, ms, cpu, tid, *self.task(tid), round(length * MS))

    def migrate(self, ms, tid, other, cpu, to):
        self.hit(MIGRATE, ms, cpu, tid, *self.task(other), 120, cpu, to)


def two_turns(**options):
    """On CPU 0 `boss` wakes `clerk` twice. It waits 2 ms and then 4, and last runs on CPU 1."""
    machine = Scheduler(boss=10, clerk=11, **options)
    machine.switch(0, 11, 0, stack="vfs_read;pipe_read;schedule")
    machine.switch(0, 0, 0, RUNNABLE, cpu=1, stack="do_idle")
    machine.wake(1, 0, 10)
    machine.switch(1.5, 0, 10, RUNNABLE, stack="do_idle")
    machine.wake(3, 10, 11)
    machine.switch(5, 10, 11, PREEMPTED)
    machine.switch(8, 11, 10, stack="vfs_read;pipe_read;schedule")
    machine.wake(9, 10, 11)
    machine.migrate(10, 10, 11, 0, 1)
    machine.switch(12, 10, 0, BLOCKED, stack="do_nanosleep;schedule")
    machine.switch(13, 0, 11, RUNNABLE, cpu=1, stack="do_idle")
    machine.switch(20, 11, 0, cpu=1, stack="vfs_read;pipe_read;schedule")
    return machine


def busy_machine(events, cpus=8, threads=200, seed=1):
    """A whole machine whose threads wake each other, are preempted and sleep at random."""
    machine = Scheduler(cpus, **{f"worker{tid}": tid for tid in range(100, 100 + threads)})
    dice, ms = random.Random(seed), 0
    running, asleep, ready = [0] * cpus, list(range(100, 100 + threads)), []
    records, buffers = machine.data.records, [[] for _ in range(cpus)]
    for step in range(1, events + 1):
        ms, cpu = ms + dice.randrange(1, 50) / 1000, dice.randrange(cpus)
        tid = running[cpu]
        if asleep and (not ready and not tid or dice.random() < 0.4):
            ready.append(asleep.pop(dice.randrange(len(asleep))))
            machine.wake(ms, tid, ready[-1], cpu)
        else:
            running[cpu] = ready.pop(0) if ready else 0
            sleeps = tid and (not running[cpu] or dice.random() < 0.8)
            machine.switch(ms, tid, running[cpu], SLEEPING if sleeps else RUNNABLE, cpu)
            if tid:
                (asleep if sleeps else ready).append(tid)
        # As perf does, write out one CPU's buffer after another, a round at a time.
        buffers[cpu].append(records.pop())
        if step % 5000 == 0 or step == events:
            for buffer in buffers:
                records += buffer
                buffer.clear()
            machine.data.finished_round()
    return machine


class Locks:
    """Threads that wait for the kernel's locks."""

    def __init__(self, stacks=True, **names):
        fields, address = FIELDS + " callchain" * stacks, ("void * lock_addr", "Q")
        self.data = TraceRecording(
            Tracepoint("lock:contention_begin", [address, ("unsigned int flags", "I")], '""',
                       fields),
            Tracepoint("lock:contention_end", [address, ("int ret", "i")], '""', fields))
        self.data.kernel_map(KERNEL_TEXT, KERNEL["_etext"] - KERNEL_TEXT)
        for name, tid in names.items():
            self.data.comm(tid, name, time=0)

    def begin(self, ms, tid, address, flags, stack="vfs_read", **options):
        self.data.hit(0, tid, address, flags, time=at(ms), **place(stack), **options)

    def end(self, ms, tid, address, result=0, **options):
        self.data.hit(1, tid, address, result, time=at(ms), **options)

    def wait(self, start, end, tid, address, *how, **options):
        self.begin(start, tid, address, *how, **options)
        self.end(end, tid, address, **options)


def two_locks():
    """`writer` waits 10 and 30 ms for a semaphore, and `reader` 5 us for a spinlock."""
    locks = Locks(writer=10, reader=11)
    for start, end in (0, 10), (20, 50):
        locks.wait(start, end, 10, 0xffff888000001000, WRITE,
                   "vfs_read;file_write;down_write;rwsem_down_write_slowpath")
    locks.wait(60, 60.005, 11, 0xffff888000002000, SPIN,
               "vfs_read;pipe_read;_raw_spin_lock;queued_spin_lock_slowpath")
    return locks


class Counters:
    """What `perf stat record` writes. An event is (name, type, config)."""

    def __init__(self, *events, cpus=(-1,), interval=0, mode=1, **options):
        self.data = data = Recording(*(Event(name, "identifier", kind, config, 0, flags="")
                                       for name, kind, config in events), **options)
        data.feature("stat")
        data.feature("cmdline", ["perf", "stat", "record", "./app"])
        for index, (name, _, _) in enumerate(events):
            if name.endswith("-clock"):
                data.raw(78, data.words(0, 100 + index) + b"msec\0\0\0\0")
                data.raw(78, data.words(1, 100 + index) + data.pack("d", 1e-6))
        data.raw(73, data.words(1, 77) + b"app".ljust(16, b"\0"))
        body = data.pack(f"HH{len(cpus)}h", 0, len(cpus), *cpus)
        data.raw(74, body + bytes(-len(body) % 8))
        data.raw(75, data.words(3, 0, mode, 1, interval, 2, 1))

    def count(self, event, value, enabled=MS, running=None, cpu=-1):
        self.data.raw(76, self.data.pack("QiI3Q", 100 + event, cpu, 0, value, enabled,
                                         enabled if running is None else running))

    def round(self, ms, is_final=True):
        self.data.raw(77, self.data.words(is_final, round(ms * MS)))


def counted_run():
    counters = Counters(("task-clock", SOFTWARE, 1), ("page-faults", SOFTWARE, 2))
    counters.count(0, 200 * MS)
    counters.count(1, 5000)
    counters.round(400)
    return counters


def counted_cpus(**options):
    """Two cores of one socket for 200 ms. Instructions were counted for half of the time."""
    counters = Counters(("cpu-clock", SOFTWARE, 0), ("cycles", HARDWARE, 0),
                        ("instructions", HARDWARE, 1), ("branches", HARDWARE, 4),
                        ("branch-misses", HARDWARE, 5), cpus=(0, 1), **options)
    data = counters.data
    data.feature("nrcpus", data.pack("II", 2, 2))
    data.feature(13, data.pack("I", 1) + data.string("0-1") + data.pack("I", 2) + data.string("0")
                 + data.string("1") + data.pack("4I", 0, 0, 1, 0))
    for event, value in enumerate([100 * MS, 3 * 10**8, 3 * 10**8, 10**7, 10**5]):
        for cpu in 0, 1:
            counters.count(event, value * (cpu + 1), MS, MS // 2 if event == 2 else MS, cpu)
    counters.round(200)
    return counters
