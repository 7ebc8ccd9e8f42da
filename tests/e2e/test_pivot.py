"""report --pivot, on simulated runs, whose values are exact, and on timed ones."""

import csv
import io
import shutil
import unittest

from harness import BUILD, WORKLOADS, Case

ADD = "kernel void add(global float *a, global float *b, global float *c)" \
      "{ c[get_global_id(0)] = a[get_global_id(0)]; }"


def cells(kernel, metric):
    return [(cell["step"], cell["value"], cell["best"]) for cell in kernel["metrics"][metric]]


class ManyShapes(Case):
    def test_the_table_folds_steps_and_lines_and_csv_has_all(self):
        lines = [f"{n},k,{n + 1},1,1,{1001 + n}" for n in range(1000)]
        lines += [f"{1000 + n},other{n},1,1,1,5" for n in range(300)]
        (self.folder / "shapes").write_text("Index,KernelName,grd,wgr,BeginNs,EndNs\n" + "\n".join(lines) + "\n")
        table = self.gputally("report", "shapes", "--pivot", "work_items").stdout
        self.assertIn("and 800 more values of the axis", table)
        self.assertIn("and 101 more; --top all", table)
        self.assertRegex(table, r"\nk +1.00 us ")
        cells = [line for line in csv.DictReader(io.StringIO(
            self.gputally("report", "shapes", "--pivot", "work_items", "-f", "csv").stdout)) if line["name"] == "k"]
        self.assertEqual([(int(cell["step"]), int(cell["value"])) for cell in cells],
                         [(n + 1, 1000 + n) for n in range(1000)])


class Noise(Case):
    def sweep(self, name, *times):
        lines = [f"{n},k,4096,{64 << n},{10**6 * (n + 1)},{10**6 * (n + 1) + ns},{1000 >> n}" for n, ns in enumerate(times)]
        (self.folder / name).write_text("Index,KernelName,grd,wgr,BeginNs,EndNs,FETCH_SIZE\n" + "\n".join(lines) + "\n")
        return name

    def times(self, *runs):
        return self.json("report", *runs, "--pivot", "group_size")["pivot"]["kernels"][0]["metrics"]["time"]

    def test_the_best_is_marked_only_beyond_noise(self):
        steady = [self.sweep(f"s{n}", 72000 + 100 * n, 90000 - 100 * n) for n in range(5)]
        unsteady = [self.sweep(f"u{n}", 52000 + 10000 * n, 110000 - 10000 * n) for n in range(5)]
        self.assertEqual([(cell["best"], cell["noise"]) for cell in self.times("s0")], [(False, None)] * 2)
        self.assertIn("--repeat", self.gputally("report", "s0", "--pivot", "group_size").stdout)
        self.assertEqual([cell["best"] for cell in self.times(*steady)], [True, False])
        self.assertRegex(self.gputally("report", *steady, "--pivot", "group_size").stdout, r"\[72.2 us \+-1%\] +89.8 us \+-1%")
        first, second = self.times(*unsteady)
        self.assertEqual((first["best"], second["best"]), (False, False))
        self.assertAlmostEqual(first["noise"], 2.776 * 15811 / 5**0.5, delta=200)

    def test_a_defined_metric_can_be_swept(self):
        self.sweep("a", 1000, 1000)
        for chosen in ["-e", "x"], []:
            kernel, = self.json("report", "a", "--define", "x=FETCH_SIZE*2", *chosen, "--pivot", "group_size")["pivot"]["kernels"]
            self.assertEqual([cell["value"] for cell in kernel["metrics"]["x"]], [2000, 1000])


@unittest.skipUnless(shutil.which("oclgrind"), "no Oclgrind")
class Pivot(Case):
    def record(self, *steps, options=()):
        self.stat("--backend", "sim", *options, "--", WORKLOADS / "opencl_source", ADD, "new 65536", *steps)

    def test_the_sweep_has_every_kernel_and_size(self):
        self.stat("--backend", "sim", "--", BUILD / "examples" / "sweep_opencl")
        pivot = self.json("report", "--pivot", "group_size", "-e", "waves")["pivot"]
        self.assertEqual([kernel["name"] for kernel in pivot["kernels"]],
                         ["add_float", "add_float2", "add_float4", "add_float8", "add_float16"])
        self.assertEqual(cells(pivot["kernels"][0], "waves"),
                         [("8", 512, False), ("16", 256, False)] +
                         [(size, 128, True) for size in ("32", "64", "128", "256")])
        table = self.gputally("report", "--pivot", "group_size").stdout
        self.assertRegex(table, r"add_float16 +32\^ +16\^ +\[8\^\]")
        self.assertIn("l2_hit_rate by group_size; [the highest]", table)
        self.assertIn("^ simulated", table)
        lines = list(csv.DictReader(io.StringIO(
            self.gputally("report", "--pivot", "group_size", "-e", "waves", "-f", "csv").stdout)))
        self.assertEqual((len(lines), lines[0]["state"], lines[0]["value"]), (30, "simulated", "512"))
        self.gputally("report", "--pivot", "group_size", "-e", "cycles", "--strict", status=125)

    def test_shapes_get_lines_only_where_they_would_collide(self):
        self.record("add 1008 48", "add 1024 64")
        self.assertEqual(len(self.json("report", "--pivot", "group_size")["pivot"]["kernels"]), 1)
        self.record("add 512 64", "add 1024 64", "add 1024 32")
        kernels = self.json("report", "--pivot", "group_size", "-e", "waves")["pivot"]["kernels"]
        self.assertEqual(sorted((kernel["work_items"][0], cells(kernel, "waves")) for kernel in kernels),
                         [(512, [("64", 16, False)]), (1024, [("32", 32, False), ("64", 32, False)])])

    def test_tags_sort_as_numbers_and_repeats_are_averaged(self):
        for tag, items in ("10", 1024), ("9", 512), ("10", 2048):
            self.record(f"add {items} 64", options=["--tag", f"n={tag}"])
        kernel, = self.json("report", 1, 2, 3, "--pivot", "n", "-e", "waves")["pivot"]["kernels"]
        self.assertEqual(cells(kernel, "waves"), [("9", 16, False), ("10", 48, False)])
        self.assertIn("no tag 'm' (it has: n)", self.gputally("report", "--pivot", "m", status=2).stderr)
        self.gputally("report", "--pivot", "n", "-k", "nothing", status=2)
        self.gputally("report", "--pivot", "n", "--by", "launch", status=2)

    def test_repeats_are_taken_together_and_stop_at_a_failure(self):
        program = [WORKLOADS / "opencl_source", ADD, "new 65536", "add 1024 64", "add 1024 32"]
        self.gputally("stat", "--repeat", 3, "--", *program)
        for runs in [], [1, 2, 3], [2]:
            lines = list(csv.DictReader(io.StringIO(self.gputally("report", *runs, "--pivot", "group_size", "-f", "csv").stdout)))
            self.assertEqual([(line["metric"], line["runs"], float(line["noise"]) > 0) for line in lines], [("time_ns", "3", True)] * 2)
        run = self.json("report")
        self.assertEqual((run["run"]["id"], lines[0]["device"]), (3, str(run["kernels"][0]["device"])))
        tag = "repeat_id=" + run["run"]["tags"]["repeat_id"]
        self.assertEqual(len(self.json("diff", tag, "last")["before"]), 3)
        done = self.gputally("stat", "--repeat", 5, "--", "sh", "-c", "echo ran; test ! -e seen && touch seen", status=1)
        self.assertEqual(done.stdout, "ran\nran\n")
        self.assertIn("run 5: ", done.stderr)
        for options in ["--repeat", 0], ["--repeat", 2, "--no-ledger"], ["--repeat", 2, "-o", "no/such/folder"]:
            self.assertEqual(self.gputally("stat", *options, "--", "echo", "ran", status=125).stdout, "")

    def test_time_is_the_default_and_the_run_is_never_overwritten(self):
        self.gputally("stat", "-o", "a.gtally", "--", WORKLOADS / "opencl_source", ADD, "new 65536",
                      "add 1024 64", "add 1024 32")
        medians = {str(kernel["group_size"][0]): kernel["time_ns"]["median"]
                   for kernel in self.json("report", "a.gtally")["kernels"]}
        self.gputally("report", "a.gtally", "--pivot", "group_size", "-f", "csv", "-o", "a.gtally", status=2)
        kernel, = self.json("report", "a.gtally", "--pivot", "group_size")["pivot"]["kernels"]
        self.assertEqual({step: value for step, value, _ in cells(kernel, "time")}, medians)
