"""Hostile surroundings and unruly programs. tests/kills.py has the long form of the kills."""

import json
import os
import resource
import signal
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import kills
from harness import BUILD, OPENCL, WORKLOADS, Case, is_alive, notices, row, wait_until

UNRULY = WORKLOADS / "opencl_unruly"


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


class Kills(Case):
    def test_at_random_moments(self):
        self.assertGreater(kills.kill_many(BUILD, runs=8, seed=1)["launches kept"], 0)

    def test_the_next_command_recovers_a_killed_gputally(self):
        process = self.start("stat", "--", "sh", "-c", f"{OPENCL} vadd=25000 scale=3 hang; true")
        pid = process.stdout.readline().split()[1]
        self.assertIsNone(self.json("log")["entries"][0]["outcome"])
        process.kill()
        process.communicate()
        done = self.gputally("report", "-f", "json")
        run = json.loads(done.stdout)
        self.assertIn("recovered run 1", done.stderr)
        self.assertEqual((row(run, "vadd")["launches"], row(run, "scale")["launches"]), (25000, 3))
        self.assertEqual((run["run"]["ended"]["how"], is_alive(pid)), ("interrupted", False))
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_killed_before_the_first_checkpoint(self):
        process = self.start("stat", "--", "sh", "-c", "echo $GPUTALLY_SESSION; exec sleep 600")
        folder = Path(process.stdout.readline().strip())
        process.kill()
        process.communicate()
        with closing(sqlite3.connect(folder / "run.gtally")) as database, database:
            database.execute("DELETE FROM run")
        self.assertIn("interrupted", self.json("log")["entries"][0]["outcome"])
        self.assertEqual((folder.exists(), list(self.home.glob("runs/*"))), (False, []))


class Programs(Case):
    def launches(self, how, *options):
        return row(self.stat(*options, "--", UNRULY, how), "nothing")["launches"]

    def test_closes_all_descriptors(self):
        self.assertEqual(self.launches("close"), 30100)

    def test_daemonises(self):
        self.assertEqual(self.launches("daemon", "--linger", 120), 200)

    def test_a_refused_read_does_not_wait_for_its_queue(self):
        self.assertEqual(self.launches("refused", "--timeout", 60), 300)

    def test_execs(self):
        self.assertEqual(self.launches("exec"), 300)

    def test_scribbles_on_its_spool(self):
        script = 'echo; read line; "$0" scribble; status=$?; echo; exit $status'
        process = self.start("stat", "--", "sh", "-c", script, UNRULY, stdin=subprocess.PIPE)
        process.stdout.readline()
        # Records that it has read already would be safe.
        process.send_signal(signal.SIGSTOP)
        print(file=process.stdin, flush=True)
        process.stdout.readline()
        process.send_signal(signal.SIGCONT)
        process.communicate(timeout=60)
        self.assertEqual(process.returncode, 0)
        run = self.json("report")
        self.assertIn(row(run, "nothing")["launches"], range(150, 200))
        self.assertIn("spool-damaged", notices(run))

    def test_ctrl_z_stops_both_and_fg_resumes(self):
        process = self.start("stat", "--", "sh", "-c", "echo $$; read line; exit 4", stdin=subprocess.PIPE,
                             preexec_fn=os.setpgrp)
        both = [process.pid, int(process.stdout.readline())]
        os.killpg(process.pid, signal.SIGTSTP)
        wait_until(lambda: [state_of(pid) for pid in both] == ["T", "T"])
        os.killpg(process.pid, signal.SIGCONT)
        process.communicate("\n", timeout=60)
        self.assertEqual(process.returncode, 4)


class Surroundings(Case):
    def test_a_limit_on_file_size_does_not_kill_the_program(self):
        self.stat("--", UNRULY, "")  # PoCL cannot compile under the limit.
        run = self.stat("--", UNRULY, "many",
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000000, 2000000)))
        self.assertIn("ulimit -f", notices(run)["spool-full"])
        self.assertIn(row(run, "nothing")["launches"], range(10000, 30100))

    def test_a_full_disk(self):
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1300k", "tmpfs", self.temporary],
                          capture_output=True).returncode:
            self.skipTest("cannot mount a small file system")
        self.addCleanup(subprocess.run, ["umount", self.temporary])
        process = self.start("stat", "--", "sh", "-c", f"{UNRULY} many; echo ended $?")
        out, err = process.communicate(timeout=120)
        self.assertEqual((out, process.returncode), ("ended 0\n", 125))
        self.assertIn("TMPDIR", err)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_no_home_or_a_read_only_one(self):
        for name in ("GPUTALLY_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HOME"):
            self.environment.pop(name, None)
        for home in ({}, {"HOME": "/proc/self"}):
            run = self.stat("--", OPENCL, "vadd=2", env={**home, "POCL_CACHE_DIR": str(BUILD / "cache" / "pocl")})
            self.assertEqual(row(run, "vadd")["launches"], 2)
            self.assertIn("ledger-unwritable", notices(run))

    def test_a_closed_pipe(self):
        process = self.start("stat", "-o", "-", "--", "sh", "-c", "read line; exit 6", stdin=subprocess.PIPE)
        process.stdout.close()
        process.stdin.close()
        self.assertEqual((process.wait(timeout=60), process.stderr.read()), (6, ""))
        process.stderr.close()
        self.assertEqual(self.json("log")["entries"][0]["status"], 6)

    def test_32_commands_at_once(self):
        processes = [self.start("stat", "--", "sh", "-c", f"exit {status}") for status in range(32)]
        for process in processes:
            self.assertNotIn("ledger", process.communicate(timeout=200)[1])
        self.assertEqual(sorted(entry["status"] for entry in self.json("log")["entries"]), list(range(32)))

    def test_files_are_private(self):
        script = f'{OPENCL} vadd; stat -c %a "$GPUTALLY_SESSION"'
        self.stat("--", "sh", "-c", script, umask=0)
        self.assertEqual(self.last.stdout, "700\n")
        for path in [self.home, *self.home.rglob("*")]:
            self.assertEqual(stat.S_IMODE(path.stat().st_mode) & 0o077, 0, path)
