"""Children, and the call graphs of -g."""
import random
import re
from collections import Counter

from support.perfwriter import CONTEXT_DEFERRED, CONTEXT_KERNEL, Event
from support.scene import CHAINS, KERNEL_TEXT, PID, SceneTest

STACKS = {"main;parse;leaf": 30, "main;eval;leaf": 10, "main;eval": 20, "main;inflate": 40}


class Children(SceneTest):
    def test_a_function_is_charged_with_what_it_calls(self):
        self.assertEqual(self.rows(self.stacks(STACKS), "-s", "symbol", "-n"), [
            ("100.00%", "0.00%", "0", "[.] main"),
            ("40.00%", "40.00%", "1", "[.] inflate"),
            ("40.00%", "40.00%", "2", "[.] leaf"),
            ("30.00%", "20.00%", "1", "[.] eval"),
            ("30.00%", "0.00%", "0", "[.] parse")])

    def test_a_row_counts_once_in_each_sample(self):
        data = self.stacks({"main;eval;inflate;eval;eval": 3, "main": 1})
        self.assertIn(("75.00%", "75.00%", "[.] eval"), self.rows(data, "-s", "symbol"))
        self.assertEqual(self.rows(data, "-s", "dso"),
                         [("100.00%", "100.00%", "app"), ("75.00%", "0.00%", "libz.so")])

    def test_an_unnamed_leaf_makes_one_row(self):
        data = self.stacks({})
        data.mmap2(PID, 0x1000, 0x1000, "/missing/lib")
        data.sample(PID, 0x1010)
        self.assertEqual(self.rows(data, "-s", "symbol"),
                         [("100.00%", "100.00%", "[.] 0x0000000000000010")])

    def test_a_dso_filter_keeps_the_callers(self):
        self.assertCountEqual(self.rows(self.stacks(STACKS), "-s", "dso", "-d", "libz.so"),
                              [("40.00%", "40.00%", "libz.so"), ("40.00%", "0.00%", "app")])

    def test_skip_inner_charges_a_caller(self):
        self.assertEqual(self.periods(self.stacks(STACKS), "symbol", "--skip-inner", 1),
                         {"[.] main": 60, "[.] parse": 30, "[.] eval": 10})

    def test_skip_inner_past_the_root_loses_nothing(self):
        periods = self.periods(self.stacks(STACKS), "symbol", "--skip-inner", 9)
        self.assertEqual(sum(periods.values()), 100)

    def test_many_stacks_add_up_however_they_are_planted(self):
        chance, children = random.Random(1), Counter()
        data = self.stacks({})
        self.start(data, PID + 1, "other")
        for period in range(1, 10001):
            pid, comm = chance.choice([(PID, "app"), (PID + 1, "other")])
            names = chance.choices(["main", "parse", "eval", "leaf"], k=chance.randint(5, 12))
            leaf, *callers = map(self.address, names)
            data.sample(pid, leaf, callers=callers, period=period)
            children.update({(comm, f"[.] {name}"): period for name in names})
        total = sum(range(1, 10001))
        self.assertCountEqual(
            [(row[0], *row[2:]) for row in self.rows(data, "-s", "comm,symbol", "--jobs", 3)],
            [(f"{100 * period / total:.2f}%", *row) for row, period in children.items()])
        expected = self.report(data, "--jobs", 1)
        self.assertEqual(self.report(data, "--jobs", 3), expected)
        # With a limit, even one that no stack reaches, chains are planted whole.
        self.assertEqual(self.report(data, "--jobs", 2, "--max-stack", 99), expected)


class Graphs(SceneTest):
    def graph(self, data, *options, key="comm"):
        """The lines under the first row."""
        text = self.report(data, "-q", "-s", key, *options)
        lines = [line.rstrip() for line in text.splitlines() if line.strip()][1:]
        return lines[:next((i for i, line in enumerate(lines) if re.match(r" +\S+%  ", line)),
                           len(lines))]

    def folded(self, data, words="", *options):
        lines = self.graph(data, "--no-children", "-g", f"folded,caller,period{words}", *options)
        return {stack: int(period) for period, stack in (line.split(" ", 1) for line in lines)}

    def numbers(self, *options):
        lines = self.graph(self.stacks(STACKS), "--no-children", *options)
        return re.findall(r"--([\d.]+%?)--(\S+)", "\n".join(lines))

    def test_children_bring_a_graph_from_the_root_down(self):
        self.assertEqual(self.graph(self.stacks({"main;parse;leaf": 3, "main;eval": 1})), [
            "            |",
            "            ---main",
            "               |",
            "               |--75.00%--parse",
            "               |          leaf",
            "               |",
            "                --25.00%--eval"])

    def test_without_children_it_goes_from_the_leaf_up(self):
        data = self.stacks({"main;parse;leaf": 3, "main;leaf": 1})
        self.assertEqual(self.graph(data, "--no-children"), [
            "            |",
            "            ---leaf",
            "               |",
            "               |--75.00%--parse",
            "               |          main",
            "               |",
            "                --25.00%--main"])

    def test_inverted_and_a_bare_g_mean_from_the_root_down(self):
        data = self.stacks({"main;leaf": 1})
        for option in "-G", "-g":
            self.assertEqual(self.graph(data, option, "--no-children")[1].strip(), "---main")

    def test_graph_gives_shares_of_the_whole(self):
        self.assertIn(("10.00%", "leaf"), self.numbers("-g", "graph,caller"))

    def test_fractal_gives_shares_among_siblings_and_gathers_the_rest(self):
        self.assertLessEqual({("75.00%", "parse"), ("25.00%", "eval")},
                             set(self.numbers("-g", "fractal,callee")))
        self.assertIn(("25.00%", "[...]"), self.numbers("-g", "fractal,30,callee"))

    def test_flat_gives_each_stack_its_own_weight(self):
        lines = self.graph(self.stacks({"main;eval": 3, "main": 1}), "--no-children", "-g",
                           "flat,caller")
        self.assertEqual(" ".join(lines).split(), ["75.00%", "main", "eval", "25.00%", "main"])

    def test_folded_gives_back_the_stacks_of_any_recording(self):
        for seed in range(5):
            choose = random.Random(seed)
            stacks = Counter(";".join(choose.choices(["main", "eval", "inflate"], k=depth))
                             for depth in choose.choices(range(1, 8), k=300))
            self.assertEqual(self.folded(self.stacks(stacks), ",0"), stacks)

    def test_values(self):
        data = self.stacks({"main;eval": 7})
        for value, number in ("percent", "100.00%"), ("period", "7"), ("count", "1"):
            self.assertEqual(self.graph(data, "--no-children", "-g", f"folded,{value}"),
                             [f"{number} eval;main"])

    def test_words_come_in_any_order_and_may_be_cut_short(self):
        data = self.stacks(STACKS)
        self.assertEqual(self.report(data, "-g", "peri,callee,fold,15"),
                         self.report(data, "--call-graph=folded,15,callee,function,period"))

    def test_threshold_and_limit(self):
        data = self.stacks(STACKS)
        self.assertCountEqual(self.folded(data, ",20").values(), [40, 30, 20])
        self.assertCountEqual(self.folded(data, ",0,2").values(), [40, 30])
        self.assertCountEqual(self.folded(data, "", "--percent-limit", 35).values(), [40])

    def test_address_keeps_call_sites_apart(self):
        data = self.stacks({})
        for offset in 1, 4:
            data.sample(PID, self.app["leaf"], callers=[self.app["main"] + offset], period=offset)
        for key, periods in ("function", ["5"]), ("address", ["4", "1"]):
            # The addresses are invented, and the bytes before one may read as a call.
            lines = self.graph(data, "--raw-stacks", "--no-children", "-g", f"folded,period,{key}")
            self.assertEqual([line.split()[0] for line in lines], periods)

    def test_a_row_of_children_starts_at_its_own_function(self):
        data = self.stacks({"main;eval;parse;eval;leaf": 1})
        for order, stack in ("caller", "eval;parse;eval;leaf"), ("callee", "eval;parse;eval;main"):
            self.assertRegex(self.report(data, "-g", f"folded,{order}"),
                             rf"\[\.\] eval *\n100.00% {stack}\n")

    def test_sorting_by_symbol_keeps_the_root(self):
        self.assertEqual(self.graph(self.stacks({"main;leaf": 1}), "--no-children", "-g", "caller",
                                    key="symbol")[1].strip(), "---main")

    def test_stacks_have_no_limit_and_max_stack_keeps_the_inner_end(self):
        deep = ";".join(["main"] + ["eval"] * 3000 + ["leaf"])
        self.assertEqual(self.folded(self.stacks({deep: 1})), {deep: 1})
        self.assertEqual(self.folded(self.stacks({deep: 1}), "", "--max-stack", 2),
                         {"eval;leaf": 1})

    def test_a_call_that_ends_its_function_stays_in_it(self):
        data = self.stacks({})
        end = self.app.start("parse") + self.app.symbols["parse"][1]
        data.sample(PID, self.app["leaf"], callers=[end])
        self.assertEqual(self.folded(data), {"parse;leaf": 1})

    def test_deferred_user_frames_join_their_kernel_frames(self):
        data = self.recording(Event(fields=CHAINS, flags="sample_id_all defer_callchain"))
        data.kernel_map(KERNEL_TEXT, 0x1000)
        symbols = self.kallsyms((KERNEL_TEXT, "T _text"), (KERNEL_TEXT + 0x100, "T schedule"))
        ip = KERNEL_TEXT + 0x100
        for cookie in 1, 2, 4:
            data.sample(PID, ip, period=cookie,
                        chain=[CONTEXT_KERNEL, ip, CONTEXT_DEFERRED, cookie])
        data.deferred(PID, 2, [self.app["emit"], self.app["main"]])
        data.deferred(PID, 1, [self.app["parse"]])
        data.deferred(PID, 4, [self.app["eval"]], tid=11)
        self.assertEqual(self.folded(data, "", *symbols),
                         {"parse;schedule": 1, "main;emit;schedule": 2, "schedule": 4})
