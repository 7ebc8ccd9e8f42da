"""PyTorch, and several processes on one GPU."""

import importlib.util
import os
import shutil
import sys
import unittest

from harness import CUDA, GPUTALLY, Case, needs_gpu, notices

# Each rank multiplies 30 times, and waits for the other after each.
RANK = """
import torch, torch.distributed as distributed
distributed.init_process_group("gloo")
values = torch.ones(1 << 20, device="cuda")
for _ in range(30):
    values.mul_(1.0)
    distributed.all_reduce(values[:1].cpu())
"""
# A forked worker ends with _exit().
WORKERS = """
import multiprocessing, torch
def work():
    values = torch.ones(1 << 20, device="cuda")
    for _ in range(30):
        values.mul_(1.0)
    torch.cuda.synchronize()
for _ in range(2):
    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start()
    worker.join()
"""


@needs_gpu
@unittest.skipUnless(importlib.util.find_spec("torch"), "no PyTorch")
class PyTorch(Case):
    def multiplications(self):
        return self.json("report", "-k", "MulFunctor", "--by", "process")["kernels"]

    def test_two_ranks_share_the_gpu(self):
        (self.folder / "rank.py").write_text(RANK)
        run = self.stat("--per-kernel", 8, "--timeout", 120, "--", sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2,
                        "--master-addr", "127.0.0.1", "rank.py")
        rows = self.multiplications()
        self.assertEqual({each["rank"]: each["launches"] for each in rows}, {0: 30, 1: 30})
        self.assertEqual(sorted(each["metrics"]["waves"]["counted"] for each in rows), [0, 8])
        self.assertLessEqual({"counters-busy", "rank-imbalance"}, set(notices(run)))

    def test_forked_workers(self):
        run = self.stat("--", sys.executable, "-c", WORKERS)
        first, second = self.multiplications()
        self.assertEqual((first["launches"], second["launches"]), (30, 30))
        self.assertAlmostEqual(first["metrics"]["waves"]["value"] / second["metrics"]["waves"]["value"], 1, delta=0.05)
        self.assertNotIn("launches-lost", notices(run))


@needs_gpu
@unittest.skipUnless(shutil.which("mpirun"), "no mpirun")
class Mpi(Case):
    def test_only_the_chosen_rank_counts(self):
        self.gputally("stat", "--backend", "opencl", "--mode", "exact", "--", "mpirun",
                      *["--allow-run-as-root"] * (os.geteuid() == 0),
                      "--oversubscribe", "-n", 2, GPUTALLY, "stat", "--ranks", 1, "-o", "%r.gtally", "--", CUDA, "vadd=20")
        merged = self.json("report", "0.gtally", "1.gtally", "--by", "process")
        self.assertEqual({each["rank"]: each["launches"] for each in merged["kernels"]}, {0: 20, 1: 20})
        self.assertEqual([self.json("report", f"{rank}.gtally")["kernels"][0]["metrics"]["waves"]["value"]
                          for rank in range(2)], [None, 32768])
        self.assertNotIn("counters-busy", notices(merged))
