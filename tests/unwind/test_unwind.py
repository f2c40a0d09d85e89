"""Unwinding of stack dumps that were laid out by hand, for every architecture."""
import shutil
from dataclasses import replace

from support.harness import needs
from support.machines import (AARCH64, ARM, I386, PID, PPC64, RISCV64, S390X, STACK, X86_64,
                              UnwindTest, frame, function, root)
from support.perfwriter import CONTEXT_KERNEL, CONTEXT_USER
from support.programs import Program, output_of


def inside(program, name):
    return (program.start(name) & ~1) + 8


@needs("clang", "ld.lld")
class Architectures(UnwindTest):
    def check(self, machine, *flags, prelude="", linker="ld.lld"):
        """leaf has no frame; sized finds its own by a register, which middle has overwritten."""
        word, (spare, spare_column) = machine.word, machine.spare
        app = self.link(machine, prelude + root(machine) + function("leaf", "") + function(
            "middle",
            f"{frame(machine, 4 * word)}; .cfi_offset {spare_column}, {-2 * word - machine.bias}"
        ) + function(
            "sized", f"{frame(machine, 2 * word)}; .cfi_def_cfa_register {spare_column}"
        ) + function("outer", frame(machine, 2 * word)), *flags, linker=linker)
        middle, sized, outer, begin = (inside(app, name)
                                       for name in ("middle", "sized", "outer", "begin"))
        pushed = [] if machine.link else [middle]
        sized_at = STACK + (len(pushed) + 8) * word
        words = pushed + [1, 2, sized_at, sized] + [3, 4, 5, 6, 7, outer] + [8, begin]
        others = {spare: 99, **({machine.link: middle} if machine.link else {})}
        self.assert_stack(self.sampled(machine, app, inside(app, "leaf"), words, others),
                          "begin;outer;sized;middle;leaf")

    def test_x86_64(self):
        self.check(X86_64, "--eh-frame-hdr")

    def test_i386(self):
        self.check(I386)

    def test_i386_under_a_64_bit_kernel(self):
        self.check(replace(I386, uname="x86_64"))

    def test_aarch64(self):
        self.check(AARCH64)

    def test_arm_with_debug_frame(self):
        self.check(ARM, prelude=".cfi_sections .debug_frame\n")

    def test_arm_under_a_64_bit_kernel(self):
        self.check(replace(ARM, uname="aarch64"), prelude=".cfi_sections .debug_frame\n")

    def test_riscv64(self):
        self.check(RISCV64)

    @needs("mold")
    def test_s390x(self):
        self.check(S390X, "-m", "elf64_s390", linker="mold")

    def test_ppc64(self):
        self.check(PPC64)

    def test_arm_exidx_and_thumb(self):
        def described(name, directives):
            return ".thumb_func\n" + function(name, directives, ".fnstart", ".fnend")

        app = self.link(ARM, ".thumb\n" + described("leaf", "")
                        + described("saves", ".save {r4, r7, lr}; .vsave {d8}; .pad #1028")
                        + described("sized", ".save {r7, lr}; .setfp r7, sp")
                        + described("_start", ".cantunwind")
                        + "".join(function(f"__aeabi_unwind_cpp_pr{n}") for n in range(2)))
        saves, sized, start = (inside(app, name) | 1 for name in ("saves", "sized", "_start"))
        words = [0] * 259 + [4, STACK + 264 * 4, sized] + [0, 0] + [7, start]
        self.assert_stack(self.sampled(ARM, app, inside(app, "leaf"), words, {7: 99, 14: saves}),
                          "_start;sized;saves;leaf")

    def test_aarch64_signed_return_addresses(self):
        app = self.link(AARCH64, root(AARCH64)
                        + function("leaf", ".cfi_negate_ra_state; " + frame(AARCH64, 16)))
        for signature in 0x5a << 48, 0x1234 << 39:
            data = self.sampled(AARCH64, app, app["leaf"], [0, inside(app, "begin") | signature])
            self.assert_stack(data, "begin;leaf")

    def test_aarch64_chain_gains_the_caller_that_is_only_in_the_link_register(self):
        app = self.link(AARCH64, root(AARCH64) + function("bare", "") + function("caller", "")
                        + function("framed", frame(AARCH64, 16)))
        data = self.start(AARCH64, app, [30], fields="ip tid time period callchain regs_user")
        for leaf in "bare", "framed":
            self.add(data, AARCH64, {30: app["caller"]}, [], ip=app[leaf],
                     chain=[CONTEXT_USER, app[leaf], app["begin"]])
        self.assertEqual(self.folded(data), {"begin;caller;bare": 1, "begin;framed": 1})

    def test_aarch64_signal_frame_needs_no_vdso(self):
        app = self.link(AARCH64, root(AARCH64) + function("handler", "") + function("struck", ""))
        registers = {30: 0x7000800, 31: STACK, 32: app["handler"]}
        data = self.start(AARCH64, app, registers)
        data.mmap2(PID, 0x7000000, 4096, "[vdso]")
        words = [0] * 69 + [inside(app, "begin"), STACK + 4096, app.start("struck")]
        (stack,) = self.folded(self.add(data, AARCH64, registers, words))
        self.assertRegex(stack, r"^begin;struck;[^;]+;handler$")

    def test_frame_pointers_lead_through_code_without_a_table(self):
        for machine, fp, at in (X86_64, 6, 0), (I386, 6, 0), (AARCH64, 29, 0), (RISCV64, 8, 2):
            with self.subTest(machine.uname):
                app = self.link(machine, function("bare") + function("too") + root(machine))
                first, second = (STACK + (index + at) * machine.word for index in (2, 6))
                words = [1, 2, second, inside(app, "too"), 3, 4, 0, inside(app, "begin")]
                self.assert_stack(
                    self.sampled(machine, app, inside(app, "bare"), words, {fp: first}),
                    "begin;too;bare")


@needs("clang", "ld.lld")
class Tables(UnwindTest):
    SOURCE = root(X86_64) + function("leaf", frame(X86_64, 16))

    def plain(self, app, **options):
        return self.sampled(X86_64, app, inside(app, "leaf"), [0, app["begin"]], **options)

    def test_each_linker_with_and_without_a_header(self):
        for linker in "ld.bfd", "ld.gold", "ld.lld", "mold":
            for flags in ["-pie", "--eh-frame-hdr"], ["-shared"], []:
                with self.subTest(linker=linker, flags=flags):
                    if not shutil.which(linker):
                        self.skipTest(f"needs {linker}")
                    app = self.link(X86_64, self.SOURCE, *flags, linker=linker)
                    self.assert_stack(self.plain(app), "begin;leaf")

    def test_compressed_debug_frame_in_a_separate_file(self):
        app = self.link(X86_64, ".cfi_sections .debug_frame\n" + self.SOURCE + "".join(
            function(f"filler{i}", "") for i in range(50)), "-pie")
        data = self.plain(app)
        debug = app.path.with_suffix(".debug")
        output_of("objcopy", "--only-keep-debug", "--compress-debug-sections", app.path, debug)
        output_of("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", app.path)
        self.assert_stack(data, "begin;leaf")

    def test_plt_stubs_with_an_expression_and_with_no_table(self):
        for linker, steps in ("ld.bfd", [(0, []), (11, [0])]), ("ld.lld", [(0, []), (6, [])]):
            app = self.link(X86_64, self.SOURCE + "call puts@plt\n", "-shared", linker=linker)
            sections = output_of("readelf", "-SW", app.path).split()
            stub = app.base + int(sections[sections.index(".plt") + 2], 16) + 16
            for offset, pushed in steps:
                with self.subTest(linker=linker, offset=offset):
                    words = [*pushed, app["leaf"], 0, app["begin"]]
                    self.assert_stack(self.sampled(X86_64, app, stub + offset, words),
                                      "begin;leaf;puts@plt")

    def test_return_address_is_looked_up_in_its_call_and_an_interrupted_pc_is_not(self):
        # The CFA is *(rsp + 8), and the pc is saved at rsp.
        restorer = ".cfi_signal_frame; .cfi_escape 0x0f,3,0x77,8,0x06, 0x10,16,2,0x77,0"
        app = self.link(X86_64, self.SOURCE + function("ends_in_call", frame(X86_64, 24))
                        + function("struck", "") + function("restorer", restorer))
        after_call = struck = app.start("struck")
        words = [0, app["restorer"], struck, STACK + 40, 0, after_call, 0, 0, app["begin"]]
        self.assert_stack(self.sampled(X86_64, app, app["leaf"], words),
                          "begin;ends_in_call;struck;restorer;leaf")

    def test_register_that_an_epilogue_has_popped(self):
        app = self.link(X86_64, root(X86_64) + function("leaving", ".cfi_offset 6, -16")
                        + function("framed", ".cfi_def_cfa 6, 16"))
        data = self.sampled(X86_64, app, app["leaving"], [app["framed"], 0, 0, app["begin"]],
                            {6: STACK + 16})
        self.assert_stack(data, "begin;framed;leaving")

    def test_user_frames_follow_the_kernels(self):
        app, text = self.link(X86_64, self.SOURCE), 0xffffffff81000000
        data = self.plain(app, ip=text + 1, chain=[CONTEXT_KERNEL, text + 1])
        data.kernel_map(text, 4096)
        kallsyms = self.write("kallsyms", f"{text:x} T sys_read\n{text + 64:x} T other\n")
        self.assert_stack(data, "begin;leaf;sys_read", "--kallsyms", kallsyms)

    def test_samples_that_the_recorder_has_unwound_stay_as_they_are(self):
        app = self.link(X86_64, self.SOURCE)
        data = self.plain(app, chain=[CONTEXT_USER, app["leaf"], app["leaf"]])
        self.assert_stack(data, "leaf;leaf")

    def test_dumps_without_a_chain_field(self):
        app = self.link(X86_64, self.SOURCE)
        registers = {7: STACK, 8: app["leaf"]}
        data = self.start(X86_64, app, registers, "ip tid time period regs_user stack_user")
        self.assert_stack(self.add(data, X86_64, registers, [0, app["begin"]]), "begin;leaf")

    def test_one_file_at_two_addresses(self):
        app = self.link(X86_64, self.SOURCE, "-pie")
        moved, data = Program(app.path, 0x7f0000000000), self.plain(app)
        moved.map_into(data, PID)
        self.add(data, X86_64, {7: STACK, 8: inside(moved, "leaf")}, [0, moved["begin"]])
        self.assertEqual(self.folded(data), {"begin;leaf": 2})


class Recorded(UnwindTest):
    SOURCE = """
        #include <signal.h>
        #include <time.h>
        void handler(int number)
        {
            struct timespec now;
            for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
                for (int i = 0; i < 10000; i++)
                    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
        }
        void struck(void) { raise(SIGUSR1); }
        int main(void) { signal(SIGUSR1, handler); struck(); return 0; }
    """

    def test_through_the_vdso_a_plt_libc_and_a_signal_handler(self):
        app = self.compile(self.SOURCE, "-fomit-frame-pointer")
        stacks = self.folded(self.record("-e", "cpu-clock:u", "-F", "999", "--call-graph",
                                         "dwarf,16384", app.path))
        whole = sum(period for stack, period in stacks.items()
                    if stack.startswith("_start;") and ";main;struck;" in stack
                    and ";handler" in stack)
        self.assertGreater(whole, 0.9 * sum(stacks.values()), stacks)
