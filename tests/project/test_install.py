"""make install, uninstall and dist, with the binary that is already built."""
import os
import re
import shutil
import subprocess
import tarfile
import unittest
from pathlib import Path

from support.harness import PERFSIFT, ROOT, TIMEOUT_SECONDS, TestCase, needs


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


class MakeCase(TestCase):
    def run_in(self, folder, *command, status=0, **variables):
        done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True,
                              env=self.environment(**variables), umask=0o077,
                              timeout=TIMEOUT_SECONDS)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def make(self, *arguments, tree=ROOT):
        # The binary may have been built with other flags, which would make it out of date.
        self.run_in(tree, "make", f"BUILD={Path(PERFSIFT).parent}", f"--assume-old={PERFSIFT}",
                    *arguments)

    def version(self):
        return re.match(r"perfsift (\d+\.\d+\.\d+)\n", self.perfsift("--version").stdout)[1]


@needs("make", "go-md2man")
class Install(MakeCase):
    def test_a_staged_copy_is_complete_and_runs_away_from_the_sources(self):
        stage = self.folder / "a stage"
        self.make("install", f"DESTDIR={stage}", "PREFIX=/opt/sift")
        prefix = stage / "opt/sift"
        commands = re.findall(r"^  ([a-z][-a-z]*) ", self.perfsift("--help").stdout, re.M)
        self.assertIn("report", commands)
        self.assertLessEqual({
            "bin/perfsift", "bin/perfsift-fleet", "share/man/man1/perfsift.1",
            *(f"share/man/man1/perfsift-{command}.1" for command in [*commands, "fleet"]),
            "share/bash-completion/completions/perfsift", "share/zsh/site-functions/_perfsift",
            "share/doc/perfsift/README.md", "share/doc/perfsift/LICENSE",
            *(f"share/doc/perfsift/{page.relative_to(ROOT)}"
              for page in ROOT.glob("Documentation/**/*.md"))}, files_under(prefix))
        self.assertEqual(len(files_under(stage)), len(files_under(prefix)))
        for path in prefix.rglob("*"):
            runs = path.is_dir() or path.parent.name == "bin"
            self.assertEqual(path.stat().st_mode & 0o777, 0o755 if runs else 0o644, path)
        for page in prefix.glob("share/man/man1/*"):
            self.assertNotIn("a stage", page.read_text())

        shutil.copytree(ROOT / "tests/demo", self.folder / "demo")
        report = self.run_in(self.folder, prefix / "bin/perfsift", "report", "--no-children",
                             "-i", "demo/primes.data", "--symfs", "demo/symfs").stdout
        self.assertRegex(report, r"\d+%  primes +primes +\[\.\] is_prime")
        self.assertIn("--master",
                      self.run_in(self.folder, prefix / "bin/perfsift-fleet", "--help").stdout)

    def test_uninstall_from_a_home_folder_leaves_only_what_others_put_there(self):
        other = self.home / ".local/share/man/man1/perf.1"
        other.parent.mkdir(parents=True)
        other.touch()
        self.make("install", "PREFIX=~/.local")
        self.assertIn(".local/bin/perfsift", files_under(self.home))
        for _ in range(2):
            self.make("uninstall", "PREFIX=~/.local")
        self.assertEqual(files_under(self.home), {".local/share/man/man1/perf.1"})
        self.assertEqual(list(self.home.rglob("*perfsift*")), [])

    def test_a_package_is_refused_without_a_maintainer(self):
        done = self.run_in(ROOT, "scripts/make-deb", "1.0", self.folder, status=1,
                           DEBFULLNAME="A Name", GIT_DIR=self.folder, GIT_CONFIG_NOSYSTEM=1)
        self.assertIn("DEBEMAIL", done.stderr)
        self.assertEqual(os.listdir(self.folder), [])


@needs("make", "git")
@unittest.skipUnless((ROOT / ".git").exists(), "needs a git checkout")
class Tarball(MakeCase):
    def environment(self, **variables):
        # The checkout may belong to another user, whom the real HOME's settings trust.
        return super().environment(GIT_CONFIG_COUNT=1, GIT_CONFIG_KEY_0="safe.directory",
                                   GIT_CONFIG_VALUE_0=ROOT, **variables)

    def test_it_holds_the_commit_and_no_trace_of_when_or_by_whom_it_was_made(self):
        name = f"perfsift-{self.version()}"
        self.run_in(ROOT, "make", "dist", f"BUILD={self.folder}")
        tarball = self.folder / f"{name}.tar.gz"
        tracked = self.run_in(ROOT, "git", "ls-tree", "-rz", "--name-only", "HEAD").stdout
        time = int(self.run_in(ROOT, "git", "log", "-1", "--format=%ct").stdout)
        with tarfile.open(tarball) as tar:
            self.assertEqual({member.name for member in tar if not member.isdir()},
                             {f"{name}/{path}" for path in tracked.split("\0") if path})
            self.assertEqual({(member.mtime, member.uid, member.gid) for member in tar},
                             {(time, 0, 0)})
            self.assertEqual({member.mode for member in tar}, {0o644, 0o755})
        self.assertEqual(tarball.read_bytes()[3:8], bytes(5), "gzip's flags and time")

        self.run_in(self.folder, "tar", "xf", tarball)
        self.make("install", f"PREFIX={self.home}", tree=self.folder / name)
        self.assertIn("share/man/man1/perfsift.1", files_under(self.home))
