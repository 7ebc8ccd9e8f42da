"""No output costs an input or an older good file, and foreign input is refused early."""

import os
import random
import resource
import signal
import subprocess
import threading

from harness import OPENCL, Case, row, wait_until

RESULTS = "Index,KernelName,grd,wgr,SQ_WAVES\n" + '0,"vadd",1024,64,16\n'


def with_little_room():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))


class Outputs(Case):
    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def test_no_input_is_replaced(self):
        self.gputally("stat", "--", OPENCL, "vadd")
        files = [self.write("wl/pmc_perf.csv", RESULTS), self.write("mine.txt", "twice: 2 * waves\n"),
                 self.write("m.csv", "pmc: waves\n"), self.write("job.sh", "touch ran\n"),
                 self.home / "ledger.db", *self.home.glob("runs/*")]
        os.link(files[0], self.folder / "linked.csv")
        before = [path.read_bytes() for path in files]
        for status, *arguments in [
            (2, "report", "wl", "-o", "wl/pmc_perf.csv"), (2, "import", "wl", "-o", "linked.csv"),
            (2, "diff", "wl", "wl", "-f", "json", "-o", "wl/pmc_perf.csv"),
            (2, "report", "--define", "mine.txt", "-o", "mine.txt"),
            (125, "stat", "-i", "m.csv", "-o", "m.csv", "--", "sh", "job.sh"),
            (125, "stat", "-o", "job.sh", "--", "sh", "job.sh"),
            (125, "rocprof", "-i", "m.csv", "sh", "job.sh"),
            (2, "log", "-f", "table", "-o", files[4]), (2, "log", "-f", "table", "-o", files[5]),
        ]:
            self.assertIn("would overwrite", self.gputally(*arguments, status=status).stderr)
        with files[0].open() as source:
            self.gputally("report", "-", "-o", files[0], stdin=source, status=2)
        self.assertFalse((self.folder / "ran").exists())
        # The ledger has gained the import.
        self.assertEqual([path.read_bytes() for path in files[:4] + files[5:]], before[:4] + before[5:])
        self.assertEqual(self.json("log")["entries"][0]["launches"], 1)

    def test_a_report_beside_its_inputs_can_be_made_again(self):
        self.write("wl/results.csv", RESULTS)
        for _ in range(2):
            self.gputally("report", "wl", "-o", "wl/report.txt")

    def test_an_older_file_outlives_a_failed_write(self):
        self.gputally("stat", "--", OPENCL, "vadd")
        for name in ("old.csv", "old.gtally", "old.html"):
            old = self.write(f"out/{name}", "precious")
            done = self.gputally("report", "-o", old, status=2, preexec_fn=with_little_room)
            self.assertIn("has room", done.stderr)
            self.assertEqual(old.read_text(), "precious")
        self.assertEqual(len(os.listdir(self.folder / "out")), 3)

    def test_links_modes_and_pipes_stay_what_they_are(self):
        self.gputally("stat", "--", OPENCL, "vadd")
        old = self.write("out/old.csv", "old")
        old.chmod(0o640)
        (self.folder / "link.csv").symlink_to("out/old.csv")
        (self.folder / "loose.csv").symlink_to("out/new.csv")
        os.mkfifo(self.folder / "pipe")
        reader = os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        for name in ("link.csv", "loose.csv", "pipe"):
            self.gputally("report", "-f", "csv", "-o", name, umask=0o002)
        new, expected = self.folder / "out" / "new.csv", self.gputally("report", "-f", "csv").stdout
        self.assertEqual([old.read_text(), new.read_text(), os.read(reader, 1 << 16).decode()], [expected] * 3)
        self.assertEqual([path.stat().st_mode & 0o777 for path in (old, new)], [0o640, 0o664])

    def test_an_extension_that_promises_another_format(self):
        self.assertIn(".xlsx", self.gputally("stat", "-o", "x.xlsx", "--", "touch", "ran", status=125).stderr)
        self.assertIn("table, json", self.gputally("list", "--arch", "gfx942", "-o", "x.csv", status=2).stderr)
        self.assertEqual(os.listdir(self.folder), ["tmp"])
        self.gputally("stat", "-o", "x.log", "--", "true")
        self.gputally("report", "-f", "csv", "-o", "x.xls")


class Streams(Case):
    def tearDown(self):
        self.assertEqual(list(self.temporary.iterdir()), [])

    def feed(self, start, block):
        """Gives the error, and how much of an endless stream was taken."""
        process, taken = self.start("report", "-", stdin=subprocess.PIPE), [0]

        def pour():
            try:
                taken[0] += os.write(process.stdin.fileno(), start)
                while True:
                    taken[0] += os.write(process.stdin.fileno(), block)
            except BrokenPipeError:
                pass

        thread = threading.Thread(target=pour)
        thread.start()
        self.assertEqual(process.wait(timeout=120), 2)
        thread.join()
        return process.communicate()[1], taken[0]

    def test_bytes_that_are_no_text_are_refused_at_once(self):
        for block in (bytes(4096), random.Random(1).randbytes(4096)):
            error, taken = self.feed(b"", block)
            self.assertIn("is not a run file", error)
            self.assertLess(taken, 1 << 19)

    def test_text_with_no_table_has_a_limit(self):
        error, taken = self.feed(b"", b"x" * 4095 + b"\n")
        self.assertIn("16 MiB", error)
        self.assertLess(taken, 17 << 20)

    def test_a_table_after_a_long_log_is_found(self):
        run = self.json("report", "-", input="step done\n" * 30000 + RESULTS)
        self.assertEqual(row(run, "vadd")["launches"], 1)

    def test_a_signal_leaves_no_copy(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            process = self.start("report", "-", stdin=subprocess.PIPE,
                                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            print(RESULTS, file=process.stdin, flush=True)
            wait_until(lambda: list(self.temporary.glob("*/input-1")))
            self.gputally("log")
            process.send_signal(number)
            self.assertEqual(process.wait(timeout=60), -number)
            process.communicate()
            self.assertEqual(len(list(self.temporary.iterdir())), number == signal.SIGKILL)
        self.gputally("log")
