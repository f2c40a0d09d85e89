"""Builds perf.data files whose right answers follow from how they were built.

    data = Recording(Event("cycles", fields="ip tid time period callchain"))
    data.comm(10, "app")
    data.mmap2(10, 0x1000, 0x4000, "/bin/app")
    data.sample(10, 0x1234, period=3, callers=[0x2000])
    data.write(path)                    # or layout="pipe", layout="directory", compress=81 or 83

Records go into the file in the order of the calls. Each takes the next tick of a clock unless it
is given a `time`; a `tid` is the pid unless given. Every kernel record also takes `cpu`, `event`
(an index, for the trailer) and `mode`.
"""
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

SAMPLE_FIELDS = """ip tid time addr read callchain id cpu period stream_id raw branch_stack
    regs_user stack_user weight data_src identifier transaction regs_intr phys_addr aux cgroup
    data_page_size code_page_size weight_struct""".split()  # by bit
SAMPLE_ORDER = """identifier ip tid time addr id stream_id cpu period read callchain raw
    branch_stack regs_user stack_user weight weight_struct data_src transaction regs_intr phys_addr
    cgroup data_page_size code_page_size aux""".split()
TRAILER_ORDER = "tid time id stream_id cpu identifier".split()
READ_FIELDS = "enabled running id group lost".split()
ATTR_FLAGS = {"disabled": 0, "inherit": 1, "exclude_user": 4, "exclude_kernel": 5, "exclude_hv": 6,
              "freq": 10, "sample_id_all": 18, "exclude_host": 19, "exclude_guest": 20,
              "use_clockid": 25, "context_switch": 26, "write_backward": 27,
              "build_id": 34, "defer_callchain": 38}
FEATURES = {"tracing_data": 1, "build_id": 2, "hostname": 3, "osrelease": 4, "version": 5,
            "arch": 6, "nrcpus": 7, "cpudesc": 8, "cpuid": 9, "total_mem": 10, "cmdline": 11,
            "event_desc": 12, "branch_stack": 15, "group_desc": 17, "stat": 19, "sample_time": 21,
            "dir_format": 24, "compressed": 27, "clock_data": 29}

KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = range(1, 6)  # values of `mode`
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
HARDWARE, SOFTWARE, TRACEPOINT = range(3)
SECOND = 10**9


def mask(names, table):
    return sum(1 << table.index(name) for name in set(names.split()))


def padded(data, multiple=8):
    return data + bytes(-len(data) % multiple)


def c_string(text, multiple=8):
    return padded((text if isinstance(text, bytes) else str(text).encode()) + b"\0", multiple)


@dataclass
class Event:
    """`fields`, `read_format` and `flags` are words from the tables above."""
    name: str = "cycles"  # None for a recording that does not name its events
    fields: str = "ip tid time period"
    type: int = HARDWARE
    config: int = 0
    period: int = 1
    read_format: str = ""
    flags: str = "sample_id_all"
    precise: int = 0
    branch_sample_type: int = 0
    regs_user: int = 0
    regs_intr: int = 0
    stack_user: int = 0
    clockid: int = 0
    ids: tuple = None  # by default one id: 100 plus the event's index

    def has(self, field):
        return field in self.fields.split()


@dataclass
class Branch:
    source: int
    target: int
    mispredicted: bool = False
    cycles: int = 0


class Recording:
    def __init__(self, *events, big_endian=False, attr_size=128, arch="x86_64"):
        """Several events need `id` or `identifier` among their fields."""
        self.events = events or (Event(),)
        self.order = ">" if big_endian else "<"
        self.attr_size = attr_size
        self.records = []
        self.features = {}
        self.groups = []
        self.clock = SECOND
        self.feature("hostname", "test")
        if arch:
            self.feature("arch", arch)

    # Encoding

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def bitfields(self, *fields):
        """A word from (position, width, value) triples. Big-endian compilers fill from the top."""
        return sum(value << (64 - at - width if self.order == ">" else at)
                   for at, width, value in fields)

    def string(self, text):
        data = c_string(text, 64)
        return self.pack("I", len(data)) + data

    def ids(self, event):
        ids = self.events[event].ids
        return (100 + event,) if ids is None else ids

    def attr(self, event):
        flags = self.bitfields((15, 2, event.precise),
                               *((ATTR_FLAGS[flag], 1, 1) for flag in event.flags.split()))
        attr = self.pack("II5Q24xQQIiQ", event.type, self.attr_size, event.config, event.period,
                         mask(event.fields, SAMPLE_FIELDS), mask(event.read_format, READ_FIELDS),
                         flags, event.branch_sample_type, event.regs_user, event.stack_user,
                         event.clockid, event.regs_intr)
        return attr.ljust(self.attr_size, b"\0")[:self.attr_size]

    def encode(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def common_fields(self, pid, tid, time, cpu, event, id):
        if time is None:
            time = self.clock = self.clock + 1000
        id = self.words((self.ids(event) or (0,))[0] if id is None else id)
        return {"tid": self.pack("ii", pid, pid if tid is None else tid), "time": self.words(time),
                "cpu": self.pack("II", cpu, 0), "id": id, "identifier": id, "stream_id": id}

    # Records

    def raw(self, kind, body=b"", misc=0, after=b""):
        """Any record, as it is. `after` follows it without being counted in its size."""
        self.records.append(self.encode(kind, body, misc) + after)

    def kernel_record(self, kind, body, pid=0, tid=None, *, misc=0, mode=USER, time=None, cpu=0,
                      event=0, id=None):
        attr = self.events[event]
        if "sample_id_all" in attr.flags:
            fields = self.common_fields(pid, tid, time, cpu, event, id)
            body += b"".join(fields[name] for name in TRAILER_ORDER if attr.has(name))
        self.raw(kind, body, misc | mode)

    def task_record(self, kind, pid, tid, body, **trailer):
        head = self.pack("ii", pid, pid if tid is None else tid)
        self.kernel_record(kind, head + body, pid, tid, **trailer)

    def comm(self, pid, name, *, tid=None, exec=False, **trailer):
        self.task_record(3, pid, tid, c_string(name), misc=exec << 13, **trailer)

    def fork(self, pid, parent, *, tid=None, parent_tid=None, synthesized=False, **trailer):
        """A new thread is fork(pid, pid, tid=...)."""
        body = self.pack("4iQ", pid, parent, tid or pid, parent_tid or parent,
                         trailer.get("time", self.clock + 1000))
        self.kernel_record(7, body, parent, parent_tid, misc=synthesized << 13, **trailer)

    def exit(self, pid, *, tid=None, parent=1, **trailer):
        body = self.pack("4iQ", pid, parent, tid or pid, parent,
                         trailer.get("time", self.clock + 1000))
        self.kernel_record(4, body, pid, tid, **trailer)

    def mmap(self, pid, start, size, path, offset=0, *, tid=None, executable=True, **trailer):
        self.task_record(1, pid, tid, self.words(start, size, offset) + c_string(path),
                         misc=(not executable) << 13, **trailer)

    def mmap2(self, pid, start, size, path, offset=0, *, tid=None, executable=True, build_id=None,
              inode=0, flags=2, **trailer):
        identity = (self.pack("B3x20s", len(build_id), build_id) if build_id
                    else self.pack("IIQQ", 0, 0, inode, 0))
        body = (self.words(start, size, offset) + identity
                + self.pack("II", 5 if executable else 3, flags) + c_string(path))
        self.task_record(10, pid, tid, body, misc=(not executable) << 13 | bool(build_id) << 14,
                         **trailer)

    def kernel_map(self, start, size, symbol="_text"):
        """The kernel's image, in which `symbol` lies at `start`."""
        self.mmap(-1, start, size, f"[kernel.kallsyms]{symbol}", start, tid=0, mode=KERNEL, time=0)

    def module(self, start, size, path, time=0):
        self.mmap(-1, start, size, path, tid=0, mode=KERNEL, time=time)

    def ksymbol(self, address, size, name, *, removed=False, **trailer):
        self.kernel_record(17, self.pack("QIHH", address, size, 1, removed) + c_string(name),
                           mode=KERNEL, **trailer)

    def cgroup(self, number, path, **trailer):
        self.kernel_record(19, self.words(number) + c_string(path), **trailer)

    def lost(self, count, **trailer):
        self.kernel_record(2, self.words(self.ids(trailer.get("event", 0))[0], count), **trailer)

    def lost_samples(self, count, **trailer):
        self.kernel_record(13, self.words(count), **trailer)

    def switch(self, pid, *, out, tid=None, preempted=False, other=None, **trailer):
        """With `other`, a (pid, tid) pair, it is the CPU-wide form."""
        self.kernel_record(15 if other else 14, self.pack("ii", *other) if other else b"", pid, tid,
                           misc=out << 13 | preempted << 14, **trailer)

    def deferred(self, pid, cookie, ips, *, tid=None, **trailer):
        """The user frames of the samples whose `chain` ends in CONTEXT_DEFERRED, cookie."""
        self.kernel_record(22, self.words(cookie, len(ips), *ips), pid, tid, **trailer)

    def finished_round(self):
        self.raw(68)

    def auxtrace(self, data):
        self.raw(71, self.pack("3Q4I", len(data), 0, 0, 0, 0, 0, 0), after=data)

    def sample(self, pid, ip, *, tid=None, time=None, cpu=0, event=0, id=None, mode=None, period=1,
               callers=(), chain=None, read=(), raw=b"", branches=(), regs_user=(), regs_intr=(),
               abi=2, stack=b"", aux=b"", count=1, **numbers):
        """Adds `count` copies of a sample, with those of its fields that the event asks for.

        The chain is `ip` and then `callers`, innermost first, with markers put in; or `chain` as
        it is. An address with its top bit set is the kernel's. `read` holds (id, running total)
        pairs, and `numbers` the plain fields, such as addr, weight, data_src and cgroup.
        """
        attr = self.events[event]
        assert set(numbers) <= set(SAMPLE_FIELDS), numbers
        if chain is None:
            chain = self.marked([ip, *callers])
        encoders = {
            "read": lambda: self.read_values(attr, read),
            "callchain": lambda: self.words(len(chain), *chain),
            "raw": lambda: padded(self.pack("I", len(raw) + -(len(raw) + 4) % 8) + raw),
            "branch_stack": lambda: self.branch_stack(attr, branches),
            "regs_user": lambda: self.words(abi if regs_user else 0, *regs_user),
            "regs_intr": lambda: self.words(abi if regs_intr else 0, *regs_intr),
            "stack_user": lambda: self.sized(stack) + (self.words(len(stack)) if stack else b""),
            "aux": lambda: self.sized(aux),
        }
        fields = self.common_fields(pid, tid, time, cpu, event, id)
        numbers.update(ip=ip, period=period)
        wanted = attr.fields.split()
        body = b"".join(encoders[name]() if name in encoders
                        else fields.get(name) or self.words(numbers.get(name, 0))
                        for name in SAMPLE_ORDER if name in wanted)
        mode = (KERNEL if ip >> 63 else USER) if mode is None else mode
        self.records += [self.encode(9, body, mode)] * count

    @staticmethod
    def marked(addresses):
        chain, context = [], None
        for address in addresses:
            wanted = CONTEXT_KERNEL if address >> 63 else CONTEXT_USER
            chain += [address] if wanted == context else [wanted, address]
            context = wanted
        return chain

    def sized(self, data):
        return self.words(len(padded(data))) + padded(data)

    def read_values(self, attr, values):
        layout = attr.read_format.split()
        times = [1] * (("enabled" in layout) + ("running" in layout))
        entries = [[value] + [id] * ("id" in layout) + [0] * ("lost" in layout)
                   for id, value in values]
        if "group" in layout:
            return self.words(len(entries), *times, *sum(entries, []))
        return self.words(entries[0][0], *times, *entries[0][1:])

    def branch_stack(self, attr, branches):
        words = [len(branches)] + [0] * (attr.branch_sample_type >> 17 & 1)
        for branch in branches:
            words += [branch.source, branch.target,
                      self.bitfields((0, 1, branch.mispredicted), (1, 1, not branch.mispredicted),
                                     (4, 16, branch.cycles))]
        return self.words(*words, *[0] * len(branches) * (attr.branch_sample_type >> 19 & 1))

    # Features

    def feature(self, name, contents=b""):
        """Sets a feature, by name or number, to a string, a list of strings or bytes."""
        if isinstance(contents, str):
            contents = self.string(contents)
        elif isinstance(contents, list):
            contents = self.pack("I", len(contents)) + b"".join(map(self.string, contents))
        self.features[FEATURES.get(name, name)] = contents

    def build_id(self, path, build_id, mode=USER):
        body = self.pack("i20sB3x", -1, build_id, len(build_id)) + c_string(path, 64)
        self.features[2] = self.features.get(2, b"") + self.encode(67, body, mode | 1 << 15)

    def group(self, leader, members, name="{anon_group}"):
        """Groups `members` consecutive events, counting the one at index `leader`."""
        self.groups.append(self.string(name) + self.pack("II", leader, members))
        self.feature("group_desc", self.pack("I", len(self.groups)) + b"".join(self.groups))

    def all_features(self, compress):
        features = dict(self.features)
        if all(event.name for event in self.events):
            features[12] = self.pack("II", len(self.events), self.attr_size) + b"".join(
                self.attr(event) + self.pack("I", len(self.ids(i))) + self.string(event.name)
                + self.words(*self.ids(i)) for i, event in enumerate(self.events))
        if compress:
            features[27] = self.pack("5I", 0, 1, 1, 1, 1 << 24)
        return features

    # Layouts

    def stream(self, records, compress, payload_size=1000):
        """As with perf, one zstd stream is cut at places that have nothing to do with records."""
        data = b"".join(records)
        if not compress or not data:
            return data
        data = subprocess.run(["zstd", "-1", "--no-check"], input=data, stdout=subprocess.PIPE,
                              check=True).stdout
        payloads = (data[at:at + payload_size] for at in range(0, len(data), payload_size))
        return b"".join(self.encode(compress, payload if compress == 81
                                    else self.words(len(payload)) + padded(payload))
                        for payload in payloads)

    def magic(self):
        return self.words(int.from_bytes(b"PERFILE2", "little"))

    def file_layout(self, data, features, killed=False):
        ids, attrs = b"", b""
        for i, event in enumerate(self.events):
            attrs += self.attr(event) + self.words(104 + len(ids), 8 * len(self.ids(i)))
            ids += self.words(*self.ids(i))
        data_at = 104 + len(ids) + len(attrs)
        table, contents = b"", b""
        for _, feature in sorted(features.items()):
            table += self.words(data_at + len(data) + 16 * len(features) + len(contents),
                                len(feature))
            contents += feature
        bitmap = [sum(1 << bit % 64 for bit in features if bit // 64 == word) for word in range(4)]
        header = self.magic() + self.words(104, self.attr_size + 16, 104 + len(ids), len(attrs),
                                           data_at, 0 if killed else len(data), 0, 0, *bitmap)
        return header + ids + attrs + data + (b"" if killed else table + contents)

    def pipe_layout(self, data, features):
        head = self.magic() + self.words(16)
        for i, event in enumerate(self.events):
            head += self.encode(64, self.attr(event) + self.words(*self.ids(i)))
        for bit, contents in sorted(features.items()):
            if bit > 2:
                head += self.encode(80, self.words(bit) + contents)
        head += self.encode(80, self.words(32))
        if 1 in features:
            tracing_data = padded(features[1])
            head += self.encode(66, self.pack("II", len(tracing_data), 0)) + tracing_data
        return head + features.get(2, b"") + data

    def to_bytes(self, layout="file", compress=None):
        """`layout` is "file", "pipe", or "killed": a file whose recorder never finished it."""
        data, features = self.stream(self.records, compress), self.all_features(compress)
        if layout == "pipe":
            return self.pipe_layout(data, features)
        return self.file_layout(data, features, {"file": False, "killed": True}[layout])

    def write(self, path, layout="file", compress=None, streams=3):
        """Returns `path`. The "directory" layout deals the records out among `streams` files."""
        path = Path(path)
        if layout != "directory":
            path.write_bytes(self.to_bytes(layout, compress))
            return path
        path.mkdir()
        features = {**self.all_features(compress), 24: self.words(1)}
        (path / "data").write_bytes(self.file_layout(self.encode(82), features))
        for i in range(streams):
            (path / f"data.{i}").write_bytes(self.stream(self.records[i::streams], compress))
        return path
