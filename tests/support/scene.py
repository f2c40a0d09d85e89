"""A program, a library and a kernel for tests in which only the shape of the samples matters."""
from support.harness import TestCase
from support.perfwriter import Event, Recording

PID = 10
KERNEL_TEXT = 0xffffffff81000000
CHAINS = "ip tid time cpu period callchain"


def functions(*names):
    return "".join(f"int {name}(void) {{ return {i}; }}\n" for i, name in enumerate(names))


class SceneTest(TestCase):
    """`app` has main, parse, eval, emit and leaf. `libz.so` has inflate and deflate."""

    @classmethod
    def setUpClass(cls):
        cls.app = cls.compile(functions("main", "parse", "eval", "emit", "leaf"), "-fPIE", "-pie")
        cls.lib = cls.compile(functions("inflate", "deflate"), "-shared", "-fPIC",
                              name="libz.so").at(0x7f0000000000)

    def address(self, function):
        return (self.lib if function in self.lib.symbols else self.app)[function]

    def start(self, data, pid=PID, name="app"):
        """Adds a process that has both files mapped."""
        data.comm(pid, name, exec=True)
        self.app.map_into(data, pid)
        self.lib.map_into(data, pid)
        return data

    def recording(self, *events, **options):
        return self.start(Recording(*events, **options))

    def stacks(self, periods, **options):
        """A recording with one sample for each item of {"main;parse;leaf": period}."""
        data = self.recording(Event(fields=CHAINS), **options)
        for stack, period in periods.items():
            ip, *callers = map(self.address, reversed(stack.split(";")))
            data.sample(PID, ip, callers=callers, period=period)
        return data

    def kallsyms(self, *lines):
        """The options that name a kallsyms file of (address, "T name") lines."""
        return "--kallsyms", self.write(
            "kallsyms", "".join(f"{address:016x} {rest}\n" for address, rest in lines))
