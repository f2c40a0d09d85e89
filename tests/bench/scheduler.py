"""Usage: tests/bench/scheduler.py FILE SCALE

Makes up a million events of a whole machine's scheduler, since recording one would take in every
other program that runs there.
"""
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.scheduling import busy_machine  # noqa: E402

busy_machine(round(10**6 * float(sys.argv[2]))).data.write(Path(sys.argv[1]))
