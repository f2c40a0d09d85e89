"""Stacks that stop short of their roots: what is shown, and what is said."""
import random
from collections import Counter

from support.jitwriter import Dump
from support.harness import needs
from support.machines import PID, STACK, X86_64, UnwindTest, frame, function, root
from support.perfwriter import Branch, Event, Recording

SIZES = {"a": 1, "b": 2, "c": 5, "d": 40}  # of frames, in words
LBR_CALL_STACK = 1 << 11


@needs("clang", "ld.lld")
class PartialStacks(UnwindTest):
    def setUp(self):
        super().setUp()
        self.app = self.link(X86_64, "".join(
            function(name, frame(X86_64, 8 * size)) for name, size in SIZES.items())
            + function("bare") + function("still", ".cfi_def_cfa_offset 0; .cfi_offset 16, 0")
            + function("again", ".cfi_signal_frame; .cfi_def_cfa_offset 0; .cfi_offset 16, 0")
            + root(X86_64))

    def cut_dumps(self, seed, count):
        """A recording of random stacks cut at random points, and the stacks that it must give."""
        chance = random.Random(seed)
        data, expected = self.start(X86_64, self.app, [7, 8]), Counter()
        for _ in range(count):
            names = [*chance.choices(list(SIZES), k=chance.randint(1, 12)), "begin"]
            words, ends = [], [0]
            for name, caller in zip(names, names[1:]):
                decoys = [self.app[chance.choice(names)]] * (SIZES[name] - 1)
                words += [*decoys, self.app[caller]]
                ends.append(len(words))
            kept, period = chance.randint(1, len(words) * 3 // 2), chance.randint(1, 1000)
            self.add(data, X86_64, {7: STACK, 8: self.app[names[0]]}, words[:kept], period=period)
            prefix = [name for name, end in zip(names, ends) if end <= kept]
            expected[";".join(reversed(prefix + ["[partial]"] * (prefix != names)))] += period
        return data, expected

    def test_cut_dumps_give_marked_prefixes_and_lose_no_weight_with_any_jobs(self):
        data, expected = self.cut_dumps(seed=1, count=6000)
        path, said = self.write("cut.data", data), set()
        for jobs in 1, 2, 5:
            self.assertEqual(self.folded(path, "--jobs", str(jobs)), expected)
            said.add(self.stderr)
        self.assertEqual(len(said), 1)
        self.assertEqual(self.stderr.count("incomplete"), 1)

    def test_warning_gives_the_share_and_a_larger_dump(self):
        data = self.sampled(X86_64, self.app, self.app["b"], [0, self.app["begin"]], count=3)
        self.add(data, X86_64, {7: STACK, 8: self.app["b"]}, [0])
        self.assertEqual(self.folded(data), {"begin;b": 3, "[partial];b": 1})
        self.assertRegex(self.stderr, r"25\.0% of samples .* --call-graph dwarf,32768")
        self.assertNotIn("[partial]", self.report(data))

    def test_nothing_is_said_if_no_stack_is_read_or_few_are_partial(self):
        data = self.sampled(X86_64, self.app, self.app["b"], [0])
        self.assertEqual(
            self.perfsift("report", "-i", data, "--no-children", "-g", "none").stderr, "")
        self.add(data, X86_64, {7: STACK, 8: self.app["a"]}, [self.app["begin"]], count=500)
        self.assertEqual(self.folded(data), {"begin;a": 500, "[partial];b": 1})
        self.assertEqual(self.stderr, "")

    def test_the_same_frames_may_be_whole_in_one_sample_and_partial_in_another(self):
        data = self.sampled(X86_64, self.app, self.app["b"], [0, 0])
        self.add(data, X86_64, {7: STACK, 8: self.app["b"]}, [0], period=2)
        self.assertEqual(self.folded(data), {"b": 1, "[partial];b": 2})

    def test_stacks_marks_them_and_gives_them_ids_of_their_own(self):
        data = self.sampled(X86_64, self.app, self.app["b"], [0, 0])
        self.add(data, X86_64, {7: STACK, 8: self.app["b"]}, [0], period=2)
        text = self.perfsift("stacks", "-i", data, "-t", ";").stdout
        self.assertRegex(text, r"\n(\w{16}) .* 1  \[partial\];b\n(?!\1)\w{16} .* 1  b\n$")
        self.assertEqual(self.perfsift("stacks", "-i", data, "-t", ";", "--partial-root").stdout,
                         text)

    def test_code_without_a_table(self):
        data = self.sampled(X86_64, self.app, self.app["a"], [self.app["bare"] + 4, 0], {6: 0})
        self.assert_stack(data, "[partial];bare;a", warning="app has no unwind table")

    def test_missing_binary_is_not_guessed_through(self):
        data = self.start(X86_64, self.app, [6, 7, 8])
        data.mmap2(PID, 0x7000000, 4096, "/gone/lib.so")
        self.add(data, X86_64, {6: STACK + 8, 7: STACK, 8: self.app["a"]},
                 [0x7000010, 0, self.app["begin"]])
        self.assertRegex(*self.folded(data), r"^\[partial\];[^;]+;a$")
        self.assertRegex(self.stderr, "incomplete.*/gone/lib.so.*--symfs")

    def test_generated_code_is_crossed_by_its_frame_pointers(self):
        data = self.start(X86_64, self.app, [6, 7, 8])
        data.mmap2(PID, 0x7000000, 4096, "//anon")
        self.add(data, X86_64, {6: STACK + 8, 7: STACK, 8: self.app["a"]},
                 [0x7000010, 0, self.app["begin"]])
        self.assertRegex(*self.folded(data), r"^begin;[^;]+;a$")

    def test_pythons_trampolines_need_no_frame_pointer(self):
        code, begin, decoy = 0x7000000, self.app["begin"], self.app["d"]
        self.write(f"tmp/perf-{PID}.map", f"{code:x} b py::f\n{code + 16:x} f py::g\n")
        self.write(str(self.app.path)[1:], self.app.path.read_bytes())
        data = self.start(X86_64, self.app, [7, 8])
        data.mmap2(PID, code, 4096, "//anon", code)
        self.add(data, X86_64, {7: STACK, 8: self.app["a"]},
                 [code + 6, decoy, code + 26, decoy, begin])
        for pc, words in (0, [begin]), (4, [decoy, begin]), (10, [begin]):
            self.add(data, X86_64, {7: STACK, 8: code + pc}, words)
        self.assertEqual(self.folded(data, "--symfs", self.folder),
                         {"begin;py::g;py::f;a": 1, "begin;py::f": 3})

    def test_a_jitdumps_table_serves_only_its_own_function(self):
        code, begin, decoy = 0x7000000, self.app["begin"], self.app["d"]
        dump = Dump().unwind("440e18").load(0, code, "f").load(0, code + 32, "g", 1)
        data = self.start(X86_64, self.app, [7, 8])
        data.mmap2(PID, 0x1000, 4096, self.write("jit-1.dump", dump.bytes))
        for pc, words in (0, [begin]), (4, [decoy, decoy, begin]), (32, [begin]):
            self.add(data, X86_64, {7: STACK, 8: code + pc}, words)
        self.assertEqual(self.folded(data, "--trust-files"), {"begin;f": 2, "[partial];g": 1})

    def test_dump_that_the_kernel_could_not_take(self):
        self.assert_stack(self.sampled(X86_64, self.app, self.app["a"], []), "[partial];a",
                          warning="could not copy")

    def test_junk_is_no_frame(self):
        self.assert_stack(self.sampled(X86_64, self.app, self.app["a"], [0xdead0000beef]),
                          "[partial];a", warning="outside the known code")

    def test_loops_end(self):
        for name in "still", "again", "bare":
            with self.subTest(name):
                pc = self.app[name] + 4
                words = [STACK, pc] if name == "bare" else [pc, pc]
                (stack,) = self.folded(self.sampled(X86_64, self.app, pc, words, {6: STACK}))
                self.assertRegex(stack, rf"^\[partial\](;{name}){{1,4}}$")

    def test_damaged_tables_lose_no_weight(self):
        data, expected = self.cut_dumps(seed=2, count=50)
        path, sound = self.write("cut.data", data), self.app.path.read_bytes()
        table = sound.index(b"zR\0") - 9
        for seed in range(20):
            chance, damaged = random.Random(seed), bytearray(sound)
            for _ in range(4):
                damaged[table + chance.randrange(200)] = chance.randrange(256)
            self.app.path.write_bytes(damaged)
            self.assertEqual(sum(self.folded(path).values()), sum(expected.values()), seed)

    def test_unknown_architecture(self):
        data = self.sampled(X86_64, self.app, self.app["a"], [self.app["begin"]])
        data.feature("arch", "mips64")
        self.assert_stack(data, "[partial];a", warning="architecture")

    def test_lbr_call_stacks_are_partial_when_the_records_are_full(self):
        data = Recording(Event(fields="ip tid time period callchain branch_stack",
                               branch_sample_type=LBR_CALL_STACK))
        data.feature(28, data.pack("I", 1) + data.string("branches") + data.string("3"))
        self.app.map_into(data, PID)
        for names in ["a", "b", "begin"], ["a", "b", "c", "d"]:
            data.sample(PID, self.app["a"], callers=[0xbad], branches=[
                Branch(self.app.start(caller), self.app.start(callee))
                for callee, caller in zip(names, names[1:])])
        self.assertEqual(self.folded(data), {"begin;b;a": 1, "[partial];d;c;b;a": 1})
        self.assertRegex(self.stderr, "incomplete.*branch records")
