#!/usr/bin/env python3
"""How often `diff --fail-on` stops a repeat, and a real change, on made-up launches that drift together."""

import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import main

TRIES = 100


def status_of(build: Path, before: Path, after: Path) -> int:
    return subprocess.run([build / "bin/gputally", "diff", before, after, "--fail-on", "time>5%"],
                          capture_output=True).returncode


def made_up(path: Path, scale: float, scatter: float, drift: float, between: float) -> list[float]:
    """Ten kernels of 200 launches, of which the first is scaled. Gives their mean times."""
    lines, means = ["Index,KernelName,grd,BeginNs,EndNs"], []
    for kernel in range(10):
        level = 10**5 * (1 if kernel else scale) * random.gauss(1, between)
        wander, times = random.gauss(0, drift), []
        for launch in range(200):
            wander = 0.95 * wander + random.gauss(0, drift * (1 - 0.95**2) ** 0.5)
            times.append(round(level * (1 + wander + random.gauss(0, scatter)) * (1 if launch else 3)))
            lines.append(f"{len(lines)},k{kernel},64,1,{1 + times[-1]}")
        means.append(statistics.mean(times))
    path.write_text("\n".join(lines) + "\n")
    return means


def model(build: Path) -> None:
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder) / "a", Path(folder) / "b"
        for noise in (0.02, 0.01, 0.005), (0.10, 0.02, 0.01), (0.10, 0.05, 0.02):
            counts = []
            for scale in 1, 1.1:
                ours, plain = [0, 0, 0], 0
                for _ in range(TRIES):
                    old, new = made_up(before, 1, *noise), made_up(after, scale, *noise)
                    ours[status_of(build, before, after)] += 1
                    plain += any(b > 1.05 * a for a, b in zip(old, new))
                counts.append(f"{ours[1]} with {ours[2]} not judged (means alone: {plain})")
            print("scatter {:.0%}, drift {:.0%}, between runs {:.1%}:".format(*noise),
                  f"a repeat fails {counts[0]}, a 10% change {counts[1]} of {TRIES}", flush=True)


if __name__ == "__main__":
    main(__doc__, {"model": model})
