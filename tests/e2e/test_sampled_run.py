"""Reports on a run that was sampled on an H100: 20 launches each of two OpenCL kernels."""

import shutil
import sqlite3

from harness import SOURCE, Case, row

RUN = SOURCE / "tests/fixtures/h100-sampled-opencl.gtally"
# Three floats for each of 2^20 items, in sectors of 32 bytes.
SECTORS = 393216


def total(run, metric):
    return next(each for each in run["totals"] if each["metric"] == metric)


class SampledRun(Case):
    def test_values_are_estimates_with_bounds(self):
        metrics = row(self.json("report", RUN), "coalesced")["metrics"]
        requests = metrics["l1_requests"]
        self.assertEqual((requests["value"], requests["state"]), (SECTORS, "estimated"))
        self.assertAlmostEqual(requests["error"], requests["margin"] / SECTORS)
        self.assertLess(requests["error"], 0.1)
        self.assertIn("sectors", metrics["l2_hit_rate"]["why"])
        self.assertEqual(metrics["shared_bank_conflicts"]["state"], "not_collected")

    def test_the_table_marks_wide_bounds_and_gives_totals(self):
        table = self.gputally("report", RUN).stdout
        self.assertRegex(table, r"393,216~ l1_requests  \(within 4\.\d%\)")
        self.assertRegex(table, r"\? l2_misses")
        self.assertIn("All launches on device 0: L1 requests 32.8M", table)

    def test_one_launch_is_known_less_well_than_the_mean(self):
        mean = row(self.json("report", RUN), "strided")["metrics"]["l1_hits"]
        one = row(self.json("report", RUN, "--by", "launch"), "strided", launch=3)["metrics"]["l1_hits"]
        self.assertEqual(one["value"], mean["value"])
        self.assertGreater(one["margin"], mean["margin"])

    def test_merging_averages_kernels_and_adds_totals(self):
        other = shutil.copy(RUN, self.folder / "other.gtally")
        with sqlite3.connect(other) as database:
            database.execute("UPDATE estimates SET value = 3 * value")
        merged = self.json("report", RUN, other)
        self.assertEqual(row(merged, "coalesced")["metrics"]["l1_requests"]["value"], 2 * SECTORS)
        self.assertAlmostEqual(total(merged, "l1_requests")["value"], 4 * total(self.json("report", RUN), "l1_requests")["value"],
                               delta=4)

    def test_ranks_that_chose_different_modes_merge(self):
        other = shutil.copy(RUN, self.folder / "other.gtally")
        with sqlite3.connect(other) as database:
            database.executescript("UPDATE run SET mode = 'exact'; DELETE FROM estimates")
        merged = self.json("report", other, RUN)
        self.assertEqual((merged["run"]["mode"], row(merged, "coalesced")["launches"]), ("mixed", 40))
        self.assertAlmostEqual(row(merged, "coalesced")["metrics"]["l1_requests"]["value"] / SECTORS, 1, delta=0.01)

    def test_damaged_estimates_are_refused(self):
        for damage in "counter = 999", "kernel = 999", "launches = 0", "margin = -1":
            copy = shutil.copy(RUN, self.folder / "damaged.gtally")
            with sqlite3.connect(copy) as database:
                database.execute(f"UPDATE estimates SET {damage}")
            self.assertIn("damaged", self.gputally("report", copy, status=2).stderr.replace("damaged.gtally", ""))
