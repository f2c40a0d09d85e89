"""The manual's links lead somewhere, and its index leads to every page."""
import re
from collections import Counter

from support.harness import ROOT, TestCase
from support.manual import FENCED, INDEX, PAGES, page, quoted, sections, tables

MARKDOWN = *sorted(ROOT.glob("*.md")), *sorted((ROOT / "Documentation").rglob("*.md"))


def prose(path):
    return FENCED.sub("", path.read_text())


def links(text):
    """The targets of the links and pictures that stay within the project."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", text))
    return [target for target in targets if not re.match("https?://", target)]


def anchors(path):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {f"{name}-{i}" if i else name for name, count in counts.items() for i in range(count)}


def resolves(source, link):
    name, _, anchor = link.partition("#")
    target = source.parent / name if name else source
    return target.exists() and (not anchor or anchor in anchors(target))


class Links(TestCase):
    def test_every_link_and_anchor_resolves(self):
        found = [(path, link) for path in MARKDOWN for link in links(prose(path))]
        self.assertGreater(len(found), len(PAGES))
        self.assertEqual([f"{path.name}: {link}" for path, link in found
                          if not resolves(path, link)], [])

    def test_every_page_has_one_row_in_the_index(self):
        listed = [link for table in tables(INDEX.read_text()) for row in table
                  for link in links(row[0]) if not link.startswith("man/")]
        self.assertCountEqual(listed, [str(path.relative_to(INDEX.parent)) for path in PAGES])

    def test_the_source_files_that_pages_name_exist(self):
        """A part in capitals, as in tests/AREA, stands for any name."""
        named = [(path.name, word) for path in MARKDOWN for word in quoted(prose(path))
                 if re.fullmatch(r"(cmd|ui|util|tests|scripts|\.ci|Documentation)/[\w./*-]+", word)]
        self.assertTrue(named)
        self.assertEqual([(name, word) for name, word in named
                          if not any(ROOT.glob(re.sub(r"\b[A-Z]+\b", "*", word)))], [])

    def test_the_pages_that_sources_name_exist(self):
        sources = [ROOT / "Makefile", *ROOT.glob("scripts/*"), *ROOT.glob("tests/*/*.py"),
                   *(path for top in ("cmd", "ui", "util") for path in ROOT.glob(f"{top}/**/*.*"))]
        named = {name for path in sources if path.is_file()
                 for name in re.findall(r"Documentation/[\w/-]+\.md", path.read_text())}
        self.assertTrue(named)
        self.assertEqual([name for name in named if not (ROOT / name).exists()], [])

    def test_the_architecture_lists_the_folders_in_the_order_that_is_enforced(self):
        (_, *rows), = tables(sections(page("internals/architecture.md"))["Folders"])
        layers = re.search(r"^layers='(.*?)'", (ROOT / "scripts/check-includes").read_text(),
                           re.MULTILINE | re.DOTALL)[1]
        self.assertEqual([folder for row in rows for folder in quoted(row[0])], layers.split())
