"""A function is the same one in every view, and in another build."""
import json
import random
import re
from collections import Counter

from support.harness import TestCase
from support.perfwriter import Event, Recording
from support.pprofwriter import fields_of, message
from support.programs import output_of
from support.scene import CHAINS

PID = 10
JIT = 0x7e0000000000
NAMESAKES = {
    "main.cc": """
        volatile int sink;
        void work(int) { sink = 1; }
        void work(double, char) { sink = 2; sink = 3; }
        void alone(int) {}
        struct Shape { virtual ~Shape(); }; Shape::~Shape() {}
        extern "C" void users(), routes(), net(), disk();
        int main() { users(); routes(); net(); disk(); }""",
    **{file: f'extern "C" {{ static void {name}() {{}}'
             f" void {caller}() {{ {name}(); }} }}"
       for file, name, caller in (
           ("users.cc", "hash", "users"), ("routes.cc", "hash", "routes"),
           ("net/util.cc", "grow", "net"), ("disk/util.cc", "grow", "disk"))},
}


def starts_of(program):
    """{linkage name: [address, ...]}, the addresses in order."""
    starts = {}
    for line in output_of("nm", "-n", "--defined-only", program.path).splitlines():
        address, _, name = line.split()
        starts.setdefault(name, []).append(program.base + int(address, 16))
    return starts


def as_first_stored(data):
    """A stored profile as version 1 first had it: names are bare, and stripped code has none."""
    fields = list(fields_of(data))
    strings = [value for number, value in fields if number == 6]
    made_up = {dict(fields_of(value))[1] for number, value in fields
               if number == 5 and strings[dict(fields_of(value)).get(2, 0)].startswith(b"fun_")}

    def function(value):
        own = dict(fields_of(value))
        return message((1, own[1]), (2, own.get(1000, own.get(2, 0))), (4, own.get(4, 0)))

    def location(value):
        own = list(fields_of(value))
        if any(number == 4 and dict(fields_of(line))[1] in made_up for number, line in own):
            return message(*(field for field in own if field[0] not in (4, 1002)))
        return message(*((number, message(*(f for f in fields_of(part) if f[0] != 4))
                          if number == 1002 else part) for number, part in own))

    return message(*((number, {4: location, 5: function}.get(number, lambda same: same)(value))
                     for number, value in fields))


class IdentityTest(TestCase):
    def sampled(self, program, periods, name="data"):
        """`periods` is {address, or a stack with its leaf first: period}."""
        data = Recording(Event(fields=CHAINS))
        data.comm(PID, "app", exec=True)
        program.map_into(data, PID, build_id=program.build_id)
        for place, period in periods.items():
            ip, *callers = place if isinstance(place, tuple) else (place,)
            data.sample(PID, ip, callers=callers, period=period)
        return self.write(name, data)

    def costs(self, data, *arguments):
        return {name[len("[.] "):]: period
                for name, period in self.periods(data, "symbol", *arguments).items()}

    def diff(self, *arguments, key="symbol"):
        done = self.perfsift("diff", "--format", "json", "-s", key, *arguments)
        rows = json.loads(done.stdout)["events"][0]["rows"]
        self.assertEqual(len({row[key] for row in rows}), len(rows))
        return {row[key]: (row["baseline_period"] or 0, row["changes"][0]["period"] or 0)
                for row in rows}

    def stored(self, data, name="stored.pb"):
        self.perfsift("export", "-i", data, "-o", name)
        return self.folder / name

    def first_stored(self, data):
        return self.write("first.pb", as_first_stored(self.stored(data).read_bytes()))


class Namesakes(IdentityTest):
    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile(NAMESAKES)
        padded = {**NAMESAKES, "main.cc": "void added() {}\n" + NAMESAKES["main.cc"]}
        cls.rebuilt = cls.compile(padded, name="new/app")
        cls.at, cls.rebuilt_at = cls.places(cls.app), cls.places(cls.rebuilt)

    @staticmethod
    def places(program):
        starts = starts_of(program)
        return dict(zip(
            ["work(int)", "work(double, char)", "alone", "Shape::~Shape [deleting]", "main",
             "hash (users.cc)", "hash (routes.cc)", "grow (net/util.cc)", "grow (disk/util.cc)"],
            (address + 1 for name in ("_Z4worki", "_Z4workdc", "_Z5alonei", "_ZN5ShapeD0Ev", "main",
                                      "hash", "grow")
             for address in starts.get(name) or starts[f"_ZL4{name}v"])),
            **{"Shape::~Shape": starts["_ZN5ShapeD1Ev"][0] + 1})

    def all_of(self, program, at, scale=1, name="data"):
        periods = {function: scale * number for number, function in enumerate(at, 1)}
        return self.sampled(program, {at[f]: n for f, n in periods.items()}, name), periods

    def test_names_get_just_enough(self):
        data, periods = self.all_of(self.app, self.at)
        self.assertEqual(self.costs(data), periods)
        self.assertEqual(self.costs(self.stored(data)), periods)
        self.assertEqual(self.costs(self.sampled(self.app, {self.at["work(int)"]: 1})), {"work": 1})

    def test_a_name_is_taken_as_printed_bare_or_mangled(self):
        data, _ = self.all_of(self.app, self.at)
        base = self.sampled(self.app, {address: 1 for address in self.at.values()}, "base")
        for name, wanted in (("work", {"work(int)", "work(double, char)"}),
                             ("_Z4worki", {"work(int)"}), ("alone(int)", {"alone"}),
                             ("work(double, char)", {"work(double, char)"}),
                             ("hash (users.cc)", {"hash (users.cc)"})):
            self.assertEqual(set(self.costs(data, "-S", name + ",main")), wanted | {"main"})
            for command in "annotate", "functions":
                listed = json.loads(self.perfsift(command, "-i", data, "--format", "json",
                                                  name).stdout)["functions"]
                self.assertEqual({function["symbol"] for function in listed}, wanted)
            self.assertEqual(len(self.perfsift("script", "-i", data, "-S", name, "-F",
                                               "tid").stdout.split()), len(wanted))
            self.assertNotIn("matches no", self.perfsift(
                "gate", "--base", base, "--candidate", data, "--ignore", name, status=None).stderr)
        self.assertIn("[.] work(int)", self.report(data, "--no-children", "-S", "work"))

    def test_they_are_compared_apart_in_any_build_and_as_first_stored(self):
        old, periods = self.all_of(self.app, self.at, name="old")
        for program, at in (self.app, self.at), (self.rebuilt, self.rebuilt_at):
            new, _ = self.all_of(program, at, 3)
            for base in old, self.first_stored(old):
                self.assertEqual(self.diff(base, new),
                                 {name: (period, 3 * period) for name, period in periods.items()})
        one, other = (self.sampled(self.app, {self.at[name]: 1}, name)
                      for name in ("work(int)", "work(double, char)"))
        self.assertEqual(self.diff(one, other), {"work(int)": (1, 0), "work(double, char)": (0, 1)})

    def test_a_merged_profile_has_each_function_once(self):
        old, periods = self.all_of(self.app, self.at, name="old")
        new, _ = self.all_of(self.rebuilt, self.rebuilt_at)
        tripled, _ = self.all_of(self.app, self.at, 3, "tripled")
        for other, times in (new, 2), (self.first_stored(tripled), 4):
            self.assertEqual(self.costs(old, "-i", other),
                             {function: times * n for function, n in periods.items()})

    def test_all_views_agree_and_no_share_exceeds_the_whole(self):
        jitted = {JIT: "int App.build(int)", JIT + 16: "int App.build(int)",
                  JIT + 32: "JS:*draw a.js:1", JIT + 48: "JS:~draw a.js:1"}
        names = {address: name for name, address in self.at.items()}
        names.update({address + 1: name.replace("~", "*") for address, name in jitted.items()})
        self.write(f"tmp/perf-{PID}.map", "".join(f"{at:x} 10 {n}\n" for at, n in jitted.items()))
        self.write(f"tmp/perf-{PID + 1}.map", (self.folder / f"tmp/perf-{PID}.map").read_text())
        self.write("app", self.app.path.read_bytes())
        for seed in range(4):
            chance, data = random.Random(seed), Recording(Event(fields=CHAINS))
            own, total = Counter(), Counter()
            pids = (PID, PID + 1)[:1 + seed % 2]
            for pid in pids:
                data.comm(pid, "app", exec=True)
                self.app.map_into(data, pid, path="/app")
                data.mmap2(pid, JIT, 4096, "//anon", JIT)
            for leaf in [*names] * 6:
                callers = chance.choices([*names], k=chance.randrange(3))
                period = chance.randrange(1, 1000)
                data.sample(chance.choice(pids), leaf, callers=[at + 1 for at in callers],
                            period=period)
                own[names[leaf]] += period
                total.update({names[at]: period for at in (leaf, *callers)})
            with self.subTest(seed=seed):
                self.check_views(self.write("data", data), own, total)

    def check_views(self, data, own, total):
        def run(*arguments):
            return self.perfsift(*arguments, "--symfs", self.folder, "--raw-stacks").stdout

        def summed(pairs):
            sums = Counter()
            for name, period in pairs:
                sums[name] += period or 0
            return sums

        def exported(format):
            run("export", "-i", data, "--format", format, "-o", "out." + format)
            return self.folder / ("out." + format)

        for source in data, exported("pprof"):
            report = json.loads(run("report", "-i", source, "--format", "json", "-s", "sym"))
            rows = report["events"][0]["rows"]
            self.assertEqual(summed((row["symbol"], row["period"]) for row in rows), own)
        rows = json.loads(run("diff", "--format", "json", data, data))["events"][0]["rows"]
        self.assertEqual(summed((row["symbol"], row["baseline_period"]) for row in rows), own)
        functions = json.loads(run("functions", "-i", data, "--format", "json"))["functions"]
        self.assertEqual(summed((f["symbol"], f["costs"][0]["exclusive_period"])
                                for f in functions), own)
        for command in ["functions", "--stacks", "all"], ["report", "--stdio"], ["stacks"]:
            shares = re.findall(r"([\d.]+)%", run(*command, "-i", data))
            self.assertLessEqual(max(map(float, shares)), 100)

        folded = [line.rsplit(" ", 1) for line in exported("folded").read_text().splitlines()]
        speedscope = json.loads(exported("speedscope").read_text())
        frames = [frame["name"] for frame in speedscope["shared"]["frames"]]
        for stacks in ([(stack.split(";")[1:], int(period)) for stack, period in folded],
                       [([frames[i] for i in stack], weight) for profile in speedscope["profiles"]
                        for stack, weight in zip(profile["samples"], profile["weights"])]):
            self.assertEqual(summed((stack[-1], period) for stack, period in stacks), own)
            self.assertEqual(summed((name, period) for stack, period in stacks
                                    for name in set(stack)), total)
        firefox = json.loads(exported("firefox").read_text())
        self.assertEqual(summed(firefox_costs(firefox)), own)
        self.assertEqual(summed(callgrind_costs(exported("callgrind").read_text())), own)


def firefox_costs(profile):
    for thread in profile["threads"]:
        for stack, weight in zip(thread["samples"]["stack"], thread["samples"]["weight"]):
            function = thread["frameTable"]["func"][thread["stackTable"]["frame"][stack]]
            yield profile["shared"]["stringArray"][thread["funcTable"]["name"][function]], weight


def callgrind_costs(text):
    names, function, is_call = {}, None, False
    for line in text.splitlines():
        if found := re.fullmatch(r"(c?)fn=\((\d+)\) ?(.*)", line):
            name = names.setdefault(found[2], found[3])
            function = function if found[1] else name
        elif re.match(r"\d", line) and not is_call and function != "[all]":
            yield function, int(line.split()[1])
        is_call = line.startswith("calls=")


BODY = "{ sink = sink * 3;\n sink = sink + 5; }"


class Builds(IdentityTest):
    def builds(self, old, new, *flags, suffix=".c"):
        return [self.compile({f"{side}/app{suffix}": "volatile int sink;\n" + source}, *flags,
                             name=f"{side}/app") for side, source in (("old", old), ("new", new))]

    def test_lambdas_are_paired_whatever_their_numbers(self):
        def source(*bodies):
            return "int main() {\n" + "".join(f"[]() {body}();\n" for body in bodies) + "}"

        def lambdas(program):
            return sorted(program[name] for name in program.symbols if "UlvE" in name)

        for last in BODY, "{ sink = 1; }":
            old, new = self.builds(source(BODY, BODY), source("{}", BODY, last), suffix=".cc")
            self.assertEqual(
                self.diff(self.sampled(old, dict(zip(lambdas(old), (75, 25))), "a"),
                          self.sampled(new, dict(zip(lambdas(new), (1, 75, 40))), "b")),
                {f"main::{{lambda()#{number}}}::operator()": periods
                 for number, periods in ((1, (0, 1)), (2, (75, 75)), (3, (25, 40)))})

    def test_lambdas_are_paired_though_their_parameters_changed(self):
        source = f"int main() {{ [](TYPE) {BODY}(0); [](TYPE) {{ sink = 1; }}(0); }}"
        old, new = self.builds(*(source.replace("TYPE", kind) for kind in ("int", "long")),
                               suffix=".cc")
        sides = (self.sampled(app, dict(zip(sorted(app[s] for s in app.symbols if "Ul" in s),
                                            (75, 25))), name)
                 for app, name in ((old, "a"), (new, "b")))
        self.assertEqual(self.diff(*sides), {"main::{lambda(long)#1}::operator()": (75, 75),
                                             "main::{lambda(long)#2}::operator()": (25, 25)})

    def test_scripts_are_paired_in_another_checkout(self):
        def recorded(pid, folder, line):
            names = {f"JS:*draw {folder}/net/index.js:{line}:3": 60,
                     f"JS:*draw {folder}/ui/index.js:{line}:3": 30, f"py::fit:{folder}/a.py": 10}
            data, places = Recording(), dict(zip(names, range(JIT, JIT + 48, 16)))
            data.mmap2(pid, JIT, 4096, "//anon", JIT)
            for name, period in names.items():
                data.sample(pid, places[name], period=period)
            self.write(f"tmp/perf-{pid}.map",
                       "".join(f"{at:x} 10 {n}\n" for n, at in places.items()))
            return self.write(f"{pid}.data", data), names

        (old, _), (new, names) = recorded(PID, "/ci/base", 4), recorded(PID + 1, "/ci/new/src", 7)
        self.assertEqual(self.diff(old, new, "--symfs", self.folder),
                         {name.replace("*", ""): (n, n) for name, n in names.items()})

    def test_rusts_closures_are_paired_whatever_their_hashes(self):
        def closure(digit):
            return f"_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h{digit}123456789abcdefE"

        def source(*closures):
            return "".join(f'void f{digit}(void) __asm__("\\"{closure(digit)}\\"");'
                           f"void f{digit}(void) {body}\n" for digit, body in closures
                           ) + "int main(void) {}"

        old, new = self.builds(source((1, BODY), (2, BODY)),
                               source((1, "{}"), (2, BODY), (3, BODY)))
        self.assertEqual(
            self.diff(self.sampled(old, {old[closure(1)]: 60, old[closure(2)]: 20}, "a"),
                      self.sampled(new, {new[closure(2)]: 20, new[closure(3)]: 60}, "b")),
            {"app::main::{{closure}} #1": (60, 20), "app::main::{{closure}} #2": (20, 60)})

    def test_a_rename_is_one_row_and_another_function_is_not(self):
        source = f"void NAME(void) {BODY}\nvoid other(void) {BODY}\nint main(void) {{}}"
        old, new = self.builds(source.replace("NAME", "parse"), source.replace("NAME", "scan"))
        base = self.sampled(old, {old["parse"]: 7, old["main"]: 1}, "a")
        renamed, other = (self.sampled(new, {new[name]: 9, new["main"]: 1}, name)
                          for name in ("scan", "other"))
        self.assertEqual(self.diff(base, renamed), {"scan": (7, 9), "main": (1, 1)})
        self.assertEqual(self.diff(base, other), {"parse": (7, 0), "other": (0, 9), "main": (1, 1)})
        self.assertEqual(self.diff("--exact-names", base, renamed)["parse"], (7, 0))

    def test_overloads_stay_themselves_when_each_file_gets_a_clone(self):
        def define(name, symbol, storage=""):
            return f'{storage} void {name}(void) __asm__("{symbol}"); void {name}(void) {BODY}\n'

        get, get_const, sink = "_ZN1A3getEv", "_ZNK1A3getEv", "volatile int sink;"
        old = self.compile(sink + define("a", get) + define("b", get_const) + "int main(void) {}",
                           name="old/app")
        new = self.compile({
            "one.c": sink + define("b", f"{get_const}.isra.0", "static")
            + define("a", f"{get}.isra.0", "static") + "int main(void) { a(); b(); }",
            "two.c": f"extern {sink}" + define("a", f"{get}.isra.0", "static")
            + "void use(void) { a(); }"}, "-g0", name="new/app")
        at = starts_of(new)
        whole = self.sampled(old, {old[get]: 9, old[get_const]: 2}, "a")
        cloned = self.sampled(new, {**dict(zip(at[f"{get}.isra.0"], (5, 4))),
                                    at[f"{get_const}.isra.0"][0]: 2}, "b")
        for sides in (whole, cloned), (cloned, whole):
            self.assertEqual(self.diff(*sides), {"A::get()": (9, 9), "A::get() const": (2, 2)})

    def test_namesakes_as_first_stored_may_change_their_order(self):
        works = ["void work(int) { sink = 1; }", f"void work(char) {BODY}"]
        sources = ("\n".join(order) + "int main() {}" for order in (works, works[::-1]))
        old, new = self.builds(*sources, suffix=".cc")
        base, data = (self.sampled(app, {app["_Z4worki"]: 9, app["_Z4workc"]: 8}, name)
                      for app, name in ((old, "a"), (new, "b")))
        self.assertEqual(self.diff(self.first_stored(base), data),
                         {"work(int)": (9, 9), "work(char)": (8, 8)})

    def test_inlined_calls_as_first_stored_are_the_same_rows(self):
        source = """#define INLINE __attribute__((always_inline)) inline
            INLINE void put(int) { sink = 1; }
            INLINE void put(char) { sink = 2; }
            static INLINE void own() { sink = 3; }
            int main() { put(1); put('a'); own(); }"""
        old, new = self.builds(source, "void added() {}\n" + source, suffix=".cc")
        base, data = (self.sampled(app, dict.fromkeys(range(start, start + size), 1), name)
                      for app, name in ((old, "a"), (new, "b"))
                      for start, size in [(app.start("main"), app.symbols["main"][1])])
        for stored, put in (self.first_stored(base), "put"), (self.stored(base), "put(int)"):
            rows = self.diff("--children", stored, data)
            self.assertLess({f"{put} (inlined)", "own (inlined)"}, set(rows))
            self.assertEqual({name: before for name, (before, _) in rows.items()},
                             {name: after for name, (_, after) in rows.items()})

    def test_lines_that_moved_are_followed(self):
        def lines(program, periods):
            start, size = program.symbols["main"]
            addresses = range(start, start + size)
            found = output_of("addr2line", "-se", program.path, *map(hex, addresses)).split()
            at = dict(zip(found, addresses))
            data = Recording()
            program.map_into(data, PID)
            for line, count in periods.items():
                for _ in range(count):
                    data.sample(PID, program.base + at[f"app.c:{line}"], period=1)
            return data

        source = "int main(void) {\nsink += 1;\nsink *= 3;\n%ssink -= 7;\nsink ^= 9;\n}"
        for inside, shift in ("", 3), ("sink = 0;\nsink = 1;\n", 5):
            old, new = self.builds(source % "", "\n\n\n" + source % inside)
            moved = {6: 40, 7: 5, 5 + shift: 25, 6 + shift: 12}
            self.assertEqual(self.diff(lines(old, {3: 40, 4: 5, 5: 25, 6: 12}), lines(new, moved),
                                       key="srcline"),
                             {f"app.c:{line}": (count, count) for line, count in moved.items()})

    def test_stripped_code_that_was_stored_by_address_joins_its_function(self):
        app = self.compile(f"volatile int sink; void work(void) {BODY} int main(void) {{}}")
        work, name = app["work"], f"fun_{app.symbols['work'][0]:x}"
        output_of("strip", app.path)
        old = self.first_stored(self.sampled(app, {work: 1, work + 4: 2}, "old"))
        self.assertNotIn(name, self.costs(old))
        self.assertEqual(self.diff(old, self.sampled(app, {work + 8: 5})), {name: (3, 5)})
