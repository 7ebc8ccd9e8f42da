"""What an OpenCL launch and a long run cost. Needs `make test-programs`, and no GPU."""

import os
import re
import statistics
import subprocess
import time
from pathlib import Path

from common import BENCH, Command, main, run


def launch(build: Path) -> None:
    program: Command = [build / "workloads/opencl_script", "items=1", "group=1", "cost=100000"]
    pairs = [(float(run(program).out), float(run([build / "bin/gputally", "stat", "--", *program]).out))
             for _ in range(9)]
    alone, profiled = (statistics.median(side) for side in zip(*pairs))
    print(f"a launch: {profiled:.0f} ns, alone {alone:.0f} ns, {profiled - alone:+.0f} ns")


def layer(build: Path) -> None:
    program = build / "opencl_layer_bench"
    run(["cc", "-O2", "-o", program, BENCH / "opencl_layer.c", "-ldl"])
    cost = statistics.median(float(run([build / "bin/gputally", "stat", "--", program]).out) for _ in range(3))
    print(f"the layer over a driver that does nothing: {cost:.0f} ns a launch")


def million(build: Path) -> None:
    gputally = build / "bin/gputally"
    process = subprocess.Popen([gputally, "stat", "-o", os.devnull, "--", build / "workloads/opencl_script",
                                "items=1", "group=1", "nothing=1000000"])
    peak_kb = 0
    # The kernel's own figure for a child would take in the program's memory too.
    while process.poll() is None:
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak_kb = int(found[1])
        time.sleep(0.005)
    report = run([gputally, "report"])
    assert "1,000,000 launches" in report.out, report.out
    print(f"a million launches: stat {peak_kb / 1000:.0f} MB; report {report.seconds:.2f} s, "
          f"{report.peak_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    main(__doc__, {"launch": launch, "layer": layer, "million": million})
