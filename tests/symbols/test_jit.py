"""Names for generated code, and for a file's code that was moved onto anonymous pages."""
import os
import shutil
import time

from support.harness import TestCase, needs
from support.jitwriter import CODE, Dump
from support.perfwriter import SECOND, Event, Recording
from support.scene import PID, SceneTest

HUGE = 2 << 20


def anonymous(data, start, size, pid=PID, **options):
    data.mmap2(pid, start, size, "//anon", options.pop("offset", start), **options)


class PerfMaps(TestCase):
    def names(self, *offsets):
        data = Recording()
        anonymous(data, CODE, 0x1000)
        for offset in offsets:
            data.sample(PID, CODE + offset)
        return self.periods(data, "symbol", "--symfs", self.folder)

    def test_a_later_line_wins_and_leaves_the_rest(self):
        self.write(f"tmp/perf-{PID}.map", f"{CODE:x} 40 old one\n{CODE + 16:x} 10 new one\n")
        self.assertEqual(self.names(0, 16, 32), {"[.] old one": 2, "[.] new one": 1})

    def test_untidy_files_read_like_clean_ones(self):
        self.write(f"tmp/perf-{PID}.map", f"\r\n0x{CODE:x} 0x10 f\r\n\nnonsense\n{CODE:x} 10\n"
                   f"{CODE + 16:x} ffffffffffffffff g")
        self.assertEqual(self.names(0, 16), {"[.] f": 1, "[.] g": 1})

    def test_a_byte_order_mark_and_nuls_lose_no_line(self):
        self.write(f"tmp/perf-{PID}.map", f"\ufeff{CODE:x} 10 f\r\n\0\0\0{CODE + 16:x} 10 g\r")
        self.assertEqual(self.names(0, 16), {"[.] f": 1, "[.] g": 1})

    def test_named_memory_is_named_by_address(self):
        self.write(f"tmp/perf-{PID}.map", f"{CODE:x} 10 f\n")
        self.write("app/Shop.dll", "MZ")
        for path, flags, name in [("/memfd:doublemapper (deleted)", 1, "[.] f"),
                                  ("[anon:code space]", 2, "[.] f"), ("/app/Shop.dll", 2, "[.] f"),
                                  ("/dev/shm/code (deleted)", 1, "[.] f"),
                                  ("/missing/program", 2, f"[.] {0x5000:#018x}")]:
            data = Recording()
            data.mmap2(PID, CODE, 0x1000, path, 0x5000, flags=flags)
            data.sample(PID, CODE)
            self.assertEqual(self.periods(data, "dso,symbol", "--symfs", self.folder),
                             {(path.rpartition("/")[2], name): 1})

    def test_a_parents_map_names_only_what_a_child_inherited(self):
        self.write(f"tmp/perf-{PID}.map", f"{CODE:x} 10 inherited\n{CODE + 16:x} 10 later\n"
                   f"{CODE + 0x1000:x} 10 never_ran\n")
        self.write("tmp/perf-11.map", f"{CODE + 16:x} 10 own\n")
        self.write("tmp/perf-13.map", "")
        for child, parent, second in (11, PID, "own"), (12, PID, "later"), (13, 11, "own"):
            data = Recording()
            anonymous(data, CODE, 0x1000)
            if parent != PID:
                data.fork(parent, PID)
            data.fork(child, parent)
            anonymous(data, CODE, 0x2000, child)  # a new page, which the kernel merges
            for offset in 0, 16, 0x1000:
                data.sample(child, CODE + offset)
            self.assertEqual(self.periods(data, "symbol", "--symfs", self.folder), {
                "[.] inherited": 1, f"[.] {second}": 1, f"[.] {CODE + 0x1000:#018x}": 1})

    def test_of_two_programs_with_one_pid_the_map_is_the_last_ones(self):
        self.write(f"tmp/perf-{PID}.map", f"{CODE:x} 10 here\n{CODE + 0x1000:x} 10 apart\n")
        for restart in lambda: data.fork(PID, 1), lambda: data.comm(PID, "next", exec=True):
            for start, names in ((CODE, {f"[.] {CODE:#018x}": 1, "[.] here": 2}),
                                 (CODE + 0x1000, {"[.] here": 1, "[.] apart": 2})):
                data = Recording()
                anonymous(data, CODE, 0x1000)
                data.sample(PID, CODE)
                restart()
                anonymous(data, start, 0x1000)
                data.sample(PID, start, period=2)
                self.assertEqual(self.periods(data, "symbol", "--symfs", self.folder), names)

    def test_a_fifo_is_not_opened(self):
        (self.folder / "tmp").mkdir()
        os.mkfifo(self.folder / f"tmp/perf-{PID}.map")
        self.assertEqual(self.names(0), {f"[.] {CODE:#018x}": 1})


class Jitdumps(TestCase):
    REUSED = {"[.] first": 1, "[.] second": 2}

    def recording(self, dump, *, mono=True, stored_at="jit-1.dump", mapped=SECOND):
        """Has samples at CODE, 2 and 4 seconds after the dump was mapped."""
        self.write(stored_at, dump.bytes)
        data = Recording(Event(flags="sample_id_all" + " use_clockid" * mono,
                               clockid=time.CLOCK_MONOTONIC))
        data.mmap2(PID, 0x1000, 0x1000, "/missing/jit-1.dump", time=mapped)
        anonymous(data, CODE, 0x1000, time=mapped + 1)
        data.sample(PID, CODE + 1, time=mapped + 2 * SECOND, period=1)
        data.sample(PID, CODE + 9, time=mapped + 4 * SECOND, period=2)
        return data

    def test_a_reused_address_has_the_name_of_its_time(self):
        for order in "<>":
            data = self.recording(Dump(order).reuse(2 * SECOND, 4 * SECOND))
            self.assertEqual(self.periods(data, "symbol"), self.REUSED)
            self.assertEqual(self.periods(data, "dso"), {"jit-1.dump": 3})

    def test_under_symfs(self):
        data = self.recording(Dump().reuse(2 * SECOND, 4 * SECOND),
                              stored_at="root/missing/jit-1.dump")
        self.assertEqual(self.periods(data, "symbol", "--symfs", "root"), self.REUSED)

    def test_java_descriptors_are_decoded(self):
        dump = Dump().load(SECOND, CODE, "Lp/A;f(I[[BLp/B;)V").load(4 * SECOND, CODE, "Lp/A;g(Q")
        self.assertEqual(self.periods(self.recording(dump), "symbol"),
                         {"[.] p.A.f(int, byte[][], p.B)": 1, "[.] Lp/A;g(Q": 2})

    def test_only_estimated_times_are_warned_of(self):
        for mono in True, False:
            data = self.recording(Dump().reuse(2 * SECOND, 4 * SECOND), mono=mono)
            for command in "report", "script":
                self.assertEqual("-k mono" in self.perfsift(command, "-i", data).stderr, not mono)

    def test_a_move(self):
        dump = Dump().load(SECOND, CODE + 64, "moved", 7).load(SECOND, CODE, "first", 8)
        data = self.recording(dump.move(4 * SECOND, CODE + 64, CODE, 7))
        self.assertEqual(self.periods(data, "symbol"), {"[.] first": 1, "[.] moved": 2})

    def test_a_change_of_protection_keeps_the_functions(self):
        data = self.recording(Dump().load(2 * SECOND, CODE, "f").load(SECOND, CODE + 0x1800, "g"))
        anonymous(data, CODE, 0x2000, time=4 * SECOND)
        data.sample(PID, CODE + 0x1800, time=5 * SECOND, period=4)
        data.sample(PID, CODE + 0x1900, time=5 * SECOND, period=8)
        self.assertEqual(self.periods(data, "dso"), {"jit-1.dump": 7, "[JIT] tid 10": 8})

    def test_lines(self):
        dump = Dump().lines(CODE, (0, 3, b"a.js"), (8, 5, b"\xff"), (16, 9, b"b.js"))
        data = self.recording(dump.load(SECOND, CODE, "f"))
        self.assertEqual(self.periods(data, "srcline"), {"a.js:3": 1, "a.js:5": 2})

    def test_rows_that_go_back_or_have_no_file_yet(self):
        dump = Dump().lines(CODE, (0, 1, b"\xff"), (4, 3, b"a.js"), (12, 5, b"a.js"),
                            (8, 7, b"b.js"))
        data = self.recording(dump.load(SECOND, CODE, "f"))
        self.assertEqual(self.periods(data, "srcline"), {"a.js:3": 3})

    def test_a_function_of_very_many_lines(self):
        count = 200_000
        dump = Dump().lines(CODE, *((at, 1 + at // 190_000, b"a.js") for at in range(count)))
        data = self.recording(dump.load(SECOND, CODE, "f", size=count))
        for at in range(count - 20_000, count):
            data.sample(PID, CODE + at, time=6 * SECOND)
        self.assertEqual(self.periods(data, "srcline"), {"a.js:1": 10_003, "a.js:2": 10_000})

    def test_one_file_is_not_read_for_every_mapping(self):
        data = self.recording(Dump().load(SECOND, CODE, "f"))
        for pid in range(100, 200):
            data.mmap2(pid, 0x1000, 0x1000, f"/{pid}/jit-1.dump", time=SECOND)
            anonymous(data, CODE, 0x1000, pid, time=SECOND + 1)
            data.sample(pid, CODE + 1, time=6 * SECOND)
        self.assertEqual(self.periods(data, "dso")["jit-1.dump"], 3 + 63)

    def test_v8_writes_its_lines_64_bytes_late(self):
        dump = Dump(mark=0xdeadbeef).lines(CODE, (64, 3, b"a.js"), (72, 5, b"a.js"))
        data = self.recording(dump.load(SECOND, CODE, "f"))
        self.assertEqual(self.periods(data, "srcline"), {"a.js:3": 1, "a.js:5": 2})

    def test_so_does_llvm_which_has_no_mark(self):
        dump = Dump().lines(CODE, (64, 3, b"a.c"), (72, 5, b"a.c")).load(SECOND, CODE, "f")
        self.assertEqual(self.periods(self.recording(dump), "srcline"), {"a.c:3": 1, "a.c:5": 2})

    def test_a_late_first_line_alone_is_no_bias(self):
        dump = Dump().lines(CODE, (64, 3, b"A.java"), (72, 5, b"A.java"))
        dump.load(SECOND, CODE, "f", size=99).lines(CODE + 128, (4, 9, b"A.java"))
        data = self.recording(dump.load(SECOND, CODE + 128, "g", 1))
        self.assertEqual(self.periods(data, "srcline"), {"A.java:3": 3})

    def test_node_20_spoils_the_start_of_a_scripts_name(self):
        for script in b"/srv/application/main.js", b"/a/main.js":
            spoilt = (b"\x9cz\2" + bytes(13))[:len(script)] + script[16:]
            dump = Dump(mark=0xdeadbeef).lines(CODE, (64, 3, spoilt), (68, 4, spoilt + b"x"),
                                               (72, 5, spoilt))
            data = self.recording(dump.load(SECOND, CODE, f"JS:*f {script.decode()}:2:13"))
            data.sample(PID, CODE + 5, time=6 * SECOND, period=4)
            self.assertEqual(self.periods(data, "srcline"), {
                "main.js:3": 1, "main.js:5": 2, f"JS:*f {script.decode()}:2:13+5": 4})

    def test_code_in_a_memfd_whose_pages_are_reported_anew(self):
        data = self.recording(Dump().load(SECOND + 5, CODE, "f"))
        data.mmap2(PID, CODE, 0x2000, "/memfd:doublemapper (deleted)", flags=1, time=2 * SECOND)
        self.assertEqual(self.periods(data, "symbol"), {"[.] f": 3})

    def test_a_page_that_was_writable_for_a_while_keeps_its_functions(self):
        data = self.recording(Dump().load(SECOND + 5, CODE, "f"))
        anonymous(data, CODE, 0x1000, time=2 * SECOND, executable=False)
        anonymous(data, CODE, 0x1000, time=2 * SECOND + 1)
        self.assertEqual(self.periods(data, "symbol"), {"[.] f": 3})

    def test_garbled_lines_are_dropped(self):
        dump = Dump().lines(CODE, (0, 3, b"stray" + bytes(12))).load(SECOND, CODE, "f")
        self.assertEqual(self.periods(self.recording(dump), "srcline"), {"f+1": 1, "f+9": 2})

    def test_another_clock_is_aligned_at_the_dumps_creation(self):
        dump = Dump(created=500 * SECOND).reuse(501 * SECOND, 503 * SECOND)
        self.assertEqual(self.periods(self.recording(dump, mono=False), "symbol"), self.REUSED)

    def test_counter_times(self):
        data = self.recording(Dump(flags=1).reuse(4 * SECOND, 12 * SECOND), mono=False)
        data.raw(79, data.words(3, 2, SECOND))
        self.assertEqual(self.periods(data, "symbol"), self.REUSED)

    def test_a_cut_file_keeps_its_whole_records(self):
        dump = Dump().reuse(2 * SECOND, 4 * SECOND)
        dump.bytes = dump.bytes[:-5]
        self.assertEqual(self.periods(self.recording(dump), "symbol"), {"[.] first": 3})

    def test_the_dump_of_an_earlier_run_is_refused(self):
        data = self.recording(Dump().reuse(2 * SECOND, 4 * SECOND), mapped=900 * SECOND)
        self.assertEqual(self.periods(data, "dso"), {"[JIT] tid 10": 3})

    def test_loads_end_with_an_exec(self):
        data = self.recording(Dump().reuse(2 * SECOND, 4 * SECOND))
        data.comm(PID, "other", exec=True, time=3 * SECOND + 1)
        self.assertEqual(self.periods(data, "dso"), {"jit-1.dump": 1, "[unknown]": 2})


class MovedCode(SceneTest):
    def owner(self, data, address):
        data.sample(PID, address)
        return list(self.periods(data, "dso"))

    def with_big_library(self):
        data = self.recording()
        data.mmap2(PID, CODE - 0x1000, 3 * HUGE, "/missing/libbig.so", 0x1000)
        return data

    def test_a_programs_own_text(self):
        data = self.recording()
        anonymous(data, self.app["eval"] & -HUGE, HUGE)
        data.sample(PID, self.app["eval"])
        self.assertEqual(self.periods(data, "symbol"), {"[.] eval": 1})

    def test_the_huge_pages_of_a_library(self):
        data = self.with_big_library()
        anonymous(data, CODE, 2 * HUGE)
        self.assertEqual(self.owner(data, CODE), ["libbig.so"])

    def test_a_copy_that_mremap_put_in_place(self):
        data = self.with_big_library()
        anonymous(data, CODE, 0x4000, offset=0x7d0000000000)
        self.assertEqual(self.owner(data, CODE), ["libbig.so"])

    def test_a_hole_in_a_process_that_was_already_running(self):
        data = self.recording()
        data.mmap2(PID, CODE - 0x1000, 0x1000, "/missing/libbig.so", 0x1000)
        anonymous(data, CODE, HUGE, offset=0)
        data.mmap2(PID, CODE + HUGE, 0x1000, "/missing/libbig.so", 0x2000 + HUGE)
        self.assertEqual(self.owner(data, CODE), ["libbig.so"])

    def test_the_vdso_of_a_32_bit_task(self):
        data = self.recording()
        data.mmap2(PID, 0xf7f00000, 0x2000, "[vdso]")
        self.assertEqual(self.owner(data, 0xf7f00000), ["[vdso32]"])

    def test_a_jit_does_not_inherit_from_an_unloaded_library(self):
        for start, size in (self.lib["inflate"] & -4096, 4096), (CODE, HUGE):
            data = self.with_big_library()
            anonymous(data, start, size)
            self.assertEqual(self.owner(data, start), ["[JIT] tid 10"])


@needs("node")
class Node(TestCase):
    def test_a_real_jitdump(self):
        script = self.write("hot.js", "function hot(n) { return n < 2 ? n : hot(n-1) + hot(n-2) }\n"
                            "hot(33)")
        node = shutil.which("node")
        data = self.record("-e", "cpu-clock:u", "-k", "mono", node, "--perf-prof", script)
        self.assertRegex(self.report(data, "-s", "dso,sym"), r"jit-\d+\.dump +\[\.\] \w+:\*hot ")
