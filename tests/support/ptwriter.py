"""Intel PT without the hardware: a made-up x86-64 program, its run, and the trace of that.

    code = Code(main="again: call leaf; loop again 3; syscall", leaf="work 5; ret")
    steps = code.run()
    data = TracedRecording(code.write(folder / "app"))
    buffer = data.buffer()
    buffer.trace(steps)
    data.flush(buffer)

A function is statements with semicolons between, each after an optional `label:`.

    work N            N instructions that do not branch
    call F, jump L    direct; L is a function, or a label of this one or FUNCTION.LABEL
    pick F G ...      an indirect call of one of these, by chance
    switch L M ...    likewise an indirect jump
    escape F.L        an indirect jump that leaves all calls within the innermost F, as longjmp does
    divert F          overwrites the return address with F, and returns, as a retpoline does
    loop L N          a conditional jump that is taken N - 1 times in a row
    maybe L PERCENT   one that is taken by chance
    syscall           the last that the program makes, at the end of its first function, ends it
    ret
"""
import random
import struct
from collections import namedtuple

from support.perfwriter import SOFTWARE, Event, Recording, padded

BASE, TEXT_OFFSET, PID = 0x400000, 0x1000, 10
TIP, ENABLE, DISABLE, FUP = 0x0d, 0x11, 0x01, 0x1d
PSB = b"\x02\x82" * 8
CYC, MTC, TSC, NO_COMPRESSION, BRANCHES = 1 << 1, 1 << 9, 1 << 10, 1 << 11, 1 << 13
PMU, RATIO, MTC_SHIFT, CRYSTAL_TICKS = 8, 10, 3, 40  # a tick is a nanosecond
MTC_TICKS = CRYSTAL_TICKS << MTC_SHIFT
START = 256 * MTC_TICKS * 100_000
PLAIN = [bytes.fromhex(text) for text in
         ("4801d8", "90", "488b4708", "31c0", "48c7c078563412", "c5f9efc0", "c7f800000000")]
OPCODES = {"call": b"\xe8", "jump": b"\xe9", "loop": b"\x0f\x85", "maybe": b"\x0f\x84",
           "pick": b"\xff\xd0", "switch": b"\x3e\xff\xe0", "escape": b"\xff\xe2",
           "overwrite": b"\x48\x89\x04\x24", "divert": b"\xc3", "ret": b"\xc3",
           "syscall": b"\x0f\x05"}
DIRECT = "call", "jump", "loop", "maybe"

Instruction = namedtuple("Instruction", "function kind operands code")
# `callers` are the return addresses before it runs, innermost first.
Step = namedtuple("Step", "ip kind end target callers")


def is_taken(step):
    return step.kind not in ("work", "overwrite", "syscall") and (
        step.kind not in ("loop", "maybe") or step.target != step.end)


class Code:
    def __init__(self, base=BASE, **functions):
        self.base, self.instructions, self.labels, self.sizes = base, {}, {}, {}
        at = base + TEXT_OFFSET
        for name, body in functions.items():
            self.labels[name] = at
            for statement in body.split(";"):
                label, _, rest = statement.rpartition(":")
                kind, *operands = rest.split()
                self.labels[f"{name}.{label.strip()}"] = at
                for kind in ([kind] * int(operands[0]) if kind == "work"
                             else ["overwrite", kind] if kind == "divert" else [kind]):
                    code = (OPCODES[kind] + bytes(4 * (kind in DIRECT)) if kind != "work"
                            else PLAIN[len(self.instructions) % len(PLAIN)])
                    self.instructions[at] = Instruction(name, kind, operands, code)
                    at += len(code)
            self.sizes[name] = at - self.labels[name]

    def address(self, name, function=""):
        return self.labels.get(f"{function}.{name}") or self.labels[name]

    def function(self, address):
        return self.instructions[address].function

    def text(self):
        return b"".join(
            code[:-4] + struct.pack("<i", self.address(operands[0], function) - at - len(code))
            if kind in DIRECT else code
            for at, (function, kind, operands, code) in self.instructions.items())

    def elf(self):
        text, start = self.text(), self.base + TEXT_OFFSET
        names = "\0".join(["", ".text", ".symtab", ".strtab", *self.sizes, ""]).encode()

        def name_at(name):
            return names.index(f"\0{name}\0".encode()) + 1

        symbols = bytes(24) + b"".join(
            struct.pack("<IBBHQQ", name_at(name), 0x12, 0, 1, self.labels[name], size)
            for name, size in self.sizes.items())
        body, sections = b"", bytes(64)
        for name, kind, flags, contents, link, entry in (
                (".text", 1, 6, text, 0, 0), (".symtab", 2, 0, symbols, 3, 24),
                (".strtab", 3, 0, names, 0, 0)):
            sections += struct.pack("<IIQQQQIIQQ", name_at(name), kind, flags, flags and start,
                                    TEXT_OFFSET + len(body), len(contents), link, kind == 2,
                                    1, entry)
            body += padded(contents)
        head = struct.pack("<16sHHIQQQI6H", b"\x7fELF\2\1\1", 2, 62, 1, start, 64,
                           TEXT_OFFSET + len(body), 0, 64, 56, 1, 64, 4, 3)
        head += struct.pack("<II6Q", 1, 5, TEXT_OFFSET, start, start, len(text), len(text), 0x1000)
        return head.ljust(TEXT_OFFSET, b"\0") + body + sections

    def write(self, path):
        path.write_bytes(self.elf())
        self.path = path
        return self

    def map_into(self, data, pid=PID, **options):
        data.mmap2(pid, self.base + TEXT_OFFSET, sum(self.sizes.values()) + 0xfff & ~0xfff,
                   self.path, TEXT_OFFSET, **options)

    def run(self, first=None, seed=1):
        """Every instruction that runs from the function `first`, until that ends."""
        first = first or next(iter(self.sizes))
        ip, callers, rounds, steps, chance = self.labels[first], (), {}, [], random.Random(seed)
        while ip:
            function, kind, operands, code = self.instructions[ip]
            target = end = ip + len(code)
            before = callers
            if kind == "loop":
                rounds[ip] = (rounds.get(ip, 0) + 1) % int(operands[1])
                target = self.address(operands[0], function) if rounds[ip] else end
            elif kind == "maybe" and chance.random() * 100 < int(operands[1]):
                target = self.address(operands[0], function)
            elif kind in ("call", "jump", "pick", "switch", "escape", "divert"):
                target = self.address(chance.choice(operands), function)
            elif kind == "ret":
                target = callers[0] if callers else 0
            elif kind == "syscall" and end == self.labels[first] + self.sizes[first]:
                target = 0
            if kind in ("call", "pick"):
                callers = end, *callers
            elif kind in ("ret", "divert"):
                callers = callers[1:]
            elif kind == "escape":
                functions = list(map(self.function, callers))
                callers = callers[functions.index(self.function(target)) + 1:]
            steps.append(Step(ip, kind, end, target, before))
            ip = target
        return steps


class Buffer:
    """What one processor writes. An instruction takes a nanosecond, and `times` has each one's."""

    def __init__(self, config, index, cpu, tid, psb_every=512, defers_tips=False, long_tnt=False):
        self.config, self.index, self.cpu, self.tid = config, index, cpu, tid
        self.psb_every, self.defers_tips = psb_every, defers_tips
        self.most_bits = 47 if long_tnt else 6
        self.data, self.written, self.last_psb = bytearray(), 0, -psb_every
        self.bits, self.deferred, self.returns, self.last_ip = [], b"", [], 0
        self.now = self.last_cycle = START
        self.times, self.stamps = [], []

    def flush(self):
        if self.bits:
            value = int("".join(["1", *self.bits]), 2)
            self.data += (bytes([value << 1]) if len(self.bits) <= 6
                          else b"\x02\xa3" + value.to_bytes(6, "little"))
        self.data += self.deferred
        self.bits, self.deferred = [], b""

    def put(self, packet):
        self.flush()
        self.data += packet

    def bit(self, is_set):
        self.bits.append("01"[is_set])
        if len(self.bits) == self.most_bits:
            self.flush()

    def cycles(self):
        count, self.last_cycle = self.now - self.last_cycle, self.now
        if self.config & CYC:
            packet, count = [count % 32 << 3 | (count >= 32) << 2 | 3], count >> 5
            while count:
                packet.append(count % 128 << 1 | (count >= 128))
                count >>= 7
            self.put(bytes(packet))

    def address(self, header, ip, may_wait=False):
        if header != FUP:
            self.cycles()
        same_bits = 64 - ((ip or 0) ^ self.last_ip).bit_length()
        form, size = ((0, 0) if ip is None else (1, 2) if same_bits >= 48
                      else (2, 4) if same_bits >= 32 else (3, 6))
        packet = bytes([form << 5 | header]) + (ip or 0).to_bytes(8, "little")[:size]
        self.last_ip = ip or self.last_ip
        if may_wait and self.defers_tips and self.bits:
            self.deferred += packet
        else:
            self.put(packet)

    def wait(self, ticks):
        end = self.now + ticks
        while self.config & MTC and (due := (self.now // MTC_TICKS + 1) * MTC_TICKS) <= end:
            self.now = due
            self.cycles()
            self.put(bytes([0x59, due // MTC_TICKS % 256]))
        self.now = end

    def timestamp(self):
        self.cycles()
        if self.config & TSC:
            self.put(b"\x19")
            self.stamps.append((len(self.data), self.now))
            self.put(self.clock_packets(self.now))

    def clock_packets(self, now):
        """What follows the header of a TSC packet."""
        crystal, rest = divmod(now, CRYSTAL_TICKS)
        alignment = b"\x02\x73" + struct.pack("<HxH", crystal % 65536, rest)
        return now.to_bytes(7, "little") + (alignment if self.config & MTC else b"")

    def synchronise(self, ip=None):
        self.put(PSB)
        self.last_ip, self.returns, self.last_psb = 0, [], self.written + len(self.data)
        self.timestamp()
        self.put(bytes([2, 3, RATIO, 0, 0x99, 1]))
        if ip:
            self.address(FUP, ip)
        self.put(b"\x02\x23")

    def is_due(self):
        return self.written + len(self.data) - self.last_psb >= self.psb_every

    def enable(self, ip):
        if self.is_due():
            self.synchronise()
        self.timestamp()
        self.address(ENABLE, ip)

    def interrupt(self, ip):
        self.address(FUP, ip)
        self.address(DISABLE, None)

    def overflow(self, ip):
        self.put(b"\x02\xf3")
        self.last_ip, self.returns = 0, []
        self.address(FUP, ip)

    def take(self, step):
        self.wait(1)
        self.times.append(self.now)
        if step.kind in ("call", "pick"):
            self.returns = [*self.returns[-63:], step.end]
        if step.kind in ("loop", "maybe"):
            self.bit(step.target != step.end)
        elif step.kind in ("ret", "divert"):
            is_foreseen = self.returns and self.returns.pop() == step.target
            if is_foreseen and not self.config & NO_COMPRESSION:
                self.bit(True)
            else:
                self.address(TIP, step.target)
        elif step.kind in ("pick", "switch", "escape"):
            self.address(TIP, step.target, may_wait=True)

    def follow(self, steps, interrupt_every=0):
        """While tracing is on, which it stays unless the program ends."""
        for number, step in enumerate(steps, 1):
            self.take(step)
            if step.kind == "syscall":
                self.address(DISABLE, None)
            elif interrupt_every and number % interrupt_every == 0:
                self.interrupt(step.target)
            else:
                if self.is_due():
                    self.synchronise(step.target)
                continue
            if step.target:
                self.wait(1000)
                self.enable(step.target)

    def trace(self, steps, **options):
        """A turn on the processor."""
        self.enable(steps[0].ip)
        self.follow(steps, **options)
        if steps[-1].target:
            self.interrupt(steps[-1].target)


class TracedRecording(Recording):
    """As `perf record -e intel_pt//u` makes it. The process PID has just begun to run `code`."""

    def __init__(self, code, config=TSC | MTC, per_cpu=False, snapshots=False, kernel=False,
                 more_events=(), **options):
        fields = "identifier ip tid" + " time" * bool(config & TSC) + " cpu" * per_cpu
        flags = "sample_id_all" + " exclude_kernel exclude_hv" * (not kernel)
        super().__init__(Event("intel_pt//", fields, PMU, config | BRANCHES | 1 | MTC_SHIFT << 14,
                               flags=flags),
                         Event("dummy:u", fields, SOFTWARE, 9,
                               flags=flags + " context_switch" * per_cpu),
                         *more_events, **options)
        self.config, self.per_cpu, self.buffer_count = config, per_cpu, 0
        self.raw(70, self.pack("II17Q", 1, 0, PMU, 0, 1, 0, 1, TSC, NO_COMPRESSION, 2 * per_cpu,
                               snapshots, per_cpu, MTC, 15 << 14, CRYSTAL_TICKS, 1, CYC, RATIO, 0))
        self.feature(18, self.words(0))  # an empty index, by which perf knows of the trace
        self.comm(PID, "app", exec=True, time=START - 2000)
        code.map_into(self, time=START - 1000)

    def buffer(self, tid=PID, **options):
        """Of the next CPU, or else of the thread."""
        index, self.buffer_count = self.buffer_count, self.buffer_count + 1
        return Buffer(self.config, index, index if self.per_cpu else -1, tid, **options)

    def add_trace(self, buffer, data, offset):
        self.raw(71, self.pack("3QIiiI", len(padded(data)), offset, buffer.now, buffer.index,
                               buffer.tid, buffer.cpu, 0), after=padded(data))

    def flush(self, buffer, is_truncated=False):
        """Moves what the buffer holds into the recording."""
        buffer.flush()
        self.kernel_record(11, self.words(buffer.written, len(buffer.data), is_truncated), PID,
                           buffer.tid, time=buffer.now, cpu=max(buffer.cpu, 0))
        self.add_trace(buffer, bytes(buffer.data), buffer.written)
        buffer.written += len(buffer.data)
        buffer.data, buffer.stamps = bytearray(), []

    def turn(self, buffer, tid, steps, pid=PID, **options):
        """Traces the steps on the buffer's CPU, between records of a switch."""
        self.switch(pid, tid=tid, out=False, time=buffer.now, cpu=max(buffer.cpu, 0))
        buffer.wait(100)
        buffer.trace(steps, **options)
        buffer.wait(100)
        self.switch(pid, tid=tid, out=True, time=buffer.now, cpu=max(buffer.cpu, 0))
        buffer.wait(100)
