"""Functions that follow, overlap and replace each other."""
LINES = """\
7e0000000000 40 LazyCompile:*fib /app/fib.js:1
0x00007e0000000010 0x0000000000000010 int Fib.next(int)
7e0000000030 100 py::main:/app/main.py
7e0000000000 8 Stub
fffffffffffffff0 20 last
"""


def seeds(folder):
    yield LINES.encode()
    yield LINES.replace("\n", "\r\n\0\n").rstrip().encode("utf-8-sig")
