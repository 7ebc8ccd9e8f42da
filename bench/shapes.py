#!/usr/bin/env python3
"""CPU time, memory and size of each report as the number of distinct shapes grows tenfold."""

import tempfile
from pathlib import Path

from common import main, run

REPORTS = {"table": ["report", "-o", "out.txt"], "HTML": ["report", "-o", "out.html"],
           "--pivot": ["report", "--pivot", "work_items", "-o", "out.txt"],
           "--pivot as CSV": ["report", "--pivot", "work_items", "-o", "out.csv"],
           "diff": ["diff", "last", "--fail-on", "time>5%", "-o", "out.html"]}


def shapes(build: Path) -> None:
    gputally = build / "bin/gputally"
    for count in 30_000, 300_000:
        with tempfile.TemporaryDirectory() as folder:
            trace = Path(folder) / "trace.csv"
            with trace.open("w") as out:
                out.write("Index,KernelName,grd,wgr,BeginNs,EndNs,SQ_WAVES\n")
                for n in range(count):
                    out.write(f"{n},k,{n + 1},1,{10**6 * (n + 1)},{10**6 * (n + 1) + 1000 + n},{n + 1}\n")
            run([gputally, "import", trace])
            for name, (*words, output) in REPORTS.items():
                path = Path(folder) / output
                outcome = run([gputally, *words, path, "last"])
                print(f"{count:,} shapes, {name}: {outcome.cpu_seconds:.1f} s, {outcome.peak_bytes / 1e6:.0f} MB of "
                      f"memory, {path.stat().st_size / 1e6:.2f} MB written")


if __name__ == "__main__":
    main(__doc__, {"shapes": shapes})
