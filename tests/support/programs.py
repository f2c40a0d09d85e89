"""Real ELF files for made-up recordings to point at, so that no test needs the right to record."""
import re
import subprocess
from functools import cached_property
from pathlib import Path


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stderr}"
    return done.stdout


class Program:
    """An ELF file as it would lie in memory. `program["main"]` is an address inside main."""

    def __init__(self, path, base=0x555500000000):
        self.path = Path(path)
        self.name = self.path.name
        is_movable = "DYN" in output_of("readelf", "-h", path)
        self.base = base if is_movable else 0

    def at(self, base):
        """The same file, loaded at another address."""
        return Program(self.path, base)

    @cached_property
    def symbols(self):
        """(ELF address, size) by mangled name."""
        rows = map(str.split, output_of("nm", "-S", "--defined-only", self.path).splitlines())
        return {row[-1]: (int(row[0], 16), int(row[1], 16) if len(row) == 4 else 0) for row in rows}

    @cached_property
    def build_id(self):
        found = re.search(r"Build ID: (\w+)", output_of("readelf", "-n", self.path))
        return bytes.fromhex(found[1]) if found else None

    @cached_property
    def code_segments(self):
        """(file offset, ELF address, size) of each executable segment."""
        rows = re.findall(r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) ..E",
                          output_of("readelf", "-lW", self.path))
        return [tuple(int(number, 16) for number in row) for row in rows]

    def start(self, symbol):
        return self.base + self.symbols[symbol][0]

    def __getitem__(self, symbol):
        """One past the start, which is inside the function as a pc and as a return address."""
        return self.start(symbol) + 1

    def line(self, symbol, position):
        """The first address in `symbol` whose innermost source position is "file.c:12"."""
        start, size = self.symbols[symbol]
        addresses = range(start, start + size)
        positions = output_of("addr2line", "-se", self.path, *map(hex, addresses)).splitlines()
        return self.base + addresses[[text.split()[0] for text in positions].index(position)]

    def map_into(self, recording, pid, path=None, **options):
        """Adds the records that loading the file gives. `options` are those of mmap2()."""
        for offset, address, size in self.code_segments:
            slack = address % 4096
            recording.mmap2(pid, self.base + address - slack, (slack + size + 4095) & ~4095,
                            path or self.path, offset - slack, **options)


def compile_program(folder, name, sources, flags):
    """`sources` maps file names to their text. Those that are not headers are compiled."""
    for file, text in sources.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text)
    compiler = "g++" if any(file.endswith(".cc") for file in sources) else "gcc"
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    output_of(compiler, "-g", "-fno-omit-frame-pointer", "-Wl,--build-id", "-o", name,
              *(file for file in sources if not file.endswith(".h")), *flags, cwd=folder)
    return Program(folder / name)
