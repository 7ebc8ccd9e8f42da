#!/usr/bin/env python3
"""How often `diff --fail-on` fails for a repeat, and for a real change.

usage: bench/diff.py model           made-up launches that drift together, 100 tries for each kind
       bench/diff.py record FOLDER   on an NVIDIA GPU: 15 runs, and 3 with a tenth more work
       bench/diff.py judge FOLDER    every pair of those
"""

import itertools
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from common import BENCH, run

BUILD = BENCH.parent / "build"
GPUTALLY = BUILD / "bin" / "gputally"
TRIES = 100


def fails(before: Path, after: Path, gates: str, *options: str) -> bool:
    status = subprocess.run([GPUTALLY, "diff", before, after, "--fail-on", gates, *options],
                            capture_output=True).returncode
    if status not in (0, 1):
        sys.exit(f"diff {before} {after} exited with {status}")
    return status == 1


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


def model() -> None:
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder) / "a", Path(folder) / "b"
        for noise in (0.02, 0.01, 0.005), (0.10, 0.02, 0.01), (0.10, 0.05, 0.02):
            counts = []
            for scale in 1, 1.1:
                ours = plain = 0
                for _ in range(TRIES):
                    old, new = made_up(before, 1, *noise), made_up(after, scale, *noise)
                    ours += fails(before, after, "time>5%")
                    plain += any(b > 1.05 * a for a, b in zip(old, new))
                counts.append(f"{ours} (means alone: {plain})")
            print("scatter {:.0%}, drift {:.0%}, between runs {:.1%}:".format(*noise),
                  f"a repeat fails {counts[0]}, a 10% change {counts[1]} of {TRIES}", flush=True)


def record(folder: Path) -> None:
    for number in range(18):
        kind, percent = ("more", 110) if number % 6 == 3 else ("base", 100)
        run([GPUTALLY, "stat", "-o", folder / f"{kind}-{number}.gtally", "--",
             BUILD / "workloads" / "cuda_scaled", percent])


def judge(folder: Path) -> None:
    base, more = sorted(folder.glob("base-*.gtally")), sorted(folder.glob("more-*.gtally"))
    repeats, changes = list(itertools.permutations(base, 2)), list(itertools.product(base, more))
    failed = sum(fails(*pair, "time>5%,dram_read_bytes>1%") for pair in repeats)
    print(f"a repeat fails {failed} of {len(repeats)}")
    for kernel, gate in (("stream", "time>5%"), ("stream", "dram_read_bytes>1%"),
                         ("compute", "time>5%"), ("tiny", "time>5%")):
        caught = sum(fails(*pair, gate, "-k", kernel) for pair in changes)
        print(f"a tenth more work in {kernel} fails {gate} in {caught} of {len(changes)}")


if __name__ == "__main__":
    if sys.argv[1:] == ["model"]:
        model()
    elif len(sys.argv) == 3 and sys.argv[1] in ("record", "judge"):
        {"record": record, "judge": judge}[sys.argv[1]](Path(sys.argv[2]))
    else:
        sys.exit(__doc__)
