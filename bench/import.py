#!/usr/bin/env python3
"""How fast `import` reads large files, against Python's csv or json module merely parsing them.

usage: bench/import.py [--megabytes N] [--build DIR] [LAYOUT...]

The files are made in $TMPDIR, one at a time.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

SPLIT = "import csv, sys\nfor row in csv.reader(open(sys.argv[1], newline='')): pass"
# One event at a time, since json.load() would need ten times the file's size in memory.
PARSE = "import json, sys\nfor line in open(sys.argv[1]):\n  if line[:5] == '{\"ph\"': json.loads(line[:-2])"
COUNTERS = ["SQ_WAVES", "GRBM_GUI_ACTIVE", "TCC_HIT_sum", "TCC_MISS_sum", "SQ_INSTS_VALU",
            "SQ_INSTS_SALU", "SQ_INSTS_LDS", "FETCH_SIZE"]
KERNELS = [f"void solver::step_{n}<float, 256>(float*, float const*, float const*, int, int)"
           for n in range(50)]
BLOCK = 5000


def readings() -> list[int]:
    return [16384, random.randrange(80_000, 120_000)] + [random.randrange(100_000, 9_000_000) for _ in COUNTERS[2:]]


def rocprofv3() -> Iterator[str]:
    yield ("Correlation_Id,Dispatch_Id,Agent_Id,Queue_Id,Process_Id,Thread_Id,Grid_Size,Kernel_Id,"
           "Kernel_Name,Workgroup_Size,LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,"
           "SGPR_Count,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n")
    for n in range(BLOCK):
        start = 10**11 + n * 10**5
        for name, value in zip(COUNTERS, readings()):
            yield (f'@{n:04},@{n:04},"Agent 2",1,18927,18927,1048576,15,"{KERNELS[n % 50]}",256,0,0,'
                   f'8,0,16,"{name}",{value}.000000,@{start},@{start + 50000 + n}\n')


def rocprof() -> Iterator[str]:
    yield ("Index,KernelName,gpu-id,queue-id,queue-index,pid,tid,grd,wgr,lds,scr,arch_vgpr,"
           f"accum_vgpr,sgpr,wave_size,sig,obj,{','.join(COUNTERS)},DispatchNs,BeginNs,EndNs,CompleteNs\n")
    for n in range(BLOCK):
        start, (*counts, fetched) = 10**11 + n * 10**5, readings()
        yield (f'@{n:04},"{KERNELS[n % 50]} [clone .kd]",2,0,@{n:04},7923,7923,1048576,256,0,0,8,0,16,'
               f"64,0x0,0x7ff97acbcd40,{','.join(map(str, counts))},{fetched / 1024:.10f},"
               f"@{start - 9},@{start},@{start + 50000 + n},@{start + 90000}\n")


def ncu() -> Iterator[str]:
    yield ('"ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream","Block Size",'
           '"Grid Size","Device","CC","Section Name","Metric Name","Metric Unit","Metric Value"\n')
    metrics = [("sm__warps_launched.sum", "warp"), ("gpu__time_duration.sum", "ns"),
               ("dram__bytes_read.sum", "byte"), ("dram__bytes_write.sum", "byte"),
               ("smsp__inst_executed.sum", "inst"), ("lts__t_sectors_op_read.sum", "sector")]
    for n in range(BLOCK):
        for (name, unit), value in zip(metrics, readings()):
            yield (f'"@{n:04}","9301","app","127.0.0.1","{KERNELS[n % 50]}","1","7","(256, 1, 1)",'
                   f'"(2048, 1, 1)","0","9.0","Command line profiler metrics","{name}","{unit}",'
                   f'"{value:,}"\n')


def torch(operators: int = 3) -> Iterator[str]:
    """For each launch: operators, the call, the kernel, and the two ends of the arrow between them."""
    yield '{"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "NVIDIA H100"}], "traceEvents": [\n'
    for n in range(BLOCK):
        at, call = f'"ts": @{n * 20:09}', f"@{n:04}"
        if n % 100 == 0:
            yield (f'{{"ph": "X", "cat": "user_annotation", "name": "layer {n // 100}", "pid": 71, "tid": 71, '
                   f'{at}.0, "dur": 1990.5, "args": {{"External id": {call}, "Ev Idx": {n}}}}},\n')
        for depth in range(operators):
            yield (f'{{"ph": "X", "cat": "cpu_op", "name": "aten::op_{depth}_{n % 50}", "pid": 71, "tid": 71, '
                   f'{at}.{depth}01, "dur": {15 - depth}.843, "args": {{"External id": {call}, '
                   f'"Input type": ["float", "float"], "Input Dims": [[512, 64], [64]], "Ev Idx": {n}}}}},\n')
        yield (f'{{"ph": "X", "cat": "kernel", "name": "{KERNELS[n % 50]}", "pid": 0, "tid": 7, '
               f'"ts": @{n * 20 + 8:09}.196, "dur": {random.uniform(2, 15):.3f}, "args": {{"External id": {call}, '
               f'"queued": 0, "device": 0, "context": 1, "stream": 7, "correlation": {call}, '
               '"registers per thread": 22, "shared memory": 0, "blocks per SM": 15.515152, "warps per SM": 124.121216, '
               '"grid": [2048, 1, 1], "block": [256, 1, 1], "est. achieved occupancy %": 100}},\n')
        yield (f'{{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 71, "tid": 71, {at}.865, '
               f'"dur": 6.345, "args": {{"External id": {call}, "cbid": 211, "correlation": {call}}}}},\n')
        for end in "sf":
            yield f'{{"ph": "{end}", "id": {call}, "pid": 71, "tid": 71, {at}.865, "cat": "ac2g", "name": "ac2g"}},\n'


def torch_gpu() -> Iterator[str]:
    return torch(operators=0)


def write(path: Path, lines: Callable[[], Iterator[str]], size: int) -> None:
    """Repeats one block of launches, with the block's number for each @."""
    header, *rows = lines()
    block = "".join(rows)
    with path.open("w") as out:
        out.write(header)
        for number in range(1, size // len(block) + 2):
            out.write(block.replace("@", str(number)))
        out.write("{}]}\n" if header.startswith("{") else "")


def cost(command: list[str | Path], home: str) -> tuple[float, float]:
    """CPU seconds, and peak memory in MB. time(1) keeps this script's memory out of the peak."""
    done = subprocess.run(["time", "-f", "%U %S %M", *command], check=True, text=True,
                          env={**os.environ, "GPUTALLY_HOME": home}, capture_output=True)
    user, system, kib = map(float, done.stderr.split()[-3:])
    return user + system, kib * 1024 / 1e6


def main() -> None:
    layouts = {lines.__name__: lines for lines in (rocprofv3, rocprof, ncu, torch, torch_gpu)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", nargs="*", metavar="LAYOUT", help=", ".join(layouts))
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    arguments = parser.parse_args()
    gputally = arguments.build / "bin" / "gputally"
    random.seed(1)
    for name in arguments.layouts or layouts:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "large"
            write(path, layouts[name], arguments.megabytes * 10**6)
            megabytes = path.stat().st_size / 1e6
            ours, memory = cost([gputally, "import", path, "-f", "json"], folder)
            report, _ = cost([gputally, "report"], folder)
            peer, _ = cost([sys.executable, "-c", PARSE if "torch" in name else SPLIT, path], folder)
        print(f"{name:10} {megabytes:5.0f} MB: {megabytes / ours:4.0f} MB per CPU second, peak {memory:.0f} MB, "
              f"{ours / peer:.2f} times Python's time; report {report:.2f} s", flush=True)


if __name__ == "__main__":
    main()
