"""Programs for any architecture that are nothing but unwind tables, and samples of their stacks."""
import re
from dataclasses import dataclass

from support.harness import TestCase
from support.perfwriter import Event, Recording
from support.programs import Program, output_of

PID = 10
STACK = 0x7ff00000
DUMPS = "ip tid time period callchain regs_user stack_user"


@dataclass
class Machine:
    """Registers are pairs of perf's number and DWARF's. `spare` is one that callees preserve."""
    uname: str
    target: str
    word: int
    pc: int
    sp: tuple
    spare: tuple
    return_column: int
    link: int = None
    bias: int = 0  # of the canonical frame address above the caller's stack pointer
    big_endian: bool = False


X86_64 = Machine("x86_64", "x86_64-linux-gnu", 8, 8, (7, 7), (1, 3), 16)
I386 = Machine("i686", "i386-linux-gnu", 4, 8, (7, 4), (4, 6), 8)
AARCH64 = Machine("aarch64", "aarch64-linux-gnu", 8, 32, (31, 31), (19, 19), 30, 30)
ARM = Machine("armv7l", "armv7-linux-gnueabihf", 4, 15, (13, 13), (7, 7), 14, 14)
RISCV64 = Machine("riscv64", "riscv64-linux-gnu", 8, 0, (2, 2), (9, 9), 1, 1)
S390X = Machine("s390x", "s390x-linux-gnu", 8, 33, (15, 15), (11, 11), 14, 14, 160, True)
PPC64 = Machine("ppc64le", "powerpc64le-linux-gnu", 8, 32, (1, 1), (31, 31), 65, 36)


def function(name, directives=None, opening=".cfi_startproc", closing=".cfi_endproc"):
    """32 bytes of code, all of which `directives` describe. None leaves it without a table."""
    body = ".fill 32" if directives is None else f"{opening}; {directives}; .fill 32; {closing}"
    return f".globl {name}; .type {name}, %function; {name}: {body}; .size {name}, 32\n"


def frame(machine, size):
    """A frame of `size` bytes whose top word is the return address."""
    return (f".cfi_def_cfa {machine.sp[1]}, {size + machine.bias}; "
            f".cfi_offset {machine.return_column}, {-machine.word - machine.bias}")


def root(machine, name="begin"):
    return function(name, f".cfi_undefined {machine.return_column}")


class UnwindTest(TestCase):
    def link(self, machine, source, *flags, name="app", linker="ld.lld"):
        self.write(f"{name}.s", ".text\n" + source)
        output_of("clang", f"--target={machine.target}", "-c", f"{name}.s", cwd=self.folder)
        output_of(linker, "--build-id", "-e", "0", "-o", name, f"{name}.o", *flags,
                  cwd=self.folder)
        return Program(self.folder / name)

    def start(self, machine, program, registers, fields=DUMPS, size=8192):
        """A recording of one process, whose samples have these registers, by perf's numbers."""
        event = Event(fields=fields, regs_user=sum(1 << number for number in registers),
                      stack_user=size)
        data = Recording(event, arch=machine.uname, big_endian=machine.big_endian)
        data.comm(PID, "app", exec=True)
        program.map_into(data, PID)
        return data

    def add(self, data, machine, registers, words, **options):
        """`words` are the stack from the stack pointer up."""
        stack = data.pack(f"{len(words)}{'Q' if machine.word == 8 else 'I'}", *words)
        data.sample(PID, **{"ip": registers.get(machine.pc), "chain": [], **options}, stack=stack,
                    regs_user=[registers[number] for number in sorted(registers)],
                    abi=machine.word // 4)
        return data

    def sampled(self, machine, program, pc, words, others=None, **options):
        """A recording of one sample."""
        registers = {machine.pc: pc, machine.sp[0]: STACK, **(others or {})}
        return self.add(self.start(machine, program, registers), machine, registers, words,
                        **options)

    def folded(self, data, *arguments):
        """The period of each stack, such as "[partial];main;leaf". Warnings go to `self.stderr`."""
        done = self.perfsift("report", "-i", data, "--no-children", "--no-inline", "--partial-root",
                             "-s", "comm", "-g", "folded,0,caller,period", *arguments)
        self.stderr = done.stderr
        return {stack: int(period)
                for period, stack in re.findall(r"^(\d+) (\S+)$", done.stdout, re.MULTILINE)}

    def assert_stack(self, data, expected, *arguments, warning=None):
        self.assertEqual(list(self.folded(data, *arguments)), [expected], self.stderr)
        if warning:
            self.assertRegex(self.stderr, f"incomplete.*{warning}")
        else:
            self.assertNotIn("incomplete", self.stderr)
