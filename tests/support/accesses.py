"""Recordings that have a sample at every instruction of a function, for the tests of data types."""
import re

from support.perfwriter import SOFTWARE, Event, Recording
from support.programs import output_of

CLOCK = Event("cpu-clock", type=SOFTWARE, config=0)
FAULTS = Event("page-faults", type=SOFTWARE, config=2)  # whose samples have no skid


def instructions(program):
    """{function: [(address at run time, text)]}"""
    found = {}
    for name, body in re.findall(r"^\w+ <(.*)>:\n((?:.+\n)*)", output_of(
            "objdump", "-d", "-j", ".text", "--no-show-raw-insn", program.path), re.M):
        lines = re.findall(r"^ *(\w+):\t(.*)", body, re.M)
        if name in program.symbols:
            bias = program.start(name) - int(lines[0][0], 16)
            found[name] = [(int(address, 16) + bias, text) for address, text in lines
                           if int(address, 16) < sum(program.symbols[name])]
    return found


def sampled(program, addresses, event=FAULTS):
    data = Recording(event)
    data.comm(1, "app")
    program.map_into(data, 1)
    for address in addresses:
        data.sample(1, address)
    return data
