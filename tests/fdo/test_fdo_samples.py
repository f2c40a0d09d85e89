"""export --format llvm, gcc and bolt, from clock samples."""
import platform
import shutil
import unittest

from support.compiler_profiles import PID, read_gcc, read_llvm, recording_of
from support.harness import TestCase, needs
from support.programs import Program, output_of

SOURCE = """volatile int sink;
namespace work {
inline __attribute__((always_inline)) void stir()
{
    sink++;
}
void hot()
{
    sink = 1;
    stir();
}
}
static void helper(int)
{
    sink = 2;
}
void other();
int main() { work::hot(); helper(0); other(); }
"""
OTHER = "static void helper(int) {}\nvoid other() { helper(0); }\n"
HOT, STIR, HELPER = "_ZN4work3hotEv", "_ZN4work4stirEv", "_ZL6helperi"
COUNTS = {HOT: 300, f"{HOT} 2": 300, f"{HOT} 3 {STIR} 2": 900, HELPER: 50, f"{HELPER} 2": 50}


class Samples(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile({"app.cc": SOURCE, "other.cc": OTHER}, "-pie", "-Wl,--emit-relocs")
        cls.rebuilt = cls.compile("int main(void) { return 0; }", "-g0")
        cls.helpers = sorted(int(line.split()[0], 16) for line in
                             output_of("nm", cls.app.path).splitlines() if HELPER in line)
        cls.app.symbols[HELPER] = cls.helpers[0], 24
        cls.places = [cls.app.line(*place) - cls.app.base for place in (
            (HOT, "app.cc:9"), (HOT, "app.cc:5"), (HELPER, "app.cc:15"))]

    def recorded(self, app=None, pid=PID, **options):
        app = app or self.app
        data = recording_of(app, pid=pid, **options)
        store, stir, helper = (app.base + place for place in self.places)
        for address, count in (store, 300), (stir, 900), (stir + 1, 400), (helper, 50):
            data.sample(pid, address, count=count)
        return data

    def export(self, form, *arguments, **options):
        return self.perfsift("export", "--format", form, "--strict", *arguments,
                             binary=form == "gcc", **options).stdout

    def test_a_line_has_the_largest_count_of_its_addresses(self):
        done = self.perfsift("export", "--format", "llvm", "-i", self.recorded())
        self.assertEqual(done.stdout, f"{HOT}:1200:300\n 2: 300\n 3: {STIR}:900\n  2: 900\n"
                                      f"{HELPER}:50:50\n 2: 50\n")
        self.assertIn("built by gcc", done.stderr)

    def test_each_version_of_gccs_format(self):
        data = self.recorded()
        for release, version in (11, 1), (12, 2), (15, 2), (16, 3):
            counts = read_gcc(self.export("gcc", "-i", data, "--gcc-version", release))
            summary = counts.pop("summary", None)
            self.assertEqual(counts, COUNTS | {"": version})
        self.assertEqual(summary[:6] + summary[-1:],
                         [1250, 900, 300, 3, 2, (10000, 900, 1), (999999, 50, 3)])

    def test_the_gcc_that_built_it_reads_the_profile(self):
        self.perfsift("export", "-i", self.recorded(), "-o", "app.gcov", "--strict")
        output_of("g++", "-O2", "-g", "-Werror", "-fauto-profile=app.gcov", "-c", "-o", "app.o",
                  self.app.path.with_name("app.cc"), cwd=self.folder)

    def test_bolt_numbers_local_functions_of_one_name(self):
        data = self.recorded()
        data.sample(PID, self.app.base + self.helpers[1] + 4, count=7)
        rows = self.export("bolt", "-i", data).splitlines()
        start = self.app.symbols[HOT][0]
        self.assertEqual(rows, [
            "no_lbr cpu-clock:u:", f"1 {HOT} {self.places[0] - start:x} 300",
            f"1 {HOT} {self.places[1] - start:x} 900",
            f"1 {HOT} {self.places[1] + 1 - start:x} 400",
            f"1 {HELPER}/1 {self.places[2] - self.helpers[0]:x} 50", f"1 {HELPER}/2 4 7"])

    def test_recordings_and_stored_profiles_merge_whatever_their_addresses_and_paths(self):
        self.perfsift("export", "-i", self.recorded(pid=12), "-o", "stored.pb.gz")
        moved = self.recorded(self.app.at(0x7e0000000000), pid=11, path="/srv/bin/server")
        self.assertEqual(read_gcc(self.export("gcc", "-i", self.recorded(), "-i", moved, "-i",
                                              "stored.pb.gz", "--binary", self.app.path,
                                              "--gcc-version=12")),
                         {key: 3 * count for key, count in COUNTS.items()} | {"": 2})

    def test_a_stripped_program_ran_and_its_original_is_named(self):
        output_of("strip", self.app.path, "-o", self.folder / "stripped")
        data = self.recorded(path=self.folder / "stripped")
        self.assert_refused("export", "--format", "bolt", "-i", data, naming="stripped.*--binary")
        self.assertIn(HOT, self.export("bolt", "-i", data, "--binary", self.app.path))

    def test_another_build_is_refused(self):
        other = recording_of(self.rebuilt, pid=11)
        other.sample(11, self.rebuilt["main"])
        for arguments in (["-i", other, "--binary", self.app.path],
                          ["-i", self.recorded(), "-i", other, "--binary", self.app.path],
                          ["-i", self.recorded(), "-i", other]):
            self.assert_refused("export", "--format", "llvm", *arguments,
                                naming=f"another build.*{self.rebuilt.build_id.hex()}")
        shutil.copy(self.rebuilt.path, self.folder / "app")
        self.assert_refused("export", "--format", "llvm", "-i",
                            self.recorded(path=self.folder / "app"), naming="build-id.*--binary")

    def test_what_cannot_be_checked_is_warned_of(self):
        idle = recording_of(self.rebuilt, pid=11, path="/old/app.1")
        idle.sample(11, self.rebuilt["main"])
        self.assertRegex(self.perfsift("export", "--format", "bolt", "--binary", self.app.path,
                                       "-i", self.recorded(has_id=False), "-i", idle).stderr,
                         "(?s)(?=.*has no build-id)(?=.*1 of 2 recordings)")

    def test_without_debug_information_the_flag_is_named(self):
        data = recording_of(self.rebuilt)
        data.sample(PID, self.rebuilt["main"], count=1000)
        for form, flags in ("llvm", "-g -fdebug-info-for-profiling,"), ("gcc", "with -g,"):
            self.assert_refused("export", "--format", form, "-i", data, naming=flags)
        self.assertIn("--emit-relocs",
                      self.perfsift("export", "--format", "bolt", "-i", data).stderr)

    def test_a_thin_profile(self):
        data = recording_of(self.app)
        data.sample(PID, self.app[HOT], count=30)
        self.assertIn("only 30 samples",
                      self.perfsift("export", "--format", "bolt", "-i", data).stderr)

    def test_a_program_must_be_named_if_none_has_most_samples(self):
        data, second = self.recorded(), self.rebuilt.at(0x7e0000000000)
        second.map_into(data, PID, "/usr/bin/second")
        data.sample(PID, second["main"], count=1650)
        self.assert_refused("export", "--format", "bolt", "-i", data, naming="50%.*--binary")

    def test_options_that_do_not_apply(self):
        for arguments, naming in (("llvm --binary missing", "cannot read missing"),
                                  ("llvm --gcc-version 12", "only for the gcc"),
                                  ("folded --binary app", "only for the llvm, gcc and bolt"),
                                  ("bolt --off-cpu", "--off-cpu"),
                                  ("bolt --branch-stack", "no branch stacks")):
            self.assert_refused("export", "-i", self.recorded(), "--format", *arguments.split(),
                                naming=naming)


# To LLVM, 2 is the block 1 and 0xc4 the block 34; 0x11 has no block, and the factor 4.
ASSEMBLY = r"""volatile int sink;
int main(void)
{
    __asm__(".loc 1 5 0 discriminator 2\n one: nop\n .loc 1 5 0 discriminator 0xc4\n two: nop\n"
            ".loc 1 6 0 discriminator 0x11\n unrolled: nop\n .loc 1 1 0\n above: nop\n");
}
"""


@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
class Discriminators(TestCase):
    def test_llvm_unpacks_them(self):
        app = self.compile(ASSEMBLY)
        data = recording_of(app)
        for label, count in ("one", 1), ("two", 20), ("unrolled", 300), ("above", 5):
            data.sample(PID, app.start(label), count=count)
        self.assertEqual(read_llvm(self.perfsift("export", "--format", "llvm", "-i", data).stdout),
                         {"main": 1, "main 3.1": 1, "main 3.34": 20, "main 4": 1200,
                          "main 65535": 5})

    @needs("clang")
    def test_line_tables_alone_do_not_say_where_functions_begin(self):
        self.write("app.c", "int main(void) { return 0; }")
        output_of("clang", "-gline-tables-only", "-Wl,--build-id", "app.c", cwd=self.folder)
        app = Program(self.folder / "a.out")
        data = recording_of(app)
        data.sample(PID, app["main"], count=1000)
        self.assert_refused("export", "--format", "llvm", "-i", data,
                            naming="-fdebug-info-for-profiling")
