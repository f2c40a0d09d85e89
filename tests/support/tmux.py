"""Drives the binary on a real terminal: a tmux server of the test's own."""
import re
import shlex
import subprocess
import time

from support import harness

POLL_SECONDS = 0.01


class Terminal:
    """A shell command in a pane, which stays to be read after the command has ended."""

    def __init__(self, test, command, size=(80, 24), env=None):
        self.test = test
        folder = test.class_folder()
        self.socket = folder / "socket"
        (folder / "conf").write_text("set -g status off\nset -g remain-on-exit on\n"
                                     "set -s escape-time 0\nset -g default-shell /bin/sh\n")
        variables = test.environment(**{"TERM": "screen-256color", **(env or {})})
        self.tmux("-f", folder / "conf", "new-session", "-d", "-x", size[0], "-y", size[1],
                  "-c", test.folder, "env", "-i", *map("=".join, variables.items()),
                  "sh", "-c", command)
        test.addCleanup(self.tmux, "kill-server")

    def tmux(self, *arguments):
        return subprocess.run(["tmux", "-u", "-S", self.socket, *map(str, arguments)], check=True,
                              env=self.test.environment(), stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, encoding="utf-8",
                              timeout=harness.TIMEOUT_SECONDS).stdout

    def press(self, *keys):
        """By tmux's names: "a", "Enter", "Escape", "Tab", "BTab", "Down", "NPage", "C-c"."""
        self.tmux("send-keys", "--", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def state(self, name):
        """One of tmux's variables, such as "alternate_on"."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def screen(self, styled=False):
        """The text on the screen; with its escapes if `styled`."""
        return self.tmux("capture-pane", "-p", *(["-e"] if styled else []))

    def selected(self):
        """The text in reverse video: what is under the cursor."""
        text, is_reversed = "", False
        for codes, run in re.findall(r"(?:\x1b\[([\d;]*)m)?([^\x1b]*)", self.screen(styled=True)):
            for code in re.sub(r"[34]8;5;\d+", "", codes).split(";"):
                is_reversed = {"7": True, "0": False, "27": False}.get(code, is_reversed)
            text += run if is_reversed else ""
        return text.strip()

    def wait_until(self, holds, what="the condition"):
        """Polls until `holds(screen)`, and returns that screen. It may be only partly drawn."""
        deadline = time.monotonic() + harness.TIMEOUT_SECONDS / 3
        while not holds(screen := self.screen()):
            if time.monotonic() > deadline:
                self.test.fail(f"waited in vain for {what}:\n{screen}")
            time.sleep(POLL_SECONDS)
        return screen

    def wait_for(self, *patterns, without=None):
        """Until the screen matches every regular expression, and does not match `without`."""
        return self.wait_until(
            lambda screen: all(re.search(pattern, screen, re.M) for pattern in patterns)
            and not (without and re.search(without, screen, re.M)),
            f"{patterns} without {without!r}")

    def wait_for_selected(self, pattern):
        return self.wait_until(lambda _: re.search(pattern, self.selected()),
                               f"the cursor on {pattern!r}")

    def wait_for_exit(self, status=0):
        """For a terminal from TestCase.launch()."""
        return self.wait_for(rf"exit status {status}$")


@harness.needs("tmux")
class TestCase(harness.TestCase):
    def command_line(self, *arguments):
        return shlex.join([harness.PERFSIFT, *self.words(arguments)])

    def launch(self, *arguments, **options):
        """Runs the binary in a Terminal, which takes `size` and `env`."""
        return Terminal(self, f"trap : INT; {self.command_line(*arguments)}; "
                        "echo exit status $?; read line", **options)
