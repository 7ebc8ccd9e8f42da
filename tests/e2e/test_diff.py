"""`diff`, on launches whose times and counts are made up to be known."""

import random
import sqlite3
from contextlib import closing
from html.parser import HTMLParser

from harness import OPENCL, SOURCE, Case, row

TRAINING = SOURCE / "tests" / "fixtures" / "h100-training.gtally"
NCU_HEADER = "ID,Process ID,Kernel Name,Block Size,Grid Size,Device,CC,Metric Name,Metric Unit,Metric Value\n"


class Diff(Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(1)

    def noisy(self, mean, count=100, noise=0.02):
        return [round(self.random.gauss(mean, noise * mean)) for _ in range(count)]

    def trace(self, name, kernels, **counters):
        """A rocprof file. A kernel is a name, or a name with its grid and group."""
        lines = [",".join(["Index,KernelName,gpu-id,pid,grd,wgr,wave_size,BeginNs,EndNs", *counters])]
        for kernel, times in kernels.items():
            label, grid, group = kernel if isinstance(kernel, tuple) else (kernel, 4096, 256)
            for ns in times:
                start = 10**9 * len(lines)
                lines.append(",".join(map(str, [len(lines), f'"{label}"', 2, 1, grid, group, 64, start,
                                                start + ns, *counters.values()])))
        (self.folder / name).write_text("\n".join(lines) + "\n")
        return name

    def time_of(self, before, after):
        run = self.json("diff", self.trace("a", {"k": before}), self.trace("b", {"k": after}))
        return row(run, "k")["metrics"]["time"]

    def test_change_noise_and_doubt(self):
        slower = self.time_of([1000] * 50 + [1020] * 50, [1111] * 100)
        self.assertEqual([slower[key] for key in ("before", "after")], [1010, 1111])
        self.assertAlmostEqual(slower["change_percent"], 10)
        for verdict, before, after in (
                ("higher", self.noisy(10**5), self.noisy(110000)),
                ("lower", self.noisy(10**5), self.noisy(90000)),
                ("same", self.noisy(10**5), self.noisy(10**5)),
                ("unsure", self.noisy(10**5, 4, 0.2), self.noisy(110000, 4, 0.2)),
                ("unsure", [10**5], [2 * 10**5])):
            self.assertEqual(self.time_of(before, after)["verdict"], verdict)

    def test_launches_that_drift_together_are_not_independent(self):
        drifting = [ns + (10000 if n >= 1000 else -10000) for n, ns in enumerate(self.noisy(10**5, 2000))]
        shuffled = self.random.sample(drifting, len(drifting))
        after = self.noisy(107000, 2000)
        self.assertEqual(self.time_of(drifting, after)["verdict"], "unsure")
        self.assertEqual(self.time_of(shuffled, after)["verdict"], "higher")

    def test_a_cold_launch_hides_nothing_and_is_not_hidden(self):
        cold = [10**7]
        self.assertEqual(self.time_of(cold + self.noisy(10**5), cold + self.noisy(110000))["verdict"],
                         "higher")
        self.assertEqual(self.time_of(self.noisy(10**5), cold + self.noisy(10**5))["verdict"], "unsure")

    def test_repeats_by_tag_make_it_surer(self):
        for tag, mean in ("v=old", 10**5), ("v=new", 102000):
            for _ in range(4):
                self.gputally("import", self.trace("a", {"k": self.noisy(mean, noise=0.01)}), "--tag", tag)
        verdicts = [row(self.json("diff", *sides), "k")["metrics"]["time"]["verdict"]
                    for sides in (("1", "5"), ("v=old", "v=new"), ("1,2,3,4", "5,6,7,8"), ())]
        self.assertEqual(verdicts, ["same", "higher", "higher", "same"])
        self.assertIn("v=none", self.gputally("diff", "v=old", "v=none", status=2).stderr)

    def test_kernels_that_came_went_or_changed_shape(self):
        times = self.noisy(10**5, 5)
        run = self.json(
            "diff", self.trace("a", {"old": times, ("tuned", 4096, 64): times, ("k", 64, 64): times,
                                     ("k", 128, 64): times}),
            self.trace("b", {"new": times, ("tuned", 4096, 256): times, ("k", 64, 64): times,
                             ("k", 256, 64): times}))
        self.assertEqual([sorted(kernel["name"] for kernel in run[key])
                          for key in ("kernels", "went", "came")],
                         [["k", "tuned"], ["k", "old"], ["k", "new"]])
        self.assertEqual(row(run, "tuned", group_size=[256, 1, 1])["was"]["group_size"], [64, 1, 1])

    def test_across_vendors(self):
        amd = self.trace("amd", {"void f<4, float*>(float const*) [clone .kd]": [5000] * 3},
                         SQ_WAVES=64, FETCH_SIZE=1024)
        (self.folder / "nvidia").write_text(NCU_HEADER + "".join(
            f'{n},1,"void f<(int)4, float *>(const float *)","(256, 1, 1)","(16, 1, 1)",0,9.0,{metric}\n'
            for n in range(3) for metric in ("sm__warps_launched.sum,warp,128",
                                             "dram__bytes_read.sum,byte,2097152")))
        kernel, = self.json("diff", amd, "nvidia")["kernels"]
        self.assertEqual({name: change["verdict"] for name, change in kernel["metrics"].items()},
                         {"time": "not_comparable", "waves": "not_comparable", "dram_read_bytes": "higher"})
        self.assertEqual(kernel["metrics"]["dram_read_bytes"]["change_percent"], 100)

    def test_times_taken_differently_get_no_verdict(self):
        self.trace("a", {"k": self.noisy(10**5)})
        for name, state, mode in ("auto", "auto", "exact"), ("held", "profile_standard", "exact"), ("sampled", "auto", "sample"):
            self.gputally("import", "a", "-o", f"{name}.gtally")
            with sqlite3.connect(self.folder / f"{name}.gtally") as run:
                run.execute("INSERT INTO pairs (owner, device, key, value) VALUES ('device', 0, 'clock_state', ?)", [state])
                run.execute("UPDATE run SET mode = ?", [mode])
            run.close()
        for other, why in (("held.gtally", "clock state was auto"), ("sampled.gtally", "mode was exact"),
                           (self.trace("b", {"k": self.noisy(10**5)}, SQ_WAVES=64), "ran alone")):
            time = row(self.json("diff", "auto.gtally", other), "k")["metrics"]["time"]
            self.assertEqual((time["verdict"], time["change_percent"]), ("not_comparable", None))
            self.assertIn(why, time["why"])
            self.gputally("diff", "auto.gtally", other, "--fail-on", "time>5%", status=2)

    def test_gates(self):
        self.trace("a", {"k": self.noisy(10**5)}, FETCH_SIZE=1000, WRITE_SIZE=0)
        self.trace("b", {"k": self.noisy(110000)}, FETCH_SIZE=980, WRITE_SIZE=4)
        for gates, status in (("time>5%", 1), ("time>20%", 0), ("time<5%", 0), ("dram_read_bytes>1%", 0),
                              ("time>20%, dram_read_bytes<1%", 1), ("dram_write_bytes>1%", 1),
                              ("flops>1%", 2), ("tiem>5%", 2), ("time>5", 2), ("time", 2), (">5%", 2)):
            self.gputally("diff", "a", "b", "--fail-on", gates, status=status)
        self.gputally("diff", "a", "b", "--fail-on", "time>5%", "-k", "nothing", status=2)
        done = self.gputally("diff", "a", "b", "--fail-on", "time>5%", "-o", "x.json", status=1)
        self.assertIn("time>5% fails for k", done.stderr)

    def gate(self, before, after, status, gates="time>5%", **counters):
        """What it says."""
        done = self.gputally("diff", self.trace("a", before, **counters), self.trace("b", after, **counters),
                             "--fail-on", gates, status=status)
        return " ".join(done.stdout.split())

    def test_a_slow_tail_fails_wherever_it_is(self):
        for slow in range(192, 200), range(0, 200, 25), range(170, 200):
            times = [10**7 if n in slow else ns for n, ns in enumerate(self.noisy(10**5, 200))]
            said = self.gate({"k": [10**5] * 200}, {"k": times}, 1)
            self.assertRegex(said, "total time 20.0 ms .* higher, FAILS .* for k, over all its launches: 20.0 ms to")
            total = row(self.json("diff", "a", "b"), "k")["metrics"]["time"]["total"]
            self.assertAlmostEqual(total["after"], sum(times), delta=1e-3)

    def test_more_launches_fail(self):
        for count in 1, 20:
            self.assertIn("over all its launches", self.gate({"k": self.noisy(10**5, count)},
                                                             {"k": self.noisy(10**5, 10 * count)}, 1))
        few, many = {"k": self.noisy(10**5, 100)}, {"k": self.noisy(10**5, 102)}
        self.assertIn("6,400 to 6,528", self.gate(few, many, 1, "waves>1%", SQ_WAVES=64))
        self.gate(few, many, 0, "waves>3%", SQ_WAVES=64)
        self.gate(many, few, 0, "waves>1%", SQ_WAVES=64)
        self.gate(many, few, 1, "waves<1%", SQ_WAVES=64)

    def test_what_came_counts_in_the_totals(self):
        base = {"k": self.noisy(10**5, 20), "long": self.noisy(10**8, 20)}
        self.assertIn("for k, over all its shapes", self.gate(base, {**base, ("k", 2**18, 256): [64 * 10**5]}, 1))
        totals = {total["name"]: total for total in self.json("diff", "a", "b")["totals"]}
        self.assertEqual([round(totals[name]["after"] - totals[name]["before"]) for name in (None, "k")],
                         [64 * 10**5] * 2)
        self.assertIn("for all kernels together", self.gate(base, {**base, "new": self.noisy(10**7, 50)}, 1))
        self.gate(base, {**base, "new": self.noisy(10**5)}, 0)
        self.gate(base, {"renamed": base["k"], "long": base["long"]}, 0)

    def test_a_large_change_that_is_thinly_measured_cannot_be_judged(self):
        long = {"long": self.noisy(10**8)}
        self.assertIn("gputally diff side=old side=new", self.gate({"k": [10**5]}, {"k": [10**6]}, 2))
        self.gate({"k": [10**5], **long}, {"k": [10**6], **long}, 2)
        self.gate({"k": self.noisy(10**5)}, {"k": self.noisy(10**5) + [10**7]}, 2)
        self.assertIn("hardly count", self.gate({"k": [2000], **long}, {"k": [2400], **long}, 0))
        # What it says to run settles it.
        for tag, ns in ("side=old", 10**5), ("side=new", 10**6):
            for _ in range(3):
                self.gputally("import", self.trace("a", {"k": self.noisy(ns, 1)}), "--tag", tag)
        self.gputally("diff", "side=old", "side=new", "--fail-on", "time>5%", status=1)

    def test_many_thin_changes_add_up(self):
        self.gate(*({("k", 64 * n, 64): [ns] for n in range(1, 301)} for ns in (2000, 3000)), 1)

    def test_a_run_that_crashed_or_lost_launches_cannot_be_judged(self):
        def stat(name, script, status=0):
            self.gputally("stat", "--backend", "sim", "-e", "waves", "--tag", f"side={name}", "-o", f"{name}.gtally",
                          "--", "sh", "-c", f"{OPENCL} items=64 vadd=2; {script}", status=status)

        stat("old", "true")
        stat("new", "true")
        self.assertRegex(self.gputally("diff", "side=old", "side=new", "--fail-on", "waves>1%").stdout,
                         r"waves +2\^ +2\^(?s:.*)\^ simulated")
        stat("new", "kill -SEGV $$", 139)
        for sides in ("old.gtally", "new.gtally"), ("new.gtally", "old.gtally"), ("side=old", "side=new"):
            self.gputally("diff", *sides)
            self.assertIn("SIGSEGV. Run that side again",
                          self.gputally("diff", *sides, "--fail-on", "waves>1%", status=2).stderr)
        stat("new", "true")
        self.gputally("diff", "side=old", "side=new", "--fail-on", "waves>1%")
        for code in "spool-full", "launches-lost":
            stat("lost", "true")
            with closing(sqlite3.connect(self.folder / "lost.gtally")) as run, run:
                run.execute("INSERT INTO notices VALUES ('warning', ?, 'launches are missing')", [code])
            self.assertIn("later side: launches are missing",
                          self.gputally("diff", "old.gtally", "lost.gtally", "--fail-on", "waves>1%", status=2).stderr)

    def test_a_real_run_equals_itself(self):
        run = self.json("diff", TRAINING, TRAINING, "--fail-on", "time>0%")
        self.assertEqual((len(run["kernels"]), run["came"], run["went"]), (54, [], []))
        self.assertEqual({change["verdict"] for kernel in run["kernels"]
                          for change in kernel["metrics"].values()}, {"same"})

    def test_a_renamed_kernel_is_paired_on_request(self):
        self.trace("a", {"gemm(float*)": [9000] * 30, "gemm_tail": [500] * 30})
        self.trace("b", {"gemm_v2(float*)": [18000] * 30, "gemm_tail": [500] * 30})
        self.assertIn("--pair OLD=NEW", self.gputally("diff", "a", "b").stdout)
        run = self.json("diff", "a", "b", "--pair", "gemm=v2")
        kernel = run["kernels"][0]
        self.assertEqual((kernel["was"]["name"], kernel["name"], kernel["metrics"]["time"]["change_percent"], run["went"]),
                         ("gemm(float*)", "gemm_v2(float*)", 100, []))
        self.assertIn("gemm_v2  was gemm, ", self.gputally("diff", "a", "b", "--pair", "gemm=v2", "--fail-on", "time>5%", status=1).stdout)
        for pair, message in ("gemm=gemm", "fits several kernels after"), ("nothing=v2", "no kernel before"), ("gemm=", "no kernel after"):
            self.assertIn(message, self.gputally("diff", "a", "b", "--pair", pair, status=2).stderr)

    def test_a_gate_names_the_one_of_two_like_kernels(self):
        forward, backward = ("a" * 60 + f"_{word}_" + "z" * 60 for word in ("fprop", "bprop"))
        self.trace("a", {forward: [9000] * 30, backward: [9000] * 30})
        self.trace("b", {forward: [9000] * 30, backward: [18000] * 30})
        self.assertRegex(self.json("diff", "a", "b", "--fail-on", "time>5%", status=1)["failures"][0], r"z \[bprop\]: ")

    def test_rates_change_by_points_and_great_rises_by_a_factor(self):
        self.trace("a", {"k": [1000] * 30}, TCC_HIT_sum=200, TCC_MISS_sum=800)
        self.trace("b", {"k": [256000] * 30}, TCC_HIT_sum=0, TCC_MISS_sum=1000)
        for name in "ab":
            self.gputally("import", name, "--arch", "mi200")
        table = self.gputally("diff", "-e", "l2_hit_rate").stdout
        self.assertRegex(table, r"l2_hit_rate +20.0%\S* +0.0%\S* +-20.0 pt +0.0 pt +lower")
        self.assertRegex(table, r"time +1.00 us +256 us +256x ")
        self.assertEqual(row(self.json("diff"), "k")["metrics"]["l2_hit_rate"]["change_points"], -20)

    def test_names_stay_text(self):
        name = "a|b*<iframe>\x1b[2J"
        self.trace("a", {name: self.noisy(10**5)})
        self.trace("b", {name: self.noisy(2 * 10**5), name + "2": [5]})
        self.assertNotIn("\x1b", self.gputally("diff", "a", "b").stdout)
        self.assertIn(r"| **a\|b\*\<iframe\>", self.gputally("diff", "a", "b", "-f", "markdown").stdout)
        tags, parser = set(), HTMLParser()
        parser.handle_starttag = lambda tag, _: tags.add(tag)
        parser.feed(self.gputally("diff", "a", "b", "-f", "html").stdout)
        self.assertEqual(tags & {"iframe", "table"}, {"table"})
