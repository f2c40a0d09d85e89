"""A table of each version, with the runtime's record of it, relocations and an inlined call."""
import struct

from support.elfwriter import ENTRY, SPACING, X86_64, elf
from support.gowriter import table

TABLE, MODULE, TREE = SPACING, 3 * SPACING, 5 * SPACING


def with_inlined_call(version):
    """The first 4 bytes of main.f are inlined from a function called f.go."""
    data, fields = table(version, ENTRY), 204 if version >= 18 else 208
    arrays = fields + 4 * (10 if version == 20 else 9)
    data[184:189] = bytes([2, 4, 1, 4, 0])
    data += bytes(64)
    struct.pack_into("<I", data, fields + 24, 3)
    struct.pack_into("<B3I", data, arrays - 1, 4, 0, 0, 184)
    if version == 16:
        struct.pack_into("<Q", data, arrays + 36, TREE)
    return data


def seeds(folder):
    for version in 2, 16, 18, 20:
        yield elf(X86_64, {".gopclntab": table(version, ENTRY)})
        module = struct.pack("<41Q", 0, TABLE, *[0] * 20, ENTRY, *[TREE] * 18)
        call = [0, 110, 4, 0] if version == 20 else [0, 0, 0, 110, 4]
        yield elf(X86_64, {".data.rel.ro": with_inlined_call(version), ".noptrdata": module,
                           ".go.buildinfo": struct.pack(f"<{len(call)}I", *call),
                           ".rela.dyn": struct.pack("<3Q", MODULE, 8, TABLE)})
