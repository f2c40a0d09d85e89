"""Made-up recordings of threads that run, sleep and wake each other. Times are in milliseconds."""
from support.perfwriter import SECOND, SOFTWARE, Event
from support.scene import KERNEL_TEXT, PID
from support.tracing import FIELDS, Tracepoint, TraceRecording

MS = 10**6
SWITCH, WAKING, FUTEX, CLOCK = range(4)
EVENTS = (
    Tracepoint("sched:sched_switch",
               [("pid_t prev_pid", "i"), ("long prev_state", "q"), ("pid_t next_pid", "i")],
               '"%d", REC->prev_pid', FIELDS + " callchain"),
    Tracepoint("sched:sched_waking", [("pid_t pid", "i")], '"%d", REC->pid', FIELDS + " callchain"),
    Tracepoint("syscalls:sys_enter_futex",
               [("u32 * uaddr", "Q"), ("int op", "Q"), ("u32 val", "Q"), ("void * utime", "Q")],
               '"%d", REC->op'),
    Event("cpu-clock", "identifier ip tid time cpu period callchain", SOFTWARE, 0))
KERNEL_FUNCTIONS = ("_text", "schedule", "futex_wait", "futex_wake", "do_nanosleep", "pipe_read",
                    "pipe_write", "io_schedule", "unix_stream_read_generic", "sock_def_readable",
                    "ep_poll", "do_wait", "rwsem_down_read_slowpath", "zap_other_threads",
                    "_etext")
KERNEL = {name: KERNEL_TEXT + 0x100 * i for i, name in enumerate(KERNEL_FUNCTIONS)}


def at(ms):
    return 2 * SECOND + round(ms * MS)


class Threads:
    """Threads of the `app` of a SceneTest. Stacks are as "main;parse;futex_wait"."""

    def __init__(self, test, **names):
        """`names` gives the tids of the threads that are there from the start, besides `app`."""
        self.test, self.data = test, TraceRecording(*EVENTS)
        self.data.kernel_map(KERNEL_TEXT, KERNEL["_etext"] - KERNEL_TEXT)
        for name, tid in {"app": PID, **names}.items():
            self.data.comm(PID, name, tid=tid, time=0)
        test.app.map_into(self.data, PID)
        self.options = test.kallsyms(*((address, f"T {name}") for name, address in KERNEL.items()))

    def arguments(self):
        return "-i", self.data, *self.options

    def place(self, stack):
        ip, *callers = (KERNEL[name] + 1 if name in KERNEL else self.test.address(name)
                        for name in reversed(stack.split(";")))
        return {"ip": ip, "callers": callers}

    def arrive(self, tid, ms):
        self.data.switch(PID, tid=tid, out=False, time=at(ms))

    def compute(self, tid, start, end, stack):
        for ms in range(start + 1, end + 1):
            self.data.sample(PID, tid=tid, event=CLOCK, time=at(ms), period=MS, **self.place(stack))

    def run(self, tid, start, end, stack):
        self.arrive(tid, start)
        self.compute(tid, start, end, stack)

    def leave(self, tid, ms, stack, preempted=False, futex=0, value=2, timeout=0):
        if futex:
            self.data.hit(FUTEX, PID, futex, 128, value, timeout, tid=tid, time=at(ms))
        self.data.hit(SWITCH, PID, tid, int(not preempted), 0, tid=tid, time=at(ms),
                      **self.place(stack + ";schedule"))
        self.data.switch(PID, tid=tid, out=True, preempted=preempted, time=at(ms))

    def wake(self, tid, ms, stack, other):
        self.data.hit(WAKING, PID, other, tid=tid, time=at(ms), **self.place(stack))

    def exit(self, tid, ms):
        self.data.exit(PID, tid=tid, time=at(ms))


def contention(test):
    """`app` waits 30 ms for the lock of `holder`, who naps with it. `idle` never runs."""
    threads = Threads(test, holder=11, idle=12)
    threads.run(PID, 0, 10, "main;parse")
    threads.leave(PID, 10, "main;parse;futex_wait", futex=0x5000)
    threads.run(11, 0, 5, "main;eval")
    threads.leave(11, 5, "main;eval;do_nanosleep")
    threads.run(11, 30, 40, "main;eval")
    threads.wake(11, 40, "main;emit;futex_wake", PID)
    threads.exit(11, 40)
    threads.run(PID, 44, 50, "main;leaf")
    threads.exit(PID, 50)
    return threads
