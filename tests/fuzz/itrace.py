"""Short traces in each encoding, each behind the program that it is of."""
import struct
from pathlib import Path

from support.ptwriter import CYC, MTC, NO_COMPRESSION, PID, START, TSC, Code, TracedRecording
from support.traced import PROGRAM


def seeds(folder):
    code = Code(**PROGRAM)
    code.path, elf, steps = Path("/app"), code.elf(), code.run()[:600]
    for number, config in enumerate([NO_COMPRESSION, TSC, TSC | MTC, TSC | MTC | CYC] * 2):
        data = TracedRecording(code, config, per_cpu=number > 4, snapshots=number == 2)
        buffer = data.buffer(psb_every=80, long_tnt=number % 2, defers_tips=number == 1)
        data.fork(20, PID, time=START + 100)
        data.turn(buffer, PID, steps[:300], interrupt_every=70)
        data.flush(buffer, is_truncated=number == 3)
        buffer.synchronise(steps[300].ip)
        buffer.overflow(steps[400].ip)
        buffer.follow(steps[400:])
        data.flush(buffer)
        data.exit(PID, time=buffer.now)
        yield struct.pack("<HB", len(elf), number) + elf + data.to_bytes()
