"""The rules of advice, on a live GPU. The kernels are sized for an H100."""

from advice_pairs import check_pairs
from harness import BUILD, Case, needs_gpu


@needs_gpu
class LiveAdvice(Case):
    def test_each_rule_tells_its_slow_kernel_from_the_repaired_one(self):
        run = self.stat("-e", "bottlenecks", "--per-kernel", 2, "--", BUILD / "examples/bottlenecks_cuda", 14)
        if run["devices"][0]["arch"] != "gh100":
            self.skipTest("no H100")
        check_pairs(self, run)
