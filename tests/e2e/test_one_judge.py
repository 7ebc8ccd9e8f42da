"""A value's state follows from the facts of its run, whichever way the run was made."""

import itertools
import os
import random
import signal

import rocm
from harness import WORKLOADS, Case, notices, row, wait_until

SCRIPT = WORKLOADS / "timeline_script"
METRICS = "waves,l2_hits,l2_misses,l2_hit_rate,SQ_ACCUM_PREV"
SEEDS = range(int(os.environ.get("GT_TEST_SEEDS", 5)))
ESTIMATED, SUSPECT, NOT_COLLECTED, UNSUPPORTED = 1, 4, 5, 6


def readings(chance, items, is_dead):
    """One pass or the other. Some values cannot be true."""
    if chance.random() < 0.5:
        waves = chance.choice([0, items]) if is_dead else items // 64
        return f"SQ_WAVES={waves},SQ_ACCUM_PREV={chance.randrange(9)}"
    return "TCC_HIT=0,TCC_MISS=0" if is_dead else f"TCC_HIT={chance.randrange(999)},TCC_MISS={items // 32}"


def process_script(chance, start):
    lines, is_dead, share = [], chance.random() < 0.15, chance.choice([0, 0.3, 1])
    for step in range(chance.randrange(1, 25)):
        kernel = [chance.choice(["gpu:0", "gpu:1"]), chance.choice("abc"), chance.choice([4096, 1 << 20])]
        values = readings(chance, kernel[2], is_dead) if chance.random() < share else ""
        at = start + step * 100_000
        lines += [["push", f"step {step % 3}"], ["counted", *kernel, at, at + chance.randrange(5000, 90_000), values],
                  ["pop"]]
        if chance.random() < 0.1:
            kernel[1] = chance.choice([kernel[1], ""])
            state = chance.choice([ESTIMATED, ESTIMATED, SUSPECT, NOT_COLLECTED, UNSUPPORTED])
            lines.append(["caveat", *kernel, chance.choice(["", "SQ_WAVES", "TCC_HIT"]), state, f"reason {state}"])
    return "".join("\t".join(map(str, line)) + "\n" for line in lines)


class Killing(Case):
    def kill_after(self, script, *options):
        """Runs a shell script, and kills gputally before the run can end."""
        done = self.folder / "done"
        done.unlink(missing_ok=True)
        process = self.start("stat", *options, "--", "sh", "-c", f"{script}; touch done; exec sleep 600")
        wait_until(done.exists)
        process.kill()
        process.communicate()


class EveryWay(Killing):
    def rows(self, *runs):
        found = {}
        for grouping in "shape", "range":
            run = self.json("report", *runs, "--by", grouping, "-e", METRICS, "--advice", 0)
            keys = {device["index"]: device["key"] for device in run["devices"]}
            for kernel in run["kernels"]:
                key = (grouping, keys[kernel["device"]], kernel["name"], str(kernel["work_items"]), kernel["range"])
                found[key] = (kernel["launches"], kernel["time_ns"]["sum"], kernel["time_ns"]["state"],
                              {name: (value["value"], value["state"]) for name, value in kernel["metrics"].items()})
        return found

    def test_live_recovered_and_merged_runs_agree(self):
        states = set()
        for seed in SEEDS:
            chance, steps, parts = random.Random(seed), [], []
            for part in range(3):
                (self.folder / f"{part}.txt").write_text(process_script(chance, (part + 1) * 10**9))
                steps.append(f"{SCRIPT} <{part}.txt")
                parts.append(f"{part}.gtally")
                self.gputally("stat", "--backend", "opencl", "-o", parts[-1], "--", "sh", "-c", steps[-1])
            self.gputally("stat", "--backend", "opencl", "--", "sh", "-c", ";".join(steps))
            live = self.rows("last")
            states |= {state for *_, values in live.values() for _, state in values.values()}
            self.kill_after(";".join(steps), "--backend", "opencl")
            self.assertIn("recovered", notices(self.json("report")))
            self.assertEqual(self.rows("last"), live, f"seed {seed}, recovered")
            for order in chance.sample(list(itertools.permutations(parts)), 3):
                self.assertEqual(self.rows(*order), live, f"seed {seed}, merged as {order}")
            self.gputally("report", *parts[1:], "-o", "two.gtally")
            self.assertEqual(self.rows("two.gtally", parts[0]), live, f"seed {seed}, merged twice")
        self.assertLessEqual({"measured", "estimated", "suspect", "not_collected"}, states)


class OnRocm(rocm.Case, Killing):
    def states(self, run, metric):
        return {kernel["metrics"][metric]["state"] for kernel in run["kernels"]}

    def test_a_gated_counter_is_suspect_in_a_recovered_run(self):
        options = ["--sysfs", self.install().sysfs, "-e", "l2_hits", "--clocks", "leave"]
        self.kill_after(f"{rocm.SCRIPT} times=4 run=add sync", *options)
        hits = row(self.json("report"), "add")["metrics"]["l2_hits"]
        self.assertEqual((hits["value"], hits["state"]), (None, "suspect"))
        self.gputally("report", "--strict", status=125)

    def test_merging_never_clears_suspect(self):
        options = ["--sysfs", self.install("gfx90a").sysfs, "-e", "waves"]
        self.gputally("stat", *options, "--per-kernel", 0, "-o", "a.gtally", "--", rocm.SCRIPT, "run=add")
        both = (f"{rocm.SCRIPT} run=add sync touch=1 await=2 run=add sync touch=3 &"
                f"{rocm.SCRIPT} await=1 run=add sync touch=2 await=3 run=add; wait")
        self.gputally("stat", *options, "-o", "b.gtally", "--", "sh", "-c", both)
        for runs in ["b.gtally"], ["a.gtally", "b.gtally"], ["b.gtally", "a.gtally"]:
            self.assertEqual(self.states(self.json("report", *runs), "waves"), {"suspect"}, runs)

    def test_what_the_catalog_doubts_is_suspect_in_either_mode(self):
        self.install("gfx90a")
        for mode in "exact", "sample":
            run = self.profile(f"-e SQ_ACCUM_PREV --mode {mode}", "ns=200000 times=1000 run=add",
                               env={"LD_LIBRARY_PATH": str(rocm.STANDIN / "runtime")})
            self.assertEqual(self.states(run, "SQ_ACCUM_PREV"), {"suspect"}, mode)


class Ranges(Killing):
    def test_launches_after_the_last_checkpoint_keep_their_range(self):
        process = self.start("stat", "--", SCRIPT, stdin=-1)
        process.stdin.write("push\tstep\n" + "submit\tadd\n" * 5 + "say\tfive\n")
        process.stdin.flush()
        process.stdout.readline()
        wait_until(lambda: b"step" in b"".join(path.read_bytes() for path in self.temporary.glob("*/run.gtally")))
        process.send_signal(signal.SIGSTOP)
        process.stdin.write("submit\tadd\n" * 5 + "say\tten\n")
        process.stdin.flush()
        process.stdout.readline()
        process.kill()
        process.communicate()
        rows = self.json("report", "--by", "range")["kernels"]
        self.assertEqual([(each["range"], each["launches"]) for each in rows], [("step", 10)])
