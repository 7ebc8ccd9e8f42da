"""The files of a job's ranks, with the launchers played by their variables."""

import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

from harness import OPENCL, Case, is_alive, notices, row, wait_until


def mpi(rank, size=2, job="7"):
    return {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": str(size), "PMIX_NAMESPACE": job,
            "OMPI_COMM_WORLD_LOCAL_RANK": str(rank)}


def variables(text):
    return dict(word.split("=") for word in text.split())


class Names(Case):
    def written(self, name, env):
        self.gputally("stat", "-o", f"out/{name}", "--", "true", env=env)
        path, = (self.folder / "out").iterdir()
        path.unlink()
        return path.name

    def setUp(self):
        super().setUp()
        (self.folder / "out").mkdir()

    def test_the_innermost_launcher_gives_the_rank(self):
        for text, rank in [
            ("RANK=0 OMPI_COMM_WORLD_RANK=1", 1),
            ("RANK=3 WORLD_SIZE=8 OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2", 0),
            ("RANK=0 SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=4", 2),
            ("RANK=9 LOCAL_RANK=1 WORLD_SIZE=16 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2", 9),
            ("RANK=5 SLURM_PROCID=0", 5), ("SLURM_PROCID=0 LOCAL_RANK=3", 3),
            ("SLURM_PROCID=11 LOCAL_RANK=3", 11), ("SLURM_PROCID=0 PALS_RANKID=6", 6),
        ]:
            self.assertEqual(self.written("%r.csv", variables(text)), f"{rank}.csv", text)

    def test_a_name_that_ranks_would_share_gains_the_rank(self):
        host = os.uname().nodename
        for name, env, expected in [
            ("r.gtally", mpi(0), "r.0.gtally"), ("run1.csv", mpi(1), "run1.1.csv"), ("r", mpi(1), "r.1"),
            ("r.1.csv", mpi(1), "r.1.csv"), ("r.1.csv", mpi(0), "r.1.0.csv"),
            ("%h.csv", mpi(0), f"{host}.csv"), ("%h.csv", mpi(1), f"{host}.1.csv"),
            ("r.csv", mpi(0, size=1), "r.csv"), ("r.csv", variables("SLURM_PROCID=0 SLURM_JOB_ID=4"), "r.csv"),
        ]:
            self.assertEqual(self.written(name, env), expected)

    def test_two_that_think_they_are_one_rank(self):
        first = self.start("stat", "-o", "out/%r.gtally", "--", "sh", "-c", f"{OPENCL} vadd=3; echo; read line",
                           stdin=subprocess.PIPE)
        first.stdout.readline()
        wait_until(lambda: self.json("report", "out/0.gtally")["kernels"])
        done = self.gputally("stat", "-o", "out/%r.gtally", "--", OPENCL, "vadd=4")
        self.assertIn("same rank", done.stderr)
        first.communicate("\n", timeout=60)
        self.assertEqual(row(self.json("report", *(self.folder / "out").iterdir()), "vadd")["launches"], 7)


class Jobs(Case):
    def rank(self, env, *steps):
        self.gputally("stat", "-o", "run.%r.gtally", "--", OPENCL, "vadd", *steps, env=env)

    def merged(self):
        return notices(self.json("report", *sorted(self.folder.glob("run.*.gtally"))))

    def test_files_of_an_earlier_job(self):
        for rank in range(2):
            self.rank(mpi(rank, 3))
        self.assertIn("2 of the job's 3", self.merged()["ranks-missing"])
        self.rank(mpi(2, 3), "scale")
        self.assertEqual(set(self.merged()), {"merged", "rank-imbalance"})
        for env, steps, why in [(mpi(0, 2), [], "numbers of ranks"), (mpi(0, 3, "8"), [], "job ids"),
                                ({"RANK": "0"}, ["scale"], "commands")]:
            self.rank(env, *steps)
            told = self.merged()
            self.assertIn(why, told["jobs-mixed"])
            self.assertNotIn("rank-imbalance", told)
        self.rank(mpi(0, 3))
        with closing(sqlite3.connect(self.folder / "run.0.gtally")) as database, database:
            database.execute("UPDATE run SET started = '2020-01-01T00:00:00Z'")
        self.assertIn("different times", self.merged()["jobs-mixed"])


class Killed(Case):
    def start_rank(self, output, *options):
        process = self.start("stat", "-o", output, *options, "--", OPENCL, "vadd=50", "hang", start_new_session=True)
        program = int(process.stdout.readline().split()[1])
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        if not children.exists():
            self.skipTest("this kernel lists no children")
        return process, [*map(int, children.read_text().split()), program]

    def kill_all(self, process, others):
        """As a scheduler does with a job's cgroup."""
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for pid in (process.pid, *others):
                with suppress(ProcessLookupError):
                    os.kill(pid, number)
        process.communicate()
        wait_until(lambda: not any(map(is_alive, others)))

    def test_the_file_is_finished_with_no_further_command(self):
        process, others = self.start_rank("run.%r.json", "--by", "process")
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        wait_until(lambda: not any(map(is_alive, others)))
        run = json.loads((self.folder / "run.0.json").read_text())
        self.assertEqual((row(run, "vadd", pid=others[-1])["launches"], set(notices(run))), (50, {"recovered"}))
        self.assertEqual((list(self.temporary.iterdir()), self.home.exists()), ([], False))

    def test_with_all_our_processes_another_host_reads_a_snapshot(self):
        elsewhere = {"TMPDIR": str(self.folder)}
        process, others = self.start_rank("run.%r.gtally")
        wait_until(lambda: [each["launches"] for each in self.json("report", "run.0.gtally")["kernels"]] == [50])
        self.kill_all(process, others)
        run = self.json("report", "run.0.gtally", env=elsewhere)
        self.assertEqual((row(run, "vadd")["launches"], set(notices(run))), (50, {"unfinished"}))
        self.gputally("report", "--strict", "-e", "time_ns", "run.0.gtally", env=elsewhere, status=125)
        run = self.json("report", "run.0.gtally")
        self.assertEqual((row(run, "vadd")["launches"], set(notices(run))), (50, {"recovered"}))
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_late_recovery_leaves_a_later_jobs_file_alone(self):
        process, others = self.start_rank("run.%r.csv")
        path = self.folder / "run.0.csv"
        wait_until(lambda: ",50,time_ns" in path.read_text())
        order, = self.temporary.glob("*/order")
        wait_until(lambda: int(order.read_text().split()[0]))
        self.kill_all(process, others)
        path.write_text("a later job's")
        self.assertIn("another run's", self.gputally("log").stderr)
        recovered, = self.folder.glob("run.0.*.csv")
        self.assertEqual(path.read_text(), "a later job's")
        self.assertIn(",50,time_ns", recovered.read_text())

    def test_a_folder_waits_for_its_own_ledger(self):
        process = self.start("stat", "--", OPENCL, "vadd=5", "hang")
        program = process.stdout.readline().split()[1]
        process.kill()
        process.communicate()
        wait_until(lambda: not is_alive(program))
        self.gputally("stat", "--", "true", env={"GPUTALLY_HOME": str(self.folder / "other")})
        self.assertEqual(row(self.json("report"), "vadd")["launches"], 5)


class NoRoom(Case):
    def mount(self, folder, size):
        folder.mkdir(exist_ok=True)
        if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder],
                          capture_output=True).returncode:
            self.skipTest("cannot mount a small file system")
        self.addCleanup(subprocess.run, ["umount", folder])
        subprocess.run(["cp", "/dev/zero", folder / "ballast"], capture_output=True)

    def check_kept(self, done):
        kept, = self.temporary.iterdir()
        self.assertIn(str(kept), done.stderr)
        self.assertEqual(row(self.json("report", kept), "vadd")["launches"], 2)

    def test_for_the_output(self):
        self.check_kept(self.gputally("stat", "--no-ledger", "-o", "/dev/full", "--", OPENCL, "vadd=2", status=125))

    def test_in_the_home(self):
        self.mount(self.home, "4k")
        self.check_kept(self.gputally("stat", "--", OPENCL, "vadd=2"))

    def test_in_tmpdir(self):
        self.mount(self.temporary, "4k")
        run = self.stat("--", "env", "-u", "TMPDIR", OPENCL, "vadd=2")
        self.assertEqual((row(run, "vadd")["launches"], notices(run)), (2, {}))
