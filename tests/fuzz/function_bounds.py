"""Unwind tables of both classes and byte orders, and a library without section headers."""
from support.elfwriter import I386, S390, X86_64, eh_frame, elf
from support.programs import compile_program


def seeds(folder):
    for machine, order in (X86_64, "<"), (I386, "<"), (S390, ">"):
        yield elf(machine, eh_frame(7, 16, ["41 0e10", "00"], order), order)
    library = compile_program(folder, "lib.so", {"lib.c": "void f(void) {}"},
                              ["-shared", "-nostdlib", "-s", "-Wl,-e,f,-z,noseparate-code"])
    whole = library.path.read_bytes()
    yield whole
    yield whole[:0x28] + bytes(8) + whole[0x30:0x3c] + bytes(4) + whole[0x40:]
