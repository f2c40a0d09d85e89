"""Which file names an address, and with what name and line."""
import os
import random
import re
import resource
import shutil
from pathlib import Path

from support.harness import TestCase, needs
from support.perfwriter import KERNEL, Recording
from support.programs import Program, output_of

PID = 10
SOURCE = {
    "step.h": """\
static inline __attribute__((always_inline)) void step(volatile int *n)
{
    *n += 7;
}
""",
    "app.c": """\
#include "step.h"
int puts(const char *);
__attribute__((noinline)) static void hidden(volatile int *n)
{
    step(n);
}
int main(int n, char **words)
{
    hidden(&n);
    return puts(*words) + 1;
}
""",
}


def sampled(program, *addresses, **options):
    """The first address has period 1, the next 2, and so on."""
    data = Recording()
    data.comm(PID, "app")
    program.map_into(data, PID, **options)
    for period, address in enumerate(addresses, 1):
        data.sample(PID, address, period=period)
    return data


class SymbolCase(TestCase):
    def names(self, data, *arguments, key="symbol"):
        """The rows' names in order of period, with "?" where there is no symbol."""
        periods = self.periods(data, key, *arguments)
        return [re.sub(r"^((0x)?[0-9a-f]{16}|fun_[0-9a-f]+)$", "?", re.sub(r"^\[.\] ", "", name))
                for name in sorted(periods, key=periods.get)]


class Names(SymbolCase):
    def test_dynamic_symbols_of_a_stripped_file(self):
        app = self.compile(SOURCE, "-rdynamic")
        data = sampled(app, app["main"], app["hidden"])
        self.assertEqual(self.names(data), ["main", "hidden"])
        output_of("strip", app.path)
        self.assertEqual(self.names(data), ["main", "?"])

    def test_demangling(self):
        app = self.compile("namespace ns { void f(int) {} } int main() {}", suffix=".cc")
        data = sampled(app, app["_ZN2ns1fEi"])
        self.assertEqual(self.names(data), ["ns::f"])
        self.assertEqual(self.names(data, "--no-demangle"), ["_ZN2ns1fEi"])

    def test_a_symbol_without_a_size_ends_with_its_section(self):
        app = self.compile(r"""
            asm(".pushsection text_a, \"ax\"; label: .fill 16; .popsection");
            asm(".pushsection text_b, \"ax\"; .fill 16; .popsection");
            int main(void) {}""")
        data = sampled(app, app.start("label") + 15, app.start("label") + 16)
        self.assertEqual(self.names(data), ["label", "?"])

    def assert_call_goes_to_stub(self, program, disassembler="objdump"):
        listing = output_of(disassembler, "-d", program.path)
        stub = program.base + int(re.search(r"^(\w+) <puts@plt>:", listing, re.M)[1], 16)
        self.assertEqual(self.names(sampled(program, stub + 4)), ["puts@plt"])

    def test_plt_stubs(self):
        takes_address = {**SOURCE, "b.c": "int puts(const char *); void *f(void) { return puts; }"}
        for source, flags in ((SOURCE, []), (SOURCE, ["-no-pie"]), (takes_address, []),
                              (SOURCE, ["-Wl,-z,ibtplt"]), (takes_address, ["-Wl,-z,ibtplt"])):
            with self.subTest(flags=flags, files=len(source)):
                self.assert_call_goes_to_stub(self.compile(source, *flags))

    def test_the_stub_of_an_indirect_function_is_named_after_its_resolver(self):
        app = self.compile("""
            static void real(void) {}
            static void (*choose_best(void))(void) { return real; }
            static void f(void) __attribute__((ifunc("choose_best")));
            int main(void) { f(); }""")
        stub = re.search(r"^(\w+) <\*ABS\*.*@plt>:", output_of("objdump", "-d", app.path), re.M)[1]
        self.assertEqual(self.names(sampled(app, app.base + int(stub, 16))), ["choose_best@plt"])

    @needs("clang", "ld.lld", "llvm-objdump")
    def test_other_classes_byte_orders_and_architectures(self):
        for name, text in SOURCE.items():
            self.write(name, text)
        for target in "i386", "thumbv7", "aarch64", "aarch64_be", "powerpc":
            with self.subTest(target):
                output_of("clang", f"--target={target}-linux-gnu", "-g", "-fPIC", "-shared",
                          "-nostdlib", "-fuse-ld=lld", "app.c", "-o", target, cwd=self.folder)
                library = Program(self.folder / target, base=0x10000000)
                data = sampled(library, library.start("hidden") & ~1)
                self.assertEqual(self.names(data), ["hidden"])
                self.assertEqual(self.names(data, key="srcline"), ["app.c:4"])
                if target in ("i386", "aarch64"):
                    self.assert_call_goes_to_stub(library, "llvm-objdump")


class Files(SymbolCase):
    def split(self, *flags):
        """A stripped program with a debug link, and a recording of it."""
        app = self.compile(SOURCE, *flags)
        data = sampled(app, app.line("hidden", "step.h:3"), path="/bin/app", build_id=app.build_id)
        debug = app.path.with_suffix(".dbg")
        output_of("objcopy", "--only-keep-debug", "--compress-debug-sections=zlib", app.path, debug)
        output_of("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", app.path)
        return app, debug, data

    def test_places_of_a_debug_file(self):
        app, debug, data = self.split()
        id = app.build_id.hex()
        self.write("root/bin/app", app.path.read_bytes())
        self.assertEqual(self.names(data, "--symfs", "root"), ["?"])
        for place in ("bin/app.dbg", "bin/.debug/app.dbg", "usr/lib/debug/bin/app.dbg",
                      "usr/lib/debug/bin/app.debug", "usr/lib/debug/bin/app",
                      f"usr/lib/debug/.build-id/{id[:2]}/{id[2:]}.debug"):
            with self.subTest(place):
                copy = self.write(f"root/{place}", debug.read_bytes())
                self.assertEqual(self.names(data, "--symfs", "root"), ["hidden"])
                self.assertEqual(self.names(data, "--symfs", "root", key="srcline"), ["step.h:3"])
                copy.unlink()

    def test_a_debug_file_does_without_the_program(self):
        app, debug, data = self.split()
        self.write("root/usr/lib/debug/bin/app.debug", debug.read_bytes())
        self.assertEqual(self.names(data, "--symfs", "root"), ["hidden"])

    def test_another_build_is_never_used(self):
        app = self.compile(SOURCE)
        self.assertEqual(self.names(sampled(app, app["main"], build_id=app.build_id)), ["main"])
        self.assertEqual(self.names(sampled(app, app["main"], build_id=b"x" * 20)), ["?"])

    def test_a_debug_link_without_build_ids_goes_by_checksum(self):
        app, debug, data = self.split("-Wl,--build-id=none")
        self.write("root/bin/app", app.path.read_bytes())
        self.write("root/bin/app.dbg", debug.read_bytes())
        self.assertEqual(self.names(data, "--symfs", "root"), ["hidden"])
        self.write("root/bin/app.dbg", debug.read_bytes() + b"changed")
        self.assertEqual(self.names(data, "--symfs", "root"), ["?"])

    def test_a_fifo_is_not_opened(self):
        app = self.compile(SOURCE)
        os.mkfifo(self.folder / "fifo")
        self.assertEqual(self.names(sampled(app, app["main"], path=self.folder / "fifo")), ["?"])

    def test_more_files_than_descriptors(self):
        app, data = self.compile(SOURCE), Recording()
        for pid in range(1, 101):
            app.map_into(data, pid, shutil.copy(app.path, self.folder / f"app{pid}"))
            data.sample(pid, app.start("main"))
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        self.addCleanup(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, limits[1]))
        self.assertEqual(self.periods(data, "srcline"), {"app.c:8": 100})

    def test_a_damaged_file_loses_no_sample(self):
        app, chance = self.compile(SOURCE, "-O1"), random.Random(1)
        sound, data = app.path.read_bytes(), Recording()
        for pid in range(1, 201):
            damaged = bytearray(sound)
            for _ in range(30):  # the tables and the DWARF are at the end
                damaged[-chance.randrange(1, 6000)] = chance.choice([0, 255, chance.randrange(256)])
            app.map_into(data, pid, self.write(f"app{pid}", bytes(damaged)))
            data.sample(pid, app["hidden"])
        rows = self.rows(data, "--no-children", "-F", "period,symbol,srcline")
        self.assertEqual(sum(int(row[0]) for row in rows), 200)

    def test_options_that_name_nothing(self):
        data = sampled(self.compile(SOURCE), 1)
        for option in "--kallsyms", "--vmlinux":
            self.assert_refused("report", "-i", data, option, "absent", naming=f"{option}.*absent")


class Lines(SymbolCase):
    def test_inlined_code(self):
        for flags in ["-gdwarf-3"], ["-gdwarf-4"], ["-gdwarf-5"], ["-gz=zlib-gnu"], ["-flto"]:
            with self.subTest(flags):
                app = self.compile(SOURCE, *flags)
                data = sampled(app, app.start("hidden") + app.symbols["hidden"][1] // 2)
                output_of("objcopy", "-R", ".debug_aranges", app.path)
                self.assertEqual(self.periods(data, "srcline,srcline_outer,inline"),
                                 {("step.h:3", "app.c:5", "[.] step"): 1})

    def test_inlining_deeper_than_the_limit_keeps_both_ends(self):
        inline = "static inline __attribute__((always_inline)) void"
        app = self.compile("\n".join([
            f"volatile int n; {inline} f0(void) {{ n += 7; }}",
            *(f"{inline} f{i + 1}(void) {{ f{i}(); }}" for i in range(300)),
            "int main(void) { f300(); }"]), "-O1")
        self.assertEqual(self.periods(sampled(app, app["main"]), "srcline_outer,inline"),
                         {("app.c:302", "[.] f0"): 1})

    def test_removed_code_does_not_shadow_real_code(self):
        # The linker leaves the lines of unused() at address 0, from where they reach over main().
        app = self.compile("volatile int n; int main(void) { return n; }\n"
                           "void unused(void) {\n" + "n++;\n" * 3000 + "}",
                           "-ffunction-sections", "-Wl,--gc-sections")
        start, size = app.start("main"), app.symbols["main"][1]
        data = sampled(app, *range(start, start + size), app["_start"])
        self.assertEqual(self.names(data, key="srcline"), ["_start+1", "app.c:1"])


class Kernel(SymbolCase):
    TEXT, MODULE = 0xffffffff9a000000, 0xffffffffc0000000
    KALLSYMS = ("ffffffff81000000 T _text\nffffffff81000100 T schedule\nffffffff81000200 t idle\n"
                "ffffffffc0000000 t ext4_read\t[ext4]\n")

    def kernel(self, *addresses, build_id=None):
        data = Recording()
        data.kernel_map(self.TEXT, 2**64 - 1 - self.TEXT)
        data.module(self.MODULE, 0x1000, "/lib/modules/ext4.ko")
        data.ksymbol(self.MODULE + 0x8000, 0x100, "bpf_prog_1_filter")
        if build_id:
            data.build_id("[kernel.kallsyms]", build_id, KERNEL)
        for period, address in enumerate(addresses, 1):
            data.sample(PID, address, period=period)
        return data

    def test_kallsyms_from_another_boot_with_modules_and_bpf(self):
        data = self.kernel(self.TEXT + 0x1ff, self.MODULE + 8, self.MODULE + 0x8010)
        self.assertEqual(self.names(data, "--kallsyms", self.write("kallsyms", self.KALLSYMS)),
                         ["schedule", "ext4_read", "bpf_prog_1_filter"])

    def test_hidden_addresses(self):
        path = self.write("kallsyms", re.sub(r"(?m)^\w+", "0" * 16, self.KALLSYMS))
        done = self.perfsift("report", "-i", self.kernel(self.TEXT + 1), "--kallsyms", path)
        self.assertIn("kptr_restrict", done.stderr)
        self.assertNotIn("ext4_read", done.stdout)

    def test_script_warns_of_an_unmapped_kernel_as_report_does(self):
        data = Recording()
        data.sample(1, self.TEXT, count=3)
        data.sample(1, 0x1000)
        path = self.write("unmapped.data", data)
        report, script = (self.perfsift(command, "-i", path) for command in ("report", "script"))
        self.assertIn("75.0% of the samples", report.stderr)
        self.assertEqual(script.stderr, report.stderr)

    def test_the_running_kernel_names_only_its_own_recordings(self):
        kallsyms = Path("/proc/kallsyms")
        if not kallsyms.exists() or not re.search(r"[1-9a-f]\w* . _text\n", kallsyms.read_text()):
            self.skipTest("the kernel's addresses are hidden")
        for release, build_id, is_named in ((os.uname().release, None, True), ("2.6", None, False),
                                            (os.uname().release, b"x" * 20, False)):
            data = self.kernel(self.TEXT + 0x20000, build_id=build_id)
            data.feature("osrelease", release)
            data.feature("arch", os.uname().machine)
            data.feature("hostname", os.uname().nodename)
            self.assertEqual(self.names(data) != ["?"], is_named)

    def test_vmlinux(self):
        vmlinux = self.compile("void _text(void) {}\nvoid schedule(void) {}\n", "-nostdlib",
                               "-static", "-Wl,-e,_text")
        address = self.TEXT + vmlinux["schedule"] - vmlinux.start("_text")
        data = self.kernel(address, build_id=vmlinux.build_id)
        data.feature("osrelease", "1.2")
        self.write("root/usr/lib/debug/boot/vmlinux-1.2", vmlinux.path.read_bytes())
        for option in ("--vmlinux", vmlinux.path), ("--symfs", "root"):
            self.assertEqual(self.names(data, *option), ["schedule"])
            self.assertEqual(self.names(data, *option, key="srcline"), ["app.c:2"])

        other = self.kernel(address, build_id=b"x" * 20)
        done = self.perfsift("report", "-i", other, "--vmlinux", vmlinux.path)
        self.assertIn("its build-id is", done.stderr)
        self.assertNotIn("schedule", done.stdout)
