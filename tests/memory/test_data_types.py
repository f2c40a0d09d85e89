"""Which member each instruction touches, in programs whose source leaves no doubt."""
import csv
import json
import platform
import re
import unittest
from collections import defaultdict

from support.accesses import CLOCK, FAULTS, instructions, sampled
from support.harness import TestCase, needs
from support.programs import Program, output_of

SOURCE = """
struct node { long key; struct node *next; struct node *child[2]; };
struct list { int count; struct node *head; };
struct point { double x, y; int mass; };
typedef struct { long hits; long buckets[32]; struct { int a, b; } pairs[8]; } stats_t;
struct fork { struct node *left; int weight; struct node *right; };
struct tail { int small[32]; struct point big[]; };
struct packet { short kind; unsigned low : 3, high : 5;
                union { long i; void *p; } as; int rest[]; };
struct text { int bytes[128]; int letters[26]; };
struct heavy { double x, y; int mass, charge; };
struct other { int wrong; } below[128];
struct letter { int count; } letters[26];
struct other above[128];
stats_t stats;
struct point cloud[64];
extern struct list elsewhere;
__thread struct list local;
#define CASE __attribute__((noinline))
void keep(void *);
struct node *first(void);
CASE long chain(struct list *l) { return l->head->next->key; }
CASE long walk(struct node *n) { long s = 0; for (; n; n = n->next) s += n->key; return s; }
CASE long descend(struct node *n, int i) { return n->child[i]->key; }
CASE int element(struct point *p, long i) { return p[i].mass; }
CASE int sweep(struct point *p, int n) { int s = 0; while (n--) s ^= (p++)->mass; return s; }
CASE long global(void) { return stats.hits; }
CASE int nested(int i) { return stats.pairs[i].b; }
CASE int table(int i) { return cloud[i].mass; }
CASE int other_unit(void) { return elsewhere.count; }
CASE int thread(void) { return local.count; }
CASE int stack(void) { struct point p; keep(&p); return p.mass; }
CASE long result(void) { return first()->key; }
CASE long from_void(void *v) { struct node *n = v; return n->key; }
CASE long shared(struct packet *p, int i) { return p->high + p->as.i + p->rest[i]; }
CASE long cast(void *v, char *c) { return *(long *)v + ((struct node *)c)->key; }
CASE long trailer(struct list *l) { return *(long *)(l + 1); }
CASE double before(struct tail *t, long i) { return t->big[i - 1].x; }
CASE int biased(struct text *t, long c) { return t->letters[c - 'a']; }
CASE int biased_global(long c) { return letters[c - 'a'].count; }
CASE int ahead(struct text *t, long i) { return t->bytes[i + 1]; }
CASE int padding(struct point *p) { return ((struct heavy *)p)->charge; }
CASE long tagged(struct node *n) { return *(long *)((char *)n + 7); }
CASE long fork_in(struct fork *f, int c) { return (*(c ? &f->left : &f->right))->key; }
CASE long two(int c, struct node *n, struct point *p) { return *(c ? &n->key : (long *)&p->y); }
int main(void) { return 0; }
"""
OTHER = """
struct node { long key; struct node *next; struct node *child[2]; };
struct list { int count; struct node *head; } elsewhere;
void keep(void *p) {}
struct node *first(void) { return elsewhere.head; }
"""
KEY, NEXT, MASS = "struct node +0 (key)", "struct node +0x8 (next)", "struct point +0x10 (mass)"
COUNT = "struct list +0 (count)"
TOUCHED = {
    "chain": {"struct list +0x8 (head)", NEXT, KEY}, "walk": {KEY, NEXT},
    "descend": {"struct node +0x10 (child)", KEY}, "element": {MASS}, "sweep": {MASS},
    "global": {"stats_t +0 (hits)"}, "nested": {"stats_t +0x10c (pairs[].b)"}, "table": {MASS},
    "other_unit": {COUNT}, "thread": {COUNT}, "stack": {MASS}, "result": {KEY}, "from_void": {KEY},
    "shared": {"struct packet +0x2 (low|high)", "struct packet +0x8 (as)",
               "struct packet +0x10 (rest)"},
    "cast": set(), "trailer": set(), "padding": set(), "tagged": set(),
    "ahead": {"struct text +0 (bytes)"},
}
CLASSES = """
namespace geo {
class Shape { public: virtual int sides(); long uses; };
class Rect : public Shape { public: int sides() override; int width; int half(); };
}
template <class T> struct Box { T *item; T *operator->() { return item; } };
int geo::Shape::sides() { return 0; }
int geo::Rect::sides() { return 4; }
int geo::Rect::half() { return width + uses; }
extern "C" long by_reference(geo::Rect &rect) { return rect.width; }
extern "C" long boxed(Box<geo::Rect> box) { return box.item->uses; }
int main() {}
"""
SKID = """
struct pair { long a, b; };
long skid(struct pair *p) {
    long x;
    __asm__ volatile("mov (%1), %0; after_a: mov 8(%1), %0; after_b: nop; after_nop:"
                     "cmpq $0, 8(%1); je after_fused; ud2; jmp .; after_fused:"
                     "test %0, %0; je after_either; mov (%1), %0; after_either: nop"
                     : "=&r"(x) : "r"(p));
    return x + p->a;
}
int main(void) { return 0; }
"""


@needs("objdump")
@unittest.skipUnless(platform.machine() == "x86_64", "types are worked out for x86-64")
class Types(TestCase):
    def build(self, compiler, *flags, sources=None):
        sources = sources or {"app.c": SOURCE, "other.c": OTHER}
        for name, text in sources.items():
            self.write(name, text)
        output_of(compiler, "-g", *flags, "-o", "app", *sources, cwd=self.folder)
        return Program(self.folder / "app")

    def everywhere(self, program, *functions):
        code = instructions(program)
        return sampled(program, [at for name in functions or code for at, _ in code[name]])

    def members(self, program):
        """The members of records that each function touches."""
        found = defaultdict(set)
        report = self.report(self.everywhere(program), "-s", "sym,typeoff", "--format", "csv")
        for row in csv.DictReader(report.splitlines()):
            if not re.match(r"(?!struct \S+[^*] ).*no field", row["typeoff"]):
                found[row["symbol"]].add(row["typeoff"])
        return found

    def assert_touched(self, compiler, *flags, but=()):
        with self.subTest(flags):
            found = self.members(self.build(compiler, *flags))
            self.assertEqual({name: found[name] for name in TOUCHED.keys() - but
                              if found[name] != TOUCHED[name]}, {})
            self.assertIn(found["fork_in"] - {KEY}, (
                set(),  # clang works out the offset from the condition
                {"struct fork +0 (left|right)"},
                {"struct fork +0 (left)", "struct fork +0x10 (right)"}))
            self.assertNotIn("small", str(found["before"]))
            self.assertLessEqual(found["biased"], {"struct text +0x200 (letters)"})
            self.assertLessEqual(found["biased_global"], {"struct letter +0 (count)"})
            self.assertLessEqual(found["two"], {KEY, "struct point +0x8 (y)"})
            self.assertNotEqual(len(found["two"]), 1, "it picked one of two")
            return found

    def test_gcc(self):
        self.assertEqual(self.assert_touched("gcc", "-O0")["fork_in"],
                         {"struct fork +0 (left|right)", KEY})
        self.assert_touched("gcc", "-O2", "-gz")
        self.assert_touched("gcc", "-O2", "-gdwarf-4", "-fno-pie", "-no-pie")
        self.assert_touched("gcc", "-O2", "-gsplit-dwarf", but={"thread"})
        self.assert_touched("gcc", "-O2", "-shared", "-fPIC", but={"thread", "result"})

    @needs("clang")
    def test_clang(self):
        self.assert_touched("clang", "-O0")
        self.assert_touched("clang", "-O2")

    @needs("g++")
    def test_classes(self):
        found = self.members(self.build("g++", "-O2", sources={"app.cc": CLASSES}))
        width, uses = "geo::Rect +0x10 (width)", "geo::Rect +0x8 (uses)"
        self.assertEqual([found[name] for name in ("geo::Rect::half", "by_reference", "boxed")],
                         [{width, uses}, {width}, {uses}])

    def test_a_clock_sample_goes_to_the_instruction_before(self):
        program = self.build("gcc", "-O2", sources={"app.c": SKID})
        a, b = "struct pair +0 (a)", "struct pair +0x8 (b)"
        for label, event, expected in (
                ("after_a", FAULTS, (b, "typed")), ("after_a", CLOCK, (a, "typed")),
                ("after_b", CLOCK, (b, "typed")), ("after_fused", CLOCK, (b, "typed")),
                ("after_nop", CLOCK, ("(no memory access) +0 (no field)", "no-access")),
                ("after_either", CLOCK, ("(unknown) +0 (no field)", "skid"))):
            data = sampled(program, [program.start(label)], event)
            self.assertEqual(self.rows(data, "-s", "typeoff,type_outcome")[0][1:], expected, label)

    def test_the_share_without_a_type_is_told_with_its_reasons(self):
        program = self.build("gcc", "-O2")
        data = sampled(program, [*map(program.start, ("chain", "trailer", "cast")), 8])
        warning, = (warning for warning in json.loads(
            self.report(data, "-s", "type", "--format", "json"))["warnings"]
            if warning["code"] == "untyped")
        self.assertRegex(warning["message"], "^75.*25.0% in code that is missing.*does not fit")
        self.assertEqual(self.perfsift("report", "-i", data, "-s", "type", "-S", "chain",
                                       "-d", "app").stderr, "")
        program = self.build("gcc", "-O2", "-g1")
        self.assertEqual(self.periods(sampled(program, [program.start("chain")]), "type_outcome"),
                         {"no-dwarf": 1})

    def test_cache_lines_and_stored_profiles(self):
        data = self.everywhere(self.build("gcc", "-O2"), "global", "nested")
        self.assertLessEqual({"stats_t: cache-line 0", "stats_t: cache-line varies"},
                             self.periods(data, "typecln").keys())
        stored = self.folder / "stored.pb.gz"
        self.perfsift("export", "-i", data, "--keep", "type,type_outcome", "-o", stored)
        self.assertEqual(self.periods(stored, "type"), self.periods(data, "type"))

    def test_any_jobs_give_the_same(self):
        data = self.everywhere(self.build("gcc", "-O2", "-gz"))
        self.assertEqual(*(self.report(data, "-s", "typeoff", "--jobs", jobs) for jobs in (1, 4)))

    def test_annotate(self):
        data = self.everywhere(self.build("gcc", "-O2"), "chain", "descend", "shared")

        def annotate(*options):
            return self.perfsift("annotate", "-i", data, *options).stdout

        self.assertEqual(re.sub(r" in \S+", "", annotate("--data-type=node")).splitlines(), [
            "Annotate type: 'struct node' (4 samples):",
            "=" * 76,
            " Percent     offset       size  field",
            "  100.00          0       0x20  struct node\t {",
            "   50.00          0        0x8      long int\tkey;",
            "   25.00        0x8        0x8      struct node*\tnext;",
            "   25.00       0x10       0x10      struct node*[]\tchild;",
            "                                };", ""])
        rows = csv.DictReader(
            annotate("--data-type", "-s", "shared", "--format", "csv").splitlines())
        self.assertEqual({row["member"]: row["samples"] for row in rows if row["depth"] == "1"},
                         {"kind": "0", "low": "1", "high": "1", "as": "1", "rest": "1"})
        self.assertIn(f"# data-type: {NEXT}\n", annotate("--code-with-type", "chain"))
        self.assert_refused("annotate", "-i", data, "--data-type=none", naming="'none'")
