"""Names and lines for the kernel, its modules and the vdso."""
import ctypes
import gzip
import lzma
import os
import re
import subprocess
from pathlib import Path

from support.harness import TestCase, needs
from support.perfwriter import KERNEL, Event, Recording
from support.programs import Program, output_of

PID = 10
TEXT, MODULE, VDSO = 0xffffffff9a000000, 0xffffffffc0400000, 0x7fff00000000
RELEASE = "1.2-test"
MODULE_PATH = f"/lib/modules/{RELEASE}/kernel/net/nf-nat.ko"
KERNEL_ID = bytes(range(1, 21))
MODULE_SOURCE = f"""\
static inline __attribute__((always_inline)) void step(volatile int *n) {{ *n += 7; }}
void first(volatile int *n) {{ *n = 1; }}
void track(volatile int *n) {{ step(n); }}
__attribute__((section(".init.text"))) void setup(volatile int *n) {{ *n = 2; }}
__attribute__((section(".text.rare"), aligned(64))) void rare(volatile int *n) {{ *n = 3; }}
__attribute__((section(".modinfo"))) const char info[] = "vermagic={RELEASE} SMP";
"""


def kernel(*addresses, build_id=KERNEL_ID, release=RELEASE, module=MODULE_PATH):
    data = Recording()
    data.feature("osrelease", release)
    data.build_id("[kernel.kallsyms]", build_id, KERNEL)
    data.kernel_map(TEXT, 2**64 - 1 - TEXT)
    data.module(MODULE, 0x4000, module)
    for period, address in enumerate(addresses, 1):
        data.sample(PID, address, period=period)
    return data


def cached(build_id, name):
    return f".build-id/{build_id.hex()[:2]}/{build_id.hex()[2:]}/{name}"


class NamingTest(TestCase):
    def names(self, data, *options, key="symbol"):
        """The name of each sample, in order; "?" for a bare address."""
        periods = self.periods(data, key, *options)
        return [re.sub(r"^\[.\] ", "", name) if "0x" not in name else "?"
                for name in sorted(periods, key=periods.get)]


class VmlinuxTest(NamingTest):
    def test_each_place(self):
        vmlinux = self.compile("void _text(void) {}\nvoid schedule(void) {}\n", "-nostdlib",
                               "-static", "-Wl,-e,_text")
        data = kernel(TEXT + vmlinux["schedule"] - vmlinux.start("_text"),
                      build_id=vmlinux.build_id)
        for path, *options in (
                ["vmlinux"], [f"vmlinux-{RELEASE}"], ["root/vmlinux", "--symfs", "root"],
                [f"root/vmlinux-{RELEASE}", "--symfs", "root"],
                [f"root/lib/modules/{RELEASE}/build/vmlinux", "--symfs", "root"],
                ["cache/" + cached(vmlinux.build_id, "elf"), "--buildid-dir", "cache"],
                ["tree/any/name", "--debug-dir", "tree"]):
            with self.subTest(path):
                copy = self.write(path, vmlinux.path.read_bytes())
                self.assertEqual(self.names(data, *options, key="srcline"), ["app.c:2"])
                self.assertEqual(self.names(kernel(TEXT + 1), *options), ["?"])
                self.assertEqual(self.names(data, *options, "--ignore-vmlinux"), ["?"])
                copy.unlink()

        self.write("tree/late", vmlinux.path.read_bytes())
        kallsyms = self.write("kallsyms", f"{TEXT:x} T _text\n")
        self.assertEqual(self.names(data, "--kallsyms", kallsyms, "--debug-dir", "tree",
                                    key="srcline"), ["app.c:2"])

    def test_names_are_demangled_if_that_is_asked_for(self):
        name = "_RNvNtCs1234_6kernel4sync4wait"
        options = kernel(TEXT + 0x101), "--kallsyms", self.write(
            "kallsyms", f"{TEXT:x} T _text\n{TEXT + 0x100:x} T {name}\n")
        self.assertEqual(self.names(*options), [name])
        self.assertEqual(self.names(*options, "--demangle-kernel"), ["kernel::sync::wait"])


class KallsymsTest(NamingTest):
    """The file is of another boot, in which the kernel and the module lay elsewhere."""
    KALLSYMS = ("ffffffff81000000 T _text\nffffffff81000100 T schedule\n"
                "ffffffffc0108000 d table\t[nf_nat]\nffffffffc0200010 t first\t[nf_nat]\n"
                "ffffffffc0200100 t track\t[nf_nat]\n")

    def setUp(self):
        super().setUp()
        self.data = kernel(TEXT + 0x108, MODULE + 0xff, MODULE + 0x100)

    def test_untidy_files_read_like_a_clean_one(self):
        for text in ("\ufeff" + self.KALLSYMS, self.KALLSYMS.replace("\n", "\r\n"),
                     "\n" + self.KALLSYMS.replace("\n", " \n\r\n \n"), self.KALLSYMS.rstrip()):
            with self.subTest(text):
                self.assertEqual(self.names(self.data, "--kallsyms", self.write("kallsyms", text)),
                                 ["schedule", "first", "track"])

    def test_cached_copies(self):
        for path in (f"[kernel.kallsyms]/{KERNEL_ID.hex()}/kallsyms", cached(KERNEL_ID, "kallsyms"),
                     f"[kernel.kcore]/{KERNEL_ID.hex()}/2024010100000000/kallsyms"):
            with self.subTest(path):
                copy = self.write(f"ca[c]he/{path}", self.KALLSYMS)
                self.assertEqual(self.names(self.data, "--buildid-dir", "ca[c]he"),
                                 ["schedule", "first", "track"])
                copy.unlink()

    def test_the_copy_beside_a_kcore_recording_comes_before_the_cache(self):
        self.write("cache/" + cached(KERNEL_ID, "kallsyms"), self.KALLSYMS.replace("track", "old"))
        self.write("recording/kcore_dir/kallsyms", self.KALLSYMS)
        self.write("recording/data", self.data)
        self.assertEqual(self.names("recording", "--buildid-dir", "cache"),
                         ["schedule", "first", "track"])


class ModuleTest(NamingTest):
    @classmethod
    def setUpClass(cls):
        cls.module = cls.compile(MODULE_SOURCE, "-r", "-nostdlib", name="nat")

    def samples(self, path=None, **options):
        """One in each of first, track and rare, where the kernel would put them."""
        path = path or self.module.path
        symbols = Program(path).symbols
        size = int(re.search(r" \.text +PROGBITS +\w+ \w+ (\w+)",
                             output_of("readelf", "-SW", path))[1], 16)
        return kernel(*(MODULE + (symbols[name][0] & ~1) + 2 for name in ("first", "track")),
                      MODULE + (size + 63) // 64 * 64 + (symbols["rare"][0] & ~1), **options)

    def assert_has_lines(self, data, *options):
        options = "--symfs", "root", *options
        self.assertEqual(self.names(data, *options), ["first", "track", "rare"])
        self.assertEqual(self.names(data, *options, key="srcline"),
                         ["nat.c:2", "nat.c:3", "nat.c:5"])

    def test_each_compression(self):
        plain = self.module.path.read_bytes()
        zstd = subprocess.run(["zstd"], input=plain, capture_output=True, check=True).stdout
        for suffix, contents in (("", plain), (".gz", gzip.compress(plain)),
                                 (".xz", lzma.compress(plain)), (".zst", zstd)):
            with self.subTest(suffix):
                data = self.samples(module=MODULE_PATH + suffix)
                copy = self.write(f"root{MODULE_PATH}{suffix}", contents)
                self.assert_has_lines(data)
                copy.write_bytes(contents[:len(contents) // 2])
                self.assertEqual(self.periods(data, "dso", "--symfs", "root"), {"[nf_nat]": 6})
                self.assertEqual(self.names(data, "--symfs", "root"), ["?"] * 3)
                copy.unlink()

    def test_inlined_calls(self):
        self.write("root" + MODULE_PATH, self.module.path.read_bytes())
        address = MODULE + self.module.line("track", "nat.c:1")
        data = Recording(Event(fields="ip tid time period callchain"))
        data.module(MODULE, 0x4000, MODULE_PATH)
        data.sample(PID, address, callers=[])
        self.assertIn("step (inlined)", self.report(data, "--symfs", "root", "--inline"))

    def test_a_separate_debug_file_with_compressed_sections(self):
        stripped = self.write("root" + MODULE_PATH, b"")
        debug = self.write(f"root/usr/lib/debug{MODULE_PATH}.debug", b"")
        output_of("objcopy", "--strip-debug", self.module.path, stripped)
        output_of("objcopy", "--only-keep-debug", "--compress-debug-sections=zlib",
                  self.module.path, debug)
        self.assert_has_lines(self.samples())

    def test_lines_from_a_debug_dir(self):
        stripped = self.write("root" + MODULE_PATH, "")
        output_of("objcopy", "--strip-debug", self.module.path, stripped)
        self.write("tree/any", self.module.path.read_bytes())
        self.assert_has_lines(self.samples(), "--debug-dir", "tree")

    def test_found_by_name(self):
        self.write(f"root/lib/modules/{RELEASE}/extra/nf-nat.ko.gz",
                   gzip.compress(self.module.path.read_bytes()))
        self.assert_has_lines(self.samples(module="[nf_nat]"))
        self.assert_has_lines(self.samples())

    def test_found_by_build_id(self):
        data = self.samples()
        data.build_id(MODULE_PATH, self.module.build_id, KERNEL)
        self.write("root/.debug/" + cached(self.module.build_id, "elf"),
                   lzma.compress(self.module.path.read_bytes()))
        self.assert_has_lines(data)

    def test_a_file_of_another_build_or_kernel_yields_to_kallsyms(self):
        self.write("root" + MODULE_PATH, self.module.path.read_bytes())
        self.write("root/.debug/" + cached(KERNEL_ID, "kallsyms"), f"{MODULE:x} t real\t[nf_nat]\n")
        other_build = self.samples()
        other_build.build_id(MODULE_PATH, b"x" * 20, KERNEL)
        for data in other_build, self.samples(release="1.2"):
            self.assertEqual(self.names(data, "--symfs", "root"), ["real"])

    @needs("clang")
    def test_other_architectures(self):
        self.write("nat.c", MODULE_SOURCE)
        path = self.write("root" + MODULE_PATH, b"")
        for target in "i386", "armv7", "aarch64", "riscv64", "s390x", "powerpc64le":
            for version in "-gdwarf-4", "-gdwarf-5":
                with self.subTest(target + version):
                    output_of("clang", f"--target={target}-linux-gnu", version, "-c", "nat.c", "-o",
                              path, cwd=self.folder)
                    self.assert_has_lines(self.samples(path))


class VdsoTest(NamingTest):
    def sampled(self, *offsets, start=VDSO, release=os.uname().release, build_id=None):
        data = Recording()
        data.feature("osrelease", release)
        data.feature("arch", os.uname().machine)
        data.feature("hostname", os.uname().nodename)
        if build_id:
            data.build_id("[vdso]", build_id)
        data.mmap2(PID, start, 0x8000, "[vdso]")
        for period, offset in enumerate(offsets, 1):
            data.sample(PID, start + offset, period=period)
        return data

    def test_our_own_names_only_processes_like_us_on_this_kernel(self):
        found = re.search(r"(\w+)-(\w+) .*\[vdso\]", Path("/proc/self/maps").read_text())
        if not found or len(found[1]) <= 8:
            self.skipTest("needs a 64-bit vdso")
        start, end = int(found[1], 16), int(found[2], 16)
        path = self.write("vdso", ctypes.string_at(start, end - start))
        offset = int(re.search(r"(\w+) T \w+_clock_getres", output_of("nm", "-D", path))[1], 16)
        for options in {}, {"release": "2.6", "build_id": Program(path).build_id}:
            self.assertRegex(self.names(self.sampled(offset, **options))[0], "clock_getres$")
        for options in {"release": "2.6"}, {"build_id": b"x" * 20}, {"start": 0xf7f00000}:
            self.assertEqual(self.names(self.sampled(offset, **options)), ["?"])

    def test_a_cached_copy_whose_function_jumps_to_an_unnamed_body(self):
        if os.uname().machine not in ("x86_64", "aarch64"):
            self.skipTest("jumps are not followed on this architecture")
        vdso = self.compile("""
            __attribute__((noipa)) static int body(volatile int *n) { return *n * *n + *n; }
            __attribute__((noipa, aligned(512))) static int other(volatile int *n) { return *n; }
            int __vdso_time(int *n) { return body(n); }
            int __vdso_getcpu(int *n) { return other(n) + 1; }
            """, "-O2", "-shared", "-nostdlib", "-fno-toplevel-reorder")
        copy = self.write("cache/" + cached(vdso.build_id, "vdso"), "")
        output_of("strip", vdso.path, "-o", copy)
        data = self.sampled(vdso.symbols["body"][0] + 4, vdso.symbols["other"][0], release="2.6",
                            build_id=vdso.build_id)
        self.assertEqual(self.names(data, "--buildid-dir", "cache"), ["__vdso_time", "fun_1200"])
