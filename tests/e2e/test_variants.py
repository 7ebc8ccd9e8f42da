"""One kernel and shape whose work changes, and the budget within which it is counted."""

import random
import re
import shutil
import sqlite3
import unittest
from contextlib import closing

import rocm
from harness import SOURCE, WORKLOADS, Case, notices, row

# Each launch's work, in order.
COURSES = {
    "steady": [3] * 100,
    "warms_up": [1] * 12 + [20] * 100,
    "cools_down": [20] * 12 + [1] * 100,
    "grows": list(range(1, 151)),
    "alternates": [1, 16] * 60,
    "alternates_a_little": [2, 3] * 60,
    "is_rarely_large": ([1] * 49 + [200]) * 5,
    "wanders": [1 + n * n * 7919 % 37 for n in range(200)],
}
BYTES = 8 << 20
RUNTIME = {"LD_LIBRARY_PATH": str(rocm.STANDIN / "runtime")}


def steps(works, name="k"):
    return " ".join(f"work={work} run={name}" for work in works)


def read_bytes(kernel):
    return kernel["metrics"]["dram_read_bytes"]


class Truth:
    def assert_true_to(self, value, launches, total):
        """Within 5%, and within its own bound, which only an exact value may lack."""
        self.assertIsNotNone(value["total"], value)
        self.assertAlmostEqual(value["total"] / total, 1, delta=0.05, msg=value)
        self.assertLessEqual(abs(value["total"] - total), launches * value.get("margin", 0) + 1, value)


class Counted(rocm.Case, Truth):
    """The stand-in's kernels take half as long again while they are counted."""

    def setUp(self):
        super().setUp()
        self.install("gfx90a")

    def test_totals_hold_whatever_the_course(self):
        for chip, wait in ("gfx90a", ""), ("gfx1100", "sync"):
            self.install(chip)
            for name, works in COURSES.items():
                with self.subTest(name, chip=chip):
                    run = self.profile("", " ".join(f"work={work} run=k {wait}" for work in works))
                    value = read_bytes(row(run, "k", launches=len(works)))
                    self.assert_true_to(value, len(works), BYTES * sum(works))
                    self.assertLess(value["counted"], len(works))
                    self.assertEqual(value["state"], "measured" if name == "steady" else "estimated")

    def test_times_that_jitter_show_a_slowdown_only_where_there_is_one(self):
        jitter = random.Random(1)
        for name in "grows", "wanders":
            self.profile("", steps(COURSES[name]))
            for slowdown in 1, 1.5:
                self.gputally("report", "-o", "run.gtally")
                with closing(sqlite3.connect(self.folder / "run.gtally")) as file, file:
                    for number, ns, serialised in file.execute(
                            "SELECT id, duration_ns, flags & 1 FROM launches").fetchall():
                        ns *= (slowdown / 1.5 if serialised else 1) * jitter.uniform(0.97, 1.03)
                        file.execute("UPDATE launches SET duration_ns = ? WHERE id = ?", (int(ns), number))
                with self.subTest(name, slowdown=slowdown):
                    self.assert_true_to(read_bytes(row(self.json("report", "run.gtally"), "k")),
                                        len(COURSES[name]), BYTES * sum(COURSES[name]))

    def test_variants_are_told_apart_in_json_and_in_the_table(self):
        run = self.profile("", steps(COURSES["warms_up"]) + " " + steps(COURSES["steady"], "steady"))
        self.assertEqual([(each["launches"], each["time_ns"]["median"],
                           read_bytes(each)["value"],
                           read_bytes(each)["state"])
                          for each in row(run, "k")["variants"]],
                         [(100, 200000, 20 * BYTES, "measured"), (12, 10000, BYTES, "measured")])
        self.assertFalse(row(run, "steady").get("variants"))
        table = self.gputally("report").stdout
        self.assertRegex(table, r"time +launches +counted ")
        lines = re.findall(r"% +(\d+) +(\d+) .*  (k|variant \d|steady)$", table, re.M)
        self.assertEqual([(int(launches), name) for launches, _, name in lines],
                         [(112, "k"), (100, "variant 1"), (12, "variant 2"), (100, "steady")])
        self.assertEqual(int(lines[0][1]), max(value["counted"] for value in row(run, "k")["metrics"].values()))
        self.assertLess(int(lines[0][1]), 112)

    def test_a_launch_unlike_any_that_was_counted_is_not_passed_over(self):
        kernel = row(self.profile("", steps([1] * 150 + [1000])), "k")
        self.assertEqual((read_bytes(kernel)["value"], read_bytes(kernel)["state"]), (None, "not_collected"))
        self.assertIn("unlike those that were counted", read_bytes(kernel)["why"])

    def test_ranges_have_their_own_values_also_when_asked_for_afterwards(self):
        ranges = {"prefill": [16] * 3, "decode": [1] * 20, "cache": [4, 5, 6]}
        script = " ".join(f"push={name} {steps(works)} pop" for name, works in ranges.items())
        for options in "--by range", "":
            run = self.profile(options, " ".join([script] * 8))
            for report in run if options else None, self.json("report", "--by", "range"):
                for name, works in ranges.items() if report else ():
                    with self.subTest(options=options, range=name):
                        found, = (each for each in report["kernels"] if each["range"] == name)
                        self.assert_true_to(read_bytes(found), 8 * len(works), 8 * BYTES * sum(works))


class Sampled(rocm.Case, Truth):
    def sample(self, metrics, script):
        self.install("gfx90a")
        return self.profile(f"--mode sample -e {metrics}", script, env=RUNTIME)

    def test_launches_much_shorter_than_a_sample_lose_nothing_to_their_gaps(self):
        run = self.sample("dram_read_bytes", "items=16777216 ns=200000 times=1000 run=often sync")
        self.assert_true_to(read_bytes(row(run, "often")), 1000, 1000 * 16 * BYTES)

    def test_a_block_that_read_zero_gives_no_estimate(self):
        run = self.sample("waves,l2_hits", "ns=30000000 times=2 run=k sync")
        self.assertNotIn("block-at-zero", notices(run))
        self.gputally("report", "-o", "run.gtally")
        with closing(sqlite3.connect(self.folder / "run.gtally")) as file, file:
            file.execute("UPDATE estimates SET value = 0, margin = 0, spread = 0 "
                         "WHERE counter IN (SELECT id FROM counters WHERE name = 'SQ_WAVES')")
        run = self.json("report", "run.gtally")
        metrics = row(run, "k")["metrics"]
        self.assertEqual((metrics["waves"]["value"], metrics["waves"]["state"], metrics["l2_hits"]["state"]),
                         (None, "suspect", "estimated"))
        self.assertIn("SQ block", notices(run)["block-at-zero"])
        self.assertEqual([total["metric"] for total in run["totals"]], ["l2_hits"])


@unittest.skipUnless(shutil.which("oclgrind"), "no Oclgrind")
class Simulated(Case, Truth):
    # `next` makes its own size the work of the launch after it, which reads memory that none has read.
    SOURCE = """
    kernel void next(global int *a, global int *b, global int *c)
    { if (!get_global_id(0)) { b[1] += b[0]; b[0] = get_global_size(0); } }
    kernel void k(global int *a, global int *b, global int *c)
    { int sum = 0; for (int i = 0; i < b[0]; i++) sum += a[32 * (b[1] + i) + get_global_id(0)];
      c[get_global_id(0)] = sum; }
    """

    def test_totals_hold_whatever_the_course(self):
        for name in "warms_up", "grows", "alternates", "is_rarely_large":
            with self.subTest(name):
                works = COURSES[name][:100]
                run = self.stat("--backend", "sim", "--", WORKLOADS / "opencl_source", self.SOURCE, "new 1048576",
                                *(step for work in works for step in (f"next {work} {work}", "k 32 32")))
                kernel = row(run, "k", launches=100)
                self.assert_true_to(read_bytes(kernel), 100, 128 * sum(works))
                self.assertEqual(read_bytes(kernel)["state"], "simulated")
                self.assertGreater(len(kernel["variants"]), 1)
                self.assertEqual(sum(each["launches"] for each in kernel["variants"]), 100)
                self.assertRegex(self.gputally("report", "-k", "^k$").stdout, r"variant 1\n.*variant 2\n")


class Budget(rocm.Case):
    SHAPES = "ns=1000 times=4 " + " ".join(f"items={256 * n} run=k" for n in range(1, 401))
    # What the budget takes a counted launch to cost on AMD.
    COST_NS = 100000

    def setUp(self):
        super().setUp()
        self.install("gfx90a")

    def counted(self, run):
        return sum(kernel["metrics"]["waves"]["counted"] for kernel in run["kernels"])

    def test_hundreds_of_shapes_share_one_budget(self):
        for percent in 0.01, 0.04:
            run = self.profile(f"-e waves --overhead {percent}", self.SHAPES)
            allowed = percent / 100 * (50e9 + run["run"]["wall_ns"])
            self.assertEqual(len(run["kernels"]), 400)
            self.assertEqual(run["run"]["overhead_ns"], self.COST_NS * self.counted(run))
            self.assertLessEqual(run["run"]["overhead_ns"], allowed)
            self.assertGreater(run["run"]["overhead_ns"], percent / 100 * 50e9 / 2)
            self.assertIn("--overhead", notices(run)["budget-spent"])
            for kernel in run["kernels"]:
                waves = kernel["metrics"]["waves"]
                self.assertEqual(waves["value"], kernel["work_items"][0] // 64 if waves["counted"] else None)
        self.assertRegex(self.gputally("report").stdout,
                         r"Counting held the program up for [\d.]+ ms, [\d.]+% of the run")

    def test_processes_share_it_too(self):
        run = self.stat("--sysfs", self.machine.sysfs, "-e", "waves", "--overhead", "0.01%", "--", "sh", "-c",
                        '"$@"; "$@"; "$@"', "sh", rocm.SCRIPT, *self.SHAPES.split())
        # Each process counts one launch, whatever is left.
        self.assertLessEqual(self.COST_NS * (self.counted(run) - 2), 1e-4 * (50e9 + run["run"]["wall_ns"]))

    def test_the_default_counts_every_shape(self):
        run = self.profile("-e waves", self.SHAPES)
        self.assertEqual([kernel for kernel in run["kernels"] if not kernel["metrics"]["waves"]["counted"]], [])
        self.assertNotIn("budget-spent", notices(run))

    def test_none_leaves_times(self):
        run = self.profile("--overhead 0", "times=5 run=k")
        self.assertEqual((self.counted(run), row(run, "k")["time_ns"]["sum"]), (0, 50000))
        self.assertIn("--overhead", row(run, "k")["metrics"]["waves"]["why"])

    def test_bad_values_are_refused_before_the_program_runs(self):
        for text in "", "-1", "two", "2ms", "2%%", "0,5", "nan", "inf", "1e9":
            said = self.gputally("stat", f"--overhead={text}", "--", "touch", "ran", status=125).stderr
            self.assertRegex(said, f"--overhead.*'{text}' is not a percentage from 0 to")
        self.assertFalse((self.folder / "ran").exists())


class FirstLaunchesOfFormat1(Case):
    """Its release counted the first launches of a row. The fixture's took 10 us when they ran free."""

    def report(self, later_ns):
        path = shutil.copy(SOURCE / "tests/fixtures/format-1/counted.gtally", self.folder / "old.gtally")
        with closing(sqlite3.connect(path)) as file, file:
            file.execute("UPDATE launches SET duration_ns = ? WHERE kernel = 0 AND NOT counted", (later_ns,))
        return row(self.json("report", path), "often")["metrics"]

    def test_they_stand_only_for_launches_like_them(self):
        for later_ns, state in (10000, "measured"), (30000, "estimated"), (1000000, "not_collected"):
            with self.subTest(later_ns):
                metrics = self.report(later_ns)
                for name in "FETCH_SIZE", "TCC_HIT", "l2_hit_rate":
                    self.assertEqual(metrics[name]["state"], state)
                self.assertEqual((metrics["waves"]["value"], metrics["waves"]["state"]), (16384, "measured"))
