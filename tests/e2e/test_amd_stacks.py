"""The AMD back end on the installs and machines that people have: wheels, partitions, sleeping GPUs."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import harness
import rocm
from harness import notices, row

RUNTIME = {"LD_LIBRARY_PATH": str(rocm.STANDIN / "runtime")}
LONG_KERNELS = "ns=60000000 times=2 run=k sync"


def metric(run, name, kernel="k", **fields):
    return row(run, kernel, **fields)["metrics"][name]


def findings(case, machine, status=0):
    report = case.json("doctor", "--sysfs", machine.sysfs, "--timeout", "60s", "-f", "json", status=status)
    return {finding["code"]: finding for finding in report["findings"]}


class Wheels(rocm.Case):
    """The machine has no ROCm of its own, unless a test says so."""

    def wheel(self, package="torch", packages="venv/lib/python3.12/site-packages", suffix="", **options):
        self.install("gfx942", **options)
        del self.environment["ROCM_PATH"]
        sdk = self.folder / packages / package / f"lib/librocprofiler-sdk.so{suffix}"
        sdk.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(rocm.STANDIN / "70/lib/librocprofiler-sdk.so", sdk)
        self.python = self.folder / "venv/bin/python3"
        if not self.python.exists():
            self.python.parent.mkdir(parents=True, exist_ok=True)
            self.python.symlink_to(rocm.SCRIPT)
        return sdk

    def run_python(self, options, steps="times=4 run=k", before=(), **more):
        return self.stat("--sysfs", self.machine.sysfs, *options.split(), "--", *before, self.python,
                         *steps.split(), **more)

    def test_pytorchs_sdk_has_no_definitions_and_counts_with_ours(self):
        for release in ("7.2", "7.14"):
            with self.subTest(release):
                self.wheel(release=release)
                self.assertEqual(row(self.run_python("--per-kernel 0"), "k")["time_ns"]["median"], 10000)
                run = self.run_python("-e waves,dram_read_bytes,MeanOccupancyPerCU")
                self.assertEqual([metric(run, name)["value"] for name in ("waves", "dram_read_bytes")],
                                 [16384, 8 << 20])
                self.assertGreater(metric(run, "MeanOccupancyPerCU")["value"], 0)

    def test_the_sampler_uses_the_wheels_sdk_and_runtime(self):
        sdk = self.wheel()
        (sdk.parent / "libhsa-runtime64.so").symlink_to(rocm.STANDIN / "runtime/libhsa-runtime64.so.1")
        waves = metric(self.run_python("-e waves --mode sample", LONG_KERNELS), "waves")
        self.assertAlmostEqual(waves["value"] / 16384, 1, delta=max(0.25, waves.get("error") or 0))

    def test_therocks_sdk_has_a_numbered_name_and_its_own_definitions(self):
        sdk = self.wheel("_rocm_sdk_core", suffix=".1", release="10.0")
        shutil.copytree(rocm.STANDIN / "70/share", sdk.parent.parent / "share")
        self.assertEqual(metric(self.run_python("-e waves"), "waves")["value"], 16384)

    def test_the_wheel_is_found_behind_a_launcher_and_in_the_users_packages(self):
        self.wheel()
        path = f"{self.python.parent}:{os.environ['PATH']}"
        self.assertEqual(metric(self.run_python("-e waves", before=["env"], env={"PATH": path}), "waves")["value"],
                         16384)
        shutil.rmtree(self.folder / "venv")
        self.wheel(packages="home/.local/lib/python3.12/site-packages")
        run = self.run_python("-e waves", env={"HOME": str(self.folder / "home")})
        self.assertEqual(metric(run, "waves")["value"], 16384)

    def test_the_working_folders_environment_is_loaded_for_uv_alone(self):
        self.wheel(packages=".venv/lib/python3.12/site-packages")
        self.assertIn("sdk-missing", notices(self.profile("-e waves", "run=k")))
        self.python = self.python.rename(self.folder / "uv")
        self.assertEqual(metric(self.run_python("-e waves"), "waves")["value"], 16384)

    def test_a_wheel_that_was_not_foreseen_overrules_the_systems_sdk(self):
        sdk = self.wheel(packages="elsewhere", release="7.14")
        run = self.run_python("-e waves", env={"ROCM_PATH": str(rocm.STANDIN / "70"), "STANDIN_STARTED_SDK": str(sdk)})
        self.assertEqual(metric(run, "waves")["value"], 16384)

    def test_a_program_linked_to_rocm_does_not_get_the_active_environments_sdk(self):
        self.wheel().write_text("not a library")
        run = self.profile("-e waves", "run=k", env={"PATH": f"{self.python.parent}:{os.environ['PATH']}",
                                                     "ROCM_PATH": str(rocm.STANDIN / "70")})
        self.assertEqual(metric(run, "waves")["value"], 16384)

    def test_an_old_sdk_without_definitions_still_times(self):
        self.install(release="6.4")
        shutil.copytree(rocm.STANDIN / "63/lib", self.folder / "bare/lib")
        self.environment["ROCM_PATH"] = str(self.folder / "bare")
        run = self.profile("-e waves", "run=k")
        self.assertEqual((row(run, "k")["time_ns"]["median"], metric(run, "waves")["value"]), (10000, None))
        self.assertIn("definitions", notices(run)["sdk-incomplete"])
        self.assertEqual(findings(self, self.machine, status=1)["sdk-incomplete"]["level"], "error")

    def test_a_chip_that_the_sdk_has_no_definitions_for_gets_ours(self):
        self.install("gfx942", "gfx1100")
        shutil.copytree(rocm.STANDIN / "70", self.folder / "rocm")
        for file in (self.folder / "rocm/share/rocprofiler-sdk").iterdir():
            file.write_text(file.read_text().replace(" gfx1100 ", " gfx11 gfx11000 "))
        run = self.profile("-e waves", "run=k gpu=1 run=k", env={"ROCM_PATH": str(self.folder / "rocm")})
        self.assertEqual([metric(run, "waves", device=device)["value"] for device in (0, 1)], [16384, 32768])


class Partitions(rocm.Case):
    def eight(self, release):
        self.install(*["gfx942"] * 8, release=release).partition(8)
        return self.machine

    def waves(self, run):
        keys = {device["index"]: device["key"] for device in run["devices"]}
        return {keys[kernel["device"]]: kernel["metrics"]["waves"] for kernel in run["kernels"]}

    def test_rocm_72_times_the_partitions_that_it_would_abort_on(self):
        machine = self.eight("7.2")
        waves = self.waves(self.profile("-e waves", "run=k gpu=61 run=k gpu=63 run=k"))
        self.assertEqual({key: each["value"] for key, each in waves.items()},
                         {"0000:03:00.0": 16384, "0000:0a:00.5": 16384, "0000:0a:00.7": None})
        self.assertIn("63", waves["0000:0a:00.7"]["why"])
        self.assertIn("63", findings(self, machine)["node-too-high"]["text"])

    def test_later_releases_count_on_all_of_them(self):
        self.eight("7.14")
        self.assertEqual(self.waves(self.profile("-e waves", "gpu=63 run=k"))["0000:0a:00.7"]["value"], 16384)


class Apus(rocm.Case):
    def test_an_npu_beside_the_gpu_does_not_abort_rocm_72(self):
        self.install("gfx1100", faults="npu")
        self.assertEqual(metric(self.profile("-e waves", "run=k"), "waves")["value"], 32768)
        run = self.profile("-e waves --mode sample", LONG_KERNELS, env=RUNTIME)
        self.assertGreater(metric(run, "waves")["value"], 0)

    def test_each_is_counted_whether_or_not_the_sdk_defines_it(self):
        for chip, release in (("gfx1103", "7.2"), ("gfx1151", "7.14"), ("gfx1250", "10.0")):
            with self.subTest(chip):
                self.install(chip, release=release)
                waves = metric(self.profile("-e waves", "run=k"), "waves")
                self.assertEqual(waves["value"], 32768, waves)


class SleepingGpu(rocm.Case):
    def asleep(self):
        machine = self.install(faults="asleep")
        (machine.sysfs / "class/drm/renderD128/device/power_dpm_force_performance_level").unlink()
        return machine

    def test_its_clocks_are_held_for_sampling(self):
        self.asleep()
        run = self.profile("--mode sample -d 0 -e l2_hits", LONG_KERNELS, env=RUNTIME)
        self.assertEqual(run["devices"][0]["properties"]["clock_state"], "profile_standard")
        self.assertGreater(metric(run, "l2_hits")["value"], 0)

    def test_doctor_knows_its_clocks(self):
        self.assertIn("clocks-needed", findings(self, self.asleep()))


class Privilege(rocm.Case):
    def machine_with(self, paranoid, capabilities=0, faults=""):
        machine = self.install("gfx90a", faults=faults)
        machine.write("proc/sys/kernel/perf_event_paranoid", f"{paranoid}\n")
        machine.write("proc/self/status", f"Name:\tgputally\nCapEff:\t{capabilities:016x}\n")
        return machine

    def watch(self):
        done = self.gputally("watch", "--sysfs", self.machine.sysfs, "-e", "waves,l2_hits", "--duration", "100ms",
                             "--interval", "50ms", "-f", "json", env=RUNTIME)
        return done.stdout + done.stderr

    def test_samples_have_the_programs_sq_counters_without_it(self):
        self.machine_with(4)
        run = self.profile("--mode sample -e waves", LONG_KERNELS, env=RUNTIME)
        waves = metric(run, "waves")
        self.assertAlmostEqual(waves["value"] / 16384, 1, delta=max(0.25, waves.get("error") or 0))
        self.assertEqual(row(run, "k")["time_ns"]["max"], 60000000)

    def test_sq_is_not_believed_in_samples_of_a_program_outside_rocm(self):
        self.machine_with(4)
        self.profile("--mode sample -e waves,l2_hits", LONG_KERNELS, env=RUNTIME)
        self.gputally("report", "-o", "run.gtally")
        with closing(sqlite3.connect(self.folder / "run.gtally")) as file, file:
            file.execute("UPDATE sources SET backend = 'vulkan'")
        run = self.json("report", "run.gtally")
        self.assertEqual([metric(run, name)["state"] for name in ("waves", "l2_hits")], ["suspect", "estimated"])

    def test_watch_leaves_out_what_it_would_read_as_zero(self):
        self.machine_with(4)
        said = self.watch()
        self.assertRegex(said, r"waves is left out: .*perf_event_paranoid is 4")
        self.assertNotIn("l2_hits is left out", said)
        self.machine_with(4, 1 << 38, "perfmon")
        self.assertNotIn("left out", self.watch())

    def test_doctor_names_the_cause_and_the_remedy(self):
        finding = findings(self, self.machine_with(4))["sq-needs-privilege"]
        self.assertIn("perf_event_paranoid is 4", finding["text"])
        self.assertIn("sysctl kernel.perf_event_paranoid=2", finding["remedy"])
        for paranoid, capabilities in ((2, 0), (4, 1 << 38), (4, 1 << 21)):
            self.assertNotIn("sq-needs-privilege", findings(self, self.machine_with(paranoid, capabilities)))

    def test_the_kernels_own_driver_needs_the_capability_and_a_new_kfd(self):
        for capabilities, faults, cause in ((0, "", "CAP_PERFMON"), (1 << 38, "old-kfd", "1.17"), (1 << 38, "", None)):
            machine = self.machine_with(2, capabilities, faults)
            (machine.sysfs / "module/amdgpu/version").unlink()
            finding = findings(self, machine).get("sq-needs-privilege")
            self.assertIn(cause, finding["text"]) if cause else self.assertIsNone(finding)


class Interval(rocm.Case):
    def test_the_reported_interval_is_the_one_achieved(self):
        self.install("gfx90a", faults="slow-read")
        run = self.profile("--mode sample -e l2_hits", LONG_KERNELS, env=RUNTIME)
        self.assertGreaterEqual(int(run["run"]["settings"]["interval_ns"]), 4000000)
        self.assertNotIn("interval of 1.00 ms", notices(run)["sample-coverage"])

    def test_no_sample_is_lost_when_a_register_wraps(self):
        self.install(faults="near-wrap")
        run = self.profile("--mode sample -d 0 -e SQ_WAVES", "ns=50000000 run=k sync sleep=10", env=RUNTIME)
        self.assertEqual(float(run["run"]["settings"]["sampled_share"]), 1)

    def test_an_interval_in_which_a_register_could_wrap_twice_gives_no_value(self):
        self.install()
        run = self.profile("--mode sample -d 0 -e SQ_WAVE_CYCLES --interval 50ms", LONG_KERNELS, env=RUNTIME)
        self.assertIsNone(metric(run, "SQ_WAVE_CYCLES")["value"])
        self.assertIn("shorter --interval", metric(run, "SQ_WAVE_CYCLES")["why"])

    def test_every_release_is_read_without_a_slow_flush(self):
        for release in ("6.3", "6.4", "10.0"):
            self.install("gfx942", release=release)
            run = self.profile("--mode sample -e l2_hits,l2_misses", "ns=30000000 run=k sync", env=RUNTIME)
            self.assertGreater(metric(run, "l2_hits")["value"], 0, run["notices"])


class OtherPrograms(rocm.Case):
    def add_queue(self, pid, gpu_id):
        self.machine.write(f"sys/class/kfd/kfd/proc/{pid}/queues/0/gpuid", str(gpu_id))

    def test_the_programs_own_queues_and_other_gpus_users_mark_nothing(self):
        self.install("gfx90a", "gfx90a", faults="kfd-proc")
        self.add_queue(4000001, 50001)
        run = self.profile("-e waves", "run=k sync sleep=1200")
        self.assertEqual((metric(run, "waves")["state"], "other-programs" in notices(run)), ("measured", False))

    def test_a_process_with_a_queue_on_the_gpu_is_named(self):
        self.install("gfx90a", faults="kfd-proc")
        self.add_queue(4000001, 50000)
        run = self.profile("-e waves", "run=k")
        self.assertEqual(metric(run, "waves")["state"], "estimated")
        self.assertIn("4000001", notices(run)["other-programs"])
        self.assertEqual(row(run, "k")["time_ns"]["state"], "measured")

    def test_one_that_comes_later_is_seen_too(self):
        machine = self.install("gfx90a", faults="kfd-proc")
        process = self.start("stat", "--sysfs", machine.sysfs, "-e", "waves", "--", rocm.SCRIPT,
                             "run=k", "sync", "touch=ready", "await=go", "sleep=1200", "run=k")
        harness.wait_until((self.folder / "ready").exists)
        self.add_queue(4000001, 50000)
        (self.folder / "go").touch()
        process.communicate()
        self.assertEqual(metric(self.json("report"), "waves")["state"], "estimated")

    def test_a_gpu_that_is_busy_already_or_drives_a_display(self):
        machine = self.install()
        machine.write("sys/bus/pci/devices/0000:03:00.0/drm/card1/card1-DP-1/enabled", "enabled\n")
        run = self.profile("-e waves", "run=k")
        self.assertEqual(metric(run, "waves")["state"], "measured")
        self.assertIn("display", notices(run)["drives-display"])
        machine.write("sys/bus/pci/devices/0000:03:00.0/gpu_busy_percent", "40\n")
        run = self.profile("-e waves", "run=k")
        self.assertEqual(metric(run, "waves")["state"], "estimated")
        self.assertIn("40%", notices(run)["other-programs"])
        self.assertFalse({"other-programs", "drives-display"} & set(notices(self.profile("--per-kernel 0", "run=k"))))

    def test_the_default_table_says_that_the_clocks_were_changed(self):
        machine = self.install()
        table = self.gputally("stat", "--sysfs", machine.sysfs, "--", rocm.SCRIPT, "run=k").stderr
        self.assertIn("were held at profile_standard", " ".join(table.split()))


class Pauses(rocm.Case):
    def test_a_trace_has_roctxs_pause_and_resume(self):
        machine = self.install()
        self.gputally("trace", "--sysfs", machine.sysfs, "-o", "t.json", "-f", "json", "--", rocm.SCRIPT,
                      "pause", "run=k", "resume")
        ranges = json.loads((self.folder / "t.json").read_text())["trace"]["ranges"]
        self.assertEqual({each["name"] for each in ranges}, {"roctxProfilerPause", "roctxProfilerResume"})
