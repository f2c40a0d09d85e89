"""A short run of scripts/mutate, and the damage to binaries that libraries do not survive alone."""
import os
import subprocess

from support import victims
from support.harness import PERFSIFT, ROOT, TestCase, needs
from support.machines import PID, X86_64, UnwindTest, frame, function, root
from support.perfwriter import Event, Recording
from support.programs import output_of


class MutationTest(TestCase):
    def mutate(self, *arguments, program=PERFSIFT):
        return subprocess.run([ROOT / "scripts/mutate", "--perfsift", program, *arguments],
                              env=self.environment(TMPDIR=self.folder), capture_output=True,
                              text=True)

    @needs("zstd")
    def test_recordings(self):
        done = self.mutate("--count", "120", *victims.write_layouts(self.folder))
        self.assertRegex(done.stdout + done.stderr, r"^120 .* [1-9]\d* read, [1-9]\d* refused, 0 f")

    def test_binaries(self):
        recordings = [victims.write_build(self.folder, name) for name in ("zlib", "dwo", "module")]
        done = self.mutate("--count", "60", "--binaries", *recordings)
        self.assertRegex(done.stdout + done.stderr, r"^60 .* [1-9]\d* read, \d+ refused, 0 failed")

    def test_a_failure_is_reported_and_can_be_repeated(self):
        sound = self.write("sound.data", victims.busy_recording())
        for script, complaint in ("kill -SEGV $$", "Segmentation"), ("exit 1", "exit status 1"):
            program = self.write("faulty", f"#!/bin/sh\n{script}\n")
            program.chmod(0o755)
            done = self.mutate("--first", "7", "--count", "1", sound, program=program)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stdout, f"mutation 7 of .*: {complaint}")
        first, second = (path.read_bytes() for path in self.folder.glob("*-7-*/perf.data"))
        self.assertEqual(first, second)
        self.assertNotEqual(first, sound.read_bytes())


class DamagedBinaryTest(TestCase):
    def test_one_that_shrinks_while_it_is_read(self):
        app, data = self.compile("void last(void) {} int main(void) {}"), Recording()
        app.map_into(data, PID)
        for _ in range(40):
            data.sample(PID, app["main"], count=1000)
        data.sample(PID, app["last"])
        with subprocess.Popen([PERFSIFT, "script", "--jobs", "1", "-i", self.write("data", data)],
                              env=self.environment(), stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, text=True) as process:
            self.assertIn(" main+", process.stdout.readline())  # it now waits for the pipe
            os.truncate(app.path, 0)
            self.assertEqual(len(process.stdout.readlines()), 40000)
            self.assertIn("a binary shrank", process.stderr.read())
        self.assertEqual(process.returncode, 2)

    def test_a_name_that_runs_off_the_end_of_its_section(self):
        app = self.compile("""
            .text; .globl main; .type main, @function; main: .fill 16; .size main, 16
            .section .debug_abbrev
            .byte 1, 0x11, 1, 0x11, 1, 0x12, 0x0b, 0, 0  # a unit: low_pc, high_pc
            .byte 2, 0x2e, 1, 0x11, 1, 0x12, 0x0b, 0, 0  # a function
            .byte 3, 0x1d, 0, 0x11, 1, 0x12, 0x0b, 3, 8, 0, 0  # an inlined call, and its name
            .byte 0
            .section .debug_info
            .long 2f - 1f; 1: .short 4; .long 0; .byte 8
            .byte 1; .quad main; .byte 16, 2; .quad main; .byte 16, 3; .quad main; .byte 16
            .fill 200, 1, 'x'; 2:
            """, "-g0", "-Wl,-z,noexecstack", suffix=".s")
        data = Recording(Event(fields="ip tid time period callchain"))
        output_of("objcopy", "--compress-debug-sections=zlib", app.path)
        app.map_into(data, PID)
        data.sample(PID, app["main"])
        shown = self.perfsift("script", "-i", data).stdout
        self.assertIn(" main+", shown)
        self.assertNotIn("xxx", shown)


@needs("clang", "ld.lld")
class GreedyUnwindTableTest(UnwindTest):
    def test_a_table_that_would_fill_the_memory_is_not_used(self):
        for section in ".eh_frame", ".debug_frame":
            for extra, stack in ((".cfi_offset 100, -16", "begin;leaf"),
                                 (".cfi_offset 100000000, -16", "[partial];leaf"),
                                 (".rept 1000; .cfi_remember_state; .endr", "[partial];leaf")):
                with self.subTest(section + extra):
                    app = self.link(X86_64, f".cfi_sections {section}\n" + root(X86_64)
                                    + function("leaf", f"{frame(X86_64, 16)}; {extra}"))
                    data = self.sampled(X86_64, app, app["leaf"], [0, app["begin"]])
                    self.assertEqual(list(self.folded(data)), [stack])
