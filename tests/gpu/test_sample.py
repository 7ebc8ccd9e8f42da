"""Sampling on a real NVIDIA GPU, against kernels whose answers are known."""

import json
import math
import subprocess

from harness import BUILD, WORKLOADS, Case, needs_gpu, notices, row

KNOWN = WORKLOADS / "cuda_known"


@needs_gpu
class Sampling(Case):
    def assert_known(self, kernel, metric, truth, error=0.05):
        got = kernel["metrics"][metric]
        self.assertEqual(got["state"], "estimated", got)
        self.assertLessEqual(abs(got["value"] - truth), min(got["margin"], error * truth), got)

    def assert_readers(self, run, least):
        readers = [kernel for kernel in run["kernels"]
                   if "read" in kernel["name"] and 16 * math.prod(kernel["work_items"]) >= 96 << 20]
        self.assertGreaterEqual(len(readers), least)
        for kernel in readers:
            self.assert_known(kernel, "dram_read_bytes", 16 * math.prod(kernel["work_items"]))

    def in_background(self, *command):
        other = subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True)
        self.addCleanup(other.communicate)
        self.addCleanup(other.kill)
        self.assertEqual(other.stderr.readline(), "launching\n")

    def test_kernels_inside_a_graph_and_the_graph_itself(self):
        run = self.stat("--mode", "sample", "--", KNOWN, 3000, "graph")
        self.assert_readers(run, 2)
        self.assert_known(row(run, "graph 1"), "dram_read_bytes", 410 << 20)
        self.assertNotIn("other-work", notices(run))

    def test_sets_take_turns_and_what_cannot_be_sampled_says_so(self):
        run = self.stat("--mode", "sample", "-e", "full", "--", KNOWN, 12000)
        self.assertGreater(run["run"]["passes"], 1)
        self.assert_readers(run, 2)
        metrics = run["kernels"][0]["metrics"]
        self.assertEqual({name for name, got in metrics.items() if got["state"] not in ("estimated", "measured")},
                         {"flops", "arithmetic_intensity"})
        self.assertIn("cannot sample", metrics["flops"]["why"])

    def strides(self, metrics, rounds):
        run = self.stat("-e", metrics, "--", BUILD / "examples/strides_opencl", rounds,
                        env={"OCL_ICD_FILENAMES": "libnvidia-opencl.so.1"})
        self.assertEqual(run["run"]["mode"], "sample")
        self.assert_known(row(run, "coalesced"), "l1_requests", 3 * 131072, 0.15)
        return run

    def test_opencl_gets_counters_unasked(self):
        self.assert_known(row(self.strides("cache,memory", 2000), "strided"), "l1_requests", 10 * 131072, 0.15)

    def test_opencl_gets_counters_for_its_one_first_launch(self):
        self.strides("cache,dram_read_bytes", 1)

    def test_opencl_keeps_its_speed_by_leaving_launches_untimed(self):
        run = self.stat("--mode", "sample", "--", WORKLOADS / "opencl_known", 12000,
                        env={"OCL_ICD_FILENAMES": "libnvidia-opencl.so.1"})
        self.assert_readers(run, 2)
        for kernel in run["kernels"]:
            self.assertEqual((kernel["launches"], kernel["time_ns"]["state"]), (12000, "estimated"))
            self.assertLess(kernel["time_ns"]["timed"], 9000)
        total = next(each for each in run["totals"] if each["metric"] == "dram_read_bytes")
        self.assertAlmostEqual(total["value"] / (12000 * 408 << 20), 1, delta=0.01)
        self.assertFalse({"other-work", "launches-lost"} & set(notices(run)))

    def test_another_process_is_noticed(self):
        self.in_background(KNOWN, 100000)
        self.assertIn("another process", notices(self.stat("--mode", "sample", "--", KNOWN, 500))["other-work"])

    def test_watch_sees_another_process(self):
        self.in_background(KNOWN, 100000)
        lines = self.gputally("watch", "--interval", "300ms", "--duration", "900ms", "-f", "jsonl").stdout.splitlines()
        metrics = json.loads(lines[-1])["metrics"]
        self.assertGreater(metrics["dram_read_bytes"]["value"], 1e11)
        self.assertGreater(metrics["busy"]["value"], 50)
