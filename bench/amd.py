"""What the AMD collector adds to a launch that is not counted, on the stand-in ROCm. Needs `make test-programs`."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from common import BENCH, Command, main, run

LAUNCHES = 102400
# As long as the names of rocBLAS's kernels.
NAMES = [f"Cijk_Ailk_Bljk_{number}_".ljust(600, "x") for number in range(8)]


def install(build: Path, folder: Path) -> Path:
    os.environ["GT_TEST_BUILD"] = str(build)
    sys.path.insert(0, str(BENCH.parent / "tests"))
    machine = __import__("rocm").Machine(folder, ["gfx942"])
    os.environ.update(ROCM_PATH=str(build / "rocm/70"), STANDIN_ROOT=str(folder), STANDIN_VERSION="10100",
                      STANDIN_RING=str(8 * LAUNCHES))
    return Path(machine.sysfs)


def cost_ns(before: Command, program: Path, batch: int) -> float:
    """The launching thread's CPU time. The launches wait behind a kernel, so that no other thread is at work."""
    launch = "run=" + ",".join(NAMES[i % len(NAMES)] for i in range(batch))
    steps = ["ns=1", "times=100", launch, "sync", "times=1", "hold=" + NAMES[0], f"times={LAUNCHES // batch}",
             "cost", launch, "cost", "release"]
    return int(run([*before, program, *steps]).out.split()[-1]) / LAUNCHES


def gate(build: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stat: Command = [build / "bin/gputally", "stat", "--sysfs", install(build, Path(folder)), "-o", os.devnull]
        sides: list[Command] = [[], [*stat, "--per-kernel", "0", "--"], [*stat, "-e", "waves", "--"]]
        for batch in (1, 16, 128):
            rounds = [[cost_ns(side, build / "workloads/rocm_script", batch) for side in sides] for _ in range(5)]
            alone, timed, gated = (statistics.median(side) for side in zip(*rounds, strict=True))
            print(f"batches of {batch}: {gated:.0f} ns a launch with the gate, {timed:.0f} ns with times alone, "
                  f"{alone:.0f} ns unprofiled; the gate {gated - timed:+.0f} ns, the whole collector "
                  f"{gated - alone:+.0f} ns")


if __name__ == "__main__":
    main(__doc__, {"gate": gate})
