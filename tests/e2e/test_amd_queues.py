"""The AMD collector on HSA's queues: graphs, rings that fill, and the ways of making a queue."""

import collections
import random

import rocm
from harness import notices, row

WAVES = 32768


def random_program(chance):
    """Steps for rocm_script, and how often they launch each kernel on each GPU."""
    steps, launches = [], collections.Counter()
    for step in range(8):
        gpu, threads, times = chance.randrange(2), chance.randint(1, 4), chance.randint(1, 6)
        names = [f"k{chance.randrange(2 + step)}"]
        names += chance.choices([*names, "old", "-", f"new{step}", "ncclKernel"], [4, 8, 2, 1, 0.2],
                                k=chance.choice([0, 0, 3, 15, 31]))
        steps.append(f"gpu={gpu} threads={threads} streams={chance.randint(1, threads)} times={times} "
                     f"stream={chance.randrange(3)} ns={chance.choice([1, 1, 20000])} run={','.join(names)}")
        steps += ["sync"] * (chance.random() < 0.2)
        for name in names:
            launches[name, gpu] += threads * times
    return " ".join(steps), {key: count for key, count in launches.items() if key[0] != "-"}


class Order(rocm.Case):
    """The stand-in aborts when kernels run out of order, or a write could overtake another."""

    def test_no_program_is_reordered_or_loses_a_launch(self):
        for seed in range(24):
            chance = random.Random(seed)
            release, ring = chance.choice(["7.0", "7.2", "7.2", "10.0"]), chance.choice(["32", "64", "1024"])
            budget = chance.choice(["1", "3", "all"])
            steps, launches = random_program(chance)
            with self.subTest(seed=seed, release=release, ring=ring, budget=budget, steps=steps):
                self.install("gfx1100", "gfx1201", release=release)
                run = self.profile(f"-e waves --mode exact --per-kernel {budget} --timeout 60s", steps,
                                   env={"STANDIN_RING": ring})
                self.assertEqual({(each["name"], each["device"]): each["launches"] for each in run["kernels"]},
                                 launches)
                self.assertNotIn("always-serialised", notices(run))
                self.assertLessEqual({each["metrics"]["waves"]["value"] for each in run["kernels"]}, {WAVES, None})

    def test_a_host_that_is_a_ring_ahead_has_every_launch_counted(self):
        self.install()
        run = self.profile("-e waves --per-kernel all", "times=40 run=" + ",".join(["a", "b"] * 8),
                           env={"STANDIN_RING": "256"})
        self.assertEqual([(each["metrics"]["waves"]["counted"], each["metrics"]["waves"]["value"])
                          for each in run["kernels"]], [(320, WAVES)] * 2)

    def test_a_long_window_still_ends(self):
        self.install()
        window = " ".join(f"run=k{i},k{i},k{i},k{i}" for i in range(60))
        run = self.profile("-e waves", f"ns=100000 {window} times=50 run=ncclKernel", env={"STANDIN_RING": "128"})
        self.assertEqual(row(run, "ncclKernel")["time_ns"]["max"], 100000)

    def test_launches_that_hsa_submits_later_are_not_left_out_of_a_range_in_silence(self):
        self.install()
        steps = "push=step run=k sync hold=k times=100 run=k release pop"
        run = self.profile("--per-kernel 0 --range step", steps, env={"STANDIN_RING": "64"})
        self.assertLess(row(run, "k")["launches"], 102)
        self.assertIn("launches-deferred", notices(run))
        self.assertNotIn("launches-deferred", notices(self.profile("--per-kernel 0 --range step", steps)))


class Graphs(rocm.Case):
    def test_each_kernel_of_a_graph_has_its_own_row_and_later_graphs_run_free(self):
        self.install()
        run = self.profile("-e waves --mode exact --per-kernel 2", "times=12 run=a,-,b,a")
        for name, launches in (("a", 24), ("b", 12)):
            kernel = row(run, name, launches=launches)
            self.assertEqual((kernel["metrics"]["waves"]["value"], kernel["metrics"]["waves"]["counted"]), (WAVES, 2))
            self.assertEqual((kernel["time_ns"]["max"], kernel["time_ns"]["serialised"]), (10000, False))

    def test_filters_count_the_launches_of_a_graph_once(self):
        self.install()
        run = self.profile("-e waves -k ^a$ --skip 3 --count 4", "times=5 run=a,b,a")
        self.assertEqual([(each["name"], each["launches"]) for each in run["kernels"]], [("a", 4)])

    def test_a_batch_with_a_collective_runs_free_and_the_remedy_works(self):
        self.install()
        steps = "times=3 run=a,ncclDevKernel,a"
        run = self.profile("-e waves", steps)
        self.assertEqual(row(run, "ncclDevKernel")["time_ns"]["max"], 10000)
        self.assertIn("DEBUG_HIP_GRAPH_BATCH_SIZE=1", row(run, "a")["metrics"]["waves"]["why"])
        run = self.profile("-e waves", steps, env={"DEBUG_HIP_GRAPH_BATCH_SIZE": "1"})
        self.assertEqual(row(run, "a")["metrics"]["waves"]["value"], WAVES)

    def test_a_kernel_that_missed_one_batch_keeps_the_value_from_another(self):
        self.install()
        waves = row(self.profile("-e waves", "run=a,ncclDevKernel run=a"), "a")["metrics"]["waves"]
        self.assertEqual((waves["value"], waves["counted"]), (WAVES, 1))


class Rocm10(rocm.Case):
    def test_queues_made_from_descriptors_pass_the_gate(self):
        self.install(release="10.0")
        run = self.profile("-e waves --mode exact --per-kernel 2", "times=6 run=k")
        self.assertNotIn("always-serialised", notices(run))
        self.assertEqual((row(run, "k")["metrics"]["waves"]["value"], row(run, "k")["time_ns"]["serialised"]),
                         (WAVES, False))

    def test_a_stream_keeps_its_priority_and_compute_units(self):
        self.install(release="10.0")
        for options in ("", "--mode sample", "--per-kernel 0"):
            run = self.profile("-e waves " + options, "priority=2 units=15 run=k",
                               env={"LD_LIBRARY_PATH": str(rocm.STANDIN / "runtime")})
            self.assertEqual(row(run, "k")["launches"], 1)

    def test_launches_in_clusters_pass_the_gate(self):
        self.install("gfx1100", "gfx1250", release="10.0")
        run = self.profile("-e waves --skip 1", "run=first run=k gpu=1 times=3 run=clustered")
        self.assertEqual(row(run, "clustered")["work_items"], [1 << 20, 1, 1])
        self.assertEqual(row(run, "clustered")["launches"], 3)
        self.assertNotIn("always-serialised", notices(run))
