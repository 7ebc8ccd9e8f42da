"""--mode sample against the unprofiled run, exact mode and known answers. Needs `make test-programs`.
All parts but `wait` need an NVIDIA GPU that OpenCL finds, and PyTorch. LONG_SECONDS sets the length of `long`."""

import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from common import BENCH, Command, after, main, run, step_times

TRAIN: Command = [sys.executable, BENCH / "train.py"]
# The L2 is left out, since the two modes count it in different grains.
COMPARED = ["dram_read_bytes", "dram_write_bytes", "instructions", "waves", "l1_hit_rate"]
# Less than this comes and goes with what the L2 happens to hold.
LEAST_READ_BYTES = 1e6
Truth = dict[tuple, dict[str, float]]


@dataclass
class Sampled:
    out: str
    report: dict
    wait_seconds: float
    megabytes: list[tuple[float, float]]  # of the command and of its largest child, over time


def resident_megabytes(pid: int | str) -> float:
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
    except (OSError, IndexError):
        return 0


def children(pid: int) -> list[str]:
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            if path.read_text().rpartition(") ")[2].split()[1] == str(pid):
                found.append(path.parent.name)
    return found


def sample(build: Path, program: Command, *options: str) -> Sampled:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [build / "bin/gputally", "stat", "--mode", "sample", *options, "-o", folder / "run.json", "--",
                   "sh", "-c", f'"$@" > {folder}/out; date +%s.%N > {folder}/ended', "sh", *program]
        process = subprocess.Popen([str(word) for word in command])
        megabytes = []
        while True:
            try:
                process.wait(0.5)
                break
            except subprocess.TimeoutExpired:
                megabytes.append((resident_megabytes(process.pid),
                                  max(map(resident_megabytes, children(process.pid)), default=0)))
        wait = time.time() - float((folder / "ended").read_text())
        return Sampled((folder / "out").read_text(), json.loads((folder / "run.json").read_text()), wait, megabytes)


def shape(row: dict) -> tuple:
    return row["symbol"], str(row["work_items"]), str(row["group_size"])


@cache
def exact(build: Path, *program: object) -> Truth:
    run([build / "bin/gputally", "stat", "--mode", "exact", "--per-kernel", "all", "-e", ",".join(COMPARED), "--", *program])
    rows = json.loads(run([build / "bin/gputally", "report", "-f", "json"]).out)["kernels"]
    return {shape(row): {name: got["value"] for name, got in row["metrics"].items() if got["value"] is not None}
            for row in rows}


def put_errors(title: str, rows: list[dict], truth: Truth, target: float) -> None:
    for name, least in ("dram_read_bytes", LEAST_READ_BYTES), ("instructions", 1):
        errors = sorted(abs((row["metrics"][name]["value"] or 0) / truth[shape(row)][name] - 1) for row in rows
                        if truth[shape(row)].get(name, 0) >= least)
        if errors:
            print(f"  {title}, {name}: {sum(error <= target for error in errors)} of {len(errors)} within "
                  f"{target:.0%}; median {statistics.median(errors):.1%}, worst {errors[-1]:.1%}")


def put_accuracy(report: dict, truth: Truth) -> None:
    rows = [row for row in report["kernels"] if truth.get(shape(row)) and row["kind"] == "kernel"]
    share = sum(row["time_ns"]["sum"] for row in rows) / sum(
        row["time_ns"]["sum"] for row in report["kernels"] if row["kind"] == "kernel")
    for total in report["totals"]:
        whole = sum(truth[shape(row)].get(total["metric"], 0) * row["launches"] for row in rows)
        if total["metric"] in ("dram_read_bytes", "instructions") and whole and share > 0.999:
            print(f"  total {total['metric']}: {total['value'] / whole - 1:+.2%}, bound {total['error']:.1%}")
    put_errors("over 25 us", [row for row in rows if row["time_ns"]["mean"] > 25e3], truth, 0.05)
    put_errors("5 to 25 us", [row for row in rows if 5e3 <= row["time_ns"]["mean"] <= 25e3 and row["launches"] >= 100],
               truth, 0.15)
    inside = [abs(row["metrics"][name]["value"] - value) <= row["metrics"][name]["margin"]
              for row in rows for name, value in truth[shape(row)].items() if row["metrics"][name]["value"] is not None]
    print(f"  inside the bound: {sum(inside)} of {len(inside)}, {statistics.mean(inside):.1%}")


def put_cost(title: str, sampled: Sampled, seconds: float, alone: float) -> None:
    settings = sampled.report["run"]["settings"]
    print(f"{title}: {seconds / alone:.3f} times the unprofiled time; wait {sampled.wait_seconds:.2f} s; samples cover "
          f"{float(settings['sampled_share']):.1%} and fine windows {float(settings['fine_share']):.1%}")


def step_seconds(out: str) -> float:
    return statistics.mean(step_times(out)[20:])


def train(build: Path) -> None:
    sampled = sample(build, [*TRAIN, "--steps", 250])
    put_cost("training", sampled, step_seconds(sampled.out), step_seconds(run([*TRAIN, "--steps", 250]).out))
    put_accuracy(sampled.report, exact(build, *TRAIN, "--steps", 6))


def graph(build: Path) -> None:
    """Exact mode cannot see into a graph, so its kernels are set against their launches before the capture."""
    program = [*TRAIN, "--graph", "--steps"]
    sampled = sample(build, [*program, 250])
    put_cost("training as a graph", sampled, step_seconds(sampled.out), step_seconds(run([*program, 250]).out))
    put_accuracy(sampled.report, exact(build, *program, 4))
    whole = next(row for row in sampled.report["kernels"] if row["kind"] == "graph")
    for name, value in exact(build, *program, 4)[shape(whole)].items():
        got = whole["metrics"][name]
        print(f"  the whole graph, {name}: {got['value'] / value - 1:+.2%}, bound {got['error']:.1%}")


def known_answers(build: Path, title: str, program: Command, counted: Truth) -> Sampled:
    sampled = sample(build, program)
    put_cost(title, sampled, float(after("seconds", sampled.out)), float(after("seconds", run(program).out)))
    truth = {}
    for row in sampled.report["kernels"]:
        items = math.prod(row["work_items"])
        truth[shape(row)] = {"waves": items / 32, "dram_read_bytes": 16 * items if re.search("read", row["name"]) else 0}
        if shape(row) in counted:
            truth[shape(row)]["instructions"] = counted[shape(row)]["instructions"]
    put_accuracy(sampled.report, truth)
    return sampled


def cuda(build: Path) -> None:
    program = build / "workloads/cuda_known"
    known_answers(build, "CUDA, known answers", [program, 8000], exact(build, program, 3))


def opencl(build: Path) -> None:
    program = [build / "workloads/opencl_known", 30000]
    rows = known_answers(build, "OpenCL, known answers", program, {}).report["kernels"]
    in_full = sample(build, program, "--per-kernel", "all")
    sums = {shape(row): row["time_ns"]["sum"] for row in in_full.report["kernels"]}
    alone, timed = (float(after("seconds", run([*program, *how]).out)) for how in ([], ["events"]))
    print(f"  {sum(row['time_ns']['timed'] for row in rows) / sum(row['launches'] for row in rows):.0%} of launches timed; "
          f"sums within {max(abs(row['time_ns']['sum'] / sums[shape(row)] - 1) for row in rows):.1%} of timing all")
    print(f"  with all timed: {float(after('seconds', in_full.out)) / alone:.3f} times; "
          f"with no profiler, but a profiled event for each launch: {timed / alone:.3f} times")


def long(build: Path) -> None:
    sampled = sample(build, [*TRAIN, "--steps", int(float(os.environ.get("LONG_SECONDS", 300)) / 0.02)])
    seconds = sum(step_times(sampled.out))
    count = len(sampled.megabytes)
    quarters = [sampled.megabytes[i * count // 4:(i + 1) * count // 4] for i in range(4)]
    print(f"{seconds:.0f} s of training, {sum(row['launches'] for row in sampled.report['kernels']):,} launches: "
          f"wait {sampled.wait_seconds:.2f} s; peak MB of the command and the sampler in each quarter: "
          + ", ".join("{:.0f} + {:.0f}".format(*map(max, zip(*quarter))) for quarter in quarters))


def wait(build: Path) -> None:
    """Needs no GPU: a script launches 10,000 graphs of ten kernels a second."""
    for graphs in 10**4, 10**5, 10**6:
        program = f'yes "graphs\t100\t10\nnap\t10" | head -{graphs // 50} | "$0"; echo ended $(date +%s.%N)'
        done = run([build / "bin/gputally", "stat", "--", "sh", "-c", program, build / "workloads/timeline_script"])
        print(f"{graphs:,} launches of a graph: wait {time.time() - float(after('ended', done.out)):.2f} s")


if __name__ == "__main__":
    main(__doc__, {part.__name__: part for part in (cuda, opencl, train, graph, long, wait)})
