"""What the tests of Intel PT share: a program with every kind of flow, and its trace."""
from support.harness import TestCase
from support.ptwriter import MTC, PID, TSC, Code, TracedRecording

PROGRAM = dict(
    main="again: work 2; pick deep table tail thunked catcher asks; loop again 40; work 1; syscall",
    deep="work 1; maybe out 3; call deep; out: work 1; ret",
    table="top: switch a b; a: work 70; b: maybe top 70; call leaf; ret",
    tail="work 2; jump leaf",
    leaf="top: work 3; maybe top 80; ret",
    thunked="call thunk; work 1; ret",
    thunk="call set; work 1; set: divert leaf",
    catcher="call thrower; work 1; caught: call leaf; ret",
    thrower="call raiser; ret",
    raiser="work 1; escape catcher.caught",
    asks="work 1; syscall; work 1; ret")


class TraceTestCase(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.code = Code(**PROGRAM).write(cls.class_folder() / "app")
        cls.steps = cls.code.run()

    def traced(self, steps=None, config=TSC | MTC, interrupt_every=0, **options):
        data = TracedRecording(self.code, config)
        self.buffer = data.buffer(**{"psb_every": 100, **options})
        self.buffer.trace(steps or self.steps, interrupt_every=interrupt_every)
        data.flush(self.buffer)
        data.exit(PID, time=self.buffer.now + 100)
        return data

    def script(self, data, itrace, fields, *options):
        self.done = self.perfsift("script", "-i", data, f"--itrace={itrace}", "-F", fields,
                                  *options)
        return self.done.stdout

    def ips(self, data, itrace="i1i"):
        return [int(word, 16) for word in self.script(data, itrace, "ip").split()]

    def stacks(self, data, *options, itrace="i1ig"):
        return [tuple(int(word, 16) for word in sample.split())
                for sample in self.script(data, itrace, "ip", *options).strip().split("\n\n")]

    def assert_same(self, got, expected):
        """Without a diff of long lists, which takes minutes."""
        for number, pair in enumerate(zip(got, expected)):
            self.assertEqual(*pair, f"item {number}")
        self.assertEqual(len(got), len(expected))


def ips_of(steps):
    return [step.ip for step in steps]


def stacks_of(steps):
    return [(step.ip, *step.callers) for step in steps]
