"""Two files in each of the three forms."""
from support.symbolwriter import hiperf_file, hiperf_files, simpleperf_file, simpleperf_file2

SYMBOLS = [(0x5000, 16, "_Z1fv"), (0x5011, 0, "g")]


def seeds(folder):
    for feature, entry in (128, simpleperf_file), (132, simpleperf_file2):
        yield bytes([feature]) + entry("/a", SYMBOLS) + entry("/b", SYMBOLS, 2, 0x5000, 0x4000)
    yield bytes([192]) + hiperf_files(hiperf_file("/a", SYMBOLS), hiperf_file("/b", SYMBOLS, 9, 1))
