"""Two made-up runs to compare."""
from xml.etree import ElementTree

from support.scene import SceneTest

# The new run is ten times as long. By share, parse grew, eval shrank, emit went and inflate came.
OLD = {"main;parse;leaf": 20, "main;eval": 40, "main;emit;leaf": 30, "main": 10}
NEW = {"main;parse;leaf": 600, "main;eval": 250, "main;inflate": 50, "main": 100}


def hue(colour):
    red, _, blue = colour[:3]
    return "red" if red > blue + 10 else "blue" if blue > red + 10 else "grey"


class Compared(SceneTest):
    def sides(self, old=OLD, new=NEW):
        return ("--base", self.write("old.data", self.stacks(old)),
                "-i", self.write("new.data", self.stacks(new)))

    def svg(self, *arguments):
        return self.perfsift("flamegraph", "--width", 1024, *arguments).stdout

    def frames(self, *arguments):
        """For the new side and then the baseline, (name, width, hue, tooltip) of each frame."""
        sides = [], []
        for group in ElementTree.fromstring(self.svg(*arguments)).find("*[@id='frames']"):
            name, *lines = group[0].text.split("\n")
            sides[int(group.get("data-side"))].append(
                (name, round(float(group[1].get("width")) + 0.6),
                 hue(bytes.fromhex(group[1].get("fill")[1:])), lines[-3:]))
        return sides
