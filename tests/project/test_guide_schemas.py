"""The page of schemas against real output: all that is written is listed, and the reverse."""
import csv
import json
import re

from support.accesses import sampled
from support.harness import ROOT
from support.manual import page, quoted, sections, tables
from support.perfwriter import Branch, Event
from support.programs import output_of
from support.scene import CHAINS, PID, SceneTest
from support.scheduling import counted_run, two_locks, two_turns
from support.threads import contention
from support.sharing import LOCAL_HITM, memory_recording
from support.tracing import FIELDS, Tracepoint, TraceRecording

SECTIONS = sections(page("reference/schemas.md"))
DEMO = ROOT / "tests/demo/primes.data"
SYMFS = "--symfs", ROOT / "tests/demo/symfs"
SORT_KEYS = "comm", "dso", "symbol", "pid", "tgid", "cpu"
EVERY_KEY = "-s", ",".join(SORT_KEYS)
# What the names in capitals stand for, in the runs below.
PLACEHOLDERS = {"KEY": SORT_KEYS, "FIELD": ("field_pid", "pid", "path", "ip4"), "REGISTER": ("AX",)}
SCALARS = {
    "integer": lambda value: type(value) is int,
    "number": lambda value: type(value) in (int, float),
    "string": lambda value: type(value) is str,
    "address": lambda value: type(value) is str and re.fullmatch("0x[0-9a-f]+", value),
    "boolean": lambda value: type(value) is bool,
    "null": lambda value: value is None,
}


def italic(text):
    return re.findall(r"\*(\w+)\*", text)


def objects(section):
    return {italic(heading[0])[0]: rows for heading, *rows in tables(SECTIONS[section])}


class Schema:
    """The tables of one section. `unseen` has the (object, member) pairs that no output has had."""

    def __init__(self, section):
        own = objects(section)
        self.objects = {**objects("Shared objects"), **own}
        self.unseen = {(owner, name) for kind in own
                       for name, (owner, _) in self.members(kind).items()}

    def members(self, kind):
        """(the object whose table lists it, its type) by name."""
        members = {}
        for names, spelling, _ in self.objects[kind]:
            members.update({name: (kind, spelling) for name in quoted(names)})
            for included in italic(names):
                members.update(self.members(included))
        return members

    def check(self, value, spelling, where):
        for choice in spelling.removeprefix("optional ").split(" or "):
            if choice.startswith("list of "):
                if type(value) is list:
                    for item in value:
                        self.check(item, choice.removeprefix("list of "), where + "[]")
                    return
            elif italic(choice):
                if type(value) is dict:
                    return self.check_object(value, italic(choice)[0], where)
            elif SCALARS[choice](value):
                return
        raise AssertionError(f"{where} is {value!r}, but the page says: {spelling}")

    def check_object(self, value, kind, where):
        members = self.members(kind)
        for name, member in value.items():
            listed = [each for each in members if name == each] + [
                each for each in members if name in PLACEHOLDERS.get(each, ())]
            assert listed, f"{where}.{name} is not on the page"
            owner, spelling = members[listed[0]]
            self.unseen.discard((owner, listed[0]))
            self.check(member, spelling, f"{where}.{name}")
        for name, (_, spelling) in members.items():
            assert name in value or spelling.startswith("optional "), f"{where} lacks {name}"


class Schemas(SceneTest):
    """Each runs_of_ method gives argument lists that between them bring out every member."""

    def runs_of_report(self):
        return [("-i", DEMO, *SYMFS, *EVERY_KEY, "--show-cpu-utilization"),
                (*contention(self).arguments(), "--latency"),
                ("-i", DEMO, *SYMFS, "--no-children"), ("-i", DEMO, *SYMFS, "--hierarchy")]

    def runs_of_diff(self):
        files = self.stacks({"main;parse": 2, "main": 1}), self.stacks({"main;emit": 5, "main": 1})
        return [files, (*files, *EVERY_KEY, "-c", "wdiff:1,1")]

    def runs_of_gate(self):
        def run(**counts):
            data = self.recording(Event(fields=CHAINS))
            for name, count in {"eval": 900, "inflate": 900, "deflate": 900, **counts}.items():
                data.sample(PID, self.address(name), callers=[self.address("main")], count=count)
            return data

        return [("--base", run(parse=300, emit=900), "--candidate",
                 run(parse=1500, emit=100, leaf=400), "--budget", "p*=9")]

    def runs_of_stacks(self):
        return [("-i", DEMO, *SYMFS), ("-i", DEMO, *SYMFS, "-F", "+address,offset,dso,line")]

    def runs_of_functions(self):
        return [("-i", DEMO, *SYMFS), ("-i", DEMO)]

    def runs_of_annotate(self):
        return [("-i", DEMO, *SYMFS), ("-i", self.stacks({"main": 1}))]

    def calls(self, has_counter):
        """f calls g, and then g is entered and never left."""
        fields = FIELDS + " callchain" + " read" * has_counter
        names = "f", "g", "g__return", "f__return"
        data = self.start(TraceRecording(*(event for name in names for event in (
            Tracepoint(f"probe_app:{name}", [], '""', fields),
            Event("cycles", fields, read_format="id group")))))
        for leader in range(0, 2 * len(names) * has_counter, 2):
            data.events[leader].read_format = "id group"
            data.group(leader, 2)
        for step, leader in enumerate([0, 2, 4, 6, 2], 1):
            data.hit(leader, PID, ip=self.address("main"), callers=[0x1234],
                     read=[(100 + leader, step), (101 + leader, 100 * step)])
        return data

    def runs_of_latency(self):
        return [("-i", self.calls(True)), ("-i", self.calls(False), "--brief")]

    def runs_of_waits(self):
        arguments = contention(self).arguments()
        return [arguments, (*arguments, "--show", "path"), (*arguments, "--show", "stacks")]

    def runs_of_c2c(self):
        data = self.start(memory_recording(more="phys_addr", node_blocks=[1]))
        data.sample(PID, self.address("main"), addr=0x1000, phys_addr=0x1000, data_src=LOCAL_HITM)
        return [("-i", data), ("-i", data, "-c", "tid")]

    def runs_of_sched(self):
        return [("-i", two_turns(stacks=True).data)]

    def runs_of_lock(self):
        return [("-i", two_locks().data)]

    def runs_of_stat(self):
        return [("-i", counted_run().data)]

    def runs_of_info(self):
        data = self.recording(Event(flags="sample_id_all freq"))
        data.sample(PID, self.address("main"))
        data.sample(PID, 0x1234)
        return [(DEMO,), (DEMO, *SYMFS, "-v"), (data,)]

    def tracepoints(self):
        data = self.start(TraceRecording(Tracepoint(
            "demo:open", [("int pid", "i"), ("u8 ip4[4]", "4s"), ("__data_loc char[] path", "I")],
            '"pid=%d", REC->pid')))
        data.hit(0, PID, 7, b"\1\2\3\4", "/etc")
        return data

    def runs_of_script(self):
        extras = "addr data_src phys_addr data_page_size code_page_size"
        data = self.recording(Event(
            fields=f"{CHAINS} {extras} weight_struct regs_user regs_intr branch_stack",
            regs_user=1, regs_intr=1))
        data.sample(PID, self.address("main"), regs_user=[1], regs_intr=[2],
                    branches=[Branch(self.address("main"), 0x1234)])
        data.fork(11, PID)
        data.switch(PID, out=True)
        data.lost(3)
        # The stack pointer and the address are enough to unwind, until the dump runs out.
        cut = self.recording(Event(fields=f"{CHAINS} regs_user stack_user", regs_user=0b11 << 7,
                                   stack_user=8))
        cut.sample(PID, self.address("main"), chain=[], regs_user=[0x7000, self.address("main")],
                   stack=bytes(8))
        fields = f"{extras} weight ins_lat retire_lat iregs uregs brstacksym".split()
        return [("-i", DEMO, *SYMFS, "-F", "+srcline"), ("-i", self.tracepoints()), ("-i", cut),
                ("-i", data, "-F", ",".join(f"+{field}" for field in fields),
                 *(f"--show-{kind}-events" for kind in ("mmap", "task", "switch", "lost")))]

    def output(self, *arguments):
        done = self.perfsift(*arguments, status=None)
        self.assertNotEqual(done.returncode, 2, done.stderr)
        return done.stdout

    def assert_described(self, section, documents):
        schema = Schema(section)
        for document in documents:
            schema.check(json.loads(document), "*document*", section)
        self.assertEqual(schema.unseen, set(), "these are on the page, but in no output")

    def test_json(self):
        for command in "report", "diff", "gate", "stacks", "functions", "annotate", "info", "waits":
            with self.subTest(command):
                self.assert_described(command, (
                    self.output(command, "--format", "json", *run)
                    for run in getattr(self, f"runs_of_{command}")()))

    def test_json_of_latency(self):
        runs = self.runs_of_latency()
        self.assert_described("latency", (
            self.output("latency", "--format", "json", *run)
            for run in [*runs, (*runs[0], "--tree", "--hist", "--slowest", 3)]))

    def test_json_of_memory(self):
        self.assert_described("c2c", (self.output("c2c", "report", "--format", "json", *run)
                                      for run in self.runs_of_c2c()))
        program = self.compile("int count; int main(void) { return count; }", "-O2")
        if "x86-64" in output_of("objdump", "-f", program.path):
            self.assert_described("annotate --data-type", [self.output(
                "annotate", "--data-type", "--format", "json",
                "-i", sampled(program, [program.start("main") + at for at in range(8)]))])

    def test_json_of_perfs_views(self):
        for section, *lines in (("sched timehist", "sched timehist -wMS", "sched timehist -s"),
                                ("sched latency", "sched latency"), ("stat", "stat report"),
                                ("lock", "lock contention", "lock report")):
            run, = getattr(self, f"runs_of_{section.split()[0]}")()
            self.assert_described(section, (self.output(*line.split(), "--format", "json", *run)
                                            for line in lines))

    def test_json_lines_of_script(self):
        self.assert_described("script", (
            line for run in self.runs_of_script()
            for line in self.output("script", "--format", "jsonl", *run).splitlines()))

    def test_json_of_data_convert(self):
        self.assert_described("data convert", (
            self.output("data", "convert", "--to-json", "/dev/stdout", "--force", "-i", *run)
            for run in [(DEMO, *SYMFS), (self.tracepoints(),)]))

    def columns(self, *arguments):
        heading = next(csv.reader(self.output(*arguments, "--format", "csv").splitlines()))
        is_keyed = arguments[0] in ("report", "diff")
        return {"KEY" if is_keyed and name in SORT_KEYS else re.sub(r"^\S+ ", "EVENT ", name)
                for name in heading}

    def test_csv(self):
        (_, *rows), = tables(SECTIONS["CSV"])
        for command, _, always, sometimes in rows:
            with self.subTest(command):
                words = quoted(command)[0].split()
                headings = [self.columns(*words, *run)
                            for run in getattr(self, f"runs_of_{words[0]}")()
                            if "--hierarchy" not in run]
                options_aside = {name for name in quoted(sometimes) if not name.startswith("-")}
                self.assertEqual(set.intersection(*headings), set(quoted(always)))
                self.assertEqual(set.union(*headings), set(quoted(always)) | options_aside)

    def test_every_command_that_offers_a_format_is_on_the_page(self):
        commands = re.findall(r"^  ([a-z0-9-]+)  ", self.output("--help"), re.MULTILINE)
        helps = {command: self.output(command, "--help") for command in commands}

        def offering(word):
            return {command for command, text in helps.items()
                    if re.search(rf"--(format\b(.|\n {{8}})*|to-){word}", text)}

        (_, *rows), = tables(SECTIONS["CSV"])
        self.assertEqual(offering("csv"), {quoted(row[0])[0].split()[0] for row in rows})
        # bench writes the gate's document.
        self.assertEqual(offering("json") - {"bench"},
                         {heading.split()[0] for heading, text in SECTIONS.items()
                          if "| *document* |" in text})
