"""Source lines in the files that `perf inject --jit` writes, one for each function."""
from support.harness import TestCase
from support.perfwriter import Recording
from support.scene import PID

# A unit that has only a line program, which defines its file itself and has two rows.
SOURCE = """
    .text
    .globl f
    .type f, @function
f:  .skip {size}
    .size f, . - f
    .section .debug_abbrev
    .byte 1, 0x11, 1, 0x10, 6, 0, 0, 0
    .section .debug_info
    .4byte 12
    .2byte 2
    .byte 0, 0, 0, 0, 8, 1, 0, 0, 0, 0
    .section .debug_line
    .4byte 2f - 1f
1:  .2byte 2
    .4byte 19
    .byte 1, 1, -5, 242, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0
    .byte 0, 9, 2
    .8byte f + {first}
    .byte 0, 4f - 3f
3:  .byte 3
    .asciz "/src/{name}"
    .byte 0, 0, 0
4:  .byte 3, 2, 1, 2, 8, 3, 2, 1, 0, 1, 1
2:
"""


class Injected(TestCase):
    def lines(self, offsets, **shape):
        program = self.compile(SOURCE.format(**shape), "-shared", "-nostdlib", suffix=".s")
        data = Recording()
        program.map_into(data, PID)
        for period, offset in enumerate(offsets, 1):
            data.sample(PID, program.start("f") + offset, period=period)
        return self.periods(data, "srcline")

    def test_rows_in_their_place_and_64_bytes_late(self):
        for first, size in (0, 32), (64, 32), (66, 32), (64, 200):
            self.assertEqual(self.lines([0, 31], name="a.c", first=first, size=size),
                             {"a.c:3": 1, "a.c:5": 2})

    def test_the_jvm_is_never_late(self):
        self.assertEqual(self.lines([70, 72], name="A.java", first=64, size=200),
                         {"A.java:3": 1, "A.java:5": 2})
