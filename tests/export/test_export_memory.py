"""Exports that show time keep the samples in a temporary file, and not in memory."""
import json
import struct
import subprocess

from support.harness import PERFSIFT, needs
from support.perfwriter import SECOND, Event
from support.scene import PID, SceneTest

MARK = 0x1122334455667788


class ManySamples(SceneTest):
    def many(self, count):
        """Two functions take turns, every millisecond. The file has the latest sample first."""
        data = self.recording(Event(fields="ip tid time period"))
        for function in "leaf", "emit":
            data.sample(PID, self.address(function), time=MARK)
        pair = data.records[-2:]
        data.records[-2:] = [
            pair[i % 2].replace(struct.pack("<Q", MARK), struct.pack("<Q", 2 * SECOND + i * 10**6))
            for i in reversed(range(count))]
        return data.write(self.folder / f"{count}.data")

    def peak_kib(self, *arguments):
        environment = self.environment()
        environment["ASAN_OPTIONS"] += ":quarantine_size_mb=0"
        done = subprocess.run(["time", "-f%M", PERFSIFT, *arguments, "--jobs=1"], env=environment,
                              cwd=self.folder, capture_output=True, check=True)
        return int(done.stderr.split()[-1])

    @needs("time")
    def test_memory_does_not_follow_the_samples(self):
        path = self.many(140_000)
        least = self.peak_kib("report", "-i", path)
        for name in "out.html", "out.speedscope":
            self.assertLess(self.peak_kib("export", "-i", path, "-o", name), least + 20_000, name)
        profile, = json.loads((self.folder / "out.speedscope").read_text())["profiles"]
        self.assertTrue(profile["samples"] == [[0], [1]] * 70_000)

    def test_a_temporary_file_that_cannot_be_made(self):
        self.assert_refused("heatmap", "-i", self.many(40_000), "-o", "out.svg",
                            env={"TMPDIR": "missing"}, naming="missing")
        self.assertFalse((self.folder / "out.svg").exists())
