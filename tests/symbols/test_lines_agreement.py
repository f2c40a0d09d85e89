"""Lines and inlined calls beside those of llvm-symbolizer, on random addresses of real code."""
import json
import os
import random
import re

from support.harness import TestCase, needs
from support.perfwriter import Event, Recording
from support.programs import Program, output_of

ADDRESS_COUNT = 5000
CXX = """
#include <algorithm>
#include <map>
#include <sstream>
#include <vector>
int main(int count, char **words)
{
    std::vector<std::string> sorted(words, words + count);
    std::map<std::string, std::vector<int>> sizes;
    std::ostringstream text;
    std::stable_sort(sorted.begin(), sorted.end());
    std::sort(words, words + count, [](char *a, char *b) { return *a < *b; });
    for (auto &word : sorted)
        sizes[word].push_back(word.size());
    for (auto &pair : sizes)
        text << pair.first << pair.second.size();
    return text.str().size();
}
"""
RUST = """
fn main() {
    let mut counts = std::collections::BTreeMap::new();
    for word in std::env::args() {
        *counts.entry(word.to_uppercase()).or_insert(0) += 1;
    }
    println!("{:?}", counts);
}
"""


def their_chain(frames):
    """The names of the inlined functions, and every frame's position if it has one."""
    return ([frame["FunctionName"] for frame in frames[:-1]],
            [f"{os.path.basename(frame['FileName'])}:{frame['Line']}" if frame["Line"] else None
             for frame in frames])


def our_chain(sample):
    lines = [line.replace(" (inlined)", "").strip() for line in sample.strip().splitlines()]
    return ([line.split(maxsplit=1)[1] for line in lines[:-2:2]],
            [line if re.search(r":[1-9]\d*$", line) else None for line in lines[1::2]])


@needs("llvm-symbolizer")
class Agreement(TestCase):
    def assert_agrees(self, path):
        program, data = Program(path), Recording(Event(fields="ip tid time period callchain"))
        start, size = (int(number, 16) for number in re.search(
            r" \.text +\w+ +(\w+) \w+ (\w+)", output_of("readelf", "-SW", path)).groups())
        addresses = random.Random(1).sample(range(start, start + size), ADDRESS_COUNT)
        program.map_into(data, 1)
        for address in addresses:
            data.sample(1, program.base + address)
        answers = output_of("llvm-symbolizer", "--output-style=JSON", "--no-demangle", "-e", path,
                            input="\n".join(map(hex, addresses)), env=self.environment())
        theirs = [their_chain(json.loads(line)["Symbol"]) for line in answers.splitlines()]
        if not any(names for names, _ in theirs):
            self.skipTest(f"{path} has no debug information")
        samples = self.perfsift("script", "-i", data, "-F", "ip,sym,srcline", "--no-demangle")
        ours = [our_chain(sample) for sample in samples.stdout.strip().split("\n\n")]
        self.assertEqual(len(ours), ADDRESS_COUNT)
        differing = [(hex(address), our, their)
                     for address, our, their in zip(addresses, ours, theirs) if our != their]
        print(f"# {program.name}: {ADDRESS_COUNT - len(differing)} of {ADDRESS_COUNT} agree")
        self.assertLessEqual(len(differing), ADDRESS_COUNT * 0.005, differing[:5])

    def test_cxx(self):
        self.assert_agrees(self.compile(CXX, "-O2", name="cxx", suffix=".cc").path)

    @needs("rustc")
    def test_rust(self):
        output_of("rustc", "-O", "-g", self.write("rust.rs", RUST), cwd=self.folder)
        self.assert_agrees(self.folder / "rust")

    def test_libc(self):
        self.assert_agrees(os.path.realpath(output_of("gcc", "-print-file-name=libc.so.6").strip()))
