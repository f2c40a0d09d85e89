"""The smallest ELF files that hold some given sections, and unwind tables to put in them."""
import struct

ENTRY = 0x100000  # where the code would be
SPACING = 0x100
I386, PPC64, S390, ARM, X86_64, AARCH64, RISCV = 3, 21, 22, 40, 62, 183, 243
PT_LOAD, PT_GNU_EH_FRAME, PT_ARM_EXIDX = 1, 0x6474e550, 0x70000001
SEGMENT_OF_SECTION = {".eh_frame_hdr": PT_GNU_EH_FRAME, ".ARM.exidx": PT_ARM_EXIDX}


def elf(machine, sections, order="<"):
    """Addresses are offsets. Sections begin at multiples of SPACING, the first at SPACING."""
    wide = machine not in (I386, ARM)
    word = "Q" if wide else "I"
    header, section = order + f"16s2HI3{word}I6H", order + f"2I4{word}2I2{word}"
    names = "".join(f"\0{name}" for name in [*sections, ".shstrtab"]).encode() + b"\0"
    image, headers, segments = bytearray(SPACING), [bytes(struct.calcsize(section))], []

    def segment(kind, at, size):
        if wide:
            return struct.pack(order + "2I6Q", kind, 4, at, at, at, size, size + ENTRY * 2, 1)
        return struct.pack(order + "8I", kind, at, at, at, size, size + ENTRY * 2, 4, 1)

    for name, contents in {**sections, ".shstrtab": names}.items():
        kind = {".shstrtab": 3, ".rela.dyn": 4}.get(name, 1)
        headers.append(struct.pack(section, names.index(name.encode() + b"\0"), kind, 2,
                                   len(image), len(image), len(contents), 0, 0, 1, 0))
        if name in SEGMENT_OF_SECTION:
            segments.append(segment(SEGMENT_OF_SECTION[name], len(image), len(contents)))
        image += contents + bytes(-len(contents) % SPACING)
    segments.append(segment(PT_LOAD, 0, len(image)))
    size = struct.calcsize(header)
    start = struct.pack(header, b"\x7fELF" + bytes([1 + wide, 1 + (order == ">"), 1]), 2, machine,
                        1, ENTRY, size, len(image), 0, size, len(segments[0]), len(segments),
                        len(headers[0]), len(headers), len(headers) - 1) + b"".join(segments)
    image[:len(start)] = start
    return bytes(image) + b"".join(headers)


def eh_frame(sp, return_column, programs, order="<", augmentation=b"zR"):
    """Both sections, to go first. Each program, in hexadecimal, describes 16 bytes from ENTRY on.

    At the start of each, the frame is 8 bytes that hold the return address.
    """
    def entry(body):
        body += bytes(-len(body) % 4)
        return struct.pack(order + "I", len(body)) + body

    frames = entry(bytes(4) + b"\1" + augmentation + bytes(
        [0, 1, 0x7c, return_column, 1, 3, 0x0c, sp, 8, 5, return_column, 2]))
    at, rows = SPACING * 2, b""
    for i, program in enumerate(programs):
        rows += struct.pack(order + "2i", ENTRY + 16 * i - SPACING, at + len(frames) - SPACING)
        frames += entry(struct.pack(order + "3IB", len(frames) + 4, ENTRY + 16 * i, 16, 0)
                        + bytes.fromhex(program))
    return {".eh_frame_hdr": struct.pack(order + "4B2I", 1, 3, 3, 0x3b, at, len(programs)) + rows,
            ".eh_frame": frames + bytes(4)}
