"""Inlined lambdas and members in two sections of code, in each version and size of DWARF."""
from support.programs import compile_program

SOURCE = """\
#define INLINED __attribute__((always_inline))
volatile int sink;
namespace { struct Step { INLINED void operator()() { sink = 1; } }; }
inline INLINED void twice() { for (int i = 0; i < sink; i++) Step()(); }
extern "C" void f() { [&]() INLINED { twice(); }(); if (sink) twice(); }
__attribute__((cold)) void g() { twice(); }
"""


def seeds(folder):
    for flags in ["-gdwarf-2"], ["-gdwarf-4", "-gdwarf64"], ["-gdwarf-5"], ["-gz"]:
        yield compile_program(folder, "f", {"f.cc": SOURCE}, [
            "-O2", "-static", "-nostdlib", "-Wl,-e,f,-z,noseparate-code", *flags]).path.read_bytes()
