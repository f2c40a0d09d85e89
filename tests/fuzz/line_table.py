"""A program of two sequences, one of them removed, under each version of the header."""
import struct

PROGRAM = bytes.fromhex("000902 0010000000000000 01 14 2f 0402 037f 0210 01 08 090400 0503 06 01"
                        "0208 000101 000502 00000000 13 21 000101")


def seeds(folder):
    for version in 2, 4, 5:
        header = bytes([1] * (2 + (version >= 4))
                       + [251, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])
        for escape, length in (b"", "<I"), (b"\xff" * 4, "<Q"):
            unit = (struct.pack("<H", version) + b"\x08\0" * (version >= 5)
                    + struct.pack(length, len(header)) + header + PROGRAM)
            yield escape + struct.pack(length, len(unit)) + unit
