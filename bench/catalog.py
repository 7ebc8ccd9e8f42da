#!/usr/bin/env python3
"""CPU time of `list` and `plan`, beside that of starting gputally to print its version."""

import json
from pathlib import Path

from common import Command, main, run

REPEATS = 9


def least_ms(command: Command) -> float:
    return 1000 * min(run(command).cpu_seconds for _ in range(REPEATS))


def listing(build: Path) -> None:
    gputally = build / "bin" / "gputally"
    print(f"--version: {least_ms([gputally, '--version']):.1f} ms")
    for chip in "mi350", "h100":
        command: Command = [gputally, "list", "--arch", chip]
        lines = run(command).out.count("\n")
        print(f"list --arch {chip}: {lines} lines, {least_ms(command):.1f} ms when repeated")


def planning(build: Path) -> None:
    """Every counter and metric of a chip at once, which is more than any real file asks."""
    gputally = build / "bin" / "gputally"
    for chip in "mi100", "mi200", "mi300x", "mi350":
        metrics = json.loads(run([gputally, "list", "--arch", chip, "-f", "json"]).out)["metrics"]
        command: Command = [gputally, "plan", "--arch", chip, "-f", "json", *(one["name"] for one in metrics)]
        plan = json.loads(run(command).out)
        print(f"plan --arch {chip}: {len(metrics)} names, {len(plan['passes'])} passes, bound {plan['lower_bound']}, "
              f"proven fewest: {plan['fewest_proven']}, {least_ms(command):.1f} ms")


if __name__ == "__main__":
    main(__doc__, {"list": listing, "plan": planning})
