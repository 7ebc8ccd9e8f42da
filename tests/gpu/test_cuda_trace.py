"""CUDA's timeline and NVTX's ranges on a real GPU, with a program whose timeline is known."""

import json

from harness import CUDA, WORKLOADS, Case, needs_gpu

PROGRAM = WORKLOADS / "cuda_timeline"
BYTES = 4 << 20


@needs_gpu
class Timeline(Case):
    def test_calls_copies_and_the_gap(self):
        self.gputally("trace", "--cpu", "--", PROGRAM)
        trace = self.json("report")["trace"]
        calls = {each["name"]: each["calls"] for each in trace["calls"]}
        self.assertEqual((trace["launches"], trace["linked_launches"]), (25, 25))
        self.assertEqual([calls.get(name) for name in ("cudaLaunchKernel", "cudaGraphLaunch", "cudaMemcpy",
                                                       "cuLaunchKernel")], [21, 3, 2, None])
        self.assertEqual({each["name"]: each["bytes"] for each in trace["copies"]},
                         {"fill": BYTES, "copy host to device": BYTES, "copy device to host": BYTES})
        gap = next(gap for gap in trace["gaps"] if gap["range"] == "load")
        self.assertEqual((gap["cause"], gap["stack"][0]), ("host", "prepare_batch"))
        self.assertGreaterEqual(gap["causes_ns"]["host"], 300e6)

    def test_counter_tracks(self):
        self.gputally("trace", "-e", "dram_bandwidth", "--", CUDA, "vadd=20000")
        events = json.loads(self.gputally("report", "-f", "chrome").stdout)["traceEvents"]
        first = min(event["ts"] for event in events if event.get("cat") == "kernel")
        points = [event for event in events if event["ph"] == "C"]
        self.assertEqual({point["name"] for point in points}, {"dram_bandwidth"})
        self.assertGreater(max(point["args"]["bytes/s"] for point in points if point["ts"] > first), 0)

    def test_ranges_in_stat(self):
        for mode in "auto", "exact":
            with self.subTest(mode):
                self.stat("--mode", mode, "--", PROGRAM)
                rows = [row for row in self.json("report", "--by", "range")["kernels"] if row["kind"] == "kernel"]
                self.assertEqual({row["range"]: row["launches"] for row in rows},
                                 {"all": 2, "all/step": 12, None: 5, "all/replay": 6})
                for row in rows:
                    if row["range"] != "all/replay":
                        self.assertAlmostEqual(row["metrics"]["waves"]["value"] / 32768, 1, delta=0.05)
        (kernel,) = self.stat("--range", "step", "-e", "waves", "--", PROGRAM)["kernels"]
        self.assertEqual(kernel["launches"], 12)
        self.assertAlmostEqual(kernel["metrics"]["waves"]["value"] / 32768, 1, delta=0.05)
