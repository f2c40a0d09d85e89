"""Settings in each of their spellings."""


def seeds(folder):
    yield b'# note\n[report]\n\tchildren = false ; why\n\tsort_order = "dso,\\\nsym"\r\n'
    yield b'\xef\xbb\xbf[tui] report\n[a "b"]\nc = "\\"\n[open\ndiff.order=1\\'
