"""Advice on a recording of examples/bottlenecks_cuda.cu from an H100."""

import json
import shutil
import sqlite3

from advice_pairs import check_pairs, fired
from harness import SOURCE, Case, row

RECORDING = SOURCE / "tests" / "fixtures" / "h100-bottlenecks.gtally"


class Advice(Case):
    def changed(self, *statements):
        shutil.copy(RECORDING, self.folder / "run.gtally")
        with sqlite3.connect(self.folder / "run.gtally") as database:
            for statement in statements:
                database.execute(statement)
        return self.json("report", "run.gtally")

    def test_each_rule_tells_its_slow_kernel_from_the_repaired_one(self):
        check_pairs(self, self.json("report", RECORDING))

    def test_a_suspect_value_decides_nothing(self):
        run = self.changed("INSERT INTO caveats VALUES (0, NULL, 'dram__bytes_read.sum', 'suspect', 'doubt')")
        for name, rule in ("dram_slow", "dram"), ("latency_slow", "latency"):
            advice = row(run, name)["advice"]
            self.assertNotIn(rule, fired(row(run, name)))
            self.assertIn(rule, advice["undecided"])
            self.assertEqual(advice["decided_by"], "dram_bandwidth")
        self.assertIn("arithmetic", fired(row(run, "arithmetic_slow")))

    def test_with_no_counters_only_shapes_are_judged(self):
        run = self.changed("DELETE FROM readings", "DELETE FROM counters", "UPDATE launches SET counted = 0")
        self.assertEqual({rule for kernel in run["kernels"] for rule in fired(kernel)},
                         {"launch_overhead", "small_launch", "spills", "partial_wave", "group_size"})
        self.assertIn("-e bottlenecks would decide what limits", self.gputally("report", "run.gtally").stdout)

    def test_a_calibrated_peak_comes_before_the_rated_one(self):
        self.assertIn("3.35 TB/s", fired(row(self.changed(), "dram_slow"))["dram"]["because"])
        run = self.changed("INSERT INTO pairs VALUES ('device', 0, 'peak_bytes_per_second', '3.1e12')")
        self.assertIn("3.10 TB/s", fired(row(run, "dram_slow"))["dram"]["because"])

    def test_the_table_and_the_option(self):
        def table(*options):
            return " ".join(self.gputally("report", RECORDING, "-e", "occupancy", *options).stdout.split())

        self.assertIn("cause: A poor group size. Groups of 8 fill 25.0% of the lanes in waves of 32. "
                      "At most 75% of its time can be gained. try: Make", table("-k", "group_size_slow"))
        self.assertGreater(table("--advice", "all").count("try:"), table().count("try:"))
        self.assertNotIn("try:", table("--advice", 0))
        self.assertNotIn("advice", json.dumps(self.json("report", RECORDING, "--advice", 0)["kernels"]))
