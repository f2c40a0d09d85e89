"""Warnings are true of the samples that are shown, and their advice is not what was done."""
from support.perfwriter import Event, Recording
from support.programs import output_of
from support.scene import CHAINS, PID, SceneTest


class ShownWarnings(SceneTest):
    def said(self, data, *arguments):
        return self.perfsift("report", "-i", data, *arguments).stderr

    def with_library(self, strip_flag):
        path = self.write("libz.so", self.lib.path.read_bytes())
        output_of("objcopy", strip_flag, path)
        data = Recording(Event())
        self.app.map_into(data, PID)
        self.lib.map_into(data, PID, path=path)
        data.sample(PID, self.app["leaf"])
        data.sample(PID, self.lib["inflate"], count=3)
        return self.write("two.data", data)

    def test_missing_lines(self):
        data = self.with_library("--strip-debug")
        self.assertRegex(self.said(data, "-s", "srcline"), r"75\.0+% .* source lines")
        self.assertRegex(self.said(data, "-s", "srcline", "-S", "inflate"), r"100\.0+% .* lines")
        self.assertEqual(self.said(data, "-s", "srcline", "-S", "leaf"), "")

    def test_missing_names_matter_to_a_test_of_names_but_not_of_binaries(self):
        data = self.with_library("--strip-debug")
        (self.folder / "libz.so").unlink()
        self.assertIn("lack names", self.said(data, "-S", "inflate"))
        self.assertEqual(self.said(data, "-d", self.app.name), "")

    def test_partial_stacks_of_other_threads(self):
        data = Recording(Event(fields=CHAINS))
        self.app.map_into(data, PID)
        data.sample(PID, self.app["leaf"], callers=[self.app["main"]])
        data.sample(PID, self.app["leaf"], callers=[self.app["main"]] * 126, tid=PID + 1)
        self.assertIn("50.0% of samples have incomplete", self.said(data))
        self.assertIn("100.0% of samples have incomplete", self.said(data, "--tid", str(PID + 1)))
        self.assertEqual(self.said(data, "--tid", str(PID)), "")

    def test_the_buffer_that_is_advised_is_larger_than_the_one_that_was_used(self):
        for words, advice in [("-g", "16M"), ("-m 16M", "64M"), ("-m4096", "64M"),
                              ("--mmap-pages=32M,8", "128M"), ("-- make -m 1G", "16M")]:
            with self.subTest(words):
                data = Recording(Event())
                command = ["perf", "record", *words.split()]
                data.feature("cmdline", data.pack("I", len(command)) + b"".join(
                    data.pack("I64s", 64, word.encode()) for word in command))
                data.sample(PID, 0x1000)
                data.lost(5)
                self.assertIn(f"-m {advice})", self.said(data))
