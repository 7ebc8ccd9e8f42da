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

    def test_other_code_under_one_name_is_another_row(self):
        script = ("module=first times=2 run=k module=second times=3 run=k registers=64 times=4 run=k "
                  "registers=24 module=first times=5 run=k capture times=1 run=k end graph")
        for options in (), ("--per-kernel", "0"):
            rows = [k for k in self.play(script, *options)["kernels"] if k["name"] == "k"]
            self.assertCountEqual([(k["launches"], k["registers"]) for k in rows], [(8, 24), (3, 24), (4, 64)])
            table = self.gputally("report").stdout
            for kernel in rows:
                self.assertIn(kernel["code"], table)
        self.assertEqual(row(self.json("report", "--by", "kernel"), "k")["launches"], 15)

    def test_a_pivot_mixes_no_two_codes(self):
        for name, script in ("a", "module=a run=k"), ("b", "module=b work=3 run=k"), ("c", "module=c block=64 run=k"):
            self.play(script, "--per-kernel", "0")
            self.gputally("report", "-o", f"{name}.gtally")
        self.play("module=a run=k module=b work=3 run=k", "--per-kernel", "0")
        self.gputally("report", "-o", "both.gtally")

        def lines(*names):
            pivot = self.json("report", *(f"{name}.gtally" for name in names), "--pivot", "group_size")
            return sorted([cell["value"] // 10000 for cell in kernel["metrics"]["time"]]
                          for kernel in pivot["pivot"]["kernels"])

        self.assertEqual(lines("both"), [[1], [3]])
        self.assertEqual(lines("a", "b"), [[1], [3]])
        # A sweep may build its kernel anew for each step.
        self.assertEqual(lines("b", "c"), [[1, 3]])

    @counts
    def test_totals_of_varying_work(self):
        courses = {"warms_up": [1] * 12 + [20] * 60, "grows": range(1, 81), "alternates": [1, 16] * 40,
                   "is_rarely_large": ([1] * 24 + [100]) * 4}
        run = self.play(" ".join(f"work={work} run={name} sync" for name, works in courses.items() for work in works))
        for name, works in courses.items():
            with self.subTest(name):
                value, truth = row(run, name)["metrics"]["dram_read_bytes"], 8 * ITEMS * sum(works)
                self.assertAlmostEqual(value["total"] / truth, 1, delta=0.05)
                self.assertLessEqual(abs(value["total"] - truth), len(works) * value.get("margin", 0))

    @counts
    def test_no_launch_runs_alone_while_the_program_times_it(self):
        """The stand-in's time between two events is the number of launches that did."""
        script = "times=3 run=before start times=30 run=timed run=before stop run=after start run=after stop"
        run = self.play(script)
        self.assertEqual(self.last.stdout.split(), ["0", "0"])
        self.assertEqual([value(row(run, name), "waves")[0] for name in ("before", "timed", "after")],
                         [WARPS, None, WARPS])
        self.assertIn("--mode exact", row(run, "timed")["metrics"]["waves"]["why"])
        self.assertEqual(row(run, "timed")["time_ns"]["timed"], 30)
        run = self.play(script, "--mode", "exact")
        self.assertNotEqual(self.last.stdout.split()[0], "0")
        self.assertEqual(value(row(run, "timed"), "waves"), (WARPS, "measured"))

    @counts
    def test_an_event_that_takes_no_time_is_no_timer(self):
        self.assertEqual(value(row(self.play("event run=add event"), "add"), "waves"), (WARPS, "measured"))

    @counts
    def test_a_mig_instance_is_counted_and_never_sampled(self):
        run = self.play("times=30 run=add", way="mig")
        self.assertEqual((run["run"]["mode"], value(row(run, "add"), "waves")), ("exact", (WARPS, "measured")))
        for way in "mig", "":
            told = notices(self.play("times=30 run=add", "--mode", "sample", way=way)).values()
            self.assertEqual(any("MIG instance cannot be sampled" in text for text in told), way == "mig")
