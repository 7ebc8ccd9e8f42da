"""`stat` with no options beside the unprofiled run, torch.profiler and known answers.
Needs `make test-programs`, an NVIDIA GPU, PyTorch, Triton and JAX."""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

from common import BENCH, Command, Outcome, after, main, run, step_times

Json = dict[str, Any]
LARGE_ROW = 0.01  # of the GPU's time
# Less than this comes and goes with what the L2 happens to hold.
LEAST_BYTES = 1e6


def python(script: str, *words: object) -> Command:
    return [sys.executable, BENCH / script, *words]


def stat(build: Path, program: Command, *options: object) -> tuple[Outcome, Json]:
    outcome = run([build / "bin/gputally", "stat", *options, "--", *program])
    return outcome, json.loads(run([build / "bin/gputally", "report", "-f", "json"]).out)


def print_errors(title: str, pairs: list[tuple[Json, float]]) -> None:
    """Each pair is a row's value and its true total."""
    errors = [abs((value["total"] or 0) / truth - 1) for value, truth in pairs]
    inside = sum(abs(value["total"] - truth) <= value.get("error", 0) * value["total"] + 0.002 * truth
                 for value, truth in pairs if value["total"] is not None)
    total = sum(value["total"] or 0 for value, _ in pairs) / sum(truth for _, truth in pairs) - 1
    print(f"{title}: {sum(error <= 0.05 for error in errors)} of {len(errors)} rows within 5%, "
          f"median {statistics.median(errors):.1%}, worst {max(errors):.1%}, {inside} inside their bounds, "
          f"total {total:+.1%}")


def compare(title: str, report: Json, truth: Json) -> None:
    def key(row: Json) -> str:
        return str([row[name] for name in ("name", "work_items", "group_size", "code")])

    true_rows = {key(row): row for row in truth["kernels"]}
    rows = [row for row in report["kernels"] if row["kind"] == "kernel" and key(row) in true_rows]
    least_ns = LARGE_ROW * sum(row["time_ns"]["sum"] for row in rows)
    for metric in "dram_read_bytes", "dram_write_bytes", "instructions":
        means = [(row, true_rows[key(row)]["metrics"][metric]["value"]) for row in rows
                 if row["time_ns"]["sum"] >= least_ns]
        pairs = [(row["metrics"][metric], mean * row["launches"]) for row, mean in means
                 if mean and (metric == "instructions" or mean >= LEAST_BYTES)]
        if pairs:
            print_errors(f"{title}, {metric}", pairs)


def varying(build: Path) -> None:
    for mode, runs in ("auto", 3), ("exact", 1):
        pairs = []
        for order in ["in-turn", "one-by-one"] * runs:
            outcome, report = stat(build, [build / "workloads/cuda_varying", order], "--mode", mode)
            pairs += [(row["metrics"]["dram_read_bytes"], float(after(row["name"].split("(")[0], outcome.out)))
                      for row in report["kernels"]]
        print_errors(f"varying work, {mode}", pairs)


def lone(build: Path) -> None:
    values = [stat(build, [build / "workloads/cuda_script", "vadd"])[1]["kernels"][0]["metrics"]["waves"]
              for _ in range(20)]
    right = sum((value["value"], value["state"]) == (32768, "measured") for value in values)
    print(f"one launch of vector add: 32,768 waves, measured, in {right} of {len(values)} runs")


def timers(build: Path) -> None:
    program: Command = [build / "workloads/cuda_varying", "events", "clock"]
    alone = [run(program).out for _ in range(3)]
    profiled = [stat(build, program)[0].out for _ in range(3)]
    for name in (line.split()[0] for line in alone[0].splitlines()):
        before, now = (statistics.median(float(after(name, out)) for out in outs) for outs in (alone, profiled))
        print(f"the program's own time, {name}: {now:.1f} us, alone {before:.1f} us, {now / before:.2f} times")


def tuners(build: Path) -> None:
    for which in "torch", "jax":
        program = python("tuners.py", which)
        alone, profiled = run(program).out, stat(build, program)[0].out
        for before, now in zip(alone.splitlines(), profiled.splitlines(), strict=True):
            print(f"{now}; alone: {before}")


def decode(build: Path) -> None:
    program = python("decode.py")
    first, (ours, _), second = run(program), stat(build, program), run(program)
    theirs = run([*program, "--torch-profiler"])
    alone = min(step_times(first.out), step_times(second.out), key=statistics.median)
    for name, times in ("gputally", step_times(ours.out)), ("torch.profiler", step_times(theirs.out)):
        ratio = statistics.median(times) / statistics.median(alone)
        print(f"decoding, {name}: a token takes {ratio:.2f} times {statistics.median(alone) * 1e3:.2f} ms; "
              f"all {len(times)} take {sum(times):.2f} s, alone {sum(alone):.2f} s")


def truth(build: Path) -> None:
    """The peer is a run that counts every launch alone."""
    programs = {"decoding": python("decode.py", "--tokens", 100), "training": python("train.py", "--steps", 60)}
    for title, program in programs.items():
        exact = stat(build, program, "--per-kernel", "all", "-e", "dram_read_bytes,dram_write_bytes,instructions")[1]
        compare(title, stat(build, program)[1], exact)


def train(build: Path) -> None:
    for way in "eager", "graph", "compiled":
        program = python("train.py", "--steps", 250, *[f"--{way}"] * (way != "eager"))
        before, now = (statistics.mean(step_times(each.out)[20:]) for each in (run(program), stat(build, program)[0]))
        print(f"a training step, {way}: {now * 1e3:.2f} ms, alone {before * 1e3:.2f} ms, {now / before:.3f} times")


def groups(build: Path) -> None:
    for group, program in ("bottlenecks", python("train.py", "--steps", 19)), ("roofline", python("large_heap.py")):
        alone, (profiled, report) = run(program), stat(build, program, "-e", group)
        print(f"-e {group}, {report['run']['passes']} passes: {sum(step_times(profiled.out)):.2f} s of steps, "
              f"alone {sum(step_times(alone.out)):.2f} s")


if __name__ == "__main__":
    main(__doc__, {part.__name__: part for part in (varying, lone, timers, tuners, decode, truth, train, groups)})
