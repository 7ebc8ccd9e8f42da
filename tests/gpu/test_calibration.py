"""Calibration on an NVIDIA GPU."""

from harness import CUDA, Case, needs_gpu, notices


@needs_gpu
class Calibration(Case):
    def test_every_portable_metric_passes_and_stat_knows_it(self):
        result = self.json("calibrate", "-d", 0)
        self.assertEqual([check for check in result["checks"] if check["verdict"] != "pass"], [])
        self.assertEqual(len({check["metric"] for check in result["checks"]}), 19)
        for mode in "auto", "exact":
            run = self.stat("--mode", mode, "--", CUDA, "vadd=3")
            self.assertIn("calibrated", notices(run))
        self.assertGreater(int(run["devices"][0]["properties"]["peak_bytes_per_second"]), 1e10)

    def test_opencl_is_judged_through_samples(self):
        result = self.json("calibrate", "-d", 0, "--backend", "opencl", env={"OCL_ICD_FILENAMES": "libnvidia-opencl.so.1"})
        self.assertEqual(len({check["metric"] for check in result["checks"] if check["verdict"] == "pass"}), 17)

    def test_a_crash_is_placed_and_the_known_kernel_runs(self):
        run = self.stat("--", CUDA, "vadd=1", "signal=6", status=134)
        self.assertIn("known kernel runs well", notices(run)["whose-fault"])
