"""Secrets, deleting, and whose the ledger's files are."""

import os
import shutil
import sqlite3
import subprocess
import unittest
from contextlib import closing

from harness import GPUTALLY, SOURCE, Case

SECRET = "s3same-OPEN"
NOBODY = 65534
TRACE = "Index,KernelName,gpu-id,pid,grd,wgr,BeginNs,EndNs\n0,k,0,1,64,64,0,500\n"


class Private(Case):
    def shell(self, *words, options=(), status=0):
        return self.gputally("stat", "--backend", "opencl", *options, "--", *words, status=status)

    def holders(self, text):
        return [path.name for path in self.folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]

    def export(self, run):
        """Into files, so that holders() finds what they show."""
        for name in "r.html", "r.json", "r.gtally", "r.txt":
            self.gputally("report", run, "-o", name)
        for name in "d.md", "d.json", "d.html", "d.txt":
            self.gputally("diff", run, run, "-o", name)
        for name in "l.md", "l.json", "l.txt":
            self.gputally("log", "-o", name)


class Secrets(Private):
    def test_none_is_stored_or_shown_and_the_program_gets_them(self):
        words = ["env", f"WANDB_API_KEY={SECRET}", "sh", "-c", 'test "$WANDB_API_KEY" = "$2" && exit 3', "sh",
                 "--password", SECRET, f"db://ann:{SECRET}@host", "--epochs", "3"]
        said = self.shell(*words, options=["--tag", f"token={SECRET}"], status=3).stderr
        self.gputally("note", "--run", 1, f"it needs --api-key {SECRET}")
        again = self.shell(*[word.replace(SECRET, SECRET + "2") for word in words], status=3).stderr
        self.assertIn("went wrong here before: run 1", again)
        said += again + self.shell(f"API_KEY={SECRET}", "true", status=127).stderr
        said += self.gputally("stat", f"--api-key={SECRET}", "true", status=125).stderr
        self.export(1)
        self.assertNotIn(SECRET, said)
        self.assertEqual(self.holders(SECRET), [])
        self.assertEqual(self.json("report", 1)["run"]["command"][-5:],
                         ["--password", "REDACTED", "db://ann:REDACTED@host", "--epochs", "3"])

    def test_nor_in_an_imported_command(self):
        (self.folder / "in.csv").write_text(
            f"==1== Profiling application: ./app --token {SECRET}\n==1== Profiling result:\n"
            '"Type","Time(%)","Time","Calls","Avg","Min","Max","Name"\n,%,ms,,ms,ms,ms,\n'
            '"GPU activities",100,2,2,1,1,1,"k"\n')
        self.assertEqual(self.json("import", "in.csv")["run"]["command"], ["./app", "--token", "REDACTED"])
        self.assertEqual(self.holders(SECRET), ["in.csv"])

    def test_those_of_an_old_ledger_are_not_shown_and_a_repair_removes_them(self):
        shutil.copytree(SOURCE / "tests" / "fixtures" / "format-1" / "ledger", self.home)
        path, = self.home.glob("runs/1-*")
        line = f"true --password '{SECRET} {SECRET}'"
        with closing(sqlite3.connect(path)) as run, run:
            run.execute("DELETE FROM lists WHERE list = 'command'")
            run.executemany("INSERT INTO lists VALUES ('command', ?, ?)",
                            enumerate(["true", "--password", f"{SECRET} {SECRET}"]))
        with closing(sqlite3.connect(self.home / "ledger.db")) as index, index:
            index.execute("UPDATE entries SET text = ? WHERE id = 1", [line])
            index.execute("UPDATE entries SET run = 1 WHERE id = 5")
            index.execute("UPDATE words SET body = ? || char(10) || body WHERE rowid IN (1, 5)", [line])
        self.assertIn("note 5 on run 1", self.shell("true", "--password", "another").stderr)
        self.export(1)
        self.assertEqual(sorted(self.holders(SECRET)), [path.name, "ledger.db"])
        self.assertEqual(self.json("report", "r.gtally"), self.json("report", 1))
        before = self.json("log"), self.json("report", 1)
        self.assertIn("secrets were removed: 1", self.gputally("repair").stdout)
        self.assertEqual((self.holders(SECRET), self.json("log", SECRET)["entries"]), ([], []))
        self.assertEqual((self.json("log"), self.json("report", 1)), before)


class Deleting(Private):
    def test_a_run_leaves_no_trace_and_its_notes_stay(self):
        self.shell("true", "kept")
        self.shell("true", "qzx-marker", options=["--tag", "who=qzx-tag"])
        self.gputally("note", "--run", 2, "--tag", "own=yes", "doctor --bisect of true qzx-marker: it is slow")
        self.assertIn("ledger.db", self.holders("qzx"))
        (self.home / "ledger.db").write_bytes(b"damaged" + (self.home / "ledger.db").read_bytes())
        self.gputally("repair")
        self.assertIn("`gputally delete 3`", self.gputally("delete", "last").stdout)
        self.assertEqual(self.holders("qzx"), [])
        entries = self.json("log")["entries"]
        self.assertEqual([(entry["id"], entry["text"], entry["tags"]) for entry in entries],
                         [(1, "true kept", {}), (3, "doctor --bisect of a deleted run: it is slow", {"own": "yes"})])
        (self.home / "ledger.db").unlink()
        self.gputally("repair")
        self.assertEqual([(entry["id"], entry.get("run")) for entry in self.json("log")["entries"]],
                         [(1, None), (3, None)])
        self.gputally("delete", 3)
        self.assertEqual(self.holders("it is slow"), [])

    def test_a_pruned_run_can_be_deleted_too(self):
        self.shell("true", "qzx-marker")
        self.gputally("note", "--run", 1, "slow")
        self.gputally("prune", "--max-size", 0)
        self.gputally("delete", 1)
        self.assertEqual(self.holders("qzx"), [])

    def test_one_wrong_id_deletes_nothing(self):
        self.shell("true")
        for words, hint in ([1, 9], "no entry 9"), ([1, "x.gtally"], "no id"), ([], "say what"):
            self.assertIn(hint, self.gputally("delete", *words, status=2).stderr)
        self.gputally("report", 1)


class Owners(Private):
    def fill(self, **options):
        (self.folder / "trace.csv").write_text(TRACE)
        self.gputally("import", "trace.csv", **options)
        self.gputally("note", "--run", "last", "a note", **options)

    def test_no_file_is_open_to_others(self):
        self.fill(umask=0)
        (self.home / "ledger.db").chmod(0o644)
        self.fill(umask=0)
        self.assertEqual([path for path in [self.home, *self.home.rglob("*")] if path.stat().st_mode & 0o77], [])

    @unittest.skipIf(os.geteuid(), "needs root")
    def test_a_run_under_sudo_leaves_the_ledger_to_its_user(self):
        os.chown(self.folder, NOBODY, NOBODY)
        self.home = self.folder / ".local" / "share" / "gputally"
        self.environment["GPUTALLY_HOME"] = str(self.home)

        def owners():
            return {path.stat().st_uid for path in [self.folder / ".local", *(self.folder / ".local").rglob("*")]}

        self.fill()
        self.assertEqual(owners(), {NOBODY})
        # As release 0.1 left it.
        for path in self.home / "notes", *self.home.glob("runs/*"):
            os.chown(path, 0, 0)
        copy = shutil.copy(GPUTALLY, self.folder)

        def as_user(*arguments):
            return subprocess.run([copy, *arguments], user=NOBODY, group=NOBODY, env=self.environment,
                                  cwd=self.folder, capture_output=True, text=True)

        commands = ["report", "1"], ["note", "mine"]
        for command in commands:
            self.assertIn("sudo -E gputally repair", as_user(*command).stderr)
        self.gputally("repair")
        self.assertEqual((owners(), [as_user(*command).returncode for command in commands]), ({NOBODY}, [0, 0]))
