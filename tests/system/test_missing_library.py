"""A library that is loaded when first needed stops only the commands that need it."""
from support.harness import DEMO, DEMO_OPTIONS, TestCase


class MissingLibrary(TestCase):
    def setUp(self):
        super().setUp()
        for name in "libarchive.so.13", "libZydis.so.4.0", "libZydis.so.4.1":
            self.write(f"lib/{name}", "not a library")
        self.broken = {"LD_LIBRARY_PATH": self.folder / "lib"}

    def test_a_report_needs_none(self):
        self.assertIn("is_prime", self.report(DEMO, *DEMO_OPTIONS, env=self.broken))

    def test_the_message_names_the_package(self):
        demo = "-i", DEMO, *DEMO_OPTIONS
        self.perfsift("archive", *demo, "-o", "kept.tar")
        kept = (self.folder / "kept.tar").read_bytes()
        for package, *command in (("libarchive13", "archive", "-o", "kept.tar"),
                                  ("libarchive13", "report", "--archive", "kept.tar"),
                                  ("libzydis", "annotate", "is_prime")):
            with self.subTest(command[0]):
                done = self.perfsift(*command, *demo, env=self.broken, status=2)
                self.assertIn(f"install the package {package}", done.stderr)
        self.assertEqual((self.folder / "kept.tar").read_bytes(), kept)
