"""Inputs that are extreme in one respect, of any size `n`, and the commands to run on them."""
import gzip

from support.perfwriter import Event, Recording
from support.pprofwriter import Pprof, message

FIELDS = "ip tid time cpu period callchain"
CODE, PAGE = 0x10000, 0x1000
FRAMES_PER_RECORD = 8000

COMMANDS = """
    report -g none --no-children
    report --children -g none
    report --children --max-stack 50
    report -g callee --no-children -s pid,dso,sym
    report -g fractal,0 -s comm
    report -g folded -s dso
    report --format json
    report --header --stats
    script
    script --show-mmap-events --show-task-events
    script --format jsonl
    data convert -f --to-json out
    stacks
    functions
    annotate
    flamegraph -o out
    heatmap -o out
    export -o out --format folded
    export -o out --format pprof
    export -o out --format speedscope
    export -o out --format firefox
    export -o out --format callgrind
    export -o out --format chrome
    export -o out --format html
    diff {0} {0}
    gate -s dso --min-share 0 --base {0} --candidate {0}
    latency
    info
    buildid-list
    evlist -v
    archive -o out.tar
""".strip().splitlines()


def arguments(command, path):
    words = [word.format(path) for word in command.split()]
    return words if "{0}" in command else [*words, "-i", str(path)]


def one_process(*events):
    data = Recording(*events or [Event(fields=FIELDS)])
    data.comm(1, "app")
    data.mmap2(1, CODE, 1 << 30, "/none/app")
    return data


def maps(n):
    """Each of its own file, and each cutting the one large map."""
    data = one_process()
    for i in range(n):
        data.mmap2(1, CODE + 2 * PAGE * (n - i), PAGE, f"/none/lib{i}.so")
        data.sample(1, CODE + 2 * PAGE * (n - i), callers=[CODE + 8])
    return data.to_bytes()


def namesakes(n):
    """Maps of files that have one name, at one address."""
    data = one_process()
    for i in range(n):
        data.mmap2(1, CODE + PAGE, PAGE, f"/none/{i}/lib.so")
        data.sample(1, CODE + PAGE, callers=[CODE + 8])
    return data.to_bytes()


def processes(n):
    data = one_process()
    for pid in range(2, n + 2):
        data.fork(pid, 1)
        data.comm(pid, f"app{pid}", exec=True)
        data.mmap2(pid, CODE, PAGE, "/none/app")
        data.mmap2(pid, CODE + PAGE, PAGE, "//anon")
        data.sample(pid, CODE + PAGE, callers=[CODE + 8])
        data.exit(pid)
    return data.to_bytes()


def fork_chain(n):
    """Each generation adds a map, and runs in that of the first."""
    data = one_process()
    for pid in range(2, n + 2):
        data.fork(pid, pid - 1)
        data.mmap2(pid, CODE + pid * PAGE, PAGE, "/none/lib.so")
        data.sample(pid, CODE + pid * PAGE, callers=[CODE + 8])
    return data.to_bytes()


def deep_stacks(n, functions=None):
    data = one_process()
    depth = min(n, FRAMES_PER_RECORD)
    for leaf in range(20):
        data.sample(1, CODE + leaf, callers=[CODE + PAGE + 16 * (i % (functions or depth))
                                             for i in range(leaf, depth)])
    return data.to_bytes()


def recursion(n):
    return deep_stacks(n, functions=3)


def deep_pprof(n, functions=None, stacks=20):
    profile, count = Pprof("samples/count"), functions or n
    profile.strings += [f"f{i}" for i in range(count)]
    for id in range(1, count + 1):
        profile.add(5, (1, id), (2, id + 2))
        profile.add(4, (1, id), (3, CODE + id), (4, message((1, id))))
    for leaf in range(stacks):
        profile.sample([1 + i % count for i in range(leaf, n)], 1)
    return gzip.compress(profile.to_bytes())


def recursive_pprof(n):
    return deep_pprof(n, functions=3)


def events(n):
    data = one_process(*(Event(f"event{i}", FIELDS + " identifier", config=i) for i in range(n)))
    for i in range(n):
        data.sample(1, CODE + i, event=i, callers=[CODE + PAGE + i])
    return data.to_bytes()


def nested_calls(n):
    """Entries and exits of one function that calls itself."""
    data = one_process(*(Event(name, "identifier ip tid time cpu period", type=2, config=i)
                         for i, name in enumerate(["probe_app:f", "probe_app:f__return"])))
    for event in 0, 1:
        for _ in range(n):
            data.sample(1, CODE, event=event)
    return data.to_bytes()


FULL_SIZES = {maps: 100_000, namesakes: 100_000, processes: 100_000, fork_chain: 100_000,
              deep_stacks: FRAMES_PER_RECORD, recursion: FRAMES_PER_RECORD, deep_pprof: 65_000,
              recursive_pprof: 65_000, events: 16_000, nested_calls: 100_000}
