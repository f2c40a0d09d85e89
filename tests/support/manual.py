"""Reads the Markdown of the manual, and runs the commands in it."""
import os
import re
import subprocess
from dataclasses import dataclass

from support.harness import PERFSIFT, ROOT, TIMEOUT_SECONDS, TestCase

README = ROOT / "README.md"
INDEX = ROOT / "Documentation/README.md"
PAGES = sorted(path for path in INDEX.parent.glob("*/*.md") if path.parent.name != "man")
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def page(name):
    return (ROOT / "Documentation" / name).read_text()


def blocks(text, *languages):
    """(language, code) for each fenced block in one of these languages."""
    return [block for block in FENCED.findall(text) if block[0] in languages]


def sections(text):
    """The text under each second-level heading, by that heading."""
    _, *parts = re.split(r"^## (.*)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2]))


def tables(text):
    """Each table as a list of rows of cells, the heading first."""
    return [[[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
             for line in table.splitlines() if not line.startswith("|---")]
            for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE)]


def quoted(text):
    """What stands between backticks."""
    return re.findall(r"`([^`]+)`", text)


@dataclass
class Step:
    """A command, the host in its prompt, and the output that is shown for it, if any is."""
    command: str
    host: str = ""
    shown: str = None


def steps(text):
    """The lines of `sh` blocks, and the prompts of `console` blocks."""
    found = []
    for language, code in blocks(text, "sh", "console"):
        if language == "sh":
            found += map(Step, code.splitlines())
        else:
            _, *parts = re.split(r"^(\w*)\$ (.*)\n", code, flags=re.MULTILINE)
            found += map(Step, parts[1::3], parts[::3], parts[2::3])
    return found


def pattern_of(shown, any_numbers):
    """`...` is any lines if it stands alone, and otherwise any part of its line.

    With `any_numbers`, for a fresh recording, numbers, padding and units of time may differ.
    """
    def line_pattern(line):
        if line == "...":
            return r"(?:.*\n)*"
        pattern = ".*".join(map(re.escape, re.split(r"(?<!\.)\.\.\.(?!\.)", line)))
        if any_numbers:
            pattern = re.sub(r"\d+(?:\\\.\d+)?", r"[\\d.,]+", pattern)
            pattern = re.sub(r"(?:\\ )+", " +", re.sub(r"\bms\b", "m?s", pattern))
        return pattern + r" *\r?\n"

    return "".join(map(line_pattern, shown.splitlines())) + r"\s*"


class GuideTest(TestCase):
    """Follows a page in a shell. Each host that a prompt names has a folder, which is its HOME."""

    def setUp(self):
        super().setUp()
        self.tools = self.class_folder()
        (self.tools / "perfsift").symlink_to(PERFSIFT)

    def stand_in(self, path, script):
        """Puts a shell script in the place of a program: one on PATH, unless `path` is absolute."""
        path = self.tools / path
        path.write_text(f"#!/bin/sh -e\n{script}\n")
        path.chmod(0o755)

    def shell(self, command, host=""):
        """What the command prints has its warnings in it, as on a terminal."""
        folder = self.folder / host
        env = self.environment(HOME=folder, PATH=f"{self.tools}:{os.environ['PATH']}")
        return subprocess.run(["sh", "-c", command], cwd=folder, env=env, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=TIMEOUT_SECONDS)

    def follow(self, steps, any_numbers=False):
        """A command must succeed, unless the next is `echo $?` and shows another status."""
        self.assertTrue(steps)
        for step, following in zip(steps, [*steps[1:], Step("")]):
            if step.command == "echo $?":
                continue
            done = self.shell(step.command, step.host)
            story = f"$ {step.command}\n{done.stdout}"
            status = int(following.shown) if following.command == "echo $?" else 0
            self.assertEqual(done.returncode, status, story)
            if step.shown is not None:
                self.assertTrue(re.fullmatch(pattern_of(step.shown, any_numbers), done.stdout),
                                f"{story}\nbut the page shows:\n{step.shown}")
