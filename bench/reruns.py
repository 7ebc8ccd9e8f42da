#!/usr/bin/env python3
"""How many of 100 unchanged reruns pass their gate, and whether real changes then fail it.

Each rerun is compared with the run before it. Where 101 runs would take more than $GT_BENCH_SECONDS
(default 45), fewer are made, and 100 different pairs of them are compared. $OUT keeps the runs.
"""

import collections
import itertools
import os
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from common import Command, main, run

RERUNS = 100
FEWEST_RUNS = 11


def compare(build: Path, before: Path, after: Path, gate: str) -> tuple[int, str]:
    done = subprocess.run([build / "bin/gputally", "diff", before, after, "--fail-on", gate, "-o", os.devnull],
                          capture_output=True, text=True)
    return done.returncode, done.stderr.strip()


def trial(build: Path, name: str, options: Command, program: Command, changes: Mapping[str, Command],
          gates: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("OUT", scratch))

        def record(label: object, command: Command) -> Path:
            path = folder / f"{name}-{label}.gtally"
            run([build / "bin/gputally", "stat", *options, "-o", path, "--", *command])
            return path

        deadline = time.monotonic() + float(os.environ.get("GT_BENCH_SECONDS", 45))
        runs: list[Path] = []
        while len(runs) <= RERUNS and (len(runs) < FEWEST_RUNS or time.monotonic() < deadline):
            runs.append(record(len(runs), program))
        steps = itertools.product(range(1, len(runs)), range(len(runs)))
        pairs = [(runs[at], runs[(at + step) % len(runs)]) for step, at in itertools.islice(steps, RERUNS)]
        changed = {label: record(f"change{number}", command) for number, (label, command) in enumerate(changes.items())}
        for gate in gates:
            outcomes = [compare(build, *pair, gate) for pair in pairs]
            counts = collections.Counter(status for status, _ in outcomes)
            print(f"{name}, {gate}: of {len(pairs)} pairs from {len(runs)} runs, {counts[0]} pass, {counts[1]} fail "
                  f"and {counts[2]} cannot be judged")
            for said in [said for status, said in outcomes if status][:3]:
                print(f"    {said}")
            for label, path in changed.items():
                statuses = [compare(build, before, path, gate)[0] for before in runs[:10]]
                print(f"    {label}: {statuses.count(1)} of {len(statuses)} fail, {statuses.count(2)} cannot be judged")


def sim(build: Path) -> None:
    def script(*steps: str) -> Command:
        return [build / "workloads/opencl_script", "items=256", "vadd=20", "scale=10", "tile=3", *steps]

    trial(build, "sim", ["--backend", "sim", "-e", "instructions"], script(),
          {"one more launch": script("vadd"), "a new shape": script("items=1024", "scale")}, ["instructions>1%"])


def nvidia(build: Path) -> None:
    def scaled(percent: int, launches: int) -> Command:
        return [build / "workloads/cuda_scaled", percent, launches]

    trial(build, "nvidia", ["-e", "instructions"], scaled(100, 100),
          {"a tenth more work": scaled(110, 100), "a fifth more launches": scaled(100, 120)},
          ["time>5%", "instructions>1%"])


if __name__ == "__main__":
    main(__doc__, {"sim": sim, "nvidia": nvidia})
