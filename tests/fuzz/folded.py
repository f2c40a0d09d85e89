"""Folded stacks in each of their forms."""


def seeds(folder):
    yield b"# note\nmain;parse 12\r\nmain;read_[k] 1,200\nmain 1e3\ntotal 2212\n"
    yield b'stack,count\n"main;f(a, ""b"")",3\n"main;g","1,000"\n'
    yield b'"main;f";2.5\n"main";0.125;;\n'
    yield b"   3 main;f\n  250000000 main;g\n"
    yield "main;f 500000\nmain;g 250000\n".encode("utf-16")
