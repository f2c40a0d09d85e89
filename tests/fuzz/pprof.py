"""Uncompressed profiles: one that perfsift exported, and one as other programs write them."""
import gzip

from support.harness import ROOT
from support.pprofwriter import Pprof


def seeds(folder):
    yield gzip.decompress((ROOT / "tests/demo/primes-v1.pb.gz").read_bytes())
    for kinds in ["cpu/nanoseconds"], ["samples/count", "alloc_space/bytes"]:
        profile = Pprof(*kinds)
        app = profile.mapping("/bin/app", 0x1000)
        main = profile.location(("main", "main.c", 3), address=0x1100, mapping=app)
        leaf = profile.location(("inner", "a.h", 7), ("outer", "a.c", 9), address=0x1200,
                                mapping=app)
        bare = profile.location(address=0x9000)
        profile.sample([leaf, main], *[5] * len(kinds), comm="app", pid=10, tid=11, cpu=1)
        profile.sample([bare, leaf, main], *[2] * len(kinds), time=10**9, bytes=64)
        profile.sample([], *[2**62] * len(kinds))
        yield profile.to_bytes()
