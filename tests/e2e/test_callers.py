"""Every back end gives its launches their callers. plain/test_caller_stacks.py checks the stacks themselves."""

import shutil
import sqlite3
import unittest

import rocm
from harness import BUILD, OPENCL, WORKLOADS
from khronos import VULKAN, OnLavapipe


def check(case, run, launches):
    """All were made under main(), and no frame is the collector's."""
    case.assertEqual(sum(row["launches"] for row in run["kernels"]), launches)
    for row in run["kernels"]:
        stack = row["caller"]["stack"]
        case.assertEqual([frame["function"] for frame in stack[-1:]], ["main"], row["caller"])
        case.assertFalse([frame for frame in stack if "libgputally" in frame["file"] or "/collector/" in frame["file"]])


class Callers(rocm.Case):
    def test_opencl_and_a_thinned_run(self):
        check(self, self.stat("--by", "stack", "--keep-launches", 100, "--", OPENCL, "items=64", "vadd=2000"), 2000)
        check(self, self.json("report", "--by", "stack", "--skip", 50), 1950)
        self.assertIn("only as a histogram", self.gputally("report", "--skip", 1900, status=2).stderr)

    @unittest.skipUnless(shutil.which("oclgrind"), "no Oclgrind")
    def test_the_simulator(self):
        check(self, self.stat("--by", "stack", "--backend", "sim", "--", OPENCL, "items=64", "vadd=2"), 2)

    @unittest.skipUnless((WORKLOADS / "driver_script").exists(), "no CUPTI to build the stand-in with")
    def test_cuda(self):
        self.environment |= {"LD_LIBRARY_PATH": str(BUILD / "cuda"),
                             "GPUTALLY_CUPTI": str(BUILD / "cuda" / "libcuda.so.1")}
        run = self.stat("--by", "stack", "--backend", "nvidia", "--",
                        WORKLOADS / "driver_script", "times=30", "run=add")
        check(self, run, 30)

    def test_hip_has_totals_for_a_row_with_no_counted_launch(self):
        self.install("gfx90a")
        run = self.profile("--by stack -e waves --per-kernel 2", "times=9 run=k sync")
        check(self, run, 9)
        (waves,) = (row["metrics"]["waves"] for row in run["kernels"])
        (later,) = (row["metrics"]["waves"] for row in self.json("report", "--by", "line", "--skip", 5)["kernels"])
        self.assertEqual((later["counted"], later["total"]), (0, 4 * waves["value"]))

    def test_a_damaged_table_of_callers_is_refused(self):
        self.gputally("stat", "-o", "run.gtally", "--", OPENCL, "items=64", "vadd=2")
        for fault in ("UPDATE callers SET parent = id", "UPDATE launches SET caller = 999", "DELETE FROM callers",
                      "INSERT INTO entries VALUES (0, 0, 1)"):
            shutil.copy(self.folder / "run.gtally", self.folder / "bad.gtally")
            with sqlite3.connect(self.folder / "bad.gtally") as database:
                database.execute(fault)
            self.assertIn("is damaged", self.gputally("report", "bad.gtally", "--by", "stack", status=2).stderr)


class Vulkan(OnLavapipe):
    def test_vulkan(self):
        check(self, self.stat("--by", "stack", "--", VULKAN, "batch=3"), 3)
        run = self.stat("--by", "range", "--", VULKAN, "labels")
        self.assertEqual({row["range"]: row["occurrences"] for row in run["kernels"]},
                         {"frame/post/blur": 1, "frame/post": 1})
