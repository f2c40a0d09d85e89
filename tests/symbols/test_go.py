"""Stripped Go programs, which are named and unwound by the runtime's own table."""
import os
import random
import re
import struct

from support import machines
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
        self.check_other_layouts(program, data)

    def check_other_layouts(self, program, data):
        """Go 1.27 has the pointer to the inline trees three words later than 1.20 had it."""
        whole = (self.folder / "stripped").read_bytes()
        header, trees = (struct.pack("<Q", program.start(name)) for name in
                         ("runtime.pclntab", *{"go.func.*", "go:func.*"} & set(program.symbols)))
        module = whole.index(header + struct.pack("<Q", program.start("runtime.funcnametab"))
                             if "runtime.funcnametab" in program.symbols else header)
        for place, is_known in (43, True), (46, False):
            changed = bytearray(whole)
            changed[module + 8 * 38:module + 8 * 47] = header * 9
            changed[module + 8 * place:module + 8 * place + 8] = trees
            self.write("stripped", bytes(changed))
            done = self.perfsift("script", "-i", data, "-F", "ip,sym")
            self.assertEqual(re.findall(r"main\.\w+|\(inlined\)", done.stdout),
                             ["main.inner", "(inlined)"] * is_known + ["main.outer"])
            self.assertEqual("layout that is not known" in done.stderr, not is_known)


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
            app = self.write("long", elf(X86_64, {".gopclntab": contents}).ljust(4 * ENTRY, b"\0"))
            data = Recording()
            data.mmap2(PID, 0, 4 * ENTRY, app)
            data.sample(PID, ENTRY + 2)
            data.sample(PID, ENTRY + 590_000, period=2)
            self.assertEqual(self.periods(data, "srcline"),
                             {"f.go:2" if step[1] else "main.f+2": 1, "main.f+590000": 2})


@needs("clang", "ld.lld")
class Unwinding(machines.UnwindTest):
    TEXT = 0x400000

    def program(self, machine, *others):
        """Only Go's table describes main.f."""
        self.write("table", bytes(table(18, self.TEXT)))
        return self.link(machine, machines.function("main.f") + "".join(others)
                         + machines.root(machine) + machines.root(machine, "decoy")
                         + '.section .gopclntab, "a"; .incbin "table"\n'
                         + '.section .go.buildinfo, "a"; .byte 0\n', f"-Ttext={self.TEXT:#x}")

    def test_frame_sizes_find_the_caller(self):
        x86, arm = machines.X86_64, machines.AARCH64
        app = self.program(x86)
        begin, decoy, start = app["begin"], app["decoy"], app.start("main.f")
        self.assert_stack(self.sampled(x86, app, start + 2, [begin, decoy, decoy]), "begin;main.f")
        self.assert_stack(self.sampled(x86, app, start + 4, [decoy, decoy, begin]), "begin;main.f")
        app = self.program(arm)
        begin, decoy, start = app["begin"], app["decoy"], app.start("main.f")
        for pc, link, words in (start + 2, begin, [decoy]), (start + 4, decoy, [begin, decoy]):
            self.assert_stack(self.sampled(arm, app, pc, words, {arm.link: link}), "begin;main.f")

    def test_no_caller_is_made_up_beyond_a_switch_of_stacks(self):
        x86, name = machines.X86_64, "runtime.systemstack.abi0"
        app = self.program(x86, machines.function(name, machines.frame(x86, 8)))
        self.assert_stack(self.sampled(x86, app, app.start("main.f"), [app[name], app["decoy"]]),
                          f"[partial];{name};main.f", warning="switch of stacks")
