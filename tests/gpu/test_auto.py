"""`stat` with no options on a real GPU, with work that changes while its shape stays."""

from harness import CUDA, WORKLOADS, Case, needs_gpu, notices, row

VARYING = WORKLOADS / "cuda_varying"


@needs_gpu
class Auto(Case):
    def test_a_lone_launch_is_exact(self):
        run = self.stat("--", CUDA, "vadd")
        waves = row(run, "vadd")["metrics"]["waves"]
        self.assertEqual((waves["value"], waves["state"]), (32768, "measured"))
        self.assertEqual(list(notices(run)), ["sample-coverage", "not-calibrated"])

    def test_lone_launches_far_apart_are_exact(self):
        run = self.stat("--", VARYING, "apart")
        self.assertEqual({kernel["work_items"][0]: kernel["metrics"]["waves"]["value"] for kernel in run["kernels"]},
                         {256 * 8**power: 8 * 8**power for power in range(7)})

    def test_totals_of_varying_work(self):
        for mode in "auto", "exact":
            for order in "in-turn", "one-by-one":
                with self.subTest(mode=mode, order=order):
                    run = self.stat("--mode", mode, "--", VARYING, order)
                    truth = dict(line.split() for line in self.last.stdout.splitlines())
                    self.assertEqual(len(truth), 4)
                    for name, total in truth.items():
                        got = row(run, name)["metrics"]["dram_read_bytes"]
                        self.assertEqual(got["state"], "estimated")
                        # Samples may show none of three launches. bench/auto.py has the usual errors.
                        most = 0.1 if (mode, name) == ("auto", "rarely_large") else 0.05
                        self.assertAlmostEqual(got["total"] / int(total), 1, delta=most, msg=name)
                    self.assertEqual([each["launches"] for each in row(run, "alternates")["variants"]], [100, 100])

    def test_a_device_that_another_run_samples_is_only_timed(self):
        holder = self.start("stat", "--", CUDA, "vadd", "sleep=60000")
        holder.stdout.readline()
        run = self.stat("--", CUDA, "vadd=20")
        holder.terminate()
        holder.communicate()
        vadd = row(run, "vadd", launches=20)
        self.assertEqual((vadd["time_ns"]["timed"], vadd["metrics"]["waves"]["value"]), (20, None))
        self.assertIn("counters-busy", notices(run))

    def test_a_crash_keeps_what_was_sampled(self):
        run = self.stat("--", CUDA, "vadd=3000", "sleep=300", "signal=9", status=137)
        self.assertAlmostEqual(row(run, "vadd", launches=3000)["metrics"]["waves"]["value"] / 32768, 1, delta=0.05)
