#!/usr/bin/env python3
"""Tries the AMD back end on this machine's GPUs, and writes a report to send to the project.

It needs hipcc, no root, and a few minutes. The report holds the checks, and what each command
printed: the names and versions of GPUs and drivers, and the paths of programs.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

ITEMS = 1 << 24
TRAFFIC = "dram_read_bytes,dram_write_bytes,waves"
# A graph that HIP submits with one doorbell. known.hip fails if its kernels run out of order.
ORDERED = "items=256 ns=1 run=" + ",".join(["ordered"] * 256)
Json = dict[str, Any]


class Bench:
    """Runs commands on one GPU, and keeps all that they print."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.program = options.program or str(folder / "known")
        self.gpu = 0
        self.log: list[str] = []

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=900)
        self.log.append(f"$ {shlex.join(command)}\n{done.stdout}{done.stderr}[status {done.returncode}]\n")
        return done

    def command(self, name: str, *more: str) -> list[str]:
        return [self.options.gputally, name, "--sysfs", self.options.sysfs, *more]

    def steps(self, steps: str) -> list[str]:
        return ["--", self.program, f"gpu={self.gpu}", f"items={ITEMS}", *steps.split()]

    def profile(self, options: str, steps: str, name: str = "stat") -> Json:
        done = self.run(*self.command(name, "--timeout", "2m", "-f", "json", "-o", "-", *options.split()),
                        *self.steps(steps + " sync"))
        assert done.returncode == 0, f"it ended with status {done.returncode}"
        run: Json = json.loads(done.stdout)
        return run


def kernel(run: Json, name: str) -> Json:
    found: list[Json] = [each for each in run["kernels"] if each["name"] == name]
    assert found, f"the kernel '{name}' was not seen"
    return found[0]


def expect(row: Json, metric: str, wanted: float, tolerance: float) -> str:
    got = row["metrics"][metric]
    if got["state"] == "unsupported":
        return f"{metric} unsupported"
    assert got["value"] is not None, f"{metric} is {got['state']}: {got.get('why')}"
    assert abs(got["value"] / wanted - 1) <= tolerance, f"{metric} is {got['value']}, not {wanted}"
    return f"{metric} {got['value'] / wanted:.3f} of the truth"


def expect_traffic(run: Json, name: str) -> str:
    row, wave = kernel(run, name), int(run["devices"][0]["properties"]["wave_size"])
    return ", ".join([expect(row, "waves", ITEMS / wave, 0.01), expect(row, "dram_read_bytes", 8 * ITEMS, 0.1),
                      expect(row, "dram_write_bytes", 4 * ITEMS, 0.25)])


def times_every_launch(bench: Bench) -> str:
    row = kernel(bench.profile("--per-kernel 0", "times=100 run=often"), "often")
    assert (row["launches"], row["work_items"], row["group_size"]) == (100, [ITEMS, 1, 1], [256, 1, 1]), row
    assert row["time_ns"]["min"] > 0 and not row["time_ns"]["serialised"], row
    return f"median {row['time_ns']['median']} ns"


def counts_in_rotation(bench: Bench) -> str:
    return expect_traffic(bench.profile(f"-e {TRAFFIC}", "times=40 run=often"), "often")


def counts_by_rerunning(bench: Bench) -> str:
    return expect_traffic(bench.profile(f"-e {TRAFFIC} --passes rerun", "run=once"), "once")


def pauses_between_windows(bench: Bench) -> str:
    run = bench.profile("-e waves --per-kernel 2", "times=200 run=often times=1 run=once")
    assert not kernel(run, "often")["time_ns"]["serialised"], "every launch ran alone"
    assert kernel(run, "once")["metrics"]["waves"]["counted"] == 1, "a late kernel was not counted"
    return ""


def counts_in_graphs(bench: Bench) -> str:
    run = bench.profile(f"-e {TRAFFIC}", "times=40 run=often,once,often")
    assert (kernel(run, "often")["launches"], kernel(run, "once")["launches"]) == (80, 40), "launches are missing"
    assert not kernel(run, "often")["time_ns"]["serialised"], "every graph ran alone"
    return expect_traffic(run, "often")


def keeps_the_order_in_a_full_queue(bench: Bench) -> str:
    for options, graphs in (("", 96), ("--per-kernel all", 24)):
        row = kernel(bench.profile(f"-e waves {options}", f"times={graphs} {ORDERED}"), "ordered")
        assert row["launches"] == 256 * graphs, f"{row['launches']} launches of {256 * graphs} were seen"
    return ""


def shows_no_false_zero(bench: Bench) -> str:
    misses = kernel(bench.profile("-e l2_misses --clocks leave", "times=4 run=often"), "often")["metrics"]["l2_misses"]
    assert misses["value"] != 0, "a gated counter was shown as 0"
    return f"at the normal clocks l2_misses is {misses['state']}"


def gives_the_clocks_back(bench: Bench) -> str:
    minor = bench.profile("--per-kernel 0", "run=once")["devices"][0]["properties"]["drm_render_minor"]
    level = Path(bench.options.sysfs, f"class/drm/renderD{minor}/device/power_dpm_force_performance_level")
    if level.read_text() != "auto\n":
        return "not tried, since the level was set by hand"
    ready = bench.folder / f"ready{bench.gpu}"
    with subprocess.Popen(bench.command("stat", "--clocks", "stable", "-e", "waves")
                          + bench.steps(f"run=once sync touch={ready} sleep=1000"), stderr=subprocess.DEVNULL) as process:
        deadline = time.monotonic() + 120
        while not ready.exists() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        during = level.read_text().strip()
        process.kill()
    time.sleep(1)
    after = level.read_text().strip()
    assert (during, after) == ("profile_standard", "auto"), f"the level was {during}, and {after} after SIGKILL"
    return ""


def samples(bench: Bench) -> str:
    run = bench.profile("--mode sample -e dram_read_bytes,waves", "ns=1000000 times=1000 run=often")
    row, wave = kernel(run, "often"), int(run["devices"][0]["properties"]["wave_size"])
    assert not row["time_ns"]["serialised"], "kernels ran alone"
    return ", ".join([expect(row, "dram_read_bytes", 8 * ITEMS, 0.25), expect(row, "waves", ITEMS / wave, 0.25),
                      f"every {int(run['run']['settings']['interval_ns']) / 1e6:.2f} ms",
                      "with root" if os.geteuid() == 0 else "without root"])


def finds_no_stranger(bench: Bench) -> str:
    run = bench.profile("-e waves", "times=4 run=often sync sleep=1200")
    said = [notice["text"] for notice in run["notices"] if notice["code"] == "other-programs"]
    assert not said, f"unless that is so, it took the program for another: {said[0]}"
    return ""


def traces(bench: Bench) -> str:
    trace = bench.profile("", f"copy={ITEMS} times=10 run=often", "trace")["trace"]
    assert any("hipLaunchKernel" == call["name"] for call in trace["calls"]), "no HIP call was seen"
    assert trace["linked_launches"] >= 10, "launches were not linked to their calls"
    return f"{sum(copy['bytes'] for copy in trace['copies'])} bytes of copies"


COUNTING = [counts_in_rotation, counts_by_rerunning, pauses_between_windows, counts_in_graphs,
            keeps_the_order_in_a_full_queue, shows_no_false_zero, gives_the_clocks_back, samples, finds_no_stranger]


def judge(bench: Bench, check: Callable[[Bench], str]) -> str:
    try:
        verdict, detail = "pass", check(bench)
    except (AssertionError, LookupError, ValueError, OSError, subprocess.TimeoutExpired) as error:
        verdict, detail = "FAIL", str(error)[:300]
    line = f"{verdict}  GPU {bench.gpu} {check.__name__.replace('_', ' ')}{': ' if detail else ''}{detail}"
    print(line, flush=True)
    return line


def build_program(bench: Bench, gpus: list[Json]) -> None:
    hipcc = shutil.which("hipcc") or shutil.which("hipcc", path=os.environ.get("ROCM_PATH", "/opt/rocm") + "/bin")
    if not hipcc:
        sys.exit("hipcc was not found; install ROCm's hip-dev, or set ROCM_PATH")
    targets = sorted({f"--offload-arch={gpu['arch']}" for gpu in gpus})
    if bench.run(hipcc, "-O2", *targets, str(Path(__file__).with_name("known.hip")), "-o", bench.program).returncode:
        sys.exit(bench.log[-1])


def check_machine(bench: Bench) -> list[str]:
    bench.run(bench.options.gputally, "--version")
    devices = json.loads(bench.run(*bench.command("doctor", "--timeout", "60s", "-f", "json")).stdout)["devices"]
    gpus = [device for device in devices if "simd_count" in device["properties"]]
    if not gpus:
        sys.exit("ROCm has no GPU here; `gputally doctor` may say why")
    if not bench.options.program:
        build_program(bench, gpus)
        bench.run(*bench.command("calibrate"))
    counting = {gpu["index"] for gpu in gpus if gpu["usable"]}
    lines = []
    for bench.gpu in range(len(gpus)):
        lines += [judge(bench, times_every_launch), judge(bench, traces)]
        # HIP's numbers need not be ours, so the last run says which device this was.
        last = bench.run(bench.options.gputally, "report", "-f", "json").stdout or '{"devices": []}'
        if any(device["index"] in counting for device in json.loads(last)["devices"]):
            lines += [judge(bench, check) for check in COUNTING]
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gputally")
    parser.add_argument("report", type=Path)
    parser.add_argument("--sysfs", default="/sys")
    parser.add_argument("--program", help="in place of known.hip")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GPUTALLY_HOME"] = folder + "/ledger"
        bench = Bench(options, Path(folder))
        lines = check_machine(bench)
    options.report.write_text("\n".join([*lines, "", *bench.log]))
    print(f"\nPlease read {options.report}, and send it to the project whatever it says.")
    return int(any(line.startswith("FAIL") for line in lines))


if __name__ == "__main__":
    sys.exit(main())
