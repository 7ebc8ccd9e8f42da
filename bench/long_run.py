#!/usr/bin/env python3
"""The room that `stat` takes for 40 million launches of 200 rows, whose durations hardly ever repeat.

The peer is a tenth of that with every launch kept. $TMPDIR and memory are looked at ten times a second.
"""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from common import Command, main, run

ROWS = 200


def bytes_under(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                total += 512 * os.stat(os.path.join(parent, name)).st_blocks
    return total


def own_use(pid: int) -> tuple[int, float]:
    """Peak memory and CPU seconds, without those of its children."""
    status = Path(f"/proc/{pid}/status").read_text()
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[11:13]
    return 1024 * int(status.split("VmHWM:")[1].split()[0]), sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def measure(build: Path, launches: int, options: Command) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch, home = Path(folder) / "tmp", Path(folder) / "ledger"
        scratch.mkdir()
        os.environ["GPUTALLY_HOME"] = str(home)
        command = [build / "bin/gputally", "stat", *options, "-o", os.devnull, build / "workloads/timeline_script"]
        script = Path(folder) / "script"
        script.write_text(f"loop\t{launches // ROWS}\t{ROWS}\n")
        with script.open() as steps, script.with_name("sum").open("w") as out:
            process = subprocess.Popen(list(map(str, command)), stdin=steps, stdout=out,
                                       env={**os.environ, "TMPDIR": str(scratch)})
        most, memory, seconds = 0, 0, 0.0
        while process.poll() is None:
            most = max(most, bytes_under(scratch))
            with contextlib.suppress(OSError, IndexError):
                memory, seconds = own_use(process.pid)
            time.sleep(0.1)
        report = run([build / "bin/gputally", "report", "-f", "json"])
        rows = json.loads(report.out)["kernels"]
        found = sum(row["launches"] for row in rows), sum(row["time_ns"]["sum"] for row in rows)
        exact = found == (launches, int(script.with_name("sum").read_text()))
        print(f"{launches:,} launches {' '.join(map(str, options))}: ledger {bytes_under(home) / 1e6:.0f} MB, $TMPDIR "
              f"{most / 1e6:.0f} MB, memory {memory / 1e6:.0f} MB, CPU {seconds:.0f} s; report "
              f"{report.cpu_seconds:.2f} s; totals are {'exact' if exact else f'WRONG: {found}'}")
        print(*(notice["text"] for notice in json.loads(report.out)["notices"]), sep="\n")


def long(build: Path) -> None:
    measure(build, 4_000_000, ["--keep-launches", "all"])
    measure(build, 40_000_000, [])


if __name__ == "__main__":
    main(__doc__, {"long": long})
