"""The commands of Documentation/gate.md, as they stand there."""
import json
import re
import shutil
import subprocess
from pathlib import Path

from support.harness import PERFSIFT, ROOT, TIMEOUT_SECONDS, TestCase, can_record
from support.perfwriter import Event, Recording

GUIDE = (ROOT / "Documentation/gate.md").read_text()
COMMANDS = re.findall(r"^ *(?:- )?((?:perfsift|for run) .*)$", GUIDE, re.MULTILINE)
STAGES = "parse", "check", "lower", "emit", "pack"
SOURCE = "".join(f"long {name}(long x, long n) {{ while (n--) x = x * 31 + n; return x; }}\n"
                 for name in STAGES) + """
int main(void) {
    for (int i = 0; i < 100; i++)
        pack(emit(lower(check(parse(i, PARSE * 200000), 200000), 200000), 200000), 200000);
}
"""


def commands(start):
    return sorted({command for command in COMMANDS if command.startswith(start)})


class Guide(TestCase):
    def shell(self, command):
        env = self.environment()
        env["PATH"] = f"{Path(PERFSIFT).parent}:{env['PATH']}"
        return subprocess.run(["sh", "-ec", command], cwd=self.folder, env=env, text=True,
                              capture_output=True, timeout=TIMEOUT_SECONDS)

    def build(self, parse_cost):
        program = self.compile(SOURCE, f"-DPARSE={parse_cost}", name="bench")
        shutil.copy(program.path, self.folder)
        return program

    def really_record(self, parse_cost):
        self.build(parse_cost)
        command, = commands("for run")
        done = self.shell(command)
        self.assertEqual(done.returncode, 0, done.stderr)

    def pretend_to_record(self, parse_cost):
        program = self.build(parse_cost)
        for pid in 1, 2, 3:
            data = Recording(Event(fields="ip tid time period callchain"))
            program.map_into(data, pid, self.folder / "bench")
            for name in STAGES:
                data.sample(pid, program[name], callers=[program["main"]],
                            count=500 * (parse_cost if name == "parse" else 1))
            self.write(f"run{pid}.data", data)

    def follow(self, record):
        record(1)
        store, = commands("perfsift export")
        self.assertEqual(self.shell(store).returncode, 0)
        record(6)
        for command in commands("perfsift gate"):
            done = self.shell(command)
            self.assertEqual(done.returncode, 0 if "|| true" in command else 1, done.stderr)
            if "-o" not in command.split():
                self.assertIn("REGRESSED  parse (bench)", done.stdout)
        self.assertIn("| **regressed** | `parse (bench)` |", (self.folder / "gate.md").read_text())
        self.assertIn('name="parse (bench)"><failure', (self.folder / "gate.xml").read_text())

    def test_with_perf(self):
        if not can_record():
            self.skipTest("perf is missing, or may not record here")
        self.follow(self.really_record)

    def test_with_synthetic_recordings_and_that_the_schema_is_complete(self):
        self.follow(self.pretend_to_record)
        members = set()
        done = self.shell(commands("perfsift gate")[0] + " --budget 'p*=9' --format json")
        json.loads(done.stdout, object_hook=members.update)
        self.assertIn("regressions", members)
        self.assertEqual([member for member in members if f"`{member}`" not in GUIDE], [])
