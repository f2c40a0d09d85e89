"""Small recordings with every kind of record and field, in every layout and both byte orders."""
from support.perfwriter import (CONTEXT_DEFERRED, CONTEXT_KERNEL, GUEST_USER, KERNEL, SOFTWARE,
                                Branch, Event, Recording)
from support.tracing import FIELDS, Tracepoint, TraceRecording

TEXT = 0xffffffff81000000


def with_tasks(data):
    data.kernel_map(TEXT, 0x100000)
    data.module(TEXT + 0x200000, 0x1000, "/lib/modules/ext4.ko")
    data.comm(10, "app", exec=True)
    data.mmap2(10, 0x1000, 0x4000, "/bin/app", build_id=bytes(range(20)))
    data.mmap(10, 0x8000, 0x1000, "//anon")
    data.mmap2(10, 0x9000, 0x1000, "[vdso]")
    data.fork(10, 10, tid=11)
    data.fork(12, 10)
    return data


def chains(**options):
    data = with_tasks(Recording(Event(fields="ip tid time cpu period callchain",
                                      flags="sample_id_all defer_callchain"), **options))
    data.ksymbol(TEXT + 0x300000, 0x100, "bpf_prog_0123456789abcdef_filter")
    data.sample(10, 0x1234, callers=[0x2000, 0x8010, 0x9010], period=3)
    data.sample(12, TEXT + 0x10, callers=[TEXT + 0x200010, TEXT + 0x300010, 0x2000])
    data.finished_round()
    data.sample(10, TEXT, chain=[CONTEXT_KERNEL, TEXT, CONTEXT_DEFERRED, 7])
    data.deferred(10, 7, [0x1100, 0x1200])
    data.sample(10, 0x1000, mode=GUEST_USER)
    data.lost(3)
    data.lost_samples(2)
    data.auxtrace(bytes(16))
    data.exit(12)
    return data


def described(**options):
    data = with_tasks(Recording(Event(None, type=SOFTWARE, flags=""), attr_size=96, **options))
    for name in "osrelease", "version", "cpudesc", "cpuid":
        data.feature(name, "6.1")
    data.feature("cmdline", ["perf", "record", "app"])
    data.feature("nrcpus", data.pack("II", 2, 2))
    data.feature("total_mem", data.words(1 << 20))
    data.feature("sample_time", data.words(1, 2))
    data.feature("clock_data", data.pack("IIQQ", 1, 1, 10**18, 10**9))
    for number in 13, 14, 16, 20, 22, 23, 25, 26, 28, 30, 31:
        data.feature(number, data.pack("I", 1) + data.string("0-1") + data.words(1, 1))
    data.build_id("/bin/app", bytes(range(20)))
    data.build_id("[kernel.kallsyms]", bytes(range(1, 21)), KERNEL)
    data.sample(10, 0x1234)
    return data


def topology(**options):
    data = described(**options)
    pack, string = data.pack, data.string
    cpus = pack("I", 1) + string("0-1")
    data.feature(13, 2 * cpus + pack("4I", 4, 0, 5, 1) + cpus + pack("II", 2, 3))
    data.feature(14, pack("IIQQ", 1, 0, 900, 100) + string("0-1,4"))
    data.feature(20, pack("6I", 1, 1, 1, 64, 64, 12) + b"".join(map(string, ("Data", "48K", "0"))))
    data.feature(22, data.words(1, 1 << 27, 1, 0, 65, 65, 7, 1))
    data.feature(30, pack("I", 1) + string("cpu_core") + string("0-1"))
    return data


def updated(**options):
    data = with_tasks(Recording(**options))
    info = data.pack("II8s72xQQII", 1, 7, b"tag", 0, 8, 1, 1).ljust(128, b"\0")
    arrays = data.pack("QI", TEXT + 0x300000, 0x100)
    data.feature(25, data.pack("IIIQ", 1, len(info), len(arrays), 0) + info + arrays)
    data.raw(78, data.words(2, 100) + b"renamed\0")
    data.raw(79, data.words(10, 3, 5, 0, 2**56 - 1, 1))
    data.mmap2(10, 0xa000, 0x1000, "/tmp/jit-10.dump")
    data.comm(10, "other", exec=True)
    data.sample(10, TEXT + 0x300010, period=2**63, count=2)
    return data


def dumps(arch, registers, **options):
    event = Event(fields="ip tid time callchain regs_user stack_user regs_intr", regs_intr=3,
                  regs_user=registers, stack_user=64)
    data = with_tasks(Recording(event, arch=arch, **options))
    values = [0x1100 + 8 * i for i in range(bin(registers).count("1"))]
    for ip in 0x1234, TEXT:
        data.sample(10, ip, regs_user=values, regs_intr=[1, 2],
                    stack=data.words(*range(0x1140, 0x11c0, 16)))
    return data


def branches(**options):
    data = with_tasks(Recording(Event(fields="ip tid time period callchain branch_stack",
                                      branch_sample_type=1 << 17 | 1 << 11 | 9), **options))
    data.feature("branch_stack")
    data.sample(10, 0x1234, branches=[Branch(0x1100, 0x1200, True, 4), Branch(0x1300, TEXT)])
    return data


def groups(**options):
    fields = "identifier ip tid time addr read weight data_src phys_addr cgroup data_page_size aux"
    data = with_tasks(Recording(*(Event(name, fields, config=i, read_format="enabled id group lost")
                                  for i, name in enumerate(["cycles", "instructions"])), **options))
    data.group(0, 2)
    data.cgroup(5, "/user")
    for total in 10, 30:
        data.sample(10, 0x1234, read=[(100, total), (101, 2 * total)], addr=0x8010, weight=total,
                    data_src=0x68100142, cgroup=5, aux=bytes(8))
    return data


def switches(**options):
    switch = Tracepoint(
        "sched:sched_switch",
        [("char prev_comm[8]", "8s"), ("pid_t prev_pid", "i"), ("long prev_state", "q"),
         ("pid_t next_pid", "i"), ("__data_loc char[] name", "I")],
        '"%s %d %lx %s", REC->prev_comm, REC->prev_pid, REC->prev_state, __get_str(name)',
        FIELDS + " callchain")
    data = with_tasks(TraceRecording(switch, **options))
    data.hit(0, 10, "app", 10, 1, 12, "name", ip=TEXT, callers=[0x1234])
    data.switch(10, out=True)
    data.switch(10, out=False, other=(12, 12))
    data.hit(0, 12, "app", 12, 0, 10, "name", ip=TEXT)
    return data


def seeds(folder):
    for big_endian in False, True:
        recordings = [make(big_endian=big_endian)
                      for make in (chains, described, topology, updated, branches, groups,
                                   switches)]
        recordings += [dumps(arch, registers, big_endian=big_endian) for arch, registers in
                       (("x86_64", 0xff0fff), ("aarch64", 2**33 - 1), ("armv7l", 0xffff))]
        for data in recordings:
            yield from (data.to_bytes(layout) for layout in ("file", "pipe"))
        yield recordings[0].to_bytes("killed")
        yield recordings[0].to_bytes("file", compress=81)
        yield recordings[0].to_bytes("pipe", compress=83)
