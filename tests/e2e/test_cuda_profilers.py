"""The NVIDIA collector beside a profiler in the program, and beside what CUPTI cannot follow."""

import json
import subprocess
import unittest

from harness import BUILD, WORKLOADS, Case, notices

SCRIPT = WORKLOADS / "driver_script"
WARPS = (1 << 20) // 32
TRACE = "times=20 run=sin sync profiler=start times=30 run=cos copy=64 event profiler=stop times=40 run=tanh sync"
ALL = {"sin": 20, "cos": 30, "tanh": 40}
COUNTS = SCRIPT.exists() and b"__asan_init" not in SCRIPT.read_bytes()


@unittest.skipUnless(SCRIPT.exists(), "no CUPTI to build the stand-in with")
class Beside(Case):
    def setUp(self):
        super().setUp()
        self.environment |= {"LD_LIBRARY_PATH": str(BUILD / "cuda"),
                             "GPUTALLY_CUPTI": str(BUILD / "cuda" / "libcuda.so.1")}

    def play(self, script, *options, way=""):
        run = self.stat("--backend", "nvidia", "--mode", "exact", *options, "--", SCRIPT, *script.split(),
                        env={"STANDIN_CUPTI": way})
        self.traces = [json.loads(line) for line in self.last.stdout.splitlines()]
        return run

    def assert_timed(self, run, launches):
        self.assertEqual({k["name"]: (k["launches"], k["time_ns"]["mean"]) for k in run["kernels"]},
                         {name: (count, 10000) for name, count in launches.items()})

    def assert_counted(self, run, *names):
        self.assertEqual({k["name"]: k["metrics"]["waves"]["value"] for k in run["kernels"]},
                         {k["name"]: WARPS if COUNTS and k["name"] in names else None for k in run["kernels"]})

    def assert_traces_as_alone(self, script):
        alone = subprocess.run([SCRIPT, *script.split()], env=self.environment, capture_output=True, text=True,
                               check=True).stdout.splitlines()
        self.assertTrue(alone)
        for seen, truth in zip(self.traces, map(json.loads, alone), strict=True):
            self.assertGreater(truth["kernels"], 0)
            self.assertAlmostEqual(seen.pop("ns") / truth.pop("ns"), 1, delta=0.05)
            self.assertEqual(seen, truth)

    def warnings(self, run):
        return {n["code"] for n in run["notices"] if n["level"] != "info"}


class Profilers(Beside):
    def test_both_get_their_kernels_however_the_profiler_comes(self):
        for start in "", "profiler=subscribe", "profiler=load init profiler=subscribe", "profiler=load init":
            with self.subTest(start):
                run = self.play(f"{start} {TRACE}")
                self.assertEqual((self.traces[0]["kernels"], self.traces[0]["name"]), (30, "cos"))
                self.assert_traces_as_alone(f"{start} {TRACE}")
                self.assert_timed(run, ALL)
                self.assert_counted(run, "sin", "tanh")
                self.assertEqual(self.warnings(run), set())
                self.assertIn("libstandin-profiler", notices(run)["cupti-shared"])

    def test_a_profiler_that_looks_its_functions_up_is_reached(self):
        run = self.play(f"profiler=look-up {TRACE}")
        self.assert_traces_as_alone(f"profiler=look-up {TRACE}")
        self.assert_timed(run, ALL)

    def test_our_flushes_and_late_records_do_not_show_in_its_trace(self):
        script = ("times=50 run=sin profiler=start times=10 " + "run=cos sync " * 60
                  + "profiler=toggle run=tanh profiler=toggle run=cos profiler=stop")
        for way in "", "late":
            run = self.play(script, way=way)
            self.assertEqual((self.traces[0]["kernels"], self.traces[0]["name"]), (610, "cos"))
            self.assert_timed(run, {"sin": 50, "cos": 610, "tanh": 10})

    def test_a_teardown_ends_only_its_own_use(self):
        script = f"profiler=subscribe {TRACE} profiler=teardown sync run=exp profiler=subscribe {TRACE}"
        run = self.play(script)
        self.assert_traces_as_alone(script)
        self.assert_timed(run, {"sin": 40, "cos": 60, "tanh": 80, "exp": 40})
        self.assert_counted(run, "sin", "tanh", "exp")

    def test_threads_and_an_exit_in_the_middle_of_its_trace(self):
        run = self.play("threads=4 times=50 run=sin profiler=start run=cos profiler=stop profiler=start run=tanh")
        self.assertEqual(self.traces[0]["kernels"], 200)
        self.assert_timed(run, dict.fromkeys(ALL, 200))

    def test_a_timeline_keeps_its_copies(self):
        script = f"copy=64 {TRACE} copy=64"
        done = self.gputally("trace", "--backend", "nvidia", "-f", "chrome", "-o", "trace.json", "--", SCRIPT,
                             *script.split())
        self.traces = [json.loads(done.stdout)]
        self.assert_traces_as_alone(script)
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        self.assertEqual(sum(e["name"] == "copy device to host" for e in events), 3)

    def test_an_earlier_subscriber_shares_its_trace(self):
        script = "profiler=subscribe init profiler=start times=30 run=cos profiler=stop times=40 run=tanh"
        run = self.play(script)
        self.assert_traces_as_alone(script)
        self.assert_timed(run, {"cos": 30, "tanh": 40})
        self.assertIn("not counted", notices(run)["counters-busy"])

    def test_an_earlier_trace_is_left_alone(self):
        script = "profiler=subscribe profiler=start init times=30 run=cos sync profiler=stop"
        run = self.play(script)
        self.assert_traces_as_alone(script)
        self.assertEqual(run["kernels"], [])
        self.assertIn("timed only from", notices(run)["counters-busy"])

    def test_a_profiler_out_of_reach_keeps_its_trace_and_is_named(self):
        script = f"profiler=look-up init {TRACE}"
        run = self.play(script, "--per-kernel", "0")
        self.assertEqual(self.traces[0]["kernels"], 30)
        self.assert_timed(run, {"sin": 20})
        self.assertIn("records-taken", self.warnings(run))

    def test_a_refused_last_launch_blames_nobody(self):
        self.assertEqual(self.warnings(self.play("run=add sync block=2048 run=wide", "--per-kernel", "0")), set())


class Limits(Beside):
    def test_counting_pauses_while_a_green_context_exists(self):
        run = self.play("times=3 run=sin green=1 run=cos green=0 run=tanh")
        self.assert_timed(run, dict.fromkeys(ALL, 3))
        self.assert_counted(run, "sin", "tanh")
        self.assertEqual(self.warnings(run), {"green-context"})

    def test_work_that_the_device_launches_is_announced(self):
        for script, told in (("module=.text.add", False), ("module=.text.__cudaCDP2LaunchDeviceV2", True),
                             ("capture run=add end", False), ("graph_flags=4 capture run=add end", True)):
            self.assertEqual("device-launches" in notices(self.play(script + " run=add")), told, script)

    def test_a_mig_instance_is_one_device_with_its_own_size(self):
        run = self.play("gpu=1 run=add", way="mig")
        self.assertIn("1g.10gb", notices(run)["mig-instance"])
        self.assertEqual([d["properties"]["compute_units"] for d in run["devices"]], ["16"])

    def test_the_cupti_that_can_hang_is_never_switched_off(self):
        run = self.play("times=30 run=add", way="13.0.48")
        self.assert_timed(run, {"add": 30})
        self.assertIn("13.0.85", notices(run)["cupti-mismatch"])

    def test_a_cupti_that_makes_no_ranges_still_counts_and_times(self):
        run = self.play("times=3 run=sin run=cos", way="12.6")
        self.assert_timed(run, {"sin": 3, "cos": 3})
        self.assert_counted(run, "sin", "cos")

    def test_the_cupti_that_mixes_gpus_up_does_not_sample_them(self):
        self.assertIn("wrong one", str(notices(self.play("run=add", "--mode", "sample", way="12.6"))))

    def test_a_gpu_that_cannot_count_says_so(self):
        self.assertIn("WSL", notices(self.play("run=add", way="wsl"))["device-cannot-count"])
