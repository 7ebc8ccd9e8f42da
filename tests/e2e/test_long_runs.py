"""Past its limit of launches, `stat` keeps a histogram and a sample."""

import sqlite3
from contextlib import closing

import rocm
from harness import notices, row

STEPS = "times=3000 ns=1000 run=a ns=3000 run=b times=50 ns=90000 run=a times=20 run=late"


class Thinning(rocm.Case):
    def record(self, name, options, steps=STEPS):
        self.gputally("stat", "--sysfs", self.machine.sysfs, "--per-kernel", 0, "-o", name, *options.split(), "--",
                      rocm.SCRIPT, *steps.split())
        return name

    def stored(self, name):
        with closing(sqlite3.connect(self.folder / name)) as run:
            return run.execute("SELECT count(*) FROM launches").fetchone()[0]

    def setUp(self):
        super().setUp()
        self.install("gfx942")

    def test_rows_are_those_of_the_whole_run(self):
        whole = self.json("report", self.record("whole.gtally", ""))
        thin = self.json("report", self.record("thin.gtally", "--keep-launches 200"))
        self.assertEqual(thin["kernels"], whole["kernels"])
        self.assertEqual((self.stored("whole.gtally"), "launches-thinned" in notices(whole)), (6070, False))
        self.assertLess(self.stored("thin.gtally"), 600)
        binned = f"{6070 - self.stored('thin.gtally'):,}"
        self.assertIn(f"{binned} later launches", notices(thin)["launches-thinned"])
        self.assertEqual([entry["launches"] for entry in self.json("log")["entries"]], [6070] * 2)
        self.gputally("diff", "whole.gtally", "thin.gtally", "--fail-on", "time>0%,time<0%")
        numbers = [launch["launch"] for launch in self.json("report", "thin.gtally", "--by", "launch")["kernels"]]
        self.assertEqual((numbers[:200], set(numbers[200:])), (list(range(200)), {None}))
        for options in ["--by", "launch", "-f", "csv"], ["-o", "t.pftrace"]:
            self.assertIn(f"leaves out {binned} launches", self.gputally("report", "thin.gtally", *options).stderr)

    def test_a_gate_sees_a_slow_tail_past_the_limit(self):
        self.record("a.gtally", "--keep-launches 500", "times=5000 ns=1000 run=a")
        self.record("b.gtally", "--keep-launches 500", "times=4980 ns=1000 run=a times=20 ns=100000 run=a")
        total = row(self.json("diff", "a.gtally", "b.gtally", "--fail-on", "time>5%", status=1),
                    "a")["metrics"]["time"]["total"]
        self.assertEqual((round(total["before"]), round(total["after"]), total["fails"]), (5000000, 6980000, True))

    def test_what_lists_launches_or_matches_them_keeps_all(self):
        for options, limit in (("", "500000"), ("--by launch", None), ("--keep-launches all", None),
                               ("--passes rerun", None), ("-f chrome", None)):
            self.record("out.json", options, "run=a")
            self.assertEqual(self.json("report")["run"]["settings"].get("keep_launches"), limit, options)
        self.gputally("stat", "--keep-launches", 0, "true", status=125)
