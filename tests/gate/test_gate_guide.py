"""The commands of Documentation/guides/stored-baselines.md, as they stand there."""
import shutil

from support.harness import can_record
from support.manual import GuideTest, page, steps
from support.perfwriter import SOFTWARE, Event, Recording

GUIDE = page("guides/stored-baselines.md")
RECORD, STORE, *JUDGE = steps(GUIDE)
STAGES = "parse", "check", "lower", "emit", "pack"
SOURCE = "".join(f"long {name}(long x, long n) {{ while (n--) x = x * 31 + n; return x; }}\n"
                 for name in STAGES) + """
int main(void) {
    for (int i = 0; i < 100; i++)
        pack(emit(lower(check(parse(i, PARSE * 200000), 200000), 200000), 200000), 200000);
}
"""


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

    def test_with_perf(self):
        if not can_record():
            self.skipTest("perf is missing, or may not record here")
        self.gate(self.really_record)

    def test_with_synthetic_recordings_in_place_of_perf(self):
        self.gate(self.pretend_to_record)
