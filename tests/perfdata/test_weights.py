"""What samples weigh, and how many are missing, where no single record says."""
import json

from support.harness import TestCase
from support.perfwriter import SECOND, SOFTWARE, Event, Recording

MS = SECOND // 1000


class Throttling(TestCase):
    def warnings(self, pauses, backwards=False, **event):
        """Of a recording with 100 samples, 1 ms apart, before each of `pauses` in ms."""
        data = Recording(Event("work", **event))
        data.comm(1, "app")
        for pause in pauses:
            for _ in range(100):
                data.clock += MS - 1000
                data.sample(1, 0x1000)
            for kind, length in (5, pause * MS), (6, 0):
                data.kernel_record(kind, data.words(data.clock, 100, 7), time=data.clock)
                data.clock += length
        data.sample(1, 0x1000, count=100)
        if backwards:
            data.records.reverse()
        return json.loads(self.report(data, "--format=json", "-s", "comm"))["warnings"]

    def test_paused_time_is_a_loss(self):
        for event in dict(period=MS), dict(period=1000, flags="freq sample_id_all"):
            for backwards in False, True:
                warning, = self.warnings([40, 60], backwards, type=SOFTWARE, **event)
                self.assertEqual((warning["code"], warning["share"], warning["subjects"]),
                                 ("throttled", 0.25, ["work"]))

    def test_an_event_of_no_known_rate_has_that_of_its_samples(self):
        warning, = self.warnings([10] * 10, period=5000)
        self.assertAlmostEqual(warning["share"], 1 / 11, places=2)

    def test_a_sleep_while_throttled_is_no_loss(self):
        warning, = self.warnings([4, 4, 5000], type=SOFTWARE, period=MS)
        self.assertIn("about 12 samples", warning["message"])

    def test_a_counter_misses_nothing_in_a_sleep_even_if_that_is_its_only_pause(self):
        warning, = self.warnings([800], period=4000, flags="freq sample_id_all")
        self.assertIn("about 2 samples", warning["message"])


class Counters(TestCase):
    def test_differences_are_taken_in_order_of_time(self):
        for order in [0, 1, 2, 3], [3, 2, 1, 0], [1, 0, 3, 2]:
            data = Recording(*(Event(name, "ip tid time id read", read_format="id group")
                               for name in ("a", "b")))
            for i in order:
                data.comm(i + 1, f"p{i}", time=1)
                data.sample(i + 1, 0x1000, time=SECOND + i,
                            read=[(100, [1, 11, 111, 1111][i]), (101, [5, 5, 7, 7][i])])
            self.assertEqual(self.periods(data, "comm", "-e", "a"),
                             {"p0": 1, "p1": 10, "p2": 100, "p3": 1000})
            self.assertEqual(self.periods(data, "comm", "-e", "b"), {"p0": 5, "p2": 2})
