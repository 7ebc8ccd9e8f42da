#!/usr/bin/env python3
"""Runs that end early: 1,000 random kills, and 90 jobs of four ranks under mpirun. Fails on a loss."""

import sys
from pathlib import Path

import common

sys.path.append(str(common.BENCH.parent / "tests"))

SEED = 1


def random_kills(build: Path) -> None:
    import kills

    print(kills.kill_many(build, 1000, SEED))


def ended_jobs(build: Path) -> None:
    import ranks

    for ending, result in ranks.end_many(build, 30, SEED).items():
        print(f"{ending}: {result}")


if __name__ == "__main__":
    common.main(__doc__, {"kills": random_kills, "ranks": ended_jobs})
