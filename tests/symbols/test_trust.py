"""Which files are believed: none that something contradicts, and every other."""
import base64
import gzip
import hashlib
import os
import random
import tarfile
import time
from pathlib import Path

from support.harness import TestCase, needs
from support.jitwriter import Dump
from support.perfwriter import SECOND, Recording
from support.programs import compile_program
from support.scene import KERNEL_TEXT, PID, functions

HERE = os.uname().nodename
JIT = 0x7f0000000000
HOUR = 3600


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)
    return path


class TrustTest(TestCase):
    """`old` and `new` are two builds, which have `ran` and `innocent` at one address."""

    @classmethod
    def setUpClass(cls):
        cls.old = cls.compile(functions("ran", "innocent", "main"), "-fPIE", "-pie")
        cls.new = cls.compile(functions("innocent", "ran", "main"), "-fPIE", "-pie")

    def setUp(self):
        super().setUp()
        self.app = self.folder / "app"

    def install(self, program, path=None, seconds_ago=2 * HOUR):
        """Puts a new inode at the path, and returns its number."""
        path = path or self.app
        path.parent.mkdir(parents=True, exist_ok=True)
        self.write("next", program.path.read_bytes())
        os.link(self.folder / "next", self.folder / f"kept{random.getrandbits(64)}")
        os.replace(age(self.folder / "next", seconds_ago), path)
        return path.stat().st_ino

    def recording(self, *inodes, host=HERE, listed=None, path=None):
        """One process for each inode. The first has a period of 1, and the second of 2."""
        data = Recording()
        data.feature("hostname", host)
        for i, inode in enumerate(inodes):
            self.old.map_into(data, PID + i, path or self.app, inode=inode)
            data.sample(PID + i, self.old["ran"], period=i + 1)
        if listed:
            data.build_id(str(path or self.app), listed.build_id)
        return self.write("perf.data", data)

    def names(self, data, *arguments):
        return {name[4:]: period for name, period in self.periods(data, "sym", *arguments).items()
                if not name.startswith(("[.] 0x", "[k] 0x"))}


class Binaries(TrustTest):
    def test_the_recorded_inode_gives_names(self):
        self.assertEqual(self.names(self.recording(self.install(self.old)), "--strict"), {"ran": 1})

    def test_a_rebuild_gives_none_unless_the_user_insists(self):
        data = self.recording(self.install(self.old))
        self.install(self.new)
        self.assertEqual(self.names(data), {})
        self.assertIn("not the one that ran", self.perfsift("report", "-i", data).stderr)
        self.assertIn("its inode differs", self.perfsift("info", data).stdout)
        self.assertEqual(self.names(data, "--trust-files", "--strict"), {"innocent": 1})

    def test_a_file_that_is_overwritten_in_place_gives_none(self):
        data = age(self.recording(self.install(self.old)), 0.5)
        self.app.write_bytes(self.new.path.read_bytes())
        self.assertEqual(self.names(data), {})

    def test_two_recordings_judge_one_inode_each_for_itself(self):
        inode = self.install(self.new, seconds_ago=HOUR)
        early = age(self.recording(inode).rename(self.folder / "early.data"), 2 * HOUR)
        late = self.recording(inode, inode)
        self.assertEqual(self.names(early, "-i", late), {"innocent": 3})

    def test_copies_keep_their_names(self):
        self.install(self.old, seconds_ago=-HOUR)
        self.assertEqual(self.names(self.recording(1, host="another"), "--strict"), {"ran": 1})
        self.install(self.old, self.folder / f"root{self.app}", seconds_ago=-HOUR)
        self.assertEqual(self.names(self.recording(1), "--symfs", "root"), {"ran": 1})

    def test_a_host_of_the_same_name_is_told_by_its_memory(self):
        self.install(self.old)
        data = Recording()
        data.feature("hostname", HERE)
        data.feature(10, data.words(1))
        self.old.map_into(data, PID, self.app, inode=1)
        data.sample(PID, self.old["ran"])
        self.assertEqual(self.names(data), {"ran": 1})

    def test_the_same_build_reinstalled_keeps_its_names(self):
        data = age(self.recording(self.install(self.old), listed=self.old), HOUR)
        self.install(self.old)
        self.assertEqual(self.names(data, "--strict"), {"ran": 1})

    def test_the_listed_id_of_a_containers_namesake_finds_nothing(self):
        self.install(self.new)
        data = age(self.recording(1, listed=self.new), -1)
        self.assertEqual(self.names(data, "--debug-dir", self.new.path.parent), {})
        self.install(self.old, self.folder / f"image{self.app}")
        self.assertEqual(self.names(data, "--symfs", "image"), {"ran": 1})

    def test_of_two_builds_at_one_path_only_the_last_is_named(self):
        for host in HERE, "another":
            for listed in self.new, None:
                data = self.recording(self.install(self.old), self.install(self.new), host=host,
                                      listed=listed)
                self.assertEqual(self.names(data), {"innocent": 2})

    def test_a_file_smaller_than_its_mapping_gives_none(self):
        data = Recording()
        data.mmap2(PID, self.old.base, 1 << 24, self.old.path)
        data.sample(PID, self.old["ran"])
        self.assertEqual(self.names(data), {})

    def test_links_are_followed_within_symfs(self):
        self.install(self.new)
        root = self.folder / "root"
        self.install(self.old, Path(f"{root}{self.app}"))
        (root / "absolute").symlink_to(self.folder)
        (root / "relative").symlink_to("../" * 30 + str(self.folder))
        (root / "circle").symlink_to("/circle")
        for link, names in ("absolute", {"ran": 1}), ("relative", {"ran": 1}), ("circle", {}):
            data = self.recording(1, path=f"/{link}/app")
            self.assertEqual(self.names(data, "--symfs", root), names)

    def test_a_link_out_of_symfs_needs_a_build_id(self):
        (self.folder / "root").mkdir()
        (self.folder / "root/app").symlink_to(self.old.path)
        for listed, names in (None, {}), (self.old, {"ran": 1}):
            data = self.recording(1, path="/app", listed=listed)
            self.assertEqual(self.names(data, "--symfs", "root"), names)


class Jit(TrustTest):
    def scene(self, host=HERE, exits=False):
        """A process with an id that Linux never gives, and its map in /tmp."""
        pid = random.randrange(10**9, 2 * 10**9)
        data = Recording()
        data.feature("hostname", host)
        data.comm(pid, "jit", exec=True)
        data.mmap2(pid, JIT, 4096, "//anon")
        data.sample(pid, JIT + 1)
        if exits:
            data.exit(pid)
        path = Path(f"/tmp/perf-{pid}.map")
        path.write_text(f"{JIT:x} 100 compiled\n")
        self.addCleanup(path.unlink)
        return self.write("perf.data", data), path

    def test_a_map_of_the_time_is_used(self):
        self.assertEqual(self.names(self.scene()[0], "--strict"), {"compiled": 1})

    def test_a_map_older_than_its_process_is_not(self):
        data, path = self.scene()
        age(path, 60)
        self.assertEqual(self.names(data), {})
        self.assertEqual(self.names(data, "--trust-files"), {"compiled": 1})

    def test_a_map_may_be_written_later_only_by_a_process_that_lives_on(self):
        self.assertEqual(self.names(age(self.scene()[0], 600)), {"compiled": 1})
        self.assertEqual(self.names(age(self.scene(exits=True)[0], 600)), {})
        self.assertEqual(self.names(age(self.scene()[0], 2 * HOUR)), {})

    def test_another_hosts_map_is_used_only_as_a_named_copy(self):
        data, path = self.scene(host="another")
        self.assertEqual(self.names(data), {})
        age(self.write(f"root{path}", path.read_text()), 9 * HOUR)
        self.assertEqual(self.names(data, "--symfs", "root"), {"compiled": 1})

    def test_a_dump_serves_only_the_last_process_that_wrote_one_there(self):
        dump = Dump()
        dump.load(SECOND, JIT, "second_run")
        path = self.write("jit-1.dump", bytes(dump.bytes))
        for first_inode in 1, path.stat().st_ino:
            data = Recording()
            data.feature("hostname", HERE)
            for i, inode in enumerate((first_inode, path.stat().st_ino)):
                data.mmap2(PID + i, 0x1000, 4096, path, inode=inode)
                data.sample(PID + i, JIT + 1, period=i + 1)
            self.assertEqual(self.names(data), {"second_run": 2})


class Kernel(TrustTest):
    def kernel_names(self, size, *symbols, version="6.1"):
        data = Recording()
        data.feature(5, version)
        data.kernel_map(KERNEL_TEXT, size)
        data.sample(PID, KERNEL_TEXT + 0x110)
        data.sample(PID, KERNEL_TEXT + 0x210)
        moved = KERNEL_TEXT + 0x200000
        lines = (0, "_text"), (0x100, "first"), (0x200, "second"), *symbols
        path = self.write("kallsyms", "".join(f"{moved + at:x} T {name}\n" for at, name in lines))
        return list(self.names(data, "--kallsyms", path))

    def test_the_map_must_end_where_the_kernel_does(self):
        ends = (0x9000, "_etext"), (0xc000, "_edata")
        for size in 0x9000, 0xc000, 2**64 - 1 - KERNEL_TEXT:
            self.assertCountEqual(self.kernel_names(size, *ends), ["first", "second"])
        self.assertEqual(self.kernel_names(0x9010, *ends), [])
        self.assertCountEqual(self.kernel_names(0x9010, *ends, version="4.19"), ["first", "second"])

    def test_the_last_symbol_of_a_list_that_is_cut_has_no_known_end(self):
        self.assertEqual(self.kernel_names(0x9000), ["first"])

    def test_the_running_kernel_is_not_that_of_another_host(self):
        data = Recording(arch=os.uname().machine)
        data.feature(4, os.uname().release)
        data.kernel_map(KERNEL_TEXT, 2**64 - 1 - KERNEL_TEXT)
        data.sample(PID, KERNEL_TEXT + 0x110)
        self.assertIn("not the recorded one", self.perfsift("info", data).stdout)


class Sources(TrustTest):
    def shown(self, program, *arguments):
        data = Recording()
        program.map_into(data, PID)
        data.sample(PID, program["ran"])
        return self.perfsift("annotate", "--stdio", "-i", data, "ran", *arguments).stdout

    def test_a_source_that_is_newer_is_shown_only_from_a_named_folder(self):
        program = compile_program(self.folder, "app", {"app.c": functions("ran", "main")}, [])
        self.assertIn("int ran", self.shown(program))
        age(self.folder / "app.c", -60)
        self.assertNotIn("int ran", self.shown(program))
        self.assertIn("int ran", self.shown(program, "--trust-files"))
        self.assertIn("int ran",
                      self.shown(program, "--source-prefix", f"{self.folder}={self.folder}"))

    @needs("as")
    def test_a_checksum_counts_for_more_than_time_or_folder(self):
        text = b"the true line\n"
        md5 = hashlib.md5(text).hexdigest()
        program = compile_program(self.folder, "app", {"app.s": f"""
            .file 0 "{self.folder}" "app.txt" md5 0x{md5}
            .file 1 "app.txt" md5 0x{md5}
            .globl main; .type ran, %function
            ran: .loc 1 1; nop; nop; nop; .size ran, . - ran
            main: nop\n"""}, ["-g0", "-Wa,--gdwarf-5", "-Wl,-z,noexecstack"])
        age(self.write("app.txt", text), -60)
        self.assertIn("the true line", self.shown(program))
        age(self.write("app.txt", "a false line\n"), HOUR)
        self.assertNotIn("a false line",
                         self.shown(program, "--source-prefix", f"{self.folder}={self.folder}"))


class PassingOn(TrustTest):
    def archive(self, data, *arguments):
        done = self.perfsift("archive", "-o", "symbols.tar", data, *arguments)
        with tarfile.open(self.folder / "symbols.tar") as archive:
            return done.stdout, [member.name for member in archive if member.size]

    def test_an_archive_holds_what_is_vouched_for_or_the_users_own(self):
        path = self.old.path
        told, members = self.archive(self.recording(1, host="another", path=path))
        self.assertEqual(members, [])
        self.assertIn(f"left out  {path}", told)
        for options, arguments in (({"host": "another"}, ["--debug-dir", path.parent]),
                                   ({"host": "another", "listed": self.old}, []), ({}, [])):
            told, members = self.archive(self.recording(path.stat().st_ino, path=path, **options),
                                         *arguments)
            self.assertEqual(len(members), 1)
            self.assertIn(f"included  {path}", told)

    def test_an_archive_remembers_which_of_two_inodes_its_file_is(self):
        data = self.recording(self.install(self.old), 1, listed=self.old)
        self.archive(age(data, -1))
        self.app.unlink()
        self.assertEqual(self.names(data, "--archive", "symbols.tar"), {"ran": 1})

    def test_a_replaced_archive_is_private(self):
        self.write("symbols.tar", "").chmod(0o644)
        self.archive(self.recording(self.install(self.old)))
        self.assertEqual((self.folder / "symbols.tar").stat().st_mode & 0o777, 0o600)

    def page(self, data, *arguments):
        """What is said of the page, and its data."""
        done = self.perfsift("export", "-i", data, "-o", "page.html", *arguments)
        packed = (self.folder / "page.html").read_text().split('type="text/plain">')[1]
        return done, gzip.decompress(base64.b64decode(packed.split("<")[0]))

    def test_a_page_holds_the_sources_of_this_hosts_binaries_and_no_strangers(self):
        source = self.old.path.with_suffix(".c")
        inode = self.install(self.old, seconds_ago=0)
        done, payload = self.page(age(self.recording(inode), -1))
        self.assertIn(b"int ran", payload)
        self.assertIn(f"included  {source}", done.stdout)
        strangers = self.recording(1, host="another", listed=self.old)
        done, payload = self.page(strangers)
        self.assertNotIn(b"int ran", payload)
        self.assertIn(f"{source} is left out", done.stderr)
        _, payload = self.page(strangers, "--source-prefix", f"{source.parent}={source.parent}")
        self.assertIn(b"int ran", payload)

    def test_a_page_holds_no_code_of_a_file_that_a_stranger_only_names(self):
        done, payload = self.page(self.recording(1, host="another", path=self.old.path))
        self.assertNotIn(b'"instructions"', payload)
        self.assertIn(f"{self.old.path} is left out", done.stderr)
