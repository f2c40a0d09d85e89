"""script: the order of samples, and perf's text for each field."""
import random

from support.perfwriter import SECOND, SOFTWARE, Branch, Event
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest
from support.tracing import TraceRecording, Tracepoint


class ScriptTest(SceneTest):
    def script(self, data, *arguments):
        return self.perfsift("script", "-i", data, *arguments).stdout

    def lines(self, data, *arguments):
        return [" ".join(line.split()) for line in self.script(data, *arguments).splitlines()]


class Order(ScriptTest):
    def shuffled(self, seed, cpus, run_length, count=40000):
        """Runs of each CPU's samples, as ring buffers give them. A period is the place in time."""
        draw = random.Random(seed)
        data = self.recording(Event(fields="ip tid time cpu period"))
        buffers = [[] for _ in range(cpus)]
        for number in range(1, count + 1):
            buffers[draw.randrange(cpus)].append(number)
        while any(buffers):
            cpu = draw.randrange(cpus)
            for number in buffers[cpu][:run_length]:
                data.sample(PID, self.app["leaf"], time=2 * SECOND + number, cpu=cpu, period=number)
            del buffers[cpu][:run_length]
        return data

    def test_samples_come_in_time_order_for_any_jobs(self):
        for seed, (cpus, run_length) in enumerate([(1, 999), (2, 9000), (64, 50)]):
            data = self.write("perf.data", self.shuffled(seed, cpus, run_length))
            for jobs in 1, 2, 8:
                with self.subTest(cpus=cpus, jobs=jobs):
                    periods = self.script(data, "-F", "period", "--jobs", jobs).split()
                    self.assertTrue(periods == [str(i) for i in range(1, 40001)])

    def test_equal_or_missing_times_keep_the_order_of_the_file(self):
        for fields in "ip tid time period", "ip tid period":
            data = self.recording(Event(fields=fields))
            for number in range(60000):
                data.sample(PID, 1, time=2 * SECOND, period=number + 1)
            with self.subTest(fields):
                periods = self.script(data, "-F", "period").split()
                self.assertTrue(periods == [str(i) for i in range(1, 60001)])

    def test_a_sample_has_the_name_and_maps_of_its_time(self):
        data = self.recording()
        data.sample(PID, self.app["leaf"], time=5 * SECOND)
        data.sample(PID, self.app["leaf"], time=3 * SECOND)
        data.comm(PID, "next", exec=True, time=4 * SECOND)
        data.exit(PID, time=4 * SECOND + 1)
        self.assertEqual([line.split()[::2] for line in self.lines(data, "-F", "comm,ip,sym")],
                         [["app", "leaf"], ["next", "[unknown]"]])

    def test_a_frame_shows_the_address_that_it_has_in_each_process(self):
        data = self.recording(Event(fields="ip tid time period callchain"))
        bases = [0x10000, 0x7f0000000000]
        for pid, base in enumerate(bases, 500):
            data.mmap2(pid, base, 0x1000, "/missing/lib.so", 0)
        for pid, base in 2 * list(enumerate(bases, 500)):
            data.sample(pid, base + 8, callers=[base + 32])
        self.assertEqual([line for line in self.lines(data, "-F", "ip,dso") if line],
                         [f"{base + offset:x} (/missing/lib.so)"
                          for base in 2 * bases for offset in (8, 32)])


class Fields(ScriptTest):
    def one_sample(self, fields="ip tid time period", event={}, **sample):
        data = self.recording(Event(fields=fields, **event))
        data.sample(PID, self.app["leaf"], tid=11, time=12 * SECOND + 3456789, period=7, **sample)
        data.comm(PID, "worker", tid=11, time=2 * SECOND)
        return data

    def test_default_line(self):
        self.assertEqual(self.script(self.one_sample("ip tid time cpu period", cpu=3)),
                         f"          worker      11 [003]    12.003456:          7 cycles: "
                         f" {self.app['leaf']:16x} leaf+0x1 ({self.app.path})\n")

    def test_default_stack(self):
        data = self.one_sample(CHAINS, callers=[self.lib["inflate"], 0x99])
        self.assertEqual(self.script(data),
                         "worker      11 [000]    12.003456:          7 cycles: \n"
                         f"\t{self.app['leaf']:16x} leaf+0x1 ({self.app.path})\n"
                         f"\t{self.lib['inflate']:16x} inflate+0x1 ({self.lib.path})\n"
                         "\t              99 [unknown] ([unknown])\n\n")
        self.assertEqual(self.lines(data, "-G", "-F", "ip,sym"), [f"{self.app['leaf']:x} leaf"])

    def test_every_stack_is_whole_however_it_shares_with_the_last(self):
        draw = random.Random(5)
        names = ["parse", "eval", "inflate"]
        stacks = [["main", *draw.choices(names, k=draw.randrange(5))] for _ in range(300)]
        data = self.start(self.recording(Event(fields=CHAINS)), pid=20)
        for stack in stacks:
            ip, *callers = map(self.address, reversed(stack))
            data.sample(draw.choice([PID, PID, 20]), ip, callers=callers)
        for options, keep in ([], slice(None)), (["--max-stack", 2], slice(2)):
            printed = self.script(data, "-F", "ip,sym", *options).split("\n\n")[:-1]
            self.assertEqual([text.split()[1::2] for text in printed],
                             [stack[::-1][keep] for stack in stacks])

    def test_editing_the_fields(self):
        data = self.write("perf.data", self.one_sample())
        for options, line in [("-F pid,tid", "10/11"), ("-F time --ns", "12.003456789:"),
                              ("-F time --reltime", "0.000000:"),
                              ("-F -ip,-time,-event -F +pid", "worker 10/11 7"),
                              ("-F comm -F hw:period", "7"), ("-F comm -F sw:period", "worker")]:
            with self.subTest(options):
                self.assertEqual(self.lines(data, *options.split()), [line])
        for fields, cause in ("colour", "colour"), ("cpu", "--sample-cpu"), ("ip,+sym", "mixes"):
            self.assert_refused("script", "-F", fields, naming=cause)
        self.assert_refused("script", "--dlfilter", "x.so", naming="--dlfilter.*not support")

    def test_source_lines(self):
        self.assertEqual(self.lines(self.one_sample(), "-F", "ip,srcline")[1], "app.c:5")

    def test_memory_fields(self):
        load_hit_l1 = 2 | (2 | 8) << 5 | 2 << 19 | (2 | 16) << 26
        data = self.one_sample("ip tid time addr weight data_src", addr=0xbeef, weight=42,
                               data_src=load_hit_l1)
        self.assertEqual(self.lines(data, "-F", "addr,data_src,weight"),
                         [f"beef {load_hit_l1:x} |OP LOAD|LVL L1 hit|SNP None|TLB L2 hit|LCK No"
                          "|BLK N/A 42"])

    def test_the_address_of_a_page_fault_is_named(self):
        data = self.one_sample("ip tid time addr", {"type": SOFTWARE, "config": 2},
                               addr=self.lib["deflate"])
        self.assertEqual(self.lines(data, "-F", "addr,sym"), [f"{self.lib['deflate']:x} deflate"])

    def test_registers(self):
        data = self.one_sample("ip tid time regs_user regs_intr",
                               {"regs_user": 0b110000000, "regs_intr": 1 << 16},
                               regs_user=[0x70, 0x80], regs_intr=[5])
        self.assertEqual(self.script(data, "-F", "iregs,uregs"),
                         " ABI:2    R8:0x5  ABI:2    SP:0x70    IP:0x80 \n")

    def test_branches(self):
        source, target = self.app["main"], self.lib["inflate"]
        data = self.one_sample("ip tid time branch_stack",
                               branches=[Branch(source, target, True, 9), Branch(1, 2)])
        self.assertEqual(self.lines(data, "-F", "brstack"),
                         [f"{source:#x}/{target:#x}/M/-/-/9//- 0x1/0x2/P/-/-/0//-"])
        self.assertEqual(self.lines(data, "-F", "brstacksym"),
                         ["main+0x1/inflate+0x1/M/-/-/9//- [unknown]/[unknown]/P/-/-/0//-"])

    def test_names_stay_text(self):
        data = self.recording()
        data.comm(PID, b"a\x1b[2J\n\xff")
        data.sample(PID, 1)
        self.assertEqual(self.lines(data, "-F", "comm"), [r"a\x1b[2J\x0a\xff"])


class Filters(ScriptTest):
    def test_each_filter_drops_samples(self):
        data = self.start(self.recording(Event(fields=CHAINS)), pid=20, name="other")
        data.sample(PID, self.app["leaf"], callers=[self.app["parse"]], time=2 * SECOND, period=1)
        data.sample(20, self.lib["inflate"], tid=21, cpu=1, time=3 * SECOND, period=2)
        data.sample(20, 0x99, time=4 * SECOND, period=3)
        path = self.write("perf.data", data)
        for options, periods in [("--comms app", "1"), ("--pid 20", "2 3"), ("--tid 21", "2"),
                                 ("--dsos libz.so", "2"), ("-S leaf,inflate", "1 2"),
                                 ("--cpu 1", "2"), ("--time 2.5,", "2 3"), ("-U", "1 2"),
                                 ("-x -p ^pars", "1"), ("--skip-inner 1 -S parse", "1")]:
            with self.subTest(options):
                self.assertEqual(self.lines(path, "-F", "period", *options.split()),
                                 periods.split())


class Honesty(ScriptTest):
    def test_a_missing_binary_is_warned_of(self):
        data = self.recording()
        data.mmap2(PID, 0x1000, 0x1000, "/gone/libgone.so")
        data.sample(PID, 0x1010)
        data.sample(PID, self.app["leaf"], count=3)
        self.assertRegex(self.perfsift("script", "-i", data).stderr, r"25.*%.*libgone\.so")
        self.assertEqual(self.perfsift("script", "-i", data, "-F", "comm").stderr, "")

    def test_partial_stacks_are_marked_on_request(self):
        data = self.recording(Event(fields=CHAINS + " regs_user stack_user", regs_user=0b111000000,
                                    stack_user=8, flags="sample_id_all exclude_kernel"))
        data.sample(PID, self.app["leaf"], chain=[], regs_user=[0x9000, 0x8000, self.app["leaf"]],
                    stack=bytes(8))
        done = self.perfsift("script", "-i", data, "-F", "ip,sym", "--partial-root")
        self.assertEqual(done.stdout.split()[1::2], ["leaf", "[partial]"])
        self.assertIn("incomplete", done.stderr)


class Sideband(ScriptTest):
    def test_records_are_shown_on_request(self):
        data = self.recording()
        data.fork(20, PID)
        data.mmap2(20, 0x1000, 0x2000, "/lib/x.so", 0x30, inode=7)
        data.switch(20, out=True, preempted=True)
        data.switch(20, out=False, other=(0, 0))
        data.lost(9, pid=20)
        data.exit(20, parent=PID)
        path = self.write("perf.data", data)
        for kind, last_lines in {
                "task": ["COMM exec: app:10/10", "FORK(20:20):(10:10)", "EXIT(20:20):(10:10)"],
                "mmap": ["MMAP2 20/20: [0x1000(0x2000) @ 0x30 00:00 7 0]: r-xp /lib/x.so"],
                "switch": ["SWITCH OUT preempt", "SWITCH_CPU_WIDE IN prev pid/tid: 0/0"],
                "lost": ["LOST lost 9"]}.items():
            with self.subTest(kind):
                lines = self.lines(path, "-F", "comm", f"--show-{kind}-events")
                self.assertEqual(lines[-len(last_lines):],
                                 [f"app PERF_RECORD_{line}" for line in last_lines])
        self.assertEqual(self.script(path), "")


class Tracepoints(ScriptTest):
    CALL = Tracepoint("demo:call", [("void * function", "Q"), ("int result", "i"),
                                    ("__data_loc char[] path", "I")],
                      '"%pS(%s) = %d", REC->function, __get_str(path), REC->result')

    def test_text_in_either_byte_order_with_kernel_functions_named(self):
        kallsyms = self.kallsyms((KERNEL_TEXT, "T _text"), (KERNEL_TEXT + 0x100, "T vfs_open"))
        for big_endian in False, True:
            data = self.start(TraceRecording(self.CALL, big_endian=big_endian))
            data.kernel_map(KERNEL_TEXT, 0x1000)
            data.hit(0, PID, KERNEL_TEXT + 0x104, -2, "/etc/\x1b", time=2 * SECOND)
            self.assertEqual(self.lines(data, *kallsyms),
                             [r"app 10 [000] 2.000000: demo:call: vfs_open+0x4(/etc/\x1b) = -2"])

    def test_hiding_the_chain_leaves_no_address_unless_it_is_asked_for(self):
        stop = Tracepoint("demo:stop", [("int code", "i")], '"code=%d", REC->code')
        stop.sampled += " callchain"
        data = self.start(TraceRecording(stop))
        data.hit(0, PID, 7, ip=self.app["leaf"], callers=[self.app["main"]])
        self.assertIn(" main+", self.script(data))
        self.assertRegex(self.script(data, "-G"), r"code=7\n$")
        self.assertRegex(self.script(data, "-G", "-F", "+ip"), r"code=7 +\w+ leaf\+")

    def test_a_sample_that_is_too_short_is_not_printed_from_other_memory(self):
        data = self.start(TraceRecording(self.CALL))
        data.sample(PID, 0, raw=data.pack("H6xQiI", 500, 0, 0, 9 << 16 | 60000))
        data.sample(PID, 0, raw=b"")
        self.assertEqual(self.lines(data, "-F", "trace"), ["[does not fit its format]"] * 2)
