"""The NVIDIA collector, on the stand-in of tests/cuda and the real CUPTI's host API."""

import json
import unittest

from harness import BUILD, WORKLOADS, Case, notices, row

SCRIPT = WORKLOADS / "driver_script"
ITEMS = 1 << 20
WARPS = ITEMS // 32

counts = unittest.skipIf(SCRIPT.exists() and b"__asan_init" in SCRIPT.read_bytes(),
                         "CUPTI cannot count in a program with AddressSanitizer")


def value(kernel, metric):
    found = kernel["metrics"][metric]
    return found["value"], found["state"]


def counted(kernel):
    return kernel["metrics"]["waves"]["counted"]


@unittest.skipUnless(SCRIPT.exists(), "no CUPTI to build the stand-in with")
class Collector(Case):
    def setUp(self):
        super().setUp()
        self.environment |= {"LD_LIBRARY_PATH": str(BUILD / "cuda"),
                             "GPUTALLY_CUPTI": str(BUILD / "cuda" / "libcuda.so.1")}

    def play(self, script, *options, way="", status=0):
        return self.stat("--backend", "nvidia", *options, "--", SCRIPT, *script.split(),
                         env={"STANDIN_CUPTI": way}, status=status)

    def assert_timed_only(self, run, launches):
        kernel = row(run, "add")
        self.assertEqual((kernel["launches"], kernel["time_ns"]["mean"]), (launches, 10000))
        self.assertEqual(value(kernel, "waves"), (None, "not_collected"))

    def test_every_launch_is_timed_once_by_shape_and_device(self):
        run = self.play("times=30 run=add extended=1 items=512 ns=700 run=add gpu=1 times=3 run=add")
        found = {(k["device"], k["work_items"][0]): (k["launches"], k["time_ns"]["mean"], k["registers"])
                 for k in run["kernels"]}
        first = min(device for device, _ in found)
        self.assertEqual(found, {(first, ITEMS): (30, 10000, 24), (first, 512): (30, 700, 24),
                                 (first + 1, 512): (3, 700, 24)})

    @counts
    def test_counts_go_to_their_own_kernels_and_are_not_inflated_by_tracing(self):
        run = self.play("times=20 run=add items=1024 run=small sync gpu=1 items=2048 run=other")
        for name, warps in ("add", WARPS), ("small", 32), ("other", 64):
            kernel = row(run, name)
            self.assertEqual(kernel["launches"], 20)
            self.assertIn(counted(kernel), range(3, 20))
            self.assertEqual(value(kernel, "waves"), (warps, "measured"))
            self.assertEqual(value(kernel, "instructions"), (20 * warps, "measured"))
        self.assertEqual([n for n in run["notices"] if n["level"] != "info"], [])

    @counts
    def test_passes_take_turns_with_a_fresh_profiler_each(self):
        metrics = "waves,lts__t_sectors_lookup_hit.sum,lts__t_sectors_lookup_miss.sum,lts__t_sectors.sum"
        plan = self.json("plan", "--arch", "gh100", "-e", metrics + ",lts__t_requests.sum")
        self.assertGreater(len(plan["passes"]), 1)
        kernel = row(self.play("times=60 run=add", "-e", metrics + ",lts__t_requests.sum"), "add")
        self.assertEqual([kernel["metrics"][name]["value"] for name in metrics.split(",")],
                         [WARPS, ITEMS // 8, ITEMS // 8, ITEMS // 4])

    @counts
    def test_more_launches_than_one_window_holds(self):
        kernel = row(self.play("times=2500 run=add", "--per-kernel", "all", "-e", "waves"), "add")
        self.assertEqual((kernel["launches"], counted(kernel), value(kernel, "waves")),
                         (2500, 2500, (WARPS, "measured")))

    def test_threads_lose_no_launch(self):
        run = self.play("threads=8 times=500 run=add items=1024 run=small")
        for name, warps in ("add", WARPS), ("small", 32):
            self.assertEqual(row(run, name)["launches"], 4000)
            if counted(row(run, name)):
                self.assertEqual(value(row(run, name), "waves"), (warps, "measured"))

    def test_a_refused_launch_is_no_launch(self):
        run = self.play("times=3 run=add block=2048 run=wide block=256 run=add")
        self.assertEqual([(k["name"], k["launches"]) for k in run["kernels"]], [("add", 6)])
        self.assertNotIn("launches-lost", notices(run))

    def test_captured_launches_run_only_with_their_graph(self):
        run = self.play("run=before capture run=first items=1024 run=second end times=20 graph")
        self.assertEqual({k["name"]: k["launches"] for k in run["kernels"]},
                         {"before": 1, "first": 20, "second": 20, "graph 1": 20})

    @counts
    def test_a_graph_is_counted_as_a_whole(self):
        run = self.play("capture run=first items=1024 run=second end times=20 graph")
        self.assertEqual(value(row(run, "graph 1"), "waves"), (WARPS + 32, "measured"))
        self.assertEqual(value(row(run, "first"), "waves"), (None, "not_collected"))

    def test_nothing_waits_while_a_collective_waits_for_this_process(self):
        run = self.play("peer=ncclKernel_AllReduce run=add release sync items=1024 run=small")
        self.assert_timed_only(run, 1)
        self.assertEqual(counted(row(run, "ncclKernel_AllReduce")), 0)

    @counts
    def test_counting_goes_on_after_a_collective_and_a_reset(self):
        run = self.play("peer=ncclKernel release run=add reset items=1024 run=small")
        self.assertEqual([value(row(run, name), "waves")[0] for name in ("add", "small")], [WARPS, 32])

    def test_a_crash_keeps_what_a_wait_has_seen_end(self):
        for wait in "sync", "event", "copy=64":
            run = self.play(f"times=30 run=add {wait} raise=9", status=137)
            self.assertEqual(row(run, "add")["launches"], 30, wait)

    def test_a_hung_kernel_is_ended_and_what_came_before_is_kept(self):
        run = self.play("times=30 run=add sync times=1 hang=stuck sync", "--per-kernel", "0",
                        "--timeout", "3s", status=124)
        self.assertEqual(row(run, "add")["launches"], 30)

    def test_late_records_keep_the_filters_decision(self):
        run = self.play("times=3000 run=add sync run=other", "-k", "add", "--skip", "100", "--count",
                        "2000", way="late")
        self.assertEqual([(k["name"], k["launches"]) for k in run["kernels"]], [("add", 2000)])

    def test_late_records_that_a_crash_loses_are_reported(self):
        run = self.play("times=30 run=add sync raise=9", "--per-kernel", "0", way="late", status=137)
        self.assertIn("30", notices(run)["launches-lost"])

    def test_dropped_records_are_reported(self):
        run = self.play("times=30 run=add", "--per-kernel", "0", way="dropping")
        self.assertEqual(row(run, "add")["launches"], 10)
        self.assertIn("records-dropped", notices(run))
        self.assertIn("20", notices(run)["launches-lost"])

    @counts
    def test_a_refusal_leaves_times_and_no_false_count(self):
        for way, code in ("no-permission", "no-permission"), ("busy", "counters-busy"):
            run = self.play("times=30 run=add", way=way)
            self.assert_timed_only(run, 30)
            self.assertIn(code, notices(run))

    def test_another_subscriber_leaves_times(self):
        run = self.play("times=30 run=add", way="subscribed")
        self.assert_timed_only(run, 30)
        self.assertIn("another tool", notices(run)["counters-busy"])

    @counts
    def test_ranges_that_do_not_match_the_launches_are_credited_to_none(self):
        run = self.play("times=30 run=add", way="extra-range")
        self.assert_timed_only(run, 30)
        self.assertIn("ranges-differ", notices(run))

    def test_a_trace_links_launches_and_copies_to_their_calls(self):
        self.gputally("trace", "--backend", "nvidia", "-f", "chrome", "-o", "trace.json", "--", SCRIPT,
                      "times=3", "run=add", "copy=4096")
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        work = [(e["name"], e["args"]["call"]) for e in events if "call" in e.get("args", {})]
        self.assertEqual(work, [("add", "cuLaunchKernel")] * 3 + [("copy device to host", "cuMemcpyDtoH")])
