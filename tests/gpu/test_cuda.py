"""The NVIDIA back end on a real GPU, with kernels whose answers are known."""

import glob
import signal
import subprocess

from harness import CUDA, Case, needs_gpu, notices, row

LOADS = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"
TWO_PASSES = "waves,l2_hit_rate,lts__t_sectors.sum,lts__t_sectors_lookup_hit.sum,lts__t_sectors_op_read.sum"


@needs_gpu
class Counting(Case):
    def stat(self, *arguments, **options):
        return super().stat("--per-kernel", 8, *arguments, **options)

    def assert_exact(self, kernel, metric, value, counted):
        got = kernel["metrics"][metric]
        self.assertEqual((got["state"], got["value"], got["min"], got["max"], got["counted"]),
                         ("measured", value, value, value, counted), got)

    def test_known_answers(self):
        run = self.stat("--strict", "-e", f"default,{LOADS},sm__warps_launched", "--", CUDA, "vadd=100")
        vadd = row(run, "vadd")
        self.assert_exact(vadd, "waves", 32768, 8)
        self.assert_exact(vadd, "sm__warps_launched", 32768, 8)
        self.assert_exact(vadd, LOADS, 262144, 8)
        self.assertEqual((vadd["launches"], vadd["work_items"], vadd["group_size"]),
                         (100, [1048576, 1, 1], [256, 1, 1]))
        self.assertEqual((vadd["time_ns"]["timed"], vadd["time_ns"]["serialised"]), (92, False))
        self.assertEqual((run["run"]["passes"], list(notices(run))), (1, ["not-calibrated"]))

    def test_every_launch_across_windows(self):
        run = self.stat("-e", "waves", "--per-kernel", "all", "--", CUDA, "vadd=1100")
        self.assert_exact(row(run, "vadd"), "waves", 32768, 1100)
        self.assertTrue(row(run, "vadd")["time_ns"]["serialised"])
        self.assertGreater(row(run, "vadd")["registers"], 0)

    def test_filters(self):
        run = self.stat("-k", "^vadd$", "--skip", 3, "--count", 12, "--", CUDA, "bump=5", "vadd=30", "bump")
        self.assertEqual([kernel["launches"] for kernel in run["kernels"]], [12])
        self.assert_exact(row(run, "vadd"), "waves", 32768, 8)

    def test_rotate_names_rerun_for_a_lone_launch(self):
        run = self.stat("-e", TWO_PASSES, "--", CUDA, "vadd=60", "bump")
        self.assertGreater(run["run"]["passes"], 1)
        self.assertEqual({value["counted"] for value in row(run, "vadd")["metrics"].values()}, {8})
        self.assertIn("--passes rerun", str(row(run, "bump")["metrics"]))

    def test_rerun(self):
        run = self.stat("--strict", "-e", TWO_PASSES, "--passes", "rerun", "--", CUDA, "bump")
        self.assertEqual(self.last.stdout, "bumped 1\n" * run["run"]["passes"])
        self.assertEqual(row(run, "bump")["launches"], 1)
        self.assert_exact(row(run, "bump"), "waves", 32768, 1)

    def test_replay_restores_memory(self):
        run = self.stat("--strict", "-e", "full", "--passes", "replay", "--", CUDA, "bump=3")
        self.assertEqual(self.last.stdout, "bumped 3\n")
        self.assert_exact(row(run, "bump"), "flops", 2 << 20, 3)
        self.assertIn("warm", notices(run)["replayed"])

    def test_threads_contexts_and_launch_calls(self):
        run = self.stat("--", CUDA, "threads=50", "driver=3", "context=4", "other", "reset", "bump=2")
        for shift in range(4):
            kernel = row(run, "vadd", work_items=[1048576 >> shift, 1, 1])
            self.assertEqual(kernel["launches"], 50)
            self.assert_exact(kernel, "waves", 32768 >> shift, 8)
        self.assert_exact(row(run, "from_driver", work_items=[128, 4, 1]), "waves", 16, 7)
        self.assert_exact(row(run, "spin", work_items=[192, 1, 1]), "waves", 6, 1)
        self.assert_exact(row(run, "spin", work_items=[320, 1, 1]), "waves", 10, 1)
        self.assert_exact(row(run, "bump"), "waves", 32768, 2)
        self.assertEqual((len(run["kernels"]), list(notices(run))), (8, ["not-calibrated"]))

    def test_graph_is_counted_whole_and_its_kernels_timed(self):
        run = self.stat("--", CUDA, "driver", "graph=20", "driver")
        graph = row(run, "graph 1", kind="graph", launches=20)
        self.assert_exact(graph, "waves", 2 * 32768 + 16384, 8)
        self.assert_exact(row(run, "from_driver"), "waves", 16, 2)
        vadd = row(run, "vadd", launches=40, launches_in_graphs=40)
        self.assertEqual(vadd["time_ns"]["timed"], 24)
        self.assertIn("graph", vadd["metrics"]["waves"]["why"])
        self.assertGreater(graph["time_ns"]["min"], 2 * vadd["time_ns"]["min"])
        self.assertEqual(list(notices(run)), ["not-calibrated"])

    def test_uncounted_kernels_overlap(self):
        self.stat("--", CUDA, "overlap=10")
        first, second = self.json("report", "--by", "launch")["kernels"][-2:]
        self.assertLess(second["start_ns"], first["start_ns"] + first["time_ns"]["sum"])

    def test_kernel_that_waits_for_a_peer_is_only_timed(self):
        run = self.stat("--timeout", 60, "--", CUDA, "vadd", "peer=2", "vadd")
        waiter = row(run, "ncclWait", launches=2)
        self.assertFalse(waiter["time_ns"]["serialised"])
        self.assertIn("--never-count", waiter["metrics"]["waves"]["why"])
        self.assert_exact(row(run, "vadd"), "waves", 32768, 2)


@needs_gpu
class Trouble(Case):
    def assert_timed_only(self, run, code):
        vadd = row(run, "vadd", launches=20)
        self.assertIn(code, notices(run))
        self.assertEqual((vadd["time_ns"]["timed"], vadd["metrics"]["waves"]["value"]), (20, None))

    def test_crash_keeps_finished_launches(self):
        run = self.stat("--per-kernel", 8, "--", CUDA, "vadd=30", "bump=2", f"signal={signal.SIGKILL:d}", status=137)
        self.assertEqual((row(run, "vadd")["launches"], row(run, "bump")["metrics"]["waves"]["counted"]),
                         (30, 2))

    def test_faulting_kernel_gives_no_false_number(self):
        run = self.stat("--mode", "exact", "--timeout", 30, "--", CUDA, "vadd=20", "fault", status=3)
        self.assertEqual(row(run, "vadd")["metrics"]["waves"]["value"], 32768)
        self.assertIsNone(row(run, "bump")["metrics"]["waves"]["value"])

    def test_stall(self):
        run = self.stat("--stall", "1.5s", "--", CUDA, "vadd=20", "spin=20000", status=124)
        self.assertIn("spin", notices(run)["stalled"])
        self.assertEqual(row(run, "vadd")["launches"], 20)

    def test_counters_held_by_another_profiler(self):
        holder = self.start("stat", "--mode", "exact", "--", CUDA, "vadd", "sleep=60000")
        holder.stdout.readline()
        self.assert_timed_only(self.stat("--", CUDA, "vadd=20"), "counters-busy")
        holder.terminate()
        holder.communicate()

    def test_no_permission(self):
        """The real CUPTI behind a library that answers as it does for a user who may not count."""
        (self.folder / "deny.c").write_text("int cuptiRangeProfilerEnable(void *p) { return 35; }\n"
                                            "int cuptiPmSamplingEnable(void *p) { return 35; }")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", "deny.so", "deny.c", "-Wl,--no-as-needed",
                        glob.glob("/usr/local/cuda/**/libcupti.so", recursive=True)[0]], cwd=self.folder, check=True)
        run = self.stat("--", CUDA, "vadd=20", env={"GPUTALLY_CUPTI": str(self.folder / "deny.so")})
        self.assert_timed_only(run, "no-permission")
        self.assertIn("NVreg_RestrictProfilingToAdminUsers", notices(run)["no-permission"])

    def test_cupti_that_does_not_fit(self):
        old = glob.glob("/opt/nvidia/nsight-compute/*/host/target-linux-x64/libcupti.so.11*")
        for library in [*old[-1:], "/nowhere/libcupti.so"]:
            run = self.stat("--", CUDA, "vadd=20", env={"GPUTALLY_CUPTI": library})
            self.assert_timed_only(run, "cupti-mismatch")
