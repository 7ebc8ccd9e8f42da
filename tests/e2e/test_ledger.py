"""Notes, search, recall, export and pruning."""

import sqlite3
import subprocess
from contextlib import closing, suppress

from harness import Case


class Ledger(Case):
    def shell(self, script, *options, status=0):
        """What `stat` recalls around a run of the script."""
        done = self.gputally("stat", "--backend", "opencl", *options, "-o", "run.json", "--", "sh", "-c", script,
                             status=status)
        return [line for line in done.stderr.splitlines() if line.startswith("gputally: ledger: ")]

    def found(self, *arguments):
        return [entry["id"] for entry in self.json("log", *arguments)["entries"]]

    def backdate(self, *ids):
        with sqlite3.connect(self.home / "ledger.db") as database:
            database.executemany("UPDATE entries SET time = '2020-02-02T10:00:00Z' WHERE id = ?",
                                 [(id,) for id in ids])

    def test_any_part_of_any_text_is_found(self):
        self.shell("true Überlauf", "-e", "l2_hit_rate", "--tag", "day=one")
        self.shell("kill -SEGV $$", status=139)
        self.gputally("note", "--run", 1, "--saw", "50% \"more\" L2", "--could-not-see", "big inputs", "tiling", "wins")
        for words, ids in [(["überl"], [1, 3]), (["2_HIT_r", "true"], [1]), (["sigsegv"], [2]),
                           (["used no GPU"], [1, 2]), (['% "more"'], [3]), (["big", "tiling"], [3]),
                           (["L2", "wins"], [3]), (["%"], [3]), (["day=one"], [1, 3]),
                           (["tiling", "sigsegv"], []), (["'); DROP TABLE entries"], []), (["a* OR NEAR("], [])]:
            self.assertEqual(self.found(*words), ids, words)
        self.assertIn("no-gpu-api: the program used no GPU", self.gputally("log", "used no gpu").stdout)

    def test_filters(self):
        self.shell("true", "--tag", "size=1")
        self.shell("exit 3", "--tag", "size=10", status=3)
        self.shell("sleep 60", "--timeout", "50ms", status=124)
        self.gputally("note", "--verdict", "open", "--tag", "size=1", "why?")
        self.backdate(1)
        for options, ids in [("--outcome ok", [1]), ("--outcome failed", [2, 3]), ("--outcome timeout", [3]),
                             ("--outcome open", [4]), ("--tag size=1", [1, 4]), ("--tag size=1 --kind run", [1]),
                             ("--since 1d", [2, 3, 4]), ("--until 2020-02-02", [1]), ("--until 2020-02-01", []),
                             ("--since 2020-02-02T10:00 --until 30d", [1]), ("-n 2", [3, 4]), ("-d 0", [])]:
            self.assertEqual(self.found(*options.split()), ids, options)
        for options, hint in [("--since 2026-02-30", "30d"), ("--since 7", "30d"), ("--outcome bad", "suspect")]:
            self.assertIn(hint, self.gputally("log", *options.split(), status=2).stderr)

    def test_a_run_that_lacks_launches_is_not_logged_as_ok(self):
        self.shell("true")
        with closing(sqlite3.connect(next(self.home.glob("runs/*")))) as run, run:
            run.execute("INSERT INTO notices VALUES ('warning', 'launches-lost', 'some are missing')")
        (self.home / "ledger.db").unlink()
        self.gputally("repair")
        self.assertEqual((self.found("--outcome", "ok"), self.found("--outcome", "suspect")), ([], [1]))

    def test_a_note_is_superseded_once_and_wrong_ones_are_refused(self):
        self.gputally("note", "first")
        self.gputally("note", "--supersedes", 1, "second")
        for arguments, hint in [(["--supersedes", 1, "x"], "by note 2"), (["--supersedes", 9, "x"], "no note 9"),
                                (["--run", 1, "x"], "no run"), (["--run", "x.gtally", "x"], "no run"), ([" "], "empty"),
                                (["--verdict", "falsified", "x"], "refuted")]:
            self.assertIn(hint, self.gputally("note", *arguments, status=2).stderr)
        self.assertEqual([(entry["supersedes"], entry["superseded_by"]) for entry in self.json("log")["entries"]],
                         [(None, 2), (1, None)])

    def test_recall_is_three_lines_at_most_and_ends_with_the_trouble(self):
        script = "test -e cured"
        self.assertEqual(self.shell(script, status=1), [])
        for number in range(4):
            self.gputally("note", "--run", 1, f"idea\n{number}\x1b[2J")
        self.assertEqual(self.shell("true"), [])
        said = self.shell(script, status=1)
        self.assertRegex(said[0], "before: run 1 on .* exited with status 1")
        self.assertEqual([line[-13:] for line in said[1:3]], [r"idea 3\x1b[2J", r"idea 2\x1b[2J"])
        self.assertIn("the same has happened before: run 1, as above", said[3])
        self.assertEqual([line[-13:] for line in said[4:]], [r"idea 1\x1b[2J", r"idea 0\x1b[2J"])
        (self.folder / "cured").touch()
        self.assertIn("2 times", self.shell(script)[0])
        self.assertEqual([line.split()[2] for line in self.shell(script)], ["note"] * 3)

    def test_a_run_named_without_its_option_is_pointed_out(self):
        self.assertIn("--run names a run", self.gputally("note", "last", "it was slow").stderr)
        self.assertEqual(self.gputally("note", "last", "week", "it", "was").stderr, "")

    def test_a_note_on_a_metric_is_recalled_when_that_is_asked_for(self):
        self.gputally("note", "l2_hits counts double here, by default")
        self.assertEqual(len(self.shell("true", "-e", "l2_hits")), 1)
        self.assertEqual(self.shell("true", "-e", "l1_hits") + self.shell("true"), [])

    def test_a_note_is_recalled_by_its_symptom_or_variable(self):
        self.gputally("note", "lead: the iGPU may be the cause of the SIGABRT")
        self.gputally("note", "Hangs since the driver changed")
        self.gputally("note", "SOME_VISIBLE_DEVICES=0 hides it; so does a new HOME")
        self.assertEqual(self.shell("true") + self.shell("kill -SEGV $$", status=139), [])
        self.assertRegex(*self.shell("kill -ABRT $$", status=134), "note 1: lead")
        self.assertRegex(*self.shell("exec sleep 60", "--timeout", "0.2", status=124), "note 2: Hangs")
        self.assertIn("note 3: SOME", self.gputally("stat", "--", "true", env={"SOME_VISIBLE_DEVICES": "1"}).stderr)
        self.assertIn("note 3: SOME", self.gputally("stat", "--", "env", "SOME_VISIBLE_DEVICES=1", "true").stderr)
        self.assertEqual([self.found(*words) for words in (["hang"], ["Hung", "sleep"], ["crash"], ["segfault"])],
                         [[2, 7], [7], [5, 6], [5]])

    def test_markdown_keeps_text_as_text(self):
        self.gputally("note", "--verdict", "open", "# <b>x</b> [a](b)\n1. two")
        self.gputally("log", "-o", "notes.md")
        self.assertRegex((self.folder / "notes.md").read_text().replace("\\", "/"),
                         r"## note 1, \S+\n\n/# /<b/>x/</b/> /\[a/\]\(b\)/\n1/\. two\n\n- verdict: open\n")

    def test_pruning_takes_the_oldest_runs_and_never_a_note(self):
        for _ in range(4):
            self.shell("true")
        self.gputally("note", "--run", 1, "precious")
        self.backdate(1, 2, 5)
        self.assertIn("Would remove 2 runs", self.gputally("prune", "--older-than", "30d", "-n").stdout)
        self.assertEqual(len(list((self.home / "runs").iterdir())), 4)
        self.gputally("prune", "--older-than", "30d")
        self.assertEqual(self.found(), [1, 3, 4, 5])
        self.assertIn("pruned", self.gputally("report", 1, status=2).stderr)
        self.gputally("prune", "--max-size", f"{next(self.home.glob('runs/4-*')).stat().st_size}B")
        self.assertEqual(self.found("true"), [1, 4, 5])
        self.gputally("prune", "--max-size", "0")
        self.assertEqual((self.found("precious"), list((self.home / "runs").iterdir())), ([5], []))
        for arguments in [[], ["--older-than", "30"], ["--max-size", "lots"], ["--max-size", "1G", "30d"]]:
            self.gputally("prune", *arguments, status=2)

    def test_a_unit_that_could_be_read_two_ways_is_refused(self):
        self.shell("true")
        self.backdate(1)
        for option, amount, hint in ("--older-than", "3m", "3min"), ("--older-than", "3M", "months"), ("--max-size", "2", "2G"):
            self.assertIn(hint, self.gputally("prune", option, amount, status=2).stderr)
        self.assertEqual(self.found(), [1])
        self.gputally("prune", "--older-than", "3min")
        self.assertEqual(self.found(), [])

    def test_a_large_ledger_says_how_to_prune_once_a_day(self):
        def hints():
            return "gputally prune" in self.gputally("stat", "--backend", "opencl", "true").stderr

        self.assertFalse(hints())
        with closing(sqlite3.connect(self.home / "ledger.db")) as database, database:
            database.execute("UPDATE entries SET bytes = 6e8")
        self.assertEqual([hints(), hints()], [True, False])
        self.assertRegex(self.gputally("log").stdout, r"3 runs in 600 MB; `gputally\s+prune")

    def fill_the_disk(self):
        with suppress(OSError), open(self.home / "ballast", "ab", buffering=0) as ballast:
            while ballast.write(bytes(4096)):
                pass

    def test_a_full_home_loses_no_run_and_can_be_pruned(self):
        self.home.mkdir()
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", self.home],
                          capture_output=True).returncode:
            self.skipTest("cannot mount a small file system")
        self.addCleanup(subprocess.run, ["umount", self.home])
        for _ in range(4):
            self.shell("true")
        self.gputally("note", "--run", 1, "precious")
        for command, left in (["prune", "--max-size", "150K"], [1, 3, 4, 5]), (["prune", "--max-size", "100K"], [1, 4, 5]):
            self.fill_the_disk()
            self.gputally(*command)
            self.assertEqual(self.found(), left)
        (self.home / "ballast").unlink()
        self.shell(f"cat /dev/zero >{self.home}/ballast; truncate -s -50K {self.home}/ballast")
        kept, = self.temporary.iterdir()
        self.assertEqual(self.json("report", 6), self.json("report", kept))
        (self.home / "ballast").unlink()
        self.gputally("delete", 6)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_pruned_runs_and_links_outlive_the_database(self):
        for number in 1, 2:
            self.shell("true", "--tag", f"try={number}")
        for number in 1, 2:
            self.gputally("note", "--run", number, f"on try {number}")
        self.gputally("prune", "--max-size", 0)
        entries = self.json("log")
        for _ in range(2):
            (self.home / "ledger.db").write_text("damaged" * 1000)
            self.gputally("repair")
            self.assertEqual((self.json("log"), self.found("try=2")), (entries, [2, 4]))
        # Later entries take their ids.
        (self.home / "ledger.db").unlink()
        self.gputally("note", "later")
        for loses_index in False, False, True:
            if loses_index:
                (self.home / "ledger.db").unlink()
            self.gputally("repair")
            entries = {entry["id"]: entry for entry in self.json("log")["entries"]}
            self.assertEqual(len(entries), 5)
            self.assertEqual({entry["text"]: entries[entry["run"]]["tags"]["try"] for entry in entries.values()
                              if entry.get("run")}, {"on try 1": "1", "on try 2": "2"})

    def test_notes_outlive_the_database(self):
        self.shell("exit 3", status=3)
        self.gputally("note", "--run", 1, "--verdict", "refuted", "--tag", "a=b", "--saw", "ü\t\"x\"", "first")
        self.gputally("note", "--supersedes", 2, "second")
        notes = self.json("log", "--kind", "note")
        (self.home / "ledger.db").write_text("damaged" * 1000)
        self.gputally("repair")
        self.assertEqual(self.json("log", "--kind", "note"), notes)
