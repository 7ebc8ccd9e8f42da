"""Other people's OpenCL and Vulkan programs: the right launches, and the output that they have alone."""

import shutil
import subprocess
import unittest

from harness import row
from khronos import VALIDATION, OnLavapipe, complaints


def needs(*programs):
    return unittest.skipUnless(all(map(shutil.which, programs)), f"no {' or no '.join(programs)}")


def ffmpeg(device, effect):
    return ["ffmpeg", "-v", "error", "-init_hw_device", device, "-filter_hw_device", "d", "-f", "lavfi", "-i",
            "testsrc=s=320x240:r=10:d=1", "-vf", f"format=rgba,hwupload,{effect},hwdownload,format=rgba",
            "-f", "framemd5", "-"]


class Programs(OnLavapipe):
    def profile(self, *command, metrics="work_items"):
        alone = subprocess.run(command, capture_output=True, text=True, check=True, env=self.environment,
                               stdin=subprocess.DEVNULL)
        run = self.stat("-e", metrics, "--per-kernel", "all", "--", *command)
        self.assertEqual(self.last.stdout, alone.stdout)
        self.assertEqual(complaints(run), [])
        return run

    @needs("vkcube", "xvfb-run")
    def test_vkcube(self):
        self.environment["VK_INSTANCE_LAYERS"] = VALIDATION
        (self.folder / "runtime").mkdir()
        self.environment["XDG_RUNTIME_DIR"] = str(self.folder / "runtime")
        [kernel] = self.profile("xvfb-run", "-a", "vkcube", "--c", "20", metrics="vertices")["kernels"]
        self.assertEqual((kernel["kind"], kernel["launches"], kernel["time_ns"]["timed"]), ("render_pass", 20, 20))
        self.assertEqual(kernel["metrics"]["vertices"]["counted_sum"], 720)

    @needs("ffmpeg")
    def test_ffmpeg_on_vulkan(self):
        [kernel] = self.profile(*ffmpeg("vulkan=d:0", "hflip_vulkan"), metrics="invocations,work_items")["kernels"]
        self.assertEqual(kernel["launches"], 10)
        self.assertEqual(kernel["metrics"]["invocations"]["counted_sum"], kernel["metrics"]["work_items"]["counted_sum"])
        self.assertGreaterEqual(kernel["metrics"]["invocations"]["counted_sum"], 10 * 320 * 240)

    @needs("ffmpeg")
    def test_ffmpeg_on_opencl(self):
        self.assertEqual(row(self.profile(*ffmpeg("opencl=d:0.0", "sobel_opencl")), "sobel_global")["launches"], 10)

    @needs("clblast_test_xaxpy")
    def test_clblast(self):
        run = self.profile("clblast_test_xaxpy", "-q")
        self.assertEqual(sum(kernel["launches"] for kernel in run["kernels"]), 144)
