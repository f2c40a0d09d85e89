"""An index with every form of entry, and every kind of instruction."""
import struct

from support.elfwriter import ARM, ENTRY, SPACING, elf

INLINE = 1, 0x80a8b0b0, 0x80978408, 0x800141b0, 0x80b108b0, 0x80b9d1ab
TABLE = [0x8102b281, 0x01c901b3, 0x128c00b0], [0x1234, 0x01c80284, 0x08b0b0b0], [0x808800b0]


def seeds(folder):
    distances = [SPACING + 12 * i - 8 * (len(INLINE) + i) - 4 for i in range(len(TABLE))]
    index = [word for i, second in enumerate([*INLINE, *distances])
             for word in (ENTRY + 12 * i - SPACING - 8 * i, second)]
    for order in "<>":
        yield elf(ARM, {".ARM.exidx": struct.pack(f"{order}{len(index)}I", *index),
                        ".ARM.extab": struct.pack(f"{order}7I", *sum(TABLE, []))}, order)
