#!/usr/bin/env python3
"""The cache model: its cost beside Oclgrind's, its memory, and its error against a real GPU."""

import json
import os
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from common import BENCH, Command, main, run

H100 = BENCH.parent / "tests" / "fixtures" / "h100-patterns.gtally"
COMPARED = ["l1_requests", "l1_hit_rate", "l2_requests", "l2_hit_rate", "dram_read_bytes",
            "dram_write_bytes"]


def simulated(build: Path, arch: str) -> Command:
    return [build / "bin/gputally", "stat", "--backend", "sim", "--arch", arch, "-e", "full",
            "-f", "json", "-o", "-", "--"]


def cpu_and_wall(command: Command) -> tuple[float, float]:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    seconds = run(command).seconds
    return used() - before, seconds


def cost(build: Path) -> None:
    """Two vector adds on 2^20 floats, under Oclgrind alone and with the model."""
    program: Command = [build / "examples/strides_opencl", 1]
    pairs = [(cpu_and_wall(["oclgrind", *program]),
              cpu_and_wall([*simulated(build, "gfx1100"), *program])) for _ in range(3)]
    for index, name in enumerate(["CPU", "wall"]):
        alone, ours = (statistics.median(pair[side][index] for pair in pairs) for side in (0, 1))
        print(f"{name} time: Oclgrind {alone:.2f} s, with the model {ours:.2f} s, {ours / alone:.2f}x")


def own_peak(command: Command) -> tuple[int, Any]:
    """The peak memory of gputally itself, without its children, and its report."""
    with tempfile.TemporaryFile("w+") as out:
        process, peak = subprocess.Popen([str(word) for word in command], stdout=out), 0
        while True:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak = int(line.split()[1]) * 1024 if line.startswith("VmHWM") else peak
            try:
                process.wait(0.005)
                break
            except subprocess.TimeoutExpired:
                pass
        out.seek(0)
        return peak, json.load(out)


def sweep(build: Path) -> None:
    """Five kernels by six group sizes, as the data grows."""
    for scale in 1, 16, 256:
        program: Command = [build / "examples/sweep_opencl", scale]
        with tempfile.NamedTemporaryFile("r") as note:
            timed: Command = ["/usr/bin/time", "-f", "%M", "-o", note.name]
            command_bytes, report = own_peak([*simulated(build, "gfx1100"), *timed, *program])
            added = int(note.read()) * 1024 - run(["oclgrind", *program]).peak_bytes
        print(f"x{scale}: {len(report['kernels'])} rows; the command {command_bytes / 1e6:.1f} MB; "
              f"the model adds {added / 1e6:.1f} MB to Oclgrind")


def values(report: str) -> dict[str, dict[str, float]]:
    return {kernel["name"]: {name: metric["value"] for name, metric in kernel["metrics"].items()}
            for kernel in json.loads(report)["kernels"]}


def error(build: Path) -> None:
    """Model / real, against the recording that GT_BENCH_REAL names, or one of an H100."""
    report = run([build / "bin/gputally", "report", os.environ.get("GT_BENCH_REAL", H100),
                  "-e", ",".join(COMPARED), "-f", "json"]).out
    real, arch = values(report), json.loads(report)["devices"][0]["arch"]
    model = values(run([*simulated(build, arch), build / "examples/patterns_opencl"]).out)
    print("| pattern |", " | ".join(COMPARED), "|\n" + "| --- " * (len(COMPARED) + 1) + "|")
    for name in model:
        cells = []
        for metric in COMPARED:
            ours, theirs = model[name][metric], real[name][metric]
            scale = 1e6 if "bytes" in metric else 1 if "rate" in metric else 1e3
            share = f" ({100 * (ours / theirs - 1):+.0f}%)" if theirs / scale >= 1 else ""
            cells.append(f"{ours / scale:.1f} / {theirs / scale:.1f}{share}")
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main(__doc__, {"cost": cost, "sweep": sweep, "error": error})
