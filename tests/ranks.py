"""Ends a job of four ranks under mpirun early, and checks that each rank kept its launches."""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", "4"] + ["--allow-run-as-root"] * (os.geteuid() == 0)
ENDINGS = ("ctrl-c", "sigterm", "failed rank")
# Each rank launches for ever, and keeps count of what it has waited for. Rank 1 fails when told to.
RANK = """"$0" tally "tally$OMPI_COMM_WORLD_RANK" &
[ "$OMPI_COMM_WORLD_RANK" = 1 ] || wait
until [ -e fail ]; do sleep 0.02; done; kill -9 $!; exit 7"""


def end_a_job(build, folder, environment, ending, delay):
    """Gives how many launches were kept, and whether a rank was killed before it had reported."""
    gputally, tallies = build / "bin" / "gputally", [folder / f"tally{rank}" for rank in range(4)]

    def waited_for():
        return [int.from_bytes(tally.read_bytes(), sys.byteorder) for tally in tallies]

    for tally in tallies:
        tally.write_bytes(bytes(8))
    job = subprocess.Popen([*MPIRUN, gputally, "stat", "-o", "run.%r.gtally", "--", "sh", "-c", RANK,
                            build / "workloads" / "opencl_unruly"], cwd=folder, env=environment,
                           stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                           preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    while not all(waited_for()):
        assert job.poll() is None, "the job ended by itself"
        time.sleep(0.005)
    time.sleep(delay)
    if ending == "failed rank":
        (folder / "fail").touch()
    else:
        job.send_signal(signal.SIGINT if ending == "ctrl-c" else signal.SIGTERM)
    job.wait(timeout=120)
    files = sorted(path.name for path in folder.glob("run.*.gtally"))
    assert len(files) == 4, files
    run = json.loads(subprocess.run([gputally, "report", *files, "--by", "process", "-f", "json"], cwd=folder,
                                    env=environment, check=True, capture_output=True, timeout=120).stdout)
    kept = {kernel["rank"]: kernel["launches"] for kernel in run["kernels"]}
    codes = {notice["code"] for notice in run["notices"]}
    for rank, least in enumerate(waited_for()):
        assert least <= kept.get(rank, 0) <= least + 20, f"{ending}: rank {rank} kept {kept} of {least}"
    assert not codes & {"unfinished", "jobs-mixed", "ranks-missing"}, run["notices"]
    left = [path.name for pattern in ("gputally-*", ".run*") for path in folder.glob(pattern)]
    assert not left, f"{ending}: {left}"
    return sum(kept.values()), "recovered" in codes


def end_many(build, rounds, seed):
    chance, results = random.Random(seed), {}
    for ending in ENDINGS:
        result = results[ending] = {"jobs": rounds, "launches kept": 0, "jobs with a recovered rank": 0}
        for _ in range(rounds):
            with tempfile.TemporaryDirectory() as name:
                environment = {**os.environ, "GPUTALLY_HOME": name + "/ledger", "TMPDIR": name,
                               "XDG_CACHE_HOME": str(build / "cache")}
                kept, recovered = end_a_job(build, Path(name), environment, ending, chance.random() * 0.3)
                result["launches kept"] += kept
                result["jobs with a recovered rank"] += recovered
    return results
