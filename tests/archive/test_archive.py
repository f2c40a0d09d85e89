"""archive and --archive."""
import bz2
import gzip
import io
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from support.harness import PERFSIFT, TestCase, needs
from support.perfwriter import KERNEL, Event, Recording
from support.programs import Program, output_of
from support.scene import CHAINS, KERNEL_TEXT, PID, functions

JIT = 0x10000000
KERNEL_ID = bytes(range(20))
VIEW = "-s", "dso,sym,srcline"


class ArchiveTest(TestCase):
    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()

    def environment(self, **variables):
        return super().environment(TMPDIR=self.temporary, **variables)

    def tearDown(self):
        self.assertEqual(list(self.temporary.iterdir()), [])

    def install(self, program, path):
        """Puts a copy at `path` under the folder "root"."""
        return Program(self.write(f"root{path}", program.path.read_bytes()), program.base)

    def tar(self, name, *members):
        """A member is (name, bytes) or (name, type, link target)."""
        with tarfile.open(self.folder / name, "w:bz2") as archive:
            for member_name, *rest in members:
                member = tarfile.TarInfo(member_name)
                if len(rest) == 2:
                    member.type, member.linkname = rest
                    archive.addfile(member)
                else:
                    member.size = len(rest[0])
                    archive.addfile(member, io.BytesIO(rest[0]))
        return self.folder / name


class RoundTrip(ArchiveTest):
    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile(functions("main", "leaf"), "-fPIE", "-pie")
        cls.lib = cls.compile(functions("inflate"), "-shared", "-fPIC", "-Wl,--build-id=none",
                              name="libz.so").at(0x7f0000000000)
        cls.vdso = cls.compile(functions("gettime"), "-shared", "-fPIC",
                               name="vdso").at(0x7fff00000000)

    def setUp(self):
        """A machine under "root", on which the program occurs only as a caller."""
        super().setUp()
        app = self.install(self.app, "/bin/app").path
        output_of("objcopy", "--only-keep-debug", app, f"{app}.debug")
        output_of("objcopy", "--strip-all", f"--add-gnu-debuglink={app}.debug", app)
        self.install(self.lib, "/lib/libz.so")
        vdso_id = self.vdso.build_id.hex()
        self.install(self.vdso, f"/.debug/.build-id/{vdso_id[:2]}/{vdso_id[2:]}/vdso")
        self.write(f"root/tmp/perf-{PID}.map", f"{JIT:x} 100 compiled\n")
        self.write("root/kallsyms", f"{KERNEL_TEXT:x} T _text\n{KERNEL_TEXT + 64:x} T schedule\n"
                                    f"{KERNEL_TEXT + 4096:x} T _etext\n")
        self.origin = "--symfs", "root", "--kallsyms", "root/kallsyms"
        self.write("perf.data", self.recording())

    def recording(self):
        data = Recording(Event(fields=CHAINS))
        data.build_id("[kernel.kallsyms]", KERNEL_ID, mode=KERNEL)
        data.kernel_map(KERNEL_TEXT, 4096)
        self.app.map_into(data, PID, "/bin/app", build_id=self.app.build_id)
        self.lib.map_into(data, PID, "/lib/libz.so")
        data.mmap2(PID, self.vdso.base, 0x4000, "[vdso]", build_id=self.vdso.build_id)
        data.mmap2(PID, JIT, 4096, "//anon")
        for ip in self.lib["inflate"], self.vdso["gettime"], JIT, KERNEL_TEXT + 65:
            data.sample(PID, ip, callers=[self.app["leaf"], self.app["main"]])
        return data

    def pack(self, *arguments):
        """Returns the report from before the files went."""
        before = self.report("perf.data", *VIEW, *self.origin)
        for name in "inflate", "gettime", "compiled", "schedule", "leaf", "app.c:1":
            self.assertIn(name, before)
        self.perfsift("archive", "--strict", *self.origin, *arguments)
        shutil.rmtree(self.folder / "root")
        return before

    def test_reports_the_same_with_every_file_gone(self):
        before = self.pack()
        self.assertEqual(self.report("perf.data", *VIEW, "--archive", "perf.data.tar.bz2"), before)
        self.assertRegex(self.perfsift("info", "--archive", "perf.data.tar.bz2").stdout,
                         r"lines +perf\.data\.tar\.bz2:/.*debug\n")

    def test_unpacks_into_the_cache(self):
        before = self.pack("perf.data", "-o", "files.tar")
        (self.home / ".debug").mkdir()
        output_of("tar", "xf", self.folder / "files.tar", "-C", self.home / ".debug")
        self.assertEqual(self.report("perf.data", *VIEW), before)
        build_id = self.app.build_id.hex()
        folder = self.home / ".debug/bin/app" / build_id
        self.assertEqual((self.home / ".debug/.build-id" / build_id[:2] / build_id[2:]).resolve(),
                         folder)
        self.assertEqual(sorted(os.listdir(folder)), ["debug", "elf"])

    def test_files_without_an_id_serve_no_other_recording(self):
        self.pack()
        other = self.recording()
        other.sample(PID, JIT)
        report = self.report(other, "--archive", "perf.data.tar.bz2")
        self.assertIn("leaf", report)
        self.assertNotRegex(report, "compiled|inflate")

    def test_compression_follows_the_extension(self):
        for name, magic in {"a.tar.gz": b"\x1f\x8b", "a.tar.xz": b"\xfd7zXZ", "a.tar.bz2": b"BZh",
                            "a.tar.zst": b"\x28\xb5\x2f\xfd"}.items():
            self.perfsift("archive", *self.origin, "-o", name)
            self.assertTrue((self.folder / name).read_bytes().startswith(magic), name)
            self.assertIn("compiled", self.report("perf.data", "--archive", name))
        self.assert_refused("archive", "-o", "a.zip", naming="does not end in")

    def test_archive_with_the_recording_inside(self):
        before = self.pack()
        self.tar("all.tar.bz2", ("old.data", (self.folder / "perf.data").read_bytes()),
                 ("perf.symbols.tar.bz2", (self.folder / "perf.data.tar.bz2").read_bytes()))
        (self.folder / "perf.data").unlink()
        self.assertEqual(self.perfsift("report", *VIEW, "--archive", "all.tar.bz2").stdout, before)

    def test_never_over_its_input(self):
        contents = (self.folder / "perf.data").read_bytes()
        os.link(self.folder / "perf.data", self.folder / "same.tar")
        self.assert_refused("archive", "-o", "same.tar", naming="is an input")
        self.assertEqual((self.folder / "same.tar").read_bytes(), contents)

    def test_failed_write_keeps_the_old_archive(self):
        old = self.write("out/a.tar", "old")
        done = subprocess.run(["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", PERFSIFT, "archive",
                               *self.origin, "-o", old], cwd=self.folder, env=self.environment(),
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("File too large", done.stderr)
        self.assertEqual([path.read_text() for path in old.parent.iterdir()], ["old"])


class BadArchives(ArchiveTest):
    def refuses(self, archive, naming):
        self.assert_refused("report", "-i", Recording(), "--archive", archive, naming=naming)

    def test_nothing_leads_outside(self):
        victim = self.write("victim", "safe")
        for members in (
                [(str(victim), b"x")], [("../../victim", b"x")], [("a/../../../victim", b"x")],
                [("link", tarfile.SYMTYPE, str(self.folder)), ("link/victim", b"x")],
                [("link", tarfile.SYMTYPE, "../.."), ("link/victim", b"x")],
                [("link", tarfile.LNKTYPE, "../../victim"), ("link", b"x")]):
            with self.subTest(members):
                self.refuses(self.tar("bad.tar.bz2", *members), "outside the archive")
                self.assertEqual(victim.read_text(), "safe")

    def test_links_cannot_be_chained_to_climb(self):
        archive = self.tar("bad.tar.bz2", ("a/b/top", tarfile.SYMTYPE, "../.."),
                           ("a/b/top/up", tarfile.SYMTYPE, "../.."), ("up/victim", b"x"))
        self.perfsift("report", "-i", Recording(), "--archive", archive, status=None)
        self.assertFalse((self.folder / "victim").exists())

    def test_damage_is_named(self):
        whole = self.tar("whole.tar.bz2", ("file", os.urandom(50000))).read_bytes()
        self.refuses(self.write("cut.tar.bz2", whole[:20000]), "cannot unpack .*cut.tar.bz2")
        self.refuses(self.write("text", "not an archive" * 100), "cannot unpack")
        self.refuses("absent", "No such file")

    def test_a_changed_byte_fails_the_checksum_of_gzip_but_padding_does_not(self):
        plain = bz2.decompress(self.tar("whole.tar.bz2", ("file", b"sound")).read_bytes())
        stored = gzip.compress(plain, compresslevel=0)
        self.refuses(self.write("a.tar.gz", stored.replace(b"sound", b"round")), "is damaged")
        self.report(Recording(), "--archive", self.write("b.tar.gz", stored + bytes(512)))


@needs("perf", "bzip2")
class WithPerf(ArchiveTest):
    def setUp(self):
        super().setUp()
        source = "void spin(void) { for (volatile int i = 0; i < 50000000; i++); }\n" \
                 "int main(void) { spin(); }"
        self.program = Path(shutil.copy(self.compile(source).path, self.folder))
        self.record("-e", "cpu-clock:u", self.program)

    def perf(self, *arguments):
        return output_of("perf", *arguments, cwd=self.folder, env=self.environment())

    def test_perf_reads_ours(self):
        self.perfsift("archive", "-o", "files.tar")
        self.program.unlink()
        (self.home / ".debug").mkdir()
        output_of("tar", "xf", self.folder / "files.tar", "-C", self.home / ".debug")
        self.assertIn("[.] spin", self.perf("report", "--stdio"))

    def test_we_read_perfs(self):
        for row in self.perf("buildid-list").splitlines():
            if (path := row.split()[-1]).startswith("/"):
                self.perf("buildid-cache", "-a", path)
        try:
            self.perf("archive")
        except AssertionError as failure:
            if "not a perf-command" not in str(failure):
                raise
            self.skipTest("this perf has no archive command")
        self.program.unlink()
        shutil.rmtree(self.home / ".debug")
        self.assertIn("[.] spin", self.report("perf.data", "--archive", "perf.data.tar.bz2"))
