"""Every command refuses a damaged run file, by its name and with status 2."""

import random
import shutil
import sqlite3
from contextlib import closing

import rocm
from harness import SOURCE

FAR = 4_000_000_000
FORMATS = ["table", "csv", "wide", "json", "html", "perfetto", "chrome", "rocprof", "rocprofv3", "gtally"]
COMMANDS = [["report", "bad.gtally", "-o", "out", "-f", name] for name in FORMATS] + [
    ["report", "bad.gtally", "--by", "launch"],
    ["report", "good.gtally", "bad.gtally"],
    ["report", "bad.gtally", "good.gtally", "--pivot", "work_items"],
    ["diff", "good.gtally", "bad.gtally"],
    ["import", "bad.gtally"],
]
REFERENCES = {"launches": "kernel process range", "kernels": "source", "counters": "source", "sources": "device",
              "caveats": "source kernel"}
DAMAGES = [f"UPDATE {table} SET {column} = {value}" for table, columns in REFERENCES.items()
           for column in columns.split() for value in (FAR, -2)]
DAMAGES += [f"DROP TABLE {table}"
            for table in [*REFERENCES, "run", "lists", "pairs", "devices", "processes", "notices"]]
DAMAGES += ["DELETE FROM kernels", "DELETE FROM processes", "DELETE FROM counters", "UPDATE kernels SET id = id + 7"]
DAMAGES += ["UPDATE kernels SET symbol = 'same', work_x = 1"]


class Damaged(rocm.Case):
    def setUp(self):
        super().setUp()
        self.good, self.bad = self.folder / "good.gtally", self.folder / "bad.gtally"

    def record(self):
        self.gputally("stat", "--sysfs", self.install("gfx90a").sysfs, "-e", "waves", "-o", self.good, "--",
                      rocm.SCRIPT, "push=step", "times=12", "run=add", "pop", "times=1", "run=ncclKernel")

    def assert_refused(self, commands):
        for command in commands:
            self.assertIn("bad.gtally", self.gputally(*command, status=2).stderr, command)

    def try_damages(self):
        for number, damage in enumerate(DAMAGES):
            shutil.copy(self.good, self.bad)
            with closing(sqlite3.connect(self.bad)) as database, database:
                database.execute("INSERT INTO caveats VALUES (0, 0, NULL, 'suspect', 'why')")
                database.execute(damage)
            with self.subTest(damage):
                # Each damage meets three commands, and each command several damages.
                self.assert_refused((COMMANDS * 9)[3 * number:3 * number + 3])

    def test_ids_out_of_range_and_missing_tables(self):
        self.record()
        self.try_damages()

    def test_the_same_in_format_1(self):
        shutil.copy(SOURCE / "tests/fixtures/format-1/counted.gtally", self.good)
        self.try_damages()

    def test_cut_short(self):
        self.record()
        whole = self.good.read_bytes()
        for size in 20, 100, 4096, len(whole) // 2, len(whole) - 4096, len(whole) - 1:
            self.bad.write_bytes(whole[:size])
            with self.subTest(size):
                self.assert_refused(COMMANDS if size == len(whole) - 1 else COMMANDS[-5:])

    def test_a_damaged_file_of_the_ledger(self):
        self.record()
        [path] = (self.home / "runs").iterdir()
        path.write_bytes(path.read_bytes()[:-5000])
        for command in ["report", 1], ["diff", 1, "good.gtally"]:
            self.assertIn(path.name, self.gputally(*command, status=2).stderr)
        self.assertIn(path.name, self.gputally("repair").stderr)

    def test_no_changed_byte_is_a_crash(self):
        self.record()
        whole, chance = self.good.read_bytes(), random.Random(1)
        used = [at for at, byte in enumerate(whole) if byte and at > 4096]
        for _ in range(60):
            changed = bytearray(whole)
            for at in chance.sample(used, 3):
                changed[at] = chance.randrange(256)
            self.bad.write_bytes(changed)
            process = self.start(*chance.choice(COMMANDS))
            _, errors = process.communicate()
            self.assertIn(process.returncode, (0, 2), f"{process.args}: {errors}")
