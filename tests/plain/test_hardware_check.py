"""The script behind `make test-hardware`, on the stand-in ROCm."""

import subprocess
import sys

import harness
import rocm


class HardwareCheck(rocm.Case):
    def test_it_judges_each_gpu_and_writes_a_report(self):
        machine = self.install(faults="live-level")
        report = self.folder / "report.txt"
        done = subprocess.run([sys.executable, harness.SOURCE / "tests/hardware/check.py", harness.GPUTALLY, report,
                               "--sysfs", machine.sysfs, "--program", rocm.SCRIPT], capture_output=True, text=True,
                              env={**self.environment, "LD_LIBRARY_PATH": str(rocm.STANDIN / "runtime")})
        verdicts = report.read_text().split("\n\n")[0].splitlines()
        self.assertEqual([line for line in verdicts if not line.startswith("pass")], [], done)
        self.assertEqual((done.returncode, len(verdicts)), (0, 13))
        self.assertIn("doctor", report.read_text())
