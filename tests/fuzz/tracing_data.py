"""Tracing data with each kind of field and of print format, and a payload that fits."""
from support.tracing import Tracepoint, TraceRecording

FIELDS = [("int n", "i"), ("__data_loc char[] name", "I"), ("unsigned long ip", "Q"),
          ("char comm[8]", "8s"), ("u8 mac[6]", "6s"), ("u16 port", "H"), ("u32 args[4]", "16s"),
          ("const void * p", "Q"), ("__data_loc u8[] bytes", "I"), ("__rel_loc char[] rel", "I")]
PRINT_FORMATS = [
    '"%d %08lx %s %s %hu", REC->n, ((unsigned long)REC->args[1]), REC->comm, __get_str(name), '
    'REC->port',
    '"%s%s", REC->n & (4 - 1) ? __print_flags(REC->n, "|", { 1, "S" }, { (1 << 1), "D" }) : "R", '
    '!REC->port ? "+" : ""',
    '"%s", __print_symbolic(REC->n, { 2, "two" }, { -1, ((void *)0) })',
    '"%llu.%03u %d", (unsigned long long)REC->ip / REC->n, REC->n % 1000, REC->args[REC->n]',
    '"%s %s", __print_hex(__get_dynamic_array(bytes), __get_dynamic_array_len(bytes)), '
    '__print_hex_str(REC->mac, REC->n)',
    '"%s %s", __print_array(REC->args, REC->n, 4), __get_bitmask(bytes)',
    '"%ps %pS %p %pM %pI4 %pI6c %pU %s", REC->ip, (void *)REC->ip, REC->p, REC->mac, REC->n, '
    'REC->args, REC->args, REC->p',
    '"%.*s %-*d %*ph\\n" "%s%%", REC->n, REC->comm, 4, ~REC->n, REC->n, '
    '__get_dynamic_array(bytes), __get_rel_str(rel)',
    '"%s\t%s %d", __print_dynamic_array(bytes, 1), ({ f(REC->n); }), REC->ent.pid',
    '"%u", jiffies_to_msecs(REC->ip)',
]


def seeds(folder):
    for big_endian in False, True:
        for print_format in PRINT_FORMATS:
            data = TraceRecording(Tracepoint("demo:event", FIELDS, print_format),
                                  big_endian=big_endian)
            fixed = data.pack("HBBi" + "".join(code for _, code in FIELDS), 0, 0, 0, 10, 2,
                              4 << 16 | 72, 0x1001, b"app", b"abcdef", 80, bytes(range(16)), 0x2000,
                              4 << 16 | 76, 4 << 16)
            yield data.tracing_data() + fixed + b"abc\0\1\2\3\4"
