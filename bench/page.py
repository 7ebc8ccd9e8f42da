#!/usr/bin/env python3
"""The HTML report of runs with 5,000 kernels and with 100,000 rows: its size, and its costs."""

import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

from common import BENCH, main, run

sys.path.append(str(BENCH.parent / "tests"))
from browser import evaluate  # noqa: E402

COPIES = 93  # of the 54 kernels of a training run


def multiply(path: Path) -> None:
    with sqlite3.connect(path) as database:
        kernels, launches, length = database.execute(
            "SELECT (SELECT count(*) FROM kernels), max(id) + 1, max(start_ns) - min(start_ns) "
            "FROM launches").fetchone()
        for copy in range(1, COPIES):
            moves = {"k": copy * kernels, "l": copy * launches, "t": copy * length, "n": f".{copy}",
                     "kernels": kernels, "launches": launches}
            database.execute(
                "INSERT INTO kernels SELECT id + :k, symbol || :n, kind, source, work_x, work_y, work_z, group_x, "
                "group_y, group_z, registers, shared_bytes, scratch_bytes FROM kernels WHERE id < :kernels", moves)
            database.execute(
                "INSERT INTO launches SELECT id + :l, kernel + :k, process, sequence + :l, queue, start_ns + :t, "
                "duration_ns, range, flags, counted FROM launches WHERE id < :launches", moves)
            database.execute("INSERT INTO readings SELECT launch + :l, pass, counter, value, instances "
                             "FROM readings WHERE launch < :launches", moves)


def measure(build: Path, recording: Path) -> None:
    page = recording.with_suffix(".html")
    for output in page.with_suffix(".json"), page:
        outcome = run([build / "bin/gputally", "report", recording, "-o", output])
        print(f"{output.suffix}: {outcome.cpu_seconds:.1f} s of CPU, {output.stat().st_size / 1e6:.1f} MB")
    print(evaluate(page, """
        const open = performance.now(), timed = step => {
            const start = performance.now();
            step();
            document.body.getBoundingClientRect();
            return Math.round(performance.now() - start);
        };
        timed(() => 0);
        return `${kernels.length} kernels, ${data.run.launches} launches. Milliseconds: open ${Math.round(open)}, ` +
            `sort ${timed(() => sortBy("mean"))}, search ${timed(() => type("gemm"))}, ` +
            `choose ${timed(() => choose(kernels[9]))}`;"""))


def large(build: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder) / "run.gtally"
        shutil.copy(BENCH.parent / "tests/fixtures/h100-training-full.gtally", recording)
        multiply(recording)
        measure(build, recording)


def rows(build: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder) / "run.csv"
        recording.write_text("Index,KernelName,grd,wgr,BeginNs,EndNs,FETCH_SIZE\n" + "".join(
            f"{n},gemm{n % 1000},{64 * (n + 1)},64,{10**6 * (n + 1)},{10**6 * (n + 1) + 1000 + n},1\n"
            for n in range(100_000)))
        measure(build, recording)


if __name__ == "__main__":
    main(__doc__, {"large": large, "rows": rows})
