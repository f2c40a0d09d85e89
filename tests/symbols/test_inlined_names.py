"""The names of inlined C++ functions for which GCC records no mangled name."""
import re

from support.harness import TestCase, needs
from support.perfwriter import Event, Recording
from support.scene import CHAINS, PID

SOURCE = """\
#define INLINED __attribute__((always_inline))
volatile int sink;
namespace geo {
static inline INLINED void plain() { sink = 4; }
extern "C" inline INLINED void in_c() { sink = 5; }
namespace {
struct Near { INLINED void operator()() { sink = 7; } };
struct Far { inline INLINED void operator()(); };
void Far::operator()() { sink = 9; }
}
void work(int) {
    [&]() INLINED { sink = 12; }();
    plain(), in_c(), Near()(), Far()();
}
}
int main() { geo::work(0); }
"""
NAMES = {4: "geo::plain", 5: "in_c", 7: "geo::(anonymous namespace)::Near::operator()",
         9: "geo::(anonymous namespace)::Far::operator()", 12: "geo::work::{lambda}::operator()"}


@needs("g++")
class Qualified(TestCase):
    def test_each_has_its_scopes_unless_demangling_is_off(self):
        app, data = self.compile(SOURCE, suffix=".cc"), Recording(Event(fields=CHAINS))
        app.map_into(data, PID)
        for line in NAMES:
            data.sample(PID, app.line("_ZN3geo4workEi", f"app.cc:{line}"))
        for flags, names in (([], list(NAMES.values())),
                             (["--no-demangle"], ["plain", "in_c", *["operator()"] * 3])):
            text = self.perfsift("script", "-i", data, "-F", "ip,sym", *flags).stdout
            self.assertEqual(re.findall(r"\w+ (.*) \(inlined\)", text), names)
