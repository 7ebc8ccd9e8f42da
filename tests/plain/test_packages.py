"""Each way to install runs the main job away from the checkout. Man pages and completions work."""

import json
import os
import shutil
import subprocess
import unittest

from harness import BUILD, GPUTALLY, OPENCL, Case, row


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


class Packages(Case):
    def assert_works(self, prefix):
        report = output_of(prefix / "bin" / "gputally", "stat", "-f", "json", "-o", "-", "--", "sh", "-c",
                           f'case "$OPENCL_LAYERS" in "{prefix}"/*) exec {OPENCL} vadd=2;; esac',
                           env=self.environment, cwd="/")
        self.assertEqual(row(json.loads(report), "vadd")["launches"], 2)
        for path in ("man/man1/gputally-stat.1", "bash-completion/completions/gputally", "doc/gputally/docs/stat.md"):
            self.assertTrue((prefix / "share" / path).is_file(), path)

    def package(self, generator, suffix):
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", self.folder / "out")
        return next((self.folder / "out").glob(f"*{suffix}"))

    def test_install_with_destdir_can_be_moved(self):
        output_of("cmake", "--install", BUILD, "--prefix", "/opt/x", env={**os.environ, "DESTDIR": self.folder})
        self.assert_works((self.folder / "opt" / "x").rename(self.folder / "other place"))

    def test_tarball(self):
        output_of("tar", "xf", self.package("TGZ", ".tar.gz"), cwd=self.folder)
        self.assert_works(next(self.folder.glob("gputally-*-linux-*")))

    @unittest.skipUnless(shutil.which("dpkg-deb"), "no dpkg")
    def test_deb(self):
        output_of("dpkg-deb", "-x", self.package("DEB", ".deb"), self.folder / "root")
        self.assert_works(self.folder / "root" / "usr")


class Help(Case):
    @unittest.skipUnless(shutil.which("groff"), "no groff")
    def test_man_pages_have_no_warning(self):
        for page in (BUILD / "man1").iterdir():
            done = subprocess.run(["groff", "-man", "-Tascii", "-P-cbou", "-ww", "-Wbreak", page],
                                  capture_output=True, text=True)
            self.assertEqual(done.stderr, "", page)
            self.assertIn("SYNOPSIS", done.stdout)

    def test_suggestions(self):
        for words, expected in [(["st"], ["stat"]), (["stat", "--per-k"], ["--per-kernel"]),
                                (["stat", "-e", "waves,l2_hit"], ["waves,l2_hit_rate", "waves,l2_hits"]),
                                (["report", "--by", "k"], ["kernel"]), (["report", "-f", "cs"], ["csv"]),
                                (["stat", "--", "prog", "--pe"], [])]:
            self.assertEqual(self.gputally("completion", "--after", "--", *words).stdout.split(), expected)

    def in_shell(self, shell, script):
        if not shutil.which(shell):
            self.skipTest(f"no {shell}")
        return output_of(shell, "-c", script, env={**self.environment, "HOME": self.folder,
                                                   "PATH": f"{GPUTALLY.parent}:{os.environ['PATH']}"})

    def test_bash(self):
        self.assertEqual(self.in_shell("bash", "source <(gputally completion bash); COMP_LINE='gputally stat -e dram_ba';"
                                       "COMP_POINT=99; _gputally gputally; echo $COMPREPLY"), "dram_bandwidth\n")

    def test_zsh(self):
        self.assertEqual(self.in_shell("zsh", "compdef() {}; compadd() { echo $2 }; source <(gputally completion zsh);"
                                       "words=(gputally stat -e dram_ba); CURRENT=4; _gputally"), "dram_bandwidth\n")

    def test_fish(self):
        self.assertEqual(self.in_shell("fish", "gputally completion fish | source; complete -C 'gputally stat -e dram_ba'"),
                         "dram_bandwidth\n")
