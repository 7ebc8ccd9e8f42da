"""AMD's tools' flags and files on an NVIDIA GPU."""

import csv

from harness import CUDA, Case, needs_gpu


@needs_gpu
class FrontEnds(Case):
    def rows(self, name):
        with open(self.folder / name, newline="") as file:
            return list(csv.DictReader(file))

    def test_names_are_translated_and_only_the_chosen_kernels_counted(self):
        done = self.gputally("rocprofv3", "--pmc", "SQ_WAVES", "FETCH_SIZE", "L2CacheHit", "--runtime-trace",
                             "--stats", "-T", "--kernel-include-regex", "vadd", "-o", "p", "--",
                             CUDA, "bump=2", "vadd=3")
        self.assertIn("has no SQ_WAVES, so it is translated as waves", done.stderr)
        counters = self.rows("p_counter_collection.csv")
        self.assertEqual([(row["Dispatch_Id"], row["Counter_Value"]) for row in counters[::3]],
                         [(number, "32768.000000") for number in "345"])
        self.assertNotIn("", [row["Counter_Value"] for row in counters])
        self.assertEqual({row["Name"]: row["Calls"] for row in self.rows("p_kernel_stats.csv")},
                         {"bump": "2", "vadd": "3"})
        calls = {row["Correlation_Id"]: row["Function"] for row in self.rows("p_hip_api_trace.csv")}
        self.assertIn("Launch", calls[counters[0]["Correlation_Id"]])
