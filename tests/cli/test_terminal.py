"""What is meant for a person at a terminal: short names, and a limit for diff."""
from support.harness import TestCase, parse_rows

LONG = "sort<" + "pair<int, long>, " * 20 + "int>"


class Names(TestCase):
    def test_templates_are_shortened_on_a_terminal_only(self):
        path = self.write("in", f"main;{LONG} 3\nmain 1\n")
        for command in (["report", "--stdio", "-i", path], ["diff", path, path],
                        ["stacks", "-i", path], ["functions", "-i", path]):
            with self.subTest(command[0]):
                shown = self.on_terminal(*command)
                self.assertIn("sort<...>", shown)
                self.assertNotIn("pair", shown)
                self.assertLess(max(map(len, shown.splitlines())), 130)
                self.assertIn(LONG, self.on_terminal(*command, "--full-names"))
                self.assertIn(LONG, self.perfsift(*command).stdout)
        self.assertIn(LONG, self.on_terminal("report", "-i", path, "-t", "|", "-g", "none"))


class DiffLimit(TestCase):
    def test_a_row_stays_if_any_file_reaches_the_limit(self):
        old = self.write("old", "big 80\ngone 18\ngrown 1\nsmall 1\n")
        new = self.write("new", "big 80\ngrown 18\nsmall 2\n")
        rows = parse_rows(self.perfsift("diff", "--percent-limit", "5", old, new).stdout)
        self.assertEqual([row[-1] for row in rows], ["[.] gone", "[.] grown", "[.] big"])
