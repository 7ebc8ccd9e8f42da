"""OpenCL and Vulkan on an NVIDIA GPU."""

import subprocess
import unittest

from harness import OPENCL, Case, needs_gpu, row
from khronos import VULKAN, marks_before_each_launch


@needs_gpu
class OpenCL(Case):
    def test_times_are_the_drivers_and_on_the_host_clock(self):
        (self.folder / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        self.environment.update({"OCL_ICD_VENDORS": str(self.folder), "OCL_ICD_FILENAMES": "libnvidia-opencl.so.1"})
        run = self.stat("--backend", "opencl", "--", OPENCL, "items=1048576", "init", "clock", "scale=20", "clock",
                        "time")
        *marks, own_time = self.last.stdout.split()
        self.assertEqual((run["devices"][0]["vendor"], row(run, "scale")["time_ns"]["timed"]), ("nvidia", 20))
        self.assertEqual(row(run, "vadd")["time_ns"]["sum"], int(own_time))
        self.last.stdout = " ".join(marks)
        self.assertEqual(marks_before_each_launch(self), [1] * 20 + [2])


@needs_gpu
@unittest.skipUnless(VULKAN.exists(), "no Vulkan workload")
class Vulkan(Case):
    def test_every_way_to_dispatch_is_counted_and_on_the_host_clock(self):
        if subprocess.run([VULKAN], capture_output=True).returncode:
            self.skipTest("no Vulkan loader")
        run = self.stat("--backend", "vulkan", "-e", "invocations", "--per-kernel", "all", "--", VULKAN,
                        "local", "items=1048576", "batch=0",
                        "clock", "batch=3", "resubmit=3", "clock", "secondary=3", "indirect", "pile=3", "clock")
        kernel = row(run, "vadd", work_items=[1048576, 1, 1])
        self.assertEqual((kernel["time_ns"]["timed"], kernel["metrics"]["invocations"]["counted_sum"]), (13, 13 << 20))
        self.assertEqual(marks_before_each_launch(self), [1] * 6 + [2] * 7)
