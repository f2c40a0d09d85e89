"""Replays each fuzz target's seeds, and every input that once broke it."""
import subprocess
from pathlib import Path

from support.fuzzing import FUZZ, TARGETS, write_seeds
from support.harness import PERFSIFT, TIMEOUT_SECONDS, TestCase


class FuzzFindings(TestCase):
    def replay(self, target):
        inputs = write_seeds(target, self.folder) + sorted(FUZZ.glob(f"findings/{target}/*"))
        done = subprocess.run([Path(PERFSIFT).parent / "tests/fuzz" / target, *inputs],
                              env=self.environment(), cwd=self.folder, capture_output=True,
                              text=True, errors="replace", timeout=TIMEOUT_SECONDS)
        self.assertEqual(done.returncode, 0, done.stderr[-2000:])
        self.assertIn(str(inputs[-1]), done.stderr)


for name in TARGETS:
    setattr(FuzzFindings, f"test_{name}", lambda self, target=name: self.replay(target))
