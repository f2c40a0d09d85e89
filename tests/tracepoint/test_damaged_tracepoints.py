"""Formats and payloads on which libtraceevent, left to itself, crashes or hangs."""
from support.harness import TestCase
from support.tracing import Tracepoint, TraceRecording

FIELDS = [("unsigned int n", "I"), ("u8 bytes[4]", "4s")]


class DamagedTracepoints(TestCase):
    def printed(self, print_format, *numbers, fields=FIELDS):
        data = TraceRecording(Tracepoint("demo:event", fields, print_format))
        for number in numbers:
            data.hit(0, 10, number, b"\1\2\3\4")
        return [line.strip() for line in
                self.perfsift("script", "-F", "trace", "-i", data).stdout.splitlines()]

    def assert_listed(self, line, number):
        self.assertRegex(line, rf"^\[FAILED TO PARSE\] n={number} bytes=")

    def test_only_the_sample_with_a_harmful_value_is_printed_as_a_list(self):
        for print_format, harmful, text in [
            ('"%d", 12 / REC->n', 0, "6"),
            ('"%d", 13 % REC->n', 0, "1"),
            ('"%d", REC->bytes[REC->n]', 2**31 - 1, "3"),
            ('"%s", __print_hex(REC->bytes, REC->n)', 2**31 - 1, "01 02"),
            ('"%s", __print_array(REC->bytes, REC->n, 1)', 2**31 - 1, "1 2"),
            ('"[%*d]", REC->n, 7', 2**31 - 1, "[ 7]"),
        ]:
            with self.subTest(print_format):
                first, second = self.printed(print_format, harmful, 2)
                self.assert_listed(first, harmful)
                # Newer versions of libtraceevent print an array as the kernel does.
                self.assertEqual(second.replace("{0x1,0x2}", "1 2"), text)

    def test_an_unsound_print_format_leaves_the_fields(self):
        for print_format in ('"%d", 1 / 0', '"%d", REC->n +', '"%d", __print_flags(REC->n',
                             '"%2000000000d", ~REC->n', '"%*.*s", 1, 2, "a"', '"%ls", "a"',
                             '"%d", ' + "(" * 100000 + "1" + ")" * 100000,
                             '"%d", ' + "REC->n + " * 100000 + "1"):
            with self.subTest(print_format[:40]):
                self.assert_listed(*self.printed(print_format, 5), 5)

    def test_unsound_fields_leave_the_sample_without_text(self):
        self.assertEqual(self.printed('"x"', 5, fields=[("int n[", "I"), FIELDS[1]]), [""])
