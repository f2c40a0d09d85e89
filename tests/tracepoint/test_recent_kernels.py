"""What recent kernels have that the libraries do not know: print formats and system calls."""
import json

from support.harness import TestCase
from support.tracing import Tracepoint, TraceRecording

FIELDS = [("int n", "i"), ("__data_loc char[] name", "I"), ("__data_loc u8[] bytes", "I")]
MINIMUM = "({ int _x_1 = (REC->n); int _y_2 = (128); ((_x_1) < (_y_2) ? (_x_1) : (_y_2)); })"


class RecentKernels(TestCase):
    def test_print_formats(self):
        for print_format, expected in [
            ('"pid=%d", REC->ent.pid', "pid=10"),
            ('"REC->ent.pid\t%d", REC->n', r"REC->ent\.pid 200"),
            ('"%s", __print_dynamic_array(bytes, 1)', r"1 2 3 0|\{0x1,0x2,0x3,0x0\}"),
            ('"%d", __get_dynamic_array_len(bytes) / sizeof(u16)', "2"),
            (f'"%d/%d", {MINIMUM}, REC->n', "128/200"),
            ('"%s", __print_symbolic(REC->n)', "0xc8"),
            ('"[%s]", __get_str(name)[0] ? "+" : ""', r"\[\+\]"),
            ('"%s", __trace_print_untrusted_str(p, __get_str(name), '
             '__get_dynamic_array_len(name) - 1)', "abc"),
            ('"%s", mc_event_error_type(3)', "Fatal"),
            ('"%u", jiffies_to_msecs(REC->n)', "200"),
            ('"%d%% " "%s %d", 1, ({ char *s = "),"; f(s, REC->n); }), 2', "1% n=0xc8 2"),
        ]:
            with self.subTest(print_format):
                data = TraceRecording(Tracepoint("demo:event", FIELDS, print_format))
                data.hit(0, 10, 200, "abc", b"\1\2\3")
                self.assertRegex(self.perfsift("script", "-F", "trace", "-i", data).stdout.strip(),
                                 f"^({expected})$")

    def test_system_calls(self):
        edges = [Tracepoint(f"raw_syscalls:sys_{edge}", [("long id", "q")], '"%ld", REC->id')
                 for edge in ("enter", "exit")]
        for arch, names in [("x86_64", {"uretprobe", "mseal", "file_setattr"}),
                            ("aarch64", {"335", "mseal", "file_setattr"})]:
            data = TraceRecording(*edges, arch=arch)
            for number in 335, 462, 469:
                for edge in 0, 1:
                    data.hit(edge, 10, number, time=2 * number + edge, ip=0xffffffff81000000)
            rows = json.loads(self.perfsift("latency", "-i", data, "--format", "json").stdout)
            self.assertEqual({row["name"] for row in rows["rows"]}, names)
