"""A kernel with aliases and modules, as it writes its list and as editors leave it."""
LINES = """\
0000000000000000 A fixed_percpu_data
ffffffff81000000 T _text
ffffffff81000000 T startup_64
ffffffff81000100 W __x64_sys_read
ffffffff81000100 t SyS_read
ffffffff81000140 t $x
ffffffff81000180 t .L0
ffffffff82000000 D jiffies
ffffffffc0108000 b table\t[nf_nat]
ffffffffc0200010 t first\t[nf_nat]
ffffffffc0300000 t bpf_prog_6deef7357e7b4530\t[bpf]
"""


def seeds(folder):
    yield LINES.encode()
    yield LINES.replace("\n", "\r\n\r\n").rstrip().encode("utf-8-sig")
    yield b"0000000000000000 T _text\n"
