"""The program's children come to no harm, and one that is not seen marks the run."""

import os
import shutil
import signal
import subprocess
import sys
import unittest

import rocm
from harness import BUILD, GPUTALLY, OPENCL, Case, has_backend, is_alive, notices, row, wait_until
from khronos import VULKAN, OnLavapipe

# It waits for the file `go`, and holds none of the test's pipes.
LATER = "(until [ -e go ]; do sleep 0.05; done; {}; echo $? >done) >log 2>&1 </dev/null & echo $!"


def status_of(pid, field):
    with open(f"/proc/{pid}/status") as lines:
        return next(line.split()[1] for line in lines if line.startswith(f"{field}:"))


class Leaving(Case):
    def leave(self, work, *options):
        """Lets a child do its work after the report, and gives the run."""
        self.addCleanup((self.folder / "go").touch)
        run = self.stat("--linger", "0.1", *options, "--", "sh", "-c", LATER.format(work))
        self.assertIn(f"sh (pid {self.last.stdout.strip()})", notices(run)["left-running"])
        self.let_go()
        return run

    def let_go(self):
        done = self.folder / "done"
        (self.folder / "go").touch()
        wait_until(lambda: done.exists() and done.read_text())
        self.assertEqual(done.read_text(), "0\n", (self.folder / "log").read_text())
        wait_until(lambda: not list(self.temporary.iterdir()))


class Outliving(Leaving):
    def test_one_that_starts_its_gpu_work_later(self):
        self.assertFalse(self.leave(f"{OPENCL} vadd=3")["run"]["undercount"])

    @unittest.skipUnless(has_backend("sim"), "no simulator")
    def test_it_still_finds_the_simulator(self):
        self.leave(f"{OPENCL} items=64 vadd", "--backend", "sim")

    def test_linger_all_waits_for_an_idle_one(self):
        run = self.stat("--linger", "all", "--", "sh", "-c", f"(sleep 0.5; {OPENCL} vadd=4) &")
        self.assertEqual((row(run, "vadd")["launches"], "left-running" in notices(run)), (4, False))

    def end_the_wait(self, number):
        process = self.start("stat", "--linger", "all", "--", "sh", "-c", LATER.format("true") + " $$ $PPID",
                             preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
        self.addCleanup((self.folder / "go").touch)
        child, program, keeper = process.stdout.readline().split()
        # The wait has begun once the keeper has told of the program's end, and its SIGCHLD is taken.
        wait_until(lambda: not os.path.exists(f"/proc/{program}"))
        wait_until(lambda: status_of(keeper, "State") == "S")
        wait_until(lambda: not int(status_of(process.pid, "ShdPnd"), 16))
        process.send_signal(number)
        self.assertIn(f"pid {child}", " ".join(process.communicate(timeout=60)[1].split()))
        self.assertEqual(process.returncode, 0)
        self.assertTrue(is_alive(child))
        self.let_go()

    def test_ctrl_c_only_ends_the_wait(self):
        self.end_the_wait(signal.SIGINT)

    def test_a_hang_up_only_ends_the_wait(self):
        self.end_the_wait(signal.SIGHUP)

    def test_a_launching_one_goes_quiet_and_marks_the_run(self):
        tally = self.folder / "tally"
        tally.write_bytes(bytes(8))

        def launches():
            return int.from_bytes(tally.read_bytes(), sys.byteorder)

        def spooled():
            with open(f"/proc/{child}/maps") as maps, open(f"/proc/{child}/mem", "rb", 0) as memory:
                first = next(line for line in maps if "/spool-" in line and line.split()[2] == "00000000")
                memory.seek(int(first.partition("-")[0], 16))
                return memory.read(8)

        script = f"{BUILD}/workloads/opencl_unruly tally tally >log 2>&1 & echo $!; read line"
        process = self.start("stat", "--linger", 0, "--", "sh", "-c", script, stdin=subprocess.PIPE)
        child = int(process.stdout.readline())
        self.addCleanup(os.kill, child, signal.SIGKILL)
        wait_until(launches)
        process.communicate("\n", timeout=60)
        self.assertTrue(self.json("report")["run"]["undercount"])
        seen = launches()
        wait_until(lambda: launches() > seen + 100)
        promised, seen = spooled(), launches()
        wait_until(lambda: launches() > seen + 1000)
        self.assertEqual((spooled(), list(self.temporary.iterdir())), (promised, []))


class OutlivingOnVulkan(Leaving, OnLavapipe):
    def test_it_needs_no_layer_of_ours(self):
        self.leave(f"{VULKAN} batch=2")


class Unseen(Case):
    def beside_one_that_is_seen(self, wrapper):
        """The child stays until gputally has had the time for a look, however busy the machine is."""
        script = f'{OPENCL} vadd=2; cd /; {wrapper} vadd=1000 nap=1000'
        return self.stat("--strict", "-e", "time_ns", "--", "sh", "-c", script, status=125)

    def check(self, run, cause):
        self.assertIn(cause, notices(run)["process-unseen"])
        self.assertIn("too low", self.last.stderr)
        kernel = row(run, "vadd", launches=2)
        self.assertEqual((run["run"]["undercount"], kernel["time_ns"]["state"]), (True, "estimated"))
        self.assertIn("At least 2 launches", self.gputally("report").stdout)
        self.assertTrue(self.json("log")["entries"][0]["suspect"])

    def test_a_clean_environment(self):
        cache = f"XDG_CACHE_HOME={self.environment['XDG_CACHE_HOME']}"
        self.check(self.beside_one_that_is_seen(f"env -i PATH=/usr/bin {cache} {OPENCL}"), "environment")

    def test_one_that_drops_the_loaders_variables(self):
        self.check(self.beside_one_that_is_seen(f"env -u OPENCL_LAYERS -u OCL_ICD_FILENAMES {OPENCL}"),
                   "OPENCL_LAYERS")

    @unittest.skipUnless(os.geteuid() == 0 and shutil.which("setpriv"), "cannot change users")
    def test_another_user(self):
        self.folder.chmod(0o777)
        copy = shutil.copy(OPENCL, self.folder)
        wrapper = f"env POCL_CACHE_DIR={self.folder}/pocl TMPDIR={self.folder} setpriv --reuid 65534 {copy}"
        self.check(self.beside_one_that_is_seen(wrapper), "another user")

    def test_a_library_that_is_never_called_is_no_undercount(self):
        run = self.stat("--strict", "-e", "time_ns", "--", "sh", "-c", f"{OPENCL} nap=300; {OPENCL} vadd=2 fork")
        self.assertEqual((run["run"]["undercount"], notices(run)), (False, {}))

    def test_installed_under_a_path_with_a_colon(self):
        root = self.folder / "a:b"
        shutil.copytree(BUILD / "lib" / "gputally", root / "lib" / "gputally")
        (root / "bin").mkdir()
        shutil.copy(GPUTALLY, root / "bin")
        for backend in filter(has_backend, ("opencl", "sim")):
            self.gputally("stat", "--backend", backend, "--", OPENCL, "items=64", "vadd=2",
                          executable=root / "bin" / "gputally")
            self.assertEqual(row(self.json("report"), "vadd")["launches"], 2)


class OnTheRocmStandIn(rocm.Case):
    def test_a_counted_launch_that_hangs_is_named_and_not_ended(self):
        self.install()
        process = self.start("stat", "--sysfs", self.machine.sysfs, "-e", "SQ_WAVES", "--mode", "exact",
                             "--grace", 0.1, "--", rocm.SCRIPT, "run=hangs", "sync")
        self.assertRegex(process.stderr.readline(), "launch of hangs.*--never-count")
        self.assertIsNone(process.poll())
        process.terminate()
        process.communicate(timeout=60)
        self.assertIn("long-launch", notices(self.json("report")))

    def test_each_pass_reads_the_same_pipe_and_the_rest_is_left(self):
        self.install()
        lines = "".join(f"{number}\n" for number in range(30000))
        rerun = (f"{GPUTALLY} stat --sysfs {self.machine.sysfs} -e FETCH_SIZE,WRITE_SIZE --passes rerun -- "
                 f"sh -c '{{}}; {rocm.SCRIPT} run=once'; echo rest; cat")
        for reader, expected in (("cat", lines * 2 + "rest\n"), ("true", "rest\n" + lines),
                                 ("read a; read b; echo $b", "1\n1\nrest\n" + lines[4:])):
            done = subprocess.run(["sh", "-c", rerun.format(reader)], input=lines, text=True, timeout=120,
                                  capture_output=True, env=self.environment, check=True)
            self.assertTrue(done.stdout == expected, f"{reader}: {done.stdout[:50]!r} {done.stderr}")
            self.assertIn("rerun", notices(self.json("report")))
