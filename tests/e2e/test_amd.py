"""The AMD back end, on the stand-in ROCm."""

import json
import os
import random
import shutil
import signal
import sqlite3
import struct
import time

import harness
import rocm
from harness import notices, row

XTX = "-e FETCH_SIZE,WRITE_SIZE,SQ_WAVES"
# For 2^20 work items.
EXPECTED = {"FETCH_SIZE": 8192, "WRITE_SIZE": 4096, "SQ_WAVES": 32768}


def values(kernel):
    return {name: metric["value"] for name, metric in kernel["metrics"].items()}


def states(kernel):
    return {name: metric["state"] for name, metric in kernel["metrics"].items()}


def clock_state(run):
    return run["devices"][0]["properties"]["clock_state"]


class TheDesktop(rocm.Case):
    """The five ways in which rocprofv3 fails on an RX 7900 XTX beside an integrated GPU."""

    def test_1_the_integrated_gpu_is_skipped_and_its_kernels_timed(self):
        self.install()
        run = self.profile(XTX, "times=4 run=big gpu=1 run=small")
        self.assertEqual(values(row(run, "big")), EXPECTED)
        self.assertIn("gfx1036", notices(run)["device-skipped"])
        small = row(run, "small", device=1, launches=4)
        self.assertEqual(small["time_ns"]["median"], 10000)
        self.assertEqual(set(states(small).values()), {"unsupported"})

    def test_2_sizes_take_two_passes_on_every_release(self):
        for release in rocm.RELEASES:
            with self.subTest(release):
                self.install(release=release)
                run = self.profile(XTX, "times=20 run=often times=1 run=once")
                self.assertEqual(run["run"]["passes"], 2)
                self.assertNotIn("pass-split", notices(run))
                often = row(run, "often", launches=20, work_items=[1 << 20, 1, 1], group_size=[256, 1, 1])
                self.assertEqual(values(often), EXPECTED)
                self.assertIn(often["metrics"]["FETCH_SIZE"]["counted"], range(2, 10))
                missed = [metric for name, metric in row(run, "once")["metrics"].items()
                          if name != "SQ_WAVES" and metric["state"] != "measured"]
                self.assertEqual([metric["state"] for metric in missed], ["not_collected"])
                self.assertIn("--passes rerun", missed[0]["why"])

    def test_2_rerun_gets_both_for_a_kernel_launched_once(self):
        self.install()
        run = self.profile(XTX + " --passes rerun", "run=once")
        self.assertEqual(values(row(run, "once", launches=1)), EXPECTED)

    def test_3_a_hang_past_sigterm_ends_and_keeps_what_it_had(self):
        self.install()
        run = self.profile("-e SQ_WAVES --stall 1s --grace 50ms", "run=good sync run=hangs sync", status=124)
        self.assertEqual(run["run"]["ended"]["how"], "stall")
        self.assertEqual(values(row(run, "good")), {"SQ_WAVES": 32768})
        self.assertIn("hangs", self.last.stderr + str(run["notices"]))
        self.assertFalse(self.machine.clocks_are_held())

    def test_3_a_crash_keeps_what_it_had(self):
        self.install()
        run = self.profile("-e SQ_WAVES", "times=12 run=good times=1 run=crashes sync",
                           status=128 + signal.SIGABRT)
        self.assertEqual(values(row(run, "good", launches=12)), {"SQ_WAVES": 32768})
        self.assertIn("launches-lost", notices(run))

    def test_4_gated_counters_are_suspect_and_stable_clocks_cure_them(self):
        self.install()
        gated = row(self.profile("-e l2_hits,l2_hit_rate,waves --clocks leave", "run=k"), "k")
        self.assertEqual(states(gated)["waves"], "measured")
        hits = gated["metrics"]["l2_hits"]
        self.assertEqual((hits["state"], hits["value"], hits["raw"]), ("suspect", None, 0))
        self.assertIn("--clocks stable", hits["why"])
        self.assertIsNone(values(gated)["l2_hit_rate"])
        cured = row(self.profile("-e l2_hits,l2_hit_rate", "run=k"), "k")
        self.assertEqual(values(cured), {"l2_hits": 294912, "l2_hit_rate": 75})

    def test_5_times_at_other_clocks_are_marked(self):
        self.install()
        stable = self.profile("-e l2_hits", "run=k")
        self.assertEqual(clock_state(stable), "profile_standard")
        self.assertIn("do not compare", notices(stable)["clocks-stable"])
        self.assertEqual(clock_state(self.profile("--per-kernel 0", "run=k")), "auto")


class Clocks(rocm.Case):
    def test_the_state_ends_with_gputally_even_at_sigkill(self):
        machine = self.install()
        process = self.start("stat", "--sysfs", machine.sysfs, "--", rocm.SCRIPT, "run=k", "touch=ready", "await=go")
        harness.wait_until((self.folder / "ready").exists)
        self.assertEqual([machine.clocks_are_held(gpu) for gpu in (0, 1)], [True, False])
        process.kill()
        harness.wait_until(lambda: not machine.clocks_are_held())
        (self.folder / "go").touch()
        process.communicate()

    def test_a_kill_at_any_moment_leaves_the_clocks_as_they_were(self):
        machine, chance, were_held = self.install(), random.Random(1), 0
        for number in range(int(os.environ.get("GT_TEST_KILLS", 8))):
            process = self.start("stat", "--sysfs", machine.sysfs, "--", rocm.SCRIPT, "run=k", "await=never")
            if number % 2:
                harness.wait_until(machine.clocks_are_held)
            time.sleep(chance.choice([0.005, 0.05]) * chance.random())
            were_held += machine.clocks_are_held()
            process.kill()
            process.communicate(timeout=60)
            harness.wait_until(lambda: not machine.clocks_are_held())
        self.assertGreater(were_held, 0)

    def test_auto_asks_only_where_counters_need_it(self):
        self.install("gfx90a", "gfx1100")
        run = self.profile("-e l2_hits", "run=k")
        self.assertEqual((clock_state(run), "clocks-stable" in notices(run)), ("auto", False))
        self.assertEqual(clock_state(self.profile("--clocks stable", "run=k")), "profile_standard")

    def test_a_level_set_by_hand_is_left_unless_asked(self):
        self.install().set_level("manual")
        run = self.profile("-e l2_hits", "run=k")
        self.assertEqual((clock_state(run), states(row(run, "k"))), ("manual", {"l2_hits": "suspect"}))
        self.assertIn("clocks-left", notices(run))
        run = self.profile("-e l2_hits --clocks stable", "run=k")
        self.assertEqual(values(row(run, "k")), {"l2_hits": 294912})
        self.assertIn("echo manual | sudo tee", notices(run)["clocks-stable"])

    def test_a_refusal_names_the_command(self):
        self.install(faults="old-kernel")
        run = self.profile("-e l2_hits", "run=k")
        self.assertIn("echo profile_standard | sudo tee /sys/class/drm/renderD128/device/"
                      "power_dpm_force_performance_level", notices(run)["clocks-refused"])
        self.assertEqual(states(row(run, "k")), {"l2_hits": "suspect"})

    def test_another_program_holds_the_clocks(self):
        with self.install().hold_clocks():
            self.assertIn("another program", notices(self.profile("-e waves", "run=k"))["clocks-refused"])

    def test_a_true_zero_at_a_stable_level_is_measured(self):
        self.install().set_level("profile_peak")
        run = self.profile("-e SQ_INSTS_LDS", "run=k")
        self.assertEqual((clock_state(run), values(row(run, "k"))), ("profile_peak", {"SQ_INSTS_LDS": 0}))

    def test_a_level_that_ends_during_the_run_spoils_the_counts(self):
        machine = self.install()
        machine.set_level("profile_standard")
        process = self.start("stat", "--sysfs", machine.sysfs, "-e", "l2_hits", "--", rocm.SCRIPT,
                             *"run=k sync touch=ready await=go run=k".split())
        harness.wait_until((self.folder / "ready").exists)
        machine.set_level("auto")
        (self.folder / "go").touch()
        process.communicate()
        run = self.json("report")
        self.assertEqual((clock_state(run), states(row(run, "k"))), ("changed", {"l2_hits": "suspect"}))


class Windows(rocm.Case):
    """The stand-in makes a kernel that runs alone take 15 us for 10, and aborts at an unsafe switch."""

    def test_counting_stops_between_windows_and_catches_a_late_kernel(self):
        self.install(faults="slow-handler")
        run = self.profile("-e waves --per-kernel 2", "times=12 run=early times=1 run=late")
        time = row(run, "early")["time_ns"]
        self.assertEqual((time["timed"], time["max"], time["serialised"]), (10, 10000, False))
        late = row(run, "late")
        self.assertEqual((values(late), late["time_ns"]["serialised"]), ({"waves": 32768}, True))

    def test_threads_switch_safely(self):
        self.install()
        steps = "threads=4 times=25 " + " ".join(f"run=k{i}" for i in range(12))
        for kernel in self.profile("-e waves --per-kernel 3", steps)["kernels"]:
            self.assertEqual((kernel["launches"], kernel["metrics"]["waves"]["counted"]), (100, 3))

    def test_a_collective_never_runs_alone(self):
        self.install()
        run = self.profile("-e waves --per-kernel all", "run=a run=ncclDevKernel_AllReduce run=a")
        self.assertEqual(row(run, "ncclDevKernel_AllReduce")["time_ns"]["max"], 10000)
        self.assertEqual(row(run, "a")["metrics"]["waves"]["counted"], 2)

    def test_a_kernel_that_waits_for_the_host_does_not_hang_it(self):
        self.install()
        run = self.profile("-e waves -k wanted", "hold=waiter run=wanted release")
        self.assertIn("did not end in time", row(run, "wanted")["metrics"]["waves"]["why"])

    def test_an_unknown_runtime_stays_serialised_and_says_so(self):
        self.install(faults="new-hsa")
        run = self.profile("-e waves --per-kernel 2", "times=6 run=k")
        self.assertIn("always-serialised", notices(run))
        self.assertEqual(values(row(run, "k")), {"waves": 32768})
        self.assertTrue(row(run, "k")["time_ns"]["serialised"])

    def test_filters(self):
        self.install("gfx90a", "gfx942")
        run = self.profile("-e waves -d 1 -k ^b$ --skip 2 --count 3 --per-kernel all", "times=9 run=b gpu=1 run=a run=b")
        (kernel,) = run["kernels"]
        self.assertEqual((kernel["name"], kernel["device"], kernel["launches"]), ("b", 1, 3))
        self.assertEqual(kernel["metrics"]["waves"]["counted"], 3)


class Counters(rocm.Case):
    def test_gpus_of_different_kinds(self):
        self.install("gfx942", "gfx1100", "gfx90a", "gfx1100")
        run = self.profile("-e dram_read_bytes,waves,cycles",
                           "times=4 " + " ".join(f"gpu={gpu} run=_Z4copyPd" for gpu in range(4)))
        for device, wave in enumerate((64, 32, 64, 32)):
            self.assertEqual(values(row(run, "copy", device=device)),
                             {"dram_read_bytes": 8 << 20, "waves": (1 << 20) // wave, "cycles": 30000})

    def test_processes_that_share_a_gpu(self):
        machine = self.install("gfx90a", "gfx90a")

        def waves(options, second):
            line = (f"{rocm.SCRIPT} run=a sync touch=one await=two run=a & "
                    f"{rocm.SCRIPT} await=one {second} sync touch=two; wait; rm one two")
            run = self.stat("--sysfs", machine.sysfs, "-e", "waves", *options, "--", "sh", "-c", line)
            return states(row(run, "a"))["waves"]

        self.assertEqual(waves([], "run=b"), "suspect")
        self.assertEqual(waves(["--never-count", "b"], "run=b"), "estimated")
        self.assertEqual(waves([], "gpu=1 run=b"), "measured")

    def test_instances_are_put_in_order(self):
        self.install("gfx942")
        self.profile("-e SQ_WAVES", "items=33024 run=k")
        self.gputally("report", "-o", "run.gtally")
        with sqlite3.connect(self.folder / "run.gtally") as run:
            self.assertEqual(run.execute("select dimensions from counters").fetchall(), [("XCC=8 INSTANCE=16",)])
            (readings,) = run.execute("select readings from launches").fetchone()
            self.assertEqual(run.execute("select registers, shared_bytes, scratch_bytes from kernels").fetchone(),
                             (32, 1024, 48))
        self.assertEqual(struct.unpack("128d", readings[-128 * 8:]), (8,) + (4,) * 127)

    def test_sums_survive_faulty_dimensions(self):
        for release, fault in (("6.2", "same-ids"), ("7.0", "few-announced")):
            with self.subTest(fault):
                self.install(release=release, faults=fault)
                self.assertEqual(values(row(self.profile(XTX, "times=2 run=k"), "k")), EXPECTED)

    def test_replay_rotates_and_says_so(self):
        self.install()
        self.assertEqual(values(row(self.profile(XTX + " --passes replay", "times=2 run=k"), "k")), EXPECTED)
        self.assertIn("cannot be replayed on gfx1100", self.last.stderr)

    def test_a_refused_pass_is_split(self):
        self.install(faults="narrow-l2")
        run = self.profile(XTX, "times=16 run=k")
        self.assertIn("pass-split", notices(run))
        fetch = row(run, "k")["metrics"]["FETCH_SIZE"]
        self.assertEqual((fetch["value"], fetch["state"]), (8192, "estimated"))

    def test_a_counter_that_the_sdk_lacks_costs_only_itself(self):
        self.install(faults="GL2C_HIT")
        kernel = row(self.profile("-e l2_hits,l2_misses", "run=k"), "k")
        self.assertEqual(states(kernel), {"l2_hits": "unsupported", "l2_misses": "measured"})

    def test_accumulators_need_rocm_7(self):
        for release, state in (("7.0", "measured"), ("6.4", "unsupported")):
            self.install("gfx942", release=release)
            kernel = row(self.profile("-e MeanOccupancyPerCU", "run=k"), "k")
            self.assertEqual(states(kernel), {"MeanOccupancyPerCU": state})


class Refusals(rocm.Case):
    """Each of these would abort the program if our tool were named to the SDK."""

    def refused(self, code, text, **options):
        run = self.profile("", "run=k exit=3", status=3, **options)
        self.assertIn(text, notices(run)[code])

    def test_an_unknown_interface_is_refused_by_name(self):
        self.install()
        for version, name in ((300, "0.3.0"), (700, "0.7.0"), (20000, "2.0.0")):
            self.refused("sdk-unknown", name, env={"STANDIN_VERSION": str(version)})
        self.refused("sdk-unknown", "its own rocprofiler-sdk 2.1.0", env={"STANDIN_OWN_SDK": "20100"})
        self.refused("sdk-unknown", "has no rocprofiler_create_profile_config", env={"STANDIN_VERSION": "600"})

    def test_an_sdk_that_cannot_serve(self):
        self.install()
        self.refused("sdk-missing", "apt install", env={"ROCM_PATH": "/nowhere"})
        (self.folder / "broken.so").write_text("not a library")
        self.refused("sdk-unloadable", "broken.so", env={"GPUTALLY_ROCPROFILER": "./broken.so"})
        self.refused("probe-failed", "crashed", env={"STANDIN_FAULTS": "crash-at-load"})

    def test_a_runtime_that_takes_no_tools(self):
        self.install(faults="no-register")
        self.refused("collector-not-loaded", "rocprofiler-register")

    def test_another_tool_has_the_counters(self):
        self.install(faults="other-tool")
        run = self.profile("", "run=k", env={"ROCP_TOOL_LIBRARIES": "other.so"})
        self.assertLessEqual({"counters-refused", "other-profiler"}, set(notices(run)))
        self.assertEqual(row(run, "k")["time_ns"]["median"], 10000)

    def test_findings_stay_out_of_other_programs_runs(self):
        machine = self.install()
        run = self.stat("--sysfs", machine.sysfs, "--", "true", env={"ROCM_PATH": "/nowhere"})
        self.assertEqual(list(notices(run)), ["no-gpu-api"])


class Sampling(rocm.Case):
    STEPS = "ns=60000000 times=2 run=big sync sleep=20 items=524288 run=small sync"

    def sample(self, options):
        return self.profile("--mode sample " + options, self.STEPS,
                            env={"LD_LIBRARY_PATH": str(rocm.STANDIN / "runtime")})

    def test_samples_are_shared_out_and_no_kernel_runs_alone(self):
        for release, metrics in (("6.2", "FETCH_SIZE"), ("7.2", "FETCH_SIZE,WRITE_SIZE")):
            with self.subTest(release):
                self.install(release=release)
                run = self.sample("-e " + metrics)
                self.assertEqual((run["run"]["mode"], clock_state(run)), ("sample", "profile_standard"))
                big = row(run, "big")
                self.assertEqual((big["time_ns"]["max"], big["time_ns"]["serialised"]), (60000000, False))
                for name, metric in big["metrics"].items():
                    self.assertEqual(metric["state"], "estimated", metric)
                    self.assertAlmostEqual(metric["value"] / EXPECTED[name], 1, delta=max(0.25, metric.get("error") or 0))

    def test_gated_samples_give_no_value(self):
        self.install()
        run = self.sample("-e l2_hits --clocks leave")
        self.assertEqual(values(row(run, "big")), {"l2_hits": None})
        self.assertIn("--clocks stable", notices(run)["clocks-gated"])


class Timeline(rocm.Case):
    STEPS = "start=epoch copy=4096 push=step times=3 run=inside pop mark=here stop run=outside sync"

    def test_calls_copies_and_ranges(self):
        for release in ("6.2", "7.2"):
            with self.subTest(release):
                machine = self.install(release=release)
                self.gputally("trace", "--sysfs", machine.sysfs, "-o", "t.json", "-f", "json", "--", rocm.SCRIPT,
                              *self.STEPS.split())
                trace = json.loads((self.folder / "t.json").read_text())["trace"]
                self.assertEqual({call["name"]: call["calls"] for call in trace["calls"]},
                                 {"hipLaunchKernel": 6, "hipMemcpy": 1, "hipDeviceSynchronize": 1,
                                  "hsa_signal_store_screlease": 1})
                self.assertEqual([(copy["name"], copy["bytes"]) for copy in trace["copies"]],
                                 [("copy host to device", 4096)])
                self.assertEqual(trace["linked_launches"], 6)
                self.assertEqual({each["name"].split("/")[-1] for each in trace["ranges"]}, {"epoch", "step", "here"})

    def test_a_range_filters_launches(self):
        self.install()
        run = self.profile("-e waves --range step", self.STEPS)
        self.assertEqual([(kernel["name"], kernel["launches"]) for kernel in run["kernels"]], [("inside", 3)])

    def test_roctx_is_preloaded_only_when_ranges_are_wanted(self):
        machine = self.install()
        shutil.copytree(rocm.STANDIN / "70", self.folder / "rocm")
        shutil.copy(self.environment["LD_PRELOAD"], self.folder / "rocm/lib/librocprofiler-sdk-roctx.so.1")
        for command, wanted in (("stat", False), ("trace", True)):
            done = self.gputally(command, "--sysfs", machine.sysfs, "--", "printenv", "LD_PRELOAD",
                                 env={"ROCM_PATH": str(self.folder / "rocm")})
            self.assertEqual("sdk-roctx" in done.stdout, wanted)
