"""The commands of Documentation/guides/gating-ci.md, as they stand there."""
import re
import shutil

from support.harness import can_record
from support.manual import GuideTest, blocks, page, steps
from support.perfwriter import SOFTWARE, Event, Recording

GUIDE = page("guides/gating-ci.md")
RECORD, STORE, *JUDGE = steps(GUIDE)
JOBS = "".join(code for _, code in blocks(GUIDE, "yaml"))
STAGES = "parse", "check", "lower", "emit", "pack"
SOURCE = "".join(f"long {name}(long x, long n) {{ while (n--) x = x * 31 + n; return x; }}\n"
                 for name in STAGES) + """
int main(void) {
    for (int i = 0; i < 100; i++)
        pack(emit(lower(check(parse(i, PARSE * 200000), 200000), 200000), 200000), 200000);
}
"""


def commands_of_jobs(start):
    return set(re.findall(rf"^ *(?:- )?({start} .*)$", JOBS, re.MULTILINE))


class Guide(GuideTest):
    def build(self, parse_cost):
        program = self.compile(SOURCE, f"-DPARSE={parse_cost}", name="bench")
        shutil.copy(program.path, self.folder)
        return program

    def really_record(self, parse_cost):
        self.build(parse_cost)
        self.follow([RECORD])

    def pretend_to_record(self, parse_cost):
        program = self.build(parse_cost)
        for pid in 1, 2, 3:
            data = Recording(Event("cpu-clock:u", "ip tid time period callchain", type=SOFTWARE))
            program.map_into(data, pid, self.folder / "bench")
            for name in STAGES:
                data.sample(pid, program[name], callers=[program["main"]], period=100000,
                            count=500 * (parse_cost if name == "parse" else 1))
            self.write(f"run{pid}.data", data)

    def gate(self, record):
        record(1)
        self.follow([STORE])
        record(6)
        self.follow(JUDGE, any_numbers=True)
        for command in commands_of_jobs("perfsift gate"):
            done = self.shell(command)
            self.assertEqual(done.returncode, 0 if "|| true" in command else 1, done.stdout)
        self.assertIn("| **regressed** | `parse (bench)` |", (self.folder / "gate.md").read_text())
        self.assertIn('name="parse (bench)"><failure', (self.folder / "gate.xml").read_text())

    def test_with_perf(self):
        if not can_record():
            self.skipTest("perf is missing, or may not record here")
        self.gate(self.really_record)

    def test_with_synthetic_recordings_in_place_of_perf(self):
        self.gate(self.pretend_to_record)

    def test_the_jobs_record_and_store_as_the_guide_does(self):
        self.assertEqual(commands_of_jobs("for run"), {RECORD.command})
        self.assertEqual(commands_of_jobs("perfsift export"), {STORE.command})
