"""Writes the feature sections in which simpleperf and hiperf store symbols.

Symbols are (start, size, name). The code at `offset` in the file has `address` among them.
"""
import struct

KERNEL, MODULE, ELF, DEX, MAP = range(5)  # simpleperf's types of file


def sized(data):
    return struct.pack("<I", len(data)) + data


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, bytes):
        return varint(number << 3 | 2) + varint(len(value)) + value
    return varint(number << 3) + varint(value) if value else b""


def simpleperf_file(path, symbols, kind=ELF, address=0, offset=None):
    """An entry of feature 128. The oldest have no `offset`."""
    return sized(path.encode() + struct.pack("<xIQI", kind, address, len(symbols))
                 + b"".join(struct.pack("<QI", start, size) + name.encode() + b"\0"
                            for start, size, name in symbols)
                 + (b"" if offset is None else struct.pack("<Q", offset)))


def simpleperf_file2(path, symbols, kind=ELF, address=0, offset=None):
    """An entry of feature 132."""
    return sized(field(1, path.encode()) + field(2, kind) + field(3, address)
                 + b"".join(field(4, field(1, start) + field(2, size) + field(3, name.encode()))
                            for start, size, name in symbols)
                 + (b"" if offset is None else field(6 if kind == ELF else 7, field(1, offset))))


def hiperf_file(path, symbols, address=2**64 - 1, offset=0):
    return (sized(path.encode() + b"\0") + struct.pack("<IQQ", 2, address, offset) + sized(b"\0")
            + struct.pack("<I", len(symbols))
            + b"".join(struct.pack("<QI", start, size) + sized(name.encode() + b"\0")
                       for start, size, name in symbols))


def hiperf_files(*files):
    """Feature 192."""
    return struct.pack("<I", len(files)) + b"".join(files)
