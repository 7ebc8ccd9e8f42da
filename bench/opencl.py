"""What an OpenCL launch and a long run cost. Needs `make test-programs`, and no GPU."""

import os
import re
import sqlite3
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from common import BENCH, Command, main, run


def launch(build: Path) -> None:
    program: Command = [build / "workloads/opencl_script", "items=1", "group=1", "cost=100000"]
    pairs = [(float(run(program).out), float(run([build / "bin/gputally", "stat", "--", *program]).out))
             for _ in range(9)]
    alone, profiled = (statistics.median(side) for side in zip(*pairs))
    print(f"a launch: {profiled:.0f} ns, alone {alone:.0f} ns, {profiled - alone:+.0f} ns")


def null_driver(build: Path) -> Path:
    """A program that launches through the layer into a driver that does nothing."""
    program = build / "opencl_layer_bench"
    run(["cc", "-O2", "-o", program, BENCH / "opencl_layer.c", "-ldl"])
    return program


def layer(build: Path) -> None:
    command: Command = [build / "bin/gputally", "stat", "--", null_driver(build), 1000000, 1]
    cost = statistics.median(float(run(command).out) for _ in range(3))
    print(f"the layer over a driver that does nothing: {cost:.0f} ns a launch")


def cost_of_run(build: Path, program: Command, launches: int) -> str:
    gputally = build / "bin/gputally"
    process = subprocess.Popen([str(word) for word in (gputally, "stat", "-o", os.devnull, "--", *program)],
                               stdout=subprocess.DEVNULL)
    peak_kb = ticks = 0
    # The kernel's own figures for a child would take in the program's too.
    while process.poll() is None:
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak_kb = int(found[1])
        ticks = sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]))
        time.sleep(0.01)
    report = run([gputally, "report"])
    assert f"{launches:,} launches" in report.out, report.out
    return (f"stat {ticks / os.sysconf('SC_CLK_TCK'):.1f} s of CPU, {peak_kb / 1000:.0f} MB; "
            f"report {report.cpu_seconds:.2f} s, {report.peak_bytes / 1e6:.0f} MB")


def million(build: Path) -> None:
    program: Command = [build / "workloads/opencl_script", "items=1", "group=1", "nothing=1000000"]
    print("a million launches on PoCL:", cost_of_run(build, program, 1000000))


def scale(build: Path) -> None:
    for launches, kernels in [(10**6, 100), (10**7, 100), (10**6, 10**5), (10**7, 10**5)]:
        print(f"{launches:,} launches of {kernels:,} kernels:",
              cost_of_run(build, [null_driver(build), launches, kernels], launches))


def merge(build: Path) -> None:
    gputally = build / "bin/gputally"
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{rank}.gtally") for rank in range(1024)]
        run([gputally, "stat", "-o", files[0], "--", null_driver(build), 2000, 100])
        for rank, file in reversed(list(enumerate(files))):
            file.write_bytes(files[0].read_bytes())
            with closing(sqlite3.connect(file)) as database, database:
                database.execute("UPDATE processes SET rank = ?", (rank,))
                database.execute("UPDATE launches SET duration_ns = id + ?", (rank,))
        report = run([gputally, "report", *files])
    assert "2,048,000 launches" in report.out and "1024 ranks" in report.out, report.out
    print(f"1,024 rank files of 2,000 launches: {report.cpu_seconds:.1f} s of CPU, "
          f"{report.peak_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    main(__doc__, {part.__name__: part for part in (launch, layer, million, scale, merge)})
