"""The cache model at full size, and against counters that an H100 gave."""

import shutil
import unittest

from harness import BUILD, SOURCE, WORKLOADS, Case, row

ADD = "kernel void add(global float *a, global float *b, global float *c)" \
      "{ size_t i = get_global_id(0); c[i] = a[i] + b[i]; }"


@unittest.skipUnless(shutil.which("oclgrind"), "no Oclgrind")
class AtScale(Case):
    def test_vector_add_on_a_million_floats(self):
        metrics = row(self.stat("--backend", "sim", "--arch", "gfx1100", "--", WORKLOADS / "opencl_source",
                                ADD, f"new {4 << 20}", f"add {1 << 20} 256"), "add")["metrics"]
        self.assertEqual([metrics[name]["value"] for name in ("waves", "dram_read_bytes", "dram_write_bytes")],
                         [32768, 65536 * 128, 4 << 20])

    def test_a_gather_agrees_with_the_h100(self):
        names = "l1_requests,l2_requests,l2_hit_rate,dram_read_bytes"
        real = row(self.json("report", SOURCE / "tests/fixtures/h100-patterns.gtally", "-e", names), "gather")
        model = row(self.stat("--backend", "sim", "--arch", "gh100", "-e", names, "--",
                              BUILD / "examples/patterns_opencl", "gather"), "gather")
        for name, value in real["metrics"].items():
            self.assertAlmostEqual(model["metrics"][name]["value"] / value["value"], 1, delta=0.03, msg=name)
