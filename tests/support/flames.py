"""Flame graphs of made-up recordings, read back as boxes."""
from collections import namedtuple
from xml.etree import ElementTree

from support.perfwriter import SECOND, Event
from support.scene import CHAINS, PID, SceneTest

MARGIN, ROW, MS = 12, 16, 1000000
WIDTH = "--width", 1000 + 2 * MARGIN  # so that a pixel is a thousandth
STACKS = {"main;parse;leaf": 300, "main;eval;leaf": 100, "main;eval;eval": 400, "main": 200}
JIT = 0x7e0000000000
HOSTILE = {b"</script><script>alert(1)</script>": "</script><script>alert(1)</script>",
           b"]]>\"'&amp;<!--": "]]>\"'&amp;<!--",
           b"=a;\x1b[31m\xff": r"=a;\x1b[31m\xff",
           "λ\uffff".encode(): r"λ\xef\xbf\xbf"}

Box = namedtuple("Box", "name x width y fill tooltip label")


def boxes_of(svg):
    """With positions in whole pixels from the margin, and the gap after a box counted in."""
    boxes = []
    for group in ElementTree.fromstring(svg).find("*[@id='frames']"):
        title, rect, *label = group
        width = float(rect.get("width"))
        boxes.append(Box(title.text.split("\n")[0], round(float(rect.get("x")) - MARGIN),
                         round(width + min(width / 3, 0.6)), int(rect.get("y")), rect.get("fill"),
                         title.text, label[0].text if label else ""))
    return boxes


class FlameTest(SceneTest):
    def svg(self, data, *arguments):
        return self.perfsift("flamegraph", "-i", data, *WIDTH, *arguments).stdout

    def boxes(self, data, *arguments):
        return boxes_of(self.svg(data, *arguments))

    def timeline(self, *samples):
        """From (millisecond, tid, "main;leaf")."""
        data = self.recording(Event(fields=CHAINS))
        for tid in sorted({tid for _, tid, _ in samples} - {PID}):
            data.fork(PID, PID, tid=tid)
        for time, tid, stack in samples:
            ip, *callers = map(self.address, reversed(stack.split(";")))
            data.sample(PID, ip, callers=callers, tid=tid, time=5 * SECOND + time * MS)
        return data

    def hostile(self):
        data = self.recording(Event(fields=CHAINS))
        data.comm(PID, "<a\n&\x01>")
        data.mmap2(PID, JIT, 0x1000, "//anon", JIT)
        self.write(f"tmp/perf-{PID}.map", b"".join(
            b"%x 10 %s\n" % (JIT + 16 * i, name) for i, name in enumerate(HOSTILE)))
        for i in range(len(HOSTILE)):
            data.sample(PID, JIT + 16 * i)
        return data, "--symfs", self.folder, "--title", "</title><script>alert(2)</script>"
