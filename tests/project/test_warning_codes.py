"""The table of warnings against the code that uses it, the manual, and what the binary writes."""
import json
import re

from support.harness import ROOT
from support.manual import quoted, tables
from support.perfwriter import Event, Recording
from support.scene import PID, SceneTest

TABLE = ROOT / "util/base/warning_kinds.c"
ROWS = dict(re.findall(r'(?ms)^\t(?:\{ |NAMES\()"([a-z/-]+)",(.*?)(?: \}|"\)),$',
                       TABLE.read_text()))
PAGE = (ROOT / "Documentation/reference/warnings.md").read_text()
SOURCE = "".join(path.read_text() for folder in ("cmd", "ui", "util")
                 for path in (ROOT / folder).rglob("*.c") if path != TABLE)


def listed(heading):
    return [quoted(row[0])[0] for first, *rows in tables(PAGE) if first[0] == heading
            for row in rows]


class Table(SceneTest):
    def test_the_manual_lists_each_code_once(self):
        self.assertCountEqual(listed("Code"), {kind.split("/")[0] for kind in ROWS})

    def test_every_row_is_used(self):
        self.assertEqual([kind for kind in ROWS if f'"{kind}"' not in SOURCE], [])

    def test_every_use_has_a_row_and_gives_what_that_needs(self):
        uses = re.findall(r'(?s)\bWARN\([^,]+,[^",]*"([^"]+)"(.*?)\);\n', SOURCE)
        self.assertEqual(len(uses), len(re.findall(r"\bWARN\(", SOURCE)))
        for kind, members in uses:
            for name in re.findall(r"\{(\w+)", ROWS[kind]):
                needed = {"1": "subjects", "2": "subjects", "share": ""}.get(name, name)
                self.assertRegex(members, f"{needed}|FLAW", kind)


class Messages(SceneTest):
    def messages(self, *arguments, status=0):
        done = self.perfsift(*arguments, status=status, env={"PERFSIFT_MESSAGES": "json"})
        return [json.loads(line) for line in done.stderr.splitlines()]

    def missing(self, name, samples, **layout):
        """Of every ten samples, that many are in a binary that is gone."""
        data = Recording(Event(fields="ip tid time period"))
        data.comm(PID, "app", exec=True)
        self.app.map_into(data, PID)
        self.lib.map_into(data, PID, path="/no/gone.so")
        data.sample(PID, self.lib["inflate"], count=100 * samples)
        data.sample(PID, self.app["main"], count=100 * (10 - samples))
        self.write(name, data, **layout)
        return f"-i{name}"

    def test_a_warning_has_the_members_of_the_manual(self):
        warning, = self.messages("report", self.missing("a.data", 3))
        self.assertCountEqual(warning, listed("Member"))
        self.assertRegex(warning.pop("message"), "^30.0% .*; " + re.escape(warning.pop("cure")))
        self.assertEqual(warning, {"code": "missing-binary", "share": 0.3, "input": "a.data",
                                   "input_count": 1, "subjects": ["gone.so"]})

    def test_documents_hold_what_standard_error_has(self):
        self.missing("a.data", 3, layout="killed")
        self.missing("b.data", 4)
        self.missing("c.data", 5)
        for words in ("report -ia.data", "stacks -ia.data", "functions -ia.data", "info a.data",
                      "annotate -ia.data", "diff a.data b.data",
                      "gate --base b.data --candidate c.data -s dso --ignore none"):
            with self.subTest(words):
                done = self.perfsift(*words.split(), "--format=json", status=None,
                                     env={"PERFSIFT_MESSAGES": "json"})
                self.assertNotEqual(done.returncode, 2, done.stderr)
                document = json.loads(done.stdout)
                warnings = document.get("warning_details", document["warnings"])
                self.assertTrue(warnings)
                self.assertEqual(warnings, list(map(json.loads, done.stderr.splitlines())))

    def test_alike_warnings_are_folded_by_their_values(self):
        inputs = [self.missing(f"{n}.data", n, layout="killed") for n in (1, 4, 3, 2)]
        self.assertEqual([(each["code"], each["share"], each["input"], each["input_count"])
                          for each in self.messages("report", *inputs)],
                         [("incomplete", 1, "1.data", 4), ("missing-binary", 0.4, "4.data", 4)])

    def test_subjects_that_differ_only_in_digits_stay_apart(self):
        labels = [f"--label=k{n}=a" for n in range(4)]
        self.perfsift("export", self.missing("a.data", 0), *labels, "-o", "a.pb.gz")
        self.write("list", "a.pb.gz" + "".join(f"\tk{n}=b" for n in range(4)))
        warnings = self.messages("export", "-i@list", self.missing("b.data", 1), "-o", "b.pb.gz")
        self.assertEqual([one["subjects"] for one in warnings if one["code"] == "replaced-label"],
                         [[f"k{n}"] for n in range(4)])

    def test_errors_have_the_kinds_of_the_manual(self):
        self.write("junk", "junk")
        runs = {"input": "-ijunk", "system": "-igone", "request": "--no-such-option"}
        self.assertCountEqual(runs, listed("`error`"))
        for kind, word in runs.items():
            error, = self.messages("report", word, status=2)
            self.assertEqual(error["error"], kind)
