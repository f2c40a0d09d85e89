"""Recordings of memory accesses, as `perf c2c record` makes them on a machine that can."""
from support.perfwriter import Event, Recording

FIELDS = "ip tid time addr cpu period weight data_src"
LOAD, STORE = 2, 4
HIT, MISS, L1, LFB, L2, L3, RAM, FAR_RAM, FAR_CACHE, IO, UNCACHED = (
    1 << 5 + bit for bit in (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 13))
NO_LEVEL = 1 << 5
SNOOP_HIT, HITM, LOCKED, REMOTE, PEER = 4 << 19, 16 << 19, 2 << 24, 1 << 37, 2 << 38
BY_DATA, BY_ADDRESS = 2 << 40, 4 << 40

LOCAL_HITM, REMOTE_HITM = LOAD | HIT | L3 | HITM, LOAD | HIT | FAR_CACHE | HITM
L1_LOAD, L1_STORE = LOAD | HIT | L1, STORE | HIT | L1


def memory_recording(nodes=("0-1", "2-3"), cpus=4, more="", node_blocks=None):
    """`nodes` has the CPUs of each NUMA node, and `node_blocks` its blocks of 1 MiB, as bits."""
    data = Recording(Event("cpu/mem-loads/P", f"{FIELDS} {more}"))
    data.feature("nrcpus", data.pack("II", cpus, cpus))
    if nodes:
        data.feature(14, data.pack("I", len(nodes)) + b"".join(
            data.pack("IQQ", node, 0, 0) + data.string(listed)
            for node, listed in enumerate(nodes)))
    if node_blocks:
        data.feature(22, data.words(1, 1 << 20, len(node_blocks)) + b"".join(
            data.words(node, 64, 64, blocks) for node, blocks in enumerate(node_blocks)))
    return data
