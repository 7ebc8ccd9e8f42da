"""A ledger and run files of format 1, as they were written. Every later version must open them."""

import csv
import os
import re
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing

from harness import GPUTALLY, OPENCL, SOURCE, Case, notices, row

FIXTURES = SOURCE / "tests" / "fixtures" / "format-1"


class Format1(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(SOURCE / "tests" / "fixtures" / "format-1" / "ledger", self.home)

    def assert_whole(self):
        entries = {entry["id"]: entry for entry in self.json("log")["entries"]}
        self.assertEqual([entries[number]["kind"] for number in range(1, 6)], ["run"] * 4 + ["note"])
        self.assertEqual(entries[5]["text"], "the layer sees every launch")
        first = self.json("report", 1)
        self.assertEqual((first["run"]["tags"], row(first, "vadd")["launches"]), ({"size": "1024"}, 5))
        self.assertIn("clBuildProgram", self.gputally("report", 2).stdout)
        waves = row(self.json("report", 3), "vadd")["metrics"]["waves"]
        self.assertEqual((waves["value"], waves["state"]), (32, "simulated"))
        self.assertEqual(self.json("report", 4)["run"]["ended"], {"how": "signal", "code": 11})

    def test_opens_and_takes_new_runs(self):
        self.assertEqual(self.stat("--", OPENCL, "vadd")["run"]["id"], 6)
        self.assert_whole()

    def test_a_damaged_ledger_is_rebuilt_with_its_notes(self):
        (self.home / "ledger.db").write_bytes(b"not a database" * 500)
        self.assertIn("gputally repair", self.gputally("log", status=2).stderr)
        self.assertIn("gputally repair", notices(self.stat("--", OPENCL, "vadd"))["ledger-unwritable"])
        self.assertIn("Notes restored: 1", self.gputally("repair").stdout)
        self.assert_whole()

    def test_a_newer_ledger_is_left_alone(self):
        path = self.home / "ledger.db"
        content = bytearray(path.read_bytes())
        content[63] = 99  # SQLite's user_version
        path.write_bytes(content)
        for command in ("log", "repair"):
            self.assertIn("newer", self.gputally(command, status=2).stderr)
        self.assertIn("newer", notices(self.stat("--", OPENCL, "vadd"))["ledger-unwritable"])
        self.assertEqual(path.read_bytes(), content)

    def test_a_run_that_was_killed_before_the_upgrade_keeps_its_launches(self):
        work = self.temporary / "gputally-old"
        work.mkdir(mode=0o700)
        shutil.copy(FIXTURES / "unfinished.gtally", work / "run.gtally")
        with closing(sqlite3.connect(work / "run.gtally")) as file, file:
            file.execute("UPDATE run SET id = 6")
        with subprocess.Popen("true") as ended, closing(sqlite3.connect(self.home / "ledger.db")) as ledger, ledger:
            ledger.execute("INSERT INTO entries (id, kind, time, text, host, pid, work_folder) "
                           "VALUES (6, 'run', '2026-12-25T10:00:00Z', 'app', ?, ?, ?)",
                           (socket.gethostname(), ended.pid, str(work)))
        run = self.json("report", 6)
        often = row(run, "often", launches=12)
        self.assertEqual((often["metrics"]["waves"]["value"], run["run"]["ended"]["how"]), (16384, "interrupted"))


class RunFiles(Case):
    """Beside each NAME.gtally is what its own release printed for `report --by launch`."""

    def test_values_and_states_are_those_of_the_release_that_wrote_them(self):
        for name in "counted", "merged":
            expected = list(csv.DictReader((FIXTURES / f"{name}.csv").read_text().splitlines()))
            self.gputally("report", FIXTURES / f"{name}.gtally", "-o", "copy.gtally")
            for path in FIXTURES / f"{name}.gtally", "copy.gtally":
                lines = self.gputally("report", path, "--by", "launch", "-f", "csv").stdout.splitlines()
                released = expected[0].keys()
                self.assertEqual([{key: line[key] for key in released} for line in csv.DictReader(lines)], expected)

    def test_reading_changes_nothing_and_needs_no_right_to_write(self):
        folder = self.folder / "archive"
        folder.mkdir()
        path = shutil.copy(FIXTURES / "counted.gtally", folder)
        os.chmod(path, 0o444)
        folder.chmod(0o555)
        self.addCleanup(folder.chmod, 0o755)
        before = folder.stat().st_mtime_ns, os.stat(path).st_mtime_ns
        # Root writes whatever the modes say, unless it gives up that right.
        prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        other = FIXTURES / "merged.gtally"
        for words in ["report", path], ["report", path, other], ["diff", path, other]:
            done = subprocess.run([*prefix, GPUTALLY, *words], env=self.environment, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual((folder.stat().st_mtime_ns, os.stat(path).st_mtime_ns), before)
        self.assertEqual((folder / "counted.gtally").read_bytes(), (FIXTURES / "counted.gtally").read_bytes())

    def test_the_manuals_query_works_on_both_formats(self):
        query = re.search(r"```sql\n(.*?)```", (SOURCE / "docs" / "run-files.md").read_text(), re.S)[1]
        self.gputally("report", FIXTURES / "counted.gtally", FIXTURES / "merged.gtally", "-o", "new.gtally")
        for path, version, first in ((FIXTURES / "counted.gtally", 1, ("often", 12, 140000)),
                                     (self.folder / "new.gtally", 2, ("often", 24, 280000))):
            with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
                self.assertEqual(database.execute("PRAGMA user_version").fetchone(), (version,))
                self.assertEqual(database.execute(query).fetchone(), first)
