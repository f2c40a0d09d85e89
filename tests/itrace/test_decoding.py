"""Intel PT as samples: the flow, stacks, threads and times of runs that were made up."""
import re
import shutil
from collections import Counter

from support.harness import needs
from support.perfwriter import KERNEL
from support.programs import output_of
from support.ptwriter import (CYC, FUP, MTC, MTC_TICKS, NO_COMPRESSION, PID, START, TIP, TSC, Code,
                              TracedRecording, is_taken)
from support.traced import PROGRAM, TraceTestCase, ips_of, stacks_of


class Flow(TraceTestCase):
    def test_every_instruction_and_its_stack_however_the_trace_is_encoded(self):
        for seed, options in enumerate([
                dict(config=NO_COMPRESSION), dict(long_tnt=True, interrupt_every=37),
                dict(config=TSC | MTC | CYC, psb_every=40), dict(defers_tips=True, config=TSC)]):
            with self.subTest(options):
                steps = self.code.run(seed=seed)
                self.assert_same(self.stacks(self.traced(steps, **options)), stacks_of(steps))
                self.assertEqual(self.done.stderr, "")

    def test_a_longjmp_leaves_a_deep_recursion(self):
        self.code = Code(main="call deep; work 1; caught: call leaf; syscall", leaf="work 1; ret",
                         deep="loop on 1500; escape main.caught; on: call deep; ret")
        steps = self.code.write(self.folder / "deep").run()
        for psb_every in 40, 10**6:
            stacks = self.stacks(self.traced(steps, psb_every=psb_every), itrace="i1ig4")
            self.assertEqual(stacks[-4:], stacks_of(steps[-4:]))

    def test_sparse_samples_are_the_same_for_any_jobs(self):
        data = TracedRecording(self.code)
        buffer = data.buffer(psb_every=40)
        for at in range(0, len(self.steps), 400):
            buffer.trace(self.steps[at:at + 400])
            buffer.put(bytes(40_000))  # padding, so that there are several tasks
            data.flush(buffer)
        for jobs in 1, 4:
            self.assert_same(self.stacks(data, "--jobs", jobs, itrace="i7ig"),
                             stacks_of(self.steps)[6::7])

    @needs("perf")
    def test_perf_reads_the_made_up_trace_alike(self):
        path = self.write("perf.data", self.traced(interrupt_every=211))
        options = "-i", path, "--itrace=b", "-F", "flags,ip,addr"
        theirs = output_of(shutil.which("perf"), "script", *options, env={"HOME": str(self.home)})
        self.assert_same(self.perfsift("script", *options).stdout.split(), theirs.split())

    def test_calls_and_returns(self):
        rows = re.findall(r"(?m)^ +(call|return) +(\w+) => +(\w+)$",
                          self.script(self.traced(), "cr", "flags,ip,addr"))
        kinds = dict(call="call", pick="call", ret="return", divert="return")
        self.assert_same(rows, [(kinds[step.kind], f"{step.ip:x}", f"{step.target:x}")
                                for step in self.steps if step.kind in kinds])

    def test_last_branches_reach_back_across_chunks(self):
        data = TracedRecording(self.code)
        buffer = data.buffer(psb_every=40)
        steps = self.steps[:self.steps.index(next(s for s in self.steps if s.kind == "syscall"))]
        buffer.enable(steps[0].ip)
        for at in range(0, len(steps), 50):
            buffer.follow(steps[at:at + 50])
            buffer.put(bytes(70_000))
            buffer.synchronise(steps[at:at + 50][-1].target)
        data.flush(buffer)
        for number, row in enumerate(self.script(data, "i20il3", "brstack").splitlines(), 1):
            before = [(0, steps[0].ip)] + [(step.ip, step.target)
                                           for step in steps[:20 * number - 1]
                                           if is_taken(step)]
            self.assertEqual(re.findall(r"(\w+)/(\w+)/-", row),
                             [(hex(source), hex(target)) for source, target in before[:-4:-1]])
        self.assertEqual(number, len(steps) // 20)

    def test_a_period_of_time_weighs_samples_by_instructions(self):
        data = self.traced(config=TSC | MTC | CYC)
        rows = [row.split()
                for row in self.script(data, "i200ns", "time,period,ip", "--ns").splitlines()]
        self.assertGreater(len(rows), 10)
        position, slots = -1, [int(row[0].strip(":").replace(".", "")) // 200 for row in rows]
        for _, period, ip in rows:
            position += int(period)
            self.assertEqual(int(ip, 16), self.steps[position].ip)
        self.assertEqual(slots, sorted(set(slots)))

    def test_times_by_the_crystal_and_by_cycles(self):
        for config, kinds, tolerance in ((TSC | MTC, ("ret", "maybe"), MTC_TICKS),
                                         (TSC | MTC | CYC, ("pick", "switch"), 0)):
            rows = self.script(self.traced(config=config), "i1i", "time", "--ns").split()
            times = [int(row.strip(":").replace(".", "")) for row in rows]
            self.assertEqual(times, sorted(times))
            errors = [abs(time - truth) for time, truth, step
                      in zip(times, self.buffer.times, self.steps) if step.kind in kinds]
            self.assertLessEqual(max(errors), tolerance)

    def test_quick_decoding_needs_no_code(self):
        data = self.traced(config=NO_COMPRESSION, psb_every=10**6)
        indirect = "pick", "switch", "escape", "ret", "divert", "syscall"
        expected = [self.steps[0].ip] + [step.target for step in self.steps
                                         if step.target and step.kind in indirect]
        got = self.script(data, "qi", "ip", "--symfs", self.home).split()
        self.assert_same([int(word, 16) for word in got], expected)

    def test_the_default_report_has_callers(self):
        expected = Counter(self.code.function(step.ip) for step in self.steps)
        self.assertEqual(self.periods(self.traced(), "sym"),
                         {f"[.] {name}": count for name, count in expected.items()})
        self.assertEqual(self.rows(self.traced(), "-s", "sym")[0][::2], ("100.00%", "[.] main"))

    def test_call_trace_indents_and_follows_a_function(self):
        code = Code(main="call a; call b; syscall",
                    a="call b; ret", b="ret").write(self.folder / "b")
        self.code = code
        data = self.traced(code.run())

        def calls(*options):
            return re.findall(r"\)\t( *\w+)", self.perfsift("script", "-i", data, *options).stdout)

        self.assertEqual(calls("--call-trace"), ["    a", "        b", "    b"])
        self.assertEqual(calls("--call-ret-trace", "--graph-function", "x, a"),
                         ["    a", "        b", "        b", "    a"])
        self.assertRegex(self.perfsift("script", "-i", data, "--insn-trace=disasm").stdout,
                         r"main\+0x0 .*call")

    def test_options(self):
        data = self.traced()
        for itrace, naming in ("i5t", "ticks"), ("g2000", "1 to 1024"), ("i1ik", "'k' is not"):
            self.assert_refused("report", "-i", data, f"--itrace={itrace}", naming=naming)
        self.assertEqual(self.script(data, "i 100 i, x", "ip"), self.script(data, "i100iw", "ip"))
        self.assertIn("'w' is not supported", self.done.stderr)
        self.assertEqual(self.perfsift("script", "-i", data, "--no-itrace").stdout, "")
        self.assertEqual(self.perfsift("evlist", "-i", data).stdout, "intel_pt//\ndummy:u\n")

    def test_an_archive_holds_the_traced_code(self):
        self.code = Code(**PROGRAM).write(self.folder / "app")
        self.perfsift("archive", "-i", self.write("perf.data", self.traced()), "-o", "a.tar")
        self.code.path.unlink()
        got = self.perfsift("script", "--archive", "a.tar", "--itrace=i1i", "-F", "ip").stdout
        self.assert_same([int(word, 16) for word in got.split()], ips_of(self.steps))


class Threads(TraceTestCase):
    def test_stacks_follow_threads_from_cpu_to_cpu_in_parallel(self):
        data = TracedRecording(self.code, per_cpu=True)
        data.fork(PID, PID, tid=11, time=START - 10)
        buffers = [data.buffer(psb_every=90), data.buffer(psb_every=5000)]
        runs = {PID: self.steps, 11: self.code.run(seed=5)}
        for turn, at in enumerate(range(0, max(map(len, runs.values())), 333)):
            now = max(buffer.now for buffer in buffers)
            for number, (tid, steps) in enumerate(runs.items()):
                buffer = buffers[(number + turn) % 2]
                buffer.wait(now - buffer.now)
                if steps[at:]:
                    data.turn(buffer, tid, steps[at:at + 333])
                    data.flush(buffer)
        for tid, steps in runs.items():
            self.assert_same(self.stacks(data, "--tid", tid, "--jobs", 3), stacks_of(steps))

    def test_a_child_has_the_stack_of_its_parent(self):
        at = next(at for at, step in enumerate(self.steps) if step.kind == "syscall") + 1
        data = TracedRecording(self.code)
        parent, child = data.buffer(), data.buffer(tid=20)
        parent.trace(self.steps[:at])
        data.fork(20, PID, time=parent.now + 10)
        for buffer in parent, child:
            buffer.wait(parent.now + 2000 - buffer.now)
            buffer.trace(self.steps[at:])
            data.flush(buffer)
        self.assert_same(self.stacks(data, "--pid", 20), stacks_of(self.steps[at:]))

    def test_kernel_code_from_a_vmlinux(self):
        kernel = Code(0xffffffff81000000, _text="call work; syscall", work="work 2; ret")
        kernel.instructions[kernel.address("work") - 2] = kernel.instructions[
            kernel.address("work") - 2]._replace(code=b"\x0f\x07")  # sysret
        kernel.write(self.folder / "vmlinux")
        at = next(at for at, step in enumerate(self.steps) if step.kind == "syscall")
        inside = kernel.run()
        data = TracedRecording(self.code, kernel=True)
        data.mmap(-1, inside[0].ip, 0x1000, "[kernel.kallsyms]_text", inside[0].ip,
                  tid=0, mode=KERNEL, time=0)
        buffer = data.buffer(psb_every=10**6)
        buffer.enable(self.steps[0].ip)
        buffer.follow(self.steps[:at])
        buffer.address(TIP, inside[0].ip)
        buffer.follow(inside[:-1])
        buffer.address(TIP, self.steps[at].end)
        buffer.follow(self.steps[at + 1:at + 3])
        buffer.interrupt(self.steps[at + 3].ip)
        data.flush(buffer)
        samples = self.script(data, "i1ig", "ip,sym",
                              "--vmlinux", kernel.path).strip().split("\n\n")
        self.assertEqual([" ".join(sample.split()[1::2]) for sample in samples[at:]],
                         ["asks main", "_text asks main", *["work _text asks main"] * 3,
                          "_text asks main", "asks main", "asks main"])


class Losses(TraceTestCase):
    def assert_only_lost(self, got, first, last):
        """Of the steps, `got` lacks at most those between two positions."""
        expected, tail = ips_of(self.steps), len(self.steps) - last
        self.assert_same(got[:first], expected[:first])
        self.assert_same(got[-tail:], expected[last:])
        self.assertLess(len(got), len(expected))

    def test_an_overflow(self):
        data = TracedRecording(self.code)
        buffer = data.buffer()
        buffer.enable(self.steps[0].ip)
        buffer.follow(self.steps[:500])
        buffer.overflow(self.steps[900].ip)
        buffer.follow(self.steps[900:])
        data.flush(buffer)
        got = self.ips(data)
        self.assert_only_lost(got, 400, 900)
        self.assertIn("1 overflow", self.done.stderr)
        self.assertIn("code 7: Overflow", self.script(data, "e", "ip"))
        for stack, step in zip(self.stacks(data)[::-1], self.steps[:899:-1]):
            self.assertEqual(stack, (step.ip, *step.callers)[:len(stack)])

    def test_damage_and_a_full_buffer_lose_the_rest_of_a_piece(self):
        for junk, message in (b"\x02\x0b", "damaged in 1 place"), (b"", "1 gap"):
            data = TracedRecording(self.code)
            buffer = data.buffer(psb_every=10**6)
            buffer.enable(self.steps[0].ip)
            buffer.follow(self.steps[:500])
            buffer.put(junk)
            data.flush(buffer, is_truncated=not junk)
            buffer.synchronise(self.steps[900].ip)
            buffer.follow(self.steps[900:])
            data.flush(buffer)
            got = self.ips(data)
            self.assert_only_lost(got, 400, 900)
            self.assertLessEqual(len(got), len(self.steps) - 400)
            self.assertIn(message, self.done.stderr)

    def test_missing_code_is_named_and_nothing_is_invented(self):
        data = TracedRecording(self.code, NO_COMPRESSION | TSC)
        leaf = self.code.address("leaf")
        data.mmap2(PID, leaf, self.code.sizes["leaf"], "/gone.so", time=START - 500)
        buffer = data.buffer()
        steps = self.code.run("thunked")[:-1]
        buffer.trace(steps)
        data.flush(buffer)
        self.assert_same(self.ips(data),
                         [ip for ip in ips_of(steps) if self.code.function(ip) != "leaf"])
        self.assertRegex(self.done.stderr, "in 1 place, for want of the code of gone.so")

    def test_a_whole_trace_has_nothing_to_list(self):
        done = self.perfsift("script", "-i", self.traced(), "--itrace=e")
        self.assertEqual((done.stdout, done.stderr), ("", ""))

    def test_code_that_returns_into_a_loss_is_not_blamed_for_it(self):
        code = Code(main="call lacking; syscall", lacking="pick known; ret",
                    known="top: work 1; loop top 2; ret").write(self.folder / "present")
        data = TracedRecording(code)
        data.mmap2(PID, code.address("lacking"), code.sizes["lacking"], "/gone.so",
                   time=START - 500)
        buffer = data.buffer()
        buffer.trace(code.run())
        data.flush(buffer)
        self.assertIn(code.address("known"), self.ips(data))
        self.assertIn("for want of the code of gone.so;", self.done.stderr)

    def test_code_that_goes_round_without_packets_ends(self):
        self.code = Code(main="work 1; top: jump top").write(self.folder / "spin")
        data = TracedRecording(self.code)
        buffer = data.buffer()
        buffer.enable(self.code.address("main"))
        buffer.bit(True)
        buffer.address(FUP, 5)
        data.flush(buffer)
        self.assertIn("does not fit the code", self.perfsift("report", "-i", data).stderr)

    def test_snapshots_that_overlap_are_counted_once(self):
        data = TracedRecording(self.code, snapshots=True)
        buffer = data.buffer(psb_every=60)
        buffer.trace(self.steps)
        buffer.flush()
        trace = bytes(buffer.data)
        cuts = [found.start() for found in re.finditer(b"(\x02\x82){8}", trace)]
        data.add_trace(buffer, trace[:cuts[5]], 0)
        data.add_trace(buffer, trace[cuts[2] + 5:], 0)
        self.assert_same(self.stacks(data), stacks_of(self.steps))
        self.assertEqual(self.done.stderr, "")
