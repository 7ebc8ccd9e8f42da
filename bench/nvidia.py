"""gputally beside Nsight Compute, with the same metrics. Needs `make test-programs`, ncu and PyTorch."""

import csv
import json
import statistics
import sys
from pathlib import Path

from common import BENCH, Command, after, main, run, step_times

DETERMINISTIC = [
    "sm__warps_launched.sum", "smsp__inst_executed.sum", "l1tex__t_sectors.sum",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "lts__t_requests_srcunit_tex.sum",
]
# The counters of the default group.
ONE_PASS = [
    "sm__warps_launched.sum", "smsp__inst_executed.sum", "l1tex__t_sectors.sum",
    "l1tex__t_sectors_lookup_hit.sum", "lts__t_requests_srcunit_tex.sum",
    "lts__t_requests_srcunit_tex_lookup_hit.sum", "dram__bytes_read.sum", "dram__bytes_write.sum",
    "gpu__time_duration.sum",
]
# Hit rates and traffic too, but from no counter that the driver must read out of the cores.
STREAMED = [
    "l1tex__t_sectors_pipe_lsu.sum", "l1tex__t_sectors_pipe_lsu_lookup_hit.sum", *ONE_PASS[4:],
]
SETS = {"default": ONE_PASS, "streamed": STREAMED, "two": ["dram__bytes_read.sum", "smsp__inst_executed.sum"]}
TEN_PASSES = [*ONE_PASS, "sm__throughput.avg.pct_of_peak_sustained_elapsed",
              "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed",
              "smsp__warps_issue_stalled_barrier.sum", "smsp__warps_issue_stalled_branch_resolving.sum",
              "smsp__warps_issue_stalled_dispatch_stall.sum"]
TRAIN: Command = [sys.executable, BENCH / "train.py"]


def ncu(metrics: list[str], *options: object) -> Command:
    return ["ncu", "--clock-control", "none", "--cache-control", "none", "--metrics", ",".join(metrics),
            *options]


def stat(build: Path, metrics: list[str], *options: object) -> Command:
    return [build / "bin/gputally", "stat", "-e", ",".join(metrics), *options, "--"]


def last_run(build: Path) -> dict:
    return json.loads(run([build / "bin/gputally", "report", "-f", "json"]).out)


def launch_seconds(profiler: Command, build: Path, launches: int) -> float:
    """Timed in the program, after a few launches have paid for the profiler's start."""
    out = run([*profiler, build / "workloads/cuda_script", "vadd=3", f"timed={launches}"]).out
    return float(after("seconds", out)) / launches


def answers(build: Path) -> None:
    program: Command = [build / "workloads/cuda_script", "vadd"]
    lines = run([*ncu(DETERMINISTIC, "--csv", "--print-units", "base"), *program]).out.splitlines()
    theirs = {line["Metric Name"]: line["Metric Value"].replace(",", "")
              for line in csv.DictReader(each for each in lines if each.startswith('"'))}
    run([*stat(build, DETERMINISTIC, "--mode", "exact"), *program])
    for name, got in last_run(build)["kernels"][0]["metrics"].items():
        print(f"{name}: gputally {got['value']}, ncu {theirs[name]}")


def launches(build: Path) -> None:
    for name, metrics in SETS.items():
        ours = launch_seconds(stat(build, metrics, "--per-kernel", "all"), build, 2000)
        theirs = launch_seconds(ncu(metrics), build, 200)
        print(f"a counted launch, {name} set: gputally {ours * 1e3:.3f} ms, ncu {theirs * 1e3:.1f} ms, "
              f"1/{theirs / ours:.1f}")


def replay(build: Path) -> None:
    ours = launch_seconds(stat(build, TEN_PASSES, "--per-kernel", "all", "--passes", "replay"), build, 12)
    passes = last_run(build)["run"]["passes"]
    theirs = launch_seconds(ncu(TEN_PASSES), build, 12)
    print(f"{passes} passes with replay: gputally {ours * 1e3:.0f} ms, ncu {theirs * 1e3:.0f} ms, "
          f"{ours / theirs:.2f} times")


def step(build: Path) -> None:
    for name, metrics in SETS.items():
        counted = run([*stat(build, metrics, "--per-kernel", "all"), *TRAIN, "--steps", 28])
        ours = statistics.mean(step_times(counted.out)[16:])
        # ncu starts late in the second step, so that the third is whole and free of its start-up.
        theirs = step_times(run([*ncu(metrics, "--launch-skip", 590), *TRAIN, "--steps", 3]).out)[-1]
        print(f"a counted step, {name} set: gputally {ours * 1e3:.0f} ms, ncu {theirs * 1e3:.0f} ms, "
              f"1/{theirs / ours:.1f}")


if __name__ == "__main__":
    main(__doc__, {part.__name__: part for part in (answers, launches, replay, step)})
