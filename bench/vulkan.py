"""What a Vulkan dispatch costs under `stat`. Needs `make test-programs`; lavapipe will do."""

import statistics
from pathlib import Path

from common import Command, main, run

# Each way to launch, and how many launches: one submit for all, or a submit and a wait for each.
WAYS = {"batch": 4000, "anew": 1000, "resubmit": 1000}


def microseconds(prefix: Command, build: Path) -> dict[str, float]:
    words = [word for way, count in WAYS.items() for word in (f"{way}=10", "clock", f"{way}={count}", "clock")]
    marks = [int(line) for line in run([*prefix, build / "workloads/vulkan_script", "local", *words]).out.split()]
    return {way: (marks[2 * i + 1] - marks[2 * i]) / count / 1000 for i, (way, count) in enumerate(WAYS.items())}


def dispatch(build: Path) -> None:
    stat: Command = [build / "bin/gputally", "stat", "--backend", "vulkan", "-e", "invocations", "--"]
    sides: dict[str, Command] = {"alone": [], "stat": stat}
    rounds = [{side: microseconds(prefix, build) for side, prefix in sides.items()} for _ in range(3)]
    for way in WAYS:
        cost = {side: statistics.median(each[side][way] for each in rounds) for side in sides}
        print(f"{way}: " + "; ".join(f"{side} {us:.1f} us ({us / cost['alone']:.2f}x)" for side, us in cost.items()))


if __name__ == "__main__":
    main(__doc__, {"dispatch": dispatch})
