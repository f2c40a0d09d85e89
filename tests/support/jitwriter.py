"""Writes jitdump files."""
import struct

from support.perfwriter import SECOND

CODE = 0x7e0000000000


class Dump:
    def __init__(self, order="<", created=SECOND, flags=0, mark=0):
        self.order = order
        self.bytes = struct.pack(order + "6I2Q", 0x4a695444, 1, 40, 62, mark, 1, created, flags)

    def add(self, kind, when, layout, *values, tail=b""):
        body = struct.pack(self.order + layout, *values) + tail
        self.bytes += struct.pack(self.order + "IIQ", kind, 16 + len(body), when) + body
        return self

    def load(self, when, address, name, index=0, size=32):
        """The pid is 1, as in a container."""
        return self.add(0, when, "II4Q", 1, 1, address, address, size, index,
                        tail=name.encode() + bytes(1 + size))

    def move(self, when, old, new, index):
        return self.add(1, when, "II5Q", 1, 1, new, old, new, 32, index)

    def lines(self, address, *rows):
        return self.add(2, 0, "QQ", address, len(rows), tail=b"".join(
            struct.pack(self.order + "Qii", address + offset, line, 0) + file + b"\0"
            for offset, line, file in rows))

    def unwind(self, program, distance=-0x30):
        """An x86-64 table for 32 bytes of the next load; `program` is in hexadecimal."""
        entries = [bytes.fromhex("00000000 017a5200 01781001 1b0c0708 90010000"),
                   struct.pack(self.order + "IiIB", 28, distance, 32, 0) + bytes.fromhex(program)]
        table = b"".join(struct.pack(self.order + "I", len(entry)) + entry for entry in entries)
        return self.add(4, 0, "3Q", len(table) + 20, 20, 0, tail=table + bytes(20))

    def reuse(self, first, second):
        return self.load(first, CODE, "first").load(second, CODE, "second", 1)
