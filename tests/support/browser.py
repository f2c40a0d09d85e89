"""The base of the tests that need a browser. A file of tests starts each browser once."""
import atexit
import json
import os
import shutil
import tempfile
import unittest
from functools import cache
from pathlib import Path

from support.chromium import Chromium
from support.firefox import Firefox
from support.harness import ROOT, TestCase

BROWSERS = {"chromium": Chromium, "firefox-esr": Firefox}
AXE = ROOT / "node_modules/axe-core/axe.min.js"


class NoBrowser:
    """Ends a test at its first use of the browser, by when perfsift has written the page."""

    def __init__(self):
        self.errors = []

    def __getattr__(self, name):
        raise unittest.SkipTest("the page is written, but a sanitizer cannot see into the browser")


@cache
def started(program):
    folder = tempfile.mkdtemp(prefix="perfsift-test-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    browser = BROWSERS[program](Path(folder))
    atexit.register(browser.close)
    return browser


class BrowserTest(TestCase):
    """Has `self.browser`. A test fails if it leaves `browser.errors`.

    With another base, name this one first: `class Page(BrowserTest, SceneTest)`.
    """
    program_of_browser = "chromium"

    @classmethod
    def setUpClass(cls):
        if not shutil.which(cls.program_of_browser):
            raise unittest.SkipTest(f"needs {cls.program_of_browser}")
        super().setUpClass()
        cls.browser = NoBrowser() if os.environ.get("SANITIZE") else started(cls.program_of_browser)

    def setUp(self):
        super().setUp()
        self.browser.errors.clear()
        self.addCleanup(lambda: self.assertEqual(self.browser.errors, []))

    def assert_accessible(self):
        """axe-core finds no breach of WCAG 2.2 AA, or of its own best practices."""
        if not AXE.exists():
            self.skipTest("needs axe-core: run npm ci")
        if not self.browser.evaluate("'axe' in window"):
            self.browser.evaluate(AXE.read_text() + ";0")
        options = {"rules": {"target-size": {"enabled": True}}, "resultTypes": ["violations"],
                   "preload": False}
        self.assertEqual([], self.browser.evaluate(f"""axe.run({json.dumps(options)}).then(result =>
            result.violations.flatMap(({{id, nodes}}) =>
                nodes.map(node => [id, node.html, node.failureSummary])))"""))
