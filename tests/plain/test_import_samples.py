"""`import`, on real files of other profilers, which are kept beside the project."""

import csv

from harness import SHARED_DATA, Case, needs_shared_data, notices

SAMPLES = SHARED_DATA / "samples"
TO_BASE = {"Gbyte": 1e9, "ms": 1e6, "usecond": 1e3}


@needs_shared_data
class Samples(Case):
    def test_each_file_gives_its_expected_values(self):
        with open(SAMPLES / "expected.tsv") as table:
            files = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
        for file in (file for file in files if file["type"] == "device"):
            device = self.json("report", SAMPLES / file["file"])["devices"][0]
            self.assertIn(device["arch"] + ",", file["note"])
        for file in (file for file in files if file["type"] == "result"):
            with self.subTest(file["file"]):
                chosen = ["-e", file["counter"]] if file["counter"] else []
                kernels = self.json("report", SAMPLES / file["file"], *chosen)["kernels"]
                self.assertEqual(sum(kernel["launches"] for kernel in kernels),
                                 int(file["dispatches"]))
                if chosen:
                    total = sum(kernel["metrics"][file["counter"]].get("counted_sum") or 0
                                for kernel in kernels)
                    self.assertAlmostEqual(total, float(file["sum"]) * TO_BASE.get(file["unit"], 1),
                                           delta=1e-3)

    def test_the_cold_copy_reads_8_mib(self):
        for folder in sorted((SAMPLES / "rocprofiler-compute").glob("*-202[45]")):
            with self.subTest(folder.name):
                run = self.json("report", folder, "--by", "launch", "-e", "dram_read_bytes")
                read = run["kernels"][0]["metrics"]["dram_read_bytes"]
                self.assertEqual(len(run["kernels"]), 3)
                self.assertAlmostEqual(read["value"] / 2**23, 1, delta=0.005)

    def test_two_passes_are_joined(self):
        run = self.json("report", SAMPLES / "rocprof-v3" / "two-passes")
        self.assertEqual(sum(kernel["launches"] for kernel in run["kernels"]), 34)
        self.assertNotIn("passes-differ", notices(run))

    def test_made_up_timestamps(self):
        for path in "rocprofiler-compute/mi300x-2024", "rocprof-v2/two-ranks.txt":
            run = self.json("report", SAMPLES / path, "-e", "waves")
            self.assertEqual({kernel["time_ns"]["sum"] for kernel in run["kernels"]}, {None}, path)

    def test_false_counters_are_suspect(self):
        run = self.json("report", SAMPLES / "rocprof-v1" / "derived-filtered.csv")
        states = {kernel["metrics"]["TCC_EA_RDREQ_sum"]["state"] for kernel in run["kernels"]}
        self.assertEqual(states, {"suspect"})
