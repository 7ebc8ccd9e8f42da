"""`diff`, on launches whose times and counts are made up to be known."""

import random
import sqlite3
from html.parser import HTMLParser

from harness import SOURCE, Case, notices, row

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
        run = self.json("diff", self.trace("c", {"k": [100]}), self.trace("d", {"k": [200]}),
                        "--fail-on", "time>5%")
        self.assertIn("gate-unsure", notices(run))

    def test_a_real_run_equals_itself(self):
        run = self.json("diff", TRAINING, TRAINING, "--fail-on", "time>0%")
        self.assertEqual((len(run["kernels"]), run["came"], run["went"]), (54, [], []))
        self.assertEqual({change["verdict"] for kernel in run["kernels"]
                          for change in kernel["metrics"].values()}, {"same"})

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
