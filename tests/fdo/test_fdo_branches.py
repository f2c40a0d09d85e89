"""export --format llvm, gcc and bolt, from the branches of a run that is known step by step."""
import dataclasses
import glob
import platform
import re
import shutil
import unittest

from support.compiler_profiles import (BRANCH_EVENT, PID, TRACER, branches_of_a_run,
                                       read_bolt_branches, read_gcc, read_llvm, recording_of)
from support.harness import TestCase, needs
from support.perfwriter import Branch
from support.programs import Program, output_of

SOURCE = """volatile int sink, rounds = 60;
static inline __attribute__((always_inline)) void stir(int i)
{
    if (i % 4 == 0)
        sink += i;
}
__attribute__((noinline)) void often(void) { sink = 1; }
__attribute__((noinline)) static void seldom(void) { sink = 2; }
void (*volatile table[])(void) = { often, often, seldom };
__attribute__((noinline)) void drain(volatile int *left) { while (--*left); }
void traced(void)
{
    for (int i = 0; i < rounds; i++) {
        table[i % 3]();
        stir(i);
        if (sink < 0)
            often();
    }
    drain(&rounds);
    sink = 3;
}
"""


def llvm_tool(name):
    return max(glob.glob(f"/usr/lib/llvm-*/bin/{name}"), default=shutil.which(name))


@unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")
@needs("clang")
class Branches(TestCase):
    @classmethod
    def setUpClass(cls):
        folder = cls.class_folder()
        (folder / "app.c").write_text(SOURCE)
        (folder / "tracer.c").write_text(TRACER)
        output_of("clang", "-O1", "-g", "-fdebug-info-for-profiling", "-no-pie", "-fno-pie",
                  "-Wl,--build-id,--emit-relocs", "app.c", "tracer.c", "-o", "app", cwd=folder)
        cls.app = Program(folder / "app")
        cls.branches = branches_of_a_run(cls.app)

    def recorded(self, branches=None, event=BRANCH_EVENT):
        data = recording_of(self.app, event)
        data.sample(PID, self.app["main"], branches=branches or self.branches)
        data.feature(15)  # it was recorded for its branches
        return self.write("perf.data", data)

    def export(self, form, *arguments):
        return self.perfsift("export", "--format", form, *arguments, binary=form == "gcc").stdout

    def test_counts_entries_and_targets_are_true(self):
        counts = read_gcc(self.export("gcc", "-i", self.recorded(), "--gcc-version=12"))
        wanted = {"traced": 1, "often": 40, "seldom": 20, "drain": 1, "drain 0": 60,
                  "traced 3": 60, "traced 3 >often": 40, "traced 3 >seldom": 20,
                  "traced 4 stir 2": 60, "traced 4 stir 3": 15, "traced 6": 0, "traced 9": 1}
        self.assertEqual({key: counts.get(key) for key in wanted}, wanted)
        self.assertNotIn("traced 8 >drain", counts)

    def test_a_stored_profile_keeps_the_ranges(self):
        self.perfsift("export", "-i", self.recorded(), "-o", "stored.pb.gz")
        self.assertEqual(self.export("llvm", "-i", "stored.pb.gz"),
                         self.export("llvm", "-i", "perf.data"))

    def test_samples_count_if_asked_for_or_if_only_calls_were_recorded(self):
        self.assertIn("no_lbr", self.export("bolt", "-i", self.recorded(), "--no-branch-stack"))
        path = self.recorded(event=dataclasses.replace(BRANCH_EVENT, branch_sample_type=1 << 4))
        self.assertIn("no_lbr", self.export("bolt", "-i", path))
        self.assert_refused("export", "--format", "bolt", "-i", path, "--branch-stack",
                            naming="no ranges.*-j any")

    def test_ranges_that_cannot_have_run(self):
        backwards = [Branch(self.app.start("traced"), self.branches[3].source)]
        done = self.perfsift("export", "--format", "llvm", "-i",
                             self.recorded(backwards * 100 + self.branches))
        self.assertIn("cannot have run", done.stderr)
        self.assert_refused("export", "--format", "llvm", "-i", self.recorded(backwards * 9),
                            naming="do not fit")

    @needs("perf")
    @unittest.skipUnless(llvm_tool("llvm-profgen"), "needs llvm-profgen")
    def test_llvm_profgen_agrees(self):
        ours = read_llvm(self.export("llvm", "-i", self.recorded()))
        self.write("script", output_of("perf", "script", "-F", "ip,brstack", "--show-mmap-events",
                                       cwd=self.folder, env=self.environment()))
        output_of(llvm_tool("llvm-profgen"), "--binary", self.app.path, "--perfscript=script",
                  "--format=text", "--output=theirs", cwd=self.folder)
        theirs = read_llvm((self.folder / "theirs").read_text())
        # It keeps line 0, which is far below any function's first, and omits main. It also
        # takes each turn of a loop that begins a function for a call.
        theirs["drain"] = 1
        self.assertEqual(*({key: count for key, count in counts.items()
                            if not re.search(r"^main| 655\d\d|drain .*>", key)}
                           for counts in (ours, theirs)))

    @needs("perf")
    @unittest.skipUnless(llvm_tool("perf2bolt"), "needs BOLT")
    def test_bolt_makes_the_same_of_it_as_of_perf2bolts(self):
        self.write("ours", self.export("bolt", "-i", self.recorded()))
        output_of(llvm_tool("perf2bolt"), "-p", "perf.data", "-o", "theirs", self.app.path,
                  cwd=self.folder, env=self.environment())
        graphs = [[line for line in output_of(
            llvm_tool("llvm-bolt"), self.app.path, "-data", name, "-o", "bolted", "-print-cfg",
            "-print-only=traced,often,seldom.*", cwd=self.folder).splitlines()
            if "Exec Count" in line or "Successors" in line or "CallProfile" in line]
            for name in ("ours", "theirs")]
        self.assertIn("  Exec Count : 15", graphs[0])
        self.assertEqual(*graphs)

    def test_stubs_that_call_a_library(self):
        sections = output_of("readelf", "-SW", self.app.path)
        plt = int(re.search(r" \.plt +\w+ +(\w+)", sections)[1], 16)
        library, stub = 0x7f0000000000, plt + 16
        binding = [Branch(plt + 6, library), Branch(stub + 11, plt), Branch(stub, stub + 6),
                   Branch(library, stub)]
        path = self.recorded(binding + self.branches)
        edges = read_bolt_branches(self.export("bolt", "-i", path))
        self.assertLessEqual(max(edges.values()), 60)
        self.assertEqual([count for key, count in edges.items()
                          if key[0] == "[unknown]" and key[2].endswith("@PLT")], [1])

    def test_bolts_edges_keep_the_flow(self):
        edges = read_bolt_branches(self.export("bolt", "-i", self.recorded()))
        calls = {(a, b): count for (a, _, b, _), count in edges.items() if a != b}
        self.assertEqual(calls, {("main", "traced"): 1, ("traced", "often"): 40,
                                 ("traced", "seldom/1"): 20, ("traced", "drain"): 1})
