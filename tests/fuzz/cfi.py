"""Tables of each architecture, with and without an index."""
from support.elfwriter import AARCH64, ARM, I386, PPC64, RISCV, S390, X86_64, eh_frame, elf

PROGRAMS = [
    "41 0e10 8604 43 0d06 0a 44 0c0708 c6 41 0b",  # a prologue and an epilogue
    "0f0b 7708 8000 3f1a 3b2a 3324 22",  # a PLT
    "0f03 770806 1010027700 1603027710",  # a signal frame
    "090301 140502 11067e 0803 2e10 0201 0710",
    "2d 120778 137c 052e02 054104 030100 0606",
]


def seeds(folder):
    for machine, sp, link in ((X86_64, 7, 16), (I386, 4, 8), (AARCH64, 31, 30), (ARM, 13, 14),
                              (RISCV, 2, 1), (S390, 15, 14), (PPC64, 1, 65)):
        order = ">" if machine == S390 else "<"
        yield elf(machine, eh_frame(sp, link, PROGRAMS, order), order)
        signals = eh_frame(sp, link, PROGRAMS, order, b"zRS")
        yield elf(machine, {".eh_frame": signals[".eh_frame"]}, order)
