"""Where a function begins and ends, and which of its names is shown."""
import re

from support.harness import TestCase, needs
from support.perfwriter import Recording
from support.programs import Program, output_of

PID = 10
SOURCE = """
volatile int sink;
static void first(void) { sink += 3; }
static void second(void) { sink *= sink; sink -= 7; }
int main(void) { first(); second(); }
"""


class FunctionCase(TestCase):
    def sampled(self, program, *addresses, **options):
        """The first address has period 1, the next 2, and so on."""
        data = Recording()
        program.map_into(data, PID, **options)
        for period, address in enumerate(addresses, 1):
            data.sample(PID, address, period=period)
        return data

    def costs(self, data, *arguments):
        return {name[len("[.] "):]: period
                for name, period in self.periods(data, "symbol", *arguments).items()}

    def names(self, program, *symbols):
        costs = self.costs(self.sampled(program, *map(program.start, symbols)))
        return sorted(costs, key=costs.get)

    def assembled(self, text, *flags):
        return self.compile({"a.s": text + '\n.section .note.GNU-stack, ""\n'}, "-shared",
                            "-nostdlib", *flags)

    def stripped(self, source, *flags, name="app"):
        """The program, whose symbols stay known to the test, and the names that it gets instead."""
        app = self.compile(source, *flags, name=name)
        names = {symbol: f"fun_{start:x}" for symbol, (start, _) in app.symbols.items()}
        output_of("strip", app.path)
        return app, names


class Stripped(FunctionCase):
    def test_each_function_is_one_row(self):
        for flag in "-pie", "-no-pie", "-static":
            app, names = self.stripped(SOURCE, flag)
            data = self.sampled(app, app["first"], app["first"] + 5, app["second"] + 1)
            self.assertEqual(self.costs(data), {names["first"]: 3, names["second"]: 3})

    def test_it_is_annotated_and_exported_and_still_said_to_be_stripped(self):
        app, names = self.stripped(SOURCE)
        data = self.sampled(app, app.start("main"))
        done = self.perfsift("annotate", "-i", data, names["main"])
        self.assertRegex(done.stdout, rf"call .*<{names['first']}>")
        for command in ["export", "--format", "folded", "-o", "-"], ["script"], ["report"]:
            done = self.perfsift(*command, "-i", data)
            self.assertIn(names["main"], done.stdout)
            self.assertIn("the file is stripped", done.stderr)

    def test_padding_does_not_make_a_file_stripped(self):
        app = self.compile("void first(void) {} int main(void) {}", "-falign-functions=64")
        done = self.perfsift("report", "-i", self.sampled(app, app.start("first") + 60))
        self.assertIn("has symbols, but none that covers", done.stderr)

    def test_a_symbol_may_look_like_a_made_up_name(self):
        app = self.compile("void fun_add(void) {} int main(void) {}")
        done = self.perfsift("report", "-i", self.sampled(app, app["fun_add"]))
        self.assertEqual(done.stderr, "")

    def compared(self, *sides):
        files = [self.write(f"{i}.data", self.sampled(app, *addresses, build_id=app.build_id))
                 for i, (app, *addresses) in enumerate(sides)]
        return set(re.findall(r"\[\.\] (\S+)", self.perfsift("diff", *files).stdout))

    def test_one_build_is_compared_by_address(self):
        app, names = self.stripped(SOURCE)
        self.assertEqual(self.compared((app, app["first"]), (app, app["second"])),
                         {names["first"], names["second"]})

    def test_another_build_is_compared_by_what_the_functions_are_like(self):
        old, _ = self.stripped(SOURCE, name="old/app")
        new, names = self.stripped("void added(void) {}" + SOURCE.replace("3;", "3; sink = 0;"),
                                   name="new/app")
        self.assertEqual(self.compared(*((app, app["first"], app["second"]) for app in (old, new))),
                         {names["first"], names["second"]})
        self.assertEqual(self.compared((old, old["second"]), (new, new["added"])), {"[unknown]"})

    def test_a_file_without_section_headers(self):
        for style in "gnu", "sysv":
            app = self.compile(SOURCE, "-rdynamic", f"-Wl,--hash-style={style}")
            data, start = self.sampled(app, app["main"], app["first"]), app.symbols["first"][0]
            whole = app.path.read_bytes()
            header = whole[:0x28] + bytes(8) + whole[0x30:0x3c] + bytes(4)
            app.path.write_bytes(header + whole[len(header):])
            self.assertEqual(self.costs(data), {"main": 1, f"fun_{start:x}": 2})
            self.assertIn("call", self.perfsift("annotate", "-i", data, "main").stdout)

    def test_a_long_build_id_finds_its_debug_file(self):
        id = "ab" + "cd" * 31
        app = self.compile(SOURCE, f"-Wl,--build-id=0x{id}")
        data = self.sampled(app, app["first"], path="/app", build_id=app.build_id[:20])
        self.write(f"root/usr/lib/debug/.build-id/ab/{id[2:]}.debug", app.path.read_bytes())
        self.assertEqual(self.costs(data, "--symfs", "root"), {"first": 1})
        output_of("strip", app.path, "-o", self.folder / "root/app")
        self.assertEqual(self.costs(data, "--symfs", "root"), {"first": 1})


class Assembly(FunctionCase):
    def test_a_symbol_without_a_size_ends_with_its_unwind_entry(self):
        app = self.assembled(".globl sum; sum: .cfi_startproc; nop; ret; .cfi_endproc\n"
                             "other: .cfi_startproc; ret; .cfi_endproc")
        self.assertEqual(self.names(app, "sum", "other"), ["sum", "other"])
        output_of("strip", app.path)
        self.assertEqual(self.names(app, "sum", "other"),
                         ["sum", f"fun_{app.symbols['other'][0]:x}"])

    def test_inner_labels_belong_to_their_function(self):
        for head, label, tail in ((".type f, @function; f:", "again", ".size f, .-f"),
                                  (".type f, @function; f:", "again", ""), ("f:", "f.again", ""),
                                  ("f: .cfi_startproc", "again", ".cfi_endproc")):
            app = self.assembled(f".globl f; {head}\nnop; {label}: ret; {tail}")
            self.assertEqual(self.names(app, label), ["f"])

    def test_other_labels_are_functions_in_any_executable_section(self):
        app = self.assembled('.section .fast, "ax"; .globl f, g; .hidden g\n'
                             "f: ret; helper: ret; g: ret")
        self.assertEqual(self.names(app, "f", "helper", "g"), ["f", "helper", "g"])

    @needs("ld.lld")
    def test_a_section_whose_number_is_too_large_for_a_symbol(self):
        app = self.assembled("".join(f'.section .f{i}, "ax"; ret\n' for i in range(65300)) +
                             "last: ret", "-fuse-ld=lld", "-g0")
        self.assertEqual(self.names(app, "last"), ["last"])


class Aliases(FunctionCase):
    def test_the_public_one_is_shown(self):
        app = self.compile("""
            void __lib_put(void) {}
            void put(void) __attribute__((weak, alias("__lib_put")));
            static void inner_get(void) { put(); }
            void get(void) __attribute__((alias("inner_get")));
            void fetch(void) __attribute__((weak, alias("inner_get")));
            int main(void) {}""")
        self.assertEqual(self.names(app, "put", "get"), ["put", "get"])

    def test_an_outdated_version_is_not(self):
        script = self.write("versions", "OLD {}; NEW { global: drop; };")
        app = self.compile('void drop(void) {} asm(".symver drop, discard@OLD");', "-shared",
                           f"-Wl,--version-script={script}")
        self.assertEqual(self.names(app, "drop"), ["drop"])
        output_of("strip", app.path)
        self.assertEqual(self.names(app, "drop"), ["drop"])

    @needs("ld.lld")
    def test_folded_code_says_so(self):
        source = ("int prices(int n) { return n + 1; } int weights(int n) { return n + 1; }"
                  "struct pool { pool(); }; pool::pool() {} int main() { return 0; }")
        for suffix, text in (".cc", source), (".c", re.sub("struct.*{}", "", source)):
            app = self.compile(text, "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all",
                               suffix=suffix)
            *others, folded = [name for name in app.symbols if re.search("prices|poolC1", name)]
            self.assertEqual(set(self.names(Program(app.path), folded, *others)),
                             {"weights [folded]"} | {"pool::pool" for _ in others})

    def test_long_names_are_demangled_up_to_a_limit(self):
        for length, is_demangled in (2000, True), (16000, True), (17000, False):
            name = f"_ZN4grid{length}{'a' * length}Ev"
            shown, = self.names(self.assembled(f".globl {name}; {name}: ret"), name)
            self.assertEqual(shown.startswith("grid::a"), is_demangled)

    def test_deep_names_do_not_exhaust_the_stack(self):
        for types in "P" * 16000 + "i", "1aI" * 2000 + "RT_" * 2000 + "E" * 2000:
            name = f"_Z1fI{types}Ev"
            shown, = self.names(self.assembled(f".globl {name}; {name}: ret"), name)
            self.assertEqual(shown[:5], "_Z1fI")
