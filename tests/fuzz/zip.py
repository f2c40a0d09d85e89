"""A compressed member, two aligned ones and a comment."""
from support.zipwriter import aligned_zip


def seeds(folder):
    yield aligned_zip({"lib/a.so": b"first", "lib/b.so": b"second"})[0]
