"""Stripped Go programs, which are named by the runtime's own table."""
import os
import random
import struct

from support.elfwriter import ENTRY, X86_64, elf
from support.gowriter import table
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

    def test_a_line_program_of_endless_length_is_given_up(self):
        for step in b"\2\0", b"\2\1":  # of no length, and of one byte
            contents = table(18, ENTRY)
            struct.pack_into("<I", contents, 168, 1 << 20)  # the function's end
            struct.pack_into("<I", contents, 224, len(contents))  # its lines
            contents[120:125] = bytes([4, 0x80, 0x80, 0x40, 0])  # its file, for all of it
            contents += step * 600_000 + b"\2\x7f"
            app = self.write("long", elf(X86_64, {".gopclntab": contents}))
            data = Recording()
            data.mmap2(PID, 0, 4 * ENTRY, app)
            data.sample(PID, ENTRY + 2)
            data.sample(PID, ENTRY + 590_000, period=2)
            self.assertEqual(self.periods(data, "srcline"),
                             {"f.go:2" if step[1] else "main.f+2": 1, "main.f+590000": 2})
