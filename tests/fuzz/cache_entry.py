"""A table of two symbols, alone and as a kernel's, and the lines of an inlined call."""
import struct

SYMBOLS = (struct.pack("=5Q", 2, 3, 2, 4, 16) + struct.pack("=3Q3I4x2I", 16, 32, 48, 0, 1, 9, 0, 1)
           + struct.pack("=QQIIQQII2H4x", 16, 32, 1, 0, 32, 48, 7, 3, 7, 8)
           + b"\0f\0a.c\0_Z1gv".ljust(16, b"\0"))


def seeds(folder):
    yield SYMBOLS
    yield struct.pack("=8Q8x", 1, 2, 3, 4, 5, 0, 16, 8) + SYMBOLS
    yield (struct.pack("=4Q2I", 2, 2, 16, 32, 2, 0)
           + struct.pack("=12I", 20, 16, 0, 0, 3, 0, 22, 16, 22, 16, 5, 1)
           + bytes(16) + b"a.c\0f\0g\0")
