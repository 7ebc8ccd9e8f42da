#!/usr/bin/env python3
"""Many different ranges: CPU time while the program is idle, beside one range; and merging them."""

import os
from pathlib import Path

import common

RANGES = 150_000
IDLE_MS = 5000


def record(build: Path, ranges: int, idle_ms: int, name: str) -> tuple[Path, float]:
    """Gives the run file, and the CPU seconds that recording it took."""
    home = Path(os.environ["GPUTALLY_HOME"])
    script, run = home / "script", home / f"{name}.gtally"
    steps = "".join(f"push\tstep {step}\nsubmit\tkernel\npop\n" for step in range(ranges))
    script.write_text(f"{steps}nap\t{idle_ms}\n")
    outcome = common.run([build / "bin" / "gputally", "stat", "--backend", "opencl", "-o", run, "--",
                          "sh", "-c", '"$0" <"$1"', build / "workloads" / "timeline_script", script])
    return run, outcome.cpu_seconds


def idle(build: Path) -> None:
    for ranges in 1, RANGES:
        busy, both = (record(build, ranges, ms, "idle")[1] for ms in (0, IDLE_MS))
        print(f"{ranges:7} ranges: {busy:.2f} s of CPU, and {both - busy:+.2f} s for {IDLE_MS / 1000:.0f} idle seconds")


def merge(build: Path) -> None:
    report: common.Command = [build / "bin" / "gputally", "report"]
    for ranges in RANGES // 4, RANGES // 2, RANGES:
        first, second = (record(build, ranges, 0, name)[0] for name in "ab")
        one, two = common.run([*report, first]).cpu_seconds, common.run([*report, first, second]).cpu_seconds
        print(f"{ranges:7} ranges: two files merged in {two:.2f} s, {two / one:.1f} x the report of one")


if __name__ == "__main__":
    common.main(__doc__, {"idle": idle, "merge": merge})
