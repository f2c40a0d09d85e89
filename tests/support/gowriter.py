"""Writes the table that Go's runtime keeps of its functions."""
import struct


def table(version, start):
    """A 64-bit table of one function, main.f, whose 8 bytes are on lines 7 and 9 of f.go.

    Its frame is empty on the first of them, and 16 bytes on the second.
    """
    magic = {2: 0xfffffffb, 16: 0xfffffffa, 18: 0xfffffff0, 20: 0xfffffff1}[version]
    # The same offsets serve every version, as all the parts start with the header.
    name, file, files, lines, units, index, record = 100, 110, 120, 130, 140, 160, 200
    frames = 150
    entry = "Q" if version < 18 else "I"
    first = start if version < 18 else 0
    if version == 2:
        words = struct.pack("<4QI", 1, start, record, start + 8, units)
    else:
        words = struct.pack(f"<{7 + (version >= 18)}Q", 1, 1, *[start] * (version >= 18),
                            0, units, 0, 0, index)
    data = bytearray(256)
    for at, part in {
        0: struct.pack("<IHBB", magic, 0, 1, 8) + words, name: b"main.f", file: b"f.go",
        files: bytes([4, 8, 0]), lines: bytes([16, 4, 4, 4, 0]), units: struct.pack("<II", 2, file),
        index: struct.pack(f"<3{entry}", first, record - index, first + 8),
        record: struct.pack(f"<{entry}6I", first, name, 0, 0, frames, files, lines),
        frames: bytes([2, 4, 32, 4, 0]),
    }.items():
        data[at:at + len(part)] = part
    return data
