"""PLT stubs on other architectures. The calls to them say where they are."""
import re

from support.harness import TestCase, needs
from support.perfwriter import Recording
from support.programs import Program, output_of

PID = 10
NAMES = "zeta", "alpha", "middle"
SOURCE = "".join(f"void {name}(void);" for name in NAMES) + \
    "void caller(void) {" + "".join(f"{name}();" for name in NAMES) + "}"


def call_targets(path):
    listing = output_of("llvm-objdump", "-d", "--no-show-raw-insn", "--disassemble-symbols=caller",
                        path)
    pairs = re.findall(r"(\w+):\s+auipc\s+ra, (\w+)\n.*jalr\s+(-?\w+)?\(?ra", listing)
    return [(int(at, 16) + (int(high, 0) << 12) + int(low or "0", 0)) % 2**32
            for at, high, low in pairs] or \
        [int(target, 16) for target in re.findall(r"\s(?:blx?|jal)\s+0x(\w+)", listing)]


class PltTest(TestCase):
    def assert_named(self, stubs):
        """`stubs` has the address in lib.so of the stub of each of NAMES."""
        library, data = Program(self.folder / "lib.so", base=0x10000000), Recording()
        library.map_into(data, PID)
        for period, stub in enumerate(stubs, 1):
            for within in 0, 8:
                data.sample(PID, library.base + stub + within, period=period)
        self.assertEqual(self.periods(data, "symbol"),
                         {f"[.] {name}@plt": 2 * i for i, name in enumerate(NAMES, 1)})

    @needs("clang", "arm-linux-gnueabihf-ld")
    def test_arm_stubs_of_unequal_sizes(self):
        self.write("lib.c", SOURCE + "".join(f"void to_{name}(void) {{ {name}(); }}"
                                             for name in NAMES[1:]))
        output_of("clang", "--target=thumbv7-linux-gnueabihf", "-O2", "-fPIC", "-c", "lib.c",
                  cwd=self.folder)
        for flags in [], ["--long-plt"]:
            output_of("arm-linux-gnueabihf-ld", "-shared", *flags, "lib.o", "-o", "lib.so",
                      cwd=self.folder)
            listing = output_of("arm-linux-gnueabihf-objdump", "-d", self.folder / "lib.so")
            self.assert_named(int(re.search(rf"(\w+) <{name}@plt>:", listing)[1], 16)
                              for name in NAMES)

    @needs("clang", "aarch64-linux-gnu-ld")
    def test_tls_descriptors_have_no_stub(self):
        self.write("lib.c", "extern __thread int x, y; int sum(void) { return x + y; }" + SOURCE)
        output_of("clang", "--target=aarch64-linux-gnu", "-fPIC", "-c", "lib.c", cwd=self.folder)
        for binding in "now", "lazy":
            output_of("aarch64-linux-gnu-ld", "-shared", "-z", binding, "lib.o", "-o", "lib.so",
                      cwd=self.folder)
            listing = output_of("aarch64-linux-gnu-objdump", "-d", self.folder / "lib.so")
            self.assert_named(int(re.search(rf"(\w+) <{name}@plt>:", listing)[1], 16)
                              for name in NAMES)

    @needs("clang", "ld.lld", "llvm-objdump")
    def test_each_stub_has_the_name_of_what_is_called_through_it(self):
        self.write("lib.c", SOURCE)
        for target, *flags in (["armv7"], ["thumbv7"], ["aarch64"], ["aarch64", "-Wl,-z,pac-plt"],
                               ["aarch64", "-mbranch-protection=bti"], ["riscv64", "-mno-relax"],
                               ["riscv32", "-mno-relax"]):
            with self.subTest(target=target, flags=flags):
                output_of("clang", f"--target={target}-linux-gnu", "-fPIC", "-shared", "-nostdlib",
                          "-fuse-ld=lld", *flags, "lib.c", "-o", "lib.so", cwd=self.folder)
                self.assert_named(call_targets(self.folder / "lib.so"))
