"""`trace` beside torch.profiler, on a training step. Needs an NVIDIA GPU and PyTorch."""

import json
import statistics
import sys
from pathlib import Path

from common import BENCH, Command, after, main, run, step_times

TRAIN = str(BENCH / "train.py")
UNDER_TORCH_PROFILER = """
import os, runpy, sys, torch
sys.argv = sys.argv[1:]
torch.profiler.profile().start()
runpy.run_path(sys.argv[0], run_name="__main__")
sys.stdout.flush()
os._exit(0)  # its report takes long, and is no part of a step
"""
WARM_UP = 20


def step_ms(*command: object) -> float:
    words: Command = [*command, TRAIN, "--steps", 120]
    return 1e3 * statistics.median(step_times(run(words).out)[WARM_UP:])


def step(build: Path) -> None:
    trace = [build / "bin/gputally", "trace"]
    # One slow run alone would flatter every ratio.
    alone = min(step_ms(sys.executable) for _ in range(2))
    print(f"alone: {alone:.2f} ms a step", flush=True)
    for name, command in (("trace", [*trace, "--", sys.executable]),
                          ("trace --cpu", [*trace, "--cpu", "--", sys.executable]),
                          ("torch.profiler", [sys.executable, "-c", UNDER_TORCH_PROFILER])):
        ms = step_ms(*command)
        print(f"{name}: {ms:.2f} ms, {ms / alone:.3f} times", flush=True)


if __name__ == "__main__":
    main(__doc__, {"step": step})
