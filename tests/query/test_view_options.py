"""Options about stacks and shares count wherever they are accepted."""
from support.scene import SceneTest


class ViewOptions(SceneTest):
    def test_a_parent_is_sought_only_within_the_frames_that_are_kept(self):
        data = self.stacks({"main;parse;leaf": 1, "main;parse;eval;leaf": 2})
        for depth, parents in (("3", {"parse": 3}), ("2", {"parse": 1, "[other]": 2}),
                               ("1", {"[other]": 3})):
            self.assertEqual(self.periods(data, "parent", "-p", "parse", "--max-stack", depth),
                             parents)

    def test_only_formats_that_show_shares_take_a_percentage(self):
        data = self.stacks({"main;parse": 1, "main;eval": 3})
        for kind in "folded", "pprof", "speedscope", "firefox", "callgrind":
            self.assert_refused("export", "-i", data, "--format", kind, "--percentage", "relative",
                                naming="--percentage.*no shares")
        for kind in "svg", "html":
            pages = {self.perfsift("export", "-i", data, "--format", kind, "-S", "parse",
                                   "--percentage", how).stdout for how in ("absolute", "relative")}
            self.assertEqual(len(pages), 2)
