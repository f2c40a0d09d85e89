"""Which thread, name and file a sample belongs to, as these change over time."""
from support.perfwriter import KERNEL, SECOND, USER, Event, Recording
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest, functions

MODULE_TEXT = 0xffffffffc0000000


class Threads(SceneTest):
    def test_a_name_holds_from_its_record_on(self):
        data = self.recording()
        data.sample(PID, 1, period=1)
        data.comm(PID, "renamed")
        data.sample(PID, 1, period=2)
        self.assertEqual(self.periods(data, "comm"), {"app": 1, "renamed": 2})
        self.assertEqual(self.periods(data, "pid"), {"10:renamed": 3})

    def test_threads_without_a_name(self):
        data = Recording()
        for period, pid in enumerate([0, 77, -1, 78], 1):
            data.sample(pid, 1, period=period)
        data.comm(78, "late")
        self.assertEqual(self.periods(data, "comm"), {"swapper": 1, ":77": 2, ":-1": 3, "late": 4})

    def test_threads_share_maps_but_not_names(self):
        data = self.recording()
        data.fork(PID, PID, tid=11)
        data.comm(PID, "worker", tid=11)
        data.mmap2(PID, 0x1000, 0x1000, "/missing/plugin", tid=11)
        data.sample(PID, 0x1000, period=1)
        data.sample(PID, self.app["main"], tid=11, period=2)
        self.assertEqual(self.periods(data, "comm,dso"),
                         {("app", "plugin"): 1, ("worker", "app"): 2})
        self.assertEqual(self.periods(data, "tgid"), {"10:app": 3})

    def test_a_child_copies_its_parent_as_of_the_fork(self):
        data = self.recording()
        data.fork(20, PID)
        data.comm(PID, "parent")
        data.mmap2(PID, 0x1000, 0x1000, "/missing/parents")
        data.mmap2(20, 0x2000, 0x1000, "/missing/childs")
        for pid in PID, 20:
            for period, ip in enumerate([0x1000, 0x2000, self.app["main"]], 1):
                data.sample(pid, ip, period=period)
        self.assertEqual(self.periods(data, "comm,dso"), {
            ("parent", "parents"): 1, ("parent", "[unknown]"): 2, ("parent", "app"): 3,
            ("app", "[unknown]"): 1, ("app", "childs"): 2, ("app", "app"): 3})

    def test_a_task_that_was_already_running_inherits_no_maps(self):
        data = self.recording()
        data.fork(20, PID, synthesized=True)
        data.sample(20, self.app["main"])
        self.assertEqual(self.periods(data, "dso"), {"[unknown]": 1})

    def test_a_long_line_of_forks_keeps_the_first_maps(self):
        data = self.recording()
        for pid in range(PID, PID + 5000):
            data.fork(pid + 1, pid)
        data.sample(PID + 5000, self.app["main"])
        self.assertEqual(self.periods(data, "comm,symbol"), {("app", "[.] main"): 1})

    def test_a_reused_pid_keeps_nothing_of_its_first_life(self):
        data = self.recording()
        data.comm(1, "init")
        data.sample(PID, self.app["main"], period=1)
        data.exit(PID)
        data.sample(PID, self.app["main"], period=2)
        data.fork(PID, 1)
        data.sample(PID, self.app["main"], period=4)
        self.assertEqual(self.periods(data, "comm,dso"),
                         {("app", "app"): 3, ("init", "[unknown]"): 4})

    def test_exec_drops_the_old_maps(self):
        data = self.recording()
        data.comm(PID, "next", exec=True)
        data.mmap2(PID, 0x1000, 0x1000, "/missing/next")
        data.sample(PID, 0x1000, period=1)
        data.sample(PID, self.app["main"], period=2)
        self.assertEqual(self.periods(data, "dso"), {"next": 1, "[unknown]": 2})

    def test_the_caller_of_exec_is_named_while_the_call_lasts(self):
        data = self.recording(Event(fields=CHAINS))
        data.comm(PID, "next", exec=True)
        data.sample(PID, KERNEL_TEXT, callers=[self.app["main"]])
        self.assertIn(("100.00%", "0.00%", "[.] main"), self.rows(data, "-s", "symbol"))


class Maps(SceneTest):
    def test_a_new_map_splits_the_one_beneath(self):
        data = Recording()
        data.mmap2(PID, 0x1000, 0x3000, "/missing/old", 0x10000)
        data.sample(PID, 0x2000)
        data.mmap(PID, 0x2000, 0x1000, "/missing/new")
        for ip in 0x1fff, 0x2001, 0x3000, 0x4000:
            data.sample(PID, ip)
        self.assertCountEqual(self.periods(data, "dso,symbol"), [
            (dso, f"[.] {offset:#018x}") for dso, offset in
            [("old", 0x11000), ("old", 0x10fff), ("new", 1), ("old", 0x12000),
             ("[unknown]", 0x4000)]])

    def test_one_file_at_two_addresses_makes_one_row(self):
        data = self.recording()
        moved = self.app.at(0x10000000)
        moved.map_into(data, 20)
        data.sample(PID, self.app["eval"])
        data.sample(20, moved["eval"])
        self.assertEqual(self.periods(data, "symbol"), {"[.] eval": 2})

    def test_anonymous_code_belongs_to_a_jit(self):
        data = Recording()
        data.mmap2(PID, 0x1000, 0x1000, "//anon")
        data.sample(PID, 0x1000)
        self.assertEqual(self.periods(data, "dso"), {"[JIT] tid 10": 1})

    def test_time_decides_and_not_the_place_in_the_file(self):
        data = Recording()
        data.sample(PID, 0x1000, time=30, period=1)
        for _ in range(3):
            data.finished_round()
        data.mmap2(PID, 0x1000, 0x1000, "/missing/second", time=40)
        data.mmap2(PID, 0x1000, 0x1000, "/missing/first", time=20)
        data.sample(PID, 0x1000, time=50, period=2)
        data.sample(PID, 0x1000, time=10, period=4)
        self.assertEqual(self.periods(data, "dso"), {"first": 1, "second": 2, "[unknown]": 4})

    def test_the_place_in_the_file_decides_when_time_cannot(self):
        for event in Event(), Event(fields="ip tid period"), Event(flags=""):
            with self.subTest(event):
                data = Recording(event)
                data.sample(PID, 0x1000, time=SECOND, period=1)
                data.mmap2(PID, 0x1000, 0x1000, "/missing/lib", time=SECOND)
                data.sample(PID, 0x1000, time=SECOND, period=2)
                self.assertEqual(self.periods(data, "dso"), {"[unknown]": 1, "lib": 2})

    def test_another_build_of_the_file_gives_no_names(self):
        for build_id, is_named in (self.app.build_id, True), (b"\1" * 20, False):
            in_table, in_map = self.recording(), Recording()
            in_table.build_id(self.app.path, build_id)
            self.app.map_into(in_map, PID, build_id=build_id)
            for data in in_table, in_map:
                data.sample(PID, self.app["eval"])
                self.assertEqual("[.] eval" in self.periods(data, "symbol"), is_named)

    def test_symfs_holds_the_files_of_another_machine(self):
        self.write("root/opt/elsewhere/app", self.app.path.read_bytes())
        data = Recording()
        self.app.map_into(data, PID, "/opt/elsewhere/app")
        data.sample(PID, self.app["eval"])
        self.assertEqual(self.periods(data, "symbol", "--symfs", "root"), {"[.] eval": 1})


class Kernel(SceneTest):
    def setUp(self):
        super().setUp()
        self.data = self.recording()
        self.symbols = self.kallsyms(
            (KERNEL_TEXT, "T _text"), (KERNEL_TEXT + 0x100, "T schedule"),
            (KERNEL_TEXT + 0x200, "t do_idle"), (KERNEL_TEXT + 0x1000, "T _etext"),
            (MODULE_TEXT, "t track\t[nf_nat]"), (MODULE_TEXT + 0x100, "t untrack\t[nf_nat]"))

    def test_symbols_follow_a_kernel_that_was_moved(self):
        moved = KERNEL_TEXT + 0x4000000
        self.data.kernel_map(moved, 0x1000)
        self.data.sample(PID, moved + 0x1ff, period=1)
        self.data.sample(0, moved + 0x200, period=2)
        self.assertEqual(self.periods(self.data, "dso,symbol", *self.symbols), {
            ("[kernel.kallsyms]", "[k] schedule"): 1, ("[kernel.kallsyms]", "[k] do_idle"): 2})

    def test_vmlinux_names_a_kernel_that_was_moved(self):
        image = self.compile(functions("_text", "schedule"), "-static", "-nostdlib", "-e_text",
                             name="vmlinux")
        self.data.kernel_map(KERNEL_TEXT, 0x1000)
        self.data.sample(PID, KERNEL_TEXT + image["schedule"] - image.start("_text"))
        self.assertEqual(self.periods(self.data, "symbol", "--vmlinux", image.path),
                         {"[k] schedule": 1})

    def test_cpu_utilization_splits_a_row_by_mode(self):
        self.data.sample(PID, KERNEL_TEXT, period=1)
        self.data.sample(PID, self.app["main"], period=3)
        self.assertEqual(self.rows(self.data, "-s", "comm", "--show-cpu-utilization"),
                         [("100.00%", "25.00%", "75.00%", "app")])

    def test_the_mode_of_a_sample_picks_its_address_space(self):
        self.data.kernel_map(KERNEL_TEXT, 0x1000)
        self.data.sample(PID, KERNEL_TEXT + 0x100, mode=USER)
        self.data.sample(PID, self.app["main"], mode=KERNEL)
        self.assertEqual(self.periods(self.data, "dso", *self.symbols), {"[unknown]": 2})

    def test_modules_go_by_their_short_name(self):
        for suffix in ".ko", ".ko.xz", ".ko.zst":
            with self.subTest(suffix):
                data = Recording()
                data.kernel_map(KERNEL_TEXT, 0x1000)
                data.module(MODULE_TEXT, 0x1000, f"/lib/modules/1.0/net/nf-nat{suffix}")
                data.sample(PID, MODULE_TEXT + 0x10)
                self.assertEqual(self.periods(data, "dso,symbol", *self.symbols),
                                 {("[nf_nat]", "[k] track"): 1})

    def test_bpf_programs_take_turns_at_one_address(self):
        address = MODULE_TEXT + 0x100000
        self.data.kernel_map(KERNEL_TEXT, 0x1000)
        for period, name in enumerate(["bpf_prog_01_drop", "bpf_prog_02_pass"], 1):
            self.data.ksymbol(address, 0x40, name)
            self.data.sample(PID, address + 8, period=period)
            self.data.ksymbol(address, 0x40, name, removed=True)
        self.data.sample(PID, address + 8, period=4)
        self.assertEqual(self.periods(self.data, "symbol", *self.symbols), {
            "[k] bpf_prog_01_drop": 1, "[k] bpf_prog_02_pass": 2, f"[k] {address + 8:#x}": 4})
