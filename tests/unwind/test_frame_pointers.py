"""Chains of frame pointers: the callers that they miss, and where they are cut."""
import json

from support.harness import needs
from support.machines import AARCH64, PID, X86_64, UnwindTest
from support.perfwriter import CONTEXT_DEFERRED, CONTEXT_KERNEL, Event, Recording

CHAINS = "ip tid time period callchain"
ENTER = ("push %rbp; .cfi_def_cfa_offset 16; .cfi_offset 6, -16; mov %rsp, %rbp; "
         ".cfi_def_cfa_register 6")
LEAVE = "pop %rbp; .cfi_def_cfa 7, 8"


def bare(name, body, table=True):
    body = f".cfi_startproc; {body}; .cfi_endproc" if table else body
    return f".globl {name}; .type {name}, %function; {name}: {body}; .size {name}, . - {name}\n"


def framed(name, body, end="ret"):
    return bare(name, f"{ENTER}; {body}; {LEAVE}; {end}")


def calls(*names):
    """A call of each. They are five bytes apart."""
    return "; ".join(f"call {name}" for name in names)


CALLEES = ["once", "twice", "distant", "wrapper", "either", "both", "recursive", "untabled_caller",
           "imports", "tail_caller"]
PROGRAM = "".join([
    bare("leaf", "nop; nop; ret"), bare("untabled", "nop; nop; ret", table=False),
    bare("helper", "call leaf; ret"), bare("jumper", "jmp leaf"),
    framed("once", calls("leaf")), framed("twice", calls("leaf", "leaf")),
    framed("distant", calls("helper")), bare("wrapper", "jmp once"),
    bare("either", "jz once; jmp twice"), framed("both", calls("leaf", "helper")),
    framed("recursive", calls("recursive")), framed("untabled_caller", calls("untabled")),
    framed("imports", calls("compare@plt")), framed("tail_caller", calls("jumper")),
    framed("main", calls(*CALLEES) + "; call *%rax"),
    bare("begin", ".cfi_undefined 16; call main")])
LIBRARY = (bare("compare_fast", "nop; nop; ret") + bare("other", "nop; nop; ret")
           + ".hidden compare_fast\n"
           + bare("compare", "lea compare_fast(%rip), %rax; ret").replace(
               "%function", "%gnu_indirect_function"))


@needs("clang", "ld.lld")
class FramePointers(UnwindTest):
    def setUp(self):
        super().setUp()
        self.library = self.link(X86_64, LIBRARY, "-shared", name="lib.so").at(0x7f0000000000)
        self.app = self.link(X86_64, PROGRAM, "lib.so")

    def recording(self, **options):
        data = Recording(Event(fields=CHAINS, **options), arch="x86_64")
        data.comm(PID, "app", exec=True)
        self.app.map_into(data, PID)
        self.library.map_into(data, PID)
        return data

    def after(self, callee):
        """The return address of main's call of `callee`, or of its indirect call for None."""
        first = self.app.start("main") + 4
        return first + (5 * CALLEES.index(callee) + 5 if callee else 5 * len(CALLEES) + 2)

    def chain(self, pc, callee):
        data = self.recording()
        data.sample(PID, pc, callers=[self.after(callee)])
        return data

    def test_a_caller_is_restored_where_certain_and_else_the_gap_is_marked(self):
        app, library = self.app, self.library
        for pc, callee, expected in [
            (app["leaf"], "once", "main;once;leaf"),
            (app["leaf"], "twice", "main;twice;leaf"),
            (app["leaf"], "wrapper", "main;once;leaf"),
            (app["leaf"], "tail_caller", "main;tail_caller;leaf"),
            (app["leaf"], "distant", "main;distant;[gap];leaf"),
            (app["leaf"], "both", "main;both;[gap];leaf"),
            (app["leaf"], "either", "main;[gap];leaf"),
            (app["leaf"], None, "main;[gap];leaf"),
            (app["recursive"], "recursive", "main;recursive;recursive"),  # in its prologue
            (app.start("recursive") + 4, "recursive", "main;recursive"),
            (app.start("once") + 4, None, "main;once"),
            (app["leaf"], "untabled_caller", "main;untabled_caller;[gap];leaf"),
            (app["untabled"], "untabled_caller", "main;untabled_caller;untabled"),
            (app["untabled"], None, "main;untabled"),
            (library["compare_fast"], "imports", "main;imports;compare_fast"),
            (library["other"], "imports", "main;imports;[gap];other"),
        ]:
            with self.subTest(expected):
                self.assert_stack(self.chain(pc, callee), expected)

    def test_raw_stacks_are_as_recorded(self):
        self.assert_stack(self.chain(self.app["leaf"], "distant"), "main;leaf", "--raw-stacks")

    def test_beside_raw_stacks_no_caller_seems_to_have_appeared(self):
        data = self.recording()
        for callee in "once", "twice", "distant", None:
            data.sample(PID, self.app["leaf"], callers=[self.after(callee)])
        data.sample(PID, self.app["leaf"], callers=[self.app.start("once") + 9, self.after("once")])
        inputs = "-i", self.write("new.data", data)
        self.perfsift("export", *inputs, "-o", "raw.pb", "--raw-stacks")
        self.perfsift("export", *inputs, "-o", "new.pb")
        self.perfsift("export", "-i", "raw.pb", "-o", "copy.pb")

        def callers(*sides):
            done = self.perfsift("diff", *sides, "--children", "--format", "json")
            rows = json.loads(done.stdout)["events"][0]["rows"]
            for row in rows:
                self.assertEqual(row["baseline_period"], row["changes"][0]["period"], row)
            return {row["symbol"] for row in rows}

        self.assertLess({"twice", "distant", "[gap]"}, callers("new.pb", "new.data"))
        for sides in ("raw.pb", "new.data"), ("copy.pb", "new.pb"), ("new.pb", "raw.pb"):
            self.assertEqual(callers(*sides), {"main", "once", "leaf"})

    def test_single_samples_show_the_same(self):
        data = self.write("gap.data", self.chain(self.app["leaf"], "distant"))
        text = self.perfsift("script", "-i", data, "-F", "ip,sym").stdout
        self.assertRegex(text, r" leaf\n\s+0 \[gap\]\n.* distant\n.* main\n")
        line = self.perfsift("script", "-i", data, "--format", "jsonl").stdout.splitlines()[-1]
        self.assertIn('"[gap]"', json.dumps(json.loads(line)))

    def test_aarch64_without_the_link_register(self):
        enter = "stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 29, -16; " \
                ".cfi_offset 30, -8; mov x29, sp"
        app = self.link(AARCH64, bare("leaf", "ret") + bare("middle", f"{enter}; bl leaf; ret")
                        + bare("main", f"{enter}; bl middle; ret"), name="arm")
        data = self.start(AARCH64, app, [], fields=CHAINS)
        data.sample(PID, app.start("leaf"), callers=[app.start("main") + 12])
        self.assert_stack(data, "main;middle;leaf")

    def test_a_chain_at_the_limit_is_partial_unless_it_ends_at_a_root(self):
        inside = self.app.start("recursive") + 9
        for callers, is_partial in [([inside] * 126, True), ([inside] * 125, False),
                                    ([inside] * 125 + [self.app["begin"]], False)]:
            data = self.recording()
            data.sample(PID, inside, callers=callers)
            self.assertEqual(next(iter(self.folded(data))).startswith("[partial];"), is_partial)
            self.assertEqual("127 frames" in self.stderr, is_partial)
            self.assertEqual("kernel.perf_event_max_stack" in self.stderr, is_partial)

    def test_a_chain_whose_deferred_part_never_came_is_partial(self):
        data = self.recording(flags="sample_id_all defer_callchain")
        for cookie in 1, 2:
            data.sample(PID, 0xffffffff81000000, period=cookie,
                        chain=[CONTEXT_KERNEL, 0xffffffff81000000, CONTEXT_DEFERRED, cookie])
        data.deferred(PID, 1, [self.app.start("main") + 4])
        self.assertEqual({stack.split(";")[0]: period
                          for stack, period in self.folded(data).items()},
                         {"main": 1, "[partial]": 2})
        self.assertRegex(self.stderr, r"50\.0% of samples .* deferred")


@needs("clang", "ld.lld")
class StartCode(UnwindTest):
    def test_stacks_that_end_in_musl_or_at_a_fibre_are_whole(self):
        app = self.link(X86_64, ".fill 32\n" + bare("work", "nop; nop; ret")
                        + bare("trampoline", "mov %rbx, %rsp; ret") + ".fill 8, 1, 0x90\n"
                        + bare("stage2", "call *%rbx; mov %eax, %edi; call exit", table=False)
                        + bare("sorter", "call *%rbx; mov %eax, %edi; call work", table=False)
                        + bare("exit", ".fill 32", table=False))
        for address, expected, warning in [
            (app.start("stage2") + 2, "stage2;work", None),
            (app.start("sorter") + 2, "[partial];sorter;work", "no unwind table"),
            (app.start("trampoline"), "work", None),
        ]:
            with self.subTest(expected):
                self.assert_stack(self.sampled(X86_64, app, app["work"], [address, 1], {6: 1}),
                                  expected, warning=warning)
