"""torch.profiler in a program that gputally profiles: both get their kernels."""

import importlib.util
import json
import sys
import unittest

from harness import Case, needs_gpu, notices

PROGRAM = """
import json, sys, torch
from torch.profiler import ProfilerActivity, profile, schedule

def trace(work, **options):
    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], **options) as profiler:
        work(profiler)
        torch.cuda.synchronize()
    events = profiler.events()
    kernels = [e for e in events if e.device_type.name == "CUDA" and "_kernel" in e.name]
    launches = [e for e in events if e.name == "cudaLaunchKernel"]
    print(json.dumps({
        "kernels": len(kernels), "cos": sum("cos" in e.name for e in kernels), "launches": len(launches),
        "with_operator": sum(bool(e.kernels) for e in events if e.name == "aten::cos_"),
        "us": sum(e.time_range.elapsed_us() for e in kernels) / max(len(kernels), 1),
        "lag_us": min(e.time_range.start for e in kernels) - min(e.time_range.start for e in launches)
                  if kernels and launches else None}))

def cosines(profiler):
    for _ in range(30):
        x.cos_()

def steps(profiler):
    for _ in range(3):
        cosines(profiler)
        torch.cuda.synchronize()
        profiler.step()

x = torch.ones(1 << 26, device="cuda")
for _ in range(20):
    x.sin_()
torch.cuda.synchronize()
trace(cosines)
for _ in range(40):
    x.tanh_()
torch.cuda.synchronize()
if "again" in sys.argv:
    trace(steps, schedule=schedule(wait=1, warmup=1, active=1, repeat=1))
"""


@needs_gpu
@unittest.skipUnless(importlib.util.find_spec("torch"), "no PyTorch")
class TorchProfiler(Case):
    def check(self, *options, again=False, **settings):
        run = self.stat("--timeout", 120, *options, "--", sys.executable, "-c", PROGRAM, "again" if again else "",
                        **settings)
        rows = {name: [k for k in run["kernels"] if f"::{name}_kernel" in k["name"]]
                for name in ("sin", "cos", "tanh")}
        self.assertEqual({name: sum(k["launches"] for k in found) for name, found in rows.items()},
                         {"sin": 20, "cos": 120 if again else 30, "tanh": 40}, notices(run))
        traces = [json.loads(line) for line in self.last.stdout.splitlines()]
        self.assertEqual(len(traces), 1 + again)
        for seen in traces:
            self.assertEqual([seen[key] for key in ("kernels", "cos", "launches", "with_operator")], [30] * 4, seen)
            self.assertAlmostEqual(seen["us"] * 1000 / rows["cos"][0]["time_ns"]["mean"], 1, delta=0.1, msg=seen)
            self.assertTrue(-100 < seen["lag_us"] < 1e6, seen)
        self.assertIn("libtorch", notices(run)["cupti-shared"])
        self.assertEqual(set(notices(run)) & {"launches-lost", "records-taken", "profiler-shut-out",
                                              "counters-busy", "device-launches"}, set())
        return rows

    def test_with_no_options(self):
        self.check(again=True)

    def test_exact_counting_goes_on_before_and_after(self):
        rows = self.check("--mode", "exact", "-e", "waves")
        self.assertEqual({name: found[0]["metrics"]["waves"]["state"] for name, found in rows.items()},
                         {"sin": "measured", "cos": "not_collected", "tanh": "measured"})

    def test_its_teardown_of_cupti_leaves_ours(self):
        self.check(again=True, env={"TEARDOWN_CUPTI": "1"})
