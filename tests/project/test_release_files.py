"""What the first release stored opens whole. Never make these fixtures again."""
from support.harness import DEMO, DEMO_OPTIONS, ROOT, TestCase
from support.perfwriter import Event, Recording

KERNEL_TEXT, JIT = 0xffffffff81000000, 0x10000000
FIXTURES = ROOT / "tests/demo"


def without_build_ids():
    """An archive knows its recording by a fingerprint, so this must not change either."""
    data = Recording(Event(fields="ip tid time period callchain"))
    data.kernel_map(KERNEL_TEXT, 0x1000)
    data.comm(10, "vm", exec=True)
    data.mmap2(10, JIT, 0x1000, "//anon")
    data.sample(10, JIT + 4, period=5)
    data.sample(10, KERNEL_TEXT + 0x110, period=7, callers=[JIT + 8])
    return data


class Release(TestCase):
    def test_an_archive_of_binaries(self):
        self.assertEqual(
            self.report(DEMO, "-s", "sym,srcline", "--archive", FIXTURES / "primes-v1.tar.gz"),
            self.report(DEMO, "-s", "sym,srcline", *DEMO_OPTIONS))

    def test_an_archive_of_a_jit_map_and_kallsyms(self):
        self.assertEqual(self.periods(without_build_ids(), "sym", "--strict",
                                      "--archive", FIXTURES / "vm-v1.tar.gz"),
                         {"[.] compiled": 5, "[k] schedule": 7})

    def test_a_profile_and_its_next_version(self):
        self.perfsift("export", "-i", FIXTURES / "vm-v1.pb.gz", "-o", "new.pb")
        for path in FIXTURES / "vm-v1.pb.gz", "new.pb":
            self.assertEqual(self.periods(path, "comm,symoff", "--strict"),
                             {("vm", "[.] compiled+0x4"): 5, ("vm", "[k] schedule+0x10"): 7})
            self.assertEqual(self.perfsift("export", "-i", path, "--format=folded").stdout,
                             "vm;compiled 5\nvm;compiled;schedule 7\n")
        self.assertNotIn(b"\xf8\xff\xff\xff\xff\x01", (self.folder / "new.pb").read_bytes())
