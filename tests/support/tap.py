"""Runs one unittest module for tests/run, and reports in TAP. Arguments: MODULE [WORD...]"""
import importlib
import sys
import unittest


def name_of(test):
    return getattr(test, "test_case", test).id()


class Result(unittest.TestResult):
    reported = 0

    def report(self, verdict, text):
        self.reported += 1
        print(f"{verdict} {self.reported} {text}", flush=True)

    def fail(self, test, error):
        self.report("not ok", f"- {test.id()}")
        for line in self._exc_info_to_string(error, test).splitlines():
            print("#", line)

    addError = addFailure = fail

    def addSuccess(self, test):
        self.report("ok", f"- {test.id()}")

    def addSkip(self, test, reason):
        self.report("ok", f"# SKIP {name_of(test)}: {reason}")

    def addSubTest(self, test, subtest, error):
        if error:
            self.fail(subtest, error)

    def addExpectedFailure(self, test, error):
        self.fail(test, error)

    def addUnexpectedSuccess(self, test):
        self.report("not ok", f"- {test.id()} is marked as an expected failure")


def main(module, *words):
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{word}*" for word in words] or None
    result = Result()
    loader.loadTestsFromModule(importlib.import_module(module)).run(result)
    if not result.reported and not words:
        sys.exit("the file has no tests")
    print(f"1..{result.reported}")


if __name__ == "__main__":
    main(*sys.argv[1:])
