"""What the tests of OpenCL and Vulkan share."""

import contextlib
import json
import sqlite3
import unittest
from pathlib import Path

from harness import WORKLOADS, Case

VULKAN = WORKLOADS / "vulkan_script"
LAVAPIPE = sorted(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
VALIDATION = "VK_LAYER_KHRONOS_validation"
# One kernel with two values of a macro: built, linked, and from a binary. The first comes back at the end.
REBUILDS = """rebuild=1 bump rebuild=2 bump=2 rebuild=11 bump=3 rebuild=12 bump=4 rebuild=21 bump=5 rebuild=22 bump=6
              rebuild=1 bump=8""".split()


def trace(case, *command):
    case.gputally("trace", "-f", "json", "-o", "trace.json", "--", *command)
    return json.loads((case.folder / "trace.json").read_text())


def complaints(run):
    return [notice for notice in run["notices"] if notice["level"] != "info"]


def calls(traced):
    return {call["name"]: call["calls"] for call in traced["calls"]}


def select(case, query):
    """Rows from the file of the last run."""
    case.gputally("report", "-o", "last.gtally")
    with contextlib.closing(sqlite3.connect(case.folder / "last.gtally")) as database:
        return database.execute(query).fetchall()


def marks_before_each_launch(case):
    """How many of the clock readings that the last program printed came before each launch's start."""
    marks = [int(line) for line in case.last.stdout.split()]
    return [sum(mark < start for mark in marks)
            for start, in select(case, "SELECT start_ns FROM launches ORDER BY sequence")]


@unittest.skipUnless(VULKAN.exists() and LAVAPIPE, "no Vulkan workload, or no lavapipe")
class OnLavapipe(Case):
    def setUp(self):
        super().setUp()
        self.environment.update({
            "VK_ICD_FILENAMES": ":".join(map(str, LAVAPIPE)), "NODEVICE_SELECT": "1",
            "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"})
