"""Collectors as guests in a program that is not ours."""

import shutil
import subprocess
import unittest

from harness import BUILD, Case


class Plain(Case):
    @unittest.skipUnless(shutil.which("clpeak"), "no clpeak")
    def test_clpeak(self):
        run = self.stat("--", "clpeak", "--kernel-latency")
        self.assertEqual(sum(kernel["launches"] for kernel in run["kernels"]), 20002)
        self.assertIn("Kernel launch latency", self.last.stdout)

    def test_collectors_link_libc_alone_and_export_only_entry_points(self):
        libraries = list((BUILD / "lib" / "gputally").glob("libgputally-*.so"))
        self.assertLessEqual({"libgputally-amd.so", "libgputally-opencl.so"}, {each.name for each in libraries})
        for library in libraries:
            dynamic = subprocess.run(["readelf", "-dW", library], capture_output=True, text=True, check=True).stdout
            self.assertIn("[libc.so", dynamic)
            for line in dynamic.splitlines():
                if "NEEDED" in line:
                    self.assertRegex(line, r"\[(libc|libdl|libpthread|ld-linux[-\w]*)\.so")
            symbols = subprocess.run(["nm", "-D", library], capture_output=True, text=True, check=True).stdout
            self.assertIn(" T ", symbols)
            self.assertNotRegex(symbols, r" [TDB] (gt_|cplus_)| U (abort|exit|sigaction)@")
