"""The known kernels on real drivers: PoCL, lavapipe, and Oclgrind with the cache model."""

import shutil
import unittest

from harness import OPENCL, Case, has_backend, notices


class KnownKernels(Case):
    def test_each_api_runs_them_and_gives_peaks(self):
        for backend in filter(has_backend, ["opencl", "vulkan"]):
            with self.subTest(backend):
                result = self.json("calibrate", "--backend", backend, "-e", "work_items,roofline")
                device = result["devices"][0]
                verdicts = {check["metric"]: check["verdict"] for check in result["checks"]}
                self.assertEqual((verdicts["work_items"], verdicts["dram_read_bytes"]), ("pass", "unsupported"))
                self.assertGreater(min(device["peaks"].values()), 1e6)
                found = self.json("log", "--kind", "calibration", "-d", device["name"])["entries"]
                self.assertEqual([entry["id"] for entry in found], [device["id"]])
        run = self.stat("--", OPENCL, "vadd=1")
        self.assertIn("peak_flops_fp32", run["devices"][0]["properties"])

    @unittest.skipUnless(shutil.which("oclgrind") and has_backend("sim"), "no Oclgrind")
    def test_the_answers_agree_with_the_cache_model(self):
        metrics = "instructions,flops,l1_hits,shared_bank_conflicts"
        result = self.json("calibrate", "--backend", "sim", "--arch", "gfx1100", "-e", metrics)
        self.assertEqual({(check["metric"], check["verdict"]) for check in result["checks"]},
                         {(metric, "pass") for metric in metrics.split(",")})

    def test_an_opencl_crash_is_the_programs(self):
        run = self.stat("--locate", "--", OPENCL, "vadd=1", "signal=6", status=134)
        self.assertRegex(notices(run)["whose-fault"], r"crashed in the program \(.*opencl_script\).*runs well")
