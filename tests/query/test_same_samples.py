"""Whatever the filters and stack options, a profile and the ordered stream hold the same samples.

Each sample's period is a bit of its own, so a sum of periods says exactly which were selected.
"""
import json
import random
from collections import Counter

from support.perfwriter import SECOND, Event
from support.scene import CHAINS, PID, SceneTest

FUNCTIONS = "main", "parse", "eval", "emit", "leaf", "inflate", "deflate"
UNMAPPED = 0x1234
EVENTS = "cycles", "faults"
CASES = 70
OPTIONS = (
    ("--comms", "app", "other"), ("--pid", "10", "20", "10,20"), ("--tid", "10,20", "11"),
    ("--dsos", "app", "libz.so", "app,[unknown]"),
    ("--symbols", "leaf,parse,inflate", "main,eval,emit,deflate"),
    ("--cpu", "0", "1-2"), ("--time", "100.5,104", "20%-90%"),
    ("--where", "comm=app", "cpu=0,2", "tid=10,11"), ("-U",),
    ("-xp", "^main$", "flate", "a", "^e"), ("--max-stack", "1", "2", "3"),
    ("--skip-inner", "1", "2", "9"), ("--partial-root",), ("--no-inline",),
    ("--symbol-filter", "flate", "a"), ("--focus", "^e", "libz", "leaf|parse"),
    ("--ignore", "^emit$", "inflate"), ("--hide", "flate", "^(leaf|eval)$", "unknown"),
    ("--ignore-callees", "^e", "parse"))


class SameSamples(SceneTest):
    def random_recording(self, dice):
        data = self.start(self.recording(*(Event(name, fields=f"identifier {CHAINS}")
                                           for name in EVENTS)), 20, "other")
        addresses = [*map(self.address, FUNCTIONS), UNMAPPED]
        for bit in range(50):
            pid, tid = dice.choice(((PID, PID), (PID, 11), (20, 20)))
            ip, *callers = dice.choices(addresses, k=dice.randint(1, 5))
            data.sample(pid, ip, tid=tid, callers=callers, period=1 << bit, cpu=dice.randrange(3),
                        event=dice.random() < 0.2, time=100 * SECOND + bit * SECOND // 10)
        return self.write("a.data", data)

    def selections(self, path, *options):
        """The selected periods in report, script and a folded export."""
        def run(*command):
            return self.perfsift(*command, "-i", path, *options).stdout

        report = json.loads(run("report", "--format", "json", "--no-children", "-s", "pid"))
        script = [json.loads(line) for line in run("script", "--format", "jsonl").splitlines()]
        folded = run("export", "--format", "folded").splitlines()
        return (sum(row["period"] for event in report["events"] for row in event["rows"]),
                sum(sample["period"] for sample in script),
                sum(int(line.rsplit(" ", 1)[1]) for line in folded))

    def test_random_options(self):
        dice = random.Random(14)
        path = self.random_recording(dice)
        seen = Counter()
        for _ in range(CASES):
            options = ["--event", dice.choices(EVENTS, (4, 1))[0]]
            for name, *values in dice.sample(OPTIONS, dice.randint(1, 5)):
                options += [name, *dice.sample(values, min(len(values), 1))]
            report, script, folded = self.selections(path, *options)
            self.assertEqual((script, folded), (report, report), options)
            seen[report] += 1
        self.assertGreater(len(seen), CASES / 2)

    def test_random_pruning_against_a_model(self):
        dice = random.Random(19)
        periods = {";".join(dice.choices(FUNCTIONS, k=dice.randint(1, 6))): 1 << bit
                   for bit in range(50)}
        path = self.write("a.data", self.stacks(periods))
        for _ in range(12):
            focus, ignore, hide, fold = (set(dice.sample(FUNCTIONS, n)) for n in (3, 1, 2, 1))
            options = [word for option, names in (("--focus", focus), ("--ignore", ignore),
                                                  ("--hide", hide), ("--ignore-callees", fold))
                       for word in (option, f"^({'|'.join(sorted(names))})$")]
            wanted, profile, stream = Counter(), Counter(), Counter()
            for stack, period in periods.items():
                names = stack.split(";")
                end = next((i + 1 for i, name in enumerate(names) if name in fold), None)
                left = [name for name in names[:end] if name not in hide]
                if focus & set(names) and not ignore & set(names) and left:
                    wanted[tuple(left)] += period
            for line in self.perfsift("export", "--format", "folded", "-i", path,
                                      *options).stdout.splitlines():
                stack, period = line.split()
                profile[tuple(stack.split(";")[1:])] += int(period)
            for sample in self.perfsift("script", "-F", "period,ip,sym", "-i", path,
                                        *options).stdout.strip().split("\n\n"):
                words = sample.split()
                stream[tuple(reversed(words[2::2]))] += int(words[0])
            self.assertEqual((profile, stream), (wanted, wanted), options)

    def test_a_parent_beyond_the_frames_that_are_kept_selects_nothing(self):
        path = self.write("a.data", self.stacks({"main;leaf": 1, "main;eval;leaf": 2}))
        self.assertEqual(self.selections(path, "-x", "-p", "^main$", "--max-stack", "2"), (1, 1, 1))

    def test_the_partial_root_is_nobodys_caller(self):
        data = self.recording(Event(fields="ip tid time period regs_user stack_user",
                                    regs_user=0xff0fff, stack_user=8))
        registers = [0] * 20
        registers[7:9] = 0x7ffd0000, self.address("leaf")
        data.sample(PID, self.address("leaf"), regs_user=registers, stack=bytes(8))
        path = self.write("a.data", data)
        self.assertIn("[partial];leaf", self.perfsift(
            "export", "--format", "folded", "-i", path, "--partial-root").stdout)
        self.assertEqual(self.selections(path, "--partial-root", "-xp", "partial"), (0, 0, 0))
        self.assertEqual(self.selections(path, "--partial-root", "--skip-inner", "1", "-S", "leaf"),
                         (1, 1, 1))
