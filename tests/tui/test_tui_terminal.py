"""The interactive report on odd terminals, and how it gives the terminal back."""
import os
import re
import signal

from support import tmux
from support.scene import PID, SceneTest

ROWS = r"75\.00%.*leaf", r"25\.00%.*emit"


class TerminalTest(SceneTest, tmux.TestCase):
    def setUp(self):
        super().setUp()
        self.data = self.stacks({"main;parse;leaf": 3, "main;emit": 1})

    def open(self, *arguments, **options):
        terminal = self.launch("report", "-i", self.data, *arguments, **options)
        terminal.wait_for(*ROWS)
        return terminal

    def assert_given_back(self, terminal):
        self.assertEqual([terminal.state(name) for name in
                          ("alternate_on", "cursor_flag", "keypad_cursor_flag")], ["0", "1", "0"])
        self.assertEqual((self.folder / "after").read_text(), (self.folder / "before").read_text())

    def test_every_ending_gives_the_terminal_back(self):
        command = self.command_line("report", "-i", self.data)
        for ending in "q", "C-c", signal.SIGTERM, signal.SIGHUP, signal.SIGABRT:
            with self.subTest(ending):
                terminal = tmux.Terminal(
                    self, "trap : INT; ulimit -c 0; stty erase ^H; stty -g >before; echo earlier; "
                    f"sh -c 'echo $$ >pid; exec \"$@\"' - {command}; "
                    "status=$?; stty -g >after; echo exit status $status; read line")
                terminal.wait_for(*ROWS, without="earlier")
                if isinstance(ending, str):
                    terminal.press(ending)
                else:
                    os.kill(int((self.folder / "pid").read_text()), ending)
                screen = terminal.wait_for_exit(0 if isinstance(ending, str) else 128 + ending)
                self.assertIn("earlier", screen)
                self.assert_given_back(terminal)

    def test_ctrl_z_and_fg(self):
        command = self.command_line("report", "-i", self.data)
        terminal = tmux.Terminal(self, f"set -m; stty -g >before; {command}; stty -g >after; "
                                 "echo stopped; read line; fg; echo exit status $?; read line")
        terminal.wait_for(*ROWS)
        terminal.press("C-z")
        terminal.wait_for("stopped")
        self.assert_given_back(terminal)
        terminal.press("Enter")
        terminal.wait_for(*ROWS)
        terminal.press("F1")
        terminal.wait_for("Help: ")
        terminal.press("q", "q")
        terminal.wait_for_exit()

    def test_a_hang_up_ends_it_even_if_the_signal_is_ignored(self):
        command = self.command_line("report", "-i", self.data)
        terminal = tmux.Terminal(self, f"trap '' HUP; {command}; echo $? >status")
        terminal.wait_for(*ROWS)
        terminal.tmux("new-window", "read line", ";", "kill-window", "-a")
        status = self.folder / "status"
        terminal.wait_until(lambda _: status.exists() and status.read_text() == "0\n")

    def test_resizing(self):
        terminal = self.open()
        terminal.press("?")
        for width, height in (1, 1), (5, 2), (120, 50):
            terminal.resize(width, height)
        terminal.wait_until(lambda screen: "goes back" in screen.splitlines()[49])
        terminal.press("Escape")
        terminal.wait_for(*ROWS)

    def test_a_key_without_a_name_is_not_taken_for_escape(self):
        terminal = self.open()
        terminal.type("/le\x1b[99;5~af")
        terminal.wait_for(r"leaf\s*\Z")

    def test_colour_only_where_it_is_wanted(self):
        for env, has_colour in ({}, True), ({"NO_COLOR": 1}, False), ({"TERM": "vt100"}, False):
            with self.subTest(env):
                terminal = self.open(env=env)
                self.assertEqual(bool(re.search(r"[\[;][34][0-8][;m]", terminal.screen(True))),
                                 has_colour)
                terminal.wait_for_selected("%")

    def test_wide_characters_need_a_locale_that_has_them(self):
        self.data.comm(PID, "日本")
        self.data.sample(PID, self.app["eval"], period=0)
        for locale, name, corner in ("C.UTF-8", "日本", "┌─"), ("C", r"\?{4}", r"\+-"):
            terminal = self.open("-s", "sym,comm", env={"LC_ALL": locale})
            terminal.wait_for(name)
            terminal.press("m")
            terminal.wait_for(corner)

    def test_a_terminal_that_cannot_draw_gets_text(self):
        for name in "dumb", "no-such-terminal", "":
            terminal = self.launch("report", "-i", self.data, "-g", "none", env={"TERM": name})
            self.assertRegex(terminal.wait_for_exit(), ROWS[0])

    def test_the_recording_may_come_through_a_pipe(self):
        self.write("piped.data", self.data)
        terminal = tmux.Terminal(self, f"cat piped.data | {self.command_line('report', '-i', '-')}")
        terminal.wait_for(*ROWS)
        terminal.press("h")
        terminal.wait_for("Help: ")

    def test_warnings_wait_for_a_key_and_for_the_end(self):
        terminal = self.launch("report", "-i", self.data, "--symfs", self.home, size=(200, 24))
        terminal.wait_for(r"W: \d+ warning", without="perfsift: warning")
        terminal.press("W")
        terminal.wait_for("^Warnings", r"\* .*app")
        terminal.press("q", "q")
        self.assertRegex(terminal.wait_for_exit(), "perfsift: warning: .*app")
