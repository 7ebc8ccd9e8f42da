"""The program runs as it would alone, every ending is reported, and nothing is left behind."""

import fcntl
import json
import os
import pty
import signal
import struct
import subprocess
import termios

from harness import OPENCL, Case, is_alive, notices, row


class Endings(Case):
    def tearDown(self):
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_arguments_streams_and_status_are_untouched(self):
        done = self.gputally("stat", "-o", "x.json", "sh", "-c", 'cat; printf "[%s]" "$@"; exit 7', "sh",
                             "-e", "a b", "", input="fed\n", status=7)
        self.assertEqual(done.stdout, "fed\n[-e][a b][]")

    def test_no_descriptor_or_signal_setting_leaks(self):
        probe = ["sh", "-c", "ls /proc/self/fd; exec grep -E '^Sig(Blk|Ign)' /proc/self/status"]
        alone = subprocess.run(probe, capture_output=True, text=True).stdout
        self.assertEqual(self.gputally("stat", "-o", "x.json", "--", *probe).stdout, alone)

    def test_finished_launches_survive_every_death(self):
        deaths = [(f"signal={number:d}", "signal", number, 128 + number)
                  for number in (signal.SIGABRT, signal.SIGSEGV, signal.SIGKILL)]
        for action, how, code, status in [*deaths, ("_exit=5", "exit", 5, 5)]:
            run = self.stat("--", OPENCL, "vadd=2500", action, status=status)
            self.assertEqual(run["run"]["ended"], {"how": how, "code": code})
            self.assertEqual((row(run, "vadd")["launches"], set(notices(run)) - {"whose-fault"}), (2500, set()))

    def test_timeout_ends_a_family_that_ignores_sigterm(self):
        script = 'trap "" TERM; setsid sleep 600 & echo $!; echo $$; sleep 600'
        run = self.stat("--timeout", "1.5s", "--grace", "0.2", "--", "sh", "-c", script, status=124)
        self.assertEqual(run["run"]["ended"]["how"], "timeout")
        self.assertEqual([is_alive(pid) for pid in self.last.stdout.split()], [False, False])

    def test_stall_names_the_kernel(self):
        self.stat("--", OPENCL, "vadd")  # Fills PoCL's cache, since compiling counts as the launch.
        run = self.stat("--stall", "4s", "--", OPENCL, "vadd=3", "items=1", "group=1", "spin", status=124)
        self.assertEqual((run["run"]["ended"]["how"], row(run, "vadd")["launches"]), ("stall", 3))
        self.assertIn("spin", notices(run)["stalled"])
        self.assertIn("1 launch was", notices(run)["launches-lost"])

    def test_sigterm_ends_a_hung_program_and_keeps_its_launches(self):
        process = self.start("stat", "--grace", "0.2", "-f", "json", "--", OPENCL, "vadd=9", "hang")
        pid = process.stdout.readline().split()[1]
        process.terminate()
        report = process.communicate(timeout=60)[1]
        run = json.loads(report[report.index("{"):])
        self.assertEqual((process.returncode, run["run"]["ended"]["how"]), (137, "interrupted"))
        self.assertEqual((row(run, "vadd")["launches"], is_alive(pid)), (9, False))

    def test_signals_are_forwarded(self):
        script = 'trap "echo got; exit 3" USR1; echo ready; while :; do sleep 0.05; done'
        process = self.start("stat", "--", "sh", "-c", script)
        process.stdout.readline()
        process.send_signal(signal.SIGUSR1)
        self.assertEqual((process.communicate(timeout=60)[0], process.returncode), ("got\n", 3))

    def test_programs_that_cannot_start_are_in_the_ledger(self):
        (self.folder / "plain").write_text("")
        self.assertIn("PATH", self.gputally("stat", "--", "no-such-program", status=127).stderr)
        self.assertIn("chmod", self.gputally("stat", "--", "./plain", status=126).stderr)
        self.assertEqual([entry["status"] for entry in self.json("log")["entries"]], [127, 126])

    def test_wrong_options_are_refused_before_the_program_starts(self):
        for options, hint in [(["-e", "l2_hit_rat"], "l2_hit_rate"), (["--timeout", "soon"], "1.5s"),
                              (["--per-kernal", 1], "--per-kernel"), (["-k", "("], "regular expression"),
                              (["-d", 99], "this machine has"), (["--backend", "x"], "opencl"),
                              (["-o", "no/where.csv"], "folder"), (["-f", "xml"], "csv"),
                              (["--tag", "x"], "KEY=VALUE"), (["--passes", "x"], "rerun"),
                              (["--linger", "never"], "`all`"), (["--arch", "gfx942"], "--backend sim"),
                              (["--backend", "sim", "--arch", "RTX 4070"], "gfx942"),
                              (["--define", "waves=1"], "my_waves")]:
            done = self.gputally("stat", *options, "--", "touch", "ran", status=125)
            self.assertIn(hint, done.stderr)
        self.assertFalse((self.folder / "ran").exists())
        self.assertEqual(self.json("log")["entries"], [])

    def test_a_refused_run_leaves_an_old_report_alone(self):
        (self.folder / "old.csv").write_text("precious")
        self.gputally("stat", "-o", "old.csv", "-e", "nonsense", "--", "true", status=125)
        self.gputally("stat", "-o", "new.csv", "-e", "nonsense", "--", "true", status=125)
        self.assertEqual((self.folder / "old.csv").read_text(), "precious")
        self.assertFalse((self.folder / "new.csv").exists())

    def test_unwritable_ledger_still_gives_the_result(self):
        (self.folder / "file").write_text("")
        run = self.stat("--", OPENCL, "vadd=2", env={"GPUTALLY_HOME": str(self.folder / "file" / "x")})
        self.assertEqual((run["run"]["id"], row(run, "vadd")["launches"]), (None, 2))
        self.assertIn("GPUTALLY_HOME", notices(run)["ledger-unwritable"])


class Terminal(Case):
    def on_terminal(self, *arguments, typed=b"", **env):
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        process = self.start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs,
                             env={"TERM": "xterm", "NO_COLOR": "", **env}, start_new_session=True,
                             preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(theirs)
        seen = b""
        try:
            while piece := os.read(ours, 4096):
                seen += piece
                if typed and b"launches of" in seen:
                    typed = typed[os.write(ours, typed):]
        except OSError:
            pass
        os.close(ours)
        return process.wait(), seen.decode()

    def test_progress_and_ctrl_c(self):
        status, seen = self.on_terminal("stat", "--", "sh", "-c", "test -t 0 && exec sleep 600", typed=b"\3")
        self.assertEqual(status, 130)
        self.assertIn("was interrupted", seen.rpartition("\033[r")[2])

    def test_a_pipe_gets_no_progress(self):
        self.assertTrue(self.gputally("stat", "--", "sleep", 2.7).stderr.startswith("run 1: sleep"))

    def test_colour_follows_no_color(self):
        self.assertIn("\033[1m", self.on_terminal("stat", "true")[1])
        self.assertNotIn("\033", self.on_terminal("stat", "true", NO_COLOR="1")[1])
