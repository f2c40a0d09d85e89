"""The standard fields of a pprof file that other tools rely on."""
import os

from support.harness import TestCase, needs
from support.perfwriter import SECOND, Event, Recording
from support.pprofwriter import fields_of
from support.programs import output_of

SOURCE = """volatile int sink;
static inline __attribute__((always_inline)) void inner(void)
{
    sink++;
}

void hot(void)
{
    inner();
}
int main(void) { hot(); }
"""
TIME, DURATION, PERIOD_TYPE, PERIOD = 9, 10, 11, 12


class Fields(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile(SOURCE, "-no-pie")
        cls.address = cls.app.line("hot", "app.c:4")

    def recorded(self, name="perf.data", pid=10, ended=2_000_000_000):
        """It has a sample at each second from 5 to 9."""
        data = Recording(Event("cpu-clock", type=1))
        self.app.map_into(data, pid)
        for second in range(5, 10):
            data.sample(pid, self.address, time=second * SECOND, period=250_000)
        os.utime(self.write(name, data), (ended, ended))
        return name

    def exported(self, *arguments, name="out.pb"):
        self.perfsift("export", "-o", name, *arguments)
        fields = fields_of((self.folder / name).read_bytes())
        self.strings = [value.decode() for number, value in fields if number == 6]
        return fields

    def test_period_time_and_duration(self):
        fields = dict(self.exported("-i", self.recorded()))
        self.assertEqual([self.strings[value] for _, value in fields_of(fields[PERIOD_TYPE])],
                         ["cpu-clock", "nanoseconds"])
        self.assertEqual((fields[PERIOD], fields[TIME], fields[DURATION]),
                         (250_000, 1_999_999_996 * SECOND, 4 * SECOND))
        fields = dict(self.exported("-i", "perf.data", "--time", "6,8 7,20"))
        self.assertEqual((fields[TIME], fields[DURATION]), (1_999_999_997 * SECOND, 3 * SECOND))

    def test_a_merge_has_the_earliest_time_and_the_sum_of_the_durations(self):
        self.exported("-i", self.recorded("early.data", 11, ended=1_000_000_004), name="early.pb")
        fields = dict(self.exported("-i", self.recorded(), "-i", "early.pb"))
        self.assertEqual((fields[TIME], fields[DURATION]), (1_000_000_000 * SECOND, 8 * SECOND))

    def test_first_lines_and_linked_addresses_outlast_storing(self):
        self.exported("-i", self.recorded(), name="first.pb")
        fields = self.exported("-i", "first.pb")
        functions = [dict(fields_of(value)) for number, value in fields if number == 5]
        self.assertEqual({self.strings[function[2]]: function[5] for function in functions},
                         {"inner": 2, "hot": 7})
        self.assertEqual([dict(fields_of(value))[3] for number, value in fields if number == 4],
                         [self.address])

    @needs("go")
    def test_go_tool_pprof_disassembles_a_program_at_a_fixed_address(self):
        self.exported("-i", self.recorded())
        self.assertRegex(output_of("go", "tool", "pprof", "-disasm", "hot", self.app.path, "out.pb",
                                   cwd=self.folder, env=self.environment()),
                         rf"1.25ms +1.25ms +{self.address:x}: ")
