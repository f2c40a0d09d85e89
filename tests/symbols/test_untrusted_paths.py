"""What a recording names is only ever read, and no command overwrites what it reads."""
import io
import os
import tarfile

from support import extremes
from support.harness import TestCase

WRITERS = [line.split() for line in """
    report -o
    annotate -o
    script -o
    stacks -o
    functions -o
    flamegraph -o
    heatmap -o
    latency -o
    latency --heatmap
    export --format folded -o
    info -o
    archive -o
    data convert --force --to-json
""".strip().splitlines()]


class Overwriting(TestCase):
    def setUp(self):
        super().setUp()
        self.write("perf.data", extremes.maps(2))

    def assert_kept(self, name, *arguments, naming="is an input"):
        before = (self.folder / name).read_bytes()
        self.assert_refused(*arguments, naming=naming)
        self.assertEqual((self.folder / name).read_bytes(), before)

    def test_no_command_writes_through_a_link_to_its_input(self):
        os.symlink("perf.data", self.folder / "link.tar")
        for words in WRITERS:
            with self.subTest(words):
                self.assert_kept("perf.data", *words, "link.tar")

    def test_baselines(self):
        os.link(self.write("old", extremes.deep_pprof(2)), self.folder / "twin")
        self.assert_kept("old", "diff", "old", "perf.data", "--output", "twin")
        self.assert_kept("old", "flamegraph", "--base", "old", "-o", "twin")
        self.assert_kept("old", "gate", "--base", "old", "--candidate", "perf.data", "-o", "twin")

    def test_files_that_options_name(self):
        self.write("names", "ffffffff81000000 T _text\n")
        for option in "--kallsyms=names", "--symbols=main,file://names,other":
            self.assert_kept("names", "report", option, "-o", "./names")

    def test_the_parts_of_a_directory(self):
        self.write("parts", extremes.one_process(), layout="directory")
        self.write("parts/kcore_dir/kallsyms", "text")
        os.link(self.folder / "parts/data.1", self.folder / "twin")
        for name in "parts/data", "twin", "parts/kcore_dir/kallsyms":
            self.assert_kept(name, "report", "-i", "parts", "-o", name)
        self.assert_refused("report", "-i", "parts", "-o", "parts/data.7", naming="a part of parts")
        self.perfsift("report", "-i", "parts", "-o", "parts/report.txt")

    def test_files_that_a_recording_may_lead_to(self):
        for name, contents in {"app": b"\x7fELF", "perf-7.map": "1 1 f", "jit-7.dump": "DTiJ",
                               "other.data": extremes.maps(1)}.items():
            self.write(name, contents)
            self.assert_kept(name, "report", "-o", name, naming="may be an input")

    def test_the_file_behind_a_symlink_is_replaced_whole_or_not_at_all(self):
        target = self.write("deep/target", "old")
        os.symlink("deep/target", self.folder / "link")
        self.assert_kept("link", "report", "-i", "missing", "-o", "link", naming="missing")
        self.perfsift("report", "-o", "link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertIn("lib0.so", target.read_text())


class NamedFiles(TestCase):
    def test_fifos_devices_and_folders_hang_no_command(self):
        data, build_id = extremes.one_process(), bytes(range(20))
        cached = f"cache/.build-id/00/{build_id[1:].hex()}"
        for name in "fifo", "jit-1.dump", "tmp/perf-1.map", cached:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            os.mkfifo(self.folder / name)
        os.symlink("/dev/zero", self.folder / "device")
        for i, name in enumerate(["/fifo", "/jit-1.dump", "//anon", "/device", "/tmp"], 1):
            data.mmap2(1, i << 32, 4096, name, build_id=build_id if i == 1 else None)
            data.sample(1, i << 32)
        data.kernel_map(1 << 63, 4096)
        data.sample(1, 1 << 63)
        self.write("parts", data, layout="directory")
        (self.folder / "parts/kcore_dir").mkdir()
        for name in "kcore", "kallsyms", "modules":
            os.mkfifo(self.folder / "parts/kcore_dir" / name)
        for command in "report -s srcline", "script", "archive", "export -o page.html", "info":
            done = self.perfsift(*command.split(), "-i", "parts", "--symfs", ".",
                                 "--buildid-dir", "cache")
        self.assertIn("not a regular file", done.stdout)

    def test_an_archive_holds_no_name_that_climbs(self):
        app, data = self.compile("int main(void) { return 0; }"), extremes.one_process()
        data.mmap2(1, 1 << 32, 1 << 20, f"/../../..{app.path}")
        data.sample(1, 1 << 32)
        self.perfsift("archive", data, "-o", "out.tar")
        with tarfile.open(self.folder / "out.tar") as archive:
            names = archive.getnames()
        self.assertTrue(names)
        self.assertFalse([name for name in names if name[0] == "/" or ".." in name.split("/")])

    def test_unpacking_never_writes_through_a_link(self):
        victim = self.write("victim", "mine")
        for kind in tarfile.SYMTYPE, tarfile.LNKTYPE:
            with tarfile.open(self.folder / "links.tar", "w") as archive:
                link, file = tarfile.TarInfo("name"), tarfile.TarInfo("name")
                link.type, link.linkname, file.size = kind, "../victim", 1
                archive.addfile(link)
                archive.addfile(file, io.BytesIO(b"x"))
            self.assert_refused("report", "-i", extremes.one_process(), "--archive", "links.tar",
                                env={"TMPDIR": self.folder}, naming="outside the archive")
        self.assertEqual(victim.read_text(), "mine")
