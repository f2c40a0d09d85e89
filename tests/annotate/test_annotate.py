"""annotate: samples by instruction and by line."""
import json
import os
import re
import struct

from support.harness import ROOT, TestCase, needs
from support.perfwriter import Event, Recording
from support.programs import Program, output_of
from support.scene import KERNEL_TEXT, PID

SOURCE = """\
volatile long sink;
static inline __attribute__((always_inline)) void square(long n) {
\tsink = n * n;
}
void leaf(void) { sink++; }
void work(long count) {
\tfor (long i = 0; i < count; i++) {
\t\tsquare(i);
\t\tleaf();
\t}
}
int main(void) { work(30000000); }
"""
INSTRUCTION = re.compile(r"^ *([\d.%]*) +:[ |+>-]+([0-9a-f]+): +(.*)", re.M)


class Annotate(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile(SOURCE)
        cls.inlined, cls.call = (cls.app.line("work", f"app.c:{line}") for line in (3, 9))

    def recording(self, *events, **options):
        data = Recording(*events)
        data.comm(PID, "app", exec=True)
        self.app.map_into(data, PID, **options)
        for address, period in ((self.inlined, 30), (self.inlined, 30), (self.call, 20),
                                (self.app.start("leaf"), 20)):
            data.sample(PID, address, period=period)
        return data

    def annotate(self, *arguments, data=None):
        return self.perfsift("annotate", "-i", data or self.recording(), *arguments)

    def functions(self, *arguments, **options):
        done = self.annotate("--format", "json", *arguments, **options)
        return json.loads(done.stdout)["functions"]

    def test_instructions_have_shares_samples_or_periods(self):
        for flags, cells in (([], ("75.00%", "25.00%")), (["-n"], ("2", "1")),
                             (["--show-total-period"], ("60", "20"))):
            rows = INSTRUCTION.findall(self.annotate("work", *flags).stdout)
            self.assertEqual({int(at, 16) + self.app.base: cell for cell, at, _ in rows if cell},
                             dict(zip((self.inlined, self.call), cells)))

    def test_instructions_begin_where_objdump_says(self):
        listing = output_of("objdump", "--disassemble=work", "--no-show-raw-insn", self.app.path)
        self.assertEqual([at for _, at, _ in INSTRUCTION.findall(self.annotate("work").stdout)],
                         re.findall(r"^ +(\w+):", listing, re.M))

    def test_lines_inlines_calls_and_loops(self):
        done = self.annotate("--stdio", "-s", "work")
        self.assertEqual(done.stderr, "")
        self.assertRegex(done.stdout, r"Hottest lines\n +75.00% : app.c:3  sink = n \* n;\n")
        self.assertRegex(done.stdout, r"app.c:8  square\(i\);\n(.*\n)*.*square \(inlined\) app.c:3")
        self.assertRegex(done.stdout, r"\| .* <leaf>\n")
        self.assertRegex(done.stdout, r"\+-> +(\w+):.*\n(.*: \|.*\n)+.*\+-- .*0x\1 <work\+0x\w+>")

    def test_the_hottest_come_first_and_filters_apply(self):
        for flags, names in (([], ["work", "leaf"]), (["--top", "1"], ["work"]),
                             (["lea"], ["leaf"]), (["-S", "leaf"], ["leaf"])):
            self.assertEqual([each["symbol"] for each in self.functions(*flags)], names)

    def test_each_event_has_a_column(self):
        data = self.recording(*(Event(name, "ip tid time id period") for name in ("a", "b")))
        data.sample(PID, self.call, event=1, period=7)
        self.assertRegex(self.annotate("work", data=data).stdout, r"25.00% +100.00% : app.c:9")
        lines = {line["line"]: [cost["period"] for cost in line["costs"]]
                 for line in self.functions("work", data=data)[0]["lines"]}
        self.assertEqual((lines[3], lines[9]), ([60, 0], [20, 7]))

    def test_source_alone(self):
        text = self.annotate("--source-only", "work").stdout
        self.assertRegex(text, r"75.00% : +3 {10}sink = n \* n;\n +: +4  }\n")
        text = self.annotate("--source-only", "leaf").stdout
        self.assertEqual(re.findall(r": +(\d+)  ", text), [str(n) for n in range(1, 13)])
        self.assertNotIn("Instructions", text)

    def test_a_moved_source_may_be_newer(self):
        moved = self.write("moved/app.c", SOURCE.replace("n * n", "n * \x1bn"))
        os.utime(moved, (0, self.app.path.stat().st_mtime + 10))
        done = self.annotate("--source-prefix", f"{self.app.path.parent}={moved.parent}")
        self.assertIn(r"n * \x1bn", done.stdout)
        self.assertEqual(done.stderr, "")

    def annotate_each(self, source, names, *arguments):
        app, data = self.compile(source, name="other"), Recording()
        app.map_into(data, PID)
        for count, name in enumerate(names, 1):
            data.sample(PID, app[name], count=count)
        return self.annotate(*arguments, data=data)

    def test_missing_sources_share_one_warning_that_names_the_hottest(self):
        names = "one", "two", "main"
        source = "".join(f'#line 1 "/gone/{name}.c"\nint {name}(void) {{ return {len(name)}; }}\n'
                         for name in names)
        warning, = self.annotate_each(source, names).stderr.splitlines()
        self.assertIn("cannot read /gone/main.c (and 2 more source files)", warning)

    def test_of_a_huge_source_only_the_function_is_listed(self):
        source = "\n" * 6000 + "int main(void) { return 0; }\n"
        text = self.annotate_each(source, ["main"], "--source-only").stdout
        self.assertEqual(re.findall(r": +(\d+)\b", text), ["5998", "5999", "6000", "6001"])

    def jitted(self, machine, code, *arguments, order="<", at=0, others=()):
        """The instructions of a function that a jitdump loads at 0x10000, and the warnings."""
        bodies = [struct.pack(order + "II4Q", 1, 1, start, start, len(code), index) + name + b"\0" +
                  code for index, (start, name) in
                  enumerate([(0x10000, b"jit")] + [(0x10100, other) for other in others])]
        dump = self.write("jit-1.dump",
                          struct.pack(order + "6I2Q", 0x4a695444, 1, 40, machine, 0, 1, 1, 0) +
                          b"".join(struct.pack(order + "IIQ", 0, 16 + len(body), 2) + body
                                   for body in bodies))
        data = Recording(Event(flags="sample_id_all use_clockid", clockid=1))
        data.mmap2(PID, 0x1000, 0x1000, dump, time=1)
        data.mmap2(PID, 0x10000, 0x1000, "//anon", time=1)
        data.sample(PID, 0x10000 + at, time=9)
        done = self.annotate(*arguments, data=data)
        return [" ".join(row[2].split()) for row in INSTRUCTION.findall(done.stdout)], done.stderr

    def test_each_architecture_has_its_branches_named(self):
        for machine, order, code, jump in (
                (62, "<", "90 ebfd", "jmp 0x10000"), (3, "<", "90 ebfd", "jmp 0x10000"),
                (0, "<", "4890 ebfc", "jmp 0x10000"),  # as Python writes; the recording tells
                (183, "<", "1f2003d5 ffffff17", "b #0x10000"),
                (40, "<", "0000a0e1 fdffffea", "b #0x10000"),
                (22, ">", "1812 a7f4ffff", "j 0x10000"),
                (21, ">", "60000000 4bfffffc", "b 0x10000"),
                (21, "<", "00000060 fcffff4b", "b 0x10000")):
            rows, _ = self.jitted(machine, bytes.fromhex(code), order=order)
            self.assertEqual(rows[1:], [jump + " <jit>"])

    def test_intel_syntax(self):
        self.assertEqual(self.jitted(62, b"\x48\x89\xe5")[0], ["mov %rsp, %rbp"])
        self.assertEqual(self.jitted(62, b"\x48\x89\xe5", "-M", "intel")[0], ["mov rbp, rsp"])

    def test_an_unknown_architecture_has_raw_words(self):
        rows, warnings = self.jitted(258, bytes.fromhex("41110000 13050000"))
        self.assertEqual(rows, [".insn 0x00001141", ".insn 0x00000513"])
        self.assertIn("capstone cannot disassemble", warnings)

    def test_unknown_bytes_stay_raw_up_to_the_next_sample(self):
        rows, warnings = self.jitted(62, bytes.fromhex("06 90 90"), at=2)
        self.assertEqual(rows, [".byte 0x06, 0x90", "nop"])
        self.assertIn("shown raw", warnings)

    def test_x86_reads_as_compilers_write_it(self):
        for code, text in (("62f36d223e4c24010e", "vpcmpub $0xe, 0x20(%rsp), %ymm18, %k1 {%k2}"),
                           ("c5fb93c1", "kmovd %k1, %eax"), ("0fb607", "movzbl (%rdi), %eax"),
                           ("ffd0", "call *%rax"), ("0f97c0", "seta %al"), ("f30f1efa", "endbr64"),
                           ("f0ff07", "lock incl (%rdi)"), ("0f1f00", "nopl (%rax)"),
                           ("4898", "cltq"), ("dee1", "fsubp %st0, %st1"), ("db28", "fldt (%rax)")):
            rows, warnings = self.jitted(62, bytes.fromhex(code + "c3"))
            self.assertEqual((rows, warnings.count("raw")), ([text, "ret"], 0))

    def test_the_kernel_needs_its_vmlinux(self):
        kernel = self.compile(SOURCE, "-nostdlib", "-static", "-Wl,-e,main", name="vmlinux")
        data = Recording()
        data.kernel_map(KERNEL_TEXT, 0x1000, "leaf")
        data.sample(PID, KERNEL_TEXT + kernel.start("work") - kernel.start("leaf"))
        self.assertIn("<leaf>", self.annotate("--vmlinux", kernel.path, data=data).stdout)
        names = self.write("kallsyms", f"{KERNEL_TEXT:x} T leaf\n{KERNEL_TEXT + 0x800:x} T end\n")
        self.assert_refused("annotate", "-i", data, "--kallsyms", names,
                            naming="cannot annotate leaf: .*--vmlinux")

    def test_a_kcore_beside_the_kallsyms_has_the_kernel_and_its_modules(self):
        module = KERNEL_TEXT + 0x1000
        code = b"\x90\xc3".ljust(0x1000, b"\xcc") + b"\xe8" + struct.pack("<i", -0x1005)
        header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack(
            "<2HI3QI6H2I6Q", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0,
            1, 7, 120, KERNEL_TEXT, 0, len(code), len(code), 1)
        data = Recording()
        data.kernel_map(KERNEL_TEXT, 0x1000, "idle")
        data.module(module, 0x1000, "[nat]")
        data.sample(PID, KERNEL_TEXT)
        data.sample(PID, module)
        self.write("copy/data", data)
        self.write("copy/kcore_dir/kallsyms", f"{KERNEL_TEXT:x} T idle\n{KERNEL_TEXT + 2:x} T end\n"
                                              f"{module:x} t track\t[nat]\n")
        self.write("copy/kcore_dir/kcore", header + code)
        self.assertEqual({each["symbol"]: [row.get("target_name", row["text"])
                                           for row in each["instructions"]]
                          for each in self.functions(data="copy")},
                         {"idle": ["nop", "ret"], "track": ["idle"]})
        for size, cause in (120, "cut short"), (30, "lacks the address"):
            self.write("copy/kcore_dir/kcore", header[:size])
            self.assert_refused("annotate", "-i", "copy", naming=f"kcore: it.* {cause}")

    def test_a_module_has_its_blanks_named(self):
        source = SOURCE.replace("volatile", "static volatile").replace("{ sink++; }", ";")
        module = self.compile(source, "-r", "-nostdlib", name="nat")
        self.write("root/nat.ko", module.path.read_bytes())
        data = Recording()
        data.module(KERNEL_TEXT, 0x4000, "/nat.ko")
        data.sample(PID, KERNEL_TEXT + module.line("work", "nat.c:3"))
        text = self.annotate("--symfs", "root", data=data).stdout
        self.assertRegex(text, r"100.00% : nat.c:3  sink")
        self.assertRegex(text, r"(?s)\(%rip\) <sink>\n.*call +<leaf>\n")

    def test_variables_constants_and_the_got_are_named(self):
        program = self.compile('int puts(const char *), count;\n'
                               'int main(void) { count = 7; return !puts("x"); }', "-fno-plt",
                               "-fPIE", "-pie")
        data = Recording()
        program.map_into(data, PID)
        data.sample(PID, program["main"])
        for syntax in "att", "intel":
            self.assertRegex(self.annotate("-M", syntax, data=data).stdout,
                             r"(?s) <count>\n.* <\.rodata\+0x\w+>\n.*call[^\n]* <puts@got>\n")

    def test_calls_between_jitted_functions_are_named_unless_memory_was_reused(self):
        call = b"\xe8" + struct.pack("<i", 0x100 - 5)
        for others, name in ([b"one"], " <one>"), ([b"one", b"two"], ""):
            self.assertEqual(self.jitted(62, call, others=others)[0], ["call 0x10100" + name])

    @needs("clang", "ld.lld")
    def test_thumb_and_its_literal_pool(self):
        source = ('void leaf(void) {}\n__attribute__((naked)) void work(void) { asm("push {r4};'
                  'bl leaf; ldr r0, =0x12345678; pop {pc}; .ltorg; .short 7"); }')
        build = ("clang", "--target=armv7-linux-gnueabihf", "-mthumb", "-nostdlib", "-shared",
                 "-Wl,-Bsymbolic,--build-id=none", "-fuse-ld=lld", self.write("arm.c", source),
                 "-o", "arm")
        output_of(*build, cwd=self.folder)
        program, data = Program(self.folder / "arm"), Recording(arch="armv7l")
        program.map_into(data, PID)
        data.sample(PID, program["work"])
        for flags, tail in ([], r"\.short  0x0007"), (["-s"], "movs"):
            output_of(*build, *flags, cwd=self.folder)
            self.assertRegex(self.annotate(data=data).stdout,
                             rf"(?s)100.00% .* push .* bl .* <leaf>.*\.word   0x12345678.*{tail}")

    def test_several_recordings_are_summed(self):
        other = Recording()
        self.app.map_into(other, PID)
        other.sample(PID, self.call, period=40)
        text = self.annotate("-i", self.write("other.data", other), "-n", "work").stdout
        self.assertEqual([cell for cell, _, _ in INSTRUCTION.findall(text) if cell], ["2", "2"])

    def test_long_names_are_shortened(self):
        name = "a" * 200
        program = self.compile(f"struct {name};\ntemplate <class T> void f() {{}}\n"
                               f"int main() {{ f<{name}>(); }}", suffix=".cc")
        data = Recording()
        program.map_into(data, PID)
        data.sample(PID, program["main"])
        self.assertIn("f<...>", self.on_terminal("annotate", "--stdio", "-i", data))
        self.assertIn(name, self.annotate(data=data).stdout.split("call")[1])

    def test_refusals(self):
        for flags, naming in ((["nothing"], "'nothing' in its name"), (["-M", "x"], "intel"),
                              (["--source-prefix", "x"], "OLD=NEW"), (["--top", "0"], "--top")):
            self.assert_refused("annotate", "-i", self.recording(), *flags, naming=naming)
        self.assert_refused("annotate", "-i", ROOT / "tests/demo/primes-v1.pb.gz",
                            naming="holds no code")
        done = self.perfsift("annotate", "-i", self.recording(path="/missing/app"), status=2)
        self.assertRegex(done.stderr, "(?s)in app: the file is missing.*nothing to annotate")

    @needs("perf", "objdump")
    def test_counts_equal_those_of_perf(self):
        # Versions of perf differ in whether a demangled name has its parameters.
        for program, symbol in (self.app, "work"), (self.compile(SOURCE, suffix=".cc"), "_Z4workl"):
            data = self.record("-e", "cpu-clock:u", program.path)
            texts = (output_of("perf", "annotate", "--stdio", "-n", "-i", data, "-s", symbol,
                               "--no-demangle", env=self.environment()),
                     self.annotate("-n", "work", data=data).stdout)
            theirs, ours = ({at: cell for cell, at, _ in INSTRUCTION.findall(text)
                             if cell not in ("", "0")} for text in texts)
            self.assertTrue(ours)
            self.assertEqual(ours, theirs)
