"""Stripped Go programs, which are named by the runtime's own table."""
import os
import random
import struct

from support.harness import TestCase, needs
from support.perfwriter import Event, Recording
from support.programs import Program, output_of
from support.scene import CHAINS, PID

SOURCE = """package main

var sink int

func inner(n int) { sink = sink*31 + n }

//go:noinline
func outer(n int) {
    inner(n)
}

func main() { outer(sink) }
"""


def sampled(program, path, addresses):
    data = Recording()
    program.map_into(data, PID, path)
    for address in addresses:
        data.sample(PID, address)
    return data


@needs("go")
class Built(TestCase):
    def test_names_lines_and_inlines(self):
        self.write("main.go", SOURCE)
        output_of("go", "build", "-o", "full", "main.go", cwd=self.folder,
                  env={"HOME": str(self.home), "PATH": os.environ["PATH"]})
        output_of("objcopy", "--strip-all", "full", "stripped", cwd=self.folder)
        program = Program(self.folder / "full")
        data = Recording(Event(fields=CHAINS))
        program.map_into(data, PID, self.folder / "stripped")
        data.sample(PID, program.line("main.outer", "main.go:5"))
        self.assertEqual(self.periods(data, "srcline"), {"main.go:5": 1})
        self.assertRegex(self.perfsift("script", "-i", data, "-F", "ip,sym").stdout,
                         r"main\.inner \(inlined\)\s+\w+ main\.outer")


def table(version, start):
    """A 64-bit table of one function, main.f, whose 8 bytes are on lines 7 and 9 of f.go."""
    magic = {2: 0xfffffffb, 16: 0xfffffffa, 18: 0xfffffff0, 20: 0xfffffff1}[version]
    # The same offsets serve every version, as all the parts start with the header.
    name, file, files, lines, units, index, record = 100, 110, 120, 130, 140, 160, 200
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
        record: struct.pack(f"<{entry}6I", first, name, 0, 0, 0, files, lines),
    }.items():
        data[at:at + len(part)] = part
    return data


class Versions(TestCase):
    def recording(self, contents, name="app"):
        output_of("objcopy", "--strip-all", "--update-section",
                  f".gopclntab={self.write('table', bytes(contents))}", self.app.path,
                  self.folder / name)
        return sampled(self.app, self.folder / name, [self.start, self.start + 3, self.start + 4])

    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile('__attribute__((section(".gopclntab"))) const long table[32] = {1};'
                              "int main(void) { return 0; }", "-no-pie")
        cls.start = cls.app.start("main")

    def test_every_layout(self):
        for version in 2, 16, 18, 20:
            with self.subTest(version):
                self.assertEqual(self.periods(self.recording(table(version, self.start)),
                                              "symbol,srcline"),
                                 {("[.] main.f", "f.go:7"): 2, ("[.] main.f", "f.go:9"): 1})

    def test_a_damaged_table_loses_no_sample(self):
        dice = random.Random(1)
        for version in (2, 16, 18, 20) * 4:
            damaged = table(version, self.start)
            for _ in range(12):
                damaged[dice.randrange(8, len(damaged))] = dice.choice((0, 3, 0x80, 0xff))
            self.assertEqual(sum(self.periods(self.recording(damaged), "srcline").values()), 3)
