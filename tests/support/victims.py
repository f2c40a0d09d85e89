"""Sound recordings for scripts/mutate to damage, each in a folder with its `symfs`.

To keep them for a long run: cd tests && python3 -m support.victims FOLDER
"""
import random
import sys
from pathlib import Path

from support.machines import AARCH64, ARM, DUMPS, I386, PID, S390X, STACK, X86_64
from support.perfwriter import Branch, Event, Recording
from support.programs import Program, output_of
from support.tracing import Tracepoint, TraceRecording

MODULE = 0xffffffffc0400000
SOURCE = """\
#define INLINE static inline __attribute__((always_inline))
void outside(volatile int *);
namespace shapes {
template <int N> INLINE void step(volatile int *n) { if (*n > N) outside(n); *n += N; }
INLINE void walk(volatile int *n) { for (int i = 0; i < *n; i++) step<3>(n); step<5>(n); }
template <class T> __attribute__((noinline)) T leaf(volatile int *n) { walk(n); return *n; }
}
int middle(volatile int *n) { volatile int a[*n]; shapes::walk(a); return shapes::leaf<long>(n); }
int top(volatile int *n) { return *n ? shapes::leaf<char>(n) + middle(n) : 0; }
"""
GCC = "g++ -O2 -g -fPIC app.cc -o app"
SHARED = "-shared -nostdlib -Wl,--build-id,-z,noseparate-code"


def clang(machine, flags):
    return machine, [f"clang++ --target={machine.target} -O2 -g -fPIC -fuse-ld=lld app.cc -o app "
                     f"{SHARED} {flags}"]


BUILDS = {
    "plain": (X86_64, [f"{GCC} {SHARED}"]),
    "zlib": (X86_64, [f"{GCC} {SHARED} -gdwarf-4 -gz -fno-asynchronous-unwind-tables "
                      "-fno-exceptions"]),
    "zstd": (X86_64, [f"{GCC} {SHARED}", "objcopy --compress-debug-sections=zstd app"]),
    "debuglink": (X86_64, [f"{GCC} {SHARED}", "objcopy --only-keep-debug app app.debug",
                           "objcopy --strip-all --add-gnu-debuglink=app.debug app"]),
    "dwo": (X86_64, [f"{GCC} {SHARED} -gsplit-dwarf"]),
    "dwp": (X86_64, [f"{GCC} {SHARED} -gsplit-dwarf -gdwarf-4", "dwp -e app", "rm app.dwo"]),
    "module": (X86_64, [f"{GCC} -c -fno-PIC -fno-weak"]),
    "i386": clang(I386, "-gdwarf-4"),
    "aarch64": clang(AARCH64, "-gsplit-dwarf"),
    "arm": clang(ARM, "-mthumb"),
    "s390x": (S390X, [f"clang++ --target={S390X.target} -O2 -g -c -fno-PIC app.cc -o app"]),
}


def code_addresses(program):
    return [program.base + address + at for _, address, size in program.code_segments
            for at in range(max(0, size - 1200), size, 6)]


def record_program(machine, program):
    """Samples all over the code, with stacks that are full of return addresses."""
    numbers, chance = range(max(machine.pc + 1, 12)), random.Random(1)
    data = Recording(Event(fields=DUMPS, regs_user=2**len(numbers) - 1, stack_user=256),
                     arch=machine.uname, big_endian=machine.big_endian)
    program.map_into(data, PID, "/app")
    addresses = code_addresses(program)
    for pc in addresses:
        registers = [pc if number in (machine.pc, machine.link) else STACK for number in numbers]
        stack = data.pack("32Q" if machine.word == 8 else "32I", *chance.choices(addresses, k=32))
        data.sample(PID, pc, chain=[], regs_user=registers, stack=stack, abi=machine.word // 4)
    return data


def record_module(machine):
    data = Recording(Event(fields="ip tid time period callchain"), arch=machine.uname,
                     big_endian=machine.big_endian)
    data.module(MODULE, 0x4000, "/app.ko")
    for at in range(0, 600, 6):
        data.sample(PID, MODULE + at, callers=[MODULE + 600 - at])
    return data


def write_build(folder, name):
    machine, commands = BUILDS[name]
    symfs = folder / name / "symfs"
    symfs.mkdir(parents=True)
    (symfs / "app.cc").write_text(SOURCE)
    for command in commands:
        output_of(*command.split(), cwd=symfs)
    (symfs / "app.cc").unlink()
    if " -c " in commands[0]:
        (symfs / "app").rename(symfs / "app.ko")
        data = record_module(machine)
    else:
        data = record_program(machine, Program(symfs / "app", 0x10000000))
    return data.write(folder / name / "perf.data")


def busy_recording(**options):
    """A little of most kinds of record and field."""
    common = "identifier ip tid time cpu period callchain "
    call = Tracepoint("demo:call", [("int result", "i"), ("__data_loc char[] path", "I")],
                      '"%s = %d", __get_str(path), REC->result')
    data = TraceRecording(
        Event(fields=common + "read", read_format="group id"),
        Event("loads", common + "addr weight data_src branch_stack cgroup"), call, **options)
    data.group(0, 2)
    data.feature("cmdline", ["perf", "record"])
    data.build_id("/app", bytes(range(20)))
    data.kernel_map(0xffffffff81000000, 0x100000)
    data.module(MODULE, 0x4000, "/app.ko")
    data.ksymbol(MODULE + 0x8000, 64, "bpf_prog_filter")
    data.cgroup(1, "/jobs")
    data.comm(PID, "app", exec=True)
    data.mmap2(PID, 0x1000, 0x4000, "/app")
    for pid in range(PID + 1, PID + 4):
        data.fork(pid, PID)
        data.sample(pid, 0xffffffff81001010, callers=[MODULE, 0x1200],
                    read=[(100, pid), (101, 2 * pid)])
        data.switch(pid, out=True)
        data.switch(pid, out=False)
        data.sample(pid, 0x1100, event=1, branches=[Branch(0x1100, 0x1200)], weight=9, cgroup=1)
        data.hit(2, pid, -2, "/etc/hosts")
        data.lost(3)
        data.exit(pid)
        data.finished_round()
    return data


def write_layouts(folder):
    data = busy_recording()
    return [data.write(folder / "file"), data.write(folder / "pipe", "pipe"),
            data.write(folder / "killed", "killed"), data.write(folder / "zstd.data", compress=81),
            data.write(folder / "directory", "directory"),
            busy_recording(big_endian=True).write(folder / "big-endian")]


if __name__ == "__main__":
    for build in BUILDS:
        write_build(Path(sys.argv[1]), build)
    write_layouts(Path(sys.argv[1]))
