"""SIGKILL at random moments, to the program or to gputally: kills.py BUILD [RUNS] [SEED]"""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path


def processes_of(folder):
    """The live processes that name `folder`, but for gputally's own."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_bytes().split(b"\0")
        except OSError:
            continue
        if os.fsencode(folder / "tally") in words and b"stat" not in words:
            found.append(int(process.name))
    return found


def kill_once(build, folder, environment, chance):
    """Gives what was killed and how many launches were kept. Fails if any promise is broken."""
    gputally, tally = build / "bin" / "gputally", folder / "tally"

    def ask(*arguments):
        return json.loads(subprocess.run([gputally, *arguments, "-f", "json"], env=environment, check=True,
                                         capture_output=True, timeout=60).stdout)

    def waited_for():
        return int.from_bytes(tally.read_bytes(), sys.byteorder)

    tally.write_bytes(bytes(8))
    label = f"label{chance.getrandbits(64):x}"
    # Under a shell, so that the program is a grandchild, which no parent's death signal reaches.
    process = subprocess.Popen([gputally, "stat", "--", "sh", "-c", '"$@"; exit $?', label,
                                build / "workloads" / "opencl_unruly", "tally", tally],
                               env=environment, stderr=subprocess.DEVNULL)
    # One kill in four comes during start-up, and the others once launches flow.
    awaits_launches, delay = chance.random() < 0.75, chance.choice([0.01, 0.1, 0.7]) * chance.random()
    # Drawn whatever happens, so that a seed gives the same kills on a slow machine.
    victim = chance.choice(["gputally", "program"])
    if awaits_launches:
        while not waited_for():
            assert process.poll() is None, "the program ended by itself"
            time.sleep(0.005)
    time.sleep(delay)
    victim = victim if waited_for() else "gputally"
    for pid in [process.pid] if victim == "gputally" else processes_of(folder):
        try:
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
    process.wait(timeout=60)
    entries = ask("log", label)["entries"]
    deadline = time.monotonic() + 20
    while processes_of(folder):
        assert time.monotonic() < deadline, "an orphan"
        time.sleep(0.01)
    assert not list(folder.glob("gputally-*")), f"a folder is left: {list(folder.glob('gputally-*/*'))}"
    assert all(entry["outcome"] for entry in entries), f"not recovered: {entries}"
    if not waited_for():
        return f"{victim}, before any launch", 0
    kept = sum(kernel["launches"] for kernel in ask("report", str(entries[0]["id"]))["kernels"])
    assert waited_for() <= kept <= waited_for() + 20, f"{kept} launches kept of {waited_for()}"
    return victim, kept


def kill_many(build, runs, seed):
    chance, victims, launches = random.Random(seed), Counter(), 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = {**os.environ, "GPUTALLY_HOME": name + "/ledger", "TMPDIR": name,
                       "POCL_CACHE_DIR": name + "/pocl"}
        subprocess.run([build / "workloads" / "opencl_unruly"], env=environment, check=True)
        for _ in range(runs):
            victim, kept = kill_once(build, folder, environment, chance)
            victims[victim] += 1
            launches += kept
        ledger = sqlite3.connect(folder / "ledger" / "ledger.db")
        assert ledger.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        ledger.close()
        return {"killed": dict(victims), "launches kept": launches}


if __name__ == "__main__":
    numbers = [int(word) for word in sys.argv[2:]]
    print(kill_many(Path(sys.argv[1]).resolve(), *(numbers + [1000, 1][len(numbers):])))
