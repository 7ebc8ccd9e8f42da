"""Many processes, under real launchers."""

import shutil
import socket
import subprocess
import sys
import unittest

from harness import BUILD, GPUTALLY, OPENCL, Case, notices, row
from ranks import MPIRUN, end_many

# Rank r launches 100 * (r + 1) times.
UNEVEN = ["sh", "-c", f"exec {OPENCL} vadd=$((100 * OMPI_COMM_WORLD_RANK + 100))"]
LAUNCHES = {0: 100, 1: 200, 2: 300, 3: 400}


@unittest.skipUnless(shutil.which("mpirun"), "no mpirun")
class Mpi(Case):
    def launches_by_rank(self, *runs):
        return {each["rank"]: each["launches"] for each in self.json("report", *runs, "--by", "process")["kernels"]}

    def test_one_run_over_mpirun(self):
        run = self.stat("--ranks", "0,2-3", "--", *MPIRUN, *UNEVEN)
        self.assertEqual((row(run, "vadd")["launches"], self.launches_by_rank()), (1000, LAUNCHES))
        self.assertIn("4 ranks", notices(run)["rank-imbalance"])

    def test_a_file_for_each_rank(self):
        self.gputally("stat", "--no-ledger", "--", *MPIRUN, GPUTALLY, "stat", "-o", "run.%r.gtally", "--", *UNEVEN)
        files = [f"run.{rank}.gtally" for rank in range(4)]
        self.assertFalse(self.home.exists())
        self.assertEqual(self.launches_by_rank(*files), LAUNCHES)
        merged = self.json("report", *files)
        parts = [row(self.json("report", name), "vadd")["time_ns"]["sum"] for name in files]
        self.assertEqual(row(merged, "vadd")["time_ns"]["sum"], sum(parts))
        self.assertIn(f"(rank {parts.index(max(parts))}), which is", notices(merged)["rank-imbalance"])

    def test_ranks_without_a_name_of_their_own_under_an_inherited_rank(self):
        subprocess.run([*MPIRUN, GPUTALLY, "stat", "-o", "r.gtally", "--", *UNEVEN], cwd=self.folder, check=True,
                       env={**self.environment, "RANK": "0"}, capture_output=True)
        self.assertEqual(self.launches_by_rank(*(f"r.{rank}.gtally" for rank in range(4))), LAUNCHES)

    def test_a_job_that_ends_early_keeps_every_launch(self):
        for result in end_many(BUILD, rounds=1, seed=1).values():
            self.assertGreaterEqual(result["launches kept"], 80)


class Others(Case):
    def test_multiprocessing(self):
        script = ("import multiprocessing, subprocess\n"
                  f"multiprocessing.Pool(2).map(subprocess.check_call, [['{OPENCL}', 'vadd=5']] * 3)")
        self.assertEqual(row(self.stat("--", sys.executable, "-c", script), "vadd")["launches"], 15)

    def test_names_for_srun_hosts_and_pids(self):
        self.gputally("stat", "-o", "%h.%r.100%%.%p.gtally", "--", "true", env={"SLURM_PROCID": "12"})
        self.assertRegex(next(self.folder.glob("*.gtally")).name, rf"^{socket.gethostname()}\.12\.100%\.\d+\.gtally")

    def test_merging_keeps_failures_and_refuses_a_repeat(self):
        self.gputally("stat", "-o", "a.gtally", "--", OPENCL, "vadd=2")
        self.gputally("stat", "-o", "b.gtally", "--", OPENCL, "vadd=3", "_exit=9", status=9)
        merged = self.json("report", "a.gtally", "b.gtally")
        self.assertEqual((row(merged, "vadd")["launches"], merged["run"]["ended"]["code"]), (5, 9))
        self.assertIn("b.gtally", notices(merged)["part-failed"])
        self.assertIn("twice", self.gputally("report", "a.gtally", "./a.gtally", status=2).stderr)
        self.assertIn("0,8-15", self.gputally("stat", "--ranks", "3-1", "true", status=125).stderr)
