"""What the benchmarks share. Each prints its figures beside the peer's from the same run."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Mapping

Command = list[object]
BENCH = Path(__file__).resolve().parent


@dataclass
class Outcome:
    out: str
    seconds: float
    peak_bytes: int
    cpu_seconds: float


def run(command: Command) -> Outcome:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            sys.exit(f"{command} failed:\n{out.read()[-2000:]}\n{err.read()[-2000:]}")
        return Outcome(out.read(), seconds, usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime)


def after(word: str, text: str) -> str:
    """The rest of the last line that starts with `word`."""
    return [line for line in text.splitlines() if line.startswith(word + " ")][-1][len(word) + 1:]


def step_times(out: str) -> list[float]:
    """In seconds, as the PyTorch programs here print them."""
    return [float(seconds) for seconds in json.loads(after("steps", out))]


def main(description: str | None, parts: Mapping[str, Callable[[Path], None]]) -> None:
    """Runs the chosen parts, each with the build folder, and with a ledger that is thrown away."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as home:
        os.environ["GPUTALLY_HOME"] = home
        for name in arguments.parts or parts:
            parts[name](arguments.build.resolve())
            sys.stdout.flush()
