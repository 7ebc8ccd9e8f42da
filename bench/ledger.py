#!/usr/bin/env python3
"""The ledger at 10,000 runs: searches beside grep on its export, and what recall adds to a run."""

import os
import random
import sqlite3
import statistics
from pathlib import Path

import common

RUNS = 10_000
WORDS = "kernel launch counter clock driver cache pass replay device block suspect memory".split()


def fill(gputally: Path) -> Path:
    """Copies one real run's entry, with other commands and about 400 bytes of notices each."""
    home = Path(os.environ["GPUTALLY_HOME"])
    chance = random.Random(1)
    common.run([gputally, "stat", "--backend", "opencl", "--", "true"])
    with sqlite3.connect(home / "ledger.db") as database:
        (body,), = database.execute("SELECT body FROM words")
        for id in range(2, RUNS + 1):
            command = f"python train.py --seed {id} --model m{id % 97}"
            notice = " ".join(chance.choices(WORDS, k=60))
            database.execute(
                "INSERT INTO entries (id, kind, time, text, outcome, status, launches, ending, machine, recipe)"
                " SELECT ?, kind, time, ?, outcome, ?, 1000, ending, machine, recipe FROM entries WHERE id = 1",
                (id, command, int(id % 50 == 0)))
            database.executemany("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", [
                (id, 0, "tag", "size", str(id % 10)), (id, 1, "device", "0", "H100 (nvidia gh100)"),
                (id, 2, "notice", "remark", notice)])
            database.execute("INSERT INTO words (rowid, body) VALUES (?, ?)", (id, f"{command}\n{body}\n{notice}"))
    return home


def median_ms(command: common.Command) -> float:
    return 1000 * statistics.median(common.run(command).cpu_seconds for _ in range(9))


def search(build: Path) -> None:
    gputally = build / "bin" / "gputally"
    export = fill(gputally) / "all.md"
    common.run([gputally, "log", "-o", export])
    peer = median_ms(["grep", "-i", "-c", "seed 4242", export])
    print(f"CPU time, median of 9\n{'grep -i on the export':44}{peer:6.1f} ms")
    for words in ["", "4242", "train.py counter clock", "zz", "--outcome failed --tag size=0 -d h100",
                  "m42 -f json", "-f json"]:
        ours = median_ms([gputally, "log", *words.split()])
        print(f"{'log ' + words:44}{ours:6.1f} ms {ours / peer:5.1f} x")
    stat = [gputally, "stat", "--backend", "opencl"]
    alone, recalled = median_ms([*stat, "--no-ledger", "--", "true"]), median_ms([*stat, "--", "true"])
    print(f"stat -- true: {alone:.1f} ms with --no-ledger, {recalled:.1f} ms with recall and recording")


if __name__ == "__main__":
    common.main(__doc__, {"search": search})
