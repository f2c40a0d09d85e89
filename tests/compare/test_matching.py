"""What is the same in two builds is one row of `diff`."""
import json

from support.harness import TestCase, needs
from support.perfwriter import Recording
from support.pprofwriter import Pprof
from support.programs import Program, output_of

SOURCE = """\
volatile int sink;
OPEN
static void mix(int n) {
    sink = n * 3;
}
__attribute__((noinline)) static void look(int n, int unused) {
    sink = n * sink;
}
CLOSE
int main(int count, char **words) {
    SCOPE mix(count);
    SCOPE look(count, 7);
    sink = 5;
    return 0;
}
"""
C = ["-DOPEN=", "-DCLOSE=", "-DSCOPE="]
CXX = ["-DOPEN=namespace ns { namespace {", "-DCLOSE=}}", "-DSCOPE=ns::"]
PERIOD_OF_LINE = {4: 500, 7: 300, 13: 200}


class MatchingTest(TestCase):
    def diff(self, keys, *arguments):
        """{row: (old period, new period)}, where a row is its cells joined by spaces."""
        done = self.perfsift("diff", "--format", "json", "-s", keys, *arguments)
        return {" ".join(row[key] for key in keys.split(",")):
                (row["baseline_period"] or 0, row["changes"][0]["period"] or 0)
                for row in json.loads(done.stdout)["events"][0]["rows"]}


class RealBuilds(MatchingTest):
    def build(self, name, compiler, *flags, base=0x555500000000):
        """A recording of a build in a folder of its own, with a sample on each of three lines."""
        source = self.write(f"{name}.d/src/work.c", SOURCE)
        path = source.parent.parent / name
        output_of(compiler, "-O2", "-g", "-Wl,--build-id", *flags, "src/work.c", "-o", name,
                  cwd=path.parent)
        program = Program(path, base)
        addresses = [address for symbol, (start, size) in program.symbols.items()
                     if any(part in symbol for part in ("main", "mix", "look"))
                     for address in range(start, start + size)]
        lines = output_of("addr2line", "-se", path, *map(hex, addresses)).splitlines()
        address_of = dict(zip((line.split()[0] for line in lines), addresses))
        data = Recording()
        data.comm(1, name[:15], exec=True)
        program.map_into(data, 1)
        for line, period in PERIOD_OF_LINE.items():
            data.sample(1, program.base + address_of[f"work.c:{line}"], period=period)
        return data

    def pair(self, compiler, *flags):
        return (self.build("the-old-program-v1", compiler, *flags, "-O0"),
                self.build("new", compiler, *flags, base=0x566600000000))

    def assert_matched(self, pair, scope=""):
        for sides in pair, pair[::-1]:
            self.assertEqual(self.diff("symbol", *sides), {
                scope + "mix": (500, 500), scope + "look": (300, 300), "main": (200, 200)})

    def test_gcc(self):
        self.assert_matched(self.pair("gcc", *C))

    @needs("clang")
    def test_clang(self):
        self.assert_matched(self.pair("clang", *C, "-gdwarf-4", "-funique-internal-linkage-names"))

    def test_cxx_functions_that_are_private_to_their_file(self):
        self.assert_matched(self.pair("g++", *CXX), "ns::(anonymous namespace)::")

    def test_a_renamed_program_built_elsewhere(self):
        self.assertEqual(
            self.diff("comm,dso,srcfile", "--full-source-path", *self.pair("gcc", *C)),
            {f"new new {self.folder}/new.d/src/work.c": (1000, 1000)})

    def test_what_both_sides_inline_stays_with_its_host(self):
        rows = self.diff("symbol", self.build("a", "gcc", *C), self.build("b", "gcc", *C))
        self.assertEqual(rows["main"], (700, 700))

    def test_exact_names_match_nothing_here(self):
        rows = self.diff("dso,symbol", "--exact-names", *self.pair("gcc", *C))
        self.assertEqual([0 in periods for periods in rows.values()], [True] * 5)


class Names(MatchingTest):
    def compare(self, keys, *sides, options=()):
        """Each side lists its samples as "dso function file"."""
        paths = []
        for side in sides:
            profile, mappings = Pprof("cpu/nanoseconds"), {}
            for number, (dso, function, *file) in enumerate(map(str.split, side)):
                if dso not in mappings:
                    mappings[dso] = profile.mapping("/bin/" + dso, 0x10000)
                profile.sample([profile.location((function, "".join(file), 1),
                                                 address=0x10000 + number,
                                                 mapping=mappings[dso])], 1)
            paths.append(self.write(f"{len(paths)}.pb", profile.to_bytes()))
        return self.diff(keys, *options, *paths)

    def test_library_versions_take_the_newest_name(self):
        self.assertEqual(
            self.compare("dso", ["libc-2.31.so a", "libstd-0123456789abcdef.so b"],
                         ["libc.so.6 c", "libstd-fedcba9876543210.so d"]),
            {"libc.so.6": (1, 1), "libstd-fedcba9876543210.so": (1, 1)})

    def test_two_versions_on_one_side_stay_apart(self):
        self.assertEqual(
            self.compare("dso", ["libssl.so.1 f", "libssl.so.3 f"], ["libssl.so.3 f"]),
            {"libssl.so.1": (1, 0), "libssl.so.3": (1, 1)})

    def test_programs_are_paired_by_their_functions(self):
        self.assertEqual(
            self.compare("dso", ["a parse", "b serve", "c main", "c x"],
                         ["d serve", "e parse", "f main", "f y"]),
            {"d": (1, 1), "e": (1, 1), "c": (2, 0), "f": (0, 2)})

    def test_two_programs_of_one_side_stay_apart(self):
        self.assertEqual(self.compare("dso", ["a f", "b f"], ["c f"]), {"c": (1, 1), "b": (1, 0)})

    def test_jit_code_is_matched_whatever_its_pid(self):
        self.assertEqual(
            self.compare("dso,symbol", ["perf-7.map f", "jitted-7-1.so g"],
                         ["perf-9.map f", "jitted-9-4.so g"]),
            {"[JIT] f": (1, 1), "[JIT] g": (1, 1)})

    def test_a_name_that_no_side_contradicts_is_kept(self):
        self.assertEqual(
            self.compare("symbol", ["a f.isra.0", "a g.isra.0", "a main.cold"],
                         ["a f.isra.0", "a g.isra.1", "a g.cold"]),
            {"f.isra.0": (1, 1), "g": (1, 2), "main.cold": (1, 0)})

    def test_files_of_one_name_are_told_apart_by_their_folders(self):
        self.assertEqual(
            self.compare("srcfile", ["a f /old/x/mod.rs", "a g /old/y/mod.rs", "a h /old/z/mod.rs"],
                         ["a i /new/y/mod.rs", "a f /new/x/mod.rs", "a j /new/w/mod.rs"],
                         options=["--full-source-path"]),
            {"/new/x/mod.rs": (1, 1), "/new/y/mod.rs": (1, 1), "/old/z/mod.rs": (1, 0),
             "/new/w/mod.rs": (0, 1)})
