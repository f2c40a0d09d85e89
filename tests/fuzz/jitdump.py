"""Loads, moves and lines in both byte orders, by the clock and by the cycle counter."""
from support.jitwriter import CODE, Dump
from support.perfwriter import SECOND


def seeds(folder):
    for order in "<>":
        for options in {}, {"flags": 1}, {"mark": 0xdeadbeef}:
            dump = Dump(order, **options)
            dump.lines(CODE, (0, 3, b"a.js"), (8, 5, b"\xff"), (80, 9, b"b.js"))
            dump.lines(CODE + 64, (64, 3, bytes(5)), (72, 5, bytes(5))).unwind("440e20")
            dump.load(SECOND, CODE + 64, "JS:*f /a.js:1:2", 3)
            dump.reuse(2 * SECOND, 3 * SECOND).load(4 * SECOND, CODE + 64, "Lp/A;f(I[[BLp/B;)V", 2)
            yield dump.move(5 * SECOND, CODE, CODE + 128, 1).bytes
