"""Counting and sampling on a real GPU with the older releases of CUPTI that `make test` fetches."""

import math
import unittest

from harness import BUILD, CUDA, WORKLOADS, Case, needs_gpu, row

LIBRARIES = sorted((BUILD / "cupti").glob("12.*/targets/*/lib/libcupti.so.12"))


@needs_gpu
@unittest.skipUnless(LIBRARIES, "no CUPTI 12; `make test` fetches it where there is micromamba")
class OlderReleases(Case):
    def test_exact_counts(self):
        for library in LIBRARIES:
            with self.subTest(library):
                run = self.stat("--mode", "exact", "--", CUDA, "vadd=20", env={"GPUTALLY_CUPTI": str(library)})
                waves = row(run, "vadd")["metrics"]["waves"]
                self.assertEqual((waves["value"], waves["state"]), (32768, "measured"), run["notices"])

    def sample(self, **settings):
        run = self.stat("--mode", "sample", "-e", "default,l1_requests,l2_requests", "--", WORKLOADS / "cuda_known",
                        3000, **settings)
        return {(k["name"], math.prod(k["work_items"])): {name: got["value"] for name, got in k["metrics"].items()}
                for k in run["kernels"] if k["time_ns"]["mean"] > 25000}

    def test_samples_agree_with_the_usual_release(self):
        usual = self.sample()
        self.assertTrue(usual)
        for library in LIBRARIES:
            older = self.sample(env={"GPUTALLY_CUPTI": str(library)})
            for key, values in usual.items():
                for name, value in values.items():
                    with self.subTest(library=library, kernel=key, metric=name):
                        floor = 3 if name.endswith("_rate") else 0.02 * max(each[name] for each in usual.values())
                        # A few writes come and go with what the L2 happens to hold.
                        floor += 1e5 * name.endswith("_bytes")
                        self.assertAlmostEqual(older[key][name], value, delta=max(0.05 * value, floor))
