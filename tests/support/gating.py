"""Synthetic runs for `gate`, and what tests ask of its verdicts."""
import json
from itertools import count

from support.perfwriter import Event
from support.scene import CHAINS, PID, SceneTest

USUAL = {"main;parse": 4000, "main;eval": 6000, "main;emit": 5000, "main;emit;deflate": 3000,
         "main;parse;leaf": 1000, "main;eval;leaf": 1000}
SLOW_PARSE = {**USUAL, "main;parse": 6000}
MS = 1_000_000


class GateTest(SceneTest):
    serial = count()

    def fill(self, data, samples, scale=1, event=0):
        for stack, number in samples.items():
            ip, *callers = map(self.address, reversed(stack.split(";")))
            data.sample(PID, ip, callers=callers, period=MS, count=round(number * scale),
                        event=event)
        return data

    def store(self, data, **options):
        """Writes a recording as a run that is like no other."""
        number = next(self.serial)
        data.feature("hostname", f"runner{number}")
        return self.write(f"run{number}.data", data, **options)

    def run_of(self, samples, scale=1, name="cpu-clock", fields=CHAINS, **options):
        event = Event(name, fields, type=int(name.startswith("cpu-clock")))
        return self.store(self.fill(self.recording(event), samples, scale), **options)

    def runs_of(self, samples, scale=1):
        return [self.run_of(samples, scale * wobble) for wobble in (0.99, 1, 1.01)]

    @staticmethod
    def sides(base, candidate):
        base, candidate = (side if isinstance(side, list) else [side] for side in (base, candidate))
        return "gate", "--base", *base, "--candidate", *candidate

    def gate(self, base, candidate, *options, status):
        done = self.perfsift(*self.sides(base, candidate), "--format", "json", *options,
                             status=status)
        verdict = json.loads(done.stdout)
        self.assertEqual(verdict["verdict"], "fail" if status else "pass")
        return verdict

    def assert_regressed(self, symbols, base, candidate, *options):
        verdict = self.gate(base, candidate, *options, status=int(bool(symbols)))
        self.assertEqual([row["symbol"] for row in verdict["regressions"]], symbols)
        return verdict

    def assert_no_verdict(self, base, candidate, *options, naming):
        done = self.perfsift(*self.sides(base, candidate), *options, status=2)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr.splitlines()[-1], naming)
