"""Launches that --mode sample leaves untimed. PoCL passes for NVIDIA's driver, and the stand-in ROCm has the sampler."""

import json
import os
import signal
import sqlite3
from contextlib import closing, suppress

import rocm
from harness import OPENCL, WORKLOADS, notices, row, wait_until

# Past the second in which a new kernel is always timed, and into the first pause.
WARM = "vadd=200 nap=1100 vadd=10000 "


class Untimed(rocm.Case):
    def arguments(self, steps, *options, disguise=True):
        layer = f"{WORKLOADS}/libopencl-stand-in.so:" * disguise
        self.install()
        self.environment["LD_LIBRARY_PATH"] = str(rocm.STANDIN / "runtime")
        setting = f"LD_PRELOAD={WORKLOADS}/libsteady-clock.so OPENCL_LAYERS={layer}$OPENCL_LAYERS"
        return ["--sysfs", self.machine.sysfs, "--mode", "sample", "-e", "waves", *options, "--",
                "sh", "-c", f'{setting} exec "$@"', "sh", OPENCL, *steps.split()]

    def sample(self, steps, *options, disguise=True):
        return self.stat(*self.arguments(steps, *options, disguise=disguise))

    def assert_all_kept(self, run, name, launches):
        kernel = row(run, name, work_items=[1024, 1, 1])
        self.assertEqual((kernel["launches"], kernel["time_ns"]["sum"]), (launches, launches * 10000))
        self.assertLess(kernel["time_ns"]["timed"], launches)
        self.assertNotIn("launches-lost", notices(run))

    def test_every_launch_is_counted_and_the_sum_is_an_estimate(self):
        run = self.sample(WARM + "vadd=30000")
        self.assert_all_kept(run, "vadd", 40200)
        time = row(run, "vadd")["time_ns"]
        self.assertEqual((time["state"], time["min"], time["max"]), ("estimated", 10000, 10000))
        self.assertEqual(self.last.stdout, f"stamps {time['timed']}\n")
        self.assertIn(f"{40200 - time['timed']:,} launches", notices(run)["launches-untimed"])

    def test_a_guess_is_never_shown_as_a_launchs_time(self):
        timed = row(self.sample(WARM), "vadd")["time_ns"]["timed"]
        times = [each["time_ns"] for each in self.json("report", "--by", "launch")["kernels"]]
        untimed = [time for time in times if time["state"] != "measured"]
        self.assertEqual((len(times), len(untimed)), (10200, 10200 - timed))
        self.assertEqual({(time["state"], time["sum"]) for time in untimed}, {("not_collected", None)})
        self.assertIn("--per-kernel all", untimed[0]["why"])

    def test_rows_of_several_kernels_and_merged_runs_add_each_kernels_own_time(self):
        for name in "ab":
            self.sample("items=131072 scale items=1024 " + WARM)
            self.gputally("report", "-o", name + ".gtally")
        rows = self.json("report", "a.gtally", "b.gtally", "--by", "process")["kernels"]
        self.assertEqual([each["time_ns"]["sum"] for each in rows], [10200 * 10000 + 1000000] * 2)

    def test_each_way_to_wait_keeps_the_last_launches(self):
        for ending in "vadd=70 _exit=0", "forget=70 transfer=64 _exit=0", "abandon=70":
            with self.subTest(ending):
                self.assert_all_kept(self.sample(WARM + ending), "vadd", 10270)

    def test_a_program_that_never_waits_loses_none(self):
        def saved():
            for path in self.temporary.glob("*/run.gtally"):
                with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as file:
                    return file.execute("SELECT count(*) FROM launches").fetchone()[0]

        process = self.start("stat", "-o", "run.json", *self.arguments(WARM + "forget=70 hang"))
        pid = int(process.stdout.readline().split()[1])
        wait_until(lambda: saved() == 10270)
        os.kill(pid, signal.SIGKILL)
        process.communicate()
        self.assert_all_kept(json.loads((self.folder / "run.json").read_text()), "vadd", 10270)

    def test_threads(self):
        self.assert_all_kept(self.sample("nothing=200 nap=1100 threads=8000"), "nothing", 32200)

    def test_filters(self):
        run = self.sample("scale=50 " + WARM, "-k", "vadd", "--skip", 20, "--count", 9000)
        self.assert_all_kept(run, "vadd", 9000)
        self.assertEqual(len(run["kernels"]), 1)

    def test_all_are_timed_when_that_is_needed_or_cheap(self):
        for options in ["--per-kernel", "all"], ["--stall", "60s"], ["--by", "launch"], []:
            with self.subTest(options):
                run = self.sample(WARM, *options, disguise=bool(options))
                self.assertEqual(sum(each["time_ns"]["timed"] for each in run["kernels"]), 10200)
                self.assertNotIn("launches-untimed", notices(run))
