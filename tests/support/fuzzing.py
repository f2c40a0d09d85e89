"""The fuzz targets and their seeds: see tests/fuzz/frame/fuzz.h."""
import runpy
import sys
import tempfile
from pathlib import Path

FUZZ = Path(__file__).resolve().parents[1] / "fuzz"
TARGETS = sorted(source.stem for source in FUZZ.glob("*.c"))


def write_seeds(target, folder):
    """Returns their paths."""
    paths = []
    with tempfile.TemporaryDirectory() as scratch:
        for seed in runpy.run_path(str(FUZZ / f"{target}.py"))["seeds"](Path(scratch)):
            paths.append(folder / f"seed-{len(paths)}")
            paths[-1].write_bytes(seed)
    return paths


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))
