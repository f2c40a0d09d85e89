"""Usage: intel_pt.py OUTPUT SCALE

Writes an Intel PT trace of SCALE times 100 million instructions, and its program beside it. The
program is made up: 600 functions in layers, with loops, indirect calls and branches that go by
chance. One stretch of its run is simulated, and then repeated with later times.
"""
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.ptwriter import MTC_TICKS, PID, START, Code, TracedRecording  # noqa: E402

LAYERS, WIDTH = 10, 60


def function(layer: int, chance: random.Random) -> str:
    def callee() -> str:
        return f"f{layer + 1}_{chance.randrange(WIDTH)}"

    statements = ["work 3"]
    for part in range(chance.randrange(2, 7)):
        statements += [f"start{part}: work {chance.randrange(1, 8)}",
                       f"maybe end{part} {chance.choice([3, 10, 50, 90, 97])}",
                       f"work {chance.randrange(1, 8)}"]
        if layer + 1 < LAYERS and chance.random() < 0.65:
            statements.append(f"call {callee()}" if chance.random() < 0.8
                              else f"pick {callee()} {callee()} {callee()}")
        elif chance.random() < 0.5:
            statements.append(f"loop start{part} {chance.randrange(2, 12)}")
        statements.append(f"end{part}: work 1")
    return "; ".join([*statements, "ret"])


def main() -> None:
    output, chance = Path(sys.argv[1]).resolve(), random.Random(1)
    first_layer = " ".join(f"f0_{number}" for number in range(WIDTH))
    code = Code(main=f"again: pick {first_layer}; loop again 600; syscall",
                **{f"f{layer}_{number}": function(layer, chance)
                   for layer in range(LAYERS) for number in range(WIDTH)})
    data = TracedRecording(code.write(output.with_name("traced")), per_cpu=True)
    steps = code.run()[:-1]
    steps[-1] = steps[-1]._replace(target=steps[0].ip)  # so that it goes round again
    buffer = data.buffer(psb_every=16384)
    data.kernel_record(12, data.pack("ii", PID, PID), PID, time=START - 500)
    buffer.trace(steps, interrupt_every=250_000)
    # MTC packets then read the same in each repeat.
    buffer.wait(-(buffer.now - START) % (256 * MTC_TICKS))
    buffer.flush()
    stretch, stamps, length = buffer.data, buffer.stamps, buffer.now - START
    for repeat in range(-int(-float(sys.argv[2]) * 1e8 // len(steps))):
        buffer.data = bytearray(stretch)
        for at, time in stamps:
            packets = buffer.clock_packets(time + repeat * length)
            buffer.data[at:at + len(packets)] = packets
        buffer.now = START + (repeat + 1) * length
        data.flush(buffer)
        data.finished_round()
    data.write(output)


if __name__ == "__main__":
    main()
