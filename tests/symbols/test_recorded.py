"""Names from the symbols that simpleperf and hiperf store in a recording."""
import struct

from support import symbolwriter as stored
from support.harness import TestCase
from support.perfwriter import Recording, c_string, padded
from support.scene import PID, SceneTest
from support.tracing import Tracepoint, TraceRecording

BASE, KERNEL, MODULE = 0x7000000000, 0xffffffc000000000, 0xffffffd000000000
LIBRARY = "/system/lib64/libgame.so"
SYMBOLS = [(0x5100, 0x20, "_ZN4game4drawEv"), (0x5140, 0x10, "tick")]
FORMS = {128: stored.simpleperf_file, 132: stored.simpleperf_file2}


def game(feature, section, arch="aarch64"):
    """The library's code is at offset 0x4000. The last sample is between two symbols."""
    data = Recording(arch=arch)
    data.feature(feature, section)
    data.mmap2(PID, BASE, 0x1000, LIBRARY, 0x4000)
    for period, offset in (1, 0x100), (2, 0x14f), (4, 0x120):
        data.sample(PID, BASE + offset, period=period)
    return data


class Tables(TestCase):
    NAMES = {"[.] game::draw": 1, "[.] tick": 2, f"[.] {0x4120:#018x}": 4}

    def test_simpleperf_with_and_without_the_offset_of_the_code(self):
        for feature, entry in FORMS.items():
            for offset in 0x4000, None:
                data = game(feature, entry(LIBRARY, SYMBOLS, address=0x5000, offset=offset))
                self.assertEqual(self.periods(data, "symbol"), self.NAMES)

    def test_hiperf_and_its_thumb_bit(self):
        thumb = [(start + 1, size, name) for start, size, name in SYMBOLS]
        data = game(192, stored.hiperf_files(stored.hiperf_file(LIBRARY, thumb, 0x5040, 0x4040)))
        data.feature("cmdline", "hiperf record")
        self.assertEqual(self.periods(data, "symbol"), self.NAMES)

    def test_tables_before_damage_are_kept(self):
        for feature, entry in FORMS.items():
            whole = entry(LIBRARY, SYMBOLS, address=0x5000, offset=0x4000)
            data = game(feature, whole + entry(LIBRARY, [(0, 1 << 20, "cut")])[:-2])
            self.assertEqual(self.periods(data, "symbol"), self.NAMES)

    def test_each_recording_has_its_own(self):
        one, two = (game(128, stored.simpleperf_file(LIBRARY, [(0, 1 << 20, name)]))
                    for name in ("one", "two"))
        two.sample(PID, BASE)
        self.assertEqual(self.periods(one, "symbol", "-i", self.write("two.data", two)),
                         {"[.] one": 7, "[.] two": 8})

    def test_the_kernel_its_modules_and_jit_code(self):
        for feature, entry in FORMS.items():
            data = Recording(arch="aarch64")
            data.feature(feature, entry("[kernel.kallsyms]", [
                (KERNEL + 64, 16, "schedule"), (MODULE + 32, 16, "touch_irq")], stored.KERNEL)
                + entry("cache:0-9", [(BASE + 16, 16, "Main.run")], offset=0))
            data.kernel_map(0, 2**64 - 1, "")
            data.module(MODULE, 0x1000, "/vendor/touch.ko")
            data.task_record(10, PID, None, data.words(BASE + 16, 16, 0x999, 0, 0, 0)
                             + struct.pack("<II", 0x4000, 0) + c_string("cache:0-9"))
            for address in KERNEL + 70, MODULE + 40, BASE + 20:
                data.sample(PID, address)
            self.assertEqual(self.periods(data, "symbol"),
                             {"[k] schedule": 1, "[k] touch_irq": 1, "[.] Main.run": 1})


class BesideFiles(SceneTest):
    def test_only_a_file_with_the_recorded_build_id_is_preferred(self):
        for is_vouched, name in (True, "[.] parse"), (False, "[.] stored"):
            data = Recording()
            self.app.map_into(data, PID, build_id=None)
            if is_vouched:
                data.build_id(self.app.path, self.app.build_id)
            data.feature(128, stored.simpleperf_file(str(self.app.path), [(0, 1 << 20, "stored")]))
            data.sample(PID, self.app["parse"])
            self.assertEqual(self.periods(data, "symbol"), {name: 1})


class TracingData(TestCase):
    def test_a_record_that_holds_its_data_within_its_size(self):
        for kind in 66, 32777:
            data = TraceRecording(Tracepoint("demo:tick", [("int n", "i")], '"n=%d", REC->n'))
            formats = data.features.pop(1)
            data.raw(kind, padded(stored.sized(formats), 64))
            data.hit(0, PID, 7)
            done = self.perfsift("script", "-F", "trace", "-i", data)
            self.assertEqual((done.stdout.strip(), done.stderr), ("n=7", ""))
