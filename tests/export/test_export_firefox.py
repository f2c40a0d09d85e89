"""export --format firefox, against the rules of version 59 of the processed format.

They are those of src/types/profile.ts and of the upgraders in firefox-devtools/profiler.
"""
import json
import uuid
import zlib
from collections import Counter
from itertools import accumulate

from support.harness import DEMO, DEMO_OPTIONS
from support.perfwriter import Event
from support.scene import CHAINS, KERNEL_TEXT, PID
from support.viewers import HOSTILE, ViewerTest

NULL = type(None)
META = {"interval": (int, float), "startTime": int, "processType": int, "product": str,
        "stackwalk": int, "version": int, "markerSchema": list, "categories": list}
THREAD = {"processType": str, "processStartupTime": int, "processShutdownTime": NULL,
          "registerTime": int, "unregisterTime": NULL, "pausedRanges": list, "name": str,
          "isMainThread": bool, "pid": str, "tid": (int, str)}
LIB = dict.fromkeys("arch name path debugName debugPath breakpadId".split(), str) | {
    "codeId": (str, NULL)}
# A column holds types, and may hold indexes into the table that it names, or -1.
TABLES = {
    "samples": {"stack": ["stackTable", NULL], "timeDeltas": [float], "weight": [int]},
    "markers": dict.fromkeys("data name startTime endTime phase category".split(), []),
    "stackTable": {"frame": ["frameTable"], "prefix": ["stackTable", NULL]},
    "frameTable": {"address": [int], "inlineDepth": [int], "category": ["categories"],
                   "subcategory": ["subcategories"], "func": ["funcTable"],
                   "nativeSymbol": ["nativeSymbols", NULL], "innerWindowID": [int, NULL],
                   "line": [int, NULL], "column": [int, NULL]},
    "funcTable": {"name": ["strings"], "isJS": [bool], "relevantForJS": [bool],
                  "resource": ["resourceTable", -1], "source": ["sources", NULL],
                  "lineNumber": [int, NULL], "columnNumber": [int, NULL]},
    "resourceTable": {"lib": ["libs", NULL], "name": ["strings"], "host": ["strings", NULL],
                      "type": [int]},
    "nativeSymbols": {"libIndex": ["libs"], "address": [int], "name": ["strings"],
                      "functionSize": [int, NULL]},
}
SOURCES = {"uuid": [str, NULL], "filename": ["strings"]}


def frames_of(profile, thread, stack):
    """Outermost first; each is a row of the frame table, with its function's name and file."""
    frames, strings = [], profile["shared"]["stringArray"]
    while stack is not None:
        row = thread["stackTable"]["frame"][stack]
        frame = {name: thread["frameTable"][name][row] for name in TABLES["frameTable"]}
        source = thread["funcTable"]["source"][frame["func"]]
        frame["name"] = strings[thread["funcTable"]["name"][frame["func"]]]
        frame["file"] = source is not None and strings[
            profile["shared"]["sources"]["filename"][source]]
        frames.insert(0, frame)
        stack = thread["stackTable"]["prefix"][stack]
    return frames


def samples_of(profile, thread):
    """(milliseconds, "main;leaf", weight)"""
    samples = thread["samples"]
    return [(round(time, 6), ";".join(f["name"] for f in frames_of(profile, thread, stack)), weight)
            for time, stack, weight in
            zip(accumulate(samples["timeDeltas"]), samples["stack"], samples["weight"])]


def totals(profile, of=lambda stack: stack):
    periods = Counter()
    for thread in profile["threads"]:
        for _, stack, weight in samples_of(profile, thread):
            periods[of(stack)] += weight
    return periods


class Firefox(ViewerTest):
    format = "firefox"

    def check_members(self, value, types):
        for name, wanted in types.items():
            self.assertIsInstance(value[name], wanted, name)

    def check_table(self, table, columns, sizes):
        for name, column in table.items():
            if isinstance(column, list):
                self.assertEqual(len(column), table["length"], name)
        for name, kinds in columns.items():
            for cell in table[name]:
                self.assertTrue(any(
                    type(cell) is int and 0 <= cell < sizes[kind] if kind in sizes
                    else kind in (type(cell), cell) for kind in kinds), f"{name}: {cell}")

    def check_thread(self, thread, sizes):
        self.check_members(thread, THREAD)
        for name, columns in TABLES.items():
            self.check_table(thread[name], columns,
                             sizes | {table: thread[table]["length"] for table in TABLES})
        self.assertEqual(thread["samples"]["weightType"], "samples")
        self.assertGreaterEqual(min(thread["samples"]["timeDeltas"], default=0), 0)
        frames, stacks = thread["frameTable"], thread["stackTable"]
        for stack, (frame, prefix) in enumerate(zip(stacks["frame"], stacks["prefix"])):
            self.assertTrue(prefix is None or prefix < stack)
            if depth := frames["inlineDepth"][frame]:
                outer = stacks["frame"][prefix]
                self.assertEqual(frames["inlineDepth"][outer], depth - 1)
                for column in "address", "nativeSymbol":
                    self.assertEqual(frames[column][outer], frames[column][frame])

    def load(self, data, *arguments):
        profile = json.loads(self.export(data, *arguments).read_text())
        meta, shared = profile["meta"], profile["shared"]
        self.check_members(meta, META)
        self.assertEqual(meta["preprocessedProfileVersion"], 59)
        self.assertGreater(meta["interval"], 0)
        self.assertIn("grey", [category["color"] for category in meta["categories"]])
        for category in meta["categories"]:
            self.assertEqual(category["subcategories"], ["Other"])
        for lib in profile["libs"]:
            self.check_members(lib, LIB)
        sizes = {"strings": len(shared["stringArray"]), "sources": shared["sources"]["length"],
                 "libs": len(profile["libs"]), "categories": len(meta["categories"]),
                 "subcategories": 1}
        self.check_table(shared["sources"], SOURCES, sizes)
        self.assertTrue(profile["threads"])
        for thread in profile["threads"]:
            self.check_thread(thread, sizes)
        mains = [thread["pid"] for thread in profile["threads"] if thread["isMainThread"]]
        self.assertEqual(len(mains), len(set(mains)))
        return profile

    def test_a_track_in_time_order_for_each_thread_and_event(self):
        profile = self.load(self.threads_and_events())
        self.assertEqual(
            [(t["processName"], t["pid"], t["name"], t["tid"], t["isMainThread"],
              t["samples"].get("threadCPUDelta"), samples_of(profile, t))
             for t in profile["threads"]],
            [("app (cpu-clock)", "10", "app (cpu-clock)", "10", True, [20, 50000, 1],
              [(0, "main;emit", 20), (3, "main;emit", 50000), (4, "main;leaf", 1)]),
             ("app (cpu-clock)", "10", "worker (cpu-clock)", "11", False, [300],
              [(1.500001, "main;inflate", 300)]),
             ("app (misses:u)", "10.1", "app (misses:u)", "10.1", True, None,
              [(2, "main;eval", 4000)])])
        self.assertEqual([t["funcTable"]["length"] for t in profile["threads"]], [3, 2, 2])

    def test_totals_are_those_of_report(self):
        own, = self.reported(DEMO, *DEMO_OPTIONS, "--no-inline").values()
        profile = self.load(DEMO, *DEMO_OPTIONS, "--no-inline")
        self.assertEqual(totals(profile, lambda stack: stack.split(";")[-1]), own)

    def test_stacks_are_those_of_folded(self):
        for options in (), ("--max-stack", "2"):
            self.assertEqual(totals(self.load(DEMO, *DEMO_OPTIONS, *options)),
                             self.folded(DEMO, *DEMO_OPTIONS, *options))

    def test_inlines_have_depths_files_and_lines(self):
        profile = self.load(DEMO, *DEMO_OPTIONS)
        thread, = profile["threads"]
        self.assertIn([("is_prime", 0, "primes.c", 7), ("divides", 1, "arithmetic.h", 8)],
                      [[(f["name"], f["inlineDepth"], f["file"].split("/")[-1], f["line"])
                        for f in frames_of(profile, thread, stack)[-2:]]
                       for stack in set(thread["samples"]["stack"])])

    def test_libs_have_build_ids(self):
        data = self.stacks({"main": 1})
        data.build_id(self.app.path, self.app.build_id)
        lib, = self.load(data)["libs"]
        self.assertEqual((lib["path"], lib["codeId"], lib["breakpadId"]), (
            str(self.app.path), self.app.build_id.hex(),
            uuid.UUID(bytes_le=self.app.build_id[:16]).hex.upper() + "0"))

    def test_categories(self):
        data = self.recording(Event(fields=CHAINS))
        data.kernel_map(KERNEL_TEXT, 0x1000)
        data.mmap2(PID, 0x7e0000000000, 0x1000, "//anon")
        data.sample(PID, KERNEL_TEXT + 1, callers=[0x7e0000000010, self.app["main"], 0x10])
        profile = self.load(data, *self.kallsyms((KERNEL_TEXT, "T _text")))
        thread, = profile["threads"]
        self.assertEqual([profile["meta"]["categories"][frame["category"]]["name"] for frame in
                          frames_of(profile, thread, thread["samples"]["stack"][0])],
                         ["User", "User", "JIT", "Kernel"])

    def test_without_stacks_or_times(self):
        self.assertEqual(totals(self.load(self.without_stacks_or_times())),
                         {"leaf": 503, "inflate": 40})

    def test_a_stored_profile_is_said_to_have_no_times(self):
        stacks = {"main;eval;leaf": 1, "main;eval": 20}
        stored = self.stored(self.stacks(stacks))
        self.assertEqual(totals(self.load(stored)), stacks)
        self.assertIn("no times",
                      self.perfsift("export", "--format", "firefox", "-i", stored).stderr)

    def test_gzip_is_one_stream_and_the_same_for_any_jobs(self):
        data = self.write("perf.data", self.threads_and_events())
        self.perfsift("export", "-i", data, "-o", "x.json.gz", "--jobs", "3")
        packed = (self.folder / "x.json.gz").read_bytes()
        self.assertEqual(zlib.decompressobj(wbits=31).decompress(packed),
                         self.export(data, "--jobs", "1").read_bytes())

    def test_names_stay_text(self):
        profile = self.load(self.hostile_names())
        name = HOSTILE.decode(errors="replace")
        self.assertEqual(profile["threads"][0]["name"], name + "\n")
        self.assertEqual(totals(profile), {f"main;{name}\nfn=x": 7})

    def test_what_is_filtered_out_leaves_no_name(self):
        profile = self.load(self.stacks({"main": 1}), "--comms", "other")
        self.assertEqual((profile["shared"]["stringArray"], profile["libs"]), ([], []))
