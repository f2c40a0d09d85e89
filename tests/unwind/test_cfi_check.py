"""However an unwind table hides a huge register number, libdw is not left to make room for it."""
import os
import struct
import subprocess
from pathlib import Path

from support.elfwriter import X86_64, eh_frame, elf
from support.fuzzing import FUZZ
from support.harness import PERFSIFT, TestCase

HUGE = "07 ffffff0f"  # register 2^25 is undefined, which takes hundreds of MiB


def end_of_cie(frames):
    return 4 + struct.unpack_from("<I", frames)[0]


class HugeRegister(TestCase):
    def peak_kib(self, binary):
        command = Path(PERFSIFT).parent / "tests/fuzz/cfi", self.write("binary", binary)
        with subprocess.Popen(command, env=self.environment(), stderr=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        self.assertEqual(status, 0)
        return usage.ru_maxrss

    def assert_modest(self, binary):
        sound = elf(X86_64, eh_frame(7, 16, [""]))
        self.assertLess(self.peak_kib(binary), self.peak_kib(sound) + 100_000)

    def test_without_section_headers(self):
        finding = FUZZ / "findings/cfi/huge-register-without-section-headers"
        self.assert_modest(finding.read_bytes())

    def test_past_the_end_mark_where_only_the_index_leads(self):
        sections = eh_frame(7, 16, ["", *[HUGE] * 4])
        frames = sections[".eh_frame"]
        at = end_of_cie(frames)
        sections[".eh_frame"] = frames[:at] + bytes(4) + frames[at + 4:]
        self.assert_modest(elf(X86_64, sections))

    def test_with_a_cie_inside_another_entry(self):
        frames = eh_frame(7, 16, [HUGE] * 4)[".eh_frame"]
        wrapper = struct.pack("<2I", 4 + end_of_cie(frames), 4)
        self.assert_modest(elf(X86_64, {".eh_frame": wrapper + frames}))
