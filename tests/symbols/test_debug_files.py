"""Debug information that is kept elsewhere, or in another form, than the program's own sections."""
import os
import random
import shutil
import socket
import subprocess
import time
from contextlib import suppress

from support.harness import TIMEOUT_SECONDS, TestCase, needs
from support.perfwriter import Event, Recording
from support.programs import Program, output_of
from test_symbols import PID, SOURCE, SymbolCase, sampled

FIELDS = "ip tid time period callchain"

# Optimised, the inlined calls lie in pieces, which takes lists of ranges to describe.
SCATTERED = {
    "step.h": """\
struct tally { volatile int count, misses; };
static inline __attribute__((always_inline)) void step_with_a_long_name(struct tally *tally)
{
    for (int i = 0; i < tally->count; i++)
        if (__builtin_expect(tally->misses == i, 0))
            tally->count += tally->misses * 7;
}
""",
    **{f"{name}.c": f"""\
#include "step.h"
int {name}(struct tally *tally, int n)
{{
    while (n-- > tally->misses)
        step_with_a_long_name(tally);
    return tally->count;
}}
""" for name in ("first", "second")},
    "main.c": "int main(void) { return 0; }",
}

# debuginfod has no option that keeps it from listening on every interface.
LOOPBACK_ONLY = """
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>
int bind(int fd, const struct sockaddr *address, socklen_t size)
{
    if (address->sa_family == AF_INET)
        inet_pton(AF_INET, "127.0.0.1", &((struct sockaddr_in *)address)->sin_addr);
    if (address->sa_family == AF_INET6)
        inet_pton(AF_INET6, "::ffff:127.0.0.1", &((struct sockaddr_in6 *)address)->sin6_addr);
    return syscall(SYS_bind, fd, address, size);
}
"""


class Stores(SymbolCase):
    """The recording names /gone/app, which is not there."""

    def setUp(self):
        super().setUp()
        self.app = self.compile(SOURCE, "-g3")
        self.hex = self.app.build_id.hex()
        self.address = self.app.line("hidden", "step.h:3")
        self.data = self.recorded_at("/gone/app")
        self.whole = self.app.path.read_bytes()
        self.debug = self.variant("--only-keep-debug")
        self.stripped = self.variant("--strip-all")

    def recorded_at(self, path):
        return sampled(self.app, self.address, path=path, build_id=self.app.build_id)

    def variant(self, option):
        output_of("objcopy", option, self.app.path, self.app.path.with_suffix(".copy"))
        return self.app.path.with_suffix(".copy").read_bytes()

    def assert_found(self, data, *arguments, **options):
        self.assertEqual(self.periods(data, "symbol,srcline", *arguments, **options),
                         {("[.] hidden", "step.h:3"): 1})

    def cache(self, root, files):
        for name, contents in files.items():
            self.write(f"{root}/gone/app/{self.hex}/{name}", contents)
        link = self.folder / root / ".build-id" / self.hex[:2] / self.hex[2:]
        link.parent.mkdir(parents=True)
        link.symlink_to(f"../../gone/app/{self.hex}")

    def test_places_of_the_cache(self):
        self.assertEqual(self.names(self.data), ["?"])
        self.cache("root/.debug", {"elf": self.stripped, "debug": self.debug})
        self.assert_found(self.data, "--buildid-dir", "root/.debug")
        self.assert_found(self.data, "--symfs", "root")
        self.assert_found(self.data, env={"PERF_BUILDID_DIR": "root/.debug"})
        self.assert_found(self.data, env={"HOME": self.folder / "root"})

    def test_an_old_cache(self):
        self.write(f"old/.build-id/{self.hex[:2]}/{self.hex[2:]}", self.whole)
        self.assert_found(self.data, "--buildid-dir", "old")

    def test_the_cache_outlives_a_rebuild_but_is_checked_too(self):
        other = self.compile(SOURCE, "-O1")
        self.cache("good", {"elf": self.whole})
        self.cache("bad", {"elf": other.path.read_bytes()})
        self.assert_found(self.recorded_at(other.path), "--buildid-dir", "good")
        self.assertEqual(self.names(self.data, "--buildid-dir", "bad"), ["?"])

    def test_debug_dirs_match_by_build_id(self):
        self.write("one/app", self.compile(SOURCE, "-O1").path.read_bytes())
        self.write("one/a/stripped", self.stripped)
        self.write("two/deep/down/any name", self.debug)
        self.assertEqual(self.names(self.data, "--debug-dir", "one"), ["?"])
        self.assert_found(self.data, "--debug-dir", "one", "--debug-dir", "two")

    def test_a_debug_dir_full_of_links_and_fifos(self):
        for level in range(30):  # 2**30 ways lead to the bottom
            (self.folder / f"tree/{level}").mkdir(parents=True)
            for name, target in ("a", f"../{level + 1}"), ("b", f"../{level + 1}"), ("up", ".."):
                (self.folder / f"tree/{level}/{name}").symlink_to(target)
        os.mkfifo(self.folder / "tree/fifo")
        (self.folder / "tree/self").symlink_to("self")
        self.write("tree/30/app", self.whole)
        self.assert_found(self.data, "--debug-dir", "tree")

    def test_a_debug_dir_must_exist(self):
        self.assert_refused("report", "-i", self.data, "--debug-dir", "nowhere", naming="nowhere")

    def test_only_a_build_id_vouches_for_what_replaced_a_deleted_file(self):
        path = f"{self.app.path} (deleted)"
        self.assert_found(self.recorded_at(path))
        for build_id in None, b"x" * 20:
            data = sampled(self.app, self.address, path=path, build_id=build_id)
            self.assertEqual(self.names(data), ["?"])

    def serve(self, folder):
        """Starts a debuginfod, and returns the environment that names it."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        shim = self.compile(LOOPBACK_ONLY, "-shared", "-fPIC")
        server = subprocess.Popen(["debuginfod", "-F", "-d", ":memory:", "-p", str(port), folder],
                                  env={"PATH": os.environ["PATH"], "HOME": str(self.home),
                                       "LD_PRELOAD": str(shim.path)},
                                  cwd=self.folder, stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not all(self.is_served(port, kind) for kind in ("debuginfo", "executable")):
            self.assertLess(time.monotonic(), deadline, "debuginfod did not come up")
            time.sleep(0.05)
        return {"DEBUGINFOD_URLS": f"http://127.0.0.1:{port}",
                "DEBUGINFOD_CACHE_PATH": self.folder / "downloads"}

    def is_served(self, port, kind):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(f"GET /buildid/{self.hex}/{kind} HTTP/1.0\r\n\r\n".encode())
            return b" 200 " in connection.recv(20)

    def downloads(self):
        return sorted(path.name for path in self.folder.glob(f"downloads/{self.hex}/*"))

    @needs("debuginfod")
    def test_debuginfods_cache_still_serves_after_a_timeout(self):
        data = Recording()
        data.mmap2(1, 0x1000, 0x1000, "/absent/first", build_id=bytes(range(20)))
        data.sample(1, 0x1000)
        self.app.map_into(data, 1, "/absent/second", build_id=self.app.build_id)
        data.sample(1, self.app["hidden"])
        self.write(f"downloads/{self.hex}/executable", self.app.path.read_bytes())
        with socket.create_server(("127.0.0.1", 0)) as silent:
            env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{silent.getsockname()[1]}",
                   "DEBUGINFOD_CACHE_PATH": self.folder / "downloads", "DEBUGINFOD_MAXTIME": "1",
                   "LSAN_OPTIONS": "detect_leaks=0"}  # libdebuginfod leaks when it times out
            done = self.perfsift("report", "-i", data, "--jobs", 1, env=env)
        self.assertIn("[.] hidden", done.stdout)
        self.assertIn("in first (debuginfod timed out)", done.stderr)

    @needs("debuginfod")
    def test_debuginfod_is_asked_only_for_what_is_lacking(self):
        self.write("served/app", self.stripped)
        self.write("served/app.debug", self.debug)
        env = self.serve("served")
        self.assert_found(self.recorded_at(self.app.path), env=env)
        data = self.recorded_at(self.write("app", self.variant("--strip-debug")))
        self.assertEqual(self.periods(data, "symbol", env=env), {"[.] hidden": 1})
        self.assertEqual(self.downloads(), [])
        self.assert_found(data, env=env)
        self.assertEqual(self.downloads(), ["debuginfo"])
        self.assert_found(self.data, env=env)
        self.assertEqual(self.downloads(), ["debuginfo", "executable"])
        unknown = sampled(self.app, self.address, path="/gone/app", build_id=b"x" * 20)
        self.assertEqual(list(self.periods(unknown, "symbol", env=env).values()), [1])


class MiniDebugInfo(SymbolCase):
    @needs("xz")
    def test_it_adds_to_the_dynamic_symbols(self):
        app = self.compile(SOURCE, "-rdynamic")
        data, mini = sampled(app, app["main"], app["hidden"]), self.folder / "mini"
        output_of("objcopy", "--only-keep-debug", app.path, mini)
        output_of("objcopy", "-S", "--keep-symbol=hidden", mini)
        output_of("xz", mini)
        cut = self.write("cut.xz", mini.with_suffix(".xz").read_bytes()[:-40])
        for packed, names in (f"{mini}.xz", ["main", "hidden"]), (cut, ["main", "?"]):
            output_of("objcopy", "-S", "-R", ".gnu_debugdata", app.path)
            output_of("objcopy", f"--add-section=.gnu_debugdata={packed}", app.path)
            self.assertEqual(self.names(data), names)


class Forms(TestCase):
    """Whatever form the DWARF takes, each address has the frames that the plain form gives."""

    def build(self, *flags, compiler="gcc"):
        folder = self.class_folder()
        for name, text in SCATTERED.items():
            (folder / name).write_text(text)
        output_of(compiler, "-O2", "-g", *flags, "-c", "first.c", "second.c", "main.c", cwd=folder)
        output_of(compiler, "-Wl,--build-id", "-o", "app", "first.o", "second.o", "main.o",
                  cwd=folder)
        return Program(folder / "app")

    def recording(self, app, **options):
        data = Recording(Event(fields=FIELDS))
        app.map_into(data, PID, **options)
        for name in "first", "second":
            for address in range(app.start(name), app.start(name) + app.symbols[name][1]):
                data.sample(PID, address)
        return data

    def frames(self, data, *arguments):
        return self.perfsift("script", "-i", data, "-F", "ip,sym,srcline", "--inline",
                             *arguments).stdout

    def plain_frames(self, app):
        frames = self.frames(self.recording(app))
        self.assertIn("step_with_a_long_name", frames)
        return frames

    def test_compressed_sections(self):
        app = self.build()
        plain = self.plain_frames(app)
        for method in "zlib", "zlib-gnu", "zstd":
            with self.subTest(method):
                if method not in output_of("objcopy", "--help"):
                    self.skipTest(f"objcopy lacks {method}")
                copy = self.folder / method
                output_of("objcopy", f"--compress-debug-sections={method}", app.path, copy)
                self.assertLess(copy.stat().st_size, app.path.stat().st_size)
                self.assertEqual(self.frames(self.recording(app, path=copy)), plain)

    def share(self, app, link, *flags):
        """Has dwz move what the program has in common with a twin, and returns that file."""
        shared = self.folder / "shared"
        output_of("dwz", *flags, "-m", shared, "-M", link, app.path,
                  shutil.copy(app.path, self.folder / "twin"))
        return shared

    @needs("dwz")
    def test_places_of_the_shared_file_of_dwz(self):
        for link in "/lib/common", "../lib/common":
            app = self.build()
            plain = self.plain_frames(app)
            shared = self.share(app, link)
            id = Program(shared).build_id.hex()
            self.write("root/bin/app", app.path.read_bytes())
            self.write("extra/other", b"")
            run = self.recording(app, path="/bin/app"), "--symfs", "root", "--debug-dir", "extra"
            self.assertNotIn("step_with_a_long_name", self.frames(*run))
            for place in ("root/lib/common", "extra/any",
                          f"root/usr/lib/debug/.build-id/{id[:2]}/{id[2:]}.debug"):
                with self.subTest(link=link, place=place):
                    copy = self.write(place, shared.read_bytes())
                    self.assertEqual(self.frames(*run), plain)
                    copy.write_bytes(shared.read_bytes().replace(bytes.fromhex(id), b"x" * 20))
                    self.assertNotIn("step_with_a_long_name", self.frames(*run))
                    copy.unlink()

    @needs("dwz")
    def test_the_supplementary_file_of_dwarf_5(self):
        app = self.build()
        plain = self.plain_frames(app)
        shared = self.share(app, self.folder / "shared", "--dwarf-5")
        self.assertEqual(self.frames(self.recording(app)), plain)
        whole = shared.read_bytes()
        at = whole.index(b"\5\0\1\0\x14") + 5
        shared.write_bytes(whole[:at] + b"x" * 20 + whole[at + 20:])
        self.assertNotIn("step_with_a_long_name", self.frames(self.recording(app)))

    @needs("dwz")
    def test_a_fifo_as_the_shared_file(self):
        app = self.build()
        os.mkfifo(self.folder / "fifo")
        self.share(app, self.folder / "fifo")
        self.assertIn("step.h:", self.frames(self.recording(app)))

    def check_split(self, compiler, version, packer):
        plain = self.plain_frames(self.build(version, compiler=compiler))
        app = self.build(version, "-gsplit-dwarf", compiler=compiler)
        data, parts = self.recording(app), sorted(app.path.parent.glob("*.dwo"))
        self.assertEqual(self.frames(data), plain)
        output_of(packer, "-o", self.folder / "package", *parts)
        for part in parts:
            part.unlink()
            os.mkfifo(part)
        self.assertNotIn("step_with_a_long_name", self.frames(data))
        shutil.copy(self.folder / "package", f"{app.path}.dwp")
        self.assertEqual(self.frames(data), plain)

    @needs("dwp")
    def test_split_dwarf_4_of_gcc(self):
        self.check_split("gcc", "-gdwarf-4", "dwp")

    @needs("llvm-dwp")
    def test_split_dwarf_5_of_gcc(self):
        self.check_split("gcc", "-gdwarf-5", "llvm-dwp")

    @needs("clang", "llvm-dwp")
    def test_split_dwarf_of_clang(self):
        for version in "-gdwarf-4", "-gdwarf-5":
            with self.subTest(version):
                self.check_split("clang", version, "llvm-dwp")

    def test_places_of_dwo_files(self):
        app = self.build("-gsplit-dwarf")
        plain, built = self.plain_frames(app), app.path.parent
        run = self.recording(app, path="/bin/app"), "--symfs", "root", "--debug-dir", "extra"
        self.write("root/bin/app", app.path.read_bytes())
        self.write("extra/other", b"")
        for place in f"root{built}", "root/bin", "extra":
            with self.subTest(place):
                first, second = (self.write(f"{place}/{name}", (built / name).read_bytes())
                                 for name in ("first.dwo", "second.dwo"))
                self.assertEqual(self.frames(*run), plain)
                first.replace(second)  # which now holds another unit than the one asked for
                self.assertNotIn("step_with_a_long_name", self.frames(*run))
                second.unlink()

    @needs("dwp")
    def test_damaged_packages_lose_no_sample(self):
        app, chance = self.build("-gdwarf-4", "-gsplit-dwarf"), random.Random(1)
        output_of("dwp", "-e", "app", cwd=app.path.parent)
        sound, data = app.path.with_suffix(".dwp").read_bytes(), sampled(app)
        for pid in range(100, 300):
            damaged = bytearray(sound)
            for _ in range(10):
                damaged[chance.randrange(64, len(sound))] = chance.choice([0, 1, 128, 255])
            self.write(f"app{pid}.dwp", bytes(damaged))
            app.map_into(data, pid, self.write(f"app{pid}", app.path.read_bytes()))
            data.sample(pid, app["first"])
        rows = self.rows(data, "--no-children", "-F", "period,symbol,srcline")
        self.assertEqual(sum(int(row[0]) for row in rows), 200)
